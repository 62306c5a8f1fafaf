//===- Addresses.cpp - Pointers that leave the member they were made from -===//
//
// All keep the pass's one assumption: no subscript leaves its array, and no byte step starts at an
// element of an array of bytes.
//
//===----------------------------------------------------------------------===//

#include "fuzz/structs/Statements.h"

namespace rmstruct::structs {
namespace {

/// A place inside a struct, and its designator for `offsetof`.
struct Part {
  Place At;
  std::string Path;
};

} // namespace

static bool isPlainStruct(const Type &Ty) {
  return Ty.Kind == Type::Struct && Ty.isPlainData() && !Ty.Packed && !Ty.HasTag &&
         !Ty.Fields.front().Bits;
}

/// One step down, if a byte step may start there. With \p IsFirst it stays at the same address.
static bool descend(Program &P, Part &From, bool IsFirst) {
  const Type &Ty = *From.At.Ty;
  if (Ty.isPlainArray() && Ty.Element->DenseSize != 1) {
    const std::string Index =
        IsFirst ? "0" : P.anyText({"$0", "k % $1"}, {P.below(Ty.Length), Ty.Length});
    From = {elementOf(From.At, Index), fill("$0[$1]", {From.Path, Index})};
    return true;
  }
  if (!isPlainStruct(Ty))
    return false;
  const Field &Member = IsFirst ? Ty.Fields.front() : *anyAddressableField(P, Ty);
  From.At = memberOf(From.At, Member);
  append(From.Path, ".", Member.Name);
  return true;
}

static Part anyInnerPart(Program &P, const Place &Whole, bool IsFirst = false) {
  Part Inner = {Whole, ""};
  while (descend(P, Inner, IsFirst) && P.percent(35)) {
  }
  return Inner;
}

static std::string offsetIn(const Place &Whole, const std::string &Path) {
  return Path.empty() ? "0" : fill("offsetof($0, $1)", {*Whole.Ty, Path});
}

std::string containerOf(const std::string &Inner, const Type &Record, const Field &Member) {
  return fill("($0 *)((char *)$1 - offsetof($0, $2))", {Record, Inner, Member.Name});
}

/// Reads or writes the \p Length bytes at \p Start, which are in an object of the dense type \p Ty.
static void useBytes(Program &P, const Type &Ty, const std::string &Start,
                     const std::string &Length) {
  const std::string Bytes = P.name("bytes"), Count = P.name("length");
  within(P, {{"u8 *" + Bytes, "(u8 *)" + Start}, {"size_t " + Count, hidden(P, Length)}}, [&] {
    if (Ty.TakesAnyBytes && P.percent(40))
      P.anyLine({"FOR(i, $1) $0[i] ^= k + i;", "note($0[$1 - 1]), $0[k % $1] += 3;",
                 "memset($0 + $1 / 2, k, $1 - $1 / 2);"},
                {Bytes, Count});
    else
      P.anyLine({"FOR(i, $1) note($0[i]);", "FOR(i, $1) note($0[i]);", "while ($1--) note(*$0++);",
                 "u8 copy[$1]; memcpy(copy, $0, $1); FOR(i, $1) note(copy[i]);"},
                {Bytes, Count});
  });
}

/// Casts \p Address to a pointer to \p Ty, and uses all of that.
static void useAs(Program &P, const Type &Ty, const std::string &Address) {
  const Variable Whole = pointee(P, P.name("p"), Ty);
  P.line("$0 = ($1)($2);", {Whole.pointer(Whole.Pointer), Whole.pointer(), Address});
  if (Ty.isDense() && P.percent(60))
    return useBytes(P, Ty, Whole.Pointer, fill("sizeof($0)", {Ty}));
  if (P.percent(60))
    workOn(P, {Whole});
  observe(P, Whole);
}

/// C's way to derive: records that start with one header, which says what follows.
static bool dispatchOnHeader(Program &P) {
  Members Common = anyMembers(P);
  const Field Tag = insertAnywhere(P, Common, {&integer(P, P.pick({1, 4}))});
  const Type &Header = record(P, Common);
  std::vector<Place> Objects;
  for (unsigned Kind = 0; Kind < 2; ++Kind) {
    Members Fields = anyMembers(P);
    Fields.insert(Fields.begin(), {&Header});
    Objects.push_back(newObject(P, record(P, Fields)));
  }
  const std::string Table = P.name("headers"), Given = P.name("header");
  P.line("$0 *$1[] = {&$2, ($0 *)$3};",
         {Header, Table, membersOf(Objects[0]).front(), Objects[1].address()});
  P.loop(2, [&](const std::string &Turn) {
    P.line("FOR(i, 2) $0[i]->$1 = i;", {Table, Tag.Name});
    within(P, {{declaration(Header, "*" + Given), fill("$0[(k + $1) % 2]", {Table, Turn})}}, [&] {
      P.block(fill("if (!$0->$1)", {Given, Tag.Name}), [&] { useAs(P, *Objects[0].Ty, Given); });
      P.block("else", [&] { useAs(P, *Objects[1].Ty, Given); });
    });
  });
  return true;
}

static bool castFirstMember(Program &P) {
  const Place Object = needRecord(P, isPlainStruct);
  const Place First = anyInnerPart(P, Object, /*IsFirst=*/true).At;
  const std::string Name = P.name("first");
  const std::string Address = relayed(P, P.percent(25) ? Object.address() : First.address());
  within(P, {{First.pointer(Name), fill("($0)$1", {First.pointer(), Address})}}, [&] {
    if (P.percent(40))
      change(P, pointee(P, Name, *First.Ty));
    useAs(P, *Object.Ty, Name);
  });
  return true;
}

static bool leaveMember(Program &P) {
  const Place Whole = needRecord(P, isPlainStruct);
  const Field &Member = *anyAddressableField(P, *Whole.Ty);
  const std::string Inner = P.name("part");
  P.line("$0 = $1;", {declaration(*Member.Ty, "*" + Inner), memberOf(Whole, Member).address()});
  declareReference(P, *Whole.Ty, /*Writable=*/true, containerOf(Inner, *Whole.Ty, Member));
  change(P, Variable(P.Open.Variables.back()));
  return true;
}

/// Back to the owner, or across to another of its parts.
static bool stepByRunTimeOffset(Program &P) {
  const Place Object = needRecord(P, isPlainStruct);
  const Part From = anyInnerPart(P, Object);
  const Part To = P.percent(50) ? Part{Object, ""} : anyInnerPart(P, Object);
  const bool Decays =
      From.At.Ty->isPlainArray() && From.At.Ty->Element->DenseSize != 1 && P.percent(70);
  const std::string Start = P.name("part"), Back = P.name("back");
  within(P,
         {{"void *" + Start, relayed(P, Decays ? From.At.Text : From.At.address())},
          {"long " + Back,
           hidden(P, offsetIn(Object, From.Path) + " - " + offsetIn(Object, To.Path))}},
         [&] {
           useAs(P, *To.At.Ty,
                 P.anyText({"(char *)$0 - $1", "&((u8 *)$0)[-$1]", "(char *)$0 + -$1"},
                           {Start, Back}));
         });
  return true;
}

/// A member that a table of offsets selects.
static bool selectByOffset(Program &P) {
  const Place Whole = needRecord(P, isPlainStruct);
  const Part First = anyInnerPart(P, Whole);
  Part Second = First;
  for (int Tries = 8; Tries > 0 && Second.Path == First.Path; --Tries)
    if (const Part Other = anyInnerPart(P, Whole); Other.At.Ty == First.At.Ty)
      Second = Other;
  const std::string Offset =
      hidden(P, fill("$0 ? $1 : $2", {anyCondition(P, Reads::Counters), offsetIn(Whole, First.Path),
                                      offsetIn(Whole, Second.Path)}));
  useAs(P, *First.At.Ty, fill("(char *)$0 + $1", {Whole.address(), Offset}));
  return true;
}

/// Keeps records in an array of bytes that is a member of a struct.
static bool useMemberArena(Program &P) {
  const Type &Ty = anyRecordAtHand(P, &Type::isPlainData);
  const std::string Arena = P.name("arena");
  P.anyLine(
      {"$0struct { $1 } $2;", "$0struct { u32 used; $1 } $2;", "$0struct { $1 u64 used; } $2;"},
      {P.pick({"", "static "}), fill("__attribute__((aligned(16))) u8 room[3 * sizeof($0)];", {Ty}),
       Arena});
  std::vector<Variable> Kept;
  for (const char *Slot : {"k % 2", "2"}) {
    std::string Address =
        P.anyText({"&$0.room[$1 * sizeof($2)]", "($0.room + $1 * sizeof($2))"}, {Arena, Slot, Ty});
    Address = fill("(($0 *)$1)", {Ty, Address});
    if (P.percent(50)) {
      const std::string Name = P.name("p");
      P.line("$0 *$1 = ($0 *)$2;", {Ty, Name, relayed(P, Address)});
      Address = Name;
    }
    setAll(P, Kept.emplace_back(pointee(P, Address, Ty)));
  }
  workOn(P, Kept);
  for (const Variable &Each : Kept)
    observe(P, Each);
  return true;
}

/// Mostly an array.
static const Field &anyMemberToLeave(Program &P, const Type &Record) {
  const Field *Member = anyAddressableField(P, Record);
  for (int Tries = 4; Tries > 0 && !Member->Ty->isPlainArray(); --Tries)
    Member = anyAddressableField(P, Record);
  return *Member;
}

/// An optimiser may give a subscript of a member, and the bytes from there on, one address.
static bool readOnFromMember(Program &P) {
  const Place Object =
      needRecord(P, [](const Type &Ty) { return isPlainStruct(Ty) && Ty.isDense(); });
  const Type &Ty = *Object.Ty;
  const Field &Member = anyMemberToLeave(P, Ty);
  const std::string Name = P.name("whole"), Offset = offsetIn(Object, Member.Name);
  within(P, {{Object.pointer(Name), Object.address()}}, [&] {
    const Place Start = memberOf(pointee(P, Name, Ty), Member);
    const std::string Rest = fill("sizeof($0) - $1", {Ty, Offset});
    if (!Start.Ty->isPlainArray() || !Start.Ty->Element->isWord() || P.percent(50)) {
      observe(P, Start);
      return useBytes(P, Ty, Name + " + " + Offset, Rest);
    }
    P.line("size_t $0_at = k % $1, $0_skipped = $0_at * sizeof *$2; note($2[$0_at]);",
           {Name, Start.Ty->Length, Start});
    if (P.percent(50))
      return P.line("if ($0_skipped + 4 <= $2) { u32 word; memcpy(&word, (char *)$0 + $1 + "
                    "$0_skipped, 4); note(word); }",
                    {Name, Offset, Rest});
    P.line("u8 wide[sizeof($3)]; memcpy(wide, (char *)$0 + $1 + $0_skipped, $2 - $0_skipped); "
           "note(wide[$2 - $0_skipped - 1]);",
           {Name, Offset, hidden(P, Rest), Ty});
  });
  return true;
}

/// The address of a member, unlike the pointer that it decays to, may lead on to the next members.
static bool clearOnFromMember(Program &P) {
  const Place Whole = needRecord(P, isPlainStruct);
  const Field &Member = anyMemberToLeave(P, *Whole.Ty);
  const Place Start = memberOf(Whole, Member);
  const std::string Rest =
      hidden(P, fill("sizeof($0) - $1", {*Whole.Ty, offsetIn(Whole, Member.Name)}));
  const std::string Address = P.percent(50) ? Start.address() : relayed(P, Start.address());
  if (Start.Ty->isPlainArray() && Start.Ty->Element->isWord() && P.percent(50))
    P.line("for ($0 *each = ($0 *)$1; each != ($0 *)$1 + $2; each++) note(*each);",
           {*Start.Ty->Element, Address, Start.Ty->Length});
  P.line(Whole.Ty->isDense() && P.percent(50) ? "fwrite($0, 1, $1, stdout);" : "memset($0, 0, $1);",
         {Address, Rest});
  return true;
}

static bool walkToTheEnd(Program &P) {
  std::optional<Place> Array = findPlace(P, target(&Type::isPlainArray));
  if (!Array || Array->Ty->Length > 8 || P.percent(30)) {
    const Type &Item = P.percent(60) ? anyRecord(P) : anyNumberType(P);
    Array = needMember(P, arrayOf(P, Item, P.between(1, 5)));
  }
  const Type &Item = *Array->Ty->Element;
  const std::string Begin = P.name("b"), End = P.name("e");
  const std::string Past = P.anyText({"$0 + $1", "&$0[$1]", "&$0[$1 - 1] + 1", "*(&$0 + 1)"},
                                     {*Array, Array->Ty->Length});
  const Place Like = pointee(P, "", Item);
  within(P,
         {{Like.pointer(Begin), Array->Text},
          {Like.pointer(End), fill("($0)$1", {Like.pointer(), relayed(P, Past)})}},
         [&] {
           const std::string At = P.name("p");
           const std::string Head =
               P.anyText({"for ($0 = $2; $1 != $3; $1++)", "for ($0 = $2; $1 < $3; $1++)",
                          "for ($0 = $3; $1 > $2 && ($1--, 1);)", "for ($0 = $3 - 1; $1; $1 = 0)"},
                         {Like.pointer(At), At, Begin, End});
           auto Body = [&] {
             workOn(P, {pointee(P, At, Item)});
             reveal(P, P.anyText({"$2 - $0", "$0 + 1 == $2", "$0 >= $1 && $0 < $2"},
                                 {At, Begin, End}));
           };
           P.block(Head, Body, Array->Ty->Length);
         });
  return true;
}

/// Any object is an array of one.
static bool stepBackFromTheEnd(Program &P) {
  const Place Object = needRecord(P, isPlainStruct);
  const Place One = P.percent(25) ? Object : anyInnerPart(P, Object).At;
  const std::string Past = P.name("past");
  within(P,
         {{One.pointer(Past), fill("($0)$1", {One.pointer(), relayed(P, One.address() + " + 1")})}},
         [&] {
           useAs(P, *One.Ty, P.anyText({"$0 - 1", "&$0[-1]", "(char *)$0 - sizeof *$0"}, {Past}));
         });
  return true;
}

StatementKinds addressStatements() {
  static constexpr StatementKind Kinds[] = {
      {Feature::FirstMembers, 1, dispatchOnHeader, 2},
      {Feature::FirstMembers, 6, castFirstMember, 1},
      {Feature::ContainerOf, 2, leaveMember},
      {Feature::ContainerOf, 5, stepByRunTimeOffset, 1},
      {Feature::Offsets, 2, selectByOffset, 1},
      {Feature::Offsets, 1, useMemberArena, 1},
      {Feature::Offsets, 4, readOnFromMember, 1},
      {Feature::Fences, 2, readOnFromMember, 1},
      {Feature::Fences, 3, clearOnFromMember},
      {Feature::PastTheEnd, 4, walkToTheEnd, 8},
      {Feature::PastTheEnd, 3, stepBackFromTheEnd, 1},
  };
  return Kinds;
}

} // namespace rmstruct::structs
