//===- Edges.cpp - Operators on the values at which they go wrong ---------===//
//
// A false rule of arithmetic often holds for all operands but -0.0, a NaN or a negative odd number.
// Chance seldom brings those to the one operator that minds, so these statements give each of many
// operators every pair of them.
//
//===----------------------------------------------------------------------===//

#include "fuzz/structs/Statements.h"

namespace rmstruct::structs {

static constexpr unsigned NumEdges = 8;
static constexpr unsigned NumPairs = NumEdges * NumEdges;

/// \p Result makes an integer from the record of two operands, which is all that is in scope.
static void sweep(Program &P, const Type &Ty, const std::vector<const char *> &Edges,
                  const std::function<std::string(const Place &)> &Result) {
  const Type &Operands = record(P, {{&Ty}, {&Ty}});
  const std::string Name = P.name("edges");
  const std::vector<unsigned> Order = P.shuffled(Edges.size());
  std::string List;
  for (unsigned I = 0; I < NumEdges; ++I)
    append(List, ", ", fill("($0)$1", {Ty, Edges[Order[I]]}));
  P.global("static volatile $0 $1[] = {$2};", {Ty, Name, List});
  auto Body = [&] {
    P.Open.IsPure = true;
    const Variable Given = P.add(named(P, "given", Operands));
    P.line("u64 sum = 0;");
    for (int Left = P.between(12, 24); Left > 0; --Left)
      P.line("sum = sum * 31 + $0;", {Result(Given)});
    P.line("return sum;");
  };
  P.helper(fill("u64 $0_try(u32 k, $1 given)", {Name, Operands}), Body, NumPairs);
  P.line("u64 $0_sum = 0;", {Name});
  P.loop(NumPairs, [&](const std::string &Turn) {
    P.line("$0 pair = {$1[$2 / $3], $1[$2 % $3]};", {Operands, Name, Turn, NumEdges});
    P.line("$0_sum = $0_sum * 1000003 + $0_try(k, pair);", {Name});
  });
  reveal(P, Name + "_sum");
}

static bool sweepIntegers(Program &P) {
  sweep(P, integer(P, P.pick({4, 8})),
        {"0", "1", "-1", "-7", "-1000001", "32", "128", "0xffff", "0x7fffffff", "0x80000000",
         "0x7fffffffffffffff", "0x8000000000000000", "0x9e3779b97f4a7c15"},
        [&](const Place &Given) {
          if (P.percent(15))
            return fill("($0 ? 3 : 5)", {anyCondition(P, Reads::Memory)});
          return anyArithmetic(P, asInteger(P, P.pick(membersOf(Given))), Reads::Memory);
        });
  return true;
}

static bool sweepReals(Program &P) {
  const Type &Real = *P.pick(P.Types.Reals);
  sweep(P, Real,
        {"0.", "-0.", "__builtin_inf()", "-__builtin_inf()", "__builtin_nan(\"\")", "5", "-2.7",
         "1e38", "1e-40", "16777217."},
        [&](const Place &Given) {
          if (P.percent(30))
            return fill("($0 ? 3 : 5)", {anyCondition(P, Reads::Memory)});
          std::string Value = P.pick(membersOf(Given)).Text;
          for (int Left = P.pick({1, 1, 1, 2}); Left > 0; --Left)
            Value = anyInexactOperation(P, Real, Value, Reads::Memory);
          return fill("bits_of($0)", {Value});
        });
  return true;
}

StatementKinds edgeStatements() {
  static constexpr StatementKind Kinds[] = {{Feature::Arithmetic, 6, sweepIntegers, NumPairs},
                                            {Feature::InexactFloats, 8, sweepReals, NumPairs}};
  return Kinds;
}

} // namespace rmstruct::structs
