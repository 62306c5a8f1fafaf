//===- Designs.cpp - State, tables and simulation code, as HLS designs have them ===//

#include "fuzz/structs/Functions.h"
#include "fuzz/structs/Pragmas.h"

namespace rmstruct::structs {

/// A register in a static local. In C++ each instance of a template has its own.
static bool keepStateInFunction(Program &P) {
  const Type &Ty = anyRecordAtHand(P);
  const std::string Name = P.name("stage");
  const bool IsTemplate = P.isCxx() && P.percent(75);
  const char *Prefix = IsTemplate ? "template <int N> " : P.isCxx() ? "inline " : "static ";
  auto Body = [&] {
    addFunctionPragma(P);
    const Variable Given = P.add(named(P, "given", Ty));
    const Variable State =
        declareStaticLocal(P, P.percent(35) ? arrayOf(P, Ty, P.between(2, 4)) : Ty);
    const Place One = *findWithin(P, State, {.Accepts = is(Ty)});
    const Variable Before = declareLocal(P, Ty, One.Text);
    P.line("$0 = given;", {One});
    workOn(P, {State, Given});
    P.line("return $0;", {Before});
  };
  P.define(fill("$0$1 $2(u32 k, $1 given)", {Prefix, Ty, Name}), Body, 3);
  for (int Left = P.between(2, 3); Left > 0; --Left)
    observe(P,
            declareLocal(P, Ty,
                         fill("$0$1(k, $2)", {Name, IsTemplate ? P.pick({"<1>", "<1>", "<2>"}) : "",
                                              anyValue(P, Ty)})));
  return true;
}

/// Brings a table that is already defined into scope, and reads it.
static void useTable(Program &P, const std::string &Name, const Type &Ty) {
  Variable Table = named(P, Name, Ty, /*Writable=*/false);
  Table.Root = Name;
  Table.Lifetime = WholeRun;
  observe(P, Table);
  P.add(Table);
}

/// By a list of calls, by a constructor, by a function that runs before `main`, or at the first
/// use.
static bool fillTableAtStartUp(Program &P) {
  const Type &Item = P.percent(60) ? anyRecordAtHand(P) : anyNumberType(P);
  const Type &Ty = arrayOf(P, Item, P.between(2, 5));
  const std::string Make = addPureFunction(P, Item, "static "), Name = P.name("table");
  const Fillers Parts = {declaration(Ty, Name), Name,
                         fill("FOR(i, $0) $1[i] = $2(i + 1);", {Ty.Length, Name, Make})};
  const unsigned How = P.below(P.isCxx() ? 6 : 2);
  if (How == 0) {
    P.global("static $0; __attribute__((constructor)) static void fill_$1(void) { $2 }", Parts);
  } else if (How == 1) {
    P.line("static $0; static int $1_ready; if (!$1_ready) { $2 $1_ready = 1; }", Parts);
  } else if (How == 2) {
    P.global("struct Filled_$1 { $0; Filled_$1() { $2 } }; static const Filled_$1 filled_$1;",
             Parts);
  } else {
    std::string List;
    for (unsigned I = 0; I < Ty.Length; ++I)
      append(List, ", ", fill("$0($1)", {Make, P.below(99)}));
    const std::string Definition = fill("static const $0 = {$1};", {declaration(Ty, Name), List});
    How == 3 ? P.line(Definition) : P.global(Definition);
  }
  useTable(P, How == 2 ? fill("filled_$0.$0", {Name}) : Name, Ty);
  return true;
}

/// Fixed-point constants that are written as doubles. The conversion copies and scans words.
static bool convertTableAtStartUp(Program &P) {
  if (!P.isCxx())
    return false;
  if (P.isFirst("Fix"))
    P.share(
        "struct Words { u64 word[2];\n"
        "  Words(u64 v) { memset(word, 0, sizeof word); word[0] = v; }\n"
        "  Words(const Words &o) { memcpy(word, o.word, sizeof word); }\n"
        "  int zeros() const { FOR(i, 2) if (word[1 - i]) return 64 * i + __builtin_clzll(word[1 - "
        "i]); return 128; } };\n"
        "template <int W> struct Fix { i16 raw;\n"
        "  Fix(double d) { Words scaled((i64)(d * 256)), copy(scaled);\n"
        "    raw = copy.zeros() == 128 ? 0 : (i64)(copy.word[0] << (64 - W)) >> (64 - W); } };");
  const std::string Name = P.name("weights");
  P.global("static const Fix<$0> $1[] = {$2.5, -0.$3, 0.};",
           {P.between(9, 16), Name, P.below(4), P.below(999)});
  reveal(P, fill("$0[$1 % 3].raw", {Name, anyOperand(P)}));
  return true;
}

/// It changes nothing that the hardware sees.
static bool simulate(Program &P) {
  const std::string Value = anyInteger(P);
  const bool IsGuarded = P.percent(40);
  if (IsGuarded)
    P.line("#ifndef __SYNTHESIS__");
  // A replaced `new` would clash with the library's.
  if (P.isCxx() && !P.has(Feature::ReplacedNew) && P.percent(20)) {
    P.include("iostream");
    P.anyLine({R"(std::cout << "value " << (u64)$0 << std::endl;)",
               R"(std::cout << "at " + std::to_string((u64)$0) << '\n';)"},
              {Value});
  } else {
    P.anyLine({R"(if (k >> 20 && $0) __assert_fail("in range", "design.c", 1, "kernel");)",
               R"(if ($0 & 1) printf("odd: %u\n", (u32)$0);)", R"(if ($0 % 3) puts("trace");)",
               R"(if (k >> 20) { fprintf(stdout, "%llu\n", (u64)$0); abort(); })",
               R"(if (k >> 20 && $0) { puts("out of range"); exit(1); })",
               R"({ char text[24]; snprintf(text, sizeof text, "<%llu>", (u64)$0); puts(text); })"},
              {Value});
  }
  if (IsGuarded)
    P.line("#endif");
  return true;
}

/// The last bits of a sine are the library's choice, or the optimiser's.
static bool callMathematics(Program &P) {
  reveal(P, fill("(i32)(100 * sin($0 % 40))", {anyOperand(P)}));
  return true;
}

/// Memory of a bounded size that a model of arithmetic takes and gives back.
static bool useScratch(Program &P) {
  const std::string Count = P.name("n");
  P.line("u32 $0 = $1 ? 3 : 2;", {Count, anyCondition(P)});
  P.block("", [&] {
    const Variable Block =
        span(P, P.name("scratch"), P.percent(60) ? scalar(P, "u64") : anyRecordAtHand(P), Count);
    P.releaseAtEnd(allocate(P, Block));
    change(P, Block);
    observe(P, Block);
  });
  return true;
}

/// The class behind a vendor's `ap_int`, whose operators the pass replaces by their meaning.
static constexpr const char *VendorModel = R"(#line 1 "ap_model.h"
template <int W, bool S> struct ap_private {
  u64 word[(W + 63) / 64];
  ap_private(u64 low, u64 high) { set(low, high); }
  ap_private(const ap_private &o) { memcpy(word, o.word, sizeof word); }
  void set(u64 low, u64 high) { u64 &top = word[W > 64]; top = high; word[0] = low;
    top <<= -W & 63; top = S ? (u64)((i64)top >> (-W & 63)) : top >> (-W & 63); }
  template <int V> ap_private sdiv(const ap_private<V, S> &o) const { return {u64((i64)word[0] / (i64)o.word[0]), 0}; }
  template <int V> ap_private srem(const ap_private<V, S> &o) const { return {u64((i64)word[0] % (i64)o.word[0]), 0}; }
  template <int V> ap_private &operator*=(const ap_private<V, S> &o) {
    widest *low = (widest *)malloc(sizeof *low); *low = (widest)word[0] * o.word[0];
    set(*low, u64(*low >> 64) + word[0] * o.word[1] + word[1] * o.word[0]); free(low); return *this; }
};
$0)";

static bool computeInVendorModel(Program &P) {
  if (!P.isCxx())
    return false;
  if (P.isFirst("ap_private"))
    P.share(VendorModel, {std::string(OwnLinesResume)});
  const bool IsWide = P.percent(40);
  const std::string Class =
      fill("ap_private<$0, $1>",
           {IsWide ? P.between(65, 128) : P.between(2, 63), P.pick({"true", "false"})});
  const Fillers Parts = {Class, anyInteger(P), anyOperand(P), P.pick({"sdiv", "srem"})};
  reveal(P, fill(IsWide ? "($0($1, $2) *= $0($2, ~(u64)k)).word[k & 1]"
                        : "$0($1, 0).$3($0($2 | 1, 0)).word[0]",
                 Parts));
  return true;
}

StatementKinds designStatements() {
  static constexpr StatementKind Kinds[] = {
      {Feature::StaticState, 4, keepStateInFunction, 3},
      {Feature::StartUp, 4, fillTableAtStartUp, 5},
      {Feature::StartUp, 1, convertTableAtStartUp},
      {Feature::SimulationCode, 5, simulate},
      {Feature::SimulationCode, 1, callMathematics},
      {Feature::SimulationCode, 2, useScratch},
      {Feature::SimulationCode, 2, computeInVendorModel},
  };
  return Kinds;
}

} // namespace rmstruct::structs
