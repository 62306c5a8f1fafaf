//===- View.cpp - The form that each pointer takes after the pass ---------===//

#include "analysis/representation/View.h"

#include "analysis/objects/Library.h"

using namespace llvm;

namespace rmstruct {
namespace {

/// A parameter and the result of `realloc` may have other targets besides their own variable.
bool isOwnAddress(const Variable &Var) {
  const auto *Call = dyn_cast<CallBase>(Var.Storage);
  return Call ? !heapCallOf(*Call).releases() : !isa<Argument>(Var.Storage);
}

} // namespace

Round::Round(const FlowGraph &Graph, ShapeTable &Table) : Graph(Graph), Table(Table) {
  addView(Table.opaque(1), NoNode).Cells.push_back({.Id = NumCells++});
}

void Round::open(Region Next) {
  Part = std::move(Next);
  forget();
  Points.solve(Graph, Part, Table);
  Incoming = Buckets(Points.size(), Part.Flows,
                     [&](unsigned Index) { return Points.leader(Graph.Flows[Index].To); });
  Outgoing = Buckets(Points.size(), Part.Flows,
                     [&](unsigned Index) { return Points.leader(Graph.Flows[Index].From.Node); });
  addViews();
}

void Round::forget() {
  BitVector IsOpen(Graph.Nodes.size());
  for (NodeId Node : Part.Nodes)
    IsOpen.set(Node);
  BitVector IsGone(NumCells);
  erase_if(Views, [&](const View *V) {
    if (V->Anchor == NoNode || !IsOpen[V->Anchor])
      return false;
    for (const Cell &Own : V->Cells)
      IsGone.set(Own.Id);
    return true;
  });
  NumKeptViews = Views.size();

  auto HasGoneCell = [&](std::pair<unsigned, unsigned> Cells) {
    return IsGone[Cells.first] || IsGone[Cells.second];
  };
  erase_if(Padding.Same, HasGoneCell);
  erase_if(Padding.Copies, HasGoneCell);
  erase_if(Padding.Parts, [&](const PaddingPart &Bytes) -> bool { return IsGone[Bytes.Cell]; });
  erase_if(Padding.Observed, [&](unsigned Cell) -> bool { return IsGone[Cell]; });
  Numberings.remove_if(
      [&](const Numbering &Numbers) -> bool { return IsOpen[Numbers.Bases.front().first->Node]; });
  Conflicts.clear();
  Unnumbered.clear();
}

View &Round::addView(const Shape *Space, NodeId Anchor) {
  View &Made = *Views.emplace_back(new (ViewMemory.Allocate()) View);
  Made.Record = Space->unit();
  Made.Where.Trail.push_back({Space, 0, 0, 0});
  Made.Anchor = Anchor;
  return Made;
}

void Round::addViews() {
  NodeViews.resize(Points.size());
  RawUses.resize(Points.size());
  Scopes.resize(Points.size());
  ObjectViews.resize(Graph.Nodes.size());
  for (NodeId Node : leaders())
    NodeViews[Node] = nullptr;
  for (Object &Own : Points.latestObjects()) {
    if (Own.Escaped)
      continue;
    View &Made = *(ObjectViews[Own.Node] = &addView(Own.Space, Own.Node));
    Made.Own = &Own;
    Made.Where.After = Own.Var->after();
    Made.Where.Inner = Own.Var->Skew;
    Made.Form = Own.Space->isLeaf() ? View::Kind::Plain : View::Kind::Tuple;
    if (isOwnAddress(*Own.Var))
      NodeViews[Points.leader(Own.Node)] = &Made;
  }
  const Shape *Byte = Views.front()->Record;
  for (NodeId Node : leaders()) {
    ArrayRef<Target> Targets = Points[Node].Targets;
    if (!NodeViews[Node])
      NodeViews[Node] = Targets.empty() ? Views.front() : &addView(Byte, Targets.front().In->Node);
    RawUses[Node] = 0;
    Scopes[Node] = {ScopeMemory.Allocate<Scope>(Targets.size()), Targets.size()};
    std::uninitialized_value_construct(Scopes[Node].begin(), Scopes[Node].end());
  }
}

unsigned recordDepth(const Target &T, const Scope &S) {
  return S.Depth + (T.Where.Trail[S.Depth].Node->isArray() ? 1 : 0);
}

} // namespace rmstruct
