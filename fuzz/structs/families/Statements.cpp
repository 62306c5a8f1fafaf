//===- Statements.cpp - Ordinary work on records, around a family's idiom -===//

#include "fuzz/structs/families/Code.h"

namespace rmstruct::families {

std::string anyValue(Draft &D, const Scope &Places) {
  auto Term = [&] {
    const auto Number =
        anyPart(D, Places, [](const Place &At) { return At.Readable && At.Ty->isNumber(); });
    return Number ? "(u64)" + Number->Text : fill("MIX(k + $0)", {D.below(50)});
  };
  return D.anyText({"$0 + $2", "$0 * $2 + k", "$0 ^ $1", "$0 - $1 * $2", "($0 >> 1) + $1"},
                   {Term(), Term(), D.between(3, 40)});
}

std::string anyCondition(Draft &D, const Scope &Places) {
  if (Places.empty() || D.percent(40))
    return fill("k & $0", {1 << D.below(4)});
  return fill("($0) % 3", {anyValue(D, Places)});
}

std::string assignment(const Place &To, const std::string &Value) {
  switch (To.Ty->Kind) {
  case Type::Boolean:
    return fill("$0 = ($1) & 1;", {To, Value});
  case Type::Real: // Small enough to convert back.
    return fill("$0 = ($1) % 1000;", {To, Value});
  default:
    return fill("$0 = $1;", {To, Value});
  }
}

/// Joins the statements that \p Visit returns for the numbers in \p At. It also gets the sum of
/// the counters on the way.
static std::string
forEachNumber(Draft &D, const Place &At, const std::string &Turns,
              const std::function<std::string(const Place &, const std::string &)> &Visit) {
  if (At.Ty->isNumber())
    return Visit(At, Turns);
  if (At.Ty->Kind == Type::Array) {
    const std::string Index = D.name("j");
    return fill("FOR($0, $1) { $2 }",
                {Index, At.Length.empty() ? std::to_string(At.Ty->Length) : At.Length,
                 forEachNumber(D, At.element(Index),
                               fill("$0 + $1 * $2", {Turns, Index, D.between(2, 19)}), Visit)});
  }
  std::string Statements;
  for (const Place &Inner : At.members())
    append(Statements, " ", forEachNumber(D, Inner, Turns, Visit));
  return Statements;
}

void setAll(Draft &D, const Place &At) {
  const std::string Start = D.Counters.empty() ? "k" : "k + " + D.Counters.back().Name;
  D.line(forEachNumber(D, At, Start, [&](const Place &Number, const std::string &Turns) {
    return assignment(Number, fill("MIX($0 + $1)", {Turns, D.between(1, 99)}));
  }));
}

void noteAll(Draft &D, const Place &At) {
  D.line(forEachNumber(D, At, "", [](const Place &Number, const std::string &) {
    return fill("note($0);", {Number});
  }));
}

namespace {

/// Writes one statement on some places. Those that need a writable record have a target.
class Stirrer {
public:
  Stirrer(Draft &D, const Scope &Places, unsigned Depth) : D(D), Places(Places), Depth(Depth) {}

  void write() {
    if (D.percent(D.Types.Blocks) && useBlock(D, Places))
      return;
    const auto Target =
        anyPart(D, Places, [](const Place &At) { return At.Writable && At.Ty->isRecord(); });
    const unsigned Kind = D.below(Depth == 0 ? 5 : Target ? 13 : 7);
    if (Kind == 5)
      return D.block("if (" + anyCondition(D, Places) + ")", [&] { nested(Places); });
    if (Kind == 6)
      return loop();
    if (Kind < 3 || !Target)
      return compute();
    if (Kind < 5)
      return copy(*Target);
    if (Kind < 9)
      return passByAddress(*Target);
    if (Kind < 11)
      return passByValue(*Target);
    return Kind == 11 ? choose(*Target) : updateCopy(*Target);
  }

private:
  void nested(const Scope &Inner) { Stirrer(D, Inner, Depth - 1).write(); }

  Scope with(const Place &Further) const {
    Scope All = Places;
    for (Place &At : All)
      At.Writable = false;
    All.push_back(Further);
    return All;
  }

  /// Two places of one type are the same or disjoint, so either may be assigned to the other.
  std::optional<Place> sourceFor(const Place &Target) {
    return anyPart(D, Places, [&](const Place &At) {
      return At.Readable && At.Ty == Target.Ty && At.Text != Target.Text;
    });
  }

  std::optional<Place> peerOf(const Place &Target) {
    return anyPart(D, Places, [&](const Place &At) {
      return At.Writable && At.Readable == Target.Readable && At.Ty == Target.Ty &&
             At.Space == Target.Space && At.Text != Target.Text;
    });
  }

  std::optional<Place> anyReadableRecord() {
    return anyPart(D, Places, [](const Place &At) { return At.Readable && At.Ty->isRecord(); });
  }

  void compute() {
    const auto To =
        anyPart(D, Places, [](const Place &At) { return At.Writable && At.Ty->isNumber(); });
    if (!To)
      D.line("note($0);", {anyValue(D, Places)});
    else if (To->Ty->Kind == Type::Integer && To->Ty->Bits < 64 && To->Readable && D.percent(40))
      D.line("$0 $1= $2;", {*To, D.pick({"+", "^", "-"}), anyValue(D, Places)});
    else
      D.line(assignment(*To, anyValue(D, Places)));
  }

  void loop() {
    const auto Array =
        anyPart(D, Places, [](const Place &At) { return At.Ty->Kind == Type::Array; });
    D.loop(Array ? Array->Ty->Length : 3, [&](const std::string &) { nested(Places); });
  }

  void copy(const Place &Target) {
    const auto From = sourceFor(Target);
    // The bytes of a base class may hold members of the derived one.
    const bool ByBytes = !D.isCxx() && Target.Space.empty() && D.percent(25);
    if (From && ByBytes && From->Space.empty())
      D.line("memmove($0, $1, sizeof($2));", {Target.address(), From->address(), *Target.Ty});
    else if (From)
      D.line("$0 = $1;", {Target, *From});
    else if (D.percent(75)) // Zeroes hide faults.
      compute();
    else if (ByBytes)
      D.line("memset($0, 0, sizeof($1));", {Target.address(), *Target.Ty});
    else
      D.line(D.isCxx() ? "$0 = $1();" : "$0 = ($1){0};", {Target, *Target.Ty});
  }

  void passByAddress(const Place &Target) {
    const std::string Name = D.name("update");
    const bool ByReference = D.isCxx() && D.percent(70);
    std::string Parameters = ByReference ? Target.Ty->Name + " &to" : Target.pointer("to");
    Scope Inner = {Target.renamed(ByReference ? "to" : "(*to)")};
    std::string Second;
    if (auto From = anyReadableRecord(); From && D.percent(65)) {
      From->Writable = false;
      const bool ByValue = D.percent(50);
      Parameters += ", " + (ByValue ? From->Ty->Name + " from" : From->pointer("from"));
      Inner.push_back(ByValue ? Place{"from", From->Ty, false} : From->renamed("(*from)"));
      Second = ", " + (ByValue ? From->Text : From->address());
    }
    D.helper(fill("void $0($1, u32 k)", {Name, Parameters}), [&] { nested(Inner); });
    for (const auto &Argument :
         {std::optional(Target), D.percent(50) ? peerOf(Target) : std::nullopt})
      if (Argument)
        D.line("$0($1$2, k + $3);",
               {Name, ByReference ? Argument->Text : Argument->address(), Second, D.below(9)});
  }

  void passByValue(const Place &Target) {
    auto From = sourceFor(Target);
    if (!From)
      From = anyReadableRecord();
    if (!From)
      return compute();
    const std::string Name = D.name("make");
    D.helper(fill("$0 $1($2 from, u32 k)", {*Target.Ty, Name, *From->Ty}), [&] {
      Scope Inner = {{"from", From->Ty}};
      if (From->Ty != Target.Ty)
        Inner.push_back(newLocal(D, *Target.Ty));
      nested(Inner);
      D.line("return $0;", {Inner.back()});
    });
    D.line("$0 = $1($2, k);", {Target, Name, *From});
  }

  void choose(const Place &Target) {
    const std::string Name = D.name("p");
    const auto Other = peerOf(Target);
    D.line(Other ? "$0 = $2 ? $1 : $3;" : "$0 = $1;",
           {Target.pointer(Name), Target.address(), anyCondition(D, Places),
            Other.value_or(Target).address()});
    nested(with(Target.renamed("(*" + Name + ")")));
  }

  void updateCopy(const Place &Target) {
    const auto From = Target.Readable && D.percent(50) ? Target : sourceFor(Target);
    if (!From)
      return setAll(D, Target);
    const Place Copy = {D.name("t"), Target.Ty};
    D.line("$0 $1 = $2;", {*Copy.Ty, Copy, *From});
    nested(with(Copy));
    D.line("$0 = $1;", {Target, Copy});
  }

  Draft &D;
  const Scope &Places;
  unsigned Depth;
};

} // namespace

void stir(Draft &D, const Scope &Places, unsigned Count) {
  for (; Count > 0; --Count)
    Stirrer(D, Places, D.pick({1, 1, 2})).write();
}

} // namespace rmstruct::families
