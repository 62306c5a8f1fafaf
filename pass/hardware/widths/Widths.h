//===- Widths.h - Give each value of the source its exact width -----------===//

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
