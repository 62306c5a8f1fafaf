//===- WaysOut.h - Byte offsets that may lead out of an array member ------===//
//
// An element and its position lead back to the enclosing struct. Optimisation
// drops the struct's type from that, and moves the offset of the field about:
//
//   ((struct Owner *)(slot - i))->tag     becomes     slot + (32 - 8 * i)
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_GRAPH_WAYSOUT_H
#define RMSTRUCT_GRAPH_WAYSOUT_H

#include "layout/Location.h"

#include "llvm/IR/Operator.h"

namespace rmstruct {

/// Appends steps without a move, for what the constants in and just before \p GEP say of where it
/// leads. Such a step can only lift a fence, which is always safe.
void addWaysOut(AccessPath &Steps, const llvm::GEPOperator &GEP);

} // namespace rmstruct

#endif // RMSTRUCT_GRAPH_WAYSOUT_H
