//===- StructUses.cpp - Which memory is used as a struct, followed or not -===//

#include "graph/StructUses.h"

#include "support/Indices.h"
#include "support/Types.h"

#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace rmstruct {
namespace {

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

/// Whether the bits of \p V, which is no pointer, can come from other values without memory.
bool passesBitsOn(const Value *V) {
  const auto *Call = dyn_cast<IntrinsicInst>(V);
  return !V->getType()->isPtrOrPtrVectorTy() && !isa<PtrToIntInst>(V) &&
         (Call ? Call->doesNotAccessMemory()
               : isa<BinaryOperator, CastInst, FreezeInst, SelectInst, PHINode, InsertElementInst,
                     ExtractElementInst, ShuffleVectorInst, InsertValueInst, ExtractValueInst,
                     Argument, CallBase>(V));
}

/// Adds \p Address, an integer, to \p Found with all that is computed from it, in any function.
void addDerived(const Value *Address, SmallPtrSetImpl<const Value *> &Found) {
  SmallVector<const Value *, 8> Work;
  auto Add = [&](const Value *V) {
    if (Found.insert(V).second && (V == Address || passesBitsOn(V)))
      Work.push_back(V);
  };
  for (Add(Address); !Work.empty();)
    for (const Use &U : Work.pop_back_val()->uses()) {
      const auto *Call = dyn_cast<CallBase>(U.getUser());
      const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
      if (Callee && !Callee->isDeclaration() && U.getOperandNo() < Callee->arg_size())
        Add(Callee->getArg(U.getOperandNo()));
      else if (const auto *Return = dyn_cast<ReturnInst>(U.getUser()))
        for_each(Return->getFunction()->users(), Add);
      else
        Add(U.getUser());
    }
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
    for (const Access &A : Graph.Accesses)
      if (A.Content != NoNode && A.Content > NullNode)
        hold(of(A), A.Content);
  }

  unsigned of(const Access &A) {
    return of(A.Where, A.At ? getLoadStorePointerOperand(A.At) : nullptr);
  }

private:
  /// The pointers that one cell holds lead to one cell, and so on at each further level.
  void hold(unsigned Cell, unsigned Pointer) {
    for (SmallVector<std::pair<unsigned, unsigned>, 4> Work = {{Cell, Pointer}}; !Work.empty();) {
      const auto [Holder, New] = Work.pop_back_val();
      const unsigned Kept = Same.find(Held.try_emplace(Same.find(Holder), New).first->second);
      const unsigned Gone = Same.find(New);
      if (Kept == Gone)
        continue;
      Same.join(Kept, Gone);
      if (const auto Deeper = Held.find(Gone); Deeper != Held.end())
        Work.emplace_back(Kept, Deeper->second);
    }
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

  Partition Same;
  DenseMap<unsigned, unsigned> Held;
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
      // Whatever is read from where a pointer is kept may end up in a cast.
      const bool MayBeAddress =
          (HasCasts && (A.Does == Access::Kind::Load || isAddressSized(A.At))) ||
          Derived.contains(A.At);
      const unsigned Content = A.Content == NoNode && MayBeAddress ? Integers : A.Content;
      if (Content == NoNode)
        continue;
      const unsigned Cell = Integers + 1 + Memory.of(A);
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
      if (isa_and_nonnull<IntToPtrInst>(Facts.Origin))
        Edges.push_back({static_cast<unsigned>(Node), Integers});
    const bool HasCasts = Edges.size() > Before;
    for (const auto &[Node, Cause] : Graph.Escapes)
      if (Cause.Why == Reason::AddressAsInteger) {
        Edges.push_back({Integers, Node});
        if (isa_and_nonnull<Instruction>(Cause.Use))
          addDerived(Cause.Use, Derived);
      }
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
  /// What is made of addresses. It may go through memory in any form, and be a pointer on the other
  /// side with no cast.
  SmallPtrSet<const Value *, 8> Derived;
};

} // namespace

StructUses::StructUses(const FlowGraph &Graph, function_ref<bool(const CallSite &)> IsOpen)
    : Unfollowed(Graph.RawUses) {
  // The first type to reach a node is the one that it keeps.
  std::vector<NodeId> Uses;
  for (auto [Node, Facts] : enumerate(Graph.Nodes))
    if (Facts.UsedAs)
      Uses.push_back(Node);
  sort(Uses, [&](NodeId A, NodeId B) {
    return std::pair(rankOfUse(*Graph.Nodes[B].UsedAs), A) <
           std::pair(rankOfUse(*Graph.Nodes[A].UsedAs), B);
  });
  const Sources Back(Graph, IsOpen);
  OfNode.resize(Back.NumNodes);
  for (const NodeId Use : Uses)
    for (SmallVector<unsigned, 16> Work = {Use}; !Work.empty();) {
      const unsigned Node = Work.pop_back_val();
      if (OfNode[Node])
        continue;
      OfNode[Node] = Graph.Nodes[Use].UsedAs;
      for (const Sources::Edge &E : elementsAt(Back.Edges, Back.Into[Node]))
        if (E.From != RawNode)
          Work.push_back(E.From);
        else if (const Shape *&Known = Unfollowed[E.Base];
                 !Known || (Known->isLeaf() && !OfNode[Node]->isLeaf()))
          Known = OfNode[Node];
    }
}

} // namespace rmstruct
