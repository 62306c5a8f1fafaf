//===- Failure.h - One failing program, and the folder that holds it ------===//

#ifndef RMSTRUCT_FUZZ_TRIAGE_FAILURE_H
#define RMSTRUCT_FUZZ_TRIAGE_FAILURE_H

#include "fuzz/generate/Programs.h"
#include "fuzz/triage/Cause.h"
#include "oracle/Trial.h"

namespace rmstruct {

/// What is under test.
struct Subject {
  std::string Passes = DefaultPipeline.str();
  /// Absolute paths.
  std::vector<std::string> Plugins;
  /// Seconds for the pipeline and for each run.
  double Timeout = 10;
  /// The pipeline is not meant to remove structs.
  bool AnyPass = false;
  /// The absolute path of the `opt` that runs the pipeline; empty to run it in this process.
  std::string Opt = {};
  /// See `llvmOptions`.
  std::vector<std::string> LLVMOptions = {};
  /// A user's command that takes the place of the pipeline and the oracle; may be empty.
  std::vector<std::string> Test = {};
};

/// One of `AllModes`; or "any-pass", or "other" for a pipeline without `rm-struct`.
llvm::StringRef modeName(const Subject &Tested, bool LinksAfterwards);

/// The passes between a module and its fault, as in a `Trial`.
struct PassChain {
  std::string Passes;
  std::string After = DefaultAfter.str();
  bool AnyPass = false;
};

/// The culprit of a module that the code generator gets wrong, and the pipeline that it needs.
inline constexpr llvm::StringLiteral CodeGenerator = "codegen";
inline constexpr llvm::StringLiteral NoPasses = "no-op-module";

enum class Reduction : uint8_t { None, CutShort, Finished };

/// The contents of finding.json.
struct Failure {
  ProgramId Program;
  std::string Family;
  Recipe Build;
  /// The file name of the source in the folder; empty if there is none.
  std::string SourceName;
  /// For original.ll, with the parameters that the program was given.
  Subject Tested;
  /// The bench is linked to the pipeline's output, and is not in original.ll.
  bool LinksAfterwards = false;
  /// For reduced.ll.
  PassChain Shortest;
  /// The check that shows the fault; none if the pipeline fails or leaves a struct.
  std::optional<Check> Failed;
  /// The fewest that it takes.
  CheckSet Checks;
  std::vector<std::string> Arguments;
  std::vector<std::string> Ignore;

  /// Its `Size` is not kept up; see `cause`.
  Cause Why;
  /// That of the finding which this failure has stood for; otherwise empty. Once given, it stays.
  std::string Id;
  /// The culprit is a pass of LLVM that goes wrong on a sound output of the pipeline, or is its
  /// code generator.
  bool FaultOfLLVM = false;
  /// `opt` and `lli` alone have been seen to show the fault.
  bool NeedsOnlyLLVM = false;
  /// The oracle's words on reduced.ll.
  std::string Description;
  /// Code has gone, and not only debug info or attributes.
  bool Reduced = false;
  Reduction Effort = Reduction::None;
  /// Of reduced.ll, without blank lines and comments.
  uint64_t Lines = 0;
  /// What a reader should know about the triage, such as a reduction that ran out of time.
  std::vector<std::string> Notes;
  std::string Versions;
  /// Of the code under test; may be empty.
  std::string Commit;

  bool runs() const { return Checks.has(Check::Behaviour); }
  /// The constructs say what the fault needs, and not merely what the program has.
  bool showsCause() const { return Reduced || Effort == Reduction::Finished; }
  Cause cause() const;
  /// For a failure that stands alone.
  std::string id() const { return Id.empty() ? cause().id() : Id; }

  llvm::StringRef mode() const { return modeName(Tested, LinksAfterwards); }
  /// With the passes of the optimiser, if the fault needs them.
  std::string shortestPipeline() const;
  std::string culpritText() const;
  /// To follow the number of lines, as in ", cut short"; nothing after a whole reduction.
  llvm::StringRef reductionText() const;
};

/// A failure with its files. Those that are empty are not stored.
struct Evidence {
  Failure Info;
  std::string Source;
  std::string BenchSource;
  std::string ReducedSource;
  std::string Stdin;
  /// Textual IR. Until there has been a reduction, `Reduced` is the original. Each has a bench only
  /// if that is linked afterwards.
  std::string Original;
  std::string Bench;
  std::string Reduced;
  std::string ReducedBench;
  /// What the pipeline makes of `Reduced`, and the transcripts of both.
  std::string Flattened;
  std::string ExpectedOutput;
  std::string ActualOutput;

  RunSetup runSetup() const {
    return {Limits::ofCpu(Info.Tested.Timeout), Info.Arguments, Stdin, {}, Info.Ignore};
  }
  /// Each has only the checks that show the fault.
  Trial originalTrial() const;
  Trial reducedTrial() const;
};

llvm::json::Value toJSON(const Subject &Tested);
bool fromJSON(const llvm::json::Value &Value, Subject &Tested, llvm::json::Path Path);

inline constexpr int64_t CampaignFormat = 1;

bool isFailureFolder(const llvm::Twine &Folder);
/// Fails too if one of the two modules is missing.
llvm::Expected<Failure> readFailure(const llvm::Twine &Folder);
llvm::Expected<Evidence> readEvidence(const llvm::Twine &Folder);
/// Writes only the sources, modules and transcripts of \p Case, into a folder that exists.
llvm::Error writeFilesOf(const llvm::Twine &Folder, const Evidence &Case);
/// \p Count is the number of programs that show the fault.
llvm::Error writeEvidence(const llvm::Twine &Folder, const Evidence &Case, uint64_t Count = 1);
/// Removes what `writeEvidence` wrote, and the folder unless the user has put more in it.
void removeEvidence(const llvm::Twine &Folder);

/// The lines of \p IR that are neither blank nor comments.
uint64_t countLines(llvm::StringRef IR);

} // namespace rmstruct

#endif // RMSTRUCT_FUZZ_TRIAGE_FAILURE_H
