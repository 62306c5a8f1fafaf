//===- Narrowing.cpp - Which objects a virtual function can be given ------===//

#include "analysis/pointsto/Narrowing.h"

#include "analysis/objects/Marks.h"
#include "layout/Initialiser.h"

using namespace llvm;

namespace rmstruct {
namespace {

/// Null if it is not known to be a tag.
const Value *tagStoredBy(const Access &A) {
  Value *Stored = nullptr;
  if (auto *Store = dyn_cast_or_null<StoreInst>(A.At)) {
    Stored = Store->getValueOperand();
  } else if (!A.At) {
    auto &Global = *cast<GlobalVariable>(A.Where.Base);
    Stored = readConstant(Global.getInitializer(), totalOf(*A.Where.Steps).Constant,
                          PointerType::get(Global.getContext(), 0), Global.getDataLayout());
  }
  return isNumbered(Stored) ? Stored : nullptr;
}

} // namespace

Narrowing::Narrowing(const FlowGraph &Graph, const Region &Part) : Graph(Graph) {
  const auto Any = find_if(Part.Nodes, [&](NodeId Node) { return Graph.Nodes[Node].Classes; });
  IsNeeded = Any != Part.Nodes.end();
  IsOnTrial = IsNeeded && cast<Instruction>(Graph.Nodes[*Any].Origin)->getMetadata(TrialMark);
}

bool Narrowing::admits(NodeId Node, Object *In, const Location &Where) {
  const MDNode *Classes = classesAt(Node);
  if (!Classes)
    return true;
  const NodeId Holder = !In->Var->Current        ? In->Node
                        : Where.node()->isLeaf() ? In->Holders[Where.firstLeaf()]
                                                 : NoNode;
  if (Holder == NoNode)
    return true;
  Word &Held = Words[Holder];
  if (Held.Tags.contains(nullptr) || any_of(Classes->operands(), [&](const MDOperand &Tag) {
        return Held.Tags.contains(mdconst::extract<GlobalVariable>(Tag));
      }))
    return true;
  Held.Waiting.push_back({Node, {In, Where}});
  return false;
}

std::vector<Narrowing::Arrival> Narrowing::noteWrite(const Access &A, const Object &In,
                                                     ArrayRef<NodeId> Holders) {
  const bool MovesPointers =
      A.Does == Access::Kind::Copy || (A.Does == Access::Kind::Store && A.Content != NoNode);
  if (!IsNeeded || !MovesPointers)
    return {};
  const Value *Tag = tagStoredBy(A);
  // No plan has an object without a shape. Those of its own class are the hints that it needs.
  if (!In.Var->Current && Tag)
    Holders = In.Node;
  std::vector<Arrival> Woken;
  for (NodeId Holder : Holders)
    if (Word &Held = Words[Holder]; Held.Tags.insert(Tag).second)
      append_range(Woken, std::exchange(Held.Waiting, {}));
  return Woken;
}

} // namespace rmstruct
