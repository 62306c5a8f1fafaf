//===- TypeMutations.cpp - Change types, variables and the module ---------===//

#include "fuzz/fuzzer/mutate/Mutation.h"
#include "fuzz/fuzzer/mutate/Site.h"

#include "llvm/IR/DebugInfo.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;

namespace rmstruct {

static StructType *anyVariantOf(StructType *Old, RandomTypes &Types, Random &Choose) {
  SmallVector<Type *> Fields(Old->elements());
  if (Choose.percent(20))
    return Types.structOf(Fields, !Old->isPacked());
  if (Fields.empty() || Choose.percent(20)) {
    unsigned At = Choose.below(Fields.size() + 1);
    Fields.insert(Fields.begin() + At, Types.anyType(/*Depth=*/1));
    return Types.structOf(Fields, Old->isPacked());
  }
  Type *&Field = Fields[Choose.below(Fields.size())];
  if (Choose.percent(50))
    Field = Types.anyType(/*Depth=*/1);
  else if (Choose.percent(50))
    Field = Types.structOf(Field, /*Packed=*/false);
  else
    Field = ArrayType::get(Field, Choose.between(0, 3));
  return Types.structOf(Fields, Old->isPacked());
}

namespace {

/// Replaces one struct wherever it is nested.
class Substitution {
public:
  Substitution(StructType *Old, StructType *New) : Done{{Old, New}} {}

  Type *operator()(Type *Ty) {
    if (Type *Known = Done.lookup(Ty))
      return Known;
    if (auto *Array = dyn_cast<ArrayType>(Ty))
      return ArrayType::get((*this)(Array->getElementType()), Array->getNumElements());
    auto *Struct = dyn_cast<StructType>(Ty);
    if (!Struct)
      return Ty;
    SmallVector<Type *> Fields;
    for (Type *Field : Struct->elements())
      Fields.push_back((*this)(Field));
    Type *Result = equal(Fields, Struct->elements())
                       ? Ty
                       : StructType::get(Ty->getContext(), Fields, Struct->isPacked());
    return Done[Ty] = Result;
  }

private:
  DenseMap<Type *, Type *> Done;
};

} // namespace

static void retypeGlobal(GlobalVariable &Old, Type *Ty, RandomTypes &Types) {
  auto *New = new GlobalVariable(*Old.getParent(), Ty, Old.isConstant(), Old.getLinkage(), nullptr,
                                 "", &Old, Old.getThreadLocalMode(), Old.getAddressSpace());
  New->copyAttributesFrom(&Old);
  New->takeName(&Old);
  if (Old.hasInitializer())
    New->setInitializer(Old.hasCommonLinkage() ? Constant::getNullValue(Ty)
                                               : Types.anyConstant(Ty));
  Old.replaceAllUsesWith(New);
  Old.eraseFromParent();
}

/// Changes a field, the nesting or the packing of a struct: everywhere, or else in some places
/// only, so that variables and their uses disagree.
static bool changeStruct(Module &M, Random &Choose) {
  RandomTypes Types(M, Choose);
  if (Types.knownStructs().empty())
    return false;
  StructType *Old = Choose.pick(Types.knownStructs());
  Substitution Substitute(Old, anyVariantOf(Old, Types, Choose));
  unsigned Share = Choose.pick({100, 100, 50});

  for (GlobalVariable &Global : make_early_inc_range(M.globals())) {
    Type *New = Substitute(Global.getValueType());
    if (New != Global.getValueType() && !Global.hasAppendingLinkage() && Choose.percent(Share))
      retypeGlobal(Global, New, Types);
  }
  for (Function &F : M) {
    for (Instruction &I : instructions(F)) {
      if (auto *Slot = dyn_cast<AllocaInst>(&I); Slot && Choose.percent(Share))
        Slot->setAllocatedType(Substitute(Slot->getAllocatedType()));
      auto *Address = dyn_cast<GetElementPtrInst>(&I);
      if (!Address || !Choose.percent(Share))
        continue;
      Type *Source = Substitute(Address->getSourceElementType());
      SmallVector<Value *> Indices(Address->indices());
      if (Type *Result = GetElementPtrInst::getIndexedType(Source, Indices)) {
        Address->setSourceElementType(Source);
        Address->setResultElementType(Result);
      }
    }
  }
  return true;
}

static Value *addGlobal(Site &At, Module &M, Random &Choose) {
  Type *Ty = At.Types.anyVariableType();
  bool IsConstant = Choose.percent(20);
  auto *Global =
      new GlobalVariable(M, Ty, IsConstant, GlobalValue::InternalLinkage, nullptr, "added");
  Global->setInitializer(At.Types.anyConstant(Ty));
  return Global;
}

static Value *addHeapBlock(Site &At, Module &M, Random &Choose) {
  Type *Size = At.getInt64Ty();
  Value *Count = At.anyIndex();
  Value *Each = At.getInt64(M.getDataLayout().getTypeAllocSize(At.Types.anyStruct()));
  if (Choose.percent(30))
    return At.CreateCall(M.getOrInsertFunction("calloc", At.getPtrTy(), Size, Size), {Count, Each});
  Value *Bytes = At.CreateMul(Count, Each);
  if (Choose.percent(30))
    return At.CreateCall(M.getOrInsertFunction("realloc", At.getPtrTy(), At.getPtrTy(), Size),
                         {At.anyPointer(), Bytes});
  return At.CreateCall(M.getOrInsertFunction("malloc", At.getPtrTy(), Size), Bytes);
}

static bool addVariable(Module &M, Random &Choose) {
  Site At = Site::any(M, Choose);
  Value *Variable = nullptr;
  if (Choose.percent(35)) {
    Variable = At.addSlot(At.Types.anyVariableType());
  } else if (Choose.percent(55)) {
    Variable = addGlobal(At, M, Choose);
  } else if (Choose.percent(60)) {
    Variable = addHeapBlock(At, M, Choose);
  } else {
    Value *Count = At.anyIndex();
    Variable = At.CreateAlloca(At.Types.anyStruct(), Count);
  }
  for (int Left = Choose.between(1, 3); Left > 0; --Left)
    At.access(At.anyPointerInto(Variable));
  return true;
}

/// Structs without a size: an opaque one, and a tuple of scalable vectors.
static bool addUnsizedStruct(Module &M, Random &Choose) {
  Site At = Site::any(M, Choose);
  if (Choose.percent(70)) {
    At.use(new GlobalVariable(M, StructType::create(M.getContext(), "struct.opaque"), false,
                              GlobalValue::ExternalLinkage, nullptr, "elsewhere"));
    return true;
  }
  Type *Vector = ScalableVectorType::get(At.getInt32Ty(), 4);
  Type *Tuple = StructType::get(Vector, Vector);
  Value *Loaded = At.CreateLoad(Tuple, At.addSlot(Tuple));
  At.CreateStore(At.CreateExtractValue(Loaded, 1), At.anyPointer());
  return true;
}

static bool changeDataLayout(Module &M, Random &Choose) {
  std::string Layout = Choose.pick({"e", "E"});
  for (std::initializer_list<const char *> Options :
       {std::initializer_list<const char *>{"-p:32:32", "-p:16:8", "-p:64:64:64:32"},
        {"-p1:16:16", "-p1:128:128:128:64", "-ni:1"},
        {"-i64:32", "-i64:128", "-i32:16-i64:16", "-i16:32", "-i16:8-i32:8-i64:8"},
        {"-f64:32", "-f80:32", "-f32:64", "-v64:8-v128:8"},
        {"-a:32", "-a:64:128"}})
    if (Choose.percent(40))
      Layout += Choose.pick(Options);
  M.setDataLayout(Layout);
  // The bitcode reader completes a layout according to the triple.
  M.setTargetTriple({});
  return true;
}

static bool changeSymbol(Module &M, Random &Choose) {
  std::vector<GlobalObject *> Defined;
  for (GlobalObject &Global : M.global_objects())
    if (!Global.isDeclarationForLinker() && !Global.getName().starts_with("llvm."))
      Defined.push_back(&Global);
  if (Defined.empty())
    return false;
  GlobalObject *Symbol = Choose.pick(Defined);
  auto *Variable = dyn_cast<GlobalVariable>(Symbol);
  switch (Choose.below(Variable ? 7 : 4)) {
  case 0:
    GlobalAlias::create(GlobalValue::ExternalLinkage, "alias", Symbol);
    break;
  case 1:
    if (!Symbol->hasName())
      return false;
    appendToUsed(M, Symbol);
    break;
  case 2:
    Symbol->setLinkage(Choose.pick({GlobalValue::ExternalLinkage, GlobalValue::InternalLinkage,
                                    GlobalValue::WeakAnyLinkage, GlobalValue::LinkOnceODRLinkage}));
    break;
  case 3:
    Symbol->setSection("own");
    break;
  case 4:
    Variable->setThreadLocal(true);
    break;
  case 5:
    Variable->setConstant(!Variable->isConstant());
    break;
  default:
    Variable->setExternallyInitialized(true);
  }
  return true;
}

/// With the next one, this keeps the corpus small and so the fuzzer fast.
static bool dropFunction(Module &M, Random &Choose) {
  Instruction *Within = anyInstruction(M, Choose, [](Instruction &I) {
    return none_of(I.getFunction()->users(), [](User *U) { return isa<GlobalAlias>(U); });
  });
  if (!Within)
    return false;
  Function *Dropped = Within->getFunction();
  Dropped->deleteBody();
  Dropped->setComdat(nullptr);
  auto EraseIfUnused = [](GlobalValue &Global, bool IsDead) {
    Global.removeDeadConstantUsers();
    if (IsDead && Global.use_empty())
      Global.eraseFromParent();
  };
  for (Function &F : make_early_inc_range(M))
    EraseIfUnused(F, F.isDeclaration());
  for (GlobalVariable &Global : make_early_inc_range(M.globals()))
    EraseIfUnused(Global, !Global.hasAppendingLinkage());
  return true;
}

static bool dropDebugInfo(Module &M, Random &) { return StripDebugInfo(M); }

ArrayRef<Mutation> typeMutations() {
  static constexpr Mutation All[] = {
      {"change-struct", 10, changeStruct},         {"add-variable", 7, addVariable},
      {"add-unsized-struct", 1, addUnsizedStruct}, {"change-data-layout", 2, changeDataLayout},
      {"change-symbol", 2, changeSymbol},          {"drop-function", 6, dropFunction},
      {"drop-debug-info", 3, dropDebugInfo},
  };
  return All;
}

} // namespace rmstruct
