//===- Hardware.cpp - Give a flattened kernel the form for a synthesis tool ===//

#include "hardware/Hardware.h"

#include "hardware/Helpers.h"
#include "hardware/Inlining.h"
#include "hardware/Obstacles.h"
#include "hardware/Tuples.h"
#include "hardware/fifos/Fifos.h"
#include "hardware/ports/PortChecks.h"
#include "hardware/ports/Ports.h"
#include "hardware/ports/Restore.h"
#include "hardware/startup/Startup.h"
#include "hardware/widths/Aggregation.h"
#include "hardware/widths/Widths.h"
#include "prepare/Copies.h"
#include "support/SourceNames.h"

#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace rmstruct {
namespace {

/// The wrapper must be the only caller of the top function, whose ports are special.
void separateRecursion(Function &Top, CallInst &FromWrapper) {
  if (Top.hasOneUse())
    return;
  Function *Again = cloneAsInternal(Top, ".again");
  Top.replaceAllUsesWith(Again);
  FromWrapper.setCalledOperand(&Top);
}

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

/// Lists the pieces of each variable as they are now. Of the variables that inlining has made of
/// one, that which has changed most stands for all.
void updateVariables(const Kernel &K, Report &Done) {
  DenseMap<const Variable *, std::map<unsigned, std::vector<const Memory *>>> Instances;
  for (const Memory &Own : K.Known.all())
    if (Own.Planned)
      Instances[Own.Planned][Own.Instance].push_back(&Own);
  erase_if(Done.Variables, [&](VariableReport &Var) {
    if (Var.Why == Reason::HeldPointer)
      return any_of(K.Known.all(), [&](const Memory &Own) {
        return Own.Carried && Own.isPort() && Var.Name.starts_with(Own.Owner + ".");
      });
    const auto Found = Instances.find(Var.Planned);
    if (Found == Instances.end())
      return false;
    std::vector<const Memory *> Fields =
        max_element(Found->second, [](const auto &A, const auto &B) {
          return A.second.size() < B.second.size();
        })->second;
    erase_if(Fields,
             [](const Memory *Own) { return Own->IsReplaced || (Own->Spare && !Own->IsUsed); });
    sort(Fields, [](const Memory *A, const Memory *B) { return A->Position < B->Position; });
    const bool IsStream = !Fields.empty() && Fields.front()->Carried;
    if (IsStream) {
      Var.Result = Outcome::Split;
      Var.Why = Reason::None;
    }
    if (Var.Result != Outcome::Packed) {
      Var.Pieces.clear();
      append_range(Var.Pieces, map_range(Fields, std::mem_fn(&Memory::describe)));
    }
    return IsStream && Fields.front()->isPort();
  });
}

void updateFunctions(Kernel &K, std::vector<FunctionReport> Changed, Report &Done) {
  const std::string Old = K.Top->getName().str();
  const std::string New = sourceNameOf(K.Outer.function()) + ".flat";
  if (GlobalValue *Namesake = K.M.getNamedValue(New);
      Namesake && Namesake != K.Top && Namesake->hasLocalLinkage())
    Namesake->setName(New + ".helper");
  K.Top->setName(New);
  Done.Top = K.Top->getName();
  std::ranges::reverse(Changed);
  for (FunctionReport &F : Done.Functions)
    if (none_of(Changed, [&](const FunctionReport &Other) { return Other.Name == F.Name; }))
      Changed.push_back(std::move(F));
  for (FunctionReport &F : Changed)
    F.Name = F.Name == Old ? Done.Top : F.Name;
  const SetVector<GlobalValue *> Reached = symbolsReachedFrom(*K.Top);
  erase_if(Changed,
           [&](const FunctionReport &F) { return !Reached.contains(K.M.getFunction(F.Name)); });
  Done.Functions = std::move(Changed);
  for (VariableReport &Var : Done.Variables)
    Var.Function = Var.Function == Old ? Done.Top : Var.Function;
}

} // namespace

Error checkHardwareOptions(const Options &Opts) {
  if (Opts.Hardware && Opts.Top.empty())
    return createStringError("--hardware needs --top");
  const StringRef Given = !Opts.WidthClasses.empty()    ? "--width"
                          : !Opts.Aggregates.empty()    ? "--aggregate"
                          : !Opts.StreamClasses.empty() ? "--stream"
                          : !Opts.State.empty()         ? "--state"
                          : Opts.KernelOnly             ? "--kernel-only"
                                                        : "";
  return Given.empty() || Opts.Hardware ? Error::success()
                                        : createStringError(Given + " needs --top and --hardware");
}

Error makeHardware(const Plan &P, const MadePieces &Pieces, Wrapper &Outer, StreamCalls &Streams,
                   const Options &Opts, Report &Done) {
  Function &Top = *Outer.call().getCalledFunction();
  separateRecursion(Top, Outer.call());
  Kernel K(Top, Outer, Opts, Streams.encodings());
  if (any_of(K.functions(), usesScalableVectors))
    return createStringError("--hardware cannot apply: a scalable vector has no fixed width");
  describeVariables(K, P, Pieces);
  dropCleanups(K);
  evaluateInitialisers(K, Streams);
  if (Error Failure = checkStuckVariables(K, P.Top.Stuck))
    return Failure;
  inlineHelpers(K, [&](const Memory &Own) {
    return (isInexact(Own) && !Own.Code.IsClass) || requestFor(Opts, Own);
  });
  removeFreedTuples(K.M);
  const bool Returns = detachPorts(K, P, *Done.topFunction());
  const std::vector<HelperFamily> Families = specialiseHelpers(K);
  if (Error Failure = makeFifos(K, Streams))
    return Failure;
  K.normalise();
  makeWidthsExact(K);
  if (Error Failure = aggregateMemories(K))
    return Failure;
  for (Function *F : K.functions())
    if (!F->callsFunctionThatReturnsTwice())
      K.run("sroa", *F);
  K.normalise();
  checkMemories(K);
  for (Memory *Own : K.Known.live())
    Own->IsUsed = K.uses(*Own);
  std::vector<FunctionReport> Changed = restoreParameters(K, Returns);
  removeFreedTuples(K.M);
  checkRegisters(K);
  announceChecks(K);
  K.Known.finish();
  mergeHelpers(K.M, Families);
  updateFunctions(K, std::move(Changed), Done);
  updateVariables(K, Done);
  Done.Obstacles = std::move(K.Obstacles);
  finishFifos(K, Streams);
  return Error::success();
}

Error keepOnlyKernel(Function &Top) {
  Module &M = *Top.getParent();
  const SetVector<GlobalValue *> Reached = symbolsReachedFrom(Top);
  for (GlobalVariable *Global : globalsSetAtStart(M))
    if (Reached.contains(Global))
      return createStringError("--kernel-only cannot apply: '" + demangle(Global->getName()) +
                               "' gets its value when the program starts; make it constexpr");
  std::vector<GlobalValue *> Gone;
  for (GlobalValue &Symbol : M.global_values())
    if (!Reached.contains(&Symbol))
      Gone.push_back(&Symbol);
  for (GlobalValue *Symbol : Gone)
    if (auto *F = dyn_cast<Function>(Symbol))
      F->dropAllReferences();
  for (GlobalValue *Symbol : Gone) {
    Symbol->removeDeadConstantUsers();
    Symbol->replaceAllUsesWith(PoisonValue::get(Symbol->getType()));
    Symbol->eraseFromParent();
  }
  M.setModuleInlineAsm("");
  return Error::success();
}

} // namespace rmstruct
