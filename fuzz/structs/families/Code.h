//===- Code.h - The objects and statements that all families share --------===//

#ifndef RMSTRUCT_FUZZ_STRUCTS_FAMILIES_CODE_H
#define RMSTRUCT_FUZZ_STRUCTS_FAMILIES_CODE_H

#include "fuzz/structs/families/Draft.h"

namespace rmstruct::families {

/// A `u64` computed from what is readable in \p Places.
std::string anyValue(Draft &D, const Scope &Places);
std::string anyCondition(Draft &D, const Scope &Places = {});
/// The statement that gives the number at \p To the `u64` \p Value.
std::string assignment(const Place &To, const std::string &Value);

/// Sets every number in \p At.
void setAll(Draft &D, const Place &At);
/// Adds every number in \p At to the checksum.
void noteAll(Draft &D, const Place &At);
/// Writes \p Count statements that compute, copy, branch, loop and call helpers on \p Places.
void stir(Draft &D, const Scope &Places, unsigned Count = 1);
/// Writes one that treats a part of them as bytes, unless it returns false.
bool useBlock(Draft &D, const Scope &Places);

/// Variables in which every number is set.
Place newLocal(Draft &D, const Type &Ty);
Place newGlobal(Draft &D, const Type &Ty, const std::string &Prefix = "static ");
/// A \p Ty in static, stack or heap memory, alone or inside something larger. It is for the
/// outermost block of an entry function, which prints it.
Place anyObject(Draft &D, const Type &Ty);

/// Defines a function that runs \p Body, then prints and releases its objects.
void defineEntry(Draft &D, const std::string &Head, const Writer &Body);
void defineMain(Draft &D, const Writer &Body);

/// The `size_t` \p Value, mostly by a way that hides it from the compiler.
std::string hidden(Draft &D, const std::string &Value);
/// \p Pointer as a `void *`, perhaps after a trip through memory or a call.
std::string relayed(Draft &D, const std::string &Pointer);
/// Writes \p Body here or in a new function. It sees each declaration with its value, and `k`.
void withValues(Draft &D, const std::vector<std::pair<std::string, std::string>> &Values,
                const Writer &Body);

} // namespace rmstruct::families

#endif // RMSTRUCT_FUZZ_STRUCTS_FAMILIES_CODE_H
