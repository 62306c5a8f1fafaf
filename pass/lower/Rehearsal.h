//===- Rehearsal.h - The part of a module on which lowerings are tried ----===//
//
// To try a lowering takes up to three analyses, and concerns few pointers. They
// run on the functions and globals that those pointers meet, with all others as
// if only declared. The plan that is carried out is always of the whole module.
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_LOWER_REHEARSAL_H
#define RMSTRUCT_LOWER_REHEARSAL_H

#include "analysis/objects/Survey.h"

namespace rmstruct {

/// The definitions that share no pointer with a call that may be lowered. None if there is no such
/// call, or if so much would remain that a rehearsal saves nothing.
Survey::Symbols symbolsToOmit(llvm::Module &M);

} // namespace rmstruct

#endif // RMSTRUCT_LOWER_REHEARSAL_H
