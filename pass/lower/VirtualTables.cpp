//===- VirtualTables.cpp - Find virtual calls, and the tables that they read -===//

#include "lower/VirtualTables.h"

#include "support/SourceNames.h"

#include "llvm/ADT/IntEqClasses.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/UniqueVector.h"
#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Operator.h"

#include <set>

using namespace llvm;

namespace rmstruct {
namespace {

/// 0 if \p Address is not a place inside \p Table.
uint64_t offsetIn(const GlobalVariable &Table, const User &Address) {
  const DataLayout &DL = Table.getDataLayout();
  const auto *GEP = isa<ConstantExpr>(Address) ? dyn_cast<GEPOperator>(&Address) : nullptr;
  APInt Bytes(DL.getIndexTypeSizeInBits(Table.getType()), 0);
  const bool IsInside = GEP && GEP->getType() == Table.getType() &&
                        GEP->accumulateConstantOffset(DL, Bytes) &&
                        Bytes.ule(DL.getTypeAllocSize(Table.getValueType()));
  return IsInside ? Bytes.getZExtValue() : 0;
}

using Symbols = SetVector<GlobalValue *>;

void forEachSymbolIn(Value *V, function_ref<void(GlobalValue &)> Visit) {
  if (auto *Symbol = dyn_cast<GlobalValue>(V))
    Visit(*Symbol);
  else if (auto *Whole = dyn_cast<Constant>(V); Whole && !isa<BlockAddress>(V))
    for (Value *Part : Whole->operands())
      forEachSymbolIn(Part, Visit);
}

void forEachSymbolUsedBy(GlobalValue &Symbol, function_ref<void(GlobalValue &)> Visit) {
  for (Value *Operand : Symbol.operands())
    forEachSymbolIn(Operand, Visit);
  if (auto *F = dyn_cast<Function>(&Symbol))
    for (Instruction &I : instructions(F))
      for (Value *Operand : I.operands())
        forEachSymbolIn(Operand, Visit);
}

bool isUsedOutside(Value &V, const Symbols &Inside) {
  return any_of(V.users(), [&](User *U) {
    auto *Owner =
        isa<Instruction>(U) ? cast<Instruction>(U)->getFunction() : dyn_cast<GlobalValue>(U);
    return Owner ? !Inside.contains(Owner) : isUsedOutside(*U, Inside);
  });
}

/// A table names the type information of its class, and that names the bases'.
void numberHierarchies(MutableArrayRef<AddressPoint> Points) {
  UniqueVector<GlobalValue *> Reached;
  for (const AddressPoint &Point : Points)
    Reached.insert(Point.Table);
  IntEqClasses Related(Reached.size() + 1);
  for (unsigned Next = 1; Next <= Reached.size(); ++Next)
    forEachSymbolUsedBy(*Reached[Next], [&](GlobalValue &Symbol) {
      if (!Symbol.getName().starts_with("_ZTI"))
        return;
      const unsigned Number = Reached.insert(&Symbol);
      Related.grow(Number + 1);
      Related.join(Next, Number);
    });
  Related.compress();
  // Class 0 is that of the number which `UniqueVector` does not give.
  for (AddressPoint &Point : Points)
    Point.Hierarchy = Related[Reached.idFor(Point.Table)] - 1;
}

} // namespace

Constant *AddressPoint::entry(uint64_t Slot) const {
  const DataLayout &DL = Table->getDataLayout();
  Constant *Part = Table->getInitializer();
  uint64_t At = Offset + Slot;
  // A class with several bases has a part for each.
  if (auto *Parts = dyn_cast<StructType>(Part->getType())) {
    const StructLayout &Layout = *DL.getStructLayout(Parts);
    const unsigned Index = Layout.getElementContainingOffset(Offset - 1);
    Part = Part->getAggregateElement(Index);
    At -= Layout.getElementOffset(Index);
  }
  if (At >= DL.getTypeAllocSize(Part->getType()))
    return nullptr;
  return ConstantFoldLoadFromConst(Part, PointerType::get(Part->getContext(), 0), APInt(64, At),
                                   DL);
}

SmallVector<Constant *, 2> AddressPoint::spellings() const {
  SmallVector<Constant *, 2> Found;
  for (User *U : Table->users())
    if (offsetIn(*Table, *U) == Offset)
      Found.push_back(cast<Constant>(U));
  return Found;
}

std::vector<AddressPoint> findAddressPoints(Module &M) {
  std::vector<AddressPoint> Found;
  for (GlobalVariable &Table : M.globals()) {
    if (!Table.getName().starts_with("_ZTV") || !Table.isConstant() ||
        !Table.hasDefinitiveInitializer() || Table.getAddressSpace() != 0 ||
        !Table.getValueType()->isSized() || Table.getValueType()->isScalableTy())
      continue;
    Table.removeDeadConstantUsers();
    std::set<uint64_t> Offsets;
    for (User *U : Table.users())
      Offsets.insert(offsetIn(Table, *U));
    for (uint64_t Offset : Offsets)
      if (Offset > 0)
        Found.push_back({&Table, Offset});
  }
  numberHierarchies(Found);
  return Found;
}

Use *TableCall::receiver() const {
  const auto *Load = dyn_cast<LoadInst>(Table);
  // A struct result comes first.
  for (Use &Argument : Call->args())
    if (Load && Argument == Load->getPointerOperand())
      return &Argument;
  return nullptr;
}

std::optional<TableCall> asTableCall(CallBase &Call) {
  auto *Load = dyn_cast<LoadInst>(Call.getCalledOperand());
  if (!Load || !Load->isSimple() || Load->getPointerAddressSpace() != 0 ||
      Load->getType() != Load->getPointerOperandType() || Call.isMustTailCall() ||
      isa<CallBrInst>(Call))
    return std::nullopt;
  const DataLayout &DL = Call.getDataLayout();
  APInt Slot(DL.getIndexSizeInBits(0), 0);
  Value *Table = Load->getPointerOperand()->stripAndAccumulateInBoundsConstantOffsets(DL, Slot);
  if (!isa<Instruction>(Table) || Table->getType() != Load->getType() || Slot.getActiveBits() > 31)
    return std::nullopt;
  return TableCall{&Call, Table, Slot.getZExtValue()};
}

void dropUnusedTables(ArrayRef<GlobalVariable *> Tables, bool IsWholeProgram, StringRef Top) {
  // A library may call a visible function of the program's by name, but not a method.
  auto MayGo = [&](GlobalValue &Symbol, bool IsOfClass) {
    const Comdat *Group = Symbol.getComdat();
    auto *F = dyn_cast<Function>(&Symbol);
    const bool IsTop = F && !Top.empty() && (F->getName() == Top || sourceNameOf(*F) == Top);
    return !Symbol.isDeclaration() && !IsTop &&
           (IsWholeProgram
                ? IsOfClass || Symbol.isDiscardableIfUnused()
                : Symbol.isDiscardableIfUnused() && (!Group || Group->getUsers().size() == 1));
  };
  Symbols Unused;
  for (GlobalVariable *Table : Tables)
    if (MayGo(*Table, true))
      Unused.insert(Table);
  for (size_t Next = 0; Next < Unused.size(); ++Next) {
    GlobalValue &From = *Unused[Next];
    forEachSymbolUsedBy(From, [&](GlobalValue &Symbol) {
      if (MayGo(Symbol, From.getName().starts_with("_ZT")))
        Unused.insert(&Symbol);
    });
  }

  Symbols Needed;
  for (GlobalValue *Symbol : Unused)
    if (isUsedOutside(*Symbol, Unused))
      Needed.insert(Symbol);
  for (size_t Next = 0; Next < Needed.size(); ++Next)
    forEachSymbolUsedBy(*Needed[Next], [&](GlobalValue &Symbol) {
      if (Unused.contains(&Symbol))
        Needed.insert(&Symbol);
    });
  Unused.remove_if([&](GlobalValue *Symbol) { return Needed.contains(Symbol); });
  for (GlobalValue *Symbol : Unused)
    Symbol->replaceAllUsesWith(PoisonValue::get(Symbol->getType()));
  for (GlobalValue *Symbol : Unused)
    Symbol->eraseFromParent();
  // The contents of a table outlive it, and would count as taking a function's address.
  for (GlobalValue *Symbol : Needed)
    Symbol->removeDeadConstantUsers();
}

} // namespace rmstruct
