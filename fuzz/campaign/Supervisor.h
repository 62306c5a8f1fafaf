//===- Supervisor.h - Run a campaign's plan in parallel -------------------===//

#ifndef RMSTRUCT_FUZZ_CAMPAIGN_SUPERVISOR_H
#define RMSTRUCT_FUZZ_CAMPAIGN_SUPERVISOR_H

#include "fuzz/campaign/Worker.h"

namespace rmstruct {

/// What belongs to one run, and is not remembered.
struct RunOptions {
  unsigned Jobs = 1;
  /// No program is started after this many seconds. Zero means no limit.
  double Seconds = 0;
  /// Nor after this many failures, which bounds what a common fault costs in disk and memory.
  uint64_t MaxFailures = 1000;
  TriagePolicy Triage;
};

enum class RunEnd : uint8_t { Finished, Interrupted, TooManyFailures };

/// Checks the programs in the plan of \p Store that it does not have yet. Workers do the
/// checking, and only this process writes the journal.
llvm::Expected<RunEnd> runCampaign(const Checker &Tools, Campaign &Store, const Agenda &Work,
                                   const RunOptions &Options);

} // namespace rmstruct

#endif // RMSTRUCT_FUZZ_CAMPAIGN_SUPERVISOR_H
