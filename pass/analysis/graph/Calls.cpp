//===- Calls.cpp - What a call does with its pointers ---------------------===//

#include "analysis/graph/Calls.h"

#include "prepare/Aggregates.h"
#include "support/LLVMCompat.h"

using namespace llvm;

namespace rmstruct {

Offset CallCollector::lengthOf(const BlockArgument &Block, CallBase &Call) {
  if (!Block.Size)
    return Offset::anyOf({0, Block.MaxBytes});
  const Offset Size = Routes.lengthOf(Block.Size, Call);
  const Offset Count = Block.Count ? Routes.lengthOf(Block.Count, Call) : 1;
  // Either factor may be the size of an element.
  for (auto [Unit, Times] : {std::pair(&Count, &Size), std::pair(&Size, &Count)})
    if (Unit->isConstant() && Unit->Constant > 0 &&
        (Times->range() * Unit->Constant).Min < Offset::Limit)
      return Times->within(Times->range()) * Unit->Constant;
  return Offset::anyOf({0, (Size.range() * std::max<int64_t>(Count.range().Max, 1)).Max});
}

void CallCollector::addCallback(CallBase &Call, Value &Comparator, NodeId Block,
                                const Offset &Length, Value &ElementSize) {
  const auto Own = Graph.InterfaceOf.find(dyn_cast<Function>(&Comparator));
  if (Own == Graph.InterfaceOf.end() || !Graph.Interfaces[Own->second].IsFollowed)
    return escape(Call.getArgOperand(0), {Reason::ForeignCall, &Call});
  const auto *Fixed = dyn_cast<ConstantInt>(&ElementSize);
  const int64_t Unit = Fixed ? std::max<int64_t>(Fixed->getLimitedValue(Offset::Limit), 1) : 1;
  const Interval Starts = {0, std::max<int64_t>((Length + -Unit).range().Max, 0)};
  for (const NodeId Param : Graph.Interfaces[Own->second].Parameters)
    if (Param != NoNode)
      Graph.Flows.push_back(
          {{nullptr, Block, Routes.stepOf(Offset::anyOf(Starts, Unit), Unit)}, Param});
}

void CallCollector::addCall(CallBase &Call, unsigned Index, NodeId Callee) {
  Graph.Calls.push_back({&Call, Index, Callee, static_cast<unsigned>(Graph.Flows.size()),
                         static_cast<unsigned>(Graph.Aliases.size())});
  passAll(Call.args(), Graph.Interfaces[Index].Parameters, Call);
  for (auto [Scalar, Result] : zip(elementsDefinedBy(&Call), Graph.Interfaces[Index].Results))
    if (Result != NoNode)
      Graph.Aliases.emplace_back(Result, nodeFor(Scalar));
}

void CallCollector::redirect(CallSite &Call, unsigned Index) {
  Call.Interface = Index;
  unsigned NextFlow = Call.FirstFlow;
  unsigned NextAlias = Call.FirstAlias;
  for (NodeId Param : Graph.Interfaces[Index].Parameters)
    if (Param != NoNode)
      Graph.Flows[NextFlow++].To = Param;
  for (NodeId Result : Graph.Interfaces[Index].Results)
    if (Result != NoNode)
      Graph.Aliases[NextAlias++].first = Result;
}

void CallCollector::passAll(iterator_range<Use *> Operands, ArrayRef<NodeId> Nodes,
                            Instruction &At) {
  for (Use &Operand : Operands)
    for (Use *Scalar : elementsUsedBy(Operand)) {
      if (const NodeId To = consumeFront(Nodes); To != NoNode)
        flow(*Scalar, To, cast<Instruction>(Scalar->getUser()));
      else
        escape(*Scalar, {Reason::AddressAsInteger, &At});
    }
}

void CallCollector::addForeignCall(CallBase &Call) {
  const LibraryCall Known = libraryCallOf(Call);
  auto *Callee = dyn_cast<Function>(Call.getCalledOperand());
  const Blame Cause = {
      Callee && !Callee->isDeclaration() ? Reason::FixedSignature : Reason::ForeignCall, &Call};
  escape(Call.getCalledOperand(), Cause);
  if (!Known.ReturnsIntoFirst)
    defineRaw(&Call);
  for (Use &Argument : Call.args()) {
    const unsigned Index = Argument.getOperandNo();
    const auto *Block = find_if(Known.Blocks, [&](auto &B) { return B.Index == Index; });
    if (Block == Known.Blocks.end()) {
      if (Call.isByValArgument(Index))
        pin(Argument, extentOf(Call.getParamByValType(Index)), false, Cause.Why);
      else
        escape(Argument, Cause);
      continue;
    }
    const Offset Length = lengthOf(*Block, Call);
    const NodeId Pin = pin(Argument, Routes.pathOf(Length), Block->Writes, Reason::BytesObserved);
    if (Index == 0 && Known.Comparator)
      addCallback(Call, *Known.Comparator, Pin, Length, *Block->Size);
    if (Index > 0 || !Known.ReturnsIntoFirst)
      continue;
    const NodeId Result = nodeFor(&Call);
    Graph.Nodes[Result].MayBeNull = true;
    Graph.Nodes[Result].Pinned = {Reason::BytesObserved, &Call};
    const Offset Within = Offset::anyOf({0, std::max<int64_t>(Length.range().Max - 1, 0)});
    Graph.Flows.push_back({{nullptr, Pin, Routes.stepOf(Within, 1)}, Result});
  }
}

void CallCollector::addHeapCall(CallBase &Call, HeapCall Heap) {
  for (Use &Argument : drop_begin(Call.args(), Heap.releases()))
    escape(Argument, {Reason::ForeignCall, &Call});
  if (!Heap.releases())
    return;
  // What `realloc` returns is what it was given, or else its own new variable.
  const NodeId Released = Heap.allocates() ? nodeFor(&Call) : newNode(&Call);
  flow(Call.getArgOperandUse(0), Released, &Call);
  add({Access::Kind::Release,
       &Call,
       {nullptr, Released, Routes.emptyPath()},
       Routes.pathOf(Offset::anyOf({0, Interval::Infinity}))});
}

} // namespace rmstruct
