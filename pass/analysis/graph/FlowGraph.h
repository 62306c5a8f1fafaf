//===- FlowGraph.h - Every pointer of a module and what is done with it ---===//
//
// A node is a pointer that arithmetic does not explain: a variable's address, a
// parameter, a result, a phi, a loaded value. Every other pointer is an
// address: a node and a path. The graph says nothing about layouts, so it
// serves every round of planning.
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_ANALYSIS_GRAPH_FLOWGRAPH_H
#define RMSTRUCT_ANALYSIS_GRAPH_FLOWGRAPH_H

#include "analysis/graph/Addresses.h"
#include "analysis/objects/Variables.h"

#include "llvm/ADT/MapVector.h"

namespace rmstruct {

/// Stands for all raw memory. Nothing flows into it, nor into `NullNode`.
inline constexpr NodeId RawNode = 0;
/// Null and undefined pointers.
inline constexpr NodeId NullNode = 1;

/// What is known of a node before anything flows.
struct Node {
  /// For messages.
  llvm::Value *Origin = nullptr;
  /// It is this variable's address, or this function's.
  Variable *Object = nullptr;
  llvm::Function *Code = nullptr;
  bool MayBeRaw = false;
  bool MayBeNull = false;
  /// Why it must stay one ordinary pointer.
  Blame Pinned = {};
  /// The class tags that it lets through, if it is a narrowing.
  const llvm::MDNode *Classes = nullptr;
  /// Most uses of a pointer name the same type, and one hint serves them all.
  const Shape *LastHint = nullptr;
};

/// An address becomes a value of a node.
struct Flow {
  Address From;
  NodeId To;
  /// Where the rewrite converts the pointer; null if it does not.
  llvm::Instruction *At = nullptr;
  /// The operand that holds the address, if one does.
  llvm::Use *Operand = nullptr;
};

struct Access {
  enum class Kind : uint8_t {
    Load,
    Store,
    Fill,
    Copy,
    /// Code that the pass does not rewrite reads or writes a block through a pinned node.
    ForeignRead,
    ForeignWrite,
    /// `free` and its kin.
    Release,
  };

  Kind Does;
  /// Null for an address in an initialiser.
  llvm::Instruction *At;
  Address Where;
  /// One move, over the bytes that are accessed.
  LazyPath Extent;
  /// The pointer that is loaded or stored.
  NodeId Content = NoNode;
  /// What a copy reads.
  Address Source = {};
  /// `Content` is not of the size that holders have.
  bool HasFarContent = false;

  const Offset &length() const { return Extent->front().Move; }
};

/// Both operands flow into one node, so that they are compared in one form.
struct Comparison {
  /// An `icmp` of two pointers, or a `sub` or `icmp` of their addresses as integers.
  llvm::Instruction *At;
  NodeId Meeting;
  /// The first of the two consecutive flows.
  unsigned FirstFlow;
  llvm::Value *Left;
  llvm::Value *Right;
};

/// The nodes of a function's or an indirect call's parameters and results, one entry for each
/// scalar of an aggregate.
struct Interface {
  llvm::FunctionType *Type;
  /// Null for an indirect call.
  llvm::Function *Owner;
  llvm::SmallVector<NodeId, 4> Parameters;
  llvm::SmallVector<NodeId, 1> Results;
  /// Code that the pass does not rewrite calls it.
  bool IsFixed = false;
  /// A direct call runs the body that is here.
  bool IsFollowed = false;

  auto nodes() const { return llvm::concat<const NodeId>(Parameters, Results); }
};

struct CallSite {
  llvm::CallBase *At;
  unsigned Interface;
  /// The called pointer, or `NoNode` for a direct call.
  NodeId Callee;
  /// The first of the consecutive flows of its arguments, and of the aliases of its results.
  unsigned FirstFlow = 0;
  unsigned FirstAlias = 0;
};

/// The type that some use suggests for what a node points to.
struct Hint {
  NodeId Node;
  const Shape *Pointee;
  LazyPath Steps;

  /// Whether the use is some way from the node, as behind a header.
  bool isDisplaced() const {
    const Offset Moved = totalOf(*Steps);
    return Moved.Constant != 0 || Moved.stride() % Pointee->unit()->Size != 0;
  }
};

/// The length of each list that instructions add to, at some time.
struct Lengths {
  unsigned Flows;
  unsigned Accesses;
  unsigned Comparisons;
  unsigned Calls;
  unsigned Choices;
};

/// What the instructions of one function have added.
struct Body {
  unsigned Interface;
  Lengths From;
  Lengths To;

  template <typename T>
  llvm::ArrayRef<T> partOf(const std::vector<T> &All, unsigned Lengths::*List) const {
    return llvm::ArrayRef(All).slice(From.*List, To.*List - From.*List);
  }
};

struct FlowGraph {
  std::vector<Node> Nodes;
  std::vector<Flow> Flows;
  std::vector<Access> Accesses;
  std::vector<Comparison> Comparisons;
  std::vector<Interface> Interfaces;
  std::vector<CallSite> Calls;
  std::vector<Hint> Hints;
  std::vector<std::pair<NodeId, Blame>> Escapes;
  /// A call's result is the callee's result.
  std::vector<std::pair<NodeId, NodeId>> Aliases;
  /// The phis, selects, freezes and annotations of pointers.
  std::vector<NodeId> Choices;
  std::vector<Body> Bodies;
  llvm::DenseMap<const llvm::Value *, NodeId> NodeOf;
  llvm::DenseMap<const llvm::Function *, unsigned> InterfaceOf;

  llvm::ArrayRef<Flow> flowsOf(const Body &B) const { return B.partOf(Flows, &Lengths::Flows); }
  llvm::ArrayRef<Access> accessesOf(const Body &B) const {
    return B.partOf(Accesses, &Lengths::Accesses);
  }
  llvm::ArrayRef<Comparison> comparisonsOf(const Body &B) const {
    return B.partOf(Comparisons, &Lengths::Comparisons);
  }
  llvm::ArrayRef<CallSite> callsOf(const Body &B) const { return B.partOf(Calls, &Lengths::Calls); }
  llvm::ArrayRef<NodeId> choicesOf(const Body &B) const {
    return B.partOf(Choices, &Lengths::Choices);
  }

  NodeId nodeOrRaw(const llvm::Value *Base) const {
    const auto Found = NodeOf.find(Base);
    return Found == NodeOf.end() ? RawNode : Found->second;
  }
};

} // namespace rmstruct

#endif // RMSTRUCT_ANALYSIS_GRAPH_FLOWGRAPH_H
