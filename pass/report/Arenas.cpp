//===- Arenas.cpp - Fields that serve as room for other structs -----------===//

#include "report/Arenas.h"

#include "support/Types.h"

using namespace llvm;

namespace rmstruct {
namespace {

/// More than any field of \p Record takes, so that a leaf with this much room is none of them. A
/// record has a single leaf only if more may follow it.
int64_t roomFor(const Shape &Record) { return Record.Size + (Record.NumLeaves == 1); }

/// The size of the largest struct that the leaf \p Part of \p Var can be room for.
int64_t roomIn(const Variable &Var, const Shape &Part) {
  const bool IsEndless = Var.IsOpen && Var.Declared->isLeaf();
  if (IsEndless && (Part.IsPlainArray || Part.HasPointers))
    return Offset::Limit;
  return Part.IsPlainArray ? Part.Size : 0;
}

/// A literal type follows the initialiser, so its arrays may be members of unions.
bool hasTrueArrays(const Variable &Var) {
  const auto *Global = dyn_cast<GlobalVariable>(Var.Storage);
  const auto *Struct = Global ? dyn_cast<StructType>(stripArrays(Global->getValueType())) : nullptr;
  return Var.Source || !Struct || !Struct->isLiteral();
}

/// The leaves in which a \p Record may lie that is \p Steps from \p T.
SmallVector<unsigned, 1> leavesAround(const Target &T, const AccessPath &Steps,
                                      const Shape &Record) {
  const int64_t Size = roomFor(Record);
  Location End = T.Where;
  End.follow(Steps);
  End.makeRoom(Size);
  End.narrow(Size);
  // Where the offset leaves it open, a struct is taken to be where one is declared.
  const Shape &Around = *End.node();
  if (!Around.isLeaf() && (End.Inner.isConstant() || declares(Around, Record)))
    return {};
  SmallVector<unsigned, 1> Found;
  for (auto [Index, Part] : enumerate(Around.leaves()))
    if (roomIn(*T.In->Var, *Part.Node) >= Size)
      Found.push_back(End.firstLeaf() + Index);
  return Found;
}

} // namespace

bool declares(const Shape &Whole, const Shape &Record) {
  if (Whole.isLeaf())
    return !Whole.IsPlainArray && Whole.Type->isArrayTy() && Whole.Size >= Record.Size;
  if (Whole.isArray())
    return declares(*Whole.Element, Record);
  return Record.isPrefixOf(Whole) || any_of(Whole.Fields, [&](const Field &F) {
           return F.Type->Size >= Record.Size && declares(*F.Type, Record);
         });
}

DenseMap<const Variable *, Arenas> findArenas(Plan &P, ArrayRef<TypedUse> Uses,
                                              const RawStructs &Raw) {
  DenseMap<const Variable *, Arenas> Found;
  auto Add = [&](const Variable &Var, unsigned Index, Value *Use) {
    if (!Var.isPacked() && hasTrueArrays(Var))
      Found[&Var].try_emplace(&Var.Current->leaves()[Index], Use);
  };
  // No pointer is followed into a variable that is a single array.
  for (auto [Var, Type] : Raw.InLeaves)
    if (!Var->isTracked() && roomIn(*Var, *Var->Declared) >= roomFor(*Type))
      Add(*Var, 0, Var->Storage);

  const PointsTo &Points = P.round().Points;
  // Most pointers reach no array, and their paths need not be worked out.
  DenseMap<const Likeness *, int64_t> RoomOfKind;
  DenseMap<NodeId, int64_t> RoomAtNode;
  auto RoomOf = [&](const Object &In) {
    auto [Known, IsNew] = RoomOfKind.try_emplace(In.Kind, 0);
    if (IsNew && In.Var->Current)
      for (const Leaf &Part : In.Var->Current->leaves())
        Known->second = std::max(Known->second, roomIn(*In.Var, *Part.Node));
    return Known->second;
  };
  DenseSet<std::tuple<NodeId, const AccessPath *, const Shape *>> Seen;
  for (const TypedUse &Use : Uses) {
    if (Use.Type->isLeaf())
      continue;
    const Address At = P.Routes.addressOf(Use.Pointer);
    const NodeId Node = Points.leader(P.Graph.nodeOrRaw(At.Base));
    const int64_t Size = roomFor(*Use.Type);
    auto [Room, IsNew] = RoomAtNode.try_emplace(Node, 0);
    if (IsNew)
      for (const Target &T : Points[Node].Targets)
        Room->second = std::max(Room->second, RoomOf(*T.In));
    if (Room->second < Size || !Seen.insert({Node, &*At.Steps, Use.Type}).second)
      continue;
    for (const Target &T : Points[Node].Targets)
      if (RoomOf(*T.In) >= Size)
        for (const unsigned Index : leavesAround(T, *At.Steps, *Use.Type)) {
          SmallPtrSet<const Object *, 4> Listed;
          forEachVariable(*T.In, Listed, [&](const Variable &Var) { Add(Var, Index, Use.By); });
        }
  }
  return Found;
}

} // namespace rmstruct
