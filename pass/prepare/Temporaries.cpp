//===- Temporaries.cpp - The slots through which clang coerces a struct ---===//

#include "prepare/Temporaries.h"

#include "layout/TypeShapes.h"
#include "prepare/Aggregates.h"
#include "support/SourceNames.h"
#include "support/Types.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace rmstruct {
namespace {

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

  /// Its two words are of no use to a debugger, and in registers they can be followed.
  bool isMemberPointer() const {
    const DIVariable *Source = sourceVariableOf(Slot);
    const DIType *Type = Source ? stripQualifiers(Source->getType()) : nullptr;
    return Type && Type->getTag() == dwarf::DW_TAG_ptr_to_member_type;
  }

  bool isCandidate() {
    Type *Whole = Slot.getAllocatedType();
    auto *Struct = dyn_cast<StructType>(stripArrays(Whole));
    if (!Slot.isStaticAlloca() || Slot.isArrayAllocation() || (Struct && !Struct->isLiteral()) ||
        Whole->isScalableTy() || (Whole->isAggregateType() && !isSmallAggregate(Whole)) ||
        DL.getTypeAllocSize(Whole) > MaxBytes ||
        (Whole->isAggregateType() && Slot.isUsedByMetadata() && !isMemberPointer()))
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

} // namespace

void forwardTemporary(AllocaInst &Slot) { Temporary(Slot).forward(); }

} // namespace rmstruct
