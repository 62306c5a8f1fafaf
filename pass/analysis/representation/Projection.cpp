//===- Projection.cpp - From an address to the pieces behind it -----------===//

#include "analysis/representation/Projection.h"

using namespace llvm;

namespace rmstruct {
namespace {

/// Gives the ranges of \p Where the values that they have at the byte offset \p Bytes. With
/// \p Holds, also narrows that condition to \p Bytes being one of the location's offsets.
Location locate(Cutter &Cut, const Location &Where, Offset Bytes, Value **Holds) {
  auto Bind = [&](Offset &Values, const Offset &Actual) {
    if (Values.isConstant() && !Holds)
      return;
    Value *Found = Cut.evaluate(Actual);
    if (Holds) {
      IRBuilderBase &Builder = *Cut.builder();
      const Interval Range = Values.range().clampedTo({-(1 << 30), 1 << 30});
      Value *Above = Range.Min == 0 ? Found : Builder.CreateSub(Found, Cut.evaluate(Range.Min));
      *Holds = Builder.CreateAnd(*Holds,
                                 Builder.CreateICmpULE(Above, Cut.evaluate(Range.Max - Range.Min)));
    }
    Values = Values.boundTo(Found);
  };

  Location Found = Where;
  for (unsigned Depth = 1; Depth <= Where.depth(); ++Depth) {
    const Level &Parent = Where.Trail[Depth - 1];
    if (Parent.Node->isRecord()) {
      Bytes += Parent.Start - Where.Trail[Depth].Start;
      continue;
    }
    // Counting from the least offset in the element keeps its end from being the next element.
    Location Element = Where;
    Element.widenTo(Depth);
    const int64_t Least = Element.Inner.range().Min;
    auto [Index, Rest] = Cut.divide(Bytes + -Least, Element.node()->Size);
    Bind(Found.Trail[Depth].Index, Index);
    Bytes = Rest + Least;
  }
  Bind(Found.Inner, Bytes);
  return Found;
}

void forEachPool(const Round &R, Cutter &Cut, const Address &At, Value *Handle,
                 function_ref<void(const ViewedLocation &)> Body) {
  const Numbering &Numbers = *R.viewOf(At.Node).Numbers;
  SmallVector<const Target *, 4> Targets(make_pointer_range(R.Points[At.Node].Targets));
  auto BaseOf = [&](const Target *T) { return Numbers.Bases.lookup(T->In); };
  sort(Targets, [&](const Target *A, const Target *B) {
    return std::pair(BaseOf(A), A) < std::pair(BaseOf(B), B);
  });
  auto BytesOf = [&](const Target *T) {
    const Interval Handles = {BaseOf(T), BaseOf(T) + T->In->Space->Size / Numbers.Unit};
    return Offset(-BaseOf(T), {Handle, 1, Handles}) * Numbers.Unit;
  };
  auto Test = [&](unsigned Index) {
    const Target *T = Targets[Index];
    Value *Holds = Cut.builder()->CreateICmpSLE(
        Handle, Cut.evaluate(BaseOf(T) + T->In->Space->Size / Numbers.Unit));
    if (Targets[Index + 1]->In == T->In)
      locate(Cut, T->Where, BytesOf(T), &Holds);
    return Holds;
  };
  Cut.choose(Targets.size(), Test, [&](unsigned Index) {
    const Target *T = Targets[Index];
    ViewedLocation Found = {&R.viewOf(*T->In), locate(Cut, T->Where, BytesOf(T), nullptr)};
    Found.At.follow(*At.Steps);
    Body(Found);
  });
}

class Projector {
public:
  Projector(Cutter &Cut, const View &To) : Cut(Cut), To(To) {}

  /// The pointer itself is the only lane.
  bool toLeaf(const Location &At) {
    Location Found = At;
    Found.narrow(1);
    Made.Leaves = {{0, {Found.firstLeaf(), Found.inPiece()}}};
    return Found.node()->isLeaf();
  }

  bool toFixedOffset(Location At) {
    Made.Leaves.clear();
    if (!settleAtFence(At))
      return false;
    Location Record = To.Where;
    Record.widenTo(0);
    return mapNode(At, To.Record, 0, -Record.Inner.Constant);
  }

  bool toCursor(Location At) {
    auto IsRecord = [&](const Level &L) { return L.Node->Layout == To.Record->Layout; };
    if (To.Where.Fence) {
      Made.Cursor = At.Inner;
      const unsigned Leaf = At.firstLeaf();
      while (At.depth() > 0 && !IsRecord(At.Trail.back()))
        At.Trail.pop_back();
      if (At.Element != To.Where.Element || Leaf - At.firstLeaf() != To.Where.firstLeaf())
        return false;
    } else {
      if (const auto *Above = find_if(At.Trail, IsRecord); Above != At.Trail.end())
        At.widenTo(Above - At.Trail.begin());
      // The end of one record is the start of the next.
      if (At.depth() > 0 && To.space()->isArray() && At.Trail[At.depth() - 1].Node->isArray())
        At.widenTo(At.depth() - 1);
      while (!IsRecord(At.Trail.back()) && stepDown(At))
        continue;
      Made.Cursor = At.Inner;
    }
    mapAll(At, To.Record, 0, 0);
    return IsRecord(At.Trail.back());
  }

  Projection Made;

private:
  /// Of a run-time move's values, the fence may have left only one. It must have if the record
  /// holds the array: the way from here to its other leaves is no subscript, and leaves the array.
  bool settleAtFence(Location &At) const {
    At.widenTo(At.Fence);
    if (At.Inner.isConstant())
      return true;
    if (To.Where.Fence && At.Element == To.Where.Element) {
      At.Inner = To.Where.Inner;
      return true;
    }
    if (At.Element == 0 || To.Record->Size <= At.Element ||
        none_of(drop_end(At.Trail),
                [&](const Level &L) { return L.Node->Layout == To.Record->Layout; }))
      return true;
    const Offset Left = At.Inner.within(At.Inner.range().clampedTo({0, At.node()->Size}));
    if (Left.isConstant())
      At.Inner = Left;
    return Left.isConstant();
  }

  bool stepDown(Location &At) {
    if (At.node()->isArray()) {
      auto [Index, Rest] = Cut.divide(At.Inner, At.node()->Element->Size);
      At.enterElement(std::move(Index), std::move(Rest));
      return true;
    }
    Location Lower = At;
    Lower.narrow(1);
    if (Lower.depth() == At.depth())
      return false;
    At.enterField(At.node()->fieldAt(At.Inner.range().Min));
    return true;
  }

  bool isWanted(unsigned Leaf) const { return To.Cells[Leaf].Use != 0; }

  /// The leaves of \p Node are those under \p At, from its element \p Skipped on.
  void mapAll(const Location &At, const Shape *Node, unsigned FirstLeaf, const Offset &Skipped) {
    if (At.node()->NumLeaves != Node->NumLeaves)
      return;
    for (unsigned Index = 0; Index < Node->NumLeaves; ++Index) {
      const unsigned Leaf = At.firstLeaf() + Index;
      if (isWanted(FirstLeaf + Index))
        Made.Leaves.push_back(
            {FirstLeaf + Index,
             {Leaf, At.baseInPiece(Leaf) + Skipped * bytesInPiece(At.node()->unit(), Index)}});
    }
  }

  bool mapNode(const Location &Pointer, const Shape *Node, unsigned FirstLeaf, int64_t Distance) {
    if (none_of(seq(FirstLeaf, FirstLeaf + Node->NumLeaves),
                [&](unsigned L) { return isWanted(L); }))
      return true;
    Location At = Pointer;
    At.widenTo(At.Fence);
    At.Inner += Distance;
    // A pointer that steps may rest past the end of its array, on a record that does not exist.
    const bool StaysInArray = At.node()->isArray() && At.node()->Element->Size >= To.Record->Size;
    if (!StaysInArray || !To.IsUniform)
      At.makeRoom(Node->Size);
    At.narrow(Node->Size);

    if (Node->isLeaf()) {
      Made.Leaves.push_back({FirstLeaf, {At.firstLeaf(), At.inPiece()}});
      return At.node()->isLeaf();
    }
    if (At.node()->unit()->Layout == Node->unit()->Layout) {
      auto [Skipped, Rest] = At.Inner.split(Node->unit()->Size);
      if (Rest.isZero() && (At.node()->isArray() || (Skipped.isZero() && At.fits(Node->Size)))) {
        mapAll(At, Node, FirstLeaf, Skipped);
        return true;
      }
    }
    if (Node->isArray())
      return Node->count() == 1 && mapNode(Pointer, Node->Element, FirstLeaf, Distance);
    return all_of(Node->Fields, [&](const Field &F) {
      return mapNode(Pointer, F.Type, FirstLeaf + F.FirstLeaf, Distance + F.Offset);
    });
  }

  Cutter &Cut;
  const View &To;
};

} // namespace

void forEachLocation(const Round &R, Cutter &Cut, const Address &At, Value *Runtime,
                     function_ref<void(const ViewedLocation &)> Body) {
  const View &Through = R.viewOf(At.Node);
  if (Through.isHandle())
    return forEachPool(R, Cut, At, Runtime, Body);
  ViewedLocation Found = {&Through, Through.Where};
  Found.At.Inner = Found.At.Inner.boundTo(Runtime);
  Found.Mismatched = Found.At.follow(*At.Steps).Mismatched;
  Body(Found);
}

bool project(Cutter &Cut, const ViewedLocation &From, const View &To,
             function_ref<void(const Projection &)> Body) {
  // The targets may have entered the array that this view could not.
  bool Works = !From.Mismatched || (From.Through->IsUniform && !From.Through->HasCursor);
  Projector Mapper(Cut, To);
  if (To.HasCursor) {
    Works &= Mapper.toCursor(From.At);
    Body(Mapper.Made);
    return Works;
  }
  Cut.enumerate(From.At, [&](const Location &At) {
    Works &= To.Record->isLeaf() ? Mapper.toLeaf(At) : Mapper.toFixedOffset(At);
    Body(Mapper.Made);
  });
  return Works && !Cut.failed();
}

} // namespace rmstruct
