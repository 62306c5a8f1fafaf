//===- Probe.h - What the analysis knows before anything is decided -------===//

#ifndef RMSTRUCT_LOWER_PROBE_H
#define RMSTRUCT_LOWER_PROBE_H

#include "analysis/representation/View.h"

namespace rmstruct {

/// Where each pointer of a normalised module can point. A lowering reads its proof off this. The
/// answers are facts about the program, so they outlast the probe and any change that keeps the
/// program's behaviour.
class Probe {
public:
  Probe(llvm::Module &M, TypeShapes &Types, const Options &Opts, const TopFunction &Top = {},
        Survey Walk = {});

  /// The pointer that \p Address is, or is computed from.
  const Pointer &baseOf(llvm::Value *Address);

  Variables Vars;
  Addresses Routes;
  const FlowGraph Graph;
  Round Solved;
};

} // namespace rmstruct

#endif // RMSTRUCT_LOWER_PROBE_H
