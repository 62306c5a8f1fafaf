//===- Probe.cpp - What the analysis knows before anything is decided -----===//

#include "lower/Probe.h"

#include "analysis/graph/Collect.h"
#include "analysis/pointsto/Hints.h"

using namespace llvm;

namespace rmstruct {

Probe::Probe(Module &M, TypeShapes &Types, const Options &Opts, const TopFunction &Top, Survey Walk)
    : Vars(M, Types, Opts, Top, std::move(Walk)), Routes(M.getDataLayout(), Vars),
      Graph(collect(M, Vars, Types, Routes)), Solved(Graph, Types.table()) {
  applyHints(Graph, Vars, Types.table(), Solved.Points);
  Solved.Points.KeepsApart = true;
  Solved.open(Region(Graph));
  Routes.forgetRanges();
}

const Pointer &Probe::baseOf(Value *Address) {
  Value *Base = Routes.addressOf(Address).Base;
  return Solved.Points[isa<ConstantPointerNull>(Base) ? NullNode : Graph.nodeOrRaw(Base)];
}

} // namespace rmstruct
