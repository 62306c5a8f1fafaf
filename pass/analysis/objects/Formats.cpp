//===- Formats.cpp - What printf and scanf do with their arguments --------===//

#include "analysis/objects/Formats.h"

#include "layout/Offset.h"

#include "llvm/ADT/StringSwitch.h"

#include <optional>

using namespace llvm;

namespace rmstruct {
namespace {

constexpr int64_t Unbounded = Interval::Infinity;
constexpr int64_t MaxWideCharacter = 4;

class FormatReader {
public:
  FormatReader(StringRef Format, bool Scans) : Rest(Format), Scans(Scans) {}

  SmallVector<Conversion, 4> read() && {
    while (Rest.contains('%')) {
      Rest = Rest.split('%').second;
      if (!Rest.consume_front("%") && !(Scans ? readScanned() : readPrinted()))
        return {};
    }
    if (HasNumbers && Next > 0)
      return {};
    erase_if(Found, [&](const Conversion &C) { return is_contained(Addresses, C.Argument); });
    return std::move(Found);
  }

private:
  std::optional<int64_t> number() {
    uint32_t Value = 0;
    return Rest.consumeInteger(10, Value) ? std::nullopt : std::optional<int64_t>(Value);
  }

  /// Reads `N$`.
  std::optional<unsigned> position() {
    const StringRef Before = Rest;
    if (const std::optional<int64_t> N = number(); N > 0 && Rest.consume_front("$")) {
      HasNumbers = true;
      return *N - 1;
    }
    Rest = Before;
    return std::nullopt;
  }

  unsigned take(std::optional<unsigned> Position) { return Position ? *Position : Next++; }

  /// A width or a precision of `printf`; unbounded if an argument gives it.
  int64_t amount() {
    if (!Rest.consume_front("*"))
      return number().value_or(0);
    take(position());
    return Unbounded;
  }

  /// Reads the length modifier and the letter.
  char letter() {
    Length = "";
    for (const StringRef Modifier : {"hh", "ll", "h", "l", "j", "z", "t", "L"})
      if (Length.empty() && Rest.consume_front(Modifier))
        Length = Modifier;
    const char Letter = Rest.empty() ? '\0' : Rest.front();
    Rest = Rest.substr(1);
    return Letter;
  }

  /// An upper bound, on any target.
  int64_t numberSize() const {
    return StringSwitch<int64_t>(Length)
        .Case("hh", 1)
        .Case("h", 2)
        .Case("", 4)
        .Case("L", 16)
        .Default(8);
  }

  int64_t characters(int64_t Count) const {
    return Interval::saturate(Count * (Length.empty() ? 1 : MaxWideCharacter));
  }

  bool readPrinted() {
    const std::optional<unsigned> Position = position();
    Rest = Rest.ltrim("-+ #0'");
    amount();
    const int64_t Precision = Rest.consume_front(".") ? amount() : Unbounded;
    const char Letter = letter();
    const unsigned Argument = take(Position);
    if (Letter == 's')
      Found.push_back({Argument, false, characters(Precision)});
    else if (Letter == 'n')
      Found.push_back({Argument, true, numberSize()});
    else
      Addresses.push_back(Argument);
    return StringRef("diouxXbBfFeEgGaAcspn").contains(Letter);
  }

  bool readScanned() {
    const std::optional<unsigned> Position = position();
    const bool IsSkipped = Rest.consume_front("*");
    const std::optional<int64_t> Width = number();
    const char Letter = letter();
    // A set may begin with the bracket that otherwise ends it, and may hold `%`.
    if (Letter == '[') {
      const size_t End = Rest.find(']', Rest.starts_with("^") ? 2 : 1);
      if (End == StringRef::npos)
        return false;
      Rest = Rest.drop_front(End + 1);
    }
    const int64_t Bytes = Letter == 'c' ? characters(Width.value_or(1))
                          : Letter == 's' || Letter == '['
                              ? characters(Width.value_or(Unbounded) + 1)
                          : Letter == 'p' ? 8
                                          : numberSize();
    if (!IsSkipped)
      Found.push_back({take(Position), true, Bytes});
    // A width of 0 is none to the GNU C library, and `%as` once made it allocate.
    return StringRef("diouxXbfFeEgGaAcs[pn").contains(Letter) && Width != 0 &&
           !(Letter == 'a' && Rest.find_first_of("sS[") == 0);
  }

  StringRef Rest;
  StringRef Length;
  const bool Scans;
  bool HasNumbers = false;
  unsigned Next = 0;
  SmallVector<Conversion, 4> Found;
  /// The arguments that are printed as values, which for a pointer is its address.
  SmallVector<unsigned, 4> Addresses;
};

} // namespace

SmallVector<Conversion, 4> conversionsOf(StringRef Format, bool Scans) {
  return FormatReader(Format, Scans).read();
}

} // namespace rmstruct
