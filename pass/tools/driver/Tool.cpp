//===- Tool.cpp - Start-up, errors and exit codes of every tool -----------===//

#include "driver/Tool.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/PrettyStackTrace.h"
#include "llvm/Support/WithColor.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <pthread.h>

using namespace llvm;

namespace rmstruct {

static StringRef ToolName = "rm-struct";

cl::OptionCategory &toolCategory() {
  static cl::OptionCategory Category("Options");
  return Category;
}

static std::string helpEpilogue(StringRef Examples) {
  std::string Text = "\nEXAMPLES:\n";
  for (const StringRef Line : split(Examples.trim(), '\n'))
    Text += ("  " + Line + "\n").str();
  return Text + "\nEXIT CODES:\n  0 success, 1 a finding, 2 bad usage or input, 3 inconclusive\n";
}

/// A child that is forked to run a pass or a program fails in LLVM's way, which its parent judges.
static bool IsForkedChild = false;

/// It must not allocate. Outputs are written atomically, so none is left half done.
static void exitOutOfMemory(void *, const char *, bool) {
  errs() << ToolName << ": error: out of memory; allow more, or give a smaller input\n";
  std::_Exit(ExitBadInput);
}

/// Left to itself, a stream that holds an error ends the process with 1, which means a finding.
static void checkStandardStreams() {
  if (IsForkedChild)
    return;
  outs().flush();
  std::error_code Failure = outs().error();
  // Google Benchmark prints through the C library.
  if (std::fflush(stdout) != 0 || std::ferror(stdout))
    Failure = std::make_error_code(std::errc::io_error);
  if (Failure)
    std::_Exit(reportError(fileError("stdout", "cannot write: " + Failure.message())));
  errs().clear_error();
}

static void watchResources() {
  install_bad_alloc_error_handler(exitOutOfMemory);
  // Constructed first, the streams are destroyed after the check.
  outs();
  errs();
  std::atexit(checkStandardStreams);
  pthread_atfork(nullptr, nullptr, [] {
    IsForkedChild = true;
    remove_bad_alloc_error_handler();
  });
}

Tool::Tool(int Argc, char **Argv, const ToolDescription &Description) : Init(Argc, Argv) {
  ToolName = sys::path::filename(Argv[0]);
  setBugReportMsg("This is a bug in rm-struct. Please report it with the input and this trace.\n");
  watchResources();

  if (Description.TakesProgramArguments) {
    char **End = Argv + Argc;
    char **Dashes = std::find(Argv + 1, End, StringRef("--"));
    if (Dashes != End)
      ProgramArguments.assign(Dashes + 1, End);
    Argc = static_cast<int>(Dashes - Argv);
  }

  const std::string Epilogue = helpEpilogue(Description.Examples);
  const cl::extrahelp ExtraHelp(Epilogue);
  cl::SetVersionPrinter([](raw_ostream &OS) { OS << ToolName << ' ' << versionString() << '\n'; });
  for (cl::SubCommand *Command : cl::getRegisteredSubcommands())
    cl::HideUnrelatedOptions(toolCategory(), *Command);
  // Given a stream, the parser returns instead of exiting with 1, which means a finding here.
  if (!cl::ParseCommandLineOptions(Argc, Argv, Description.Overview, &errs()))
    std::exit(ExitBadInput);
}

StringRef versionString() { return RMSTRUCT_VERSION " (LLVM " LLVM_VERSION_STRING ")"; }

Error fileError(const Twine &Path, const Twine &Cause) {
  return createStringError(Path + ": " + Cause);
}

ExitCode reportError(Error Failure) { return reportError(toString(std::move(Failure))); }

ExitCode reportError(const Twine &Message) {
  WithColor::error(errs(), ToolName) << Message << '\n';
  return ExitBadInput;
}

void reportWarning(const Twine &Message) {
  WithColor::warning(errs(), ToolName) << Message << '\n';
}

} // namespace rmstruct
