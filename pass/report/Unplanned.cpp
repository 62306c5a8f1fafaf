//===- Unplanned.cpp - What the report says beyond the decisions of the plan ===//

#include "report/Unplanned.h"

#include "analysis/objects/Library.h"
#include "report/Arenas.h"
#include "support/Indices.h"
#include "support/SourceNames.h"
#include "support/Types.h"

using namespace llvm;

namespace rmstruct {
namespace {

/// The C++ library's own objects, such as `std::cout`, are looked into by its inline functions.
bool isOfCxxLibrary(const Value &Symbol) {
  return Symbol.getName().starts_with("_ZSt") || Symbol.getName().starts_with("_ZNS") ||
         Symbol.getName().starts_with("_ZT");
}

bool isOfIostream(StringRef TypeName) {
  static constexpr StringRef Parts[] = {"basic_ios",       "basic_ostream", "basic_istream",
                                        "basic_streambuf", "ios_base",      "ctype",
                                        "locale"};
  TypeName.consume_front("std::");
  return is_contained(Parts, TypeName.split('<').first);
}

bool isInVirtualTable(const Value *V) {
  return any_of(V->users(), [](const User *U) {
    return isa<ConstantAggregate>(U) ? isInVirtualTable(U) : U->getName().starts_with("_ZTV");
  });
}

/// Whether the pointer \p Origin is handed over by another module.
bool comesFromOutside(const Plan &P, const Value &Origin) {
  if (const auto *Call = dyn_cast<CallBase>(&Origin)) {
    const Function *Callee = Call->getCalledFunction();
    return Callee && Callee->isDeclaration() && !Callee->isIntrinsic() && !isOfCxxLibrary(*Callee);
  }
  const auto *Param = dyn_cast<Argument>(&Origin);
  return Param && !Param->hasByValAttr() && Param->getParent() != P.Top.Flat &&
         !P.Vars.ownsSymbol(*Param->getParent()) && !Param->getParent()->hasLinkOnceODRLinkage();
}

/// A `void *` brings strings and numbers to uses that are meant for other memory.
bool mayBeArena(const Value &Storage, const Shape &Type, const DataLayout &DL) {
  const auto *Global = dyn_cast<GlobalVariable>(&Storage);
  const auto *Slot = dyn_cast<AllocaInst>(&Storage);
  if (Global ? Global->isDeclaration() : !Slot || Slot->isArrayAllocation())
    return true;
  llvm::Type *Declared = Global ? Global->getValueType() : Slot->getAllocatedType();
  return !(Global && Global->isConstant() && Global->hasGlobalUnnamedAddr()) &&
         Declared->isArrayTy() &&
         DL.getTypeAllocSize(Declared).getKnownMinValue() >= uint64_t(Type.Size);
}

Variable &addEntry(std::deque<Variable> &All, Variable::Kind Home, Value &Storage, std::string Name,
                   const Shape *Type, Blame Cause) {
  Variable &Var = All.emplace_back();
  Var.Home = Home;
  Var.Storage = &Storage;
  Var.Name = std::move(Name);
  Var.setShape(Type);
  Var.pack(Cause);
  return Var;
}

/// Follows the flows between the pointers that may be raw. It does not look through raw memory.
class RawFlows {
public:
  RawFlows(Plan &P, function_ref<bool(Value &)> IsCovered)
      : P(P), IsCovered(IsCovered), Graph(P.Graph), Points(P.round().Points),
        IsUnknown(Points.size()), IsVisited(Points.size()) {
    auto IsRaw = [&](NodeId Node) { return Node != NoNode && Points[Node].MayBeRaw; };
    const auto Flows =
        to_vector(make_filter_range(seq<unsigned>(Graph.Flows.size()), [&](unsigned Index) {
          const Flow &F = Graph.Flows[Index];
          // What the bench passes to a function that it shares with the kernel is its own.
          return IsRaw(F.From.Node) &&
                 !(isa_and_nonnull<CallBase>(F.At) && F.At != P.Top.Call && !IsCovered(*F.At));
        }));
    Into = Buckets(Points.size(), Flows,
                   [&](unsigned Index) { return Points.leader(Graph.Flows[Index].To); });
    // A graph that has grown leaves out the numbers of holders.
    const auto Values =
        to_vector(make_filter_range(seq<NodeId>(Graph.Nodes.size()), [&](NodeId Node) {
          return Graph.nodeOrRaw(Graph.Nodes[Node].Origin) == Node && Node != RawNode &&
                 IsRaw(Node);
        }));
    Members = Buckets(Points.size(), Values, [&](NodeId Node) { return Points.leader(Node); });

    SmallVector<NodeId, 16> Work;
    auto Mark = [&](NodeId Node) {
      if (IsRaw(Node) && !IsUnknown.test(Points.leader(Node))) {
        IsUnknown.set(Points.leader(Node));
        Work.push_back(Points.leader(Node));
      }
    };
    for (const NodeId Node : Values)
      if (Graph.Nodes[Node].MayBeRaw && !isExplained(Graph.Nodes[Node].Origin))
        Mark(Node);
    for (auto [Index, Own] : enumerate(Graph.Interfaces))
      if (Points.isFixed(Index))
        for (const NodeId Node : Own.Owner ? Own.Parameters : ArrayRef<NodeId>(Own.Results))
          if (Node != NoNode && !isExplained(Graph.Nodes[Node].Origin))
            Mark(Node);
    for (const Access &A : Graph.Accesses)
      if (A.Does == Access::Kind::Load && IsRaw(A.Content) &&
          (IsRaw(A.Where.Node) || Points[A.Content].Escapes))
        Mark(A.Content);
    const Buckets OutOf(Points.size(), Flows, [&](unsigned Index) {
      return Points.leader(Graph.Flows[Index].From.Node);
    });
    while (!Work.empty())
      for (const Flow &F : elementsAt(Graph.Flows, OutOf[Work.pop_back_val()]))
        Mark(F.To);
  }

  RawStructs run(ArrayRef<TypedUse> Uses) {
    std::vector<std::pair<const TypedUse *, Value *>> Raw;
    for (const TypedUse &Use : Uses)
      if (Value *Base = P.Routes.addressOf(Use.Pointer).Base;
          Points[Graph.nodeOrRaw(Base)].MayBeRaw)
        Raw.emplace_back(&Use, Base);
    // Storage is listed with the first type that reaches it. One of a single field needs no
    // splitting, so it must not hide another, however large it is.
    auto Ranked = Raw;
    sort(Ranked, [](const auto &A, const auto &B) {
      return std::tuple(!A.first->Type->isLeaf(), A.first->Type->Size, B.first) >
             std::tuple(!B.first->Type->isLeaf(), B.first->Type->Size, A.first);
    });
    for (auto [Use, Base] : Ranked)
      listStorage(Base, *Use->Type);
    // The first field of a global is used without naming the type.
    for (GlobalVariable &Extern : P.M.globals())
      if (Extern.isDeclaration() && IsCovered(Extern) && holdsStruct(Extern.getValueType()) &&
          any_of(Extern.users(), IsaPred<LoadInst, StoreInst, GEPOperator, MemIntrinsic>))
        if (const Shape *Type = P.Types.of(Extern.getValueType()); Type && Type->isStruct())
          listUnfollowed(Extern, *Type);

    SmallSetVector<const Shape *, 8> Packed;
    for (const Variable &Var : P.Vars)
      if (Var.IsStruct && Var.Declared && (Var.isPacked() || Var.Merged) &&
          (Found.Used.contains(&Var) || IsCovered(*Var.Storage)))
        Packed.insert(Var.Declared);
    for (const Variable &Var : Found.Entries)
      Packed.insert(Var.Declared);
    for (const UnfollowedPointer &Held : P.Top.Unfollowed)
      if (const Shape *Type = P.Types.of(Held.Target))
        Packed.insert(Type);
    SmallPtrSet<const Shape *, 8> Done;
    for (auto [Use, Base] : Raw)
      if (IsUnknown.test(Points.leader(Graph.nodeOrRaw(Base))) && !Use->Type->isLeaf() &&
          !isOfIostream(Use->TypeName) && Done.insert(Use->Type).second &&
          none_of(Packed,
                  [&, Use = Use](const Shape *Whole) { return declares(*Whole, *Use->Type); })) {
        addEntry(Found.Entries, Variable::Kind::Heap, *Use->By,
                 ("struct " + (Use->TypeName.empty() ? "without a name" : Use->TypeName)).str(),
                 Use->Type, {Reason::UnknownOrigin, Use->By});
        Packed.insert(Use->Type);
      }
    return std::move(Found);
  }

private:
  /// Whether the pointer \p Origin gets an entry of its own, or leads to a copy. Other code can
  /// make a virtual call only on an object that has escaped, which is listed.
  bool isExplained(const Value *Origin) const {
    const auto *Param = dyn_cast_or_null<Argument>(Origin);
    return (Origin && comesFromOutside(P, *Origin)) ||
           (Param && (Param->hasByValAttr() || isInVirtualTable(Param->getParent())));
  }

  void listStorage(Value *Base, const Shape &Type) {
    if (Graph.nodeOrRaw(Base) == RawNode)
      return listUnfollowed(*Base, Type);
    for (SmallVector<NodeId, 8> Work = {Graph.nodeOrRaw(Base)}; !Work.empty();) {
      const NodeId Leader = Points.leader(Work.pop_back_val());
      if (IsVisited.test(Leader))
        continue;
      IsVisited.set(Leader);
      for (const Node &Member : elementsAt(Graph.Nodes, Members[Leader]))
        listNode(Member, Type);
      for (const Flow &F : elementsAt(Graph.Flows, Into[Leader]))
        if (F.From.Node != RawNode)
          Work.push_back(F.From.Node);
        else if (F.From.Base && mayBeArena(*F.From.Base, Type, P.M.getDataLayout()))
          listUnfollowed(*F.From.Base, Type);
    }
  }

  void listNode(const Node &Facts, const Shape &Type) {
    Value &Origin = *Facts.Origin;
    const Variable *Own = Facts.Object;
    auto Add = [&](Variable::Kind Home, std::string Name, Blame Cause) {
      addEntry(Found.Entries, Home, Origin, std::move(Name), &Type, Cause);
    };
    if (!Own) {
      if (auto *Call = dyn_cast<CallBase>(&Origin); Call && comesFromOutside(P, Origin))
        Add(Variable::Kind::Heap, heapNameOf(*Call), {Reason::ForeignMemory, Call});
      else if (comesFromOutside(P, Origin))
        Add(Variable::Kind::Port, sourceParameterOf(cast<Argument>(Origin)).Name,
            {Reason::ForeignMemory, &Origin});
    } else if (Own->IsStruct && Own->isPacked()) {
      Found.Used.insert(Own);
    } else if (!Own->Declared) {
      Add(Own->Home, Own->Name, Own->Packed ? Own->Packed : Blame{Reason::PointerEscapes, &Origin});
    } else if (Own->Declared->isLeaf() && !Type.isLeaf()) {
      if (Own->IsOfNumbers ||
          (Own->Home == Variable::Kind::Port && Type.Size > Own->Declared->Size))
        Add(Own->Home, Own->Name,
            {Own->IsOfNumbers ? Reason::UntypedStorage : Reason::UnknownLayout, &Origin});
      else
        Found.InLeaves.insert({Own, &Type});
    }
  }

  /// \p Base is a slot, a global or a constant address that the graph has no node for.
  void listUnfollowed(Value &Base, const Shape &Type) {
    if (isa<ConstantData, Function>(Base) || isOfCxxLibrary(Base) || Type.isLeaf() ||
        !Listed.insert(&Base).second)
      return;
    const auto *Symbol = dyn_cast<GlobalVariable>(&Base);
    const bool IsOwn = isa<AllocaInst>(Base) || (Symbol && !Symbol->isDeclaration());
    Variable &Var = addEntry(
        Found.Entries, isa<AllocaInst>(Base) ? Variable::Kind::Stack : Variable::Kind::Global, Base,
        Base.hasName() ? Base.getName().str()
        : IsOwn        ? "tmp"
                       : "memory",
        &Type, {IsOwn ? Reason::UntypedStorage : Reason::ForeignMemory, &Base});
    Var.Source = IsOwn ? sourceVariableOf(Base) : nullptr;
  }

  Plan &P;
  const function_ref<bool(Value &)> IsCovered;
  const FlowGraph &Graph;
  const PointsTo &Points;
  /// By the leader of a class of nodes.
  Buckets Into;
  Buckets Members;
  BitVector IsUnknown;
  BitVector IsVisited;
  SmallPtrSet<const Value *, 8> Listed;
  RawStructs Found;
};

/// Whether \p Steps from \p T, or \p Length bytes there, are behind a fence without proof.
bool assumes(const Target &T, const AccessPath &Steps, const Offset &Length) {
  Location End = T.Where;
  End.Assumed = false;
  End.follow(Steps);
  End.makeRoom(Length);
  return End.Assumed;
}

} // namespace

RawStructs findRawStructs(Plan &P, ArrayRef<TypedUse> Uses, function_ref<bool(Value &)> IsCovered) {
  return RawFlows(P, IsCovered).run(Uses);
}

DenseSet<const Variable *> findAssuming(Plan &P) {
  DenseSet<const Variable *> Found;
  SmallPtrSet<const Object *, 8> Seen;
  auto Check = [&](const Address &At, const Offset &Length, Instruction *User) {
    for (const Target &T : P.round().Points[At.Node].Targets)
      if (!Seen.contains(T.In) && assumes(T, *At.Steps, Length) &&
          (!User || assumes(T, P.Routes.tightened(*At.Steps, *User), Length)))
        forEachVariable(*T.In, Seen, [&](const Variable &Var) { Found.insert(&Var); });
  };
  auto HasTargets = [&](NodeId Node) { return Node != NoNode && !P.round().isRaw(Node); };
  for (const Body &In : P.Graph.Bodies) {
    for (const Access &A : P.Graph.accessesOf(In))
      for (const Address &At : {A.Where, A.Source})
        if (HasTargets(At.Node))
          Check(At, A.length(), A.At);
    for (const Flow &F : P.Graph.flowsOf(In))
      if (HasTargets(F.From.Node))
        Check(F.From, 0, F.At);
  }
  P.Routes.forgetRanges();
  return Found;
}

} // namespace rmstruct
