//===- MemoryAccess.h - Find accesses, and check their alignment ----------===//

#ifndef RMSTRUCT_ORACLE_CHECKS_MEMORYACCESS_H
#define RMSTRUCT_ORACLE_CHECKS_MEMORYACCESS_H

#include "llvm/ADT/SmallVector.h"
#include "llvm/Support/Alignment.h"

namespace llvm {
class Instruction;
class Module;
class Value;
} // namespace llvm

namespace rmstruct {

struct MemoryAccess {
  llvm::Value *Address;
  /// An integer, in bytes.
  llvm::Value *Size;
  llvm::Align Alignment;
  bool Writes;
};

/// What a load, a store, a memory intrinsic or the `byval` arguments of a call touch.
llvm::SmallVector<MemoryAccess, 2> accessesOf(llvm::Instruction &I);

/// The bits of the address that its alignment promises to be zero, computed before \p At; null if
/// they are known to be. A variable counts as no more aligned than it is declared, so that a lucky
/// address hides nothing.
llvm::Value *misalignedBits(const MemoryAccess &Access, llvm::Instruction &At);

/// `check-alignment`: makes the program abort at an access that is less aligned than it claims,
/// which most processors forgive.
void insertAlignmentChecks(llvm::Module &M);

} // namespace rmstruct

#endif // RMSTRUCT_ORACLE_CHECKS_MEMORYACCESS_H
