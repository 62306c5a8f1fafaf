//===- Subscripts.h - Find where a program breaks the pass's assumption ---===//

#ifndef RMSTRUCT_ORACLE_CHECKS_SUBSCRIPTS_H
#define RMSTRUCT_ORACLE_CHECKS_SUBSCRIPTS_H

namespace llvm {
class Module;
} // namespace llvm

namespace rmstruct {

/// For `JitExecutor::with`. Observes the place of the first subscript that leaves its array, or of
/// the first step by which a pointer that an array has decayed to does, and ends the program there.
void watchSubscripts(llvm::Module &M);

} // namespace rmstruct

#endif // RMSTRUCT_ORACLE_CHECKS_SUBSCRIPTS_H
