//===- Values.h - Random expressions and initialisers ---------------------===//
//
// None of these adds a line to the program. Integers are `u32` or `u64`, so they may wrap.
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_FUZZ_STRUCTS_VALUES_H
#define RMSTRUCT_FUZZ_STRUCTS_VALUES_H

#include "fuzz/structs/Places.h"

namespace rmstruct::structs {

/// An integer that depends on all of \p Number. The caller sees to its guard.
std::string asInteger(const Program &P, const Place &Number);
/// \p Integer, made a valid value of the number type \p Ty.
std::string asNumber(const Type &Ty, const std::string &Integer);

/// A number in memory, a counter or a constant.
std::string anyOperand(Program &P, Reads Allowed = Reads::Memory);
std::string anyInteger(Program &P, Reads Allowed = Reads::Anything);
/// \p Left in an operation that has a rule for signs, widths or the ends of ranges.
std::string anyArithmetic(Program &P, const std::string &Left, Reads Allowed);
std::string anyCondition(Program &P, Reads Allowed = Reads::Anything);
/// \p Left, which is a \p Real, in an operation that may round, overflow or give a NaN.
std::string anyInexactOperation(Program &P, const Type &Real, const std::string &Left,
                                Reads Allowed);

/// An expression, so not for a plain array.
std::string anyValue(Program &P, const Type &Ty, Reads Allowed = Reads::Anything);
std::string anyInitialiser(Program &P, const Type &Ty, Reads Allowed);

/// A member of the union that has all of its bytes.
const Field &anyWholeMember(Program &P, const Type &Union);

} // namespace rmstruct::structs

#endif // RMSTRUCT_FUZZ_STRUCTS_VALUES_H
