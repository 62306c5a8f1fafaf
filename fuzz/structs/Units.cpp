//===- Units.cpp - Whole programs, libraries and kernels ------------------===//

#include "fuzz/structs/Units.h"
#include "fuzz/structs/Functions.h"

namespace rmstruct::structs {

static bool hasBench(const Program &P) { return P.Bias.Writes >= Unit::Library; }

/// Objects may hold these before they are defined.
static void declareCallbacks(Program &P) {
  for (const Type *Callback : P.Types.Callbacks) {
    Function &F = drawPlainSignature(P);
    F.Callback = Callback;
    F.IsShared = hasBench(P);
    F.IsRecursive = P.uses(Feature::Recursion, 50);
    P.CallbackTypedefs += fill("typedef $0;\n", {header(F, fill("(*$0)", {*Callback}))});
    for (int Left = P.between(2, 2 + P.isLarge()); Left > 0; --Left)
      P.share("$0$1;", {F.IsShared || P.percent(50) ? "" : "static ",
                        header(F, F.Names.emplace_back(P.name("f")))});
  }
}

static void defineCallbacks(Program &P) {
  for (size_t I = 0; I < P.Types.Callbacks.size(); ++I) {
    Function &F = P.Functions[I];
    for (const std::string &Name : F.Names) {
      const std::string Head = P.pick({"NOINLINE ", ""}) + header(F, Name);
      P.global(definition(P, F, Head));
    }
    F.IsCallable = true;
  }
}

static void addGlobals(Program &P, int Count) {
  for (const Type *Node : P.Types.Nodes) {
    declareGlobal(P, arrayOf(P, *Node, P.between(2, 6)));
    if (P.percent(50)) // A sentinel.
      declareGlobal(P, *Node);
    declareGlobal(P, pointerTo(P, *Node));
  }
  for (const Type *Callback : P.Types.Callbacks)
    declareGlobal(P, arrayOf(P, *Callback, P.between(2, 4)), P.pick({"static ", "static const "}));
  for (; Count > 0; --Count) {
    const Type &Ty = anyVariableType(P);
    // C++ has no copy of a volatile class.
    const bool IsVolatile = (!P.isCxx() || Ty.isWord()) && P.uses(Feature::Volatile, 30);
    const std::string Linkage = P.percent(P.isLarge() ? 50 : 75) ? "static " : "";
    declareGlobal(P, Ty, Linkage + (IsVolatile ? "volatile " : P.percent(12) ? "const " : ""));
  }
}

/// A heap block that lasts the whole run. Returns the call that makes it, which must come first.
static std::string addLastingBlock(Program &P) {
  const Type &Ty = P.uses(Feature::Lists, 50) ? *P.pick(P.Types.Nodes) : anyRecord(P);
  const std::string Name = P.name("h");
  Variable Block = span(P, Name, Ty, Name + "_count");
  Block.Lifetime = WholeRun;
  P.global("static $0 *$1; static u32 $2;", {Ty, Block, Block.Length});
  P.define(fill("static void allocate_$0(u32 k)", {Block}), [&] {
    P.anyLine({"$0 = 1 + k % $1;", "$0 = $1;"}, {Block.Length, P.between(1, 6)});
    allocate(P, span(P, "made", Ty, Block.Length));
    P.line("$0 = made;", {Block});
  });
  P.Globals.push_back(Block);
  return fill("allocate_$0(k);", {Block});
}

static void showAll(Program &P, const std::vector<Variable> &State) {
  for (const Variable &Var : State) {
    noteAll(P, Var);
    P.line("show(\"$0\");", {Var});
  }
}

/// Defines the function that runs \p Body, and then prints all that is left.
static void defineEntry(Program &P, const std::string &Head, const Writer &Body) {
  P.IsQuiet = false;
  P.define(Head, [&] {
    P.Open.IsEntry = true;
    P.line("u32 k = input;");
    Body();
    P.line("show(\"notes\");");
    std::vector<Variable> State = P.Globals;
    for (const Variable &Var : P.Open.Variables)
      if (Var.IsOwned)
        State.push_back(Var);
    showAll(P, State);
  });
}

static void linkPools(Program &P) {
  for (const Type *Node : P.Types.Nodes) {
    if (P.percent(30))
      declareLocal(P, arrayOf(P, *Node, P.between(2, 4)));
    for (int Left = 2; Left > 0; --Left)
      if (const auto Pool =
              findSpan(P, {.Accepts = is(*Node), .Writable = true, .MaxLifetime = WholeRun}))
        linkPool(P, *Pool);
  }
}

static void writeWholeProgram(Program &P) {
  P.Parameters = "whole-program";
  addGlobals(P, P.isLarge() ? P.between(2, 4) : P.below(2));
  const std::string First = P.uses(Feature::Heap, P.isLarge() ? 60 : 15) ? addLastingBlock(P) : "";
  defineCallbacks(P);
  for (int Left = P.isLarge() ? P.between(1, P.Functions.empty() ? 3 : 1) : 0; Left > 0; --Left)
    addFunction(P);
  defineEntry(P, "int main(void)", [&] {
    P.line(First);
    linkPools(P);
    // Callers before callees. A few functions stay uncalled.
    const size_t Earlier = P.Functions.size();
    if (P.Globals.empty() || P.percent(50))
      newObject(P, anyRecord(P));
    writeTopStatement(P, /*IsFavoured=*/true);
    for (size_t I = Earlier; I-- > 0;)
      if (P.Functions[I].IsCallable && P.percent(90))
        call(P, P.Functions[I]);
    for (int Left = P.isLarge() ? P.between(2, 5) : P.between(1, 2); Left > 0; --Left)
      writeTopStatement(P, P.percent(50));
  });
}

/// From here on, only what the source shares is in scope.
static void startBench(Program &P) {
  P.InBench = true;
  std::erase_if(P.Globals, [](const Variable &Var) { return !Var.IsShared; });
  for (Function &F : P.Functions)
    F.IsCallable &= F.IsShared;
}

/// Returns how the bench calls it.
static std::string defineExport(Program &P, Function &F) {
  F.IsShared = true;
  F.IsCallable = false;
  const std::string Name = F.Names.emplace_back(P.name("serve"));
  const bool HasOneCaller = P.percent(50);
  if (HasOneCaller)
    addHabits(P, F);
  if (HasOneCaller && P.percent(35)) {
    P.global(definition(P, F, "static " + header(F, Name)));
    P.share("typedef struct { u8 version; $0; } Table_$1; extern Table_$1 $1_table;",
            {header(F, "(*call)"), Name});
    P.global("Table_$0 $0_table = {1, $0};", {Name});
    return Name + "_table.call";
  }
  P.share("$0;", {header(F, Name)});
  const std::string Head =
      P.pick({"", "", "", "NOINLINE ", "__attribute__((weak)) "}) + header(F, Name);
  P.global(definition(P, F, Head));
  // The library may then call it too, with objects that it could otherwise split.
  F.IsCallable = !HasOneCaller;
  return Name;
}

static void writeLibrary(Program &P) {
  addGlobals(P, P.between(1, 2));
  defineCallbacks(P);
  std::vector<std::pair<const Function *, std::string>> Exports;
  for (int Left = P.between(1, 2); Left > 0; --Left) {
    Function &F = drawSignature(P);
    Exports.emplace_back(&F, defineExport(P, F));
  }
  P.share("void finish(u32 k);");
  P.define("void finish(u32 k)", [&] {
    if (const Function &F = *Exports.front().first; F.IsCallable && P.percent(60))
      call(P, F);
    observeLocals(P);
    showAll(P, std::vector(P.Globals));
  });
  startBench(P);
  defineEntry(P, "int main(void)", [&] {
    for (const auto &[F, Callee] : Exports)
      call(P, *F, Callee);
    P.line("finish(k);");
  });
}

static Function &drawKernel(Program &P) {
  using enum Calling;
  Function &F = P.Functions.emplace_back();
  F.IsKernel = F.IsShared = true;
  F.Calls =
      P.percent(70) ? P.pick({Exact, Aliased}) : P.pick({Anyhow, Anyhow, Shorter, Longer, Shifted});
  const Type &Main = anyRecord(P);
  const Type &Other = F.Calls == Anyhow || P.percent(55) ? Main : anyRecord(P);
  const bool HasStreams = P.uses(Feature::Streams, 75);
  if (HasStreams)
    for (const bool IsInput : {true, false})
      F.Parameters.push_back(streamParameter(P, F, IsInput));
  else
    F.Parameters.push_back(dataParameter(P, F, Main, {.Writable = P.percent(35)}));
  if (!HasStreams || P.percent(50))
    F.Parameters.push_back(dataParameter(P, F, Other, {.Readable = P.percent(40)}));
  if (P.percent(40))
    F.Parameters.push_back(anyParameter(P, F));
  addHabits(P, F);
  if (P.percent(55))
    F.Result = P.percent(50)   ? &anyRecord(P)
               : P.percent(80) ? &anyNumberType(P)
                               : &scalar(P, "u64");
  return F;
}

/// Returns the writer of its calls. One that an optimiser has inlined would miss the wrapper.
static Writer defineKernel(Program &P, bool IsStatic) {
  if (P.uses(Feature::Threads, 70))
    return addConcurrentFunction(P, "kernel");
  Function &F = drawKernel(P);
  const std::string Head = header(F, "kernel");
  if (P.uses(Feature::Methods, 60)) {
    const Type &Block = record(P, anyMembers(P, isAnyType), Head + ";");
    P.Parameters.insert(std::string_view("top=").size(), Block.Name + "::");
    P.global(definition(P, F, "NOINLINE " + header(F, Block.Name + "::kernel"),
                        membersOfThis(P, Block)));
    return [&] { call(P, F, declareMembers(P, Block).Text + ".kernel"); };
  }
  if (!IsStatic)
    P.share("$0$1;", {P.isCxx() && P.percent(50) ? "extern \"C\" " : "", Head});
  P.global(definition(P, F, (IsStatic ? "static NOINLINE " : "NOINLINE ") + Head));
  return [&] { call(P, F, "kernel"); };
}

static void writeKernel(Program &P) {
  P.Parameters = "top=kernel";
  P.IsQuiet = P.percent(90);
  P.IsDesign = P.has(Feature::Pragmas) || P.has(Feature::SimulationCode);
  addGlobals(P, P.percent(20));
  defineCallbacks(P);
  const bool HasCallerBeside = P.percent(25);
  const Writer Calls = defineKernel(P, HasCallerBeside && P.percent(50));
  if (!HasCallerBeside) {
    startBench(P);
    return defineEntry(P, "int main(void)", Calls);
  }
  // Most callers leave the kernel's own variables alone.
  if (P.percent(70))
    std::erase_if(P.Globals, [](const Variable &Var) { return !Var.IsShared; });
  P.share("void drive(void);");
  defineEntry(P, "void drive(void)", Calls);
  startBench(P);
  P.global("int main(void) { drive(); }");
}

void writeUnit(Program &P) {
  // No optimiser knows this value, so none can fold the program away.
  P.share("static volatile u32 input = $0;", {P.below(1000)});
  drawScalarTypes(P);
  drawRecordTypes(P);
  declareCallbacks(P);
  if (P.has(Feature::ReplacedNew))
    replaceGlobalNew(P);
  if (P.Bias.Writes == Unit::Kernel)
    writeKernel(P);
  else if (P.Bias.Writes == Unit::Library)
    writeLibrary(P);
  else
    writeWholeProgram(P);
}

} // namespace rmstruct::structs
