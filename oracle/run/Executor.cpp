//===- Executor.cpp - The working folder of a run, and lli ----------------===//

#include "oracle/run/Executor.h"

#include "driver/Files.h"
#include "driver/Programs.h"
#include "driver/Tool.h"
#include "oracle/Modules.h"
#include "oracle/pipeline/LLVMOptions.h"
#include "oracle/run/ExitHandlers.h"
#include "oracle/run/Loading.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <filesystem>

using namespace llvm;

namespace rmstruct {

static Error copyInto(const std::string &Folder, const std::string &Path) {
  std::error_code Failure;
  std::string Name = sys::path::filename(StringRef(Path).rtrim('/')).str();
  if (Name == "..")
    Name = ".";
  std::filesystem::copy(Path, Folder + "/" + Name, std::filesystem::copy_options::recursive,
                        Failure);
  return Failure ? fileError(Path, "cannot copy: " + Failure.message()) : Error::success();
}

Expected<Behaviour> Executor::run(StringRef IR, const RunSetup &Setup) const {
  Expected<TemporaryFolder> Scratch = TemporaryFolder::create();
  if (!Scratch)
    return Scratch.takeError();
  std::string Folder = Scratch->file("work");
  if (std::error_code Failure = sys::fs::create_directory(Folder))
    return fileError(Folder, "cannot create: " + Failure.message());
  for (const std::string &Path : Setup.Copies)
    if (Error Failure = copyInto(Folder, Path))
      return Failure;

  Expected<Behaviour> Seen = start(IR, {Setup.Limit, Folder, Setup.Stdin}, Setup);
  if (!Seen)
    return Seen;
  Seen->collectFiles(Folder, Setup.Limit.OutputBytes);
  Seen->dropLines(Setup.Ignore);
  return Seen;
}

Expected<LliExecutor> LliExecutor::create() {
  Expected<std::string> Lli = findLLVMTool("lli");
  if (!Lli)
    return Lli.takeError();
  SmallString<128> Absolute(*Lli);
  std::ignore = sys::fs::make_absolute(Absolute);
  return LliExecutor(Absolute.str().str());
}

/// When lli cannot start a module it exits with 1, as a program might. Only stderr tells.
static std::string findLoadError(const ChildResult &Child, const std::string &Lli) {
  if (Child.End != Ending::Exited || Child.Code != 1)
    return "";
  StringRef Line = StringRef(Child.Stderr).split('\n').first;
  if (Line.consume_front("JIT session error: ") || Line.consume_front(Lli + ": "))
    return withSymbolsInOrder(Line);
  return "";
}

static std::string madeFitForLli(StringRef IR) {
  LLVMContext Context;
  const std::optional<std::unique_ptr<Module>> M = expectedToOptional(parseModule(IR, Context));
  if (!M)
    return IR.str();
  const bool HasBodies = keepAlwaysInlineBodies(**M);
  return giveExitHandlersToLibC(**M) || HasBodies ? toBitcode(**M) : IR.str();
}

Expected<Behaviour> LliExecutor::start(StringRef IR, const ChildSetup &Child,
                                       const RunSetup &Setup) const {
  if (Error Failure = writeFileAtomically(Child.Directory + "/" + ProgramName, madeFitForLli(IR)))
    return Failure;
  std::vector<std::string> Command = {Lli};
  append_range(Command, llvmOptions());
  Command.emplace_back(ProgramName);
  append_range(Command, Setup.Arguments);
  ChildSetup Quiet = Child;
  Quiet.Environment.emplace_back("LLVM_DISABLE_SYMBOLIZATION", "1");
  Expected<ChildResult> Result = runCommand(Quiet, Command);
  if (!Result)
    return Result.takeError();
  std::string LoadError = findLoadError(*Result, Lli);
  return Behaviour{std::move(*Result), {}, LoadError};
}

} // namespace rmstruct
