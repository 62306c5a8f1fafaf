//===- Storage.h - Heap blocks and variable-length arrays -----------------===//

#ifndef RMSTRUCT_FUZZ_STRUCTS_STORAGE_H
#define RMSTRUCT_FUZZ_STRUCTS_STORAGE_H

#include "Program.h"

namespace rmstruct::structs {

/// Names for a new block of a few \p Element objects and for its length. Nothing is declared yet.
Variable nameBlock(Program &P, const Type &Element);

/// Sets the length of \p Block, allocates it and gives every element a value.
void allocate(Program &P, const Variable &Block);

} // namespace rmstruct::structs

#endif // RMSTRUCT_FUZZ_STRUCTS_STORAGE_H
