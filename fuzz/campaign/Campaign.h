//===- Campaign.h - A campaign's folder -----------------------------------===//
//
//   campaign.json     the format, and what `run` was last asked to do
//   results.jsonl     one record for each finished program; the only thing that counts
//   failures/NAME/    written before the record of a failing program
//   findings/ID/      derived from the above, and rebuilt whenever that is needed
//   digest.json       derived too: the sums and the findings, for a reader of many campaigns
//   examples/NAME/    an input for each cause of not judging one
//
// So a run may die at any moment: a program is either recorded, or will be checked again. The
// record of a failure counts only while its folder can be read.
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_FUZZ_CAMPAIGN_CAMPAIGN_H
#define RMSTRUCT_FUZZ_CAMPAIGN_CAMPAIGN_H

#include "fuzz/campaign/Findings.h"
#include "fuzz/campaign/Record.h"

#include <cstdio>

namespace rmstruct {

/// What `run` is asked to do.
struct CampaignPlan {
  Subject Tested;
  /// Generators with commas between them, "all" or "none".
  std::string Generator = "all";
  /// Inclusive.
  uint64_t FirstSeed = 1;
  uint64_t LastSeed = 100;
  std::string Versions;
  /// Of the code under test; may be empty.
  std::string Commit;
  /// Those that the user chose. None means all for the default pipeline, and any other as it is.
  std::vector<std::string> Modes;
  /// The absolute path of a folder of programs, which may be empty, and clang's flags for them.
  std::string CorpusFolder;
  std::vector<std::string> CorpusFlags;

  std::vector<std::string> generators() const;
};

class Campaign {
public:
  static bool existsAt(const llvm::Twine &Folder);

  static std::string journalIn(const std::string &Folder) { return Folder + "/results.jsonl"; }
  static std::string digestIn(const std::string &Folder) { return Folder + "/digest.json"; }
  static llvm::Expected<std::optional<CampaignPlan>> readPlan(const std::string &Folder);

  /// A snapshot, which is safe to take while a run goes on.
  static llvm::Expected<Campaign> read(llvm::StringRef Folder);

  /// Creates the campaign if need be, and keeps every other writer out.
  static llvm::Expected<Campaign> lock(llvm::StringRef Folder);

  const std::string &folder() const { return Folder; }
  std::string failureFolder(const ProgramId &Program) const;
  std::string findingFolder(const Finding &Found) const;

  /// Nothing if the campaign only holds users' files.
  const std::optional<CampaignPlan> &plan() const { return Plan; }
  const Totals &totals() const { return Sum; }
  const std::vector<Sitting> &sittings() const { return Sittings; }
  /// When one of the failures was recorded.
  int64_t timeOf(const Failure &Info) const { return FailureTimes[&Info - Failures.data()]; }
  bool has(const ProgramId &Program) const;
  /// The programs whose record says that they failed, and whose folder is gone or damaged, by name.
  const std::map<std::string, ProgramId> &lost() const { return Lost; }
  /// Why the absence of findings is no evidence; empty if it is.
  std::string whyInconclusive() const { return rmstruct::whyInconclusive(Sum, Lost.size()); }
  /// Valid until the next change.
  std::vector<Finding> findings() const { return groupFailures(Failures); }

  /// Visits each whole line of the journal, in order. A damaged one is skipped.
  llvm::Error forEachRecord(llvm::function_ref<llvm::Error(const Record &)> Visit) const;

  /// Fails if the results so far are those of other passes or plugins.
  llvm::Error setPlan(const CampaignPlan &Next);
  /// Adds \p Result, unless its program is there already. If it failed, its folder must exist.
  llvm::Error append(const Record &Result);
  /// Writes the folder of a failure, and updates the failure if it is recorded already. That keeps
  /// its ID.
  llvm::Error storeFailure(Evidence Case);
  /// Brings findings/ up to date.
  llvm::Error writeFindings();
  /// The same, and from now on each finding keeps its ID, however its failures change. A writer
  /// calls this before it changes one, and when it has finished.
  llvm::Error settleFindings();

  /// Makes \p Path the temporary folder to remove if this writer is killed, and removes the last.
  void adoptScratch(llvm::StringRef Path) const;

private:
  using File = std::unique_ptr<FILE, int (*)(FILE *)>;

  explicit Campaign(llvm::StringRef Folder) : Folder(Folder.rtrim('/')) {}
  std::string journalPath() const { return journalIn(Folder); }
  llvm::Error load();
  void count(const Record &Result);

  std::string Folder;
  std::optional<CampaignPlan> Plan;
  Totals Sum;
  std::map<std::string, SeedSet> Done;
  std::vector<Sitting> Sittings;
  std::vector<Failure> Failures;
  std::vector<int64_t> FailureTimes;
  std::map<std::string, ProgramId> Lost;
  /// What this object last put into each folder of findings/, so as to write it only once.
  std::map<std::string, std::string> Written;
  /// For a writer: open for appending, and locked.
  File Journal = {nullptr, fclose};
};

} // namespace rmstruct

#endif // RMSTRUCT_FUZZ_CAMPAIGN_CAMPAIGN_H
