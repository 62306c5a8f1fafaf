//===- Directions.cpp - What a flattened kernel does with each port -------===//

#include "analysis/interface/Directions.h"

#include "prepare/Copies.h"
#include "support/LLVMCompat.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/UniqueVector.h"
#include "llvm/Analysis/ValueTracking.h"

using namespace llvm;

namespace rmstruct {
namespace {

constexpr uint8_t UseAnything = UseRead | UseWrite | UseAddress;
constexpr uint8_t LostFromSight = UINT8_MAX;
/// Recursion, or a pointer that is stored in its own target, would go on without end.
constexpr size_t MaxVisits = 1 << 15;

/// The parameter that receives \p U, if that is an argument of a body in this module.
Argument *receiverOf(Use &U) {
  auto *Call = dyn_cast<CallBase>(U.getUser());
  Function *Callee = Call && Call->isArgOperand(&U) ? Call->getCalledFunction() : nullptr;
  return Callee && canClone(*Callee) ? Callee->getArg(U.getOperandNo()) : nullptr;
}

class PointerFollower {
public:
  uint8_t run(Value &Pointer, unsigned Loads) {
    Visits.insert({&Pointer, Loads, 0});
    for (size_t Next = 0; Next < Visits.size() && Found != LostFromSight; ++Next) {
      if (Visits.size() > MaxVisits)
        return LostFromSight;
      const auto [V, Above, Context] = Visits[Next];
      for (Use &U : V->uses())
        follow(U, Above, Context);
    }
    return Found;
  }

private:
  /// \p Address now holds something from which \p Loads more loads lead to the memory.
  void hold(Value *Address, unsigned Loads, unsigned Context) {
    SmallVector<const Value *, 2> Roots;
    getUnderlyingObjects(Address, Roots);
    for (const Value *Root : Roots) {
      const auto *Param = dyn_cast<Argument>(Root);
      if (isa<AllocaInst>(Root))
        Visits.insert({const_cast<Value *>(Root), Loads, Context});
      else if (Param && Context)
        hold(Contexts[Context].first->getArgOperand(Param->getArgNo()), Loads,
             Contexts[Context].second);
      else
        Found = LostFromSight;
    }
  }

  void follow(Use &U, unsigned Loads, unsigned Context) {
    User *I = U.getUser();
    auto Access = [&](uint8_t Use) { Found |= Loads == 0 ? Use : 0; };
    if (isa<GEPOperator, PHINode, SelectInst, FreezeInst, AddrSpaceCastInst>(I)) {
      Visits.insert({I, Loads, Context});
    } else if (isa<LoadInst>(I) && (Loads == 0 || I->getType()->isPointerTy())) {
      Access(UseRead);
      if (Loads > 0)
        Visits.insert({I, Loads - 1, Context});
    } else if (isa<StoreInst>(I) && U.getOperandNo() == 0) {
      hold(I->getOperand(1), Loads + 1, Context);
    } else if (isa<StoreInst>(I) || (isa<MemIntrinsic>(I) && U.getOperandNo() == 0)) {
      Access(UseWrite);
    } else if (isa<MemTransferInst>(I)) {
      Access(UseRead);
      if (Loads > 0)
        hold(I->getOperand(0), Loads, Context);
    } else if (isa<ICmpInst>(I) || (isAddressCast(I) && all_of(I->users(), IsaPred<ICmpInst>))) {
      Access(UseAddress);
    } else if (Argument *Param = receiverOf(U)) {
      Visits.insert({Param, Loads, Contexts.insert({cast<CallBase>(I), Context})});
    } else if (isa<ReturnInst>(I) && Context) {
      Visits.insert({Contexts[Context].first, Loads, Contexts[Context].second});
    } else if (!isa<LifetimeIntrinsic>(I)) {
      Found = LostFromSight;
    }
  }

  /// A call, and the context that it is made in. They are numbered from 1.
  UniqueVector<std::pair<CallBase *, unsigned>> Contexts;
  SetVector<std::tuple<Value *, unsigned, unsigned>> Visits;
  uint8_t Found = 0;
};

} // namespace

uint8_t useOfMemory(Value &Pointer, unsigned Loads) {
  return PointerFollower().run(Pointer, Loads) & UseAnything;
}

bool isLostFromSight(Value &Pointer) { return PointerFollower().run(Pointer, 0) == LostFromSight; }

bool isValueUsed(Value &Scalar) {
  SmallSetVector<Value *, 8> Copies;
  Copies.insert(&Scalar);
  // Returns whether \p Slot is read only by loads, which are then copies too.
  auto AddLoads = [&](AllocaInst &Slot) {
    return all_of(Slot.uses(), [&](Use &U) {
      if (isa<LoadInst>(U.getUser()))
        Copies.insert(U.getUser());
      return isa<LoadInst, LifetimeIntrinsic>(U.getUser()) ||
             (isa<StoreInst>(U.getUser()) && U.getOperandNo() == 1);
    });
  };
  for (size_t Next = 0; Next < Copies.size(); ++Next)
    for (Use &U : Copies[Next]->uses()) {
      auto *Store = dyn_cast<StoreInst>(U.getUser());
      auto *Slot = Store && Store->isSimple() && U.getOperandNo() == 0
                       ? dyn_cast<AllocaInst>(getUnderlyingObject(Store->getPointerOperand()))
                       : nullptr;
      if (Argument *Param = receiverOf(U))
        Copies.insert(Param);
      else if (!Slot || (!AddLoads(*Slot) && (useOfMemory(*Slot) & UseRead)))
        return true;
    }
  return false;
}

} // namespace rmstruct
