//===- Position.cpp - Spots without run-time values, as a lattice ---------===//

#include "analysis/Position.h"

#include "layout/Cutter.h"

#include <numeric>

using namespace llvm;

namespace rmstruct {
namespace {

/// The indices that the element at \p Depth can have. In its fence a pointer may be at the end.
Interval indexBounds(const Spot &At, unsigned Depth) {
  const Shape *Array = At.Trail[Depth - 1].Node;
  if (Array->IsOpen)
    return Interval::all();
  return {0, Array->count() - (At.Fence == Depth - 1 ? 0 : 1)};
}

Interval innerBounds(const Spot &At) {
  if (At.depth() == 0)
    return Interval::all();
  return {0, At.node()->Size - (At.Fence == At.depth() ? 0 : 1)};
}

bool isElement(const Spot &At, unsigned Depth) { return At.Trail[Depth - 1].Node->isArray(); }

bool grow(Offset &Into, const Offset &Other, Interval Bounds, bool Saturate) {
  if (Into.isConstant() && Other.isConstant() && Into.Constant == Other.Constant)
    return false;
  const Offset Both = hull(Into, Other);
  if (Both.range() == Into.range() && Both.stride() == Into.stride())
    return false;
  Into = Saturate ? Both.within(Bounds) : Both;
  return true;
}

} // namespace

Offset hull(const Offset &Left, const Offset &Right) {
  return Offset::anyOf(
      Left.range().hull(Right.range()),
      std::gcd(std::gcd(Left.stride(), Right.stride()), Left.Constant - Right.Constant),
      Left.Constant);
}

Travel forEachLanding(const Spot &From, const Path &Steps, function_ref<void(const Spot &)> Visit) {
  if (Steps.empty()) {
    Visit(From);
    return {};
  }
  Spot End = From;
  const Travel Done = End.follow(Steps);
  Cutter().enumerate(std::move(End), [&](const Spot &Landed) {
    Spot Position = Landed;
    // A constant in a record leads on into a field.
    Position.narrow(1);
    for (unsigned Depth = 1; Depth <= Position.depth(); ++Depth)
      if (Offset &Index = Position.Trail[Depth].Index; isElement(Position, Depth))
        Index = Offset::anyOf(Index.range().clampedTo(indexBounds(Position, Depth)));
    Position.Inner = Position.Inner.within(Position.Inner.range().clampedTo(innerBounds(Position)));
    Visit(Position);
  });
  return Done;
}

bool join(Spot &Into, const Spot &Other, bool Saturate) {
  bool Grew = grow(Into.Inner, Other.Inner, innerBounds(Into), Saturate);
  for (unsigned Depth = 1; Depth <= Into.depth(); ++Depth)
    if (isElement(Into, Depth)) {
      // Many elements are not yet a reason to think of the end of the array.
      Offset &Index = Into.Trail[Depth].Index;
      const Interval Elements = {0, Into.Trail[Depth - 1].Node->count() - 1};
      const bool IsInside = Elements.contains(Index.range().hull(Other.Trail[Depth].Index.range()));
      Grew |= grow(Index, Other.Trail[Depth].Index, IsInside ? Elements : indexBounds(Into, Depth),
                   Saturate);
    }
  return Grew;
}

unsigned scopeOf(const Spot &Position, Interval Reach, bool Left) {
  Interval Inner = Position.Inner.range();
  unsigned Depth = Position.depth();
  for (; Depth > (Left ? 0 : Position.Fence); --Depth) {
    const Level &Here = Position.Trail[Depth];
    // Outside its fence, the element past the end is whatever follows the array.
    const bool MayBePastEnd = Left && Depth > Position.Fence && !Position.isSolid();
    if (!MayBePastEnd && Interval{0, Here.Node->Size}.contains(Inner + Reach))
      break;
    Inner = Inner + Position.rangeInParent(Depth);
  }
  return Depth;
}

Interval bytesOf(const Spot &Position, Interval Reach, unsigned Scope) {
  const Level &Within = Position.Trail[Scope];
  Interval Bytes = {0, Within.Node->Size};
  if (Within.Node->isRecord())
    Bytes = (Position.rangeAt(Scope) + Reach.hull({0, 1})).clampedTo(Bytes);
  return Bytes + Interval::exactly(Within.Start);
}

} // namespace rmstruct
