//===- Edits.cpp - The changes that a reduction tries ---------------------===//

#include "fuzz/triage/Edits.h"

#include "oracle/Modules.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/AttributeMask.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

#include <array>

using namespace llvm;

namespace rmstruct {

static void dropMetadata(Module &M) {
  for (NamedMDNode &Node : make_early_inc_range(M.named_metadata()))
    if (Node.getName() != NeverRunMarker)
      Node.eraseFromParent();
  for (Function &F : M)
    for (Instruction &I : instructions(F))
      I.dropUnknownNonDebugMetadata();
}

static void dropFunctionAttributes(Module &M) {
  for (Function &F : M) {
    F.setAttributes(F.getAttributes().removeFnAttributes(M.getContext()));
    for (Instruction &I : instructions(F))
      if (auto *Call = dyn_cast<CallBase>(&I))
        Call->setAttributes(Call->getAttributes().removeFnAttributes(M.getContext()));
  }
}

static void dropLifetimeMarkers(Module &M) {
  for (Function &F : M)
    for (Instruction &I : make_early_inc_range(instructions(F)))
      if (I.isLifetimeStartOrEnd())
        I.eraseFromParent();
}

/// Only what no other module can see is removed when it becomes unused.
static void hideSymbols(Module &M) {
  if (!M.getFunction("main"))
    return;
  for (GlobalValue &Symbol : M.global_values())
    if (!Symbol.isDeclaration() && Symbol.hasExternalLinkage() && Symbol.getName() != "main")
      Symbol.setLinkage(GlobalValue::InternalLinkage);
}

static void dropValueFacts(Module &M) {
  AttributeMask Facts = AttributeFuncs::getUBImplyingAttributes();
  Facts.addAttribute(Attribute::NonNull);
  for (Function &F : M)
    for (Instruction &I : instructions(F)) {
      I.dropPoisonGeneratingFlags();
      if (auto *Call = dyn_cast<CallBase>(&I))
        for (unsigned Index = 0; Index < Call->arg_size(); ++Index)
          Call->removeParamAttrs(Index, Facts);
    }
  for (Function &F : M)
    for (Argument &Parameter : F.args())
      Parameter.removeAttrs(Facts);
}

ArrayRef<void (*)(Module &)> annotationEdits() {
  static constexpr auto Edits = std::to_array<void (*)(Module &)>(
      {[](Module &M) { StripDebugInfo(M); }, dropMetadata, dropLifetimeMarkers,
       dropFunctionAttributes, dropValueFacts, hideSymbols});
  return Edits;
}

/// Not zero, which a stray access would find elsewhere too; unless that makes a long line.
static Constant *fillerOf(Type *Ty) {
  constexpr uint64_t MostElements = 16;
  SmallVector<Constant *> Elements;
  if (auto *Struct = dyn_cast<StructType>(Ty)) {
    append_range(Elements, map_range(Struct->elements(), fillerOf));
    return ConstantStruct::get(Struct, Elements);
  }
  if (auto *Array = dyn_cast<ArrayType>(Ty); Array && Array->getNumElements() <= MostElements) {
    Elements.assign(Array->getNumElements(), fillerOf(Array->getElementType()));
    return ConstantArray::get(Array, Elements);
  }
  return Ty->isIntegerTy() ? ConstantInt::get(Ty, 1) : Constant::getNullValue(Ty);
}

static void fillLocalsIf(Module &M, function_ref<bool(const Type &)> Wanted) {
  for (Function &F : M)
    for (Instruction &I : instructions(F))
      if (auto *Local = dyn_cast<AllocaInst>(&I);
          Local && !Local->isArrayAllocation() && Wanted(*Local->getAllocatedType()))
        IRBuilder<>(I.getNextNode())
            .CreateAlignedStore(fillerOf(Local->getAllocatedType()), Local, Local->getAlign());
}

void fillLocals(Module &M) { fillLocalsIf(M, std::mem_fn(&Type::isAggregateType)); }

void defineAll(Module &M) {
  dropLifetimeMarkers(M);
  fillLocalsIf(M, [](const Type &) { return true; });
  for (Function &F : M)
    for (Instruction &I : instructions(F))
      for (Use &Operand : I.operands())
        if (isa<UndefValue>(Operand))
          Operand = Constant::getNullValue(Operand->getType());
}

void returnWhatIsPrinted(Module &M) {
  Function *Main = M.getFunction("main");
  if (!Main || !Main->getReturnType()->isIntegerTy())
    return;
  for (Instruction &I : instructions(*Main)) {
    auto *Call = dyn_cast<CallInst>(&I);
    if (!Call || Call->getCalledOperand()->getName() != "printf" || Call->arg_empty())
      continue;
    Value *Number = Call->getArgOperand(Call->arg_size() - 1);
    if (!Number->getType()->isIntegerTy())
      continue;
    BasicBlock *Block = Call->getParent();
    Block->splitBasicBlock(Call);
    Block->getTerminator()->eraseFromParent();
    IRBuilder<> Builder(Block);
    Builder.CreateRet(Builder.CreateZExtOrTrunc(Number, Main->getReturnType()));
    return;
  }
}

static void eraseStatement(Instruction &I) {
  if (!I.use_empty())
    I.replaceAllUsesWith(Constant::getNullValue(I.getType()));
  I.eraseFromParent();
}

static bool isChoice(const Instruction &I) {
  return isa<BranchInst>(I) && cast<BranchInst>(I).isConditional();
}

/// Never closes the way out of a loop, since waiting for a program that does not end is slow.
template <bool Taken> static void decide(Instruction &I) {
  const DominatorTree Dominators(*I.getFunction());
  const LoopInfo Loops(Dominators);
  bool Way = Taken;
  if (const Loop *Around = Loops.getLoopFor(I.getParent());
      Around && Around->isLoopExiting(I.getParent())) {
    if (Taken)
      return;
    Way = !Around->contains(I.getSuccessor(0));
  }
  // The clean-up removes what this makes unreachable, which may hold the next branch.
  BasicBlock *Block = I.getParent();
  I.getSuccessor(Way ? 1 : 0)->removePredecessor(Block, /*KeepOneInputPHIs=*/true);
  IRBuilder<>(&I).CreateBr(I.getSuccessor(Way ? 0 : 1));
  I.eraseFromParent();
}

ArrayRef<InstructionEdit> statementEdits() {
  static constexpr auto Edits = std::to_array<InstructionEdit>(
      {{[](const Instruction &I) { return isa<CallInst>(I) && !isa<IntrinsicInst>(I); },
        eraseStatement},
       {[](const Instruction &I) { return isa<StoreInst, IntrinsicInst>(I) || I.isVolatile(); },
        eraseStatement},
       {[](const Instruction &I) { return isa<InvokeInst>(I); },
        [](Instruction &I) { changeToCall(cast<InvokeInst>(&I)); }},
       {isChoice, decide<false>},
       {isChoice, decide<true>}});
  return Edits;
}

/// What a loop carries round may be what ends it.
static bool isLooseNumber(const Instruction &I) {
  return I.getType()->isIntegerTy() && none_of(I.users(), IsaPred<PHINode>);
}

static bool endsCalculation(const Instruction &I) {
  return isLooseNumber(I) && any_of(I.users(), IsaPred<StoreInst, CallBase, GetElementPtrInst>);
}

static bool isArithmetic(const Instruction &I) {
  return isa<BinaryOperator>(I) && isLooseNumber(I);
}

template <unsigned Operand> static void bypass(Instruction &I) {
  I.replaceAllUsesWith(I.getOperand(Operand));
}

static bool isPromotableSlot(const Instruction &I) {
  return isa<AllocaInst>(I) && isAllocaPromotable(cast<AllocaInst>(&I));
}

/// A fault that `mem2reg` hides may need only some of the slots.
static void promoteSlot(Instruction &I) {
  DominatorTree Dominators(*I.getFunction());
  PromoteMemToReg({cast<AllocaInst>(&I)}, Dominators);
}

ArrayRef<InstructionEdit> valueEdits() {
  static constexpr auto Edits = std::to_array<InstructionEdit>(
      {{endsCalculation,
        [](Instruction &I) { I.replaceAllUsesWith(ConstantInt::get(I.getType(), 1)); }},
       {isArithmetic, bypass<0>},
       {isArithmetic, bypass<1>},
       {isPromotableSlot, promoteSlot}});
  return Edits;
}

} // namespace rmstruct
