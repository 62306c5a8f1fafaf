//===- Recoding.h - Give the values of memories other bits ----------------===//
//
// Each function replaces memories, with all their accesses, by others that have
// the same subscripts. The wrapper's copies are accesses like any, so it converts:
//
//   store i8 %unit, @s[%i]                    store i3 (trunc %unit), @s.a[%i]
//                                             store i5 (trunc (lshr %unit, 3)), @s.b[%i]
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

/// An array of \p Type whose elements \p Make computes from the like elements of \p Sources. Where
/// those are all zeros, so is the array.
llvm::Constant *
zipConstants(llvm::Type *Type, llvm::ArrayRef<llvm::Constant *> Sources,
             llvm::function_ref<llvm::Value *(llvm::ArrayRef<llvm::Constant *>)> Make);
/// Appends the scalars of \p Array, with zeros for those that are undefined.
void listElements(llvm::Constant *Array, llvm::SmallVectorImpl<llvm::Constant *> &Elements);
/// Whether each element of \p Array is zero, is undefined, or is one for which \p Holds does.
bool allElements(llvm::Constant *Array, llvm::function_ref<bool(llvm::Constant *)> Holds);

} // namespace rmstruct

#endif // RMSTRUCT_HARDWARE_WIDTHS_RECODING_H
