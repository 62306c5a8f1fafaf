//===- Commands.h - The subcommands of rm-struct-campaign -----------------===//
//
// Each prints its own results, and returns the exit code or the reason for exit code 2.
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_FUZZ_COMMANDS_COMMANDS_H
#define RMSTRUCT_FUZZ_COMMANDS_COMMANDS_H

#include "driver/Tool.h"
#include "fuzz/campaign/Known.h"
#include "fuzz/campaign/Supervisor.h"

namespace rmstruct {

/// The parts of a subject that the command line gives, to replace stored or default ones.
struct SubjectChanges {
  std::optional<std::string> Passes;
  std::optional<std::vector<std::string>> Plugins;
  std::optional<double> Timeout;
  std::optional<bool> AnyPass;
  std::optional<std::string> Opt;
  /// Each replaces those of its name.
  std::vector<std::string> LLVMOptions;
  std::optional<std::vector<std::string>> Test;

  Subject appliedTo(const Subject &Old) const;
};

/// How a command shows its results.
struct Presentation {
  KnownFindings Known;
  bool AsJSON = false;
  /// Files to write; each may be empty.
  std::string JUnit;
  std::string Markdown;
};

/// Prints the status of \p Store, and writes the files that \p Show asks for.
llvm::Error showStatus(const Campaign &Store, const Presentation &Show);

struct RunRequest {
  std::string Folder;
  SubjectChanges Tested;
  std::optional<std::string> Generator;
  std::optional<std::pair<uint64_t, uint64_t>> Seeds;
  std::optional<std::vector<std::string>> Modes;
  std::optional<std::string> CorpusFolder;
  std::optional<std::vector<std::string>> CorpusFlags;
  std::optional<std::string> Commit;
  RunOptions Options;
  Presentation Show;
};

inline constexpr uint64_t MaxSeed = UINT32_MAX;

/// Gives \p Store the plan of \p Request, once everything that the plan needs is known to be there.
llvm::Expected<std::pair<Checker, Agenda>> adoptPlan(Campaign &Store, const RunRequest &Request);

llvm::Expected<ExitCode> runMain(const RunRequest &Request);

/// A folder that `submit` filled stands for its shards. Without \p Shards that is \p Folder itself.
llvm::Expected<ExitCode> mergeMain(llvm::StringRef Folder, llvm::ArrayRef<std::string> Shards,
                                   const Presentation &Show);

struct SubmitRequest {
  unsigned Shards = 1;
  std::vector<std::string> SbatchFlags;
  bool Wait = false;
  bool DryRun = false;
  /// Slurm's `MaxArraySize`.
  unsigned MaxArraySize = 1001;
};

llvm::Expected<ExitCode> submitMain(const RunRequest &Run, const SubmitRequest &Request);

struct ReduceRequest {
  /// Source or IR files to link; or one folder, of a finding or of a campaign.
  std::vector<std::string> Inputs;
  CompileOptions Compile;
  /// The campaign that takes the finding of a file.
  std::string Folder;
  SubjectChanges Tested;
  std::vector<std::string> Arguments;
  std::vector<std::string> Ignore;
  std::string StdinFile;
  ReductionBudget Budget;
  std::optional<std::string> Commit;
};

llvm::Expected<ExitCode> reduceMain(const ReduceRequest &Request);

/// Each of \p Folders is a campaign or a finding. \p Records keeps the result in each campaign.
llvm::Expected<ExitCode> replayMain(llvm::ArrayRef<std::string> Folders,
                                    const SubjectChanges &Tested, const Presentation &Show,
                                    bool Records);

/// Whether \p SourceFile shows the fault of the finding in \p Folder: the test for C-Vise.
llvm::Expected<ExitCode> replaySourceMain(llvm::StringRef Folder, llvm::StringRef SourceFile,
                                          const SubjectChanges &Tested);

/// Lists the findings of \p Folder that no finding of \p Earlier explains, unless that is fixed.
llvm::Expected<ExitCode> compareMain(llvm::StringRef Folder, llvm::ArrayRef<std::string> Earlier,
                                     const Presentation &Show);

/// Writes a lit test of the finding in \p Folder. \p Output is a file or a folder, or is empty.
llvm::Expected<ExitCode> promoteMain(llvm::StringRef Folder, llvm::StringRef Output,
                                     const SubjectChanges &Tested);

struct BisectRequest {
  std::string Finding;
  std::string Repository;
  std::string Good;
  std::string Bad;
  /// A shell command, and the plugins that it makes, relative to the checkout. May be empty.
  std::string Build;
  std::vector<std::string> Plugins;
};

llvm::Expected<ExitCode> bisectMain(const BisectRequest &Request);

} // namespace rmstruct

#endif // RMSTRUCT_FUZZ_COMMANDS_COMMANDS_H
