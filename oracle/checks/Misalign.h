//===- Misalign.h - Give variables no more alignment than they declare ----===//

#ifndef RMSTRUCT_ORACLE_CHECKS_MISALIGN_H
#define RMSTRUCT_ORACLE_CHECKS_MISALIGN_H

namespace llvm {
class Module;
} // namespace llvm

namespace rmstruct {

/// `misalign`: moves each variable to an odd multiple of its alignment, so that no pointer to it is
/// better aligned by luck. The padding makes struct types.
void misalignVariables(llvm::Module &M);

/// Puts each variable at an even multiple instead. An access that needs more alignment than its
/// variable declares may have it in one of the two places, but not in both.
void overalignVariables(llvm::Module &M);

} // namespace rmstruct

#endif // RMSTRUCT_ORACLE_CHECKS_MISALIGN_H
