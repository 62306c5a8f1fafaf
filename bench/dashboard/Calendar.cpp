//===- Calendar.cpp - Campaigns by night, with each program counted once --===//

#include "bench/dashboard/Calendar.h"

#include "fuzz/campaign/Campaign.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace rmstruct {

/// Shards wait in a queue, so those of one night may begin hours apart, and on either date.
static constexpr int64_t LatestStartSeconds = 6 * 3600;

std::string localDate(std::time_t Time) {
  std::tm Parts = {};
  char Text[32];
  return {Text, localtime_r(&Time, &Parts) ? std::strftime(Text, sizeof Text, "%F", &Parts) : 0};
}

/// The same for a campaign, its shards and its copies.
static std::string whatWasTested(const Digest &Store) {
  const std::optional<CampaignPlan> &Plan = Store.Plan;
  if (!Plan)
    return Store.Folder;
  std::string Text = join_items("\n", Plan->Tested.Passes, Plan->Tested.AnyPass ? "any" : "",
                                Plan->Commit, join(Plan->Modes, ","));
  for (const std::string &Plugin : Plan->Tested.Plugins)
    Text += "\n" + sys::path::filename(Plugin).str();
  return Text;
}

void Calendar::date(std::vector<Run> Runs) {
  std::ranges::sort(Runs, {}, [](const Run &Each) { return Each.Part->Began; });
  int64_t NightBegan = Runs.front().Part->Began;
  for (const Run &Each : Runs) {
    if (Each.Part->Began - NightBegan > LatestStartSeconds)
      NightBegan = Each.Part->Began;
    Dates[Each.Part] = localDate(NightBegan);
  }
}

static bool hasProgram(const Sitting &Part, const std::string &Generator, uint64_t Seed) {
  const auto Seeds = Part.Seeds.find(Generator);
  return Seeds != Part.Seeds.end() && Seeds->second.contains(Seed);
}

Error Calendar::count(const Run &Next, ArrayRef<Run> Earlier) {
  // A repeated record keeps its time, so the same seeds at another time are new work.
  const Totals &Own = Next.Part->Sum;
  std::vector<Run> Concurrent;
  copy_if(Earlier, std::back_inserter(Concurrent), [&](const Run &Other) {
    return Other.Part->Sum.FirstTime <= Own.LastTime && Own.FirstTime <= Other.Part->Sum.LastTime;
  });
  const auto IsRepeated = [&](const std::string &Generator, uint64_t Seed) {
    const auto Original = find_if(
        Concurrent, [&](const Run &Other) { return hasProgram(*Other.Part, Generator, Seed); });
    if (Original != Concurrent.end())
      Overlaps.emplace(Next.Store, Original->Store);
    return Original != Concurrent.end();
  };
  uint64_t Repeated = 0;
  if (!Concurrent.empty())
    for (const auto &[Generator, Seeds] : Next.Part->Seeds)
      for (const auto &[First, Last] : Seeds.ranges())
        for (uint64_t Step = 0; Step <= Last - First; ++Step)
          Repeated += IsRepeated(Generator, First + Step);
  if (Repeated == Own.Programs)
    return Error::success();

  Counted.insert(Next.Store);
  Totals &Night = Nights[Dates.at(Next.Part)];
  if (Repeated == 0) {
    Night += Own;
    return Error::success();
  }
  // Only the records tell what a shard has done since it was merged.
  Expected<Campaign> Store = Campaign::read(Next.Store->Folder);
  if (!Store)
    return Store.takeError();
  return Store->forEachRecord([&](const Record &Result) {
    const ProgramId &Program = Result.Program;
    if (hasProgram(*Next.Part, Program.Generator, Program.Seed) &&
        !IsRepeated(Program.Generator, Program.Seed))
      Night.add(Result);
    return Error::success();
  });
}

Expected<Calendar> Calendar::of(ArrayRef<Digest> Campaigns) {
  // A merged campaign comes before its shards.
  SmallVector<const Digest *> Order(make_pointer_range(Campaigns));
  sort(Order, [](const Digest *A, const Digest *B) {
    return std::tie(B->Sum.Programs, A->Folder) < std::tie(A->Sum.Programs, B->Folder);
  });
  std::map<std::string, std::vector<Run>> BySubject;
  for (const Digest *Store : Order)
    for (const Sitting &Part : Store->Sittings)
      BySubject[whatWasTested(*Store)].push_back({Store, &Part});

  Calendar All;
  for (const std::vector<Run> &Runs : make_second_range(BySubject)) {
    All.date(Runs);
    for (const auto &[Index, Next] : enumerate(Runs))
      if (Error Failure = All.count(Next, ArrayRef(Runs).take_front(Index)))
        return Failure;
  }
  return All;
}

std::string Calendar::dateOf(const Digest &Store, int64_t Time) const {
  for (const Sitting &Part : Store.Sittings)
    if (Part.Sum.FirstTime <= Time && Time <= Part.Sum.LastTime)
      return Dates.at(&Part);
  return localDate(Time);
}

} // namespace rmstruct
