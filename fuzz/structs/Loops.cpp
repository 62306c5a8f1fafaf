//===- Loops.cpp - Loop nests that optimisers vectorise, interchange and unroll ===//

#include "fuzz/structs/Pragmas.h"
#include "fuzz/structs/Statements.h"

namespace rmstruct::structs {
namespace {

/// Two loops over grids of one type. Every subscript is a counter plus at most `Margin`.
class Nest {
public:
  explicit Nest(Program &P)
      : P(P),
        Cell(P.percent(65)
                 ? anyRecordAtHand(
                       P, [](const Type &Ty) { return Ty.Scalars <= 5 && Ty.isSelfContained(); })
                 : anyNumberType(P)),
        IsRegular(P.percent(60)), Lead(P.below(Margin + 1)), Height(P.pick({1, 1, 2, 3, 4})),
        Width(IsRegular ? P.pick({19, 35, 41}) : P.pick({4, 8, 9, 16, 19})) {}

  void write();

private:
  static constexpr unsigned Margin = 2;

  void writeLoops();
  void writeStep();
  std::optional<Place> anyNumberIn(const std::string &Grid);

  Program &P;
  const Type &Cell;
  /// The inner loop runs along a row, and few of its turns depend on another.
  const bool IsRegular;
  /// The stores are so many cells ahead of the loads, which matters if the grids are one.
  const unsigned Lead;
  const unsigned Height, Width;
  std::vector<std::string> Grids;
  std::string Row, Column, Sum, RealSum;
};

} // namespace

std::optional<Place> Nest::anyNumberIn(const std::string &Grid) {
  const bool IsInStep = IsRegular && P.percent(Grid == Grids.front() ? 92 : 50);
  const std::string Subscripts =
      IsInStep ? fill("[$0][$1 + $2]", {Row, Column, Grid == Grids.front() ? Lead : 0})
               : P.anyText({"[$0][$1]", "[$0][$1]", "[$0][$1]", "[$0][$1 + $2]", "[$0][$1 + $2]",
                            "[$4][$1 + $2]", "[$0][$3 - $1]", "[$0][$2]"},
                           {Row, Column, P.between(1, Margin), Width - 1,
                            fill("$0 - $1", {Height - 1, Row})});
  return findWithin(P, named(P, Grid + Subscripts, Cell),
                    {.Accepts = &Type::isNumber, .Path = Reads::Nothing});
}

void Nest::writeStep() {
  const std::optional<Place> To = anyNumberIn(Grids.front()), A = anyNumberIn(Grids.back()),
                             B = anyNumberIn(P.pick(Grids));
  if (!To || !A || !B)
    return;
  const bool AreReal =
      To->Ty->Kind == Type::Real && A->Ty->Kind == Type::Real && B->Ty->Kind == Type::Real;
  // A conversion of reals would keep the loop scalar.
  auto AsOperand = [&](const Place &Number) {
    return Number.Ty->Kind == Type::Real ? "(u32)" + Column : asInteger(P, Number);
  };
  const Fillers Operands = {AsOperand(*A), AsOperand(*B), Column, P.between(2, 9)};
  std::string Value =
      asNumber(*To->Ty, P.anyText({"$0 + $1", "$0 * $3 - $1", "$0 ^ (u32)$2", "MIN($0, $1)",
                                   "$0 >> 1 | $1 << 2", "$0 & 1 ? $1 : k", "$0", "k"},
                                  Operands));
  if (AreReal)
    Value = P.has(Feature::InexactFloats)
                ? anyInexactOperation(P, *To->Ty, fill("($0 - $1)", {*A, *B}), Reads::Counters)
                : fill("($0 + $1) / 2", {*A, *B});
  // Any other order of these additions rounds differently.
  if (!RealSum.empty() && A->Ty->Kind == Type::Real && P.percent(30))
    return P.line("$0 += $1;", {RealSum, *A});
  switch (P.below(8)) {
  case 0:
    return P.anyLine({"$0 += $1;", "$0 ^= $1;", "$0 = MIN($0, $1);", "$0 = $0 * 3 + $1;",
                      "if ($1 & 1) $0 = $2;"},
                     {Sum, AsOperand(*A), Column});
  case 1:
    return P.line("if ($0 $1 $2) $3 = $4;",
                  {AreReal ? A->Text : AsOperand(*A), P.pick({"<", ">=", "!="}),
                   AreReal ? B->Text : AsOperand(*B), *To, Value});
  default:
    P.line("$0 = $1;", {*To, Value});
  }
}

void Nest::writeLoops() {
  Row = P.name("j"), Column = P.name("j"), Sum = P.name("sum");
  P.line("u32 $0 = ~k;", {Sum});
  // A stated width lets the vectoriser reorder a sum of reals.
  const bool HasWidth = P.percent(IsRegular ? 70 : 30);
  if (!HasWidth && P.has(Feature::InexactFloats))
    RealSum = declareLocal(P, *P.pick(P.Types.Reals), "0.1f").Text;
  const char *Index = P.pick({"int", "u32", "i64", "size_t"});
  const std::string Limit = P.percent(60) ? fill("$0 - k % 3", {Width}) : std::to_string(Width);
  std::string Outer = fill("for ($0 $1 = 0; $1 < $2; $1++)", {Index, Row, Height});
  std::string Inner = P.anyText({"for ($0 $1 = 0; $1 < $2; $1++)", "for ($0 $1 = 0; $1 < $2; $1++)",
                                 "for ($0 $1 = 0; $1 < $2; $1 += 2)", "for ($0 $1 = $2; $1-- > 0;)",
                                 "for ($0 $1 = k & 1; $1 != $2; $1++)"},
                                {Index, Column, Limit});
  if (!IsRegular && P.percent(40))
    std::swap(Outer, Inner);
  auto Steps = [&] {
    addLoopPragma(P);
    for (int Left = P.between(1, 3); Left > 0; --Left)
      writeStep();
  };
  P.block(
      Outer,
      [&] {
        // The cost model would refuse most loops over members.
        if (HasWidth)
          P.line("#pragma clang loop vectorize_width($0)", {P.pick({2, 4})});
        P.block(Inner, Steps, Width);
      },
      Height);
  reveal(P, RealSum.empty() ? Sum : fill("$0 ^ bits_of($1)", {Sum, RealSum}));
}

void Nest::write() {
  const Type &Line = arrayOf(P, Cell, Width + Margin), &Grid = arrayOf(P, Line, Height);
  const Place First = newObject(P, Grid), Second = P.percent(45) ? First : newObject(P, Grid);
  // Behind `k`, or in a function of their own, the loops cannot tell whether the grids are one.
  Grids = {P.name("to"), P.name("from")};
  within(P,
         {{declaration(Line, "*" + Grids[0]), First.Text},
          {declaration(Line, "*" + Grids[1]), Second.Text + P.pick({"", " + (k >> 20)"})}},
         [&] { writeLoops(); });
  observe(P, First);
}

static bool writeNest(Program &P) {
  Nest(P).write();
  return true;
}

/// Each turn reads what an earlier or a later one writes, at a distance that only the run knows.
static bool slideElements(Program &P) {
  constexpr unsigned Length = 36, MaxDistance = 3;
  const Type &Cell =
      P.percent(50) ? integer(P, P.pick({1, 2, 4})) : anyRecordAtHand(P, [](const Type &Ty) {
        return Ty.Scalars <= 5 && Ty.isSelfContained();
      });
  const std::string To = P.name("to"), From = P.name("from"), Index = P.name("j");
  // The path from any cell, `@`, to one of its integers.
  const auto Part = findWithin(
      P, named(P, "@", Cell), {.Accepts = &Type::isWord, .Path = Reads::Nothing, .Writable = true});
  if (!Part)
    return false;
  auto At = [&](const std::string &Cells) {
    return std::string(Part->Text).replace(Part->Text.find('@'), 1, fill("$0[$1]", {Cells, Index}));
  };
  const Place All = newObject(P, arrayOf(P, Cell, Length + MaxDistance));
  const std::string Ahead = fill("$0 + $1", {All, hidden(P, P.between(1, MaxDistance))});
  const bool WritesAhead = P.percent(75);
  within(P,
         {{declaration(Cell, "*" + To), WritesAhead ? Ahead : All.Text},
          {declaration(Cell, "*" + From), WritesAhead ? All.Text : Ahead}},
         [&] {
           P.line("#pragma clang loop vectorize_width(4)");
           P.block(
               fill("for (size_t $0 = 0; $0 < $1 - k % 3; $0++)", {Index, Length}),
               [&] {
                 P.anyLine({"$0 = $1;", "$0 = (u32)$1 * 3 + $2;", "$0 ^= $1 >> 1;"},
                           {At(To), At(From), Index});
               },
               Length);
         });
  observe(P, All);
  return true;
}

/// A narrow counter that may wrap, whose turns and last value an optimiser tries to work out.
static bool wrapCounter(Program &P) {
  const std::string Name = P.name("wraps");
  P.line("u8 $0 = $1, $0_end = $2; u32 $0_sum = 0;", {Name, anyOperand(P), anyOperand(P)});
  // An odd step meets every value.
  P.anyLine({"for (; $0 != $0_end; $0 += $1) $0_sum += $2;",
             "do $0_sum += $2; while (($0 -= $1) != $0_end);",
             "for (; (i8)$0 < (i8)$0_end; $0 += $1) $0_sum += $2;",
             "while ($0-- > $0_end) $0_sum += $2;"},
            {Name, P.pick({1, 1, 3, 7}), P.anyText({"1", "$0", "(i8)$0", "$0 * $0"}, {Name})});
  reveal(P, fill("$0_sum * 256 + $0", {Name}));
  return true;
}

StatementKinds loopStatements() {
  static constexpr StatementKind Kinds[] = {{Feature::LoopNests, 3, writeNest, 64},
                                            {Feature::LoopNests, 2, slideElements, 64},
                                            {Feature::Arithmetic, 2, wrapCounter, 64}};
  return Kinds;
}

} // namespace rmstruct::structs
