//===- Outputs.h - Refuse output files that would destroy something -------===//

#ifndef RMSTRUCT_DRIVER_OUTPUTS_H
#define RMSTRUCT_DRIVER_OUTPUTS_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

#include <string>

namespace rmstruct {

struct OutputFile {
  /// The option that asks for it, such as "--report".
  llvm::StringRef Flag;
  /// Empty if it was not asked for; "-" is stdout.
  std::string Path;
  /// A module may replace the IR that it was made from.
  bool IsModule = false;
  /// Source may replace a file that begins so, unless that is an input.
  llvm::StringRef OwnMark = {};
};

/// Call this before any work. It fails if two of \p Outputs are one file, or if one is among
/// \p Inputs or is any existing source file or header, by whatever link or spelling.
llvm::Error checkOutputs(llvm::ArrayRef<std::string> Inputs, llvm::ArrayRef<OutputFile> Outputs);

} // namespace rmstruct

#endif // RMSTRUCT_DRIVER_OUTPUTS_H
