//===- PortReach.h - How far a kernel reaches into its ports --------------===//

#ifndef RMSTRUCT_PLAN_PORTREACH_H
#define RMSTRUCT_PLAN_PORTREACH_H

#include "analysis/graph/LoopFacts.h"

namespace rmstruct {

/// A byte offset from \p Param that every call of its function uses, or passes on.
int64_t certainOffset(llvm::Argument &Param);

/// The same, or the last byte of a copy or fill of constant length if that is further: the design
/// states that size, even if not every call gets there.
int64_t statedOffset(llvm::Argument &Param);

/// Whether the \p Length bytes at \p Address lie, at \p At, within the \p Bytes from \p Root.
bool staysWithin(LoopFacts &Facts, llvm::Value &Address, llvm::Value &Length, llvm::Value &Root,
                 uint64_t Bytes, const llvm::Instruction &At);

} // namespace rmstruct

#endif // RMSTRUCT_PLAN_PORTREACH_H
