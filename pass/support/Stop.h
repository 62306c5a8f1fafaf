//===- Stop.h - End a simulation that hardware could not follow -----------===//

#ifndef RMSTRUCT_SUPPORT_STOP_H
#define RMSTRUCT_SUPPORT_STOP_H

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"

namespace rmstruct {

/// Emits a call that prints "rm-struct: MESSAGE [CODE]" and aborts. It is no terminator.
inline void emitStop(llvm::IRBuilderBase &Builder, const llvm::Twine &Message,
                     llvm::StringRef Code) {
  llvm::Module &M = *Builder.GetInsertBlock()->getModule();
  llvm::Type *Int = Builder.getInt32Ty(), *Pointer = Builder.getPtrTy();
  Builder.CreateCall(M.getOrInsertFunction("fflush", Int, Pointer),
                     llvm::Constant::getNullValue(Pointer));
  Builder.CreateCall(
      M.getOrInsertFunction("dprintf", llvm::FunctionType::get(Int, {Int, Pointer}, true)),
      {Builder.getInt32(2), Builder.CreateGlobalString("rm-struct: %s\n"),
       Builder.CreateGlobalString((Message + " [" + Code + "]").str())});
  Builder.CreateCall(M.getOrInsertFunction("abort", Builder.getVoidTy()));
}

} // namespace rmstruct

#endif // RMSTRUCT_SUPPORT_STOP_H
