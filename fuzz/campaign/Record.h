//===- Record.h - What a campaign remembers of each program ---------------===//

#ifndef RMSTRUCT_FUZZ_CAMPAIGN_RECORD_H
#define RMSTRUCT_FUZZ_CAMPAIGN_RECORD_H

#include "fuzz/campaign/KernelCounts.h"
#include "fuzz/generate/Programs.h"
#include "oracle/Verdict.h"

namespace rmstruct {

/// Why a module or a whole program says nothing for or against the pipeline.
struct Unjudged {
  /// "not-run", "unchanged", "refused", "stopped", "excused", "inconclusive" or "set-aside".
  std::string Kind;
  std::string Cause;

  /// As in "set-aside-3fa2c1".
  std::string name() const;
  auto operator<=>(const Unjudged &) const = default;
};

struct ModuleResult {
  /// That of the recipe.
  std::string Name;
  Verdict Outcome = Verdict::Match;
  SplitStatistics Statistics;
  /// See `modeName`. Empty in older records.
  std::string Mode = {};
  /// The names of the other parameters that the pass was given.
  std::vector<std::string> Options = {};
  /// The name of the `Excuse` of an inconclusive module, and its cause; each may be empty.
  std::string Excuse = {};
  std::string Cause = {};
  /// The top function, if any, and whether the program calls it.
  std::string Top = {};
  bool IsTopCalled = false;
  /// As in `ProofReport::Functions`; empty if no proof was tried.
  Tally Proofs = {};

  /// Nothing for a match or a finding.
  std::optional<Unjudged> unjudged() const;
};

/// One line of results.jsonl.
struct Record {
  ProgramId Program;
  /// When it was written, in seconds since 1970.
  int64_t Time = 0;
  /// Wall seconds since the run's previous record, so that these add up whatever the jobs.
  double Elapsed = 0;
  /// Why the program is unfit to judge the pass; otherwise empty.
  std::string SetAside;
  /// A finding ends the list.
  std::vector<ModuleResult> Modules;
  std::string Family = {};
  /// The program has a struct, whether or not the pipeline got as far as to report it.
  bool HasStructs = false;
  /// The names of parameters that were drawn and that the pass refused.
  std::vector<std::string> LeftOut = {};
  /// One line on why it is set aside.
  std::string Message = {};
  /// The wall time of its proofs.
  double ProofSeconds = 0;

  /// Nothing unless it is set aside.
  std::optional<Unjudged> unjudged() const;
  bool failed() const { return !Modules.empty() && isFinding(Modules.back().Outcome); }
};

llvm::json::Value toJSON(const Record &Result);
llvm::Expected<Record> parseRecord(llvm::StringRef Line);

/// A sum of records, whose size does not depend on their number.
struct Totals {
  uint64_t Programs = 0;
  /// Programs that were not set aside, and those of them with a struct variable.
  uint64_t Checked = 0;
  uint64_t WithStructs = 0;
  /// Programs that have a finding, or a module that ran and passed.
  uint64_t Judged = 0;
  uint64_t Modules = 0;
  double Seconds = 0;
  int64_t FirstTime = 0;
  int64_t LastTime = 0;
  Tally Generators;
  Tally SetAside;
  Tally Families;
  Tally LeftOut;
  /// These count modules.
  Tally Verdicts;
  Tally Modes;
  Tally Options;
  Tally Excuses;
  /// This counts functions, as `ModuleResult::Proofs` does.
  Tally Proofs;
  /// Programs that were set aside, and modules of the others.
  std::map<Unjudged, uint64_t> Causes;
  /// Those with a top function, by "kernels" and "hardware".
  std::map<std::string, KernelCounts> Kernels;
  SplitStatistics Statistics;
  std::map<std::string, SplitStatistics> StatisticsByRecipe;

  void add(const Record &Result);
  Totals &operator+=(const Totals &More);
  double modulesPerSecond() const { return Seconds > 0 ? Modules / Seconds : 0; }
};

llvm::json::Value toJSON(const Totals &Sum);
bool fromJSON(const llvm::json::Value &Value, Totals &Sum, llvm::json::Path Path);

/// Why the programs in \p Sum are no evidence that the pipeline is right; empty if they are. \p
/// Lost more have failed, and nothing is left to say how.
std::string whyInconclusive(const Totals &Sum, uint64_t Lost = 0);

/// A set that stores runs of consecutive seeds as their two ends.
class SeedSet {
public:
  bool contains(uint64_t Seed) const;
  void insert(uint64_t Seed);
  size_t runs() const { return LastByFirst.size(); }
  const std::map<uint64_t, uint64_t> &ranges() const { return LastByFirst; }

private:
  friend bool fromJSON(const llvm::json::Value &Value, SeedSet &Seeds, llvm::json::Path Path);

  std::map<uint64_t, uint64_t> LastByFirst;
};

llvm::json::Value toJSON(const SeedSet &Seeds);
bool fromJSON(const llvm::json::Value &Value, SeedSet &Seeds, llvm::json::Path Path);

/// Records without a pause of hours between them, within a day: the work of one night.
struct Sitting {
  int64_t Began = 0;
  Totals Sum = {};
  /// By generator.
  std::map<std::string, SeedSet> Seeds = {};
};

} // namespace rmstruct

#endif // RMSTRUCT_FUZZ_CAMPAIGN_RECORD_H
