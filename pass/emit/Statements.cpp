//===- Statements.cpp - The body of a function as a tree, and as text -----===//

#include "emit/Statements.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace rmstruct {
namespace {

using StatementKind = Statement::Kind;

bool endsInJump(const Statements &All) {
  return !All.empty() && All.back().Is == StatementKind::Jump;
}

bool mentions(StringRef Text, unsigned Variable) {
  return Text.contains(Locals::mention(Variable));
}

/// Whether \p Text names no memory and no function: a letter in it is a part of a number.
bool hasOnlyVariables(StringRef Text) {
  return none_of(zip(Text, Text.drop_front()), [](const auto &Pair) {
    return !isAlnum(std::get<0>(Pair)) && isAlpha(std::get<1>(Pair));
  });
}

/// Adds the names and the mentions in \p Text, but for that of what it assigns if it \p
/// IsStatement.
void addNamesRead(StringRef Text, bool IsStatement, StringSet<> &Read) {
  auto IsOfName = [](char C) { return isAlnum(C) || C == '_' || !isPrint(C); };
  const StringRef First = Text.take_while(IsOfName);
  const bool Assigns = IsStatement && !Text.substr(First.size()).starts_with(".");
  while (!Text.empty()) {
    const StringRef Name = Text.take_while(IsOfName);
    if (!Assigns || Name != First)
      Read.insert(Name);
    Text = Text.drop_front(Name.size()).drop_until(IsOfName);
  }
}

/// Takes out the last assignment in \p All that \p IsWanted, if it may as well come after the rest.
std::optional<Statement> takeLast(Statements &All, function_ref<bool(unsigned)> IsWanted) {
  for (auto Found = All.rbegin(); Found != All.rend() && Found->Is == StatementKind::Plain;
       ++Found) {
    if (!Found->Assigns || !IsWanted(*Found->Assigns))
      continue;
    const bool IsPure = hasOnlyVariables(Found->Text);
    if (std::any_of(All.rbegin(), Found, [&](const Statement &Later) {
          return !IsPure || mentions(Later.Text, *Found->Assigns) ||
                 (Later.Assigns && mentions(Found->Text, *Later.Assigns));
        }))
      continue;
    Statement Taken = std::move(*Found);
    All.erase(std::next(Found).base());
    return Taken;
  }
  return std::nullopt;
}

class BodyPrinter {
public:
  BodyPrinter(raw_ostream &OS, const Locals &Vars, std::vector<std::string> Names,
              Identifiers &Visible, Dialect &Spelling)
      : OS(OS), Vars(Vars), Names(std::move(Names)), Visible(Visible), Spelling(Spelling),
        Mentions(Vars.All.size()) {
    this->Names.resize(Vars.All.size());
  }

  /// Returns the names that the body reads.
  const StringSet<> &run(const PreambleLines &Preamble, const Statements &Body) {
    number(Body);
    for (const auto &[Variable, Range] : enumerate(Mentions))
      if (Range.first && Names[Variable].empty())
        place(Body, Variable);
    printPreamble(Preamble, 1);
    print(Body, 1);
    return Read;
  }

private:
  /// Statements count from 1, each before those inside it.
  void number(const Statements &All) {
    for (const Statement &S : All) {
      const unsigned Own = ++Count;
      for (const std::string *Text : {&S.Text, &S.Test.True.Text, &S.Start, &S.Step}) {
        addNamesRead(*Text, S.Is == StatementKind::Plain, Read);
        Locals::replaceMentions(*Text, [&](unsigned Variable) {
          auto &[First, Last] = Mentions[Variable];
          First = First ? First : Own;
          Last = Own;
          return "";
        });
      }
      number(S.Body);
      number(S.Else);
      Spans[&S] = {Own, Count};
    }
  }

  void place(const Statements &All, unsigned Variable) {
    const auto [First, Last] = Mentions[Variable];
    const Statement &S =
        *partition_point(All, [&](const Statement &Own) { return Spans[&Own].second < First; });
    for (const Statements *Inner : {&S.Body, &S.Else})
      if (!Inner->empty() && Spans[&Inner->front()].first <= First &&
          Last <= Spans[&Inner->back()].second)
        return place(*Inner, Variable);
    Declared[&S].push_back(Variable);
  }

  std::string named(StringRef Text) const {
    return Locals::replaceMentions(Text, [&](unsigned Variable) { return Names[Variable]; });
  }

  /// Names \p Variable, and gives its type.
  std::string declare(unsigned Variable) {
    Names[Variable] = Visible.add(Vars.All[Variable].Hint);
    return unusedMark(Locals::mention(Variable), Read) +
           Spelling.nameOf(Vars.All[Variable].type()) + " ";
  }

  void printPreamble(const PreambleLines &Preamble, unsigned Depth) {
    for (const PreambleLine &Line : Preamble)
      if (Line.Defines.empty())
        OS.indent(2 * Depth) << Line.Text << '\n';
      else
        printWrapped(OS, Depth, unusedMark(Line.Defines, Read) + Line.Text);
  }

  void printScope(const Statements &All, unsigned Depth) {
    const size_t Outer = Visible.open();
    print(All, Depth + 1);
    Visible.close(Outer);
  }

  void printBranch(const Statement &First, unsigned Depth) {
    const Statement *S = &First;
    for (std::string Lead;; Lead = "} else ", S = &S->Else.front()) {
      printWrapped(OS, Depth, Lead + "if (" + named(S->Test.True.Text) + ") {");
      printScope(S->Body, Depth);
      if (S->Else.size() != 1 || S->Else.front().Is != StatementKind::If ||
          Declared.contains(&S->Else.front()))
        break;
    }
    if (!S->Else.empty()) {
      printWrapped(OS, Depth, "} else {");
      printScope(S->Else, Depth);
    }
    printWrapped(OS, Depth, "}");
  }

  void printLoop(const Statement &S, StringRef Type, unsigned Depth) {
    if (!S.Label.empty())
      printWrapped(OS, Depth,
                   (Spelling.IsVitis ? "" : "[[maybe_unused]] ") + Labels.add(S.Label) + ":");
    auto Spaced = [](const std::string &Part) { return Part.empty() ? "" : " " + Part; };
    std::string Head;
    raw_string_ostream Line(Head);
    printWrapped(Line, Depth,
                 named("for (" + Type.str() + S.Start + ";" + Spaced(S.Text) + ";" +
                       Spaced(S.Step) + ") {"));
    OS << StringRef(Head).rtrim() << (S.Comment.empty() ? "" : " // ") << S.Comment << '\n';
    printPreamble(S.Preamble, Depth + 1);
    printScope(S.Body, Depth);
    printWrapped(OS, Depth, "}");
  }

  void print(const Statements &All, unsigned Depth) {
    for (const Statement &S : All) {
      const bool IsLoop = S.Is == StatementKind::Loop;
      bool DeclaresOwn = false;
      for (const unsigned Variable : Declared.lookup(&S)) {
        if (S.Assigns == Variable && (!IsLoop || Mentions[Variable].second <= Spans[&S].second)) {
          DeclaresOwn = true;
          continue;
        }
        // It is assigned on every path that runs, but a compiler may not see that.
        const std::string Type = declare(Variable);
        printWrapped(OS, Depth,
                     Type + Names[Variable] + (Type.ends_with("bool ") ? " = false;" : " = 0;"));
      }
      const size_t Outer = Visible.open();
      const std::string Type = DeclaresOwn ? declare(*S.Assigns) : "";
      if (IsLoop) {
        printLoop(S, Type, Depth);
        Visible.close(Outer);
      } else if (S.Is == StatementKind::If) {
        printBranch(S, Depth);
      } else {
        printWrapped(OS, Depth, Type + named(S.Text) + ";");
      }
    }
  }

  raw_ostream &OS;
  const Locals &Vars;
  std::vector<std::string> Names;
  Identifiers &Visible;
  Dialect &Spelling;
  Identifiers Labels;
  StringSet<> Read;
  unsigned Count = 0;
  /// The first and the last statement that mention each variable, and that make up each statement.
  std::vector<std::pair<unsigned, unsigned>> Mentions;
  DenseMap<const Statement *, std::pair<unsigned, unsigned>> Spans;
  DenseMap<const Statement *, SmallVector<unsigned, 1>> Declared;
};

} // namespace

std::string unusedMark(StringRef Name, const StringSet<> &Read) {
  return Read.contains(Name) ? "" : "__attribute__((unused)) ";
}

void addBranch(Statements &Into, Condition Test, Statements Then, Statements Else) {
  if (Then.empty() || (endsInJump(Else) && (!endsInJump(Then) || Else.size() < Then.size()))) {
    std::swap(Then, Else);
    Test = !Test;
  }
  const bool Leaves = endsInJump(Then);
  Statement &Made = Into.emplace_back(Statement{StatementKind::If});
  Made.Test = std::move(Test);
  Made.Body = std::move(Then);
  if (Leaves)
    std::move(Else.begin(), Else.end(), std::back_inserter(Into));
  else
    Made.Else = std::move(Else);
}

static void addLoop(Statements &Into, Statement Loop) {
  Statements &Body = Loop.Body;
  auto NeedsBody = [&](StringRef Text) {
    return any_of(Loop.Preamble, [&](const PreambleLine &Line) {
      return !Line.Defines.empty() && Text.contains(Line.Defines);
    });
  };
  if (!Body.empty() && Body.front().Is == StatementKind::If && Body.front().Else.empty() &&
      Body.front().Body.size() == 1 && Body.front().Body.front().Text == "break" &&
      !NeedsBody(Body.front().Test.False.Text)) {
    Loop.Text = Body.front().Test.False.Text;
    Body.erase(Body.begin());
  }
  // No `continue` is ever written, so the end of the body is the place of the step.
  const std::optional<Statement> Step =
      Body.empty() || NeedsBody(Body.back().Text)
          ? std::nullopt
          : takeLast(Body, [&](unsigned Variable) { return mentions(Loop.Text, Variable); });
  if (Step) {
    Loop.Step = Step->Text;
    if (auto Start = takeLast(Into, [&](unsigned Variable) { return Variable == Step->Assigns; })) {
      Loop.Start = Start->Text;
      Loop.Assigns = Start->Assigns;
    }
  }
  Into.push_back(std::move(Loop));
}

void tidy(Statements &All) {
  for (Statement &S : std::exchange(All, {})) {
    tidy(S.Body);
    tidy(S.Else);
    if (S.Is == StatementKind::Loop)
      addLoop(All, std::move(S));
    else
      All.push_back(std::move(S));
  }
}

void printBody(raw_ostream &OS, const PreambleLines &Preamble, const Statements &Body,
               const Locals &Vars, std::vector<std::string> Names, Unit &File) {
  BodyPrinter Printer(OS, Vars, std::move(Names), File.Names, File.Spelling);
  for (const StringRef Name : Printer.run(Preamble, Body).keys())
    File.NamesRead.insert(Name);
}

void printWrapped(raw_ostream &OS, unsigned Depth, StringRef Text) {
  constexpr size_t Columns = 100, LeastRoom = 40;
  for (size_t Indent = 2 * Depth; !Text.empty(); Indent = 2 * Depth + 4) {
    const size_t Room = std::max(Columns - std::min(Columns, Indent), LeastRoom);
    // The best place is after an operator or a comma, inside the fewest brackets.
    size_t End = Text.size();
    int Nesting = 0, Best = INT_MAX;
    for (size_t At = 1; Text.size() > Room && At < Text.size() && (At <= Room || Best == INT_MAX);
         ++At) {
      Nesting += StringRef("([{").contains(Text[At - 1]) - StringRef(")]}").contains(Text[At - 1]);
      if (Text[At] == ' ' && StringRef(",;=+-*/%&|^?:<").contains(Text[At - 1]) &&
          Text[At + 1] != '{')
        if (const int Cost = Nesting + (At < Room / 2 ? 2 : 0); Cost <= Best)
          std::tie(Best, End) = std::pair(Cost, At);
    }
    OS.indent(Indent) << Text.take_front(End) << '\n';
    Text = Text.substr(End + 1);
  }
}

} // namespace rmstruct
