//===- Widths.h - Give each value of the source its exact width -----------===//
//
// A memory loses only bits that are proved to extend the rest, or never to be read.
// Those that a caller passes are checked by the wrapper:
//
//   @lit = [8 x i8]                           @lit = [8 x i1]
//   %v = load i8, @lit[%i]                    %v = zext (load i1, @lit[%i]) to i8
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_HARDWARE_WIDTHS_WIDTHS_H
#define RMSTRUCT_HARDWARE_WIDTHS_WIDTHS_H

#include "hardware/Kernel.h"

namespace rmstruct {

/// Splits the memories of bit-fields, and narrows those of `bool`, `_BitInt` and classes with a
/// width. A memory stays as it is if the bits that it would lose may matter.
void makeWidthsExact(Kernel &K);

/// Whether the elements of \p Own have more bits than its values.
bool isInexact(const Memory &Own);

} // namespace rmstruct

#endif // RMSTRUCT_HARDWARE_WIDTHS_WIDTHS_H
