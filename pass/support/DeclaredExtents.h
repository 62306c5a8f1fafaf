//===- DeclaredExtents.h - The sizes that array parameters are declared with =//
//
// Neither IR nor debug info keeps the 64 of `Pixel in[64]`, and only debug info the
// size of a `Pixel`. Whoever has the source notes both on the function, with 0 for
// what is not declared: "rm-struct-extents"="in=64x8,out=0x8".
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_SUPPORT_DECLAREDEXTENTS_H
#define RMSTRUCT_SUPPORT_DECLAREDEXTENTS_H

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/IR/Function.h"

namespace rmstruct {

inline constexpr llvm::StringLiteral DeclaredExtentsAttribute = "rm-struct-extents";

/// For each parameter with an entry, the number before or after its `x`, unless that is 0.
inline llvm::StringMap<uint64_t> declaredNumbersOf(const llvm::Function &F, bool OfBytes) {
  llvm::StringMap<uint64_t> Numbers;
  for (const llvm::StringRef Entry :
       llvm::split(F.getFnAttribute(DeclaredExtentsAttribute).getValueAsString(), ',')) {
    const auto [Count, Bytes] = Entry.split('=').second.split('x');
    if (uint64_t Number = 0; !(OfBytes ? Bytes : Count).getAsInteger(10, Number) && Number > 0)
      Numbers[Entry.split('=').first] = Number;
  }
  return Numbers;
}

inline llvm::StringMap<uint64_t> declaredExtentsOf(const llvm::Function &F) {
  return declaredNumbersOf(F, false);
}

inline llvm::StringMap<uint64_t> declaredElementBytesOf(const llvm::Function &F) {
  return declaredNumbersOf(F, true);
}

} // namespace rmstruct

#endif // RMSTRUCT_SUPPORT_DECLAREDEXTENTS_H
