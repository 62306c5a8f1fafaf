//===- Places.cpp - Random access paths -----------------------------------===//
//
// A path is found in two stages: a search over types alone gives the steps, and only then are
// they spelled, since each index is an expression that holds further paths.
//
//===----------------------------------------------------------------------===//

#include "Places.h"
#include "Values.h"

#include <algorithm>

namespace rmstruct::structs {

static constexpr unsigned MaxDereferences = 2;

static Reads readsOfIndex(Reads Path) {
  return Path == Reads::Anything ? Reads::Memory : std::min(Path, Reads::Counters);
}

static Rights rightsOf(const Variable &Var) {
  return {.Writable = Var.Writable,
          .Addressable = !Var.Volatile,
          .Volatile = Var.Volatile,
          .Lifetime = Var.Lifetime};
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
  return (Have.Writable || !Want.Writable) && (Have.Addressable || !Want.Addressable) &&
         (!Have.Volatile || Want.MayBeVolatile) && Have.Lifetime <= Want.MaxLifetime;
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
  std::string Prefix = Record.Pointer.empty() ? Record.Text + "." : Record.Pointer + "->";
  Place Part = partOf(Record, &Member, Prefix + Member.Name);
  if (Record.Ty->Kind == Type::Variant)
    append(Part.Guard, " && ", fill("$0tag == $1", {Prefix, &Member - Record.Ty->Fields.data()}));
  return Part;
}

Place elementOf(const Place &Sequence, const std::string &Index) {
  return partOf(Sequence, nullptr, fill("$0[$1]", {Sequence.Text, Index}));
}

Place pointeeOf(const Place &Pointer) {
  Place Target = partOf(Pointer, nullptr, "");
  reachThrough(Target, Pointer.Text);
  append(Target.Guard, " && ", Pointer.Text);
  Target.Root.clear();
  return Target;
}

static std::string anyIndex(Program &P, unsigned Length, Reads Allowed) {
  if (Allowed == Reads::Nothing || P.Choose.percent(25))
    return std::to_string(P.Choose.below(Length));

  // A counter that fits needs no remainder, so the optimiser folds its shift into the offset.
  for (unsigned I : P.Choose.shuffled(P.Counters.size())) {
    const Counter &Fitting = P.Counters[I];
    if (!Fitting.Values || Fitting.Values > Length || P.Choose.percent(15))
      continue;
    int Slack = Length - Fitting.Values;
    int Start = P.Choose.has(Feature::FoldedIndices) ? P.Choose.between(0, Slack) : 0;
    if (P.Choose.uses(Feature::FoldedIndices, 20))
      return fill("$0 - $1", {Start + Fitting.Low + int(Fitting.Values) - 1, Fitting.Name});
    int Shift = Start - Fitting.Low;
    return Shift ? fill("$0 $1 $2", {Fitting.Name, Shift < 0 ? "-" : "+", std::abs(Shift)})
                 : Fitting.Name;
  }
  return fill("$0 % $1", {anyOperand(P, Allowed), Length});
}

static std::string anyElement(Program &P, const Variable &Span, Reads Allowed) {
  if (P.Choose.percent(20))
    return Span.Name + "[0]";
  if (P.Choose.percent(25))
    return Span.End.empty() ? fill("$0[$1 - 1]", {Span.Name, Span.Length}) : Span.End + "[-1]";
  return fill("$0[$1 % $2]", {Span.Name, anyOperand(P, Allowed), Span.Length});
}

Place placeOf(Program &P, const Variable &Var, Reads Path) {
  Place Start;
  static_cast<Rights &>(Start) = rightsOf(Var);
  Start.Ty = Var.Ty;
  if (Var.Kind == Variable::Object)
    Start.Text = Start.Root = Var.Name;
  else if (Var.Kind == Variable::Reference)
    reachThrough(Start, Var.Name);
  else
    Start.Text = anyElement(P, Var, readsOfIndex(Path));
  return Start;
}

namespace {

/// A random depth-first search. A step is a field, or null for an element or a pointee.
struct Search {
  Choices &Choose;
  const Wanted &Want;
  std::vector<const Field *> Steps{};

  bool from(const Type &Ty, Rights Have, unsigned Dereferences = 0) {
    bool Fits = grants(Have, Want) && Want.Accepts(Ty);
    if (Fits && Choose.percent(60))
      return true;

    bool MayGuard = Want.Path >= Reads::Memory;
    if (Ty.Kind != Type::Variant || MayGuard)
      for (unsigned I : Choose.shuffled(Ty.Fields.size()))
        if (through(&Ty.Fields[I], Ty, Have, Dereferences))
          return true;
    // A guard reads its pointer a second time.
    bool IsPointer = Ty.Kind == Type::Pointer;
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
  for (unsigned I : P.Choose.shuffled(Record.Ty->Fields.size())) {
    const Field &Sibling = Record.Ty->Fields[I];
    Place Other = memberOf(Record, Sibling);
    if (&Sibling == &Member || Other.Ty != Chosen.Ty || !Other.Addressable || !Chosen.Addressable)
      continue;
    std::string Condition = anyCondition(P, Allowed);
    if (P.Choose.percent(75))
      reachThrough(Chosen, fill("($0 ? &$1 : &$2)", {Condition, Chosen.Text, Other.Text}));
    else
      reachThrough(Chosen, fill("(($0)((char *)$1 + ($2 ? offsetof($3, $4) : offsetof($3, $5))))",
                                {declaration(*Chosen.Ty, "*", Chosen.qualifier()), Record.address(),
                                 Condition, Record.Ty->Name, Member.Name, Sibling.Name}));
    break;
  }
  return Chosen;
}

static Place follow(Program &P, Place At, const std::vector<const Field *> &Steps, Reads Path) {
  for (const Field *Step : Steps) {
    if (Step && Path != Reads::Nothing && P.Choose.uses(Feature::ChosenPlaces, 12))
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
  Search Path{P.Choose, Want};
  if (!Path.from(*From.Ty, From))
    return std::nullopt;
  return follow(P, From, Path.Steps, Want.Path);
}

/// The variables in scope in random order, leaning to the newest: those are what a loop, a
/// parameter or an allocation has just brought in.
static std::vector<unsigned> candidates(Program &P) {
  std::vector<unsigned> Order = P.Choose.shuffled(P.Variables.size());
  if (!Order.empty() && P.Choose.percent(55)) {
    unsigned Newest = Order.size() - 1 - P.Choose.below(std::min<size_t>(3, Order.size()));
    std::swap(Order.front(), *std::ranges::find(Order, Newest));
  }
  return Order;
}

std::optional<Place> findPlace(Program &P, const Wanted &Want) {
  for (unsigned I : candidates(P)) {
    const Variable &Var = P.Variables[I];
    Search Path{P.Choose, Want};
    if ((Var.Static || Want.Path != Reads::Nothing) && Path.from(*Var.Ty, rightsOf(Var)))
      return follow(P, placeOf(P, Var, Want.Path), Path.Steps, Want.Path);
  }
  return std::nullopt;
}

std::optional<Span> findSpan(Program &P, const Wanted &Want) {
  Wanted Array = Want;
  Array.Accepts = [&](const Type &Ty) {
    return Ty.Kind == Type::Array && Want.Accepts(*Ty.Element);
  };
  Array.Path = Reads::Counters;
  Array.Addressable = true;
  for (unsigned I : candidates(P)) {
    const Variable &Var = P.Variables[I];
    if (Var.Kind == Variable::Span && grants(rightsOf(Var), Want) && Want.Accepts(*Var.Ty))
      return Span{placeOf(P, Var), Var.Name, Var.Length};
    if (std::optional<Place> Found = findWithin(P, placeOf(P, Var), Array))
      return Span{elementOf(*Found, "0"), Found->Text, fill("$0u", {Found->Ty->Length})};
  }
  return std::nullopt;
}

} // namespace rmstruct::structs
