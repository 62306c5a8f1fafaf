//===- TermTest.cpp - The prover's normal form keeps each value -----------===//

#include "oracle/prove/Solver.h"

#include "gtest/gtest.h"

#include <random>

using namespace llvm;
using namespace rmstruct::prove;

namespace {

constexpr unsigned NumPoints = 8;

/// A term, and its value for each sample as it was computed without any rule.
struct Checked {
  Term Formula;
  std::vector<APInt> Values;
};

class RandomTerms {
public:
  explicit RandomTerms(unsigned Seed) : Dice(Seed) {
    for (unsigned Number = 0; Number < NumPoints; ++Number)
      Samples.emplace_back(Number);
    for (unsigned Left = 4; Left > 0; --Left)
      Made.push_back(leaf(variable(anyWidth())));
  }

  const Checked &next() {
    const Checked First = any();
    const unsigned Width = First.Formula.width();
    const unsigned Low = below(Width);
    switch (below(8)) {
    case 0:
      return Made.emplace_back(cut(First, Low, 1 + below(Width - Low)));
    case 1:
      return Made.emplace_back(fit(First, anyWidth()));
    case 2: {
      const Checked Second = below(2) ? any() : cut(First, Low, Width - Low);
      const Term Both = rmstruct::prove::concat({First.Formula, Second.Formula});
      return Made.emplace_back(
          fit(derive(Both, Op::Concat, 0, {First, Second}), std::min(Both.width(), 40U)));
    }
    case 3: {
      const Checked Condition = fit(any(), 1);
      const Checked Else = operand(Width);
      return Made.emplace_back(derive(ite(Condition.Formula, First.Formula, Else.Formula), Op::Ite,
                                      0, {Condition, First, Else}));
    }
    default:
      const auto Kind = static_cast<Op>(static_cast<unsigned>(Op::Add) + below(17));
      if (Kind == Op::Not)
        return Made.emplace_back(derive(~First.Formula, Kind, 0, First));
      const Checked Left = below(8) ? First : operand(Width);
      const Checked Right = operand(Width);
      return Made.emplace_back(
          derive(binary(Kind, Left.Formula, Right.Formula), Kind, 0, {Left, Right}));
    }
  }

  std::vector<Sample> Samples;

private:
  unsigned below(unsigned End) { return Dice() % End; }
  unsigned anyWidth() { return std::array{1U, 2U, 3U, 8U, 8U, 13U, 16U, 32U}[below(8)]; }
  Checked any() { return Made[below(Made.size())]; }

  Checked leaf(Term Formula) {
    Checked Result = {Formula, {}};
    for (Sample &Each : Samples)
      Result.Values.push_back(Each(Formula));
    return Result;
  }

  static Checked derive(Term Formula, Op Kind, unsigned Detail, ArrayRef<Checked> Args) {
    Checked Result = {Formula, {}};
    for (unsigned Point = 0; Point < NumPoints; ++Point) {
      SmallVector<APInt> Values;
      for (const Checked &Arg : Args)
        Values.push_back(Arg.Values[Point]);
      Result.Values.push_back(compute(Kind, Formula.width(), Detail, Values));
    }
    return Result;
  }

  static Checked cut(const Checked &Whole, unsigned Low, unsigned Width) {
    return derive(extract(Whole.Formula, Low, Width), Op::Extract, Low, Whole);
  }

  Checked fit(const Checked &Given, unsigned Width) {
    if (Width <= Given.Formula.width())
      return cut(Given, 0, Width);
    if (below(2))
      return derive(resize(Given.Formula, Width, true), Op::SExt, 0, Given);
    return derive(resize(Given.Formula, Width), Op::Concat, 0,
                  {Given, leaf(zero(Width - Given.Formula.width()))});
  }

  Checked operand(unsigned Width) {
    if (below(5) < 3)
      return fit(any(), Width);
    const uint64_t Number = uint64_t{below(7)} << (below(2) ? 0 : below(Width));
    return leaf(constant(Width, below(4) ? Number : ~Number));
  }

  std::mt19937 Dice;
  std::vector<Checked> Made;
};

TEST(Terms, TheNormalFormKeepsEachValue) {
  for (unsigned Seed = 0; Seed < 1500; ++Seed) {
    const TermPool Pool;
    RandomTerms Source(Seed);
    for (unsigned Step = 0; Step < 60; ++Step) {
      const Checked &Next = Source.next();
      for (unsigned Point = 0; Point < NumPoints; ++Point)
        ASSERT_TRUE(Source.Samples[Point](Next.Formula) == Next.Values[Point])
            << "seed " << Seed << ", step " << Step;
    }
  }
}

TEST(Terms, TheSolverComputesWhatASampleDoes) {
  const TermPool Pool;
  Solver Z3;
  const Term Left = variable(5);
  const Term Right = variable(5);
  for (auto Kind = Op::Add; Kind <= Op::Slt; Kind = static_cast<Op>(static_cast<int>(Kind) + 1))
    for (const auto &[First, Second] : {std::pair(21, 0), {7, 0}, {16, 31}, {27, 3}, {9, 29}}) {
      if (Kind == Op::Not)
        continue;
      const Term Value = binary(Kind, constant(5, First), constant(5, Second));
      const Term Differs = equal(Left, constant(5, First)) & equal(Right, constant(5, Second)) &
                           ~equal(binary(Kind, Left, Right), Value);
      Sample Witness;
      EXPECT_EQ(Z3.solve(Differs, 1'000'000, Witness), Answer::Never) << static_cast<int>(Kind);
    }
}

} // namespace
