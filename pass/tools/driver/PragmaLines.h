//===- PragmaLines.h - Read the text of each `#pragma HLS` ----------------===//
//
// The lines are only noted. No token of them reaches the parser while it reads the
// program, so no pragma can change what that means.
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_DRIVER_PRAGMALINES_H
#define RMSTRUCT_DRIVER_PRAGMALINES_H

#include "support/Pragmas.h"

#include "clang/Lex/Token.h"

namespace clang {
class Preprocessor;
} // namespace clang

namespace rmstruct {

/// What a kind of pragma applies to.
enum class PragmaTarget : uint8_t {
  Function,
  Loop,
  /// The innermost loop around it, or else its function.
  Region,
  /// The very block that it is in. IR has those only of loops and functions.
  Block,
  Variable,
  /// With `port=return` or no port, the function.
  Port,
};

using Tokens = std::vector<clang::Token>;

/// A pragma with its macros expanded. The rest may differ between the instances of a template.
struct PragmaLine {
  /// Each constant among its options is still text.
  Pragma Written;
  PragmaTarget Target = PragmaTarget::Region;
  clang::SourceLocation At;
  /// Of `#pragma HLS if (CONDITION) ...`.
  Tokens Condition;
  std::vector<std::pair<std::string, Tokens>> Constants;
  /// What its `variable` or `port` lists.
  std::vector<Tokens> Variables;
  /// Why it cannot be used; empty if it can.
  std::string Fault;
};

/// Adds to \p Lines, in the order of the source, each pragma that \p Source comes to.
void notePragmaLines(clang::Preprocessor &Source, std::vector<PragmaLine> &Lines);

std::string spellTokens(llvm::ArrayRef<clang::Token> Text, const clang::Preprocessor &Source);

} // namespace rmstruct

#endif // RMSTRUCT_DRIVER_PRAGMALINES_H
