//===- MemberCalls.h - Calls through pointers to member functions ---------===//
//
// Such a pointer is two integers: the function's address, and a distance by which to
// move the object. If both can only be constants of the module, the call is a choice
// among direct calls:
//
//   %this = getelementptr i8, ptr %o, i64 %distance     if %address == 2: call @add(%o)
//   %f = %address is odd ? <virtual> : inttoptr         else:             call @sub(%o)
//   call %f(%this)
//
// The addresses become small numbers once they are only compared with one another.
// Until then they escape, and the functions keep a version with the old layout.
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_LOWER_MEMBERCALLS_H
#define RMSTRUCT_LOWER_MEMBERCALLS_H

#include "llvm/IR/Module.h"

namespace rmstruct {

/// \p M is normalised. Anything may be passed to \p Top, if there is one. Returns whether any call
/// has changed.
bool lowerMemberCalls(llvm::Module &M, const llvm::Function *Top, bool IsWholeProgram);

} // namespace rmstruct

#endif // RMSTRUCT_LOWER_MEMBERCALLS_H
