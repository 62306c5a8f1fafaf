//===- Examiner.cpp - Judge one input of the fuzzer -----------------------===//

#include "fuzz/fuzzer/Examiner.h"

#include "fuzz/fuzzer/Recovery.h"
#include "oracle/Modules.h"
#include "oracle/pipeline/PipelineText.h"

#include "llvm/Support/BuryPointer.h"

using namespace llvm;

namespace rmstruct {

static constexpr double QuickSeconds = 2;
static constexpr double ConfirmingSeconds = 10;

Expected<Examiner> Examiner::create(ArrayRef<std::string> Plugins, std::string Passes, bool AnyPass,
                                    JitExecutor::Transform InChild) {
  if (AnyPass && Passes.empty())
    return createStringError("--any-pass needs --passes");
  Expected<PassRunner> Tested =
      PassRunner::create(Plugins, Passes.empty() ? StringRef(DefaultPipeline) : Passes);
  if (!Tested)
    return Tested.takeError();
  Expected<LliExecutor> Lli = LliExecutor::create();
  if (!Lli)
    return Lli.takeError();
  Expected<JitExecutor> Jit = JitExecutor::create();
  if (!Jit)
    return Jit.takeError();
  Examiner Made(std::move(*Tested), Jit->with(std::move(InChild)), std::move(*Lli));
  Made.Passes = std::move(Passes);
  Made.AnyPass = AnyPass;
  return Made;
}

Expected<Judgement> Examiner::compare(Trial &T, const PassResult &Flattened, StringRef Seed) {
  // Doing as the seed did settles it without running the input, and so does a seed that hangs.
  const auto Known = Remembered.find(Seed);
  T.Setup = {Limits::ofCpu(QuickSeconds)};
  Expected<Judgement> Result =
      Judge.compare(T, Flattened, Jit, Known == Remembered.end() ? nullptr : &Known->second);
  if (Result && Result->Original &&
      (Result->Outcome == Verdict::Match || Result->Original->End == Ending::TimedOut))
    Remembered.insert_or_assign(Seed, *Result->Original);
  if (!Result || Result->Failed == Check::Report || !isFinding(Result->Outcome))
    return Result;
  T.Setup = {Limits::ofCpu(ConfirmingSeconds)};
  return Judge.compare(T, Flattened, Lli);
}

static StringRef modeNameOf(StringRef Pipeline) {
  for (StringRef Name : {"hardware", "top", "whole-program"})
    if (hasParameter(Pipeline, Name))
      return Name;
  return modeOf(Pipeline) ? "library" : "other";
}

Expected<std::optional<Judgement>> Examiner::examine(StringRef IR) {
  auto Context = std::make_unique<LLVMContext>();
  PassListener::attachTo(*Context);
  std::unique_ptr<Module> M;
  if (!survives([&] { M = expectedToOptional(parseModule(IR, *Context)).value_or(nullptr); }))
    BuryPointer(std::move(Context));
  if (!M) {
    ++Done.Invalid;
    return std::nullopt;
  }

  ++Done.Examined;
  Trial T = {IR.str()};
  T.AnyPass = AnyPass;
  const std::string Stored = Passes.empty() ? storedPipeline(*M) : "";
  if (!Passes.empty() || !Stored.empty())
    T.Passes = Passes + Stored;
  if (!whyNotRunnable(*M).empty())
    T.Checks = T.Checks.without({Check::Behaviour});
  // A free mutant takes any address for that of a struct, and means nothing by it.
  if (M->getNamedMetadata(NeverRunMarker))
    T.Checks = T.Checks.without({Check::Report, Check::Pragmas});

  Expected<PassResult> Flattened = Judge.flattenHere(T, *M);
  if (!Flattened && Stored.empty())
    return Flattened.takeError();
  // A plugin may not know every parameter.
  if (errorToBool(Flattened.takeError()) || Flattened->Outcome == Verdict::Inconclusive) {
    ++Done.Refused;
    return std::nullopt;
  }
  Done.InPass += Flattened->InPipeline;
  ++Done.Modes[modeNameOf(T.Passes).str()];
  // Mutants need not be splittable.
  if (!Stored.empty() && Flattened->Objected && !Flattened->Objected->Failed)
    Flattened->Objected.reset();

  Judgement Unrun = judgeWithoutRunning(*Flattened);
  if (!T.runs() || Unrun.Outcome != Verdict::Match)
    return Unrun;
  Expected<Judgement> Result = compare(T, *Flattened, M->getSourceFileName());
  if (Result)
    ++(Result->Outcome == Verdict::Inconclusive ? Done.Inconclusive : Done.Compared);
  return Result;
}

} // namespace rmstruct
