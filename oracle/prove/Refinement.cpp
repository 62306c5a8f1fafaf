//===- Refinement.cpp - What the output must do, as claims ----------------===//

#include "oracle/prove/Experiment.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace rmstruct::prove {

static std::function<std::string(Sample &)> saying(std::string Text) {
  return [Text = std::move(Text)](Sample &) { return Text; };
}

/// Where the original has poison, anything will do; where it has an undefined bit, any bit.
Claim &Experiment::refine(Question &Asked, Term When, const Scalar &Original, const Scalar &Output,
                          std::string Cause) {
  const Term Given = When & ~Original.Poison;
  compareConstants(Asked, Given, Original);
  const Term Wanted = Sides[0].Core->identityOf(Original.Object);
  const Term Got = Sides[1].Core->identityOf(Output.Object);
  const Term Matters = ~Original.Undef;
  const Term Broken = Output.Poison | anyBit(Output.Undef & Matters) |
                      ~equal(Original.Bits & Matters, Output.Bits & Matters) |
                      (~equal(Wanted, Got) & anyBit(Matters));
  // What a pointer into memory of one side becomes on the other is not known.
  const Term Doubt = ~anyBit(Matters) | ~equal(Wanted, Got);
  return Asked.Claims.emplace_back(Claim{Given,
                                         Broken,
                                         Doubt,
                                         {When, Original.Bits, Original.Undef, Original.Poison},
                                         {Output.Bits, Output.Undef, Output.Poison},
                                         Cause,
                                         saying(Cause)});
}

/// A global is known by its name. If it is constant, no other claim compares what is in it.
void Experiment::compareConstants(Question &Asked, Term When, const Scalar &Original) {
  if (Original.Object.isZero() || When.isZero())
    return;
  for (const unsigned Number : Sides[0].Core->blocksOf(Original.Object)) {
    const Block &Own = Sides[0].Core->block(Number);
    GlobalValue *Twin = Shape.Functions[1]->getParent()->getNamedValue(Own.Name);
    if (!Own.IsConstant || !Twin || !ComparedConstants.insert(Number).second)
      continue;
    const unsigned Theirs = Sides[1].Core->blockOf(*Twin);
    for (uint64_t Offset = 0; Offset < Own.Size; ++Offset)
      refine(Asked, truth(true), Sides[0].Core->peek(Number, Offset).value(),
             Sides[1].Core->peek(Theirs, Offset).value(), "a constant differs")
          .Doubt = truth(true);
  }
}

static std::string printField(const Field &Part, ArrayRef<Byte> Element, Sample &Values) {
  SmallVector<Scalar, 8> Bytes;
  for (const Byte &Each :
       Element.slice(Part.FirstBit / 8, divideCeil((Part.FirstBit % 8) + Part.Bits, 8)))
    Bytes.push_back(Each.value());
  const Scalar Value = joinScalars(Bytes).slice(Part.FirstBit % 8, Part.Bits);
  if (Values.meets(Value.Poison))
    return "poison";
  return Values(Value.Undef).isZero() ? Part.print(Values(Value.Bits)) : "undefined";
}

static std::string explainByte(const Port &Own, uint64_t Offset,
                               const std::array<std::vector<Byte>, 2> &Sides, Sample &Values) {
  const uint64_t Inside = Offset % Own.Element.Bytes;
  std::vector<Field> Parts;
  copy_if(Own.Element.Fields, std::back_inserter(Parts), [&](const Field &Each) {
    return Each.FirstBit < 8 * (Inside + 1) && Each.FirstBit + Each.Bits > 8 * Inside &&
           8 * (Offset - Inside) + Each.FirstBit + Each.Bits <= 8 * Sides[0].size();
  });
  Parts.push_back({" (byte " + utostr(Inside) + ")", "", 8 * Inside, 8, 8});
  std::string Text;
  for (const Field &Part : Parts) {
    const auto [Wanted, Got] =
        std::pair(printField(Part, ArrayRef(Sides[0]).drop_front(Offset - Inside), Values),
                  printField(Part, ArrayRef(Sides[1]).drop_front(Offset - Inside), Values));
    Text = Own.nameOfElement(Offset / Own.Element.Bytes) + Part.Path + " is " + Got +
           ", where the original has " + Wanted;
    if (Wanted != Got && Wanted != "poison" && Wanted != "undefined")
      break;
  }
  return Text;
}

void Experiment::compareBytes(Question &Asked, const Port &Own, Term When,
                              const std::array<std::vector<Byte>, 2> &Left,
                              const std::string &Moment) {
  if (Left[0].size() != Left[1].size()) {
    Asked.Claims.push_back({When,
                            truth(true),
                            truth(false),
                            {When},
                            {},
                            "a size differs",
                            saying("'" + Own.Name + "' has another size")});
    return;
  }
  const std::vector<uint8_t> Padding = Own.Element.padding();
  for (uint64_t Offset = 0; Offset < Left[0].size(); ++Offset) {
    if (Left[0][Offset] == Left[1][Offset] && Left[0][Offset].Of.Object.isZero() &&
        Left[0][Offset].Of.Undef.isZero())
      continue;
    Scalar Original = Left[0][Offset].value();
    if (Own.IsReturned && Shared.IsKernel) {
      const uint8_t Spare =
          Offset < Own.bytes() || Own.Is != Port::Result ? Padding[Offset % Padding.size()] : 0xff;
      if (Spare == 0xff)
        continue;
      Original.Undef |= constant(8, Spare);
    }
    Claim &Made = refine(Asked, When, Original, Left[1][Offset].value(), "an output differs");
    if (Shape.hasFifos() && !Padding.empty() && Padding[Offset % Padding.size()])
      Made.Doubt = truth(true);
    Made.Explain = [&Own, &Left, Offset, Moment](Sample &Values) {
      return Moment + explainByte(Own, Offset, Left, Values);
    };
  }
}

/// No caller sees the state, so a difference is a fault only once a later call shows it.
void Experiment::compareState(Question &Asked) {
  auto Compare = [&](const Link &Each, Term When, const Scalar &Original, const Scalar &Output) {
    Claim &Made = refine(Asked, When, Original, Output, "the state differs");
    Made.Doubt = truth(true);
    Made.Explain =
        saying("'" + Shape.States[1][Each.Owner[1]].Name + "' does not keep the value of '" +
               Shape.States[0][Each.Owner[0]].Name + "'");
    return Made.Given & Made.Broken;
  };
  Term IsReached = truth(true);
  for (const CallRun &Call : Calls) {
    // Pieces that start out unlike their variable may be matched wrongly. Then a call from a state
    // that is made up for both shows nothing.
    for (const auto &[Index, Was] : Call.Replaced)
      Asked.Doubt |= Compare(Shape.Links[Index], IsReached, Was[0], Was[1]);
    IsReached = Call.Returned[0];
  }
  for (const auto [Each, Original, Output] :
       zip_equal(Shape.Links, Sides[0].LastState, Sides[1].LastState))
    Compare(Each, IsReached, Original, Output);
}

void Experiment::compareEvents(Question &Asked) {
  const std::vector<Event> &Originals = Sides[0].Core->Events;
  const std::vector<Event> &Outputs = Sides[1].Core->Events;
  // Flattening may cut one volatile access into several, and a kernel alone does not print.
  const Term Doubt = truth(Shared.IsKernel &&
                           (Outputs.size() > Originals.size() || (Mode.KernelOnly && callsOut())));
  auto AreAlike = [](const Event &Own, const Event &Other) {
    return Own.What == Other.What && Own.Seen.size() == Other.Seen.size() &&
           std::ranges::equal(Own.Values, Other.Values, {}, &Scalar::width, &Scalar::width);
  };
  for (const unsigned Side : {0, 1})
    for (const Event &Own : Side ? Outputs : Originals) {
      const std::vector<Event> &Others = Side ? Originals : Outputs;
      const auto Twin = find_if(Others, [&](const Event &Other) {
        return Own.Path == Other.Path && Own.Number == Other.Number && AreAlike(Own, Other);
      });
      Claim Matched = {Own.Path,
                       truth(true),
                       Doubt,
                       {},
                       {},
                       "the volatile accesses or calls differ",
                       saying((Side ? "the output adds " : "the output lacks ") + Own.What +
                              " at " + placeOf(Own.At))};
      (Side ? Matched.Output : Matched.Original) = {Own.Path, Own.Number};
      std::vector<std::pair<const Event *, Term>> Partners;
      for (const Event &Other : Twin == Others.end() ? ArrayRef(Others) : ArrayRef(*Twin))
        if (const Term IsIt = AreAlike(Own, Other) && !Shared.Limit.hasPassed()
                                  ? equal(Own.Number, Other.Number)
                                  : truth(false);
            !IsIt.isZero()) {
          Partners.emplace_back(&Other, IsIt & Other.Path);
          Matched.Broken = Matched.Broken & ~Partners.back().second;
          append_range(Side ? Matched.Original : Matched.Output,
                       std::array{Other.Path, Other.Number});
        }
      Matched.Doubt |= truth(Shared.Limit.hasPassed());
      Asked.Claims.push_back(std::move(Matched));
      if (Side == 1)
        continue;
      for (const auto &[Other, IsIt] : Partners) {
        for (const auto [Original, Output] : zip_equal(Own.Values, Other->Values)) {
          Claim &Made = refine(Asked, Own.Path & IsIt, Original, Output, "an argument differs");
          Made.Doubt |= Doubt;
          Made.Explain = saying("the output lacks " + Own.What + " at " + placeOf(Own.At) +
                                ", or has other operands there");
        }
        for (const auto [Original, Output] : zip_equal(Own.Seen, Other->Seen)) {
          if (Original == Output && Original.Object.isZero())
            continue;
          Claim &Made =
              refine(Asked, Own.Path & IsIt, Original, Output, "memory differs at a call");
          Made.Doubt = truth(true);
          Made.Explain = saying(Own.What + " at " + placeOf(Own.At) + " sees other memory");
        }
      }
    }
}

static Claim neverHappens(const Incident &Bad, unsigned Side, bool IsGap, const Interface &Shape) {
  Claim Made = {Bad.Path, Bad.Condition, truth(IsGap), {}, {}, Bad.What, nullptr};
  (Side ? Made.Output : Made.Original) = {Bad.Path, Bad.Condition};
  StringRef Stop = Bad.What;
  if (Stop.consume_front("rm-struct: ")) {
    const StringRef Code = Stop.rsplit('[').second.rtrim(']');
    // The covered calls give no cause for these. The others depend on what the kernel does.
    Made.Doubt = truth(!is_contained({"null-port", "overlap", "outside-extent"}, Code) &&
                       !(Code == "too-wide" && Shape.KnowsEachWidth));
    Made.Cause = ("a stop: " + Code).str();
    Made.Explain = saying("the wrapper stops the call: " + Stop.str());
  } else if (IsGap) {
    Made.Explain = saying(Bad.What + " at " + placeOf(Bad.At) + " is not modelled");
  } else {
    Made.Explain =
        saying("the output has undefined behaviour: " + Bad.What + " at " + placeOf(Bad.At));
  }
  return Made;
}

Question Experiment::question() {
  Question Asked = {{}, truth(false), {}};
  for (const Incident &Each : Sides[0].Core->Faults)
    Asked.Excluded.emplace_back(Each.Path, Each.Condition);
  for (const auto [Side, Own] : enumerate(Sides)) {
    if (!Own.Core)
      return Asked;
    for (const Incident &Each : llvm::concat<const Incident>(Own.Core->Gaps, Own.Core->Doubts))
      Asked.Doubt |= Each.Path & Each.Condition;
    for (const Incident &Each : Own.Core->Gaps)
      Asked.Claims.push_back(neverHappens(Each, Side, true, Shape));
  }
  // A stop that may have a cause also cuts off all that the original does afterwards.
  for (const Incident &Each : Sides[1].Core->Faults) {
    const Claim &Made = Asked.Claims.emplace_back(neverHappens(Each, 1, false, Shape));
    Asked.Doubt |= Made.Given & Made.Broken & Made.Doubt;
  }
  // A kernel alone has no assertions, so it runs on where the original fails.
  if (Mode.KernelOnly)
    Asked.Doubt |= ~Calls.back().Returned[0];
  for (const auto &[Index, Left] : FirstValues)
    compareBytes(Asked, Shape.Ports[Index], truth(true), Left, "at the start, ");
  compareEvents(Asked);
  for (const auto [Number, Call] : enumerate(Calls)) {
    const auto [Wanted, Got] = Call.Returned;
    Asked.Claims.push_back({Wanted,
                            ~Got,
                            truth(false),
                            {Wanted},
                            {Got},
                            "no return",
                            saying("the output does not return")});
    if (Wanted.isZero() || Got.isZero())
      continue;
    for (const auto [Own, Run] : zip_equal(Shape.Ports, Call.Ports))
      compareBytes(Asked, Own, Wanted, Run.Left,
                   Calls.size() > 1 ? "after call " + utostr(Number + 1) + ", " : "");
  }
  if (Calls.back().Before != Chosen::Nothing)
    compareState(Asked);
  erase_if(Asked.Claims, [](const Claim &Each) { return (Each.Given & Each.Broken).isZero(); });
  return Asked;
}

} // namespace rmstruct::prove
