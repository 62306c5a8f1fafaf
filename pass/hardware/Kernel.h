//===- Kernel.h - What the passes of this folder work on ------------------===//

#ifndef RMSTRUCT_HARDWARE_KERNEL_H
#define RMSTRUCT_HARDWARE_KERNEL_H

#include "RmStruct/RmStruct.h"
#include "hardware/memories/Memories.h"
#include "kernel/CallOrder.h"
#include "support/Passes.h"
#include "support/Reach.h"
#include "support/StructAssignments.h"
#include "wrapper/Wrapper.h"

namespace rmstruct {

/// Moves the body of \p Old to a function of another \p Type, without the attributes of parameters
/// and results. The caller replaces the uses of \p Old and of its parameters, and erases it.
llvm::Function *moveBody(llvm::Function &Old, llvm::FunctionType *Type);

class Kernel {
public:
  Kernel(llvm::Function &Top, Wrapper &Outer, const Options &Opts, const Encodings &Codes);

  /// Those with a body that the top function reaches, callees before their callers.
  std::vector<llvm::Function *> functions() const;
  /// Whether \p F can call itself through direct calls. To ask of many, use `recursiveFunctionsOf`.
  static bool isRecursive(const llvm::Function &F);
  /// Runs passes of LLVM's.
  void run(llvm::StringRef Pipeline, llvm::Function &F) { Passes.run(Pipeline, F); }
  /// Gives each access of a memory the form that `accessesOf` wants.
  void normalise();
  /// Forwards stores to loads, removes what is dead, and normalises again.
  void simplify();
  /// Removes the functions that have lost their last use since this was made.
  void removeDeadFunctions();
  static llvm::AllocaInst *addSlot(llvm::Function &F, llvm::Type *T);

  /// Whether \p I, which accesses \p Own, is not the wrapper's copy of a port.
  bool isInside(const llvm::Instruction &I, const Memory &Own) const {
    return !Own.isPort() || I.getFunction() != &Outer.function();
  }
  /// Whether \p Own has a use other than such a copy.
  bool uses(const Memory &Own) const;

  /// The line of the kernel's own file that \p I belongs to, if there is one.
  SourceLine userLineOf(const llvm::Instruction &I) const;
  void addObstacle(Reason Why, std::string Subject, SourceLine At,
                   llvm::StringRef OtherAdvice = {});

  llvm::Module &M;
  const llvm::DataLayout &DL;
  llvm::Function *Top;
  Wrapper &Outer;
  const Options &Opts;
  const Encodings &Codes;
  const StructAssignments Assignments;
  Memories Known;
  FunctionPasses Passes;
  /// Indices that count elements without regard to rows.
  llvm::SmallPtrSet<llvm::Value *, 16> FlatIndices;
  /// The FIFOs that are no ports, with the values that simulate them.
  std::vector<std::pair<llvm::GlobalVariable *, llvm::Constant *>> LocalFifos;
  std::vector<Obstacle> Obstacles;

private:
  std::vector<llvm::WeakVH> UsedAtFirst;
};

} // namespace rmstruct

#endif // RMSTRUCT_HARDWARE_KERNEL_H
