//===- Addresses.cpp - Pointers that leave the member they were made from -===//
//
// All keep the pass's one assumption: no subscript leaves its array, and no
// byte step starts at an element of an array of bytes.
//
//===----------------------------------------------------------------------===//

#include "fuzz/structs/families/Writers.h"

namespace rmstruct::families {

static bool mayStepFrom(const Place &At) { return At.Addressable && !At.InBytes; }

/// Reads or writes the \p Length bytes at \p Start, which are in a dense record.
static void useBytes(Draft &D, const std::string &Start, const std::string &Length) {
  withValues(D, {{"u8 *bytes", "(u8 *)" + Start}, {"size_t length", hidden(D, Length)}}, [&] {
    D.anyLine({"FOR(i, length) note(bytes[i]);", "FOR(i, length) note(bytes[i]);",
               "FOR(i, length) bytes[i] ^= k + i;", "while (length--) note(*bytes++);",
               "note(bytes[length - 1]), bytes[k % length] += 3;",
               "u8 copy[length]; memcpy(copy, bytes, length); FOR(i, length) note(copy[i]);",
               "memset(bytes + length / 2, k, length - length / 2);"});
  });
}

static void useWhole(Draft &D, const Place &Whole) {
  if (D.Types.Dense && D.percent(75))
    return useBytes(D, Whole.address(), "sizeof " + Whole.Text);
  if (D.percent(60))
    stir(D, {Whole});
  if (D.percent(50))
    noteAll(D, Whole);
  else
    D.line("note($0);", {anyValue(D, {Whole})});
}

/// One of the places that start where \p Whole does.
static Place anyStartOf(Draft &D, const Place &Whole) {
  Place At = Whole.members().front();
  while (!At.Ty->isNumber() && D.percent(30)) {
    const Place Inner = At.Ty->isRecord() ? At.members().front() : At.element("0");
    if (!mayStepFrom(Inner))
      break;
    At = Inner;
  }
  return At;
}

/// C's way to derive: records that start with one header, which says what follows.
static void dispatchOnHeader(Draft &D) {
  Members Common = anyMembers(D, 0);
  const Member Tag = insertAnywhere(D, Common, {&integer(D, D.pick({1, 4}))});
  const Type &Header = record(D, Common);
  Scope Objects;
  for (unsigned Kind = 0; Kind < 2; ++Kind) {
    Members Fields = anyMembers(D, 0);
    Fields.insert(Fields.begin(), {&Header});
    Objects.push_back(anyObject(D, record(D, Fields)));
    D.line("$0 = $1;", {Objects.back().members().front().member(Tag), Kind});
  }
  D.line("$0 *headers[] = {&$1, ($0 *)$2};",
         {Header, Objects[0].members().front(), Objects[1].address()});
  D.loop(2, [&](const std::string &Turn) {
    withValues(D, {{Header.Name + " *header", "headers[(k + " + Turn + ") % 2]"}}, [&] {
      for (const Place &Object : Objects)
        D.block(&Object == &Objects[0] ? "if (!header->" + Tag.Name + ")" : "else", [&] {
          D.line("$0 *whole = ($0 *)header;", {*Object.Ty});
          useWhole(D, pointee("whole", *Object.Ty));
        });
    });
  });
}

void writeFirstMember(Draft &D) {
  D.Types.Dense = D.percent(80);
  defineMain(D, [&] {
    if (D.percent(15))
      return dispatchOnHeader(D);
    Members Fields = anyMembers(D);
    if (D.percent(75))
      Fields.front() = {&arrayOf(D, integer(D, D.pick({1, 1, 1, 2, 4})), 4)};
    const Place Object = anyObject(D, record(D, Fields));
    const Place First = anyStartOf(D, Object);
    if (D.percent(25))
      withValues(D, {{First.pointer("first"), relayed(D, Object.address())}},
                 [&] { stir(D, {pointee("first", *First.Ty)}); });
    withValues(D, {{First.pointer("first"), relayed(D, First.address())}}, [&] {
      if (D.percent(25))
        stir(D, {pointee("first", *First.Ty)});
      D.line("$0 *whole = ($0 *)first;", {*Object.Ty});
      useWhole(D, pointee("whole", *Object.Ty));
    });
  });
}

/// A proper part of \p Whole. Its indices depend on nothing but `k`.
static Place anyInnerPart(Draft &D, const Place &Whole) {
  return *anyPart(D, Whole.members(), mayStepFrom);
}

static std::string offsetOf(const Place &Whole, const Place &Part) {
  const std::string Path = Part.Text.substr(
      Whole.address().starts_with('&') ? Whole.Text.size() + 1 : Whole.address().size() + 2);
  return fill("__builtin_offsetof($0, $1)", {*Whole.Ty, Path});
}

void writeContainerOf(Draft &D) {
  D.Types.Dense = D.percent(30);
  Members Fields = anyMembers(D);
  const Member Links =
      insertAnywhere(D, Fields, {&anyArrayOf(D, integer(D, D.pick({2, 4, 8})), {2, 3, 4})});
  const Type &Owner = record(D, Fields);
  defineMain(D, [&] {
    const Place Object = anyObject(D, Owner);
    const Place Array = Object.member(Links);
    const bool Decays = D.percent(55);
    const Place From = Decays ? Array : anyInnerPart(D, Object);
    // Back to the owner, or across to another of its parts.
    const auto Number = anyPart(D, {Object}, [&](const Place &At) {
      return At.Ty->isNumber() && mayStepFrom(At) && !At.Text.starts_with(Array.Text + "[");
    });
    const Place To = Number && D.percent(45) ? *Number
                     : D.percent(75)         ? Object
                                             : anyInnerPart(D, Object);
    std::string Distance = offsetOf(Object, From);
    if (To.Text != Object.Text)
      Distance += " - " + offsetOf(Object, To);
    withValues(D,
               {{"void *part", relayed(D, Decays ? Array.Text : From.address())},
                {"long back", hidden(D, Distance)}},
               [&] {
                 D.line("$0 = (void *)($1);",
                        {To.pointer("found"), D.pick({"(char *)part - back", "&((u8 *)part)[-back]",
                                                      "(char *)part + -back"})});
                 useWhole(D, pointee("found", *To.Ty));
               });
  });
}

/// A member that a table of offsets selects.
static void selectByOffset(Draft &D, const Place &Whole) {
  const Place First = anyInnerPart(D, Whole);
  const Place Second = *anyPart(
      D, Whole.members(), [&](const Place &At) { return At.Addressable && At.Ty == First.Ty; });
  const std::string Name = D.name("p");
  const std::string Offset = hidden(
      D, fill("$0 ? $1 : $2", {anyCondition(D), offsetOf(Whole, First), offsetOf(Whole, Second)}));
  D.line("$0 = (void *)((char *)$1 + $2);", {First.pointer(Name), Whole.address(), Offset});
  useWhole(D, pointee(Name, *First.Ty));
}

/// Keeps records in an array of bytes that is a member of a struct.
static void writeMemberArena(Draft &D) {
  const Type &Ty = anyRecord(D);
  const std::string Room = fill("_Alignas($0) unsigned char room[3 * sizeof($0)];", {Ty});
  const std::string Owner =
      D.anyText({"struct Arena { $0 } arena;", "struct Arena { u32 used; $0 } arena;",
                 "struct Arena { $0 u64 used; } arena;"},
                {Room});
  const bool IsGlobal = D.percent(50);
  if (IsGlobal)
    D.global("static $0", {Owner});
  defineMain(D, [&] {
    if (!IsGlobal)
      D.line("$0", {Owner});
    Scope Kept;
    for (const char *Slot : {"k % 2", "2"}) {
      const std::string Address =
          D.anyText({"&arena.room[$0 * sizeof($1)]", "(arena.room + $0 * sizeof($1))"}, {Slot, Ty});
      const std::string Name = D.name("p");
      const bool IsDirect = D.percent(50);
      if (!IsDirect)
        D.line("$0 *$1 = $2;", {Ty, Name, relayed(D, Address)});
      setAll(D, Kept.emplace_back(pointee(IsDirect ? fill("($0 *)$1", {Ty, Address}) : Name, Ty)));
    }
    stir(D, Kept, D.between(1, 3));
    for (const Place &Each : Kept)
      noteAll(D, Each);
  });
}

void writeOffsets(Draft &D) {
  if (D.percent(15))
    return writeMemberArena(D);
  D.Types.Dense = D.percent(85);
  Members Fields = anyMembers(D);
  const Member Buffer =
      insertAnywhere(D, Fields, {&arrayOf(D, integer(D, D.pick({1, 1, 1, 2})), 4)});
  Fields.push_back({&anyNumber(D)});
  const Type &Ty = record(D, Fields);
  defineMain(D, [&] {
    const Place Object = anyObject(D, Ty);
    withValues(D, {{Object.pointer("whole"), Object.address()}}, [&] {
      const Place Whole = pointee("whole", Ty);
      if (!D.Types.Dense || D.percent(15))
        return selectByOffset(D, Whole);
      // An optimiser may give the member and the bytes from there on one address.
      const Place Start = D.percent(75) ? Whole.member(Buffer) : anyInnerPart(D, Whole);
      const std::string Offset = offsetOf(Whole, Start);
      D.line("note($0);",
             {Start.Ty == Buffer.Ty ? Start.element("k % 4").Text : anyValue(D, {Start})});
      useBytes(D, "whole + " + Offset, "sizeof *whole - " + Offset);
    });
  });
}

static void walkToTheEnd(Draft &D, const Place &Array) {
  const Type &Element = *Array.Ty->Element;
  const std::string End =
      D.anyText({"$0 + $1", "&$0[$1]", "&$0[$1 - 1] + 1", "*(&$0 + 1)"}, {Array, Array.Ty->Length});
  const std::string Pointer = Element.Name + " *";
  withValues(D, {{Pointer + "begin", Array.Text}, {Pointer + "end", relayed(D, End)}}, [&] {
    const char *Head =
        D.pick({"for ($0 *at = begin; at != end; at++)", "for ($0 *at = begin; at < end; at++)",
                "for ($0 *at = end; at > begin && (at--, 1);)",
                "for ($0 *at = end - 1, *once = at; once; once = 0)"});
    D.block(fill(Head, {Element}), [&] {
      stir(D, {pointee("at", Element)});
      D.anyLine({"note(end - at);", "note(at + 1 == end);", "note(at >= begin && at < end);"});
    });
  });
}

void writePastTheEnd(Draft &D) {
  D.Types.Dense = D.percent(25);
  Members Fields = anyMembers(D, 0);
  const Type &Element = D.percent(60) ? anyRecord(D, 0) : anyNumber(D);
  const Member Items = insertAnywhere(D, Fields, {&arrayOf(D, Element, D.between(1, 5))});
  while (Fields.size() > 2 && Fields.back().Name != Items.Name && D.percent(70))
    Fields.pop_back();
  const Type &Ty = record(D, Fields);
  defineMain(D, [&] {
    const Place Object = anyObject(D, Ty);
    if (D.percent(70))
      walkToTheEnd(D, Object.member(Items));
    if (D.percent(40))
      return walkToTheEnd(D, Object.member(Items));
    // Any object is an array of one.
    const Place One = *anyPart(D, {Object}, mayStepFrom);
    withValues(D, {{One.pointer("past"), relayed(D, One.address() + " + 1")}}, [&] {
      D.line("$0 = $1;", {One.pointer("last"), D.pick({"past - 1", "&past[-1]",
                                                       "(void *)((char *)past - sizeof *past)"})});
      useWhole(D, pointee("last", *One.Ty));
    });
  });
}

} // namespace rmstruct::families
