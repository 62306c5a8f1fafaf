//===- Substitution.cpp - Calls that go to generated functions, on trial --===//

#include "lower/Substitution.h"

#include "llvm/IR/Module.h"

using namespace llvm;

namespace rmstruct {

void Substitution::redirect(CallBase &Call, Function &To) {
  Originals.push_back(
      {&Call, {Call.getFunctionType(), Call.getCalledOperand()}, Call.getAttributes()});
  Call.setCalledFunction(&To);
  Call.setAttributes({});
}

void Substitution::undo() {
  for (const Original &Old : std::exchange(Originals, {})) {
    Old.Call->setCalledFunction(Old.Callee);
    Old.Call->setAttributes(Old.Attributes);
  }
  for (GlobalValue *Symbol : Symbols)
    if (auto *F = dyn_cast<Function>(Symbol))
      F->dropAllReferences();
  for (GlobalValue *Symbol : std::exchange(Symbols, {})) {
    Symbol->removeDeadConstantUsers();
    Symbol->eraseFromParent();
  }
}

void keepExtensions(const CallBase &Old, CallBase &New) {
  for (unsigned Index : seq(New.arg_size()))
    for (Attribute::AttrKind Kind : {Attribute::SExt, Attribute::ZExt})
      if (Old.paramHasAttr(Index, Kind))
        New.addParamAttr(Index, Kind);
}

bool startsThreads(const Module &M) {
  static constexpr StringRef Starters[] = {
      "pthread_create", "thrd_create",   "_ZNSt6thread15_M_start_thread",
      "__kmpc_fork_",   "GOMP_parallel", "CreateThread",
      "_beginthread",   "dispatch_async"};
  return any_of(M, [](const Function &F) {
    return F.isDeclaration() &&
           any_of(Starters, [&](StringRef Name) { return F.getName().starts_with(Name); });
  });
}

} // namespace rmstruct
