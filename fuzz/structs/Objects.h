//===- Objects.h - Where objects live, how they get values, and how those show ===//

#ifndef RMSTRUCT_FUZZ_STRUCTS_OBJECTS_H
#define RMSTRUCT_FUZZ_STRUCTS_OBJECTS_H

#include "fuzz/structs/Values.h"

namespace rmstruct::structs {

void guardedLine(Program &P, const std::string &Guard, std::string_view Pattern, Fillers Values);
/// Runs \p Write inside an `if`, unless \p Guard is empty.
void underGuard(Program &P, const std::string &Guard, const Writer &Write);

/// Calls \p Visit for each element of a span, inside a loop; or else for \p Var itself.
void forEachElement(Program &P, const Variable &Var,
                    const std::function<void(const Place &)> &Visit);
/// Visits each pair of corresponding scalars of two places of one type, inside loops over arrays.
void forEachLeaf(Program &P, const Place &A, const Place &B,
                 const std::function<void(const Place &, const Place &)> &Visit);

/// Gives every part a value, and reads none.
void setAll(Program &P, const Variable &Var);
/// Adds every value that \p Var leads to to the program's checksum.
void noteAll(Program &P, const Variable &Var);
/// Lets \p Var show: in the checksum or, in quiet code, in some place of an outer block.
void observe(Program &P, const Variable &Var);
/// The same for an integer. It is evaluated once and first, so it may have side effects.
void reveal(Program &P, const std::string &Integer);
/// The same for most of the variables that end with the innermost block.
void observeLocals(Program &P);

/// These set the new variable, and bring it into scope.
Variable declareLocal(Program &P, const Type &Ty);
Variable declareLocal(Program &P, const Type &Ty, const std::string &Value);
Variable declareStaticLocal(Program &P, const Type &Ty);
/// \p Prefix has the storage class and qualifiers, each followed by a space.
Variable declareGlobal(Program &P, const Type &Ty, const std::string &Prefix = "static ");
/// An object of a struct with a tail, on the stack or static. Only its members come into scope.
Place declareMembers(Program &P, const Type &Ty);
/// A pointer that later statements may move.
void declareReference(Program &P, const Type &Ty, bool Writable, const std::string &Address);

/// Declares the pointer of the span \p Block, and gives it memory whose elements are set. Returns
/// the statement that frees it, which starts with `free` if `realloc` may take it.
std::string allocate(Program &P, const Variable &Block);

/// Static, on the stack or on the heap; alone, in an array or in a struct.
Place newObject(Program &P, const Type &Ty);
/// These find one, or else make one. Records and spans are writable and addressable.
Place needPlace(Program &P, const Type &Ty, Wanted Want = {});
Place needRecord(Program &P, const TypeFilter &Accepts = isAnyType);
Place needMember(Program &P, const Type &Ty);
Variable needSpan(Program &P, const Type &Element, bool Writable = true);

/// Mostly the type of a record in scope.
const Type &anyRecordAtHand(Program &P, const TypeFilter &Accepts = isAnyType);

/// A `size_t` with the value \p Value, which an analysis may or may not see through.
std::string hidden(Program &P, Filler Value);
/// A `void *` with the value \p Pointer, by way of a call or of memory. It must be used at once.
std::string relayed(Program &P, const std::string &Pointer);

struct Binding {
  std::string Declaration, Value;
};

/// Runs \p Body where the bindings are locals of a block, or the parameters of a new function. So
/// it may use no other local.
void within(Program &P, const std::vector<Binding> &Bindings, const Writer &Body);
/// The same, always in a function.
void inFunction(Program &P, const std::vector<Binding> &Bindings, const Writer &Body);

} // namespace rmstruct::structs

#endif // RMSTRUCT_FUZZ_STRUCTS_OBJECTS_H
