//===- Sorting.h - qsort and bsearch on records that are split ------------===//
//
// The comparison function is given the records themselves, where they are, and so
// is flattened like any other.
//
//   qsort(%rows, %n, 8, @less)          qsort(%order, %n, 8, @qsort.by_number)
//                                       for each i: rows[i] = old rows[order[i]]
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_LOWER_SORTING_H
#define RMSTRUCT_LOWER_SORTING_H

#include "lower/Routine.h"

namespace rmstruct {

/// The address of record number \p Index, if each has \p Size bytes.
llvm::Value *elementAt(Routine &R, llvm::Value *Records, uint64_t Size, llvm::Value *Index);

/// Makes \p Call, of `bsearch`, a binary search that calls no library.
bool lowerSearch(llvm::CallBase &Call, uint64_t Size);

/// Makes \p Call, of `qsort`, sort the numbers of the records, and then move each \p Record once.
/// The library still chooses the comparisons, and the order of equal records. Returns false, and
/// changes nothing, if the program has an allocator of its own.
bool lowerSort(llvm::CallBase &Call, llvm::Type *Record, bool IsSoleThread);

} // namespace rmstruct

#endif // RMSTRUCT_LOWER_SORTING_H
