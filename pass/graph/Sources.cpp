//===- Sources.cpp - Where each pointer may come from, followed or not ----===//

#include "graph/Sources.h"

#include "objects/Library.h"
#include "support/Types.h"

#include "llvm/Analysis/ValueTracking.h"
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
  Cells(const FlowGraph &Graph, size_t NumNodes, ArrayRef<Sources::Edge> Passed) : Same(NumNodes) {
    for (const Sources::Edge &E : Passed)
      if (E.From > NullNode)
        Same.join(E.To, E.From);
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

} // namespace

Sources::Sources(const FlowGraph &Graph, GroupOfInterface GroupOf) : NumNodes(Graph.Nodes.size()) {
  addIndirectCalls(Graph, GroupOf);
  for (auto [Index, Own] : enumerate(Graph.Interfaces))
    if (Own.Owner && !GroupOf(Index))
      addCallsByName(Graph, Own);
  // What the pass does not model, such as a mask or a cast, may yield its operand.
  for (const auto &[Node, Cause] : Graph.Escapes)
    if (const NodeId Result = Graph.nodeOrRaw(Cause.Use);
        Cause.Why == Reason::UnsupportedUse && Result != RawNode)
      Edges.push_back({Result, Node});
  Cells Memory(Graph, NumNodes, Edges);
  for (const Flow &F : Graph.Flows)
    Edges.push_back({F.To, F.From.Node, F.From.Base});
  for (auto [Result, Call] : Graph.Aliases)
    Edges.push_back({Call, Result});
  const unsigned Integers = NumNodes++;
  const bool HasCasts = addIntegers(Graph, Integers);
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
  Into = Buckets(NumNodes, to_vector(seq<unsigned>(Edges.size())),
                 [&](unsigned Index) { return Edges[Index].To; });
}

/// All addresses that become integers meet in the cell \p Integers. Returns whether any integer
/// becomes a pointer again.
bool Sources::addIntegers(const FlowGraph &Graph, unsigned Integers) {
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

/// The calls and functions that may meet do so in a cell for each parameter and result.
void Sources::addIndirectCalls(const FlowGraph &Graph, GroupOfInterface GroupOf) {
  DenseMap<std::pair<FunctionType *, unsigned>, unsigned> FirstCell;
  auto KeyOf = [&](unsigned Index) {
    return std::pair(Graph.Interfaces[Index].Type,
                     GroupOf(Index).value_or(Graph.Interfaces.size()));
  };
  auto Connect = [&](const Interface &Side, unsigned Cell) {
    for (auto [Index, Node] : enumerate(Side.nodes())) {
      const bool Receives = (Index < Side.Parameters.size()) == (Side.Owner != nullptr);
      if (Node != NoNode)
        Edges.push_back(Receives ? Edge{Node, Cell} : Edge{Cell, Node});
      ++Cell;
    }
  };
  for (const CallSite &Call : Graph.Calls) {
    if (Call.Callee == NoNode)
      continue;
    const Interface &Passed = Graph.Interfaces[Call.Interface];
    const auto [First, IsNew] = FirstCell.try_emplace(KeyOf(Call.Interface), NumNodes);
    NumNodes += IsNew ? Passed.Parameters.size() + Passed.Results.size() : 0;
    Connect(Passed, First->second);
  }
  for (auto [Index, Declared] : enumerate(Graph.Interfaces))
    if (const auto First = FirstCell.find(KeyOf(Index));
        First != FirstCell.end() && Declared.Owner && Declared.Owner->hasAddressTaken())
      Connect(Declared, First->second);
}

/// The graph lets the pointers escape at the calls that the pass does not rewrite, even where it
/// is plain which parameter each becomes.
void Sources::addCallsByName(const FlowGraph &Graph, const Interface &Own) {
  auto Pass = [&](Value *Argument, unsigned Index) {
    const auto Param = Index < Own.Owner->arg_size() ? Graph.NodeOf.find(Own.Owner->getArg(Index))
                                                     : Graph.NodeOf.end();
    Value *Base = getUnderlyingObject(Argument);
    if (Param != Graph.NodeOf.end() && !isa<ConstantData>(Base))
      Edges.push_back({Param->second, Graph.nodeOrRaw(Base), Base});
  };
  for (Use &U : Own.Owner->uses()) {
    auto *Call = dyn_cast<CallBase>(U.getUser());
    if (!Call)
      continue;
    if (!Call->isCallee(&U)) {
      for (auto [Index, Argument] : enumerate(callbackArgumentsOf(U)))
        Pass(Argument, Index);
      continue;
    }
    for (Use &Argument : Call->args())
      Pass(Argument, Argument.getOperandNo());
    if (const NodeId Result = Graph.nodeOrRaw(Call);
        Result != RawNode && Own.Results.size() == 1 && Own.Results.front() != NoNode)
      Edges.push_back({Result, Own.Results.front()});
  }
}

} // namespace rmstruct
