//===- Unplanned.h - What the report says beyond the decisions of the plan ===//
//
// A struct that is used through a pointer that may be raw keeps its layout. If the
// graph's flows lead back to storage, that is the entry. If they lead to a pointer
// that comes out of raw memory, an integer or other code, the entry is the type's,
// unless a variable that holds such a struct is packed or merged already.
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_REPORT_UNPLANNED_H
#define RMSTRUCT_REPORT_UNPLANNED_H

#include "plan/Plan.h"
#include "report/TypedUses.h"

namespace rmstruct {

struct RawStructs {
  /// The memory that is no struct variable of the plan.
  std::deque<Variable> Entries;
  /// The greatest struct that each variable of a single leaf is used as.
  llvm::MapVector<const Variable *, const Shape *> InLeaves;
  /// The packed variables of the plan that a use leads back to.
  llvm::SmallPtrSet<const Variable *, 8> Used;
};

/// \p IsCovered says whether the report is about a variable, or a global that is only declared.
RawStructs findRawStructs(Plan &P, llvm::ArrayRef<TypedUse> Uses,
                          llvm::function_ref<bool(llvm::Value &)> IsCovered);

/// The variables in which some pointer is known to stay in its array only by C's rule.
llvm::DenseSet<const Variable *> findAssuming(Plan &P);

} // namespace rmstruct

#endif // RMSTRUCT_REPORT_UNPLANNED_H
