//===- SourceNames.h - What the source called things ----------------------===//

#ifndef RMSTRUCT_SUPPORT_SOURCENAMES_H
#define RMSTRUCT_SUPPORT_SOURCENAMES_H

#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Function.h"
#include "llvm/Support/Error.h"

#include <string>
#include <vector>

namespace rmstruct {

/// The name of \p F without mangling, scope or parameters.
std::string sourceNameOf(const llvm::Function &F);

/// The functions with a body that \p Name fits best. It is a symbol, or a name of the source with
/// as much of its scope, template arguments and parameter types as is needed: `Block::run(int)`.
std::vector<llvm::Function *> findFunctions(llvm::Module &M, llvm::StringRef Name);

/// \p Symbol without the mangling of C++, and then also without the suffix that a copy has.
std::string readableNameOf(llvm::StringRef Symbol);

/// The function \p Symbol for a message: without parameters, nested template arguments or the
/// suffix that a copy has.
std::string briefNameOf(llvm::StringRef Symbol);

/// Whether clang has made up \p Name, which may be that of a piece.
bool isTemporary(llvm::StringRef Name);

/// Whether \p Path is a header of the system, or of a vendor's integers and streams.
bool isLibraryFile(llvm::StringRef Path);

struct SourceParameter {
  std::string Name;
  /// Null unless debug info ties a variable to the parameter.
  const llvm::DIType *Type = nullptr;
};

/// The parameter of the source that \p Param is, or is a part of.
SourceParameter sourceParameterOf(llvm::Argument &Param);

/// The type that \p F returns in the source, or null.
const llvm::DIType *resultTypeOf(const llvm::Function &F);

/// Whether \p Expression says no more than which address space a variable is in.
bool isWholeVariable(const llvm::DIExpression &Expression);

/// Whether the C run time calls \p Symbol as `main`, which WebAssembly gives other names.
bool isMain(const llvm::GlobalValue &Symbol);

/// The variable of the source that is exactly the global or stack slot \p Storage, or null.
const llvm::DIVariable *sourceVariableOf(llvm::Value &Storage);

/// The error for an \p Option that names no \p What.
llvm::Error noMatch(const llvm::Twine &Option, const llvm::Twine &What,
                    std::vector<std::string> Candidates);

} // namespace rmstruct

#endif // RMSTRUCT_SUPPORT_SOURCENAMES_H
