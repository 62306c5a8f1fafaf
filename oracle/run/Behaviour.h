//===- Behaviour.h - What a program did, and how two runs differ ----------===//

#ifndef RMSTRUCT_ORACLE_RUN_BEHAVIOUR_H
#define RMSTRUCT_ORACLE_RUN_BEHAVIOUR_H

#include "oracle/Verdict.h"

#include <map>
#include <optional>

namespace rmstruct {

/// What a check that was compiled into a program has seen.
struct Observation {
  Check By;
  std::string Text;
};

struct Behaviour : ChildResult {
  /// What the run left in its folder, by relative path. A folder's path ends in a slash.
  std::map<std::string, std::string> Files;
  /// Why the module could not be started, such as an undefined symbol; otherwise empty.
  std::string LoadError;
  /// These are not compared.
  std::vector<Observation> Observations = {};

  /// The program ran to an end of its own, with whatever status.
  bool finished() const { return End == Ending::Exited && LoadError.empty(); }
  std::string describeEnding() const;

  /// Reads \p Folder into `Files`. More than \p MaxBytes in all counts as a flood.
  void collectFiles(llvm::StringRef Folder, uint64_t MaxBytes);
  /// Drops the lines that match one of the valid regular expressions \p Patterns.
  void dropLines(llvm::ArrayRef<std::string> Patterns);
  /// Everything that is compared, as one text for a reader.
  std::string transcript() const;
};

/// Fails unless each of the `--ignore` \p Patterns is fit for `Behaviour::dropLines`.
llvm::Error validateIgnored(llvm::ArrayRef<std::string> Patterns);

struct Difference {
  /// "status", "stdout", "stderr" or "file".
  std::string Channel;
  std::string File;
  /// Counts from 1; zero where the difference is not within a text.
  uint64_t Line = 0;
  /// Short, printable excerpts of the two sides.
  std::string Expected;
  std::string Actual;

  /// As in "stdout, line 3".
  std::string place() const;
};

std::optional<Difference> firstDifference(const Behaviour &Expected, const Behaviour &Actual);

} // namespace rmstruct

#endif // RMSTRUCT_ORACLE_RUN_BEHAVIOUR_H
