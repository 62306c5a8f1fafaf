//===- RecordCalls.h - Whole records through the C library ----------------===//
//
// A call that needs consecutive bytes goes to a function that gathers them from
// the fields, makes the call, and scatters just the bytes that it wrote, also if
// it throws. Where the call may stop early, or the array has no bound, that is done
// one record at a time.
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_LOWER_RECORDCALLS_H
#define RMSTRUCT_LOWER_RECORDCALLS_H

#include "analysis/objects/Variables.h"
#include "lower/Substitution.h"

namespace rmstruct {

/// Whether \p Use is a call of one of the functions that `lowerRecordCalls` knows.
bool isRecordCall(const llvm::Value *Use);

/// One substitution for each call that may be given several fields of a variable at once.
std::vector<Substitution> lowerRecordCalls(llvm::Module &M, TypeShapes &Types, const Options &Opts,
                                           const TopFunction &Top, const Survey &Walk);

/// The same, but only for the calls that need no analysis. Most modules have no others.
std::vector<Substitution> lowerPlainRecordCalls(llvm::Module &M, TypeShapes &Types,
                                                const Options &Opts);

} // namespace rmstruct

#endif // RMSTRUCT_LOWER_RECORDCALLS_H
