//===- CLibrary.cpp - Records that the C library reads, writes and calls back with ===//

#include "fuzz/structs/Statements.h"

namespace rmstruct::structs {
namespace {

/// Records with distinct keys, so that every way to sort them has one result.
struct KeyedRows {
  const Type *Row;
  Field Key;
  unsigned Length;
};

} // namespace

static KeyedRows anyKeyedRows(Program &P, unsigned Alignment = 0) {
  Members Fields = anyMembers(P);
  const Field Key =
      insertAnywhere(P, Fields, {.Ty = &integer(P, P.pick({1, 2, 4, 8})), .Alignment = Alignment});
  return {&record(P, Fields), Key, unsigned(P.between(3, 9))};
}

static void setKeys(Program &P, const KeyedRows &T, const Place &Rows) {
  P.line("FOR(i, $0) $1 = (i * $2 + k) % 23;",
         {T.Length, memberOf(elementOf(Rows, "i"), T.Key), P.between(5, 17)});
}

/// \p Look sees the rows `x` and `y`. What it leaves behind must not depend on which pairs the
/// library compares.
static std::string defineComparison(Program &P, const KeyedRows &T, const std::string &Sign = "1",
                                    const std::string &Look = "", const char *Context = "") {
  std::string Name = P.name("compare");
  P.define(fill("static int $0(const void *a, const void *b$1)", {Name, Context}), [&] {
    P.line("const $0 *x = (const $0 *)a, *y = (const $0 *)b;", {*T.Row});
    P.line(Look);
    P.line("return $0 * ((x->$1 > y->$1) - (x->$1 < y->$1));", {Sign, T.Key.Name});
  });
  return Name;
}

static void search(Program &P, const KeyedRows &T, const Place &Rows, const std::string &Comparison,
                   bool IsSorted) {
  const Variable Sought = declareLocal(P, *T.Row);
  const std::string Hit = P.name("hit");
  P.line("$0 = $1;", {memberOf(Sought, T.Key),
                      P.percent(80) ? memberOf(placeOf(P, spanOf(Rows)), T.Key).Text : "k % 23"});
  P.line(IsSorted
             ? "$0 *$1 = ($0 *)bsearch(&$2, $3, $4, sizeof($0), $5);"
             : "size_t $1_count = $4; $0 *$1 = ($0 *)lfind(&$2, $3, &$1_count, sizeof($0), $5);",
         {*T.Row, Hit, Sought, Rows, T.Length, Comparison});
  P.block(fill("if ($0)", {Hit}), [&] {
    reveal(P, fill("$0 - $1", {Hit, Rows}));
    workOn(P, {pointee(P, Hit, *T.Row)});
  });
}

/// The comparison looks at the owner of the array, at its bounds, or at the alignment of a row.
static bool sortAndLook(Program &P) {
  const KeyedRows T = anyKeyedRows(P, P.uses(Feature::OverAligned, 90) ? 16U << P.below(4) : 0);
  Members Fields = {{&anyNumberType(P)}};
  const Field Items = insertAnywhere(P, Fields, {&arrayOf(P, *T.Row, T.Length)});
  const Field Order = insertAnywhere(P, Fields, {&scalar(P, "i32")});
  const Type &Holder = record(P, Fields);
  const std::string Seen = P.name("seen"), Latest = P.name("latest");
  P.global("static u32 $0; static const $1 *$2;", {Seen, *T.Row, Latest});
  const bool HasContext = P.percent(20);
  const Place Object =
      HasContext ? newObject(P, Holder) : Place(declareGlobal(P, Holder, P.pick({"", "static "})));
  const Place Rows = memberOf(Object, Items);
  const Place Inside =
      HasContext ? Place(pointee(P, fill("(($0 *)context)", {Holder}), Holder)) : Object;
  setKeys(P, T, Rows);
  P.line("$0 = k & 2 ? -1 : 1;", {memberOf(Object, Order)});
  std::string Look =
      T.Key.Alignment ? fill("$0 |= (size_t)a % __alignof__($1) != 0; ", {Seen, *T.Row}) : "";
  if (!T.Key.Alignment || P.percent(25))
    Look +=
        P.anyText({"if (x >= $0 && x < $0 + $1) $3 = x;", "if (y >= $0 && y < $0 + $1) $2 |= 2;",
                   "if (x - $0 < $1) $2 |= 4;", "if (x != $0 + $1) $3 = y;"},
                  {memberOf(Inside, Items), T.Length, Seen, Latest});
  const std::string Comparison =
      defineComparison(P, T, P.percent(70) ? memberOf(Inside, Order).Text : "1", Look,
                       HasContext ? ", void *context" : "");
  P.line(HasContext ? "qsort_r($0, $1, sizeof *$0, $2, $3);" : "qsort($0, $1, sizeof *$0, $2);",
         {Rows, hidden(P, T.Length), Comparison, Object.address()});
  P.line("note($0), note($1 != 0), $1 = 0;", {Seen, Latest});
  if (P.percent(30))
    search(P, T, Rows, defineComparison(P, T), /*IsSorted=*/false);
  return true;
}

static bool sortByKey(Program &P) {
  const KeyedRows T = anyKeyedRows(P);
  const Place Rows = newObject(P, arrayOf(P, *T.Row, T.Length));
  setKeys(P, T, Rows);
  const std::string Comparison = defineComparison(P, T, P.pick({"1", "-1"}));
  const unsigned Skipped = P.percent(30);
  P.line("qsort($0 + $1, $2, sizeof *$0, $3);",
         {Rows, Skipped, hidden(P, T.Length - Skipped), Comparison});
  if (P.percent(60))
    search(P, T, Rows, Comparison, /*IsSorted=*/Skipped == 0);
  return true;
}

/// Elements that compare equal are identical, so any qsort gives the same result.
static bool sortByBytes(Program &P) {
  const Variable Items = needSpan(P, anyRecordAtHand(P, &Type::isDense));
  const std::string Order = P.name("order");
  P.global("static int $0(const void *a, const void *b) { return memcmp(a, b, $1); }",
           {Order, Items.Ty->DenseSize});
  P.line("qsort($0, $1, sizeof *$0, $2);", {Items, Items.Length, Order});
  return true;
}

static bool copyThroughFile(Program &P) {
  const Type &Row = anyRecordAtHand(P, &Type::isPlainData);
  const Variable From = needSpan(P, Row, /*Writable=*/false), To = needSpan(P, Row);
  P.block("", [&] {
    P.line("void *file = tmpfile(); if (!file) abort();");
    P.anyLine({"note(fwrite($0, sizeof *$0, $1, file));",
               "note(!fwrite($0, 1, $1 * sizeof *$0, file));",
               "FOR(i, $1) fwrite(&$0[i], sizeof *$0, 1, file);"},
              {From, From.Length});
    // A read that comes short leaves the other records as they were.
    P.line("fseek(file, $0 % $1 * sizeof *$2, 0);", {P.below(3), From.Length, From});
    P.anyLine({"note(fread($0, sizeof *$0, $1, file));",
               "note(fread($0 + 1, sizeof *$0, $1 - 1, file));",
               "note(fread(&$0[k % $1], sizeof *$0, 1, file));"},
              {To, To.Length});
    P.line("fclose(file);");
  });
  return true;
}

static bool compareArrays(Program &P) {
  const Type &Row = anyRecordAtHand(P, &Type::isDense);
  const Variable A = needSpan(P, Row), B = needSpan(P, Row, /*Writable=*/false);
  const std::string Count = fill("MIN($0, $1)", {A.Length, B.Length});
  P.line("FOR(i, $2 - k % 2) $0[i] = $1[i];", {A, B, Count});
  P.anyLine({"note(memcmp($0, $1, $2 * sizeof *$0) > 0);",
             "FOR(i, $2) note(!memcmp(&$0[i], &$1[i], sizeof *$0));",
             "note(memcmp($0, $1, k % ($2 * sizeof *$0)) < 0);",
             "note(!memchr($0, k & 63, $2 * sizeof *$0));"},
            {A, B, Count});
  return true;
}

static bool compareRecords(Program &P) {
  const Place Left = needRecord(P, &Type::isDense);
  reveal(P, fill("memcmp($0, $1, sizeof($2)) $3 0",
                 {Left.address(), needPlace(P, *Left.Ty, {.Addressable = true}).address(), *Left.Ty,
                  P.pick({"==", "<"})}));
  return true;
}

/// The library fixes the layout and the ABI of these.
static bool useStructOfLibrary(Program &P) {
  const std::string Name = P.name("q");
  if (P.percent(60))
    P.line("quotient $0 = lldiv((u32)$1, 1 + (u8)$2); u64 $0_sum = $0.quot * 256 + $0.rem;",
           {Name, anyInteger(P), anyInteger(P)});
  else
    P.line("struct { int part[9]; long offset; const char *zone; } $0; long $0_time = (u32)$1; "
           "gmtime_r(&$0_time, &$0); "
           "$0.part[1]++; u64 $0_sum = timegm(&$0) + $0.part[k % 8];",
           {Name, anyInteger(P)});
  reveal(P, Name + "_sum");
  return true;
}

static bool checkOverflow(Program &P) {
  const std::optional<Place> Target =
      findPlace(P, target([](const Type &Ty) { return Ty.isWord() && Ty.Name != "char"; }));
  if (Target)
    reveal(P, fill("__builtin_$0_overflow(($1)$2, ($1)$3, $4)",
                   {P.pick({"add", "sub", "mul"}), *Target->Ty, anyInteger(P), anyInteger(P),
                    Target->address()}));
  return Target.has_value();
}

static bool accessAtomically(Program &P) {
  const auto Target =
      findPlace(P, target([](const Type &Ty) { return Ty.isWord() || Ty.Kind == Type::Pointer; }));
  if (!Target)
    return false;
  const Fillers Operands = {Target->address(), declareLocal(P, *Target->Ty), *Target->Ty};
  if (Target->Ty->isWord() && P.percent(40))
    P.line("$1 = __atomic_fetch_add($0, $1, __ATOMIC_RELAXED);", Operands);
  else
    P.anyLine({"$1 = __atomic_load_n($0, __ATOMIC_ACQUIRE);",
               "__atomic_store_n($0, $1, __ATOMIC_RELEASE);",
               "$1 = __atomic_exchange_n($0, $1, __ATOMIC_SEQ_CST);",
               "note(__atomic_compare_exchange_n($0, &$1, ($2)0, 0, __ATOMIC_SEQ_CST, "
               "__ATOMIC_SEQ_CST));"},
              Operands);
  return true;
}

/// The read stores some records, and throws at the end of its input.
static void readUntilThrow(Program &P) {
  P.include("sstream");
  const Type &Row =
      anyRecordAtHand(P, [](const Type &Ty) { return Ty.isDense() && Ty.TakesAnyBytes; });
  const Variable Rows = needSpan(P, Row);
  P.block("", [&] {
    P.line("std::istringstream text(std::string($0, char(k | 1)));",
           {P.between(1, 4 * Row.DenseSize)});
    P.line("text.exceptions(std::ios::failbit);");
    P.line("try { text.read((char *)$0, $1 * sizeof *$0); } catch (...) { note(1); }",
           {Rows, Rows.Length});
  });
}

/// A signal handler changes the neighbours of the member that the call writes.
static void sleepUntilSignal(Program &P) {
  const Type &Time = record(P, {{&integer(P, 8)}, {&integer(P, 8)}});
  Members Fields = anyMembers(P);
  const Field Left = insertAnywhere(P, Fields, {&Time});
  const Field Fired = insertAnywhere(P, Fields, {.Ty = &scalar(P, "i32"), .Volatile = true});
  const Variable Timer = declareGlobal(P, record(P, Fields));
  P.global("static void on_alarm_$0(int number) { $1 = -number; }",
           {Timer, memberOf(Timer, Fired)});
  P.line("$1 = 0, signal(14, on_alarm_$0), ualarm(3000, 3000);", {Timer, memberOf(Timer, Fired)});
  P.line("nanosleep(&($0){5, 0}, &$1), ualarm(0, 0);", {Time, memberOf(Timer, Left)});
  setAll(P, memberOf(Timer, Left));
  observe(P, Timer);
}

/// A signal would miss a thread other than the first, so this stands in the entry function alone.
static bool interruptCall(Program &P) {
  if (P.isCxx())
    readUntilThrow(P);
  else if (P.Open.IsEntry)
    sleepUntilSignal(P);
  return P.isCxx() || P.Open.IsEntry;
}

StatementKinds libraryStatements() {
  static constexpr StatementKind Kinds[] = {
      {Feature::LibraryCalls, 2, useStructOfLibrary},
      {Feature::LibraryCalls, 1, checkOverflow},
      {Feature::Arithmetic, 1, checkOverflow},
      {Feature::Atomics, 3, accessAtomically},
      {Feature::Escapes, 2, compareRecords},
      {Feature::Escapes, 2, sortByBytes},
      {Feature::SortCallbacks, 4, sortAndLook, 20},
      {Feature::WholeRecords, 3, sortByKey, 20},
      {Feature::WholeRecords, 3, copyThroughFile, 50},
      {Feature::WholeRecords, 2, compareArrays},
      {Feature::InterruptedCalls, 3, interruptCall, 200},
  };
  return Kinds;
}

} // namespace rmstruct::structs
