//===- GlobalStrings.h - A string in a global, with no sign of a decay ----===//
//
// Clang's IR spells `job.name` and `(char *)&job.name` alike, and the second string
// may run on into the next field. So nothing is assumed: the member is gathered, and
// the rest of the global too unless the string is seen to end in the member.
//
//   puts(@job)                          memcpy(%buffer, @job, sizeof job.name)
//                                       if it has no end: memcpy the rest of @job
//                                       puts(%buffer)
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_LOWER_GLOBALSTRINGS_H
#define RMSTRUCT_LOWER_GLOBALSTRINGS_H

#include "plan/Plan.h"

namespace rmstruct {

/// Lowers each call of the C library that is given such a member of a global which \p Seen follows.
/// Returns whether there was any.
bool lowerGlobalStrings(const Plan &Seen, bool IsWholeProgram);

} // namespace rmstruct

#endif // RMSTRUCT_LOWER_GLOBALSTRINGS_H
