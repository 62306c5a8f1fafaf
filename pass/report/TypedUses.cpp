//===- TypedUses.cpp - Where memory is used as a struct -------------------===//

#include "report/TypedUses.h"

#include "support/SourceNames.h"
#include "support/Types.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace rmstruct {
namespace {

constexpr StringLiteral SeenAttribute = "rm-struct-packed";

/// For "struct.Node.12" it is "Node".
StringRef sourceNameOf(const StructType &Type) {
  const StringRef Name = Type.getName().split('.').second.split('.').first;
  return Name == "anon" ? "" : Name;
}

/// For each pointer, an instruction of \p F that reads or writes at some offset from it.
DenseMap<const Value *, Instruction *> findAccesses(Function &F) {
  DenseMap<const Value *, Instruction *> Found;
  for (Instruction &I : instructions(F)) {
    SmallVector<Value *, 2> Addresses = {getLoadStorePointerOperand(&I)};
    if (isa<MemIntrinsic>(I))
      Addresses.assign(I.op_begin(), I.op_begin() + 1 + isa<MemTransferInst>(I));
    for (Value *Address : Addresses)
      while (Address && Found.try_emplace(Address, &I).second)
        Address = isa<GEPOperator>(Address) ? cast<User>(Address)->getOperand(0) : nullptr;
  }
  return Found;
}

} // namespace

void addTypedUses(Function &F, TypeShapes &Types, std::vector<TypedUse> &Uses) {
  auto Add = [&](Value *Pointer, const Shape *Type, StringRef Name, Instruction &By) {
    if (Type && Type->isStruct() && Pointer->getType()->isPointerTy() &&
        !isa<ConstantData>(Pointer))
      Uses.push_back({Pointer, Type->unit(), Name, &By});
  };
  auto AddStep = [&](Value *V, Instruction &By) {
    auto *Step = dyn_cast<GEPOperator>(V);
    auto *Struct = Step ? dyn_cast<StructType>(stripArrays(Step->getSourceElementType())) : nullptr;
    if (Struct && !Struct->isLiteral())
      Add(Step->getPointerOperand(), Types.of(Struct), sourceNameOf(*Struct), By);
  };
  std::optional<DenseMap<const Value *, Instruction *>> Accesses;
  for (Instruction &I : instructions(F)) {
    AddStep(&I, I);
    for (Value *Operand : make_filter_range(I.operand_values(), IsaPred<ConstantExpr>))
      AddStep(Operand, I);
    for (DbgVariableRecord &Record : filterDbgVars(I.getDbgRecordRange())) {
      Value *Held = Record.isDbgValue() && !Record.hasArgList() ? Record.getValue() : nullptr;
      if (!Held || !Held->getType()->isPointerTy() || !isWholeVariable(*Record.getExpression()))
        continue;
      const DIType *Pointee = pointeeOf(Record.getVariable()->getType());
      if (!describesStruct(Pointee))
        continue;
      if (!Accesses)
        Accesses = findAccesses(F);
      if (Instruction *By = Accesses->lookup(Held))
        Add(Held, Types.of(Pointee), Pointee->getName(), *By);
    }
  }
}

static bool hasNewTypedUses(Function &F, TypeShapes &Types) {
  std::vector<TypedUse> Uses;
  if (F.getSubprogram() && !F.hasFnAttribute(SeenAttribute))
    addTypedUses(F, Types, Uses);
  return any_of(Uses, [](const TypedUse &Use) { return !Use.Type->isLeaf(); });
}

bool hasNewTypedUses(Module &M, TypeShapes &Types) {
  return any_of(M, [&](Function &F) { return hasNewTypedUses(F, Types); });
}

void markTypedUses(Module &M, TypeShapes &Types) {
  for (Function &F : M)
    if (hasNewTypedUses(F, Types))
      F.addFnAttr(SeenAttribute);
}

} // namespace rmstruct
