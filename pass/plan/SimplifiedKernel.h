//===- SimplifiedKernel.h - A copy of a kernel that is only looked at -----===//
//
// The plan sees neither through a counter that is an object, nor a length that a
// helper is given, nor a pointer that walks on from one loop to the next. LLVM's
// passes turn all of those into plain counted loops:
//
//   for (ap_uint<6> i = 0; i < 32; i++) put(out++);   ==>   for (i = 0; i < 32; i++) out[i] = ...
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_PLAN_SIMPLIFIEDKERNEL_H
#define RMSTRUCT_PLAN_SIMPLIFIEDKERNEL_H

#include "llvm/IR/Module.h"

namespace rmstruct {

/// A module of its own, in which the namesake of \p Top has its helpers inlined and its loops in
/// canonical form.
std::unique_ptr<llvm::Module> simplifiedCopyOf(llvm::Function &Top);

} // namespace rmstruct

#endif // RMSTRUCT_PLAN_SIMPLIFIEDKERNEL_H
