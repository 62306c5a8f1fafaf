//===- RecordCalls.h - Whole records through the C library ----------------===//
//
// A call that needs consecutive bytes goes to a function that gathers them from
// the fields, makes the call, and scatters just the bytes that it wrote, also if
// it throws. Where the call may stop early, or the array has no bound, that is done
// one record at a time.
//
//   fwrite(%rows, 8, %n, %file)     for each i: memcpy(%buffer, %rows + 8 * i, 8)
//                                               fwrite(%buffer, 1, 8, %file)
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_LOWER_RECORDCALLS_H
#define RMSTRUCT_LOWER_RECORDCALLS_H

#include "plan/Plan.h"

namespace rmstruct {

/// Whether \p Use calls a function that `lowerRecordCalls` knows, and may give it a struct.
bool isRecordCall(const llvm::Value *Use);

/// Lowers the calls that name a local, which needs no analysis. Most modules have
/// no others.
void lowerRecordCallsOnLocals(llvm::Module &M, TypeShapes &Types, const Options &Opts);

/// Lowers each call that may be given several fields of a variable at once. \p Collect is called
/// once, for the analysis that shows it. Returns whether the module now differs from what that saw.
bool lowerRecordCalls(llvm::Module &M, const Options &Opts, llvm::function_ref<Plan &()> Collect);

} // namespace rmstruct

#endif // RMSTRUCT_LOWER_RECORDCALLS_H
