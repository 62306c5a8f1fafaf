//===- PipelineText.h - Where rm-struct stands in a textual pipeline ------===//

#ifndef RMSTRUCT_ORACLE_PIPELINE_PIPELINETEXT_H
#define RMSTRUCT_ORACLE_PIPELINE_PIPELINETEXT_H

#include "RmStruct/RmStruct.h"

#include "llvm/ADT/STLFunctionalExtras.h"

#include <optional>

namespace rmstruct {

/// The passes of \p Pipeline that are not nested in another.
std::vector<std::string> elementsOf(llvm::StringRef Pipeline);

/// Whether \p Element is `rm-struct` alone, with or without parameters.
bool isThePass(llvm::StringRef Element);

/// The options of the first `rm-struct`, less those that only a plugin knows; nothing if there is
/// no such pass.
std::optional<Options> modeOf(llvm::StringRef Pipeline);

/// Whether an `rm-struct` has the parameter \p Name, with whatever value.
bool hasParameter(llvm::StringRef Pipeline, llvm::StringRef Name);

/// \p Pipeline with \p Added on each `rm-struct`, in place of the parameters named in \p Dropped.
std::string withParameters(llvm::StringRef Pipeline, llvm::ArrayRef<std::string> Added,
                           llvm::ArrayRef<llvm::StringRef> Dropped = {});

/// \p Pipeline with a pass that does nothing in place of each `rm-struct`.
std::string withoutPass(llvm::StringRef Pipeline);

} // namespace rmstruct

#endif // RMSTRUCT_ORACLE_PIPELINE_PIPELINETEXT_H
