//===- IntegerAddresses.cpp - Addresses that are integers only to be related ===//

#include "analysis/graph/IntegerAddresses.h"

#include "support/LLVMCompat.h"

#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace rmstruct {

Value *pointerBehind(Value *V, int64_t &Bias) {
  Value *Inner = nullptr;
  const APInt *Added = nullptr;
  if (match(V, m_Add(m_Value(Inner), m_APInt(Added))) && isa<Instruction>(V) &&
      Added->getSignificantBits() <= 32) {
    Bias += Added->getSExtValue();
    V = Inner;
  }
  const bool IsAddress = isAddressCast(V) && V->getType()->isIntegerTy();
  return IsAddress ? cast<User>(V)->getOperand(0) : nullptr;
}

bool relatesAddresses(const User *U) {
  int64_t Left = 0;
  int64_t Right = 0;
  const auto *I = dyn_cast<Instruction>(U);
  if (!I || (I->getOpcode() != Instruction::Sub && !isa<ICmpInst>(I)))
    return false;
  Value *First = pointerBehind(I->getOperand(0), Left);
  Value *Second = pointerBehind(I->getOperand(1), Right);
  const DataLayout &DL = I->getDataLayout();
  return First && Second && First->getType() == Second->getType() &&
         is_contained({DL.getIndexType(First->getType()),
                       static_cast<Type *>(DL.getIndexType(I->getContext(), 0))},
                      I->getOperand(0)->getType()) &&
         I->getOperand(0)->getType()->getIntegerBitWidth() >=
             DL.getIndexTypeSizeInBits(First->getType()) &&
         (!isa<ICmpInst>(I) || (Left == 0 && Right == 0));
}

bool isOnlyRelated(Instruction &I) {
  int64_t Bias = 0;
  return pointerBehind(&I, Bias) && all_of(I.users(), [](User *U) {
           return relatesAddresses(U) || (match(U, m_Add(m_Value(), m_ConstantInt())) &&
                                          isOnlyRelated(*cast<Instruction>(U)));
         });
}

} // namespace rmstruct
