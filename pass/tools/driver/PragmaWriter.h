//===- PragmaWriter.h - Put pragmas and the labels of loops into the IR ---===//
//
// A pragma's place in the source says which function and loop it is in, and debug
// info says which IR those and its variable became. `support/Pragmas.h` has the result.
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_DRIVER_PRAGMAWRITER_H
#define RMSTRUCT_DRIVER_PRAGMAWRITER_H

#include "driver/PragmaLines.h"

namespace clang {
class CodeGenerator;
class Sema;
} // namespace clang

namespace rmstruct {

/// \p M is what \p Generator has just made, and no pass has run on it.
void writePragmas(llvm::Module &M, llvm::ArrayRef<PragmaLine> Lines, clang::Sema &Meaning,
                  clang::CodeGenerator &Generator);

} // namespace rmstruct

#endif // RMSTRUCT_DRIVER_PRAGMAWRITER_H
