//===- Statements.h - Random statements, and what their kinds share -------===//

#ifndef RMSTRUCT_FUZZ_STRUCTS_STATEMENTS_H
#define RMSTRUCT_FUZZ_STRUCTS_STATEMENTS_H

#include "fuzz/structs/Objects.h"

#include <span>

namespace rmstruct::structs {

struct StatementKind {
  Feature Needs;
  unsigned Weight;
  /// Returns false if the scope holds nothing to do it to.
  bool (*Write)(Program &);
  /// About how often the statements inside it run; 0 if it has none.
  unsigned Trips = 0;
};

using StatementKinds = std::span<const StatementKind>;

/// These alone occur in pure functions.
StatementKinds basicStatements();
StatementKinds addressStatements();
StatementKinds attributeStatements();
StatementKinds byteStatements();
StatementKinds callStatements();
StatementKinds classStatements();
StatementKinds designStatements();
StatementKinds edgeStatements();
StatementKinds exceptionStatements();
StatementKinds formatStatements();
StatementKinds heapStatements();
StatementKinds libraryStatements();
StatementKinds loopStatements();
StatementKinds pointerStatements();
StatementKinds streamStatements();
StatementKinds threadStatements();
StatementKinds virtualCallStatements();

void writeStatement(Program &P);
/// A statement of the outermost block, which may have others inside. If \p IsFavoured, it is one
/// of a feature that the policy favours, if any fits.
void writeTopStatement(Program &P, bool IsFavoured);
/// A few statements, after which the variables that end with the innermost block show.
void writeBody(Program &P);

/// Assigns to a number in \p Var, or lets it show if it is constant.
void change(Program &P, const Variable &Var);
/// A block that changes one of \p Subjects, and goes on with any statements that see them.
void workOn(Program &P, const std::vector<Variable> &Subjects);

/// The range of a new counter. It need not start at 0: then every index shifts it back.
Counter anyBounds(Program &P);
std::string anyValueWithin(Program &P, const Counter &Bounds);

/// Leads a pointer over some elements of \p Whole.
void walk(Program &P, const Variable &Whole);
/// Replaces the global `operator new`, or some of its forms.
void replaceGlobalNew(Program &P);
/// Makes a list or a ring of the nodes in \p Pool, which lasts the whole run.
void linkPool(Program &P, const Variable &Pool);
std::string containerOf(const std::string &Inner, const Type &Record, const Field &Member);

} // namespace rmstruct::structs

#endif // RMSTRUCT_FUZZ_STRUCTS_STATEMENTS_H
