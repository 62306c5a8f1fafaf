//===- Bench.cpp - Part a kernel or a library from its test bench ---------===//

#include "oracle/Bench.h"

#include "support/Reach.h"
#include "support/SourceNames.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace rmstruct {

Symbols functionsNamed(Module &M, StringRef Name) {
  const std::vector<Function *> Found = findFunctions(M, Name);
  return {Found.begin(), Found.end()};
}

bool isFlatKernel(const Function &F) {
  return F.getName().ends_with(".flat") && !F.hasLocalLinkage() && !F.isDeclaration();
}

Symbols reachedFrom(Symbols Roots, function_ref<bool(const GlobalValue &)> Enters) {
  SetVector<Constant *> Seen(Roots.begin(), Roots.end());
  auto AddOperands = [&](User &U) {
    for (Value *Operand : U.operands())
      if (isa<Constant>(Operand) && !isa<ConstantData>(Operand))
        Seen.insert(cast<Constant>(Operand));
  };
  for (size_t Next = 0; Next < Seen.size(); ++Next) {
    Constant *C = Seen[Next];
    if (auto *Symbol = dyn_cast<GlobalValue>(C)) {
      Roots.insert(Symbol);
      if (Enters && !Enters(*Symbol))
        continue;
    }
    AddOperands(*C);
    if (auto *F = dyn_cast<Function>(C))
      for (Instruction &I : instructions(F))
        AddOperands(I);
  }
  return Roots;
}

static Symbols exportsOf(Module &M) {
  Symbols Found;
  for (GlobalValue &Symbol : M.global_values())
    if (!Symbol.isDeclaration() && !Symbol.isDiscardableIfUnused() &&
        !Symbol.hasAppendingLinkage() && Symbol.getName() != "main")
      Found.insert(&Symbol);
  return Found;
}

std::unique_ptr<Module> cutOutBench(Module &M, StringRef Top) {
  const Symbols Roots = Top.empty() ? exportsOf(M) : functionsNamed(M, Top);
  Symbols Kernel = reachedFrom(Roots);
  // A file has the constructors of its variables.
  if (GlobalVariable *List = M.getNamedGlobal("llvm.global_ctors")) {
    Symbols Started;
    Started.insert(List);
    Started = reachedFrom(std::move(Started));
    if (any_of(M.globals(), [&](GlobalVariable &Global) {
          return Global.hasLocalLinkage() && !Global.isConstant() && Kernel.contains(&Global) &&
                 Started.contains(&Global);
        }))
      Kernel.set_union(Started);
  }
  // An alias needs a definition beside it.
  for (GlobalAlias &Alias : M.aliases())
    if (Kernel.contains(Alias.getAliaseeObject()))
      Kernel.insert(&Alias);

  // As in two source files, each side has its own copy of an inline function.
  auto IsInBench = [&](const GlobalValue &Symbol) {
    return !Kernel.contains(const_cast<GlobalValue *>(&Symbol)) ||
           (isa<GlobalObject>(Symbol) && Symbol.hasLinkOnceLinkage());
  };
  Symbols Rest;
  for (GlobalValue &Symbol : M.global_values())
    if (!Kernel.contains(&Symbol))
      Rest.insert(&Symbol);
  const Symbols Needed = reachedFrom(std::move(Rest), IsInBench);
  for (GlobalValue *Symbol : Needed) {
    if (IsInBench(*Symbol) || !Symbol->hasLocalLinkage())
      continue;
    // Its own name might be one of the C library's.
    if (!Roots.contains(Symbol))
      Symbol->setName(Symbol->getName() + ".shared");
    Symbol->setLinkage(GlobalValue::ExternalLinkage);
  }

  ValueToValueMapTy Copies;
  std::unique_ptr<Module> Bench = CloneModule(M, Copies, [&](const GlobalValue *Symbol) {
    return IsInBench(*Symbol) && Needed.contains(const_cast<GlobalValue *>(Symbol));
  });
  Bench->setModuleInlineAsm("");
  // The linker would drop the whole of a group of which the kernel has a part.
  for (GlobalObject &Object : Bench->global_objects())
    Object.setComdat(nullptr);
  keepOnlySymbols(M, Kernel);
  return Bench;
}

} // namespace rmstruct
