//===- View.cpp - The form that each pointer takes after the pass ---------===//

#include "analysis/View.h"

#include "analysis/Library.h"
#include "analysis/Position.h"

using namespace llvm;

namespace rmstruct {
namespace {

/// A parameter and the result of `realloc` may have other targets besides their own variable.
bool isOwnAddress(const Variable &Var) {
  const auto *Call = dyn_cast<CallBase>(Var.Storage);
  return Call ? !heapCallOf(*Call).releases() : !isa<Argument>(Var.Storage);
}

} // namespace

Round::Round(const FlowGraph &Graph, Variables &Vars, ShapeTable &Table)
    : Graph(Graph), Table(Table), Points(Graph, Vars, Table), NodeViews(Points.size()),
      Incoming(Points.size()), Outgoing(Points.size()) {
  for (auto [Index, F] : enumerate(Graph.Flows)) {
    Incoming[Points.leader(F.To)].push_back(Index);
    Outgoing[Points.leader(F.From.Node)].push_back(Index);
  }
  for (Object &Own : Points.objects()) {
    if (Own.Escaped)
      continue;
    View &Made = *(ObjectViews[&Own] = &Views.emplace_back());
    Made.Own = &Own;
    Made.Form = Own.Space->isLeaf() ? View::Kind::Plain : View::Kind::Tuple;
    Made.Frame = Own.Space->unit();
    Made.Where = Spot(Own.Space);
    if (isOwnAddress(*Own.Var))
      NodeViews[Points.leader(Graph.NodeOf.lookup(Own.Var->Storage))] = &Made;
  }
  const Shape *Byte = Table.opaque(1);
  for (NodeId Node : leaders()) {
    for (auto [Index, T] : enumerate(Points[Node].Targets))
      TargetIndex[{Node, T.In, keyOf(T.Position)}] = Index;
    if (NodeViews[Node])
      continue;
    NodeViews[Node] = &Views.emplace_back();
    NodeViews[Node]->Frame = Byte;
    NodeViews[Node]->Where = Spot(Byte);
  }
}

std::optional<unsigned> Round::findTarget(NodeId Leader, const Object *In,
                                          const Spot &Position) const {
  const auto Found = TargetIndex.find({Leader, In, keyOf(Position)});
  return Found == TargetIndex.end() ? std::nullopt : std::optional(Found->second);
}

unsigned frameDepth(const Target &T, const Scope &S) {
  return S.Depth + (T.Position.Trail[S.Depth].Node->isArray() ? 1 : 0);
}

} // namespace rmstruct
