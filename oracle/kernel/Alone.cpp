//===- Alone.cpp - Run what kernel-only writes ----------------------------===//

#include "oracle/kernel/Alone.h"

#include "driver/Input.h"
#include "oracle/Bench.h"
#include "support/Callers.h"
#include "support/Stop.h"

using namespace llvm;

namespace rmstruct {

/// Whether \p Own takes the place of \p Twin. A second copy of a constant or a function would
/// differ in nothing but its address, which a program may compare.
static bool isOneWith(const GlobalObject &Own, const GlobalObject &Twin) {
  if (Own.getValueType() != Twin.getValueType())
    return false;
  if (const auto *F = dyn_cast<Function>(&Own))
    return isFlatKernel(*F) || F->hasAddressTaken();
  const auto *Variable = dyn_cast<GlobalVariable>(&Twin);
  // The text of an annotation is not emitted, so it has no address.
  return Variable && Variable->isConstant() && Variable->getSection() != "llvm.metadata";
}

bool hasSameKernels(const Module &Full, const Module &Alone) {
  return all_of(make_filter_range(Alone, isFlatKernel), [&](const Function &Flat) {
    const Function *Checked = Full.getFunction(Flat.getName());
    return Checked && Checked->getFunctionType() == Flat.getFunctionType();
  });
}

Error replaceKernel(Module &Full, std::unique_ptr<Module> Alone) {
  if (!hasSameKernels(Full, *Alone))
    return createStringError("kernel-only changes the signature of the kernel");

  for (GlobalObject &Own : Alone->global_objects()) {
    Own.setComdat(nullptr);
    auto *Twin = dyn_cast_or_null<GlobalObject>(Full.getNamedValue(Own.getName()));
    if (Own.hasAppendingLinkage() || (Own.isDeclaration() && !Twin))
      continue;
    if (!Own.isDeclaration() && (!Twin || !isOneWith(Own, *Twin))) {
      Own.setLinkage(GlobalValue::InternalLinkage);
      continue;
    }
    // The linker takes the kernel's definition if there is one, and else that of the simulation.
    if (!Own.isDeclaration())
      Own.setLinkage(GlobalValue::ExternalLinkage);
    if (!Twin->isDeclaration() && (Twin->hasLocalLinkage() || !Own.isDeclaration()))
      Twin->setLinkage(GlobalValue::WeakAnyLinkage);
  }
  for (GlobalAlias &Alias : Alone->aliases())
    Alias.setLinkage(GlobalValue::InternalLinkage);
  return linkInto(Full, std::move(Alone));
}

bool ignoreChecksOfKernel(Module &Full) {
  bool Found = false;
  for (Function &F : Full)
    if (F.getName().starts_with((RuntimePrefix + "entered").str()))
      for (User *Call : F.users()) {
        Call->replaceAllUsesWith(ConstantInt::getFalse(Full.getContext()));
        Found = true;
      }
  return Found;
}

void muteKernel(Module &Program) {
  IRBuilder<> Builder(Program.getContext());
  auto Call = [&](StringRef Name, ArrayRef<Value *> Arguments) -> Value * {
    const auto Types = to_vector(map_range(Arguments, std::mem_fn(&Value::getType)));
    return Builder.CreateCall(
        Program.getOrInsertFunction(Name, FunctionType::get(Builder.getInt32Ty(), Types, false)),
        Arguments);
  };
  auto Redirect = [&](Value *Out, Value *Errors) {
    Call("fflush", ConstantPointerNull::get(Builder.getPtrTy()));
    Call("dup2", {Out, Builder.getInt32(1)});
    Call("dup2", {Errors, Builder.getInt32(2)});
  };
  for (Function *Flat : to_vector(make_pointer_range(make_filter_range(Program, isFlatKernel)))) {
    allowSimulation(*Flat);
    Builder.SetInsertPointPastAllocas(Flat);
    Value *Path = Builder.CreateGlobalString(MutedOutputFile);
    Value *Out = Call("dup", Builder.getInt32(1));
    Value *Errors = Call("dup", Builder.getInt32(2));
    Value *Sink = Call("creat", {Path, Builder.getInt32(0600)});
    Redirect(Sink, Sink);
    for (BasicBlock &Block : *Flat)
      if (isa<ReturnInst>(Block.getTerminator())) {
        Builder.SetInsertPoint(Block.getTerminator());
        Redirect(Out, Errors);
        for (Value *Descriptor : {Out, Errors, Sink})
          Call("close", Descriptor);
        Call("unlink", Path);
      }
  }
}

} // namespace rmstruct
