//===- Judgement.h - Is all well? -----------------------------------------===//

#ifndef RMSTRUCT_BENCH_DASHBOARD_JUDGEMENT_H
#define RMSTRUCT_BENCH_DASHBOARD_JUDGEMENT_H

#include "bench/dashboard/Observations.h"
#include "driver/Tool.h"

namespace rmstruct {

struct Concern {
  /// `ExitFinding` if the pass is at fault, `ExitBadInput` if something could not be run or read,
  /// and `ExitInconclusive` if there is no evidence either way.
  ExitCode Code;
  std::string Text;
  /// The place on the page that says more; may be empty.
  std::string Anchor;
};

/// The page's headline and the nightly job's exit code are both this, and nothing else.
struct NightJudgement {
  /// The gravest first.
  std::vector<Concern> Concerns;
  /// What there is to say if there are none.
  std::string Remark;

  ExitCode code() const { return Concerns.empty() ? ExitSuccess : Concerns.front().Code; }
  std::string headline() const;
  /// The headline, and a line for each concern.
  std::string text() const;
};

/// All is well only if the last night ran every step, no finding is new or open, and no benchmark
/// stands regressed without being accepted.
NightJudgement judge(const Observations &Seen, int64_t Now);

/// After this time, the next night is overdue.
std::optional<int64_t> deadlineOf(const Observations &Seen);

} // namespace rmstruct

#endif // RMSTRUCT_BENCH_DASHBOARD_JUDGEMENT_H
