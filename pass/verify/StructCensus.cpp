//===- StructCensus.cpp - Find the struct types in a module ---------------===//

#include "verify/StructCensus.h"

#include "support/TailCalls.h"
#include "support/Types.h"

#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Operator.h"

using namespace llvm;

namespace rmstruct {
namespace {

bool namesStruct(AttributeList Attributes) {
  for (AttributeSet Set : Attributes)
    for (Attribute A : Set)
      if (A.isTypeAttribute() && A.getValueAsType() && holdsStruct(A.getValueAsType()))
        return true;
  return false;
}

/// The wrapper of a kernel keeps its signature, even if it is static.
bool wrapsKernel(const Function &F) {
  return any_of(instructions(F), [](const Instruction &I) {
    const Function *Callee = isa<CallInst>(I) ? cast<CallInst>(I).getCalledFunction() : nullptr;
    return Callee && !Callee->hasLocalLinkage() && Callee->getName().ends_with(".flat");
  });
}

/// Whether \p I makes or consumes a tuple that no pass can retype.
bool isDictatedTuple(const Instruction &I) {
  if (const auto *Call = dyn_cast<CallBase>(&I)) {
    const Function *Callee = Call->getCalledFunction();
    return !Callee || keepsAbi(*Callee);
  }
  if (isa<ReturnInst>(I))
    return keepsAbi(*I.getFunction());
  if (const auto *Extract = dyn_cast<ExtractValueInst>(&I))
    return isa<CallBase, LandingPadInst, AtomicCmpXchgInst, VAArgInst, Argument>(
        Extract->getAggregateOperand());
  if (isa<InsertValueInst>(I))
    return !I.use_empty() && all_of(I.users(), [](const User *U) {
      return isa<InsertValueInst, ReturnInst, ResumeInst, CallBase>(U);
    });
  return isa<LandingPadInst, ResumeInst, AtomicCmpXchgInst, VAArgInst>(I);
}

/// A packed literal of bytes and addresses is the only way to relocate an unaligned word.
bool holdsUnalignedAddress(const GlobalVariable &G) {
  auto *Packed = dyn_cast<StructType>(G.getValueType());
  if (!Packed || !Packed->isPacked() || !Packed->isLiteral() || !G.hasInitializer())
    return false;
  return none_of(Packed->elements(), holdsStruct) && G.getInitializer()->needsRelocation();
}

class Counter {
public:
  StructCensus count(const Module &M, bool StopAtFirst) {
    for (const GlobalVariable &G : M.globals())
      countGlobal(G);
    for (const GlobalAlias &Alias : M.aliases())
      if (holdsStruct(Alias.getValueType()) || stepsThroughStruct(Alias.getAliasee()))
        Census.Left.push_back(("alias @" + Alias.getName()).str());
    for (const Function &F : M) {
      if (StopAtFirst && !Census.Left.empty())
        break;
      countSignature(F);
      for (const Instruction &I : instructions(F))
        countInstruction(I);
    }
    return std::move(Census);
  }

private:
  bool stepsThroughStruct(const Value *V) {
    const auto *C = dyn_cast<Constant>(V);
    if (!C || isa<GlobalValue, ConstantData>(C) || Clean.contains(C))
      return false;
    const auto *GEP = dyn_cast<GEPOperator>(C);
    if ((GEP && holdsStruct(GEP->getSourceElementType())) ||
        any_of(C->operands(), [&](const Value *Op) { return stepsThroughStruct(Op); }))
      return true;
    Clean.insert(C);
    return false;
  }

  void countGlobal(const GlobalVariable &G) {
    const bool Typed = holdsStruct(G.getValueType());
    if (Typed && (G.getName().starts_with("llvm.") || holdsUnalignedAddress(G)))
      ++Census.Exempt;
    else if (Typed || (G.hasInitializer() && stepsThroughStruct(G.getInitializer())))
      Census.Left.push_back(("global @" + G.getName()).str());
  }

  void countSignature(const Function &F) {
    const bool Typed = holdsStruct(F.getReturnType()) || takesStruct(F.getFunctionType());
    if (namesStruct(F.getAttributes()) || (Typed && !keepsAbi(F)))
      Census.Left.push_back(("signature of @" + F.getName()).str());
    else if (Typed)
      ++Census.Exempt;
  }

  bool namesStructInMemory(const Instruction &I) {
    if (const auto *Slot = dyn_cast<AllocaInst>(&I))
      return holdsStruct(Slot->getAllocatedType());
    if (const auto *GEP = dyn_cast<GetElementPtrInst>(&I))
      return holdsStruct(GEP->getSourceElementType());
    const auto *Call = dyn_cast<CallBase>(&I);
    return Call && namesStruct(Call->getAttributes());
  }

  void countInstruction(const Instruction &I) {
    const bool HasTuple = holdsStruct(I.getType()) || any_of(I.operands(), [](const Value *Op) {
                            return holdsStruct(Op->getType());
                          });
    if (namesStructInMemory(I) || (HasTuple && !isDictatedTuple(I)) ||
        any_of(I.operands(), [&](const Value *Op) { return stepsThroughStruct(Op); }))
      Census.Left.push_back(
          (Twine(I.getOpcodeName()) + " %" + I.getName() + " in @" + I.getFunction()->getName())
              .str());
    else if (HasTuple)
      ++Census.Exempt;
  }

  StructCensus Census;
  SmallPtrSet<const Constant *, 32> Clean;
};

} // namespace

bool keepsAbi(const Function &F) {
  return !F.hasLocalLinkage() || F.isVarArg() || F.hasAddressTaken() || isTiedByTailCall(F) ||
         wrapsKernel(F);
}

StructCensus takeCensus(const Module &M) { return Counter().count(M, false); }

bool hasStructs(const Module &M) { return !Counter().count(M, true).Left.empty(); }

} // namespace rmstruct
