//===- Rewriter.cpp - The order of the work -------------------------------===//

#include "rewrite/Rewriter.h"

#include "rewrite/Accesses.h"
#include "rewrite/Cleanup.h"
#include "rewrite/Functions.h"
#include "rewrite/Heap.h"
#include "rewrite/Pieces.h"

using namespace llvm;

namespace rmstruct {
namespace {

/// A plain pointer that may now lead into a piece.
bool entersPiece(const View &V) { return V.isPlain() && V.AlignmentLimit; }

class Rewriter : DraftWriter {
public:
  Rewriter(Draft &Code, Packer &Remains, bool NotesPieces)
      : DraftWriter(Code), Remains(Remains), Joined(Code), Pieces(Code, Remains, NotesPieces),
        Pointers(Code), Accesses(Code, Joined), Functions(Code, Joined), Heap(Code),
        Wrapper(P.Top.Call ? P.Top.Call->getFunction() : nullptr) {}

  MadePieces run();

private:
  Buckets findLocalNodes() const;
  void rewriteBody(const Body &Own, ArrayRef<NodeId> Locals);

  Packer &Remains;
  Joins Joined;
  PieceMaker Pieces;
  PointerRewriter Pointers;
  AccessRewriter Accesses;
  FunctionRewriter Functions;
  HeapRewriter Heap;
  /// Null without a top function.
  const Function *Wrapper;
};

MadePieces Rewriter::run() {
  for (Instruction *I : P.Flagged)
    I->dropPoisonGeneratingFlags();
  const Buckets Locals = findLocalNodes();
  Pieces.splitGlobals();
  for (const Body &Own : P.Graph.Bodies)
    rewriteBody(Own, Locals[Own.Interface]);
  Pieces.removeOldGlobals();
  Functions.removeOldFunctions();
  Pieces.removeUnusedGlobals();
  removeDuplicates(P.Clones);
  return std::move(Pieces.Made);
}

/// By the interface of their function: its variables, and its pointers that enter a piece.
Buckets Rewriter::findLocalNodes() const {
  std::vector<NodeId> Nodes;
  auto NeedsWork = [&](NodeId Node, const Value *Origin) {
    if (const Object *Own = R.Points.objectAt(Node))
      return Own->Var->Home != Variable::Kind::Global;
    return entersPiece(R.viewOf(Node)) && P.Graph.NodeOf.lookup(Origin) == Node;
  };
  for (auto [Node, Facts] : enumerate(P.Graph.Nodes))
    if (Facts.Origin && NeedsWork(Node, Facts.Origin))
      Nodes.push_back(Node);
  return {P.Graph.Interfaces.size(), Nodes, [&](NodeId Node) {
            return P.Graph.InterfaceOf.lookup(functionOf(*P.Graph.Nodes[Node].Origin));
          }};
}

void Rewriter::rewriteBody(const Body &Own, ArrayRef<NodeId> Locals) {
  const FlowGraph &Graph = P.Graph;
  Function *F = Graph.Interfaces[Own.Interface].Owner;
  const bool IsWrapper = F == Wrapper;
  auto ForEachVariable = [&](Variable::Kind Home, auto Nodes, auto Rewrite) {
    for (NodeId Node : Nodes)
      if (const Object *Local = R.Points.objectAt(Node); Local && Local->Var->Home == Home)
        Rewrite(*Local);
  };

  Functions.updateAttributes(Own);
  const Signature *Change = Functions.changeOf(Own.Interface);
  if (Change)
    F = Functions.rewriteFunction(*Change, *F);
  ForEachVariable(Variable::Kind::Stack, Locals,
                  [&](const Object &Local) { Pieces.splitSlot(Local); });
  if (IsWrapper)
    for (const TopPort &Port : P.Top.Ports)
      Pieces.makePort(Port);
  Pointers.rewriteFlows(Graph.flowsOf(Own));
  SmallVector<Instruction *, 8> Choices;
  for (NodeId Node : Graph.choicesOf(Own))
    if (!R.viewOf(Node).isPlain())
      Pointers.rewriteChoice(*Choices.emplace_back(cast<Instruction>(Graph.Nodes[Node].Origin)));
  for (const Comparison &C : Graph.comparisonsOf(Own))
    Pointers.rewriteComparison(C);
  for (const Access &A : Graph.accessesOf(Own))
    Accesses.rewriteAccess(A);
  // An allocation splits its block, which costs as much as there is code after it.
  ForEachVariable(Variable::Kind::Heap, reverse(Locals),
                  [&](const Object &Local) { Heap.rewriteAllocation(Local); });
  for (const Access &A : Graph.accessesOf(Own))
    if (A.Does == Access::Kind::Release)
      Heap.rewriteRelease(A);
  if (Change)
    Functions.rewriteReturns(*Change);
  for (const CallSite &Call : Graph.callsOf(Own))
    if (const Signature *S = Functions.changeOf(Call.Interface))
      Functions.rewriteCall(*S, *Call.At);
  // The predecessors of a phi are final only now.
  for (Instruction *Choice : Choices)
    if (auto *Phi = dyn_cast<PHINode>(Choice))
      Pointers.fillPhi(*Phi);
  Joined.joinWhereNeeded(*F);
  assert(!Cut.failed() && "the plan has tried every cut");

  for (NodeId Node : Locals)
    if (entersPiece(R.viewOf(Node)))
      Code.retire(Graph.Nodes[Node].Origin, false);
  Code.removeOldCode();
  if (Change)
    for (Argument &Param : Graph.Interfaces[Own.Interface].Owner->args())
      Param.replaceAllUsesWith(PoisonValue::get(Param.getType()));
  promoteTemporaries(*F, std::exchange(Code.Temporaries, {}));
  Joined.Wide.fold();
  removeDeadCode(*F);
  Pieces.removeUnusedSlots();
  Remains.packBody(*F);
}

} // namespace

MadePieces rewrite(Plan &P, Packer &Remains, bool NotesPieces) {
  Draft Code(P);
  return Rewriter(Code, Remains, NotesPieces).run();
}

} // namespace rmstruct
