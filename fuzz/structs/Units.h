//===- Units.h - Whole programs, libraries and kernels --------------------===//

#ifndef RMSTRUCT_FUZZ_STRUCTS_UNITS_H
#define RMSTRUCT_FUZZ_STRUCTS_UNITS_H

#include "fuzz/structs/Program.h"

namespace rmstruct::structs {

/// Writes all that the policy of \p P asks for, with its bench.
void writeUnit(Program &P);

} // namespace rmstruct::structs

#endif // RMSTRUCT_FUZZ_STRUCTS_UNITS_H
