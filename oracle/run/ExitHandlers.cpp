//===- ExitHandlers.cpp - Let a program on a JIT end as a real one does ---===//

#include "oracle/run/ExitHandlers.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

#include <map>

using namespace llvm;

namespace rmstruct {

/// The JIT has a `__cxa_atexit` of its own, which only `dlsym` does not see.
static Value *registerWithLibC(IRBuilder<> &Builder, Value *Handler, Value *Argument) {
  Module &M = *Builder.GetInsertBlock()->getModule();
  PointerType *Pointer = Builder.getPtrTy();
  Value *Null = ConstantPointerNull::get(Pointer);
  Value *Register = Builder.CreateCall(M.getOrInsertFunction("dlsym", Pointer, Pointer, Pointer),
                                       {Null, Builder.CreateGlobalString("__cxa_atexit")});
  return Builder.CreateCall(
      FunctionType::get(Builder.getInt32Ty(), {Pointer, Pointer, Pointer}, /*isVarArg=*/false),
      Register, {Handler, Argument ? Argument : Null, Null});
}

static IRBuilder<> startFunction(Module &M, FunctionType *Type, const Twine &Name) {
  return IRBuilder<>(BasicBlock::Create(
      M.getContext(), "", Function::Create(Type, Function::InternalLinkage, Name, M)));
}

/// \p Declared is `atexit`, or `__cxa_atexit`, whose second parameter is the handler's argument.
static void redirectRegistration(Function &Declared) {
  LLVMContext &Context = Declared.getContext();
  const SmallVector<Type *> Parameters(Declared.getName() == "atexit" ? 1 : 2,
                                       PointerType::getUnqual(Context));
  IRBuilder<> Builder = startFunction(
      *Declared.getParent(), FunctionType::get(Type::getInt32Ty(Context), Parameters, false),
      Declared.getName() + ".libc");
  Function *Own = Builder.GetInsertBlock()->getParent();
  Builder.CreateRet(
      registerWithLibC(Builder, Own->getArg(0), Own->arg_size() > 1 ? Own->getArg(1) : nullptr));
  Declared.replaceAllUsesWith(Own);
}

/// Registered before any other handler, and the lowest priority first, they run in the right order.
static void registerDestructors(GlobalVariable &List) {
  Module &M = *List.getParent();
  std::multimap<uint64_t, Constant *> Destructors;
  for (Value *Entry : List.getInitializer()->operands())
    if (auto *Fields = dyn_cast<ConstantStruct>(Entry);
        Fields && !Fields->getOperand(1)->isNullValue())
      Destructors.emplace(Fields->getOperand(0)->getUniqueInteger().getZExtValue(),
                          Fields->getOperand(1));
  IRBuilder<> Builder = startFunction(M, FunctionType::get(Type::getVoidTy(M.getContext()), false),
                                      "destructors.libc");
  for (Constant *Destructor : make_second_range(Destructors))
    registerWithLibC(Builder, Destructor, nullptr);
  Builder.CreateRetVoid();
  List.eraseFromParent();
  appendToGlobalCtors(M, Builder.GetInsertBlock()->getParent(), /*Priority=*/0);
}

/// Once `main` has returned, lli frees the code of the handlers.
static void exitAfter(Function &Main) {
  Module &M = *Main.getParent();
  Main.setName("main.program");
  IRBuilder<> Builder = startFunction(M, Main.getFunctionType(), "main");
  Function *Start = Builder.GetInsertBlock()->getParent();
  Start->setLinkage(Function::ExternalLinkage);
  CallInst *Status =
      Builder.CreateCall(&Main, SmallVector<Value *>(make_pointer_range(Start->args())));
  Status->setCallingConv(Main.getCallingConv());
  Builder.CreateCall(M.getOrInsertFunction("exit", Builder.getVoidTy(), Builder.getInt32Ty()),
                     Status->getType()->isIntegerTy()
                         ? Builder.CreateZExtOrTrunc(Status, Builder.getInt32Ty())
                         : Builder.getInt32(0));
  Builder.CreateUnreachable();
}

bool giveExitHandlersToLibC(Module &M) {
  auto Imported = [&](StringRef Name) {
    Function *F = M.getFunction(Name);
    return F && F->isDeclaration() && !F->use_empty() ? F : nullptr;
  };
  // The JIT leaves these two to the C library already.
  bool HasAny = Imported("on_exit") || Imported("__cxa_thread_atexit");
  for (const StringRef Name : {"atexit", "__cxa_atexit"})
    if (Function *Declared = Imported(Name)) {
      redirectRegistration(*Declared);
      HasAny = true;
    }
  if (GlobalVariable *List = M.getNamedGlobal("llvm.global_dtors");
      List && List->hasInitializer()) {
    registerDestructors(*List);
    HasAny = true;
  }
  if (Function *Main = M.getFunction("main"); Main && HasAny)
    exitAfter(*Main);
  return HasAny;
}

} // namespace rmstruct
