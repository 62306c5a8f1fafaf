//===- Plan.cpp - Everything that is decided before the rewrite -----------===//

#include "plan/Plan.h"

#include "analysis/graph/Collect.h"
#include "analysis/liveness/Padding.h"
#include "analysis/pointsto/Hints.h"
#include "analysis/representation/StackPools.h"
#include "plan/PortPadding.h"
#include "plan/PortShapes.h"
#include "plan/Slice.h"

#include "llvm/IR/Module.h"
#include "llvm/Support/TimeProfiler.h"

using namespace llvm;

namespace rmstruct {
namespace {

/// Each round of cloning separates one more level of calls.
constexpr unsigned RoundsWithCloning = 12;
/// One conflict can cause the next. After this many rounds the chain is cut short.
constexpr unsigned RoundsWithMerging = 32;

/// Visits each variable that is behind one of \p Nodes, with the index of the first such node.
void forEachVariableAt(const Round &R, ArrayRef<NodeId> Nodes,
                       function_ref<void(Variable &, size_t)> Visit) {
  BitVector Done(R.Points.size());
  SmallPtrSet<const Object *, 32> Seen;
  for (size_t Index : seq(Nodes.size()))
    if (const NodeId Node = R.Points.leader(Nodes[Index]); !Done[Node]) {
      Done.set(Node);
      for (const Target &T : R.Points[Node].Targets)
        forEachVariable(*T.In, Seen, [&](Variable &Var) { Visit(Var, Index); });
    }
}

SmallVector<NodeId, 0> nodesInConflict(const Round &R) {
  return to_vector<0>(map_range(R.Conflicts, std::mem_fn(&Conflict::Node)));
}

SmallVector<const Variable *, 0> variablesInConflict(const Round &R) {
  SmallVector<const Variable *, 0> Found;
  forEachVariableAt(R, nodesInConflict(R), [&](Variable &Var, size_t) { Found.push_back(&Var); });
  return Found;
}

/// Merges the bytes \p Touched of \p Var, or packs it. Returns whether that changed it.
bool coarsen(Variable &Var, Interval Touched, const Conflict &C, ShapeTable &Table) {
  const Shape *Merged = Table.merge(Var.Current, Touched.Min, Touched.Max);
  if (Var.Packed || (!C.NeedsPacking && Merged == Var.Current))
    return false;
  if (C.NeedsPacking || Merged->isLeaf()) {
    Var.pack(C.Cause);
    return true;
  }
  Var.Current = Merged;
  Var.Merged = Var.Merged ? Var.Merged : C.Cause;
  return true;
}

void coarsen(const Round &R, bool OnlyPacking) {
  bool Progress = false;
  std::map<std::pair<int64_t, int64_t>, SmallPtrSet<const Object *, 8>> Done;
  for (const Conflict &C : R.Conflicts) {
    if (OnlyPacking && !C.NeedsPacking)
      continue;
    const NodeId Node = R.Points.leader(C.Node);
    for (auto [T, S] : zip_equal(R.Points[Node].Targets, R.Scopes[Node])) {
      const Scope Blamed = C.Steps ? scopeOfAccess(T, *C.Steps, C.Length) : S;
      if (C.NeedsPacking || !T.Where.Trail[Blamed.Depth].Node->isLeaf())
        forEachVariable(*T.In, Done[{Blamed.Touched.Min, Blamed.Touched.Max}], [&](Variable &Var) {
          Progress |= coarsen(Var, Blamed.Touched, C, R.Table);
        });
    }
  }
  if (!Progress)
    forEachVariableAt(R, nodesInConflict(R),
                      [&](Variable &Var, size_t Index) { Var.pack(R.Conflicts[Index].Cause); });
}

/// Objects of several classes that one pointer reaches are better off in pools than merged.
void blameMissingPools(Round &R) {
  SmallPtrSet<const Object *, 8> Unpooled;
  for (NodeId Node : R.Unnumbered)
    if (!R.Points[Node].MayBeRaw && !R.viewOf(Node).IsUniform)
      for (const Target &T : R.Points[Node].Targets)
        Unpooled.insert(T.In);
  for (Conflict &C : R.Conflicts)
    if (C.Cause.Why == Reason::MixedLayouts &&
        any_of(R.Points[C.Node].Targets, [&](const Target &T) { return Unpooled.contains(T.In); }))
      C.Cause.Why = Reason::UnpooledObjects;
}

/// Returns the variables that it packs.
SmallVector<const Variable *, 0> packAllShared(const Round &R) {
  SmallVector<const Variable *, 0> Packed;
  auto IsShared = [&](NodeId Node) { return !R.viewOf(Node).Own; };
  forEachVariableAt(R, to_vector<0>(make_filter_range(R.leaders(), IsShared)),
                    [&](Variable &Var, size_t) {
                      Var.pack({Reason::TooTangled, Var.Storage});
                      Packed.push_back(&Var);
                    });
  return Packed;
}

} // namespace

Plan::Plan(Module &M, TypeShapes &Types, const Options &Opts, const TopFunction &Top, Survey Walk,
           bool KeepsApart)
    : M(M), Types(Types), Vars(M, Types, Opts, Top, std::move(Walk)), Top(Top),
      Routes(M.getDataLayout(), Vars), Final(Graph, Types.table()), Budget(M) {
  const TimeTraceScope Phase("rm-struct:collect");
  Clones = cloneAllocators(M, Top.Flat, Budget);
  for (const Clone &C : Clones)
    Vars.addLocals(*C.Copy);
  Graph = collect(M, Vars, Types, Routes);
  applyHints(Graph, Vars, Types.table(), Final.Points);
  fitPortShapes(Vars, Top, Types.table());
  Uses = findPortUses(Graph, Vars, Top, Types.table());
  Final.Points.KeepsApart = KeepsApart;
  Final.open(Region(Graph));
  Routes.forgetRanges();
}

const Pointer &Plan::baseOf(Value *Address) {
  Value *Base = Routes.addressOf(Address).Base;
  return Final.Points[isa<ConstantPointerNull>(Base) ? NullNode : Graph.nodeOrRaw(Base)];
}

ArrayRef<NodeId> Plan::findUnnumbered() {
  chooseRecords(Final);
  chooseForms(Final);
  Routes.forgetRanges();
  return Final.Unnumbered;
}

void Plan::settle() {
  planOpenIslands();
  while (!Final.Conflicts.empty()) {
    Final.open(Region(Graph, settleConflicts()));
    planOpenIslands();
  }
  Signatures = findSignatures(Final, Types);
  append_range(Final.Padding.Observed, findWrittenPadding(*this));
  LivePadding Live = findLivePadding(Final, Signatures, Top);
  assignLanes(Final, [&](unsigned Cell) { return Live.Cells[Cell]; });
  Flagged = std::move(Live.Flagged);
  Routes.stopAnalysing();
}

void Plan::planOpenIslands() {
  for (const Object &Own : Final.Points.latestObjects())
    if (Own.Escaped)
      Own.Var->pack(Own.Escaped);
  findConflicts(Final);
}

void Plan::findConflicts(Round &R) const {
  chooseRecords(R);
  chooseForms(R);
  // A slice lacks the call graph.
  if (&R == &Final)
    passStackPools(R);
  checkUsage(R, Top.Flat,
             R.Conflicts.empty() ? BitVector(R.Graph.Nodes.size())
                                 : Slicer(R.Graph, R.Points).nodesAround(variablesInConflict(R)));
  if (!R.Unnumbered.empty())
    blameMissingPools(R);
}

Seeds Plan::settleConflicts() {
  const Slicer Parts(Graph, Final.Points);
  Seeds Changed;
  for (const Conflict &C : Final.Conflicts)
    if (Final.isRaw(C.Node))
      Changed.Nodes.push_back(C.Node);
  SmallVector<const Variable *, 0> Unsettled = resolveConflicts(Final, Changed);
  while (!Unsettled.empty()) {
    const FlowGraph Slice = Parts.sliceOf(Parts.nodesAround(Unsettled));
    Round Local(Slice, Types.table());
    Local.open(Region(Slice));
    findConflicts(Local);
    Unsettled = resolveConflicts(Local, Changed);
  }
  return Changed;
}

SmallVector<const Variable *, 0> Plan::resolveConflicts(const Round &R, Seeds &Changed) {
  if (R.Conflicts.empty())
    return {};
  SmallVector<const Variable *, 0> AtFault = variablesInConflict(R);
  for (const Variable *Var : AtFault)
    Changed.add(Graph, *Var);
  const unsigned Number = RoundsWithConflicts++;
  if (Number >= RoundsWithMerging)
    for (const Variable *Var : packAllShared(R))
      Changed.add(Graph, *Var);
  // What is packed in any case may leave fewer conflicts, or others.
  const bool MustPack = any_of(R.Conflicts, std::mem_fn(&Conflict::NeedsPacking));
  std::vector<Clone> Made;
  Routes.forgetRanges();
  if (!MustPack && Number < RoundsWithCloning)
    Made = cloneForConflicts(R, Top.Flat, Budget);
  if (Made.empty()) {
    coarsen(R, MustPack);
    return AtFault;
  }
  // The nodes of clones must not take the numbers of holders.
  Graph.Nodes.resize(std::max(Graph.Nodes.size(), Final.Points.size()));
  collectClones(Made, Graph, Vars, Types, Routes, Changed);
  applyHints(Graph, Vars, Types.table(), Final.Points);
  append_range(Clones, Made);
  return AtFault;
}

const View *Plan::piecesOf(const Variable &Var) const {
  const NodeId Own = Graph.NodeOf.lookup(Var.Storage);
  if (!Final.Points.objectAt(Own))
    return nullptr;
  const View &Pieces = Final.viewOf(Own);
  return Pieces.isTuple() ? &Pieces : nullptr;
}

} // namespace rmstruct
