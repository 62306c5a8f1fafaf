//===- Routine.cpp - Write a small function with loops and variables ------===//

#include "lower/Routine.h"

#include "support/TargetAttributes.h"

#include "llvm/IR/Dominators.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

using namespace llvm;

namespace rmstruct {

/// Some ABIs widen a narrow integer argument as its attributes say.
static void keepExtensions(const CallBase &Old, CallBase &New) {
  for (unsigned Index : seq(New.arg_size()))
    for (Attribute::AttrKind Kind : {Attribute::SExt, Attribute::ZExt})
      if (Old.paramHasAttr(Index, Kind))
        New.addParamAttr(Index, Kind);
}

void redirect(CallBase &Call, Function &Substitute) {
  Call.setCalledFunction(&Substitute);
  Call.setAttributes({});
}

Routine::Routine(FunctionType *Type, const Twine &Name, Function &Caller)
    : IRBuilder<>(Caller.getContext()),
      F(*Function::Create(Type, GlobalValue::InternalLinkage, Name, Caller.getParent())),
      Index(Caller.getDataLayout().getIndexType(Context, 0)) {
  inheritTargetAttributes(F, Caller);
  SetInsertPoint(BasicBlock::Create(Context, "entry", &F));
}

Value *Routine::argument(unsigned Index, const Twine &Name) {
  F.getArg(Index)->setName(Name);
  return F.getArg(Index);
}

AllocaInst *Routine::local(Type *Type, const Twine &Name) {
  return IRBuilder<>(&F.getEntryBlock(), F.getEntryBlock().begin())
      .CreateAlloca(Type, nullptr, Name);
}

AllocaInst *Routine::variable(Value *Initial, const Twine &Name) {
  CreateStore(Initial, Variables.emplace_back(local(Initial->getType(), Name)));
  return Variables.back();
}

Value *Routine::read(AllocaInst *Variable) {
  return CreateLoad(Variable->getAllocatedType(), Variable);
}

void Routine::when(Value *Condition, function_ref<void()> Then) {
  BasicBlock *Taken = BasicBlock::Create(Context, "then", &F);
  BasicBlock *After = BasicBlock::Create(Context, "after");
  CreateCondBr(Condition, Taken, After);
  SetInsertPoint(Taken);
  Then();
  if (!GetInsertBlock()->getTerminator())
    CreateBr(After);
  After->insertInto(&F);
  SetInsertPoint(After);
}

void Routine::whilst(function_ref<Value *()> Condition, function_ref<void()> Body) {
  BasicBlock *Head = BasicBlock::Create(Context, "loop", &F);
  CreateBr(Head);
  SetInsertPoint(Head);
  when(Condition(), [&] {
    Body();
    CreateBr(Head);
  });
}

void Routine::countTo(Value *End, function_ref<void(Value *)> Body) {
  if (End == number(1))
    return Body(number(0));
  AllocaInst *Counter = variable(number(0), "i");
  whilst([&] { return CreateICmpULT(read(Counter), End); },
         [&] {
           Value *Current = read(Counter);
           Body(Current);
           CreateStore(CreateNUWAdd(Current, number(1)), Counter);
         });
}

Value *Routine::callLike(CallBase &Model, ArrayRef<Value *> Arguments,
                         function_ref<void()> Cleanup) {
  const FunctionCallee Callee(Model.getFunctionType(), Model.getCalledOperand());
  if (!Cleanup || Model.doesNotThrow()) {
    CallInst *Call = CreateCall(Callee, Arguments);
    keepExtensions(Model, *Call);
    return Call;
  }
  // Only the functions of libstdc++ throw.
  F.setPersonalityFn(cast<Constant>(
      F.getParent()
          ->getOrInsertFunction("__gxx_personality_v0", FunctionType::get(getInt32Ty(), true))
          .getCallee()));
  BasicBlock *Thrown = BasicBlock::Create(Context, "thrown", &F);
  BasicBlock *Returned = BasicBlock::Create(Context, "returned", &F);
  InvokeInst *Call = CreateInvoke(Callee, Returned, Thrown, Arguments);
  keepExtensions(Model, *Call);
  SetInsertPoint(Thrown);
  LandingPadInst *Exception = CreateLandingPad(StructType::get(getPtrTy(), getInt32Ty()), 0);
  Exception->setCleanup(true);
  Cleanup();
  CreateResume(Exception);
  SetInsertPoint(Returned);
  return Call;
}

Function &Routine::finish() {
  DominatorTree Tree(F);
  PromoteMemToReg(Variables, Tree);
  return F;
}

} // namespace rmstruct
