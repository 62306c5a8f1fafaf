//===- FunctionWriter.h - Write one function, with its arrays and pragmas -===//

#ifndef RMSTRUCT_EMIT_FUNCTIONWRITER_H
#define RMSTRUCT_EMIT_FUNCTIONWRITER_H

#include "emit/Statements.h"

namespace rmstruct {

/// The result, the name and the parameters of \p F, which have \p Names if there are any.
std::string signatureOf(Unit &File, llvm::Function &F, llvm::ArrayRef<std::string> Names = {});

/// Of a slot or a global, with its initial value.
PreambleLine definitionOf(Unit &File, llvm::Value &Storage);

/// What cannot be written becomes an obstacle of \p File.
void writeFunction(llvm::raw_ostream &OS, Unit &File, llvm::Function &F);

} // namespace rmstruct

#endif // RMSTRUCT_EMIT_FUNCTIONWRITER_H
