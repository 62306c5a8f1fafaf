//===- Passes.h - Run passes of LLVM's on one function --------------------===//

#ifndef RMSTRUCT_SUPPORT_PASSES_H
#define RMSTRUCT_SUPPORT_PASSES_H

#include "llvm/IR/Function.h"

namespace rmstruct {

class FunctionPasses {
public:
  FunctionPasses();
  ~FunctionPasses();

  /// No analysis is kept from one run to the next.
  void run(llvm::StringRef Pipeline, llvm::Function &F);

private:
  struct Managers;
  std::unique_ptr<Managers> Own;
};

/// Puts slots in registers, and removes the branches that constants decide. It leaves arithmetic as
/// the source wrote it, since subscripts are read off that.
inline constexpr llvm::StringLiteral Promotion =
    "lower-expect,lower-constant-intrinsics,sroa,instsimplify,simplifycfg,adce";

} // namespace rmstruct

#endif // RMSTRUCT_SUPPORT_PASSES_H
