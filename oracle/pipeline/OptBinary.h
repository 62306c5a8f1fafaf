//===- OptBinary.h - Run a pipeline in the user's own opt -----------------===//

#ifndef RMSTRUCT_ORACLE_PIPELINE_OPTBINARY_H
#define RMSTRUCT_ORACLE_PIPELINE_OPTBINARY_H

#include "oracle/pipeline/PassRunner.h"

namespace rmstruct {

struct OptBinary {
  /// Absolute.
  std::string Path;
  std::vector<std::string> Plugins;

  /// Fails, with the words of `opt`, unless it knows \p Pipeline.
  llvm::Error parses(llvm::StringRef Pipeline) const;

  /// Replaces the contents of \p M by what \p Pipeline makes of them, unless the result says that
  /// it has failed.
  llvm::Expected<PassResult> run(llvm::Module &M, llvm::StringRef Pipeline) const;

private:
  llvm::Expected<ChildResult> start(llvm::StringRef IR, llvm::StringRef Pipeline) const;
};

} // namespace rmstruct

#endif // RMSTRUCT_ORACLE_PIPELINE_OPTBINARY_H
