//===- Failure.h - One failing program, and the folder that holds it ------===//

#ifndef RMSTRUCT_FUZZ_TRIAGE_FAILURE_H
#define RMSTRUCT_FUZZ_TRIAGE_FAILURE_H

#include "fuzz/generate/Programs.h"
#include "fuzz/triage/Cause.h"
#include "oracle/Executor.h"
#include "oracle/PassRunner.h"

namespace rmstruct {

/// What is under test.
struct Subject {
  std::string Passes = DefaultPipeline.str();
  /// Absolute paths.
  std::vector<std::string> Plugins;
  /// Seconds for the pipeline and for each run.
  double Timeout = 10;
};

/// The contents of finding.json.
struct Failure {
  ProgramId Program;
  Recipe Build;
  /// The file name of the source in the folder; empty if there is none.
  std::string SourceName;
  Subject Tested;
  /// Passes after the subject's without which the fault does not show; may be empty.
  std::string FollowUp;
  std::vector<std::string> Arguments;
  std::vector<std::string> Ignore;

  Cause Why;
  /// The oracle's words on reduced.ll.
  std::string Description;
  bool Reduced = false;
  /// Of reduced.ll, without blank lines and comments.
  uint64_t Lines = 0;
  /// What a reader should know about the triage, such as a reduction that ran out of time.
  std::vector<std::string> Notes;
  std::string Versions;

  std::string pipeline() const {
    return FollowUp.empty() ? Tested.Passes : Tested.Passes + "," + FollowUp;
  }
  /// Only a mismatch needs the program to be run.
  bool runs() const { return Why.Outcome == Verdict::Mismatch; }
};

/// A failure with its files. Those that are empty are not stored.
struct Evidence {
  Failure Info;
  std::string Source;
  std::string ReducedSource;
  std::string Stdin;
  /// Textual IR. Until there has been a reduction, `Reduced` is the original.
  std::string Original;
  std::string Reduced;
  /// What the pipeline makes of `Reduced`, and the transcripts of both.
  std::string Flattened;
  std::string ExpectedOutput;
  std::string ActualOutput;

  RunSetup runSetup() const {
    return {Limits::ofCpu(Info.Tested.Timeout), Info.Arguments, Stdin, {}, Info.Ignore};
  }
};

llvm::json::Value toJSON(const Subject &Tested);
bool fromJSON(const llvm::json::Value &Value, Subject &Tested, llvm::json::Path Path);

inline constexpr int64_t CampaignFormat = 1;

bool isFailureFolder(const llvm::Twine &Folder);
llvm::Expected<Failure> readFailure(const llvm::Twine &Folder);
llvm::Expected<Evidence> readEvidence(const llvm::Twine &Folder);
/// \p Count is the number of programs that show the fault.
llvm::Error writeEvidence(const llvm::Twine &Folder, const Evidence &Case, uint64_t Count = 1);
/// Removes what `writeEvidence` wrote, and the folder unless the user has put more in it.
void removeEvidence(const llvm::Twine &Folder);

/// The lines of \p IR that are neither blank nor comments.
uint64_t countLines(llvm::StringRef IR);

} // namespace rmstruct

#endif // RMSTRUCT_FUZZ_TRIAGE_FAILURE_H
