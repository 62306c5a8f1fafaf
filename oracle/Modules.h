//===- Modules.h - Modules as bytes, which can cross a process boundary ---===//

#ifndef RMSTRUCT_ORACLE_MODULES_H
#define RMSTRUCT_ORACLE_MODULES_H

#include "llvm/Support/Error.h"

#include <memory>
#include <string>

namespace llvm {
class LLVMContext;
class Module;
} // namespace llvm

namespace rmstruct {

/// A module with named metadata of this name is never executed. A fuzzer marks with it the
/// mutants that might do anything.
inline constexpr llvm::StringLiteral NeverRunMarker = "rmstruct.never_run";

/// A module may name the pipeline that it is meant for, as the fuzzer's inputs do. Empty if not.
std::string storedPipeline(const llvm::Module &M);
void storePipeline(llvm::Module &M, llvm::StringRef Pipeline);

std::string toBitcode(const llvm::Module &M);
std::string toText(const llvm::Module &M, bool KeepUseOrder = false);

/// Reads and verifies bitcode or textual IR.
llvm::Expected<std::unique_ptr<llvm::Module>> parseModule(llvm::StringRef IR,
                                                          llvm::LLVMContext &Context);

/// The verifier's complaints, or nothing.
std::string verifierErrors(const llvm::Module &M);

bool definesMain(const llvm::Module &M);

/// Why \p M is not a program for this machine, or nothing.
std::string whyNotRunnable(const llvm::Module &M);

} // namespace rmstruct

#endif // RMSTRUCT_ORACLE_MODULES_H
