//===- Habits.cpp - What any kernel and its bench may do besides their work ===//
//
// Each is valid C or C++, and most are something that a wrapper which copies
// its ports in and out could get wrong.
//
//===----------------------------------------------------------------------===//

#include "fuzz/structs/families/Habits.h"

#include <memory>

namespace rmstruct::families {

/// Lets what is readable in \p From show in the output.
static void publish(Draft &D, const Scope &Ports, const Scope &From) {
  const auto To =
      anyPart(D, Ports, [](const Place &At) { return At.Writable && At.Ty->isNumber(); });
  const std::string Value = anyValue(D, From);
  D.line(To ? assignment(*To, Value) : "note(" + Value + ");");
}

static void stirWith(Draft &D, const Scope &Ports, const Scope &Own) {
  stir(D, Own, D.between(1, 2));
  publish(D, Ports, Own);
}

/// Defines a function beside the kernel for the bench to call, and returns that call.
static std::string defineForBench(Draft &D, const char *Prefix, const Writer &Body) {
  const std::string Name = D.name(Prefix);
  D.share("void $0(u32 k);", {Name});
  D.define(fill("$0void $1(u32 k)", {D.pick({"", "NOINLINE "}), Name}), Body);
  return Name + "(k);";
}

/// A port that the kernel tests for null.
static Habit passNull(Draft &D, const Type &Main) {
  return {.Parameters = Main.Name + " *optional, ",
          .InKernel =
              [&](const Scope &Ports) {
                D.block("if (optional)", [&] { stirWith(D, Ports, {pointee("optional", Main)}); });
              },
          .BeforeCalls =
              [&](const Scope &) {
                return fill("$0 ? $1 : 0, ", {anyCondition(D), anyObject(D, Main).address()});
              }};
}

/// A port that holds a pointer into itself, into another port, or to other memory.
static Habit holdPointer(Draft &D, const Type &Main) {
  const Type &Item = D.percent(50) ? Main : anyNumber(D);
  Members Fields = {{&anyNumber(D)}};
  const Member Buffer = insertAnywhere(D, Fields, {&arrayOf(D, Item, D.between(2, 4))});
  const Type &Cursor = record(D, Fields, Item.Name + " *at;");
  return {.Parameters = Cursor.Name + " *cursor, ",
          .InKernel =
              [&, Buffer](const Scope &Ports) {
                const Place Whole = pointee("cursor", Cursor);
                setAll(D, pointee("cursor->at", Item));
                D.loop(Buffer.Ty->Length,
                       [&](const std::string &) { stirWith(D, Ports, Whole.members()); });
                noteAll(D, Whole.member(Buffer));
              },
          .BeforeCalls =
              [&, Buffer](const Scope &Objects) {
                const Place Whole = anyObject(D, Cursor);
                const auto Target =
                    anyPart(D, D.percent(60) ? Scope{Whole.member(Buffer)} : Objects,
                            [&](const Place &At) { return At.Ty == &Item && At.Addressable; });
                D.line("$0.at = $1;", {Whole, (Target ? *Target : anyObject(D, Item)).address()});
                return Whole.address() + ", ";
              }};
}

/// Defines `watch` in the bench, which prints the object behind a port while the calls run.
static void defineWatcher(Draft &D, const Scope &Objects, const Type &Main) {
  const Place Seen = Objects.empty() ? anyObject(D, Main) : D.pick(Objects);
  D.global("static void *watched;");
  D.define("void watch(void)", [&] {
    D.line("if (!watched) return;");
    Place Whole = pointee("seen", *Seen.Ty);
    D.line("$0 = ($1)watched;", {Whole.pointer("seen"), Whole.pointer("")});
    noteAll(D, Whole);
    D.line("show(\"notes\");");
  });
  D.line("watched = $0;", {Seen.Ty->Name.empty() ? Seen.Text : Seen.address()});
}

/// The bench looks at a port from a callback, a function of its own, or an exit handler.
static Habit watchPort(Draft &D, const Type &Main) {
  enum : uint8_t { Callback, Direct, AtExit };
  const unsigned How = D.pick({Callback, Direct, AtExit});
  D.share("void watch(void);");
  return {.Parameters = How == Callback ? "void (*progress)(void), " : "",
          .InKernel =
              [&D, How](const Scope &Ports) {
                D.line(How == Callback ? "progress();"
                       : How == Direct ? "watch();"
                                       : "if (k % 3) exit(0);");
                stir(D, Ports);
              },
          .BeforeCalls =
              [&, How](const Scope &Objects) {
                defineWatcher(D, Objects, Main);
                if (How == AtExit)
                  D.line("atexit(watch);");
                return How == Callback ? "watch, " : "";
              },
          .AfterCalls = [&] { D.line("watched = 0;"); }};
}

/// A helper changes a port, and then jumps or throws back into the kernel.
static Habit jumpBack(Draft &D, const Type &Main) {
  const bool Throws = D.isCxx();
  if (!Throws)
    D.global("static long again[64];");
  D.helper(fill("void give_up($0 *at, u32 k)", {Main}), [&] {
    stir(D, {pointee("at", Main)});
    D.line(Throws ? "if (k % 4) throw k;" : "if (k % 4) _longjmp(again, 1);");
  });
  return {.Parameters = Main.Name + " *tried, ",
          .InKernel =
              [&D, Throws](const Scope &) {
                D.line(Throws ? "try { give_up(tried, k); } catch (u32) {}"
                              : "if (!_setjmp(again)) give_up(tried, k);");
              },
          .BeforeCalls = [&](const Scope &) { return anyObject(D, Main).address() + ", "; }};
}

/// The kernel copies a run-time number of elements as bytes, and the bench compares them as bytes.
static Habit copyBlock(Draft &D, const Type &Main) {
  const Type &Item = D.Types.Favourites.empty() || D.percent(50) ? Main : anyNumber(D);
  const unsigned Length = D.between(1, 3), Skipped = D.below(3);
  const auto Check = std::make_shared<std::string>();
  return {.Parameters = fill("$0 *block_to, const $0 *block_from, ", {Item}),
          .Extents = fill(";port=block_to=$0;port=block_from=$1", {Length + Skipped, Length}),
          .InKernel =
              [&D, Length, Skipped](const Scope &) {
                D.line("memcpy(block_to + $0, block_from, $1 * sizeof *block_to);",
                       {hidden(D, std::to_string(Skipped)), hidden(D, std::to_string(Length))});
              },
          .BeforeCalls =
              [&, Length, Skipped, Check](const Scope &) {
                const Place To = {"to", &arrayOf(D, Item, Length + Skipped)};
                const Place From = {"from", &arrayOf(D, Item, Length)};
                for (const Place &Each : {To, From}) {
                  D.line("$0; memset($1, $2, sizeof $1);",
                         {declaration(*Each.Ty, Each.Text), Each, D.between(1, 255)});
                  // What the kernel never reads may keep a pattern that is no value of its type.
                  if (Each.Text == From.Text || D.percent(60))
                    setAll(D, Each);
                }
                *Check =
                    fill("note(!memcmp(to + $0, from, sizeof from)); note(*(u8 *)to);", {Skipped});
                return "to, from, ";
              },
          .AfterCalls = [&D, Check] { D.line(*Check); }};
}

/// A variable of the kernel that the bench sets or reads, by its name or through a function.
static Habit shareVariable(Draft &D, const Type &Main) {
  const Type &One = D.percent(70) ? Main : anyNumber(D);
  const Place Shared = {D.name("shared"), D.percent(25) ? &arrayOf(D, One, 3) : &One};
  const bool IsVisible = D.percent(40), IsSet = D.percent(70), IsRead = D.percent(50);
  D.global("$0$1;", {IsVisible ? "" : "static ", declaration(*Shared.Ty, Shared.Text)});
  if (IsVisible)
    D.share("extern $0;", {declaration(*Shared.Ty, Shared.Text)});
  const std::string Set =
      IsVisible || !IsSet ? "" : defineForBench(D, "set", [&] { setAll(D, Shared); });
  const std::string Get =
      IsVisible || !IsRead ? "" : defineForBench(D, "get", [&] { noteAll(D, Shared); });
  return {.InKernel =
              [=, &D](const Scope &Ports) {
                if (!IsSet || D.percent(40))
                  stir(D, {Shared});
                publish(D, Ports, {Shared});
              },
          .BeforeCalls =
              [=, &D](const Scope &) {
                IsVisible &&IsSet ? setAll(D, Shared) : D.line(Set);
                return "";
              },
          .AfterCalls = [=, &D] { IsVisible &&IsRead ? noteAll(D, Shared) : D.line(Get); }};
}

/// A static of the kernel whose value depends on what has run before its initialiser.
static Habit initialiseLate(Draft &D, const Type &Main) {
  const bool IsLocal = D.percent(60);
  const std::string Name = D.pick({"seen", "first"});
  D.helper("u64 origin(u64 given)", [&] {
    D.anyLine({"static u64 seen = $0; return seen += given;",
               "static u64 seen = given; return seen;", "return given * $0;"},
              {D.between(2, 9)});
  });
  const std::string Disturb = defineForBench(D, "disturb", [&] { D.line("note(origin(k));"); });
  D.helper(fill("$0 compute(u32 k)", {Main}), [&] { D.line("return $0;", {newLocal(D, Main)}); });
  const bool IsRecord = D.percent(35);
  const Place Late = {Name, IsRecord ? &Main : &integer(D, 8), /*Writable=*/false};
  const std::string Definition =
      fill("static $0$1 $2 = $3(origin(10) % 99);",
           {D.pick({"", "const "}), *Late.Ty, Late, IsRecord ? "compute" : ""});
  // The bench's code may run before the next initialiser of this file.
  const bool CallsOut = !IsLocal && D.percent(60);
  if (CallsOut) {
    D.share("bool load();");
    D.global("bool loaded = load();");
  }
  if (!IsLocal)
    D.global(Definition);
  return {.InKernel =
              [=, &D](const Scope &Ports) {
                if (IsLocal)
                  D.line(Definition);
                publish(D, Ports, {Late});
              },
          .BeforeCalls =
              [=, &D](const Scope &) {
                if (CallsOut)
                  D.global("bool load() { u32 k = 5; $0 return true; }", {Disturb});
                if (D.percent(70))
                  D.line(Disturb);
                return "";
              }};
}

static Habit callPortVirtually(Draft &D, const Type &) {
  D.share("struct Filter { u32 gain = $0; virtual u64 run(u32 k) { return gain += k; } };",
          {D.below(50)});
  const bool IsDerived = D.percent(50);
  if (IsDerived)
    D.share(
        "struct Biased : Filter { u16 bias = 3; u64 run(u32 k) { return gain * k + bias++; } };");
  return {.Parameters = "Filter &filter, ",
          .InKernel =
              [&](const Scope &Ports) {
                D.line("u64 filtered = filter.run(k);");
                publish(D, Ports, {{"filtered", &integer(D, 8)}});
              },
          .BeforeCalls =
              [&D, IsDerived](const Scope &) {
                D.line(IsDerived && D.percent(70) ? "Biased filter;" : "Filter filter;");
                return "filter, ";
              },
          .AfterCalls = [&] { D.line("note(filter.gain);"); }};
}

std::vector<Habit> anyHabits(Draft &D, const Type &Main, bool MayAlias) {
  struct Row {
    Habit (*Make)(Draft &, const Type &);
    unsigned Chance;
    bool IsAllowed = true;
  };
  std::vector<Habit> Chosen;
  for (const Row &Each : {Row{passNull, 5},
                          {holdPointer, 15, MayAlias},
                          {jumpBack, 5},
                          {copyBlock, 15, !D.Types.ClassFeatures},
                          {shareVariable, 20},
                          {initialiseLate, 25, D.isCxx()},
                          {callPortVirtually, 10, D.isCxx()},
                          {watchPort, 20, MayAlias}})
    if (Each.IsAllowed && Chosen.size() < 2 && D.percent(Each.Chance))
      Chosen.push_back(Each.Make(D, Main));
  return Chosen;
}

} // namespace rmstruct::families
