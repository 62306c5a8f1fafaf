//===- Loops.h - Emit loops over arrays, and code at the entry ------------===//

#ifndef RMSTRUCT_SUPPORT_LOOPS_H
#define RMSTRUCT_SUPPORT_LOOPS_H

#include "llvm/IR/IRBuilder.h"

namespace rmstruct {

/// The builder forgets its debug location, which may be one of another function.
inline void moveToEntry(llvm::IRBuilderBase &Builder, llvm::Function *F) {
  Builder.SetInsertPointPastAllocas(F);
  Builder.SetCurrentDebugLocation({});
}

/// Emits \p Body for each index below \p Count, which is at least 1. \p Builder is before an
/// instruction, and is so again afterwards.
inline void emitLoop(llvm::IRBuilderBase &Builder, llvm::Value *Count,
                     llvm::function_ref<void(llvm::Value *Index)> Body) {
  llvm::Constant *Zero = llvm::ConstantInt::get(Count->getType(), 0);
  llvm::Constant *One = llvm::ConstantInt::get(Count->getType(), 1);
  if (Count == One)
    return Body(Zero);
  llvm::Instruction *After = &*Builder.GetInsertPoint();
  llvm::BasicBlock *Before = After->getParent();
  llvm::BasicBlock *Turn = Before->splitBasicBlock(After, "each");
  llvm::BasicBlock *Exit = Turn->splitBasicBlock(After, "each.end");
  Turn->getTerminator()->eraseFromParent();
  Builder.SetInsertPoint(Turn);
  llvm::PHINode *Index = Builder.CreatePHI(Count->getType(), 2, "index");
  auto *Next = llvm::cast<llvm::Instruction>(Builder.CreateAdd(Index, One, "", true, true));
  Builder.CreateCondBr(Builder.CreateICmpULT(Next, Count), Turn, Exit);
  Index->addIncoming(Zero, Before);
  Index->addIncoming(Next, Turn);
  Builder.SetInsertPoint(Turn, Next->getIterator());
  Body(Index);
  Builder.SetInsertPoint(Exit, After->getIterator());
}

/// One loop for each of \p Counts, outermost first.
inline void emitLoops(llvm::IRBuilderBase &Builder, llvm::ArrayRef<uint64_t> Counts,
                      llvm::function_ref<void(llvm::ArrayRef<llvm::Value *> Indices)> Body,
                      llvm::SmallVector<llvm::Value *, 4> Outer = {}) {
  if (Outer.size() == Counts.size())
    return Body(Outer);
  llvm::Type *Index =
      Builder.GetInsertBlock()->getDataLayout().getIndexType(Builder.getContext(), 0);
  emitLoop(Builder, llvm::ConstantInt::get(Index, Counts[Outer.size()]), [&](llvm::Value *Next) {
    Outer.push_back(Next);
    emitLoops(Builder, Counts, Body, Outer);
  });
}

/// The address of an element of the array \p Whole at \p Base. It is an instruction even if it is
/// constant, since LLVM folds a constant one into a byte offset.
inline llvm::Value *elementAt(llvm::IRBuilderBase &Builder, llvm::Type *Whole, llvm::Value *Base,
                              llvm::ArrayRef<llvm::Value *> Indices) {
  if (Indices.empty())
    return Base;
  llvm::SmallVector<llvm::Value *, 4> All = {llvm::ConstantInt::get(Indices.front()->getType(), 0)};
  llvm::append_range(All, Indices);
  return Builder.Insert(llvm::GetElementPtrInst::CreateInBounds(Whole, Base, All));
}

} // namespace rmstruct

#endif // RMSTRUCT_SUPPORT_LOOPS_H
