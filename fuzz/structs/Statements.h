//===- Statements.h - Random statements, and what their kinds share -------===//

#ifndef RMSTRUCT_FUZZ_STRUCTS_STATEMENTS_H
#define RMSTRUCT_FUZZ_STRUCTS_STATEMENTS_H

#include "Places.h"

#include <span>
#include <string>

namespace rmstruct::structs {

struct StatementKind {
  Feature Needs;
  unsigned Weight;
  /// Returns false, having written nothing, if the scope holds nothing to do it to.
  bool (*Write)(Program &);
};

std::span<const StatementKind> byteStatements();
std::span<const StatementKind> callStatements();
std::span<const StatementKind> libraryStatements();
std::span<const StatementKind> pointerStatements();
std::span<const StatementKind> storageStatements();

void writeStatements(Program &P, unsigned Count);

/// A few statements, and then notes of the variables that end with the innermost block.
void writeBody(Program &P);
void noteLocals(Program &P);

/// Whether a block that runs \p Trips times is affordable here.
bool mayNest(const Program &P, unsigned Trips = 1);

/// Runs \p Write inside an `if`, unless \p Guard is empty.
void underGuard(Program &P, const std::string &Guard, const std::function<void()> &Write);
void guardedLine(Program &P, const std::string &Guard, std::string_view Pattern, Fillers Values);

/// Adds every value that \p Var leads to to the program's checksum.
void noteVariable(Program &P, const Variable &Var);

Variable declareLocal(Program &P, const Type &Ty);

/// Finds a place of type \p Ty, or declares one.
Place needPlace(Program &P, const Type &Ty, Wanted Want);

/// The range of a new counter. It need not start at 0: then every index shifts it back.
Counter anyBounds(Program &P);
std::string anyValueWithin(Program &P, const Counter &Bounds);

/// Fails for the types that must not be touched as bytes.
inline bool isCopyable(const Type &Ty) { return !Ty.HasVolatile; }

/// A member of \p Record that a plain pointer can point to, or null.
const Field *anyAddressableField(Program &P, const Type &Record);

} // namespace rmstruct::structs

#endif // RMSTRUCT_FUZZ_STRUCTS_STATEMENTS_H
