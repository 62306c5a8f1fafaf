//===- AccessChecks.cpp - Check what the kernel touches -------------------===//

#include "wrapper/AccessChecks.h"

#include "analysis/graph/IntegerAddresses.h"
#include "analysis/objects/Library.h"
#include "analysis/objects/Observers.h"
#include "analysis/representation/View.h"
#include "plan/PortReach.h"
#include "plan/PortUses.h"
#include "support/AddressSpaces.h"
#include "support/Callers.h"
#include "support/Stop.h"
#include "support/Successor.h"
#include "wrapper/Provenance.h"

#include "llvm/Analysis/Utils/Local.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/InstVisitor.h"

using namespace llvm;

namespace rmstruct {
namespace {

/// Adds only instructions that are no terminators, so that one analysis of the loops serves.
class AccessChecker : public InstVisitor<AccessChecker> {
public:
  AccessChecker(Function &F, Provenances &Sources)
      : F(F), DL(F.getDataLayout()), Sources(Sources), Builder(F.getContext()),
        Size(DL.getIndexType(F.getContext(), 0)) {}

  bool IsChanged = false;
  bool NeedsTable = false;

  void run() {
    for (Instruction *I : to_vector<0>(make_pointer_range(instructions(F)))) {
      Builder.SetInsertPoint(I);
      visit(I);
    }
  }

  void visitLoadInst(LoadInst &I) { access(*I.getPointerOperand(), sizeOf(I.getType()), UseRead); }
  void visitStoreInst(StoreInst &I) {
    access(*I.getPointerOperand(), sizeOf(I.getValueOperand()->getType()), UseWrite);
    passOn(*I.getValueOperand());
  }
  void visitReturnInst(ReturnInst &I) { passOnAll(I.operands()); }
  void visitInsertValueInst(InsertValueInst &I) { passOnAll(I.operands()); }

  void visitMemIntrinsic(MemIntrinsic &Block) {
    access(*Block.getRawDest(), Block.getLength(), UseWrite);
    if (auto *Copy = dyn_cast<MemTransferInst>(&Block))
      access(*Copy->getRawSource(), Block.getLength(), UseRead);
  }
  void visitIntrinsicInst(IntrinsicInst &) {}

  void visitCallBase(CallBase &Call) {
    if (Call.getCalledOperand()->getName().starts_with(RuntimePrefix))
      return;
    const bool IsChecked =
        Call.isIndirectCall() || is_contained(Sources.functions(), Call.getCalledOperand());
    const LibraryCall Known = IsChecked ? LibraryCall() : libraryCallOf(Call);
    for (Use &Argument : Call.args()) {
      const unsigned Index = Argument.getOperandNo();
      const auto *Block = find_if(Known.Blocks, [&](auto &B) { return B.Index == Index; });
      if (Call.isByValArgument(Index))
        access(*Argument, sizeOf(Call.getParamByValType(Index)), UseRead);
      else if (IsChecked)
        passOn(*Argument);
      else if (Block != Known.Blocks.end())
        accessBlock(Call, *Block);
      else
        access(*Argument, sizeOf(Builder.getInt8Ty()), UseRead | UseWrite);
    }
  }

  void visitInstruction(Instruction &I) {
    const auto Sides = sidesBetweenPorts(I);
    if (!Sides || (!Sources.of(*Sides->first).MayBePort && !Sources.of(*Sides->second).MayBePort))
      return;
    auto [Left, Right] = *Sides;
    Value *LeftRoot = rootOf(*Left), *RightRoot = rootOf(*Right);
    if (LeftRoot == RightRoot)
      return;
    Value *IsEquality = Builder.getInt1(isa<ICmpInst>(I) && cast<ICmpInst>(I).isEquality());
    checkInTable("compare", {plain(LeftRoot), plain(Left), plain(RightRoot), IsEquality});
    checkInTable("compare", {plain(RightRoot), plain(Right), plain(LeftRoot), IsEquality});
  }

private:
  Value *sizeOf(Type *T) { return Builder.CreateTypeSize(Size, DL.getTypeStoreSize(T)); }

  /// An address that the kernel never uses may be poison.
  Value *plain(Value *Pointer) {
    return Builder.CreateFreeze(Builder.CreateAddrSpaceCast(Pointer, Builder.getPtrTy()));
  }

  void check(StringRef Name, ArrayRef<Value *> Arguments) {
    emitRuntimeCall(Builder, Name, Arguments);
    IsChanged = true;
  }

  void checkInTable(StringRef Name, ArrayRef<Value *> Arguments) {
    check(Name, Arguments);
    NeedsTable = true;
  }

  /// The pointer that \p Pointer was derived from in this function. The steps between lose their
  /// flags where a choice depends on them, since the caller's array may be longer than the copy.
  Value *rootOf(Value &Pointer) {
    Value *Base = getUnderlyingObject(&Pointer, 0);
    if (!isa<PHINode, SelectInst>(Base) || Base->getType() != Pointer.getType())
      return Base;
    if (Value *Known = Roots.lookup(Base))
      return Known;
    auto *Choice = cast<Instruction>(Base);
    Instruction *Root = Choice->clone();
    Root->insertBefore(Choice->getIterator());
    Roots[Base] = Root;
    for (Use &Case : drop_begin(Root->operands(), isa<SelectInst>(Root))) {
      for (Value *Step = Case; isa<GetElementPtrInst>(Step); Step = cast<User>(Step)->getOperand(0))
        cast<Instruction>(Step)->dropPoisonGeneratingFlags();
      if (Value *Inner = rootOf(*Case); Inner->getType() == Case->getType())
        Case.set(Inner);
    }
    return Root;
  }

  /// Whoever gets \p Pointer can tell which copy it belongs to only if it is in that, or its end.
  void passOn(Value &Pointer) {
    if (isa<GEPOperator, PHINode, SelectInst>(Pointer) && Pointer.getType()->isPointerTy() &&
        Sources.of(Pointer).MayBePort)
      access(Pointer, ConstantInt::get(Size, 0), 0);
  }

  void passOnAll(iterator_range<Use *> Operands) {
    for (Value *Operand : Operands)
      passOn(*Operand);
  }

  void accessBlock(CallBase &Call, const BlockArgument &Block) {
    Value &Pointer = *Call.getArgOperand(Block.Index);
    const uint8_t Use = Block.Writes ? UseRead | UseWrite : UseRead;
    if (Sources.of(Pointer).isOwn())
      return;
    const bool IsBounded = Block.MaxBytes < Interval::Infinity;
    Value *Most = IsBounded ? ConstantInt::get(Size, Block.MaxBytes) : nullptr;
    if (Block.Size)
      Most = Builder.CreateZExtOrTrunc(Block.Size, Size);
    if (Block.Count)
      Most = Builder.CreateMul(Most, Builder.CreateZExtOrTrunc(Block.Count, Size));
    if (Most && (!Block.EndsAtNull || Block.Writes))
      return access(Pointer, Most, Use);
    access(Pointer,
           Most ? Builder.CreateZExt(Builder.CreateIsNotNull(Most), Size)
                : ConstantInt::get(Size, 1),
           Use);
    // How much is written of a string shows only afterwards.
    const IRBuilderBase::InsertPointGuard Before(Builder);
    if (Block.Writes && (isa<InvokeInst>(Call) || Call.isMustTailCall()))
      return;
    if (Block.Writes)
      Builder.SetInsertPoint(Call.getNextNode());
    Most = Most ? Most : Constant::getAllOnesValue(Size);
    access(Pointer, emitRuntimeCall(Builder, "length", {plain(&Pointer), Most}, Size), Use);
  }

  void access(Value &Pointer, Value *Length, uint8_t Use) {
    if (!isOrdinaryPointer(Pointer.getType(), DL) || Sources.of(Pointer).isOwn())
      return;
    SmallVector<const Value *, 2> Objects;
    getUnderlyingObjects(&Pointer, Objects, nullptr, 0);
    auto *Only = const_cast<Value *>(Objects.front());
    const Bounded *Port = Objects.size() == 1 ? Sources.of(*Only).Start : nullptr;
    if (Port && !Facts)
      Facts.emplace(F);
    if (Port &&
        staysWithin(*Facts, Pointer, *Length, *Only, Port->Bytes, *Builder.GetInsertPoint()))
      return;

    Value *Base = &Pointer;
    Value *Moved = ConstantInt::get(Size, 0);
    for (; isa<GEPOperator>(Base); Base = cast<GEPOperator>(Base)->getPointerOperand())
      Moved = Builder.CreateAdd(
          Builder.CreateSExtOrTrunc(
              emitGEPOffset(&Builder, DL, cast<User>(Base), /*NoAssumptions=*/true), Size),
          Moved);
    Moved = Builder.CreateFreeze(Moved);
    Length = Builder.CreateZExtOrTrunc(Length, Size);
    if (Port && Base == Only)
      return check("bound", {Moved, Length, ConstantInt::get(Size, Port->Bytes), Port->Name});
    checkInTable("access",
                 {plain(rootOf(*Base)), plain(Base), Moved, Length, Builder.getInt8(Use)});
  }

  Function &F;
  const DataLayout &DL;
  Provenances &Sources;
  std::optional<LoopFacts> Facts;
  IRBuilder<> Builder;
  Type *Size;
  DenseMap<const Value *, Value *> Roots;
};

} // namespace

std::optional<std::pair<Value *, Value *>> sidesBetweenPorts(Instruction &I) {
  if (!isa<ICmpInst, BinaryOperator>(I) || !I.getMetadata(BetweenPorts))
    return std::nullopt;
  auto Side = [&](unsigned Number) {
    int64_t Bias = 0;
    Value *Operand = I.getOperand(Number);
    return Operand->getType()->isPointerTy() ? Operand : pointerBehind(Operand, Bias);
  };
  return Side(0) && Side(1) ? std::optional(std::pair(Side(0), Side(1))) : std::nullopt;
}

bool checkAccesses(CallInst &Call, ArrayRef<Bounded> Ports) {
  Provenances Sources(Call, Ports);
  SmallVector<Function *, 0> Changed;
  bool NeedsTable = false;
  for (Function *F : Sources.functions()) {
    AccessChecker Checker(*F, Sources);
    Checker.run();
    NeedsTable |= Checker.NeedsTable;
    if (Checker.IsChanged)
      Changed.push_back(F);
  }
  // The linker must not choose another module's copy of one, or of a function that calls one.
  for (Function *F : Sources.functions())
    if (!Changed.empty() && F->hasLinkOnceODRLinkage() && runsOwnBody(*F))
      internalise(*F);
  forEachCaller(Changed, [](auto &Holder) { allowSimulation(Holder); });
  return NeedsTable;
}

} // namespace rmstruct
