//===- FaultTest.cpp - Does a smaller module still show the same fault? ---===//

#include "fuzz/triage/FaultTest.h"

#include "fuzz/triage/Guard.h"
#include "oracle/Modules.h"

using namespace llvm;

namespace rmstruct {

static constexpr uint8_t FirstFill = 0xA5;
static constexpr uint8_t SecondFill = 0x00;

static bool hasWellFormedCalls(StringRef IR) {
  LLVMContext Context;
  std::optional<std::unique_ptr<Module>> M = expectedToOptional(parseModule(IR, Context));
  return M && callsAreWellFormed(**M);
}

FaultTest::FaultTest(const Checker &Tools, const Evidence &Case)
    : Tools(Tools), Info(Case.Info), Setup(Case.runSetup()) {
  if (!Info.runs())
    return;
  // A check that the module already fails would refuse every candidate.
  ChecksCalls = hasWellFormedCalls(Case.Reduced);
  std::optional<Behaviour> Plain = runOriginal(Case.Reduced, FirstFill);
  if (!Plain)
    return;
  Controlled = survivesControl(Case.Reduced, *Plain);
  Guarded = true;
  for (uint8_t Fill : {FirstFill, SecondFill}) {
    std::optional<Behaviour> Seen = runOriginal(Case.Reduced, Fill);
    Guarded = Guarded && Seen && !firstDifference(*Plain, *Seen);
  }
  if (std::optional<Behaviour> Flattened = runFlattened(Case.Reduced))
    Symptom = Flattened->End;
}

std::optional<Behaviour> FaultTest::runOriginal(StringRef IR, uint8_t Fill) const {
  JitExecutor Runner =
      Guarded ? Tools.Jit.with([Fill](Module &M) { insertGuards(M, Fill); }) : Tools.Jit;
  std::optional<Behaviour> Seen = expectedToOptional(Runner.run(IR, Setup));
  return Seen && Seen->finished() ? Seen : std::nullopt;
}

std::optional<Behaviour> FaultTest::runFlattened(StringRef IR) const {
  std::optional<PassResult> Result =
      expectedToOptional(Tools.Passes.run(IR, Info.pipeline(), Limits::ofCpu(Info.Tested.Timeout)));
  if (!Result || Result->Outcome != Verdict::Match)
    return std::nullopt;
  return expectedToOptional(Tools.Jit.run(Result->Bitcode, Setup));
}

/// Optimising the original brings out poison and false attributes, which the guards do not see.
bool FaultTest::survivesControl(StringRef IR, const Behaviour &Reference) const {
  StringRef Control = Info.FollowUp == AlignmentAfter ? AlignmentControl : OptimiseAfter;
  std::optional<std::string> Changed =
      expectedToOptional(Tools.prepare(IR, Control)).value_or(std::nullopt);
  std::optional<Behaviour> Seen =
      Changed ? expectedToOptional(Tools.Jit.run(*Changed, Setup)) : std::nullopt;
  return Seen && !firstDifference(Reference, *Seen);
}

/// The checks that refuse the most candidates for the least work come first.
bool FaultTest::acceptsMismatch(StringRef IR) {
  if (ChecksCalls && !hasWellFormedCalls(IR))
    return false;
  std::optional<Behaviour> Reference = runOriginal(IR, FirstFill);
  if (!Reference)
    return false;
  double Enough = 0.05 + (4 * Reference->CpuSeconds);
  double Allowed = std::exchange(Setup.Limit.CpuSeconds, Enough);
  std::optional<Behaviour> Flattened = runFlattened(IR);
  Setup.Limit.CpuSeconds = Allowed;
  if (!Flattened || Flattened->End != Symptom || !firstDifference(*Reference, *Flattened))
    return false;
  std::optional<Behaviour> Again = runOriginal(IR, SecondFill);
  if (!Again || firstDifference(*Reference, *Again))
    return false;
  if (Controlled && !survivesControl(IR, *Reference))
    return false;
  Setup.Limit.CpuSeconds = std::min(Allowed, Enough);
  return true;
}

bool FaultTest::accepts(StringRef IR) {
  if (Info.runs())
    return acceptsMismatch(IR);
  // Waiting out the whole limit for each candidate of a hang would take hours. A healthy pipeline
  // needs a small part of this, and the result is confirmed under the whole limit.
  double Seconds = Info.Tested.Timeout;
  if (Info.Why.Outcome == Verdict::PassTimeout)
    Seconds = std::min(Seconds, 0.05 + (2e-6 * IR.size()));
  std::optional<PassResult> Result =
      expectedToOptional(Tools.Passes.run(IR, Info.pipeline(), Limits::ofCpu(Seconds)));
  return Result && isSameFault(Info, judgeWithoutRunning(*Result));
}

} // namespace rmstruct
