//===- Normalise.cpp - Bring a function into the form the analysis reads --===//

#include "prepare/Normalise.h"

#include "prepare/Aggregates.h"
#include "prepare/LargeValues.h"
#include "prepare/Prototypes.h"
#include "prepare/Subscripts.h"
#include "prepare/Temporaries.h"
#include "support/AddressSpaces.h"
#include "support/LLVMCompat.h"
#include "support/Types.h"

#include "llvm/IR/AttributeMask.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

using namespace llvm;

namespace rmstruct {
namespace {

constexpr unsigned MaxChainLength = 16;

/// Those at the start of the entry block, where `normaliseBody` gathers the static ones.
SmallVector<AllocaInst *, 16> slotsOf(Function &F) {
  SmallVector<AllocaInst *, 16> Slots;
  for (auto I = F.getEntryBlock().begin(); isa<AllocaInst>(I); ++I)
    Slots.push_back(cast<AllocaInst>(I));
  return Slots;
}

/// Clang reaches a local through a generic pointer where the stack has an address space of its own.
void useSlotsDirectly(Function &F) {
  for (AllocaInst *Slot : slotsOf(F))
    for (User *U : make_early_inc_range(Slot->users())) {
      auto *Cast = dyn_cast<AddrSpaceCastInst>(U);
      if (!Cast || !isOrdinaryPointer(Cast->getType(), F.getDataLayout()))
        continue;
      for (Use &Address : make_early_inc_range(Cast->uses()))
        if (isa<LoadInst>(Address.getUser()) ||
            (isa<StoreInst>(Address.getUser()) && Address.getOperandNo() == 1))
          Address.set(Slot);
      if (Cast->use_empty())
        Cast->eraseFromParent();
    }
}

void promoteScalars(Function &F, std::optional<DominatorTree> &Tree) {
  SmallVector<AllocaInst *, 16> Slots = slotsOf(F);
  erase_if(Slots, [](AllocaInst *Slot) {
    return Slot->getAllocatedType()->isAggregateType() || Slot->isArrayAllocation() ||
           !isAllocaPromotable(Slot);
  });
  if (Slots.empty())
    return;
  if (!Tree)
    Tree.emplace(F);
  PromoteMemToReg(Slots, *Tree);
}

/// A `byval` copy is made before the call. Once the callee makes it, it reads the caller's memory,
/// which any other parameter may point to.
AttributeList allowingCopies(AttributeList Attributes, unsigned NumParameters,
                             LLVMContext &Context) {
  auto IsCopied = [&](unsigned Index) {
    Type *Whole = Attributes.getParamByValType(Index);
    return Whole && holdsStruct(Whole);
  };
  if (!Attributes.hasAttrSomewhere(Attribute::ByVal) || none_of(seq(NumParameters), IsCopied))
    return Attributes;
  for (unsigned Index : seq(NumParameters)) {
    AttributeMask Untrue;
    Untrue.addAttribute(Attribute::NoAlias).addAttribute(Attribute::Initializes);
    if (IsCopied(Index))
      Untrue.addAttribute(Attribute::ReadNone).addAttribute(Attribute::WriteOnly);
    Attributes = Attributes.removeParamAttributes(Context, Index, Untrue);
  }
  if (!Attributes.hasFnAttr(Attribute::Memory))
    return Attributes;
  const MemoryEffects Effects =
      Attributes.getMemoryEffects() | MemoryEffects::argMemOnly(ModRefInfo::Ref);
  return Attributes.addFnAttribute(Context, Attribute::getWithMemoryEffects(Context, Effects));
}

void copyByValue(Argument &Param) {
  Function &F = *Param.getParent();
  const DataLayout &DL = F.getDataLayout();
  Type *Whole = Param.getParamByValType();
  IRBuilder<> Builder(&*F.getEntryBlock().begin());
  AllocaInst *Copy = Builder.CreateAlloca(Whole, Param.getType()->getPointerAddressSpace());
  Copy->setAlignment(std::max(Copy->getAlign(), Param.getParamAlign().valueOrOne()));
  Copy->takeName(&Param);
  if (Copy->hasName())
    Param.setName(Copy->getName() + ".byval");
  Param.replaceAllUsesWith(Copy);
  Builder.SetInsertPointPastAllocas(&F);
  Builder.CreateMemCpy(Copy, Copy->getAlign(), &Param, Align(1), DL.getTypeAllocSize(Whole));
  // `tail` promises that the callee does not see this frame.
  for (Instruction &I : instructions(F))
    if (auto *Call = dyn_cast<CallInst>(&I); Call && Call->isTailCall())
      Call->setTailCall(false);
}

/// The C++ run time only hands the object back to its destructor, so it need not have it.
void bindDestructor(CallInst &Registration) {
  auto *Destructor = dyn_cast<Function>(Registration.getArgOperand(0));
  auto *Object = dyn_cast<GlobalVariable>(Registration.getArgOperand(1));
  if (!Destructor || !Object || Destructor->isDeclaration() || Destructor->arg_size() != 1 ||
      Destructor->getArg(0)->getType() != Object->getType() ||
      !Destructor->getReturnType()->isVoidTy() || !holdsStruct(Object->getValueType()))
    return;
  Function *Bound = Function::Create(Destructor->getFunctionType(), GlobalValue::InternalLinkage,
                                     Destructor->getAddressSpace(), "destroy." + Object->getName(),
                                     Object->getParent());
  Bound->setCallingConv(Destructor->getCallingConv());
  IRBuilder<> Builder(BasicBlock::Create(Bound->getContext(), "entry", Bound));
  Builder.CreateCall(Destructor, Object)->setCallingConv(Destructor->getCallingConv());
  Builder.CreateRetVoid();
  Registration.setArgOperand(0, Bound);
  Registration.setArgOperand(1, Constant::getNullValue(Object->getType()));
  Registration.setAttributes({});
}

void bindDestructors(Module &M) {
  if (Function *Register = M.getFunction("__cxa_atexit"); Register && Register->isDeclaration())
    for (User *U : Register->users())
      if (auto *Call = dyn_cast<CallInst>(U);
          Call && Call->getCalledFunction() == Register && Call->arg_size() == 3)
        bindDestructor(*Call);
}

/// Pieces inherit only the markers of their whole variable, and would be dead where one that
/// starts a lifetime was lost. Without any marker, a slot lives as long as its function.
void dropUnreliableMarkers(Module &M) {
  SmallPtrSet<Function *, 4> Affected;
  for (Function &Declared : M)
    if (isLifetimeIntrinsic(Declared.getIntrinsicID()))
      for (User *U : Declared.users())
        if (auto *Marker = dyn_cast<LifetimeIntrinsic>(U); Marker && isPartial(*Marker))
          Affected.insert(Marker->getFunction());
  for (Function *F : Affected)
    for (Instruction &I : make_early_inc_range(instructions(*F)))
      if (I.isLifetimeStartOrEnd())
        I.eraseFromParent();
}

/// Each address is read as a base and all the steps from there, so a long chain of run-time steps
/// gets a new base now and then.
void cutLongChains(Function &F) {
  DenseMap<const Value *, unsigned> Lengths;
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    auto *GEP = dyn_cast<GetElementPtrInst>(&I);
    if (!GEP)
      continue;
    const unsigned Length =
        Lengths.lookup(GEP->getPointerOperand()) + !GEP->hasAllConstantIndices();
    if (Length <= MaxChainLength) {
      Lengths[GEP] = Length;
      continue;
    }
    Value *Base = IRBuilder<>(GEP->getNextNode()).CreateFreeze(GEP);
    GEP->replaceUsesWithIf(Base, [&](Use &U) { return U.getUser() != Base; });
  }
}

void moveScalarsToRegisters(Function &F) {
  if (F.getDataLayout().getAllocaAddrSpace() != 0 || isSPIR(*F.getParent()))
    useSlotsDirectly(F);
  std::optional<DominatorTree> Tree;
  promoteScalars(F, Tree);
  for (AllocaInst *Slot : slotsOf(F))
    forwardTemporary(*Slot);
  promoteScalars(F, Tree);
}

void normaliseBody(Function &F, bool HasAggregates) {
  if (&F.front() != &F.back())
    EliminateUnreachableBlocks(F);
  separateInvokeResults(F);
  const bool MustKeepFrame = F.hasFnAttribute(Attribute::Naked) || any_of(F, [](BasicBlock &Block) {
                               return Block.getTerminatingMustTailCall();
                             });
  for (Argument &Param : F.args())
    if (Param.hasByValAttr() && holdsStruct(Param.getParamByValType()) && !MustKeepFrame)
      copyByValue(Param);
  F.setAttributes(allowingCopies(F.getAttributes(), F.arg_size(), F.getContext()));
  bool ReturnsTwice = false;
  bool IsInCode = false;
  size_t RunTimeSteps = 0;
  // Static slots then stay in the entry block, wherever that is split.
  const BasicBlock::iterator Code = F.getEntryBlock().getFirstNonPHIOrDbgOrAlloca();
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    if (auto *Call = dyn_cast<CallBase>(&I)) {
      Call->setAttributes(allowingCopies(Call->getAttributes(), Call->arg_size(), F.getContext()));
      ReturnsTwice |= Call->hasFnAttr(Attribute::ReturnsTwice);
    } else if (auto *GEP = dyn_cast<GetElementPtrInst>(&I)) {
      RunTimeSteps += GEP->getNumIndices() == 1 && !GEP->hasAllConstantIndices();
    } else if (auto *Slot = dyn_cast<AllocaInst>(&I); Slot && IsInCode && Slot->isStaticAlloca()) {
      Slot->moveBefore(F.getEntryBlock(), Code);
    }
    IsInCode |= &I == &*Code;
  }
  if (HasAggregates)
    scalariseAggregates(F);
  // After `longjmp`, a slot has its latest value and a register may not.
  if (!ReturnsTwice)
    moveScalarsToRegisters(F);
  if (RunTimeSteps > MaxChainLength)
    cutLongChains(F);
}

} // namespace

void separateInvokeResults(Function &F) {
  for (BasicBlock &Block : F)
    if (auto *Invoke = dyn_cast<InvokeInst>(Block.getTerminator());
        Invoke && !Invoke->getType()->isVoidTy()) {
      if (Invoke->getNormalDest()->getSinglePredecessor())
        FoldSingleEntryPHINodes(Invoke->getNormalDest());
      else
        SplitCriticalEdge(Invoke, 0);
    }
}

Error normalise(Module &M, function_ref<void(Function &)> Done) {
  mendPrototypes(M);
  bindDestructors(M);
  dropUnreliableMarkers(M);
  // All steps visit one function before the next, while it is in the cache.
  for (Function &F : M) {
    if (!F.isDeclaration())
      judgeSubscripts(F);
    const bool HasAggregates = hasAggregateValues(F);
    if (HasAggregates)
      if (Error Failure = keepLargeValuesInMemory(F))
        return Failure;
    if (!F.isDeclaration())
      normaliseBody(F, HasAggregates);
    Done(F);
  }
  return Error::success();
}

} // namespace rmstruct
