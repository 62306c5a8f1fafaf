//===- Site.cpp - A point in a function, and the values usable there ------===//

#include "fuzz/fuzzer/mutate/Site.h"

#include "fuzz/fuzzer/mutate/Mutation.h"

#include "llvm/IR/Dominators.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace rmstruct {

static bool isPlainPointer(Type *Ty) {
  return Ty->isPointerTy() && Ty->getPointerAddressSpace() == 0;
}

Use *anyPointerUse(Module &M, Random &Choose) {
  auto UsesIn = [](Instruction &I) {
    std::vector<Use *> Uses;
    auto *Call = dyn_cast<CallBase>(&I);
    // Most intrinsics, such as the lifetime markers, want the object itself.
    if (Call ? isa<IntrinsicInst>(I) && !isa<MemIntrinsic>(I) : isa<PHINode>(I) || I.isEHPad())
      return Uses;
    for (Use &Operand : Call ? Call->args() : I.operands())
      if (isPlainPointer(Operand->getType()))
        Uses.push_back(&Operand);
    return Uses;
  };
  Instruction *User = anyInstruction(M, Choose, [&](Instruction &I) { return !UsesIn(I).empty(); });
  return User ? Choose.pick(UsesIn(*User)) : nullptr;
}

Site::Site(Instruction &Before, Random &Choose)
    : IRBuilder<>(&Before), Types(*Before.getModule(), Choose), Choose(Choose) {
  Function &F = *Before.getFunction();
  for (GlobalVariable &Global : F.getParent()->globals())
    if (!Global.getName().starts_with("llvm."))
      Usable.push_back(&Global);
  for (Argument &Parameter : F.args())
    Usable.push_back(&Parameter);
  DominatorTree Dominators(F);
  for (Instruction &I : instructions(F))
    if (I.getType()->isSized() && Dominators.dominates(&I, &Before))
      Usable.push_back(&I);
}

Site Site::any(Module &M, Random &Choose) {
  Instruction *Before =
      anyInstruction(M, Choose, [](Instruction &I) { return !isa<PHINode>(I) && !I.isEHPad(); });
  if (!Before) {
    LLVMContext &Context = M.getContext();
    Function *F = Function::Create(FunctionType::get(Type::getVoidTy(Context), false),
                                   GlobalValue::ExternalLinkage, "start", M);
    Before = ReturnInst::Create(Context, BasicBlock::Create(Context, "", F));
  }
  return {*Before, Choose};
}

Value *Site::anyExisting(function_ref<bool(Type *)> Accepts) {
  std::vector<Value *> Fitting;
  copy_if(Usable, std::back_inserter(Fitting), [&](Value *V) { return Accepts(V->getType()); });
  return Fitting.empty() ? nullptr : Choose.pick(Fitting);
}

AllocaInst *Site::addSlot(Type *Ty) {
  BasicBlock &Entry = GetInsertBlock()->getParent()->getEntryBlock();
  return IRBuilder<>(&Entry, Entry.begin()).CreateAlloca(Ty);
}

/// What \p Pointer visibly points to, or null.
static Type *pointeeOf(Value *Pointer) {
  if (auto *Slot = dyn_cast<AllocaInst>(Pointer))
    return Slot->getAllocatedType();
  if (auto *Global = dyn_cast<GlobalVariable>(Pointer))
    return Global->getValueType();
  if (auto *Address = dyn_cast<GEPOperator>(Pointer))
    return Address->getResultElementType();
  return nullptr;
}

Value *Site::anyIndex() {
  Value *Known = anyExisting([](Type *Ty) { return Ty->isIntegerTy(); });
  if (!Known || Choose.percent(45))
    return getInt64(Choose.pick<int64_t>({0, 0, 1, 1, 2, 3, 4, 8, 12, -1, -4, 1 << 20, INT64_MAX}));
  Value *Index = CreateSExtOrTrunc(Known, getInt64Ty());
  switch (Choose.below(6)) {
  case 0:
    return CreateAnd(Index, Choose.pick({1, 3, 4, 12}));
  case 1:
    return CreateMul(Index, getInt64(Choose.pick({2, 4, 6, 8, 12, 16})));
  case 2:
    return CreateSelect(CreateIsNull(Index), getInt64(4), getInt64(Choose.pick({0, 6, 8, 12})));
  default:
    return Index;
  }
}

Value *Site::anyPointerInto(Value *Base) {
  if (Choose.percent(35))
    return Base;
  Type *Source = pointeeOf(Base);
  if (Choose.percent(25))
    Source = getInt8Ty();
  else if (!Source || !Source->isSized() || Source->isScalableTy() || Choose.percent(15))
    Source = Types.anyVariableType();

  bool Steps = !Source->isAggregateType() || Choose.percent(20);
  SmallVector<Value *> Indices = {Steps ? anyIndex() : getInt64(0)};
  for (Type *At = Source; At->isAggregateType() && At->getNumContainedTypes() && Choose.percent(85);
       At = GetElementPtrInst::getTypeAtIndex(At, Indices.back()))
    Indices.push_back(At->isStructTy() ? getInt32(Choose.below(At->getStructNumElements()))
                                       : anyIndex());
  return Choose.percent(70) ? CreateInBoundsGEP(Source, Base, Indices)
                            : CreateGEP(Source, Base, Indices);
}

Value *Site::anyPointer() {
  Value *Base = anyExisting(isPlainPointer);
  if (!Base)
    Base = CreateAddrSpaceCast(addSlot(Types.anyVariableType()), getPtrTy());
  return anyPointerInto(Base);
}

Value *Site::anyValue(Type *Ty) {
  if (isPlainPointer(Ty) && Choose.percent(90))
    return anyPointer();
  if (Value *Known = anyExisting([&](Type *Other) { return Other == Ty; });
      Known && Choose.percent(50))
    return Known;
  if (Choose.percent(60))
    return CreateLoad(Ty, anyPointer());
  return Types.anyConstant(Ty);
}

void Site::access(Value *Pointer) {
  Type *Ty = pointeeOf(Pointer);
  bool Small = Ty && Ty->isSized() && !Ty->isArrayTy();
  if (!Small || Choose.percent(50))
    Ty = Types.anyType(/*Depth=*/1);
  bool Volatile = Choose.percent(8);
  if (Choose.percent(50))
    CreateStore(anyValue(Ty), Pointer, Volatile);
  else
    use(CreateLoad(Ty, Pointer, Volatile));
}

void Site::use(Value *V) {
  Type *Ty = V->getType();
  if (!Ty->isSized())
    return;
  if (Ty->isPointerTy() && Choose.percent(70))
    return access(anyPointerInto(V));
  if (Ty->isIntegerTy() && Ty->getIntegerBitWidth() > 8 && Choose.percent(40)) {
    Value *Shifted = CreateLShr(V, 8 * Choose.below(Ty->getIntegerBitWidth() / 8));
    V = CreateZExtOrTrunc(Shifted, getIntNTy(Choose.pick({8, 16, 32})));
  }
  CreateStore(V, anyPointer());
}

} // namespace rmstruct
