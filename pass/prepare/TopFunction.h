//===- TopFunction.h - Separate a kernel from the ABI that callers know ---===//

#ifndef RMSTRUCT_PREPARE_TOPFUNCTION_H
#define RMSTRUCT_PREPARE_TOPFUNCTION_H

#include "RmStruct/RmStruct.h"

#include "llvm/IR/Instructions.h"
#include "llvm/Support/Error.h"

namespace rmstruct {

/// A pointer parameter of the top function.
struct TopPort {
  std::string Name;
  /// The wrapper's parameter: the caller's memory, in its original layout.
  llvm::Argument *Outside;
  /// What the wrapper passes on. It becomes the pieces, or else `Outside` again.
  llvm::AllocaInst *StandIn;
  /// The number of elements; 0 if unknown.
  uint64_t Extent;
  /// The source declares what it points to as `const`.
  bool IsConstant;
};

struct TopFunction {
  /// `F.flat`, with the kernel's body. Null if there is no top function.
  llvm::Function *Flat = nullptr;
  /// The call of `Flat` in the wrapper `F`.
  llvm::CallInst *Call = nullptr;
  std::vector<TopPort> Ports;
};

/// Finds the function that `--top` names, and checks the names of `--port`. Changes nothing.
llvm::Expected<llvm::Function *> findTop(llvm::Module &M, const Options &Opts);

/// Moves the body of \p Top to `F.flat`, gives that its own copies of all it calls, and makes
/// \p Top a wrapper. \p Top has been normalised.
TopFunction separateTop(llvm::Function &Top, const Options &Opts);

} // namespace rmstruct

#endif // RMSTRUCT_PREPARE_TOPFUNCTION_H
