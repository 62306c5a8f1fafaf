//===- Neighbourhood.h - The part of a module around its library calls ----===//
//
// Whether a library call is lowered concerns few pointers. So it is decided on the
// functions and globals that those meet, with all others as if only declared. The
// plan that is carried out is always of the whole module.
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_LOWER_NEIGHBOURHOOD_H
#define RMSTRUCT_LOWER_NEIGHBOURHOOD_H

#include "analysis/objects/Survey.h"

namespace rmstruct {

/// The definitions that share no pointer with a call that may be lowered. None if there is no such
/// call, or if so much would remain that this saves nothing.
Survey::Symbols symbolsToOmit(llvm::Module &M);

} // namespace rmstruct

#endif // RMSTRUCT_LOWER_NEIGHBOURHOOD_H
