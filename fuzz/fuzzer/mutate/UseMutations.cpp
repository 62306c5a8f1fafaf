//===- UseMutations.cpp - Add accesses, copies, phis, calls and escapes ---===//

#include "fuzz/fuzzer/mutate/Mutation.h"
#include "fuzz/fuzzer/mutate/Site.h"

#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InlineAsm.h"

using namespace llvm;

namespace rmstruct {

static bool addAccess(Module &M, Random &Choose) {
  Site At = Site::any(M, Choose);
  At.access(At.anyPointer());
  return true;
}

static bool addAtomicAccess(Module &M, Random &Choose) {
  Site At = Site::any(M, Choose);
  constexpr AtomicOrdering Order = AtomicOrdering::SequentiallyConsistent;
  Value *Pointer = At.anyPointer();
  Value *Operand =
      At.anyValue(Choose.pick<Type *>({At.getInt32Ty(), At.getInt64Ty(), At.getPtrTy()}));
  if (Choose.percent(35))
    At.CreateStore(Operand, Pointer)->setAtomic(Order);
  else if (Choose.percent(50))
    At.use(At.CreateAtomicRMW(AtomicRMWInst::Xchg, Pointer, Operand, {}, Order));
  else
    At.use(At.CreateAtomicCmpXchg(Pointer, Operand, Operand, {}, Order, Order));
  return true;
}

static bool addCopy(Module &M, Random &Choose) {
  Site At = Site::any(M, Choose);
  Value *To = At.anyPointer();
  Value *Length = Choose.percent(40) ? At.anyIndex()
                  : Choose.percent(50)
                      ? At.getInt64(Choose.below(40))
                      : At.getInt64(M.getDataLayout().getTypeAllocSize(At.Types.anyStruct()));
  bool Volatile = Choose.percent(8);
  if (Choose.percent(25))
    At.CreateMemSet(To, At.anyValue(At.getInt8Ty()), Length, {}, Volatile);
  else if (Choose.percent(30))
    At.CreateMemMove(To, {}, At.anyPointer(), {}, Length, Volatile);
  else
    At.CreateMemCpy(To, {}, At.anyPointer(), {}, Length, Volatile);
  return true;
}

static Type *pointerOrStruct(Site &At, Random &Choose) {
  return Choose.percent(75) ? static_cast<Type *>(At.getPtrTy()) : At.Types.anyStruct();
}

static bool addPhi(Module &M, Random &Choose) {
  Instruction *Within = anyInstruction(M, Choose, [](Instruction &I) {
    return !isa<PHINode>(I) && !I.isEHPad() && !pred_empty(I.getParent());
  });
  if (!Within)
    return false;
  Site At(*Within, Choose);
  BasicBlock *Block = Within->getParent();
  // It is usable in its own incoming values, which makes pointer loops.
  PHINode *Phi = PHINode::Create(pointerOrStruct(At, Choose), 2, "", Block->begin());
  for (BasicBlock *Previous : predecessors(Block))
    Phi->addIncoming(Phi->getBasicBlockIndex(Previous) >= 0
                         ? Phi->getIncomingValueForBlock(Previous)
                         : Site(*Previous->getTerminator(), Choose).anyValue(Phi->getType()),
                     Previous);
  At.use(Phi);
  return true;
}

static bool addSelect(Module &M, Random &Choose) {
  Site At = Site::any(M, Choose);
  Type *Ty = pointerOrStruct(At, Choose);
  std::array<Value *, 3> Operands = {At.anyValue(At.getInt1Ty()), At.anyValue(Ty), At.anyValue(Ty)};
  Value *Chosen = At.CreateSelect(Operands[0], Operands[1], Operands[2]);
  At.use(Choose.percent(15) ? At.CreateFreeze(Chosen) : Chosen);
  return true;
}

static bool addStructValue(Module &M, Random &Choose) {
  Site At = Site::any(M, Choose);
  Value *Whole = At.anyExisting([](Type *Ty) { return Ty->isStructTy(); });
  if (!Whole || Choose.percent(50))
    Whole = At.anyValue(At.Types.anyStruct());
  if (unsigned Fields = Whole->getType()->getStructNumElements()) {
    unsigned Field = Choose.below(Fields);
    Type *FieldTy = Whole->getType()->getStructElementType(Field);
    Whole = Choose.percent(50) ? At.CreateExtractValue(Whole, Field)
                               : At.CreateInsertValue(Whole, At.anyValue(FieldTy), Field);
  }
  At.use(Whole);
  return true;
}

static bool redirectPointer(Module &M, Random &Choose) {
  Use *Operand = anyPointerUse(M, Choose);
  if (!Operand)
    return false;
  Site At(*cast<Instruction>(Operand->getUser()), Choose);
  Operand->set(Choose.percent(40) ? At.anyPointerInto(*Operand) : At.anyPointer());
  return true;
}

static void defineBody(Function &F, Random &Choose) {
  LLVMContext &Context = F.getContext();
  Instruction *End = new UnreachableInst(Context, BasicBlock::Create(Context, "", &F));
  Site At(*End, Choose);
  for (Argument &Parameter : F.args())
    if (Choose.percent(80))
      At.use(&Parameter);
  if (F.getReturnType()->isVoidTy())
    At.CreateRetVoid();
  else
    At.CreateRet(At.anyValue(F.getReturnType()));
  End->eraseFromParent();
}

static Function *addFunction(Module &M, RandomTypes &Types, Random &Choose) {
  LLVMContext &Context = M.getContext();
  auto AnyPassedType = [&] {
    return Choose.percent(50) ? PointerType::get(Context, 0) : Types.anyType();
  };
  SmallVector<Type *> Parameters(Choose.between(1, 3));
  for (Type *&Parameter : Parameters)
    Parameter = AnyPassedType();
  Type *Result = Choose.percent(45) ? Type::getVoidTy(Context) : AnyPassedType();
  Function *F = Function::Create(FunctionType::get(Result, Parameters, Choose.percent(8)),
                                 GlobalValue::ExternalLinkage, "added", M);

  for (Argument &Parameter : F->args()) {
    if (!Parameter.getType()->isPointerTy() || Choose.percent(55))
      continue;
    bool IsResult = Parameter.getArgNo() == 0 && Result->isVoidTy() && Choose.percent(60);
    Parameter.addAttr(Attribute::get(Context, IsResult ? Attribute::StructRet : Attribute::ByVal,
                                     Types.anyStruct()));
  }
  if (Choose.percent(80)) {
    defineBody(*F, Choose);
    if (Choose.percent(60))
      F->setLinkage(GlobalValue::InternalLinkage);
  }
  return F;
}

static bool addCall(Module &M, Random &Choose) {
  Site At = Site::any(M, Choose);
  std::vector<Function *> Known;
  for (Function &F : M)
    if (!F.isIntrinsic())
      Known.push_back(&F);
  Function *Callee = Choose.percent(50) ? Choose.pick(Known) : addFunction(M, At.Types, Choose);
  SmallVector<Value *> Arguments;
  for (Type *Parameter : Callee->getFunctionType()->params())
    Arguments.push_back(At.anyValue(Parameter));
  if (Callee->isVarArg())
    Arguments.push_back(At.anyValue(pointerOrStruct(At, Choose)));

  // The other target need not have the same signature.
  Value *Target = Callee;
  if (Choose.percent(20)) {
    Value *Condition = At.anyValue(At.getInt1Ty());
    Target = At.CreateSelect(Condition, Callee, Choose.pick(Known));
  }
  CallInst *Call = At.CreateCall(Callee->getFunctionType(), Target, Arguments);
  Call->setAttributes(Callee->getAttributes().removeFnAttributes(M.getContext()));
  if (DISubprogram *Scope = Call->getFunction()->getSubprogram(); Scope && !Call->getDebugLoc())
    Call->setDebugLoc(DILocation::get(M.getContext(), 0, 0, Scope));
  At.use(Call);
  return true;
}

static bool storePointer(Module &M, Random &Choose) {
  Site At = Site::any(M, Choose);
  Value *Slot = At.anyPointer();
  At.CreateStore(At.anyPointer(), Slot);
  if (Choose.percent(70))
    At.use(At.CreateLoad(At.getPtrTy(), Slot));
  return true;
}

static bool relatePointers(Module &M, Random &Choose) {
  Site At = Site::any(M, Choose);
  Value *Left = At.anyPointer();
  Value *Right = Choose.percent(50) ? At.anyPointerInto(Left) : At.anyPointer();
  if (Choose.percent(50))
    At.use(At.CreateICmp(Choose.pick({CmpInst::ICMP_EQ, CmpInst::ICMP_ULT}), Left, Right));
  else
    At.use(At.CreatePtrDiff(At.Types.anyStruct(), Left, Right));
  return true;
}

static bool addEscape(Module &M, Random &Choose) {
  Site At = Site::any(M, Choose);
  Value *Pointer = At.anyPointer();
  auto *Sink = FunctionType::get(At.getVoidTy(), At.getPtrTy(), /*isVarArg=*/false);
  switch (Choose.below(6)) {
  case 0:
    At.use(At.CreatePtrToInt(Pointer, At.getInt64Ty()));
    break;
  case 1:
    At.use(At.CreateIntToPtr(At.CreatePtrToInt(Pointer, At.getInt64Ty()), At.getPtrTy()));
    break;
  case 2:
    At.use(At.CreateAddrSpaceCast(Pointer, At.getPtrTy(1)));
    break;
  case 3:
    At.CreateCall(InlineAsm::get(Sink, "", "r,~{memory}", /*hasSideEffects=*/true), Pointer);
    break;
  case 4:
    At.use(At.CreateGEP(StructType::get(At.getInt8Ty(), At.Types.anyScalar()), Pointer,
                        {At.CreateVectorSplat(2, At.anyIndex()), At.getInt32(1)}));
    break;
  default:
    At.CreateCall(M.getOrInsertFunction(Choose.pick({"free", "unknown"}), Sink), Pointer);
  }
  return true;
}

ArrayRef<Mutation> useMutations() {
  static constexpr Mutation All[] = {
      {"add-access", 10, addAccess},
      {"add-atomic-access", 1, addAtomicAccess},
      {"add-copy", 8, addCopy},
      {"add-phi", 4, addPhi},
      {"add-select", 3, addSelect},
      {"add-struct-value", 3, addStructValue},
      {"redirect-pointer", 8, redirectPointer},
      {"add-call", 7, addCall},
      {"store-pointer", 4, storePointer},
      {"relate-pointers", 2, relatePointers},
      {"add-escape", 2, addEscape},
  };
  return All;
}

} // namespace rmstruct
