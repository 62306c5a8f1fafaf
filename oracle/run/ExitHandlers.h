//===- ExitHandlers.h - Let a program on a JIT end as a real one does -----===//

#ifndef RMSTRUCT_ORACLE_RUN_EXITHANDLERS_H
#define RMSTRUCT_ORACLE_RUN_EXITHANDLERS_H

namespace llvm {
class Module;
} // namespace llvm

namespace rmstruct {

/// A JIT keeps a program's exit handlers and destructors to itself, and runs them only if `main`
/// returns. This hands them to the C library instead, and has `main` end in `exit`. Returns whether
/// \p M had any.
bool giveExitHandlersToLibC(llvm::Module &M);

} // namespace rmstruct

#endif // RMSTRUCT_ORACLE_RUN_EXITHANDLERS_H
