//===- CLibrary.cpp - Records that the C library reads, writes and calls back with ===//

#include "fuzz/structs/families/Writers.h"

namespace rmstruct::families {
namespace {

/// Records with distinct keys, so that every way to sort them has one result.
struct Table {
  const Type *Row;
  Member Key;
  unsigned Length;
};

} // namespace

static Table anyTable(Draft &D, unsigned Alignment = 0) {
  Members Fields = anyMembers(D, 0);
  const Member Key =
      insertAnywhere(D, Fields, {.Ty = &integer(D, D.pick({1, 2, 4, 8})), .Alignment = Alignment});
  return {&record(D, Fields), Key, unsigned(D.between(3, 9))};
}

static void setKeys(Draft &D, const Table &T, const Place &Rows) {
  D.line("FOR(i, $0) $1 = (i * $2 + k) % 23;",
         {T.Length, Rows.element("i").member(T.Key), D.between(5, 17)});
}

/// \p Body sees the rows `x` and `y`. What it leaves behind must not depend on which pairs the
/// library compares.
static std::string defineComparison(
    Draft &D, const Table &T, const std::string &Sign = "1", const Writer &Body = [] {},
    const char *Context = "") {
  const std::string Name = D.name("compare");
  D.define(fill("static int $0(const void *a, const void *b$1)", {Name, Context}), [&] {
    D.line("const $0 *x = a, *y = b;", {*T.Row});
    Body();
    D.line("return $0 * ((x->$1 > y->$1) - (x->$1 < y->$1));", {Sign, T.Key.Name});
  });
  return Name;
}

static void search(Draft &D, const Table &T, const Place &Rows, const std::string &Comparison,
                   bool IsSorted) {
  const Place Wanted = newLocal(D, *T.Row);
  const std::string Hit = D.name("hit");
  D.line("$0 = $1;",
         {Wanted.member(T.Key),
          D.percent(80) ? Rows.element(anyIndex(D, T.Length)).member(T.Key).Text : "k % 23"});
  D.line(IsSorted ? "$0 *$1 = bsearch(&$2, $3, $4, sizeof($0), $5);"
                  : "$0 *$1 = lfind(&$2, $3, &(size_t){$4}, sizeof($0), $5);",
         {*T.Row, Hit, Wanted, Rows, T.Length, Comparison});
  D.block("if (" + Hit + ")", [&] {
    D.line("note($0 - $1);", {Hit, Rows});
    stir(D, {pointee(Hit, *T.Row)});
  });
}

void writeCallbacks(Draft &D) {
  const Table T = anyTable(D, D.percent(45) ? 16U << D.below(4) : 0);
  Members Fields = {{&anyNumber(D)}};
  const Member Items = insertAnywhere(D, Fields, {&arrayOf(D, *T.Row, T.Length)});
  const Member Order = insertAnywhere(D, Fields, {&number(D, {Type::Integer, "i32", 4})});
  const Type &Holder = record(D, Fields);
  D.global("static u32 seen; static const $0 *latest;", {*T.Row});
  defineMain(D, [&] {
    const bool HasContext = D.percent(20);
    const Place Object =
        HasContext ? anyObject(D, Holder)
                   : D.Printed.emplace_back(newGlobal(D, Holder, D.pick({"", "static "})));
    const Place Rows = Object.member(Items);
    const Place Inside = HasContext ? pointee("holder", Holder) : Object;
    setKeys(D, T, Rows);
    D.line("$0 = k & 2 ? -1 : 1;", {Object.member(Order)});
    auto Look = [&] {
      if (HasContext)
        D.line("$0 *holder = context;", {Holder});
      if (T.Key.Alignment)
        D.line("seen |= (size_t)a % _Alignof($0) != 0;", {*T.Row});
      if (!T.Key.Alignment || D.percent(25))
        D.anyLine({"if (x >= $0 && x < $0 + $1) latest = x;",
                   "if (y >= $0 && y < $0 + $1) seen |= 2;", "if (x - $0 < $1) seen |= 4;",
                   "if (x != $0 + $1) latest = y;"},
                  {Inside.member(Items), T.Length});
    };
    const std::string Sign = D.percent(70) ? Inside.member(Order).Text : "1";
    const std::string Comparison =
        defineComparison(D, T, Sign, Look, HasContext ? ", void *context" : "");
    D.line(HasContext ? "qsort_r($0, $1, sizeof *$0, $2, $3);" : "qsort($0, $1, sizeof *$0, $2);",
           {Rows, hidden(D, std::to_string(T.Length)), Comparison, Object.address()});
    D.line("note(seen), note(latest != 0);");
    if (D.percent(30))
      search(D, T, Rows, defineComparison(D, T), /*IsSorted=*/false);
  });
}

static void copyThroughFile(Draft &D, const Table &T, const Place &From, const Place &To) {
  const unsigned Skipped = D.below(T.Length);
  D.block("", [&] {
    D.line("void *file = tmpfile();");
    D.line("if (!file) abort();");
    D.anyLine({"note(fwrite($0, sizeof *$0, $1, file));",
               "note(fwrite($0, 1, $1 * sizeof *$0, file));",
               "FOR(i, $1) fwrite(&$0[i], sizeof *$0, 1, file);"},
              {From, T.Length});
    // A read that comes short leaves the other records as they were.
    D.line("fseek(file, $0 * sizeof *$1, 0);", {Skipped, From});
    D.anyLine({"note(fread($0, sizeof *$0, $1, file));",
               "note(fread($0 + $2, sizeof *$0, $1 - $2, file));",
               "note(fread(&$0[k % $1], sizeof *$0, 1, file));"},
              {To, T.Length, Skipped});
    D.line("fclose(file);");
  });
}

void writeWholeRecords(Draft &D) {
  D.Types.Dense = D.percent(50);
  const Table T = anyTable(D);
  const Type &Array = arrayOf(D, *T.Row, T.Length);
  defineMain(D, [&] {
    const Place Rows = anyObject(D, Array), Others = anyObject(D, Array);
    const unsigned Steps = D.between(1, 7);
    if (Steps & 1) {
      setKeys(D, T, Rows);
      const std::string Comparison = defineComparison(D, T, D.pick({"1", "-1"}));
      const unsigned Skipped = D.percent(30);
      D.line("qsort($0 + $1, $2, sizeof *$0, $3);",
             {Rows, Skipped, hidden(D, std::to_string(T.Length - Skipped)), Comparison});
      if (D.percent(60))
        search(D, T, Rows, Comparison, /*IsSorted=*/Skipped == 0);
    }
    if (Steps & 2)
      copyThroughFile(D, T, Rows, Others);
    if (!(Steps & 4))
      return;
    D.line("FOR(i, $2) $0[i] = $1[i];", {Others, Rows, D.between(1, T.Length)});
    stir(D, {Rows, Others});
    if (D.Types.Dense)
      D.anyLine({"note(memcmp($0, $1, $2 * sizeof *$0) > 0);",
                 "FOR(i, $2) note(!memcmp(&$0[i], &$1[i], sizeof *$0));",
                 "note(memcmp($0, $1, k % ($2 * sizeof *$0)) < 0);",
                 "note(!memchr($0, k & 63, $2 * sizeof *$0));"},
                {Rows, Others, T.Length});
    else
      copyThroughFile(D, T, Others, Rows);
  });
}

/// The read stores some records, and throws at the end of its input.
static void readUntilThrow(Draft &D) {
  // The header declares the C library in its own way, so no statement here may call that.
  D.Types = {.Dense = true};
  D.global("#include <sstream>");
  const Type &Row = anyRecord(D, 0);
  const unsigned Length = D.between(2, 5);
  defineMain(D, [&] {
    const Place Rows = anyObject(D, arrayOf(D, Row, Length));
    D.line("std::istringstream in(std::string($0, char(k | 1)));",
           {D.between(1, (Length + 1) * Row.Size)});
    D.line("in.exceptions(std::ios::failbit);");
    D.line("try { in.read((char *)$0, $1 * sizeof *$0); } catch (...) { note(1); }",
           {Rows, Length});
    stir(D, {Rows});
  });
}

/// A signal handler changes the neighbours of the member that the call writes.
static void sleepUntilSignal(Draft &D) {
  const Type &Time = record(D, {{&integer(D, 8)}, {&integer(D, 8)}});
  const Type &Flag = number(D, {Type::Integer, "volatile int", 4});
  Members Fields = anyMembers(D, 0);
  const Member Left = insertAnywhere(D, Fields, {&Time}),
               Fired = insertAnywhere(D, Fields, {&Flag});
  const Place Timer = {"timer", &record(D, Fields)};
  D.global("static $0 timer;", {*Timer.Ty});
  D.global("static void on_alarm(int number) { $0 = -number; }", {Timer.member(Fired)});
  defineMain(D, [&] {
    setAll(D, Timer);
    D.line("$0 = 0, signal(14, on_alarm), ualarm(3000, 3000);", {Timer.member(Fired)});
    D.line("nanosleep(&($0){5, 0}, &$1), ualarm(0, 0);", {Time, Timer.member(Left)});
    setAll(D, Timer.member(Left));
    D.Printed.push_back(Timer);
  });
}

void writeInterruptedCall(Draft &D) { D.isCxx() ? readUntilThrow(D) : sleepUntilSignal(D); }

/// Clang names no member when it takes the address of a global's first.
void writeLeadingString(Draft &D) {
  const unsigned Length = D.between(6, 12);
  const Type &Text = arrayOf(D, number(D, {Type::Integer, "char", 1}), Length);
  const Type *Ty = &Text;
  std::string Path, Initialiser = '"' + std::string("stages").substr(0, D.between(1, 3)) + '"';
  for (int Levels = D.pick({1, 1, 2}); Levels > 0; --Levels) {
    Members Fields = anyMembers(D, 0);
    Fields.front() = {Ty};
    Ty = &record(D, Fields);
    Path.insert(0, "." + Ty->Fields.front().Name);
    Initialiser = fill("{$0, 1}", {Initialiser});
  }
  const bool IsArray = D.percent(30);
  const Place Job = {"job", IsArray ? &arrayOf(D, *Ty, 2) : Ty};
  D.global(IsArray ? "$0$1 = {$2, $2};" : "$0$1 = $2;",
           {D.pick({"", "static "}), declaration(*Job.Ty, "job"), Initialiser});
  defineMain(D, [&] {
    D.Printed.push_back(Job);
    const Place One = IsArray ? Job.element(D.pick({"0", "k & 1"})) : Job;
    Scope Rest = One.members();
    Rest.erase(Rest.begin());
    for (int Left = D.between(2, 4); Left > 0; --Left) {
      D.anyLine(
          {"puts($0);", "note(strlen($0));", R"(printf("%s|%.2s\n", $0, $0 + 1);)",
           R"(strcpy($0, k & 1 ? "ab" : "wxyz");)", R"(if (strlen($0) + 2 < $1) strcat($0, "+");)",
           R"(note(strcmp($0, "st") > 0);)", R"(snprintf($0, $1, "%u", k * 977);)",
           "note(strchr($0, 0) - $0);",
           // For a moment it has no terminator.
           R"(strncpy($0, "a long name of a job", $1); printf("%.$1s\n", $0); $0[$1 - 1] = 0;)"},
          {One.Text + Path, Length});
      stir(D, Rest, D.below(2));
    }
  });
}

} // namespace rmstruct::families
