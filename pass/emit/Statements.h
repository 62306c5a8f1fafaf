//===- Statements.h - The body of a function as a tree, and as text -------===//

#ifndef RMSTRUCT_EMIT_STATEMENTS_H
#define RMSTRUCT_EMIT_STATEMENTS_H

#include "emit/Expr.h"
#include "emit/Locals.h"

namespace rmstruct {

/// A pragma, or the definition of the array that it names. They come before the statements of a
/// body.
struct PreambleLine {
  std::string Text;
  std::string Defines = {};
};
using PreambleLines = std::vector<PreambleLine>;

struct Statement;
using Statements = std::vector<Statement>;

struct Statement {
  enum class Kind : uint8_t { Plain, Jump, If, Loop };

  Kind Is = Kind::Plain;
  /// Without the semicolon. Of a loop, the condition.
  std::string Text = {};
  /// The variable that `Text` assigns; of a loop, that which `Start` does.
  std::optional<unsigned> Assigns = {};
  Condition Test = {};
  Statements Body = {}, Else = {};

  /// The first and the last part of a `for`.
  std::string Start = {}, Step = {};
  std::string Label = {}, Comment = {};
  PreambleLines Preamble = {};

  bool operator==(const Statement &Other) const { return Is == Other.Is && Text == Other.Text; }
};

/// What begins the definition of \p Name. A compiler warns of a variable that is not among \p Read,
/// but it may be part of the design.
std::string unusedMark(llvm::StringRef Name, const llvm::StringSet<> &Read);

/// Adds `if`, without an `else` where one branch ends in a jump.
void addBranch(Statements &Into, Condition Test, Statements Then, Statements Else);
/// Moves what starts, ends and counts each loop into the parentheses of its `for`.
void tidy(Statements &All);

/// Declares each variable in the narrowest scope that has all its uses, and names it. \p Names
/// has those of the parameters.
void printBody(llvm::raw_ostream &OS, const PreambleLines &Preamble, const Statements &Body,
               const Locals &Vars, std::vector<std::string> Names, Unit &File);

/// Breaks \p Text at spaces into lines of 100 columns.
void printWrapped(llvm::raw_ostream &OS, unsigned Depth, llvm::StringRef Text);

} // namespace rmstruct

#endif // RMSTRUCT_EMIT_STATEMENTS_H
