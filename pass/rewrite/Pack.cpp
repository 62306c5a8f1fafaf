//===- Pack.cpp - Remove the struct types that are left after splitting ---===//

#include "rewrite/Pack.h"

#include "layout/Initialiser.h"
#include "prepare/Subscripts.h"
#include "support/LLVMCompat.h"
#include "support/Successor.h"
#include "support/Types.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/Utils/Local.h"
#include "llvm/IR/GetElementPtrTypeIterator.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace rmstruct {
namespace {

uint64_t sizeOf(Type *T, const DataLayout &DL) {
  return T->isSized() ? DL.getTypeAllocSize(T).getKnownMinValue() : 0;
}

/// The most general form: bytes, with each address in between as it is.
Constant *withUnalignedAddresses(Constant *Whole, const DataLayout &DL) {
  SmallVector<Constant *, 8> Parts;
  uint64_t End = 0;
  auto AddBytes = [&](uint64_t Next) {
    if (End < Next)
      Parts.push_back(readConstant(
          Whole, End, ArrayType::get(Type::getInt8Ty(Whole->getContext()), Next - End), DL));
  };
  forEachAddress(Whole, DL, [&](Constant *Address, uint64_t At) {
    AddBytes(At);
    Parts.push_back(Address);
    End = At + sizeOf(Address->getType(), DL);
  });
  AddBytes(sizeOf(Whole->getType(), DL));
  return ConstantStruct::getAnon(Whole->getContext(), Parts, /*Packed=*/true);
}

/// Returns false, and changes nothing, if an address in the initialiser would be cut.
bool retype(GlobalVariable &Global, Type *To) {
  const DataLayout &DL = Global.getDataLayout();
  const bool IsDefined = Global.hasInitializer();
  Constant *Read =
      IsDefined ? readConstant(Global.getInitializer(), 0, To, DL) : PoisonValue::get(To);
  if (!Read)
    return false;
  if (!Global.getAlign() && Global.getValueType()->isSized())
    Global.setAlignment(Global.getPointerAlignment(DL));
  replaceInitializer(Global, Read);
  if (!IsDefined)
    Global.setInitializer(nullptr);
  return true;
}

void packGlobal(GlobalVariable &Global) {
  const DataLayout &DL = Global.getDataLayout();
  LLVMContext &Context = Global.getContext();
  const uint64_t Size = sizeOf(Global.getValueType(), DL);
  auto ArrayOf = [&](Type *Word) { return ArrayType::get(Word, Size / sizeOf(Word, DL)); };
  // Virtual calls are only resolved by later passes if the table still holds pointers.
  if (Global.getName().starts_with("_ZT") && Size % DL.getPointerSize() == 0 &&
      retype(Global, ArrayOf(PointerType::get(Context, 0))))
    return;
  if (retype(Global, packedType(Global.getValueType(), DL)))
    return;
  for (Type *Word : {DL.getIntPtrType(Context), Type::getInt32Ty(Context)})
    if (Size % sizeOf(Word, DL) == 0 && retype(Global, ArrayOf(Word)))
      return;
  Global.setAlignment(Global.getPointerAlignment(DL));
  replaceInitializer(Global, withUnalignedAddresses(Global.getInitializer(), DL));
}

void packAlias(GlobalAlias &Old) {
  GlobalAlias *New = GlobalAlias::create(packedType(Old.getValueType(), Old.getDataLayout()),
                                         Old.getAddressSpace(), Old.getLinkage(), "",
                                         Old.getAliasee(), Old.getParent());
  New->copyAttributesFrom(&Old);
  New->takeName(&Old);
  Old.replaceAllUsesWith(New);
  Old.eraseFromParent();
}

/// \p T without the structs that only wrap one member; null if it has any other.
Type *unwrapped(Type *T) {
  if (auto *Struct = dyn_cast<StructType>(T))
    return Struct->getNumElements() == 1 && !Struct->isPacked()
               ? unwrapped(Struct->getElementType(0))
               : nullptr;
  if (!T->isArrayTy())
    return T;
  Type *Element = unwrapped(T->getArrayElementType());
  return Element ? ArrayType::get(Element, T->getArrayNumElements()) : nullptr;
}

Value *withoutStructs(GEPOperator &GEP, IRBuilderBase &Builder, const DataLayout &DL) {
  Type *Stepped = unwrapped(GEP.getSourceElementType());
  if (!Stepped || GEP.getType()->isVectorTy() ||
      sizeOf(Stepped, DL) != sizeOf(GEP.getSourceElementType(), DL)) {
    APInt Fixed(DL.getIndexTypeSizeInBits(GEP.getType()), 0);
    const bool IsFixed = !GEP.getType()->isVectorTy() && GEP.accumulateConstantOffset(DL, Fixed);
    Value *Moved = IsFixed ? Builder.getInt(Fixed) : emitGEPOffset(&Builder, DL, &GEP);
    const bool Stays = isa<Constant>(Moved) && cast<Constant>(Moved)->isNullValue() &&
                       !Moved->getType()->isVectorTy();
    return Stays ? GEP.getPointerOperand()
                 : Builder.CreatePtrAdd(GEP.getPointerOperand(), Moved, "", GEP.getNoWrapFlags());
  }
  SmallVector<Value *, 4> Indices;
  for (auto Step = gep_type_begin(GEP); Step != gep_type_end(GEP); ++Step)
    if (!Step.isStruct())
      Indices.push_back(Step.getOperand());
  return Builder.CreateGEP(Stepped, GEP.getPointerOperand(), Indices, "", GEP.getNoWrapFlags());
}

bool stepsThroughStruct(const Value *V) {
  const auto *GEP = dyn_cast<GEPOperator>(V);
  return GEP && holdsStruct(GEP->getSourceElementType());
}

AttributeList withoutStructs(AttributeList Attributes, LLVMContext &Context, const DataLayout &DL) {
  for (unsigned Index : Attributes.indexes())
    for (Attribute Old : Attributes.getAttributes(Index)) {
      if (!Old.isTypeAttribute() || !holdsStruct(Old.getValueAsType()))
        continue;
      Type *Whole = Old.getValueAsType();
      // The copy on the stack is aligned as its type, unless told otherwise.
      if (Old.hasAttribute(Attribute::ByVal) &&
          !Attributes.hasAttributeAtIndex(Index, Attribute::Alignment))
        Attributes = Attributes.addAttributeAtIndex(
            Context, Index, Attribute::getWithAlignment(Context, DL.getABITypeAlign(Whole)));
      Attributes = Attributes.replaceAttributeTypeAtIndex(Context, Index, Old.getKindAsEnum(),
                                                          packedType(Whole, DL));
    }
  return Attributes;
}

void packInstruction(Instruction &I, const DataLayout &DL) {
  // A value that is lost need not keep its type alive.
  for (DbgVariableRecord &Record : filterDbgVars(I.getDbgRecordRange())) {
    auto IsStruct = [](Value *Location) { return holdsStruct(Location->getType()); };
    if (Record.isDbgDeclare() ||
        !(Record.isKillLocation() || any_of(Record.location_ops(), IsStruct)))
      continue;
    Record.setRawLocation(ValueAsMetadata::get(PoisonValue::get(Type::getInt1Ty(I.getContext()))));
    Record.setExpression(
        const_cast<DIExpression *>(DIExpression::convertToUndefExpression(Record.getExpression())));
  }
  if (auto *Slot = dyn_cast<AllocaInst>(&I); Slot && holdsStruct(Slot->getAllocatedType()))
    Slot->setAllocatedType(packedType(Slot->getAllocatedType(), DL));
  if (auto *GEP = dyn_cast<GetElementPtrInst>(&I))
    unmark(*GEP);
  if (!stepsThroughStruct(&I))
    return;
  IRBuilder<> Builder(&I);
  Value *Plain = withoutStructs(cast<GEPOperator>(I), Builder, DL);
  if (isa<Instruction>(Plain) && Plain != I.getOperand(0))
    Plain->takeName(&I);
  I.replaceAllUsesWith(Plain);
  I.eraseFromParent();
}

} // namespace

void retypeSingleLeaves(const Plan &P) {
  for (const Variable &Var : P.Vars) {
    const Shape *Whole = Var.Declared;
    if (!Whole || !Whole->isLeaf() || P.piecesOf(Var) || (Var.IsStruct && Var.isPacked()))
      continue;
    auto *Global = dyn_cast<GlobalVariable>(Var.Storage);
    if (Global && holdsStruct(Global->getValueType()) && !retype(*Global, Whole->Type))
      continue;
    if (Var.Home == Variable::Kind::Stack)
      cast<AllocaInst>(Var.Storage)->setAllocatedType(Whole->Type);
    else if (!Global)
      continue;
    if (!Var.IsStruct)
      continue;
    Var.Storage->setName(Var.Name + Whole->Suffix);
    if (Global && !Global->hasLocalLinkage())
      internalise(*Global);
  }
}

void ExpressionFinder::searchUsers(Constant &C) {
  for (User *U : C.users())
    if (auto *Expression = dyn_cast<ConstantExpr>(U);
        Expression && Upwards.insert(Expression).second) {
      searchInside(*Expression);
      searchUsers(*Expression);
    }
}

void ExpressionFinder::searchInside(User &Whole) {
  if (!Downwards.insert(&Whole).second)
    return;
  for (Value *Operand : Whole.operands())
    searchOperands(Operand);
  if (stepsThroughStruct(&Whole))
    Found.emplace_back(&Whole);
}

AttributeList Packer::packAttributes(AttributeList Old, const Function &In) {
  auto [Entry, IsNew] = PackedAttributes.try_emplace(Old);
  if (IsNew)
    Entry->second = withoutStructs(Old, In.getContext(), In.getDataLayout());
  return Entry->second;
}

void Packer::packBody(Function &F) {
  const DataLayout &DL = F.getDataLayout();
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    for (Value *Operand : I.operands())
      Finder.searchOperands(Operand);
    if (auto *Call = dyn_cast<CallBase>(&I)) {
      Call->setAttributes(packAttributes(Call->getAttributes(), F));
      if (holdsStruct(I.getType()))
        TupleCalls.emplace_back(&I);
    }
    packInstruction(I, DL);
  }
  Finder.forgetSearched();
}

std::vector<CallBase *> Packer::packSymbols(Module &M) {
  const DataLayout &DL = M.getDataLayout();
  for (GlobalValue &Symbol : M.global_values()) {
    if (!isa<Function>(Symbol) && !Fresh.contains(&Symbol))
      Finder.searchUsers(Symbol);
    for (Value *Operand : Symbol.operands())
      Finder.searchOperands(Operand);
  }
  for (Function &F : M)
    F.setAttributes(packAttributes(F.getAttributes(), F));
  IRBuilder<> Folder(M.getContext());
  for (Value *Expression : Finder.Found) {
    if (!Expression)
      continue;
    auto *GEP = stepsThroughStruct(Expression) ? cast<GEPOperator>(Expression) : nullptr;
    APInt Moved(DL.getIndexTypeSizeInBits(Expression->getType()), 0);
    if (GEP && !GEP->getType()->isVectorTy() && GEP->accumulateConstantOffset(DL, Moved))
      GEP->replaceAllUsesWith(Folder.CreatePtrAdd(GEP->getPointerOperand(), Folder.getInt(Moved),
                                                  "", GEP->getNoWrapFlags()));
    else if (GEP)
      GEP->replaceAllUsesWith(withoutStructs(*GEP, Folder, DL));
  }
  for (GlobalVariable &Global : M.globals())
    if (holdsStruct(Global.getValueType()) && !Global.getName().starts_with("llvm."))
      packGlobal(Global);
  for (GlobalAlias &Alias : make_early_inc_range(M.aliases()))
    if (holdsStruct(Alias.getValueType()))
      packAlias(Alias);
  std::vector<CallBase *> Calls;
  for (Value *Call : TupleCalls)
    if (Call)
      Calls.push_back(cast<CallBase>(Call));
  return Calls;
}

} // namespace rmstruct
