//===- Workloads.cpp - The modules that the benchmarks run on -------------===//

#include "bench/suite/Workloads.h"

#include "driver/Files.h"
#include "driver/Tool.h"
#include "fuzz/generate/Programs.h"
#include "oracle/Modules.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Transforms/IPO/Internalize.h"

using namespace llvm;

namespace rmstruct {

static Workload workloadOf(const Module &M) { return {toBitcode(M), M.getInstructionCount()}; }

Expected<Workload> loadWorkload(ArrayRef<std::string> Paths, const CompileOptions &Options) {
  LLVMContext Context;
  Expected<std::unique_ptr<Module>> M = loadInputs(Paths, Options, Context);
  if (!M)
    return M.takeError();
  return workloadOf(**M);
}

/// Leaves only `main` visible, so that the stock passes are as free to change things as the pass.
static Function *hideAllButMain(Module &M) {
  Function *Main = M.getFunction("main");
  internalizeModule(M, [&](const GlobalValue &Symbol) { return &Symbol == Main; });
  return Main;
}

static Expected<std::unique_ptr<Module>>
compile(StringRef Name, StringRef Source, const CompileOptions &Options, LLVMContext &Context) {
  Expected<std::optional<std::string>> Bitcode = compileSource(Name, Source, Options);
  if (!Bitcode)
    return Bitcode.takeError();
  if (!*Bitcode)
    return createStringError("clang cannot compile the workload");
  return parseModule(**Bitcode, Context);
}

Expected<Workload> compileWorkload(const Sweep &Family, int64_t Size) {
  LLVMContext Context;
  const bool IsKernel = !Family.Top.empty();
  Expected<std::unique_ptr<Module>> M = compile(Family.FileName, Family.Source(Size),
                                                {0, {"-w"}, {Family.Top.str(), IsKernel}}, Context);
  if (!M)
    return M.takeError();
  Workload Made = workloadOf(**M);
  Made.Added = Family.Parameters;
  if (IsKernel) {
    Made.Added.insert(Made.Added.end(), {("top=" + Family.Top).str(), "hardware"});
    Made.Dropped = {"whole-program"};
  }
  return Made;
}

static void addMainCalling(Module &M, ArrayRef<std::string> Entries) {
  IRBuilder<> Builder(M.getContext());
  Function *Main = Function::Create(FunctionType::get(Builder.getInt32Ty(), false),
                                    GlobalValue::ExternalLinkage, "main", M);
  Builder.SetInsertPoint(BasicBlock::Create(M.getContext(), "", Main));
  for (const std::string &Name : Entries) {
    Function *Entry = M.getFunction(Name);
    SmallVector<Value *> Arguments;
    for (const Argument &Parameter : Entry->args())
      Arguments.push_back(Constant::getNullValue(Parameter.getType()));
    Builder.CreateCall(Entry, Arguments);
  }
  Builder.CreateRet(Builder.getInt32(0));
}

Expected<Workload> linkGeneratedPrograms(uint64_t Instructions) {
  if (Error Missing = csmithVersion().takeError())
    return Missing;
  LLVMContext Context;
  Module Whole("programs", Context);
  Linker Into(Whole);
  std::vector<std::string> Entries;
  for (uint64_t Seed = 1, Size = 0; Size < Instructions; ++Seed) {
    const ProgramId Program = {(Seed % 2 ? CsmithGenerator : StructsGenerator).str(), Seed};
    Expected<std::optional<std::string>> Source = generateProgram(Program);
    if (!Source)
      return Source.takeError();
    if (!*Source)
      continue;
    Expected<std::unique_ptr<Module>> Part =
        compile("workload.c", **Source, recipesFor(Program).front().Compile, Context);
    if (!Part)
      return Part.takeError();
    hideAllButMain(**Part)->setName(Entries.emplace_back(Program.name()));
    if (Into.linkInModule(std::move(*Part)))
      return createStringError("cannot link " + Program.name());
    // The linker drops what is never used, so only the whole can be counted.
    Size = Whole.getInstructionCount();
  }
  addMainCalling(Whole, Entries);
  hideAllButMain(Whole);
  return workloadOf(Whole);
}

Expected<Workload> loadKernel(StringRef Path) {
  std::vector<std::string> Sources = {Path.str()};
  if (sys::fs::is_directory(Path)) {
    Sources = entriesOf(Path);
    erase_if(Sources, [](StringRef File) { return !isSourceFile(File); });
    if (Sources.empty())
      return fileError(Path, "holds no C or C++ source");
  }
  LLVMContext Context;
  // At -O0, clang would forbid inlining for good.
  Expected<std::unique_ptr<Module>> M =
      loadInputs(Sources, {2, {"-Xclang", "-disable-llvm-passes"}}, Context);
  if (!M)
    return M.takeError();
  if (const std::string Obstacle = whyNotRunnable(**M); !Obstacle.empty())
    return fileError(Path, "cannot run it: " + Obstacle);
  hideAllButMain(**M);
  return workloadOf(**M);
}

} // namespace rmstruct
