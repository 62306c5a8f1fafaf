//===- BlockCalls.cpp - Turn block copies and fills into loops ------------===//
//
// LLVM's own lowering moves bytes, and knows neither elements nor rows.
//
//===----------------------------------------------------------------------===//

#include "hardware/memories/BlockCalls.h"

#include "hardware/memories/Indexing.h"
#include "rewrite/Draft.h"
#include "support/Loops.h"
#include "support/Types.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

#include <numeric>

using namespace llvm;

namespace rmstruct {
namespace {

constexpr uint64_t MaxBlockWords = 64;
constexpr uint64_t MaxTemporaryBytes = 16;

class BlockLowering {
public:
  BlockLowering(Kernel &K, MemIntrinsic &Block)
      : K(K), Block(Block), Copy(dyn_cast<MemTransferInst>(&Block)), Builder(&Block),
        Index(K.DL.getIndexType(Block.getRawDest()->getType())) {}

  void run() {
    LinearSum Length;
    Length.add(Builder.CreateZExtOrTrunc(Block.getLength(), Index), 1, Index, true);
    if (Length.divisor() == 0)
      return;
    chooseElement(Length.divisor());
    Value *Count = Length.emit(Builder, Index, Size);
    if (Length.Terms.empty() && !isa<MemMoveInst>(Block))
      return emitRows(cast<ConstantInt>(Count)->getZExtValue());
    Value *Backwards =
        isa<MemMoveInst>(Block) && Copy->getRawSource()->getType() == Block.getRawDest()->getType()
            ? Builder.CreateICmpULT(Copy->getRawSource(), Block.getRawDest())
            : nullptr;
    emitIf(Builder, Builder.CreateIsNotNull(Count), [&] {
      emitLoop(Builder, Count, [&](Value *Turn) {
        if (Backwards)
          Turn = Builder.CreateSelect(Backwards, Builder.CreateAdd(Count, Builder.CreateNot(Turn)),
                                      Turn);
        move({0}, Turn);
      });
    });
  }

private:
  const Value *memoryBehind(Value *Pointer) const {
    SmallVector<const Value *, 2> Roots;
    getUnderlyingObjects(Pointer, Roots, nullptr, 0);
    const auto *Found = find_if(Roots, memoryTypeOf);
    return Found == Roots.end() ? nullptr : *Found;
  }

  void chooseElement(uint64_t Divisor) {
    const Value *Target = memoryBehind(Block.getRawDest());
    const Value *Source = Copy ? memoryBehind(Copy->getRawSource()) : nullptr;
    const Value *Lead = Target ? Target : Source;
    Element = Lead ? stripArrays(memoryTypeOf(Lead)) : Builder.getInt8Ty();
    Size = std::gcd<uint64_t, uint64_t>(Divisor, K.DL.getTypeAllocSize(Element));
    const bool IsAlike = Copy ? Target && Source && stripArrays(memoryTypeOf(Source)) == Element
                              : Block.getArgOperand(1) == Builder.getInt8(0);
    // The bytes beside the bits of an odd integer may be those of another type.
    if (Size != K.DL.getTypeAllocSize(Element) || !IsAlike ||
        (Element->isIntegerTy() && Element->getIntegerBitWidth() != 8 * Size))
      Element = Builder.getIntNTy(8 * Size);
    if (Lead && Size == K.DL.getTypeAllocSize(stripArrays(memoryTypeOf(Lead))))
      Rows = dimensionsOf(memoryTypeOf(Lead));
    for (const Value *Side : {Target, Source}) {
      const Memory *Own = Side ? K.Known.find(Side) : nullptr;
      if (Own && Own->Code.WordRank == 1)
        Words = dimensionsOf(Own->Type).back();
      // Without a loop, a small temporary can go into registers.
      else if (isa_and_nonnull<AllocaInst>(Side) && !(Own && Own->Declared) && Words == 1 &&
               K.DL.getTypeAllocSize(memoryTypeOf(Side)) <= MaxTemporaryBytes)
        Words = Divisor / Size;
    }
  }

  /// One loop for each dimension, but none over the words of one number.
  void emitRows(uint64_t Count) {
    if (Words > MaxBlockWords || Count % Words != 0)
      Words = 1;
    if (Words > 1 && !Rows.empty() && Rows.back() == Words)
      Rows.pop_back();
    SmallVector<uint64_t, 4> Counts = {Count / Words};
    for (; Rows.size() > 1 && Counts.front() % Rows.back() == 0; Rows.pop_back()) {
      Counts.front() /= Rows.back();
      Counts.insert(Counts.begin() + 1, Rows.back());
    }
    SmallVector<uint64_t, 4> Dimensions = Counts;
    Dimensions.push_back(Words);
    emitLoops(Builder, Counts, [&](ArrayRef<Value *> Turns) {
      SmallVector<Value *, 4> Indices(Turns);
      Indices.emplace_back();
      for (const uint64_t Word : seq(Words)) {
        Indices.back() = ConstantInt::get(Index, Word);
        move(Dimensions, Indices);
      }
    });
  }

  void move(ArrayRef<uint64_t> Dimensions, ArrayRef<Value *> Indices) {
    SmallVector<Value *, 4> All = {ConstantInt::get(Index, 0)};
    append_range(All, Indices);
    K.FlatIndices.insert(Indices.front());
    Type *Whole = arrayOf(Dimensions, ArrayType::get(Builder.getInt8Ty(), Size));
    Value *Moved = nullptr;
    if (Copy)
      Moved = Builder.CreateAlignedLoad(
          Element, Builder.CreateGEP(Whole, Copy->getRawSource(), All),
          commonAlignment(Copy->getSourceAlign().valueOrOne(), Size), Block.isVolatile());
    else if (!Element->isIntegerTy())
      Moved = Constant::getNullValue(Element);
    else
      Moved = Builder.CreateMul(Builder.CreateZExt(Block.getArgOperand(1), Element),
                                Builder.getInt(APInt::getSplat(8 * Size, APInt(8, 1))));
    Builder.CreateAlignedStore(Moved, Builder.CreateGEP(Whole, Block.getRawDest(), All),
                               commonAlignment(Block.getDestAlign().valueOrOne(), Size),
                               Block.isVolatile());
  }

  Kernel &K;
  MemIntrinsic &Block;
  MemTransferInst *Copy;
  IRBuilder<> Builder;
  Type *Index;
  /// What one turn moves.
  Type *Element = nullptr;
  uint64_t Size = 1;
  SmallVector<uint64_t, 4> Rows;
  uint64_t Words = 1;
};

} // namespace

void lowerBlockCalls(Kernel &K, Function &F) {
  SmallVector<MemIntrinsic *, 8> Blocks;
  for (Instruction &I : instructions(F))
    if (isa<MemSetInst, MemTransferInst>(I))
      Blocks.push_back(cast<MemIntrinsic>(&I));
  for (MemIntrinsic *Block : Blocks) {
    BlockLowering(K, *Block).run();
    Block->eraseFromParent();
  }
}

} // namespace rmstruct
