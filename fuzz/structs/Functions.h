//===- Functions.h - Random signatures, definitions and calls -------------===//

#ifndef RMSTRUCT_FUZZ_STRUCTS_FUNCTIONS_H
#define RMSTRUCT_FUZZ_STRUCTS_FUNCTIONS_H

#include "Program.h"

#include <string>

namespace rmstruct::structs {

/// A new signature with one function or, for a \p Callback type, several.
Family anyFamily(Program &P, const Type *Callback = nullptr);

std::string callbackTypedef(const Family &Functions);
std::string prototypes(Program &P, const Family &Functions);

void define(Program &P, Family &Functions);

/// Writes a call of one of \p Callees and something that uses the result.
void call(Program &P, Family &Callees);

} // namespace rmstruct::structs

#endif // RMSTRUCT_FUZZ_STRUCTS_FUNCTIONS_H
