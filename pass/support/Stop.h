//===- Stop.h - End a simulation that hardware could not follow -----------===//

#ifndef RMSTRUCT_SUPPORT_STOP_H
#define RMSTRUCT_SUPPORT_STOP_H

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"

namespace rmstruct {

/// The symbols that `wrapper/Runtime` defines begin so.
inline constexpr llvm::StringLiteral RuntimePrefix = "rm_struct.check.";
/// So begin the functions by which a kernel uses a FIFO. The name of the operation follows.
inline constexpr llvm::StringLiteral FifoPrefix = "rm_struct.fifo.";

/// Whether \p Symbol serves the checks or the FIFOs of a simulation, and is no part of the kernel.
inline bool isSimulationCode(const llvm::GlobalValue &Symbol) {
  const llvm::StringRef Name = Symbol.getName();
  return Name.starts_with(RuntimePrefix) || Name.starts_with(FifoPrefix) ||
         Name.starts_with("rm_struct.stream.");
}

inline llvm::CallInst *emitRuntimeCall(llvm::IRBuilderBase &Builder, llvm::StringRef Name,
                                       llvm::ArrayRef<llvm::Value *> Arguments,
                                       llvm::Type *Result = nullptr) {
  using namespace llvm;
  FunctionCallee Callee = Builder.GetInsertBlock()->getModule()->getOrInsertFunction(
      (RuntimePrefix + Name).str(),
      FunctionType::get(Result ? Result : Builder.getVoidTy(),
                        to_vector(map_range(Arguments, std::mem_fn(&Value::getType))), false));
  cast<Function>(Callee.getCallee())->setDoesNotThrow();
  return Builder.CreateCall(Callee, Arguments);
}

inline llvm::Constant *emitText(llvm::IRBuilderBase &Builder, const llvm::Twine &Text) {
  return Builder.CreateGlobalString(Text.str(), RuntimePrefix + "text");
}

/// Emits a call that prints "rm-struct: MESSAGE [CODE]" and aborts. It is no terminator.
inline void emitStop(llvm::IRBuilderBase &Builder, const llvm::Twine &Message,
                     llvm::StringRef Code) {
  emitRuntimeCall(Builder, "stop", emitText(Builder, Message + " [" + Code + "]"));
}

/// The same, only if \p Condition holds. Other passes need not take it for an access of any memory.
inline void emitStopIf(llvm::IRBuilderBase &Builder, llvm::Value *Condition,
                       const llvm::Twine &Message, llvm::StringRef Code) {
  if (Condition != Builder.getFalse())
    emitRuntimeCall(
        Builder, "stopIf",
        {Builder.CreateFreeze(Condition), emitText(Builder, Message + " [" + Code + "]")})
        ->getCalledFunction()
        ->setOnlyAccessesInaccessibleMemory();
}

} // namespace rmstruct

#endif // RMSTRUCT_SUPPORT_STOP_H
