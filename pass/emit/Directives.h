//===- Directives.h - Write pragmas, with the names of emitted source -----===//
//
// A pragma of a loop or a function holds the source's name of a variable. It is
// written once for each piece of that, or as a comment if those are not certain:
//
//   dependence variable=line inter false   ->   dependence variable=line_red ...
//                                               dependence variable=line_blue ...
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_EMIT_DIRECTIVES_H
#define RMSTRUCT_EMIT_DIRECTIVES_H

#include "emit/Unit.h"
#include "support/Pragmas.h"

namespace rmstruct {

/// \p All are of \p F or of a loop in it, and stand in the source of \p Written, which may be null.
/// The arrays of \p F have their names, and its parameters have \p Parameters.
std::vector<std::string> regionDirectives(Unit &File, llvm::Function &F,
                                          llvm::ArrayRef<std::string> Parameters,
                                          const llvm::DISubprogram *Written, const Pragmas &All);

/// \p Array is null for a number.
std::vector<std::string> variableDirectives(const Unit &File, Pragmas All, llvm::StringRef Name,
                                            const SourceArray *Array);

} // namespace rmstruct

#endif // RMSTRUCT_EMIT_DIRECTIVES_H
