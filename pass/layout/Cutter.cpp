//===- Cutter.cpp - Cut byte ranges against the leaves of a shape ---------===//

#include "layout/Cutter.h"

#include <numeric>

using namespace llvm;

namespace rmstruct {
namespace {

constexpr unsigned MaxParts = 4 * Shape::MaxLeaves;

/// The offset in an element, or in the record, at which a resolved range starts.
int64_t phaseOf(const Location &At) {
  return At.node()->isArray() ? At.Inner.split(At.node()->Element->Size).second.Constant
                              : At.Inner.Constant;
}

bool hasKnownPhase(const Location &At) {
  return At.node()->isArray() ? At.Inner.stride() % At.node()->Element->Size == 0
                              : At.Inner.isConstant();
}

/// How many of \p Length bytes from a resolved location lie in its first field or element.
int64_t firstChunk(const Location &At, int64_t Length) {
  const int64_t Phase = phaseOf(At);
  if (At.node()->isArray())
    return std::min(Length, At.node()->Element->Size - Phase);
  const Field &F = At.node()->fieldAt(Phase);
  return std::min(Length, F.Offset + F.Type->Size - Phase);
}

} // namespace

/// Some of the offsets that a location can have, and the field that they lead into.
struct Cutter::Case {
  Interval Offsets;
  const Field *Into;
};

bool Cutter::spend() {
  // The plan has paid for whatever the rewrite asks.
  Failed |= !Builder && (++Spent > MaxParts || Branches > MaxBranches);
  return !Failed;
}

Offset Cutter::anchor(Location &At, const Offset &Length) {
  At.makeRoom(Length);
  const bool Unbounded = At.node()->IsOpen || (At.depth() == 0 && At.node()->isLeaf());
  Assumed |= !Unbounded && !At.fits(Length.range().Max);
  if (Length.isConstant() || (Unbounded && At.After != Beyond::Nothing))
    return Length;
  return Length.limitedTo({0, At.node()->Size - std::max<int64_t>(At.Inner.range().Min, 0)});
}

void Cutter::resolve(Location At, int64_t Width, LocationCallback Body) {
  anchor(At, Width);
  descend(std::move(At), Width, Body);
}

std::optional<Span> Cutter::soleSpan(Location At, int64_t Width) {
  anchor(At, Width);
  At.narrow(Width);
  return At.node()->isLeaf() ? std::optional(Span{At.firstLeaf(), At.inPiece()}) : std::nullopt;
}

void Cutter::descend(Location &&At, int64_t Width, LocationCallback Body) {
  At.narrow(Width);
  if (!spend())
    return;
  // A record is left only by undefined behaviour, which needs no code.
  if (At.node()->isRecord() && At.Inner.isConstant() && !At.fits(Width))
    return;
  if (At.node()->isLeaf() || hasKnownPhase(At))
    return Body(At);

  const Shape *Node = At.node();
  Offset Index;
  if (Node->isArray())
    std::tie(Index, At.Inner) = divide(At.Inner, Node->Element->Size);
  const Field Element = {0, Node->Element, ""};
  const int64_t Stride = std::max<int64_t>(At.Inner.stride(), 1);
  const Interval Possible = At.Inner.range();
  const int64_t Last = Node->isArray() ? Node->Element->Size - 1 : Node->Size - Width;

  SmallVector<Case, 8> Cases;
  for (const Field &F : Node->isArray() ? ArrayRef(Element) : ArrayRef(Node->Fields)) {
    int64_t From = std::max(F.Offset, Possible.Min);
    From += mod(At.Inner.Constant - From, Stride);
    const int64_t To = std::min({F.Offset + F.Type->Size - 1, Possible.Max, Last});
    if (const int64_t Inside = std::min(To, F.Offset + F.Type->Size - Width); From <= Inside) {
      Cases.push_back({{From, Inside - (Inside - From) % Stride}, &F});
      From = Cases.back().Offsets.Max + Stride;
    }
    // Each range that runs on into the next field is a case of its own.
    for (; From <= To && Cases.size() <= MaxBranches; From += Stride)
      Cases.push_back({Interval::exactly(From), nullptr});
  }

  unsigned Next = 0;
  branch(At, Cases, [&](const Location &Chosen) {
    Location Here = Chosen;
    const Field *Into = Cases[Next++].Into;
    if (Node->isRecord() && Into)
      Here.enterField(*Into);
    else if (Into)
      Here.enterElement(Index, Here.Inner);
    else if (Node->isArray())
      Here.Inner += Index * Node->Element->Size;
    descend(std::move(Here), Width, Body);
  });
}

void Cutter::branch(const Location &At, ArrayRef<Case> Cases, LocationCallback Body) {
  Value *Actual = Cases.empty() ? nullptr : evaluate(At.Inner);
  choose(
      Cases.size(),
      [&](unsigned Index) {
        return Builder->CreateICmpSLE(Actual,
                                      ConstantInt::get(IndexType, Cases[Index].Offsets.Max));
      },
      [&](unsigned Index) {
        Location Chosen = At;
        const Interval Offsets = Cases[Index].Offsets;
        Chosen.Inner = Offsets.isExact() ? Offsets.Min : At.Inner.within(Offsets).boundTo(Actual);
        Body(Chosen);
      });
}

void Cutter::enumerate(Location At, LocationCallback Body) {
  At.widenTo(At.Fence);
  At.narrow(1);
  while (At.node()->isArray()) {
    auto [Index, Rest] = divide(At.Inner, At.node()->Element->Size);
    At.enterElement(std::move(Index), std::move(Rest));
    At.narrow(1);
  }
  if (At.node()->isLeaf() || At.Inner.isConstant() || At.Inner.countValues() > MaxEnumerated)
    return Body(At);
  SmallVector<Case, MaxEnumerated> Cases;
  for (int64_t Value = At.Inner.range().Min; Value <= At.Inner.range().Max;
       Value += At.Inner.stride())
    Cases.push_back({Interval::exactly(Value), nullptr});
  branch(At, Cases, Body);
}

void Cutter::cut(const Location &At, int64_t Width, bool Loop, PartCallback Body) {
  if (At.node()->isLeaf())
    return Body(At, 0, Width);
  Location Walker = At;
  cutFrom(Walker, Width, 0, Loop, Body);
}

/// Moves \p At about, and gives it back with its old trail.
void Cutter::cutFrom(Location &At, int64_t Width, const Offset &Done, bool Loop,
                     PartCallback Body) {
  if (At.node()->isLeaf())
    return Body(At, Done, Width);
  const Offset Start = At.Inner;
  const size_t Levels = At.Trail.size();
  for (int64_t Skip = 0; Skip < Width && spend();) {
    At.Inner = Start + Skip;
    const int64_t Chunk = firstChunk(At, Width - Skip);
    const bool IsWhole = At.node()->isArray() && Chunk == At.node()->Element->Size;
    const int64_t Count = Loop && IsWhole ? (Width - Skip) / Chunk : 1;
    repeat(Count, [&](const Offset &Turn) {
      const Offset Passed = Turn * Chunk;
      At.Inner += Passed;
      At.narrow(Chunk);
      cutFrom(At, Chunk, Done + Skip + Passed, Loop, Body);
      At.Trail.truncate(Levels);
    });
    Skip += Count * Chunk;
  }
}

/// How many bytes of \p Leaf's piece lie in the first \p Bytes of \p Node.
Offset Cutter::prefix(const Shape *Node, unsigned Leaf, const Offset &Bytes) {
  if (Node->isLeaf() || Bytes.isZero())
    return Bytes;
  if (Node->isArray()) {
    auto [Count, Rest] = divide(Bytes, Node->Element->Size);
    return Count * bytesInPiece(Node->Element, Leaf) + prefix(Node->Element, Leaf, Rest);
  }
  const Field &F = Node->fieldWithLeaf(Leaf);
  return prefix(F.Type, Leaf - F.FirstLeaf, clamp(Bytes + -F.Offset, F.Type->Size));
}

void Cutter::spansOfNode(const Location &At, const Offset &Length, SpanCallback Body) {
  const Shape *Node = At.node();
  if (Node->isLeaf())
    return Body({At.firstLeaf(), At.inPiece()}, Length);
  auto [Skipped, Start] =
      Node->isArray() ? divide(At.Inner, Node->Element->Size) : std::pair(Offset(), At.Inner);
  const bool IsOneUnit =
      Start.isZero() && Length.isConstant() && Length.Constant == Node->unit()->Size;
  for (unsigned Index = 0; Index < Node->NumLeaves; ++Index) {
    const int64_t PerUnit = bytesInPiece(Node->unit(), Index);
    const Offset From = prefix(Node, Index, Start);
    const Offset Bytes = IsOneUnit ? PerUnit : subtract(prefix(Node, Index, Start + Length), From);
    if (Bytes.range().Max <= 0)
      continue;
    const unsigned Leaf = At.firstLeaf() + Index;
    Body({Leaf, At.baseInPiece(Leaf) + Skipped * PerUnit + From}, Bytes);
  }
}

void Cutter::spans(Location At, const Offset &Length, SpanCallback Body) {
  const Offset Bytes = anchor(At, Length);
  At.narrow(std::max<int64_t>(Bytes.range().Max, 1));
  spansOfNode(At, Bytes, Body);
}

bool Cutter::copyAlike(const Location &To, const Location &From, const Offset &Length,
                       CopyCallback Body) {
  if (To.node()->isLeaf() || From.node()->isLeaf()) {
    if (!To.node()->isLeaf() || !From.node()->isLeaf())
      return false;
    Body({To.firstLeaf(), To.inPiece()}, {From.firstLeaf(), From.inPiece()}, Length);
    return true;
  }
  if (To.node()->unit()->Layout != From.node()->unit()->Layout || !hasKnownPhase(To) ||
      !hasKnownPhase(From) || phaseOf(To) != phaseOf(From))
    return false;
  spansOfNode(To, Length, [&](const Span &Target, const Offset &Bytes) {
    const unsigned Index = Target.Leaf - To.firstLeaf();
    const unsigned Leaf = From.firstLeaf() + Index;
    Body(Target, {Leaf, From.baseInPiece(Leaf) + prefix(From.node(), Index, From.Inner)}, Bytes);
  });
  return true;
}

void Cutter::copyInParts(const Location &To, const Location &From, const Offset &Skip,
                         int64_t Length, CopyCallback Body) {
  descend(To.part(Skip, Length), Length, [&](const Location &Target) {
    descend(From.part(Skip, Length), Length,
            [&](const Location &Source) { copyResolved(Target, Source, Length, Body); });
  });
}

void Cutter::copyResolved(const Location &To, const Location &From, int64_t Length,
                          CopyCallback Body) {
  if (copyAlike(To, From, Length, Body))
    return;
  // Records are cut first, so that a loop has the same thing on both sides in every turn.
  const bool FollowsSource =
      To.node()->isLeaf() || (From.node()->isRecord() && !To.node()->isRecord());
  const Location &Guide = FollowsSource ? From : To;
  const Location &Other = FollowsSource ? To : From;
  const int64_t Unit = Guide.node()->unit()->Size;
  const int64_t OtherUnit = Other.node()->isArray() ? Other.node()->Element->Size : 1;
  const int64_t Period = Unit / std::gcd(Unit, OtherUnit) <= Length / OtherUnit
                             ? std::lcm(Unit, OtherUnit)
                             : Interval::Infinity;

  for (int64_t Skip = 0; Skip < Length && spend();) {
    Location Rest = Guide;
    Rest.Inner += Skip;
    const int64_t Chunk = firstChunk(Rest, Length - Skip);
    const int64_t Turns = Guide.node()->isArray() && Chunk == Unit ? (Length - Skip) / Period : 0;
    if (Turns < 2) {
      copyInParts(To, From, Skip, Chunk, Body);
      Skip += Chunk;
      continue;
    }
    repeat(Turns, [&](const Offset &Turn) {
      for (int64_t Within = 0; Within < Period && spend(); Within += Unit)
        copyInParts(To, From, Turn * Period + (Skip + Within), Unit, Body);
    });
    Skip += Turns * Period;
  }
}

/// Each field of \p Guide, which is one of the two sides, takes its share of a run-time length.
void Cutter::copyByField(const Location &To, const Location &From, const Location &Guide,
                         const Offset &Length, CopyCallback Body) {
  const int64_t Most = std::min(Length.range().Max, Guide.node()->Size - Guide.Inner.Constant);
  for (int64_t Skip = 0; Skip < Most && spend();) {
    Location Rest = Guide;
    Rest.Inner += Skip;
    const int64_t Chunk = firstChunk(Rest, Most - Skip);
    const Offset Share = clamp(Length + -Skip, Chunk);
    copyAnchored(To.part(Skip, Chunk), From.part(Skip, Chunk), Share, false, Body);
    Skip += Chunk;
  }
}

/// The same for \p Array, against plain memory: the rest of the first element, whole elements, and
/// the start of one more.
void Cutter::copyByElement(const Location &To, const Location &From, const Location &Array,
                           const Offset &Length, CopyCallback Body) {
  const int64_t Unit = Array.node()->Element->Size;
  auto CopyPart = [&](const Offset &Skip, const Offset &Bytes) {
    if (const int64_t Most = Bytes.range().Max; Most > 0 && spend())
      copyAnchored(To.part(Skip, Most), From.part(Skip, Most), Bytes, false, Body);
  };
  const int64_t Head = (Unit - phaseOf(Array)) % Unit;
  if (Head > 0)
    CopyPart(0, clamp(Length, Head));
  if (Length.range().Max <= Head)
    return;
  auto [Count, Tail] =
      divide(clamp(Length + -Head, (Length.range() + Interval::exactly(-Head)).Max), Unit);
  if (Count.range().Max > 0)
    repeat(Count,
           [&](const Offset &Turn) { copyInParts(To, From, Turn * Unit + Head, Unit, Body); });
  CopyPart(Count * Unit + Head, Tail);
}

void Cutter::copy(Location To, Location From, const Offset &Length, bool MayOverlap,
                  CopyCallback Body) {
  const int64_t Most = std::min(anchor(To, Length).range().Max, anchor(From, Length).range().Max);
  if (Most <= 0)
    return;
  To.narrow(Most);
  From.narrow(Most);
  copyAnchored(To, From, Length.limitedTo({0, Most}), MayOverlap, Body);
}

void Cutter::copyAnchored(const Location &To, const Location &From, const Offset &Length,
                          bool MayOverlap, CopyCallback Body) {
  if (copyAlike(To, From, Length, Body))
    return;
  if (!MayOverlap && Length.isConstant())
    return copyInParts(To, From, 0, Length.Constant, Body);
  for (const Location *Side : {&To, &From})
    if (!MayOverlap && Side->node()->isRecord() && Side->Inner.isConstant() && Side->fits(1))
      return copyByField(To, From, *Side, Length, Body);

  if (const Location &Array = To.node()->isLeaf() ? From : To;
      !MayOverlap && (To.node()->isLeaf() || From.node()->isLeaf()) && Array.node()->isArray() &&
      hasKnownPhase(Array))
    return copyByElement(To, From, Array, Length, Body);

  // A run-time number of whole elements, on either side.
  int64_t Unit = 1;
  for (const Location *Side : {&To, &From}) {
    Failed |= Side->node()->isRecord();
    if (Side->node()->isArray() && Side->node()->Element->Size <= MaxParts)
      Unit = std::lcm(Unit, Side->node()->Element->Size);
  }
  auto [Count, Rest] = Length.split(Unit);
  Failed |= MayOverlap || Unit == 1 || !Rest.isZero();
  if (!Failed)
    repeat(Count, [&](const Offset &Turn) { copyInParts(To, From, Turn * Unit, Unit, Body); });
}

} // namespace rmstruct
