//===- LLVMOptions.h - The options of LLVM itself that are in force -------===//
//
// Every tool takes LLVM's own options, such as `-slp-threshold=-100`, and they change what its
// passes do. So they go to each `opt` and `lli` that it starts, and are a part of a finding.
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_ORACLE_PIPELINE_LLVMOPTIONS_H
#define RMSTRUCT_ORACLE_PIPELINE_LLVMOPTIONS_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

#include <string>
#include <vector>

namespace rmstruct {

/// Notes which words of a command line that has been parsed are options of LLVM.
void noteLLVMOptions(int Argc, char **Argv);

/// Each as `-NAME` or `-NAME=VALUE`.
const std::vector<std::string> &llvmOptions();

/// Puts \p Words in force in this process, in place of the current ones.
llvm::Error setLLVMOptions(const std::vector<std::string> &Words);

} // namespace rmstruct

#endif // RMSTRUCT_ORACLE_PIPELINE_LLVMOPTIONS_H
