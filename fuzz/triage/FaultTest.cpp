//===- FaultTest.cpp - Does a smaller module still show the same fault? ---===//

#include "fuzz/triage/FaultTest.h"

#include "oracle/Modules.h"
#include "oracle/checks/Claims.h"
#include "oracle/kernel/Stops.h"
#include "oracle/pipeline/PipelineText.h"
#include "oracle/run/SharedMemory.h"

using namespace llvm;

namespace rmstruct {

static constexpr uint8_t FirstFill = 0xA5;
static constexpr uint8_t SecondFill = 0x00;

static constexpr double OptimisingSlowdown = 5;

static double enoughFor(const Behaviour &Reference) { return 0.1 + (4 * Reference.CpuSeconds); }

/// How the flattened program ends, if it shows the fault.
static std::optional<Ending> symptomOf(const Checker &Tools, const Failure &Info, Trial T,
                                       const Behaviour &Reference, bool Optimising) {
  const std::optional<PassResult> Output = expectedToOptional(Tools.Judge.flatten(T));
  if (!Output || Output->Outcome != Verdict::Match)
    return std::nullopt;
  // Only the oracle can tell what a stop means, or that the full output would make one.
  const bool AsksOracle = Info.Why.Outcome != Verdict::Mismatch ||
                          hasParameter(T.Passes, "kernel-only") ||
                          StringRef(Info.Why.Signature).contains("a stop");
  T.Setup.Limit.CpuSeconds =
      enoughFor(Reference) * (Optimising || AsksOracle ? OptimisingSlowdown : 1);
  if (AsksOracle) {
    const std::optional<Judgement> Result =
        expectedToOptional(Tools.Judge.compare(T, *Output, Tools.Jit, &Reference));
    return Result && isSameFault(Info, *Result) ? std::optional(Ending::Exited) : std::nullopt;
  }

  const JitExecutor Runner = Optimising ? Tools.Jit.optimising() : Tools.Jit;
  auto Differs = [&](StringRef IR) -> std::optional<Ending> {
    const std::optional<Behaviour> Seen = expectedToOptional(Runner.run(IR, T.Setup));
    if (!Seen || !firstDifference(Reference, *Seen) || stopOf(*Seen))
      return std::nullopt;
    // Whether a stray access crashes is a matter of luck.
    return Seen->End == Ending::Crashed ? Ending::Exited : Seen->End;
  };
  if (Info.Failed == Check::Ports || Info.Failed == Check::Alignment) {
    const JitExecutor Watching = Tools.Jit.with([&](Module &M) {
      Info.Failed == Check::Ports ? watchInputPorts(M, Output->Inputs) : watchAlignment(M);
    });
    const std::optional<Behaviour> Seen =
        expectedToOptional(Watching.run(Output->Bitcode, T.Setup));
    const bool Shows = Seen && !stopOf(*Seen) &&
                       (!Seen->Observations.empty() || firstDifference(Reference, *Seen));
    return Shows && !Differs(Output->Bitcode) ? std::optional(Ending::Exited) : std::nullopt;
  }
  if (Info.Failed != Check::Optimised)
    return Differs(Output->Bitcode);
  const std::optional<std::string> Optimised =
      expectedToOptional(Tools.prepare(Output->Bitcode, T.After)).value_or(std::nullopt);
  const std::optional<Ending> End = Optimised ? Differs(*Optimised) : std::nullopt;
  return End && !Differs(Output->Bitcode) ? End : std::nullopt;
}

bool showsFault(const Checker &Tools, const Failure &Info, const Trial &T,
                const Behaviour *Reference, bool Optimising) {
  if (Info.runs())
    return Reference && symptomOf(Tools, Info, T, *Reference, Optimising);
  if (!Tools.Test.empty() || Info.Failed == Check::Proof) {
    const std::optional<Judgement> Result =
        expectedToOptional(Tools.Test.empty() ? Tools.screen(T, std::nullopt) : Tools.replay(T));
    return Result && isSameFault(Info, *Result);
  }
  const std::optional<PassResult> Output = expectedToOptional(Tools.Judge.flatten(T));
  return Output && isSameFault(Info, judgeWithoutRunning(*Output));
}

/// Nothing unless the program runs to its end.
static std::optional<Behaviour> run(const Checker &Tools, StringRef IR, const RunSetup &Setup,
                                    const std::optional<GuardOptions> &Guards = std::nullopt,
                                    uint8_t Fill = 0) {
  const JitExecutor Runner =
      Guards ? Tools.Jit.with([&](Module &M) { insertGuards(M, Fill, *Guards); }) : Tools.Jit;
  std::optional<Behaviour> Seen = expectedToOptional(Runner.run(IR, Setup));
  return Seen && Seen->finished() ? Seen : std::nullopt;
}

std::optional<GuardOptions> guardsPassedBy(const Checker &Tools, StringRef IR,
                                           const RunSetup &Setup) {
  const std::optional<Behaviour> Plain = run(Tools, IR, Setup);
  if (!Plain)
    return std::nullopt;
  for (bool Indices : {true, false}) {
    GuardOptions Guards = {Indices};
    if (all_of(std::array{FirstFill, SecondFill}, [&](uint8_t Fill) {
          const std::optional<Behaviour> Seen = run(Tools, IR, Setup, Guards, Fill);
          return Seen && !firstDifference(*Plain, *Seen);
        }))
      return Guards;
  }
  return std::nullopt;
}

/// \p Path gets the digest of `GuardOptions`.
static std::optional<Behaviour> runTraced(const Checker &Tools, StringRef IR, const RunSetup &Setup,
                                          std::optional<GuardOptions> Guards, uint8_t Fill,
                                          uint64_t &Path) {
  const SharedMemory<uint64_t> Digest;
  if (Guards)
    Guards->Path = Digest.data();
  std::optional<Behaviour> Seen = run(Tools, IR, Setup, Guards, Fill);
  Path = Digest.front();
  return Seen;
}

static bool pathsAgree(const Checker &Tools, StringRef IR, const RunSetup &Setup,
                       GuardOptions Guards) {
  uint64_t Path = 0;
  uint64_t OtherPath = 0;
  return runTraced(Tools, IR, Setup, Guards, FirstFill, Path) &&
         runTraced(Tools, IR, Setup, Guards, SecondFill, OtherPath) && Path == OtherPath;
}

bool takesOnePath(const Checker &Tools, const Trial &T) {
  // A loop whose counter has no start may go round for minutes.
  RunSetup Brief = T.Setup;
  Brief.Limit.CpuSeconds = std::min(Brief.Limit.CpuSeconds, 1.0);
  return pathsAgree(Tools, Tools.wholeProgram(T).value_or(""), Brief, {/*Indices=*/false});
}

static bool hasWellFormedCalls(StringRef IR) {
  LLVMContext Context;
  std::optional<std::unique_ptr<Module>> M = expectedToOptional(parseModule(IR, Context));
  return M && callsAreWellFormed(**M);
}

FaultTest::FaultTest(const Checker &Tools, const Evidence &Case)
    : Tools(Tools), Info(Case.Info), Setup(Case.runSetup()) {
  if (!Info.runs())
    return;
  const Trial T = Case.reducedTrial();
  const std::string Whole = Tools.wholeProgram(T).value_or("");
  const std::optional<Behaviour> Plain = run(Tools, Whole, Setup);
  if (!Plain)
    return;
  // A check that the module already fails would refuse every candidate.
  ChecksCalls = hasWellFormedCalls(Whole);
  Controlled = survivesOptimiser(Whole, *Plain);
  Guards = guardsPassedBy(Tools, Whole, Setup);
  ChecksPath = Guards && pathsAgree(Tools, Whole, Setup, *Guards);
  Optimising = !showsFault(Tools, Info, T, &*Plain);
  Symptom = symptomOf(Tools, Info, T, *Plain, Optimising);
}

/// Optimising the original brings out poison and false attributes, which the guards do not see.
bool FaultTest::survivesOptimiser(StringRef IR, const Behaviour &Reference) const {
  const std::optional<std::string> Changed =
      expectedToOptional(Tools.prepare(IR, DefaultAfter)).value_or(std::nullopt);
  const std::optional<Behaviour> Seen = Changed ? run(Tools, *Changed, Setup) : std::nullopt;
  return Seen && !firstDifference(Reference, *Seen);
}

/// The checks that refuse the most candidates for the least work come first.
bool FaultTest::accepts(Trial T) {
  // Waiting out the whole limit for each candidate of a hang would take hours. A healthy pipeline
  // needs a small part of this, and the result is confirmed under the whole limit.
  if (Info.Why.Outcome == Verdict::PassTimeout)
    T.Setup.Limit = Limits::ofCpu(std::min(Info.Tested.Timeout, 0.05 + (2e-6 * T.Subject.size())));
  if (!Info.runs())
    return showsFault(Tools, Info, T, nullptr);
  const std::optional<std::string> Whole = Tools.wholeProgram(T);
  if (!Symptom || !Whole || (ChecksCalls && !hasWellFormedCalls(*Whole)))
    return false;
  uint64_t Path = 0;
  const std::optional<Behaviour> Reference =
      runTraced(Tools, *Whole, Setup, Guards, FirstFill, Path);
  if (!Reference || symptomOf(Tools, Info, T, *Reference, Optimising) != Symptom)
    return false;
  uint64_t OtherPath = 0;
  const std::optional<Behaviour> Again =
      runTraced(Tools, *Whole, Setup, Guards, SecondFill, OtherPath);
  if (!Again || firstDifference(*Reference, *Again) || (ChecksPath && Path != OtherPath) ||
      (Controlled && !survivesOptimiser(*Whole, *Reference)))
    return false;
  Setup.Limit.CpuSeconds = std::min(Setup.Limit.CpuSeconds, enoughFor(*Reference));
  return true;
}

} // namespace rmstruct
