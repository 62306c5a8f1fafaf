//===- Cutter.h - Cut byte ranges against the leaves of a shape -----------===//
//
// The plan and the rewrite run the same cutter. Without a builder it only
// reports which leaves a range touches and whether the cut is affordable; with
// one it also emits the divisions, branches and loops that the cut needs. So
// the rewrite cannot meet a case that the plan has not seen.
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_LAYOUT_CUTTER_H
#define RMSTRUCT_LAYOUT_CUTTER_H

#include "layout/Location.h"

#include "llvm/IR/IRBuilder.h"

namespace rmstruct {

/// Consecutive bytes of one piece.
struct Span {
  unsigned Leaf;
  Offset Start;
};

class Cutter {
public:
  using LocationCallback = llvm::function_ref<void(const Location &)>;
  /// A part in one leaf, its offset in the whole range, and its size.
  using PartCallback = llvm::function_ref<void(const Location &, const Offset &, int64_t)>;
  using SpanCallback = llvm::function_ref<void(const Span &, const Offset &Length)>;
  using CopyCallback = llvm::function_ref<void(const Span &To, const Span &From, const Offset &)>;

  /// A pointer with at most this many possible offsets in a record is followed to each of them.
  static constexpr int64_t MaxEnumerated = 16;
  /// How many places one access may choose between at run time.
  static constexpr unsigned MaxBranches = 96;

  Cutter() = default;
  Cutter(llvm::IRBuilderBase &Builder, llvm::IntegerType *IndexType)
      : Builder(&Builder), IndexType(IndexType) {}

  /// Calls \p Body for each place that \p Width bytes at \p At can have. In each, the range is
  /// within a leaf or starts at a known offset of a record or of an element.
  void resolve(Location At, int64_t Width, LocationCallback Body);
  /// Where `resolve` would find \p Width bytes at \p At in one leaf without a choice, that place.
  std::optional<Span> soleSpan(Location At, int64_t Width);
  /// Calls \p Body for each of a few offsets that the pointer \p At can have in a record.
  void enumerate(Location At, LocationCallback Body);
  /// Calls \p Body for each leaf in a resolved range. With \p Loop, it sees the elements of an
  /// array once and not one by one.
  void cut(const Location &At, int64_t Width, bool Loop, PartCallback Body);
  /// Any range is one span in each piece, because pieces keep the order of their elements.
  void spans(Location At, const Offset &Length, SpanCallback Body);
  /// Pairs the spans of two ranges. If they \p MayOverlap, only a copy that each piece can do by
  /// itself will do.
  void copy(Location To, Location From, const Offset &Length, bool MayOverlap, CopyCallback Body);

  /// Runs \p Body for the first case whose \p Test holds, or else for the last.
  void choose(unsigned Cases, llvm::function_ref<llvm::Value *(unsigned)> Test,
              llvm::function_ref<void(unsigned)> Body);
  /// The quotient rounded down, and the remainder.
  std::pair<Offset, Offset> divide(const Offset &Dividend, int64_t Divisor);
  /// Null without a builder.
  llvm::Value *evaluate(const Offset &Sum);

  llvm::IRBuilderBase *builder() const { return Builder; }

  /// The cut needs too many cases, or pairs ranges that have nothing in common.
  bool failed() const { return Failed; }
  /// Some place was chosen at run time.
  bool branched() const { return Branched; }
  /// Some range was taken to stay in a node that it is not proven to stay in.
  bool assumed() const { return Assumed; }

private:
  struct Case;

  void descend(Location &&At, int64_t Width, LocationCallback Body);
  void branch(const Location &At, llvm::ArrayRef<Case> Cases, LocationCallback Body);
  void repeat(const Offset &Count, llvm::function_ref<void(const Offset &)> Body);
  void cutFrom(Location &At, int64_t Width, const Offset &Done, bool Loop, PartCallback Body);
  void copyAnchored(const Location &To, const Location &From, const Offset &Length, bool MayOverlap,
                    CopyCallback Body);
  void copyByField(const Location &To, const Location &From, const Location &Guide,
                   const Offset &Length, CopyCallback Body);
  void copyByElement(const Location &To, const Location &From, const Location &Array,
                     const Offset &Length, CopyCallback Body);
  void copyResolved(const Location &To, const Location &From, int64_t Length, CopyCallback Body);
  void copyInParts(const Location &To, const Location &From, const Offset &Skip, int64_t Length,
                   CopyCallback Body);
  bool copyAlike(const Location &To, const Location &From, const Offset &Length, CopyCallback Body);
  void spansOfNode(const Location &At, const Offset &Length, SpanCallback Body);
  Offset prefix(const Shape *Node, unsigned Leaf, const Offset &Bytes);
  Offset clamp(const Offset &Sum, int64_t Max);
  Offset subtract(const Offset &Left, const Offset &Right);
  /// Returns \p Length without the values that would leave the node that \p At ends in.
  Offset anchor(Location &At, const Offset &Length);
  bool spend();

  llvm::IRBuilderBase *Builder = nullptr;
  llvm::IntegerType *IndexType = nullptr;
  unsigned Spent = 0;
  unsigned Branches = 0;
  bool Failed = false;
  bool Branched = false;
  bool Assumed = false;
};

} // namespace rmstruct

#endif // RMSTRUCT_LAYOUT_CUTTER_H
