//===- GlobalStrings.h - A string in a global, with no sign of a decay ----===//
//
// Clang's IR spells `job.name` and `(char *)&job.name` alike, and the second string
// may run on into the next field. So nothing is assumed: the member is gathered, and
// the rest of the global too unless the string is seen to end in the member.
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_LOWER_GLOBALSTRINGS_H
#define RMSTRUCT_LOWER_GLOBALSTRINGS_H

#include "analysis/objects/Survey.h"
#include "layout/Shape.h"
#include "lower/Substitution.h"

namespace rmstruct {

using GlobalShapes = llvm::DenseMap<const llvm::Value *, const Shape *>;

/// One substitution for each call of the C library that is given such a member of \p Globals.
std::vector<Substitution> lowerGlobalStrings(llvm::Module &M, const GlobalShapes &Globals,
                                             const Survey::Symbols &Omitted, bool IsWholeProgram);

} // namespace rmstruct

#endif // RMSTRUCT_LOWER_GLOBALSTRINGS_H
