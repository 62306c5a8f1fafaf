//===- Main.cpp - The rm-struct tool --------------------------------------===//

#include "Flatten.h"
#include "driver/Files.h"
#include "driver/Input.h"
#include "driver/Progress.h"
#include "driver/Tool.h"
#include "verify/StructCensus.h"

#include "llvm/IR/Verifier.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace rmstruct;

namespace {

/// More than this many warnings hide each other; the report has them all.
constexpr unsigned MaxWarnings = 20;

struct Flags {
  InputOptions Inputs;
  cl::opt<std::string> Output{"o",
                              cl::desc("Write the flattened module here; text if it ends in .ll"),
                              cl::value_desc("OUT"), cl::cat(toolCategory())};
  cl::opt<bool> Text{"S", cl::desc("Write text, whatever the name"), cl::cat(toolCategory())};
  cl::opt<bool> Library{"library",
                        cl::desc("Keep the ABI of visible symbols even if main is defined"),
                        cl::cat(toolCategory())};
  cl::opt<bool> Strict{"strict", cl::desc("Fail on any merge or pack that was not requested"),
                       cl::cat(toolCategory())};
  cl::opt<std::string> Top{"top",
                           cl::desc("Make F.flat with one port per field, and F its wrapper"),
                           cl::value_desc("F"), cl::cat(toolCategory())};
  cl::list<std::string> Ports{
      "port", cl::desc("The number of elements behind a pointer of the top function"),
      cl::value_desc("NAME=EXTENT"), cl::cat(toolCategory())};
  cl::list<std::string> Pack{"pack", cl::desc("Keep a variable packed; FUNCTION:NAME for a local"),
                             cl::value_desc("NAME"), cl::cat(toolCategory())};
  cl::opt<std::string> ReportFile{"report", cl::desc("Write the variables and ports as JSON"),
                                  cl::value_desc("FILE"), cl::cat(toolCategory())};
  cl::opt<bool> List{
      "list", cl::desc("Print each variable with its pieces and each function with its ports"),
      cl::cat(toolCategory())};
};

Expected<Options> optionsOf(const Flags &Given) {
  Options Opts;
  Opts.Top = Given.Top;
  Opts.Pack.assign(Given.Pack.begin(), Given.Pack.end());
  for (const StringRef Port : Given.Ports) {
    auto [Name, Number] = Port.rsplit('=');
    uint64_t Extent = 0;
    if (Name.empty() || Number.getAsInteger(10, Extent) || Extent == 0)
      return createStringError("--port=" + Port + " is not NAME=EXTENT with a positive extent");
    Opts.PortExtents[Name.str()] = Extent;
  }
  if (Given.Output.empty() && Given.ReportFile.empty() && !Given.List)
    return createStringError("nothing to write: give -o OUT, --report=FILE or --list");
  return Opts;
}

/// Returns how many variables fail `--strict`.
unsigned explain(const Report &Done, bool IsStrict) {
  unsigned Failures = 0;
  for (const VariableReport &Var : Done.Variables)
    if (Var.failsStrict() && (++Failures <= MaxWarnings || IsStrict))
      printDiagnostic(errs(), Var, IsStrict ? "error" : "warning");
  if (!IsStrict && Failures > MaxWarnings)
    errs() << "rm-struct: " << Failures - MaxWarnings << " more warnings; --report has them all\n";
  return Failures;
}

/// LLVM's assertions may be off, so a fault of the pass must not reach the output unseen.
bool isSound(const Module &M, const StructCensus &Census) {
  for (const std::string &Left : Census.Left)
    errs() << "struct type left: " << Left << '\n';
  return !verifyModule(M, &errs()) && Census.Left.empty();
}

} // namespace

int main(int argc, char **argv) {
  Flags Given;
  const Tool Running(
      argc, argv,
      {"Removes every struct from a module: one variable and one port per field.",
       "rm-struct kernel.c testbench.c -o flat.ll --strict\n"
       "rm-struct kernel.c --top=shade --port=pixels=500 -o flat.bc --report=ports.json"});
  Expected<Options> Opts = optionsOf(Given);
  if (!Opts)
    return reportError(Opts.takeError());
  LLVMContext Context;
  Expected<std::unique_ptr<Module>> Loaded = Given.Inputs.load(Context);
  if (!Loaded)
    return reportError(Loaded.takeError());
  Module &M = **Loaded;
  const Function *Main = M.getFunction("main");
  Opts->WholeProgram = Main && !Main->isDeclaration() && !Given.Library && Opts->Top.empty();

  Progress Status;
  Status.show("flattening " + Twine(M.getInstructionCount()) + " instructions");
  Expected<Flattened> Result = flatten(M, *Opts, Detail::Full);
  Status.clear();
  if (!Result)
    return reportError(fileError(Given.Inputs.paths().front(), toString(Result.takeError())));
  const StructCensus Census = takeCensus(M);
  Result->Done.ExemptTuples = Census.Exempt;
  if (!isSound(M, Census)) {
    reportError("internal error: the flattened module is not sound; please report this input");
    return ExitFinding;
  }

  const bool Refused = explain(Result->Done, Given.Strict) > 0 && Given.Strict;
  if (Given.List)
    printListing(Given.Output == "-" || Given.ReportFile == "-" ? errs() : outs(), Result->Done);
  if (!Given.Output.empty() && !Refused)
    if (Error Failure = writeModule(M, Given.Output, Given.Text))
      return reportError(std::move(Failure));
  if (!Given.ReportFile.empty())
    if (Error Failure =
            writeFileAtomically(Given.ReportFile, formatv("{0:2}\n", toJSON(Result->Done)).str()))
      return reportError(std::move(Failure));
  printSummary(errs() << "rm-struct: ", Result->Done);
  return Refused ? ExitFinding : ExitSuccess;
}
