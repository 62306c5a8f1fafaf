//===- Location.h - Where in a shape a pointer points ---------------------===//
//
// The analysis and the rewrite move pointers with the same code. The analysis
// leaves out the run-time values and keeps their ranges.
//
// An offset is a range, and a pointer is in a field only if its range is. The
// one exception is C's rule for arrays: a pointer that an array has decayed to
// is behind a fence, and stays there while it moves by whole elements.
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_LAYOUT_LOCATION_H
#define RMSTRUCT_LAYOUT_LOCATION_H

#include "layout/Offset.h"
#include "layout/Shape.h"

namespace rmstruct {

/// One index of a GEP: what it takes the pointer for, and how it then moves it.
///
///   getelementptr %S, ptr %p, i64 0, i32 1           {.Move = 4, .Whole = sizeof(S)}
///   getelementptr [8 x i32], ptr %p, i64 0, i64 %i   {4 * i, .Unit = 4, .Whole = 32, .Element = 4}
///   getelementptr i32, ptr %p, i64 %i                {4 * i, .Unit = 4}
struct Step {
  Offset Move = 0;
  /// The size of the type that the move counts in; 0 if it is no step from element to element.
  int64_t Unit = 0;
  /// The size of the struct or array that the pointer is taken for, or 0.
  int64_t Whole = 0;
  /// If that is an array that decays here, the size of its element.
  int64_t Element = 0;
  /// The array may be longer than its type says. It decays only where the shape says so too.
  bool IsFlexible = false;
};

using AccessPath = llvm::SmallVector<Step, 1>;

/// What following a path did.
struct Travel {
  Interval Moved = {};
  /// The bytes, counted from the start, that the array entered on the way holds the pointer to.
  Interval Confined = Interval::all();
  /// The depth of that array; 0 if there is none.
  unsigned ConfinedAt = 0;
  /// The depth of the fence at the start.
  unsigned FirstFence = 0;
  /// The pointer may be outside the fence that it was behind at the start.
  bool Left = false;
  /// The path names an array that the shape does not have.
  bool Mismatched = false;

  /// Forgets what no longer holds once the fence is at \p Depth.
  void noteFence(unsigned Depth) {
    Left |= Depth < FirstFence;
    if (Depth < ConfinedAt) {
      Confined = Interval::all();
      ConfinedAt = 0;
    }
  }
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

/// What may follow the root of a shape in memory.
enum class Beyond : uint8_t {
  Nothing,
  Elements,
  /// Further elements, or more of a trailing array than its type says.
  Tail,
};

/// A trail from the root of a shape to one node, and an offset from the start of that node.
struct Location {
  llvm::SmallVector<Level, 4> Trail;
  /// The depth of the node that the pointer is known to be in or at the end of, whatever its range
  /// says; 0 for the root.
  unsigned Fence = 0;
  /// The size of the elements by which it may step without leaving the fence; 0 if it may not.
  int32_t Element = 0;
  Beyond After = Beyond::Elements;
  /// The fence has held where the range did not prove it.
  bool Assumed = false;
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
  /// Goes up to the fence, and lifts that until \p Length bytes from here are known to be behind
  /// it. Returns whether it had to.
  bool makeRoom(const Offset &Length);

  /// The byte offset in the piece of leaf \p Index at which the node begins.
  Offset baseInPiece(unsigned Index) const;
  /// For a location in a leaf, its byte offset in the piece.
  Offset inPiece() const { return baseInPiece(firstLeaf()) + Inner; }

private:
  bool staysInElement(Interval Bytes) const;
  void liftFence(int64_t Width);
  bool endsRoot() const;
  bool isInLengthenedArray() const;
  bool decay(const Step &S, Travel &Done);
  void move(const Step &S);
};

/// How many bytes of the piece of its leaf \p Index one instance of \p Node takes.
int64_t bytesInPiece(const Shape *Node, unsigned Index);

/// The sum of all moves.
Offset totalOf(const AccessPath &Steps);

} // namespace rmstruct

#endif // RMSTRUCT_LAYOUT_LOCATION_H
