//===- Choices.cpp - Replace choices of pointers by choices of numbers ----===//

#include "hardware/memories/Choices.h"

#include "hardware/ports/PortChecks.h"
#include "support/LLVMCompat.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/UniqueVector.h"
#include "llvm/IR/InstIterator.h"

#include <numeric>

using namespace llvm;

namespace rmstruct {
namespace {

struct Choice {
  /// Memories, and null.
  SmallSetVector<Value *, 2> Roots;
  /// It divides each offset; 0 if all are zero.
  uint64_t Unit = 0;
  bool IsUnknown = false;
  /// The number of the root, and the offset in units.
  Value *Which = nullptr;
  Value *Offset = nullptr;
};

/// A pointer without choices of pointers.
struct Resolved {
  SmallVector<Value *, 2> Roots;
  Value *Which;
  LinearSum Bytes;
};

class Resolver {
public:
  Resolver(Kernel &K, Function &F) : K(K), F(F), DL(K.DL), Builder(F.getContext()) {
    Numbers.insert(ConstantPointerNull::get(Builder.getPtrTy()));
  }

  void run(function_ref<void(StoreInst &, const ChosenPointer &)> OnStore) {
    SmallVector<Instruction *, 0> Users;
    for (Instruction &I : instructions(F))
      if (isa<PHINode, SelectInst>(I) && I.getType()->isPointerTy())
        Choices[&I];
      else
        Users.push_back(&I);
    for (bool Changed = true; std::exchange(Changed, false);)
      for (auto &[I, Own] : Choices)
        Changed |= gather(*I, Own);
    Choices.remove_if(
        [](auto &Entry) { return Entry.second.IsUnknown || Entry.second.Roots.empty(); });
    for (auto &[I, Own] : Choices)
      declare(*I, Own);
    for (auto &[I, Own] : Choices)
      define(*I, Own);
    for (Instruction *I : Users)
      if (isa<ICmpInst>(I) || I->getOpcode() == Instruction::Sub)
        relate(*I);
      else if (OnStore && isa<StoreInst>(I) && I->getOperand(0)->getType()->isPointerTy())
        if (const std::optional<ChosenPointer> Stored = casesAt(*I, I->getOperand(0)))
          OnStore(*cast<StoreInst>(I), *Stored);
    // Branches come last, since the phis above name their predecessors.
    for (Instruction *I : Users)
      if (isa<LoadInst, StoreInst, CallInst>(I))
        redirect(*I);
  }

private:
  static auto casesOf(Instruction &I) { return drop_begin(I.operands(), isa<SelectInst>(I)); }

  bool gather(Instruction &I, Choice &Own) {
    const auto Before = std::tuple(Own.Roots.size(), Own.Unit, Own.IsUnknown);
    for (Value *Case : casesOf(I)) {
      const BytePlace At = bytePlaceOf(Case, DL);
      Own.Unit = std::gcd(Own.Unit, At.Bytes.divisor());
      if (const auto *Inner = Choices.find(dyn_cast<Instruction>(At.Root));
          Inner != Choices.end()) {
        const Choice From = Inner->second;
        Own.Roots.set_union(From.Roots);
        Own.Unit = std::gcd(Own.Unit, From.Unit);
        Own.IsUnknown |= From.IsUnknown;
      } else if (isChoosable(At.Root) || isa<ConstantPointerNull>(At.Root)) {
        Own.Roots.insert(At.Root);
      } else {
        Own.IsUnknown |= !isa<UndefValue>(At.Root);
      }
    }
    return Before != std::tuple(Own.Roots.size(), Own.Unit, Own.IsUnknown);
  }

  Value *numberOf(Value *Root) { return Builder.getInt32(Numbers.insert(Root)); }

  std::optional<Resolved> resolve(Value *Pointer) {
    BytePlace At = bytePlaceOf(Pointer, DL);
    if (isChoosable(At.Root) || isa<ConstantPointerNull>(At.Root))
      return Resolved{{At.Root}, numberOf(At.Root), std::move(At.Bytes)};
    const auto *Found = Choices.find(dyn_cast<Instruction>(At.Root));
    if (Found == Choices.end())
      return std::nullopt;
    const Choice &Own = Found->second;
    if (Own.Offset)
      At.Bytes.add(Own.Offset, static_cast<int64_t>(Own.Unit), Own.Offset->getType(), false);
    return Resolved{to_vector<2>(Own.Roots), Own.Which ? Own.Which : numberOf(Own.Roots.front()),
                    std::move(At.Bytes)};
  }

  std::optional<ChosenPointer> casesAt(Instruction &I, Value *Pointer) {
    const std::optional<Resolved> At = resolve(Pointer);
    if (!At)
      return std::nullopt;
    ChosenPointer Made = {{}, At->Bytes};
    Builder.SetInsertPoint(&I);
    for (Value *Root : At->Roots)
      Made.Cases.emplace_back(Root, Builder.CreateICmpEQ(At->Which, numberOf(Root)));
    return Made;
  }

  void declare(Instruction &I, Choice &Own) {
    Builder.SetInsertPoint(&I);
    auto Like = [&](Type *T, const char *Suffix) -> Value * {
      Value *Unset = PoisonValue::get(T);
      if (isa<SelectInst>(I))
        return Builder.Insert(SelectInst::Create(I.getOperand(0), Unset, Unset),
                              I.getName() + Suffix);
      PHINode *Phi = Builder.CreatePHI(T, I.getNumOperands(), I.getName() + Suffix);
      for (BasicBlock *From : cast<PHINode>(I).blocks())
        Phi->addIncoming(Unset, From);
      return Phi;
    };
    if (Own.Roots.size() > 1)
      Own.Which = Like(Builder.getInt32Ty(), ".memory");
    if (Own.Unit > 0)
      K.FlatIndices.insert(Own.Offset = Like(DL.getIndexType(I.getType()), ".index"));
  }

  void define(Instruction &I, const Choice &Own) {
    auto *Phi = dyn_cast<PHINode>(&I);
    for (Use &Case : casesOf(I)) {
      const std::optional<Resolved> From = resolve(Case);
      if (!From)
        continue;
      Builder.SetInsertPoint(Phi ? Phi->getIncomingBlock(Case)->getTerminator()
                                 : cast<Instruction>(Own.Offset ? Own.Offset : &I));
      auto Set = [&](Value *New, Value *Number) {
        if (Phi)
          cast<PHINode>(New)->setIncomingValueForBlock(Phi->getIncomingBlock(Case), Number);
        else
          cast<User>(New)->setOperand(Case.getOperandNo(), Number);
      };
      if (Own.Which)
        Set(Own.Which, From->Which);
      if (Own.Offset)
        Set(Own.Offset, From->Bytes.emit(Builder, Own.Offset->getType(), Own.Unit));
    }
  }

  void relate(Instruction &I) {
    auto Side = [&](unsigned Number) -> std::optional<Resolved> {
      Value *Pointer = I.getOperand(Number);
      if (isAddressCast(Pointer) &&
          Pointer->getType() == DL.getIndexType(cast<User>(Pointer)->getOperand(0)->getType()))
        Pointer = cast<User>(Pointer)->getOperand(0);
      Index = Pointer->getType()->isPointerTy() ? DL.getIndexType(Pointer->getType()) : nullptr;
      return Index ? resolve(Pointer) : std::nullopt;
    };
    const std::optional<Resolved> Left = Side(0);
    const std::optional<Resolved> Right = Left ? Side(1) : std::nullopt;
    auto *Compare = dyn_cast<ICmpInst>(&I);
    if (!Right || (!Compare && Left->Which != Right->Which))
      return;
    Builder.SetInsertPoint(&I);
    Value *First = Left->Bytes.emit(Builder, Index);
    Value *Second = Right->Bytes.emit(Builder, Index);
    if (I.getMetadata(BetweenPorts) && !I.use_empty())
      for (Value *One : Left->Roots)
        for (Value *Other : Right->Roots)
          checkRelation(K, I, {One, Builder.CreateICmpEQ(Left->Which, numberOf(One)), First},
                        {Other, Builder.CreateICmpEQ(Right->Which, numberOf(Other)), Second});
    if (!Compare)
      return I.replaceAllUsesWith(Builder.CreateSub(First, Second));
    // Memories are in the order of their numbers, and null is before them all.
    Value *Within = Builder.CreateICmp(Compare->getSignedPredicate(), First, Second);
    I.replaceAllUsesWith(Left->Which == Right->Which
                             ? Within
                             : Builder.CreateSelect(Builder.CreateICmpEQ(Left->Which, Right->Which),
                                                    Within,
                                                    Builder.CreateICmp(Compare->getPredicate(),
                                                                       Left->Which, Right->Which)));
  }

  /// Keeps the steps apart, since each may belong to another dimension.
  Value *addressIn(Value *Root, const LinearSum &Bytes) {
    Type *Byte = Builder.getInt8Ty();
    Type *Number = DL.getIndexType(Root->getType());
    for (auto [Term, Factor] : Bytes.Terms) {
      LinearSum One;
      One.add(Term, Factor < 0 ? -1 : 1, Number, false);
      Root = Builder.CreateGEP(ArrayType::get(ArrayType::get(Byte, magnitudeOf(Factor)), 0), Root,
                               {ConstantInt::get(Number, 0), One.emit(Builder, Number)});
    }
    return Builder.CreatePtrAdd(Root, LinearSum{Bytes.Constant, {}}.emit(Builder, Number));
  }

  void redirect(Instruction &I) {
    auto *Call = dyn_cast<CallInst>(&I);
    SmallVector<std::pair<unsigned, Resolved>, 2> Several;
    Builder.SetInsertPoint(&I);
    for (Use &Operand : Call ? Call->args() : drop_begin(I.operands(), isa<StoreInst>(I))) {
      if (!Operand->getType()->isPointerTy() ||
          !Choices.contains(dyn_cast<Instruction>(bytePlaceOf(Operand, DL).Root)))
        continue;
      Resolved At = *resolve(Operand);
      if (!Call)
        erase_if(At.Roots, IsaPred<ConstantPointerNull>);
      if (At.Roots.size() == 1)
        Operand.set(addressIn(At.Roots.front(), At.Bytes));
      else if (!At.Roots.empty())
        Several.emplace_back(Operand.getOperandNo(), std::move(At));
    }
    if (Several.size() == 1 && !(Call && (Call->isMustTailCall() || Call->cannotDuplicate())))
      branch(I, Several.front().first, Several.front().second);
  }

  void branch(Instruction &I, unsigned Operand, const Resolved &At) {
    BasicBlock *Head = I.getParent();
    BasicBlock *Tail = Head->splitBasicBlock(&I, "chosen");
    Head->getTerminator()->eraseFromParent();
    PHINode *Result = nullptr;
    if (!I.getType()->isVoidTy()) {
      Builder.SetInsertPoint(&I);
      I.replaceAllUsesWith(Result = Builder.CreatePHI(I.getType(), At.Roots.size()));
    }
    SwitchInst *Switch = nullptr;
    for (Value *Root : At.Roots) {
      BasicBlock *Case = BasicBlock::Create(F.getContext(), "case", &F, Tail);
      Builder.SetInsertPoint(Head);
      // A load may be speculated with a pointer that is never chosen.
      if (Switch)
        Switch->addCase(cast<ConstantInt>(numberOf(Root)), Case);
      else
        Switch = Builder.CreateSwitch(Builder.CreateFreeze(At.Which), Case);
      Builder.SetInsertPoint(Case);
      Instruction *Copy = I.clone();
      Copy->setOperand(Operand, addressIn(Root, At.Bytes));
      Builder.Insert(Copy);
      Builder.CreateBr(Tail);
      if (Result)
        Result->addIncoming(Copy, Case);
    }
    I.eraseFromParent();
  }

  Kernel &K;
  Function &F;
  const DataLayout &DL;
  IRBuilder<> Builder;
  MapVector<Instruction *, Choice> Choices;
  UniqueVector<Value *> Numbers;
  Type *Index = nullptr;
};

} // namespace

bool isChoosable(const Value *Root) {
  const auto *Slot = dyn_cast<AllocaInst>(Root);
  return memoryTypeOf(Root) &&
         (Slot ? Slot->isStaticAlloca() : !cast<GlobalVariable>(Root)->hasExternalWeakLinkage());
}

void resolveChoices(Kernel &K, Function &F,
                    function_ref<void(StoreInst &, const ChosenPointer &)> OnStore) {
  Resolver(K, F).run(OnStore);
}

} // namespace rmstruct
