//===- TypeShapes.h - The shapes that IR types and debug info suggest -----===//
//
// A type only proposes where to cut and what to call the pieces. A poor
// proposal gives poor pieces, never a wrong program.
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_LAYOUT_TYPESHAPES_H
#define RMSTRUCT_LAYOUT_TYPESHAPES_H

#include "layout/Shape.h"

#include "llvm/BinaryFormat/Dwarf.h"
#include "llvm/IR/DebugInfoMetadata.h"

namespace rmstruct {

class TypeShapes {
public:
  /// With \p SharesSpaces, debug info numbers the address spaces as the IR does.
  explicit TypeShapes(ShapeTable &Table, bool SharesSpaces = false)
      : Table(Table), SharesSpaces(SharesSpaces) {}

  /// Null if the type has no fixed size, or is beyond the limits of size and nesting.
  const Shape *of(llvm::Type *Type);
  /// Null also if the description is incomplete.
  const Shape *of(const llvm::DIType *Type);

  /// Notes that \p Source describes \p Type, so that temporaries of that type are cut and named
  /// like the declared variables.
  void pair(llvm::Type *Type, const llvm::DIType *Source);

  /// From now on \p Class has one field, called \p Field, which is not looked into.
  void seal(const llvm::DIType &Class, llvm::StringRef Field);

  /// A new type that has the shape \p Wanted, for a variable that the pass makes.
  llvm::Type *typeFor(const Shape *Wanted);

  ShapeTable &table() const { return Table; }

private:
  const Shape *fromType(llvm::Type *Type);
  const Shape *fromStruct(llvm::StructType *Type);
  const Shape *asArray(llvm::StructType *Type);
  const Shape *fromSource(const llvm::DIType *Type);
  const Shape *fromPointer(const llvm::DIType &Type);
  const Shape *fromBasic(const llvm::DIBasicType &Type);
  const Shape *fromArray(const llvm::DICompositeType &Type);
  const Shape *fromMembers(const llvm::DICompositeType &Type);

  ShapeTable &Table;
  const bool SharesSpaces;
  llvm::DenseMap<const void *, const Shape *> Known;
  unsigned Depth = 0;
};

/// \p Type without typedefs and qualifiers.
const llvm::DIType *stripQualifiers(const llvm::DIType *Type);
/// The same, and without the dimensions of arrays.
const llvm::DIType *stripArrayTypes(const llvm::DIType *Type);
/// What a pointer or reference type refers to, or null.
const llvm::DIType *pointeeOf(const llvm::DIType *Type);
bool pointsToVolatile(const llvm::DIType *Type);
/// Whether \p Type, or the element of that array, has the qualifier \p Tag.
bool hasQualifier(const llvm::DIType *Type, llvm::dwarf::Tag Tag);
/// Whether \p Type is a struct or a class, or an array of them.
bool describesStruct(const llvm::DIType *Type);
/// The same for a number, or an array of numbers.
bool describesNumbers(const llvm::DIType *Type);
/// Whether \p Type is a union or an array of unions, going by the name that clang gave it.
bool isUnion(llvm::Type *Type);

} // namespace rmstruct

#endif // RMSTRUCT_LAYOUT_TYPESHAPES_H
