//===- VirtualCalls.h - Virtual calls as a choice among direct ones -------===//
//
//   store ptr @vtable + 16, ptr %this     store ptr @Gain.class, ptr %this
//   %table = load ptr, ptr %p             %table = load ptr, ptr %p
//   %f = load ptr, ptr %table             if %table == @Gain.class: call @Gain::run(%p)
//   call %f(%p)                           else:                     call @Delay::run(%p)
//
// This is first done to a copy of the module, which is then prepared just as the
// module will be for the plan. A call gets cases for the hierarchies whose tags the
// analysis of the copy sees there. That must then show that each call sees nothing
// but such tags, and that nothing but these calls reads through a tag. What fails is
// left out, and the rest is tried again. Until the first step at which the lowered
// program differed from the original, the analysis would hold for both; and it shows
// that there is none.
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_LOWER_VIRTUALCALLS_H
#define RMSTRUCT_LOWER_VIRTUALCALLS_H

#include "analysis/objects/Variables.h"

namespace rmstruct {

/// Does to a copy of the module all that comes between the early lowerings and the plan.
using Preparation = llvm::function_ref<llvm::Expected<TopFunction>(llvm::Module &, TypeShapes &)>;

/// Comes before `normalise`. Returns whether anything was lowered.
bool lowerVirtualCalls(llvm::Module &M, const Options &Opts, Preparation Prepare);

/// Removes the narrowings and the tags that the rewrite has left without a purpose.
void removeClassMarks(llvm::Module &M);

/// The reason for a variable that escapes through \p Cause, if classes have one of their own.
Reason reasonOfClasses(Blame Cause);

} // namespace rmstruct

#endif // RMSTRUCT_LOWER_VIRTUALCALLS_H
