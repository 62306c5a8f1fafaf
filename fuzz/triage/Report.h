//===- Report.h - report.md and repro.sh ----------------------------------===//

#ifndef RMSTRUCT_FUZZ_TRIAGE_REPORT_H
#define RMSTRUCT_FUZZ_TRIAGE_REPORT_H

#include "fuzz/triage/Failure.h"

namespace rmstruct {

/// Markdown for a bug tracker.
std::string renderReport(const Evidence &Case, uint64_t Count);

/// A script that exits with 1 while the fault is there, wherever its folder has been moved.
std::string renderScript(const Evidence &Case);

/// How a script or a test writes what it passes to `rm-struct-check`.
struct CheckSpelling {
  /// The path of a file of the finding, from its name.
  std::function<std::string(llvm::StringRef)> File;
  /// The plugins, and any more flags.
  std::string Rest;
  std::function<std::string(llvm::ArrayRef<std::string>)> Words;
};

/// The arguments with which `rm-struct-check` shows the fault in reduced.ll or in original.ll.
std::string checkArguments(const Evidence &Case, bool Reduced, const CheckSpelling &Spell);

/// \p Words as a shell reads them back, each quoted if it needs to be.
std::string shellWords(llvm::ArrayRef<std::string> Words);

std::vector<std::string> pluginFlags(const Subject &Tested);

/// The flags that select \p Tested, which `rm-struct-check` and `rm-struct-campaign` share.
std::vector<std::string> flagsFor(const Subject &Tested);

} // namespace rmstruct

#endif // RMSTRUCT_FUZZ_TRIAGE_REPORT_H
