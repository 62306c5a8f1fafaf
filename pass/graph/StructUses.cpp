//===- StructUses.cpp - Which memory is used as a struct, followed or not -===//

#include "graph/StructUses.h"

#include "objects/Library.h"

#include "llvm/ADT/BitVector.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace rmstruct {
namespace {

/// The cells, and the nodes that are no value of the program, that no pointer with an origin
/// reaches. Other code must fill them.
BitVector findUnfilled(const FlowGraph &Graph, const Sources &Back) {
  const Buckets OutOf(Back.NumNodes, to_vector(seq<unsigned>(Back.Edges.size())),
                      [&](unsigned Index) { return Back.Edges[Index].From; });
  SmallVector<unsigned, 16> Work;
  BitVector Values(Back.NumNodes);
  for (auto [Node, Facts] : enumerate(Graph.Nodes)) {
    Values[Node] = Graph.nodeOrRaw(Facts.Origin) == Node;
    if (Values.test(Node) && (Facts.Object || Back.isDeadEnd(Node)))
      Work.push_back(Node);
  }
  BitVector Unfilled(Back.NumNodes, true);
  while (!Work.empty())
    for (const Sources::Edge &E : elementsAt(Back.Edges, OutOf[Work.pop_back_val()]))
      if (Unfilled.test(E.To)) {
        Unfilled.reset(E.To);
        Work.push_back(E.To);
      }
  // What a function returns is listed there, and not again at each call.
  for (const Sources::Edge &E : Back.Edges)
    if (Values.test(E.From) && E.To < Graph.Nodes.size())
      Unfilled.reset(E.To);
  return Unfilled.reset(Values).reset(NullNode);
}

/// The functions that are called with pointers which the graph does not show: those that foreign
/// code is given, and variadic ones through a pointer. Cells mix too much to tell what they hold.
SmallVector<const Function *> findCalledUnseen(const FlowGraph &Graph, const Sources &Back) {
  SmallVector<unsigned, 16> Work;
  for (const auto &[Node, Cause] : Graph.Escapes) {
    const auto *Call = dyn_cast_or_null<CallBase>(Cause.Use);
    auto IsKnownCallback = [&, Code = Graph.Nodes[Node].Code](const Use &Argument) {
      return Argument == Code && !callbackArgumentsOf(Argument).empty();
    };
    if (Cause.Why == Reason::ForeignCall && Call && none_of(Call->args(), IsKnownCallback))
      Work.push_back(Node);
  }
  SmallVector<const Function *> Found;
  for (BitVector Seen(Graph.Nodes.size()); !Work.empty();) {
    const unsigned Node = Work.pop_back_val();
    if (Node >= Seen.size() || Seen.test(Node))
      continue;
    Seen.set(Node);
    if (Graph.Nodes[Node].Code)
      Found.push_back(Graph.Nodes[Node].Code);
    for (const Sources::Edge &E : Back.into(Node))
      Work.push_back(E.From);
  }
  for (const Interface &Own : Graph.Interfaces)
    if (Own.Owner && Own.Owner->isVarArg() && Own.Owner->hasAddressTaken())
      Found.push_back(Own.Owner);
  return Found;
}

/// Whether \p Origin is what clang makes of `va_arg`: a load through a pointer that a list holds.
bool isVariadicArgument(const Value *Origin, const SmallPtrSetImpl<const Value *> &Lists) {
  SmallVector<const Value *, 2> Areas;
  if (const auto *Load = dyn_cast_or_null<LoadInst>(Origin);
      Load && Load->getFunction()->isVarArg())
    getUnderlyingObjects(Load->getPointerOperand(), Areas);
  return any_of(Areas, [&](const Value *Area) {
    const auto *Load = dyn_cast<LoadInst>(Area);
    return Load && Lists.contains(getUnderlyingObject(Load->getPointerOperand()));
  });
}

bool isInVTable(const Value *V) {
  return any_of(V->users(), [](const User *U) {
    return isa<ConstantAggregate>(U) ? isInVTable(U) : U->getName().starts_with("_ZTV");
  });
}

/// Other code can make a virtual call only on an object that has escaped, which is listed. Far
/// more often, nothing makes the call.
bool isParameterOfVirtual(const FlowGraph &Graph, unsigned Node) {
  const auto *Param =
      Node < Graph.Nodes.size() ? dyn_cast_or_null<Argument>(Graph.Nodes[Node].Origin) : nullptr;
  return Param && isInVTable(Param->getParent());
}

} // namespace

StructUses::StructUses(const FlowGraph &Graph, GroupOfInterface GroupOf)
    : Unfollowed(Graph.RawUses) {
  // The first type to reach a node is the one that it keeps.
  std::vector<NodeId> Uses;
  for (auto [Node, Facts] : enumerate(Graph.Nodes))
    if (Facts.UsedAs)
      Uses.push_back(Node);
  sort(Uses, [&](NodeId A, NodeId B) {
    return std::pair(rankOfUse(*Graph.Nodes[B].UsedAs), A) <
           std::pair(rankOfUse(*Graph.Nodes[A].UsedAs), B);
  });
  const Sources Back(Graph, GroupOf);
  const BitVector Unfilled = findUnfilled(Graph, Back);
  OfNode.resize(Back.NumNodes);
  for (const NodeId Use : Uses)
    for (SmallVector<unsigned, 16> Work = {Use}; !Work.empty();) {
      const unsigned Node = Work.pop_back_val();
      if (OfNode[Node])
        continue;
      OfNode[Node] = Graph.Nodes[Use].UsedAs;
      if (Back.isDeadEnd(Node) && !isParameterOfVirtual(Graph, Node))
        FromUnknown.insert(Node);
      for (const Sources::Edge &E : Back.into(Node)) {
        // It has no name, so its first reader stands for it.
        if (Unfilled.test(E.From) && !OfNode[E.From])
          FromUnknown.insert(Node);
        if (E.From != RawNode)
          Work.push_back(E.From);
        else if (const Shape *&Known = Unfollowed[E.Base];
                 !Known || (Known->isLeaf() && !OfNode[Node]->isLeaf()))
          Known = OfNode[Node];
      }
    }
  for (const Function *Callback : findCalledUnseen(Graph, Back))
    for (const NodeId Param : Graph.Interfaces[Graph.InterfaceOf.lookup(Callback)].Parameters)
      if (Param != NoNode)
        FromUnknown.insert(Param);
  SmallPtrSet<const Value *, 4> Lists;
  for (const auto &[Node, Cause] : Graph.Escapes)
    if (isa_and_nonnull<VAStartInst, VACopyInst>(Cause.Use))
      Lists.insert(Graph.Nodes[Node].Origin);
  for (auto [Node, Facts] : enumerate(Graph.Nodes))
    if (OfNode[Node] && isVariadicArgument(Facts.Origin, Lists))
      FromUnknown.insert(Node);
}

} // namespace rmstruct
