//===- FirstMembers.h - A string as the first member of a global ----------===//
//
// Clang spells `job.name` and `(char *)&job` alike, and the second string may run
// on into the next field. So nothing is assumed: the member is gathered, and the
// rest of the global too unless the string is seen to end in the member.
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_LOWER_FIRSTMEMBERS_H
#define RMSTRUCT_LOWER_FIRSTMEMBERS_H

#include "layout/Shape.h"
#include "lower/Substitution.h"
#include "objects/Survey.h"

namespace rmstruct {

using GlobalShapes = llvm::DenseMap<const llvm::Value *, const Shape *>;

/// One substitution for each call of the C library that is given such a member of \p Globals.
std::vector<Substitution> lowerFirstMembers(llvm::Module &M, const GlobalShapes &Globals,
                                            const Survey::Symbols &Omitted);

} // namespace rmstruct

#endif // RMSTRUCT_LOWER_FIRSTMEMBERS_H
