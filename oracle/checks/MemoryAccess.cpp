//===- MemoryAccess.cpp - Find accesses, and check their alignment --------===//

#include "oracle/checks/MemoryAccess.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace rmstruct {

SmallVector<MemoryAccess, 2> accessesOf(Instruction &I) {
  auto SizeOf = [&](Type *Accessed) {
    return ConstantInt::get(Type::getInt64Ty(I.getContext()),
                            I.getDataLayout().getTypeStoreSize(Accessed).getKnownMinValue());
  };
  SmallVector<MemoryAccess, 2> Accesses;
  if (Value *Address = getLoadStorePointerOperand(&I)) {
    Accesses.push_back(
        {Address, SizeOf(getLoadStoreType(&I)), getLoadStoreAlignment(&I), isa<StoreInst>(I)});
  } else if (auto *Bulk = dyn_cast<MemIntrinsic>(&I)) {
    Accesses.push_back(
        {Bulk->getRawDest(), Bulk->getLength(), Bulk->getDestAlign().valueOrOne(), true});
    if (auto *Copy = dyn_cast<MemTransferInst>(Bulk))
      Accesses.push_back(
          {Copy->getRawSource(), Copy->getLength(), Copy->getSourceAlign().valueOrOne(), false});
  } else if (auto *Call = dyn_cast<CallBase>(&I)) {
    for (unsigned Index = 0; Index < Call->arg_size(); ++Index)
      if (Type *Copied = Call->getParamByValType(Index))
        Accesses.push_back({Call->getArgOperand(Index), SizeOf(Copied), Align(), false});
  }
  return Accesses;
}

/// void check(i64 Bits): aborts unless Bits is zero.
static Function *createAlignmentCheck(Module &M) {
  IRBuilder<> Builder(M.getContext());
  Function *Check =
      Function::Create(FunctionType::get(Builder.getVoidTy(), {Builder.getInt64Ty()}, false),
                       GlobalValue::InternalLinkage, "rmstruct.check_alignment", M);
  Builder.SetInsertPoint(BasicBlock::Create(M.getContext(), "", Check));
  BasicBlock *Aligned = BasicBlock::Create(M.getContext(), "aligned", Check);
  BasicBlock *Misaligned = BasicBlock::Create(M.getContext(), "misaligned", Check);
  Builder.CreateCondBr(Builder.CreateIsNull(Check->getArg(0)), Aligned, Misaligned);
  Builder.SetInsertPoint(Aligned);
  Builder.CreateRetVoid();
  Builder.SetInsertPoint(Misaligned);
  Builder.CreateCall(M.getOrInsertFunction("abort", Builder.getVoidTy()));
  Builder.CreateUnreachable();
  return Check;
}

Value *misalignedBits(const MemoryAccess &Access, Instruction &At) {
  const DataLayout &Layout = At.getDataLayout();
  IRBuilder<> Builder(&At);
  uint64_t Mask = Access.Alignment.value() - 1;
  int64_t Offset = 0;
  Value *Base = GetPointerBaseWithConstantOffset(Access.Address, Offset, Layout);
  if (((Base->getPointerAlignment(Layout).value() | Offset) & Mask) == 0)
    return nullptr;

  Value *Bits = Builder.CreatePtrToInt(Access.Address, Builder.getInt64Ty());
  if (Value *Object = getUnderlyingObject(Base); isa<AllocaInst, GlobalVariable>(Object))
    Bits = Builder.CreateOr(Bits, Object->getPointerAlignment(Layout).value());
  // An empty copy promises nothing.
  return Builder.CreateSelect(Builder.CreateIsNull(Access.Size), Builder.getInt64(0),
                              Builder.CreateAnd(Bits, Mask));
}

void insertAlignmentChecks(Module &M) {
  Function *Check = createAlignmentCheck(M);
  for (Function &F : M)
    for (Instruction &I : instructions(F))
      for (const MemoryAccess &Access : accessesOf(I))
        if (Value *Bits = misalignedBits(Access, I))
          IRBuilder<>(&I).CreateCall(Check, Bits);
}

} // namespace rmstruct
