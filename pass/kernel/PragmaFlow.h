//===- PragmaFlow.h - Give memory the pragmas of the pointers to it -------===//
//
// A function may partition an array that it only gets, or a member of `this`. That
// is meant for the caller's memory, and has to outlast the function's inlining:
//
//   void Filter::step() { #pragma HLS array_partition variable=taps }    ; "this.taps"
//   Stage s; s.filter.step();                                            ; ".filter.taps" on %s
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_KERNEL_PRAGMAFLOW_H
#define RMSTRUCT_KERNEL_PRAGMAFLOW_H

#include "llvm/IR/Function.h"

namespace rmstruct {

/// The module of \p Top has been normalised. The callers of \p Top get nothing.
void passPragmasToMemories(llvm::Function &Top);

} // namespace rmstruct

#endif // RMSTRUCT_KERNEL_PRAGMAFLOW_H
