//===- Record.cpp - What a campaign remembers of each program -------------===//

#include "fuzz/campaign/Record.h"

#include "fuzz/triage/Cause.h"

#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace rmstruct {

std::string Unjudged::name() const { return hashedName(Kind, Cause); }

std::optional<Unjudged> ModuleResult::unjudged() const {
  if (Outcome != Verdict::Inconclusive)
    return std::nullopt;
  if (Excuse == "llvm" || Excuse == "assumption")
    return Unjudged{"excused", Cause.empty() ? Excuse : Excuse + ": " + Cause};
  return Unjudged{Excuse.empty() ? nameOf(Outcome).str() : Excuse, Cause};
}

std::optional<Unjudged> Record::unjudged() const {
  if (SetAside.empty())
    return std::nullopt;
  // Of a sanitizer's message, only the start names the kind of fault.
  const std::string Detail =
      SetAside == "undefined" ? generalise(StringRef(Message).split(':').first.split(" on ").first)
                              : "";
  return Unjudged{"set-aside", Detail.empty() ? SetAside : SetAside + ": " + Detail};
}

static json::Value toJSON(const ModuleResult &Result) {
  return json::Object{{"name", Result.Name},
                      {"verdict", Result.Outcome},
                      {"variables", Result.Statistics},
                      {"mode", Result.Mode},
                      {"options", Result.Options},
                      {"excuse", Result.Excuse},
                      {"top", toJSONText(Result.Top)},
                      {"called", Result.IsTopCalled},
                      {"proofs", toObject(Result.Proofs)},
                      {"cause", toJSONText(Result.Cause)}};
}

static bool fromJSON(const json::Value &Value, ModuleResult &Result, json::Path Path) {
  json::ObjectMapper Fields(Value, Path);
  return Fields && Fields.map("name", Result.Name) && Fields.map("verdict", Result.Outcome) &&
         Fields.map("variables", Result.Statistics) && Fields.mapOptional("mode", Result.Mode) &&
         Fields.mapOptional("options", Result.Options) &&
         Fields.mapOptional("excuse", Result.Excuse) && Fields.mapOptional("cause", Result.Cause) &&
         Fields.mapOptional("top", Result.Top) &&
         Fields.mapOptional("called", Result.IsTopCalled) &&
         Fields.mapOptional("proofs", Result.Proofs);
}

json::Value toJSON(const Record &Result) {
  return json::Object{{"generator", Result.Program.Generator},
                      {"seed", Result.Program.Seed},
                      {"time", Result.Time},
                      {"elapsed", Result.Elapsed},
                      {"proof_seconds", Result.ProofSeconds},
                      {"set_aside", Result.SetAside},
                      {"message", toJSONText(Result.Message)},
                      {"modules", Result.Modules},
                      {"family", toJSONText(Result.Family)},
                      {"has_structs", Result.HasStructs},
                      {"left_out", Result.LeftOut}};
}

static bool fromJSON(const json::Value &Value, Record &Result, json::Path Path) {
  json::ObjectMapper Fields(Value, Path);
  return Fields && Fields.map("generator", Result.Program.Generator) &&
         !StringRef(Result.Program.Generator).contains('/') &&
         Fields.map("seed", Result.Program.Seed) && Fields.map("time", Result.Time) &&
         Fields.map("elapsed", Result.Elapsed) && Fields.map("set_aside", Result.SetAside) &&
         Fields.map("modules", Result.Modules) && Fields.mapOptional("family", Result.Family) &&
         Fields.mapOptional("has_structs", Result.HasStructs) &&
         Fields.mapOptional("left_out", Result.LeftOut) &&
         Fields.mapOptional("message", Result.Message) &&
         Fields.mapOptional("proof_seconds", Result.ProofSeconds);
}

Expected<Record> parseRecord(StringRef Line) { return json::parse<Record>(Line, "record"); }

void Totals::add(const Record &Result) {
  FirstTime = Programs ? std::min(FirstTime, Result.Time) : Result.Time;
  LastTime = std::max(LastTime, Result.Time);
  ++Programs;
  ++Generators[Result.Program.origin().str()];
  if (!Result.Family.empty() && Result.Program.origin() != CorpusOrigin)
    ++Families[Result.Family];
  for (const std::string &Name : Result.LeftOut)
    ++LeftOut[Name];
  Seconds += Result.Elapsed;
  if (!Result.SetAside.empty()) {
    ++SetAside[Result.SetAside];
    ++Causes[*Result.unjudged()];
    return;
  }
  ++Checked;
  WithStructs += Result.HasStructs || any_of(Result.Modules, [](const ModuleResult &M) {
                   return M.Statistics.variables() > 0;
                 });
  Judged += any_of(Result.Modules, [](const ModuleResult &M) {
    return M.Outcome != Verdict::Inconclusive || M.Excuse == "unchanged";
  });
  for (const ModuleResult &M : Result.Modules) {
    ++Modules;
    const bool IsUntried = M.Excuse == "not-run" || M.Excuse == "unchanged";
    ++Verdicts[IsUntried ? M.Excuse : nameOf(M.Outcome).str()];
    if (const std::optional<Unjudged> Why = M.unjudged())
      ++Causes[*Why];
    if (!M.Mode.empty())
      ++Modes[M.Mode];
    for (const std::string &Name : M.Options)
      ++Options[Name];
    if (!M.Excuse.empty() && !IsUntried)
      ++Excuses[M.Excuse];
    if (!M.Top.empty())
      Kernels[is_contained(M.Options, "hardware") ? "hardware" : "kernels"].add(M);
    addTally(Proofs, M.Proofs);
    Statistics += M.Statistics;
    StatisticsByRecipe[M.Name] += M.Statistics;
  }
}

std::string whyInconclusive(const Totals &Sum, uint64_t Lost) {
  if (Lost > 0)
    return formatv("failures whose folder is gone or damaged: {0}; the `run` or `reduce` that "
                   "found them checks them again",
                   Lost);
  if (Sum.Judged == 0)
    return "no program could be judged";
  if (2 * Sum.Judged < Sum.Programs)
    return formatv("only {0} of {1} programs could be judged", Sum.Judged, Sum.Programs);
  const bool ChangedAny = any_of(make_first_range(Sum.Verdicts), [](StringRef Name) {
    return !is_contained({"unchanged", "not-run", "inconclusive"}, Name);
  });
  return ChangedAny ? "" : "the pipeline changed nothing";
}

bool SeedSet::contains(uint64_t Seed) const {
  auto After = LastByFirst.upper_bound(Seed);
  return After != LastByFirst.begin() && Seed <= std::prev(After)->second;
}

void SeedSet::insert(uint64_t Seed) {
  if (contains(Seed))
    return;
  uint64_t Last = Seed;
  auto After = LastByFirst.upper_bound(Seed);
  if (After != LastByFirst.end() && After->first == Seed + 1) {
    Last = After->second;
    After = LastByFirst.erase(After);
  }
  if (After != LastByFirst.begin() && std::prev(After)->second + 1 == Seed)
    std::prev(After)->second = Last;
  else
    LastByFirst[Seed] = Last;
}

} // namespace rmstruct
