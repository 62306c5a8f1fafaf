//===- Restore.cpp - Turn stand-in globals into slots and parameters ------===//

#include "hardware/ports/Restore.h"

#include "analysis/interface/Directions.h"
#include "hardware/startup/Effects.h"
#include "hardware/widths/Wiring.h"
#include "rewrite/Cleanup.h"
#include "support/Loops.h"
#include "support/Types.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/ReplaceConstant.h"
#include "llvm/IR/ValueSymbolTable.h"

using namespace llvm;

namespace rmstruct {
namespace {

/// How one memory crosses the boundary of one function.
struct Passing {
  Memory *Own;
  /// It is a pointer unless one of these is set.
  LoadInst *ValueIn = nullptr;
  bool IsValue = false;
  bool IsReturned = false;
};

void replaceIn(Function &F, Value &Old, Value &New) {
  Old.replaceUsesWithIf(
      &New, [&](Use &U) { return cast<Instruction>(U.getUser())->getFunction() == &F; });
}

AllocaInst *makeSlot(Function &F, const Memory &Own) {
  IRBuilder<> Builder(&F.getEntryBlock(), F.getEntryBlock().begin());
  Builder.SetCurrentDebugLocation({});
  AllocaInst *Slot = Builder.CreateAlloca(Own.Type, nullptr, Own.name());
  Slot->setAlignment(
      std::max(Slot->getAlign(), Own.Storage->getPointerAlignment(F.getDataLayout())));
  if (!Own.isPort())
    setPragmas(*Slot, Own.Directives);
  replaceIn(F, *Own.Storage, *Slot);
  return Slot;
}

void promoteScalars(Function &F) {
  std::vector<AllocaInst *> Slots;
  for (Instruction &I : F.getEntryBlock())
    if (auto *Slot = dyn_cast<AllocaInst>(&I);
        Slot && (!Slot->getAllocatedType()->isArrayTy() || Slot->use_empty()))
      Slots.push_back(Slot);
  if (!F.callsFunctionThatReturnsTwice())
    promoteTemporaries(F, Slots);
}

bool isJumpTarget(const Function *F) {
  return F->callsFunctionThatReturnsTwice() || any_of(instructions(F), [](const Instruction &I) {
           return isa<CallBase>(I) &&
                  cast<CallBase>(I).getIntrinsicID() == Intrinsic::eh_sjlj_setjmp;
         });
}

FlatPort valuePort(StringRef Name, Type *Scalar, Direction Flow) {
  return {{Name.str(), Name.str(), "", Scalar}, false, Flow};
}

class Restorer {
public:
  Restorer(Kernel &K, bool Returns)
      : K(K), Returns(Returns), HasJumpTarget(any_of(K.functions(), isJumpTarget)),
        MayJumpOut(mayJumpOut(*K.Top)), Builder(K.M.getContext()) {
    for (Memory *Own : K.Known.live())
      if (Own->Is != Memory::Role::Own) {
        convertUsersOfConstantsToInstructions(cast<Constant>(Own->Storage));
        StandIns.push_back(Own);
        if (const auto Accesses = accessesOf(*Own->Storage);
            Accesses &&
            none_of(*Accesses, [](const ElementAccess &Access) { return Access.At->isVolatile(); }))
          Plain.insert(Own);
      }
    auto Order = [](const Memory *Own) {
      return std::tuple(Own->Is == Memory::Role::Result, Own->Instance, Own->Position);
    };
    sort(StandIns, [&](const Memory *A, const Memory *B) { return Order(A) < Order(B); });
  }

  std::vector<FunctionInterface> run() {
    for (Function *F : K.functions())
      restore(*F);
    Function &Outer = K.Outer.function();
    for (Memory *Own : StandIns) {
      Value *Given = Own->Passed     ? K.Outer.caller().outsideOf(*Own->Passed)
                     : Own->isPort() ? makeSlot(Outer, *Own)
                                     : nullptr;
      if (Own->Passed)
        replaceIn(Outer, *Own->Storage, *Given);
      // Only FIFOs that have stayed objects can lack a size.
      if (const uint64_t Bytes = K.DL.getTypeAllocSize(Own->Type);
          Own->Port && (Own->Is == Memory::Role::Reference || Own->Type->isArrayTy()))
        K.Outer.caller().bound(*Own->Port, *Given,
                               Bytes > 0 ? Bytes : maxIntN(K.DL.getIndexSizeInBits(0)));
      eraseMemory(*Own->Storage);
    }
    return std::move(Interfaces);
  }

private:
  std::vector<Passing> choose(Function &F) {
    const bool IsTop = &F == K.Top;
    SmallPtrSet<const Value *, 16> Used;
    SmallPtrSet<const Value *, 16> Written;
    for (Instruction &I : instructions(F)) {
      Used.insert(I.value_op_begin(), I.value_op_end());
      if (isa<StoreInst>(I))
        Written.insert(I.getOperand(1));
      else if (auto *Call = dyn_cast<CallBase>(&I))
        for (Use &Argument : Call->args())
          if (!Call->onlyReadsMemory(Argument.getOperandNo()))
            Written.insert(Argument);
    }
    // A value comes back by the return alone. A port outlives any jump, and so may a slot if the
    // jump ends in the kernel.
    const bool JumpsOut = !IsTop && MayJumpOut && mayJumpOut(F);
    // Source passes the address, as its original does.
    auto StaysInMemory = [&](const Memory &Own) {
      return Written.contains(Own.Storage) &&
             (!K.Opts.Emit.empty() || (JumpsOut && (Own.isPort() || HasJumpTarget)));
    };
    std::vector<Passing> Chosen;
    for (Memory *Own : StandIns) {
      if (!Used.contains(Own->Storage) && !(IsTop && Own->isPort() && !Own->Spare))
        continue;
      if (Own->Is == Memory::Role::Lifted && is_contained(Own->Homes, &F)) {
        AllocaInst *Slot = makeSlot(F, *Own);
        if (!K.Opts.Emit.empty())
          Slot->setMetadata(
              DeclaredMetadata,
              MDNode::get(F.getContext(),
                          {MDString::get(F.getContext(), Own->Line.File),
                           ConstantAsMetadata::get(Builder.getInt32(Own->Line.Line))}));
        continue;
      }
      const bool IsNumber = Own->Type->isIntegerTy() || Own->Type->isFloatingPointTy();
      Passing &Next = Chosen.emplace_back(Passing{Own});
      Next.IsValue = IsTop ? Own->Is == Memory::Role::Value && !Own->Type->isArrayTy()
                           : IsNumber && Plain.contains(Own) && !StaysInMemory(*Own) &&
                                 !F.getReturnType()->isPointerTy() &&
                                 (F.getReturnType()->isVoidTy() ||
                                  F.getReturnType()->getPrimitiveSizeInBits().isNonZero());
      Next.IsReturned = !IsTop && Next.IsValue && Written.contains(Own->Storage);
    }
    auto IsResult = [](const Passing &Next) { return Next.Own->Is == Memory::Role::Result; };
    if (IsTop && Returns && count_if(Chosen, IsResult) == 1 &&
        !Chosen.back().Own->Type->isArrayTy())
      Chosen.back().IsValue = Chosen.back().IsReturned = true;
    return Chosen;
  }

  /// Keeps the values among \p Passed in registers. Returns the new result's type.
  Type *moveToRegisters(Function &F, MutableArrayRef<Passing> Passed) {
    SmallVector<Type *, 4> Results;
    SmallVector<AllocaInst *, 4> Returned;
    if (!F.getReturnType()->isVoidTy())
      Results.push_back(F.getReturnType());
    for (Passing &Next : make_filter_range(Passed, std::mem_fn(&Passing::IsValue))) {
      AllocaInst *Slot = makeSlot(F, *Next.Own);
      moveToEntry(Builder, &F);
      if (&F != K.Top || !Next.IsReturned)
        Builder.CreateStore(Next.ValueIn = Builder.CreateLoad(Next.Own->Type, Next.Own->Storage),
                            Slot);
      if (Next.IsReturned)
        Results.push_back(Returned.emplace_back(Slot)->getAllocatedType());
    }
    uint64_t Width = 0;
    for (Type *T : Results)
      Width += T->getPrimitiveSizeInBits();
    Type *Result = Results.empty()       ? Builder.getVoidTy()
                   : Results.size() == 1 ? Results.front()
                                         : Builder.getIntNTy(Width);
    for (BasicBlock &Block : F) {
      auto *Return = dyn_cast<ReturnInst>(Block.getTerminator());
      if (!Return || Returned.empty())
        continue;
      Builder.SetInsertPoint(Return);
      SmallVector<Value *, 4> Parts(Return->operands());
      for (AllocaInst *Slot : Returned)
        Parts.push_back(Builder.CreateLoad(Slot->getAllocatedType(), Slot));
      Value *All = Parts.size() == 1 ? Parts.front() : Constant::getNullValue(Result);
      for (uint64_t Low = 0; Value *Part : Parts)
        if (Parts.size() > 1)
          All = insertBits(Builder, All,
                           std::exchange(Low, Low + Part->getType()->getPrimitiveSizeInBits()),
                           Builder.CreateFreeze(Part));
      Builder.CreateRet(All);
      Return->eraseFromParent();
    }
    promoteScalars(F);
    for (Passing &Next : Passed)
      if (Next.ValueIn && Next.ValueIn->use_empty() && &F != K.Top)
        std::exchange(Next.ValueIn, nullptr)->eraseFromParent();
    return Result;
  }

  AttributeSet factsOf(Argument &Param, const Memory &Own, uint8_t Use) {
    AttrBuilder Facts(Param.getContext());
    const uint64_t Bytes = K.DL.getTypeAllocSize(Own.Type);
    // A helper may also reach it through an address that was kept.
    if (Param.getParent() == K.Top || Plain.contains(&Own) || Own.Carried)
      Facts.addAttribute(Attribute::NoAlias);
    Facts.addAttribute(Attribute::NonNull).addAlignmentAttr(Own.elementAlignment());
    if (Own.Depth > 0)
      Facts.addAttribute(DepthAttribute, std::to_string(Own.Depth));
    if (Bytes > 0)
      Facts.addDereferenceableAttr(Bytes);
    if (Own.Carried || !(Use & UseWrite))
      Facts.addAttribute(Attribute::ReadOnly);
    else if (!(Use & UseRead))
      Facts.addAttribute(Attribute::WriteOnly);
    return AttributeSet::get(Param.getContext(), Facts);
  }

  void restore(Function &Old) {
    std::vector<Passing> Passed = choose(Old);
    const bool IsTop = &Old == K.Top;
    Type *Result = moveToRegisters(Old, Passed);
    bool IsRenamed = false;
    for (Argument &Kept : Old.args())
      if (const StringRef Brief = K.Codes.withoutInnerMembers(Kept.getName());
          Brief != Kept.getName()) {
        Kept.setName(Brief.str());
        IsRenamed = true;
      }
    const bool HasOwnInterface =
        IsRenamed && Old.hasLocalLinkage() && !Old.isVarArg() &&
        all_of(Old.users(), IsaPred<CallInst>) && !Old.hasAddressTaken() &&
        none_of(Old.args(), [](const Argument &Kept) { return Kept.getType()->isPointerTy(); });
    if (Passed.empty() && !IsTop && !HasOwnInterface)
      return;
    SmallVector<Type *, 16> Types(Old.getFunctionType()->params());
    for (const Passing &Next : Passed)
      if (!Next.IsValue || Next.ValueIn)
        Types.push_back(Next.IsValue ? Next.Own->Type : Next.Own->Storage->getType());
    Function *New = moveBody(Old, FunctionType::get(Result, Types, false));
    K.Top = IsTop ? New : K.Top;
    std::vector<FlatPort> &Ports =
        Interfaces.emplace_back(FunctionInterface{New->getName().str(), {}}).Ports;
    Argument *Param = New->arg_begin();
    for (Argument &Kept : Old.args()) {
      Param->takeName(&Kept);
      Ports.push_back(valuePort(Param->getName(), Param->getType(), Direction::In));
      Kept.replaceAllUsesWith(Param++);
    }
    // To add them one by one would copy the whole list each time.
    std::vector<AttributeSet> Facts(New->arg_size());
    for (const auto &[Own, ValueIn, IsValue, IsReturned] : Passed) {
      if (IsValue && !ValueIn)
        continue;
      const uint8_t Possible = Own->IsNeverWritten ? ~UseWrite : ~0;
      uint8_t Use = 0;
      if (IsValue) {
        ValueIn->replaceAllUsesWith(Param);
        ValueIn->eraseFromParent();
        Use = Own->Pointee ? useOfMemory(*Param) & Possible : isValueUsed(*Param) ? UseRead : 0;
      } else {
        replaceIn(*New, *Own->Storage, *Param);
        Use = Own->Carried ? Own->CarriedUse : useOfMemory(*Param) & Possible;
        Facts[Param->getArgNo()] = factsOf(*Param, *Own, Use);
      }
      if (Value *Namesake = New->getValueSymbolTable()
                                ? New->getValueSymbolTable()->lookup(Own->name())
                                : nullptr;
          isa_and_nonnull<Instruction, BasicBlock>(Namesake))
        Namesake->setName(Own->name() + ".local");
      (Param++)->setName(Own->name());
      Ports.push_back({Own->describe(), !IsValue || Own->Pointee, directionOf(Use), Use != 0});
    }
    New->setAttributes(
        AttributeList::get(New->getContext(), New->getAttributes().getFnAttrs(), {}, Facts));
    if (!Result->isVoidTy())
      Ports.push_back(IsTop ? FlatPort{Passed.back().Own->describe(), false, Direction::Out}
                            : valuePort("result", Result, Direction::Out));
    while (!Old.use_empty())
      redirect(*cast<CallInst>(Old.user_back()), *New, Passed);
    Old.eraseFromParent();
  }

  void redirect(CallInst &Old, Function &Callee, ArrayRef<Passing> Passed) {
    Builder.SetInsertPoint(&Old);
    SmallVector<Value *, 16> Arguments(Old.args());
    for (const Passing &Next : Passed)
      if (!Next.IsValue)
        Arguments.push_back(Next.Own->Storage);
      else if (Next.ValueIn)
        Arguments.push_back(Builder.CreateAlignedLoad(Next.Own->Type, Next.Own->Storage,
                                                      Next.Own->elementAlignment()));
    CallInst *New = Builder.CreateCall(&Callee, Arguments);
    New->setCallingConv(Callee.getCallingConv());
    const bool IsJoined =
        count_if(Passed, std::mem_fn(&Passing::IsReturned)) + !Old.getType()->isVoidTy() > 1;
    uint64_t Low = 0;
    auto Take = [&](Type *Part) -> Value * {
      return IsJoined ? extractBits(Builder, New,
                                    std::exchange(Low, Low + Part->getPrimitiveSizeInBits()), Part)
                      : New;
    };
    if (!Old.getType()->isVoidTy())
      Old.replaceAllUsesWith(Take(Old.getType()));
    for (const Passing &Next : make_filter_range(Passed, std::mem_fn(&Passing::IsReturned)))
      Builder.CreateAlignedStore(Take(Next.Own->Type), Next.Own->Storage,
                                 Next.Own->elementAlignment());
    Old.eraseFromParent();
  }

  Kernel &K;
  const bool Returns;
  const bool HasJumpTarget;
  const bool MayJumpOut;
  IRBuilder<> Builder;
  std::vector<Memory *> StandIns;
  /// Those whose address goes nowhere but into plain loads and stores.
  SmallPtrSet<const Memory *, 16> Plain;
  std::vector<FunctionInterface> Interfaces;
};

} // namespace

std::vector<FunctionInterface> restoreParameters(Kernel &K, bool Returns) {
  return Restorer(K, Returns).run();
}

} // namespace rmstruct
