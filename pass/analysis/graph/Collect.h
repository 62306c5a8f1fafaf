//===- Collect.h - Read the flow graph off a module -----------------------===//

#ifndef RMSTRUCT_ANALYSIS_GRAPH_COLLECT_H
#define RMSTRUCT_ANALYSIS_GRAPH_COLLECT_H

#include "analysis/graph/Region.h"
#include "prepare/Copies.h"

namespace rmstruct {

FlowGraph collect(llvm::Module &M, Variables &Vars, TypeShapes &Types, Addresses &Routes);

/// Adds \p Clones and their variables to \p Graph, and moves the calls that are now theirs. Adds
/// a seed to \p Changed for each island that this makes or alters.
void collectClones(llvm::ArrayRef<Clone> Clones, FlowGraph &Graph, Variables &Vars,
                   TypeShapes &Types, Addresses &Routes, Seeds &Changed);

} // namespace rmstruct

#endif // RMSTRUCT_ANALYSIS_GRAPH_COLLECT_H
