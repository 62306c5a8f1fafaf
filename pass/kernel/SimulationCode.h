//===- SimulationCode.h - Tell assertions and printing from hardware ------===//
//
// An instruction is hardware if a result of the kernel can depend on it in a run
// in which no assertion fails. All else in a function that asserts or prints is
// simulation code, so to remove that changes no result of such a run:
//
//   br i1 %ok, label %go, label %fail        br label %go
//   go: %text = call @to_string(%x)          go:
//       call @print(@cout, %text)
//       %y = call @next(%x)                      %y = call @next(%x)
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_KERNEL_SIMULATIONCODE_H
#define RMSTRUCT_KERNEL_SIMULATIONCODE_H

#include "llvm/ADT/DenseSet.h"
#include "llvm/IR/Function.h"

namespace rmstruct {

/// The statements of the kernel's own source that only a simulation runs.
struct SimulatedStatements {
  unsigned Assertions = 0;
  unsigned Prints = 0;
};

class SimulationCode {
public:
  /// \p Functions are those of \p Top, callees before their callers.
  SimulationCode(const llvm::Function &Top, llvm::ArrayRef<llvm::Function *> Functions);

  /// A function counts as a whole if only simulation code calls it.
  bool contains(const llvm::Instruction &I) const {
    return Unneeded.contains(&I) || !Needed.contains(I.getFunction());
  }
  SimulatedStatements count() const { return Counts; }
  /// Whether a call of \p F, which is one of the functions, writes no memory but its own slots.
  bool isWithoutEffect(const llvm::Function &F) const { return Idle.contains(&F); }
  /// Removes it from \p F, which is one of the functions and the kernel's alone.
  void removeFrom(llvm::Function &F) const;

private:
  class Marker;

  llvm::DenseSet<const llvm::Instruction *> Unneeded;
  /// The blocks from which each path leads to a failure.
  llvm::DenseSet<const llvm::BasicBlock *> Failing;
  llvm::DenseSet<const llvm::Function *> Needed;
  llvm::DenseSet<const llvm::Function *> Idle;
  SimulatedStatements Counts;
};

/// Whether one of \p Functions catches exceptions, other than to terminate.
bool catchesExceptions(llvm::ArrayRef<llvm::Function *> Functions);

} // namespace rmstruct

#endif // RMSTRUCT_KERNEL_SIMULATIONCODE_H
