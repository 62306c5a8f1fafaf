//===- Library.cpp - Records that cross the border of a module ------------===//

#include "fuzz/structs/families/Writers.h"

namespace rmstruct::families {
namespace {

/// Defines the library's side of one contact, and returns the writer of the bench's. That gets an
/// object of the same type.
using Use = std::function<void(const Place &)>;
using Contact = Use (*)(Draft &, const Place &Own);

} // namespace

static void defineExport(Draft &D, const std::string &Head, const Writer &Body) {
  D.share("$0;", {Head});
  D.define(D.pick({"", "", "", "NOINLINE ", "__attribute__((weak)) "}) + Head, Body);
}

static Use takePointer(Draft &D, const Place &Own) {
  const std::string Name = D.name("change");
  defineExport(D, fill("void $0($1 *theirs, u32 k)", {Name, *Own.Ty}),
               [&] { stir(D, {pointee("theirs", *Own.Ty), Own}, 2); });
  // The library calls it too, with an object that it could otherwise split.
  const bool AlsoInside = D.percent(50);
  if (AlsoInside)
    defineExport(D, fill("void $0_own(u32 k)", {Name}), [&] {
      const Place Local = newLocal(D, *Own.Ty);
      D.line("$0(&$1, k);", {Name, Local});
      noteAll(D, Local);
    });
  return [=, &D](const Place &Theirs) {
    D.line(AlsoInside ? "$0($1, k), $0_own(k);" : "$0($1, k);", {Name, Theirs.address()});
  };
}

static Use takeValue(Draft &D, const Place &Own) {
  const std::string Name = D.name("convert");
  const bool IsHandedOut = D.percent(35);
  const std::string Head = fill("$0 $1($0 value, u32 k)", {*Own.Ty, Name});
  auto Body = [&] {
    stir(D, {{"value", Own.Ty}, Own}, 2);
    D.line("return $0;", {D.pick({Own.Text, std::string("value")})});
  };
  if (IsHandedOut) {
    D.helper(Head, Body);
    D.share(
        "typedef struct { u8 version; $0 (*call)($0, u32); } $1_Table; extern $1_Table $1_table;",
        {*Own.Ty, Name});
    D.global("$0_Table $0_table = {1, $0};", {Name});
  } else {
    defineExport(D, Head, Body);
  }
  return [=, &D](const Place &Theirs) {
    D.line("$0 = $1$2($0, k);", {Theirs, Name, IsHandedOut ? "_table.call" : ""});
  };
}

static Use shareGlobal(Draft &D, const Place &Own) {
  const Place Shared = {D.name("shared"), D.percent(60) ? Own.Ty : &arrayOf(D, *Own.Ty, 3)};
  const std::string Declaration = declaration(*Shared.Ty, Shared.Text);
  const bool InBench = D.percent(40);
  D.share("extern $0;", {Declaration});
  if (!InBench)
    D.global("$0;", {Declaration});
  defineExport(D, fill("void $0_step(u32 k)", {Shared}), [&] { stir(D, {Shared, Own}, 2); });
  return [=, &D](const Place &) {
    if (InBench)
      D.global("$0;", {Declaration});
    setAll(D, Shared);
    D.line("$0_step(k);", {Shared});
    D.Printed.push_back(Shared);
  };
}

static Use lendPart(Draft &D, const Place &Own) {
  const Place Part = *anyPart(D, {Own}, [](const Place &At) { return At.Addressable; });
  const std::string Name = D.name("lend");
  defineExport(D, fill("void *$0(u32 k)", {Name}), [&] { D.line("return $0;", {Part.address()}); });
  return [=, &D](const Place &) {
    D.line("$0 = ($1)$2(k);", {Part.pointer(Name + "_part"), Part.pointer(""), Name});
    stir(D, {pointee(Name + "_part", *Part.Ty)});
  };
}

static Use callBack(Draft &D, const Place &Own) {
  const std::string Name = D.name("visit");
  const bool ByValue = D.percent(40);
  const std::string Parameter = Own.Ty->Name + (ByValue ? " item" : " *item");
  defineExport(D, fill("void $0(void (*back)($1, u32), u32 k)", {Name, Parameter}), [&] {
    const Place Item = D.percent(50) ? Own : newLocal(D, *Own.Ty);
    D.line("back($0, k);", {ByValue ? Item.Text : Item.address()});
    noteAll(D, Item);
  });
  return [=, &D](const Place &Theirs) {
    D.helper(fill("void $0_back($1, u32 k)", {Name, Parameter}), [&] {
      const Place Item = {ByValue ? "item" : "(*item)", Theirs.Ty};
      stir(D, {Item});
      noteAll(D, Item);
    });
    D.line("$0($0_back, k);", {Name});
  };
}

static Use keepPointer(Draft &D, const Place &Own) {
  const std::string Name = D.name("keep");
  D.global("static $0 *$1_kept = &$2;", {*Own.Ty, Name, Own});
  defineExport(D, fill("void $0($1 *next, u32 k)", {Name, *Own.Ty}), [&] {
    stir(D, {pointee(Name + "_kept", *Own.Ty)});
    D.line("$0_kept = next;", {Name});
  });
  return [=, &D](const Place &Theirs) {
    D.line("$0($1, k), $0(0, k + 1);", {Name, Theirs.address()});
  };
}

static Use handOutBlock(Draft &D, const Place &Own) {
  const std::string Name = D.name("create");
  defineExport(D, fill("$0 *$1(u32 k)", {*Own.Ty, Name}), [&] {
    D.line(D.isCxx() ? "$0 *made = new $0;"
                     : "$0 *made = malloc(sizeof *made); if (!made) abort();",
           {*Own.Ty});
    setAll(D, pointee("made", *Own.Ty));
    D.line("return made;");
  });
  return [=, &D](const Place &Theirs) {
    D.line("$0 *$1_made = $1(k);", {*Theirs.Ty, Name});
    D.Printed.push_back(pointee(Name + "_made", *Theirs.Ty));
    D.Releases.push_back(fill(D.isCxx() ? "delete $0_made;" : "free($0_made);", {Name}));
  };
}

void writeLibrary(Draft &D) {
  // Both modules then define the same inline methods.
  D.Types.ClassFeatures = D.isCxx() ? 40 : 0;
  D.Types.BitFields = D.pick({0, 0, 0, 30});
  D.require("");
  const Place Own = {"own", &anyRecord(D)};
  D.global("static $0 own;", {*Own.Ty});
  defineExport(D, "void start(u32 k)", [&] { setAll(D, Own); });
  defineExport(D, "void finish(void)", [&] { noteAll(D, Own); });
  std::vector<Use> Uses;
  for (int Left = D.between(1, 3); Left > 0; --Left)
    Uses.push_back(D.pick<Contact>({takePointer, takeValue, shareGlobal, lendPart, callBack,
                                    keepPointer, handOutBlock})(D, Own));
  D.startBench();
  defineMain(D, [&] {
    const Place Theirs = anyObject(D, *Own.Ty);
    D.line("start(k);");
    for (const Use &Each : Uses)
      Each(Theirs);
    D.line("finish();");
  });
}

} // namespace rmstruct::families
