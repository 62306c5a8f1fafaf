//===- Worker.h - Generate, check and triage one program ------------------===//

#ifndef RMSTRUCT_FUZZ_CAMPAIGN_WORKER_H
#define RMSTRUCT_FUZZ_CAMPAIGN_WORKER_H

#include "fuzz/campaign/Agenda.h"
#include "fuzz/campaign/Known.h"
#include "fuzz/triage/Triage.h"

namespace rmstruct {

struct TriagePolicy {
  ReductionBudget Budget;
  /// Reduce each failure, and not only those that `worthOfReducing` picks.
  bool ReduceAll = false;
  /// Triage has not yet had its share of the run.
  bool HasTime = true;
  /// Nor have proofs.
  bool MayProve = false;
  KnownFindings Accepted;
};

/// All that is known of \p Program before it is compiled.
Evidence evidenceOf(const CampaignPlan &Plan, const ProgramId &Id, const TestProgram &Program);

/// Returns the record of \p Program, without its times. For a failure, also writes its folder in
/// \p Store. An error is a failure of the machine, and says nothing about the program. \p
/// HeaderFolder is that of `precompileCsmithHeader`.
llvm::Expected<Record> checkProgram(const Checker &Tools, const Campaign &Store, const Agenda &Work,
                                    const TriagePolicy &Policy, const ProgramId &Program,
                                    llvm::StringRef HeaderFolder);

} // namespace rmstruct

#endif // RMSTRUCT_FUZZ_CAMPAIGN_WORKER_H
