//===- Input.cpp - Turn a tool's inputs into one module -------------------===//

#include "driver/Input.h"

#include "driver/CompileCommands.h"
#include "driver/Files.h"
#include "driver/FrontEnd.h"
#include "driver/Programs.h"
#include "driver/ReadIR.h"
#include "driver/Tool.h"
#include "support/Pragmas.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/IR/DiagnosticHandler.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Support/CrashRecoveryContext.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/StringSaver.h"

using namespace llvm;

namespace rmstruct {

using ModuleOrError = Expected<std::unique_ptr<Module>>;

/// Clang's name for it, or nothing. By itself clang knows only some spellings of each extension.
static StringRef languageOf(StringRef Path) {
  const StringRef Extension = sys::path::extension(Path);
  const std::string Lower = Extension.lower();
  if (Extension == ".C" || is_contained({".cc", ".cp", ".cpp", ".cxx", ".c++"}, Lower))
    return "c++";
  return StringSwitch<StringRef>(Lower)
      .Case(".c", "c")
      .Case(".i", "cpp-output")
      .Case(".ii", "c++-cpp-output")
      .Case(".cl", "cl")
      .Case(".clcpp", "clcpp")
      .Default("");
}

bool isSourceFile(StringRef Path) { return !languageOf(Path).empty(); }

bool isHeader(StringRef Path) {
  return is_contained({".h", ".hh", ".hpp", ".hxx", ".h++", ".inc", ".inl", ".tcc"},
                      sys::path::extension(Path).lower());
}

Expected<std::vector<std::string>> compileCommand(StringRef Source, StringRef Output,
                                                  const CompileOptions &Options) {
  if (Options.OptLevel > 3)
    return createStringError("the optimisation level must be from -O0 to -O3");
  Expected<std::string> Clang = findLLVMTool("clang");
  if (!Clang)
    return Clang.takeError();
  std::vector<std::string> Command = {*Clang,       "-c",
                                      "-emit-llvm", "-O" + std::to_string(Options.OptLevel),
                                      "-g",         "-fno-discard-value-names",
                                      "-Xclang",    "-disable-O0-optnone"};
  if (isSourceFile(Source))
    Command.push_back("-x" + languageOf(Source).str());
  if (!Options.Kernel.Top.empty())
    Command.emplace_back("-fstandalone-debug");
  if (Options.Kernel.IsHardware && Options.OptLevel == 0)
    Command.insert(Command.end(), {"-O1", "-Xclang", "-disable-llvm-passes", "-U__OPTIMIZE__",
                                   "-D__NO_INLINE__", "-fno-strict-aliasing", "-funroll-loops"});
  if (Options.Kernel.IsHardware)
    Command.emplace_back("-fno-threadsafe-statics");
  if (!Options.Database.empty()) {
    Expected<std::vector<std::string>> OfBuild = flagsFromBuild(Options.Database, Source);
    if (!OfBuild)
      return OfBuild.takeError();
    append_range(Command, *OfBuild);
  }
  append_range(Command, Options.Flags);
  // A kernel in C may have a bench in C++.
  erase_if(Command, [&](StringRef Flag) {
    return Flag.starts_with("-std=") && is_contained({"c", "c++"}, languageOf(Source)) &&
           Flag.contains("++") != (languageOf(Source) == "c++");
  });
  const bool LooksLikeFlag = Source.starts_with("-") || Source.starts_with("@");
  Command.insert(Command.end(), {(LooksLikeFlag ? "./" : "") + Source.str(), "-o", Output.str()});
  return Command;
}

/// Clang has given the optimiser the bodies of functions that a library has, or that it must
/// inline.
static void dropLibraryBodies(Module &M) {
  for (Function &F : M) {
    if (F.hasAvailableExternallyLinkage() && F.hasFnAttribute(Attribute::AlwaysInline))
      F.setLinkage(GlobalValue::InternalLinkage);
    else if (F.hasAvailableExternallyLinkage())
      F.deleteBody();
  }
}

/// After a crash, the state of \p Work is unfit even to destroy, so this ends the process.
template <typename Callable> static auto runOrExit(StringRef Path, StringRef Crash, Callable Work) {
  std::optional<decltype(Work())> Result;
  CrashRecoveryContext::Enable();
  CrashRecoveryContext().RunSafely([&] { Result.emplace(Work()); });
  CrashRecoveryContext::Disable();
  if (!Result)
    sys::Process::Exit(reportError(fileError(Path, Crash)), /*NoCleanup=*/true);
  return std::move(*Result);
}

static std::string withAdviceOnHeaders(std::string Messages) {
  if (Regex("'(ap|hls)_[a-z_]+\\.h' file not found").match(Messages))
    Messages += "\nnote: these headers are in simulation_headers/include of "
                "github.com/Xilinx/hls-utilities; name that folder with -I";
  else if (Regex("'ac_[a-z_]+\\.h' file not found").match(Messages))
    Messages += "\nnote: these headers are in github.com/hlslibs/ac_types; name its folder "
                "'include' with -I";
  return Messages;
}

static ModuleOrError compile(StringRef Source, const CompileOptions &Options,
                             LLVMContext &Context) {
  // For the same message as for IR, when the file is missing or a folder.
  if (Error Unreadable = readFile(Source).takeError())
    return Unreadable;
  Expected<std::vector<std::string>> Command = compileCommand(Source, "-", Options);
  if (!Command)
    return Command.takeError();
  ModuleOrError Compiled = runOrExit(Source, "clang crashed on it", [&] {
    return runFrontEnd(std::move(*Command), Options.Kernel, Context);
  });
  if (!Compiled)
    return fileError(Source, withAdviceOnHeaders(toString(Compiled.takeError())));
  (*Compiled)->setModuleIdentifier(Source);
  if (Error Invalid = verifyInput(**Compiled))
    return Invalid;
  if (Options.Kernel.IsHardware && Options.OptLevel == 0)
    dropLibraryBodies(**Compiled);
  return Compiled;
}

/// LLVM's bitcode reader trusts its input.
static ModuleOrError readOrExit(StringRef Path, LLVMContext &Context) {
  return runOrExit(Path, "damaged IR: LLVM's reader crashed on it",
                   [&] { return readModule(Path, Context); });
}

namespace {
/// Keeps the linker's errors, on which the default handler would exit.
class LinkDiagnostics : public DiagnosticHandler {
public:
  explicit LinkDiagnostics(std::string &Errors) : OS(Errors) {}

  bool handleDiagnostics(const DiagnosticInfo &Info) override {
    if (Info.getSeverity() != DS_Error)
      return false;
    DiagnosticPrinterRawOStream Printer(OS);
    Info.print(Printer);
    return true;
  }

private:
  raw_string_ostream OS;
};
} // namespace

Error linkInto(Module &Whole, std::unique_ptr<Module> Part) {
  const std::string Name = Part->getModuleIdentifier();
  if (Part->getDataLayout().isDefault())
    Part->setDataLayout(Whole.getDataLayout());
  if (!Whole.getDataLayout().isDefault() && Whole.getDataLayout() != Part->getDataLayout())
    return fileError(Name, "cannot link: its data layout differs from that of " +
                               Whole.getModuleIdentifier());

  // A pragma may be for a stage or a variable that the other module defines.
  StringMap<Pragmas> OfDeclarations;
  for (Module *Side : {&Whole, Part.get()})
    for (GlobalObject &Symbol : Side->global_objects())
      if (Symbol.isDeclaration() && Symbol.hasMetadata())
        append_range(OfDeclarations[Symbol.getName()], pragmasOf(Symbol));

  LLVMContext &Context = Whole.getContext();
  std::string Errors;
  std::unique_ptr<DiagnosticHandler> Previous = Context.getDiagnosticHandler();
  Context.setDiagnosticHandler(std::make_unique<LinkDiagnostics>(Errors));
  const bool Failed = Linker::linkModules(Whole, std::move(Part));
  Context.setDiagnosticHandler(std::move(Previous));
  if (Failed)
    return fileError(Name, "cannot link: " + Errors);
  for (const auto &[Symbol, Own] : OfDeclarations)
    if (GlobalValue *Linked = Whole.getNamedValue(Symbol);
        Linked && addPragmas(*Linked, Own) && isa<Function>(Linked))
      setInliningByPragmas(*cast<Function>(Linked));
  return Error::success();
}

ModuleOrError loadInputs(ArrayRef<std::string> Paths, const CompileOptions &Options,
                         LLVMContext &Context) {
  if (Paths.empty())
    return createStringError("no input file; see --help");
  std::unique_ptr<Module> Whole;
  for (const std::string &Path : Paths) {
    if (isHeader(Path))
      return fileError(Path, "is a header; give the source file that includes it");
    ModuleOrError Part =
        isSourceFile(Path) ? compile(Path, Options, Context) : readOrExit(Path, Context);
    if (!Part)
      return Part;
    if (!Whole)
      Whole = std::move(*Part);
    else if (Error Failure = linkInto(*Whole, std::move(*Part)))
      return Failure;
  }
  return Whole;
}

InputOptions::InputOptions(cl::SubCommand &Command)
    : Paths(cl::Positional,
            cl::desc("INPUT... (.ll, .bc, C, C++ or OpenCL source, or - for IR on stdin)"),
            cl::cat(toolCategory()), cl::sub(Command)),
      OptLevel("O", cl::Prefix, cl::value_desc("level"),
               cl::desc("Compile source with -O0 (the default), -O1, -O2 or -O3"),
               cl::cat(toolCategory()), cl::sub(Command)),
      IncludeFolders("I", cl::Prefix, cl::value_desc("folder"),
                     cl::desc("Search this folder for headers"), cl::cat(toolCategory()),
                     cl::sub(Command)),
      SystemFolders("isystem", cl::Prefix, cl::value_desc("folder"),
                    cl::desc("Search this folder for system headers"), cl::cat(toolCategory()),
                    cl::sub(Command)),
      Macros("D", cl::Prefix, cl::value_desc("name[=value]"), cl::desc("Define a macro"),
             cl::cat(toolCategory()), cl::sub(Command)),
      Standards("std", cl::value_desc("standard"),
                cl::desc("The standard of C or of C++, such as c++14; once for each"),
                cl::cat(toolCategory()), cl::sub(Command)),
      Database("p", cl::value_desc("path"),
               cl::desc("Take flags from this compile_commands.json, or that in this folder"),
               cl::cat(toolCategory()), cl::sub(Command)),
      FlagLists("cflags", cl::value_desc("flags"),
                cl::desc("More flags for clang, split and quoted as in a shell"),
                cl::cat(toolCategory()), cl::sub(Command)) {}

CompileOptions InputOptions::compileOptions() const {
  CompileOptions Options;
  Options.OptLevel = OptLevel;
  for (const std::string &Folder : IncludeFolders)
    Options.Flags.push_back("-I" + Folder);
  for (const std::string &Folder : SystemFolders)
    Options.Flags.push_back("-isystem" + Folder);
  for (const std::string &Standard : Standards)
    Options.Flags.push_back("-std=" + Standard);
  Options.Database = Database;
  for (const std::string &Macro : Macros)
    Options.Flags.push_back("-D" + Macro);

  BumpPtrAllocator Storage;
  StringSaver Saver(Storage);
  SmallVector<const char *> Words;
  for (const std::string &List : FlagLists)
    cl::TokenizeGNUCommandLine(List, Saver, Words);
  append_range(Options.Flags, Words);
  return Options;
}

} // namespace rmstruct
