//===- PortChecks.cpp - Checks of what the form for hardware does away with ===//

#include "hardware/ports/PortChecks.h"

#include "support/AddressSpaces.h"
#include "support/Callers.h"
#include "support/Loops.h"
#include "support/Stop.h"
#include "support/Types.h"

#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/DemandedBits.h"
#include "llvm/IR/Dominators.h"

using namespace llvm;

namespace rmstruct {
namespace {

/// The steps that follow need not take such a call for an access of any memory.
void emitEarlyCheck(IRBuilderBase &Builder, StringRef Name, ArrayRef<Value *> Arguments) {
  emitRuntimeCall(Builder, Name, Arguments)
      ->getCalledFunction()
      ->setOnlyAccessesInaccessibleMemory();
  Function *In = Builder.GetInsertBlock()->getParent();
  forEachCaller(In, [](auto &Holder) { allowSimulation(Holder); });
}

/// Tells which accesses of the kernel need a check. It analyses each function once, so it must be
/// asked before any check is added.
class WidthUses {
public:
  explicit WidthUses(const Kernel &K) : K(K) {}

  /// The kernel's stores to \p Port, and those of its loads whose upper bits matter.
  std::vector<ElementAccess> of(const Memory &Port) {
    std::vector<ElementAccess> Accesses = *accessesOf(*Port.Storage);
    std::erase_if(Accesses, [&](const ElementAccess &Access) {
      return !K.isInside(*Access.At, Port) ||
             (isa<LoadInst>(Access.At) && !needsUpperBits(*Access.At, Port.Code));
    });
    return Accesses;
  }

private:
  struct Demands {
    explicit Demands(Function &F) : Assumptions(F), Tree(F), Bits(F, Assumptions, Tree) {}
    AssumptionCache Assumptions;
    DominatorTree Tree;
    DemandedBits Bits;
  };

  bool needsUpperBits(Instruction &Load, const Encoding &Code) {
    // Assigning a struct copies its values, and a `bool` that was never set has none.
    if (!Code.IsClass && K.Assignments.contains(Load))
      return false;
    Function &F = *Load.getFunction();
    DemandedBits &Bits = Known.try_emplace(&F, F).first->second.Bits;
    return !Bits.isInstructionDead(&Load) &&
           Bits.getDemandedBits(&Load).getActiveBits() > Code.Wires.front().Width;
  }

  const Kernel &K;
  std::map<Function *, Demands> Known;
};

void checkWidth(Kernel &K, const Memory &Port, ArrayRef<ElementAccess> Inside) {
  assert(Port.Code.Wires.size() == 1 && Port.Code.Wires.front().Low == 0);
  const std::vector<ElementAccess> Accesses = *accessesOf(*Port.Storage);
  auto IsCopiedBack = [&](const ElementAccess &Access) {
    return isa<LoadInst>(Access.At) && !K.isInside(*Access.At, Port);
  };
  if (none_of(Accesses, IsCopiedBack) &&
      all_of(Inside, [](const ElementAccess &Access) { return isa<StoreInst>(Access.At); }))
    return;

  IRBuilder<> Builder(K.M.getContext());
  AllocaInst *Excess = K.addSlot(K.Outer.function(), Port.Type);
  Excess->setName(Port.name() + ".excess");
  const unsigned Number = K.Outer.caller().addExcess(*Excess, Port.name());
  Type *Whole = stripArrays(Port.Type);
  for (const ElementAccess &Access : Accesses) {
    if (K.isInside(*Access.At, Port))
      continue;
    Builder.SetInsertPoint(Access.At->getNextNode());
    Value *Bits = elementAt(Builder, Port.Type, Excess, Access.indices());
    if (auto *Store = dyn_cast<StoreInst>(Access.At)) {
      Value *Given = Builder.CreateFreeze(Store->getValueOperand());
      Value *Low = Builder.CreateTrunc(Given, Builder.getIntNTy(Port.Code.Wires.front().Width));
      Value *Kept = Builder.CreateIntCast(Low, Whole, Port.Code.Form == Encoding::Kind::Signed);
      Builder.CreateStore(Builder.CreateXor(Given, Kept), Bits);
      continue;
    }
    Value *Lost =
        Builder.CreateSelect(emitRuntimeCall(Builder, "entered", {}, Builder.getInt1Ty()),
                             Builder.CreateLoad(Whole, Bits), Constant::getNullValue(Whole));
    Value *Restored = Builder.CreateXor(Access.At, Lost);
    Access.At->replaceUsesWithIf(Restored, [&](Use &U) { return U.getUser() != Restored; });
  }

  Type *Size = K.DL.getIndexType(K.M.getContext(), 0);
  Constant *Bytes = ConstantInt::get(Size, K.DL.getTypeAllocSize(Whole));
  for (const ElementAccess &Access : Inside) {
    Builder.SetInsertPoint(Access.At);
    Value *Element = ConstantInt::get(Size, 0);
    for (auto [Index, Count] : zip_equal(Access.indices(), dimensionsOf(Port.Type)))
      Element = Builder.CreateAdd(Builder.CreateMul(Element, ConstantInt::get(Size, Count)), Index);
    emitEarlyCheck(Builder, "excess",
                   {Builder.getInt32(Number), Builder.CreateMul(Element, Bytes), Bytes,
                    Builder.getInt1(isa<StoreInst>(Access.At))});
  }
}

} // namespace

void checkWidths(Kernel &K, ArrayRef<const Memory *> Narrowed) {
  if (K.Opts.KernelOnly || isForGPU(K.M))
    return;
  WidthUses Uses(K);
  std::vector<std::pair<const Memory *, std::vector<ElementAccess>>> Ports;
  for (const Memory *Own : Narrowed)
    if (Own->isPort() && Own->Is != Memory::Role::Result)
      Ports.emplace_back(Own, Uses.of(*Own));
  for (const auto &[Port, Inside] : Ports)
    checkWidth(K, *Port, Inside);
}

void checkRelation(Kernel &K, Instruction &Relation, const ComparedPlace &Left,
                   const ComparedPlace &Right) {
  const Memory *First = K.Known.find(Left.Root);
  const Memory *Second = K.Known.find(Right.Root);
  const TopPort *Ports[] = {First ? First->Port : nullptr, Second ? Second->Port : nullptr};
  if (Ports[0] == Ports[1])
    return;
  if (!Ports[0] || !Ports[1]) {
    if (auto *Global = dyn_cast<GlobalVariable>((Ports[0] ? Right : Left).Root);
        Global && Global->isConstant())
      K.Outer.caller().noteCompared(*Global);
    return;
  }
  IRBuilder<> Builder(&Relation);
  auto IsOutside = [&](const ComparedPlace &At, const Memory &Own) {
    return Builder.CreateICmpUGE(
        At.Offset, ConstantInt::get(At.Offset->getType(), K.DL.getTypeAllocSize(Own.Type)));
  };
  const bool IsEquality = isa<ICmpInst>(Relation) && cast<ICmpInst>(Relation).isEquality();
  if (!IsEquality)
    K.addObstacle(Reason::ExposedPort, "'" + First->Owner + "'", K.userLineOf(Relation));
  if (K.Opts.KernelOnly)
    return;
  Value *IsWrong = Builder.CreateAnd(Left.IsChosen, Right.IsChosen);
  // A FIFO has no size, and no inside.
  if (IsEquality && First->Passed && Second->Passed)
    return;
  if (IsEquality)
    IsWrong = Builder.CreateAnd(
        IsWrong, Builder.CreateOr(IsOutside(Left, *First), IsOutside(Right, *Second)));
  emitStopIf(Builder, IsWrong,
             "the places of port '" + Ports[0]->Name + "' and port '" + Ports[1]->Name +
                 "' are compared",
             "compared-ports");
  forEachCaller(Relation.getFunction(), [](auto &Holder) { allowSimulation(Holder); });
}

void announceChecks(Kernel &K) {
  if (!K.M.getFunction((RuntimePrefix + "entered").str()))
    return;
  IRBuilder<> Builder(K.M.getContext());
  moveToEntry(Builder, K.Top);
  emitEarlyCheck(Builder, "enter", {});
}

} // namespace rmstruct
