//===- GraphBuilder.cpp - Turn values into the nodes and edges of a flow graph ===//

#include "analysis/graph/GraphBuilder.h"

#include "prepare/Aggregates.h"
#include "support/AddressSpaces.h"
#include "support/Types.h"

using namespace llvm;

namespace rmstruct {

NodeId GraphBuilder::newNode(Value *Origin) {
  Graph.Nodes.push_back({.Origin = Origin});
  return Graph.Nodes.size() - 1;
}

NodeId GraphBuilder::nodeFor(Value *V) {
  auto [Entry, IsNew] = Graph.NodeOf.try_emplace(V, Graph.Nodes.size());
  return IsNew ? newNode(V) : Entry->second;
}

void GraphBuilder::addVariable(Variable &V) {
  const NodeId Own = nodeFor(V.Storage);
  Graph.Nodes[Own].Object = &V;
  Graph.Nodes[Own].MayBeNull = V.Home == Variable::Kind::Heap;
}

LazyPath GraphBuilder::extentOf(Type *T) {
  const TypeSize Bytes = DL.getTypeStoreSize(T);
  return Routes.pathOf(Bytes.isScalable() || Bytes.getFixedValue() >= Offset::Limit
                           ? Offset::anyOf({0, Interval::Infinity})
                           : Offset(static_cast<int64_t>(Bytes.getFixedValue())));
}

Address GraphBuilder::addressOf(Value *Pointer) {
  const Address Found = Routes.addressOf(Pointer);
  if (auto *GEP = dyn_cast<GEPOperator>(Pointer); isa_and_nonnull<Constant>(GEP))
    noteType(*GEP);
  Value *Base = Found.Base;
  if (isa<ConstantPointerNull, UndefValue>(Base))
    return {Base, Found.Steps->empty() ? NullNode : RawNode, Found.Steps};
  if (!isa<Constant, AllocaInst>(Base))
    return {Base, nodeFor(Base), Found.Steps};
  if (!isa<GlobalValue, AllocaInst>(Base))
    escapeInside(*cast<Constant>(Base), {Reason::AddressAsInteger, Base});
  return {Base, Graph.nodeOrRaw(Base), Found.Steps};
}

void GraphBuilder::suggest(Value *Pointer, const Shape *Pointee) {
  if (!Pointee || !isPointer(Pointer) || Pointee->Size == 0)
    return;
  const Address At = addressOf(Pointer);
  const Variable *Own = Graph.Nodes[At.Node].Object;
  if (At.Node <= NullNode || (Own && !Own->WantsHint && !isa<Argument, CallBase>(At.Base)))
    return;
  const Hint Made = {At.Node, Pointee, At.Steps};
  if (At.Steps.isPending() ||
      (Made.isDisplaced() ? isa<CallBase>(At.Base)
                          : std::exchange(Graph.Nodes[At.Node].LastHint, Pointee) != Pointee))
    Graph.Hints.push_back(Made);
}

void GraphBuilder::noteType(GEPOperator &GEP) {
  Type *Stepped = stripArrays(GEP.getSourceElementType());
  auto *Struct = dyn_cast<StructType>(Stepped);
  if (Struct ? Struct->isLiteral() : !Stepped->isPointerTy() || isa<Constant>(GEP))
    return;
  suggest(GEP.getPointerOperand(), Types.of(Struct ? GEP.getSourceElementType() : Stepped));
}

void GraphBuilder::escape(Value *V, Blame Cause) {
  if (!mayHoldAddress(V))
    return;
  if (isa<InsertValueInst>(V) && isSmallAggregate(V->getType()))
    for (auto *Insert = dyn_cast<InsertValueInst>(V); Insert;
         Insert = dyn_cast<InsertValueInst>(Insert->getAggregateOperand()))
      escape(Insert->getInsertedValueOperand(), Cause);
  if (isPointer(V)) {
    if (const NodeId From = addressOf(V).Node; From > NullNode)
      Graph.Escapes.emplace_back(From, Cause);
  } else if (auto *C = dyn_cast<Constant>(V)) {
    escapeInside(*C, {Reason::AddressAsInteger, Cause.Use});
  }
}

void GraphBuilder::escapeInside(Constant &C, Blame Cause) {
  if (!isa<ConstantData, BlockAddress>(C) && Scanned.insert(&C).second)
    for (Value *Operand : C.operands())
      escape(Operand, Cause);
}

void GraphBuilder::escapeConstants(Instruction &I, unsigned Skipped) {
  for (Value *Operand : drop_begin(I.operands(), Skipped))
    if (!isPointer(Operand) && mayHoldAddress(Operand))
      escape(Operand, {Reason::AddressAsInteger, &I});
}

void GraphBuilder::defineRaw(Value *Result) {
  if (!isPointer(Result) && !Result->getType()->isAggregateType())
    return;
  for (Value *Scalar : elementsDefinedBy(Result))
    if (isPointer(Scalar)) {
      Node &Defined = Graph.Nodes[nodeFor(Scalar)];
      Defined.MayBeRaw = Defined.MayBeNull = true;
    }
}

void GraphBuilder::flow(Use &Operand, NodeId To, Instruction *At) {
  Graph.Flows.push_back({addressOf(Operand), To, At, &Operand});
}

void GraphBuilder::add(Access Made) {
  Made.HasFarContent =
      Made.Content != NoNode && Made.At && !isWordPointer(getLoadStoreType(Made.At), DL);
  if (Made.Where.Node > NullNode || Made.Content != NoNode ||
      (Made.Does == Access::Kind::Copy && Made.Source.Node > NullNode))
    Graph.Accesses.push_back(Made);
}

NodeId GraphBuilder::pin(Use &Operand, LazyPath Extent, bool Writes, Reason Why) {
  auto *At = cast<Instruction>(Operand.getUser());
  if (addressOf(Operand).Node <= NullNode)
    return RawNode;
  const NodeId Pin = newNode(At);
  Graph.Nodes[Pin].Pinned = {Why, At};
  flow(Operand, Pin, At);
  add({Writes ? Access::Kind::ForeignWrite : Access::Kind::ForeignRead,
       At,
       {nullptr, Pin, Routes.emptyPath()},
       Extent});
  return Pin;
}

void GraphBuilder::relate(Instruction &I, Value *Left, Value *Right) {
  const Address First = addressOf(Left);
  const Address Second = addressOf(Right);
  if (First.Node <= NullNode && Second.Node <= NullNode)
    return;
  const NodeId Meeting = newNode(&I);
  Graph.Comparisons.push_back(
      {&I, Meeting, static_cast<unsigned>(Graph.Flows.size()), Left, Right});
  Graph.Flows.push_back({First, Meeting, &I});
  Graph.Flows.push_back({Second, Meeting, &I});
}

} // namespace rmstruct
