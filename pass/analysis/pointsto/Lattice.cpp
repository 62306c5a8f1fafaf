//===- Lattice.cpp - Locations without run-time values, as a lattice ------===//

#include "analysis/pointsto/Lattice.h"

#include "layout/Cutter.h"

#include <numeric>

using namespace llvm;

namespace rmstruct {
namespace {

/// The indices that the element at \p Depth can have. In its fence a pointer may be at the end.
Interval indexBounds(const Location &At, unsigned Depth) {
  const Shape *Array = At.Trail[Depth - 1].Node;
  if (Array->IsOpen)
    return Interval::all();
  return {0, Array->count() - (At.Fence == Depth - 1 ? 0 : 1)};
}

Interval innerBounds(const Location &At) {
  if (At.depth() == 0)
    return Interval::all();
  return {0, At.node()->Size - (At.Fence == At.depth() ? 0 : 1)};
}

bool isElement(const Location &At, unsigned Depth) { return At.Trail[Depth - 1].Node->isArray(); }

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

Travel forEachLanding(const Location &From, const AccessPath &Steps,
                      function_ref<void(const Location &)> Visit) {
  if (Steps.empty()) {
    Visit(From);
    return {};
  }
  Location End = From;
  const Travel Done = End.follow(Steps);
  Cutter().enumerate(std::move(End), [&](const Location &Landed) {
    Location Where = Landed;
    // A constant in a record leads on into a field.
    Where.narrow(1);
    for (unsigned Depth = 1; Depth <= Where.depth(); ++Depth)
      if (Offset &Index = Where.Trail[Depth].Index; isElement(Where, Depth))
        Index = Index.within(Index.range().clampedTo(indexBounds(Where, Depth)));
    Where.Inner = Where.Inner.within(Where.Inner.range().clampedTo(innerBounds(Where)));
    // The ranges now say all that a fence without a step did.
    Where.Fence = Where.Element ? Where.Fence : 0;
    Visit(Where);
  });
  return Done;
}

bool join(Location &Into, const Location &Other, bool Saturate) {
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

unsigned scopeOf(const Location &Where, Interval Reach, bool Left) {
  Interval Inner = Where.Inner.range();
  unsigned Depth = Where.depth();
  for (; Depth > (Left ? 0 : Where.Fence); --Depth) {
    const Level &Here = Where.Trail[Depth];
    // Outside its fence, the element past the end is whatever follows the array.
    const bool MayBePastEnd = Left && Depth > Where.Fence && !Where.isSolid();
    if (!MayBePastEnd && Interval{0, Here.Node->Size}.contains(Inner + Reach))
      break;
    Inner = Inner + Where.rangeInParent(Depth);
  }
  return Depth;
}

Interval bytesOf(const Location &Where, Interval Reach, unsigned Scope) {
  const Level &Within = Where.Trail[Scope];
  Interval Bytes = {0, Within.Node->Size};
  if (Within.Node->isRecord())
    Bytes = (Where.rangeAt(Scope) + Reach.hull({0, 1})).clampedTo(Bytes);
  return Bytes + Interval::exactly(Within.Start);
}

} // namespace rmstruct
