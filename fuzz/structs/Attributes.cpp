//===- Attributes.cpp - Facts in the IR that the old layout made true -----===//

#include "fuzz/structs/Functions.h"

namespace rmstruct::structs {

static bool isLoneData(const Type &Ty) { return Ty.isPlainData() && Ty.isSelfContained(); }

/// The callee's copy is made before the call, so a restrict pointer may lead into the original.
static bool changeOriginalOfCopy(Program &P) {
  Members Fields = anyMembers(P, isLoneData);
  const Type &Item = anyNumberType(P);
  const Field Items = insertAnywhere(P, Fields, {&arrayOf(P, Item, P.pick({3, 12, 32, 40, 70}))});
  const Type &Ty = record(P, Fields);
  const Place Original = newObject(P, Ty);
  const Place Changed = P.percent(80) ? placeOf(P, spanOf(memberOf(Original, Items)))
                                      : *findWithin(P, Original, target(isAnyType));
  const Variable Kept = declareGlobal(P, Ty, P.pick({"", "static "}));
  const bool Returns = P.percent(25), CopyFirst = P.percent(50);
  const std::string Name = P.name("f");
  P.define(fill(CopyFirst ? "$0NOINLINE $1 $2($3 copy, $4, u32 k)"
                          : "$0NOINLINE $1 $2($4, $3 copy, u32 k)",
                {P.pick({"", "static "}), Returns ? Ty.Name : "void", Name, Ty,
                 Changed.pointer("__restrict part")}),
           [&] {
             P.Open.IsPure = true;
             setAll(P, pointee(P, "part", *Changed.Ty));
             const Variable Copy = named(P, "copy", Ty);
             if (P.percent(20))
               workOn(P, {Copy});
             if (Returns || P.percent(80))
               P.line(Returns ? "return copy;" : "$0 = copy;", {Kept});
             else
               noteAll(P, Copy);
           });
  P.line(CopyFirst ? "$0$1($2, $3, k);" : "$0$1($3, $2, k);",
         {Returns ? P.pick({Kept.Text, Original.Text}) + " = " : "", Name, Original,
          Changed.address()});
  return true;
}

/// Two members of one object are disjoint.
static bool restrictTwoMembers(Program &P) {
  const Place Object =
      needRecord(P, [](const Type &Ty) { return Ty.Kind == Type::Struct && isLoneData(Ty); });
  const std::vector<Variable> All = membersOf(Object);
  const std::vector<unsigned> Order = P.shuffled(All.size());
  const Variable &A = All[Order.front()], &B = All[Order.back()];
  if (&A == &B || !A.Addressable || !B.Addressable)
    return false;
  inFunction(P,
             {{A.pointer("__restrict a"), A.address()},
              {B.pointer("__restrict b"), B.address()},
              {Object.Ty->Name + " copy", Object.Text}},
             [&] {
               P.Open.IsPure = true;
               P.add(named(P, "copy", *Object.Ty, /*Writable=*/false));
               workOn(P, {pointee(P, "a", *A.Ty), pointee(P, "b", *B.Ty)});
             });
  return true;
}

/// An address that leaves a function only in its result, and is then used beside the original.
static bool returnAddressInPair(Program &P) {
  const Place Object =
      P.percent(60) ? Place(declareLocal(P, integer(P, P.pick({4, 8})))) : needRecord(P);
  const std::string Name = P.name("pair");
  P.share(P.anyText(
      {"typedef struct { $0; $1 count; } Pair_$2;", "typedef struct { $1 count; $0; } Pair_$2;"},
      {Object.pointer("to"), integer(P, P.pick({4, 8})), Name}));
  P.global("$0NOINLINE Pair_$1 $1($2, u32 k) { Pair_$1 made; made.to = $3, made.count = k + 1; "
           "return made; }",
           {P.pick({"", "static "}), Name, Object.pointer("to"),
            P.pick({"to", "to", "k >> 20 ? 0 : to"})});
  P.line("Pair_$0 $0_result = $0($1, k);", {Name, Object.address()});
  setAll(P, Object);
  setAll(P, pointee(P, Name + "_result.to", *Object.Ty));
  observe(P, Object);
  reveal(P, Name + "_result.count");
  return true;
}

/// Functions whose result comes back in registers, with attributes that say they write nothing.
static bool returnInRegisters(Program &P) {
  Members Fields;
  for (int Left = P.between(2, 3); Left > 0; --Left)
    Fields.push_back({&anyNumberType(P)});
  if (P.percent(60))
    Fields = {Fields.front(), {&integer(P, 8)}};
  const Type &Ty = record(P, Fields);
  std::string Name =
      addPureFunction(P, Ty,
                      fill("$0$1", {P.pick({"", "", "static "}),
                                    P.pick({"", "", "NOINLINE ", "NOINLINE __attribute__((const)) ",
                                            "NOINLINE __attribute__((pure)) "})}));
  if (P.percent(45)) {
    const std::string Inner = std::exchange(Name, P.name("forward"));
    P.global(P.anyText(
        {"$0 $1(u32 k) { return $2(k + 1); }",
         "NOINLINE $0 $1(u32 k) { return k & 1 ? $2(k) : $2(7); }", "$0 (*volatile $1)(u32) = $2;",
         P.isCxx() ? "auto &$1 = $2;" : R"($0 $1(u32) __attribute__((alias("$2")));)"},
        {Ty, Name, Inner}));
  }
  if (P.percent(15)) // It has no caller.
    return true;
  const Variable Result = declareLocal(P, Ty, Name + "(k)");
  if (P.percent(40))
    P.loop(3, [&](const std::string &Turn) {
      observe(P, P.pick(membersOf(named(P, fill("$0($1)", {Name, Turn}), Ty, false))));
    });
  observe(P, Result);
  return true;
}

/// The caller's frame is gone when the callee runs, so no temporary of its may be passed on.
static bool forwardByTailCall(Program &P) {
  const Type &Ty = record(P, {{&integer(P, P.pick({2, 4}))}, {&integer(P, P.pick({1, 4}))}});
  const Place Object = newObject(P, Ty);
  const std::string Name = P.name("again");
  P.helper(
      fill("$0 $1($0 *state, u32 k)", {Ty, Name}),
      [&] {
        P.line("if (!k) return *state;");
        workOn(P, {pointee(P, "state", Ty)});
        P.line("__attribute__((musttail)) return $0(state, k / 4);", {Name});
      },
      6);
  observe(P, declareLocal(P, Ty, fill("$0($1, k)", {Name, Object.address()})));
  return true;
}

static bool relyOnAlignment(Program &P) {
  const unsigned Alignment = 16 << P.below(4);
  const Type &Lanes = arrayOf(P, scalar(P, "u32"), P.pick({4, 8, 12}));
  Members Fields = anyMembers(P);
  const Field Wide = insertAnywhere(P, Fields, {.Ty = &Lanes, .Alignment = Alignment});
  const Type &Ty = record(P, Fields);
  const std::vector<Variable> Objects = {newObject(P, Ty), newObject(P, Ty)};
  workOn(P, Objects);
  const std::string Name = P.name("lanes");
  const std::string Chosen =
      P.anyText({"$1", "$0 ? $1 : $2"},
                {anyCondition(P), memberOf(Objects[0], Wide), memberOf(Objects[1], Wide)});
  within(P, {{"u32 *" + Name, Chosen}}, [&] {
    P.anyLine({"*(Lanes *)$2 += *(Lanes *)$2 >> 3;", "((Lanes *)$2)[k % ($1 / 4)] ^= k;",
               "note((size_t)$2 % $0);",
               "u32 *known = (u32 *)__builtin_assume_aligned($2, $0); FOR(i, $1) known[i] += k;"},
              {Alignment, Lanes.Length, Name});
  });
  return true;
}

static bool annotateObjects(Program &P) {
  const Type &Ty = anyRecordAtHand(P);
  workOn(P, {newObject(P, Ty), newObject(P, arrayOf(P, Ty, P.between(2, 4)))});
  return true;
}

/// On the host, the low address spaces are all the same memory.
static bool useAddressSpace(Program &P) {
  const Type &Ty = anyRecordAtHand(P, isLoneData);
  const std::string Space = fill("SPACE($0) ", {P.pick({1, 1, 3})});
  const Type &Whole = P.percent(60) ? arrayOf(P, Ty, P.between(2, 5)) : Ty;
  const Variable Far = declareGlobal(P, Whole, "static " + Space);
  workOn(P, {Far});
  const bool StartsFar = P.percent(60);
  const Place From =
      StartsFar ? *findWithin(P, Far, {.Accepts = is(Ty)}) : needPlace(P, Ty, target(isAnyType));
  const std::string Seen = !StartsFar ? "SPACE(4) " : P.percent(50) ? Space : "";
  const std::string Name = P.name("cast");
  within(P,
         {{declaration(Ty, "*" + Name, Seen),
           fill("($0)$1", {declaration(Ty, "*", Seen), From.address()})}},
         [&] {
           Variable Cast = pointee(P, Name, Ty);
           Cast.Addressable = Seen.empty();
           workOn(P, {Cast});
         });
  return true;
}

StatementKinds attributeStatements() {
  static constexpr StatementKind Kinds[] = {
      {Feature::Restrict, 4, changeOriginalOfCopy, 8},
      {Feature::Restrict, 1, restrictTwoMembers, 1},
      {Feature::SmallResults, 2, returnAddressInPair},
      {Feature::SmallResults, 3, returnInRegisters, 4},
      {Feature::SmallResults, 1, forwardByTailCall, 6},
      {Feature::OverAligned, 3, relyOnAlignment, 1},
      {Feature::Annotations, 2, annotateObjects, 1},
      {Feature::AddressSpaces, 4, useAddressSpace, 1},
  };
  return Kinds;
}

} // namespace rmstruct::structs
