//===- Exceptions.cpp - throw and longjmp ---------------------------------===//
//
// Only the statements inside an attempt raise, and the helpers that they make. So nothing unwinds
// past a block that has memory to free.
//
//===----------------------------------------------------------------------===//

#include "fuzz/structs/Statements.h"

namespace rmstruct::structs {

static bool raiseAtTimes(Program &P) {
  if (P.Open.May.Raise)
    P.line("if ($0) $1", {P.percent(50) ? anyCondition(P) : fill("k % $0", {P.between(2, 4)}),
                          P.Open.May.Raise()});
  return bool(P.Open.May.Raise);
}

/// Changes an object before and after it may raise.
static void changeAroundRaise(Program &P, const Variable &Object) {
  change(P, Object);
  raiseAtTimes(P);
  workOn(P, {Object});
}

/// A destructor that works through a reference while the stack unwinds.
static void declareGuard(Program &P) {
  const Place Held = needRecord(P);
  const std::string Name = P.name("Guard");
  P.global("struct $0 { $1 &held; u32 k;\n$2 };",
           {Name, *Held.Ty, P.function(fill("~$0()", {Name}), [&] {
              change(P, P.add(named(P, "held", *Held.Ty)));
            })});
  P.line("$0 $1{$2, k};", {Name, P.name("guard"), Held});
  // Whether it changed a returned variable would depend on the elision of a copy.
  P.Open.May.Return = {};
}

static void tryAndCatch(Program &P) {
  // The memory of an exception has no greater alignment.
  const Type &Ty = P.percent(70)
                       ? anyRecordAtHand(P, [](const Type &Each) { return Each.Alignment <= 16; })
                       : scalar(P, "u32");
  const Place Object = needRecord(P);
  P.block("try", [&] {
    P.Open.May.Raise = [&, Outer = P.Open.May.Raise] {
      return Outer && P.percent(30) ? Outer() : fill("throw $0($1);", {Ty, anyValue(P, Ty)});
    };
    if (P.percent(50))
      declareGuard(P);
    const std::string Name = P.name("tried");
    within(P, {{Object.pointer(Name), Object.address()}}, [&] {
      if (P.percent(20))
        declareGuard(P);
      changeAroundRaise(P, pointee(P, Name, *Object.Ty));
    });
    writeBody(P);
  });
  const std::string Name = P.name("caught");
  if (P.percent(15))
    return P.block("catch (...)", [&] { change(P, Object); });
  P.block(P.anyText({"catch ($0 $1)", "catch ($0 &$1)"}, {Ty, Name}), [&] {
    observe(P, P.add(named(P, Name, Ty)));
    change(P, Object);
    if (P.percent(25))
      raiseAtTimes(P);
  });
}

/// A jump leaves the changed locals of the function that called `setjmp` without a value.
static void jumpBack(Program &P) {
  const Place Object = needRecord(P);
  const std::string Buffer = P.name("again"), Name = P.name("tried");
  P.global("static long $0[64];", {Buffer});
  auto Attempt = [&](const std::string &Address) {
    P.block(fill("if (!_setjmp($0))", {Buffer}), [&] {
      P.Open.May.Raise = [&] { return fill("_longjmp($0, 1);", {Buffer}); };
      inFunction(P, {{Object.pointer(Name), Address}},
                 [&] { changeAroundRaise(P, pointee(P, Name, *Object.Ty)); });
    });
  };
  if (!P.Open.IsEntry && Object.Lifetime <= Caller)
    Attempt(Object.address());
  else
    inFunction(P, {{Object.pointer(Name), Object.address()}}, [&] { Attempt(Name); });
}

StatementKinds exceptionStatements() {
  static constexpr StatementKind Kinds[] = {
      {Feature::Exceptions, 6,
       [](Program &P) {
         P.isCxx() ? tryAndCatch(P) : jumpBack(P);
         return true;
       },
       1},
      {Feature::Exceptions, 8, raiseAtTimes},
  };
  return Kinds;
}

} // namespace rmstruct::structs
