//===- Classes.cpp - Lambdas, templates, methods and pointers to members --===//

#include "fuzz/structs/Functions.h"

namespace rmstruct::structs {

static bool captureInLambda(Program &P) {
  const Place ByReference = needRecord(P), ByCopy = needRecord(P);
  const std::string Name = P.name("lambda");
  const std::string Head =
      fill("auto $0 = [&$0_to = $1, $0_copy = $2](u32 k) mutable", {Name, ByReference, ByCopy});
  auto Body = [&] {
    const Variable Copy = named(P, Name + "_copy", *ByCopy.Ty);
    workOn(P, {named(P, Name + "_to", *ByReference.Ty), Copy});
    observe(P, Copy);
  };
  P.line(P.function(Head, Body, 2) + ";");
  P.global("template <class F> $1void $0_twice(F $2f, u32 k) { f(k), f(k + 1); }",
           {Name, P.pick({"", "NOINLINE "}), P.pick({"", "&"})});
  P.line("$0_twice($0, k);", {Name});
  return true;
}

static bool swapByTemplate(Program &P) {
  const Place A = needRecord(P);
  const std::string Name = P.name("exchange");
  P.global(P.anyText(
      {"template <class T> void $0(T &a, T &b) { T t = static_cast<T &&>(a); a = b; b = t; }",
       "template <class T> T &$0(T &a, const T &b) { return a = T(b); }"},
      {Name}));
  P.line("$0($1, $2);", {Name, A, needPlace(P, *A.Ty, target(isAnyType))});
  return true;
}

static bool iterate(Program &P) {
  const Variable All = needSpan(P, anyRecordAtHand(P));
  if (P.isFirst("Range"))
    P.share("template <class T> struct Range {\n"
            "  struct Cursor { T *base; u32 at;\n"
            "    T &operator*() const { return base[at]; } void operator++() { ++at; }\n"
            "    bool operator!=(Cursor o) const { return base + at != o.base + o.at; } };\n"
            "  T *first; u32 count;\n"
            "  Cursor begin() const { return {first, 0}; } Cursor end() const { return {first, "
            "count}; }\n"
            "};");
  const std::string Item = P.name("item");
  P.block(
      fill("for (auto &$0 : Range<$1>{$2, $3})", {Item, *All.Ty, All, All.Length}),
      [&] { workOn(P, {named(P, Item, *All.Ty)}); }, 8);
  return true;
}

static bool selectByMemberPointer(Program &P) {
  const Type &Ty = P.percent(50) ? anyNumberType(P) : anyRecordAtHand(P);
  Members Fields = {{&anyNumberType(P)}};
  const Field A = insertAnywhere(P, Fields, {&Ty}), B = insertAnywhere(P, Fields, {&Ty});
  const Place Object = newObject(P, record(P, Fields));
  const std::string Name = P.name("object"), Which = P.name("which");
  within(P,
         {{fill("$0 &$1", {*Object.Ty, Name}), Object.Text},
          {fill("$0 $1::*$2", {Ty, *Object.Ty, Which}),
           fill("$0 ? &$1::$2 : &$1::$3", {anyCondition(P), *Object.Ty, A.Name, B.Name})}},
         [&] { workOn(P, {named(P, fill("($0.*$1)", {Name, Which}), Ty)}); });
  return true;
}

/// A class whose methods share one signature, and are called by name or through a pointer.
static bool callMethods(Program &P, bool ByPointer) {
  Function &F = P.percent(50) ? drawPlainSignature(P) : drawSignature(P);
  // Each body would free its block in its own way.
  const unsigned Count = F.Returns == Function::HeapBlock ? 1 : P.between(1, 2);
  std::string Methods;
  for (unsigned I = 0; I < Count; ++I)
    Methods += fill("\n  $0;", {header(F, F.Names.emplace_back(P.name("run")))});
  const Type &Class = record(P, anyMembers(P, isAnyType), Methods);
  for (const std::string &Name : F.Names) {
    const std::string Head =
        P.pick({"", "inline ", "NOINLINE "}) + header(F, Class.Name + "::" + Name);
    P.global(definition(P, F, Head, membersOfThis(P, Class)));
  }
  const Place Object = declareMembers(P, Class);
  if (!ByPointer) {
    for (const std::string &Name : F.Names)
      call(P, F, Object.Text + "." + Name);
    return true;
  }
  const std::string Which = P.name("which");
  P.line("auto $0 = $1 ? &$2::$3 : &$2::$4;",
         {Which, anyCondition(P), Class, F.Names.front(), F.Names.back()});
  within(P,
         {{fill("$0 &$1_of", {Class, Which}), Object.Text},
          {fill("decltype(&$0::$1) $2_is", {Class, F.Names.front(), Which}), Which}},
         [&] {
           call(P, F, fill("($0_of.*$0_is)", {Which}));
           observeLocals(P);
         });
  return true;
}

StatementKinds classStatements() {
  static constexpr StatementKind Kinds[] = {
      {Feature::Classes, 2, captureInLambda, 2},
      {Feature::Classes, 1, swapByTemplate},
      {Feature::Classes, 2, iterate, 8},
      {Feature::Methods, 3, [](Program &P) { return callMethods(P, /*ByPointer=*/false); }, 2},
      {Feature::MemberPointers, 3, selectByMemberPointer, 1},
      {Feature::MemberPointers, 3, [](Program &P) { return callMethods(P, /*ByPointer=*/true); },
       1},
  };
  return Kinds;
}

} // namespace rmstruct::structs
