//===- Traits.h - What a module has, and what a pass does to it -----------===//

#ifndef RMSTRUCT_FUZZ_TRIAGE_TRAITS_H
#define RMSTRUCT_FUZZ_TRIAGE_TRAITS_H

#include <string>
#include <vector>

namespace llvm {
class Module;
} // namespace llvm

namespace rmstruct {

/// The constructs in \p M that the pass has to handle each in a way of its own, sorted.
std::vector<std::string> constructsOf(const llvm::Module &M);

/// The kinds of edit that lead from \p Before to \p After, such as "removes store", sorted. Neither
/// module may have debug info.
std::vector<std::string> changesBetween(const llvm::Module &Before, const llvm::Module &After);

} // namespace rmstruct

#endif // RMSTRUCT_FUZZ_TRIAGE_TRAITS_H
