//===- Records.h - Random types, and the places inside their objects ------===//

#ifndef RMSTRUCT_FUZZ_STRUCTS_FAMILIES_RECORDS_H
#define RMSTRUCT_FUZZ_STRUCTS_FAMILIES_RECORDS_H

#include "fuzz/structs/Text.h"

#include <functional>
#include <optional>
#include <vector>

namespace rmstruct::families {

using structs::append;
using structs::fill;
using structs::Filler;
using structs::Fillers;

class Draft;
struct Type;

struct Member {
  const Type *Ty = nullptr;
  std::string Name{};
  unsigned Bits = 0;      ///< Not zero for a bit-field.
  unsigned Alignment = 0; ///< Not zero if it is over-aligned.
  /// The member of the object `$0`: by its name, through an accessor, or as a base class.
  std::string Path{};
};
using Members = std::vector<Member>;

/// It holds numbers only, so all of an object can be set, copied and printed.
struct Type {
  /// A wrapped number is a class that converts from and to `u64`.
  enum Kinds { Integer, Boolean, Real, Wrapped, Array, Record, Union };

  Kinds Kind = Integer;
  std::string Name{}; ///< Empty for a built-in array.
  unsigned Size = 0;  ///< Exact for plain numbers and in the dense style.
  unsigned Alignment = 1;
  unsigned Bits = 0; ///< Not zero for a number that is narrower than its size.
  const Type *Element = nullptr;
  unsigned Length = 0;
  Members Fields{};
  /// The numbers in it, counting an array as one element.
  unsigned Leaves = 1;
  bool TakesBraces = true;

  bool isNumber() const { return Kind < Array; }
  bool isRecord() const { return Kind >= Record; }
  operator Filler() const { return Name; }
};

/// What the records of one program are like. The numbers are chances in percent.
struct Style {
  /// Integers only and no padding, so that any bytes may be read and written.
  bool Dense = false;
  /// Numbers that most members take in place of the usual ones.
  std::vector<const Type *> Favourites{};
  unsigned BitFields = 0, OverAligned = 0, Annotations = 0;
  /// Accessors, bases, array templates and user-written copies.
  unsigned ClassFeatures = 0;
  /// A first member of an empty class.
  unsigned Tags = 0;
  /// Of a statement that treats records as bytes.
  unsigned Blocks = 0;
};

/// An lvalue.
struct Place {
  std::string Text;
  const Type *Ty = nullptr;
  bool Writable = true, Readable = true;
  bool Addressable = true;
  /// An element of an array of bytes, which a byte step must not leave.
  bool InBytes = false;
  /// The qualifier of its address space, ending in a space.
  std::string Space{};
  /// The element `$1` of this array `$0`.
  std::string Subscript = "$0[$1]";
  /// An expression for the length of this array, if the compiler should not see it.
  std::string Length{};

  operator Filler() const { return Text; }
  std::string address() const;
  /// The same object with the same rights, under another name.
  Place renamed(std::string Name) const;
  Place element(const std::string &Index) const;
  Place member(const Member &Field) const;
  std::vector<Place> members() const;
  /// A pointer to it, as in `const S1 *Name`.
  std::string pointer(const std::string &Name) const;
};
using Scope = std::vector<Place>;

inline Place pointee(const std::string &Pointer, const Type &Ty) {
  return {"(*" + Pointer + ")", &Ty};
}

std::string declaration(const Type &Ty, const std::string &Declarator);

/// Equal numbers and arrays are one object, so types compare by address.
const Type &number(Draft &D, Type Ty);
const Type &integer(Draft &D, unsigned Bytes);
const Type &anyNumber(Draft &D);
const Type &arrayOf(Draft &D, const Type &Element, unsigned Length);
const Type &anyArrayOf(Draft &D, const Type &Element, std::initializer_list<unsigned> Lengths);

/// Two to four, with records nested to \p Depth.
Members anyMembers(Draft &D, unsigned Depth = 1);
/// Puts \p Field somewhere among \p Fields, and returns it with a name.
Member insertAnywhere(Draft &D, Members &Fields, Member Field);
/// Defines a struct. \p Tail is further text for its body, in which `$0` is its name.
const Type &record(Draft &D, Members Fields, const std::string &Tail = "");
const Type &anyRecord(Draft &D, unsigned Depth = 1);
/// Nothing, or an `annotate` attribute.
std::string anyAnnotation(Draft &D);

/// An expression below \p Length.
std::string anyIndex(Draft &D, unsigned Length);
/// One of the places in \p Roots, themselves included, that \p Wanted accepts.
std::optional<Place> anyPart(Draft &D, const Scope &Roots,
                             const std::function<bool(const Place &)> &Wanted);

} // namespace rmstruct::families

#endif // RMSTRUCT_FUZZ_STRUCTS_FAMILIES_RECORDS_H
