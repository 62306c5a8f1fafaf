//===- StoredPointers.cpp - Keep numbers where a kernel keeps pointers ----===//

#include "hardware/memories/StoredPointers.h"

#include "hardware/memories/Choices.h"
#include "hardware/widths/Recoding.h"
#include "support/Loops.h"
#include "support/Types.h"

#include "llvm/IR/InstIterator.h"

#include <numeric>

using namespace llvm;

namespace rmstruct {
namespace {

/// Each is a case of a switch at each access.
constexpr size_t MaxStoredTargets = 64;

struct PointerMemory {
  std::vector<ElementAccess> Accesses;
  /// Memories, and null.
  SmallSetVector<Value *, 2> Targets = {};
  /// It divides each offset; 0 if all are zero.
  uint64_t Unit = 0;
  bool IsUnknown = false;
  /// The other such memories that its pointers come from.
  SmallSetVector<Memory *, 2> Sources = {};
  /// What it becomes; null where there is only one value.
  Memory *Which = nullptr;
  Memory *Offset = nullptr;
};

class PointerNumbering {
public:
  explicit PointerNumbering(Kernel &K) : K(K), Builder(K.M.getContext()) {}

  bool run() {
    findHolders();
    for (auto &[Own, Held] : Holders)
      findTargets(*Own, Held);
    for (bool Changed = true; std::exchange(Changed, false);)
      for (PointerMemory &Held : make_second_range(Holders))
        Changed |= inherit(Held);
    Holders.remove_if([](auto &Entry) { return Entry.second.IsUnknown; });
    for (auto &[Own, Held] : Holders)
      declare(*Own, Held);
    SetVector<Function *> Changed;
    for (PointerMemory &Held : make_second_range(Holders))
      for (const ElementAccess &Access : Held.Accesses) {
        Changed.insert(Access.At->getFunction());
        if (isa<LoadInst>(Access.At))
          replaceLoad(Held, Access);
        else
          Stores[Access.At] = &Held;
      }
    for (Function *F : Changed)
      resolveChoices(K, *F, [&](StoreInst &Store, const ChosenPointer &Stored) {
        if (const PointerMemory *Held = Stores.lookup(&Store))
          replaceStore(*Held, Store, Stored);
      });
    for (Instruction *Store : make_first_range(Stores))
      Store->eraseFromParent();
    for (Memory *Own : make_first_range(Holders))
      K.Known.retire(*Own);
    return !Holders.empty();
  }

private:
  void findHolders() {
    const std::vector<Function *> Inside = K.functions();
    const FunctionSet Functions(Inside.begin(), Inside.end());
    for (Function *F : Inside)
      for (Instruction &I : instructions(F))
        if (Value *Address = getLoadStorePointerOperand(&I);
            Address && getLoadStoreType(&I)->isPointerTy() && subscriptsIn(Address))
          K.Known.findOrAdd(*Address->stripInBoundsOffsets());
    for (Memory *Own : K.Known.live()) {
      auto *Global =
          Own->Is == Memory::Role::Own ? dyn_cast<GlobalVariable>(Own->Storage) : nullptr;
      if (!stripArrays(Own->Type)->isPointerTy() || Own->isPort() || Own->Carried ||
          (Global && (!Global->hasLocalLinkage() || !Global->hasUniqueInitializer())))
        continue;
      if (auto Accesses = accessesOf(*Own->Storage);
          Accesses && all_of(*Accesses, [&](const ElementAccess &Access) {
            return !Access.At->isVolatile() && Functions.contains(Access.At->getFunction());
          }))
        Holders.insert({Own, {std::move(*Accesses)}});
    }
  }

  void findTargets(const Memory &Own, PointerMemory &Held) {
    SetVector<Value *> Pointers;
    auto *Global = dyn_cast<GlobalVariable>(Own.Storage);
    SmallVector<Constant *, 8> Initial;
    if (Global && Global->hasInitializer())
      listElements(Global->getInitializer(), Initial);
    // Null gets the number 0, so that zeros stay zeros.
    partition(Initial, IsaPred<ConstantPointerNull>);
    Pointers.insert(Initial.begin(), Initial.end());
    for (const ElementAccess &Access : Held.Accesses)
      if (isa<StoreInst>(Access.At))
        Pointers.insert(Access.At->getOperand(0));
    for (size_t Next = 0; Next < Pointers.size(); ++Next) {
      const BytePlace At = bytePlaceOf(Pointers[Next], K.DL);
      Held.Unit = std::gcd(Held.Unit, At.Bytes.divisor());
      auto *Load = dyn_cast<LoadInst>(At.Root);
      Memory *From =
          Load ? K.Known.find(Load->getPointerOperand()->stripInBoundsOffsets()) : nullptr;
      if (isa<PHINode, SelectInst>(At.Root))
        for (Value *Case : drop_begin(cast<User>(At.Root)->operands(), isa<SelectInst>(At.Root)))
          Pointers.insert(Case);
      else if (Holders.contains(From))
        Held.Sources.insert(From);
      else if (isChoosable(At.Root) || isa<ConstantPointerNull>(At.Root))
        Held.Targets.insert(At.Root);
      else
        Held.IsUnknown |= !isa<UndefValue>(At.Root);
    }
  }

  bool inherit(PointerMemory &Held) {
    const auto Before = std::tuple(Held.Targets.size(), Held.Unit, Held.IsUnknown);
    for (Memory *Source : Held.Sources) {
      const PointerMemory &From = Holders.find(Source)->second;
      if (&From != &Held)
        Held.Targets.set_union(From.Targets);
      Held.Unit = std::gcd(Held.Unit, From.Unit);
      Held.IsUnknown |= From.IsUnknown;
    }
    Held.IsUnknown |= Held.Targets.size() > MaxStoredTargets ||
                      any_of(Held.Targets, [&](Value *Target) { return !isInReach(Target, Held); });
    return Before != std::tuple(Held.Targets.size(), Held.Unit, Held.IsUnknown);
  }

  /// A slot is one only in its own function, and another in each activation of that.
  bool isInReach(Value *Target, const PointerMemory &Held) {
    const Memory *Own = K.Known.find(Target);
    auto *Slot = dyn_cast<AllocaInst>(Target);
    if (!Slot && !(Own && Own->Is == Memory::Role::Lifted))
      return true;
    if (!Recursive)
      Recursive = recursiveFunctionsOf(K.M);
    return Slot && !Recursive->contains(Slot->getFunction()) &&
           all_of(Held.Accesses, [&](const ElementAccess &Access) {
             return Access.At->getFunction() == Slot->getFunction();
           });
  }

  void declare(const Memory &Own, PointerMemory &Held) {
    auto Derive = [&](Type *Scalar, StringRef Suffix, auto NumberOf) {
      Memory &Made = K.Known.derive(Own, arrayOf(dimensionsOf(Own.Type), Scalar),
                                    {Encoding::Kind::Exact, Own.Code.Path + Suffix.str(), {}});
      if (auto *Global = dyn_cast<GlobalVariable>(Own.Storage); Global && Global->hasInitializer())
        cast<GlobalVariable>(Made.Storage)
            ->setInitializer(
                zipConstants(Made.Type, Global->getInitializer(), [&](ArrayRef<Constant *> C) {
                  return ConstantInt::get(Builder.getContext(),
                                          APInt(64, NumberOf(bytePlaceOf(C.front(), K.DL)), true)
                                              .sextOrTrunc(Scalar->getIntegerBitWidth()));
                }));
      return &Made;
    };
    if (Held.Targets.size() > 1)
      Held.Which = Derive(
          Builder.getIntNTy(Log2_64_Ceil(Held.Targets.size())), ".memory",
          [&](const BytePlace &At) { return find(Held.Targets, At.Root) - Held.Targets.begin(); });
    if (Held.Unit > 0)
      Held.Offset = Derive(offsetTypeOf(Held), ".index", [&](const BytePlace &At) {
        return At.Bytes.Constant / static_cast<int64_t>(Held.Unit);
      });
  }

  /// It has a sign, as programs do step a little outside their arrays.
  Type *offsetTypeOf(const PointerMemory &Held) {
    const bool IsSmall = all_of(Held.Targets, [&](Value *Target) {
      Type *Whole = memoryTypeOf(Target);
      const uint64_t Size = Whole ? K.DL.getTypeAllocSize(Whole).getFixedValue() : 1;
      return Size > 0 && Size < (1U << 30);
    });
    return Builder.getIntNTy(IsSmall ? 32 : 64);
  }

  Value *addressIn(const Memory &Own, const ElementAccess &Access) {
    return elementAt(Builder, Own.Type, Own.Storage, Access.indices());
  }

  void replaceLoad(const PointerMemory &Held, const ElementAccess &Access) {
    Builder.SetInsertPoint(Access.At);
    auto Load = [&](const Memory *From) -> Value * {
      return From ? Builder.CreateAlignedLoad(stripArrays(From->Type), addressIn(*From, Access),
                                              From->elementAlignment())
                  : nullptr;
    };
    Value *Which = Load(Held.Which);
    Value *Offset = Load(Held.Offset);
    Value *Pointer = PoisonValue::get(Access.At->getType());
    for (auto [Number, Target] : enumerate(Held.Targets)) {
      Value *Case = Target;
      if (Offset && !isa<ConstantPointerNull>(Target))
        Case = Builder.CreateGEP(ArrayType::get(Builder.getInt8Ty(), Held.Unit), Target, Offset);
      Pointer = Number == 0
                    ? Case
                    : Builder.CreateSelect(
                          Builder.CreateICmpEQ(Which, ConstantInt::get(Which->getType(), Number)),
                          Case, Pointer);
    }
    K.FlatIndices.insert(Offset);
    Access.At->replaceAllUsesWith(Pointer);
    Access.At->eraseFromParent();
  }

  void replaceStore(const PointerMemory &Held, StoreInst &Store, const ChosenPointer &Stored) {
    Builder.SetInsertPoint(&Store);
    auto Write = [&](const Memory &To, Value *Number) {
      Builder.CreateAlignedStore(Number, addressIn(To, {&Store}), To.elementAlignment());
    };
    if (Held.Which) {
      Type *Scalar = stripArrays(Held.Which->Type);
      Value *Which = nullptr;
      for (auto [Target, IsChosen] : Stored.Cases) {
        assert(Held.Targets.contains(Target) && "all that is stored has been followed");
        Value *Own = ConstantInt::get(Scalar, find(Held.Targets, Target) - Held.Targets.begin());
        Which = Which ? Builder.CreateSelect(IsChosen, Own, Which) : Own;
      }
      Write(*Held.Which, Which);
    }
    if (Held.Offset)
      Write(*Held.Offset, Stored.Bytes.emit(Builder, stripArrays(Held.Offset->Type), Held.Unit));
  }

  Kernel &K;
  IRBuilder<> Builder;
  MapVector<Memory *, PointerMemory> Holders;
  MapVector<Instruction *, const PointerMemory *> Stores;
  std::optional<FunctionSet> Recursive;
};

} // namespace

bool numberStoredPointers(Kernel &K) { return PointerNumbering(K).run(); }

} // namespace rmstruct
