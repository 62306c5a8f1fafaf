//===- Recoding.h - Give the values of memories other bits ----------------===//
//
// Each function replaces memories, with all their accesses, by others that have
// the same subscripts. The wrapper's copies are accesses like any, so it converts.
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_HARDWARE_WIDTHS_RECODING_H
#define RMSTRUCT_HARDWARE_WIDTHS_RECODING_H

#include "hardware/Kernel.h"

namespace rmstruct {

/// The accesses of \p Own, if they are all known and nothing else fixes its layout.
std::optional<std::vector<ElementAccess>> changeableAccesses(const Memory &Own);

/// Gives each wire of \p Old a memory. One more takes the spare bits between bit-fields.
void splitMemory(Kernel &K, Memory &Old);

/// A memory whose elements go into the words of another.
struct Member {
  Memory *From;
  /// Where its first scalar lies in a word, and how far the next is from that.
  uint64_t Low;
  int64_t Step;
  /// The bits that a store of one writes, if they are not those of a step.
  uint64_t Room = 0;
};

/// Makes one word of \p Width bits of all that \p Members have at the first \p Rank subscripts.
Memory &joinMemories(Kernel &K, llvm::ArrayRef<Member> Members, unsigned Rank, unsigned Width,
                     Encoding Code);

/// Whether each element of \p Array is zero, is undefined, or is one for which \p Holds does.
bool allElements(llvm::Constant *Array, llvm::function_ref<bool(llvm::Constant *)> Holds);

} // namespace rmstruct

#endif // RMSTRUCT_HARDWARE_WIDTHS_RECODING_H
