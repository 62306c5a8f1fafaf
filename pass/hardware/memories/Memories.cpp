//===- Memories.cpp - The arrays and scalars that a kernel keeps in memory ===//

#include "hardware/memories/Memories.h"

#include "support/LLVMCompat.h"
#include "support/Storage.h"
#include "support/Types.h"

using namespace llvm;

namespace rmstruct {
namespace {

/// The number of a memory is metadata, which inlining copies along with a slot.
constexpr StringLiteral Tag = "rm_struct.memory";

void setTag(Value &Storage, MDNode *Number) {
  if (auto *Slot = dyn_cast<AllocaInst>(&Storage))
    Slot->setMetadata(Tag, Number);
  else
    cast<GlobalVariable>(Storage).setMetadata(Tag, Number);
}

/// The wrapper may keep a port on the heap, which aligns no better.
Align alignmentFor(Type *T, const DataLayout &DL) {
  return std::min(DL.getABITypeAlign(T), Align(8));
}

} // namespace

FlatField Memory::describe() const {
  FlatField Made = {name(), Owner, Code.Path};
  Made.setType(Pointee ? Pointee : Type);
  Made.Scalar = Carried ? Carried : Made.Scalar;
  Made.IsSigned = Code.IsSigned;
  Made.IsFifo = Carried;
  Made.Depth = Depth;
  Made.Beats = Beats;
  Made.Fields = Fields;
  return Made;
}

Align Memory::elementAlignment() const {
  const DataLayout &DL = isa<AllocaInst>(Storage) ? cast<AllocaInst>(Storage)->getDataLayout()
                                                  : cast<GlobalVariable>(Storage)->getDataLayout();
  return commonAlignment(Storage->getPointerAlignment(DL), DL.getTypeAllocSize(stripArrays(Type)));
}

SmallVector<Value *, 4> ElementAccess::indices() const {
  return *subscriptsIn(getLoadStorePointerOperand(At));
}

Type *memoryTypeOf(const Value *V) {
  const auto *Global = dyn_cast<GlobalVariable>(V);
  Type *Whole = Global && Global->isThreadLocal() ? nullptr : storedTypeOf(V);
  if (!Whole || !stripArrays(Whole)->isSingleValueType() || Whole->isScalableTy() ||
      !Whole->isSized())
    return nullptr;
  // Only the outermost dimension can be unknown.
  return Whole->isArrayTy() && is_contained(dimensionsOf(Whole->getArrayElementType()), 0) ? nullptr
                                                                                           : Whole;
}

std::optional<SmallVector<Value *, 4>> subscriptsIn(Value *Address) {
  const auto *GEP = dyn_cast<GetElementPtrInst>(Address);
  const Value *Base = GEP ? GEP->getPointerOperand() : Address;
  Type *Whole = memoryTypeOf(Base);
  if (!Whole)
    return std::nullopt;
  const size_t Rank = dimensionsOf(Whole).size();
  if (!GEP)
    return Rank == 0 ? std::optional(SmallVector<Value *, 4>()) : std::nullopt;
  if (Rank == 0 || GEP->getSourceElementType() != Whole || !GEP->isInBounds() ||
      GEP->getNumIndices() != Rank + 1 || !GEP->getType()->isPointerTy() ||
      GEP->getOperand(1) !=
          Constant::getNullValue(GEP->getDataLayout().getIndexType(GEP->getType())) ||
      !all_equal(map_range(GEP->indices(), [](const Use &Index) { return Index->getType(); })))
    return std::nullopt;
  return SmallVector<Value *, 4>(drop_begin(GEP->indices()));
}

std::optional<std::vector<ElementAccess>> accessesOf(Value &Storage) {
  if (auto *Global = dyn_cast<GlobalVariable>(&Storage))
    Global->removeDeadConstantUsers();
  Type *Whole = memoryTypeOf(&Storage);
  if (!Whole)
    return std::nullopt;
  std::vector<ElementAccess> Found;
  auto AddUses = [&](Value *Address) {
    return subscriptsIn(Address) && all_of(Address->uses(), [&](Use &U) {
             auto *I = dyn_cast<Instruction>(U.getUser());
             Found.push_back({I});
             return (isa_and_nonnull<LoadInst>(I) ||
                     (isa_and_nonnull<StoreInst>(I) && U.getOperandNo() == 1)) &&
                    !I->isAtomic() && getLoadStoreType(I) == stripArrays(Whole);
           });
  };
  // A global that holds the address is a user too, but no subscript.
  auto AddElement = [&](User *U) { return isa<GetElementPtrInst>(U) && AddUses(U); };
  if (Whole->isArrayTy() ? all_of(Storage.users(), AddElement) : AddUses(&Storage))
    return Found;
  return std::nullopt;
}

void eraseMemory(Value &Storage) {
  if (auto *Global = dyn_cast<GlobalVariable>(&Storage)) {
    Global->removeDeadConstantUsers();
    Global->replaceAllUsesWith(PoisonValue::get(Global->getType()));
    return Global->eraseFromParent();
  }
  for (DbgVariableRecord *Record : debugUsersOf(Storage))
    Record->eraseFromParent();
  cast<AllocaInst>(Storage).eraseFromParent();
}

Memory &Memories::add(Memory Made, Value *Storage) {
  const DataLayout &DL = M.getDataLayout();
  if (!Storage) {
    auto *StandIn = new GlobalVariable(M, Made.Type, false, GlobalValue::ExternalLinkage, nullptr,
                                       "rm_struct.stand_in", nullptr, GlobalValue::NotThreadLocal,
                                       DL.getAllocaAddrSpace());
    StandIn->setAlignment(alignmentFor(Made.Type, DL));
    Storage = StandIn;
  }
  addPragmas(*Storage, Made.Directives);
  Made.Directives = pragmasOf(*Storage);
  Made.Storage = Storage;
  Made.Type = memoryTypeOf(Storage);
  setTag(*Storage, MDNode::get(M.getContext(), ConstantAsMetadata::get(ConstantInt::get(
                                                   Type::getInt64Ty(M.getContext()), All.size()))));
  return All.emplace_back(std::move(Made));
}

Memory &Memories::derive(const Memory &Old, Type *Type, Encoding Code) {
  Memory Made = Old;
  Made.Type = Type;
  Made.Code = std::move(Code);
  Made.Passed = nullptr;
  Made.IsNeverWritten = false;
  if (Old.Is != Memory::Role::Own)
    return add(std::move(Made));
  if (auto *Slot = dyn_cast<AllocaInst>(Old.Storage))
    return add(std::move(Made), IRBuilder<>(Slot).CreateAlloca(Type, Slot->getAddressSpace()));
  auto *Global = cast<GlobalVariable>(Old.Storage);
  auto *New =
      new GlobalVariable(M, Type, Global->isConstant(), GlobalValue::InternalLinkage, nullptr, "",
                         Global, GlobalValue::NotThreadLocal, Global->getAddressSpace());
  New->setAlignment(M.getDataLayout().getABITypeAlign(Type));
  return add(std::move(Made), New);
}

void Memories::retire(Memory &Old) {
  for (User *Address : make_early_inc_range(Old.Storage->users()))
    if (isa<GetElementPtrInst>(Address) && Address->use_empty())
      cast<Instruction>(Address)->eraseFromParent();
  eraseMemory(*Old.Storage);
  Old.IsReplaced = true;
}

Memory *Memories::find(const Value *Storage) {
  const auto *Slot = dyn_cast<AllocaInst>(Storage);
  const auto *Global = dyn_cast<GlobalVariable>(Storage);
  const MDNode *Number = Slot     ? Slot->getMetadata(Tag)
                         : Global ? Global->getMetadata(Tag)
                                  : nullptr;
  return Number ? &All[mdconst::extract<ConstantInt>(Number->getOperand(0))->getZExtValue()]
                : nullptr;
}

Memory &Memories::findOrAdd(Value &Storage) {
  if (Memory *Known = find(&Storage))
    return *Known;
  Memory Made;
  Made.Owner = Storage.getName();
  Made.Instance = newInstance();
  return add(std::move(Made), &Storage);
}

void Memories::forget(Memory &Old) {
  setTag(*Old.Storage, nullptr);
  Old.Storage = nullptr;
  Old.IsReplaced = true;
}

void Memories::noteCopies(ArrayRef<AllocaInst *> Slots) {
  SmallDenseMap<unsigned, unsigned> Instances;
  for (AllocaInst *Slot : Slots)
    if (const Memory *Original = find(Slot)) {
      const unsigned Instance =
          Instances.try_emplace(Original->Instance, newInstance()).first->second;
      add(*Original, Slot).Instance = Instance;
    }
}

GlobalVariable *Memories::lift(AllocaInst &Slot, GlobalVariable *StandIn) {
  Memory &Old = findOrAdd(Slot);
  Memory Made = Old;
  Old.IsReplaced = true;
  Made.Is = Memory::Role::Lifted;
  if (!StandIn)
    StandIn = cast<GlobalVariable>(add(std::move(Made)).Storage);
  find(StandIn)->Homes.push_back(Slot.getFunction());
  StandIn->setAlignment(Slot.getAlign());
  for (Use &U : make_early_inc_range(Slot.uses()))
    U.set(StandIn);
  eraseMemory(Slot);
  return StandIn;
}

void Memories::finish() {
  for (Memory *Own : live()) {
    setTag(*Own->Storage, nullptr);
    const auto *Global = dyn_cast<GlobalVariable>(Own->Storage);
    if (!Global || Global->hasLocalLinkage())
      Own->Storage->setName(Own->name());
  }
}

std::vector<KernelMemory> Memories::describe() const {
  std::map<unsigned, std::vector<const Memory *>> Instances;
  for (const Memory &Own : All)
    Instances[Own.Instance].push_back(&Own);
  // Of the variables that inlining has made of one, that which has changed most stands for all.
  DenseMap<const Variable *, std::pair<size_t, unsigned>> Chosen;
  for (const auto &[Instance, Fields] : Instances)
    if (auto &Best = Chosen[Fields.front()->Planned]; Fields.size() > Best.first)
      Best = {Fields.size(), Instance};
  std::vector<KernelMemory> Described;
  for (auto &[Instance, Fields] : Instances) {
    sort(Fields, [](const Memory *A, const Memory *B) { return A->Position < B->Position; });
    for (const Memory *Own : Fields)
      if (!Own->IsReplaced && (!Own->Spare || Own->IsUsed))
        Described.push_back({Own->describe(), Own->Storage, Own->isPort(),
                             Chosen[Own->Planned].second == Instance ? Own->Planned : nullptr});
  }
  return Described;
}

std::vector<Memory *> Memories::live() {
  std::vector<Memory *> Found;
  for (Memory &Own : All)
    if (Own.Storage)
      Found.push_back(&Own);
  return Found;
}

} // namespace rmstruct
