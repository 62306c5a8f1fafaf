//===- rm-struct-seeds.cpp - Build the fuzzer's starting corpus -----------===//

#include "Parameters.h"
#include "driver/Files.h"
#include "driver/Progress.h"
#include "driver/Tool.h"
#include "fuzz/generate/DrawnOptions.h"
#include "fuzz/generate/Programs.h"
#include "fuzz/structs/Generator.h"
#include "oracle/Modules.h"
#include "oracle/pipeline/PassRunner.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;
using namespace rmstruct;

static cl::list<std::string> Inputs(cl::Positional, cl::desc("[FILE|FOLDER...]"),
                                    cl::cat(toolCategory()));
static cl::opt<std::string> Out("out", cl::Required, cl::value_desc("folder"),
                                cl::desc("Where to put the seeds"), cl::cat(toolCategory()));
static cl::opt<unsigned> Generated(
    "generated", cl::init(20), cl::value_desc("count"),
    cl::desc(
        "Programs from Csmith, large ones from structs, and ones of its policies (default: 20)"),
    cl::cat(toolCategory()));
static cl::opt<uint64_t> FirstSeed("first-seed", cl::init(1), cl::value_desc("seed"),
                                   cl::desc("The seed of the first of them (default: 1)"),
                                   cl::cat(toolCategory()));
static cl::opt<unsigned> MaxBytes("max-bytes", cl::init(64 << 10), cl::value_desc("size"),
                                  cl::desc("Leave out larger modules (default: 65536)"),
                                  cl::cat(toolCategory()));

namespace {

class SeedWriter {
public:
  explicit SeedWriter(JitExecutor Jit) : Jit(std::move(Jit)) {}

  Error addFile(const std::string &Path);
  Error addGenerated(const ProgramId &Program);
  Error addOfPolicy(uint64_t Seed);

  unsigned Written = 0, TooLarge = 0;

private:
  Error add(const std::string &Name, const Recipe &Build, StringRef IR);

  PassRunner Stock;
  JitExecutor Jit;
};

} // namespace

Error SeedWriter::add(const std::string &Name, const Recipe &Build, StringRef IR) {
  std::string Bitcode = IR.str();
  if (!Build.Preparation.empty()) {
    Expected<PassResult> Prepared = Stock.run(IR, Build.Preparation, Limits::ofCpu(60));
    if (!Prepared || Prepared->Outcome != Verdict::Match)
      return Prepared.takeError();
    Bitcode = std::move(Prepared->Bitcode);
  }
  if (Bitcode.size() > MaxBytes) {
    ++TooLarge;
    return Error::success();
  }
  ++Written;
  return writeFileAtomically(Out + "/" + Name + "-" + Build.Name + ".bc", Bitcode);
}

Error SeedWriter::addFile(const std::string &Path) {
  std::vector<Recipe> Builds = {{"as-is", {}, ""}};
  if (isSourceFile(Path))
    Builds = {
        {"O0-g", {0, {"-w"}}, ""}, {"O0", {0, {"-w", "-g0"}}, ""}, {"O2", {2, {"-w", "-g0"}}, ""}};
  // Files in different folders may share a name.
  std::string Name = formatv("{0}-{1:x-4}", sys::path::stem(Path), xxh3_64bits(Path) & 0xffff);
  for (const Recipe &Build : Builds) {
    LLVMContext Context;
    Expected<std::unique_ptr<Module>> M = loadInputs({Path}, Build.Compile, Context);
    if (!M)
      return M.takeError();
    if (Error Failure = add(Name, Build, toBitcode(**M)))
      return Failure;
  }
  return Error::success();
}

Error SeedWriter::addGenerated(const ProgramId &Program) {
  Expected<std::optional<std::string>> Source = generateProgram(Program);
  if (!Source || !*Source)
    return Source.takeError();
  std::vector<Recipe> Builds = recipesFor(Program);
  Builds = {Builds[Program.Seed % Builds.size()]};
  // These programs need no headers, so they also bring in the coercions of other targets.
  if (Program.Generator == StructsGenerator) {
    static constexpr StringLiteral Targets[] = {"aarch64", "riscv32", "i386", "powerpc64", "mips"};
    StringRef Target = Targets[Program.Seed % std::size(Targets)];
    Builds.push_back(
        {Target.str(),
         {unsigned(Program.Seed % 2), {"-g0", ("--target=" + Target + "-linux-gnu").str()}},
         ""});
  }
  for (const Recipe &Build : Builds) {
    Expected<std::optional<std::string>> IR =
        compileSource(Program.name() + ".c", **Source, Build.Compile);
    if (Error Failure = IR && *IR ? add(Program.name(), Build, **IR) : IR.takeError())
      return Failure;
  }
  return Error::success();
}

/// These bring their own mode, and get options as in a campaign.
Error SeedWriter::addOfPolicy(uint64_t Seed) {
  const GeneratedProgram Program = generateWithPolicy(policyInTurn(Seed), Seed);
  const std::string Name = Program.Policy + "-" + std::to_string(Seed);
  const Options Stated = cantFail(parseParameters(Program.Parameters));
  Random Choose(Seed);
  for (unsigned Level = 0; Level < (Stated.Top.empty() ? 1 : 3); ++Level) {
    const Recipe Build = {std::to_string(Level), {unsigned(Seed + Level) % 3, {"-w"}}, ""};
    Expected<std::optional<std::string>> IR = compileSource(
        Name + (Program.IsCxx ? ".cpp" : ".c"), Program.Source + Program.Bench, Build.Compile);
    if (!IR || !*IR)
      return IR.takeError();
    LLVMContext Context;
    Expected<std::unique_ptr<Module>> M = parseModule(**IR, Context);
    if (!M)
      return M.takeError();
    Expected<DrawnOptions> Drawn =
        drawOptions({**M, nullptr, &Jit, **IR, {Limits::ofCpu(2)}}, Stated, Choose);
    if (!Drawn)
      return Drawn.takeError();
    storePipeline(**M, Drawn->pipeline());
    if (Error Failure = add(Name, Build, toBitcode(**M)))
      return Failure;
  }
  return Error::success();
}

/// \p Path itself, or the sources and modules in and below it.
static Error collect(const std::string &Path, std::vector<std::string> &Files) {
  if (!sys::fs::is_directory(Path)) {
    Files.push_back(Path);
    return Error::success();
  }
  std::error_code Failure;
  for (sys::fs::recursive_directory_iterator Entry(Path, Failure), End; !Failure && Entry != End;
       Entry.increment(Failure))
    if (StringRef Name = Entry->path();
        isSourceFile(Name) || Name.ends_with(".ll") || Name.ends_with(".bc"))
      Files.push_back(Name.str());
  return Failure ? fileError(Path, Failure.message()) : Error::success();
}

static Error writeSeeds() {
  std::vector<std::string> Files;
  for (const std::string &Path : Inputs)
    if (Error Failure = collect(Path, Files))
      return Failure;
  if (Error Missing = Generated ? csmithVersion().takeError() : Error::success())
    return Missing;
  if (Error Failure = createFolder(Out))
    return Failure;

  Expected<JitExecutor> Jit = JitExecutor::create();
  if (!Jit)
    return Jit.takeError();
  SeedWriter Seeds(std::move(*Jit));
  Progress Status;
  for (auto [Index, Path] : enumerate(Files)) {
    Status.show(Index, Files.size() + Generated, Path);
    if (Error Failure = Seeds.addFile(Path))
      return Failure;
  }
  for (unsigned Index = 0; Index < Generated; ++Index) {
    Status.show(Files.size() + Index, Files.size() + Generated, "generated programs");
    for (StringRef Generator : {CsmithGenerator, StructsGenerator})
      if (Error Failure = Seeds.addGenerated({Generator.str(), FirstSeed + Index}))
        return Failure;
    if (Error Failure = Seeds.addOfPolicy(FirstSeed + Index))
      return Failure;
  }
  Status.clear();
  outs() << formatv("{0}: {1} seeds written, {2} left out as too large\n", Out, Seeds.Written,
                    Seeds.TooLarge);
  return Error::success();
}

int main(int argc, char **argv) {
  Tool Self(
      argc, argv,
      {"Writes bitcode for rm-struct-fuzzer to start from: each C, C++ or IR file given, and\n"
       "generated programs, at several optimisation levels.\n",
       "rm-struct-seeds corpus --out=seeds\n"
       "rm-struct-seeds corpus/split --generated=0 --max-bytes=6000 --out=small"});
  Error Failure = writeSeeds();
  return Failure ? reportError(std::move(Failure)) : ExitSuccess;
}
