//===- Pointers.h - References, walks and linked structures ---------------===//

#ifndef RMSTRUCT_FUZZ_STRUCTS_POINTERS_H
#define RMSTRUCT_FUZZ_STRUCTS_POINTERS_H

#include "Places.h"

#include <string>

namespace rmstruct::structs {

/// Declares a movable reference with the value \p Address, which must outlive the current block.
void declareReference(Program &P, const Type &Ty, bool Writable, const std::string &Address);

/// The address of the \p Record whose \p Member the pointer \p Inner points to.
std::string containerOf(const std::string &Inner, const Type &Record, const Field &Member);

/// Chains the nodes of \p Pool, and ends the chain in null, in a ring or in some other node.
bool linkPool(Program &P, const Span &Pool);

} // namespace rmstruct::structs

#endif // RMSTRUCT_FUZZ_STRUCTS_POINTERS_H
