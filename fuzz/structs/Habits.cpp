//===- Habits.cpp - What a kernel or an export may do with its one caller -===//
//
// Each is valid C or C++, and most are something that a wrapper which copies its ports in and out
// could get wrong.
//
//===----------------------------------------------------------------------===//

#include "fuzz/structs/Functions.h"

#include <algorithm>

namespace rmstruct::structs {

/// Defines a function beside the kernel for the bench to call, and returns that call.
static std::string defineForBench(Program &P, const char *Prefix, const Writer &Body) {
  const std::string Name = P.name(Prefix);
  P.share("void $0(u32 k);", {Name});
  P.define(fill("$0void $1(u32 k)", {P.pick({"", "NOINLINE "}), Name}), Body);
  return Name + "(k);";
}

/// A port that holds a pointer into itself, into another port, or to other memory.
static Parameter holdPointer(Program &P, const Function &F) {
  const Type &Item = P.percent(50) ? anyRecord(P) : anyNumberType(P);
  Members Fields = {{&anyNumberType(P)}};
  const Field Buffer = insertAnywhere(P, Fields, {&arrayOf(P, Item, P.between(2, 4))});
  const Type &Cursor = record(P, Fields, declaration(Item, "*at;"));
  const std::string Name = P.name("cursor");
  return {.Declaration = declaration(Cursor, "*" + Name),
          .Work =
              [=, &P, &Item, &Cursor] {
                setAll(P, pointee(P, Name + "->at", Item));
                const Variable Items = spanOf(memberOf(pointee(P, Name, Cursor), Buffer));
                forEachElement(P, Items, [&](const Place &At) { observe(P, At); });
              },
          .Argument =
              [=, &P, &F, &Item, &Cursor](Call &Made) {
                const Place Whole = declareMembers(P, Cursor);
                const Place Target = P.percent(60)   ? placeOf(P, spanOf(memberOf(Whole, Buffer)))
                                     : P.percent(60) ? needPlace(P, Item, target(isAnyType))
                                                     : objectToPass(P, F, Made, Item);
                P.line("$0.at = $1;", {Whole, Target.address()});
                return Whole.address();
              }};
}

/// The caller looks at a port from a callback, a function of its own, or an exit handler.
static Parameter watchPort(Program &P, const Function &) {
  enum : uint8_t { Callback, Direct, AtExit };
  const unsigned How = P.pick({Callback, Direct, AtExit});
  const std::string Name = P.name("watch");
  P.share("void $0(void);", {Name});
  auto Argument = [=, &P](Call &Made) {
    const Type &Ty = Made.Objects.empty() ? anyRecord(P) : *P.pick(Made.Objects).Ty;
    const auto Passed = std::ranges::find(Made.Objects, &Ty, &Place::Ty);
    const Place Seen = Passed == Made.Objects.end() ? newObject(P, Ty) : *Passed;
    P.global("static const void *$0ed;", {Name});
    P.define(fill("void $0(void)", {Name}), [&] {
      const Variable Whole = pointee(P, "seen", Ty);
      P.line("u32 k = input; $0 = ($1)$2ed; if (!seen) return;",
             {Whole.pointer("seen"), Whole.pointer(), Name});
      noteAll(P, Whole);
      P.line("show(\"notes\");");
    });
    P.line(How == AtExit ? "$0ed = $1, atexit($0);" : "$0ed = $1;", {Name, Seen.address()});
    Made.Finally.emplace_back([&P, Name] { P.line("$0ed = 0;", {Name}); });
    return How == Callback ? Name : "";
  };
  return {.Declaration = How == Callback ? "void (*progress)(void)" : "",
          .Work =
              [=, &P] {
                P.line(How == Callback ? "progress();"
                       : How == Direct ? Name + "();"
                                       : "if (k % 3) exit(0);");
                writeStatement(P);
              },
          .Argument = Argument};
}

/// The callee copies a run-time number of elements as bytes, and the caller compares them as bytes.
static Parameter copyBlock(Program &P, const Function &F) {
  const Type &Item =
      P.uses(Feature::NarrowIntegers, 40) ? anyNumberType(P) : anyRecord(P, &Type::HasPlainBytes);
  const unsigned Length = P.between(1, 3), Skipped = P.below(3);
  const std::string To = P.name("to"), From = P.name("from");
  stateExtent(P, F, To, Length + Skipped);
  stateExtent(P, F, From, Length);
  auto Argument = [=, &P, &Item](Call &Made) {
    for (const Variable &Each :
         {span(P, To, Item, Length + Skipped), span(P, From, Item, Length)}) {
      P.line("$0 $1[$2]; memset($1, $3, sizeof $1);", {Item, Each, Each.Count, P.between(1, 255)});
      // What the callee never reads may keep a pattern that is no value of its type.
      if (Each.Text == From || P.percent(60))
        setAll(P, Each);
    }
    Made.Finally.emplace_back([=, &P] {
      P.line("note(!memcmp($0 + $1, $2, sizeof $2));", {To, Skipped, From});
      if (Item.DenseSize)
        P.line("note(*(u8 *)$0);", {To});
    });
    return To + ", " + From;
  };
  return {.Declaration = fill("$0 *$1, const $0 *$2", {Item, To, From}),
          .Work =
              [=, &P] {
                P.line("memcpy($0 + $1, $2, $3 * sizeof *$0);",
                       {To, hidden(P, Skipped), From, hidden(P, Length)});
              },
          .Argument = Argument};
}

/// Only the constant length of a copy, or a sum in a subscript, tells how long the port is.
static Parameter copyBurst(Program &P, const Function &F) {
  const Type &Item = P.percent(50) ? integer(P, 4) : anyRecord(P, &Type::HasPlainBytes);
  const Type &Line = arrayOf(P, Item, P.between(2, 6));
  const std::string Name = P.name("bus");
  P.IsDesign |= F.IsKernel;
  auto Work = [=, &P, &Line] {
    const Variable Copy = named(P, P.name("line"), Line);
    P.anyLine({"$0; memcpy($1, $2, sizeof $1);", "$0; memcpy($1, $2, sizeof $1);",
               "$0; $1[0] = *$2; for (int i = 0; i < $3 - 1; i++) $1[i + 1] = *($2 + i + 1);"},
              {declaration(Line, Copy.Text), Copy, Name, Line.Length});
    workOn(P, {Copy});
    P.percent(70) ? P.line("memcpy($0, $1, sizeof $1);", {Name, Copy}) : observe(P, Copy);
  };
  return {.Declaration = declaration(Item, "*" + Name), .Work = Work, .Argument = [&](Call &Made) {
            return objectToPass(P, F, Made, Line).Text;
          }};
}

/// A variable that the caller sets or reads, by its name or through a function.
static Parameter shareVariable(Program &P, const Function &) {
  const Type &One = P.percent(70) ? anyRecord(P) : anyNumberType(P);
  const Type &Ty = P.percent(25) ? arrayOf(P, One, 3) : One;
  const bool IsVisible = P.percent(40), IsCallers = IsVisible && P.percent(30),
             IsSet = P.percent(70);
  Variable Shared = named(P, P.name("shared"), Ty);
  Shared.Root = Shared.Text;
  Shared.Lifetime = WholeRun;
  Shared.IsShared = IsVisible;
  const std::string Definition = declaration(Ty, Shared.Text) + ";";
  if (IsVisible)
    P.share("extern " + Definition);
  if (!IsCallers)
    P.global((IsVisible ? "" : "static ") + Definition);
  P.Globals.push_back(Shared);
  const std::string Set =
      IsVisible || !IsSet ? "" : defineForBench(P, "set", [&] { setAll(P, Shared); });
  const std::string Get =
      IsVisible || P.percent(50) ? "" : defineForBench(P, "get", [&] { noteAll(P, Shared); });
  return {.Work =
              [=, &P] {
                if (!IsSet || P.percent(40))
                  change(P, Shared);
                observe(P, Shared);
              },
          .Argument =
              [=, &P](Call &Made) {
                if (IsCallers)
                  P.global(Definition);
                IsVisible &&IsSet ? setAll(P, Shared) : P.line(Set);
                Made.Finally.emplace_back([=, &P] { P.line(Get); });
                return "";
              }};
}

/// A static whose value depends on what has run before its initialiser.
static Parameter initialiseLate(Program &P, const Function &) {
  const std::string Origin = P.name("origin"), Load = P.name("load");
  P.helper(fill("u64 $0(u64 given)", {Origin}), [&] {
    P.anyLine({"static u64 seen = $0; return seen += given;",
               "static u64 seen = given; return seen;", "return given * $0;"},
              {P.between(2, 9)});
  });
  const std::string Disturb =
      defineForBench(P, "disturb", [&] { P.line("note($0(k));", {Origin}); });
  const bool IsLocal = P.percent(60);
  const Type &Ty = P.percent(35) ? anyRecord(P) : scalar(P, "u64");
  const Variable Late =
      named(P, IsLocal ? P.pick({"seen", "first"}) : P.name("first"), Ty, /*Writable=*/false);
  const std::string Definition =
      fill("static $0$1 $2 = $3($4(10) % 99);",
           {P.pick({"", "const "}), Ty, Late,
            Ty.isRecord() ? addPureFunction(P, Ty, "static ") : "", Origin});
  // The caller's code may run before the next initialiser of this file.
  const bool CallsOut = !IsLocal && P.percent(60);
  if (CallsOut) {
    P.share("bool $0();", {Load});
    P.global("bool $0ed = $0();", {Load});
  }
  if (!IsLocal)
    P.global(Definition);
  return {.Work =
              [=, &P] {
                if (IsLocal)
                  P.line(Definition);
                observe(P, Late);
              },
          .Argument =
              [=, &P](Call &) {
                if (CallsOut)
                  P.global("bool $0() { u32 k = 5; $1 return true; }", {Load, Disturb});
                if (P.percent(70))
                  P.line(Disturb);
                return "";
              }};
}

/// A record from a function that shares its call with the parameter, which is never chosen.
static Parameter callBesideHook(Program &P, const Function &) {
  auto Work = [&] {
    const Type &Ty = anyRecord(P);
    const std::string Own = addPureFunction(P, Ty, "static ");
    P.helper(fill("$0 either_$1(int mine, void (*hook)(void), u32 k)", {Ty, Own}),
             [&] { P.line("return (mine ? $1 : ($0 (*)(u32))hook)(k);", {Ty, Own}); });
    declareLocal(P, Ty, fill("either_$0(1, hook, k)", {Own}));
  };
  return {
      .Declaration = "void (*hook)(void)", .Work = Work, .Argument = [](Call &) { return "0"; }};
}

/// The callee keeps an address, and uses it in a later call.
static Parameter keepPointer(Program &P, const Function &) {
  const Type &Ty = anyRecord(P);
  const std::string Name = P.name("next");
  P.global("static $0 *$1_kept = &$2;", {Ty, Name, declareGlobal(P, Ty)});
  const std::string Use =
      defineForBench(P, "use", [&] { change(P, pointee(P, Name + "_kept", Ty)); });
  return {.Declaration = declaration(Ty, "*" + Name),
          .Work =
              [=, &P, &Ty] {
                change(P, pointee(P, Name + "_kept", Ty));
                P.line("$0_kept = $0;", {Name});
              },
          .Argument =
              [=, &P, &Ty](Call &Made) {
                Made.Finally.emplace_back([=, &P] { P.line(Use); });
                return newObject(P, Ty).address();
              }};
}

/// The caller catches, and then sees what the callee has changed so far.
static Parameter throwToCaller(Program &P, const Function &) {
  return {.Work = [&] { P.line("if (k % $0 == 0) throw k;", {P.between(2, 3)}); },
          .Argument =
              [&](Call &Made) {
                Made.Handler = P.pick({"catch (u32)", "catch (...)"});
                return "";
              }};
}

void addHabits(Program &P, Function &F) {
  struct Habit {
    Parameter (*Make)(Program &, const Function &);
    unsigned Chance;
    bool IsAllowed = true;
  };
  const bool MayAlias = F.Calls != Calling::Exact;
  const std::vector<Habit> Habits = {
      {holdPointer, 12, MayAlias},
      {watchPort, 15, MayAlias},
      {keepPointer, F.IsKernel ? 3U : 25U, MayAlias},
      {copyBlock, P.has(Feature::LikeCopies) ? 25U : 6U},
      {copyBurst, P.has(Feature::LikeCopies) ? 15U : 5U},
      {shareVariable, F.IsKernel ? 20U : 40U},
      {initialiseLate, P.has(Feature::StartUp) ? 50U : 15U, P.isCxx()},
      {callBesideHook, 6},
      {throwToCaller, P.favours(Feature::Exceptions) ? 60U : 4U, P.isCxx()},
      {[](Program &Into, const Function &) { return polymorphicParameter(Into); },
       P.has(Feature::VirtualCalls) ? 35U : 6U, P.isCxx()}};
  unsigned Left = 2;
  for (const unsigned I : P.shuffled(Habits.size()))
    if (Habits[I].IsAllowed && Left > 0 && P.percent(Habits[I].Chance)) {
      F.Parameters.push_back(Habits[I].Make(P, F));
      --Left;
    }
}

} // namespace rmstruct::structs
