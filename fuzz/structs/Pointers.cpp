//===- Pointers.cpp - References, walks and linked structures -------------===//
//
// Any statement may overwrite a link, so nodes form an arbitrary graph. Every traversal therefore
// tests for null and counts its steps.
//
//===----------------------------------------------------------------------===//

#include "Pointers.h"
#include "Statements.h"
#include "Values.h"

namespace rmstruct::structs {

static constexpr unsigned TypicalSpanLength = 8;
static constexpr unsigned MaxSteps = 6;

static bool isAnything(const Type &) { return true; }

/// Mostly records; otherwise members of any kind.
static TypeFilter anyReferentFilter(Program &P) {
  return P.Choose.percent(65) ? TypeFilter(&Type::isRecord) : TypeFilter(isAnything);
}

void declareReference(Program &P, const Type &Ty, bool Writable, const std::string &Address) {
  std::string Name = P.freshName("r");
  P.line("$0 = $1;", {declaration(Ty, "*" + Name, Writable ? "" : "const "), Address});
  P.Variables.push_back({.Kind = Variable::Reference,
                         .Name = Name,
                         .Ty = &Ty,
                         .Lifetime = P.lifetime(),
                         .Writable = Writable,
                         .Movable = true});
}

static bool addReference(Program &P) {
  auto Target = findPlace(P, {.Accepts = anyReferentFilter(P), .Addressable = true});
  if (!Target)
    return false;
  std::string Address = Target->address();
  if (!Target->Guard.empty() || P.Choose.uses(Feature::ChosenPlaces, 50)) {
    Place Other =
        needPlace(P, *Target->Ty,
                  {.Path = Reads::Counters, .Writable = Target->Writable, .Addressable = true});
    Address = fill("$0 ? $1 : $2", {Target->Guard.empty() ? anyCondition(P) : Target->Guard,
                                    Address, Other.address()});
  }
  declareReference(P, *Target->Ty, Target->Writable, Address);
  return true;
}

static std::optional<Variable> anyMovableReference(Program &P) {
  for (unsigned I : P.Choose.shuffled(P.Variables.size()))
    if (P.Variables[I].Movable)
      return P.Variables[I];
  return std::nullopt;
}

static bool moveReference(Program &P) {
  std::optional<Variable> Moved = anyMovableReference(P);
  if (!Moved)
    return false;
  Place Target = *findPlace(P, {.Accepts = is(Moved->Ty),
                                .Writable = Moved->Writable,
                                .Addressable = true,
                                .MaxLifetime = Moved->Lifetime});
  if (Target.Pointer == Moved->Name)
    return false;
  guardedLine(P, Target.Guard, "$0 = $1;", {Moved->Name, Target.address()});
  return true;
}

/// Gives a reference a second name, through a pointer to the pointer.
static bool aliasReference(Program &P) {
  std::optional<Variable> Alias = anyMovableReference(P);
  if (!Alias)
    return false;
  std::string Name = P.freshName("rr");
  P.line("$0 = &$1;",
         {declaration(*Alias->Ty, "**" + Name, Alias->Writable ? "" : "const "), Alias->Name});
  Alias->Name = fill("(*$0)", {Name});
  P.Variables.push_back(*Alias);
  return true;
}

std::string containerOf(const std::string &Inner, const Type &Record, const Field &Member) {
  return fill("($0 *)((char *)$1 - offsetof($0, $2))", {Record.Name, Inner, Member.Name});
}

static bool leaveMember(Program &P) {
  auto Whole =
      findPlace(P, {.Accepts = &Type::isRecord, .Path = Reads::Counters, .Addressable = true});
  const Field *Member = Whole ? anyAddressableField(P, *Whole->Ty) : nullptr;
  if (!Member)
    return false;
  std::string Inner = P.freshName("m");
  P.line("$0 = $1;", {declaration(*Member->Ty, "*" + Inner, Whole->qualifier()),
                      memberOf(*Whole, *Member).address()});
  declareReference(P, *Whole->Ty, Whole->Writable, containerOf(Inner, *Whole->Ty, *Member));
  return true;
}

/// Declares begin and end pointers for all of \p Whole or for a tail of it.
static Variable declareRange(Program &P, const Span &Whole) {
  Variable Range{.Kind = Variable::Span,
                 .Name = P.freshName("b"),
                 .Ty = Whole.First.Ty,
                 .End = P.freshName("e"),
                 .Lifetime = Whole.First.Lifetime,
                 .Writable = Whole.First.Writable};
  Range.Length = fill("(u32)($0 - $1)", {Range.End, Range.Name});
  std::string Skipped =
      P.Choose.percent(60) ? "" : fill(" + $0 % $1", {anyOperand(P, Reads::Memory), Whole.Length});
  P.line("$0 = $1$2;",
         {declaration(*Range.Ty, "*" + Range.Name, Whole.First.qualifier()), Whole.Begin, Skipped});
  P.line("$0 = $1 + $2;", {declaration(*Range.Ty, "*" + Range.End, Whole.First.qualifier()),
                           Whole.Begin, Whole.Length});
  return Range;
}

static bool addRange(Program &P) {
  std::optional<Span> Whole = findSpan(P, {.Accepts = anyReferentFilter(P)});
  if (Whole)
    P.Variables.push_back(declareRange(P, *Whole));
  return Whole.has_value();
}

static bool walk(Program &P) {
  std::optional<Span> Whole = findSpan(P, {.Accepts = anyReferentFilter(P)});
  if (!Whole || !mayNest(P, TypicalSpanLength))
    return false;
  Variable Range = declareRange(P, *Whole);
  std::string Cursor = P.freshName("p");
  // No cursor ever leaves the range from the first element to one past the last.
  const char *Header = P.Choose.pick({
      "for ($0 = $2; $1 != $3; $1++)",
      "for ($0 = $2; $1 < $3; $1++)",
      "for ($0 = $3; $1 != $2 && ($1--, 1);)",
      "for ($0 = $2; $3 - $1 > 0; $1 += MIN(2, $3 - $1))",
      "for ($0 = $2; $1 != $3; $1 = (void *)((char *)$1 + sizeof *$1))",
  });
  P.open(fill(Header, {declaration(*Range.Ty, "*" + Cursor, Whole->First.qualifier()), Cursor,
                       Range.Name, Range.End}),
         TypicalSpanLength);
  P.Variables.push_back({.Kind = Variable::Reference,
                         .Name = Cursor,
                         .Ty = Range.Ty,
                         .Lifetime = Range.Lifetime,
                         .Writable = Range.Writable});
  P.Counters.push_back(
      {fill(P.Choose.pick({"($0 - $1)", "($2 - $0)"}), {Cursor, Range.Name, Range.End})});
  writeBody(P);
  P.close();
  return true;
}

static Variable nodeAt(const std::string &Pointer, const Type &Node) {
  return {.Kind = Variable::Reference, .Name = Pointer, .Ty = &Node};
}

/// One of the links in the node that \p Pointer points to. Every node type has one.
static Place anyLink(Program &P, const std::string &Pointer, const Type &Node,
                     Reads Path = Reads::Counters) {
  return *findWithin(P, placeOf(P, nodeAt(Pointer, Node)),
                     {.Accepts = is(P.Types.pointerTo(&Node)), .Path = Path, .Addressable = true});
}

bool linkPool(Program &P, const Span &Pool) {
  const Type &Node = *Pool.First.Ty;
  std::string Cursor = P.freshName("p");
  std::string Last = P.Choose.percent(35) ? Pool.Begin : anyValue(P, *P.Types.pointerTo(&Node));
  P.open(
      fill("for ($0 *$1 = $2; $1 != $2 + $3; $1++)", {Node.Name, Cursor, Pool.Begin, Pool.Length}),
      TypicalSpanLength);
  P.line("$0 = $1 + 1 != $2 + $3 ? $1 + 1 : $4;",
         {anyLink(P, Cursor, Node).Text, Cursor, Pool.Begin, Pool.Length, Last});
  P.close();
  return true;
}

static bool linkAnyPool(Program &P) {
  auto Pool = findSpan(
      P,
      {.Accepts = is(P.Choose.pick(P.Types.nodes())), .Writable = true, .MaxLifetime = WholeRun});
  return Pool && linkPool(P, *Pool);
}

static bool traverse(Program &P) {
  if (!mayNest(P, MaxSteps))
    return false;
  const Type &Node = *P.Choose.pick(P.Types.nodes());
  const Type &Link = *P.Types.pointerTo(&Node);
  std::string Cursor = P.freshName("p");
  std::string Sentinel =
      P.Choose.percent(50) ? "" : fill(" && $0 != $1", {Cursor, anyValue(P, Link)});
  P.line("$0 = $1;", {declaration(Link, Cursor), anyValue(P, Link)});
  P.open(fill("for (int $0 = 0; $0 < $1 && $2$3; $0++)",
              {P.freshName("j"), MaxSteps, Cursor, Sentinel}),
         MaxSteps);
  P.Variables.push_back(nodeAt(Cursor, Node));
  writeBody(P);
  Place Next = anyLink(P, Cursor, Node, Reads::Anything);
  guardedLine(P, Next.Guard, "$0 = $1;", {Cursor, Next.Text});
  P.close();
  return true;
}

/// Moves a pointer to a link along a list, then inserts or removes a node there.
static bool splice(Program &P) {
  const Type &Node = *P.Choose.pick(P.Types.nodes());
  const Type &Link = *P.Types.pointerTo(&Node);
  Place Head = needPlace(P, Link, {.Path = Reads::Counters, .Writable = true, .Addressable = true});
  std::string At = P.freshName("at");
  Place Next = anyLink(P, fill("(*$0)", {At}), Node);
  P.line("$0 = $1;", {declaration(Link, "*" + At), Head.address()});
  P.line("for (u32 left = $0 % $1; left && *$2; left--) $2 = $3;",
         {anyOperand(P, Reads::Memory), MaxSteps, At, Next.address()});
  if (P.Choose.percent(35)) {
    P.line("if (*$0) *$0 = $1;", {At, Next.Text});
    return true;
  }
  std::string New = P.freshName("p");
  P.line("$0 = $1;", {declaration(Link, New), anyValue(P, Link)});
  P.line("if ($0) $1 = *$2, *$2 = $0;", {New, anyLink(P, New, Node).Text, At});
  return true;
}

std::span<const StatementKind> pointerStatements() {
  static constexpr StatementKind Kinds[] = {
      {Feature::References, 6, addReference},
      {Feature::References, 5, moveReference},
      {Feature::References, 1, aliasReference},
      {Feature::ContainerOf, 4, leaveMember},
      {Feature::Walks, 2, addRange},
      {Feature::Walks, 7, walk},
      {Feature::Lists, 1, linkAnyPool},
      {Feature::Lists, 5, traverse},
      {Feature::Lists, 4, splice},
  };
  return Kinds;
}

} // namespace rmstruct::structs
