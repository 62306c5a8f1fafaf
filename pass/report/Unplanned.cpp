//===- Unplanned.cpp - What the report says beyond the decisions of the plan ===//

#include "report/Unplanned.h"

#include "objects/Library.h"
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

/// Whether the pointer \p Origin comes from code or memory of another module.
bool comesFromOutside(const Plan &P, const Value &Origin) {
  if (const auto *Call = dyn_cast<CallBase>(&Origin)) {
    const Function *Callee = Call->getCalledFunction();
    return Callee && Callee->isDeclaration() && !Callee->isIntrinsic() && !isOfCxxLibrary(*Callee);
  }
  if (const auto *Load = dyn_cast<LoadInst>(&Origin)) {
    const auto *From = dyn_cast<GlobalVariable>(Load->getPointerOperand());
    return From && From->isDeclaration();
  }
  const auto *Param = dyn_cast<Argument>(&Origin);
  return Param && !Param->hasByValAttr() && Param->getParent() != P.Top.Flat &&
         !P.Vars.ownsSymbol(*Param->getParent()) && !Param->getParent()->hasLinkOnceODRLinkage();
}

/// Whether the pointer \p Origin leads to code, to the C++ library's memory, to a copy, or to the
/// structs that a port holds a pointer to, which the wrapper lists.
bool needsNoEntry(const Plan &P, const Value &Origin, const Shape &Type) {
  if (isa<LoadInst, IntToPtrInst>(Origin))
    return any_of(P.Top.Unfollowed, [&](const UnfollowedPointer &Held) {
      return Held.Target->getSizeInBits() == uint64_t(Type.Size) * 8;
    });
  if (const auto *Call = dyn_cast<CallBase>(&Origin))
    return isOfCxxLibrary(*Call->getCalledOperand());
  const auto *Param = dyn_cast<Argument>(&Origin);
  return Param ? Param->hasByValAttr() || isOfCxxLibrary(*Param->getParent())
               : isa<Function>(Origin);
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

/// Whether \p Var is a port that passes for one field only because optimised IR names no other
/// type at its start.
bool isGuessedLeaf(const Plan &P, const Variable &Var) {
  return Var.Declared && Var.Declared->isLeaf() && !Var.isPacked() &&
         any_of(P.Top.Ports,
                [&](const TopPort &Port) { return Port.StandIn == Var.Storage && !Port.Target; });
}

Variable &add(std::deque<Variable> &All, Variable::Kind Home, Value &Storage, const Shape *Type,
              Blame Cause) {
  Variable &Var = All.emplace_back();
  Var.Home = Home;
  Var.Storage = &Storage;
  auto *Call = dyn_cast<CallBase>(&Storage);
  const Value *Holder = getLoadStorePointerOperand(&Storage);
  Var.Name = Call                          ? heapNameOf(*Call)
             : isa<Argument>(Storage)      ? sourceParameterOf(cast<Argument>(Storage)).Name
             : Holder && Holder->hasName() ? "*" + Holder->getName().str()
             : Storage.hasName()           ? Storage.getName().str()
             : isa<AllocaInst, GlobalVariable>(Storage) ? "tmp"
                                                        : "memory";
  if (isa<AllocaInst, GlobalVariable>(Storage))
    Var.Source = sourceVariableOf(Storage);
  Var.setShape(Type);
  Var.pack(Cause);
  return Var;
}

/// Whether \p Steps from \p T, or \p Length bytes there, are behind a fence without proof.
bool assumes(const Target &T, const AccessPath &Steps, const Offset &Length) {
  Location End = T.Where;
  End.Assumed = false;
  End.follow(Steps);
  End.makeRoom(Length);
  return End.Assumed;
}

} // namespace

std::deque<Variable> findUnfollowedStructs(const Plan &P, StructUses Uses) {
  using enum Variable::Kind;
  std::deque<Variable> All;
  for (auto [Node, Facts] : enumerate(P.Graph.Nodes)) {
    const Variable *Block = Facts.Object;
    const Shape *Type = Uses.OfNode[Node];
    if (!Type || P.Graph.NodeOf.lookup(Facts.Origin) != Node)
      continue;
    const Variable::Kind Outside = isa<Argument>(Facts.Origin) ? Port : Heap;
    if (Block && is_contained({Heap, Port}, Block->Home) && !Block->Declared)
      add(All, Block->Home, *Facts.Origin, Type,
          Block->Packed ? Block->Packed : Blame{Reason::PointerEscapes, Facts.Origin})
          .Name = Block->Name;
    else if (Block && Block->IsOfNumbers && !Type->isLeaf())
      add(All, Port, *Facts.Origin, Type, {Reason::UntypedStorage, Facts.Origin}).Name =
          Block->Name;
    else if (Block && !Type->isLeaf() && isGuessedLeaf(P, *Block))
      add(All, Port, *Facts.Origin, Type, {Reason::UnknownLayout, Facts.Origin}).Name = Block->Name;
    else if (!Block && comesFromOutside(P, *Facts.Origin))
      add(All, Outside, *Facts.Origin, Type, {Reason::ForeignMemory, Facts.Origin});
    else if (!Block && Uses.FromUnknown.contains(Node) && P.round().Points[Node].MayBeRaw &&
             !Type->isLeaf() && !needsNoEntry(P, *Facts.Origin, *Type))
      add(All, Outside, *Facts.Origin, Type, {Reason::UnknownOrigin, Facts.Origin});
  }
  // The first field of a global is used without naming the type.
  for (GlobalVariable &Extern : P.M.globals())
    if (Extern.isDeclaration() && holdsStruct(Extern.getValueType()) &&
        any_of(Extern.users(), IsaPred<LoadInst, StoreInst, GEPOperator, MemIntrinsic>))
      if (const Shape *Type = P.Types.of(Extern.getValueType()); Type && Type->isStruct())
        Uses.Unfollowed.try_emplace(&Extern, Type);
  for (auto [Base, Type] : Uses.Unfollowed) {
    if (!Base || isa<ConstantData, Function>(Base) || isOfCxxLibrary(*Base) || Type->isLeaf() ||
        (!P.Graph.RawUses.contains(Base) && !mayBeArena(*Base, *Type, P.M.getDataLayout())))
      continue;
    const auto *Symbol = dyn_cast<GlobalVariable>(Base);
    const bool IsOwn = isa<AllocaInst>(Base) || (Symbol && !Symbol->isDeclaration());
    add(All, isa<AllocaInst>(Base) ? Stack : Global, *Base, Type,
        {IsOwn ? Reason::UntypedStorage : Reason::ForeignMemory, Base});
  }
  return All;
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
