//===- Preparation.cpp - What the form for hardware does before the plan --===//

#include "hardware/Preparation.h"

#include "hardware/ScratchMemory.h"
#include "hardware/operators/Divisions.h"
#include "hardware/startup/Effects.h"
#include "kernel/CallOrder.h"
#include "kernel/LibraryCalls.h"
#include "kernel/TextCalls.h"
#include "kernel/VendorArithmetic.h"
#include "layout/TypeShapes.h"
#include "prepare/Aggregates.h"
#include "prepare/Copies.h"
#include "support/Loops.h"
#include "support/SourceNames.h"
#include "support/Stop.h"
#include "support/Successor.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/TargetParser/Triple.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace rmstruct {
namespace {

/// Gives \p Visit each function that \p Top calls directly at any depth, since only those are
/// copies of its own. A function's calls are read after its visit.
void forEachOwnFunction(Function &Top, function_ref<void(Function &)> Visit) {
  SetVector<Function *> Own;
  Own.insert(&Top);
  for (size_t Next = 0; Next < Own.size(); ++Next) {
    Visit(*Own[Next]);
    for (Instruction &I : instructions(Own[Next]))
      if (Function *Callee = calleeOf(I); Callee && canClone(*Callee) && !isSimulationCode(*Callee))
        Own.insert(Callee);
  }
}

/// The parameters of the top function must follow its ports alone, so the wrapper is its only
/// caller.
void separateRecursion(Function &Top, CallInst &FromWrapper) {
  if (Top.hasOneUse())
    return;
  Function *Again = cloneAsInternal(Top, ".again");
  Top.replaceAllUsesWith(Again);
  FromWrapper.setCalledOperand(&Top);
}

/// No exception leaves a kernel, so unless it catches some, none needs to be cleaned up after.
void dropCleanups(Function &F) {
  for (BasicBlock &Block : F)
    if (auto *Invoke = dyn_cast<InvokeInst>(Block.getTerminator()))
      changeToCall(Invoke);
  if (F.hasPersonalityFn())
    EliminateUnreachableBlocks(F);
}

/// Each module that uses an inline function or a template has its static locals, and the linker
/// picks one. The kernel's own are state, so the plan must be free to split them.
void keepStaticLocals(TopFunction &Kernel, const Options &Opts) {
  const SymbolSet Reached = symbolsReachedFrom(*Kernel.Flat);
  // Only ELF lets a program ask whether a symbol is defined.
  if (!Opts.KernelOnly && !Triple(Kernel.Flat->getParent()->getTargetTriple()).isOSBinFormatELF())
    return;
  std::vector<GlobalVariable *> Locals;
  for (GlobalValue *Symbol : Reached)
    if (auto *Global = dyn_cast<GlobalVariable>(Symbol); Global && isSharedStaticLocal(*Global))
      Locals.push_back(Global);
  for (GlobalVariable *Global : Locals) {
    GlobalVariable *Guard = guardOf(*Global);
    const DIVariable *Source = sourceVariableOf(*Global);
    const bool IsConstant = Source && hasQualifier(Source->getType(), dwarf::DW_TAG_const_type);
    if (!Global->isConstant() && (Guard || mayWrite(Reached, *Global)))
      Kernel.StaticLocals.push_back({Global->getName().str(), variableNameOf(*Global),
                                     IsConstant && Guard ? Guard->getName().str() : ""});
    internalise(*Global);
    if (Guard)
      internalise(*Guard);
  }
}

} // namespace

void prepareForHardware(TopFunction &Kernel, const Options &Opts) {
  Function &Top = *Kernel.Flat;
  const Function *Wrapper = Kernel.Call->getFunction();
  const bool Catches = catchesExceptions(functionsOf(Top, Wrapper));
  forEachOwnFunction(Top, [&](Function &F) {
    replaceVendorArithmetic(F);
    markOwnDivisions(F);
    if (!Catches)
      dropCleanups(F);
    foldVendorLiterals(F);
  });
  // So it is for the tables that are filled before `main`.
  if (GlobalVariable *List = Top.getParent()->getNamedGlobal("llvm.global_ctors"))
    for (GlobalValue *Symbol : symbolsReachedFrom(*List))
      if (auto *F = dyn_cast<Function>(Symbol); F && F->hasLocalLinkage())
        foldVendorLiterals(*F);
  const std::vector<Function *> Functions = functionsOf(Top, Wrapper);
  isolateText(Functions);
  const SimulationCode Simulated(Top, Functions);
  Kernel.Simulated = Simulated.count();
  forEachOwnFunction(Top, [&](Function &F) {
    if (Opts.KernelOnly) {
      Simulated.removeFrom(F);
      // A call that stays may have lost the parts of its result.
      return scalariseAggregates(F);
    }
    for (Instruction &I : instructions(F))
      if (calleeOf(I) && calleeOf(I)->getName() == "exit" && Simulated.contains(I))
        cast<CallBase>(I).addFnAttr(Attribute::get(F.getContext(), FailingExitAttribute));
  });
  const FunctionSet Recursive = recursiveFunctionsOf(*Top.getParent());
  forEachOwnFunction(Top, [&](Function &F) {
    if (!Recursive.contains(&F))
      localiseScratchMemory(F);
  });
  keepStaticLocals(Kernel, Opts);
  separateRecursion(Top, *Kernel.Call);
}

void checkStaticLocals(const TopFunction &Kernel, Function &Outer) {
  // A module with its own copy of the top function has its locals for that reason.
  if (GlobalValue::isLinkOnceLinkage(Kernel.Linkage))
    return;
  Module &M = *Outer.getParent();
  IRBuilder<> Builder(M.getContext());
  for (const auto &[Symbol, Name, Guard] : Kernel.StaticLocals) {
    if (!Guard.empty() && !M.getNamedGlobal(Guard))
      continue;
    if (GlobalValue *Own = M.getNamedValue(Symbol))
      Own->setName(Symbol + ".own");
    moveToEntry(Builder, &Outer);
    emitStopIf(
        Builder,
        Builder.CreateIsNotNull(new GlobalVariable(
            M, Builder.getInt8Ty(), false, GlobalValue::ExternalWeakLinkage, nullptr, Symbol)),
        "'" + Name + "' is inside the kernel, but another file uses its function", "shared-state");
  }
}

} // namespace rmstruct
