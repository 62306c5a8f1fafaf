//===- Hints.h - Find shapes for memory that has no type of its own -------===//

#ifndef RMSTRUCT_ANALYSIS_POINTSTO_HINTS_H
#define RMSTRUCT_ANALYSIS_POINTSTO_HINTS_H

#include "analysis/pointsto/PointsTo.h"

namespace rmstruct {

/// Gives allocations, ports and globals of literal type the shape that their uses name. Afterwards
/// no variable wants a hint.
/// \p Points is left as it was solved for their islands, with the shapes that they had before.
void applyHints(const FlowGraph &Graph, Variables &Vars, ShapeTable &Table, PointsTo &Points);

} // namespace rmstruct

#endif // RMSTRUCT_ANALYSIS_POINTSTO_HINTS_H
