//===- Effects.cpp - What a part of the module may do to the rest ---------===//

#include "hardware/startup/Effects.h"

#include "analysis/interface/Directions.h"
#include "kernel/TextCalls.h"
#include "prepare/Copies.h"

#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/TargetParser/Triple.h"

using namespace llvm;

namespace rmstruct {
namespace {

bool mayWriteThrough(Use &Address) {
  auto *I = cast<Instruction>(Address.getUser());
  if (isa<LoadInst>(I) || (isa<MemTransferInst>(I) && Address.getOperandNo() == 1))
    return false;
  auto *Call = dyn_cast<CallBase>(I);
  Function *Callee = Call && Call->isArgOperand(&Address) ? Call->getCalledFunction() : nullptr;
  Value *Next = isa<GetElementPtrInst, PHINode, SelectInst>(I) ? static_cast<Value *>(I)
                : Callee && canClone(*Callee) ? Callee->getArg(Address.getOperandNo())
                                              : nullptr;
  return !Next || (useOfMemory(*Next) & UseWrite);
}

} // namespace

bool isOfLibrary(const GlobalValue &Symbol) {
  // Reserved names, and the ways in which a mangled name can start with `std::`.
  static constexpr StringRef Prefixes[] = {"llvm.", "rm_struct.", "__",  "_ZS",           "_ZNS",
                                           "_ZNKS", "_ZT",        "_Zd", "pthread_mutex_"};
  const StringRef Name = Symbol.getName();
  if ((Symbol.isDeclaration() || !Name.starts_with("__")) &&
      any_of(Prefixes, [&](StringRef Prefix) { return Name.starts_with(Prefix); }))
    return true;
  const auto *F = dyn_cast<Function>(&Symbol);
  if (!F)
    return Symbol.isDeclaration() && is_contained({"stdin", "stdout", "stderr"}, Name);
  LibFunc Which;
  return F->isDeclaration() &&
         (Name.ends_with(HiddenTextSuffix) ||
          TargetLibraryInfoImpl(Triple(F->getParent()->getTargetTriple())).getLibFunc(Name, Which));
}

std::vector<GlobalVariable *> variablesIn(const SymbolSet &Code) {
  std::vector<GlobalVariable *> Found;
  for (GlobalValue *Symbol : Code)
    if (auto *Global = dyn_cast<GlobalVariable>(Symbol);
        Global && !Global->isConstant() && !(Global->isDeclaration() && isOfLibrary(*Global)))
      Found.push_back(Global);
  return Found;
}

bool callsUnseenCode(const SymbolSet &Code) {
  return any_of(Code, [](GlobalValue *Symbol) {
    auto *F = dyn_cast<Function>(Symbol);
    if (!F || isOfLibrary(*F))
      return false;
    return F->isDeclaration() || F->isInterposable() || any_of(instructions(F), [](Instruction &I) {
             return isa<CallBase>(I) && cast<CallBase>(I).isIndirectCall();
           });
  });
}

bool mayJumpOut(Function &F) {
  static constexpr StringRef Fatal[] = {"abort", "__assert_fail", "_ZSt9terminatev", "llvm.trap"};
  SymbolSet Code = symbolsReachedFrom(F);
  Code.remove_if([](GlobalValue *Symbol) { return is_contained(Fatal, Symbol->getName()); });
  return callsUnseenCode(Code) || any_of(Code, [](GlobalValue *Symbol) {
           auto *Callee = dyn_cast<Function>(Symbol);
           return Callee && Callee->isDeclaration() &&
                  (Callee->doesNotReturn() || Callee->hasFnAttribute(Attribute::ReturnsTwice));
         });
}

bool mayWrite(const SymbolSet &Code, GlobalVariable &Global) {
  for (SmallVector<Value *, 8> Addresses = {&Global}; !Addresses.empty();)
    for (Use &U : Addresses.pop_back_val()->uses()) {
      if (auto *I = dyn_cast<Instruction>(U.getUser())) {
        if (Code.contains(I->getFunction()) && mayWriteThrough(U))
          return true;
      } else if (auto *Holder = dyn_cast<GlobalValue>(U.getUser())) {
        if (Code.contains(Holder))
          return true;
      } else {
        Addresses.push_back(U.getUser());
      }
    }
  return false;
}

} // namespace rmstruct
