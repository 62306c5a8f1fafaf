//===- Reach.cpp - The symbols that a symbol refers to --------------------===//

#include "support/Reach.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace rmstruct {

SymbolSet symbolsReachedFrom(ArrayRef<GlobalValue *> Roots,
                             function_ref<bool(const GlobalValue &)> Enters) {
  SetVector<Constant *> Reached(Roots.begin(), Roots.end());
  auto AddOperands = [&](User &U) {
    for (Value *Operand : U.operands())
      if (isa_and_nonnull<Constant>(Operand) && !isa<ConstantData>(Operand))
        Reached.insert(cast<Constant>(Operand));
  };
  SymbolSet Symbols;
  for (size_t Next = 0; Next < Reached.size(); ++Next) {
    Constant *C = Reached[Next];
    if (auto *Symbol = dyn_cast<GlobalValue>(C)) {
      Symbols.insert(Symbol);
      if (Enters && !Enters(*Symbol))
        continue;
    }
    AddOperands(*C);
    if (auto *F = dyn_cast<Function>(C))
      for (Instruction &I : instructions(F))
        AddOperands(I);
  }
  return Symbols;
}

void keepOnlySymbols(Module &M, const SymbolSet &Kept) {
  std::vector<GlobalValue *> Gone;
  for (GlobalValue &Symbol : M.global_values())
    if (!Kept.contains(&Symbol))
      Gone.push_back(&Symbol);
  for (GlobalValue *Symbol : Gone)
    if (auto *F = dyn_cast<Function>(Symbol))
      F->dropAllReferences();
  for (GlobalValue *Symbol : Gone) {
    Symbol->removeDeadConstantUsers();
    Symbol->replaceAllUsesWith(PoisonValue::get(Symbol->getType()));
    Symbol->eraseFromParent();
  }
}

} // namespace rmstruct
