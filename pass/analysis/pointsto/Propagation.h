//===- Propagation.h - What is known of each pointer while solving --------===//

#ifndef RMSTRUCT_ANALYSIS_POINTSTO_PROPAGATION_H
#define RMSTRUCT_ANALYSIS_POINTSTO_PROPAGATION_H

#include "analysis/pointsto/Narrowing.h"
#include "analysis/pointsto/PointsTo.h"
#include "support/Indices.h"

namespace rmstruct {

inline constexpr unsigned NoReader = ~0U;

/// What solving keeps beside a `Pointer`.
struct PointsTo::State {
  unsigned FirstReader = NoReader;
  unsigned LastReader = NoReader;
  /// Readers from here on have seen nothing yet.
  unsigned FirstNewReader = NoReader;
  unsigned NumReaders = 0;
  llvm::SmallVector<unsigned, 0> ChangedTargets;
  llvm::SmallVector<llvm::Function *, 0> Functions;
  unsigned FirstNewFunction = 0;
  bool FlagsChanged = false;
  bool Queued = false;
};

/// Facts only grow. Each method adds one, and queues what follows from it for the solver.
class PointsTo::Propagation {
protected:
  /// Something that depends on a node.
  struct Reader {
    enum : uint8_t { OfFlow, OfAccess, OfCopySource, OfCall } Kind;
    unsigned Index;
    /// Where a flow leads, or what an access loads or stores. Flags, which are all that most nodes
    /// have, then travel without a look at the graph.
    NodeId Other;
    /// The next that depends on the same class.
    unsigned Next = NoReader;
  };

  Propagation(PointsTo &Result, const FlowGraph &Graph, const Region &Part)
      : Result(Result), Graph(Graph), Pointers(Result.Pointers), States(Result.States),
        Groups(Graph.Interfaces.size()), Summaries(Result.Objects), Narrowed(Graph, Part) {}

  NodeId find(NodeId Node) { return Classes.find(Node); }
  void addReader(NodeId Node, decltype(Reader::Kind) Kind, size_t Index, NodeId Other = NoNode);
  void addFlags(NodeId Node, bool MayBeRaw, bool MayBeNull);
  void addTarget(NodeId Node, Object *In, const Location &Where);
  void addFunction(NodeId Node, llvm::Function *F);
  void escape(Object &Escaped, Blame Cause);
  void escape(NodeId Node, Blame Cause);
  /// Code that the pass does not see reads and writes the pointers of \p Node.
  void expose(NodeId Node, Blame Cause);
  void fix(unsigned Index, Blame Cause);
  void callForeign(const CallSite &Call);
  void call(const CallSite &Call, llvm::Function *Callee);
  void spreadEscape(const Object &Escaped);
  void unify(NodeId Kept, NodeId Gone);

  PointsTo &Result;
  const FlowGraph &Graph;
  std::vector<Pointer> &Pointers;
  std::vector<State> &States;
  Partition Classes;
  Partition Groups;
  Summariser Summaries;
  Narrowing Narrowed;
  std::vector<Reader> Readers;
  std::deque<NodeId> Queue;
  llvm::SmallVector<std::pair<NodeId, NodeId>, 0> Unions;
  llvm::SmallVector<Object *, 0> Escaping;

private:
  void appendReaders(State &To, unsigned First, unsigned Last, unsigned Count);
  void enqueue(NodeId Node);
  Object &enrol(Object &Summary, Object &Member);
  void tie(unsigned Left, unsigned Right);

  llvm::DenseSet<std::pair<NodeId, llvm::Function *>> KnownFunctions;
  llvm::DenseMap<std::pair<NodeId, llvm::FunctionType *>, llvm::Function *> FirstOfType;
};

} // namespace rmstruct

#endif // RMSTRUCT_ANALYSIS_POINTSTO_PROPAGATION_H
