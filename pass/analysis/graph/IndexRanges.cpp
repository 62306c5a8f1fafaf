//===- IndexRanges.cpp - The values that an index or a length can have ----===//

#include "analysis/graph/IndexRanges.h"

#include "analysis/graph/LoopFacts.h"
#include "analysis/objects/Variables.h"

#include "llvm/Analysis/LazyValueInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/KnownBits.h"

#include <numeric>

using namespace llvm;

namespace rmstruct {
namespace {

/// The values `Residue + k * Modulus`; a modulus of 0 leaves one.
struct Congruence {
  int64_t Residue = 0;
  int64_t Modulus = 1;

  Congruence join(Congruence Other) const {
    return {Residue, std::gcd(std::gcd(Modulus, Other.Modulus), Residue - Other.Residue)};
  }
};

constexpr int64_t MaxFactor = 1 << 24;

/// The range of a value where an instruction uses it.
using RangeQuery = function_ref<ConstantRange(Value *, Instruction *)>;

Congruence congruenceOf(Value *V, RangeQuery RangeOf, unsigned Depth);

/// Only powers of two survive wrapping, and known bits finds those.
Congruence congruenceOfArithmetic(BinaryOperator &Op, RangeQuery RangeOf, unsigned Depth) {
  const Congruence Left = congruenceOf(Op.getOperand(0), RangeOf, Depth);
  Congruence Right = congruenceOf(Op.getOperand(1), RangeOf, Depth);
  if (Left.Modulus == 1 && Right.Modulus == 1)
    return {};
  if (auto *Or = dyn_cast<PossiblyDisjointInst>(&Op); Or && Or->isDisjoint())
    return {Left.Residue + Right.Residue, std::gcd(Left.Modulus, Right.Modulus)};
  if (!isa<OverflowingBinaryOperator>(Op))
    return {};
  if (!Op.hasNoSignedWrap() &&
      !ConstantRange::makeGuaranteedNoWrapRegion(Op.getOpcode(), RangeOf(Op.getOperand(1), &Op),
                                                 OverflowingBinaryOperator::NoSignedWrap)
           .contains(RangeOf(Op.getOperand(0), &Op)))
    return {};
  if (Op.getOpcode() == Instruction::Add || Op.getOpcode() == Instruction::Sub)
    return {Left.Residue + (Op.getOpcode() == Instruction::Add ? Right.Residue : -Right.Residue),
            std::gcd(Left.Modulus, Right.Modulus)};
  if (Op.getOpcode() == Instruction::Shl) {
    if (Right.Modulus != 0 || Right.Residue < 0 || Right.Residue > Log2_64(MaxFactor))
      return {};
    Right.Residue = int64_t(1) << Right.Residue;
  }
  return {Left.Residue * Right.Residue,
          std::gcd(std::gcd(Left.Modulus * Right.Residue, Right.Modulus * Left.Residue),
                   Left.Modulus * Right.Modulus)};
}

Congruence congruenceOfInstruction(Instruction &I, RangeQuery RangeOf, unsigned Depth) {
  if (auto *Op = dyn_cast<BinaryOperator>(&I))
    return congruenceOfArithmetic(*Op, RangeOf, Depth);
  if (isa<SExtInst>(I) ||
      (isa<ZExtInst>(I) && (I.hasNonNeg() || RangeOf(I.getOperand(0), &I).isAllNonNegative())))
    return congruenceOf(I.getOperand(0), RangeOf, Depth);
  if (isa<SelectInst>(I))
    return congruenceOf(I.getOperand(1), RangeOf, Depth)
        .join(congruenceOf(I.getOperand(2), RangeOf, Depth));
  auto *Phi = dyn_cast<PHINode>(&I);
  if (!Phi)
    return {};
  // Only constants are followed through a wide phi, so that the search stays small.
  const unsigned Remaining = Phi->getNumIncomingValues() > 2 ? 0 : Depth / 2;
  std::optional<Congruence> All;
  for (Value *Incoming : Phi->incoming_values()) {
    const Congruence One = congruenceOf(Incoming, RangeOf, Remaining);
    All = All ? All->join(One) : One;
  }
  return All.value_or(Congruence());
}

Congruence congruenceOf(Value *V, RangeQuery RangeOf, unsigned Depth) {
  Congruence Found;
  if (auto *Number = dyn_cast<ConstantInt>(V); Number && Number->getBitWidth() <= 64)
    Found = {Number->getSExtValue(), 0};
  else if (auto *I = dyn_cast<Instruction>(V); I && Depth > 0)
    Found = congruenceOfInstruction(*I, RangeOf, Depth - 1);
  const bool IsSmall =
      Found.Modulus <= MaxFactor && -MaxFactor <= Found.Residue && Found.Residue <= MaxFactor;
  return IsSmall ? Found : Congruence();
}

/// The values of a parameter that is only ever given constants, perhaps through its callers' own.
ConstantRange constantsFor(Argument &Param, const Variables &Vars, unsigned Depth = 3) {
  const unsigned Width = Param.getType()->getIntegerBitWidth();
  ConstantRange Seen(Width, /*isFullSet=*/Depth == 0 || !Vars.seesAllCalls(*Param.getParent()));
  for (User *U : Param.getParent()->users()) {
    auto *Call = dyn_cast<CallBase>(U);
    if (Seen.isFullSet() || !Call)
      return ConstantRange::getFull(Width);
    Value *Given = Call->getArgOperand(Param.getArgNo());
    if (auto *Fixed = dyn_cast<ConstantInt>(Given))
      Seen = Seen.unionWith(Fixed->getValue());
    else if (Given != &Param)
      Seen = Seen.unionWith(isa<Argument>(Given)
                                ? constantsFor(*cast<Argument>(Given), Vars, Depth - 1)
                                : ConstantRange::getFull(Width));
  }
  return Seen;
}

int64_t saturated(const APInt &Bound) {
  if (Bound.getSignificantBits() > 56)
    return Bound.isNegative() ? -Interval::Infinity : Interval::Infinity;
  return Bound.getSExtValue();
}

/// Whether scalar evolution may know more of \p V than its operands' ranges and the branches tell.
/// A remainder is bounded by its divisor, whatever a loop does to its dividend.
bool mayCountWithLoop(const Value *V, unsigned Depth = 6) {
  const auto *I = dyn_cast<Instruction>(V);
  if (!I || isa<LoadInst>(I) || (isa<CallBase>(I) && !isa<IntrinsicInst>(I)))
    return false;
  return isa<PHINode>(I) || Depth == 0 ||
         any_of(drop_begin(I->operands(), I->getOpcode() == Instruction::URem),
                [&](const Value *Operand) { return mayCountWithLoop(Operand, Depth - 1); });
}

} // namespace

class IndexRanges::Analyses {
public:
  /// LLVM's analyses take the range of a parameter from an attribute, which is lent to them.
  Analyses(Function &F, const Variables &Vars)
      : F(F), Own(F.getAttributes()), Assumptions(F), Lazy(&Assumptions, &F.getDataLayout()) {
    for (Argument &Param : F.args())
      if (Param.getType()->isIntegerTy() && !Param.hasAttribute(Attribute::Range))
        if (const ConstantRange Seen = constantsFor(Param, Vars);
            !Seen.isFullSet() && !Seen.isEmptySet())
          Param.addAttr(Attribute::get(F.getContext(), Attribute::Range, Seen));
  }
  ~Analyses() {
    Lazy.releaseMemory();
    F.setAttributes(Own);
  }

  ConstantRange rangeOf(Value *V, Instruction *At) {
    ConstantRange Range = Lazy.getConstantRange(V, At, /*UndefAllowed=*/true);
    if (!mayCountWithLoop(V))
      return Range;
    if (!Loops)
      Loops.emplace(F);
    return Range.intersectWith(Loops->Evolution.getSignedRange(Loops->Evolution.getSCEV(V)),
                               ConstantRange::Signed);
  }

  Function &F;

private:
  const AttributeList Own;
  AssumptionCache Assumptions;
  LazyValueInfo Lazy;
  std::optional<LoopFacts> Loops;
};

IndexRanges::IndexRanges(const DataLayout &DL, const Variables &Vars) : DL(DL), Vars(Vars) {}
IndexRanges::~IndexRanges() = default;

void IndexRanges::forget() { Current.reset(); }

Offset IndexRanges::valuesOf(Value *Index, Instruction *At, bool NeedsTightRange) {
  if (!At || Index->getType()->getIntegerBitWidth() > DL.getIndexSizeInBits(0))
    return Offset::anyOf(Interval::all()).boundTo(Index, /*IsComputed=*/false);
  if (NeedsTightRange && (!Current || &Current->F != At->getFunction())) {
    Current.reset();
    Current = std::make_unique<Analyses>(*At->getFunction(), Vars);
  }
  auto RangeOf = [&](Value *V, Instruction *User) {
    return NeedsTightRange ? Current->rangeOf(V, User)
                           : computeConstantRange(V, /*ForSigned=*/true);
  };
  const KnownBits Bits = computeKnownBits(Index, DL);
  ConstantRange Range = RangeOf(Index, At);
  if (!Bits.hasConflict())
    Range = Range.intersectWith(ConstantRange::fromKnownBits(Bits, true), ConstantRange::Signed);
  if (Range.isEmptySet())
    return 0;

  constexpr unsigned MaxDepth = 5;
  Congruence Known = congruenceOf(Index, RangeOf, MaxDepth);
  const unsigned LowBits =
      std::min({(Bits.Zero | Bits.One).countr_one(), Bits.getBitWidth() - 1, Log2_64(MaxFactor)});
  if (Known.Modulus != 0 && Known.Modulus < int64_t(1) << LowBits)
    Known = {static_cast<int64_t>(Bits.One.getLoBits(LowBits).getZExtValue()), int64_t(1)
                                                                                   << LowBits};
  return Offset::anyOf({saturated(Range.getSignedMin()), saturated(Range.getSignedMax())},
                       Known.Modulus, Known.Residue)
      .boundTo(Index, /*IsComputed=*/false);
}

Offset IndexRanges::lengthOf(Value *Length, Instruction &At) {
  if (auto *Fixed = dyn_cast<ConstantInt>(Length))
    return static_cast<int64_t>(Fixed->getLimitedValue(Offset::Limit));
  const Offset Values = valuesOf(Length, &At, true);
  // A negative number is a huge length, which no object has.
  const Interval Range = Values.range();
  const bool IsNarrow = Length->getType()->getIntegerBitWidth() < DL.getIndexSizeInBits(0);
  return Values
      .within(IsNarrow && Range.Min < 0 ? Interval{0, Interval::Infinity}
                                        : Range.clampedTo({0, Interval::Infinity}))
      .boundTo(Length, /*IsComputed=*/false);
}

} // namespace rmstruct
