//===- CallOrder.cpp - The functions of a kernel, and which are recursive -===//

#include "kernel/CallOrder.h"

#include "support/Reach.h"

#include "llvm/ADT/SCCIterator.h"
#include "llvm/Analysis/CallGraph.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace rmstruct {

std::vector<Function *> functionsOf(Function &Top, const Function *Wrapper) {
  std::vector<Function *> Order;
  SmallPtrSet<const Function *, 16> Seen = {Wrapper};
  SmallVector<std::pair<Function *, bool>, 16> Work;
  for (GlobalValue *Symbol : symbolsReachedFrom(Top))
    if (auto *F = dyn_cast<Function>(Symbol); F && !F->isDeclaration())
      Work.emplace_back(F, false);
  while (!Work.empty()) {
    const auto [F, HasCalleesDone] = Work.pop_back_val();
    if (HasCalleesDone) {
      Order.push_back(F);
    } else if (Seen.insert(F).second) {
      Work.emplace_back(F, true);
      for (Instruction &I : instructions(F))
        if (Function *Callee = calleeOf(I); Callee && !Callee->isDeclaration())
          Work.emplace_back(Callee, false);
    }
  }
  return Order;
}

FunctionSet recursiveFunctionsOf(Module &M) {
  CallGraph Graph(M);
  // The walk starts at the node for other modules, and is to see every function.
  for (Function &F : M)
    Graph.getExternalCallingNode()->addCalledFunction(nullptr, Graph[&F]);
  FunctionSet Found;
  for (auto Component = scc_begin(&Graph); !Component.isAtEnd(); ++Component)
    if (Component.hasCycle())
      for (const CallGraphNode *Node : *Component)
        Found.insert(Node->getFunction());
  return Found;
}

} // namespace rmstruct
