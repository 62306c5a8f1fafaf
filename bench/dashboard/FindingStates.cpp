//===- FindingStates.cpp - Each fault across the nights -------------------===//

#include "bench/dashboard/FindingStates.h"

#include "bench/dashboard/Observations.h"
#include "driver/Files.h"
#include "driver/JSON.h"
#include "driver/Tool.h"
#include "fuzz/campaign/Replays.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace rmstruct {
namespace {

/// A finding of one campaign.
struct Sighting {
  const Digest *Store;
  const FindingDigest *Found;
  bool IsFixed = false;
  /// When a replay first saw it fail after it had been fixed, or zero.
  int64_t CameBack = 0;
};

} // namespace

StringRef nameOf(FindingState State) {
  static constexpr StringLiteral Names[] = {"new", "open", "accepted", "fixed"};
  return Names[static_cast<size_t>(State)];
}

static Sighting withReplay(const Digest &Store, const FindingDigest &Found, const Replays &Last) {
  Sighting Seen = {&Store, &Found};
  // A replay says nothing about failures that came after it.
  if (Last.Time < Found.LastTime)
    return Seen;
  // An older release may have replayed it as several findings.
  const bool HasOwnEntry = Last.ById.contains(Found.Who.Id);
  std::set<ReplayState> States;
  for (const auto &[Id, Result] : Last.ById)
    if (HasOwnEntry ? Id == Found.Who.Id : Found.Who.answersTo(Id)) {
      States.insert(Result.State);
      Seen.CameBack = std::max(Seen.CameBack, Result.CameBack);
    }
  Seen.IsFixed = States == std::set{ReplayState::Fixed};
  return Seen;
}

/// Oldest first.
static Expected<std::vector<Sighting>> sightingsIn(ArrayRef<Digest> Campaigns) {
  std::vector<Sighting> All;
  for (const Digest &Store : Campaigns) {
    Replays Last = {};
    if (Error Failure = Replays::read(Store.Folder).moveInto(Last)) {
      if (Failure.isA<NewerFormat>())
        return Failure;
      // Nothing is hidden by that: its findings stay open until the next replay.
      reportWarning(toString(std::move(Failure)));
    }
    for (const FindingDigest &Found : Store.Findings)
      All.push_back(withReplay(Store, Found, Last));
  }
  std::ranges::sort(All, {}, [](const Sighting &Each) {
    return std::tie(Each.Found->FirstTime, Each.Store->Folder, Each.Found->Best);
  });
  return All;
}

/// A merged campaign stands for its shards, and a campaign for its copies.
static std::vector<Sighting> withoutRepeats(std::vector<Sighting> Sightings,
                                            const Calendar &Dates) {
  std::vector<Sighting> Distinct;
  for (Sighting Each : Sightings) {
    if (any_of(Sightings,
               [&](const Sighting &Other) { return Dates.repeats(*Each.Store, *Other.Store); }))
      continue;
    Each.IsFixed |= !Each.CameBack && any_of(Sightings, [&](const Sighting &Copy) {
      return Copy.IsFixed && Copy.Found->Count >= Each.Found->Count &&
             Dates.repeats(*Copy.Store, *Each.Store);
    });
    Distinct.push_back(Each);
  }
  return Distinct;
}

static bool isNew(const Sighting &Each, const Observations &Seen) {
  if (const NightlyJob *Job = Seen.jobOf(*Each.Store); Job && Each.CameBack)
    return Each.CameBack >= Job->LastCampaignTime;
  return Seen.isOfLastNight(*Each.Store, Each.CameBack ? Each.CameBack : Each.Found->FirstTime);
}

static std::string smallestFailure(ArrayRef<Sighting> Sightings) {
  std::pair<uint64_t, std::string> Smallest = {UINT64_MAX, ""};
  for (const Sighting &Each : Sightings) {
    const std::string Folder = Each.Store->Folder + "/" + Each.Found->Best;
    const std::optional<Failure> Info = expectedToOptional(readFailure(Folder));
    if (const uint64_t Lines = Info ? Info->Lines : UINT64_MAX; Lines <= Smallest.first)
      Smallest = {Lines, Folder};
  }
  return Smallest.second;
}

/// When a fault that was fixed in every campaign showed again, or zero.
static int64_t returnOf(ArrayRef<Sighting> Unfixed, bool IsNewAfterAFix) {
  // A night's campaign meets it before the same night's replay does.
  constexpr int64_t NightSeconds = 24 * 3600;
  const auto *Replayed = find_if(Unfixed, [](const Sighting &Each) { return Each.CameBack != 0; });
  if (Replayed == Unfixed.end())
    return IsNewAfterAFix ? Unfixed.front().Found->FirstTime : 0;
  const bool WasGone = all_of(Unfixed, [&](const Sighting &Each) {
    return Each.CameBack || Each.Found->FirstTime > Replayed->CameBack - NightSeconds;
  });
  return WasGone ? Replayed->CameBack : 0;
}

static TrackedFinding track(ArrayRef<Sighting> All, const Observations &Seen,
                            const KnownFindings &Accepted) {
  TrackedFinding Fault;
  Fault.Id = All.front().Found->Who.Id;
  Fault.Title = All.front().Found->Who.cause().title();
  for (const Sighting &Each : All)
    if (Fault.Link.empty())
      Fault.Link = Accepted.linkOf(Each.Found->Who);

  const std::vector<Sighting> Distinct = withoutRepeats(All, Seen.Dates);
  std::vector<Sighting> Unfixed;
  StringSet<> Programs;
  for (const Sighting &Each : Distinct) {
    const std::string Date = Seen.Dates.dateOf(*Each.Store, Each.Found->FirstTime);
    for (const std::string &Name : Each.Found->Members)
      Programs.insert(Date + Name);
    Fault.Nights.insert(Date);
    Fault.Nights.insert(Seen.Dates.dateOf(*Each.Store, Each.Found->LastTime));
    if (!Each.IsFixed)
      Unfixed.push_back(Each);
  }
  Fault.Programs = Programs.size();
  Fault.Folder = smallestFailure(Unfixed.empty() ? Distinct : Unfixed);
  if (Unfixed.empty()) {
    Fault.State = FindingState::Fixed;
    return Fault;
  }
  const bool IsNew = all_of(Unfixed, [&](const Sighting &Each) { return isNew(Each, Seen); });
  const int64_t Return = returnOf(Unfixed, IsNew && Distinct.front().IsFixed);
  Fault.CameBack = Return != 0;
  // A line that was left in the file after the fix does not accept the fault's return.
  if (!Fault.Link.empty() && Seen.AcceptedTime >= Return)
    Fault.State = FindingState::Accepted;
  else if (IsNew)
    Fault.State = FindingState::New;
  return Fault;
}

Expected<std::vector<TrackedFinding>> trackFindings(const Observations &Seen,
                                                    const KnownFindings &Accepted) {
  Expected<std::vector<Sighting>> Sightings = sightingsIn(Seen.Campaigns);
  if (!Sightings)
    return Sightings.takeError();
  std::vector<std::vector<Sighting>> Faults;
  for (const Sighting &Each : *Sightings) {
    // Only with the first, so that no chain of likenesses joins two faults.
    const auto Same = find_if(Faults, [&](ArrayRef<Sighting> Fault) {
      return Fault.front().Found->Who.isSameAs(Each.Found->Who);
    });
    (Same == Faults.end() ? Faults.emplace_back() : *Same).push_back(Each);
  }
  std::vector<TrackedFinding> Tracked;
  for (const std::vector<Sighting> &Fault : Faults)
    Tracked.push_back(track(Fault, Seen, Accepted));
  return Tracked;
}

Expected<std::vector<TrackedFinding>> readSanitizerFindings(StringRef Path,
                                                            const KnownFindings &Accepted) {
  Expected<std::string> Text = readText(Path);
  if (!Text)
    return Text.takeError();
  std::vector<TrackedFinding> Faults;
  for (const StringRef Line : split(*Text, '\n')) {
    if (Line.trim().empty())
      continue;
    TrackedFinding &Fault = Faults.emplace_back();
    Fault.Title = Line.rtrim(". \r");
    Fault.Id = acceptableId("sanitizer", Fault.Title);
    Fault.Link = Accepted.linkOf(Fault.Id);
    Fault.State = Fault.Link.empty() ? FindingState::Open : FindingState::Accepted;
    Fault.Folder = (sys::path::parent_path(Path) + "/crashes").str();
    Fault.IsSanitizerOnly = true;
  }
  return Faults;
}

void orderFindings(std::vector<TrackedFinding> &Findings) {
  sort(Findings, [](const TrackedFinding &A, const TrackedFinding &B) {
    return std::tie(A.State, B.Programs, A.Id, A.Folder) <
           std::tie(B.State, A.Programs, B.Id, B.Folder);
  });
  std::map<std::string, unsigned> Uses;
  for (TrackedFinding &Fault : Findings) {
    const unsigned Use = ++Uses[Fault.Id];
    Fault.Anchor = Use == 1 ? Fault.Id : Fault.Id + "-" + std::to_string(Use);
  }
}

} // namespace rmstruct
