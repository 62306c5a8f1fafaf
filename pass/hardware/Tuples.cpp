//===- Tuples.cpp - Remove the tuples that no ABI dictates any more -------===//

#include "hardware/Tuples.h"

#include "hardware/Kernel.h"
#include "prepare/Aggregates.h"
#include "prepare/Normalise.h"
#include "rewrite/Attributes.h"
#include "support/Loops.h"
#include "support/Types.h"
#include "verify/StructCensus.h"

#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace rmstruct {
namespace {

class TupleRemover {
public:
  explicit TupleRemover(Function &Old)
      : Old(Old), DL(Old.getDataLayout()), Builder(Old.getContext()),
        ReturnsTuple(holdsStruct(Old.getReturnType())) {
    if (ReturnsTuple)
      Results = elementsOf(Old.getReturnType(), DL);
  }

  void run() {
    SmallVector<Type *, 8> Parameters;
    for (const Argument &Param : Old.args())
      append_range(Parameters,
                   map_range(elementsOf(Param.getType(), DL), std::mem_fn(&Element::Type)));
    Parameters.append(Results.size(), Builder.getPtrTy(DL.getAllocaAddrSpace()));
    Type *Result = ReturnsTuple ? Builder.getVoidTy() : Old.getReturnType();
    Function *New = moveBody(Old, FunctionType::get(Result, Parameters, false));
    New->removeFnAttrs(StaleAttributes().OfFunction);
    adaptBody(*New);
    for (User *U : make_early_inc_range(Old.users()))
      if (auto *Call = dyn_cast<CallBase>(U))
        adaptCall(*Call, *New);
    Old.replaceAllUsesWith(New);
    Old.eraseFromParent();
  }

private:
  void adaptBody(Function &New) {
    moveToEntry(Builder, &New);
    Argument *Next = New.arg_begin();
    for (Argument &Param : Old.args()) {
      Value *Whole = PoisonValue::get(Param.getType());
      const AttributeSet Facts = Old.getAttributes().getParamAttrs(Param.getArgNo());
      for (const Element &E : elementsOf(Param.getType(), DL)) {
        // The callee may rely on its own copy.
        if (Facts.hasAttribute(Attribute::ByVal))
          Next->addAttr(Facts.getAttribute(Attribute::ByVal));
        Next->setName(Param.getName());
        Whole = E.putInto(Builder, Whole, Next++);
      }
      Param.replaceAllUsesWith(Whole);
    }
    for (BasicBlock &Block : New) {
      auto *Return = dyn_cast<ReturnInst>(Block.getTerminator());
      if (!Return || !ReturnsTuple)
        continue;
      Builder.SetInsertPoint(Return);
      for (auto [E, Port] : zip_equal(Results, make_range(Next, New.arg_end())))
        Builder.CreateStore(E.takeFrom(Builder, Return->getReturnValue()), &Port);
      Builder.CreateRetVoid();
      Return->eraseFromParent();
    }
  }

  void adaptCall(CallBase &Call, Function &New) {
    moveToEntry(Builder, Call.getFunction());
    SmallVector<Value *, 2> Slots;
    for (const Element &E : Results)
      Slots.push_back(Builder.CreateAlloca(E.Type, nullptr, "result"));
    Builder.SetInsertPoint(&Call);
    SmallVector<Value *, 8> Arguments;
    for (Value *Argument : Call.args())
      for (const Element &E : elementsOf(Argument->getType(), DL))
        Arguments.push_back(E.takeFrom(Builder, Argument));
    append_range(Arguments, Slots);
    CallBase *Made = nullptr;
    if (auto *Invoke = dyn_cast<InvokeInst>(&Call)) {
      Made =
          Builder.CreateInvoke(&New, Invoke->getNormalDest(), Invoke->getUnwindDest(), Arguments);
      Builder.SetInsertPoint(Invoke->getNormalDest()->getFirstInsertionPt());
    } else {
      Made = Builder.CreateCall(&New, Arguments);
    }
    Made->setCallingConv(New.getCallingConv());
    Made->setAttributes(New.getAttributes().removeFnAttributes(New.getContext()));
    Value *Whole = Made;
    if (ReturnsTuple)
      Whole = PoisonValue::get(Call.getType());
    for (auto [E, Slot] : zip_equal(Results, Slots))
      Whole = E.putInto(Builder, Whole, Builder.CreateLoad(E.Type, Slot));
    Call.replaceAllUsesWith(Whole);
    Call.eraseFromParent();
  }

  Function &Old;
  const DataLayout &DL;
  IRBuilder<> Builder;
  const bool ReturnsTuple;
  SmallVector<Element, 1> Results;
};

} // namespace

void removeFreedTuples(Module &M) {
  if (!hasStructs(M))
    return;
  for (Function &F : M)
    separateInvokeResults(F);
  for (Function &F : make_early_inc_range(M))
    if ((holdsStruct(F.getReturnType()) || takesStruct(F.getFunctionType())) && !keepsAbi(F))
      TupleRemover(F).run();
  for (Function &F : M)
    if (!F.isDeclaration() && hasAggregateValues(F)) {
      EliminateUnreachableBlocks(F);
      separateInvokeResults(F);
      scalariseAggregates(F);
    }
}

} // namespace rmstruct
