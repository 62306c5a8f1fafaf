//===- Pointers.cpp - References, walks and linked structures -------------===//
//
// Any statement may overwrite a link, so nodes form an arbitrary graph. Every traversal therefore
// tests for null and counts its steps.
//
//===----------------------------------------------------------------------===//

#include "fuzz/structs/Statements.h"

namespace rmstruct::structs {

static constexpr unsigned TypicalSpanLength = 8;
static constexpr unsigned MaxSteps = 6;

/// Mostly records; otherwise members of any kind.
static TypeFilter anyReferentFilter(Program &P) {
  return P.percent(65) ? TypeFilter(&Type::isRecord) : TypeFilter(isAnyType);
}

static bool addReference(Program &P) {
  const auto Target =
      findPlace(P, {.Accepts = anyReferentFilter(P), .Path = Reads::Anything, .Addressable = true});
  if (!Target)
    return false;
  std::string Address = Target->address();
  if (!Target->Guard.empty() || P.percent(40)) {
    const Place Other =
        needPlace(P, *Target->Ty, {.Writable = Target->Writable, .Addressable = true});
    Address = fill("$0 ? ($3)$1 : ($3)$2", {Target->Guard.empty() ? anyCondition(P) : Target->Guard,
                                            Address, Other.address(), Target->pointer()});
  }
  declareReference(P, *Target->Ty, Target->Writable, Address);
  change(P, Variable(P.Open.Variables.back()));
  return true;
}

static std::optional<Variable> anyMovableReference(Program &P) {
  for (const unsigned I : P.shuffled(P.Open.Variables.size()))
    if (P.Open.Variables[I].IsMovable)
      return P.Open.Variables[I];
  return std::nullopt;
}

static bool moveReference(Program &P) {
  const std::optional<Variable> Moved = anyMovableReference(P);
  if (!Moved)
    return false;
  const Place Target = *findPlace(P, {.Accepts = is(*Moved->Ty),
                                      .Path = Reads::Anything,
                                      .Writable = Moved->Writable,
                                      .Addressable = true,
                                      .MaxLifetime = Moved->Lifetime});
  if (Target.Pointer == Moved->Pointer)
    return false;
  guardedLine(P, Target.Guard, "$0 = $1;", {Moved->Pointer, Target.address()});
  return true;
}

/// Gives a reference a second name, through a pointer to the pointer.
static bool aliasReference(Program &P) {
  std::optional<Variable> Alias = anyMovableReference(P);
  if (!Alias)
    return false;
  const std::string Name = P.name("rr");
  P.line("$0 = &$1;", {Alias->pointer("*" + Name), Alias->Pointer});
  Alias->Pointer = fill("(*$0)", {Name});
  Alias->Text = fill("(**$0)", {Name});
  P.add(*Alias);
  return true;
}

static bool launderAddress(Program &P) {
  const Place Target = needRecord(P);
  const std::string Slot = P.name("address");
  P.anyLine(
      {"size_t $0 = (size_t)$1;", "volatile size_t $0 = (size_t)$1;", "void *volatile $0 = $1;"},
      {Slot, Target.address()});
  declareReference(P, *Target.Ty, /*Writable=*/true, fill("($0)$1", {Target.pointer(), Slot}));
  return true;
}

/// Declares begin and end pointers for all of \p Whole or for a tail of it.
static Variable declareRange(Program &P, const Variable &Whole) {
  const std::string Begin = P.name("b"), End = P.name("e");
  Variable Range = span(P, Begin, *Whole.Ty, fill("(u32)($0 - $1)", {End, Begin}));
  static_cast<Rights &>(Range) = Whole;
  Range.End = End;
  P.line("$0 = $1$2;", {Range.pointer(Begin), Whole,
                        P.percent(60) ? "" : fill(" + $0 % $1", {anyOperand(P), Whole.Length})});
  P.line("$0 = $1 + $2;", {Range.pointer(End), Whole, Whole.Length});
  return Range;
}

static bool addRange(Program &P) {
  const std::optional<Variable> Whole = findSpan(P, {.Accepts = anyReferentFilter(P)});
  if (Whole)
    P.add(declareRange(P, *Whole));
  return Whole.has_value();
}

void walk(Program &P, const Variable &Whole) {
  const Variable Range = declareRange(P, Whole);
  Variable Cursor = pointee(P, P.name("p"), *Range.Ty);
  static_cast<Rights &>(Cursor) = Range;
  // No cursor ever leaves the range from the first element to one past the last.
  const std::string Head = P.anyText(
      {"for ($0 = $2; $1 != $3; $1++)", "for ($0 = $2; $1 < $3; $1++)",
       "for ($0 = $3; $1 != $2 && ($1--, 1);)", "for ($0 = $2; $3 - $1 > 0; $1 += MIN(2, $3 - $1))",
       "for ($0 = $3 - 1; $1; $1 = 0)",
       "for ($0 = $2; $1 != $3; $1 = ($4)((char *)$1 + sizeof *$1))"},
      {Cursor.pointer(Cursor.Pointer), Cursor.Pointer, Range, Range.End, Cursor.pointer()});
  auto Body = [&] {
    P.Open.Counters.push_back(
        {P.anyText({"($0 - $1)", "($2 - $0)"}, {Cursor.Pointer, Range, Range.End})});
    workOn(P, {Cursor});
  };
  P.block(Head, Body, TypicalSpanLength);
}

static bool walkAny(Program &P) {
  const std::optional<Variable> Whole = findSpan(P, {.Accepts = anyReferentFilter(P)});
  if (Whole)
    walk(P, *Whole);
  return Whole.has_value();
}

static Variable nodeAt(const Program &P, const std::string &Pointer, const Type &Node) {
  Variable Var = pointee(P, Pointer, Node);
  Var.Lifetime = WholeRun;
  return Var;
}

/// One of the links in the node that \p Pointer points to.
static std::optional<Place> findLink(Program &P, const std::string &Pointer, const Type &Node,
                                     Reads Path = Reads::Counters) {
  return findWithin(P, nodeAt(P, Pointer, Node),
                    {.Accepts = is(pointerTo(P, Node)), .Path = Path, .Addressable = true});
}

void linkPool(Program &P, const Variable &Pool) {
  const std::string Cursor = P.name("p");
  const std::string Last = P.percent(35) ? Pool.Text : anyValue(P, pointerTo(P, *Pool.Ty));
  P.line("for ($0 *$1 = $2; $1 != $2 + $3; $1++) $4 = $1 + 1 != $2 + $3 ? $1 + 1 : $5;",
         {*Pool.Ty, Cursor, Pool, Pool.Length, *findLink(P, Cursor, *Pool.Ty), Last});
}

static bool linkAnyPool(Program &P) {
  const auto Pool = findSpan(
      P, {.Accepts = is(*P.pick(P.Types.Nodes)), .Writable = true, .MaxLifetime = WholeRun});
  if (Pool)
    linkPool(P, *Pool);
  return Pool.has_value();
}

static bool traverse(Program &P) {
  const Type &Node = *P.pick(P.Types.Nodes);
  const Type &Link = pointerTo(P, Node);
  const std::string Cursor = P.name("p");
  const std::string Sentinel =
      P.percent(50) ? "" : fill(" && $0 != $1", {Cursor, anyValue(P, Link)});
  P.line("$0 = $1;", {declaration(Link, Cursor), anyValue(P, Link)});
  auto Body = [&] {
    workOn(P, {nodeAt(P, Cursor, Node)});
    const Place Next = *findLink(P, Cursor, Node, Reads::Anything);
    guardedLine(P, Next.Guard, "$0 = $1;", {Cursor, Next});
  };
  P.block(
      fill("for (int $0 = 0; $0 < $1 && $2$3; $0++)", {P.name("j"), MaxSteps, Cursor, Sentinel}),
      Body, MaxSteps);
  return true;
}

/// Moves a pointer to a link along a list, then inserts or removes a node there.
static bool splice(Program &P) {
  const Type &Node = *P.pick(P.Types.Nodes);
  const Type &Link = pointerTo(P, Node);
  const Place Head = needPlace(P, Link, target(isAnyType));
  const std::string At = P.name("at");
  const Place Next = *findLink(P, fill("(*$0)", {At}), Node);
  P.line("$0 = $1;", {declaration(Link, "*" + At), Head.address()});
  P.line("for (u32 left = $0 % $1; left && *$2; left--) $2 = $3;",
         {anyOperand(P), MaxSteps, At, Next.address()});
  if (P.percent(35)) {
    P.line("if (*$0) *$0 = $1;", {At, Next});
    return true;
  }
  const std::string New = P.name("p");
  P.line("$0 = $1;", {declaration(Link, New), anyValue(P, Link)});
  P.line("if ($0) $1 = *$2, *$2 = $0;", {New, *findLink(P, New, Node), At});
  return true;
}

/// A static pointer that only ever points into one array.
static bool advanceCursor(Program &P) {
  const Type &Item = P.percent(60) ? anyRecordAtHand(P) : anyNumberType(P);
  const Type &Ty = arrayOf(P, Item, P.between(1, 5));
  const Variable All = declareGlobal(P, Ty, P.pick({"static ", "static const "}));
  const Variable At = pointee(P, P.name("cursor"), Item, All.Writable);
  P.global("static $0 = $1;", {At.pointer(At.Pointer), All});
  P.line("if ($0 == $1 + $2) $0 = $1;", {At.Pointer, All, Ty.Length});
  change(P, At);
  observe(P, At);
  P.line("$0++;", {At.Pointer});
  return true;
}

StatementKinds pointerStatements() {
  static constexpr StatementKind Kinds[] = {
      {Feature::Always, 2, addReference},
      {Feature::References, 4, addReference},
      {Feature::References, 5, moveReference},
      {Feature::References, 1, aliasReference},
      {Feature::Escapes, 2, launderAddress},
      {Feature::Walks, 2, addRange},
      {Feature::Walks, 7, walkAny, TypicalSpanLength},
      {Feature::Lists, 1, linkAnyPool},
      {Feature::Lists, 5, traverse, MaxSteps},
      {Feature::Lists, 4, splice},
      {Feature::StoredPointers, 1, advanceCursor},
      {Feature::StaticState, 2, advanceCursor},
  };
  return Kinds;
}

} // namespace rmstruct::structs
