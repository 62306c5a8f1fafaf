//===- Places.cpp - Random access paths -----------------------------------===//
//
// A path is found in two stages: a search over types alone gives the steps, and only then are
// they spelled, since each index is an expression that holds further paths.
//
//===----------------------------------------------------------------------===//

#include "fuzz/structs/Values.h"

#include <algorithm>

namespace rmstruct::structs {

static Reads readsOfIndex(Reads Path) {
  return Path == Reads::Anything ? Reads::Memory : std::min(Path, Reads::Counters);
}

/// The rights to a part of a \p Whole: its \p Member, or else an element or its pointee.
static Rights rightsWithin(const Type &Whole, Rights Have, const Field *Member = nullptr) {
  if (Whole.Kind == Type::Pointer)
    return {};
  Have.Addressable &= Whole.Kind == Type::Array || (Whole.Kind == Type::Struct && !Whole.Packed);
  Have.InOverlay |= Whole.Kind == Type::Overlay;
  if (Member) {
    Have.Volatile |= Member->Volatile;
    Have.Addressable &= !Member->Bits && !Member->Volatile;
  }
  return Have;
}

static bool grants(const Rights &Have, const Wanted &Want) {
  return (Want.Writable ? Have.Writable : Have.Readable) &&
         (Have.Addressable || !Want.Addressable) && (!Have.Volatile || Want.MayBeVolatile) &&
         Have.Lifetime <= Want.MaxLifetime;
}

static Place partOf(const Place &Whole, const Field *Member, std::string Text) {
  Place Part = Whole;
  static_cast<Rights &>(Part) = rightsWithin(*Whole.Ty, Whole, Member);
  Part.Ty = Member ? Member->Ty : Whole.Ty->Element;
  Part.Text = std::move(Text);
  Part.Pointer.clear();
  return Part;
}

static void reachThrough(Place &Target, const std::string &Pointer) {
  Target.Text = fill("(*$0)", {Pointer});
  Target.Pointer = Pointer;
}

Place memberOf(const Place &Record, const Field &Member) {
  static constexpr const char *Paths[] = {"$0$1", "(($2 &)$3)", "$0at_$1()", "$0$1.value"};
  const std::string Prefix = Record.Pointer.empty() ? Record.Text + "." : Record.Pointer + "->";
  Place Part =
      partOf(Record, &Member, fill(Paths[Member.Kind], {Prefix, Member.Name, *Member.Ty, Record}));
  if (Record.Ty->Kind == Type::Variant)
    append(Part.Guard, " && ", fill("$0tag == $1", {Prefix, &Member - Record.Ty->Fields.data()}));
  return Part;
}

std::vector<Variable> membersOf(const Place &Record) {
  std::vector<Variable> All;
  for (const Field &Member : Record.Ty->Fields)
    All.emplace_back(memberOf(Record, Member));
  return All;
}

Place elementOf(const Place &Sequence, const std::string &Index) {
  return partOf(Sequence, nullptr, fill("$0[$1]", {Sequence, Index}));
}

Place elementOfSpan(const Variable &Span, const std::string &Index) {
  Place Element = Span;
  Element.Text = fill(Span.Subscript, {Span, Index});
  return Element;
}

Variable spanOf(const Place &Array) {
  Variable Span = partOf(Array, nullptr, Array.Text);
  Span.Count = Array.Ty->Length;
  Span.Length = fill("$0u", {Span.Count});
  return Span;
}

static Place pointeeOf(const Place &Pointer) {
  Place Target = partOf(Pointer, nullptr, "");
  reachThrough(Target, Pointer.Text);
  append(Target.Guard, " && ", Pointer.Text);
  Target.Root.clear();
  return Target;
}

static std::string anyIndex(Program &P, unsigned Length, Reads Allowed) {
  if (Allowed == Reads::Nothing || P.percent(25))
    return std::to_string(P.below(Length));

  // A counter that fits needs no remainder, so the optimiser folds its shift into the offset.
  for (const unsigned I : P.shuffled(P.Open.Counters.size())) {
    const Counter &Fitting = P.Open.Counters[I];
    if (!Fitting.Values || Fitting.Values > Length || P.percent(15))
      continue;
    const int Start = P.has(Feature::FoldedIndices) ? P.between(0, Length - Fitting.Values) : 0;
    if (P.percent(15))
      return fill("$0 - $1", {Start + Fitting.Low + int(Fitting.Values) - 1, Fitting.Name});
    const int Shift = Start - Fitting.Low;
    return Shift ? fill("$0 $1 $2", {Fitting.Name, Shift < 0 ? "-" : "+", std::abs(Shift)})
                 : Fitting.Name;
  }
  return fill("$0 % $1", {anyOperand(P, Allowed), Length});
}

Place placeOf(Program &P, const Variable &Var, Reads Path) {
  if (Var.Length.empty())
    return Var;
  if (Var.Count)
    return elementOfSpan(Var, anyIndex(P, Var.Count, readsOfIndex(Path)));
  if (P.percent(20))
    return elementOfSpan(Var, "0");
  if (P.percent(75))
    return elementOfSpan(Var, fill("$0 % $1", {anyOperand(P, readsOfIndex(Path)), Var.Length}));
  Place Last = elementOfSpan(Var, Var.Length + " - 1");
  if (!Var.End.empty())
    Last.Text = Var.End + "[-1]";
  return Last;
}

namespace {

/// A random depth-first search. A step is a field, or null for an element or a pointee.
struct PathSearch {
  Random &Choose;
  const Wanted &Want;
  std::vector<const Field *> Steps = {};

  bool from(const Type &Ty, Rights Have, unsigned Dereferences = 0) {
    constexpr unsigned MaxDereferences = 2;
    const bool Fits = grants(Have, Want) && Want.Accepts(Ty);
    if (Fits && Choose.percent(60))
      return true;

    const bool MayGuard = Want.Path >= Reads::Memory;
    if (Ty.Kind != Type::Variant || MayGuard)
      for (const unsigned I : Choose.shuffled(Ty.Fields.size()))
        if (through(&Ty.Fields[I], Ty, Have, Dereferences))
          return true;
    // A guard reads its pointer a second time.
    const bool IsPointer = Ty.Kind == Type::Pointer;
    if (IsPointer && (!MayGuard || Have.Volatile || Dereferences == MaxDereferences))
      return Fits;
    return (Ty.Element && through(nullptr, Ty, Have, Dereferences + IsPointer)) || Fits;
  }

  bool through(const Field *Step, const Type &Whole, Rights Have, unsigned Dereferences) {
    if (Whole.Kind == Type::Variant && Have.Volatile)
      return false;
    Steps.push_back(Step);
    if (from(Step ? *Step->Ty : *Whole.Element, rightsWithin(Whole, Have, Step), Dereferences))
      return true;
    Steps.pop_back();
    return false;
  }
};

} // namespace

/// \p Member of \p Record or, if it has one, at run time a sibling of the same type.
static Place memberOrSibling(Program &P, const Place &Record, const Field &Member, Reads Allowed) {
  Place Chosen = memberOf(Record, Member);
  for (const unsigned I : P.shuffled(Record.Ty->Fields.size())) {
    const Field &Sibling = Record.Ty->Fields[I];
    const Place Other = memberOf(Record, Sibling);
    if (&Sibling == &Member || Other.Ty != Chosen.Ty || !Other.Addressable || !Chosen.Addressable)
      continue;
    const std::string Condition = anyCondition(P, Allowed);
    if (!Record.Ty->HasPlainBytes || P.percent(75))
      reachThrough(Chosen, fill("($0 ? &$1 : &$2)", {Condition, Chosen, Other}));
    else
      reachThrough(Chosen, fill("(($0)((char *)$1 + ($2 ? offsetof($3, $4) : offsetof($3, $5))))",
                                {Chosen.pointer(), Record.address(), Condition, *Record.Ty,
                                 Member.Name, Sibling.Name}));
    break;
  }
  return Chosen;
}

static Place follow(Program &P, Place At, const std::vector<const Field *> &Steps, Reads Path) {
  for (const Field *Step : Steps) {
    if (Step && Path != Reads::Nothing && P.uses(Feature::ChosenPlaces, 12))
      At = memberOrSibling(P, At, *Step, readsOfIndex(Path));
    else if (Step)
      At = memberOf(At, *Step);
    else if (At.Ty->Kind == Type::Pointer)
      At = pointeeOf(At);
    else
      At = elementOf(At, anyIndex(P, At.Ty->Length, readsOfIndex(Path)));
  }
  return At;
}

std::optional<Place> findWithin(Program &P, const Place &From, const Wanted &Want) {
  PathSearch Path{P, Want};
  if (!Path.from(*From.Ty, From))
    return std::nullopt;
  return follow(P, From, Path.Steps, Want.Path);
}

std::vector<const Variable *> candidates(Program &P) {
  std::vector<const Variable *> Visible, Order;
  if (!P.Open.IsPure)
    for (const Variable &Var : P.Globals)
      Visible.push_back(&Var);
  for (const Variable &Var : P.Open.Variables)
    Visible.push_back(&Var);
  for (const unsigned I : P.shuffled(Visible.size()))
    Order.push_back(Visible[I]);
  // The newest are what a loop, a parameter or an allocation has just brought in.
  if (!Order.empty() && P.percent(60)) {
    const Variable *Newest =
        Visible[Visible.size() - 1 - P.below(std::min<size_t>(3, Visible.size()))];
    std::swap(Order.front(), *std::ranges::find(Order, Newest));
  }
  return Order;
}

std::optional<Place> findPlace(Program &P, const Wanted &Want) {
  for (const Variable *Var : candidates(P)) {
    PathSearch Path{P, Want};
    if ((Var->IsStatic || Want.Path != Reads::Nothing) && Path.from(*Var->Ty, *Var))
      return follow(P, placeOf(P, *Var, Want.Path), Path.Steps, Want.Path);
  }
  return std::nullopt;
}

std::optional<Variable> findSpan(Program &P, const Wanted &Want) {
  Wanted Array = Want;
  Array.Accepts = [&](const Type &Ty) { return Ty.isPlainArray() && Want.Accepts(*Ty.Element); };
  Array.Path = Reads::Counters;
  Array.Addressable = true;
  for (const Variable *Var : candidates(P)) {
    if (!Var->Length.empty() && grants(*Var, Array) && Want.Accepts(*Var->Ty))
      return *Var;
    if (const std::optional<Place> Found = findWithin(P, placeOf(P, *Var), Array))
      return spanOf(*Found);
  }
  return std::nullopt;
}

const Field *anyAddressableField(Program &P, const Type &Record) {
  if (Record.Kind == Type::Struct && !Record.Packed && Record.HasPlainBytes)
    for (const unsigned I : P.shuffled(Record.Fields.size()))
      if (!Record.Fields[I].Bits)
        return &Record.Fields[I];
  return nullptr;
}

} // namespace rmstruct::structs
