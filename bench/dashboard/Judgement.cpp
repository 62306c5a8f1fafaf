//===- Judgement.cpp - Is all well? ---------------------------------------===//

#include "bench/dashboard/Judgement.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace rmstruct {

static constexpr int64_t OverdueSeconds = 2 * 24 * 3600;

static std::string counted(uint64_t Count, StringRef Noun) {
  return (Twine(Count) + " " + Noun + (Count == 1 ? "" : "s")).str();
}

std::string NightJudgement::headline() const {
  if (Concerns.empty())
    return "Nothing is wrong";
  if (code() == ExitInconclusive)
    return "Not everything was checked";
  return counted(Concerns.size(), "problem") + " to look at";
}

std::string NightJudgement::text() const {
  std::string Text = headline() + "\n";
  for (const Concern &Each : Concerns)
    Text += "  " + Each.Text + "\n";
  return Text;
}

static std::optional<std::pair<ExitCode, StringRef>> concernAbout(StepOutcome Outcome) {
  switch (Outcome) {
  case StepOutcome::Off:
  case StepOutcome::Waiting:
  case StepOutcome::Passed:
  case StepOutcome::Found:
    return std::nullopt;
  case StepOutcome::Running:
    return {{ExitInconclusive, "is still running, or was killed"}};
  case StepOutcome::Failed:
    return {{ExitFinding, "failed"}};
  case StepOutcome::Inconclusive:
    return {{ExitInconclusive, "was inconclusive"}};
  case StepOutcome::Broken:
    return {{ExitBadInput, "could not be run"}};
  case StepOutcome::Interrupted:
    return {{ExitBadInput, "was interrupted"}};
  }
  llvm_unreachable("an outcome without a judgement");
}

static void judgeSteps(const NightlyJob &Job, const Observations &Seen, const std::string &Anchor,
                       std::vector<Concern> &Concerns) {
  const auto Store =
      find_if(Seen.Campaigns, [&](const Digest &Each) { return Each.Folder == Job.LastCampaign; });
  const bool HasCampaign = Store != Seen.Campaigns.end();
  std::vector<StringRef> NotRun;
  bool HasStopped = false;
  for (const NightStep &Each : Job.Steps) {
    const bool IsCampaign = Each.Name == "campaign";
    if (Each.Outcome == StepOutcome::Waiting) {
      NotRun.emplace_back(Each.Name);
    } else if (const auto Trouble = concernAbout(Each.Outcome)) {
      HasStopped = Trouble->first == ExitBadInput || Each.Outcome == StepOutcome::Running;
      // The campaign's own concern gives the reason.
      if (IsCampaign && Each.Outcome == StepOutcome::Inconclusive && HasCampaign &&
          !Store->whyInconclusive().empty())
        continue;
      const std::string What = Each.Name == "start"
                                   ? "The night could not start"
                                   : "The step " + Each.Name + " " + Trouble->second.str();
      Concerns.push_back({Trouble->first, What + ": see " + Each.log(), Anchor});
    } else if (IsCampaign && !HasCampaign) {
      Concerns.push_back(
          {ExitBadInput, "The last night's campaign is gone: " + Each.Night, Anchor});
    }
  }
  if (!NotRun.empty() && !HasStopped)
    Concerns.push_back(
        {ExitInconclusive, "The last night has not run: " + join(NotRun, ", "), Anchor});
}

static void judgeCampaigns(const Observations &Seen, std::vector<Concern> &Concerns) {
  const std::vector<const Digest *> Last = Seen.lastCampaigns();
  for (const Digest &Store : Seen.Campaigns)
    // Lost failures may be findings, however old. A folder without a plan holds users' files.
    if (Store.Lost || (Store.Plan && is_contained(Last, &Store)))
      if (const std::string Why = Store.whyInconclusive(); !Why.empty())
        Concerns.push_back({ExitInconclusive, "Inconclusive: " + Why + ", in " + Store.Folder, ""});
}

static std::string describe(const TrackedFinding &Fault) {
  std::string Text = Fault.Title + " (" + Fault.Id + "): " + nameOf(Fault.State).str();
  if (Fault.State == FindingState::New)
    return Text + (Fault.CameBack ? " again" : "") + ", in " + counted(Fault.Programs, "program");
  return Fault.Nights.empty() ? Text : Text + ", first seen on " + *Fault.Nights.begin();
}

static std::string remarkOn(const Observations &Seen) {
  std::string Text = !Seen.Jobs.empty() ? "The last night ran every step. " : "";
  Text += Seen.Campaigns.empty() ? "There is no campaign here. " : "No finding is new or open. ";
  Text += Seen.Benchmarks.empty() ? "There is no benchmark here." : "No regression is open.";
  const size_t Accepted =
      count_if(Seen.Findings,
               [](const auto &Each) { return Each.State == FindingState::Accepted; }) +
      count_if(Seen.Regressions, [](const auto &Each) { return !Each.Link.empty(); });
  return Accepted ? Text + " " + counted(Accepted, "accepted fault") + " below." : Text;
}

/// A job that is retired is not waited for, so a campaign that is newer counts instead.
static std::optional<int64_t> lastNightTime(const Observations &Seen) {
  std::optional<int64_t> Time;
  for (const NightlyJob &Job : Seen.Jobs)
    if (!Seen.isRetired(Job.LastTime))
      Time = std::min(Time.value_or(Job.LastTime), Job.LastTime);
  if (Time)
    return Time;
  for (const NightlyJob &Job : Seen.Jobs)
    Time = std::max(Time.value_or(0), Job.LastTime);
  for (const Digest &Store : Seen.Campaigns)
    if (Store.Sum.Programs)
      Time = std::max(Time.value_or(0), Store.Sum.LastTime);
  return Time;
}

std::optional<int64_t> deadlineOf(const Observations &Seen) {
  const std::optional<int64_t> Last = lastNightTime(Seen);
  return Last ? std::optional(*Last + OverdueSeconds) : std::nullopt;
}

NightJudgement judge(const Observations &Seen, int64_t Now) {
  std::vector<Concern> Concerns;
  for (const std::string &Problem : Seen.Unreadable)
    Concerns.push_back({ExitBadInput, "Left out: " + Problem, ""});
  for (const TrackedFinding &Fault : Seen.Findings)
    if (Fault.State == FindingState::New || Fault.State == FindingState::Open)
      Concerns.push_back({ExitFinding, describe(Fault), Fault.Anchor});
  for (const TrackedRegression &Each : Seen.Regressions)
    if (Each.isOpen())
      Concerns.push_back({ExitFinding, Each.describe() + " (" + Each.id() + ")", "regressions"});
  for (const auto &[Index, Job] : enumerate(Seen.Jobs))
    if (!Seen.isRetired(Job.LastTime))
      judgeSteps(Job, Seen, "steps-" + std::to_string(Index), Concerns);
  judgeCampaigns(Seen, Concerns);

  if (const std::optional<int64_t> Deadline = deadlineOf(Seen); Deadline && Now > *Deadline)
    Concerns.push_back(
        {ExitInconclusive, "No night has run since " + localDate(*lastNightTime(Seen)), ""});
  if (Concerns.empty() && Seen.Dates.nights().empty() && Seen.Benchmarks.empty() &&
      Seen.FuzzRuns.empty())
    Concerns.push_back({ExitInconclusive,
                        "No data yet. Run the nightly job, rm-struct-campaign run or "
                        "rm-struct-bench --history, and give their folders to rm-struct-dashboard.",
                        ""});

  NightJudgement Verdict = {{}, Concerns.empty() ? remarkOn(Seen) : ""};
  for (const ExitCode Code : {ExitBadInput, ExitFinding, ExitInconclusive})
    copy_if(Concerns, std::back_inserter(Verdict.Concerns),
            [&](const Concern &Each) { return Each.Code == Code; });
  return Verdict;
}

} // namespace rmstruct
