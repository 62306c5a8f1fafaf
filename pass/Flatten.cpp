//===- Flatten.cpp - The phases of the pass, in order ---------------------===//

#include "Flatten.h"

#include "emit/Emit.h"
#include "hardware/Hardware.h"
#include "hardware/KernelOnly.h"
#include "hardware/Preparation.h"
#include "hardware/fifos/Fifos.h"
#include "kernel/TextCalls.h"
#include "lower/Lowering.h"
#include "lower/MemberCalls.h"
#include "lower/VirtualCalls.h"
#include "plan/Extents.h"
#include "prepare/Aliases.h"
#include "prepare/Normalise.h"
#include "report/Advice.h"
#include "report/KernelReport.h"
#include "report/TypedUses.h"
#include "rewrite/Cleanup.h"
#include "rewrite/KeptResults.h"
#include "rewrite/Pack.h"
#include "rewrite/Rewriter.h"
#include "support/AddressSpaces.h"
#include "support/LLVMCompat.h"
#include "support/Pragmas.h"
#include "support/SourceNames.h"
#include "support/StructAssignments.h"
#include "support/Types.h"
#include "verify/StructCensus.h"
#include "wrapper/EntryPoint.h"
#include "wrapper/Wrapper.h"

#include "llvm/IR/Module.h"
#include "llvm/Support/TimeProfiler.h"
#include "llvm/TargetParser/Host.h"

using namespace llvm;

namespace rmstruct {
namespace {

/// Whatever compiles or runs a module without a data layout gives it that of its target, or else
/// of the host. The offsets that the pass works with must be those.
void adoptTargetLayout(Module &M) {
  const Triple Target(M.getTargetTriple());
  setDataLayoutFor(M, Target.str().empty() ? Triple(sys::getDefaultTargetTriple()) : Target);
}

/// While this lives, a function looks as if other modules called it.
class KeptABI {
public:
  explicit KeptABI(Function &F) : F(F), Linkage(F.getLinkage()) {
    F.setLinkage(GlobalValue::WeakAnyLinkage);
  }
  ~KeptABI() { F.setLinkage(Linkage); }

private:
  Function &F;
  const GlobalValue::LinkageTypes Linkage;
};

/// Optimised code may pass a struct in an integer and name no struct type at all.
bool hasCoercedPorts(Module &M, TypeShapes &Types, const Variables &Vars) {
  return any_of(M, [&](Function &F) {
    return Vars.mayChange(F) && !F.hasAddressTaken() && hasCoercedPort(F, Types);
  });
}

/// The census excuses the tuples of a visible function, whose ABI a whole program need not keep.
/// Only those count that are sure to go, or each further run would find work again.
bool hasOwnTuples(Module &M, const Variables &Vars) {
  return hasResultToRetype(M) || any_of(M, [&](Function &F) {
           return (holdsStruct(F.getReturnType()) || takesStruct(F.getFunctionType())) &&
                  !F.hasLocalLinkage() && !F.hasAddressTaken() && Vars.mayChange(F);
         });
}

/// The kernel's calls of the members of streams go to \p Streams.
Expected<TopFunction> separateKernel(Function &Top, const Value *ResultSlot, const Options &Opts,
                                     TypeShapes &Types, std::unique_ptr<StreamCalls> &Streams) {
  StructAssignments::addMarked(*Top.getParent());
  // Clang drops the names of values by default, and those of ports are part of the result.
  Top.getContext().setDiscardValueNames(false);
  if (Error Failure = StreamCalls::create(Top, Types, Opts).moveInto(Streams))
    return std::move(Failure);
  Expected<TopFunction> Made = separateTop(Top, ResultSlot, Opts, [&](CallBase &Call) {
    Function *Other = Streams->substitute(Call);
    return Other || !Opts.Hardware ? Other : hideTextFunction(*Call.getCalledFunction());
  });
  if (Made)
    if (Error Failure = Streams->finish(*Made))
      return std::move(Failure);
  if (Made && Opts.Hardware)
    prepareForHardware(*Made, Opts);
  return Made;
}

/// All that comes between the early lowerings and the plan. \p Top may be null.
Expected<TopFunction> prepare(Module &M, Function *Top, const Options &Opts, TypeShapes &Types,
                              Survey &Walk, std::unique_ptr<StreamCalls> &Streams) {
  const WeakVH ResultSlot = Top ? findResultSlot(*Top) : nullptr;
  if (Error Failure = normalise(M, [&](Function &F) { Walk.walk(F); }))
    return std::move(Failure);
  if (lowerMemberCalls(M, Top, Opts.WholeProgram && M.getModuleInlineAsm().empty()))
    Walk = {};
  if (!Top)
    return TopFunction();
  Walk = {};
  return separateKernel(*Top, ResultSlot, Opts, Types, Streams);
}

/// One run of the pass. Each step reads what those before it have made.
class Flattening {
public:
  Flattening(Module &M, Function *Top, const Options &Opts, Detail Wanted)
      : M(M), Top(Top), Opts(Opts), Wanted(Top ? Detail::Full : Wanted),
        Table(M.getContext(), M.getDataLayout()), Types(Table, isSPIR(M)) {}

  /// A module without structs is left alone.
  Expected<bool> hasWork() {
    if (Top || hasStructs(M))
      return true;
    const Variables Existing(M, Types, Opts, {});
    if (Error Failure = Existing.checkRequests())
      return std::move(Failure);
    return hasCoercedPorts(M, Types, Existing) ||
           (Opts.WholeProgram && hasOwnTuples(M, Existing)) || hasNewTypedUses(M, Types);
  }

  Error lowerClasses() {
    bypassAliases(M, Opts.WholeProgram);
    // On trial, a call that no object has reached yet is a trap, which must not pass for an
    // assertion.
    Options Simulated = Opts;
    Simulated.KernelOnly = false;
    HasClassTags = lowerVirtualCalls(M, Opts, [&](Module &Copy, TypeShapes &OwnTypes) {
      Survey OwnWalk;
      std::unique_ptr<StreamCalls> OwnStreams;
      return prepare(Copy, Top ? Copy.getFunction(Top->getName()) : nullptr, Simulated, OwnTypes,
                     OwnWalk, OwnStreams);
    });
    return Error::success();
  }

  Error normalise() { return prepare(M, Top, Opts, Types, Walk, Streams).moveInto(Kernel); }

  Error plan() {
    Lowered = lowerCallsAndNodes(M, Types, Opts, Kernel, Walk);
    Plan &P = *Lowered.Planned;
    P.settle();
    refineReasons(P, Opts);
    return joinErrors(P.Vars.checkRequests(), settleExtents(P, Kernel, Opts));
  }

  /// The plan refers to instructions that the rewrite removes.
  Error describe() {
    Result = {describePlan(*Lowered.Planned, Lowered.Pools, Wanted, !Opts.Hardware), true};
    return Error::success();
  }

  Error split() {
    Plan &P = *Lowered.Planned;
    if (Kernel.Flat)
      Outer.emplace(P);
    retypeSingleLeaves(P);
    Pieces = rewrite(P, Remains, /*NotesPieces=*/Wanted == Detail::Full);
    if (HasClassTags || !Lowered.Pools.empty())
      removeClassMarks(M);
    if (Streams)
      Streams->removeBarriers();
    reconcile(Result.Done, M, Pieces);
    return Error::success();
  }

  Error pack() {
    retypeKeptResults(M, Remains.packSymbols(M), Opts.WholeProgram);
    return Error::success();
  }

  Error finishKernel() {
    if (!Outer)
      return Error::success();
    if (Error Failure = Outer->connect(Pieces))
      return Failure;
    if (Error Failure = connectStreams(*Outer, *Streams, Opts))
      return Failure;
    if (!Opts.Hardware)
      Streams->callRealObjects();
    if (isEntryPoint(Outer->function())) {
      makeEntryPoint(*Outer);
      return Error::success();
    }
    if (!Opts.Hardware)
      Outer->copyAll();
    else if (Error Failure = makeHardware(*Lowered.Planned, Pieces, *Outer, *Streams, Opts))
      return Failure;
    Outer->finish(Opts);
    revealTextFunctions(M);
    return Opts.KernelOnly
               ? keepOnlyKernel(*M.getFunction(Outer->Interface.Top.Symbol), Outer->function())
               : Error::success();
  }

  Error finish() {
    if (Outer) {
      Result.Kernel = std::move(Outer->Interface);
      describeKernel(Result.Done, *Result.Kernel, M);
    }
    reviseAdvice(Result.Done, M, Opts);
    shieldPaddedSlots(M);
    // A second run does not take a stream for one field.
    TypeShapes Unsealed(Table, isSPIR(M));
    markTypedUses(M, Top ? Unsealed : Types);
    StructAssignments::removeFrom(M);
    if (Opts.Hardware)
      for_each(M, settleLoopIDs);
    return Error::success();
  }

  Error emit() {
    if (Opts.Emit.empty())
      return Error::success();
    if (!Result.Kernel->IsHardware)
      return createStringError("--emit cannot apply: the top function is a GPU kernel");
    const std::vector<Obstacle> Found = emitSource(M, *Result.Kernel, Opts);
    append_range(Result.Done.Obstacles, Found);
    Result.LacksSource = !Found.empty();
    return Error::success();
  }

  Flattened Result;

private:
  Module &M;
  /// Null without a kernel.
  Function *const Top;
  const Options &Opts;
  const Detail Wanted;
  ShapeTable Table;
  TypeShapes Types;

  bool HasClassTags = false;
  Survey Walk;
  TopFunction Kernel;
  std::unique_ptr<StreamCalls> Streams;
  LoweredModule Lowered;
  std::optional<Wrapper> Outer;
  Packer Remains;
  MadePieces Pieces;
};

/// With the names that they have in a time trace.
constexpr std::pair<StringLiteral, Error (Flattening::*)()> FlatteningSteps[] = {
    {"rm-struct:classes", &Flattening::lowerClasses}, // Virtual calls become direct ones.
    {"rm-struct:normalise", &Flattening::normalise},  // One form of IR; `F.flat` and its wrapper.
    {"rm-struct:plan", &Flattening::plan},            // Everything is decided.
    {"rm-struct:report", &Flattening::describe},      // The user is told.
    {"rm-struct:rewrite", &Flattening::split},        // Variables become pieces.
    {"rm-struct:pack", &Flattening::pack},            // What is left loses its struct types.
    {"rm-struct:kernel", &Flattening::finishKernel},  // The form for hardware; copies and checks.
    {"rm-struct:finish", &Flattening::finish},        // The pass's own marks go.
    {"rm-struct:emit", &Flattening::emit},            // The kernel is written as source.
};

} // namespace

Expected<Flattened> flatten(Module &M, const Options &Opts, Detail Wanted) {
  const DebugRecordScope AsRecords(M);
  if (Error Failure = checkHardwareOptions(Opts))
    return std::move(Failure);
  if (!Opts.Emit.empty() && !Opts.KernelOnly)
    return createStringError("--emit needs --top, --hardware and --kernel-only");
  Expected<Function *> Top = findTop(M, Opts);
  if (!Top)
    return Top.takeError();
  if (M.getDataLayoutStr().empty() && (*Top || hasStructs(M)))
    adoptTargetLayout(M);
  // The kernel has its wrapper already if this is a second run.
  std::optional<KeptABI> Wrapped;
  if (*Top && isWrapper(**Top))
    Wrapped.emplace(*std::exchange(*Top, nullptr));
  // The form for hardware is final. Its simplifications may have freed code outside the kernel.
  if (Wrapped && Opts.Hardware)
    return Flattened();
  if (Opts.Hardware && Opts.WholeProgram && *Top && isMain(**Top))
    closeProgram(M);

  Flattening Run(M, *Top, Opts, Wanted);
  Expected<bool> HasWork = Run.hasWork();
  if (!HasWork)
    return HasWork.takeError();
  if (!*HasWork)
    return Flattened();
  for (const auto &[Name, Step] : FlatteningSteps) {
    const TimeTraceScope Phase(Name);
    if (Error Failure = (Run.*Step)())
      return std::move(Failure);
  }
  return std::move(Run.Result);
}

} // namespace rmstruct
