//===- View.cpp - The form that each pointer takes after the pass ---------===//

#include "analysis/View.h"

#include "analysis/Library.h"

using namespace llvm;

namespace rmstruct {
namespace {

/// A parameter and the result of `realloc` may have other targets besides their own variable.
bool isOwnAddress(const Variable &Var) {
  const auto *Call = dyn_cast<CallBase>(Var.Storage);
  return Call ? !heapCallOf(*Call).releases() : !isa<Argument>(Var.Storage);
}

} // namespace

Round::Round(const FlowGraph &Graph, ShapeTable &Table)
    : Graph(Graph), Table(Table), Points(Graph, Table), NodeViews(Points.size()),
      ObjectViews(Graph.Nodes.size()), RawUses(Points.size()),
      Incoming(Points.size(), Graph.Flows.size(),
               [&](unsigned Index) { return Points.leader(Graph.Flows[Index].To); }),
      Outgoing(Points.size(), Graph.Flows.size(),
               [&](unsigned Index) { return Points.leader(Graph.Flows[Index].From.Node); }) {
  auto AddPlainView = [&, Byte = Table.opaque(1)] {
    View &Made = Views.emplace_back();
    Made.Frame = Byte;
    Made.Where = Spot(Byte);
    return &Made;
  };
  View *Raw = AddPlainView();
  Raw->Cells.resize(1);
  for (Object &Own : Points.objects()) {
    if (Own.Escaped)
      continue;
    View &Made = *(ObjectViews[Own.Node] = &Views.emplace_back());
    Made.Own = &Own;
    Made.Form = Own.Space->isLeaf() ? View::Kind::Plain : View::Kind::Tuple;
    Made.Frame = Own.Space->unit();
    Made.Where = Spot(Own.Space);
    if (isOwnAddress(*Own.Var))
      NodeViews[Points.leader(Own.Node)] = &Made;
  }
  size_t NumTargets = 0;
  for (NodeId Node : leaders()) {
    NumTargets += Points[Node].Targets.size();
    if (!NodeViews[Node])
      NodeViews[Node] = Points[Node].Targets.empty() ? Raw : AddPlainView();
  }
  AllScopes.resize(NumTargets);
  Scopes.resize(Points.size());
  MutableArrayRef<Scope> Rest = AllScopes;
  for (NodeId Node : leaders()) {
    Scopes[Node] = Rest.take_front(Points[Node].Targets.size());
    Rest = Rest.drop_front(Scopes[Node].size());
  }
}

unsigned frameDepth(const Target &T, const Scope &S) {
  return S.Depth + (T.Position.Trail[S.Depth].Node->isArray() ? 1 : 0);
}

} // namespace rmstruct
