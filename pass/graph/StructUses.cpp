//===- StructUses.cpp - Which memory is used as a struct, followed or not -===//

#include "graph/StructUses.h"

#include "support/Indices.h"
#include "support/Types.h"

using namespace llvm;

namespace rmstruct {
namespace {

constexpr unsigned MaxLanes = 64;

/// Optimised code reaches an element of an array of pointers as it does a field.
bool isTable(const Value *Base) {
  const auto *Slot = dyn_cast_or_null<AllocaInst>(Base);
  const auto *Global = dyn_cast_or_null<GlobalVariable>(Base);
  return (Slot || Global) &&
         stripArrays(Slot ? Slot->getAllocatedType() : Global->getValueType())->isPointerTy();
}

/// An optimiser may move a pointer through memory as an integer.
bool isAddressSized(Instruction *Access) {
  return isa_and_nonnull<LoadInst, StoreInst>(Access) &&
         getLoadStoreType(Access)->isIntegerTy(Access->getDataLayout().getPointerSizeInBits());
}

/// Pointers may be stored as integers, in a vector or in parts, and loaded again with no cast.
bool storesAddress(const Instruction *Access) {
  const Value *Stored = isa_and_nonnull<StoreInst>(Access) ? Access->getOperand(0) : nullptr;
  for (unsigned Lane = 0; Lane < MaxLanes && isa_and_nonnull<InsertElementInst>(Stored); ++Lane) {
    if (isa<PtrToIntOperator>(cast<User>(Stored)->getOperand(1)))
      return true;
    Stored = cast<User>(Stored)->getOperand(0);
  }
  if (const auto *Part = dyn_cast_or_null<TruncInst>(Stored))
    Stored = Part->getOperand(0);
  if (const auto *Shift = dyn_cast_or_null<LShrOperator>(Stored))
    Stored = Shift->getOperand(0);
  return isa_and_nonnull<PtrToIntOperator>(Stored);
}

/// Adds the integers that \p Whole is put together from, as a pointer that is loaded in parts is.
void addParts(const Value *Whole, SmallPtrSetImpl<const Value *> &Parts) {
  for (SmallVector<const Value *, 8> Work = {Whole}; !Work.empty();)
    if (const auto *I = dyn_cast<Instruction>(Work.pop_back_val());
        I && Parts.insert(I).second &&
        is_contained<unsigned>({Instruction::ZExt, Instruction::Shl, Instruction::Or},
                               I->getOpcode()))
      append_range(Work, I->operand_values());
}

/// Numbers the places that may hold a pointer, such that a load and a store that meet agree.
class Cells {
public:
  explicit Cells(const FlowGraph &Graph) : Same(Graph.Nodes.size()) {
    for (const Flow &F : Graph.Flows)
      if (F.From.Node > NullNode)
        Same.join(F.To, of(F.From, F.Operand ? F.Operand->get() : nullptr));
    for (auto [Left, Right] : Graph.Aliases)
      Same.join(Left, Right);
  }

  /// A field stands for that field of every struct of its type.
  unsigned of(const Address &At, const Value *Pointer) {
    const auto *GEP = dyn_cast_or_null<GEPOperator>(Pointer);
    while (GEP && !GEP->getSourceElementType()->isStructTy() &&
           !GEP->getSourceElementType()->isIntegerTy(8))
      GEP = dyn_cast<GEPOperator>(GEP->getPointerOperand());
    const Value *Field = GEP ? GEP->getOperand(GEP->getNumOperands() - 1) : nullptr;
    const bool IsField = isa_and_nonnull<ConstantInt>(Field) && !isTable(At.Base);
    if (!IsField && At.Node > NullNode)
      return Same.find(At.Node);
    auto [Entry, IsNew] = Named.try_emplace(
        {IsField ? GEP->getSourceElementType() : nullptr, IsField ? Field : At.Base});
    if (IsNew)
      Entry->second = Same.add();
    return Same.find(Entry->second);
  }

private:
  Partition Same;
  DenseMap<std::pair<Type *, const Value *>, unsigned> Named;
};

/// Where each node gets its value from. The cells follow the nodes.
struct Sources {
  struct Edge {
    unsigned To;
    unsigned From;
    Value *Base = nullptr;
  };

  Sources(const FlowGraph &Graph, function_ref<bool(const CallSite &)> IsOpen)
      : NumNodes(Graph.Nodes.size()) {
    for (const Flow &F : Graph.Flows)
      Edges.push_back({F.To, F.From.Node, F.From.Base});
    for (auto [Result, Call] : Graph.Aliases)
      Edges.push_back({Call, Result});
    const unsigned Integers = NumNodes++;
    const bool HasCasts = addIntegers(Graph, Integers);
    Cells Memory(Graph);
    for (const Access &A : Graph.Accesses) {
      const unsigned Content = A.Content == NoNode && ((HasCasts && isAddressSized(A.At)) ||
                                                       Parts.contains(A.At) || storesAddress(A.At))
                                   ? Integers
                                   : A.Content;
      if (Content == NoNode)
        continue;
      const unsigned Cell =
          Integers + 1 + Memory.of(A.Where, A.At ? getLoadStorePointerOperand(A.At) : nullptr);
      NumNodes = std::max<size_t>(NumNodes, Cell + 1);
      Edges.push_back(A.Does == Access::Kind::Load ? Edge{Content, Cell} : Edge{Cell, Content});
    }
    addOpenCalls(Graph, IsOpen);
    addThrows(Graph);
    Into = Buckets(NumNodes, to_vector(seq<unsigned>(Edges.size())),
                   [&](unsigned Index) { return Edges[Index].To; });
  }

  /// All addresses that become integers meet in the cell \p Integers. Returns whether any integer
  /// becomes a pointer again.
  bool addIntegers(const FlowGraph &Graph, unsigned Integers) {
    const size_t Before = Edges.size();
    for (auto [Node, Facts] : enumerate(Graph.Nodes))
      if (const auto *Cast = dyn_cast_or_null<IntToPtrInst>(Facts.Origin)) {
        Edges.push_back({static_cast<unsigned>(Node), Integers});
        addParts(Cast->getOperand(0), Parts);
      }
    const bool HasCasts = Edges.size() > Before;
    for (const auto &[Node, Cause] : Graph.Escapes)
      if (Cause.Why == Reason::AddressAsInteger)
        Edges.push_back({Integers, Node});
    return HasCasts;
  }

  /// The calls and functions of one type meet in a cell for each parameter.
  void addOpenCalls(const FlowGraph &Graph, function_ref<bool(const CallSite &)> IsOpen) {
    DenseMap<FunctionType *, unsigned> FirstCell;
    for (const CallSite &Call : Graph.Calls) {
      if (Call.Callee == NoNode || !IsOpen(Call))
        continue;
      const Interface &Passed = Graph.Interfaces[Call.Interface];
      const auto [First, IsNew] = FirstCell.try_emplace(Passed.Type, NumNodes);
      NumNodes += IsNew ? Passed.Parameters.size() : 0;
      for (auto [Index, Node] : enumerate(Passed.Parameters))
        if (Node != NoNode)
          Edges.push_back({static_cast<unsigned>(First->second + Index), Node});
    }
    for (const Interface &Declared : Graph.Interfaces)
      if (const auto First = FirstCell.find(Declared.Type);
          First != FirstCell.end() && Declared.Owner && Declared.Owner->hasAddressTaken())
        for (auto [Index, Node] : enumerate(Declared.Parameters))
          if (Node != NoNode)
            Edges.push_back({Node, static_cast<unsigned>(First->second + Index)});
  }

  /// The C++ run time hands a thrown object to its destructor, which may be its only use.
  void addThrows(const FlowGraph &Graph) {
    for (const Interface &Destructor : Graph.Interfaces) {
      if (!Destructor.Owner || Destructor.Parameters.size() != 1 ||
          Destructor.Parameters.front() == NoNode)
        continue;
      for (const User *U : Destructor.Owner->users())
        if (const auto *Call = dyn_cast<CallBase>(U);
            Call && Call->arg_size() == 3 && Call->getCalledOperand()->getName() == "__cxa_throw")
          Edges.push_back({Destructor.Parameters.front(), Graph.nodeOrRaw(Call->getArgOperand(0))});
    }
  }

  size_t NumNodes;
  std::vector<Edge> Edges;
  Buckets Into;
  /// What the integers that become pointers are made of.
  SmallPtrSet<const Value *, 8> Parts;
};

} // namespace

StructUses::StructUses(const FlowGraph &Graph, function_ref<bool(const CallSite &)> IsOpen)
    : Unfollowed(Graph.RawUses) {
  // The first type to reach a node is the one that it keeps.
  std::vector<std::pair<int64_t, NodeId>> Uses;
  for (auto [Node, Facts] : enumerate(Graph.Nodes))
    if (Facts.UsedAs)
      Uses.emplace_back(-Facts.UsedAs->Size, Node);
  sort(Uses);
  const Sources Back(Graph, IsOpen);
  OfNode.resize(Back.NumNodes);
  for (const NodeId Use : make_second_range(Uses))
    for (SmallVector<unsigned, 16> Work = {Use}; !Work.empty();) {
      const unsigned Node = Work.pop_back_val();
      if (OfNode[Node])
        continue;
      OfNode[Node] = Graph.Nodes[Use].UsedAs;
      for (const Sources::Edge &E : elementsAt(Back.Edges, Back.Into[Node]))
        if (E.From == RawNode)
          Unfollowed.try_emplace(E.Base, OfNode[Node]);
        else
          Work.push_back(E.From);
    }
}

} // namespace rmstruct
