//===- Types.h - The random C types of one program ------------------------===//
//
// Every type has a valid value whose bytes are all zero, so any object may be cleared.
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_FUZZ_STRUCTS_TYPES_H
#define RMSTRUCT_FUZZ_STRUCTS_TYPES_H

#include "Choices.h"

#include <deque>
#include <string>
#include <vector>

namespace rmstruct::structs {

struct Type;

struct Field {
  std::string Name{};
  const Type *Ty = nullptr;
  unsigned Bits = 0; ///< Not zero for a bit-field.
  bool Volatile = false;
  bool OverAligned = false;
};

struct Type {
  enum Kinds {
    Integer,
    Boolean,
    Real, ///< Its values stay small, so converting one to an integer is defined.
    Vector,
    Array,
    Struct,
    Overlay,  ///< A union of equally large members, any of which may be read at any time.
    Variant,  ///< A tag and a union of any members, of which only the tagged one is touched.
    Pointer,  ///< Null, or the address of a writable object that lasts as long as the program.
    Callback, ///< Null, or one of a family of functions.
  };

  Kinds Kind = Integer;
  std::string Name{};
  const Type *Element = nullptr; ///< Of a vector, array or pointer.
  unsigned Length = 0;
  std::vector<Field> Fields{};
  bool Packed = false;

  /// The size if no bit is padding or part of an address, so that the bytes may be read; else 0.
  unsigned DenseSize = 0;
  /// Meaningful for dense types only.
  unsigned Alignment = 1;
  /// Any bytes are a valid value, so that they may be written.
  bool TakesAnyBytes = false;
  bool HasVolatile = false;
  /// The scalars in it, counting an array as one element and as all of them.
  unsigned Leaves = 1, Scalars = 1;

  bool isNumber() const { return Kind == Integer || Kind == Boolean || Kind == Real; }
  bool isRecord() const { return Kind == Struct || Kind == Overlay || Kind == Variant; }
  bool isAddress() const { return Kind == Pointer || Kind == Callback; }
};

/// C's spelling of \p Declarator as a \p Ty. The qualifier ends in a space.
std::string declaration(const Type &Ty, const std::string &Declarator,
                        const std::string &Qualifier = "");

/// Equal types are one object, so they compare by address.
class TypeTable {
public:
  explicit TypeTable(Choices &Choose);

  const Type *arrayOf(const Type *Element, unsigned Length);
  const Type *pointerTo(const Type *Pointee);

  const Type *anyRecord() { return Choose.pick(Records); }
  /// Mostly a record or an array of records.
  const Type *anyVariableType();
  /// A type that can be passed and returned.
  const Type *anyValueType();

  const std::vector<const Type *> &records() const { return Records; }
  /// The structs that point to their own kind.
  const std::vector<const Type *> &nodes() const { return Nodes; }
  const std::vector<const Type *> &callbacks() const { return Callbacks; }

  /// The typedefs, after which a prototype can name any type but a callback.
  std::string forwardDeclarations() const;
  std::string definitions() const;

private:
  Type *add(Type Ty) { return &Storage.emplace_back(std::move(Ty)); }
  const Type *derived(Type Ty);
  Type *addRecord(Type::Kinds Kind);
  void addScalars();
  const Type *integerOfSize(unsigned Bytes);
  unsigned anyLength(const Type &Element);
  const Type *anyPointer();
  const Type *anyMemberType(const std::vector<const Type *> &Palette);
  std::vector<const Type *> anyPalette();
  void defineStruct(Type &Record, bool IsNode);
  const Type *anyDenseType(unsigned Bytes);
  void addOverlay();
  void addVariant();
  void complete(Type &Record);

  Choices &Choose;
  std::deque<Type> Storage;
  std::vector<const Type *> Integers, Reals, Numbers, Vectors, Callbacks, Nodes;
  /// In an order in which they can be defined.
  std::vector<const Type *> Records;
  /// What a pointer may name, defined yet or not.
  std::vector<Type *> Structs;
};

} // namespace rmstruct::structs

#endif // RMSTRUCT_FUZZ_STRUCTS_TYPES_H
