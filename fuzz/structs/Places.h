//===- Places.h - Random access paths -------------------------------------===//

#ifndef RMSTRUCT_FUZZ_STRUCTS_PLACES_H
#define RMSTRUCT_FUZZ_STRUCTS_PLACES_H

#include "Program.h"

#include <climits>
#include <functional>
#include <optional>
#include <string>

namespace rmstruct::structs {

/// What an expression may depend on. No expression has a side effect.
enum class Reads {
  Nothing,  ///< A constant, fit for a static initialiser.
  Counters, ///< No memory, so it means the same before and after a store or a call.
  Memory,   ///< Places whose indices are counters.
  Anything, ///< Places whose indices are read from memory too.
};

/// What may be done to a place.
struct Rights {
  bool Writable = true;
  /// False for bit-fields and inside unions, vectors, and packed or volatile objects, where a plain
  /// pointer would be misaligned or break the aliasing rules.
  bool Addressable = true;
  bool Volatile = false;
  /// It may partly overlap another place of its type.
  bool InOverlay = false;
  unsigned Lifetime = WholeRun;
};

/// An lvalue.
struct Place : Rights {
  const Type *Ty = nullptr;
  std::string Text;
  /// What must hold before it is touched: pointers are not null, tags match. Empty if nothing.
  std::string Guard;
  /// The variable that holds it; empty if it is reached through a pointer.
  std::string Root;
  /// `p` if the text is `(*p)`.
  std::string Pointer;

  std::string address() const { return Pointer.empty() ? "&" + Text : Pointer; }
  /// The qualifier that a pointer to it needs.
  const char *qualifier() const { return Writable ? "" : "const "; }
};

/// Consecutive objects, named by expressions that read no memory.
struct Span {
  Place First;
  std::string Begin, Length;
};

using TypeFilter = std::function<bool(const Type &)>;

struct Wanted {
  TypeFilter Accepts{};
  /// Places with a guard are only found from `Reads::Memory` up.
  Reads Path = Reads::Anything;
  bool Writable = false;
  bool Addressable = false;
  /// Only for a statement with one such access, since two would be unsequenced.
  bool MayBeVolatile = false;
  unsigned MaxLifetime = UINT_MAX;
};

inline TypeFilter is(const Type *Ty) {
  return [Ty](const Type &Other) { return &Other == Ty; };
}

/// The object, the referent or some element that \p Var names.
Place placeOf(Program &P, const Variable &Var, Reads Path = Reads::Counters);
Place memberOf(const Place &Record, const Field &Member);
Place elementOf(const Place &Sequence, const std::string &Index);
Place pointeeOf(const Place &Pointer);

/// A random path from \p From, or from any variable in scope, to a place that fits.
std::optional<Place> findWithin(Program &P, const Place &From, const Wanted &Want);
std::optional<Place> findPlace(Program &P, const Wanted &Want);

/// A span variable or an addressable array. \p Want is about the elements.
std::optional<Span> findSpan(Program &P, const Wanted &Want);

} // namespace rmstruct::structs

#endif // RMSTRUCT_FUZZ_STRUCTS_PLACES_H
