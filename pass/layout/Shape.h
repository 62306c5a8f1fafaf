//===- Shape.h - A variable as a tree of fields and arrays ----------------===//
//
// Each leaf of a shape becomes one piece. A leaf is plain memory: a scalar, an
// array of scalars, a union, a bit-field unit, padding, or fields that were
// merged. Any access that stays inside one needs no understanding.
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_LAYOUT_SHAPE_H
#define RMSTRUCT_LAYOUT_SHAPE_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/IR/DataLayout.h"
#include "llvm/IR/Type.h"

#include <deque>
#include <map>
#include <string>
#include <vector>

namespace rmstruct {

struct Shape;

struct Field {
  int64_t Offset;
  const Shape *Type;
  /// Empty for a base class or an anonymous member.
  std::string Name;
  unsigned FirstLeaf = 0;
};

/// A leaf as seen from one of its ancestors.
struct Leaf {
  const Shape *Node;
  /// The offset of its first instance.
  int64_t Start;
  /// Such as ".corner.x".
  std::string Path;
  /// The dimensions of the arrays above it, outermost first; an open one is left out.
  llvm::SmallVector<uint64_t, 2> Dimensions;

  /// The type of the piece: all dimensions over the leaf's type, or else over \p Element where
  /// the leaf has pointers.
  llvm::Type *pieceType(llvm::Type *Element = nullptr) const;
};

struct Shape {
  enum class Kind : uint8_t { Leaf, Record, Array };

  static constexpr unsigned MaxLeaves = 8192;

  Kind Form = Kind::Leaf;
  /// For an open array, the size of one step.
  int64_t Size = 0;
  /// Stops counting a little above `MaxLeaves`.
  unsigned NumLeaves = 1;
  /// Equal for shapes whose pieces are interchangeable, whatever their names and nesting.
  unsigned Layout = 0;
  bool HasPointers = false;
  /// Every leaf is padding. Only a hint: padding that is observed gets its piece.
  bool IsPadding = false;
  /// Leaf: the padding is an array of bytes in an IR type, as a member would be.
  bool MayBeMember = false;

  /// Leaf: it is declared as an array of scalars. A union may have such a `Type` too.
  bool IsPlainArray = false;
  /// Leaf: a type that occupies exactly `Size` bytes.
  llvm::Type *Type = nullptr;
  llvm::Align Alignment;
  /// Leaf or array: the path to it, if it stands for a struct with one field.
  std::string Suffix;

  /// Record: they cover every byte, in order.
  std::vector<Field> Fields;
  /// Record: the last member may be indexed beyond its declared size.
  bool IsOpenEnded = false;
  /// Record: its last member as declared, which may have no size and so be no field.
  Field Trailing = {0, nullptr, ""};
  /// Record: the last field is an array that goes on to the end of the largest heap block.
  bool IsLengthened = false;

  /// Array: a record. The elements of all dimensions are numbered in one sequence. A leaf that
  /// stands for an array of no elements has theirs.
  const Shape *Element = nullptr;
  llvm::SmallVector<uint64_t, 2> Dimensions;
  /// Array: there is one more dimension on the outside, without bounds.
  bool IsOpen = false;

  bool isLeaf() const { return Form == Kind::Leaf; }
  bool isRecord() const { return Form == Kind::Record; }
  bool isArray() const { return Form == Kind::Array; }
  /// A struct of one field is a leaf, and a union is none.
  bool isStruct() const { return !isLeaf() || !Suffix.empty(); }
  int64_t count() const { return Size / Element->Size; }
  /// The element of an array; anything else is its own unit.
  const Shape *unit() const { return isArray() ? Element : this; }
  /// The field that holds byte \p At of a record.
  const Field &fieldAt(int64_t At) const;
  const Field &fieldWithLeaf(unsigned Index) const;
  llvm::ArrayRef<Leaf> leaves() const;
  /// Whether \p Whole has each of its fields, other than padding, in the same place. So it is with
  /// a base class, in whose padding a derived class may have fields.
  bool isPrefixOf(const Shape &Whole) const;

private:
  friend class ShapeTable;

  mutable std::vector<Leaf> Leaves;
};

/// Makes and owns shapes.
class ShapeTable {
public:
  ShapeTable(llvm::LLVMContext &Context, const llvm::DataLayout &DL) : Context(Context), DL(DL) {}

  const Shape *scalar(llvm::Type *Type);
  /// Bytes without structure, as the widest integers that tile them.
  const Shape *opaque(int64_t Size);
  const Shape *padding(int64_t Size, llvm::StringRef Suffix = "");
  Field likelyPadding(int64_t Offset, int64_t Size);
  /// Fills the gaps with padding, and makes one field of any that overlap.
  const Shape *record(std::vector<Field> Fields, int64_t Size, bool IsOpenEnded = false);
  const Shape *array(uint64_t Count, const Shape *Element, bool IsPlain = false);
  /// A struct that only wraps an array, as a record again, so that its array is a member.
  const Shape *enclosed(const Shape *Whole);
  /// \p Header with its trailing array as long as it can be; null if it ends in no array.
  const Shape *lengthened(const Shape *Header);
  /// Any number of \p Step in a row: what a pointer can walk over.
  const Shape *open(const Shape *Step);
  /// \p Root with the bytes [\p From, \p To) in one leaf. A range within the first element of an
  /// array stands for that range of every element.
  const Shape *merge(const Shape *Root, int64_t From, int64_t To);

  const llvm::DataLayout &dataLayout() const { return DL; }
  llvm::LLVMContext &context() const { return Context; }

private:
  Shape leaf(llvm::Type *Type) const;
  const Shape *mergeAnew(const Shape *Root, int64_t From, int64_t To);
  const Shape *withSuffix(const Shape *Original, std::string Suffix);
  const Shape *withoutTail(const Shape *Whole, int64_t Size);
  std::vector<Field> separate(std::vector<Field> Fields);
  const Shape *intern(Shape Made);

  llvm::LLVMContext &Context;
  const llvm::DataLayout &DL;
  std::deque<Shape> Shapes;
  std::map<std::vector<int64_t>, unsigned> Layouts;
  llvm::DenseMap<llvm::Type *, const Shape *> Scalars;
  llvm::DenseMap<const Shape *, const Shape *> Opened;
  /// Like variables that are merged alike keep one shape.
  llvm::DenseMap<std::tuple<const Shape *, int64_t, int64_t>, const Shape *> Merges;
};

/// \p Size bytes as one integer, or an array of the widest integers up to \p MaxWord bytes that
/// tile them.
llvm::Type *wordsType(llvm::LLVMContext &Context, uint64_t Size, uint64_t MaxWord = 8);

/// The integer array that a variable of type \p Whole is packed into.
llvm::Type *packedType(llvm::Type *Whole, const llvm::DataLayout &DL);

} // namespace rmstruct

#endif // RMSTRUCT_LAYOUT_SHAPE_H
