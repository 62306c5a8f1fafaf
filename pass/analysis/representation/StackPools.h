//===- StackPools.h - Let callees reach a pool on a caller's stack --------===//

#ifndef RMSTRUCT_ANALYSIS_REPRESENTATION_STACKPOOLS_H
#define RMSTRUCT_ANALYSIS_REPRESENTATION_STACKPOOLS_H

namespace rmstruct {

class Round;

/// A handle names no stack frame, so a local pool's pieces are passed down to each function that
/// follows its handles. That is right only while one activation of the owner can be meant; any
/// other pool is a conflict.
void passStackPools(Round &R);

} // namespace rmstruct

#endif // RMSTRUCT_ANALYSIS_REPRESENTATION_STACKPOOLS_H
