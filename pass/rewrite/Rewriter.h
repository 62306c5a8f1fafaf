//===- Rewriter.h - Carry out a plan --------------------------------------===//

#ifndef RMSTRUCT_REWRITE_REWRITER_H
#define RMSTRUCT_REWRITE_REWRITER_H

#include "plan/MadePieces.h"
#include "rewrite/Pack.h"

namespace rmstruct {

/// One function is finished before the next begins, while it is in the cache. Old symbols go after
/// the last, because the plan refers to them. The result is empty without \p NotesPieces.
MadePieces rewrite(Plan &P, Packer &Remains, bool NotesPieces);

} // namespace rmstruct

#endif // RMSTRUCT_REWRITE_REWRITER_H
