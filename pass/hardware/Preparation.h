//===- Preparation.h - What the form for hardware does before the plan ----===//
//
// The plan should not have to split what hardware never has: cleanups for
// exceptions, simulation code, a vendor's model of arithmetic, scratch on the heap.
// Only the kernel's own copies of functions change, so the bench stays as it is:
//
//   invoke @step.flat() unwind %cleanup       call @step.flat()
//   @stage<1>::state = linkonce_odr global    @stage<1>::state = internal global
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_HARDWARE_PREPARATION_H
#define RMSTRUCT_HARDWARE_PREPARATION_H

#include "kernel/TopFunction.h"

namespace rmstruct {

/// Fills in what \p Kernel says of its static locals and its simulation code.
void prepareForHardware(TopFunction &Kernel, const Options &Opts);

/// Makes the wrapper \p Outer stop if another module has one of the kernel's static locals too.
void checkStaticLocals(const TopFunction &Kernel, llvm::Function &Outer);

} // namespace rmstruct

#endif // RMSTRUCT_HARDWARE_PREPARATION_H
