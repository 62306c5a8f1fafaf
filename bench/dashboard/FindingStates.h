//===- FindingStates.h - Each fault across the nights ---------------------===//

#ifndef RMSTRUCT_BENCH_DASHBOARD_FINDINGSTATES_H
#define RMSTRUCT_BENCH_DASHBOARD_FINDINGSTATES_H

#include "fuzz/campaign/Known.h"

#include <set>

namespace rmstruct {

struct Observations;

/// The most urgent first. Time alone never changes a state to one that is less than open.
enum class FindingState : uint8_t { New, Open, Accepted, Fixed };

llvm::StringRef nameOf(FindingState State);

/// One fault, in all the campaigns that have it.
struct TrackedFinding {
  /// The one that it was first given.
  std::string Id;
  std::string Title;
  FindingState State = FindingState::Open;
  /// It had been fixed.
  bool CameBack = false;
  /// From the known file; may be empty.
  std::string Link;
  uint64_t Programs = 0;
  std::set<std::string> Nights;
  /// The folder of its smallest failure, one that is fixed only if all are. For a fault that only
  /// a sanitizer sees, that of the crash files.
  std::string Folder;
  bool IsSanitizerOnly = false;
  /// Its place on the page. Findings that were stored without a culprit may share an ID.
  std::string Anchor;
};

llvm::Expected<std::vector<TrackedFinding>> trackFindings(const Observations &Seen,
                                                          const KnownFindings &Accepted);

/// Those in the `sanitizer-only` file of ci/fuzz, which removes each once it is fixed.
llvm::Expected<std::vector<TrackedFinding>> readSanitizerFindings(llvm::StringRef Path,
                                                                  const KnownFindings &Accepted);

/// Puts the most urgent first, and gives each its anchor.
void orderFindings(std::vector<TrackedFinding> &Findings);

} // namespace rmstruct

#endif // RMSTRUCT_BENCH_DASHBOARD_FINDINGSTATES_H
