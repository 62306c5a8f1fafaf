//===- Plan.cpp - Everything that is decided before the rewrite -----------===//

#include "analysis/Plan.h"

#include "analysis/Hints.h"
#include "analysis/Padding.h"

#include "llvm/IR/Module.h"
#include "llvm/Support/TimeProfiler.h"

using namespace llvm;

namespace rmstruct {
namespace {

/// Each round of cloning separates one more level of calls.
constexpr unsigned RoundsWithCloning = 12;
/// One conflict can cause the next. After this many rounds the chain is cut short.
constexpr unsigned RoundsWithMerging = 32;
constexpr size_t MinCloneBudget = 20000;

} // namespace

Plan::Plan(Module &M, TypeShapes &Types, Variables &Vars, const TopFunction &Top)
    : M(M), Types(Types), Vars(Vars), Top(Top), Routes(M.getDataLayout()),
      CloneBudget(MinCloneBudget + M.getInstructionCount() / 4) {
  {
    const TimeTraceScope Phase("rm-struct:collect");
    collectWith(cloneAllocators(M, Top.Flat, CloneBudget));
  }
  const TimeTraceScope Phase("rm-struct:plan");
  for (unsigned Number = 0; !tryRound(Number); ++Number)
    continue;
}

bool Plan::tryRound(unsigned Number) {
  Final.reset();
  applyHints(Graph, Vars, Types.table());
  Final = std::make_unique<Round>(Graph, Vars, Types.table());
  Round &R = *Final;
  for (const Object &Own : R.Points.objects())
    if (Own.Escaped)
      Own.Var->pack(Own.Escaped);
  chooseFrames(R);
  chooseForms(R);
  // Views with a conflict are not fit to be tried.
  const PaddingFacts Padding = R.Conflicts.empty() ? checkUsage(R, Top.Flat) : PaddingFacts();
  if (R.Conflicts.empty()) {
    Signatures = findSignatures(R, Types);
    LivePadding Live = findLivePadding(R, Padding, Signatures, Top.Flat);
    assignLanes(R, [&](unsigned Cell) { return Live.Cells[Cell]; });
    Flagged = std::move(Live.Flagged);
    return true;
  }

  if (Number >= RoundsWithMerging)
    packAllShared();
  // What is packed in any case may leave fewer conflicts, or others.
  const bool MustPack = any_of(R.Conflicts, std::mem_fn(&Conflict::NeedsPacking));
  if (MustPack || Number >= RoundsWithCloning || !cloneFunctions())
    coarsen(MustPack);
  return false;
}

bool Plan::cloneFunctions() {
  const std::vector<Clone> Made = cloneForConflicts(*Final, Top.Flat, CloneBudget);
  if (!Made.empty())
    collectWith(Made);
  return !Made.empty();
}

void Plan::collectWith(ArrayRef<Clone> Added) {
  Final.reset();
  for (const Clone &C : Added)
    Vars.addLocals(*C.Copy);
  append_range(Clones, Added);
  Graph = FlowGraph::collect(M, Vars, Types, Routes);
}

void Plan::coarsen(bool OnlyPacking) {
  const Round &R = *Final;
  bool Progress = false;
  for (const Conflict &C : R.Conflicts) {
    if (OnlyPacking && !C.NeedsPacking)
      continue;
    const NodeId Node = R.Points.leader(C.Node);
    for (auto [T, S] : zip_equal(R.Points[Node].Targets, R.Scopes[Node])) {
      Variable &Var = *T.In->Var;
      const Scope Blamed = C.Steps ? scopeOfAccess(T, *C.Steps, C.Width) : S;
      const Shape *Merged =
          Types.table().merge(Var.Current, Blamed.Touched.Min, Blamed.Touched.Max);
      if (Var.Packed || (!C.NeedsPacking &&
                         (Merged == Var.Current || T.Position.Trail[Blamed.Depth].Node->isLeaf())))
        continue;
      Progress = true;
      if (C.NeedsPacking || Merged->isLeaf()) {
        Var.pack(C.Cause);
        continue;
      }
      Var.Current = Merged;
      Var.Merged = Var.Merged ? Var.Merged : C.Cause;
    }
  }
  if (Progress)
    return;
  for (const Conflict &C : R.Conflicts)
    for (const Target &T : R.Points[C.Node].Targets)
      T.In->Var->pack(C.Cause);
}

void Plan::packAllShared() {
  const Round &R = *Final;
  for (NodeId Node : R.leaders())
    if (!R.viewOf(Node).Own)
      for (const Target &T : R.Points[Node].Targets)
        T.In->Var->pack({Reason::TooLarge, T.In->Var->Storage});
}

const View *Plan::piecesOf(const Variable &Var) const {
  if (!Final->Points.objectOf(&Var))
    return nullptr;
  const View &Pieces = Final->viewOf(Graph.NodeOf.lookup(Var.Storage));
  return Pieces.isTuple() ? &Pieces : nullptr;
}

} // namespace rmstruct
