//===- DeclaredExtents.h - The sizes that array parameters are declared with =//
//
// Neither IR nor debug info keeps the 64 of `Pixel in[64]`. Whoever has the
// source notes it on the function: "rm-struct-extents"="in=64,out=64".
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_SUPPORT_DECLAREDEXTENTS_H
#define RMSTRUCT_SUPPORT_DECLAREDEXTENTS_H

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/IR/Function.h"

namespace rmstruct {

inline constexpr llvm::StringLiteral DeclaredExtentsAttribute = "rm-struct-extents";

inline llvm::StringMap<uint64_t> declaredExtentsOf(const llvm::Function &F) {
  llvm::StringMap<uint64_t> Extents;
  for (const llvm::StringRef Entry :
       llvm::split(F.getFnAttribute(DeclaredExtentsAttribute).getValueAsString(), ','))
    if (uint64_t Extent = 0; !Entry.split('=').second.getAsInteger(10, Extent))
      Extents[Entry.split('=').first] = Extent;
  return Extents;
}

} // namespace rmstruct

#endif // RMSTRUCT_SUPPORT_DECLAREDEXTENTS_H
