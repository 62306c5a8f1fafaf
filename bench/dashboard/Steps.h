//===- Steps.h - What the nightly job has recorded of its steps -----------===//
//
// ci/nightly appends a line to steps.jsonl whenever it plans, begins or ends a step. The last
// night is that of the last line, whatever the clock said.
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_BENCH_DASHBOARD_STEPS_H
#define RMSTRUCT_BENCH_DASHBOARD_STEPS_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <cstdint>
#include <string>
#include <vector>

namespace rmstruct {

inline constexpr llvm::StringLiteral StepsFileName = "steps.jsonl";

enum class StepOutcome : uint8_t {
  /// The night's options leave it out.
  Off,
  Waiting,
  Running,
  Passed,
  /// It ran to its end and met a finding or a regression, which is judged by itself.
  Found,
  /// A test fails.
  Failed,
  Inconclusive,
  /// It could not be run.
  Broken,
  Interrupted,
};

llvm::StringRef nameOf(StepOutcome Outcome);

struct NightStep {
  std::string Name;
  /// The folder of the night that it was a part of.
  std::string Night;
  StepOutcome Outcome = StepOutcome::Waiting;
  /// When it began to run, or zero; and when it got its outcome.
  int64_t Began = 0;
  int64_t Time = 0;

  std::string log() const { return Night + "/" + Name + ".log"; }
};

/// One state folder.
struct NightlyJob {
  std::string Folder;
  /// Those of the last night, in order. Never empty.
  std::vector<NightStep> Steps;
  /// The last outcome of each step that the last night left out and an earlier one ran.
  std::vector<NightStep> Earlier;
  /// The folder of the last night that began a campaign, and when it did.
  std::string LastCampaign;
  int64_t LastCampaignTime = 0;
  /// Of the last line.
  int64_t LastTime = 0;
};

llvm::Expected<NightlyJob> readNightlyJob(const std::string &StepsFile);

} // namespace rmstruct

#endif // RMSTRUCT_BENCH_DASHBOARD_STEPS_H
