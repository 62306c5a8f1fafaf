//===- HostCalls.h - Let a program call the tool that runs it -------------===//
//
// Under `JitExecutor` a program runs in a fork of the tool, so code that a transform inserts can
// call the tool's functions, and name its data, by address.
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_ORACLE_RUN_HOSTCALLS_H
#define RMSTRUCT_ORACLE_RUN_HOSTCALLS_H

#include "llvm/IR/IRBuilder.h"

namespace rmstruct {

template <typename Pointee>
llvm::Constant *hostAddress(llvm::LLVMContext &Context, Pointee *Target) {
  return llvm::ConstantExpr::getIntToPtr(
      llvm::ConstantInt::get(llvm::Type::getInt64Ty(Context), reinterpret_cast<uintptr_t>(Target)),
      llvm::PointerType::getUnqual(Context));
}

/// Each number is 64 bits wide, so that no call needs an extension attribute.
template <typename Result, typename... Parameters>
llvm::Value *callHost(llvm::IRBuilder<> &Builder, Result (*Target)(Parameters...),
                      llvm::ArrayRef<llvm::Value *> Arguments = {}) {
  llvm::SmallVector<llvm::Value *, 4> Widened;
  llvm::SmallVector<llvm::Type *, 4> Types;
  for (llvm::Value *Argument : Arguments) {
    const bool IsNumber = Argument->getType()->isIntegerTy();
    Widened.push_back(IsNumber ? Builder.CreateZExtOrTrunc(Argument, Builder.getInt64Ty())
                               : Argument);
    Types.push_back(Widened.back()->getType());
  }
  llvm::Type *Returned = Builder.getVoidTy();
  if constexpr (std::is_pointer_v<Result>)
    Returned = Builder.getPtrTy();
  else if constexpr (std::is_integral_v<Result>)
    Returned = Builder.getInt64Ty();
  return Builder.CreateCall(llvm::FunctionType::get(Returned, Types, false),
                            hostAddress(Builder.getContext(), Target), Widened);
}

/// A C string that lives as long as this process.
llvm::Constant *hostText(llvm::LLVMContext &Context, const llvm::Twine &Text);

/// As in "kernel.c:12", or "function 'f'" without debug info.
std::string placeOf(const llvm::Instruction &I);

} // namespace rmstruct

#endif // RMSTRUCT_ORACLE_RUN_HOSTCALLS_H
