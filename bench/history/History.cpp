//===- History.cpp - Benchmark results, one record per commit and machine -===//

#include "bench/history/History.h"

#include "driver/Files.h"
#include "driver/JSON.h"
#include "driver/Tool.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace rmstruct {

static constexpr StringLiteral RecordSuffix = ".bench.json";
static constexpr int64_t HistoryFormat = 1;

std::vector<double> Measurement::ratios() const {
  std::vector<double> Ratios;
  for (const auto [Mine, Theirs] : zip(Ours.Seconds, Reference.Seconds))
    Ratios.push_back(Mine / Theirs);
  return Ratios;
}

json::Object Measurement::phasesAsJSON() const {
  json::Object Phases;
  for (const auto &[Name, Seconds] : PhaseSeconds)
    Phases[Name] = Seconds;
  return Phases;
}

static json::Value toJSON(const Cost &Side) {
  return json::Object{{"seconds", Side.Seconds},
                      {"peak_bytes", Side.PeakBytes},
                      {"instructions", Side.Instructions}};
}

static json::Value toJSON(const Measurement &Result) {
  return json::Object{{"ours", toJSON(Result.Ours)},
                      {"reference", toJSON(Result.Reference)},
                      {"phase_seconds", Result.phasesAsJSON()}};
}

static bool fromJSON(const json::Value &Value, Cost &Side, json::Path Path) {
  json::ObjectMapper Fields(Value, Path);
  if (!Fields || !Fields.map("seconds", Side.Seconds) ||
      !Fields.map("peak_bytes", Side.PeakBytes) || !Fields.map("instructions", Side.Instructions))
    return false;
  if (!Side.Seconds.empty() && *min_element(Side.Seconds) > 0)
    return true;
  Path.field("seconds").report("expected positive times");
  return false;
}

static bool fromJSON(const json::Value &Value, Measurement &Result, json::Path Path) {
  json::ObjectMapper Fields(Value, Path);
  return Fields && Fields.map("ours", Result.Ours) && Fields.map("reference", Result.Reference) &&
         Fields.map("phase_seconds", Result.PhaseSeconds);
}

Expected<BenchRecord> readBenchRecord(StringRef File) {
  Expected<json::Value> Value = readVersioned(File, HistoryFormat);
  if (!Value)
    return Value.takeError();
  BenchRecord Record;
  json::Path::Root Root("record");
  json::ObjectMapper Fields(*Value, Root);
  if (!Fields.map("commit", Record.Commit) || !Fields.map("machine", Record.Machine) ||
      !Fields.map("time", Record.Time) || !Fields.map("benchmarks", Record.Benchmarks) ||
      !Fields.mapOptional("last_time", Record.LastTime) ||
      !Fields.mapOptional("failures", Record.Failures))
    return fileError(File, toString(Root.getError()));
  Record.LastTime = std::max(Record.LastTime, Record.Time);
  return Record;
}

bool isBenchRecord(StringRef Path) { return Path.ends_with(RecordSuffix); }

History toHistory(std::vector<BenchRecord> Unsorted) {
  History All;
  for (BenchRecord &Record : Unsorted)
    All[Record.Machine].push_back(std::move(Record));
  for (std::vector<BenchRecord> &Records : make_second_range(All))
    sort(Records, [](const BenchRecord &A, const BenchRecord &B) {
      return std::tie(A.Time, A.Commit) < std::tie(B.Time, B.Commit);
    });
  return All;
}

Expected<History> readHistory(StringRef Folder) {
  if (!sys::fs::is_directory(Folder))
    return fileError(Folder, "is not a folder");
  std::vector<BenchRecord> Records;
  for (const std::string &Path : entriesOf(Folder))
    if (isBenchRecord(Path))
      if (Error Failure = readBenchRecord(Path).moveInto(Records.emplace_back()))
        return Failure;
  return toHistory(std::move(Records));
}

/// Any text as part of a file name, with no two texts alike.
static std::string escapeName(StringRef Text) {
  std::string Name;
  for (const char Letter : Text)
    Name += isAlnum(Letter) || Letter == '-' ? std::string(1, Letter)
                                             : "%" + toHex(StringRef(&Letter, 1));
  return Name;
}

BenchRecord recordFor(const History &All, const std::string &Machine, const std::string &Commit,
                      int64_t Now) {
  BenchRecord Record = {Commit, Machine, Now, Now, {}, {}};
  if (const auto Known = All.find(Machine); Known != All.end())
    for (const BenchRecord &Old : Known->second) {
      if (Old.Commit == Commit)
        return {Commit, Machine, Old.Time, Now, Old.Benchmarks, Old.Failures};
      // The order must hold within one second, and after the clock was set back.
      Record.Time = std::max(Record.Time, Old.Time + 1);
    }
  return Record;
}

Error writeBenchRecord(StringRef Folder, const BenchRecord &Record) {
  json::Object Failures;
  for (const auto &[Name, Why] : Record.Failures)
    Failures[Name] = toJSONText(Why);
  json::Object Benchmarks;
  for (const auto &[Name, Result] : Record.Benchmarks)
    Benchmarks[Name] = toJSON(Result);
  return writeFileAtomically(Folder + "/" + escapeName(Record.Machine) + "." +
                                 escapeName(Record.Commit) + RecordSuffix,
                             toLine(json::Object{{"format", HistoryFormat},
                                                 {"commit", toJSONText(Record.Commit)},
                                                 {"machine", toJSONText(Record.Machine)},
                                                 {"time", Record.Time},
                                                 {"last_time", Record.LastTime},
                                                 {"failures", std::move(Failures)},
                                                 {"benchmarks", std::move(Benchmarks)}}));
}

} // namespace rmstruct
