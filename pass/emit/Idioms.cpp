//===- Idioms.cpp - Say with one operator what a library says with several ===//

#include "emit/Idioms.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/CmpInstAnalysis.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/KnownBits.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace rmstruct {
namespace {

class IdiomShortener {
public:
  explicit IdiomShortener(Function &F) : DL(F.getDataLayout()), Builder(F.getContext()) {}

  /// The operands of \p I have been visited, unless it is a phi.
  void visit(Instruction &I) {
    Builder.SetInsertPoint(&I);
    if (Value *Shorter =
            I.getType()->isIntegerTy(1) && !isa<TruncInst>(I) ? oneComparison(I) : fewerCuts(I))
      I.replaceAllUsesWith(Shorter);
    else if (I.getOpcode() == Instruction::Or)
      Joined.insert({&I, mayBeSet(I.getOperand(0)) | mayBeSet(I.getOperand(1))});
  }

private:
  APInt mayBeSet(Value *V) const {
    const auto Known = Joined.find(V);
    return Known != Joined.end() ? Known->second : ~computeKnownBits(V, DL).Zero;
  }

  /// \p V without the casts that leave its low \p Bits alone.
  static Value *sourceOfBits(Value *V, unsigned Bits) {
    while (isa<ZExtInst, SExtInst, TruncInst>(V) &&
           cast<CastInst>(V)->getSrcTy()->getIntegerBitWidth() >= Bits)
      V = cast<CastInst>(V)->getOperand(0);
    return V;
  }

  Value *fewerCuts(Instruction &I) {
    const unsigned Bits = I.getType()->getIntegerBitWidth();
    Value *Given = nullptr;
    const APInt *Mask = nullptr, *Up = nullptr, *Down = nullptr;
    if (I.isBitwiseLogicOp() && isa<Constant>(I.getOperand(0)))
      cast<BinaryOperator>(I).swapOperands();
    if (match(&I, m_And(m_Value(Given), m_APInt(Mask))) && mayBeSet(Given).isSubsetOf(*Mask))
      return Given;
    if (match(&I, m_LShr(m_ZExt(m_Value(Given)), m_APInt(Down))) &&
        Down->ult(Given->getType()->getIntegerBitWidth()))
      return Builder.CreateZExt(Builder.CreateLShr(Given, Down->getZExtValue()), I.getType());
    if (isa<TruncInst>(I) && sourceOfBits(&I, Bits) != I.getOperand(0))
      return Builder.CreateTrunc(sourceOfBits(&I, Bits), I.getType());
    if (!match(&I, m_Shr(m_Shl(m_Value(Given), m_APInt(Up)), m_APInt(Down))) || *Up != *Down ||
        Up->uge(Bits))
      return nullptr;
    const unsigned Kept = Bits - Up->getZExtValue();
    const bool IsSigned = I.getOpcode() == Instruction::AShr;
    if (mayBeSet(Given).getActiveBits() + IsSigned <= Kept)
      return Given;
    return Builder.CreateIntCast(
        Builder.CreateTrunc(sourceOfBits(Given, Kept), Builder.getIntNTy(Kept)), I.getType(),
        IsSigned);
  }

  static bool isSame(const Value *A, const Value *B) {
    return A == B || (isa<CastInst>(A) && isa<CastInst>(B) &&
                      cast<CastInst>(A)->isIdenticalTo(cast<CastInst>(B)));
  }

  Value *oneComparison(Instruction &I) {
    Value *Flag = nullptr;
    if (auto *Test = dyn_cast<ICmpInst>(&I);
        Test && Test->isEquality() && match(I.getOperand(1), m_Zero()) &&
        match(I.getOperand(0), m_ZExtOrSExt(m_Value(Flag))) && Flag->getType()->isIntegerTy(1))
      return Test->isTrueWhenEqual() ? Builder.CreateNot(Flag) : Flag;
    auto *First = isa<SelectInst>(I) ? dyn_cast<ICmpInst>(I.getOperand(0)) : nullptr;
    if (!First || !First->getOperand(0)->getType()->isIntegerTy())
      return nullptr;
    // Each is the set of the outcomes "less", "equal" and "greater" for which it holds.
    constexpr unsigned Always = 7;
    std::array<unsigned, 3> Holds = {};
    SmallVector<CmpInst::Predicate, 3> Orders;
    for (const auto &[Own, Operand] : zip(Holds, I.operand_values())) {
      const auto *Test = dyn_cast<ICmpInst>(Operand);
      if (const auto *Fixed = dyn_cast<ConstantInt>(Operand))
        Own = Fixed->isOne() ? Always : 0;
      else if (Test && isSame(Test->getOperand(0), First->getOperand(0)) &&
               isSame(Test->getOperand(1), First->getOperand(1)))
        Own = getICmpCode(Orders.emplace_back(Test->getPredicate()));
      else
        return nullptr;
    }
    const bool IsSigned = any_of(Orders, [](auto Order) { return CmpInst::isSigned(Order); });
    const unsigned All = (Holds[0] & Holds[1]) | (~Holds[0] & Holds[2]);
    CmpInst::Predicate Made = CmpInst::BAD_ICMP_PREDICATE;
    if ((IsSigned && any_of(Orders, [](auto Order) { return CmpInst::isUnsigned(Order); })) ||
        getPredForICmpCode(All, IsSigned, First->getOperand(0)->getType(), Made))
      return nullptr;
    return Builder.CreateICmp(Made, First->getOperand(0), First->getOperand(1));
  }

  const DataLayout &DL;
  IRBuilder<> Builder;
  /// The bits that each `or` may set. LLVM does not look down a long concatenation.
  DenseMap<const Value *, APInt> Joined;
};

} // namespace

void shortenIdioms(Function &F) {
  IdiomShortener Shortener(F);
  for (BasicBlock *Block : ReversePostOrderTraversal<Function *>(&F))
    for (Instruction &I : *Block)
      if (I.getType()->isIntegerTy())
        Shortener.visit(I);
}

} // namespace rmstruct
