//===- Location.h - Where in a shape a pointer points ---------------------===//
//
// The analysis and the rewrite move pointers with the same code. The analysis
// leaves out the run-time values and keeps their ranges.
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_LAYOUT_LOCATION_H
#define RMSTRUCT_LAYOUT_LOCATION_H

#include "layout/Offset.h"
#include "layout/Shape.h"

namespace rmstruct {

/// A stretch of pointer arithmetic.
struct Step {
  Offset Move = 0;
  /// The size of the array that the pointer then names, or 0.
  int64_t NamedArray = 0;
  /// The size of the struct or block that the pointer is taken for, or 0.
  int64_t NamedRecord = 0;
  /// The move is a negative byte offset, as in `container_of`.
  bool BacksOut = false;
  /// A constant byte offset beside a run-time one, or 0. If that takes off an element's position,
  /// it leads to the start of the array, and the constant counts from there.
  int64_t FromStart = 0;
};

using AccessPath = llvm::SmallVector<Step, 1>;

/// What following a path did.
struct Travel {
  Interval Moved;
  /// The bytes, counted from the start, that the array entered on the way holds the pointer to.
  Interval Confined = Interval::all();
  bool Entered = false;
  /// A constant took the pointer out of the array that it was in at the start.
  bool Left = false;
  /// The path names an array that the shape does not have.
  bool Mismatched = false;

  /// The bytes, counted from the start, that an access of \p Width at the end can touch.
  Interval reach(Interval Width) const {
    return (Moved + Interval{0, Width.Max}).clampedTo(Confined);
  }
};

struct Level {
  const Shape *Node;
  /// The offset in the root, taking the first element of every array.
  int64_t Start;
  unsigned FirstLeaf;
  /// Which element this is, if the parent is an array.
  Offset Index;
};

/// A trail from the root of a shape to one node, and an offset from the start of that node.
struct Location {
  llvm::SmallVector<Level, 4> Trail;
  /// The depth of the array member that C's rules hold the pointer to; 0 for the root.
  unsigned Fence = 0;
  /// A constant may have taken the pointer out of its fence. That is taken not to have happened,
  /// so its offset is not to be trusted once a later use shows that it has.
  bool MayHaveLeft = false;
  Offset Inner;

  Location() = default;
  explicit Location(const Shape *Root, Offset Inner = 0) : Inner(std::move(Inner)) {
    Trail.push_back({Root, 0, 0, 0});
  }

  unsigned depth() const { return Trail.size() - 1; }
  const Shape *node() const { return Trail.back().Node; }
  int64_t start() const { return Trail.back().Start; }
  unsigned firstLeaf() const { return Trail.back().FirstLeaf; }

  /// Whether \p Width bytes from here lie in the node for certain.
  bool fits(int64_t Width) const;
  /// Whether the byte here belongs to the node; a pointer one past an array's end is not solid.
  bool isSolid() const;

  /// The offsets that the node at \p Depth can have in the one above it.
  Interval rangeInParent(unsigned Depth) const;
  /// The offsets that this location can have in the node at \p Depth.
  Interval rangeAt(unsigned Depth) const;

  void enterField(const Field &F);
  void enterElement(Offset Index, Offset Rest);
  /// Goes down for as long as \p Width bytes from here lie in one child for certain.
  void narrow(int64_t Width);
  /// Goes up to \p Depth, which may lift the fence.
  void widenTo(unsigned Depth);
  /// This location, moved by \p Bytes within its node and narrowed to \p Width.
  Location part(const Offset &Bytes, int64_t Width) const;

  /// Follows \p Steps, and ends at the fence.
  Travel follow(const AccessPath &Steps);
  /// Lifts the fence if \p Width bytes from here cannot be inside it. Returns whether it did.
  bool makeRoom(int64_t Width);

  /// The byte offset in the piece of leaf \p Index at which the node begins.
  Offset baseInPiece(unsigned Index) const;
  /// For a location in a leaf, its byte offset in the piece.
  Offset inPiece() const { return baseInPiece(firstLeaf()) + Inner; }
};

/// How many bytes of the piece of its leaf \p Index one instance of \p Node takes.
int64_t bytesInPiece(const Shape *Node, unsigned Index);

/// The sum of all moves.
Offset totalOf(const AccessPath &Steps);

} // namespace rmstruct

#endif // RMSTRUCT_LAYOUT_LOCATION_H
