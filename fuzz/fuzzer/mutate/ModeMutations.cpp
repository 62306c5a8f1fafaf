//===- ModeMutations.cpp - Draw the options that a module is tested with --===//
//
// The pipeline is stored in the module, so a crash file reproduces and reduces by itself.
//
//===----------------------------------------------------------------------===//

#include "fuzz/fuzzer/mutate/Mutation.h"
#include "oracle/Modules.h"
#include "oracle/PassRunner.h"
#include "oracle/PipelineText.h"
#include "support/SourceNames.h"
#include "support/Types.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace rmstruct {

using Texts = std::vector<std::string>;

/// Adds `NAME=`one of \p Values, if there is one that a pipeline can hold.
static void addOneOf(Texts &Parameters, StringRef Name, Texts Values, Random &Choose) {
  erase_if(Values, [](StringRef Value) {
    return Value.empty() || Value.find_first_of(",;()<>") != StringRef::npos;
  });
  if (!Values.empty())
    Parameters.push_back((Name + "=" + Choose.pick(Values)).str());
}

/// As `pack` names them.
static Texts structVariablesOf(Module &M) {
  Texts Names;
  for (GlobalVariable &Global : M.globals())
    if (holdsStruct(Global.getValueType()) && !Global.isDeclaration() &&
        !Global.getName().contains('.') && !Global.getName().starts_with("_Z"))
      Names.push_back(Global.getName().str());
  for (Function &F : M)
    for (Instruction &I : instructions(F))
      if (isa<AllocaInst>(I) && holdsStruct(cast<AllocaInst>(I).getAllocatedType()) && I.hasName())
        Names.push_back((sourceNameOf(F) + ":" + I.getName()).str());
  return Names;
}

static Texts portsOf(Function &Top) {
  Texts Names;
  for (Argument &Param : Top.args())
    if (Param.getType()->isPointerTy())
      Names.push_back(sourceParameterOf(Param).Name);
  return Names;
}

static Texts classesOf(const Module &M) {
  Texts Names;
  for (const StructType *Class : M.getIdentifiedStructTypes())
    Names.push_back(Class->getName().split('.').second.split('.').first.str());
  return Names;
}

/// These suit every mode, and no program can tell.
static void drawHarmless(Texts &Parameters, Module &M, Random &Choose) {
  if (Choose.percent(30))
    Parameters.emplace_back("assume=none");
  if (Choose.percent(25))
    addOneOf(Parameters, "pack", structVariablesOf(M), Choose);
  if (Choose.percent(5))
    Parameters.emplace_back("strict");
}

static bool store(Module &M, const std::string &Pipeline) {
  if (Pipeline == storedPipeline(M))
    return false;
  storePipeline(M, Pipeline);
  return true;
}

/// Only the author of a program knows a top function whose callers keep the wrapper's conditions,
/// or a pool that is large enough. So those stay as the seed has them.
static bool changeOptions(Module &M, Random &Choose) {
  std::string Pipeline = storedPipeline(M);
  if (Pipeline.empty())
    Pipeline = DefaultPipeline;
  Texts Added;
  SmallVector<StringRef> Dropped = {"assume", "pack", "strict", "whole-program"};
  drawHarmless(Added, M, Choose);
  if (!hasParameter(Pipeline, "top")) {
    if (Choose.percent(60))
      Added.emplace_back("whole-program");
  } else if (none_of(ArrayRef<StringRef>{"aggregate", "stream", "width", "kernel-only"},
                     [&](StringRef Name) { return hasParameter(Pipeline, Name); })) {
    Dropped.emplace_back("hardware");
    if (Choose.percent(50))
      Added.emplace_back("hardware");
  }
  return store(M, withParameters(Pipeline, Added, Dropped));
}

static void drawKernel(Texts &Parameters, Function &Top, Random &Choose) {
  addOneOf(Parameters, "top", {Top.getName().str()}, Choose);
  for (const std::string &Port : portsOf(Top))
    if (Choose.percent(80))
      addOneOf(Parameters, "port",
               {Port + "=" + utostr(uint64_t{1} << Choose.below(Choose.percent(90) ? 6 : 24))},
               Choose);
  if (Choose.percent(15))
    Parameters.emplace_back("kernel-only");
  if (Choose.percent(50))
    return;
  Parameters.emplace_back("hardware");
  if (Choose.percent(35)) {
    Texts Names = Choose.percent(70) ? portsOf(Top) : structVariablesOf(*Top.getParent());
    for (std::string &Name : Names)
      Name += Choose.percent(40) ? ":byte" : "";
    addOneOf(Parameters, "aggregate", std::move(Names), Choose);
  }
  for (StringRef Name : {"stream", "width"})
    if (Choose.percent(12))
      addOneOf(Parameters, Name, classesOf(*Top.getParent()), Choose);
}

static bool changeMode(Module &M, Random &Choose) {
  std::vector<Function *> Tops;
  for (Function &F : M)
    if (!F.isDeclaration() && F.hasName() && !F.isVarArg() &&
        (!F.arg_empty() || Choose.percent(20)))
      Tops.push_back(&F);
  Texts Parameters;
  if (!Tops.empty() && Choose.percent(55))
    drawKernel(Parameters, *Choose.pick(Tops), Choose);
  else if (Choose.percent(60))
    Parameters.emplace_back("whole-program");
  drawHarmless(Parameters, M, Choose);
  if (Choose.percent(25))
    Parameters.push_back("pool=" + utostr(Choose.between(1, 300)));
  return store(M, withParameters("rm-struct", Parameters));
}

ArrayRef<Mutation> modeMutations() {
  static constexpr Mutation All[] = {{"change-mode", 10, changeMode}};
  return All;
}

ArrayRef<Mutation> optionMutations() {
  static constexpr Mutation All[] = {{"change-options", 5, changeOptions}};
  return All;
}

} // namespace rmstruct
