//===- Functions.cpp - Random signatures, definitions and calls -----------===//

#include "fuzz/structs/Functions.h"
#include "fuzz/structs/Pragmas.h"

namespace rmstruct::structs {

static constexpr uint64_t MaxCallCost = 20000;
static constexpr unsigned MaxRecursionDepth = 3;
/// The calls in a full binary tree of that depth.
static constexpr unsigned MaxActivations = 15;

Function &drawPlainSignature(Program &P) {
  Function &F = P.Functions.emplace_back();
  for (int Left = P.pick({1, 1, 2}); Left > 0; --Left)
    F.Parameters.push_back(plainParameter(P, F));
  if (P.percent(60))
    F.Result = P.percent(70) ? &anyRecordAtHand(P) : &integer(P, 4);
  return F;
}

Function &drawSignature(Program &P) {
  Function &F = P.Functions.emplace_back();
  // Many parameters use up the registers, after which small structs are passed in memory too.
  for (int Left = P.isLarge() ? P.pick({1, 1, 2, 2, 2, 3, 3, 6}) : P.pick({1, 1, 2}); Left > 0;
       --Left)
    F.Parameters.push_back(anyParameter(P, F));
  if (P.uses(Feature::References, 30)) {
    F.Result = &anyRecordAtHand(P);
    F.Returns = Function::Reference;
    // This ensures that there is something to return.
    F.Parameters.push_back(objectParameter(P, F, *F.Result));
  } else if (P.uses(Feature::Heap, 20)) {
    F.Result = &anyRecordAtHand(P);
    F.Returns = Function::HeapBlock;
    F.Block = P.name("h");
  } else if (P.percent(65)) {
    F.Result = P.percent(60) ? &anyRecordAtHand(P) : &anyValueType(P);
  }
  return F;
}

std::string header(const Function &F, const std::string &Declarator) {
  std::string List = "u32 k";
  for (const Parameter &Each : F.Parameters)
    append(List, ", ", Each.Declaration);
  const std::string Text =
      fill("$0$1($2)", {F.Returns == Function::Value ? "" : "*", Declarator, List});
  return F.Result ? declaration(*F.Result, Text) : "void " + Text;
}

static std::string anyReturn(Program &P, const Function &F) {
  if (!F.Result)
    return "return;";
  if (F.Returns == Function::Value)
    return fill("return $0;", {anyValue(P, *F.Result)});
  Wanted Want = target(is(*F.Result));
  Want.MaxLifetime = Caller;
  return fill("return $0;", {findPlace(P, Want)->address()});
}

static void writeLastReturn(Program &P, Function &F) {
  if (F.Returns == Function::HeapBlock) {
    F.Release = allocate(P, span(P, F.Block, *F.Result, 1));
    return P.line("return $0;", {F.Block});
  }
  if (!F.Result || F.Returns == Function::Reference || P.percent(55))
    return P.line(anyReturn(P, F));
  if (F.Result->isWord() && F.Result->DenseSize == 8) // Through a struct, padding and all.
    return P.line("u64 bits = ~(u64)k, back; struct { u8 tag; u32 value; } view; "
                  "memcpy(&view, &bits, 8); memcpy(&back, &view, 8); return back;");
  const Variable Result = declareLocal(P, *F.Result);
  if (F.Result->isRecord() && F.Result->isPlainData() &&
      P.percent(30)) { // An optimiser knows its padding.
    P.line("memset(&$0, $1, sizeof $0);", {Result, P.pick({"0", "0x31", "0xff"})});
    setAll(P, Result);
  }
  change(P, Result);
  P.line("return $0;", {Result});
}

static void writeCall(Program &P, const Function &F, std::string Callee, const std::string &First);

std::string definition(Program &P, Function &F, const std::string &Head,
                       const std::vector<Variable> &Fields) {
  // A function that a statement asks for shares that statement's room.
  const bool IsOutermost = P.Open.Blocks.empty();
  auto Write = [&](int Count, unsigned ChanceOfFavoured) {
    for (; Count > 0; --Count)
      IsOutermost ? writeTopStatement(P, P.percent(ChanceOfFavoured)) : writeStatement(P);
  };
  auto Body = [&] {
    P.Open.IsPure |= F.IsPure;
    addFunctionPragma(P);
    for (const Variable &Each : Fields)
      P.add(Each);
    // A pragma may name a global too.
    if (const Variable *Named = P.Globals.empty() ? nullptr : &P.Globals.back();
        Named && Named->Length.empty() && !P.Open.IsPure)
      addVariablePragma(P, Named->Text, *Named->Ty);
    for (const Parameter &Each : F.Parameters)
      if (Each.Enter)
        Each.Enter();
    Write(IsOutermost || P.percent(40), 100);
    if (!Fields.empty())
      change(P, P.pick(Fields));
    for (const Parameter &Each : F.Parameters) {
      if (IsOutermost)
        P.NestingLeft = P.percent(35);
      if (Each.Work)
        Each.Work();
    }
    if (F.Returns != Function::HeapBlock)
      P.Open.May.Return = [&] { return anyReturn(P, F); };
    for (int Left = F.IsRecursive ? P.between(1, 2) : 0; Left > 0; --Left)
      P.block("if (k > 0)", [&] {
        writeCall(P, F, "", "k - 1");
        observeLocals(P);
      });
    Write(P.isLarge() ? P.between(1, IsOutermost ? 4 : 1) : P.percent(45), 50);
    observeLocals(P);
    writeLastReturn(P, F);
  };
  const uint64_t Before = P.Cost;
  std::string Text = P.function(Head, Body, F.IsRecursive ? MaxActivations : 1);
  F.Cost = std::max(F.Cost, (P.Cost - Before) / P.Repeats);
  return Text;
}

Function &addFunction(Program &P) {
  Function &F = drawSignature(P);
  F.Names = {P.name("f")};
  // It would free a block before it knows how.
  F.IsRecursive =
      P.Repeats <= 4 && F.Returns != Function::HeapBlock && P.uses(Feature::Recursion, 50);
  if (P.uses(Feature::Varargs, 50))
    F.Parameters.push_back(variadicParameter(P));
  const char *Linkage =
      P.IsQuiet ? P.pick({"static ", "static ", "static NOINLINE "})
                : P.pick({"static NOINLINE ", "static NOINLINE ", "NOINLINE ", "static ", ""});
  if (F.IsRecursive) // For the functions that its calls make.
    P.global("$0$1;", {Linkage, header(F, F.Names[0])});
  P.global(definition(P, F, Linkage + header(F, F.Names[0])));
  F.IsCallable = true;
  return F;
}

std::string addPureFunction(Program &P, const Type &Ty, const std::string &Prefix) {
  std::string Name = P.name("make");
  P.define(Prefix + declaration(Ty, Name + "(u32 k)"), [&] {
    P.Open.IsPure = true;
    const Variable Made = declareLocal(P, Ty, "");
    if (P.percent(40))
      workOn(P, {Made});
    P.line("return $0;", {Made});
  });
  return Name;
}

std::vector<Variable> membersOfThis(const Program &P, const Type &Class) {
  Variable This = pointee(P, "this", Class);
  This.Lifetime = Caller;
  return membersOf(This);
}

static void useResult(Program &P, const Function &F, const std::string &Text) {
  if (!F.Result)
    return P.line("$0;", {Text});
  if (F.Returns == Function::HeapBlock)
    return P.block("", [&] {
      const Variable Block = pointee(P, F.Block, *F.Result);
      P.line("$0 = $1;", {Block.pointer(F.Block), Text});
      observe(P, Block);
      P.line(F.Release);
    });
  if (F.Returns == Function::Reference) {
    declareReference(P, *F.Result, /*Writable=*/true, Text);
    return change(P, Variable(P.Open.Variables.back()));
  }
  // The callee may reach the target too. Its path reads no memory, which the call could change.
  if (!F.IsKernel && P.percent(45))
    if (const auto Target = findPlace(P, {.Accepts = is(*F.Result), .Writable = true}))
      return P.line("$0 = $1;", {*Target, Text});
  const Variable Result = declareLocal(P, *F.Result, Text);
  if (F.IsKernel) {
    noteAll(P, Result);
    P.Open.Variables.back().IsOwned = false;
  }
}

static void writeCall(Program &P, const Function &F, std::string Callee, const std::string &First) {
  Call Made;
  if (Callee.empty() && F.Callback && P.percent(85)) {
    const Place Slot = needPlace(P, *F.Callback, {.Path = Reads::Memory});
    Callee = Slot.Text;
    Made.Guard = Slot.Guard;
    append(Made.Guard, " && ", Slot.Text);
  } else if (Callee.empty()) {
    Callee = P.pick(F.Names);
  }
  std::string Arguments;
  for (const Parameter &Each : F.Parameters)
    if (const std::string Argument = Each.Argument ? Each.Argument(Made) : ""; !Argument.empty())
      Arguments += ", " + Argument;

  auto Run = [](const std::vector<Writer> &Writers) {
    for (const Writer &Each : Writers)
      Each();
  };
  auto Once = [&](const std::string &Turn) {
    P.Cost += P.Repeats * F.Cost;
    Run(Made.Before);
    const std::string Text =
        fill("$0($1$2$3)", {Callee, First, Turn.empty() ? "" : " + " + Turn, Arguments});
    if (Made.Handler.empty()) {
      useResult(P, F, Text);
    } else {
      P.block("try", [&] {
        useResult(P, F, Text);
        observeLocals(P);
      });
      P.block(Made.Handler, [&] { P.line("note(k);"); });
    }
    Run(Made.After);
    if (!Made.Guard.empty())
      observeLocals(P);
  };
  if (F.IsKernel)
    P.loop(P.between(1, 3), Once);
  else
    underGuard(P, Made.Guard, [&] { Once(""); });
  Run(Made.Finally);
}

void call(Program &P, const Function &F, std::string Callee) {
  const std::string First = F.IsRecursive ? fill("$0 % $1", {anyOperand(P), MaxRecursionDepth + 1})
                            : F.IsKernel || P.percent(70) ? fill("k + $0", {P.below(9)})
                                                          : fill("$0 % 1000", {anyOperand(P)});
  writeCall(P, F, std::move(Callee), First);
}

static bool callEarlier(Program &P) {
  for (const unsigned I : P.shuffled(P.Functions.size())) {
    const Function &F = P.Functions[I];
    if (F.IsCallable && P.Repeats * F.Cost <= MaxCallCost) {
      call(P, F);
      return true;
    }
  }
  return false;
}

static bool callNew(Program &P) {
  if (P.isLarge() && P.percent(80))
    return false;
  const Function &F = addFunction(P);
  // One callee often serves several objects.
  for (int Left = P.pick({1, 1, 2}); Left > 0; --Left)
    call(P, F);
  return true;
}

static bool returnEarly(Program &P) {
  if (!P.Open.May.Return || P.Open.Blocks.size() < 2)
    return false;
  P.line("if ($0) $1", {anyCondition(P), P.Open.May.Return()});
  return true;
}

/// The other members travel too, and have no value.
static bool relayPartlySet(Program &P) {
  const Type &Ty = anyRecord(P, &Type::isPlainData);
  const Variable Partial = named(P, P.name("v"), Ty);
  const std::optional<Place> Set = findWithin(P, Partial, target(&Type::isWord));
  if (!Set)
    return false;
  const std::string Name = P.name("relay");
  P.global("static NOINLINE $0 $1($0 given) { return given; }", {Ty, Name});
  P.line("$0 $1; $2 = $3; $1 = $4($1);", {Ty, Partial, *Set, anyInteger(P), Name});
  reveal(P, Set->Text);
  return true;
}

StatementKinds callStatements() {
  static constexpr StatementKind Kinds[] = {
      {Feature::Always, 8, callEarlier},
      {Feature::Always, 14, callNew, 1},
      {Feature::Pragmas, 4, callNew, 1},
      {Feature::Always, 2, returnEarly},
      {Feature::PartlySetStructs, 2, relayPartlySet},
  };
  return Kinds;
}

} // namespace rmstruct::structs
