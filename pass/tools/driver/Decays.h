//===- Decays.h - Keep the decay of an array in a global in the IR --------===//
//
// Clang folds `g.a`, `&g.a` and `&g.a[0]` to one constant, though C's rule for
// arrays holds only for two of them. So the array's address is first passed
// through an identity that the code generator does not fold:
//
//   %a = call ptr @llvm.ptrmask(ptr getelementptr(%S, ptr @g, 0, 1), i64 -1)
//   %p = getelementptr [4 x i32], ptr %a, i64 0, i64 0
//
// With the identity removed, the decay stands as it would for a local.
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_DRIVER_DECAYS_H
#define RMSTRUCT_DRIVER_DECAYS_H

#include <memory>

namespace clang {
class ASTConsumer;
} // namespace clang

namespace llvm {
class Module;
} // namespace llvm

namespace rmstruct {

/// Must see each declaration before the code generator does.
std::unique_ptr<clang::ASTConsumer> createDecayKeeper();

/// Removes the identities from what the code generator has made.
void removeIdentities(llvm::Module &M);

} // namespace rmstruct

#endif // RMSTRUCT_DRIVER_DECAYS_H
