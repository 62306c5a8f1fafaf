//===- Origins.h - Whether two pointers derive from the same one ----------===//

#ifndef RMSTRUCT_ANALYSIS_REPRESENTATION_ORIGINS_H
#define RMSTRUCT_ANALYSIS_REPRESENTATION_ORIGINS_H

namespace llvm {
class Value;
} // namespace llvm

namespace rmstruct {

/// Whether at run time both pointers always come from one pointer by stepping over elements, as a
/// loop's pointer and its end do. They are then in the same instance of an array member.
bool haveSameOrigin(llvm::Value *Left, llvm::Value *Right);

} // namespace rmstruct

#endif // RMSTRUCT_ANALYSIS_REPRESENTATION_ORIGINS_H
