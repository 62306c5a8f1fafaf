//===- Types.h - The random types of one program --------------------------===//
//
// Every type has a valid value whose bytes are all zero, so a global needs no initialiser.
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_FUZZ_STRUCTS_TYPES_H
#define RMSTRUCT_FUZZ_STRUCTS_TYPES_H

#include <cstdint>
#include <deque>
#include <functional>
#include <string>
#include <vector>

namespace rmstruct::structs {

class Program;
struct Type;

struct Field {
  enum Kinds : uint8_t {
    Member,
    Base,
    /// It is reached through a method that returns a reference.
    Accessor,
    /// In an overlay: the second member of a struct that has padding before it.
    BehindPadding,
  };

  const Type *Ty = nullptr;
  /// Not zero for a bit-field.
  unsigned Bits = 0;
  /// Not zero if it asks for more than its type.
  unsigned Alignment = 0;
  bool Volatile = false;
  Kinds Kind = Member;
  std::string Name = {};
};

using Members = std::vector<Field>;

struct Type {
  enum Kinds : uint8_t {
    Integer,
    Boolean,
    /// Without `InexactFloats` its values stay small, so converting one to an integer is defined.
    Real,
    /// A class that stands for an integer, as `ap_int` does.
    Wrapped,
    Vector,
    /// With a name, it is a class like `std::array`.
    Array,
    Struct,
    /// A union of equally large members, any of which may be read at any time.
    Overlay,
    /// A tag and a union of any members, of which only the tagged one is touched.
    Variant,
    /// Null, or the address of a writable object that lasts as long as the program.
    Pointer,
    /// Null, or one of the names of a function.
    Callback,
  };

  Kinds Kind = Integer;
  std::string Name = {};
  /// Of a vector, array or pointer.
  const Type *Element = nullptr;
  unsigned Length = 0;
  Members Fields = {};
  bool Packed = false;
  /// It starts with a member of an empty class.
  bool HasTag = false;
  /// It has a constructor, and so takes no list of values.
  bool HasConstructor = false;

  /// The size if no bit is padding, an address or a NaN, so that the bytes may be read; else 0.
  unsigned DenseSize = 0;
  /// Exact for dense and over-aligned types.
  unsigned Alignment = 1;
  /// Any bytes are a valid value, so that they may be written.
  bool TakesAnyBytes = false;
  /// It may be copied and cleared as bytes, and `offsetof` finds its parts.
  bool HasPlainBytes = true;
  /// C could have declared it.
  bool IsTrivial = true;
  bool HasVolatile = false;
  bool HasAddresses = false;
  /// The scalars in it, counting an array as one element and as all of them.
  unsigned Leaves = 1, Scalars = 1;

  bool isNumber() const { return Kind <= Wrapped; }
  /// An integer of 1, 2, 4 or 8 whole bytes.
  bool isWord() const { return Kind == Integer && DenseSize; }
  bool isRecord() const { return Kind == Struct || Kind == Overlay || Kind == Variant; }
  bool isAddress() const { return Kind == Pointer || Kind == Callback; }
  bool isPlainArray() const { return Kind == Array && Name.empty(); }
  bool isDense() const { return DenseSize && HasPlainBytes; }
  /// It may live in memory from `malloc`.
  bool isPlainData() const { return IsTrivial && HasPlainBytes && Alignment <= 16; }
  bool isSelfContained() const { return !HasAddresses && !HasVolatile; }
  std::string spelling() const;
};

using TypeFilter = std::function<bool(const Type &)>;
inline bool isAnyType(const Type &) { return true; }
inline TypeFilter is(const Type &Ty) {
  return [&Ty](const Type &Other) { return &Other == &Ty; };
}

/// Equal types are one object, so they compare by address.
struct TypeTable {
  std::deque<Type> All;
  std::vector<const Type *> Integers, Reals, Numbers, Narrow, Vectors, Callbacks;
  /// Those that any statement may make and copy objects of.
  std::vector<const Type *> Records;
  /// The structs that point to their own kind.
  std::vector<const Type *> Nodes;
};

/// C's spelling of \p Declarator as a \p Ty. The qualifier ends in a space.
std::string declaration(const Type &Ty, const std::string &Declarator,
                        const std::string &Qualifier = "");

void drawScalarTypes(Program &P);
/// The scalar of that name.
const Type &scalar(const Program &P, std::string_view Name);
/// Signed or unsigned.
const Type &integer(Program &P, unsigned Bytes);
const Type &anyNumberType(Program &P);
const Type &arrayOf(Program &P, const Type &Element, unsigned Length);
/// An array inside a class template.
const Type &rowOf(Program &P, const Type &Element, unsigned Length);
const Type &anyArrayOf(Program &P, const Type &Element);
const Type &pointerTo(Program &P, const Type &Pointee);

void drawRecordTypes(Program &P);
/// An old or a new one. \p Accepts must hold for a dense struct of integers.
const Type &anyRecord(Program &P, const TypeFilter &Accepts = isAnyType);
/// A type that can be passed and returned.
const Type &anyValueType(Program &P);
/// Mostly a record or an array of records.
const Type &anyVariableType(Program &P);

/// \p Accepts must hold for integers.
Members anyMembers(Program &P, const TypeFilter &Accepts = &Type::isPlainData);
/// Returns \p New with its name.
Field insertAnywhere(Program &P, Members &Fields, Field New);
/// Defines a struct. \p Tail is further text in its body, in which `$0` is its name. Statements
/// know nothing of a tail, so they must get the members of such a struct and never the whole.
const Type &record(Program &P, Members Fields, const std::string &Tail = "");

/// Nothing, or an attribute that starts with a space.
std::string anyAnnotation(Program &P);

} // namespace rmstruct::structs

#endif // RMSTRUCT_FUZZ_STRUCTS_TYPES_H
