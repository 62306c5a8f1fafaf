//===- Functions.cpp - New signatures, and the calls and returns to match -===//

#include "rewrite/Functions.h"

#include "prepare/Aggregates.h"
#include "support/LLVMCompat.h"
#include "support/Loops.h"
#include "support/Successor.h"

#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/ValueMapper.h"

using namespace llvm;

namespace rmstruct {
namespace {

/// A variable that was in \p Whole is now in \p Parts, even if nothing joins them again.
void describeInParts(Value *Whole, ArrayRef<Placed> Parts, const DataLayout &DL) {
  for (DbgVariableRecord *Record : debugValuesOf(*Whole)) {
    const std::optional<uint64_t> Size = Record->getFragmentSizeInBits();
    if (DL.isBigEndian() || !Size || !Record->isDbgValue() || Record->hasArgList() ||
        Record->getExpression()->isComplex())
      continue;
    for (auto [Part, Position] : Parts) {
      const uint64_t Width = DL.getTypeSizeInBits(Part->getType());
      if (Position + Width > *Size || Width == *Size)
        continue;
      if (auto Fragment =
              DIExpression::createFragmentExpression(Record->getExpression(), Position, Width))
        DbgVariableRecord::createDbgVariableRecord(Part, Record->getVariable(), *Fragment,
                                                   Record->getDebugLoc(), *Record);
    }
    Record->eraseFromParent();
  }
}

} // namespace

FunctionRewriter::FunctionRewriter(Draft &Code, Joins &Joined)
    : DraftWriter(Code), Joined(Joined), Changes(P.Graph.Interfaces.size()) {
  for (const Signature &S : P.Signatures) {
    if (!changes(R, S))
      continue;
    Changes[S.Group] = &S;
    // New calls name the old function until the end, and must not be taken for dead.
    for (Function *Member : S.Members)
      Member->removeFnAttrs(Code.Stale.OfFunction);
  }
}

template <typename FunctionOrCall>
void FunctionRewriter::dropStaleAttributes(const Interface &Declared,
                                           FunctionOrCall &Holder) const {
  LLVMContext &Context = M.getContext();
  auto IsStale = [&](NodeId Node) { return Node != NoNode && R.viewOf(Node).AlignmentLimit; };
  if (R.Numberings.empty() && none_of(Declared.nodes(), IsStale))
    return;
  AttributeList Attributes = Holder.getAttributes();
  ArrayRef<NodeId> Nodes = Declared.Parameters;
  for (auto [Index, T] : enumerate(Declared.Type->params())) {
    const size_t Count = T->isAggregateType() ? elementsOf(T, DL).size() : 1;
    // The alignment of a `byval` parameter is part of the ABI.
    if (T->isPointerTy() && IsStale(Nodes.front()) &&
        !Attributes.hasParamAttr(Index, Attribute::ByVal))
      Attributes = Attributes.removeParamAttributes(Context, Index, Code.Stale.OfPointer);
    Nodes = Nodes.drop_front(Count);
  }
  if (Declared.Type->getReturnType()->isPointerTy() && IsStale(Declared.Results.front()))
    Attributes = Attributes.removeRetAttributes(Context, Code.Stale.OfPointer);
  // Following a handle reaches memory that no argument points to.
  if (!R.Numberings.empty())
    Attributes = Attributes.removeFnAttributes(Context, Code.Stale.OfFunction);
  Holder.setAttributes(Attributes);
}

void FunctionRewriter::updateAttributes(const Body &Own) {
  const Interface &Declared = P.Graph.Interfaces[Own.Interface];
  dropStaleAttributes(Declared, *Declared.Owner);
  // The plan has seen all that an inline function is passed here, but not in other modules.
  if (!R.Points.isFixed(Own.Interface) && Declared.Owner->hasLinkOnceODRLinkage() &&
      any_of(Declared.nodes(), [](NodeId Node) { return Node != NoNode; }))
    internalise(*Declared.Owner);
  for (const CallSite &Call : P.Graph.callsOf(Own))
    dropStaleAttributes(P.Graph.Interfaces[Call.Interface], *Call.At);
}

FunctionType *FunctionRewriter::typeOf(const Signature &S) const {
  SmallVector<Type *, 16> Parameters;
  Type *Result = Type::getVoidTy(M.getContext());
  for (const Channel &C : S.Parameters)
    for (const Port &Own : portsOf(R, C))
      Parameters.push_back(Own.Type);
  for (const Object *Pool : S.Pools)
    Parameters.append(R.viewOf(*Pool).numValues(), Pool->Var->AddressType);
  const bool ThroughPorts = returnsThroughPorts(R, S);
  for (const Channel &C : S.Results)
    for (const Port &Own : portsOf(R, C)) {
      if (ThroughPorts)
        Parameters.push_back(DL.getAllocaPtrType(M.getContext()));
      else
        Result = Own.Type;
    }
  return FunctionType::get(Result, Parameters, false);
}

AttributeList FunctionRewriter::attributesOf(const Signature &S, AttributeList Old) const {
  LLVMContext &Context = M.getContext();
  auto Kept = [&](const Channel &C, Type *Whole, AttributeSet Set) {
    return Whole == C.Type && isUnchanged(R, C)
               ? Set.removeAttributes(Context, Code.Stale.OfChannel)
               : AttributeSet();
  };
  SmallVector<AttributeSet, 16> Parameters;
  for (const Channel &C : S.Parameters)
    Parameters.append(portsOf(R, C).size(),
                      Kept(C, S.Type->getParamType(C.Parameter), Old.getParamAttrs(C.Parameter)));
  const AttributeSet Result =
      S.Results.size() == 1 ? Kept(S.Results.front(), S.Type->getReturnType(), Old.getRetAttrs())
                            : AttributeSet();
  return AttributeList::get(Context,
                            Old.getFnAttrs().removeAttributes(Context, Code.Stale.OfFunction),
                            Result, Parameters);
}

void FunctionRewriter::send(const Channel &C, Use &Operand, Values &Ports) {
  for (const BitField &F : C.Fields)
    Ports.push_back(Joined.partOf(Operand, F.Position, F.Type));
  if (C.IsCut)
    return;
  for (auto [Own, Scalar] : zip_equal(portsOf(R, C), Code.valuesOf(Operand))) {
    const bool IsAligned = Own.IsLoaded && R.viewOf(C.Node).IsUniform;
    Ports.push_back(Own.IsLoaded ? Builder.CreateAlignedLoad(Own.Type, Scalar,
                                                             IsAligned ? MaybeAlign() : Align(1))
                                 : Scalar);
  }
}

void FunctionRewriter::receive(const Channel &C, Value *Old, Values Ports) {
  if (auto *Extract = dyn_cast<ExtractValueInst>(Old))
    Code.Dead.insert(Extract);
  if (C.IsCut) {
    SmallVector<Placed, 8> Parts;
    for (auto [F, Scalar] : zip_equal(C.Fields, Ports))
      Parts.push_back({Scalar, F.Position});
    if (isa<Argument>(Old) && Parts.size() > 1)
      describeInParts(Old, Parts, DL);
    return Joined.defineInParts(Old, Parts);
  }
  for (auto [Own, Scalar] : zip_equal(portsOf(R, C), Ports))
    if (Own.IsLoaded) {
      AllocaInst *Home = Code.makeTemporary(Own.Type);
      Builder.CreateStore(Scalar, Home);
      Scalar = Home;
    }
  Code.define(Old, R.viewOf(C.Node == NoNode ? RawNode : C.Node), Ports);
}

Function *FunctionRewriter::rewriteFunction(const Signature &S, Function &Old) {
  const std::vector<NamedPort> Ports = namedPortsOf(R, S, Old);
  Function *New = makeSuccessor(Old, typeOf(S));
  New->setAttributes(attributesOf(S, Old.getAttributes()));
  New->eraseMetadata(LLVMContext::MD_callback);
  if (&Old != P.Top.Flat)
    internalise(*New);
  markSignatureChanged(*New);
  // The ports get the first pick of names.
  for (auto [Param, Own] : zip(New->args(), Ports))
    Param.setName(Own.Name);
  New->splice(New->end(), &Old);
  Successors[&Old] = New;

  moveToEntry(Builder, New);
  const Values All(make_pointer_range(New->args()));
  ArrayRef<Value *> Rest = All;
  auto Take = [&](size_t Count) {
    return Values(std::exchange(Rest, Rest.drop_front(Count)).take_front(Count));
  };
  ArrayRef<Channel> Channels = S.Parameters;
  for (Argument &Param : Old.args())
    for (Value *Scalar : elementsDefinedBy(&Param)) {
      const Channel &C = consumeFront(Channels);
      receive(C, Scalar, Take(portsOf(R, C).size()));
    }
  for (const Object *Pool : S.Pools)
    Code.StackPieces[Pool] = Code.keep(Take(R.viewOf(*Pool).numValues()));
  for (BasicBlock &Block : *New)
    if (auto *Return = dyn_cast<ReturnInst>(Block.getTerminator());
        Return && Return->getReturnValue())
      Returns.push_back(Return);
  Outputs = Values(Rest);
  return New;
}

void FunctionRewriter::rewriteReturns(const Signature &S) {
  for (ReturnInst *Old : std::exchange(Returns, {})) {
    Builder.SetInsertPoint(Old);
    Values Ports;
    for (auto [C, Scalar] : zip_equal(S.Results, elementsUsedBy(Old->getOperandUse(0))))
      send(C, *Scalar, Ports);
    for (auto [Output, Scalar] : zip(Outputs, Ports))
      Builder.CreateStore(Scalar, Output);
    Builder.CreateRet(Outputs.empty() && !Ports.empty() ? Ports.front() : nullptr);
    Code.Dead.insert(Old);
  }
}

void FunctionRewriter::rewriteCall(const Signature &S, CallBase &Old) {
  Builder.SetInsertPoint(&Old);
  Values Arguments;
  ArrayRef<Channel> Channels = S.Parameters;
  for (Use &Operand : Old.args())
    for (Use *Scalar : elementsUsedBy(Operand))
      send(consumeFront(Channels), *Scalar, Arguments);
  for (const Object *Pool : S.Pools)
    append_range(Arguments, Code.piecesOf(*Pool));
  const size_t FirstOutput = Arguments.size();
  if (returnsThroughPorts(R, S))
    for (const Channel &C : S.Results)
      for (const Port &Own : portsOf(R, C)) {
        Arguments.push_back(Code.makeTemporary(Own.Type));
        Arguments.back()->setName("result" + Own.Path);
      }

  SmallVector<OperandBundleDef, 1> Bundles;
  Old.getOperandBundlesAsDefs(Bundles);
  CallBase *New = nullptr;
  if (auto *Invoke = dyn_cast<InvokeInst>(&Old)) {
    New = Builder.CreateInvoke(typeOf(S), Old.getCalledOperand(), Invoke->getNormalDest(),
                               Invoke->getUnwindDest(), Arguments, Bundles);
    Builder.SetInsertPoint(Invoke->getNormalDest(), Invoke->getNormalDest()->getFirstInsertionPt());
    Builder.SetCurrentDebugLocation(Old.getDebugLoc());
  } else {
    New = Builder.CreateCall(typeOf(S), Old.getCalledOperand(), Arguments, Bundles);
  }
  New->setCallingConv(Old.getCallingConv());
  New->setAttributes(attributesOf(S, Old.getAttributes()));
  if (!New->getType()->isVoidTy())
    New->takeName(&Old);
  Code.Dead.insert(&Old);

  ArrayRef<Value *> Homes = ArrayRef(Arguments).drop_front(FirstOutput);
  for (auto [C, Scalar] : zip_equal(S.Results, elementsDefinedBy(&Old))) {
    Values Ports;
    for (const Port &Own : portsOf(R, C))
      Ports.push_back(Homes.empty() ? static_cast<Value *>(New)
                                    : Builder.CreateLoad(Own.Type, consumeFront(Homes)));
    receive(C, Scalar, Ports);
  }
}

/// Changes each table of functions once, where replacing them one by one would make it anew for
/// each.
static void remapTables(const MapVector<Function *, Function *> &Successors) {
  ValueToValueMapTy Replacements;
  SmallSetVector<Constant *, 8> Holders;
  for (auto [Old, New] : Successors)
    if (any_of(Old->users(), IsaPred<ConstantAggregate>)) {
      Replacements[Old] = New;
      Holders.insert(Old);
    }
  for (size_t Next = 0; Next < Holders.size(); ++Next)
    for (User *U : to_vector(Holders[Next]->users()))
      if (auto *Table = dyn_cast<GlobalVariable>(U))
        Table->setInitializer(MapValue(Table->getInitializer(), Replacements));
      else if (isa<ConstantAggregate>(U))
        Holders.insert(cast<Constant>(U));
}

void FunctionRewriter::removeOldFunctions() {
  for (Clone &C : P.Clones)
    for (Function **F : {&C.Original, &C.Copy})
      *F = lookupOr(Successors, *F, *F);
  remapTables(Successors);
  for (auto [Old, New] : Successors) {
    Old->removeDeadConstantUsers();
    Old->replaceAllUsesWith(New);
    Old->eraseFromParent();
  }
}

} // namespace rmstruct
