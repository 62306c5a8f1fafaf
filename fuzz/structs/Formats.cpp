//===- Formats.cpp - Members behind the directives of printf and scanf, and strings ===//

#include "fuzz/structs/Statements.h"

namespace rmstruct::structs {
namespace {

struct Directive {
  /// `$0` and `$1` stand where the positions of the arguments go.
  std::string Pattern;
  std::vector<std::string> Arguments{};
};

} // namespace

static constexpr unsigned MinTextLength = 6;

static Place needText(Program &P) {
  auto IsText = [](const Type &Ty) {
    return Ty.isPlainArray() && Ty.Element->Name == "char" && Ty.Length >= MinTextLength;
  };
  const std::optional<Place> Found = findPlace(P, target(IsText));
  return Found ? *Found
               : needMember(P, arrayOf(P, scalar(P, "char"), P.between(MinTextLength, 12)));
}

static Directive intoNumber(Program &P, char Conversion) {
  auto Fits = [](const Type &Ty) {
    return Ty.Name == "long" || (Ty.isWord() && Ty.Name.starts_with('i'));
  };
  const std::optional<Place> Found = findPlace(P, target(Fits));
  const Place Number =
      Found ? *Found : needMember(P, scalar(P, P.pick({"i8", "i16", "i32", "i64", "long"})));
  const unsigned Bytes = Number.Ty->DenseSize;
  const std::string Modifier = Bytes == 0   ? P.pick({"l", "j", "z", "t"})
                               : Bytes == 1 ? "hh"
                               : Bytes == 2 ? "h"
                               : Bytes == 4 ? ""
                                            : "ll";
  return {"%$0" + Modifier + Conversion, {Number.address()}};
}

/// The format and its arguments, which are in their own order or else numbered and shuffled.
static std::string formatArguments(Program &P, const std::vector<Directive> &Directives) {
  unsigned Total = 0;
  for (const Directive &Each : Directives)
    Total += Each.Arguments.size();
  const bool IsNumbered = P.percent(30);
  const std::vector<unsigned> Order = P.shuffled(Total);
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
  if (P.percent(25)) {
    const std::string Name = P.name("format");
    P.global(P.anyText({"static const char $0[] = $1;", "char $0[] = $1;", "const char *$0 = $1;"},
                       {Name, Text}));
    Text = P.percent(70) ? Name : fill("k >> 20 ? \"\" : $0", {Name});
  }
  for (const std::string &Argument : Arguments)
    Text += ", " + Argument;
  return Text;
}

static bool printMembers(Program &P) {
  const Place Text = needText(P);
  const bool IntoMember = P.percent(25);
  // The library must not read what it writes.
  const std::string Word = IntoMember ? "\"word\"" : Text.Text;
  std::vector<Directive> Directives;
  for (int Left = P.between(1, 3); Left > 0; --Left)
    Directives.push_back(P.pick<Directive>({{"%$0llx ", {"(u64)" + anyOperand(P)}},
                                            {"%$0-+6d", {"(int)k"}},
                                            {"%$1*$0u", {"(int)(k % 7)", "k"}},
                                            {"%$1.*$0s", {"(int)(k % 4)", Word}},
                                            {"%$0s,", {Word}},
                                            {"%$05.1f", {"k / 4.0"}},
                                            {"%$0c", {"'n'"}},
                                            {"%%n"},
                                            {"%%%%"}}));
  for (int Left = P.pick({0, 1, 1, 1, 1, 2}); Left > 0; --Left) {
    const unsigned Position = 1 + P.below(Directives.size());
    Directives.insert(Directives.begin() + Position, intoNumber(P, 'n'));
  }
  P.line("strcpy($0, \"text\");", {Text});
  const std::string Arguments = formatArguments(P, Directives), Name = P.name("say");
  if (IntoMember) {
    reveal(P, fill("snprintf($0, $1, $2)", {Text, Text.Ty->Length, Arguments}));
  } else if (P.percent(85)) {
    P.anyLine({"printf($0), puts(\"\");", "note(snprintf(0, 0, $0));",
               "char $1[80]; sprintf($1, $0), puts($1);",
               "void *$1 = tmpfile(); if (!$1) abort(); note(fprintf($1, $0)), fclose($1);"},
              {Arguments, Name});
  } else {
    P.helper(fill("void $0(const char *format, ...)", {Name}), [&] {
      P.line("__builtin_va_list list; __builtin_va_start(list, format);");
      P.line("note(vsnprintf(0, 0, format, list)); __builtin_va_end(list);");
    });
    P.line("$0($1);", {Name, Arguments});
  }
  return true;
}

static bool scanIntoMembers(Program &P) {
  std::string Input;
  std::vector<Directive> Directives;
  for (int Left = P.between(2, 4); Left > 0; --Left) {
    const unsigned Kind = P.below(5);
    if (Kind == 0) {
      Input += "abc ";
      Directives.push_back(
          {P.pick({"%$05s", "%$03c", "%$05[a-n]", "%$05[^]% ]"}), {needText(P).Text}});
    } else {
      // A directive that fails leaves the later members as they were.
      Input += P.percent(90) ? std::to_string(P.below(100)) + " " : "? ";
      Directives.push_back(Kind == 1 ? Directive{"%*d"} : intoNumber(P, 'd'));
    }
    if (P.percent(40))
      Directives.push_back(intoNumber(P, 'n'));
    Directives.push_back({" "});
  }
  reveal(P, fill("sscanf(\"$0\", $1)", {Input, formatArguments(P, Directives)}));
  return true;
}

static void useString(Program &P, const Place &Text) {
  P.anyLine({R"(strcpy($0, "st");)", R"(snprintf($0, $1, "%u", k);)",
             R"(__snprintf_chk($0, $1, 1, $1, "n%u", k);)"},
            {Text, Text.Ty->Length});
  for (int Left = P.between(1, 3); Left > 0; --Left)
    P.anyLine(
        {"puts($0);", "note(strlen($0));", R"(printf("%s|%.2s\n", $0, $0 + 1);)",
         R"(strcpy($0, k & 1 ? "ab" : "wxyz");)", R"(if (strlen($0) + 2 < $1) strcat($0, "+");)",
         R"(note(strcmp($0, "st") > 0);)", "note(strchr($0, 0) - $0);",
         // For a moment it has no terminator.
         R"(strncpy($0, "a long name of a job", $1); printf("%.$1s\n", $0); $0[$1 - 1] = 0;)"},
        {Text, Text.Ty->Length});
}

/// Clang names no member when it takes the address of a global's first.
static bool useLeadingString(Program &P) {
  const Type &Text = arrayOf(P, scalar(P, "char"), P.between(MinTextLength, 12));
  const Type *Ty = &Text;
  for (int Levels = P.pick({1, 1, 2}); Levels > 0; --Levels) {
    Members Fields = anyMembers(P);
    Fields.front() = {Ty};
    Ty = &record(P, Fields);
  }
  if (P.percent(30))
    Ty = &arrayOf(P, *Ty, 2);
  Place At = declareGlobal(P, *Ty, P.pick({"", "static "}));
  while (At.Ty != &Text)
    At = At.Ty->isRecord() ? Place(membersOf(At).front()) : elementOf(At, P.pick({"0", "k & 1"}));
  useString(P, At);
  return true;
}

static bool useAnyString(Program &P) {
  useString(P, needText(P));
  return true;
}

StatementKinds formatStatements() {
  static constexpr StatementKind Kinds[] = {
      {Feature::Formats, 6, printMembers, 10},     {Feature::Formats, 3, scanIntoMembers},
      {Feature::LibraryCalls, 1, scanIntoMembers}, {Feature::LibraryCalls, 2, useAnyString},
      {Feature::Strings, 2, useAnyString},         {Feature::Strings, 4, useLeadingString, 1},
  };
  return Kinds;
}

} // namespace rmstruct::structs
