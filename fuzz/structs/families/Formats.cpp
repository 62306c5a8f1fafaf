//===- Formats.cpp - Members behind the directives of printf and scanf ----===//

#include "fuzz/structs/families/Writers.h"

namespace rmstruct::families {
namespace {

/// A record with members of the types that directives write.
struct Form {
  const Type *Ty = nullptr;
  Member Text{};
  /// With the length modifier of each.
  std::vector<std::pair<std::string, Member>> Counts{};
};

struct Directive {
  /// `$0` and `$1` stand where the positions of the arguments go.
  std::string Pattern;
  std::vector<std::string> Arguments{};
};

} // namespace

constexpr unsigned TextLength = 12;

static Form anyForm(Draft &D) {
  Members Fields = anyMembers(D, 0);
  Form F;
  F.Text =
      insertAnywhere(D, Fields, {&arrayOf(D, number(D, {Type::Integer, "char", 1}), TextLength)});
  for (int Left = D.between(1, 2); Left > 0; --Left) {
    const auto [Modifier, Name] =
        D.pick<std::pair<const char *, const char *>>({{"", "int"},
                                                       {"hh", "signed char"},
                                                       {"h", "short"},
                                                       {"l", "long"},
                                                       {"ll", "long long"},
                                                       {"j", "__INTMAX_TYPE__"},
                                                       {"z", "__PTRDIFF_TYPE__"},
                                                       {"t", "__PTRDIFF_TYPE__"}});
    F.Counts.emplace_back(Modifier, insertAnywhere(D, Fields, {&number(D, {Type::Integer, Name})}));
  }
  F.Ty = &record(D, Fields);
  return F;
}

static Directive intoCount(Draft &D, const Form &F, const Place &Object, char Conversion) {
  const auto [Modifier, Count] = D.pick(F.Counts);
  return {"%$0" + Modifier + Conversion, {Object.member(Count).address()}};
}

/// The format and its arguments, which are in their own order or else numbered and shuffled.
static std::string formatArguments(Draft &D, const std::vector<Directive> &Directives) {
  unsigned Total = 0;
  for (const Directive &Each : Directives)
    Total += Each.Arguments.size();
  const bool IsNumbered = D.percent(30);
  const std::vector<unsigned> Order = D.shuffled(Total);
  std::vector<std::string> Arguments(Total);
  std::string Format;
  unsigned Next = 0;
  for (const Directive &Each : Directives) {
    std::string Positions[2];
    for (size_t I = 0; I < Each.Arguments.size(); ++I, ++Next) {
      Arguments[IsNumbered ? Order[Next] : Next] = Each.Arguments[I];
      Positions[I] = IsNumbered ? std::to_string(Order[Next] + 1) + "$" : "";
    }
    Format += fill(Each.Pattern, {Positions[0], Positions[1]});
  }
  std::string Text = '"' + Format + '"';
  if (D.percent(25)) {
    const std::string Name = D.name("format");
    D.global(D.pick({"static const char $0[] = $1;", "char $0[] = $1;", "const char *$0 = $1;"}),
             {Name, Text});
    Text = D.percent(70) ? Name : fill("k >> 20 ? \"\" : $0", {Name});
  }
  for (const std::string &Argument : Arguments)
    Text += ", " + Argument;
  return Text;
}

static void print(Draft &D, const Form &F, const Place &Object) {
  const std::string Text = Object.member(F.Text).Text;
  const bool IntoMember = D.percent(25);
  // The library must not read what it writes.
  const std::string Word = IntoMember ? "\"word\"" : Text;
  D.line("strcpy($0, \"text\");", {Text});
  std::vector<Directive> Directives;
  for (int Left = D.between(1, 3); Left > 0; --Left)
    Directives.push_back(D.pick<Directive>({{"%$0llx ", {anyValue(D, {Object})}},
                                            {"%$0-+6d", {"(int)k"}},
                                            {"%$1*$0u", {"(int)(k % 7)", "k"}},
                                            {"%$1.*$0s", {"(int)(k % 4)", Word}},
                                            {"%$0s,", {Word}},
                                            {"%$05.1f", {"k / 4.0"}},
                                            {"%$0c", {"'n'"}},
                                            {"%%n"},
                                            {"%%%%"}}));
  for (int Left = D.pick({0, 1, 1, 1, 1, 2}); Left > 0; --Left) {
    const unsigned Position = 1 + D.below(Directives.size());
    Directives.insert(Directives.begin() + Position, intoCount(D, F, Object, 'n'));
  }
  const std::string Arguments = formatArguments(D, Directives);
  if (IntoMember)
    return D.line("note(snprintf($0, $1, $2));", {Text, TextLength, Arguments});
  const std::string Name = D.name("say");
  if (D.percent(85))
    return D.anyLine({"printf($0), puts(\"\");", "note(snprintf(0, 0, $0));",
                      "char $1[80]; sprintf($1, $0), puts($1);",
                      "void *$1 = tmpfile(); if (!$1) abort(); note(fprintf($1, $0)), fclose($1);"},
                     {Arguments, Name});
  D.helper(fill("void $0(const char *format, ...)", {Name}), [&] {
    D.line("__builtin_va_list list; __builtin_va_start(list, format);");
    D.line("note(vsnprintf(0, 0, format, list)); __builtin_va_end(list);");
  });
  D.line("$0($1);", {Name, Arguments});
}

static void scan(Draft &D, const Form &F, const Place &Object) {
  std::string Input;
  std::vector<Directive> Directives;
  for (int Left = D.between(2, 4); Left > 0; --Left) {
    const unsigned Kind = D.below(5);
    if (Kind == 0) {
      Input += "abc ";
      Directives.push_back(
          {D.pick({"%$05s", "%$03c", "%$09[a-n]", "%$09[^]% ]"}), {Object.member(F.Text).Text}});
    } else {
      // A directive that fails leaves the later members as they were.
      Input += D.percent(90) ? std::to_string(D.below(100)) + " " : "? ";
      Directives.push_back(Kind == 1 ? Directive{"%*d"} : intoCount(D, F, Object, 'd'));
    }
    if (D.percent(40))
      Directives.push_back(intoCount(D, F, Object, 'n'));
    Directives.push_back({" "});
  }
  D.line("note(sscanf(\"$0\", $1));", {Input, formatArguments(D, Directives)});
}

static void useFormats(Draft &D, const Form &F, const Place &Object) {
  for (int Left = D.between(1, 2); Left > 0; --Left)
    D.pick({print, print, scan})(D, F, Object);
}

void writeFormats(Draft &D) {
  const Form F = anyForm(D);
  defineMain(D, [&] {
    const Place Object = anyObject(D, *F.Ty);
    withValues(D, {{Object.pointer("form"), Object.address()}},
               [&] { useFormats(D, F, pointee("form", *F.Ty)); });
    stir(D, {Object}, D.below(2));
  });
}

void writeFormatKernel(Draft &D) {
  const Form F = anyForm(D);
  writeKernelAround(D, *F.Ty, [&](const Place &Port) { useFormats(D, F, Port); });
}

} // namespace rmstruct::families
