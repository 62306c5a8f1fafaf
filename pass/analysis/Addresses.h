//===- Addresses.h - Read pointer arithmetic as a base and a path ---------===//

#ifndef RMSTRUCT_ANALYSIS_ADDRESSES_H
#define RMSTRUCT_ANALYSIS_ADDRESSES_H

#include "layout/Spot.h"

#include "llvm/IR/Operator.h"

#include <deque>
#include <memory>

namespace llvm {
class TargetLibraryInfoImpl;
} // namespace llvm

namespace rmstruct {

struct Route {
  /// The first value on the way back that is not plain arithmetic.
  llvm::Value *Base;
  const Path *Steps;
};

class Addresses {
public:
  explicit Addresses(const llvm::DataLayout &DL);
  ~Addresses();

  Route routeOf(llvm::Value *Pointer);
  /// The number of bytes \p Length, as it can be at \p At.
  Offset lengthOf(llvm::Value *Length, llvm::Instruction &At);
  /// \p Steps to a block of \p Length bytes. A constant length that is handed to the function, and
  /// is more than the member that the pointer is in, takes the block out of that member.
  const Path *pathToBlock(const Path *Steps, llvm::Value *Length);
  /// Whether `routeOf` looks through \p V to its first operand.
  bool isArithmetic(const llvm::Value *V) const;

  const Path *pathOf(Offset Move) { return &Paths.emplace_back(Path{{std::move(Move)}}); }
  const Path *emptyPath() const { return &Paths.front(); }

  /// Drops the analyses behind the ranges, which must not outlive a change to their function.
  void releaseAnalyses();
  /// Routes are rarely asked for outside their function, and a small table is a fast one.
  void forgetRoutes() { Routes.clear(); }

private:
  struct Ranges;

  const Path *pathAfter(const Path *Before, llvm::GEPOperator &GEP);
  void extend(Path &Steps, llvm::GEPOperator &GEP);
  Offset valuesOf(llvm::Value *Index, llvm::Instruction *At, bool NeedsTightRange);

  const llvm::DataLayout &DL;
  std::deque<Path> Paths = {Path()};
  llvm::DenseMap<llvm::Value *, Route> Routes;
  /// A path, a struct type and a member's number lead to the same path wherever they are used.
  llvm::DenseMap<std::tuple<const Path *, llvm::Type *, llvm::Value *>, const Path *> Members;
  std::unique_ptr<llvm::TargetLibraryInfoImpl> Library;
  std::unique_ptr<Ranges> Current;
};

} // namespace rmstruct

#endif // RMSTRUCT_ANALYSIS_ADDRESSES_H
