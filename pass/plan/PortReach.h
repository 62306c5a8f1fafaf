//===- PortReach.h - How far a kernel reaches into its ports --------------===//

#ifndef RMSTRUCT_PLAN_PORTREACH_H
#define RMSTRUCT_PLAN_PORTREACH_H

#include "analysis/graph/LoopFacts.h"
#include "layout/Offset.h"

namespace rmstruct {

/// What constants and counted loops show of the bytes behind a parameter, also in callees.
struct ParameterReach {
  /// An offset that every call uses, or passes on; -1 if there is none.
  int64_t Certain = -1;
  /// The furthest that a constant subscript, the count of a loop or the length of a copy gives. The
  /// design states that size, even if not every call gets there. The range of a type states none.
  int64_t Stated = -1;
  /// No access starts before `Min` or ends after `Max`; none if that is not proved.
  std::optional<Interval> Possible = std::nullopt;
};

ParameterReach reachOf(llvm::Argument &Param);

/// `Certain`, or else 0.
int64_t certainOffset(llvm::Argument &Param);

/// Whether the \p Length bytes at \p Address lie, at \p At, within the \p Bytes from \p Root.
bool staysWithin(LoopFacts &Facts, llvm::Value &Address, llvm::Value &Length, llvm::Value &Root,
                 uint64_t Bytes, const llvm::Instruction &At);

} // namespace rmstruct

#endif // RMSTRUCT_PLAN_PORTREACH_H
