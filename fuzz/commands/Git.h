//===- Git.h - What the commands ask of git -------------------------------===//

#ifndef RMSTRUCT_FUZZ_COMMANDS_GIT_H
#define RMSTRUCT_FUZZ_COMMANDS_GIT_H

#include "fuzz/triage/Failure.h"

namespace rmstruct {

/// What git prints for \p Arguments in \p Folder, without the last newline.
llvm::Expected<std::string> askGit(llvm::StringRef Folder, llvm::ArrayRef<std::string> Arguments);

/// The commit of the checkout that holds the first plugin, or else the one that this tool was built
/// from; empty if there is none.
std::string commitOf(const Subject &Tested);

} // namespace rmstruct

#endif // RMSTRUCT_FUZZ_COMMANDS_GIT_H
