//===- Cycles.cpp - The pointers that come back to themselves -------------===//

#include "graph/Cycles.h"

#include "graph/Sources.h"

#include "llvm/ADT/SCCIterator.h"

using namespace llvm;

namespace {
struct Vertex {
  SmallVector<Vertex *, 2> Sources;
};
} // namespace

template <> struct llvm::GraphTraits<Vertex *> {
  using NodeRef = Vertex *;
  using ChildIteratorType = Vertex **;
  static NodeRef getEntryNode(Vertex *Root) { return Root; }
  // NOLINTBEGIN(readability-identifier-naming): LLVM gives these names.
  static ChildIteratorType child_begin(NodeRef V) { return V->Sources.begin(); }
  static ChildIteratorType child_end(NodeRef V) { return V->Sources.end(); }
  // NOLINTEND(readability-identifier-naming)
};

namespace rmstruct {

Cycles::Cycles(const FlowGraph &Graph) {
  const Sources Back(Graph, [](unsigned) { return std::optional<unsigned>(); });
  std::vector<Vertex> All(Back.NumNodes + 1);
  for (const Sources::Edge &E : Back.Edges)
    if (E.From > NullNode)
      All[E.To].Sources.push_back(&All[E.From]);
  Vertex &Root = All.back();
  append_range(Root.Sources, make_pointer_range(All));
  Root.Sources.pop_back();
  Component.resize(All.size());
  for (auto Found = scc_begin(&Root); !Found.isAtEnd(); ++Found) {
    for (const Vertex *V : *Found)
      Component[V - All.data()] = Sizes.size();
    Sizes.push_back(Found->size());
  }
}

} // namespace rmstruct
