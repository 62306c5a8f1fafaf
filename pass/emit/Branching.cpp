//===- Branching.cpp - The blocks of a function, as statements and tests --===//

#include "emit/Branching.h"

#include "llvm/ADT/PostOrderIterator.h"

using namespace llvm;

namespace rmstruct {

static void skipEmptyNodes(FlowNode &Node) {
  for (FlowEdge &Edge : Node.Edges)
    while (!Edge.To->IsHeader && Edge.To->Code.empty() && Edge.To->Edges.size() == 1 &&
           Edge.To->Edges[0].Copies.empty() && !Edge.To->isBack(Edge.To->Edges[0]))
      Edge.To = Edge.To->Edges[0].To;
}

/// Makes one test of that of \p Node and a second one, if either can lead to the same place.
static bool joinTests(FlowNode &Node) {
  for (const unsigned Side : seq<unsigned>(Node.Edges.size() == 2 ? 2 : 0)) {
    FlowNode &Second = *Node.Edges[Side].To;
    const FlowEdge Shared = Node.Edges[!Side];
    if (Second.Entries != 1 || Second.IsHeader || Second.In != Node.In || !Second.Code.empty() ||
        Second.Edges.size() != 2 || !Node.Edges[Side].Copies.empty())
      continue;
    for (const unsigned Other : {0, 1}) {
      if (Second.Edges[!Other].To != Shared.To || Second.Edges[!Other].Copies != Shared.Copies)
        continue;
      const Condition Both =
          (Side ? !Node.Test : Node.Test) && (Other ? !Second.Test : Second.Test);
      Node.Test = Side ? !Both : Both;
      Node.Edges[Side] = Second.Edges[Other];
      --Shared.To->Entries;
      return true;
    }
  }
  return false;
}

Branching::Branching(Function &F, const LoopInfo &Loops, Unit &File, Locals &Vars,
                     Expressions &Writer)
    : File(File), Vars(Vars), Writer(Writer) {
  const ReversePostOrderTraversal<Function *> Blocks(&F);
  for (BasicBlock *Block : Blocks)
    NodeOf[Block] =
        &Storage.emplace_back(FlowNode{Loops.getLoopFor(Block), Loops.isLoopHeader(Block)});
  for (BasicBlock *Block : Blocks)
    translate(*Block, *NodeOf[Block]);
  for (FlowNode &Node : reverse(Storage))
    skipEmptyNodes(Node);
  sort();
  for (FlowNode *Node : reverse(Nodes))
    while (joinTests(*Node)) {
    }
  sort();
  markLoopEnds();
  sort();
}

void Branching::translate(BasicBlock &Block, FlowNode &Node) {
  for (Instruction &I : make_range(Block.getFirstNonPHIIt(), std::prev(Block.end())))
    if (std::string Text = Vars.isInline(&I) ? "" : Writer.statement(I); !Text.empty())
      Node.Code.push_back({Statement::Kind::Plain, std::move(Text),
                           I.use_empty() ? std::nullopt : std::optional(Vars.numberOf(&I))});
  Instruction *Last = Block.getTerminator();
  if (auto *Branch = dyn_cast<BranchInst>(Last)) {
    if (Branch->isConditional())
      Node.Test = Writer.condition(Branch->getCondition());
    for (const unsigned Side : seq(Branch->getNumSuccessors()))
      Node.Edges.push_back(
          {NodeOf[Branch->getSuccessor(Side)], copiesOn(Block, *Branch->getSuccessor(Side))});
    return;
  }
  // Where the IR has `unreachable`, anything will do.
  const CType Result = File.Functions[Block.getParent()].Result;
  Node.Code.push_back(
      {Statement::Kind::Jump, !Result.Of ? "return"
                              : isa<ReturnInst>(Last)
                                  ? "return " + Writer.assigned(Last->getOperand(0), Result)
                                  : "return 0"});
}

/// The phis of a block take their values all at once.
Statements Branching::copiesOn(BasicBlock &From, BasicBlock &To) {
  SmallVector<std::pair<unsigned, std::string>, 4> Open;
  for (PHINode &Phi : To.phis()) {
    const unsigned Variable = Vars.numberOf(&Phi);
    const CType Own = Vars.All[Variable].type();
    Vars.All[Variable].IsSigned = Own.IsSigned;
    Value *Given = Phi.getIncomingValueForBlock(&From);
    if (isa<Constant>(Given) || Vars.numberOf(Given) != Variable)
      Open.emplace_back(Variable, Writer.assigned(Given, Own));
  }
  Statements Made;
  auto Assign = [&](unsigned Variable, const std::string &Text) {
    Made.push_back({Statement::Kind::Plain, Locals::mention(Variable) + " = " + Text, Variable});
  };
  while (!Open.empty()) {
    auto *Free = find_if(Open, [&](const auto &Copy) {
      const std::string Mention = Locals::mention(Copy.first);
      return none_of(Open,
                     [&](const auto &Other) { return StringRef(Other.second).contains(Mention); });
    });
    if (Free != Open.end()) {
      Assign(Free->first, Free->second);
      Open.erase(Free);
      continue;
    }
    const unsigned Saved = Open.front().first;
    SourceLocal Spare = Vars.All[Saved];
    Spare.Hint += ".before";
    const unsigned Kept = Vars.add(std::move(Spare));
    Assign(Kept, Locals::mention(Saved));
    for (std::string &Text : make_second_range(Open))
      Text = Locals::replaceMentions(Text, [&](unsigned Variable) {
        return Locals::mention(Variable == Saved ? Kept : Variable);
      });
  }
  return Made;
}

/// Finds the nodes that are still reached, and their order, entries and dominators.
void Branching::sort() {
  for (FlowNode &Node : Storage) {
    Node.Entries = 0;
    Node.Dominator = nullptr;
  }
  Nodes.clear();
  SmallVector<std::pair<FlowNode *, unsigned>, 32> Path = {{&Storage.front(), 0}};
  while (!Path.empty()) {
    auto &[Node, Done] = Path.back();
    if (Done == Node->Edges.size()) {
      Nodes.push_back(Path.pop_back_val().first);
      continue;
    }
    // What is visited last comes first, and that should be the `then`.
    const FlowEdge &Edge = Node->Edges[Node->Edges.size() - ++Done];
    if (!Node->isBack(Edge) && Edge.To->Entries++ == 0)
      Path.emplace_back(Edge.To, 0);
  }
  std::reverse(Nodes.begin(), Nodes.end());
  for (const auto &[Index, Node] : enumerate(Nodes)) {
    Node->Order = Index;
    for (const FlowEdge &Edge : Node->Edges) {
      if (Node->isBack(Edge))
        continue;
      FlowNode *Own = Node, *&Common = Edge.To->Dominator;
      while (Common && Common != Own)
        if (Common->Order > Own->Order)
          Common = Common->Dominator;
        else
          Own = Own->Dominator;
      Common = Own;
    }
  }
}

/// A loop ends where its header leaves it, or else its latch. What follows another exit stands
/// before its `break`, unless that would put a part of another loop there.
void Branching::markLoopEnds() {
  auto IsLatch = [](const FlowNode *Node) {
    return any_of(Node->Edges, [&](const FlowEdge &Edge) { return Node->isBack(Edge); });
  };
  SmallPtrSet<const FlowNode *, 16> AboveLoops;
  for (const FlowNode *Node : reverse(Nodes))
    if (Node->IsHeader || IsLatch(Node) || AboveLoops.contains(Node))
      AboveLoops.insert({Node, Node->Dominator});
  SmallPtrSet<const Loop *, 8> Marked;
  for (FlowNode *Node : Nodes) {
    for (FlowEdge &Edge : Node->Edges) {
      if (!Node->In || Node->In->contains(Edge.To->In))
        continue;
      const Loop *Outer = Node->In->getParentLoop();
      const bool IsOwnEnd = (Node->IsHeader || IsLatch(Node) || Node->In->getExitingBlock()) &&
                            (!Outer || Outer->contains(Edge.To->In)) &&
                            Marked.insert(Node->In).second;
      if (!IsOwnEnd && !AboveLoops.contains(Edge.To))
        continue;
      if (IsOwnEnd && !Edge.Copies.empty()) {
        Loop *Around = Node->In;
        while (Around && !Around->contains(Edge.To->In))
          Around = Around->getParentLoop();
        Storage.push_back({Around, false, false, std::exchange(Edge.Copies, {}), {{Edge.To}}});
        Edge.To = &Storage.back();
      }
      Edge.To->IsLoopEnd = true;
    }
  }
}

} // namespace rmstruct
