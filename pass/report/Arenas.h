//===- Arenas.h - Fields that serve as room for other structs -------------===//
//
// A leaf is plain memory, so planning does not ask what is kept in it. But a
// struct that a program builds in an array of bytes keeps its layout there,
// however well the variable around the array splits.
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_REPORT_ARENAS_H
#define RMSTRUCT_REPORT_ARENAS_H

#include "report/Unplanned.h"

namespace rmstruct {

/// A leaf that holds structs, and a use that shows it.
using Arena = std::pair<const Leaf *, llvm::Value *>;
using Arenas = llvm::SmallMapVector<Arena::first_type, Arena::second_type, 1>;

/// Leaves out the variables that are packed.
llvm::DenseMap<const Variable *, Arenas> findArenas(Plan &P, llvm::ArrayRef<TypedUse> Uses,
                                                    const RawStructs &Raw);

/// Whether \p Whole has a part that may be a \p Record by declaration, if only in a union.
bool declares(const Shape &Whole, const Shape &Record);

} // namespace rmstruct

#endif // RMSTRUCT_REPORT_ARENAS_H
