//===- Places.h - Random access paths -------------------------------------===//

#ifndef RMSTRUCT_FUZZ_STRUCTS_PLACES_H
#define RMSTRUCT_FUZZ_STRUCTS_PLACES_H

#include "fuzz/structs/Program.h"

#include <climits>
#include <optional>

namespace rmstruct::structs {

/// What an expression may depend on. No expression has a side effect.
enum class Reads : uint8_t {
  /// A constant, fit for a static initialiser.
  Nothing,
  /// No memory, so it means the same before and after a store or a call.
  Counters,
  /// Places whose indices are counters.
  Memory,
  /// Places whose indices are read from memory too.
  Anything,
};

struct Wanted {
  TypeFilter Accepts = isAnyType;
  /// Places with a guard are only found from `Reads::Memory` up.
  Reads Path = Reads::Counters;
  bool Writable = false;
  bool Addressable = false;
  /// Only for a statement with one such access, since two would be unsequenced.
  bool MayBeVolatile = false;
  unsigned MaxLifetime = UINT_MAX;
};

/// A place that a pointer may be made to, and written through.
inline Wanted target(TypeFilter Accepts) {
  return {.Accepts = std::move(Accepts), .Writable = true, .Addressable = true};
}

/// \p Var itself, or some element of a span.
Place placeOf(Program &P, const Variable &Var, Reads Path = Reads::Counters);
Place memberOf(const Place &Record, const Field &Member);
std::vector<Variable> membersOf(const Place &Record);
/// Of an array or a vector.
Place elementOf(const Place &Sequence, const std::string &Index);
Place elementOfSpan(const Variable &Span, const std::string &Index);
Variable spanOf(const Place &Array);

/// The variables in scope in random order, leaning to the newest.
std::vector<const Variable *> candidates(Program &P);

/// A random path from \p From, or from any variable in scope, to a place that fits.
std::optional<Place> findWithin(Program &P, const Place &From, const Wanted &Want);
std::optional<Place> findPlace(Program &P, const Wanted &Want);
/// A span variable or an addressable array. \p Want is about the elements.
std::optional<Variable> findSpan(Program &P, const Wanted &Want);

/// A member of \p Record that a plain pointer can point to and `offsetof` can name, or null.
const Field *anyAddressableField(Program &P, const Type &Record);

} // namespace rmstruct::structs

#endif // RMSTRUCT_FUZZ_STRUCTS_PLACES_H
