//===- Sources.h - Where each pointer may come from, followed or not ------===//
//
// The graph's flows, with edges through packed and foreign memory, integers and
// calls that are not rewritten. A load may read any store to a like field.
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_GRAPH_SOURCES_H
#define RMSTRUCT_GRAPH_SOURCES_H

#include "graph/FlowGraph.h"
#include "support/Indices.h"

namespace rmstruct {

/// An indirect call reaches the functions of its group. Interfaces that are fixed have none: there
/// a call may reach any function of its type whose address is taken.
using GroupOfInterface = llvm::function_ref<std::optional<unsigned>(unsigned)>;

/// The numbers after the graph's nodes are cells, in which pointers meet.
class Sources {
public:
  struct Edge {
    unsigned To;
    unsigned From;
    llvm::Value *Base = nullptr;
  };

  Sources(const FlowGraph &Graph, GroupOfInterface GroupOf);

  auto into(unsigned Node) const { return elementsAt(Edges, Into[Node]); }
  bool isDeadEnd(unsigned Node) const {
    return llvm::all_of(into(Node), [](const Edge &E) { return E.From == NullNode; });
  }

  size_t NumNodes;
  std::vector<Edge> Edges;

private:
  bool addIntegers(const FlowGraph &Graph, unsigned Integers);
  void addIndirectCalls(const FlowGraph &Graph, GroupOfInterface GroupOf);
  void addCallsByName(const FlowGraph &Graph, const Interface &Own);

  Buckets Into;
  /// What is made of addresses. It may go through memory in any form, and be a pointer on the other
  /// side with no cast.
  llvm::SmallPtrSet<const llvm::Value *, 8> Derived;
};

} // namespace rmstruct

#endif // RMSTRUCT_GRAPH_SOURCES_H
