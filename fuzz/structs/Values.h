//===- Values.h - Random expressions and initialisers ---------------------===//
//
// All arithmetic is done in u32 or u64, so nothing overflows.
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_FUZZ_STRUCTS_VALUES_H
#define RMSTRUCT_FUZZ_STRUCTS_VALUES_H

#include "Places.h"

#include <string>

namespace rmstruct::structs {

/// A place that holds a number, as an unsigned integer. Its guard is left to the caller.
std::string asInteger(const Place &Number);

/// An unsigned integer that binds tighter than any binary operator: one leaf, or any expression.
std::string anyOperand(Program &P, Reads Allowed);
std::string anyInteger(Program &P, Reads Allowed = Reads::Anything);

std::string anyCondition(Program &P, Reads Allowed = Reads::Anything);

/// An expression to assign to a \p Ty, which is no array.
std::string anyValue(Program &P, const Type &Ty, Reads Allowed = Reads::Anything);

/// What may follow `=` in the declaration of a \p Ty.
std::string anyInitialiser(Program &P, const Type &Ty, Reads Allowed);

} // namespace rmstruct::structs

#endif // RMSTRUCT_FUZZ_STRUCTS_VALUES_H
