//===- Tool.h - Start-up, errors and exit codes of every tool -------------===//

#ifndef RMSTRUCT_DRIVER_TOOL_H
#define RMSTRUCT_DRIVER_TOOL_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/InitLLVM.h"

#include <string>
#include <vector>

namespace rmstruct {

enum ExitCode : int {
  ExitSuccess = 0,
  /// A fault was found, or `--strict` was not met.
  ExitFinding = 1,
  /// Bad usage or bad input.
  ExitBadInput = 2,
  ExitInconclusive = 3,
};

/// The options that `--help` lists. Those of LLVM itself work, but stay hidden.
llvm::cl::OptionCategory &toolCategory();

struct ToolDescription {
  /// What the tool does, in a line or two.
  llvm::StringRef Overview;
  /// One command a line.
  llvm::StringRef Examples;
  /// Words after `--` belong to the program under test and are not inputs.
  bool TakesProgramArguments = false;
};

/// Create one first in `main`. It parses the command line, and exits after `--help`, `--version`
/// or bad usage. From then on, running out of memory or a failed write to stdout is `ExitBadInput`.
class Tool {
public:
  Tool(int Argc, char **Argv, const ToolDescription &Description);

  llvm::ArrayRef<std::string> programArguments() const { return ProgramArguments; }

private:
  llvm::InitLLVM Init;
  std::vector<std::string> ProgramArguments;
};

/// For example "0.1.0 (LLVM 22.1.0)".
llvm::StringRef versionString();

/// An error that reads "PATH: CAUSE".
llvm::Error fileError(const llvm::Twine &Path, const llvm::Twine &Cause);

/// Prints "TOOL: error: MESSAGE" and returns `ExitBadInput`, for `main` to return in turn.
ExitCode reportError(llvm::Error Failure);
ExitCode reportError(const llvm::Twine &Message);

void reportWarning(const llvm::Twine &Message);

} // namespace rmstruct

#endif // RMSTRUCT_DRIVER_TOOL_H
