//===- Programs.cpp - The program of a seed, and the modules made from it -===//

#include "fuzz/generate/Programs.h"

#include "Parameters.h"
#include "driver/Files.h"
#include "driver/FrontEnd.h"
#include "driver/Programs.h"
#include "fuzz/generate/Dice.h"
#include "fuzz/structs/Generator.h"
#include "oracle/Modules.h"
#include "oracle/run/Steps.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"

#include <array>

using namespace llvm;

namespace rmstruct {
namespace {

struct Range {
  StringLiteral Name;
  unsigned Low;
  unsigned High;
};

} // namespace

/// Swarm testing: a program that lacks some features has room for more of the others.
static std::vector<std::string> drawCsmithOptions(Dice &Roll) {
  // With the chance, in percent, that each is on.
  static constexpr auto Features =
      std::to_array<std::pair<StringLiteral, unsigned>>({{"arrays", 85},
                                                         {"pointers", 85},
                                                         {"arg-structs", 90},
                                                         {"return-structs", 90},
                                                         {"bitfields", 50},
                                                         {"unions", 50},
                                                         {"packed-struct", 30},
                                                         {"volatiles", 40},
                                                         {"volatile-pointers", 30},
                                                         {"consts", 50},
                                                         {"jumps", 40},
                                                         {"comma-operators", 50},
                                                         {"divs", 30},
                                                         {"muls", 50},
                                                         {"compound-assignment", 70},
                                                         {"math64", 70},
                                                         {"inline-function", 20},
                                                         {"embedded-assigns", 60}});
  static constexpr auto Sizes = std::to_array<Range>({{"max-funcs", 2, 4},
                                                      {"max-block-depth", 2, 3},
                                                      {"max-block-size", 2, 4},
                                                      {"max-expr-complexity", 3, 8},
                                                      {"max-struct-fields", 2, 8},
                                                      {"max-union-fields", 2, 4},
                                                      {"max-pointer-depth", 1, 3},
                                                      {"max-array-dim", 1, 3},
                                                      {"max-array-len-per-dim", 2, 4}});
  std::vector<std::string> Options = {"--concise", "--no-argc"};
  for (auto [Name, Percent] : Features)
    Options.push_back((Roll.chance(Percent) ? "--" : "--no-") + Name.str());
  for (const Range &Size : Sizes)
    Options.insert(Options.end(),
                   {"--" + Size.Name.str(), std::to_string(Roll.between(Size.Low, Size.High))});
  return Options;
}

static std::vector<std::string> drawCsmithProbabilities(Dice &Roll) {
  static constexpr auto Ranges = std::to_array<Range>({{"more_struct_union_type_prob", 60, 90},
                                                       {"struct_as_ltype_prob", 60, 95},
                                                       {"union_as_ltype_prob", 5, 40},
                                                       {"pointer_as_ltype_prob", 20, 60},
                                                       {"new_array_var_prob", 10, 50},
                                                       {"bitfield_in_normal_struct_prob", 0, 40}});
  std::vector<std::string> Lines;
  for (const Range &Probability : Ranges)
    Lines.push_back(Probability.Name.str() + "=" +
                    std::to_string(Roll.between(Probability.Low, Probability.High)));
  return Lines;
}

/// Prints each value in place of a checksum. A difference then names its line, and a reduced
/// program does not have to keep a CRC alive.
static std::string printEachValue(StringRef Source) {
  constexpr StringLiteral Include = "#include \"csmith.h\"\n";
  auto [Before, After] = Source.split(Include);
  return (Before + Include +
          "#define crc32_gentab()\n"
          "#define platform_main_begin()\n"
          "#define platform_main_end(checksum, verbose)\n"
          "#define transparent_crc(value, name, verbose) \\\n"
          "  printf(\"line %d: %llx\\n\", __LINE__, (unsigned long long)(value))\n" +
          After)
      .str();
}

static Expected<std::optional<std::string>> generateWithCsmith(const ProgramId &Program) {
  Expected<std::string> Csmith = findProgram("csmith", "csmith");
  if (!Csmith)
    return Csmith.takeError();
  // Csmith writes platform.info into its working folder.
  Expected<TemporaryFolder> Folder = TemporaryFolder::create();
  if (!Folder)
    return Folder.takeError();

  constexpr unsigned Attempts = 8;
  const Regex StructVariable("struct S[0-9]+ +g_");
  Dice Roll(Program, "swarm");
  std::optional<std::string> Source;
  for (unsigned Attempt = 0; Attempt < Attempts; ++Attempt) {
    std::vector<std::string> Probabilities = drawCsmithProbabilities(Roll);
    if (Error Failure = writeFileAtomically(Folder->file("odds"), join(Probabilities, "\n") + "\n"))
      return Failure;
    std::vector<std::string> Command = {*Csmith, "--seed",
                                        std::to_string(Roll.between(0, UINT32_MAX)),
                                        "--probability-configuration", "odds"};
    append_range(Command, drawCsmithOptions(Roll));
    Expected<ChildResult> Result = runCommand({Limits::ofCpu(20), Folder->path()}, Command);
    if (!Result)
      return Result.takeError();
    // Trying again would make the program depend on the speed of the machine.
    if (Result->End == Ending::TimedOut)
      return std::nullopt;
    if (!Result->succeeded())
      continue;
    Source = "// Odds: " + join(Probabilities, " ") + "\n" + printEachValue(Result->Stdout);
    if (StructVariable.match(*Source))
      break;
  }
  return Source;
}

Expected<std::optional<std::string>> generateProgram(const ProgramId &Program) {
  if (Program.Generator == CsmithGenerator)
    return generateWithCsmith(Program);
  return generateWithPolicy(MixedGenerator, Program.Seed).Source;
}

std::vector<std::string> generatorNames() {
  std::vector<std::string> Names = {CsmithGenerator.str(), StructsGenerator.str()};
  for (const std::string_view Policy : policyNames())
    Names.emplace_back(Policy);
  return Names;
}

static TestProgram generateStructs(const ProgramId &Program) {
  GeneratedProgram Made = generateWithPolicy(
      Program.Generator == StructsGenerator ? policyInTurn(Program.Seed) : Program.Generator,
      Program.Seed);
  TestProgram Test = {std::move(Made.Policy), Made.IsCxx ? "source.cpp" : "source.c",
                      std::move(Made.Source), std::move(Made.Bench), std::move(Made.Parameters)};
  // The other kernels stand for IR that was compiled without the tool.
  if (Dice Roll(Program, "kernel"); Made.IsDesign)
    Test.Kernel = {cantFail(parseParameters(Test.Parameters)).Top, Roll.chance(50),
                   Roll.chance(25)};
  return Test;
}

Expected<std::optional<TestProgram>> generateTestProgram(const ProgramId &Program) {
  if (Program.Generator != CsmithGenerator)
    return generateStructs(Program);
  Expected<std::optional<std::string>> Source = generateWithCsmith(Program);
  if (!Source)
    return Source.takeError();
  if (!*Source)
    return std::nullopt;
  return TestProgram{Program.Generator, "source.c", **Source};
}

/// The folder of csmith.h, in the prefix that holds Csmith itself; or nothing.
static std::string csmithHeaders() {
  SmallString<128> Csmith;
  if (sys::fs::real_path(expectedToOptional(findProgram("csmith", "")).value_or(""), Csmith))
    return "";
  std::string Prefix = sys::path::parent_path(sys::path::parent_path(Csmith)).str();
  for (StringRef Folder : {"/include/csmith", "/include/csmith-2.3.0", "/include"})
    if (sys::fs::exists(Prefix + Folder + "/csmith.h"))
      return Prefix + Folder.str();
  return "";
}

Expected<std::string> csmithVersion() {
  Expected<std::string> Csmith = findProgram("csmith", "csmith");
  if (!Csmith)
    return Csmith.takeError();
  if (csmithHeaders().empty())
    return createStringError("cannot find csmith.h; install the Debian package libcsmith-dev");
  // Even this writes platform.info.
  Expected<TemporaryFolder> Folder = TemporaryFolder::create();
  if (!Folder)
    return Folder.takeError();
  Expected<ChildResult> Result = runCommand({{}, Folder->path()}, {*Csmith, "--version"});
  if (!Result)
    return Result.takeError();
  return StringRef(Result->Stdout).split('\n').first.str();
}

ArrayRef<StringLiteral> stockPasses() {
  static constexpr auto Passes =
      std::to_array<StringLiteral>({"cgscc(argpromotion)",
                                    "cgscc(function-attrs)",
                                    "cgscc(inline)",
                                    "constmerge",
                                    "deadargelim",
                                    "globalopt",
                                    "ipsccp",
                                    "function(aggressive-instcombine)",
                                    "function(correlated-propagation)",
                                    "function(dse)",
                                    "function(early-cse)",
                                    "function(gvn)",
                                    "function(gvn-hoist)",
                                    "function(infer-alignment)",
                                    "function(instcombine<no-verify-fixpoint>)",
                                    "function(jump-threading)",
                                    "function(load-store-vectorizer)",
                                    "function(loop(loop-rotate,indvars,loop-idiom))",
                                    "function(loop(loop-reduce))",
                                    "function(loop(loop-rotate),loop-unroll)",
                                    "function(loop(loop-rotate),loop-vectorize)",
                                    "function(loop-mssa(licm))",
                                    "function(memcpyopt)",
                                    "function(mldst-motion)",
                                    "function(reassociate)",
                                    "function(reg2mem)",
                                    "function(separate-const-offset-from-gep)",
                                    "function(simplifycfg<hoist-common-insts;sink-common-insts>)",
                                    "function(sink)",
                                    "function(slp-vectorizer)",
                                    "function(slsr)",
                                    "function(sroa)",
                                    "function(tailcallelim)",
                                    "function(vector-combine)"});
  return Passes;
}

static std::string drawPipeline(Dice &Roll) {
  ArrayRef<StringLiteral> Passes = stockPasses();
  // Most passes find nothing to do while every value lives in a stack slot.
  std::string Pipeline = Roll.chance(60) ? "function(mem2reg)" : "function(sroa)";
  for (uint64_t Left = Roll.between(2, 10); Left > 0; --Left)
    Pipeline += "," + Roll.pick(Passes).str();
  // Last, so that the pass meets as many facts as there can be to go stale.
  if (Roll.chance(60))
    Pipeline += ",inferattrs,cgscc(function-attrs),rpo-function-attrs,function(infer-alignment)";
  return Pipeline;
}

std::vector<Recipe> recipesFor(const ProgramId &Program) {
  Dice Roll(Program, "recipes");
  // Most options of a kernel need debug info.
  const bool IsDescribed = Roll.chance(Program.Generator == CsmithGenerator ? 50 : 70);
  CompileOptions Plain = {0, {"-w", IsDescribed || Program.isPlainTop() ? "-g" : "-g0"}};
  if (Program.Generator == CsmithGenerator)
    Plain.Flags.push_back("-I" + csmithHeaders());
  // What clang hands to its optimiser, with lifetime markers and aliasing metadata.
  CompileOptions FrontEnd = {2, Plain.Flags};
  FrontEnd.Flags.insert(FrontEnd.Flags.end(), {"-Xclang", "-disable-llvm-passes"});
  std::vector<Recipe> Recipes = {{"O0", Plain, ""},
                                 {"O1", FrontEnd, "default<O1>"},
                                 {"O2", FrontEnd, "default<O2>"},
                                 {"random", FrontEnd, drawPipeline(Roll)}};
  if (Program.origin() == CorpusOrigin)
    Recipes.push_back({"O3", FrontEnd, "default<O3>"});
  if (Program.isOneTop())
    return {Recipes[(Program.Seed + Recipes.size() - 1) % Recipes.size()]};
  return Recipes;
}

/// The bitcode of the file \p Name in the working folder.
static Expected<std::string> compileFile(StringRef Name, CompileOptions Options) {
  Options.Flags.emplace_back("-fdebug-compilation-dir=.");
  // Source without debug info stands for the IR that users bring from their own builds.
  if (Options.Kernel.Top.empty() && isSourceFile(Name) && is_contained(Options.Flags, "-g0")) {
    Expected<std::vector<std::string>> Command = compileCommand(Name, "-", Options);
    return Command ? runPlainFrontEnd(std::move(*Command)) : Command.takeError();
  }
  // The tools also ask clang for the declared sizes of ports, and where arrays decay.
  LLVMContext Context;
  Expected<std::unique_ptr<Module>> M = loadInputs({Name.str()}, Options, Context);
  return M ? Expected<std::string>(toBitcode(**M)) : M.takeError();
}

Expected<std::optional<std::string>> compileSource(StringRef Name, StringRef Source,
                                                   const CompileOptions &Options,
                                                   std::string *Complaint) {
  Expected<TemporaryFolder> Folder = TemporaryFolder::create();
  if (!Folder)
    return Folder.takeError();
  if (Error Failure = writeFileAtomically(Folder->file(Name), Source))
    return Failure;
  // The first byte says whether bitcode follows, or a message.
  auto Compile = [&] {
    Expected<std::string> Bitcode = compileFile(Name, Options);
    return Bitcode ? '+' + *Bitcode : '-' + toString(Bitcode.takeError());
  };
  auto CompileInChild = [&] {
    reply(Compile());
    return 0;
  };
  // LLVM's options and clang's plugins would outlast the compilation.
  const bool Lingers = any_of(Options.Flags, [](StringRef Flag) {
    return Flag.contains("-mllvm") || Flag.contains("plugin") || Flag == "-load";
  });
  const ChildSetup Setup = {Limits::ofCpu(60), Folder->path()};
  Expected<ChildResult> Result =
      Lingers ? runForked(Setup, CompileInChild) : runStep(Setup, Compile);
  if (!Result)
    return Result.takeError();
  const StringRef Rest = StringRef(Result->Reply).substr(1);
  if (Result->succeeded() && Result->Reply.starts_with('+'))
    return Rest.str();
  if (Complaint)
    *Complaint = Result->Stderr + Rest.str();
  return std::nullopt;
}

std::vector<std::string> withAbsoluteIncludes(std::vector<std::string> Flags) {
  bool AfterBareFlag = false;
  for (std::string &Flag : Flags) {
    const bool IsFolder = std::exchange(AfterBareFlag, Flag == "-I");
    if (SmallString<128> Folder; (IsFolder || Flag.starts_with("-I")) &&
                                 !sys::fs::real_path(Flag.substr(IsFolder ? 0 : 2), Folder))
      Flag = ((IsFolder ? "" : "-I") + Folder).str();
  }
  return Flags;
}

CompileOptions withPrecompiledHeader(CompileOptions Options, StringRef Folder) {
  Options.Flags.insert(Options.Flags.end(),
                       {"-include-pch", (Folder + "/csmith-O" + Twine(Options.OptLevel)).str()});
  return Options;
}

Error precompileCsmithHeader(StringRef Folder) {
  Expected<std::string> Clang = findLLVMTool("clang");
  if (!Clang)
    return Clang.takeError();
  std::string Header = csmithHeaders() + "/csmith.h";
  for (unsigned Level : {0, 2}) {
    std::string Output = withPrecompiledHeader({Level, {}}, Folder).Flags.back();
    Expected<ChildResult> Result =
        runCommand({Limits::ofCpu(60)}, {*Clang, "-w", "-O" + std::to_string(Level), "-xc-header",
                                         Header, "-o", Output});
    if (!Result)
      return Result.takeError();
    if (!Result->succeeded())
      return createStringError(Header + ": cannot precompile: " + Result->Stderr);
  }
  return Error::success();
}

} // namespace rmstruct
