//===- Prover.cpp - Does one function refine another, for all inputs? -----===//

#include "oracle/prove/Prover.h"

#include "oracle/prove/Replay.h"
#include "support/StructAssignments.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace rmstruct::prove {

using Chosen = Experiment::Chosen;

/// The number of calls from the start in which a difference of the state may show.
static constexpr unsigned MaxCalls = 3;

static std::unique_ptr<Experiment> experiment(Interface &Shape, const Task &Given, Deadline Limit,
                                              ArrayRef<Chosen> Schedule, bool RunsOutput) {
  const bool IsKernel = !Given.Mode.Top.empty();
  auto IsAssignment = [Known = StructAssignments(*Shape.Functions[0]->getParent())](
                          const Instruction &I) { return Known.contains(I); };
  // Each failure makes the interface more general, so this ends.
  while (true) {
    auto Made = std::make_unique<Experiment>(
        Shape, Given.Mode,
        World{Limit, Given.Unroll, IsKernel, Given.Mode.AssumeSubscripts, IsAssignment}, Schedule);
    if (Made->run(0) && (!RunsOutput || Made->isHopeless() || Made->run(1)))
      return Made;
  }
}

static bool haveOneSignature(const Function &Original, const Function &Output) {
  const DataLayout &DL = Original.getDataLayout();
  auto AreAlike = [&](Type *First, Type *Second) {
    return lanesOf(First, DL) == lanesOf(Second, DL);
  };
  for (const unsigned Index : Original.getAttributes().indexes())
    for (const auto Kind : {Attribute::SExt, Attribute::ZExt, Attribute::ByVal, Attribute::InReg})
      if (Original.getAttributes().hasAttributeAtIndex(Index, Kind) !=
          Output.getAttributes().hasAttributeAtIndex(Index, Kind))
        return false;
  return !Original.isVarArg() && Original.getCallingConv() == Output.getCallingConv() &&
         std::ranges::equal(Original.getFunctionType()->subtypes(),
                            Output.getFunctionType()->subtypes(), AreAlike);
}

static std::string obstacleOf(const Interface &Shape) {
  if (Shape.Functions[0]->isVarArg())
    return "a variable number of arguments is not modelled";
  return haveOneSignature(*Shape.Functions[0], *Shape.Functions[1]) ? Shape.Obstacle
                                                                    : "the signature has changed";
}

static Conclusion outOfTime(const Task &Given, const std::string &Stage) {
  return {Conclusion::Open,
          formatv("the limit of {0:f1} s was reached {1}; raise --timeout", Given.Seconds, Stage),
          "out of time"};
}

static Conclusion doubted(const Experiment &Made, Decision &Found, const Task &Given) {
  const Claim &About = *Found.About;
  if (const Incident *Gap = Made.firstOf(&Machine::Gaps, Found.Inputs)) {
    const std::string Place = " at " + placeOf(Gap->At);
    if (Gap->What == "time")
      return outOfTime(Given, "in the execution," + Place);
    const bool IsBound = StringRef(Gap->What).contains(" of more than ");
    return {Conclusion::Open,
            Gap->What + Place + (IsBound ? " is possible; raise --unroll" : " is not modelled"),
            Gap->What};
  }
  const Incident *Doubt = Made.firstOf(&Machine::Doubts, Found.Inputs);
  if (Doubt)
    return {Conclusion::Open,
            "there may be a difference, but it rests on " + Doubt->What + " at " +
                placeOf(Doubt->At) + ", which is not modelled exactly",
            Doubt->What};
  if (!Found.Inputs.meets(About.Given & About.Broken))
    return {Conclusion::Open, "the proof needs a law of floating point, which is not modelled",
            "a law of floating point"};
  return {Conclusion::Open,
          "it may be that " + About.Explain(Found.Inputs) + ", but no call was found that shows it",
          "unconfirmed: " + About.Cause};
}

static std::string coverageOf(const Experiment &Made, const Task &Given) {
  std::vector<std::string> Sizes;
  for (const auto [Own, Run] : zip_equal(Made.shape().Ports, Made.calls().front().Ports))
    if ((Own.Is == Port::Memory || Own.Is == Port::Held) && !Own.IsReturned && !Own.IsScratch)
      Sizes.push_back(Own.Name + "[" + utostr(Run.Bytes / Own.Element.Bytes) + "]");
  std::string Text = "for all inputs";
  if (Given.Mode.Hardware)
    Text += " that fit their widths";
  if (!Made.shape().States[0].empty())
    Text += ", from any state";
  if (!Sizes.empty())
    Text += ", with " + join(Sizes, ", ") + (Sizes.size() > 1 ? " apart in memory" : "");
  return Text;
}

static Conclusion conclude(Interface &Shape, const Task &Given, Deadline Limit,
                           ArrayRef<Chosen> Schedule, bool &MayNeedState) {
  const std::unique_ptr<Experiment> Made = experiment(Shape, Given, Limit, Schedule, true);
  const Question Asked = Made->question();
  Decision Found = decide(Asked, Limit);
  switch (Found.Outcome) {
  case Decision::Holds:
    return {Conclusion::Proved, coverageOf(*Made, Given)};
  case Decision::Vacuous:
    return {Conclusion::Open,
            "each call of the original has undefined behaviour, or leaves the extent of a port",
            "no call is defined"};
  case Decision::OutOfTime:
    if (const Incident *Gap = Made->firstOf(&Machine::Gaps, Found.Inputs);
        Gap && Gap->What == "time")
      return outOfTime(Given, "in the execution, at " + placeOf(Gap->At));
    return outOfTime(Given, "in the solver");
  case Decision::Doubted:
    MayNeedState = !Made->isHopeless();
    return doubted(*Made, Found, Given);
  case Decision::Broken:
    break;
  }
  Conclusion Result = {Conclusion::Refuted, Found.About->Explain(Found.Inputs), Found.About->Cause};
  Result.Inputs = Made->inputsOf(*Found.About, Found.Inputs);
  MayNeedState = true;
  if (Schedule.back() == Chosen::Nothing || Shape.States[0].empty())
    Result.Witness = replayOf(*Made, Found.Inputs);
  return Result;
}

/// A static local is initialised by the first call, and perhaps from the start in the output. So
/// the states are related only from then on. The first call is also proved alone, since a second
/// one that is undefined would excuse it.
static std::optional<Conclusion> proveAfterFirstCall(Function &Original, Function &Output,
                                                     const Task &Given, Deadline Limit) {
  Interface Shape(Original, Output, Given.Mode);
  auto IsGuard = [](const State &Each) { return Each.Symbol->getName().starts_with("_ZGV"); };
  if (count_if(Shape.States[0], IsGuard) == count_if(Shape.States[1], IsGuard))
    return std::nullopt;
  const Deadline Share(Limit.secondsLeft() * 3 / 4);
  bool Ignored = false;
  if (conclude(Shape, Given, Share, Chosen::Shared, Ignored).Outcome != Conclusion::Proved)
    return std::nullopt;
  const Conclusion Later = conclude(Shape, Given, Share, {Chosen::Shared, Chosen::All}, Ignored);
  return Later.Outcome == Conclusion::Proved ? std::optional(Later) : std::nullopt;
}

Conclusion proveRefinement(Function &Original, Function &Output, const Task &Given) {
  const Deadline Limit(Given.Seconds);
  const TermPool Pool;
  Interface Shape(Original, Output, Given.Mode);
  if (const std::string Why = obstacleOf(Shape); !Why.empty())
    return {Conclusion::Open, Why, Why};
  bool MayNeedState = false;
  const Conclusion FromAnyState = conclude(Shape, Given, Limit, Chosen::All, MayNeedState);
  if (!MayNeedState || (Shape.States[0].empty() && Shape.States[1].empty()))
    return FromAnyState;
  if (std::optional<Conclusion> Later = proveAfterFirstCall(Original, Output, Given, Limit))
    return *Later;
  // What a program's first calls show needs no relation between the states, and has a bench.
  for (unsigned NumCalls = 1; NumCalls <= MaxCalls && !Limit.hasPassed(); ++NumCalls)
    if (Conclusion FromStart = conclude(Shape, Given, Deadline(Limit.secondsLeft() / 4),
                                        std::vector(NumCalls, Chosen::Nothing), MayNeedState);
        FromStart.Outcome == Conclusion::Refuted)
      return FromStart;
  return FromAnyState;
}

std::vector<Replay> sampleCalls(Function &Original, Function &Output, const Task &Given) {
  constexpr unsigned MaxTries = 96;
  constexpr size_t MaxTogether = 24;
  constexpr size_t MaxAlone = 6;
  const TermPool Pool;
  Interface Shape(Original, Output, Given.Mode);
  if (!obstacleOf(Shape).empty())
    return {};
  const bool HasState = !Shape.States[0].empty();
  const Deadline Limit(Given.Seconds);
  const std::unique_ptr<Experiment> Made =
      experiment(Shape, Given, Deadline(Given.Seconds / 2),
                 std::vector(HasState ? 2 : 1, Chosen::Nothing), false);
  std::vector<Replay> Benches;
  std::vector<Sample> Together;
  for (unsigned Number = 1;
       Number <= MaxTries && Together.size() < MaxTogether && (!Limit.hasPassed() || Number == 1);
       ++Number) {
    Sample Values(Number % MaxTries);
    if (Made->firstOf(&Machine::Faults, Values))
      continue;
    // One call must not leave anything behind for the next, or end the program.
    if (!HasState && !Made->callsOut() && !Made->firstOf(&Machine::Gaps, Values) &&
        !Made->firstOf(&Machine::Doubts, Values))
      Together.push_back(std::move(Values));
    else if (Benches.size() < MaxAlone)
      Benches.push_back(replayOf(*Made, Values));
    else if (Together.empty())
      break;
  }
  if (!Together.empty())
    Benches.insert(Benches.begin(), replayOf(*Made, Together));
  return Benches;
}

} // namespace rmstruct::prove
