//===- KeptResults.cpp - Tuples that functions of a fixed signature return ===//

#include "rewrite/KeptResults.h"

#include "prepare/Aggregates.h"
#include "rewrite/Bits.h"
#include "support/Successor.h"
#include "support/Types.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace rmstruct {
namespace {

/// Integers stay in integer registers and reals in theirs, unless a tuple has both.
Type *arrayFor(ArrayRef<Element> Elements, const DataLayout &DL) {
  if (Elements.empty() || any_of(Elements, [](const Element &E) {
        return E.Type->isScalableTy() || E.Type->isTargetExtTy() ||
               (E.Type->isVectorTy() && E.Type->isPtrOrPtrVectorTy());
      }))
    return nullptr;
  auto WidthOf = [&](const Element &E) { return DL.getTypeSizeInBits(E.Type).getFixedValue(); };
  const Element &Widest =
      *max_element(Elements, [&](auto &A, auto &B) { return WidthOf(A) < WidthOf(B); });
  const bool KeepsType =
      all_of(Elements, [&](const Element &E) { return E.Type == Widest.Type; }) ||
      all_of(Elements, [](const Element &E) { return E.Type->isFPOrFPVectorTy(); });
  return ArrayType::get(KeepsType ? Widest.Type
                                  : IntegerType::get(Widest.Type->getContext(), WidthOf(Widest)),
                        Elements.size());
}

class ResultRetyper {
public:
  ResultRetyper(Module &M, ArrayRef<CallBase *> Calls, bool WholeProgram)
      : DL(M.getDataLayout()), Builder(M.getContext()), Wide(Builder, DL),
        WholeProgram(WholeProgram) {
    // An indirect call might reach this foreign function.
    for (Function &F : M)
      if (F.isDeclarationForLinker() && holdsStruct(F.getReturnType()) && F.hasAddressTaken())
        Foreign.insert(F.getReturnType());
    for (CallBase *Call : Calls) {
      // A tail call has the result type of its caller.
      const Function *Callee = Call->getCalledFunction();
      if (isa<CallBrInst>(Call) ||
          (Call->isMustTailCall() && (Call->getFunction()->isDeclarationForLinker() ||
                                      (Callee && Callee->isDeclarationForLinker()))))
        Untouchable.insert(Call->getType());
    }
  }

  Type *resultFor(Function &F) const {
    return holdsStruct(F.getReturnType()) ? replacementOf(F.getReturnType(), &F) : nullptr;
  }

  void run(Module &M, ArrayRef<CallBase *> Calls) {
    for (CallBase *Call : Calls)
      if (Type *New = replacementOf(Call->getType(), Call->getCalledOperand()))
        retypeCall(*Call, New);
    for (Function &F : make_early_inc_range(M))
      if (Type *New = resultFor(F))
        retypeFunction(F, New);
  }

private:
  Type *replacementOf(Type *Old, Value *Callee) const {
    const auto *F = dyn_cast<Function>(Callee);
    if (Untouchable.contains(Old) || !isSmallAggregate(Old) || (F && F->isIntrinsic()))
      return nullptr;
    const SmallVector<Element, 1> Elements = elementsOf(Old, DL);
    const bool IsOurs = F ? !F->isDeclarationForLinker() : !isa<InlineAsm>(Callee);
    if (Type *Array =
            WholeProgram && IsOurs && !Foreign.contains(Old) ? arrayFor(Elements, DL) : nullptr)
      return Array;
    Type *Unnamed = StructType::get(Old->getContext(),
                                    to_vector(map_range(Elements, std::mem_fn(&Element::Type))));
    return hasName(Old) ? Unnamed : nullptr;
  }

  static bool hasName(Type *T) {
    auto *Struct = dyn_cast<StructType>(stripArrays(T));
    return Struct && (!Struct->isLiteral() || any_of(Struct->elements(), hasName));
  }

  static FunctionType *returning(Type *Result, FunctionType *Old) {
    return FunctionType::get(Result, Old->params(), Old->isVarArg());
  }

  void retypeCall(CallBase &Call, Type *New) {
    const SmallVector<Element, 1> Elements = elementsOf(Call.getType(), DL);
    const SmallVector<Value *, 1> Extracts = elementsDefinedBy(&Call);
    Call.mutateFunctionType(returning(New, Call.getFunctionType()));
    for (Value *Scalar : Extracts) {
      auto *Old = cast<ExtractValueInst>(Scalar);
      const unsigned Index =
          find_if(Elements,
                  [&](const Element &E) { return ArrayRef(E.Indices) == Old->getIndices(); }) -
          Elements.begin();
      Builder.SetInsertPoint(Old);
      Old->replaceAllUsesWith(
          Wide.cut(Builder.CreateExtractValue(&Call, Index), 0, Old->getType()));
      Old->eraseFromParent();
    }
  }

  void retypeReturn(ReturnInst &Return, Type *New) {
    Builder.SetInsertPoint(&Return);
    Value *Built = PoisonValue::get(New);
    for (auto [Index, Scalar] : enumerate(elementsUsedBy(Return.getOperandUse(0)))) {
      Type *Slot = ExtractValueInst::getIndexedType(New, Index);
      Built = Builder.CreateInsertValue(Built, Wide.join({{*Scalar, 0}}, Slot), Index);
    }
    Value *Old = Return.getReturnValue();
    Return.setOperand(0, Built);
    while (auto *Insert = dyn_cast<InsertValueInst>(Old)) {
      Old = Insert->getAggregateOperand();
      Insert->eraseFromParent();
    }
  }

  void retypeFunction(Function &Old, Type *Result) {
    Function *New = makeSuccessor(Old, returning(Result, Old.getFunctionType()));
    New->splice(New->end(), &Old);
    for (auto [From, To] : zip_equal(Old.args(), New->args())) {
      From.replaceAllUsesWith(&To);
      To.takeName(&From);
    }
    if (Result->isArrayTy())
      markSignatureChanged(*New);
    // A tuple stays among the parameters only of a function that others may call.
    if (Result->isArrayTy() && !takesStruct(New->getFunctionType()))
      internalise(*New);
    for (BasicBlock &Block : *New)
      if (auto *Return = dyn_cast<ReturnInst>(Block.getTerminator());
          Return && !Block.getTerminatingMustTailCall())
        retypeReturn(*Return, Result);
    Old.replaceAllUsesWith(New);
    Old.eraseFromParent();
  }

  const DataLayout &DL;
  IRBuilder<> Builder;
  Bits Wide;
  bool WholeProgram;
  SmallPtrSet<Type *, 4> Foreign;
  SmallPtrSet<Type *, 4> Untouchable;
};

} // namespace

void retypeKeptResults(Module &M, ArrayRef<CallBase *> Calls, bool WholeProgram) {
  ResultRetyper(M, Calls, WholeProgram).run(M, Calls);
}

bool hasResultToRetype(Module &M) {
  if (none_of(M, [](const Function &F) { return holdsStruct(F.getReturnType()); }))
    return false;
  SmallVector<CallBase *, 8> Calls;
  for (Function &F : M)
    for (Instruction &I : instructions(F))
      if (auto *Call = dyn_cast<CallBase>(&I); Call && holdsStruct(Call->getType()))
        Calls.push_back(Call);
  const ResultRetyper Retyper(M, Calls, /*WholeProgram=*/true);
  return any_of(M,
                [&](Function &F) { return !F.isDeclarationForLinker() && Retyper.resultFor(F); });
}

} // namespace rmstruct
