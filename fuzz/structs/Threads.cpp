//===- Threads.cpp - Threads, and blocks that cross a call which the pass cannot rewrite ===//
//
// In a handover, the side that allocates never names the type, so only a search across the call can
// put the block into the report.
//
//===----------------------------------------------------------------------===//

#include "fuzz/structs/Functions.h"

namespace rmstruct::structs {

static std::string allocationOf(const Type &Record) { return fill("malloc(sizeof($0))", {Record}); }

static void useAndFree(Program &P, const Type &Record, const std::string &Block) {
  P.block("", [&] {
    const Variable Object = pointee(P, P.name("record"), Record);
    P.line("$0 *$1 = ($0 *)$2; if (!$1) abort();", {Record, Object.Pointer, Block});
    P.releaseAtEnd(fill("free($0);", {Object.Pointer}));
    setAll(P, Object);
    workOn(P, {Object});
    observe(P, Object);
  });
}

/// \p Callee, perhaps by way of a global.
static std::string maybeStored(Program &P, const std::string &Callee) {
  if (P.percent(60))
    return Callee;
  std::string Name = P.name("hook");
  P.global("static __typeof__($1) *volatile $0 = $1;", {Name, Callee});
  return Name;
}

/// Runs \p Start while \p Meanwhile does, and returns the name of its result.
static std::string runThread(Program &P, const std::string &Start, const std::string &Argument,
                             const std::string &Meanwhile = "") {
  const std::string Thread = P.name("thread");
  P.line("unsigned long $0; void *$0_result;", {Thread});
  P.line("if (pthread_create(&$0, 0, $1, $2)) abort();", {Thread, maybeStored(P, Start), Argument});
  P.line(Meanwhile);
  P.line("if (pthread_join($0, &$0_result)) abort();", {Thread});
  return Thread + "_result";
}

static bool handIn(Program &P) {
  const Type &Record = anyRecordAtHand(P, &Type::isPlainData);
  const std::string Taker = P.name("take"), Block = allocationOf(Record);
  auto Define = [&](const char *Parameters, const char *Start) {
    P.define(fill("static NOINLINE void *$0($1)", {Taker, Parameters}), [&] {
      P.line(Start);
      useAndFree(P, Record, "block");
      P.line("return 0;");
    });
  };
  switch (P.below(4)) {
  case 0:
    Define("void *block", "u32 k = input;");
    runThread(P, Taker, Block);
    break;
  case 1:
    Define("u32 k, void *block, ...", "");
    P.line("$0(k, $1, k);", {maybeStored(P, Taker), Block});
    break;
  case 2:
    Define("u32 k, ...", "__builtin_va_list rest; __builtin_va_start(rest, k); "
                         "void *block = __builtin_va_arg(rest, void *); __builtin_va_end(rest);");
    P.line("$0(k, $1);", {maybeStored(P, Taker), Block});
    break;
  default:
    Define("void *block", "u32 k = input;");
    P.global("static NOINLINE void *pass_$0(void *block) { __attribute__((musttail)) return "
             "$0(block); }",
             {Taker});
    P.line("pass_$0($1);", {Taker, Block});
  }
  return true;
}

/// Returns an expression for a new block.
static std::string anyHandedOutBlock(Program &P, const Type &Record) {
  std::string Name = P.name("make");
  switch (P.below(4)) {
  case 0:
    P.global("static void *$0(void *unused) { return $1; }", {Name, allocationOf(Record)});
    return runThread(P, Name, "0");
  case 1:
    P.global("static NOINLINE void *$0(u32 k, ...) { return $1; }", {Name, allocationOf(Record)});
    return maybeStored(P, Name) + "(k, k)";
  case 2:
    P.global("static NOINLINE void *$0(u32 k) { return $1; }", {Name, allocationOf(Record)});
    P.global("static volatile size_t at_$0 = (size_t)$0;", {Name});
    return fill("((void *(*)(u32))at_$0)(k)", {Name});
  default:
    P.line("void *$0 = 0; if (posix_memalign(&$0, 64, sizeof($1))) abort();", {Name, Record});
    return Name;
  }
}

static bool handOut(Program &P) {
  const Type &Record = anyRecordAtHand(P, &Type::isPlainData);
  useAndFree(P, Record, anyHandedOutBlock(P, Record));
  return true;
}

/// The pointer that is called may, for all that an analysis knows, be that of a record.
static bool callThroughMixedTable(Program &P) {
  const Place Object = needRecord(P);
  const std::string Table = P.name("slots");
  P.global("static u32 $0_step(u32 k) { return k * 3; }", {Table});
  P.line("void *$0[2]; $0[input & 1] = (void *)$0_step, $0[~input & 1] = $1;",
         {Table, Object.address()});
  reveal(P, fill("((u32 (*)(u32))$0[input & 1])(k)", {Table}));
  declareReference(P, *Object.Ty, /*Writable=*/true,
                   fill("($0)$1[~input & 1]", {Object.pointer(), Table}));
  change(P, Variable(P.Open.Variables.back()));
  return true;
}

Writer addConcurrentFunction(Program &P, const std::string &Name) {
  const Type &Item = anyRecordAtHand(P, &Type::isSelfContained);
  const Type &Ty = arrayOf(P, Item, P.between(2, 5));
  const std::string Barrier = P.name("both");
  const std::string Head =
      fill("void $0(u32 k, $1, u32 from, u32 to)", {Name, declaration(Ty, "items")});
  if (Name == "kernel")
    P.Parameters += fill(";port=items=$0", {Ty.Length});
  P.share("extern long $0[8]; $1;", {Barrier, Head});
  P.global("long $0[8];", {Barrier});
  P.define("NOINLINE " + Head, [&] {
    P.Open.IsPure = true;
    P.block(
        "for (u32 at = from; at < to; at++)", [&] { workOn(P, {named(P, "items[at]", Item)}); },
        Ty.Length);
    // This makes it certain that the calls overlap in time.
    P.line("pthread_barrier_wait($0);", {Barrier});
  });
  return [=, &P, &Ty] {
    const Place All = newObject(P, Ty);
    const unsigned Middle = P.between(1, Ty.Length - 1);
    const std::string Upper = P.name("upper");
    P.global("static void *$0(void *all) { $1(input, ($2 *)all, $3, $4); return 0; }",
             {Upper, Name, *Ty.Element, Middle, Ty.Length});
    P.line("pthread_barrier_init($0, 0, 2);", {Barrier});
    runThread(P, Upper, All.Text, fill("$0(k, $1, 0, $2);", {Name, All, Middle}));
  };
}

StatementKinds threadStatements() {
  // A thread costs as much as many lines.
  static constexpr StatementKind Kinds[] = {
      {Feature::Handovers, 3, handIn, 30},
      {Feature::Handovers, 2, handOut, 30},
      {Feature::Handovers, 2, callThroughMixedTable},
      {Feature::Threads, 2,
       [](Program &P) {
         addConcurrentFunction(P, P.name("share"))();
         return true;
       },
       30},
  };
  return Kinds;
}

} // namespace rmstruct::structs
