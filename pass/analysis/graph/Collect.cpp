//===- Collect.cpp - Read the flow graph off a module ---------------------===//
//
// Any use of a pointer that has no visitor here is an escape.
//
//===----------------------------------------------------------------------===//

#include "analysis/graph/Collect.h"

#include "analysis/graph/Calls.h"
#include "analysis/graph/IntegerAddresses.h"
#include "analysis/objects/Library.h"
#include "analysis/objects/Marks.h"
#include "layout/Initialiser.h"
#include "prepare/Aggregates.h"
#include "support/LLVMCompat.h"
#include "support/SourceNames.h"
#include "support/TailCalls.h"
#include "support/Types.h"

#include "llvm/IR/InstVisitor.h"

using namespace llvm;

namespace rmstruct {
namespace {

class Collector : public InstVisitor<Collector>, CallCollector {
public:
  Collector(FlowGraph &Graph, Variables &Vars, TypeShapes &Types, Addresses &Routes)
      : CallCollector(Graph, Types, Routes), Vars(Vars) {}

  void collect(Module &M) {
    Graph.Nodes = {{.MayBeRaw = true}, {.MayBeNull = true}};
    for (Variable &V : Vars)
      addVariable(V);
    for (Function &F : M)
      addInterface(F);
    for (GlobalVariable &Global : M.globals())
      if (Vars.covers(Global))
        addInitialiser(Global);
    for (GlobalValue &Symbol : M.global_values())
      if (!isa<GlobalVariable>(Symbol))
        for (Value *Operand : Symbol.operands())
          escape(Operand, {Reason::FixedPlacement, &Symbol});
    for (Function &F : M)
      if (Vars.covers(F))
        addBody(F);
  }

  void collect(ArrayRef<Clone> Clones, Seeds &Changed) {
    SmallPtrSet<const Function *, 8> Originals;
    const size_t NumVariables = Vars.size();
    for (const Clone &C : Clones) {
      Originals.insert(C.Original);
      Changed.Interfaces.push_back(Graph.InterfaceOf.lookup(C.Original));
      Vars.addLocals(*C.Copy);
    }
    for (Variable &V : drop_begin(Vars, NumVariables))
      addVariable(V);
    for (const Clone &C : Clones)
      addInterface(*C.Copy);
    for (CallSite &Call : Graph.Calls)
      if (Originals.contains(Graph.Interfaces[Call.Interface].Owner))
        redirect(Call, Graph.InterfaceOf[Call.At->getCalledFunction()]);
    for (const Clone &C : Clones)
      addBody(*C.Copy);
  }

  /// Debug info knows what a pointer variable points to where no instruction names a type.
  void visitBasicBlock(BasicBlock &Block) {
    if (!HasDebugInfo)
      return;
    for (Instruction &I : Block)
      for (DbgVariableRecord &Record : filterDbgVars(I.getDbgRecordRange())) {
        Value *Held = Record.isDbgValue() && !Record.hasArgList() ? Record.getValue() : nullptr;
        if (!isa_and_nonnull<Argument, CallBase, PHINode, LoadInst>(Held) || !isPointer(Held) ||
            !isWholeVariable(*Record.getExpression()))
          continue;
        if (const DIType *Pointee = pointeeOf(Record.getVariable()->getType());
            describesStruct(Pointee))
          suggest(Held, Types.of(Pointee));
      }
  }

  void visitInstruction(Instruction &I) {
    if (relatesAddresses(&I)) {
      int64_t Bias = 0;
      return relate(I, pointerBehind(I.getOperand(0), Bias), pointerBehind(I.getOperand(1), Bias));
    }
    if (!mayHoldAddress(&I) && none_of(I.operand_values(), mayHoldAddress))
      return;
    if (Routes.isArithmetic(&I) || isOnlyRelated(I))
      return escapeConstants(I, 1);
    for (Value *Operand : I.operands())
      escape(Operand, {isAddressCast(&I) ? Reason::AddressAsInteger : Reason::UnsupportedUse, &I});
    defineRaw(&I);
  }

  void visitAllocaInst(AllocaInst &Slot) { escapeConstants(Slot); }

  void visitGetElementPtrInst(GetElementPtrInst &GEP) {
    if (Routes.addressOf(&GEP).Base != &GEP)
      escapeConstants(GEP, 1);
    else
      visitInstruction(GEP);
    noteType(cast<GEPOperator>(GEP));
  }

  void visitPHINode(PHINode &Phi) {
    // There must be room for a conversion at the end of each predecessor.
    auto HasNoRoom = [](BasicBlock *From) {
      return isa<CatchSwitchInst, CallBrInst>(From->back());
    };
    if (!isPointer(&Phi) || any_of(Phi.blocks(), HasNoRoom))
      return visitInstruction(Phi);
    Graph.Choices.push_back(nodeFor(&Phi));
    for (Use &Incoming : Phi.incoming_values())
      flow(Incoming, nodeFor(&Phi), Phi.getIncomingBlock(Incoming)->getTerminator());
  }

  void visitSelectInst(SelectInst &Select) {
    if (!isPointer(&Select))
      return visitInstruction(Select);
    Graph.Choices.push_back(nodeFor(&Select));
    escape(Select.getCondition(), {Reason::AddressAsInteger, &Select});
    flow(Select.getOperandUse(1), nodeFor(&Select), &Select);
    flow(Select.getOperandUse(2), nodeFor(&Select), &Select);
  }

  void visitFreezeInst(FreezeInst &Freeze) {
    if (!isPointer(&Freeze))
      return visitInstruction(Freeze);
    passOn(Freeze);
    Graph.Nodes[Graph.Choices.back()].Classes = classesOf(&Freeze);
  }

  void visitICmpInst(ICmpInst &Compare) {
    if (!isPointer(Compare.getOperand(0)))
      return visitInstruction(Compare);
    relate(Compare, Compare.getOperand(0), Compare.getOperand(1));
  }

  void visitLoadInst(LoadInst &Load) {
    if (!isCuttable(Load))
      return pinAccess(Load, Load.getPointerOperandIndex(), Load.getType());
    add({Access::Kind::Load, &Load, addressOf(Load.getPointerOperand()), extentOf(Load.getType()),
         isPointer(&Load) ? nodeFor(&Load) : NoNode});
  }

  void visitStoreInst(StoreInst &Store) {
    Value *Stored = Store.getValueOperand();
    if (!isCuttable(Store))
      return pinAccess(Store, Store.getPointerOperandIndex(), Stored->getType());
    const NodeId Content = isPointer(Stored) ? newNode(&Store) : NoNode;
    if (Content != NoNode)
      flow(Store.getOperandUse(0), Content, &Store);
    else
      escape(Stored, {Reason::AddressAsInteger, &Store});
    add({Access::Kind::Store, &Store, addressOf(Store.getPointerOperand()),
         extentOf(Stored->getType()), Content});
  }

  void visitAtomicRMWInst(AtomicRMWInst &I) { pinAccess(I, 0, I.getType()); }
  void visitAtomicCmpXchgInst(AtomicCmpXchgInst &I) {
    pinAccess(I, 0, I.getCompareOperand()->getType());
  }

  void visitMemSetInst(MemSetInst &Fill) {
    escapeConstants(Fill, 1);
    add(blockAccess(Fill));
  }

  void visitMemTransferInst(MemTransferInst &Copy) {
    escapeConstants(Copy, 2);
    add(blockAccess(Copy));
  }

  /// A scalar of an aggregate that goes out is seen where the aggregate is used.
  void visitInsertValueInst(InsertValueInst &Insert) {
    if (!isSmallAggregate(Insert.getType()))
      visitInstruction(Insert);
  }

  void visitExtractValueInst(ExtractValueInst &Extract) {
    if (!isa<Argument, CallBase>(Extract.getAggregateOperand()) ||
        !isSmallAggregate(Extract.getAggregateOperand()->getType()))
      visitInstruction(Extract);
  }

  void visitReturnInst(ReturnInst &Return) {
    if (Return.getReturnValue())
      passAll(Return.operands(), Graph.Interfaces[Graph.InterfaceOf[Return.getFunction()]].Results,
              Return);
  }

  void visitIntrinsicInst(IntrinsicInst &Call) {
    if (Routes.isArithmetic(&Call))
      return;
    if (Call.getIntrinsicID() == Intrinsic::ptr_annotation && isPointer(&Call))
      return passOn(Call);
    if (Call.getIntrinsicID() == Intrinsic::var_annotation &&
        isa<AllocaInst, Argument>(Call.getArgOperand(0)->stripPointerCasts()))
      return;
    if (Call.isLifetimeStartOrEnd() ||
        is_contained({Intrinsic::assume, Intrinsic::prefetch, Intrinsic::invariant_start,
                      Intrinsic::invariant_end, Intrinsic::objectsize},
                     Call.getIntrinsicID()))
      return defineRaw(&Call);
    visitInstruction(Call);
  }

  void visitCallBase(CallBase &Call) {
    for (Use &Extra : make_range(Call.arg_end(), Call.data_operands_end()))
      escape(Extra, {Reason::UnsupportedUse, &Call});
    if (const HeapCall Heap = heapCallOf(Call); Heap.Does != HeapCall::Kind::None)
      return addHeapCall(Call, Heap);
    auto *Callee = dyn_cast<Function>(Call.getCalledOperand());
    const bool IsOrdinary = !Call.isInlineAsm() && !Call.isMustTailCall() &&
                            !Call.hasFnAttr(FormerTailCallAttribute) &&
                            !Call.getFunctionType()->isVarArg() && !isa<CallBrInst>(Call);
    if (IsOrdinary && !Callee)
      return addCall(Call, addInterface(Call.getFunctionType(), nullptr),
                     addressOf(Call.getCalledOperand()).Node);
    if (const auto Own = Graph.InterfaceOf.find(Call.getCalledFunction());
        IsOrdinary && Own != Graph.InterfaceOf.end() && Graph.Interfaces[Own->second].IsFollowed)
      return addCall(Call, Own->second, NoNode);
    addForeignCall(Call);
  }

private:
  void addBody(Function &F) {
    auto Now = [&] {
      auto Length = [](const auto &List) { return static_cast<unsigned>(List.size()); };
      return Lengths{Length(Graph.Flows), Length(Graph.Accesses), Length(Graph.Comparisons),
                     Length(Graph.Calls), Length(Graph.Choices)};
    };
    Routes.forgetAddresses();
    HasDebugInfo = F.getSubprogram();
    const Lengths From = Now();
    visit(F);
    Graph.Bodies.push_back({Graph.InterfaceOf.lookup(&F), From, Now()});
  }

  /// The result of \p I is its first operand.
  void passOn(Instruction &I) {
    Graph.Choices.push_back(nodeFor(&I));
    flow(I.getOperandUse(0), nodeFor(&I), &I);
  }

  /// Whether the value of a load or store can be put together from integers.
  bool isCuttable(Instruction &I) const {
    Type *T = getLoadStoreType(&I);
    return !I.isAtomic() && !T->isScalableTy() &&
           (T->isPointerTy() || T->isIntOrIntVectorTy() || T->isFPOrFPVectorTy());
  }

  Access blockAccess(MemIntrinsic &Block) {
    auto *Copy = dyn_cast<MemTransferInst>(&Block);
    return {Copy ? Access::Kind::Copy : Access::Kind::Fill,
            &Block,
            addressOf(Block.getRawDest()),
            Routes.extentOf(Block),
            NoNode,
            Copy ? addressOf(Copy->getRawSource()) : Address()};
  }

  void pinAccess(Instruction &I, unsigned PointerIndex, Type *Accessed) {
    for (Use &Operand : I.operands())
      if (Operand.getOperandNo() != PointerIndex)
        escape(Operand, {Reason::PointerEscapes, &I});
    pin(I.getOperandUse(PointerIndex), extentOf(Accessed), !isa<LoadInst>(I),
        I.isAtomic() ? Reason::AtomicAccess : Reason::UnsupportedUse);
    defineRaw(&I);
  }

  unsigned addInterface(FunctionType *Type, Function *Owner) {
    Interface Made = {Type, Owner, {}, {}};
    auto AddNodes = [&](llvm::Type *Whole, SmallVectorImpl<NodeId> &Nodes) {
      for (const Element &E : elementsOf(Whole, DL))
        Nodes.push_back(E.Type->isPointerTy() ? newNode(Owner) : NoNode);
    };
    AddNodes(Type->getReturnType(), Made.Results);
    if (!Owner)
      for (llvm::Type *Param : Type->params())
        AddNodes(Param, Made.Parameters);
    Graph.Interfaces.push_back(std::move(Made));
    return Graph.Interfaces.size() - 1;
  }

  void addInterface(Function &F) {
    if (!Vars.covers(F))
      return;
    const unsigned Index = Graph.InterfaceOf[&F] = addInterface(F.getFunctionType(), &F);
    Graph.Interfaces[Index].IsFollowed = canClone(F);
    Graph.Interfaces[Index].IsFixed = !Vars.mayChange(F);
    if (!Graph.Interfaces[Index].IsFixed)
      Graph.Nodes[nodeFor(&F)].Code = &F;
    for (Argument &Param : F.args()) {
      for (Value *Scalar : elementsDefinedBy(&Param))
        Graph.Interfaces[Index].Parameters.push_back(isPointer(Scalar) ? nodeFor(Scalar) : NoNode);
      if (Type *Pointee = Param.getPointeeInMemoryValueType())
        suggest(&Param, Types.of(Pointee));
    }
  }

  void addInitialiser(GlobalVariable &Global) {
    forEachAddress(Global.getInitializer(), DL, [&](Constant *Scalar, uint64_t At) {
      // The pieces of a variable inherit its annotations.
      if (Global.getName() == "llvm.global.annotations" && Vars.find(Scalar->stripPointerCasts()))
        return;
      const bool IsFollowed = isPointer(Scalar) && Vars.find(&Global);
      if (!IsFollowed)
        escape(Scalar, {Global.getName().starts_with("llvm.") ? Reason::FixedPlacement
                                                              : Reason::PointerEscapes,
                        &Global});
      if (!Vars.find(&Global))
        return;
      const NodeId Content = newNode(&Global);
      Graph.Flows.push_back(
          {IsFollowed ? addressOf(Scalar) : Address{Scalar, RawNode, Routes.emptyPath()}, Content});
      add({Access::Kind::Store,
           nullptr,
           {&Global, nodeFor(&Global), Routes.pathOf(static_cast<int64_t>(At))},
           extentOf(Scalar->getType()),
           Content});
    });
  }

  Variables &Vars;
  bool HasDebugInfo = false;
};

} // namespace

FlowGraph collect(Module &M, Variables &Vars, TypeShapes &Types, Addresses &Routes) {
  FlowGraph Graph;
  // Unused room is never touched, whereas growing would copy each list to fresh pages.
  const size_t Room = Vars.numInstructions() / 2;
  Graph.Nodes.reserve(Room);
  Graph.Flows.reserve(Room);
  Graph.Accesses.reserve(Room);
  Graph.Calls.reserve(Room / 4);
  Graph.Hints.reserve(Room / 4);
  Graph.Comparisons.reserve(Room / 8);
  Collector(Graph, Vars, Types, Routes).collect(M);
  return Graph;
}

void collectClones(ArrayRef<Clone> Clones, FlowGraph &Graph, Variables &Vars, TypeShapes &Types,
                   Addresses &Routes, Seeds &Changed) {
  const size_t OldNodes = Graph.Nodes.size();
  const size_t OldInterfaces = Graph.Interfaces.size();
  const size_t OldFlows = Graph.Flows.size();
  const size_t OldAccesses = Graph.Accesses.size();
  const size_t OldEscapes = Graph.Escapes.size();
  Collector(Graph, Vars, Types, Routes).collect(Clones, Changed);
  append_range(Changed.Nodes, seq<NodeId>(OldNodes, Graph.Nodes.size()));
  append_range(Changed.Interfaces, seq<unsigned>(OldInterfaces, Graph.Interfaces.size()));
  // A clone also uses globals and calls functions, whose nodes are old.
  for (const Flow &F : drop_begin(Graph.Flows, OldFlows))
    Changed.Nodes.push_back(F.To);
  for (const Access &A : drop_begin(Graph.Accesses, OldAccesses))
    Changed.add(A);
  append_range(Changed.Nodes, make_first_range(drop_begin(Graph.Escapes, OldEscapes)));
}

} // namespace rmstruct
