//===- Steps.cpp - What the nightly job has recorded of its steps ---------===//

#include "bench/dashboard/Steps.h"

#include "driver/Files.h"
#include "driver/JSON.h"
#include "driver/Tool.h"

#include "llvm/Support/LineIterator.h"
#include "llvm/Support/Path.h"

#include <map>

using namespace llvm;

namespace rmstruct {

static constexpr int64_t StepsFormat = 1;
static constexpr StringLiteral StepOutcomeNames[] = {"off",          "waiting", "running",
                                                     "passed",       "found",   "failed",
                                                     "inconclusive", "broken",  "interrupted"};

StringRef nameOf(StepOutcome Outcome) { return StepOutcomeNames[static_cast<size_t>(Outcome)]; }

static Expected<NightStep> parseStep(StringRef Line, const std::string &Place, StringRef Folder) {
  Expected<json::Value> Value = parseVersioned(Line, Place, StepsFormat);
  if (!Value)
    return Value.takeError();
  NightStep Event;
  std::string Outcome;
  json::Path::Root Root("step");
  json::ObjectMapper Fields(*Value, Root);
  if (!Fields.map("night", Event.Night) || !Fields.map("step", Event.Name) ||
      !Fields.map("outcome", Outcome) || !Fields.map("time", Event.Time))
    return fileError(Place, toString(Root.getError()));
  const auto *Name = find(StepOutcomeNames, Outcome);
  if (Name == std::end(StepOutcomeNames))
    return fileError(Place, "unknown outcome \"" + Outcome + "\"");
  Event.Outcome = static_cast<StepOutcome>(Name - StepOutcomeNames);
  Event.Night = (Folder + "/nights/" + Event.Night).str();
  return Event;
}

static void update(std::vector<NightStep> &Steps, NightStep Event) {
  const auto Same = find_if(Steps, [&](const NightStep &Each) { return Each.Name == Event.Name; });
  NightStep &Slot = Same == Steps.end() ? Steps.emplace_back() : *Same;
  Event.Began = Event.Outcome == StepOutcome::Running ? Event.Time : Slot.Began;
  Slot = std::move(Event);
}

Expected<NightlyJob> readNightlyJob(const std::string &StepsFile) {
  Expected<std::unique_ptr<MemoryBuffer>> File = readFile(StepsFile);
  if (!File)
    return File.takeError();
  NightlyJob Job;
  Job.Folder = sys::path::parent_path(StepsFile);
  std::map<std::string, std::vector<NightStep>> Nights;
  std::map<std::string, NightStep> LastRun;
  std::string LastNight;
  // A damaged line, as a full disk leaves, matters until another night starts.
  std::string Damage;
  for (line_iterator Line(**File); !Line.is_at_end(); ++Line) {
    Expected<NightStep> Event =
        parseStep(*Line, StepsFile + ":" + std::to_string(Line.line_number()), Job.Folder);
    if (!Event) {
      if (Event.errorIsA<NewerFormat>())
        return Event.takeError();
      Damage = toString(Event.takeError());
      continue;
    }
    if (Event->Name == "start")
      Damage.clear();
    if (Event->Name == "campaign" && Event->Outcome == StepOutcome::Running) {
      Job.LastCampaign = Event->Night;
      Job.LastCampaignTime = Event->Time;
    }
    if (Event->Outcome != StepOutcome::Off && Event->Outcome != StepOutcome::Waiting)
      LastRun[Event->Name] = *Event;
    LastNight = Event->Night;
    Job.LastTime = Event->Time;
    update(Nights[LastNight], *Event);
  }
  if (!Damage.empty())
    return createStringError(Damage);
  if (Nights.empty())
    return fileError(StepsFile, "is empty");

  Job.Steps = std::move(Nights[LastNight]);
  for (const NightStep &Each : Job.Steps)
    if (Each.Outcome != StepOutcome::Off)
      LastRun.erase(Each.Name);
  append_range(Job.Earlier, make_second_range(LastRun));
  return Job;
}

} // namespace rmstruct
