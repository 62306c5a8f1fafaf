//===- Prototypes.cpp - Calls through the declarations of old C -----------===//

#include "prepare/Prototypes.h"

#include "llvm/IR/IRBuilder.h"

using namespace llvm;

namespace rmstruct {
namespace {

SmallVector<CallInst *, 8> plainCallsOf(Function &F) {
  SmallVector<CallInst *, 8> Calls;
  for (Use &U : F.uses())
    if (auto *Call = dyn_cast<CallInst>(U.getUser());
        Call && Call->isCallee(&U) && !Call->isMustTailCall())
      Calls.push_back(Call);
  return Calls;
}

void adoptCalleeType(Function &F) {
  for (CallInst *Call : plainCallsOf(F))
    if (Call->getFunctionType()->isVarArg() && Call->getType() == F.getReturnType() &&
        equal(map_range(Call->args(), [](Value *Given) { return Given->getType(); }),
              F.getFunctionType()->params()) &&
        all_of(F.args(), [&](Argument &Param) {
          return Param.getParamByValType() ==
                 Call->getAttributes().getParamByValType(Param.getArgNo());
        }))
      Call->mutateFunctionType(F.getFunctionType());
}

/// \p Old takes \p NumPointers pointers and then \p NumSizes sizes. The upper bits of a narrow size
/// were not specified, so they may be zeros.
void widenSizes(Function *Old, unsigned NumPointers, unsigned NumSizes) {
  if (!Old || !Old->isDeclaration())
    return;
  Type *Pointer = PointerType::get(Old->getContext(), 0);
  Type *Size = Old->getDataLayout().getIndexType(Pointer);
  SmallVector<Type *, 2> Parameters(NumPointers, Pointer);
  Parameters.append(NumSizes, Size);
  FunctionType *Right = FunctionType::get(Pointer, Parameters, false);
  auto Fits = [&](Use &Given) {
    Type *T = Given->getType();
    return Given.getOperandNo() < NumPointers
               ? T == Pointer
               : T->isIntegerTy() && T->getIntegerBitWidth() <= Size->getIntegerBitWidth();
  };
  bool IsAnyMended = false;
  for (CallInst *Call : plainCallsOf(*Old)) {
    if ((Call->getFunctionType() == Right && Old->getFunctionType() == Right) ||
        Call->getType() != Pointer || Call->arg_size() != Parameters.size() ||
        !all_of(Call->args(), Fits))
      continue;
    IRBuilder<> Builder(Call);
    for (Use &Given : drop_begin(Call->args(), NumPointers))
      Given = Builder.CreateZExt(Given, Size);
    Call->mutateFunctionType(Right);
    Call->setAttributes({});
    IsAnyMended = true;
  }
  if (!IsAnyMended || Old->getFunctionType() == Right)
    return;
  Function *New =
      Function::Create(Right, Old->getLinkage(), Old->getAddressSpace(), "", Old->getParent());
  New->takeName(Old);
  Old->replaceAllUsesWith(New);
  Old->eraseFromParent();
}

} // namespace

void mendPrototypes(Module &M) {
  for (Function &F : M)
    if (!F.isDeclaration() && !F.isVarArg())
      adoptCalleeType(F);
  widenSizes(M.getFunction("malloc"), 0, 1);
  widenSizes(M.getFunction("calloc"), 0, 2);
  widenSizes(M.getFunction("realloc"), 1, 1);
}

} // namespace rmstruct
