//===- Location.cpp - Where in a shape a pointer points -------------------===//

#include "layout/Location.h"

#include "support/Types.h"

using namespace llvm;

namespace rmstruct {
namespace {

bool holdsBytes(const Shape *Node) {
  return Node->isLeaf() && stripArrays(Node->Type)->isIntegerTy(8);
}

/// Whether \p S makes no sense at \p From in \p Member: it is `container_of`, or takes the pointer
/// for the enclosing struct, or steps to the same member of another element.
bool outgrows(const Step &S, const Shape *Member, const Offset &From) {
  // Only from a known start does the member's size lead to its end.
  const bool PassesEnd =
      S.Move.isConstant() && S.Move.Constant == Member->Size && !From.isConstant();
  return PassesEnd || (S.BacksOut && !holdsBytes(Member)) || S.FromStart < 0 ||
         (S.FromStart > 0 && S.FromStart >= Member->Size) ||
         std::max({S.NamedRecord, S.Move.stride(), std::abs(S.Move.Constant)}) > Member->Size;
}

} // namespace

int64_t bytesInPiece(const Shape *Node, unsigned Index) {
  const Leaf &Found = Node->leaves()[Index];
  int64_t Bytes = Found.Node->Size;
  for (uint64_t Count : Found.Dimensions)
    Bytes *= static_cast<int64_t>(Count);
  return Bytes;
}

Offset totalOf(const AccessPath &Steps) {
  Offset Total;
  for (const Step &S : Steps)
    Total += S.Move;
  return Total;
}

bool Location::fits(int64_t Width) const {
  return Interval{0, node()->Size - Width}.contains(Inner.range());
}

bool Location::isSolid() const {
  for (unsigned Depth = 1; Depth < Trail.size(); ++Depth) {
    const Shape *Parent = Trail[Depth - 1].Node;
    if (Parent->isArray() && !Parent->IsOpen && Trail[Depth].Index.range().Max >= Parent->count())
      return false;
  }
  return depth() == 0 || fits(1);
}

Interval Location::rangeInParent(unsigned Depth) const {
  const Level &Child = Trail[Depth];
  const Level &Parent = Trail[Depth - 1];
  return Parent.Node->isArray() ? Child.Index.range() * Child.Node->Size
                                : Interval::exactly(Child.Start - Parent.Start);
}

Interval Location::rangeAt(unsigned Depth) const {
  Interval Range = Inner.range();
  for (unsigned Below = depth(); Below > Depth; --Below)
    Range = Range + rangeInParent(Below);
  return Range;
}

void Location::enterField(const Field &F) {
  Inner.Constant -= F.Offset;
  Trail.push_back({F.Type, start() + F.Offset, firstLeaf() + F.FirstLeaf, 0});
}

void Location::enterElement(Offset Index, Offset Rest) {
  Inner = std::move(Rest);
  Trail.push_back({node()->Element, start(), firstLeaf(), std::move(Index)});
}

void Location::narrow(int64_t Width) {
  while (!node()->isLeaf()) {
    if (node()->isArray()) {
      auto [Index, Rest] = Inner.split(node()->Element->Size);
      if (!Interval{0, node()->Element->Size - Width}.contains(Rest.range()))
        return;
      enterElement(std::move(Index), std::move(Rest));
      continue;
    }
    if (!fits(Width))
      return;
    const Interval Range = Inner.range();
    const Field &F = node()->fieldAt(Range.Min);
    if (Range.Max + Width > F.Offset + F.Type->Size)
      return;
    enterField(F);
  }
}

void Location::widenTo(unsigned Depth) {
  while (depth() > Depth) {
    const Level &Child = Trail.back();
    const Level &Parent = Trail[depth() - 1];
    if (!Parent.Node->isArray())
      Inner += Child.Start - Parent.Start;
    else if (!Child.Index.isZero())
      Inner += Child.Index * Child.Node->Size;
    Trail.pop_back();
  }
  if (Fence > Depth) {
    Fence = 0;
    MayHaveLeft = false;
  }
}

Location Location::part(const Offset &Bytes, int64_t Width) const {
  Location Moved = *this;
  Moved.Inner += Bytes;
  Moved.narrow(Width);
  return Moved;
}

bool Location::makeRoom(int64_t Width) {
  widenTo(Fence);
  const Interval Range = Inner.range();
  if (Fence == 0 || (Range.Max >= 0 && std::max<int64_t>(Range.Min, 0) + Width <= node()->Size))
    return false;
  widenTo(0);
  return true;
}

Travel Location::follow(const AccessPath &Steps) {
  Travel Done;
  widenTo(Fence);
  for (const Step &S : Steps) {
    const bool BacksOut = Fence > 0 && outgrows(S, node(), Inner);
    Inner += S.Move;
    Done.Moved = Done.Moved + S.Move.range();
    if (BacksOut)
      widenTo(0);
    if (BacksOut || makeRoom(S.NamedArray)) {
      Done.Left = true;
      Done.Confined = Interval::all();
    }
    MayHaveLeft |= Fence > 0 && S.Move.isConstant() && !S.Move.isZero() && !fits(0);
    if (S.NamedArray == 0)
      continue;

    // The member is the whole array that holds the named one, so that a row is no fence.
    narrow(S.NamedArray);
    if (node()->isRecord() && node()->Size == S.NamedArray && depth() > Fence &&
        Trail[depth() - 1].Node->isArray())
      widenTo(depth() - 1);
    Done.Mismatched |= node()->isRecord();
    if (node()->isRecord() || depth() == Fence) {
      widenTo(Fence);
      continue;
    }
    Fence = depth();
    Done.Entered = true;
    if (Done.Confined == Interval::all())
      Done.Confined = Done.Moved + -Inner.range() + Interval{0, node()->Size};
  }
  return Done;
}

Offset Location::baseInPiece(unsigned Index) const {
  Offset Base;
  for (unsigned Depth = 1; Depth < Trail.size(); ++Depth) {
    const Level &Here = Trail[Depth];
    if (!Here.Index.isZero())
      Base += Here.Index * bytesInPiece(Here.Node, Index - Here.FirstLeaf);
  }
  return Base;
}

} // namespace rmstruct
