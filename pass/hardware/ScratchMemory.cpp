//===- ScratchMemory.cpp - Make locals of what a kernel allocates and frees ===//

#include "hardware/ScratchMemory.h"

#include "analysis/graph/LoopFacts.h"
#include "analysis/objects/Library.h"
#include "kernel/CallOrder.h"
#include "layout/TypeShapes.h"
#include "support/LLVMCompat.h"
#include "support/Loops.h"

#include "llvm/Analysis/LazyValueInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/DIBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;

namespace rmstruct {
namespace {

/// For each function. A simulation has its locals on the stack.
constexpr uint64_t MaxScratchBytes = 1 << 20;

struct ScratchBlock {
  CallInst *Allocation;
  uint64_t Bytes;
  /// What the first access moves, and the struct or the row that the first such step counts.
  Type *Accessed = nullptr;
  Type *Stepped = nullptr;
  SmallVector<CallInst *, 2> Releases = {};
};

/// Whether a use of \p V can follow \p Point without a new value of \p V between.
bool isLiveAt(Instruction &V, Instruction &Point) {
  SmallPtrSet<BasicBlock *, 16> Seen;
  SmallVector<Instruction *, 16> Work;
  for (Use &U : V.uses()) {
    auto *Phi = dyn_cast<PHINode>(U.getUser());
    Work.push_back(Phi ? Phi->getIncomingBlock(U)->getTerminator()
                       : cast<Instruction>(U.getUser()));
  }
  while (!Work.empty()) {
    Instruction *Last = Work.pop_back_val();
    auto Precedes = [&](Instruction &I) {
      return I.getParent() == Last->getParent() && I.comesBefore(Last);
    };
    if (Precedes(Point) && !(Precedes(V) && Point.comesBefore(&V)))
      return true;
    if (!Precedes(V))
      for (BasicBlock *Before : predecessors(Last->getParent()))
        if (Seen.insert(Before).second)
          Work.push_back(Before->getTerminator());
  }
  return false;
}

bool isDistance(const User *U) {
  return Operator::getOpcode(U) == Instruction::Sub && all_of(U->operand_values(), isAddressCast);
}

/// Returns false if the address may outlast the block, or the block the next of its call.
bool followAddress(ScratchBlock &Block) {
  SetVector<Value *> Pointers;
  Pointers.insert(Block.Allocation);
  for (size_t Next = 0; Next < Pointers.size(); ++Next) {
    auto *Made = dyn_cast<Instruction>(Pointers[Next]);
    const bool IsOwn = Made && Made->getFunction() == Block.Allocation->getFunction();
    if (IsOwn && Next > 0 && isLiveAt(*Made, *Block.Allocation))
      return false;
    for (Use &U : Pointers[Next]->uses()) {
      auto *I = cast<Instruction>(U.getUser());
      auto *Call = dyn_cast<CallInst>(I);
      Function *Callee = calleeOf(*I);
      if (auto *Step = dyn_cast<GetElementPtrInst>(I);
          Step && !Block.Stepped && Step->getSourceElementType()->isAggregateType())
        Block.Stepped = Step->getSourceElementType();
      if (isa<GetElementPtrInst, PHINode, SelectInst>(I))
        Pointers.insert(I);
      else if (isa<LoadInst>(I) || (isa<StoreInst>(I) && U.getOperandNo() == 1))
        Block.Accessed = Block.Accessed ? Block.Accessed : getLoadStoreType(I);
      else if (Call && IsOwn && heapCallOf(*Call).releases() && !heapCallOf(*Call).allocates())
        Block.Releases.push_back(Call);
      else if (Callee && Callee->hasExactDefinition() && U.getOperandNo() < Callee->arg_size())
        Pointers.insert(Callee->getArg(U.getOperandNo()));
      else if (isAddressCast(I) ? !all_of(I->users(), isDistance) : !isa<ICmpInst, MemIntrinsic>(I))
        return false;
    }
  }
  return true;
}

SmallVector<Value *, 2> factorsOfSize(CallInst &Call, HeapCall Heap) {
  using namespace PatternMatch;
  Value *Count = nullptr;
  Value *Size = nullptr;
  Value *Product = nullptr;
  if (Heap.Does == HeapCall::Kind::Calloc)
    return {Call.getArgOperand(0), Call.getArgOperand(1)};
  // `new[]` asks for all memory if the product overflows.
  if (match(Call.getArgOperand(0), m_Select(m_ExtractValue<1>(m_Value(Product)), m_AllOnes(),
                                            m_ExtractValue<0>(m_Deferred(Product)))) &&
      match(Product, m_Intrinsic<Intrinsic::umul_with_overflow>(m_Value(Count), m_Value(Size))))
    return {Count, Size};
  return {Call.getArgOperand(0)};
}

std::vector<ScratchBlock> findBlocks(Function &F) {
  std::vector<ScratchBlock> Blocks;
  LoopFacts Facts(F);
  LazyValueInfo Lazy(&Facts.Assumptions, &F.getDataLayout());
  uint64_t Total = 0;
  for (Instruction &I : instructions(F)) {
    auto *Call = dyn_cast<CallInst>(&I);
    const HeapCall Heap = Call ? heapCallOf(*Call) : HeapCall();
    if (!Heap.allocates() || Heap.releases())
      continue;
    uint64_t Bytes = 1;
    for (Value *Size : factorsOfSize(*Call, Heap)) {
      const APInt Most =
          APIntOps::umin(Lazy.getConstantRange(Size, Call, false).getUnsignedMax(),
                         Facts.Evolution.getUnsignedRangeMax(Facts.Evolution.getSCEV(Size)));
      Bytes *= Most.getLimitedValue(MaxScratchBytes + 1);
    }
    if (ScratchBlock Block = {Call, Bytes};
        Total + Bytes <= MaxScratchBytes && followAddress(Block)) {
      Total += Bytes;
      Blocks.push_back(std::move(Block));
    }
  }
  return Blocks;
}

/// A release goes only if each block that it may get does.
void dropSharedReleases(std::vector<ScratchBlock> &Blocks) {
  for (size_t Before = 0; std::exchange(Before, Blocks.size()) != Blocks.size();) {
    SmallPtrSet<const Value *, 8> Allocations;
    for (const ScratchBlock &Block : Blocks)
      Allocations.insert(Block.Allocation);
    std::erase_if(Blocks, [&](const ScratchBlock &Block) {
      SmallVector<const Value *, 2> Objects;
      for (const CallInst *Release : Block.Releases)
        getUnderlyingObjects(Release->getArgOperand(0), Objects, nullptr, 0);
      return any_of(Objects, [&](const Value *Object) {
        return !Allocations.contains(Object) &&
               !isa<AllocaInst, ConstantPointerNull, UndefValue>(Object);
      });
    });
  }
}

/// Declares \p Slot as an array of what the source's pointer to the block points to, which gives
/// the fields their names and widths.
void describeSlot(AllocaInst &Slot, CallInst &Allocation) {
  Type *Whole = Slot.getAllocatedType();
  const uint64_t Bits = Slot.getDataLayout().getTypeAllocSizeInBits(Whole);
  const auto Count = static_cast<int64_t>(Whole->getArrayNumElements());
  for (DbgVariableRecord *Record : debugValuesOf(Allocation)) {
    DILocalVariable *Named = Record->getVariable();
    const auto *Pointer = dyn_cast_or_null<DIDerivedType>(stripQualifiers(Named->getType()));
    const DIType *Element = Pointer ? stripQualifiers(Pointer->getBaseType()) : nullptr;
    if (!Element || Element->getSizeInBits() * Count != Bits)
      continue;
    DIBuilder Builder(*Slot.getModule());
    DIType *Array =
        Builder.createArrayType(Bits, 0, Pointer->getBaseType(),
                                Builder.getOrCreateArray(Builder.getOrCreateSubrange(0, Count)));
    Record->setVariable(Builder.createAutoVariable(Named->getScope(), Named->getName(),
                                                   Named->getFile(), Named->getLine(), Array));
    Record->Type = DbgVariableRecord::LocationType::Declare;
    return;
  }
}

void makeLocal(const ScratchBlock &Block) {
  CallInst &Call = *Block.Allocation;
  const DataLayout &DL = Call.getDataLayout();
  IRBuilder<> Builder(Call.getContext());
  Type *Element = Block.Stepped ? Block.Stepped : Block.Accessed;
  // The type of a trailing array has no real size.
  if (!Element || Element->isScalableTy() || DL.getTypeAllocSize(Element).isZero() ||
      DL.getTypeAllocSize(Element) > MaxScratchBytes)
    Element = Builder.getInt8Ty();
  const uint64_t Count =
      divideCeil(std::max<uint64_t>(Block.Bytes, 1), DL.getTypeAllocSize(Element));
  moveToEntry(Builder, Call.getFunction());
  AllocaInst *Slot =
      Builder.CreateAlloca(ArrayType::get(Element, Count), nullptr, heapNameOf(Call));
  // Accesses may claim what the allocator guarantees.
  Slot->setAlignment(std::max({Slot->getAlign(), Align(16), Call.getRetAlign().valueOrOne()}));
  describeSlot(*Slot, Call);
  Builder.SetInsertPoint(&Call);
  if (heapCallOf(Call).Does == HeapCall::Kind::Calloc)
    Builder.CreateMemSet(Slot, Builder.getInt8(0), *Slot->getAllocationSize(DL), Slot->getAlign());
  Call.replaceAllUsesWith(Slot);
  Call.eraseFromParent();
}

} // namespace

bool localiseScratchMemory(Function &F) {
  auto Allocates = [](Instruction &I) {
    return isa<CallInst>(I) && heapCallOf(cast<CallInst>(I)).allocates();
  };
  if (F.getDataLayout().getAllocaAddrSpace() != 0 || none_of(instructions(F), Allocates) ||
      F.callsFunctionThatReturnsTwice())
    return false;
  std::vector<ScratchBlock> Blocks = findBlocks(F);
  dropSharedReleases(Blocks);
  SetVector<CallInst *> Releases;
  for (const ScratchBlock &Block : Blocks) {
    Releases.insert(Block.Releases.begin(), Block.Releases.end());
    makeLocal(Block);
  }
  for (CallInst *Release : Releases)
    Release->eraseFromParent();
  return !Blocks.empty();
}

} // namespace rmstruct
