//===- Hardware.cpp - Give a flattened kernel the form for a synthesis tool ===//

#include "hardware/Hardware.h"

#include "hardware/DeadCode.h"
#include "hardware/Helpers.h"
#include "hardware/Inlining.h"
#include "hardware/Obstacles.h"
#include "hardware/Preparation.h"
#include "hardware/ScratchMemory.h"
#include "hardware/Tuples.h"
#include "hardware/fifos/FifoSimulation.h"
#include "hardware/fifos/Fifos.h"
#include "hardware/memories/StoredPointers.h"
#include "hardware/operators/Divisions.h"
#include "hardware/operators/Narrowing.h"
#include "hardware/ports/PortChecks.h"
#include "hardware/ports/Ports.h"
#include "hardware/ports/Restore.h"
#include "hardware/startup/Startup.h"
#include "hardware/widths/Aggregation.h"
#include "hardware/widths/Widths.h"
#include "kernel/LibraryCalls.h"
#include "support/SourceNames.h"
#include "support/Stop.h"

#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace rmstruct {
namespace {

bool usesScalableVectors(const Function *F) {
  return any_of(instructions(F), [](const Instruction &I) {
    const auto *Slot = dyn_cast<AllocaInst>(&I);
    return (Slot ? Slot->getAllocatedType() : I.getType())->isScalableTy() ||
           any_of(I.operands(), [](const Value *V) { return V->getType()->isScalableTy(); });
  });
}

/// Nothing could set such a variable in the kernel alone.
Error checkStuckVariables(Kernel &K, ArrayRef<StuckVariable> Stuck) {
  const ReasonText &Text = describe(Reason::SharedState);
  for (const auto &[Name, Guard] : Stuck) {
    if (!Guard.empty() && !K.M.getNamedGlobal(Guard))
      continue;
    if (K.Opts.KernelOnly)
      return createStringError("--kernel-only cannot apply: '" + Name + "' " + Text.Cause + "; " +
                               Text.Advice);
    K.addObstacle(Reason::SharedState, "'" + Name + "'", lineOf(K.Top));
  }
  return Error::success();
}

/// Inlining brings together what a class allocates in one member and frees in another.
void localiseInlinedScratch(Kernel &K) {
  const FunctionSet Recursive = recursiveFunctionsOf(K.M);
  for (Function *F : K.functions())
    if (!Recursive.contains(F) && localiseScratchMemory(*F))
      K.run("instsimplify,simplifycfg,instsimplify,adce", *F);
}

/// A table that only its initialiser wrote is a ROM.
void markConstants(Kernel &K) {
  for (GlobalValue *Symbol : symbolsReachedFrom(*K.Top))
    if (auto *Global = dyn_cast<GlobalVariable>(Symbol);
        Global && Global->hasLocalLinkage() && Global->hasUniqueInitializer() &&
        !Global->hasSection() && !isSimulationCode(*Global))
      if (const auto Accesses = accessesOf(*Global);
          Accesses && all_of(*Accesses, [](const ElementAccess &Access) {
            return isa<LoadInst>(Access.At) && !Access.At->isVolatile();
          }))
        Global->setConstant(true);
}

void stopAtFailingExits(Kernel &K) {
  const bool Writes =
      any_of(K.Outer.Pieces, [](const PortPiece &Piece) { return Piece.Use & UseWrite; });
  for (Function *F : K.functions())
    for (Instruction &I : instructions(F))
      if (auto *Call = dyn_cast<CallBase>(&I); Call && Call->hasFnAttr(FailingExitAttribute)) {
        Call->removeFnAttr(FailingExitAttribute);
        if (IRBuilder<> Builder(Call); Writes)
          emitStop(Builder,
                   "'" + sourceNameOf(K.Outer.function()) + "' fails with a call of exit, " +
                       "and what it has written to its ports is lost",
                   "exit");
      }
}

void nameTop(Kernel &K) {
  const std::string Name = sourceNameOf(K.Outer.function()) + ".flat";
  if (GlobalValue *Namesake = K.M.getNamedValue(Name);
      Namesake && Namesake != K.Top && Namesake->hasLocalLinkage())
    Namesake->setName(Name + ".helper");
  K.Top->setName(Name);
}

/// \p Restored has callees before their callers.
void completeInterface(Kernel &K, std::vector<FunctionInterface> Restored) {
  KernelInterface &Made = K.Outer.Interface;
  const std::string Before = K.Top->getName().str();
  nameTop(K);
  Made.IsHardware = true;
  for (const Function *F : K.functions())
    Made.Functions.insert(F->getName());
  for (FunctionInterface &Own : reverse(Restored))
    if (Own.Symbol == Before)
      Made.Top = {K.Top->getName().str(), std::move(Own.Ports)};
    else if (Made.Functions.contains(Own.Symbol))
      Made.Helpers.push_back(std::move(Own));
  Made.Memories = K.Known.describe();
  Made.Obstacles = std::move(K.Obstacles);
}

} // namespace

Error checkHardwareOptions(const Options &Opts) {
  if (Opts.Hardware && Opts.Top.empty())
    return createStringError("--hardware needs --top");
  if (!Opts.StreamClasses.empty() && Opts.Top.empty())
    return createStringError("--stream needs --top");
  const StringRef Given = !Opts.WidthClasses.empty() ? "--width"
                          : !Opts.Aggregates.empty() ? "--aggregate"
                          : !Opts.State.empty()      ? "--state"
                          : Opts.KernelOnly          ? "--kernel-only"
                                                     : "";
  return Given.empty() || Opts.Hardware ? Error::success()
                                        : createStringError(Given + " needs --top and --hardware");
}

Error makeHardware(const Plan &P, const MadePieces &Pieces, Wrapper &Outer, StreamCalls &Streams,
                   const Options &Opts) {
  Function &Top = *Outer.call().getCalledFunction();
  assert(Top.hasOneUse() && "only the wrapper calls the top function");
  Kernel K(Top, Outer, Opts, Streams.encodings());
  if (any_of(K.functions(), usesScalableVectors))
    return createStringError("--hardware cannot apply: a scalable vector has no fixed width");
  describeVariables(K, P, Pieces);
  evaluateInitialisers(K, Streams);
  if (Error Failure = checkStuckVariables(K, P.Top.Stuck))
    return Failure;
  inlineHelpers(K, [&](const Memory &Own) {
    return (isInexact(Own) && !Own.Code.IsClass) || requestFor(Opts, Own);
  });
  removeFreedTuples(K.M);
  localiseInlinedScratch(K);
  const bool Returns = detachPorts(K, P);
  std::vector<HelperFamily> Families = specialiseHelpers(K);
  if (Error Failure = makeFifos(K, Streams))
    return Failure;
  K.normalise();
  if (numberStoredPointers(K)) {
    append_range(Families, specialiseHelpers(K));
    K.normalise();
  }
  makeWidthsExact(K);
  if (Error Failure = aggregateMemories(K))
    return Failure;
  for (Function *F : K.functions())
    if (!F->callsFunctionThatReturnsTwice())
      K.run("sroa", *F);
  K.normalise();
  for (Function *F : K.functions())
    removeDeadArraysAndLoops(K, *F);
  checkMemories(K);
  for (Memory *Own : K.Known.live())
    Own->IsUsed = K.uses(*Own);
  std::vector<FunctionInterface> Restored = restoreParameters(K, Returns);
  removeFreedTuples(K.M);
  for (Function *F : K.functions())
    narrowOperators(K.Passes, *F, !Opts.Emit.empty());
  unmarkDivisions(K.M);
  markConstants(K);
  checkRegistersAndCalls(K);
  stopAtFailingExits(K);
  announceChecks(K);
  if (!Opts.KernelOnly)
    checkStaticLocals(P.Top, Outer.function());
  K.Known.finish();
  mergeHelpers(K.M, Families);
  completeInterface(K, std::move(Restored));
  Outer.Interface.Simulated = P.Top.Simulated;
  finishFifos(K, Streams);
  return Error::success();
}

} // namespace rmstruct
