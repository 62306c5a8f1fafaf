//===- NormalForm.cpp - The rules by which terms are built ----------------===//
//
// Each rule keeps the value for all inputs, which a property test checks against `compute`.
//
//===----------------------------------------------------------------------===//

#include "oracle/prove/Term.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace rmstruct::prove {

/// The low bits of the result depend only on the low bits of the arguments.
static bool truncates(Op Kind) { return Kind >= Op::Add && Kind <= Op::Not; }

/// The fewest bits of which each value in \p Range is an extension, and whether by its sign.
static std::pair<unsigned, bool> significantBits(const ConstantRange &Range) {
  if (Range.isAllNonNegative())
    return {std::max(Range.getActiveBits(), 1U), false};
  return {Range.getMinSignedBits(), true};
}

static Term extractFromParts(Term Whole, unsigned Low, unsigned Width) {
  SmallVector<Term, 8> Kept;
  unsigned Start = 0;
  for (const Term Part : Whole->Args) {
    const unsigned From = std::max(Start, Low);
    const unsigned To = std::min(Start + Part.width(), Low + Width);
    if (From < To)
      Kept.push_back(extract(Part, From - Start, To - From));
    Start += Part.width();
  }
  return concat(Kept);
}

Term extract(Term Whole, unsigned Low, unsigned Width) {
  assert(Width > 0 && Low + Width <= Whole.width());
  if (Width == Whole.width())
    return Whole;
  if (Whole.isZero())
    return zero(Width);
  if (Whole.value())
    return constant(Whole.value()->extractBits(Width, Low));
  return TermPool::remember(Op::Extract, Whole, (uint64_t{Low} << 32) | Width, [&] {
    if (Whole.is(Op::Extract))
      return extract(Whole[0], Whole->Detail + Low, Width);
    if (Whole.is(Op::Concat))
      return extractFromParts(Whole, Low, Width);
    if (Whole.is(Op::SExt)) {
      const unsigned From = std::min(Low, Whole[0].width() - 1);
      return resize(extract(Whole[0], From, std::min(Width, Whole[0].width() - From)), Width, true);
    }
    if (Whole.is(Op::Ite))
      return ite(Whole[0], extract(Whole[1], Low, Width), extract(Whole[2], Low, Width));
    if (Whole.is(Op::Not))
      return ~extract(Whole[0], Low, Width);
    if (!truncates(Whole->Kind) || Low + Width == Whole.width())
      return TermPool::node(Op::Extract, Width, Whole, Low);
    return extract(
        binary(Whole->Kind, extract(Whole[0], 0, Low + Width), extract(Whole[1], 0, Low + Width)),
        Low, Width);
  });
}

/// One part for two neighbours, or null.
static Term joinParts(Term Low, Term High) {
  const unsigned Width = Low.width() + High.width();
  if (Low.value() && High.value())
    return constant(High.value()->concat(*Low.value()));
  if (High.is(Op::Extract) && High->Detail >= Low.width() && !Low.value() &&
      extract(High[0], High->Detail - Low.width(), Low.width()) == Low)
    return extract(High[0], High->Detail - Low.width(), Width);
  if (High.is(Op::Ite) && Low.is(Op::Ite) && High[0] == Low[0])
    return TermPool::remember(Op::Concat, Low, High->Id, [&] {
      return choose(Low[0], concat({Low[1], High[1]}), concat({Low[2], High[2]}));
    });
  if (High.is(Op::Not) && Low.is(Op::Not))
    return TermPool::node(Op::Not, Width, concat({Low[0], High[0]}));
  const Term Fill = High.is(Op::SExt) ? High[0] : High;
  if (Fill.width() == 1 && !Fill.value() && Fill == signOf(Low))
    return resize(Low, Width, true);
  return {};
}

static void appendPart(SmallVectorImpl<Term> &Parts, Term Part) {
  if (Part.is(Op::Concat)) {
    for (const Term Inner : Part->Args)
      appendPart(Parts, Inner);
    return;
  }
  // A part is cut from its extension, so that the extension of several parts has one form.
  if (Part.is(Op::SExt) && Part[0].width() > 1) {
    appendPart(Parts, Part[0]);
    const Term Fill = resize(signOf(Part[0]), Part.width() - Part[0].width(), true);
    Parts.push_back(Fill);
    return;
  }
  while (!Parts.empty()) {
    const Term Joined = joinParts(Parts.back(), Part);
    if (!Joined || Joined.is(Op::Concat) || (Joined.is(Op::SExt) && Joined[0].width() > 1))
      break;
    Parts.pop_back();
    Part = Joined;
  }
  Parts.push_back(Part);
}

Term concat(ArrayRef<Term> LowestFirst) {
  if (LowestFirst.size() == 1)
    return LowestFirst.front();
  SmallVector<Term, 8> Parts;
  unsigned Width = 0;
  for (const Term Part : LowestFirst) {
    appendPart(Parts, Part);
    Width += Part.width();
  }
  auto IsFill = [&] {
    const Term Top = Parts.back().is(Op::SExt) ? Parts.back()[0] : Parts.back();
    return Top.width() == 1 && !Top.value() && Top == signOf(Parts.end()[-2]);
  };
  while (Parts.size() > 1 && IsFill())
    Parts.pop_back();
  if (Parts.back().is(Op::SExt))
    Parts.back() = Parts.back()[0];
  unsigned Kept = 0;
  for (const Term Part : Parts)
    Kept += Part.width();
  const Term Made = Parts.size() == 1 ? Parts.front() : TermPool::node(Op::Concat, Kept, Parts);
  return Kept == Width ? Made : TermPool::node(Op::SExt, Width, Made);
}

Term resize(Term Value, unsigned Width, bool IsSigned) {
  if (Width <= Value.width())
    return extract(Value, 0, Width);
  if (const APInt *Known = Value.value())
    return constant(IsSigned ? Known->sext(Width) : Known->zext(Width));
  if (!IsSigned || Value->Range.isAllNonNegative())
    return concat({Value, zero(Width - Value.width())});
  return TermPool::node(Op::SExt, Width, Value.is(Op::SExt) ? Value[0] : Value);
}

Term operator~(Term Value) {
  if (Value.isZero())
    return ones(Value.width());
  if (Value.isOnes())
    return zero(Value.width());
  if (Value.value())
    return constant(~*Value.value());
  return Value.is(Op::Not) ? Value[0] : TermPool::node(Op::Not, Value.width(), Value);
}

Term anyBit(Term Value) { return Value.isZero() ? zero(1) : ~equal(Value, zero(Value.width())); }

static Term shiftBy(Op Kind, Term Value, uint64_t Amount) {
  const unsigned Width = Value.width();
  if (Amount == 0)
    return Value;
  if (Amount >= Width)
    return Kind == Op::AShr ? resize(signOf(Value), Width, true) : zero(Width);
  if (Kind == Op::Shl)
    return concat({zero(Amount), extract(Value, 0, Width - Amount)});
  return resize(extract(Value, Amount, Width - Amount), Width, Kind == Op::AShr);
}

/// Adds the ends of the parts of \p Value, if some are constant and so worth taking apart.
static void addBoundaries(Term Value, Op Kind, SmallVectorImpl<unsigned> &Ends) {
  constexpr unsigned MaxRuns = 8;
  if (const APInt *Mask = Value.value(); Mask && (Kind == Op::And || Kind == Op::Or)) {
    const APInt Edges = *Mask ^ Mask->ashr(1);
    for (unsigned Bit = 0; Edges.popcount() <= MaxRuns && Bit + 1 < Value.width(); ++Bit)
      if (Edges[Bit])
        Ends.push_back(Bit + 1);
  }
  const Term Inner = Value.is(Op::SExt) ? Value[0] : Value;
  if (!Inner.is(Op::Concat) || none_of(Inner->Args, [](Term Part) { return Part.value(); }))
    return;
  unsigned End = 0;
  for (const Term Part : drop_end(Inner->Args))
    Ends.push_back(End += Part.width());
}

static Term bitwise(Op Kind, Term Left, Term Right) {
  const unsigned Width = Left.width();
  if (Left == Right)
    return Kind == Op::Xor ? zero(Width) : Left;
  if (Right.is(Op::Not) && Right[0] == Left)
    return Kind == Op::And ? zero(Width) : ones(Width);
  if (Kind != Op::Xor && (Right.is(Op::And) || Right.is(Op::Or)) && is_contained(Right->Args, Left))
    return Right.is(Kind) ? Right : Left;
  if (Width == 1)
    return TermPool::node(Kind, Width, {Left, Right});
  SmallVector<unsigned, 8> Ends;
  addBoundaries(Left, Kind, Ends);
  addBoundaries(Right, Kind, Ends);
  if (Ends.empty() && Left.is(Op::SExt) && Right.is(Op::SExt)) {
    const unsigned Bits = std::max(Left[0].width(), Right[0].width());
    return resize(binary(Kind, extract(Left, 0, Bits), extract(Right, 0, Bits)), Width, true);
  }
  if (Ends.empty())
    return TermPool::node(Kind, Width, {Left, Right});
  Ends.push_back(Width);
  sort(Ends);
  SmallVector<Term, 8> Parts;
  for (unsigned Start = 0; const unsigned End : Ends)
    if (const unsigned Low = std::exchange(Start, End); End > Low)
      Parts.push_back(binary(Kind, extract(Left, Low, End - Low), extract(Right, Low, End - Low)));
  return concat(Parts);
}

/// The difference of two sums without what they have in common, or null.
static Term cancelled(Term Left, Term Right) {
  auto Addends = [](Term Sum) {
    return Sum.is(Op::Add) ? std::array{Sum[0], Sum[1]} : std::array{Sum, zero(Sum.width())};
  };
  for (const bool FromLeft : {false, true})
    for (const bool FromRight : {false, true})
      if (const Term Common = Addends(Left)[FromLeft];
          Common == Addends(Right)[FromRight] && !Common.isZero())
        return Addends(Left)[!FromLeft] - Addends(Right)[!FromRight];
  return {};
}

static Term arithmetic(Op Kind, Term Left, Term Right) {
  const unsigned Width = Left.width();
  if (Width == 1)
    return Kind == Op::Mul ? Left & Right : Left ^ Right;
  if (const APInt *Known = Right.value()) {
    if (Kind == Op::Sub)
      return Left + constant(-*Known);
    if (const unsigned Zeros = Known->countr_zero(); Kind == Op::Mul && Zeros > 0)
      return shiftBy(Op::Shl, binary(Kind, Left, constant(Known->ashr(Zeros))), Zeros);
    if (Kind == Op::Mul && Known->isOne())
      return Left;
    if (Left.is(Kind) && Left[1].value())
      return binary(Kind, Left[0], binary(Kind, Left[1], Right));
  }
  if (const Term Rest = Kind == Op::Sub ? cancelled(Left, Right) : Term())
    return Rest;
  if (Kind == Op::Add && Left == Right)
    return shiftBy(Op::Shl, Left, 1);
  const ConstantRange First = Left->Range.signExtend(2 * Width);
  const ConstantRange Second = Right->Range.signExtend(2 * Width);
  const auto [Bits, IsSigned] = significantBits(Kind == Op::Add   ? First.add(Second)
                                                : Kind == Op::Sub ? First.sub(Second)
                                                                  : First.multiply(Second));
  if (Bits >= Width)
    return TermPool::node(Kind, Width, {Left, Right});
  return resize(binary(Kind, extract(Left, 0, Bits), extract(Right, 0, Bits)), Width, IsSigned);
}

static Term division(Op Kind, Term Left, Term Right) {
  const unsigned Width = Left.width();
  const bool IsSigned = Kind == Op::SDiv || Kind == Op::SRem;
  const bool IsQuotient = Kind == Op::SDiv || Kind == Op::UDiv;
  if (IsSigned && Left->Range.isAllNonNegative() && Right->Range.isAllNonNegative())
    return binary(IsQuotient ? Op::UDiv : Op::URem, Left, Right);
  if (const APInt *Known = Right.value(); Known && !IsSigned && Known->isPowerOf2())
    return IsQuotient ? shiftBy(Op::LShr, Left, Known->logBase2()) : Left & constant(*Known - 1);
  const unsigned Bits =
      IsSigned ? 1 + std::max(Left->Range.getMinSignedBits(), Right->Range.getMinSignedBits())
               : std::max({Left->Range.getActiveBits(), Right->Range.getActiveBits(), 1U});
  if (Bits < Width && (Kind != Op::UDiv || !Right->Range.contains(APInt::getZero(Width))))
    return resize(binary(Kind, extract(Left, 0, Bits), extract(Right, 0, Bits)), Width, IsSigned);
  return TermPool::node(Kind, Width, {Left, Right});
}

/// Solves for what is inside \p Left, which turns the test of an offset into that of an index.
static Term equalsConstant(Term Left, Term Right) {
  const APInt &Known = *Right.value();
  if (Left.is(Op::Concat)) {
    Term All = truth(true);
    for (unsigned Low = 0; const Term Part : Left->Args) {
      All = All & equal(Part, extract(Right, Low, Part.width()));
      Low += Part.width();
    }
    return All;
  }
  if (Left.is(Op::SExt))
    return Known.isSignedIntN(Left[0].width()) ? equal(Left[0], extract(Right, 0, Left[0].width()))
                                               : truth(false);
  if (Left.is(Op::Add) && Left[1].value())
    return equal(Left[0], Right - Left[1]);
  if (Left.is(Op::Mul) && Left[1].value() && (*Left[1].value())[0])
    return equal(Left[0], constant(Known * Left[1].value()->multiplicativeInverse()));
  if (Left->IsChoice)
    return TermPool::remember(Op::Eq, Left, Right->Id, [&] {
      return ite(Left[0], equal(Left[1], Right), equal(Left[2], Right));
    });
  return {};
}

static Term comparison(Op Kind, Term Left, Term Right) {
  const unsigned Width = Left.width();
  if (Left == Right)
    return truth(Kind == Op::Eq);
  const auto Test = Kind == Op::Eq    ? CmpInst::ICMP_EQ
                    : Kind == Op::Ult ? CmpInst::ICMP_ULT
                                      : CmpInst::ICMP_SLT;
  if (Left->Range.icmp(Test, Right->Range))
    return truth(true);
  if (Left->Range.icmp(CmpInst::getInversePredicate(Test), Right->Range))
    return truth(false);
  if (Width == 1)
    return Kind == Op::Eq ? ~(Left ^ Right) : Kind == Op::Ult ? ~Left & Right : Left & ~Right;
  if (const Term Solved = Kind == Op::Eq && Right.value() ? equalsConstant(Left, Right) : Term())
    return Solved;
  // The ranges have decided it if the constant is the largest.
  if (Kind != Op::Eq && Left.value())
    return ~binary(Kind, Right, constant(*Left.value() + 1));
  const auto [Bits, IsSigned] = significantBits(
      Left->Range.unionWith(Right->Range, ConstantRange::PreferredRangeType::Signed));
  if (Bits < Width)
    return binary(Kind == Op::Slt && !IsSigned ? Op::Ult : Kind, extract(Left, 0, Bits),
                  extract(Right, 0, Bits));
  return TermPool::node(Kind, 1, {Left, Right});
}

Term binary(Op Kind, Term Left, Term Right) {
  assert(Left.width() == Right.width());
  const bool Commutes = Kind == Op::Eq || (truncates(Kind) && Kind != Op::Sub);
  if (Commutes && !Right.isZero() &&
      (Left.is(Op::Constant) || (!Right.is(Op::Constant) && Left->Id > Right->Id)))
    std::swap(Left, Right);
  if (truncates(Kind) && Right.isZero())
    return Kind == Op::And || Kind == Op::Mul ? Right : Left;
  if (Kind >= Op::And && Kind <= Op::Xor && Right.isOnes())
    return Kind == Op::And ? Left : Kind == Op::Or ? Right : ~Left;
  if (Left.value() && Right.value())
    return constant(compute(Kind, Left.width(), 0, {*Left.value(), *Right.value()}));
  if (Kind <= Op::Mul)
    return arithmetic(Kind, Left, Right);
  if (Kind <= Op::Xor)
    return bitwise(Kind, Left, Right);
  if (Kind <= Op::SRem)
    return division(Kind, Left, Right);
  if (Kind >= Op::Eq)
    return comparison(Kind, Left, Right);
  if (Right.value())
    return shiftBy(Kind, Left, Right.value()->getLimitedValue());
  if (Left.isZero())
    return Left;
  const bool IsLogical = Kind == Op::AShr && Left->Range.isAllNonNegative();
  return TermPool::node(IsLogical ? Op::LShr : Kind, Left.width(), {Left, Right});
}

Term choose(Term Condition, Term Then, Term Else) {
  assert(Condition.width() == 1 && Then.width() == Else.width());
  if (Then == Else || Condition.isOnes())
    return Then;
  if (Condition.isZero())
    return Else;
  if (Condition.is(Op::Not))
    return choose(Condition[0], Else, Then);
  if (Then.is(Op::Ite) && Then[0] == Condition)
    return choose(Condition, Then[1], Else);
  if (Else.is(Op::Ite) && Else[0] == Condition)
    return choose(Condition, Then, Else[2]);
  return TermPool::node(Op::Ite, Then.width(), {Condition, Then, Else});
}

Term ite(Term Condition, Term Then, Term Else) {
  if (Then == Else || Condition.value())
    return Condition.isZero() ? Else : Then;
  const unsigned Width = Then.width();
  // This is how a byte is written back only if it has changed.
  if (const Term Same = Width <= 8 ? equal(Then, Else) : Term();
      Same && (Same == Condition || Same == ~Condition))
    return Same == Condition ? Else : Then;
  if (Width == 1 && Then.value())
    return Then.isOnes() ? Condition | Else : ~Condition & Else;
  if (Width == 1 && Else.value())
    return Else.isOnes() ? ~Condition | Then : Condition & Then;
  const auto [Bits, IsSigned] = significantBits(
      Then->Range.unionWith(Else->Range, ConstantRange::PreferredRangeType::Signed));
  if (Bits < Width)
    return resize(ite(Condition, extract(Then, 0, Bits), extract(Else, 0, Bits)), Width, IsSigned);
  return choose(Condition, Then, Else);
}

Term rebuild(Term Old, ArrayRef<Term> Args) {
  if (llvm::equal(Old->Args, Args))
    return Old;
  switch (Old->Kind) {
  case Op::Apply:
    return TermPool::node(Op::Apply, Old.width(), Args, Old->Detail);
  case Op::Float:
    return floating(static_cast<FloatOp>(Old->Detail), Old.width(), Args);
  case Op::Extract:
    return extract(Args[0], Old->Detail, Old.width());
  case Op::Concat:
    return concat(Args);
  case Op::SExt:
    return resize(Args[0], Old.width(), true);
  case Op::Not:
    return ~Args[0];
  case Op::Ite:
    return ite(Args[0], Args[1], Args[2]);
  default:
    return binary(Old->Kind, Args[0], Args[1]);
  }
}

} // namespace rmstruct::prove
