//===- PragmaScope.h - What the names in a pragma mean --------------------===//
//
// When the code has been generated, clang's parser is shown the names that were
// visible at a pragma, in one instance of its function, and reads its expressions.
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_DRIVER_PRAGMASCOPE_H
#define RMSTRUCT_DRIVER_PRAGMASCOPE_H

#include "clang/Basic/SourceLocation.h"
#include "llvm/ADT/SmallVector.h"

namespace clang {
class Expr;
class FunctionDecl;
class NamedDecl;
class Sema;
class SourceManager;
class Stmt;
class Token;
} // namespace clang

namespace rmstruct {

/// Whether \p At lies inside \p Range, which may be invalid.
bool encloses(clang::SourceRange Range, clang::SourceLocation At,
              const clang::SourceManager &Sources);

/// Whether \p S is a loop that can repeat, unlike `do ... while (0)`.
bool isLoop(const clang::Stmt &S, const clang::FunctionDecl &In);

/// The branch of \p S that a constant condition rules out, or null.
const clang::Stmt *deadBranchOf(const clang::Stmt &S, const clang::FunctionDecl &In);

/// A place in the body of a function.
class PragmaScope {
public:
  PragmaScope(clang::Sema &Meaning, const clang::FunctionDecl &Function, clang::SourceLocation At);

  /// False in a branch that is ruled out, and in a lambda or a class inside the function.
  bool isReached() const { return IsReached; }
  /// The innermost around the place, or null.
  const clang::Stmt *loop() const { return Loop; }
  /// Whether it is in a branch or a block that is less than the body of that loop or the function.
  bool isInPart() const { return IsInPart; }
  /// Null unless all of \p Text is a valid expression there. Clang's parser must still exist.
  const clang::Expr *parse(llvm::ArrayRef<clang::Token> Text) const;

private:
  void enter(const clang::FunctionDecl &Owner, clang::SourceLocation At);
  clang::NamedDecl *findLocal(const clang::Token &Name) const;

  clang::Sema &Meaning;
  const clang::FunctionDecl &Function;
  const clang::Stmt *Loop = nullptr;
  bool IsReached = true;
  bool IsInPart = false;
  /// A later one hides an earlier one.
  llvm::SmallVector<clang::NamedDecl *, 16> Visible;
  /// A pragma may come before the declaration of its variable.
  llvm::SmallVector<clang::NamedDecl *, 16> Following;
};

} // namespace rmstruct

#endif // RMSTRUCT_DRIVER_PRAGMASCOPE_H
