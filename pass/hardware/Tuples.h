//===- Tuples.h - Remove the tuples that no ABI dictates any more ---------===//
//
// Only a function whose callers are all known changes, and they change with it:
//
//   %both = call {i64, i32} @f({i32, i32} %p)     call void @f(i32 %p.0, i32 %p.1, ptr %a, ptr %b)
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_HARDWARE_TUPLES_H
#define RMSTRUCT_HARDWARE_TUPLES_H

namespace llvm {
class Module;
} // namespace llvm

namespace rmstruct {

/// A function that shares a pointer with foreign code keeps the tuples of its signature. Inlining
/// it, copying it or making its calls direct takes that reason away. It then gets a parameter for
/// each scalar of a tuple, and a pointer for each scalar of its result.
void removeFreedTuples(llvm::Module &M);

} // namespace rmstruct

#endif // RMSTRUCT_HARDWARE_TUPLES_H
