//===- Bench.h - Part a kernel or a library from its test bench -----------===//

#ifndef RMSTRUCT_ORACLE_BENCH_H
#define RMSTRUCT_ORACLE_BENCH_H

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/Module.h"

namespace rmstruct {

using Symbols = llvm::SetVector<llvm::GlobalValue *>;

/// The definitions that `top=`\p Name may mean.
Symbols functionsNamed(llvm::Module &M, llvm::StringRef Name);

/// Whether \p F is what the pass has made of a top function.
bool isFlatKernel(const llvm::Function &F);

/// \p Roots, and all that they refer to at any depth. Looks only into those that \p Enters accepts.
Symbols reachedFrom(Symbols Roots,
                    llvm::function_ref<bool(const llvm::GlobalValue &)> Enters = nullptr);

/// Leaves in \p M what the function \p Top reaches, or without one what the visible symbols other
/// than `main` reach, and returns the rest. A local symbol that both need becomes visible.
std::unique_ptr<llvm::Module> cutOutBench(llvm::Module &M, llvm::StringRef Top);

} // namespace rmstruct

#endif // RMSTRUCT_ORACLE_BENCH_H
