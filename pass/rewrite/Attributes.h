//===- Attributes.h - The attributes and metadata that stay true ----------===//
//
// A fact is dropped unless a list here says why it still holds, so one that a
// later LLVM adds is safe too.
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_REWRITE_ATTRIBUTES_H
#define RMSTRUCT_REWRITE_ATTRIBUTES_H

#include "llvm/IR/AttributeMask.h"
#include "llvm/IR/Instruction.h"

namespace rmstruct {

/// Each mask holds the attributes that must go.
struct StaleAttributes {
  StaleAttributes();

  /// Of a pointer that now leads into a piece, in a signature that stays.
  llvm::AttributeMask OfPointer;
  /// Of a parameter or result that is passed as before, in a signature that changes.
  llvm::AttributeMask OfChannel;
  /// Of a function or call that reaches its memory in new ways.
  llvm::AttributeMask OfFunction;
};

/// Leaves the metadata that speak only of the bytes that \p Access touches, which are the same.
void keepMetadataOfSameBytes(llvm::Instruction &Access);

} // namespace rmstruct

#endif // RMSTRUCT_REWRITE_ATTRIBUTES_H
