//===- Projection.h - From an address to the pieces behind it -------------===//
//
// Like the cutter, this serves both the plan and the rewrite.
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_ANALYSIS_REPRESENTATION_PROJECTION_H
#define RMSTRUCT_ANALYSIS_REPRESENTATION_PROJECTION_H

#include "analysis/representation/View.h"
#include "layout/Cutter.h"

namespace rmstruct {

/// A location, and the view whose lanes lead to it.
struct ViewedLocation {
  /// The view of the address's node or, behind a handle, that of a pool.
  const View *Through;
  Location At;
  /// The path named an array that the view does not have.
  bool Mismatched = false;
};

/// Calls \p Body for each pool and location that a handle can name; for other pointers, once.
/// \p Runtime is the handle or the cursor, if there is one and \p Cut has a builder.
void forEachLocation(const Round &R, Cutter &Cut, const Address &At, llvm::Value *Runtime,
                     llvm::function_ref<void(const ViewedLocation &)> Body);

struct Projection {
  /// For each wanted leaf of the new view, where its lanes point.
  llvm::SmallVector<std::pair<unsigned, Span>, 8> Leaves;
  Offset Cursor;
};

/// Expresses a pointer to \p From in the view \p To, for the leaves that \p To uses. Calls \p Body
/// once for each place that the pointer can have. Returns false if a leaf has no counterpart.
bool project(Cutter &Cut, const ViewedLocation &From, const View &To,
             llvm::function_ref<void(const Projection &)> Body);

} // namespace rmstruct

#endif // RMSTRUCT_ANALYSIS_REPRESENTATION_PROJECTION_H
