//===- Functions.cpp - Random signatures, definitions and calls -----------===//

#include "Functions.h"
#include "Pointers.h"
#include "Statements.h"
#include "Values.h"

#include <algorithm>

namespace rmstruct::structs {

static constexpr uint64_t MaxCallCost = 20000;
static constexpr unsigned MaxRecursionDepth = 3;
static constexpr unsigned MaxRecursiveCalls = 2;
/// The calls in a full tree of that depth and fan-out.
static constexpr unsigned MaxActivations = 15;

static Parameter anyParameter(Program &P) {
  const Type *Record = P.Types.anyRecord();
  bool Writable = P.Choose.percent(75);
  if (P.Choose.uses(Feature::ContainerOf, 40))
    if (const Field *Inner = anyAddressableField(P, *Record))
      return {.Kind = Parameter::Member, .Ty = Record, .Inner = Inner};
  if (P.Choose.uses(Feature::FoldedIndices, 25))
    return {.Kind = Parameter::Index, .Bounds = anyBounds(P)};
  if (P.Choose.percent(45))
    return {.Kind = Parameter::Value, .Ty = P.Types.anyValueType()};

  // A pointer to a member's type serves members and ordinary variables alike.
  const Field *Inner = P.Choose.percent(25) ? anyAddressableField(P, *Record) : nullptr;
  Parameter::Kinds Kind = P.Choose.uses(Feature::Walks, 25) ? Parameter::Range
                          : P.Choose.percent(25)            ? Parameter::Span
                                                            : Parameter::Reference;
  if (Inner && Inner->Ty->Kind == Type::Array && Kind != Parameter::Reference)
    return {.Kind = Kind, .Ty = Inner->Ty->Element, .Writable = Writable};
  if (!Inner && P.Choose.uses(Feature::StoredPointers, 20))
    Record = P.Types.pointerTo(Record);
  return {.Kind = Kind, .Ty = Inner ? Inner->Ty : Record, .Writable = Writable};
}

/// The typedef of a callback precedes the records that hold it, and the other callbacks.
static bool needsNoDefinition(const Parameter &Param) {
  const Type *Named = Param.Inner ? Param.Inner->Ty : Param.Ty;
  return !Named || (Named->Kind != Type::Array && Named->Kind != Type::Callback);
}

Family anyFamily(Program &P, const Type *Callback) {
  Family New{.Callback = Callback, .Recursive = P.Choose.uses(Feature::Recursion, 50)};
  for (int Left = Callback ? P.Choose.between(2, 3) : 1; Left > 0; --Left)
    New.Names.push_back(P.freshName("f"));
  // Many parameters use up the registers, after which small structs are passed in memory too.
  for (size_t Count = P.Choose.pick({1, 1, 2, 2, 2, 3, 3, 6}); New.Parameters.size() < Count;)
    if (Parameter Param = anyParameter(P); !Callback || needsNoDefinition(Param))
      New.Parameters.push_back(Param);

  if (P.Choose.uses(Feature::References, 30)) {
    // The parameter ensures that there is something to return.
    New.Result = P.Types.anyRecord();
    New.ReturnsReference = true;
    New.Parameters.push_back({.Kind = Parameter::Reference, .Ty = New.Result});
  } else if (P.Choose.percent(75)) {
    New.Result = P.Types.anyValueType();
  }
  if (P.Choose.uses(Feature::Varargs, 50))
    New.Parameters.push_back({.Kind = Parameter::Variadic, .Ty = P.Types.anyRecord()});
  return New;
}

static std::string nameOfParameter(size_t Position) { return fill("a$0", {Position}); }

static std::string declareParameter(const Parameter &Param, const std::string &Name) {
  auto Pointer = [&](const std::string &Called) {
    return declaration(*Param.Ty, "*" + Called, Param.Writable ? "" : "const ");
  };
  switch (Param.Kind) {
  case Parameter::Value:
    return declaration(*Param.Ty, Name);
  case Parameter::Reference:
    return Pointer(Name);
  case Parameter::Span:
    return fill("$0, u32 $1n", {Pointer(Name), Name});
  case Parameter::Range:
    return fill("$0, $1", {Pointer(Name), Pointer(Name + "e")});
  case Parameter::Index:
    return "int " + Name;
  case Parameter::Member:
    return declaration(*Param.Inner->Ty, "*" + Name);
  case Parameter::Variadic:
    break;
  }
  return "int last, ...";
}

static std::string header(const Family &Functions, const std::string &Declarator) {
  std::string List = "u32 k";
  for (size_t I = 0; I < Functions.Parameters.size(); ++I)
    append(List, ", ", declareParameter(Functions.Parameters[I], nameOfParameter(I)));
  std::string Text = fill("$0$1($2)", {Functions.ReturnsReference ? "*" : "", Declarator, List});
  return Functions.Result ? declaration(*Functions.Result, Text) : "void " + Text;
}

std::string callbackTypedef(const Family &Functions) {
  return fill("typedef $0;\n", {header(Functions, fill("(*$0)", {Functions.Callback->Name}))});
}

std::string prototypes(Program &P, const Family &Functions) {
  std::string Text;
  for (const std::string &Name : Functions.Names)
    Text += fill("$0$1;\n", {P.Choose.pick({"static NOINLINE ", "NOINLINE ", "static ", ""}),
                             header(Functions, Name)});
  return Text;
}

static void bringIntoScope(Program &P, const Parameter &Param, const std::string &Name) {
  Variable Var{.Name = Name, .Ty = Param.Ty, .Lifetime = Caller, .Writable = Param.Writable};
  switch (Param.Kind) {
  case Parameter::Index:
    return P.Counters.push_back({Name, Param.Bounds.Low, Param.Bounds.Values});
  case Parameter::Member:
    return declareReference(P, *Param.Ty, /*Writable=*/true,
                            containerOf(Name, *Param.Ty, *Param.Inner));
  case Parameter::Variadic:
    P.line("__builtin_va_list rest;");
    P.line("__builtin_va_start(rest, last);");
    P.line("$0 $1 = __builtin_va_arg(rest, $0);", {Param.Ty->Name, Name});
    P.line("__builtin_va_end(rest);");
    [[fallthrough]];
  case Parameter::Value:
    Var.Lifetime = P.lifetime();
    break;
  case Parameter::Reference:
    Var.Kind = Variable::Reference;
    Var.Movable = true;
    break;
  case Parameter::Span:
    Var.Kind = Variable::Span;
    Var.Length = Name + "n";
    break;
  case Parameter::Range:
    Var.Kind = Variable::Span;
    Var.End = Name + "e";
    Var.Length = fill("(u32)($0 - $1)", {Var.End, Name});
    break;
  }
  P.Variables.push_back(Var);
}

static std::string anyReturn(Program &P) {
  const Type *Result = P.Current->Result;
  if (!Result)
    return "return;";
  if (!P.Current->ReturnsReference)
    return fill("return $0;", {anyValue(P, *Result)});
  Wanted Want{.Accepts = is(Result),
              .Path = Reads::Counters,
              .Writable = true,
              .Addressable = true,
              .MaxLifetime = Caller};
  return fill("return $0;", {findPlace(P, Want)->address()});
}

static bool recurse(Program &P) {
  if (!P.RecursiveCallsLeft || P.Repeats > 1)
    return false;
  --P.RecursiveCallsLeft;
  underGuard(P, "k > 0", [&] { call(P, *P.Current); });
  return true;
}

void define(Program &P, Family &Functions) {
  P.Current = &Functions;
  uint64_t MostCost = 0;
  for (const std::string &Name : Functions.Names) {
    P.Cost = 0;
    P.StatementsLeft = P.Choose.between(2, 8);
    P.RecursiveCallsLeft = Functions.Recursive ? MaxRecursiveCalls : 0;
    P.open(header(Functions, Name));
    P.Counters.push_back({"k"});
    for (size_t I = 0; I < Functions.Parameters.size(); ++I)
      bringIntoScope(P, Functions.Parameters[I], nameOfParameter(I));

    writeStatements(P, 1);
    recurse(P);
    while (P.StatementsLeft > 0)
      writeStatements(P, 1);
    noteLocals(P);
    P.line("$0", {anyReturn(P)});
    P.close("}\n");
    MostCost = std::max(MostCost, P.Cost);
  }
  Functions.Cost = MostCost * (Functions.Recursive ? MaxActivations : 1);
  Functions.Defined = true;
  P.Current = nullptr;
  P.RecursiveCallsLeft = 0;
}

/// May first declare the object to pass. What must hold for the argument is added to \p Guard.
static std::string anyArgument(Program &P, const Parameter &Param, std::string &Guard) {
  if (Param.Kind == Parameter::Index)
    return anyValueWithin(P, Param.Bounds);
  if (Param.Kind == Parameter::Value)
    return anyValue(P, *Param.Ty);
  if (Param.Kind == Parameter::Variadic)
    return "0, " + anyValue(P, *Param.Ty);

  Wanted Want{.Accepts = is(Param.Ty), .Writable = Param.Writable, .Addressable = true};
  if (Param.Kind == Parameter::Reference || Param.Kind == Parameter::Member) {
    Place Target = needPlace(P, *Param.Ty, Want);
    append(Guard, " && ", Target.Guard);
    return (Param.Inner ? memberOf(Target, *Param.Inner) : Target).address();
  }
  std::optional<Span> Items = findSpan(P, Want);
  if (!Items) {
    declareLocal(P, *P.Types.arrayOf(Param.Ty, P.Choose.between(1, 3)));
    Items = findSpan(P, Want);
  }
  return fill(Param.Kind == Parameter::Span ? "$0, $1" : "$0, $0 + $1",
              {Items->Begin, Items->Length});
}

static void useResult(Program &P, const Family &Callees, const std::string &Call) {
  if (!Callees.Result)
    return P.line("$0;", {Call});
  if (Callees.ReturnsReference) {
    declareReference(P, *Callees.Result, /*Writable=*/true, Call);
    return writeStatements(P, 1);
  }
  // The callee may reach the target too. Its path reads no memory, which the call could change.
  if (P.Choose.percent(45))
    if (auto Target = findPlace(
            P, {.Accepts = is(Callees.Result), .Path = Reads::Counters, .Writable = true}))
      return P.line("$0 = $1;", {Target->Text, Call});
  Variable Result{.Name = P.freshName("v"), .Ty = Callees.Result, .Lifetime = P.lifetime()};
  P.line("$0 = $1;", {declaration(*Result.Ty, Result.Name), Call});
  P.Variables.push_back(Result);
}

void call(Program &P, Family &Callees) {
  std::string Guard, Callee = P.Choose.pick(Callees.Names);
  if (Callees.Callback && P.Choose.percent(85)) {
    Place Slot = needPlace(P, *Callees.Callback, {});
    Callee = Slot.Text;
    Guard = Slot.Guard;
    append(Guard, " && ", Slot.Text);
  }

  std::string Arguments = &Callees == P.Current ? "k - 1" : anyInteger(P, Reads::Memory);
  if (Callees.Recursive && &Callees != P.Current)
    Arguments += fill(" % $0", {MaxRecursionDepth + 1});
  for (const Parameter &Param : Callees.Parameters)
    append(Arguments, ", ", anyArgument(P, Param, Guard));

  Callees.Called |= Callees.Defined;
  P.Cost += P.Repeats * Callees.Cost;
  underGuard(P, Guard, [&] {
    useResult(P, Callees, fill("$0($1)", {Callee, Arguments}));
    if (!Guard.empty())
      noteLocals(P);
  });
}

static bool callAny(Program &P) {
  Family &Callees = P.Families[P.Choose.below(P.Families.size())];
  if (!Callees.Defined || P.Repeats * Callees.Cost > MaxCallCost || P.StatementsLeft < -2)
    return false;
  call(P, Callees);
  return true;
}

static bool returnEarly(Program &P) {
  if (!P.Current || P.UnfreedBlocks || P.nesting() < 2)
    return false;
  P.line("if ($0) $1", {anyCondition(P), anyReturn(P)});
  return true;
}

std::span<const StatementKind> callStatements() {
  static constexpr StatementKind Kinds[] = {
      {Feature::Always, 18, callAny},
      {Feature::Always, 2, returnEarly},
      {Feature::Recursion, 4, recurse},
  };
  return Kinds;
}

} // namespace rmstruct::structs
