//===- Branching.h - The blocks of a function, as statements and tests ----===//

#ifndef RMSTRUCT_EMIT_BRANCHING_H
#define RMSTRUCT_EMIT_BRANCHING_H

#include "emit/Expressions.h"
#include "emit/Statements.h"

#include "llvm/Analysis/LoopInfo.h"

#include <deque>

namespace rmstruct {

struct FlowNode;

struct FlowEdge {
  FlowNode *To;
  /// What the phis at its end come to.
  Statements Copies = {};
};

struct FlowNode {
  /// The innermost loop that it is in.
  llvm::Loop *In = nullptr;
  bool IsHeader = false;
  /// It must come after the loop that leads to it, and not inside that.
  bool IsLoopEnd = false;
  Statements Code = {};
  /// With two, the first is taken if `Test` holds.
  llvm::SmallVector<FlowEdge, 2> Edges = {};
  Condition Test = {};
  /// Without the edge back to a header.
  unsigned Entries = 0;

  /// Each node comes after all that lead to it, other than by such an edge.
  unsigned Order = 0;
  FlowNode *Dominator = nullptr;

  bool isBack(const FlowEdge &Edge) const { return Edge.To->IsHeader && Edge.To->In->contains(In); }
};

/// Has no empty blocks, and one test where the source had `&&` or `||`.
class Branching {
public:
  /// \p F is in plain form, and reducible.
  Branching(llvm::Function &F, const llvm::LoopInfo &Loops, Unit &File, Locals &Vars,
            Expressions &Writer);

  /// In their order, from the entry.
  std::vector<FlowNode *> Nodes;

private:
  void translate(llvm::BasicBlock &Block, FlowNode &Node);
  Statements copiesOn(llvm::BasicBlock &From, llvm::BasicBlock &To);
  void sort();
  void markLoopEnds();

  Unit &File;
  Locals &Vars;
  Expressions &Writer;
  std::deque<FlowNode> Storage;
  llvm::DenseMap<llvm::BasicBlock *, FlowNode *> NodeOf;
};

} // namespace rmstruct

#endif // RMSTRUCT_EMIT_BRANCHING_H
