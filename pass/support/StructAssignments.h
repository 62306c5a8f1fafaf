//===- StructAssignments.h - Writes that leave padding without a value ----===//

#ifndef RMSTRUCT_SUPPORT_STRUCTASSIGNMENTS_H
#define RMSTRUCT_SUPPORT_STRUCTASSIGNMENTS_H

#include "llvm/IR/Instruction.h"
#include "llvm/IR/Module.h"

namespace rmstruct {

/// After `a = b`, C gives the padding of `a` no value; after `memcpy` it does.
class StructAssignments {
public:
  explicit StructAssignments(const llvm::Module &) {}

  /// Whether \p I is known to be, or to be a part of, the assignment or initialisation of a struct.
  bool contains(const llvm::Instruction &I) const {
    return I.hasMetadata(llvm::LLVMContext::MD_tbaa_struct);
  }
};

} // namespace rmstruct

#endif // RMSTRUCT_SUPPORT_STRUCTASSIGNMENTS_H
