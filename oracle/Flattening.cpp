//===- Flattening.cpp - The half of a trial that runs no program ----------===//

#include "driver/Input.h"
#include "oracle/Bench.h"
#include "oracle/Modules.h"
#include "oracle/Oracle.h"
#include "oracle/checks/Census.h"
#include "oracle/checks/KeptPragmas.h"
#include "oracle/checks/StructMemory.h"
#include "oracle/kernel/Alone.h"
#include "oracle/kernel/Emitted.h"
#include "oracle/pipeline/PipelineText.h"
#include "oracle/run/Steps.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/StructuralHash.h"
#include "llvm/Support/BuryPointer.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace rmstruct {
namespace {

/// The modules of a trial, at the point where the passes under test start.
struct Staged {
  LLVMContext Context;
  PassListener &Listener = PassListener::attachTo(Context);
  std::unique_ptr<Module> Subject;
  /// Null unless it is linked afterwards.
  std::unique_ptr<Module> Bench;

  Error load(const Trial &T, const PassRunner &Stock);
  Error linkBench();
};

} // namespace

Error Staged::linkBench() {
  return Bench ? linkInto(*Subject, std::move(Bench)) : Error::success();
}

Error Staged::load(const Trial &T, const PassRunner &Stock) {
  const Options Mode = modeOf(T.Passes).value_or(Options());
  if (T.LinksAfterwards && Mode.WholeProgram)
    return createStringError("a whole program has no bench to link afterwards");
  if (Error Failure = parseModule(T.Subject, Context).moveInto(Subject))
    return Failure;
  if (!T.Bench.empty())
    if (Error Failure = parseModule(T.Bench, Context).moveInto(Bench))
      return Failure;
  // A name that matches nothing is for the pass to refuse, with all the candidates.
  if (T.LinksAfterwards && !Bench &&
      (Mode.Top.empty() || !functionsNamed(*Subject, Mode.Top).empty()))
    Bench = cutOutBench(*Subject, Mode.Top);
  if (Bench)
    Bench->setModuleIdentifier("the bench");
  if (Error Failure = T.LinksAfterwards ? Error::success() : linkBench())
    return Failure;
  return T.Before.empty() ? Error::success() : Stock.runHere(*Subject, T.Before);
}

Oracle::Oracle(PassRunner Tested, JitExecutor Jit)
    : Tested(std::move(Tested)), Jit(std::move(Jit)) {
  this->Tested.warmUp();
  Stock.warmUp();
}

/// Returns whether \p M may have changed: the passes say so, or its instructions differ.
static Expected<bool> runAndCompare(const PassRunner &Runner, Module &M, StringRef Pipeline) {
  const uint64_t Before = StructuralHash(M, /*DetailedHash=*/true);
  bool Changed = false;
  if (Error Failure = Runner.runHere(M, Pipeline, &Changed))
    return Failure;
  return Changed || StructuralHash(M, /*DetailedHash=*/true) != Before;
}

/// A pass may say that it has changed a module which it has not, and a hash misses attributes.
static bool isAsLoaded(const Module &M, const Trial &T, const PassRunner &Stock) {
  Staged Fresh;
  return !errorToBool(Fresh.load(T, Stock)) && toText(*Fresh.Subject) == toText(M);
}

/// Printing a module costs more than flattening it, so texts are compared only in case of doubt.
Expected<bool> Oracle::changesAgain(const Trial &T, Module &Output) const {
  // What was packed is no struct any more.
  const std::string Again = withParameters(T.Passes, {}, {"pack", "strict"});
  Expected<bool> InDoubt = runAndCompare(Tested, Output, Again);
  if (!InDoubt || !*InDoubt)
    return InDoubt;
  const bool IsRefused = !PassListener::of(Output.getContext())->takeError().empty();
  Staged Once;
  if (Error Failure = Once.load(T, Stock))
    return Failure;
  if (Error Failure = Tested.runHere(*Once.Subject, T.Passes))
    return Failure;
  // Options may name what the first run has renamed; with none, nothing may be refused.
  if (IsRefused && Again != DefaultPipeline && Again != "rm-struct")
    return false;
  const std::string Before = toText(*Once.Subject);
  if (Error Failure = Tested.runHere(*Once.Subject, Again))
    return Failure;
  return IsRefused || toText(*Once.Subject) != Before;
}

/// The pass says "cannot apply" of each limit that its manual states.
static void objectToRefusal(PassResult &Result) {
  const StringRef Why = Result.Detail;
  if (Result.Outcome != Verdict::Inconclusive || Why.contains("cannot apply"))
    return;
  auto IsPlainWord = [](StringRef Word) { return all_of(Word, isAlpha); };
  const SmallVector<StringRef> Words(split(Why.split(';').first, ' '));
  Result.Objected = {Verdict::PassCrash, Check::Accepted,
                     "refusal: " + join(make_filter_range(Words, IsPlainWord), " "),
                     "the pass refuses options that fit the program: " + Why.str()};
}

/// The program that runs in the place of \p Output. \p Input is null unless that is a kernel alone,
/// which then needs the wrapper that the pipeline gives without `kernel-only`.
static Expected<std::string> programOf(const PassRunner &Tested, const Trial &T,
                                       const Module &Output, std::unique_ptr<Module> Input,
                                       std::unique_ptr<Module> Bench) {
  if (!Input && !Bench)
    return toBitcode(Output);
  std::unique_ptr<Module> Whole = CloneModule(Output);
  if (Input) {
    PassListener &Listener = *PassListener::of(Input->getContext());
    const uint64_t UnsplitAlone = Listener.unsplit();
    if (Error Failure =
            Tested.runHere(*Input, withParameters(T.Passes, {}, {"kernel-only", "emit"})))
      return Failure;
    if (std::string Refusal = Listener.takeError(); !Refusal.empty())
      return createStringError("without kernel-only, the pipeline fails: " + Refusal);
    if (Listener.unsplit() - UnsplitAlone > UnsplitAlone && !hasSameKernels(*Input, Output))
      return createStringError(
          "--kernel-only cannot apply in a run: code that only the simulation has packs a port");
    const std::string Dialect = modeOf(T.Passes)->Emit;
    if (Error Failure = Dialect.empty() ? replaceKernel(*Input, std::move(Whole))
                                        : replaceKernelBySource(*Input, Output, Dialect == "vitis",
                                                                T.CompileFlags))
      return Failure;
    Whole = std::move(Input);
  }
  if (Error Failure = Bench ? linkInto(*Whole, std::move(Bench)) : Error::success())
    return Failure;
  return toBitcode(*Whole);
}

Expected<PassResult> Oracle::flattenHere(const Trial &T, Module &M,
                                         std::unique_ptr<Module> Bench) const {
  PassListener &Listener = *PassListener::of(M.getContext());
  const Options Mode = modeOf(T.Passes).value_or(Options());
  const bool Runs = T.runs();
  const bool Links = Runs || T.Checks.has(Check::Link);
  Listener.WantsPorts = Runs && T.Checks.has(Check::Ports);
  std::optional<StructMemory> Memory;
  // Another pass in front would give rm-struct another input than the one that is read here.
  if (!T.AnyPass && T.Checks.has(Check::Report) && Tested.isInProcess() &&
      isThePass(StringRef(T.Passes).split(',').first))
    Memory.emplace(M, Mode);
  std::optional<KeptPragmas> Directives;
  if (!T.AnyPass && T.Checks.has(Check::Pragmas) && isThePass(T.Passes))
    Directives.emplace(M);

  const uint64_t Before = Runs ? StructuralHash(M, /*DetailedHash=*/true) : 0;
  std::unique_ptr<Module> Input = Links && Mode.KernelOnly ? CloneModule(M) : nullptr;
  const Times Start = Times::now();
  bool Changed = false;
  // Parameters that the pass does not know are bad usage, as those are that do not fit.
  if (Error Failure = Tested.runHere(M, T.Passes, &Changed))
    return PassResult::failure(Verdict::Inconclusive, toString(std::move(Failure)));
  const Times Spent = Times::now() - Start;
  PassResult Result = Listener.resultFor(M);
  Result.InPipeline = Spent;
  Listener.WantsPorts = false;
  if (T.Checks.has(Check::Accepted))
    objectToRefusal(Result);
  if (Result.Outcome != Verdict::Match)
    return Result;
  Result.IsUnchanged = Runs && StructuralHash(M, /*DetailedHash=*/true) == Before &&
                       (!Changed || isAsLoaded(M, T, Stock));
  if (!T.AnyPass)
    Result.StructsLeft = structsLeft(M, Mode);
  if (Memory)
    Memory->compare(Listener.variables(), M, Result);
  if (Directives)
    Directives->compare(M, Result);

  if (Links)
    if (Error Failure =
            programOf(Tested, T, M, std::move(Input), std::move(Bench)).moveInto(Result.Bitcode)) {
      // Code that only the simulation has may meet a limit of the pass. Then nothing can run.
      const std::string Why = toString(std::move(Failure));
      if (StringRef(Why).contains("cannot apply"))
        return PassResult::failure(Verdict::Inconclusive, Why);
      Result = PassResult::failure(Verdict::InvalidIR, Why);
      Result.Objected = {Result.Outcome, Check::Link, Result.Signature, Result.Detail};
      return Result;
    }

  // Only of the pass alone is it known that a second run must change nothing.
  if (T.AnyPass || !T.Checks.has(Check::SecondRun) || !isThePass(T.Passes) || Result.Objected)
    return Result;
  Expected<bool> Changes = changesAgain(T, M);
  if (!Changes)
    return Changes.takeError();
  if (*Changes)
    Result.object({Verdict::PassCrash, Check::SecondRun, "a second run changed the module",
                   "a second run of the pass changed the module"});
  return Result;
}

Expected<PassResult> Oracle::flatten(const Trial &T) const {
  return PassRunner::asStep(T.Setup.Limit, T.Subject.size() + T.Bench.size(),
                            [&]() -> Expected<PassResult> {
                              auto Owner = std::make_unique<Staged>();
                              Staged &Modules = *Owner;
                              // A child ends sooner than it would free all this.
                              if (!takesStepsHere())
                                BuryPointer(std::move(Owner));
                              if (Error Failure = Modules.load(T, Stock))
                                return Failure;
                              return flattenHere(T, *Modules.Subject, std::move(Modules.Bench));
                            });
}

Expected<PassResult> Oracle::stage(const Trial &T, bool Links) const {
  return PassRunner::asStep(T.Setup.Limit, T.Subject.size() + T.Bench.size(),
                            [&]() -> Expected<PassResult> {
                              Staged Modules;
                              if (Error Failure = Modules.load(T, Stock))
                                return Failure;
                              PassResult Result = Modules.Listener.resultFor(*Modules.Subject);
                              if (Result.Outcome != Verdict::Match)
                                return Result;
                              if (Error Failure = Links ? Modules.linkBench() : Error::success())
                                return Failure;
                              Result.Bitcode = toBitcode(*Modules.Subject);
                              Result.Bench = Modules.Bench ? toBitcode(*Modules.Bench) : "";
                              return Result;
                            });
}

Expected<std::optional<Trial>> Oracle::prepare(const Trial &T) const {
  if (T.isOneModule())
    return T;
  Expected<PassResult> Modules = stage(T, /*Links=*/false);
  if (!Modules)
    return Modules.takeError();
  if (Modules->Outcome != Verdict::Match)
    return std::nullopt;
  Trial Plain = T;
  Plain.Subject = std::move(Modules->Bitcode);
  Plain.Bench = std::move(Modules->Bench);
  Plain.Before.clear();
  return Plain;
}

Expected<std::optional<std::string>> Oracle::originalOf(const Trial &T) const {
  if (T.isOneModule())
    return T.Subject;
  Expected<PassResult> Whole = stage(T, /*Links=*/true);
  if (!Whole)
    return Whole.takeError();
  if (Whole->Outcome != Verdict::Match)
    return std::nullopt;
  return std::move(Whole->Bitcode);
}

} // namespace rmstruct
