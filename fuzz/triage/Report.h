//===- Report.h - report.md and repro.sh ----------------------------------===//

#ifndef RMSTRUCT_FUZZ_TRIAGE_REPORT_H
#define RMSTRUCT_FUZZ_TRIAGE_REPORT_H

#include "fuzz/triage/Failure.h"

namespace rmstruct {

/// Markdown for a bug tracker.
std::string renderReport(const Evidence &Case, uint64_t Count);

/// A script that exits with 1 while the fault is there, wherever its folder has been moved.
std::string renderScript(const Evidence &Case);

/// \p Words as a shell reads them back, each quoted if it needs to be.
std::string shellWords(llvm::ArrayRef<std::string> Words);

/// The flags that select \p Tested, which `rm-struct-check` and `rm-struct-campaign` share.
std::vector<std::string> flagsFor(const Subject &Tested);

} // namespace rmstruct

#endif // RMSTRUCT_FUZZ_TRIAGE_REPORT_H
