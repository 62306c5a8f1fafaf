//===- Routine.h - Write a small function with loops and variables --------===//

#ifndef RMSTRUCT_LOWER_ROUTINE_H
#define RMSTRUCT_LOWER_ROUTINE_H

#include "llvm/IR/IRBuilder.h"

namespace rmstruct {

/// The builder of a new internal function. Numbers have the index type.
class Routine : public llvm::IRBuilder<> {
public:
  /// It is compiled for the same processor as \p Caller.
  Routine(llvm::FunctionType *Type, const llvm::Twine &Name, llvm::Function &Caller);

  llvm::Value *argument(unsigned Index, const llvm::Twine &Name);
  llvm::ConstantInt *number(uint64_t Value) const { return llvm::ConstantInt::get(Index, Value); }
  llvm::IntegerType *numberType() const { return Index; }
  llvm::AllocaInst *local(llvm::Type *Type, const llvm::Twine &Name);
  llvm::AllocaInst *variable(llvm::Value *Initial, const llvm::Twine &Name);
  llvm::Value *read(llvm::AllocaInst *Variable);

  /// \p Then may end in a return.
  void when(llvm::Value *Condition, llvm::function_ref<void()> Then);
  void whilst(llvm::function_ref<llvm::Value *()> Condition, llvm::function_ref<void()> Body);
  /// Runs \p Body for each number below \p End.
  void countTo(llvm::Value *End, llvm::function_ref<void(llvm::Value *)> Body);

  /// Calls what \p Model calls, with other \p Arguments. If that throws, \p Cleanup runs first.
  llvm::Value *callLike(llvm::CallBase &Model, llvm::ArrayRef<llvm::Value *> Arguments,
                        llvm::function_ref<void()> Cleanup = {});

  /// Puts the variables into registers, as the analysis wants them.
  llvm::Function &finish();

private:
  llvm::Function &F;
  llvm::IntegerType *Index;
  llvm::SmallVector<llvm::AllocaInst *, 4> Variables;
};

/// Sends \p Call, of the C library, to \p Substitute, which has the same arguments and behaviour.
void redirect(llvm::CallBase &Call, llvm::Function &Substitute);

} // namespace rmstruct

#endif // RMSTRUCT_LOWER_ROUTINE_H
