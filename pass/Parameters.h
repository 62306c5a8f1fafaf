//===- Parameters.h - The options of the pass as text ---------------------===//
//
// One table serves pipelines (`rm-struct<top=F>`) and every tool's flags
// (`--top=F`), so that no option exists in one of them alone.
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_PARAMETERS_H
#define RMSTRUCT_PARAMETERS_H

#include "RmStruct/RmStruct.h"

#include "llvm/Support/Error.h"

namespace rmstruct {

struct Parameter {
  llvm::StringRef Name;
  /// What follows the `=`, such as "NAME=EXTENT"; empty for a switch.
  llvm::StringRef Form;
  llvm::StringRef Help;
  /// Returns whether \p Value has the right form.
  bool (*Read)(Options &Into, llvm::StringRef Value);
  /// The value of each occurrence that it takes to say \p From; none for the default.
  std::vector<std::string> (*Write)(const Options &From);
};

llvm::ArrayRef<Parameter> allParameters();
/// Null if there is none of that name.
const Parameter *findParameter(llvm::StringRef Name);

/// Reads what stands between the angle brackets of `rm-struct<...>`.
llvm::Expected<Options> parseParameters(llvm::StringRef Text);

/// Each option that differs from its default, as `NAME` or `NAME=VALUE`.
std::vector<std::string> parametersOf(const Options &Opts);

/// The pass with \p Opts in a pipeline, such as `rm-struct<top=F;port=p=8>`.
std::string pipelineOf(const Options &Opts);

} // namespace rmstruct

#endif // RMSTRUCT_PARAMETERS_H
