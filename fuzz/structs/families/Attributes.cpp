//===- Attributes.cpp - Facts in the IR that the old layout made true -----===//

#include "fuzz/structs/families/Writers.h"

namespace rmstruct::families {

/// The callee's copy is made before the call, so a restrict pointer may lead into the original.
static void changeOriginalOfCopy(Draft &D, const Place &Original, const Member &Items) {
  const Type &Ty = *Original.Ty;
  const Place Array = Original.member(Items);
  const Place Changed =
      D.percent(80) ? Array.element(anyIndex(D, Array.Ty->Length))
                    : *anyPart(D, {Original}, [](const Place &At) { return At.Addressable; });
  const Place Kept = D.Printed.emplace_back(newGlobal(D, Ty, D.pick({"", "static "})));
  const bool Returns = D.percent(25);
  const std::string Pointer = Changed.pointer("restrict part"), Name = D.name("f");
  const bool CopyFirst = D.percent(50);
  D.define(fill(CopyFirst ? "$0NOINLINE $1 $2($3 copy, $4, u32 k)"
                          : "$0NOINLINE $1 $2($4, $3 copy, u32 k)",
                {D.pick({"", "static "}), Returns ? Ty.Name : "void", Name, Ty, Pointer}),
           [&] {
             setAll(D, pointee("part", *Changed.Ty));
             if (D.percent(20))
               stir(D, {{"copy", &Ty}});
             if (Returns)
               D.line("return copy;");
             else if (D.percent(80))
               D.line("$0 = copy;", {Kept});
             else
               noteAll(D, {"copy", &Ty});
           });
  D.line(CopyFirst ? "$0$1($2, $3, k);" : "$0$1($3, $2, k);",
         {Returns ? D.pick({Kept, Original}).Text + " = " : "", Name, Original, Changed.address()});
}

void writeRestrict(Draft &D) {
  Members Fields = anyMembers(D, 0);
  const Member Items =
      insertAnywhere(D, Fields, {&anyArrayOf(D, anyNumber(D), {3, 12, 32, 40, 70})});
  const Type &Ty = record(D, Fields);
  defineMain(D, [&] {
    const Place Object = anyObject(D, Ty);
    if (D.percent(80))
      return changeOriginalOfCopy(D, Object, Items);
    // Two members of one object are disjoint.
    const std::vector<unsigned> Order = D.shuffled(Ty.Fields.size());
    const Place A = Object.members()[Order[0]], B = Object.members()[Order[1]];
    withValues(
        D,
        {{A.pointer("restrict a"), A.address()},
         {B.pointer("restrict b"), B.address()},
         {Ty.Name + " copy", Object.Text}},
        [&] { stir(D, {pointee("a", *A.Ty), pointee("b", *B.Ty), {"copy", &Ty, false}}, 2); });
  });
}

/// An address that leaves a function only in its result, and is then used beside the original.
static void returnAddressInPair(Draft &D) {
  const Place Object =
      D.percent(60) ? newLocal(D, integer(D, D.pick({4, 8}))) : anyObject(D, anyRecord(D, 0));
  const std::string Pair = D.name("Pair"), Name = D.name("span");
  D.share(
      D.anyText({"typedef struct { $0; $1 count; } $2;", "typedef struct { $1 count; $0; } $2;"},
                {Object.pointer("to"), integer(D, D.pick({4, 8})), Pair}));
  D.global("$0NOINLINE $1 $2($3, u32 k) { return ($1){.to = $4, .count = k + 1}; }",
           {D.pick({"", "static "}), Pair, Name, Object.pointer("to"),
            D.pick({"to", "to", "k >> 20 ? 0 : to"})});
  D.line("$0 $1_result = $1($2, k);", {Pair, Name, Object.address()});
  setAll(D, Object);
  setAll(D, pointee(Name + "_result.to", *Object.Ty));
  noteAll(D, Object);
  D.line("note($0_result.count);", {Name});
}

/// Functions whose result comes back in registers, with attributes that say they write nothing.
static void returnInRegisters(Draft &D) {
  Members Fields;
  for (int Left = D.between(2, 3); Left > 0; --Left)
    Fields.push_back({&anyNumber(D)});
  if (D.percent(60))
    Fields = {Fields.front(), {&integer(D, 8)}};
  const Type &Ty = record(D, Fields);
  std::string Name = D.name("make");
  D.define(
      fill("$0$1$2 $3(u32 k)", {D.pick({"", "", "static "}),
                                D.pick({"", "", "NOINLINE ", "NOINLINE __attribute__((const)) ",
                                        "NOINLINE __attribute__((pure)) "}),
                                Ty, Name}),
      [&] {
        D.line("$0 made;", {Ty});
        setAll(D, {"made", &Ty});
        D.line("return made;");
      });
  const std::string Inner = Name;
  if (D.percent(45)) {
    Name = D.name("forward");
    D.global(
        D.pick({"$0 $1(u32 k) { return $2(k + 1); }",
                "NOINLINE $0 $1(u32 k) { return k & 1 ? $2(k) : $2(7); }",
                "$0 (*volatile $1)(u32) = $2;", R"($0 $1(u32) __attribute__((alias("$2")));)"}),
        {Ty, Name, Inner});
  }
  if (D.percent(15))
    return;
  const Place Result = {D.name("r"), &Ty};
  D.line("$0 $1 = $2(k);", {Ty, Result, Name});
  if (D.percent(40))
    D.loop(3, [&](const std::string &Turn) {
      D.line("note($0($1).$2);", {Name, Turn, D.pick(Ty.Fields).Name});
    });
  noteAll(D, Result);
}

/// The caller's frame is gone when the callee runs, so no temporary of its may be passed on.
static void forwardByTailCall(Draft &D) {
  const Type &Ty = record(D, {{&integer(D, D.pick({2, 4}))}, {&integer(D, D.pick({1, 4}))}});
  const Place Object = anyObject(D, Ty);
  const std::string Name = D.name("again");
  D.helper(fill("$0 $1($0 *state, u32 k)", {Ty, Name}), [&] {
    D.line("if (!k) return *state;");
    stir(D, {pointee("state", Ty)});
    D.line("__attribute__((musttail)) return $0(state, k / 4);", {Name});
  });
  D.line("$0 $1_result = $1($2, k);", {Ty, Name, Object.address()});
  noteAll(D, {Name + "_result", &Ty});
}

void writeSmallResults(Draft &D) {
  defineMain(D, [&] {
    D.pick({returnAddressInPair, returnAddressInPair, returnInRegisters, returnInRegisters,
            returnInRegisters, forwardByTailCall})(D);
  });
}

void writeOverAligned(Draft &D) {
  D.Types.OverAligned = 20;
  const unsigned Alignment = 16 << D.below(4);
  const Type &Lanes = anyArrayOf(D, number(D, {Type::Integer, "u32", 4}), {4, 8, 12});
  Members Fields = anyMembers(D);
  const Member Wide = insertAnywhere(D, Fields, {.Ty = &Lanes, .Alignment = Alignment});
  const Type &Ty = record(D, Fields);
  D.share("typedef u32 Vector __attribute__((vector_size(16), may_alias));");
  defineMain(D, [&] {
    const Scope Objects = {anyObject(D, Ty), anyObject(D, Ty)};
    stir(D, Objects, D.between(1, 2));
    const std::string Chosen =
        D.anyText({"$1", "$0 ? $1 : $2"},
                  {anyCondition(D), Objects[0].member(Wide), Objects[1].member(Wide)});
    withValues(D, {{"u32 *lanes", Chosen}}, [&] {
      D.anyLine({"*(Vector *)lanes += *(Vector *)lanes >> 3;",
                 "((Vector *)lanes)[k % ($1 / 4)] ^= k;", "note((size_t)lanes % $0);",
                 "u32 *known = __builtin_assume_aligned(lanes, $0); FOR(i, $1) known[i] += k;"},
                {Alignment, Lanes.Length});
    });
  });
}

void writeAnnotations(Draft &D) {
  D.Types.Annotations = D.between(25, 60);
  const Type &Ty = anyRecord(D);
  defineMain(D, [&] {
    Scope Objects = {anyObject(D, Ty), anyObject(D, arrayOf(D, Ty, D.between(2, 4)))};
    // One variable is packed on request, which the others that meet it must bear.
    if (D.percent(30))
      Objects.push_back(D.Printed.emplace_back(
          newGlobal(D, Ty, R"(__attribute__((annotate("rm_struct.pack"))) )")));
    stir(D, Objects, D.between(2, 4));
  });
}

/// On the host, the low address spaces are all the same memory.
void writeAddressSpaces(Draft &D) {
  const Type &Ty = anyRecord(D);
  D.share("#define SPACE(n) __attribute__((address_space(n)))");
  defineMain(D, [&] {
    Scope Objects = {anyObject(D, Ty)};
    for (int Left = D.between(1, 2); Left > 0; --Left) {
      const std::string Space = fill("SPACE($0) ", {D.pick({1, 1, 3})});
      Place Far =
          newGlobal(D, D.percent(60) ? arrayOf(D, Ty, D.between(2, 5)) : Ty, "static " + Space);
      Far.Space = Space;
      Objects.push_back(D.Printed.emplace_back(Far));
    }
    stir(D, Objects, D.between(2, 3));
    if (D.percent(40))
      return;
    const Place From = *anyPart(D, Objects, [](const Place &At) { return At.Ty->isRecord(); });
    Place Cast = From.renamed("(*cast)");
    Cast.Space = From.Space.empty() ? "SPACE(4) " : "";
    withValues(D, {{Cast.pointer("cast"), fill("($0)$1", {Cast.pointer(""), From.address()})}},
               [&] { stir(D, {Cast}); });
  });
}

} // namespace rmstruct::families
