//===- Programs.h - Find the programs that the tools run ------------------===//

#ifndef RMSTRUCT_DRIVER_PROGRAMS_H
#define RMSTRUCT_DRIVER_PROGRAMS_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <string>

namespace rmstruct {

/// The path of `clang`, `lli`, `opt` or another tool of the LLVM that this was built with. The
/// environment variable `RMSTRUCT_LLVM_BIN` names another folder. The error names the package.
llvm::Expected<std::string> findLLVMTool(llvm::StringRef Name);

/// The path of \p Name on `PATH`. The error says to install the Debian package \p Package.
llvm::Expected<std::string> findProgram(llvm::StringRef Name, llvm::StringRef Package);

/// The absolute path of the running executable.
std::string executablePath();

/// \p Relative, such as "bin/rm-struct-check" or "lib/RmStruct.so", in the build tree or the
/// installed prefix that holds the running executable, wherever that has been moved.
std::string pathInPrefix(llvm::StringRef Relative);

} // namespace rmstruct

#endif // RMSTRUCT_DRIVER_PROGRAMS_H
