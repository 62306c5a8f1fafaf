//===- Examiner.cpp - Judge one input of the fuzzer -----------------------===//

#include "fuzz/fuzzer/Examiner.h"

#include "fuzz/fuzzer/Recovery.h"
#include "oracle/Modules.h"
#include "verify/StructCensus.h"

#include "llvm/IR/DiagnosticHandler.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/BuryPointer.h"

using namespace llvm;

namespace rmstruct {
namespace {

/// Asks for remarks, so that the code which words them is fuzzed too, and keeps the errors.
struct ErrorCollector : DiagnosticHandler {
  explicit ErrorCollector(std::string &Errors) : Errors(Errors) {}

  bool isAnyRemarkEnabled() const override { return true; }
  bool isPassedOptRemarkEnabled(StringRef Name) const override { return Name == "rm-struct"; }
  bool isMissedOptRemarkEnabled(StringRef Name) const override { return Name == "rm-struct"; }

  bool handleDiagnostics(const DiagnosticInfo &Diagnostic) override {
    if (Diagnostic.getSeverity() == DS_Error) {
      raw_string_ostream Stream(Errors);
      DiagnosticPrinterRawOStream Printer(Stream);
      Diagnostic.print(Printer);
    }
    return true;
  }

  std::string &Errors;
};

} // namespace

Examiner::Examiner(Checker Tools, const Subject &Tested, JitExecutor::Transform InChild)
    : Tools(std::move(Tools)), Jit(this->Tools.Jit.with(std::move(InChild))),
      Pipeline(Tested.Passes), Confirmation{Limits::ofCpu(Tested.Timeout)} {
  // Another pipeline makes no promise about a second run.
  if (Pipeline == DefaultPipeline)
    Pipeline += "," + SecondRunAfter.str();
}

/// As `PassResult::of`, but without the bitcode, which most inputs never need.
static PassResult inspect(const Module &Flattened, const std::string &Errors) {
  PassResult Result;
  if (Result.Detail = verifierErrors(Flattened); !Result.Detail.empty()) {
    Result.Outcome = Verdict::InvalidIR;
  } else if (!Errors.empty()) {
    Result.Outcome = Verdict::PassCrash;
    Result.Detail = "the pipeline fails: " + Errors;
  } else {
    Result.StructsLeft = takeCensus(Flattened).Left;
  }
  return Result;
}

Expected<Judgement> Examiner::compare(StringRef IR, const Module &Flattened) {
  const RunSetup Setup = {Limits::ofCpu(2)};
  PassResult Output;
  Output.Bitcode = toBitcode(Flattened);
  // Doing as the seed did settles it without running the input, and so does a seed that hangs.
  auto Seed = Remembered.find(Flattened.getSourceFileName());
  if (Seed != Remembered.end()) {
    Expected<Judgement> Quick = judge(IR, Output, Jit, Setup, &Seed->second);
    if (!Quick || Quick->Outcome == Verdict::Match || !Seed->second.finished())
      return Quick;
  }

  Expected<Judgement> Result = judge(IR, Output, Jit, Setup);
  if (Result && (Result->Outcome == Verdict::Match || Result->Original->End == Ending::TimedOut))
    Remembered.insert_or_assign(Flattened.getSourceFileName(), *Result->Original);
  if (!Result || Result->Outcome != Verdict::Mismatch)
    return Result;
  return judge(IR, Output, Tools.Lli, Confirmation);
}

Expected<std::optional<Judgement>> Examiner::examine(StringRef IR) {
  std::string Errors;
  auto Context = std::make_unique<LLVMContext>();
  Context->setDiagnosticHandler(std::make_unique<ErrorCollector>(Errors));
  std::unique_ptr<Module> M;
  if (!survives([&] { M = expectedToOptional(parseModule(IR, *Context)).value_or(nullptr); }))
    BuryPointer(std::move(Context));
  if (!M) {
    ++Done.Invalid;
    return std::nullopt;
  }

  ++Done.Examined;
  bool Runnable = whyNotRunnable(*M).empty();
  auto Start = std::chrono::steady_clock::now();
  if (Error Failure = Tools.Passes.runHere(*M, Pipeline))
    return Failure;
  Done.InPipeline += std::chrono::steady_clock::now() - Start;

  Judgement Unrun = judgeWithoutRunning(inspect(*M, Errors));
  if (!Runnable || Unrun.Outcome != Verdict::Match)
    return Unrun;
  Expected<Judgement> Result = compare(IR, *M);
  if (Result)
    ++(Result->Outcome == Verdict::Inconclusive ? Done.Inconclusive : Done.Compared);
  return Result;
}

} // namespace rmstruct
