//===- HolderUse.cpp - Which pointers in memory an access touches ---------===//

#include "analysis/pointsto/HolderUse.h"

#include "layout/Cutter.h"
#include "layout/Initialiser.h"
#include "support/Types.h"

#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace rmstruct {
namespace {

bool isMultiple(const Offset &Bytes, int64_t Word) {
  return Bytes.Constant % Word == 0 && Bytes.stride() % Word == 0;
}

void addEveryHolder(const Object &In, const Location &At, const Offset &Length, HolderUse &Used) {
  Cutter().spans(At, Length, [&](const Span &Part, const Offset &) {
    if (In.Holders[Part.Leaf] != NoNode)
      Used.Holders.push_back(In.Holders[Part.Leaf]);
  });
}

/// Two such ranges are alike if they start alike in elements that are alike.
void addRunTimeLength(const Object &In, Location At, const Offset &Length, int64_t Word,
                      HolderUse &Used) {
  addEveryHolder(In, At, Length, Used);
  At.makeRoom(Length);
  At.narrow(std::max<int64_t>(Length.range().Max, 1));
  if (Used.Holders.empty())
    return;
  const bool IsLeaf = At.node()->isLeaf();
  const Offset Phase = At.Inner.split(IsLeaf ? Word : At.node()->unit()->Size).second;
  Used.IsIrregular = !Phase.isConstant();
  Used.Placement = {-1, IsLeaf ? -1 : int64_t(At.node()->unit()->Layout), Phase.Constant,
                    static_cast<int64_t>(Used.Holders.size())};
}

void addFixedLength(const Object &In, const Location &At, int64_t Length, int64_t Word,
                    HolderUse &Used) {
  Cutter Dry;
  bool AllWhole = true;
  Dry.resolve(At, Length, [&](const Location &Resolved) {
    Dry.cut(Resolved, Length, true, [&](const Location &Part, const Offset &Within, int64_t Size) {
      const NodeId Holder = In.Holders[Part.firstLeaf()];
      const bool IsWhole = isMultiple(Part.Inner, Word) && Size % Word == 0;
      AllWhole &= Holder != NoNode && IsWhole;
      if (Holder == NoNode)
        return;
      Used.Holders.push_back(Holder);
      Used.IsIrregular |= !IsWhole;
      Used.Placement.append({Within.Constant, Size, static_cast<int64_t>(Within.terms().size())});
      for (const Term &Loop : Within.terms())
        Used.Placement.append({Loop.Stride, Loop.Count.Max});
    });
  });
  if (Dry.failed())
    addEveryHolder(In, At, Length, Used);
  Used.IsIrregular |= !Used.Holders.empty() && (Dry.failed() || Dry.branched());
  Used.IsOnePointer = AllWhole && Length == Word && !Dry.failed();
}

bool hasOnlyPointers(Constant *Whole, const Shape *Node, uint64_t At, const Leaf &Part,
                     const DataLayout &DL) {
  if (isZeroRange(Whole, At, Node->Size, DL))
    return true;
  if (Node->isRecord())
    return hasOnlyPointers(Whole, Node->fieldAt(Part.Start).Type,
                           At + Node->fieldAt(Part.Start).Offset,
                           {Part.Node, Part.Start - Node->fieldAt(Part.Start).Offset, "", {}}, DL);
  const int64_t Step = Node->isArray() ? Node->Element->Size : DL.getPointerSize();
  return all_of(seq(Node->Size / Step), [&](int64_t Index) {
    if (Node->isArray())
      return hasOnlyPointers(Whole, Node->Element, At + Index * Step, Part, DL);
    Constant *Held = readConstant(Whole, At + Index * Step, stripArrays(Node->Type), DL);
    return Held && Operator::getOpcode(Held) != Instruction::IntToPtr;
  });
}

/// The holder of each pointer in a range of fixed length, by its offset; empty if they are many.
std::map<int64_t, NodeId> holdersByOffset(const HolderUse &Used, int64_t Word) {
  constexpr int64_t MaxPointers = 256;
  std::map<int64_t, NodeId> Found;
  ArrayRef<int64_t> Rest = Used.Placement;
  auto Take = [&] { return std::exchange(Rest, Rest.drop_front()).front(); };
  for (const NodeId Holder : Used.Holders) {
    SmallVector<int64_t, 8> Offsets = {Take()};
    auto Repeat = [&](int64_t Stride, int64_t Last) {
      const size_t Once = Offsets.size();
      for (int64_t Turn = 1; Turn <= Last && Offsets.size() <= MaxPointers; ++Turn)
        for (const size_t Index : seq(Once))
          Offsets.push_back(Offsets[Index] + Turn * Stride);
    };
    if (Offsets.front() < 0)
      return {};
    Repeat(Word, Take() / Word - 1);
    for (int64_t Loops = Take(); Loops > 0; --Loops) {
      const int64_t Stride = Take();
      Repeat(Stride, Take());
    }
    for (const int64_t At : Offsets)
      Found[At] = Holder;
    if (Offsets.size() > MaxPointers || Found.size() > MaxPointers)
      return {};
  }
  return Found;
}

} // namespace

std::optional<HolderUse::Pairs> HolderUse::pairedWith(const HolderUse &Other, int64_t Word) const {
  if (IsIrregular || Other.IsIrregular)
    return std::nullopt;
  Pairs Joined;
  if (Placement == Other.Placement) {
    for (auto [Own, Counterpart] : zip_equal(Holders, Other.Holders))
      Joined.emplace_back(Own, Counterpart);
    return Joined;
  }
  // An array on one side may be a row of fields on the other.
  const std::map<int64_t, NodeId> Here = holdersByOffset(*this, Word);
  const std::map<int64_t, NodeId> There = holdersByOffset(Other, Word);
  if (Here.empty() || !equal(make_first_range(Here), make_first_range(There)))
    return std::nullopt;
  for (const auto &[At, Holder] : Here)
    Joined.emplace_back(Holder, There.at(At));
  return Joined;
}

HolderUse holdersUsed(const Access &A, const Address &At, const Target &T, int64_t Word) {
  HolderUse Used;
  // Memory without a shape is solved only for hints, which an escape would cut short.
  Used.IsImpossible = !T.In->Var->Current;
  if (Used.IsImpossible)
    return Used;
  if (!T.In->Space->HasPointers && A.Content == NoNode && A.Does != Access::Kind::Copy)
    return Used;
  Location Where = T.Where;
  Where.follow(*At.Steps);
  const Interval Start = Where.rangeAt(0);
  Used.IsImpossible = !T.In->Var->IsOpen && (Start.Max < 0 || Start.Min >= T.In->Space->Size);
  if (Used.IsImpossible || !T.In->Space->HasPointers)
    return Used;
  if (!A.length().isConstant())
    addRunTimeLength(*T.In, Where, A.length(), Word, Used);
  else if (A.length().Constant > 0)
    addFixedLength(*T.In, Where, A.length().Constant, Word, Used);
  Used.IsOnePointer &= !A.HasFarContent;
  return Used;
}

bool keepsPointers(const Access &A) {
  auto IsZero = [](const Value *V) {
    return isa<UndefValue>(V) || (isa<Constant>(V) && cast<Constant>(V)->isNullValue());
  };
  switch (A.Does) {
  case Access::Kind::Store:
    return IsZero(cast<StoreInst>(A.At)->getValueOperand());
  case Access::Kind::Fill:
    return IsZero(cast<MemSetInst>(A.At)->getValue());
  case Access::Kind::Load:
  case Access::Kind::ForeignRead:
  case Access::Kind::ForeignWrite:
    return false;
  default:
    return true;
  }
}

bool holdsNumbers(GlobalVariable &Global, const Shape &Whole, const Leaf &Part) {
  return !hasOnlyPointers(Global.getInitializer(), &Whole, 0, Part, Global.getDataLayout());
}

bool canHoldAddress(const Object &In, const Access &A) {
  Location At(In.Space, totalOf(*A.Where.Steps));
  At.narrow(A.length().Constant);
  if (!At.node()->isLeaf())
    return false;
  Type *Word = stripArrays(At.node()->Type);
  auto &Global = *cast<GlobalVariable>(In.Var->Storage);
  // Some pointers have no number, and no cast to another address space.
  return (At.node()->HasPointers || Word->isIntegerTy()) &&
         Global.getDataLayout().getTypeSizeInBits(Word) == 8 * uint64_t(A.length().Constant) &&
         isMultiple(At.Inner, A.length().Constant) &&
         readConstant(Global.getInitializer(), totalOf(*A.Where.Steps).Constant, Word,
                      Global.getDataLayout());
}

} // namespace rmstruct
