//===- AccessChecks.h - Check what the kernel touches ---------------------===//
//
// Two things must hold while the kernel runs on copies: each access to a copy is
// inside it, and no other access reaches the caller's memory behind a port. Each
// access of which that is not proved gets a call in front of it:
//
//   call void @rm_struct.check.bound(i64 %offset, i64 4, i64 256, ptr @name)
//   store i32 %v, ptr %element
//
// Nothing else changes, so without these calls the kernel is the one that
// `--kernel-only` writes.
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_WRAPPER_ACCESSCHECKS_H
#define RMSTRUCT_WRAPPER_ACCESSCHECKS_H

#include "llvm/IR/Instructions.h"

namespace rmstruct {

/// Memory that the kernel gets for a port, and must stay in.
struct Bounded {
  /// A slot of the wrapper's, or the caller's own memory.
  llvm::Value *Storage;
  uint64_t Bytes;
  /// The port, for messages.
  llvm::Constant *Name;
};

/// The two addresses that \p I compares or subtracts, if it has the mark `BetweenPorts`.
std::optional<std::pair<llvm::Value *, llvm::Value *>> sidesBetweenPorts(llvm::Instruction &I);

/// Checks all that \p Call, which is the wrapper's, runs. Returns whether a check needs the table.
bool checkAccesses(llvm::CallInst &Call, llvm::ArrayRef<Bounded> Ports);

} // namespace rmstruct

#endif // RMSTRUCT_WRAPPER_ACCESSCHECKS_H
