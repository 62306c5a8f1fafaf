//===- Handovers.cpp - Blocks that cross a call which the pass cannot rewrite ===//
//
// The side that allocates never names the type, so only a search across the call
// can put the block into the report. Some programs also call through a table
// that holds a struct's address.
//
//===----------------------------------------------------------------------===//

#include "fuzz/structs/families/Writers.h"

namespace rmstruct::families {

static std::string allocation(const Type &Record) { return fill("malloc(sizeof($0))", {Record}); }

static void useAndFree(Draft &D, const Type &Record, const std::string &Block) {
  const std::string Name = D.name("record");
  const Place Object = pointee(Name, Record);
  D.line("$0 *$1 = $2;", {Record, Name, Block});
  setAll(D, Object);
  stir(D, {Object});
  noteAll(D, Object);
  D.line("free($0);", {Name});
}

/// \p Function, perhaps by way of a global.
static std::string maybeStored(Draft &D, const std::string &Function) {
  if (D.percent(60))
    return Function;
  const std::string Name = D.name("hook");
  D.global("static __typeof__($1) *volatile $0 = $1;", {Name, Function});
  return Name;
}

/// Runs \p Start to its end, and returns the name of its result.
static std::string runThread(Draft &D, const std::string &Start, const std::string &Argument) {
  const std::string Thread = D.name("thread"), Result = D.name("result");
  D.line("unsigned long $0; void *$1;", {Thread, Result});
  D.line("if (pthread_create(&$0, 0, $1, $2) || pthread_join($0, &$3)) abort();",
         {Thread, maybeStored(D, Start), Argument, Result});
  return Result;
}

static void passIn(Draft &D, const Type &Record) {
  const std::string Taker = D.name("take"), Block = allocation(Record);
  auto Define = [&](const char *Parameters, const char *Start) {
    D.define(fill("static NOINLINE void *$0($1)", {Taker, Parameters}), [&] {
      D.line(Start);
      useAndFree(D, Record, "block");
      D.line("return 0;");
    });
  };
  switch (D.below(4)) {
  case 0:
    Define("void *block", "u32 k = input;");
    runThread(D, Taker, Block);
    return;
  case 1:
    Define("u32 k, void *block, ...", "note(k);");
    return D.line("$0(k, $1, k);", {maybeStored(D, Taker), Block});
  case 2:
    Define("u32 k, ...", "__builtin_va_list rest; __builtin_va_start(rest, k); "
                         "void *block = __builtin_va_arg(rest, void *); __builtin_va_end(rest);");
    return D.line("$0(k, $1);", {maybeStored(D, Taker), Block});
  default:
    Define("void *block", "u32 k = input;");
    D.global("static NOINLINE void *pass_$0(void *block) "
             "{ __attribute__((musttail)) return $0(block); }",
             {Taker});
    return D.line("pass_$0($1);", {Taker, Block});
  }
}

/// Returns an expression for a new block.
static std::string passOut(Draft &D, const Type &Record) {
  const std::string Name = D.name("make");
  switch (D.below(4)) {
  case 0:
    D.global("static void *$0(void *unused) { return $1; }", {Name, allocation(Record)});
    return runThread(D, Name, "0");
  case 1:
    D.global("static NOINLINE void *$0(u32 k, ...) { return $1; }", {Name, allocation(Record)});
    return maybeStored(D, Name) + "(k, k)";
  case 2:
    D.global("static NOINLINE void *$0(u32 k) { return $1; }", {Name, allocation(Record)});
    D.global("static volatile __UINTPTR_TYPE__ at_$0 = (__UINTPTR_TYPE__)$0;", {Name});
    return fill("((void *(*)(u32))at_$0)(k)", {Name});
  default:
    D.line("void *$0 = 0;", {Name});
    D.line("if (posix_memalign(&$0, 64, sizeof($1))) abort();", {Name, Record});
    return Name;
  }
}

/// The pointer that is called may, for all that an analysis knows, be that of \p Object.
static void callThroughMixedTable(Draft &D, const Place &Object) {
  const std::string Function = D.name("step"), Table = D.name("slots"), Data = D.name("data");
  D.global("static u32 $0(u32 k) { return k * 3; }", {Function});
  D.line("void *$0[2];", {Table});
  D.line("$0[k & 1] = (void *)$1, $0[~k & 1] = $2;", {Table, Function, Object.address()});
  D.line("note(((u32 (*)(u32))$0[input & 1])(k));", {Table});
  D.line("$0 *$1 = $2[~input & 1];", {*Object.Ty, Data, Table});
  stir(D, {pointee(Data, *Object.Ty)});
}

void writeHandovers(Draft &D) {
  const Type &Record = anyRecord(D);
  defineMain(D, [&] {
    if (D.percent(60))
      passIn(D, Record);
    else
      useAndFree(D, Record, passOut(D, Record));
    if (D.percent(50))
      callThroughMixedTable(D, anyObject(D, Record));
  });
}

} // namespace rmstruct::families
