//===- Location.cpp - Where in a shape a pointer points -------------------===//

#include "layout/Location.h"

using namespace llvm;

namespace rmstruct {
namespace {

int64_t innermostSize(const Shape *Array) {
  int64_t Size = Array->unit()->Size;
  for (Type *T = Array->Type; T && T->isArrayTy(); T = T->getArrayElementType())
    Size /= std::max<int64_t>(T->getArrayNumElements(), 1);
  return Size;
}

/// A run-time count times a size may wrap, so only its power-of-two factor is ever known.
bool isWholeElements(const Offset &Length, int64_t Element) {
  const int64_t Factor = Length.isConstant() ? Element : Element & -Element;
  return Length.Constant % Factor == 0 && Length.stride() % Factor == 0;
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
    // Nothing follows a lengthened record, so an offset needs no upper bound to be in it.
    if (node()->isArray() && node()->Element->IsLengthened) {
      enterElement(0, Offset(Inner));
      continue;
    }
    if (node()->IsLengthened && Inner.range().Min >= node()->Fields.back().Offset) {
      enterField(node()->Fields.back());
      continue;
    }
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
  if (Fence > Depth)
    Fence = Element = 0;
}

Location Location::part(const Offset &Bytes, int64_t Width) const {
  Location Moved = *this;
  Moved.Inner += Bytes;
  Moved.narrow(Width);
  return Moved;
}

/// Whether \p Bytes around the pointer belong to the element that it is in.
bool Location::staysInElement(Interval Bytes) const {
  return Element > 0 && Interval{0, Element}.contains(Inner.split(Element).second.range() + Bytes);
}

/// The trail above a fence is true, so the first node that holds the range is the next fence.
void Location::liftFence(int64_t Width) {
  while (depth() > 0 && !fits(Width))
    widenTo(depth() - 1);
  Fence = depth();
  Element = 0;
  assert((Fence == 0 || fits(Width)) && "a lifted fence rests on the range alone");
}

bool Location::makeRoom(const Offset &Length) {
  widenTo(Fence);
  const Interval Width = Length.range();
  if (Fence == 0 || fits(Width.Max))
    return false;
  const Interval Range = Inner.range();
  const bool IsPossible =
      Range.Max >= 0 && std::max<int64_t>(Range.Min, 0) + Width.Min <= node()->Size;
  if (IsPossible && (staysInElement({0, Width.Max}) ||
                     (staysInElement({0, Element}) && isWholeElements(Length, Element)))) {
    Assumed = true;
    return false;
  }
  liftFence(std::max<int64_t>(Width.Max, 1));
  return true;
}

/// Whether only padding follows the node in an element of the root.
bool Location::endsRoot() const {
  const Shape *Root = Trail.front().Node;
  return all_of(Root->leaves().drop_front(firstLeaf() + node()->NumLeaves),
                [](const Leaf &Later) { return Later.Node->IsPadding; });
}

bool Location::isInLengthenedArray() const {
  const Location Inside = part(0, 1);
  return any_of(zip(Inside.Trail, drop_begin(Inside.Trail)), [](const auto &Levels) {
    const auto &[Parent, Child] = Levels;
    return Parent.Node->IsLengthened && Child.Start == Parent.Node->Fields.back().Offset;
  });
}

/// Returns whether the array that \p S names has become the fence.
bool Location::decay(const Step &S, Travel &Done) {
  // The fence is the whole array that holds the named one, so that a row is none.
  narrow(S.Whole);
  if (node()->isRecord() && node()->Size == S.Whole && depth() > Fence &&
      Trail[depth() - 1].Node->isArray())
    widenTo(depth() - 1);
  Done.Mismatched |= node()->isRecord();
  if (node()->isRecord() || depth() == 0 || (After == Beyond::Tail && endsRoot())) {
    widenTo(Fence);
    return false;
  }
  Element = static_cast<int32_t>(S.Element);
  return std::exchange(Fence, depth()) != depth();
}

void Location::move(const Step &S) {
  // A pointer to a row may also step by what the rows are made of.
  if (S.Unit > 1 && Element > S.Unit && Element % S.Unit == 0 && S.Unit == innermostSize(node()))
    Element = static_cast<int32_t>(S.Unit);
  const bool Steps = S.Unit == Element && staysInElement({0, Element});
  const bool Selects = S.Unit <= Element && staysInElement(S.Move.range() + Interval{0, 1});
  Inner += S.Move;
  if (Fence == 0 || S.Move.isZero())
    return;
  const Interval Range = Inner.range();
  assert((Element > 0 || !(Steps || Selects)) && "only a decay narrows a range");
  if ((Steps || Selects) && Range.Max >= 0 && Range.Min <= node()->Size)
    Assumed |= !fits(0);
  else
    liftFence(1);
}

Travel Location::follow(const AccessPath &Steps) {
  widenTo(Fence);
  Travel Done = {.FirstFence = Fence};
  for (const Step &S : Steps) {
    const bool Names = S.Whole > 0 && (!S.IsFlexible || isInLengthenedArray());
    if (Names && makeRoom(S.Whole))
      Done.noteFence(Fence);
    if (Names && S.Element != 0 && decay(S, Done) && Done.Confined == Interval::all()) {
      Done.Confined = Done.Moved + -Inner.range() + Interval{0, node()->Size};
      Done.ConfinedAt = Fence;
    }
    move(S);
    Done.noteFence(Fence);
    Done.Moved = Done.Moved + S.Move.range();
  }
  assert(Fence == depth() && "a path ends at its fence");
  assert((Element == 0 || (Fence > 0 && !node()->isRecord())) && "only an array can be stepped in");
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
