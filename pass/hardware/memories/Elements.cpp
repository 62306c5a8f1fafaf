//===- Elements.cpp - Make each access one of a whole element -------------===//

#include "hardware/memories/Elements.h"

#include "hardware/memories/BlockCalls.h"
#include "hardware/memories/Choices.h"
#include "hardware/memories/Indexing.h"
#include "hardware/widths/Aggregation.h"
#include "hardware/widths/Wiring.h"
#include "support/LLVMCompat.h"
#include "support/Loops.h"
#include "support/Types.h"

#include "llvm/IR/InstIterator.h"

#include <numeric>

using namespace llvm;

namespace rmstruct {
namespace {

/// How many of the last subscripts of \p Own are to become a position in the bits of one word. One
/// that leaves its row is harmless in an address, but not there.
size_t numBitSubscripts(const Kernel &K, const Memory *Own) {
  if (!Own || Own->Carried)
    return 0;
  const size_t Rank = dimensionsOf(Own->Type).size();
  return requestFor(K.Opts, *Own) ? Rank - std::min<size_t>(Rank, Own->OuterRank)
                                  : Own->Code.WordRank;
}

/// The accesses of one instruction in one memory.
class Cutting {
public:
  Cutting(Instruction &I, BytePlace Place, Subscripter &Subscripts, size_t NumExact)
      : I(I), NumExact(NumExact), DL(I.getDataLayout()), Builder(&I), At(std::move(Place)),
        Subscripts(Subscripts), Whole(memoryTypeOf(At.Root)), Element(stripArrays(Whole)),
        Size(DL.getTypeAllocSize(Element)), Index(DL.getIndexType(At.Root->getType())),
        Alignment(
            commonAlignment(At.Root->getPointerAlignment(DL), Whole->isArrayTy() ? Size : 0)) {}

  void rewriteArgument(Use &Argument) {
    if (At.Bytes.divisor() % Size == 0 && Whole->isArrayTy())
      Argument.set(locate(0).first);
  }

  void rewriteAccess() {
    Type *Accessed = getLoadStoreType(&I);
    const Align Claimed = std::min(getLoadStoreAlignment(&I), At.Root->getPointerAlignment(DL));
    const uint64_t Step =
        std::lcm(std::gcd(At.Bytes.divisor(), Size), std::gcd(Claimed.value(), Size));
    const bool IsCuttable = !I.isVolatile() && !I.isAtomic() && isPlainBits(Accessed) &&
                            isPlainBits(Element) && DL.getTypeSizeInBits(Element) == 8 * Size;
    if (Step == Size && (Accessed == Element || !IsCuttable)) {
      I.setOperand(isa<StoreInst>(I), locate(0).first);
      if (!I.isAtomic())
        setLoadStoreAlignment(&I, Alignment);
    } else if (IsCuttable) {
      cut(Accessed, Step);
    }
  }

private:
  static bool isPlainBits(Type *T) {
    return (T->isIntOrIntVectorTy() || T->isFPOrFPVectorTy()) && !T->isScalableTy();
  }

  bool stepsByElements() const { return LinearSum{0, At.Bytes.Terms}.divisor() % Size == 0; }

  /// The address of the element that holds the byte \p Moved from the place, and its offset in it.
  std::pair<Value *, Value *> locate(int64_t Moved) {
    LinearSum Bytes = At.Bytes;
    Bytes.Constant = static_cast<int64_t>(static_cast<uint64_t>(Bytes.Constant) + Moved);
    const auto Unit = static_cast<int64_t>(Size);
    LinearSum Flat;
    Value *Within = nullptr;
    if (stepsByElements()) {
      Within = ConstantInt::get(Index, mod(Bytes.Constant, Unit));
      Flat.Constant = divideFloorSigned(Bytes.Constant, Unit);
      for (auto [Term, Factor] : Bytes.Terms)
        Flat.add(Term, Factor / Unit, Index, false);
    } else {
      Value *Total = Bytes.emit(Builder, Index);
      Within = Builder.CreateURem(Total, ConstantInt::get(Index, Size));
      Flat.add(Builder.CreateUDiv(Total, ConstantInt::get(Index, Size)), 1, Index, false);
    }
    return {elementAt(Builder, Whole, At.Root,
                      Subscripts.split(Builder, Index, Flat, dimensionsOf(Whole), NumExact, &At)),
            Within};
  }

  /// \p Step divides the offset.
  void cut(Type *Accessed, uint64_t Step) {
    const uint64_t Width = DL.getTypeStoreSize(Accessed);
    Type *Bits = Builder.getIntNTy(8 * Width);
    auto *Store = dyn_cast<StoreInst>(&I);
    Value *All = Store ? Builder.CreateZExt(bitsOf(Builder, Store->getValueOperand()), Bits)
                       : Constant::getNullValue(Bits);
    for (uint64_t Done = 0, Length = 0; Done < Width; Done += Length) {
      auto [Address, Within] = locate(static_cast<int64_t>(Done));
      const auto *Fixed = dyn_cast<ConstantInt>(Within);
      Length = std::min(Width - Done, Fixed ? Size - Fixed->getZExtValue() : Step);
      if (Length == Size)
        Within = ConstantInt::get(Index, 0);
      else if (DL.isBigEndian())
        Within = Builder.CreateSub(ConstantInt::get(Index, Size - Length), Within);
      Value *Low = Builder.CreateShl(Within, 3);
      const uint64_t Position = 8 * (DL.isBigEndian() ? Width - Done - Length : Done);
      Type *Part = Builder.getIntNTy(8 * Length);
      auto Load = [&, Address = Address] {
        return bitsOf(Builder, Builder.CreateAlignedLoad(Element, Address, Alignment));
      };
      if (!Store) {
        All = insertBits(Builder, All, Position, extractBits(Builder, Load(), Low, Part));
        continue;
      }
      Value *New = extractBits(Builder, All, Position, Part);
      New = Length == Size ? New : insertBits(Builder, Load(), Low, New);
      Builder.CreateAlignedStore(Builder.CreateBitCast(New, Element), Address, Alignment);
    }
    if (!Store)
      I.replaceAllUsesWith(extractBits(Builder, All, uint64_t(0), Accessed));
    I.eraseFromParent();
  }

  Instruction &I;
  const size_t NumExact;
  const DataLayout &DL;
  IRBuilder<> Builder;
  const BytePlace At;
  Subscripter &Subscripts;
  Type *Whole;
  Type *Element;
  const uint64_t Size;
  Type *Index;
  const Align Alignment;
};

} // namespace

void accessByElement(Kernel &K, Function &F) {
  lowerBlockCalls(K, F);
  resolveChoices(K, F);
  {
    Subscripter Subscripts(F, K.FlatIndices, K.Opts.AssumeSubscripts);
    // The address is that of an argument if nothing is accessed.
    auto Rewrite = [&](Instruction &I, Use &Address, Type *Accessed) {
      if (!Address->getType()->isPointerTy())
        return;
      BytePlace At = bytePlaceOf(Address, K.DL);
      Type *Whole = memoryTypeOf(At.Root);
      if (!Whole)
        return;
      const size_t NumExact = Accessed ? numBitSubscripts(K, K.Known.find(At.Root)) : 0;
      if (subscriptsIn(Address) && NumExact == 0 && (!Accessed || Accessed == stripArrays(Whole)))
        return;
      Cutting Access(I, std::move(At), Subscripts, NumExact);
      Accessed ? Access.rewriteAccess() : Access.rewriteArgument(Address);
    };
    for (Instruction &I : make_early_inc_range(instructions(F)))
      if (auto *Call = dyn_cast<CallBase>(&I)) {
        for (Use &Argument : Call->args())
          if (!memoryTypeOf(Argument))
            Rewrite(I, Argument, nullptr);
      } else if (isa<LoadInst, StoreInst>(I)) {
        Rewrite(I, I.getOperandUse(isa<StoreInst>(I)), getLoadStoreType(&I));
      }
  }
  K.run("adce", F);
}

} // namespace rmstruct
