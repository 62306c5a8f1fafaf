//===- Claims.cpp - Decide whether any of many conditions can hold --------===//
//
// From cheap to dear, each step takes the claims that are left:
//
//   1. put in what is given, and simplify;
//   2. evaluate on samples, which finds most faults;
//   3. ask about the little in which the two sides differ, with the rest unknown;
//   4. find inner terms that agree on all samples, prove them equal in that way, and use one for
//   both;
//   5. ask about the whole claim, with more effort in each round.
//
//===----------------------------------------------------------------------===//

#include "oracle/prove/Claims.h"

#include "oracle/prove/Solver.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace rmstruct::prove {
namespace {

constexpr unsigned NumSamples = 13;
constexpr unsigned LocalEffort = 150'000;
constexpr size_t MaxLocalNodes = 300;

using NodeSet = DenseSet<const Node *>;
using Replacements = DenseMap<const Node *, Term>;

/// A claim that is not yet shown, in a form that is equal to it on all covered calls.
struct OpenClaim {
  const Claim *Whole;
  Term Given;
  Term Broken;
  SmallVector<Term, 4> Output;
};

class Decider {
public:
  Decider(const Question &Asked, Deadline Limit);
  Decision run();

private:
  Term simplified(Term Formula, const Replacements &Facts, Replacements &Done, unsigned &Steps);
  bool isRefutedByFacts(OpenClaim &Open);
  bool isRefutedLocally(Term Condition, ArrayRef<Term> Original, ArrayRef<Term> Output,
                        unsigned Depth);
  void dropEasyClaims(unsigned Depth);
  void mergeEqualTerms();
  bool examine(Sample &Inputs);
  bool isSettled(const OpenClaim &Open, unsigned Effort);
  bool isOver() const { return (Found && Found->Outcome == Decision::Broken) || Limit.hasPassed(); }

  const Question &Asked;
  Deadline Limit;
  Solver Z3;
  Term Covered = truth(true);
  DenseMap<const Node *, SmallVector<Term, 2>> ExcludedOn;
  Replacements Granted;
  /// What the original's side is made of.
  NodeSet Old;
  std::vector<OpenClaim> Left;
  std::vector<Sample> Samples;
  bool IsAnyCallCovered = false;
  std::optional<Decision> Found;
};

} // namespace

/// Records that \p Condition is \p Value, and what follows for its parts.
static void learn(Term Condition, bool Value, Replacements &Facts) {
  if (Condition.value() || !Facts.try_emplace(Condition.node(), truth(Value)).second)
    return;
  if (Condition.is(Op::Not))
    learn(Condition[0], !Value, Facts);
  else if (Condition.is(Value ? Op::And : Op::Or))
    for (const Term Part : Condition->Args)
      learn(Part, Value, Facts);
}

Decider::Decider(const Question &Asked, Deadline Limit) : Asked(Asked), Limit(Limit) {
  for (const auto &[Path, Condition] : Asked.Excluded) {
    Covered = Covered & ~(Path & Condition);
    ExcludedOn[Path.node()].push_back(Condition);
  }
  learn(Covered, true, Granted);
  SmallVector<Term> Roots = {Covered};
  for (const Claim &Each : Asked.Claims) {
    Left.push_back({&Each, Each.Given, Each.Broken, Each.Output});
    append_range(Roots, Each.Original);
  }
  for (const Term Part : partsOf(Roots))
    Old.insert(Part.node());
}

/// Looks into the original's terms only for their logic, so that they stay as they are.
Term Decider::simplified(Term Formula, const Replacements &Facts, Replacements &Done,
                         unsigned &Steps) {
  for (const Replacements *Known : {&Facts, &std::as_const(Granted), &std::as_const(Done)})
    if (const Term Value = Known->lookup(Formula.node()))
      return Value;
  const bool IsLogic = Formula.width() == 1 && (Formula.is(Op::And) || Formula.is(Op::Or) ||
                                                Formula.is(Op::Not) || Formula.is(Op::Ite));
  if (Formula->Args.empty() || (!IsLogic && (Steps == 0 || Old.contains(Formula.node()))))
    return Formula;
  Steps -= !IsLogic;
  SmallVector<Term, 3> Args;
  for (const Term Arg : Formula->Args)
    Args.push_back(simplified(Arg, Facts, Done, Steps));
  const Term Made = rebuild(Formula, Args);
  return Done[Formula.node()] = Made;
}

bool Decider::isRefutedByFacts(OpenClaim &Open) {
  Replacements Facts;
  learn(Open.Given, true, Facts);
  for (const Node *Path : to_vector(make_first_range(Facts)))
    if (const auto Entry = ExcludedOn.find(Path); Entry != ExcludedOn.end() && Facts[Path].isOnes())
      for (const Term Condition : Entry->second)
        learn(Condition, false, Facts);
  Replacements Done;
  unsigned Steps = MaxLocalNodes;
  return (Open.Given & simplified(Open.Broken, Facts, Done, Steps)).isZero();
}

/// Takes as unknown the terms that lie \p Depth levels below the first that both sides use.
bool Decider::isRefutedLocally(Term Condition, ArrayRef<Term> Original, ArrayRef<Term> Output,
                               unsigned Depth) {
  struct Visit {
    Term Part;
    unsigned Sides = 0;
    unsigned Level = UINT_MAX;
  };
  // A node comes after all that use it, so its marks are complete by then.
  std::map<unsigned, Visit, std::greater<>> Waiting;
  auto Reach = [&](Term Part, unsigned Sides, unsigned Level) {
    Visit &Entry = Waiting[Part->Id];
    Entry = {Part, Entry.Sides | Sides, std::min(Entry.Level, Level)};
  };
  for (const Term Root : Original)
    Reach(Root, 1, 0);
  for (const Term Root : Output)
    Reach(Root, 2, 0);
  NodeSet Unknowns;
  for (size_t Known = 0; !Waiting.empty();) {
    const Visit Next = Waiting.extract(Waiting.begin()).mapped();
    if (Next.Part->Args.empty())
      continue;
    const bool IsWiring = Next.Part.is(Op::Extract) || Next.Part.is(Op::Concat) ||
                          Next.Part.is(Op::SExt) || Next.Part.is(Op::Not);
    const bool IsCommon = Next.Sides == 3 && !IsWiring;
    if ((IsCommon && Next.Level >= Depth) || ++Known > MaxLocalNodes) {
      Unknowns.insert(Next.Part.node());
      continue;
    }
    for (const Term Arg : Next.Part->Args)
      Reach(Arg, Next.Sides, Next.Level + IsCommon);
  }
  return Z3.refutes(Condition, Unknowns, LocalEffort);
}

void Decider::dropEasyClaims(unsigned Depth) {
  erase_if(Left, [&](const OpenClaim &Open) {
    return !isOver() &&
           isRefutedLocally(Open.Given & Open.Broken, Open.Whole->Original, Open.Output, Depth);
  });
}

void Decider::mergeEqualTerms() {
  constexpr size_t MaxCandidates = 2;
  // Terms that have one value in all samples are too many to try.
  auto Fingerprint = [&](Term Part) -> uint64_t {
    uint64_t Sum = Part.width();
    bool Varies = false;
    for (Sample &Each : Samples) {
      const APInt Value = Each(Part);
      Varies |= Value != Samples.front()(Part);
      Sum = (Sum ^ (Sum >> 31) ^ Value.getRawData()[0]) * 0x9e3779b97f4a7c15;
    }
    return Varies ? Sum >> 1 : 0;
  };
  SmallVector<Term> Originals = {Covered};
  SmallVector<Term> Roots;
  for (const OpenClaim &Open : Left) {
    append_range(Originals, Open.Whole->Original);
    append_range(Roots, Open.Output);
  }
  DenseMap<uint64_t, SmallVector<Term, 1>> Alike;
  for (const Term Part : partsOf(Originals))
    if (const uint64_t Key = Fingerprint(Part); Key && Alike[Key].size() < MaxCandidates)
      Alike[Key].push_back(Part);

  Replacements Merged;
  auto Current = [&](Term Part) {
    return Merged.contains(Part.node()) ? Merged[Part.node()] : Part;
  };
  auto IsNew = [&](Term Part) { return !Old.contains(Part.node()) && !Part->Args.empty(); };
  auto Update = [&](ArrayRef<Term> Tops, bool Searches) {
    auto IsDue = [&](Term Part) { return IsNew(Part) && !Merged.contains(Part.node()); };
    for (const Term Part : partsOf(Tops, IsDue)) {
      if (!IsDue(Part))
        continue;
      Term Made = rebuild(Part, to_vector<3>(map_range(Part->Args, Current)));
      if (Searches && IsNew(Made) && !isOver())
        for (const Term Twin : Alike.lookup(Fingerprint(Made)))
          if (Twin.width() == Made.width() && Twin != Made &&
              isRefutedLocally(~equal(Twin, Made), Twin, Made, 0)) {
            Made = Twin;
            break;
          }
      Merged[Part.node()] = Made;
    }
  };
  Update(Roots, true);
  for (OpenClaim &Open : Left) {
    Update({Open.Given, Open.Broken}, false);
    for (Term &Part : Open.Output)
      Part = Current(Part);
    Open.Given = Current(Open.Given);
    Open.Broken = Current(Open.Broken);
  }
}

/// Whether \p Inputs are a covered call that breaks a claim. This has the last word on a witness.
bool Decider::examine(Sample &Inputs) {
  if (!Inputs.meets(Covered))
    return false;
  IsAnyCallCovered = true;
  auto IsChosen = [](Term Part) { return Part->Use != Role::Unchosen; };
  bool BreaksAny = false;
  for (const Claim &Each : Asked.Claims) {
    if (!Inputs.meets(Each.Given) || !Inputs.meets(Each.Broken))
      continue;
    BreaksAny = true;
    const bool IsReal = !Inputs.meets(Asked.Doubt) && !Inputs.meets(Each.Doubt) &&
                        all_of(partsOf({Each.Given, Each.Broken}), IsChosen);
    if (IsReal || !Found)
      Found = {IsReal ? Decision::Broken : Decision::Doubted, &Each, Inputs};
    if (IsReal || Inputs.meets(Asked.Doubt) || Limit.hasPassed())
      break;
  }
  return BreaksAny;
}

/// Once there is no proof to be had, it only looks for a fault that is beyond doubt.
bool Decider::isSettled(const OpenClaim &Open, unsigned Effort) {
  const bool Hunts = Found.has_value();
  Term Wanted = Open.Given & Open.Broken;
  if (Hunts)
    Wanted = Wanted & ~Open.Whole->Doubt & ~Asked.Doubt;
  // Most of what is excluded has nothing to do with any one claim.
  for (const Term Condition : {Wanted, Wanted & Covered}) {
    Sample Witness;
    const Answer Given = Z3.solve(Condition, Effort, Witness);
    if (Given == Answer::Never)
      return true;
    if (Given == Answer::Sometimes && examine(Witness))
      return Hunts || Found->Outcome == Decision::Broken;
    if (Condition != (Wanted & Covered))
      continue;
    if (Given == Answer::Sometimes && !Found)
      Found = {Decision::Doubted, Open.Whole, Witness};
    return Given == Answer::Sometimes;
  }
  return false;
}

Decision Decider::run() {
  auto DropRefuted = [&] {
    erase_if(Left, [&](OpenClaim &Open) { return !isOver() && isRefutedByFacts(Open); });
  };
  DropRefuted();
  for (unsigned Number = 0; Number < NumSamples && !isOver(); ++Number)
    if (!Left.empty() || !IsAnyCallCovered)
      examine(Samples.emplace_back(Number));
  if (Found && (Asked.Doubt.isOnes() || Found->Outcome == Decision::Broken))
    return *Found;
  if (Found)
    erase_if(Left, [](const OpenClaim &Open) { return Open.Whole->Doubt.isOnes(); });
  dropEasyClaims(0);
  if (!Left.empty() && !isOver()) {
    mergeEqualTerms();
    DropRefuted();
    dropEasyClaims(0);
    dropEasyClaims(2);
  }
  constexpr unsigned Growth = 6;
  for (uint64_t Effort = LocalEffort; !isOver() && Effort < UINT_MAX; Effort *= Growth) {
    erase_if(Left, [&](const OpenClaim &Open) { return !isOver() && isSettled(Open, Effort); });
    // A fault is not worth the whole limit once there can be no proof.
    if (Found && Effort > LocalEffort)
      break;
    if (!Left.empty())
      continue;
    Sample Witness;
    if (Found || IsAnyCallCovered)
      break;
    const Answer Given = Z3.solve(Covered, Effort, Witness);
    if (Given == Answer::Never)
      return {Decision::Vacuous};
    if (Given == Answer::Sometimes)
      examine(Witness);
  }
  if (Found)
    return *Found;
  if (Left.empty() && IsAnyCallCovered)
    return {Decision::Holds};
  return {Decision::OutOfTime, Left.empty() ? nullptr : Left.front().Whole};
}

Decision decide(const Question &Asked, Deadline Limit) { return Decider(Asked, Limit).run(); }

} // namespace rmstruct::prove
