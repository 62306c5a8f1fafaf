//===- Writers.h - One function for each family ---------------------------===//

#ifndef RMSTRUCT_FUZZ_STRUCTS_FAMILIES_WRITERS_H
#define RMSTRUCT_FUZZ_STRUCTS_FAMILIES_WRITERS_H

#include "fuzz/structs/families/Code.h"

namespace rmstruct::families {

// Addresses.cpp
void writeFirstMember(Draft &D);
void writeContainerOf(Draft &D);
void writeOffsets(Draft &D);
void writePastTheEnd(Draft &D);

// Attributes.cpp
void writeRestrict(Draft &D);
void writeSmallResults(Draft &D);
void writeOverAligned(Draft &D);
void writeAnnotations(Draft &D);
void writeAddressSpaces(Draft &D);

// CLibrary.cpp
void writeCallbacks(Draft &D);
void writeWholeRecords(Draft &D);
void writeInterruptedCall(Draft &D);
void writeLeadingString(Draft &D);

// Classes.cpp
void writeClasses(Draft &D);
void writeVirtualCalls(Draft &D);
/// Makes objects of a random hierarchy, and calls them on \p Argument, a writable record.
void callVirtually(Draft &D, const Place &Argument);

// Formats.cpp
void writeFormats(Draft &D);
void writeFormatKernel(Draft &D);

// Handovers.cpp
void writeHandovers(Draft &D);

// Heap.cpp
void writeTrailingArray(Draft &D);
void writeFlexibleMember(Draft &D);
void writeHeapNodes(Draft &D);
void writeCountedNew(Draft &D);
void writeReplacedNew(Draft &D);
/// Builds and frees a list or a tree from \p Inputs.
void growNodes(Draft &D, const Scope &Inputs);

// Kernels.cpp
void writeKernel(Draft &D);
void writeBitFieldKernel(Draft &D);
void writeNarrowKernel(Draft &D);
void writeStreamKernel(Draft &D);
void writeDynamicKernel(Draft &D);
/// A kernel and its bench. \p Work gets a \p Main behind a port that the kernel reads and writes.
void writeKernelAround(Draft &D, const Type &Main, const std::function<void(const Place &)> &Work);
/// The same with the one port `rows`, an array of \p Count.
void writeKernelOfRows(Draft &D, const Type &Row, unsigned Count, const Writer &Work);

// Library.cpp
void writeLibrary(Draft &D);

// Walks.cpp
void writeWalkKernel(Draft &D);

} // namespace rmstruct::families

#endif // RMSTRUCT_FUZZ_STRUCTS_FAMILIES_WRITERS_H
