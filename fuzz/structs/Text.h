//===- Text.h - Fill in patterns of C text --------------------------------===//

#ifndef RMSTRUCT_FUZZ_STRUCTS_TEXT_H
#define RMSTRUCT_FUZZ_STRUCTS_TEXT_H

#include <concepts>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>

namespace rmstruct::structs {

struct Filler {
  Filler(std::string Text) : Text(std::move(Text)) {}
  Filler(const char *Text) : Text(Text) {}
  Filler(std::integral auto Number) : Text(std::to_string(Number)) {}
  /// A type or a place.
  template <typename T>
    requires requires(const T &Thing) { Thing.spelling(); }
  Filler(const T &Thing) : Text(Thing.spelling()) {}

  std::string Text;
};

/// A braced list, unlike the arguments of formatv, is evaluated in order.
using Fillers = std::initializer_list<Filler>;

/// Replaces `$0` to `$9`. Without values, the pattern is plain text.
inline std::string fill(std::string_view Pattern, Fillers Values) {
  std::string Text;
  for (size_t I = 0; I < Pattern.size(); ++I) {
    if (Pattern[I] == '$' && Values.size() > 0)
      Text += Values.begin()[Pattern[++I] - '0'].Text;
    else
      Text += Pattern[I];
  }
  return Text;
}

/// Adds \p Item, unless it is empty, to a separated list.
inline void append(std::string &List, std::string_view Separator, std::string_view Item) {
  if (!List.empty() && !Item.empty())
    List += Separator;
  List += Item;
}

} // namespace rmstruct::structs

#endif // RMSTRUCT_FUZZ_STRUCTS_TEXT_H
