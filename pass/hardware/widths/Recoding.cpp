//===- Recoding.cpp - Give the values of memories other bits --------------===//

#include "hardware/widths/Recoding.h"

#include "hardware/widths/Wiring.h"
#include "support/Loops.h"
#include "support/Types.h"

#include "llvm/Analysis/ValueTracking.h"

using namespace llvm;

namespace rmstruct {
namespace {

Constant *initialiserOf(const Memory &Own) {
  auto *Global = dyn_cast<GlobalVariable>(Own.Storage);
  return Global && Global->hasInitializer() ? Global->getInitializer() : nullptr;
}

Value *load(IRBuilderBase &Builder, const Memory &From, ArrayRef<Value *> Indices,
            bool IsVolatile) {
  return Builder.CreateAlignedLoad(stripArrays(From.Type),
                                   elementAt(Builder, From.Type, From.Storage, Indices),
                                   From.elementAlignment(), IsVolatile);
}

void store(IRBuilderBase &Builder, const Memory &To, ArrayRef<Value *> Indices, Value *New,
           bool IsVolatile) {
  Builder.CreateAlignedStore(New, elementAt(Builder, To.Type, To.Storage, Indices),
                             To.elementAlignment(), IsVolatile);
}

/// Whether both are computed in the same way from the same values.
bool isSameAddress(Value *Left, Value *Right, unsigned Depth = 0) {
  if (Left == Right)
    return true;
  auto *First = dyn_cast<Instruction>(Left);
  auto *Second = dyn_cast<Instruction>(Right);
  return First && Second && Depth < MaxAnalysisRecursionDepth &&
         isa<GetElementPtrInst, BinaryOperator, CastInst>(First) &&
         First->isSameOperationAs(Second) &&
         all_of(
             seq(First->getNumOperands()),
             [&](unsigned Number) {
               return isSameAddress(First->getOperand(Number), Second->getOperand(Number),
                                    Depth + 1);
             });
}

/// Every store sets the \p Spare bits of a port, but for two kinds: one that writes back those that
/// the element had, as for a bit-field, and the assignment of a struct, which gives them no value.
bool setsSpareBits(const Kernel &K, const Memory &Own, ArrayRef<ElementAccess> Accesses,
                   const APInt &Spare) {
  if (!Own.Port || Own.Port->IsByValue)
    return false;
  BitOrigins Origins(K.DL);
  return any_of(Accesses, [&](const ElementAccess &Access) {
    auto *Store = dyn_cast<StoreInst>(Access.At);
    if (!Store || !K.isInside(*Store, Own) || K.Assignments.contains(*Store))
      return false;
    auto *Load = dyn_cast_or_null<LoadInst>(Origins.sourceOf(Store->getValueOperand(), Spare));
    return !Load || !isSameAddress(Load->getPointerOperand(), Store->getPointerOperand());
  });
}

} // namespace

Constant *zipConstants(Type *Type, ArrayRef<Constant *> Sources,
                       function_ref<Value *(ArrayRef<Constant *>)> Make) {
  if (all_of(Sources, [](Constant *C) { return C->isNullValue() || isa<UndefValue>(C); }))
    return Constant::getNullValue(Type);
  if (!Type->isArrayTy())
    return cast<Constant>(Make(Sources));
  SmallVector<Constant *, 0> Elements;
  for (const unsigned Index : seq<unsigned>(Type->getArrayNumElements()))
    Elements.push_back(zipConstants(
        Type->getArrayElementType(),
        to_vector(map_range(Sources, [&](Constant *C) { return C->getAggregateElement(Index); })),
        Make));
  return ConstantArray::get(cast<ArrayType>(Type), Elements);
}

void listElements(Constant *Array, SmallVectorImpl<Constant *> &Elements) {
  if (!Array->getType()->isArrayTy())
    return Elements.push_back(isa<UndefValue>(Array) ? Constant::getNullValue(Array->getType())
                                                     : Array);
  for (const unsigned Index : seq<unsigned>(Array->getType()->getArrayNumElements()))
    listElements(Array->getAggregateElement(Index), Elements);
}

bool allElements(Constant *Array, function_ref<bool(Constant *)> Holds) {
  if (Array->isNullValue() || isa<UndefValue>(Array))
    return true;
  if (!Array->getType()->isArrayTy())
    return Holds(Array);
  return all_of(seq<unsigned>(Array->getType()->getArrayNumElements()), [&](unsigned Index) {
    return allElements(Array->getAggregateElement(Index), Holds);
  });
}

std::optional<std::vector<ElementAccess>> changeableAccesses(const Memory &Own) {
  auto *Global = Own.Is == Memory::Role::Own ? dyn_cast<GlobalVariable>(Own.Storage) : nullptr;
  if (is_contained(dimensionsOf(Own.Type), 0) || Own.Carried || Own.Passed ||
      (Global &&
       (!Global->hasLocalLinkage() || !Global->hasUniqueInitializer() || Global->hasSection() ||
        !allElements(Global->getInitializer(), IsaPred<ConstantInt, ConstantFP>))))
    return std::nullopt;
  return accessesOf(*Own.Storage);
}

void splitMemory(Kernel &K, Memory &Old) {
  const std::vector<ElementAccess> Accesses = *accessesOf(*Old.Storage);
  auto *Whole = cast<IntegerType>(stripArrays(Old.Type));
  IRBuilder<> Builder(K.M.getContext());
  SmallVector<Memory *, 8> Parts;
  auto AddPart = [&](Type *Scalar, const std::string &Path) {
    Parts.push_back(&K.Known.derive(Old, arrayOf(dimensionsOf(Old.Type), Scalar),
                                    {Encoding::Kind::Exact, Old.Code.Path + Path, {}}));
    Parts.back()->Position += Parts.size();
  };
  APInt Spare = Whole->getMask();
  for (const Wire &Own : Old.Code.Wires) {
    AddPart(Builder.getIntNTy(Own.Width), Own.Path);
    Parts.back()->Code.IsSigned = Own.IsSigned;
    Parts.back()->Start += Own.Low;
    Spare &= ~APInt::getBitsSet(Whole->getBitWidth(), Own.Low, Own.Low + Own.Width);
  }
  if (Old.Code.Form == Encoding::Kind::BitFields && !Spare.isZero()) {
    AddPart(Whole, Old.Code.Wires.back().Path + ".spare");
    Parts.back()->Spare = Spare;
    Parts.back()->IsOverwritten = setsSpareBits(K, Old, Accesses, Spare);
  }

  BitOrigins Origins(K.DL);
  auto PartOf = [&](Value *All, size_t Number) {
    return Parts[Number]->Spare ? Builder.CreateAnd(All, Spare)
                                : Origins.extract(Builder, All, Old.Code.Wires[Number].Low,
                                                  Old.Code.Wires[Number].Width);
  };
  if (Constant *Initial = initialiserOf(Old))
    for (const size_t Number : seq(Parts.size()))
      cast<GlobalVariable>(Parts[Number]->Storage)
          ->setInitializer(
              zipConstants(Parts[Number]->Type, Initial,
                           [&](ArrayRef<Constant *> All) { return PartOf(All.front(), Number); }));
  // Loads go first, so that a store can see which parts it only writes back.
  for (const ElementAccess &Access : Accesses) {
    Instruction *At = Access.At;
    if (!isa<LoadInst>(At))
      continue;
    Builder.SetInsertPoint(At);
    Value *All = Constant::getNullValue(Whole);
    for (auto [Number, Part] : enumerate(Parts)) {
      Value *Read = load(Builder, *Part, Access.indices(), At->isVolatile());
      Read = Builder.CreateIntCast(Read, Whole, Old.Code.Form == Encoding::Kind::Signed);
      if (Part->Spare)
        Read = Builder.CreateAnd(Read, Spare);
      else if (Old.Code.Wires[Number].Low > 0)
        Read = Builder.CreateShl(Read, Old.Code.Wires[Number].Low);
      All = Number == 0 ? Read : Builder.CreateOr(All, Read);
    }
    At->replaceAllUsesWith(All);
  }
  for (const ElementAccess &Access : Accesses) {
    Instruction *At = Access.At;
    Builder.SetInsertPoint(At);
    if (auto *Store = dyn_cast<StoreInst>(At))
      for (auto [Number, Part] : enumerate(Parts))
        store(Builder, *Part, Access.indices(), PartOf(Store->getValueOperand(), Number),
              At->isVolatile());
  }
  for (const ElementAccess &Access : Accesses)
    Access.At->eraseFromParent();
  K.Known.retire(Old);
}

Memory &joinMemories(Kernel &K, ArrayRef<Member> Members, unsigned Rank, unsigned Width,
                     Encoding Code) {
  IRBuilder<> Builder(K.M.getContext());
  Type *Word = Builder.getIntNTy(Width);
  const Memory &First = *Members.front().From;
  Memory &New = K.Known.derive(
      First, arrayOf(ArrayRef(dimensionsOf(First.Type)).take_front(Rank), Word), std::move(Code));
  New.Spare.reset();
  if (initialiserOf(First)) {
    auto *Global = cast<GlobalVariable>(New.Storage);
    SmallVector<Constant *, 8> Initial;
    for (const Member &Own : Members) {
      Initial.push_back(initialiserOf(*Own.From));
      Global->setConstant(Global->isConstant() &&
                          cast<GlobalVariable>(Own.From->Storage)->isConstant());
    }
    Global->setInitializer(zipConstants(New.Type, Initial, [&](ArrayRef<Constant *> Rows) {
      Value *All = Constant::getNullValue(Word);
      for (auto [Own, Row] : zip_equal(Members, Rows)) {
        SmallVector<Constant *, 8> Scalars;
        listElements(Row, Scalars);
        for (auto [Number, Scalar] : enumerate(Scalars))
          All = insertBits(Builder, All, Own.Low + Number * Own.Step, Scalar);
      }
      return All;
    }));
  }

  for (const Member &Own : Members) {
    Type *Scalar = stripArrays(Own.From->Type);
    const auto Dimensions = dimensionsOf(Own.From->Type);
    const unsigned Room = Own.Room > 0 ? Own.Room : std::abs(Own.Step);
    const std::vector<ElementAccess> Accesses = *accessesOf(*Own.From->Storage);
    for (const ElementAccess &Access : Accesses) {
      Instruction *At = Access.At;
      const SmallVector<Value *, 4> Indices = Access.indices();
      Builder.SetInsertPoint(At);
      Value *Number = Builder.getInt64(0);
      for (auto [Index, Count] : drop_begin(zip_equal(Indices, Dimensions), Rank))
        Number = Builder.CreateAdd(Builder.CreateMul(Number, Builder.getInt64(Count)),
                                   Builder.CreateSExt(Index, Builder.getInt64Ty()));
      Value *Low = Builder.CreateAdd(Builder.CreateMul(Number, Builder.getInt64(Own.Step)),
                                     Builder.getInt64(Own.Low));
      const ArrayRef<Value *> Outer = ArrayRef(Indices).take_front(Rank);
      auto Read = [&] { return load(Builder, New, Outer, At->isVolatile()); };
      if (auto *Store = dyn_cast<StoreInst>(At)) {
        Value *Part = Store->getValueOperand();
        // A field that is never read may be poison, and must not spoil the others.
        if (Members.size() > 1 && !isGuaranteedNotToBePoison(Part))
          Part = Builder.CreateFreeze(Part);
        Part = Builder.CreateZExt(bitsOf(Builder, Part), Builder.getIntNTy(Room));
        store(Builder, New, Outer, Room == Width ? Part : insertBits(Builder, Read(), Low, Part),
              At->isVolatile());
      } else {
        At->replaceAllUsesWith(extractBits(Builder, Read(), Low, Scalar));
      }
      At->eraseFromParent();
    }
    K.Known.retire(*Own.From);
  }
  return New;
}

} // namespace rmstruct
