//===- Structure.cpp - Write reducible control flow without goto ----------===//

#include "emit/Structure.h"

using namespace llvm;

namespace rmstruct {
namespace {

/// Each level takes some of the stack.
constexpr unsigned MaxBranchNesting = 1000;

class Structurer {
public:
  Structurer(const Branching &Graph, Locals &Vars, Type *Bool,
             function_ref<void(const Loop &, Statement &)> Describe)
      : Vars(Vars), Bool(Bool), Describe(Describe) {
    for (const FlowNode *Node : drop_begin(Graph.Nodes)) {
      if (isInBranch(*Node))
        continue;
      const Loop *Left = nullptr;
      for (const Loop *L = Node->Dominator->In; L && !L->contains(Node->In); L = L->getParentLoop())
        Left = L;
      (Left ? AfterLoop[Left] : AfterNode[Node->Dominator]).push_back(Node);
    }
  }

  void write(const FlowNode *Node, Statements &Into, bool IsInsideOwnLoop = false) {
    IsTooDeep |= ++Depth > MaxBranchNesting;
    for (; Node && !IsTooDeep; IsInsideOwnLoop = false) {
      const bool OpensLoop = Node->IsHeader && !IsInsideOwnLoop;
      const Followers After = OpensLoop ? AfterLoop.lookup(Node->In) : AfterNode.lookup(Node);
      for (const FlowNode *Later : reverse(After))
        Ahead.push_back({Later});
      if (!OpensLoop)
        append_range(Into, Node->Code);
      const size_t Start = Into.size();
      Node = OpensLoop ? writeLoop(*Node, Into) : writeEdges(*Node, After.empty(), Into);
      for (size_t Left = After.size(); Left > 0; --Left) {
        const Stop Next = Ahead.pop_back_val();
        if (Next.Flag)
          Into.insert(Into.begin() + Start, assignment(*Next.Flag, "false"));
        if (!Next.IsReached)
          continue;
        if (Next.Passing.empty() && Left == 1) {
          Node = Next.Node;
        } else if (Next.Passing.empty()) {
          write(Next.Node, Into);
        } else {
          Statements Guarded;
          write(Next.Node, Guarded);
          addBranch(Into, !anyOf(Next.Passing), std::move(Guarded), {});
        }
      }
    }
    --Depth;
  }

  bool IsTooDeep = false;

private:
  using Followers = SmallVector<const FlowNode *, 2>;
  using Flags = SmallSetVector<unsigned, 2>;

  /// What running on from here comes to: a node that is yet to be written, or the end of a loop.
  struct Stop {
    const FlowNode *Node = nullptr;
    bool IsReached = false;
    /// Set by a jump to the node that passes others.
    std::optional<unsigned> Flag = {};
    /// Those of the jumps that pass the node, or that go on to leave the next loop too.
    Flags Passing = {};
  };

  static bool isInBranch(const FlowNode &Node) { return Node.Entries == 1 && !Node.IsLoopEnd; }

  static Statement assignment(unsigned Flag, StringRef Text) {
    return {Statement::Kind::Plain, Locals::mention(Flag) + " = " + Text.str(), Flag};
  }

  Condition anyOf(const Flags &All) const {
    auto IsSet = [&](unsigned Flag) { return conditionOf({Locals::mention(Flag), {Bool, false}}); };
    Condition Any = IsSet(All.front());
    for (const unsigned Flag : drop_begin(All))
      Any = Any || IsSet(Flag);
    return Any;
  }

  const FlowNode *writeLoop(const FlowNode &Header, Statements &Into) {
    Statement Loop = {Statement::Kind::Loop};
    Describe(*Header.In, Loop);
    Ahead.emplace_back();
    write(&Header, Loop.Body, /*IsInsideOwnLoop=*/true);
    const Flags Leaving = Ahead.pop_back_val().Passing;
    Into.push_back(std::move(Loop));
    if (!Leaving.empty())
      addBranch(Into, anyOf(Leaving), {{Statement::Kind::Jump, "break"}}, {});
    return nullptr;
  }

  /// Returns a node that is simply next, if \p MayGoOn.
  const FlowNode *writeEdges(const FlowNode &Node, bool MayGoOn, Statements &Into) {
    if (Node.Edges.size() == 2) {
      Statements Then, Else;
      writeEdge(Node, Node.Edges[0], Then);
      writeEdge(Node, Node.Edges[1], Else);
      addBranch(Into, Node.Test, std::move(Then), std::move(Else));
    } else if (!Node.Edges.empty()) {
      const FlowEdge &Only = Node.Edges.front();
      if (MayGoOn && !Node.isBack(Only) && isInBranch(*Only.To)) {
        append_range(Into, Only.Copies);
        return Only.To;
      }
      writeEdge(Node, Only, Into);
    }
    return nullptr;
  }

  void writeEdge(const FlowNode &From, const FlowEdge &Edge, Statements &Into) {
    append_range(Into, Edge.Copies);
    // All the rest of a loop leads to its one latch, so nothing is left to pass there.
    if (From.isBack(Edge))
      return;
    if (isInBranch(*Edge.To))
      return write(Edge.To, Into);
    SmallVector<Stop *, 4> Passed, Left;
    Stop *Goal = &Ahead.back();
    for (; Goal->Node != Edge.To; --Goal) {
      assert(Goal != Ahead.begin() && "a jump goes to a node that is yet to be written");
      if (!Goal->Node)
        Passed.clear();
      (Goal->Node ? Passed : Left).push_back(Goal);
    }
    if (!Passed.empty() || Left.size() > 1) {
      if (Edge.To->Edges.empty() && Edge.To->Code.size() == 1)
        return Into.push_back(Edge.To->Code.front());
      if (!Goal->Flag)
        Goal->Flag = Vars.add({Left.empty() ? "skip" : "leave", Bool});
      append_range(Passed, drop_end(Left, !Left.empty()));
      for (Stop *Tested : Passed)
        Tested->Passing.insert(*Goal->Flag);
      Into.push_back(assignment(*Goal->Flag, "true"));
    }
    Goal->IsReached = true;
    if (!Left.empty())
      Into.push_back({Statement::Kind::Jump, "break"});
  }

  Locals &Vars;
  Type *Bool;
  function_ref<void(const Loop &, Statement &)> Describe;
  DenseMap<const FlowNode *, Followers> AfterNode;
  DenseMap<const Loop *, Followers> AfterLoop;
  /// The nearest is last.
  SmallVector<Stop, 8> Ahead;
  unsigned Depth = 0;
};

} // namespace

std::optional<Statements> structure(const Branching &Graph, Locals &Vars, Type *Bool,
                                    function_ref<void(const Loop &, Statement &)> Describe) {
  Structurer Writer(Graph, Vars, Bool, Describe);
  Statements Body;
  Writer.write(Graph.Nodes.front(), Body);
  if (Writer.IsTooDeep)
    return std::nullopt;
  tidy(Body);
  if (!Body.empty() && Body.back().Text == "return")
    Body.pop_back();
  return Body;
}

} // namespace rmstruct
