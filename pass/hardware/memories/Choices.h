//===- Choices.h - Replace choices of pointers by choices of numbers ------===//
//
// A `phi` or `select` of pointers into known memories becomes one of offsets,
// and one of the memories' numbers if there are several:
//
//   %p = phi ptr [@a, ...], [%next, ...]     %i = phi i64 [0, ...], [%i.next, ...]
//   load i32, ptr %p                         load i32, ptr (@a + 4 * %i)
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_HARDWARE_MEMORIES_CHOICES_H
#define RMSTRUCT_HARDWARE_MEMORIES_CHOICES_H

#include "hardware/Kernel.h"
#include "hardware/memories/Indexing.h"

namespace rmstruct {

/// Whether \p Root is a memory that is one and the same all over a function, and no other.
bool isChoosable(const llvm::Value *Root);

/// So many bytes into one of several memories, or null.
struct ChosenPointer {
  /// Each memory, and whether it is the one.
  llvm::SmallVector<std::pair<llvm::Value *, llvm::Value *>, 2> Cases;
  LinearSum Bytes;
};

/// Afterwards the address of each load, store and call of \p F is a chain of GEPs on one memory,
/// and comparisons and differences are of offsets, wherever the memories are known. A call with
/// several pointers is left as it is. \p OnStore gets each store of a pointer that is known.
void resolveChoices(
    Kernel &K, llvm::Function &F,
    llvm::function_ref<void(llvm::StoreInst &, const ChosenPointer &)> OnStore = nullptr);

} // namespace rmstruct

#endif // RMSTRUCT_HARDWARE_MEMORIES_CHOICES_H
