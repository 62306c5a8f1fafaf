//===- CompileCommands.h - The flags that a build gives a source file -----===//

#ifndef RMSTRUCT_DRIVER_COMPILECOMMANDS_H
#define RMSTRUCT_DRIVER_COMPILECOMMANDS_H

#include "llvm/Support/Error.h"

#include <string>
#include <vector>

namespace rmstruct {

/// \p Database is a `compile_commands.json` or its folder. As in clang's tools, a file that it does
/// not list is treated like the most similar one. Flags that only say how to make code, what to
/// write or what to warn of are left out, and paths are made absolute.
llvm::Expected<std::vector<std::string>> flagsFromBuild(llvm::StringRef Database,
                                                        llvm::StringRef Source);

} // namespace rmstruct

#endif // RMSTRUCT_DRIVER_COMPILECOMMANDS_H
