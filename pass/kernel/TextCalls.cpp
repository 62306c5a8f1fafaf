//===- TextCalls.cpp - Keep a library's code for text out of a kernel -----===//

#include "kernel/TextCalls.h"

#include "kernel/CallOrder.h"
#include "kernel/LibraryCalls.h"
#include "support/LLVMCompat.h"
#include "support/Loops.h"
#include "support/Reach.h"

#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace rmstruct {
namespace {

/// A visible variable that holds the address of the real function.
std::string keeperNameOf(const Function &Hidden) { return (Hidden.getName() + ".body").str(); }

bool isHidden(const Function &F) {
  return F.isDeclaration() && F.getName().starts_with("_Z") &&
         F.getName().ends_with(HiddenTextSuffix);
}

/// The number may then have any form in the kernel.
void passCopy(CallBase &Call, unsigned Index) {
  const uint64_t Size = Call.getParamDereferenceableBytes(Index);
  if (Size == 0)
    return;
  const Align Alignment = Call.getParamAlign(Index).valueOrOne();
  IRBuilder<> Builder(Call.getContext());
  moveToEntry(Builder, Call.getFunction());
  AllocaInst *Copy = Builder.CreateAlloca(ArrayType::get(Builder.getInt8Ty(), Size));
  Copy->setAlignment(Alignment);
  Builder.SetInsertPoint(&Call);
  Builder.CreateMemCpy(Copy, Alignment, Call.getArgOperand(Index), Alignment, Size);
  Call.setArgOperand(Index, Copy);
}

/// It is no variable of the design, so the report is not to list it.
void makeBytes(AllocaInst &Slot) {
  const auto *Class = dyn_cast<StructType>(Slot.getAllocatedType());
  if (!Class || !Class->hasName() || !Class->getName().starts_with("class.std::"))
    return;
  for (DbgVariableRecord *Record : debugUsersOf(Slot))
    Record->eraseFromParent();
  Slot.setAllocatedType(
      ArrayType::get(Type::getInt8Ty(Slot.getContext()),
                     Slot.getDataLayout().getTypeAllocSize(Slot.getAllocatedType())));
}

} // namespace

Function *hideTextFunction(Function &Callee) {
  if (Callee.isDeclaration() || !isFromLibraryHeader(Callee))
    return nullptr;
  Module &M = *Callee.getParent();
  const std::string Name = (Callee.getName() + HiddenTextSuffix).str();
  if (Function *Known = M.getFunction(Name))
    return Known;
  // A template may call back into the design.
  if (!textFunctionOf(Callee) || any_of(symbolsReachedFrom(Callee), [](GlobalValue *Symbol) {
        return isa<Function>(Symbol) && !Symbol->isDeclaration() &&
               !isFromLibraryHeader(*cast<Function>(Symbol));
      }))
    return nullptr;
  Function *Hidden = Function::Create(Callee.getFunctionType(), GlobalValue::ExternalLinkage,
                                      Callee.getAddressSpace(), Name, &M);
  Hidden->setAttributes(Callee.getAttributes());
  Hidden->setCallingConv(Callee.getCallingConv());
  return Hidden;
}

void isolateText(ArrayRef<Function *> Functions) {
  DenseMap<const Function *, std::optional<TextFunction>> Known;
  for (Function *F : Functions)
    for (Instruction &I : instructions(F)) {
      Function *Callee = calleeOf(I);
      if (!Callee || !Callee->isDeclaration() || !Callee->getName().starts_with("_Z"))
        continue;
      auto [Entry, IsNew] = Known.try_emplace(Callee);
      if (IsNew)
        Entry->second = textFunctionOf(*Callee);
      if (!Entry->second)
        continue;
      auto &Call = cast<CallBase>(I);
      if (Entry->second->IsVendors && Call.arg_size() > 1)
        passCopy(Call, 1);
      for (Value *Argument : Call.args())
        if (auto *Slot = dyn_cast<AllocaInst>(Argument))
          makeBytes(*Slot);
      if (Module &M = *F->getParent(); IsNew && isHidden(*Callee)) {
        Function *Real = M.getFunction(Callee->getName().drop_back(HiddenTextSuffix.size()));
        new GlobalVariable(M, Real->getType(), true, GlobalValue::ExternalLinkage, Real,
                           keeperNameOf(*Callee));
      }
    }
}

void revealTextFunctions(Module &M) {
  for (Function &Hidden : make_early_inc_range(make_filter_range(M, isHidden))) {
    if (GlobalVariable *Keeper = M.getNamedGlobal(keeperNameOf(Hidden))) {
      Hidden.replaceAllUsesWith(Keeper->getInitializer());
      Keeper->eraseFromParent();
    }
    if (Hidden.use_empty())
      Hidden.eraseFromParent();
  }
}

} // namespace rmstruct
