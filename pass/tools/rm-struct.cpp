//===- rm-struct.cpp - The rm-struct tool ---------------------------------===//

#include "Flatten.h"
#include "PassFlags.h"
#include "driver/Files.h"
#include "driver/Input.h"
#include "driver/Outputs.h"
#include "driver/Progress.h"
#include "driver/Tool.h"
#include "emit/Emit.h"
#include "report/PragmaReport.h"
#include "support/SourceNames.h"
#include "verify/StructCensus.h"

#include "llvm/IR/Verifier.h"
#include "llvm/Support/BuryPointer.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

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
  PassFlags Pass;
  cl::opt<std::string> WrapperFile{
      "wrapper",
      cl::desc("With --emit, write the module that lets a test bench call the source, and beside "
               "it an adapter that ends in .c or .cpp"),
      cl::value_desc("FILE"), cl::cat(toolCategory())};
  cl::opt<std::string> ReportFile{"report", cl::desc("Write the variables and ports as JSON"),
                                  cl::value_desc("FILE"), cl::cat(toolCategory())};
  cl::opt<bool> List{
      "list", cl::desc("Print each variable with its pieces and each function with its ports"),
      cl::cat(toolCategory())};

  bool listsOnStdout() const { return List && Output != "-" && ReportFile != "-"; }
  std::string adapterFile(const Options &Opts) const {
    SmallString<128> Path(WrapperFile);
    if (!Path.empty())
      sys::path::replace_extension(Path, Opts.Emit == "c" ? "c" : "cpp");
    return Path.str().str();
  }
};

Expected<Options> optionsOf(const Flags &Given) {
  if (Given.Output.empty() && Given.ReportFile.empty() && !Given.List)
    return createStringError("nothing to write: give -o OUT, --report=FILE or --list");
  Expected<Options> Opts = Given.Pass.options();
  if (!Opts)
    return Opts;
  const bool Emits = !Opts->Emit.empty();
  if (!Given.WrapperFile.empty() && (!Emits || Given.Output.empty() || Given.WrapperFile == "-" ||
                                     is_contained(Given.Inputs.paths(), "-")))
    return createStringError("--wrapper needs --emit and -o, and files for itself and each input");
  if (Error Clash = checkOutputs(
          Given.Inputs.paths(),
          {{"-o", Given.Output, /*IsModule=*/!Emits, Emits ? StringRef(EmittedMark) : ""},
           {"--wrapper", Given.WrapperFile},
           {"the adapter of --wrapper", Given.adapterFile(*Opts), false, EmittedMark},
           {"--report", Given.ReportFile},
           {"--list", Given.listsOnStdout() ? "-" : ""}}))
    return Clash;
  return Opts;
}

/// The two are of different contexts. A simulation may reach further into a port.
bool servesAs(const FlatPort &Simulated, const FlatPort &Own) {
  auto FormOf = [](const FlatPort &Port) {
    return std::tuple(Port.Name, Port.IsPointer, Port.IsFifo, Port.Scalar->getTypeID(),
                      Port.width(), Port.Dimensions.size());
  };
  return FormOf(Simulated) == FormOf(Own) &&
         (Own.Dimensions.empty() ||
          (Simulated.Dimensions.front() >= Own.Dimensions.front() &&
           equal(drop_begin(Simulated.Dimensions), drop_begin(Own.Dimensions))));
}

/// The wrapper is for simulation, so it comes from the inputs as a simulation compiles them.
Error writeWrapper(const Flags &Given, Options Opts, const EmittedSource &Source,
                   ArrayRef<FlatPort> Ports) {
  const std::string Adapter = Given.adapterFile(Opts);
  Opts.KernelOnly = false;
  Opts.Emit.clear();
  LLVMContext Context;
  Expected<std::unique_ptr<Module>> M = Given.Inputs.load(Context, {Opts.Top, true, false});
  if (!M)
    return M.takeError();
  Expected<Flattened> Simulated = flatten(**M, Opts, Detail::Full);
  if (!Simulated)
    return Simulated.takeError();
  const ArrayRef<FlatPort> Others = Simulated->Kernel->Top.Ports;
  if (!std::equal(Others.begin(), Others.end(), Ports.begin(), Ports.end(), servesAs))
    return fileError(Given.WrapperFile,
                     "code that only the simulation has gives the kernel other ports; "
                     "--hardware --list shows them, and why");
  if (Error Failure = callEmittedSource(**M, Source))
    return fileError(Given.WrapperFile, toString(std::move(Failure)));
  if (Error Failure = writeModule(**M, Given.WrapperFile, Given.Text))
    return Failure;
  return writeFileAtomically(Adapter, Source.Adapter);
}

Error writeOutput(const Flags &Given, const Options &Opts, const Module &M,
                  const Flattened &Result) {
  if (Opts.Emit.empty())
    return writeModule(M, Given.Output, Given.Text);
  const std::optional<EmittedSource> Source = EmittedSource::of(M);
  if (!Source || !Result.Kernel)
    return fileError(Given.Inputs.paths().front(),
                     "--emit needs a kernel that is not flattened yet");
  if (Error Failure = writeFileAtomically(Given.Output, Source->Kernel))
    return Failure;
  return Given.WrapperFile.empty() ? Error::success()
                                   : writeWrapper(Given, Opts, *Source, Result.Kernel->Top.Ports);
}

/// The report on the kernel as a synthesis tool would compile it; none if that is refused.
std::optional<Report> reportOnKernelAlone(const InputOptions &Inputs, Options Opts) {
  Opts.KernelOnly = true;
  LLVMContext Context;
  const auto M = expectedToOptional(Inputs.load(Context, {Opts.Top, true, true}));
  std::optional<Flattened> Alone =
      M ? expectedToOptional(flatten(**M, Opts, Detail::Full)) : std::nullopt;
  if (!Alone)
    return std::nullopt;
  errs()
      << "rm-struct: note: the output keeps the code that __SYNTHESIS__ leaves out; warnings, "
         "the summary and --strict are about the kernel without it, as --kernel-only writes it\n";
  return std::move(Alone->Done);
}

void explain(const Report &Done, bool IsStrict) {
  const StringRef Severity = IsStrict ? "error" : "warning";
  if (const unsigned More =
          printFailures(errs(), Done, Severity, IsStrict ? UINT_MAX : MaxWarnings))
    errs() << "rm-struct: " << More << " more " << Severity << (More == 1 ? "" : "s")
           << "; --report has them all\n";
}

std::string reportText(const Report &Done, ArrayRef<PragmaReport> Kept) {
  json::Value All = toJSON(Done);
  if (!Kept.empty())
    (*All.getAsObject())["pragmas"] = json::Array(Kept);
  return formatv("{0:2}\n", All);
}

void list(raw_ostream &OS, const Report &Done, ArrayRef<PragmaReport> Kept) {
  printListing(OS, Done);
  printKeptPragmas(OS, Kept);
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
       "rm-struct kernel.c --top=shade --port=pixels=500 -o flat.bc --report=ports.json\n"
       "rm-struct kernel.c --top=shade --emit=vitis -o shade_flat.cpp --wrapper=wrapper.bc"});
  Expected<Options> Opts = optionsOf(Given);
  if (!Opts)
    return reportError(Opts.takeError());
  // The process ends sooner than it would free the module.
  LLVMContext &Context = *new LLVMContext;
  BuryPointer(&Context);
  bool HasSimulationCode = false;
  Expected<std::unique_ptr<Module>> Loaded =
      Given.Inputs.load(Context, {Opts->Top, Opts->Hardware, Opts->KernelOnly, &HasSimulationCode});
  if (!Loaded)
    return reportError(Loaded.takeError());
  Module &M = *Loaded->release();
  Opts->WholeProgram = Given.Pass.isWholeProgram(M, *Opts);

  const std::vector<Function *> Tops = findFunctions(M, Opts->Top);
  const std::vector<PragmaReport> Written = findPragmas(M, Tops.empty() ? nullptr : Tops.front());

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

  const std::vector<PragmaReport> Kept = accountForPragmas(
      Written, M, Result->Done.Top.empty() ? nullptr : M.getFunction(Result->Done.Top));
  printIgnoredPragmas(errs(), Kept, MaxWarnings);
  std::optional<Report> Alone;
  if (HasSimulationCode && Opts->Hardware && !Opts->KernelOnly && Result->Done.failsStrict())
    Alone = reportOnKernelAlone(Given.Inputs, *Opts);
  const Report &Judged = Alone ? *Alone : Result->Done;
  const bool IsStrict = Opts->Strict || (Result->LacksSource && !Given.Output.empty());
  explain(Judged, IsStrict);
  const bool Refused = IsStrict && Judged.failsStrict();
  if (!Given.Output.empty() && !Refused)
    if (Error Failure = writeOutput(Given, *Opts, M, *Result))
      return reportError(std::move(Failure));
  if (!Given.ReportFile.empty())
    if (Error Failure = writeFileAtomically(Given.ReportFile, reportText(Result->Done, Kept)))
      return reportError(std::move(Failure));
  printSummary(errs() << "rm-struct: ", Judged);
  if (Given.List)
    list(Given.listsOnStdout() ? outs() : errs(), Result->Done, Kept);
  return Refused ? ExitFinding : ExitSuccess;
}
