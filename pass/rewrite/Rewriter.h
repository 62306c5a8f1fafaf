//===- Rewriter.h - Carry out a plan --------------------------------------===//

#ifndef RMSTRUCT_REWRITE_REWRITER_H
#define RMSTRUCT_REWRITE_REWRITER_H

#include "report/Report.h"
#include "rewrite/Pack.h"

namespace rmstruct {

/// One function is finished before the next begins, while it is in the cache. Old symbols go after
/// the last, because the plan refers to them.
MadePieces rewrite(Plan &P, Packer &Remains, Detail Wanted);

} // namespace rmstruct

#endif // RMSTRUCT_REWRITE_REWRITER_H
