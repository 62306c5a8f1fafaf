//===- Normalise.cpp - Bring a function into the form the analysis reads --===//

#include "prepare/Normalise.h"

#include "prepare/Aggregates.h"
#include "prepare/LargeValues.h"
#include "prepare/Prototypes.h"
#include "prepare/Subscripts.h"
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

/// Clang passes a struct in registers by copying it into a slot of the registers' type:
///
///   memcpy(%coerce, %s, 7)     becomes     %v = load i56, ptr %s
///   %v = load i56, ptr %coerce
///
/// The wide access is then cut against the struct's own fields.
class Temporary {
public:
  explicit Temporary(AllocaInst &Slot) : Slot(Slot), DL(Slot.getDataLayout()) {}

  void forward() {
    if (!isCandidate() || !collect(Slot, 0) || (CopiesIn && CopiesOut && !isWholeWord()) ||
        isReturnedNumber())
      return;
    IRBuilder<> Builder(&Slot);
    for (const Element &E : Elements)
      Parts.push_back(E.Indices.empty() ? &Slot : Builder.CreateAlloca(E.Type));
    for (auto [Operand, Index] : Accesses) {
      Operand->set(Parts[Index]);
      setLoadStoreAlignment(Operand->getUser(), Parts[Index]->getAlign());
    }
    for (MemCpyInst *Copy : Copies)
      expand(*Copy);
    for (Instruction *I : reverse(Leftovers))
      I->eraseFromParent();
    if (Parts.front() != &Slot)
      Slot.eraseFromParent();
  }

private:
  static constexpr uint64_t MaxBytes = 64;

  bool isCandidate() {
    Type *Whole = Slot.getAllocatedType();
    auto *Struct = dyn_cast<StructType>(stripArrays(Whole));
    if (!Slot.isStaticAlloca() || Slot.isArrayAllocation() || (Struct && !Struct->isLiteral()) ||
        Whole->isScalableTy() || (Whole->isAggregateType() && !isSmallAggregate(Whole)) ||
        DL.getTypeAllocSize(Whole) > MaxBytes ||
        (Whole->isAggregateType() && Slot.isUsedByMetadata()))
      return false;
    Elements = elementsOf(Whole, DL);
    return !Elements.empty() &&
           all_of(Elements, [&](const Element &E) { return DL.typeSizeEqualsStoreSize(E.Type); });
  }

  uint64_t sizeOf(const Element &E) const { return DL.getTypeStoreSize(E.Type); }

  bool isWholeWord() const {
    return Elements.size() == 1 &&
           sizeOf(Elements.front()) == DL.getTypeAllocSize(Slot.getAllocatedType());
  }

  /// A struct that fills its register is returned with no temporary. This is a number then, all of
  /// whose bits count, and it must not come to look like the struct that it was copied from.
  bool isReturnedNumber() const {
    return !Slot.getAllocatedType()->isAggregateType() && isWholeWord() &&
           any_of(Accesses, [](const auto &Access) {
             return any_of(Access.first->getUser()->users(), IsaPred<ReturnInst>);
           });
  }

  bool collectCopy(MemCpyInst &Copy, uint64_t At) {
    const auto *Length = dyn_cast<ConstantInt>(Copy.getLength());
    if (At != 0 || !Length || Copy.isVolatile() ||
        Copy.getRawDest()->stripInBoundsOffsets() == Copy.getRawSource()->stripInBoundsOffsets())
      return false;
    const uint64_t End = Length->getLimitedValue();
    const bool IsIn = Copy.getRawDest()->stripInBoundsOffsets() == &Slot;
    ++(IsIn ? CopiesIn : CopiesOut);
    Writes += IsIn;
    Copies.push_back(&Copy);
    return none_of(Elements, [&](const Element &E) {
      return E.Offset < End && End < E.Offset + sizeOf(E) && !E.Type->isIntegerTy();
    });
  }

  bool collect(Value &Pointer, uint64_t At) {
    return all_of(Pointer.uses(), [&](Use &U) {
      auto *I = cast<Instruction>(U.getUser());
      if (auto *Copy = dyn_cast<MemCpyInst>(I))
        return collectCopy(*Copy, At);
      if (auto *GEP = dyn_cast<GetElementPtrInst>(I)) {
        APInt Moved(DL.getIndexTypeSizeInBits(GEP->getType()), 0);
        Leftovers.push_back(I);
        return GEP->isInBounds() && GEP->accumulateConstantOffset(DL, Moved) &&
               collect(*GEP, At + Moved.getLimitedValue(MaxBytes));
      }
      if (I->isLifetimeStartOrEnd()) {
        Leftovers.push_back(I);
        return true;
      }
      const bool IsStore = isa<StoreInst>(I) && U.getOperandNo() == 1;
      if ((!IsStore && !isa<LoadInst>(I)) || I->isVolatile() || I->isAtomic())
        return false;
      const auto *Found = find_if(Elements, [&](const Element &E) {
        return E.Offset == At && E.Type == getLoadStoreType(I);
      });
      Writes += IsStore;
      Accesses.emplace_back(&U, Found - Elements.begin());
      return Found != Elements.end();
    });
  }

  void expand(MemCpyInst &Copy) {
    const bool IsIn = Copy.getRawDest()->stripInBoundsOffsets() == &Slot;
    Value *Other = IsIn ? Copy.getRawSource() : Copy.getRawDest();
    const Align OtherAlign = (IsIn ? Copy.getSourceAlign() : Copy.getDestAlign()).valueOrOne();
    const uint64_t End = cast<ConstantInt>(Copy.getLength())->getLimitedValue();
    IRBuilder<> Builder(&Copy);
    for (auto [E, Home] : zip_equal(Elements, Parts)) {
      if (E.Offset >= End)
        break;
      const uint64_t Bytes = std::min(sizeOf(E), End - E.Offset);
      Type *Part = Bytes == sizeOf(E) ? E.Type : Builder.getIntNTy(Bytes * 8);
      const uint64_t Shift = DL.isBigEndian() ? (sizeOf(E) - Bytes) * 8 : 0;
      Value *Address =
          E.Offset ? Builder.CreateConstGEP1_64(Builder.getInt8Ty(), Other, E.Offset) : Other;
      const Align Alignment = commonAlignment(OtherAlign, E.Offset);
      if (!IsIn) {
        Value *Held = Builder.CreateLoad(E.Type, Home);
        Held = Shift ? Builder.CreateLShr(Held, Shift) : Held;
        Builder.CreateAlignedStore(Builder.CreateTrunc(Held, Part), Address, Alignment);
        continue;
      }
      Value *Read = Builder.CreateZExt(Builder.CreateAlignedLoad(Part, Address, Alignment), E.Type);
      Read = Shift ? Builder.CreateShl(Read, Shift) : Read;
      if (Part != E.Type && Writes > 1)
        Read = Builder.CreateOr(
            Read, Builder.CreateAnd(Builder.CreateFreeze(Builder.CreateLoad(E.Type, Home)),
                                    ~APInt::getBitsSet(sizeOf(E) * 8, Shift, Shift + Bytes * 8)));
      Builder.CreateStore(Read, Home);
    }
    Copy.eraseFromParent();
  }

  AllocaInst &Slot;
  const DataLayout &DL;
  SmallVector<Element, 1> Elements;
  SmallVector<AllocaInst *, 2> Parts;
  SmallVector<std::pair<Use *, size_t>, 4> Accesses;
  SmallVector<MemCpyInst *, 2> Copies;
  SmallVector<Instruction *, 4> Leftovers;
  unsigned CopiesIn = 0;
  unsigned CopiesOut = 0;
  unsigned Writes = 0;
};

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
    Temporary(*Slot).forward();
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
