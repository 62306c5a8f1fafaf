//===- PassRunner.cpp - Run a pipeline in a limited child -----------------===//
//
// A child that finishes replies with one line of JSON and then the modules. One that crashes
// replies with its stack.
//
//===----------------------------------------------------------------------===//

#include "oracle/pipeline/PassRunner.h"

#include "oracle/Modules.h"
#include "oracle/run/CrashStack.h"
#include "oracle/run/Steps.h"
#include "support/PassError.h"
#include "verify/StructCensus.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IR/Module.h"

#include <unistd.h>

using namespace llvm;

namespace rmstruct {

static bool IsPipelineChild = false;

static PassResult failed(Verdict Outcome, const std::string &Detail, const std::string &Signature) {
  constexpr size_t MaxDetail = 4000;
  PassResult Result;
  Result.Outcome = Outcome;
  Result.Detail = StringRef(Detail).take_front(MaxDetail).rtrim();
  Result.Signature = Signature;
  return Result;
}

PassResult PassResult::failure(Verdict Outcome, const std::string &Detail) {
  return failed(Outcome, Detail, generalise(Detail));
}

PassResult PassResult::timeout() {
  return failed(Verdict::PassTimeout, "the pipeline runs out of time", "");
}

static PassResult verify(const Module &M) {
  const std::string Errors = verifierErrors(M);
  return Errors.empty() ? PassResult() : PassResult::failure(Verdict::InvalidIR, Errors);
}

static PassResult withModule(PassResult Result, const Module &M) {
  if (Result.Outcome == Verdict::Match) {
    Result.StructsLeft = takeCensus(M).Left;
    Result.Bitcode = toBitcode(M);
  }
  return Result;
}

PassResult PassResult::of(const Module &M) {
  PassResult Result = withModule(verify(M), M);
  Result.IsGiven = true;
  return Result;
}

PassListener &PassListener::attachTo(LLVMContext &Context) {
  Context.setDiagnosticHandler(std::make_unique<PassListener>());
  return *of(Context);
}

PassListener *PassListener::of(LLVMContext &Context) {
  return dynamic_cast<PassListener *>(const_cast<DiagnosticHandler *>(Context.getDiagHandlerPtr()));
}

static std::string textOf(const DiagnosticInfo &Diagnostic) {
  std::string Text;
  raw_string_ostream Stream(Text);
  DiagnosticPrinterRawOStream Printer(Stream);
  Diagnostic.print(Printer);
  return Text;
}

/// A plugin may be any build of the pass, and not all have the class. Their errors are refusals,
/// unless they go on with a diagnostic for each variable.
static std::optional<PassError> asErrorOfPass(const DiagnosticInfo &Diagnostic) {
  if (const auto *Own = dynamic_cast<const PassError *>(&Diagnostic))
    return *Own;
  const std::string Text = textOf(Diagnostic);
  StringRef Message = Text;
  if (!Message.consume_front(PassError::Prefix) || Message.contains("internal error"))
    return std::nullopt;
  const bool GoesOn = Message.split('\n').second.contains(": error: ");
  return PassError(GoesOn ? PassError::NotStrict : PassError::Refusal, Message.str());
}

bool PassListener::handleDiagnostics(const DiagnosticInfo &Diagnostic) {
  if (Diagnostic.getSeverity() == DS_Error) {
    const std::optional<PassError> Own = asErrorOfPass(Diagnostic);
    if (Own && Own->What == PassError::NotStrict) {
      Unsplit = StringRef(Own->Message).split('\n').second;
    } else if (FirstError.empty()) {
      FirstError = Own ? Own->Message : textOf(Diagnostic);
      IsRefusal = Own.has_value();
    }
  }
  const auto *Remark = dyn_cast<DiagnosticInfoOptimizationBase>(&Diagnostic);
  if (!Remark || Remark->getPassName() != Pass)
    return true;
  for (const DiagnosticInfoOptimizationBase::Argument &Argument : Remark->getArgs()) {
    if (Argument.Key == "Variable")
      Variables.push_back(Argument.Val);
    if (Argument.Key != "Outcome")
      continue;
    ++Statistics.Outcomes[Argument.Val];
    if (!Remark->isPassed())
      ++Statistics.Reasons[Remark->getRemarkName().str()];
  }
  return true;
}

PassResult PassListener::resultFor(const Module &M) const {
  PassResult Result;
  if (Abandoned)
    Result = *Abandoned;
  else if (FirstError.empty())
    Result = verify(M);
  else if (IsRefusal)
    Result = failed(Verdict::Inconclusive, FirstError, "");
  else
    Result =
        failed(Verdict::PassCrash, "the pipeline fails: " + FirstError, generalise(FirstError));
  if (!Unsplit.empty())
    Result.object({Verdict::StructsLeft, std::nullopt, "strict",
                   "--strict is not met\n" + StringRef(Unsplit).rtrim().str()});
  Result.Statistics = Statistics;
  Result.Inputs = Inputs;
  return Result;
}

json::Value toJSON(const PortName &Port) {
  return json::Object{{"function", toJSONText(Port.Function)}, {"name", toJSONText(Port.Name)}};
}

static bool fromJSON(const json::Value &Value, PortName &Port, json::Path Path) {
  json::ObjectMapper Fields(Value, Path);
  return Fields && Fields.map("function", Port.Function) && Fields.map("name", Port.Name);
}

static json::Value toJSON(const Objection &Found) {
  return json::Object{{"verdict", Found.Outcome},
                      {"check", Found.Failed},
                      {"signature", toJSONText(Found.Signature)},
                      {"detail", toJSONText(Found.Detail)}};
}

static bool fromJSON(const json::Value &Value, Objection &Found, json::Path Path) {
  json::ObjectMapper Fields(Value, Path);
  return Fields && Fields.map("verdict", Found.Outcome) && Fields.map("check", Found.Failed) &&
         Fields.map("signature", Found.Signature) && Fields.map("detail", Found.Detail);
}

static std::string asReply(Expected<PassResult> Result) {
  if (!Result)
    return toLine(json::Object{{"error", toJSONText(toString(Result.takeError()))}});
  const std::string Header = toLine(
      json::Object{{"verdict", Result->Outcome},
                   {"detail", toJSONText(Result->Detail)},
                   {"signature", toJSONText(Result->Signature)},
                   {"left", json::Array(map_range(Result->StructsLeft, toJSONText))},
                   {"statistics", Result->Statistics},
                   {"objection", Result->Objected},
                   {"inputs", Result->Inputs},
                   {"heap_functions", json::Array(map_range(Result->Heap.Functions, toJSONText))},
                   {"heap_entries", Result->Heap.Entries},
                   {"unchanged", Result->IsUnchanged},
                   {"bench_bytes", Result->Bench.size()}});
  return Header + Result->Bench + Result->Bitcode;
}

void PassListener::abandon(PassResult Result) {
  Result.Statistics = Statistics;
  if (IsPipelineChild) {
    reply(asReply(std::move(Result)));
    _exit(0);
  }
  if (!Abandoned)
    Abandoned = std::move(Result);
}

/// A fault of a pass may crash anywhere inside LLVM, and is reached from many callers, so the
/// signature is the innermost function of the tool or a plugin. Without one it is LLVM's innermost.
static PassResult describeCrash(const ChildResult &Child) {
  constexpr size_t ShownFrames = 16;
  std::string Detail = "the pipeline " + Child.describeEnding() + "\n";
  Detail += StringRef(Child.Stderr).take_back(1000);
  std::vector<StackFrame> Stack;
  if (Child.End == Ending::Crashed)
    Stack = passFramesIn(Child.Reply);
  for (auto [Depth, Frame] : enumerate(ArrayRef(Stack).take_front(ShownFrames)))
    Detail += "  #" + std::to_string(Depth) + " " + Frame.Function + "\n";

  auto Culprit = find_if(Stack, [](const StackFrame &F) {
    return F.IsOwn && !F.Function.starts_with("llvm::") && !F.Function.starts_with("std::");
  });
  if (Culprit == Stack.end())
    Culprit = find_if(Stack, [](const StackFrame &F) {
      return (F.Function.starts_with("llvm::") || F.Function.starts_with("libLLVM")) &&
             !F.Function.starts_with("llvm::report_") &&
             !F.Function.starts_with("llvm::llvm_unreach");
    });
  std::string Signature = Culprit != Stack.end()
                              ? Culprit->Function
                              : Child.describeEnding() + " " + generalise(Child.Stderr);
  return failed(Verdict::PassCrash, Detail, Signature);
}

static Expected<PassResult> readReply(StringRef Reply) {
  auto [Header, Modules] = Reply.split('\n');
  Expected<json::Value> Parsed = json::parse(Header);
  if (!Parsed)
    return Parsed.takeError();
  json::Path::Root Root("the reply of the pipeline");
  json::ObjectMapper Fields(*Parsed, Root);
  if (std::string Refusal; Fields.mapOptional("error", Refusal) && !Refusal.empty())
    return createStringError(Refusal);
  PassResult Result;
  uint64_t BenchBytes = 0;
  const bool IsComplete =
      Fields.map("verdict", Result.Outcome) && Fields.map("detail", Result.Detail) &&
      Fields.map("signature", Result.Signature) && Fields.map("left", Result.StructsLeft) &&
      Fields.map("statistics", Result.Statistics) && Fields.map("objection", Result.Objected) &&
      Fields.map("inputs", Result.Inputs) && Fields.map("heap_functions", Result.Heap.Functions) &&
      Fields.map("heap_entries", Result.Heap.Entries) &&
      Fields.map("unchanged", Result.IsUnchanged) && Fields.map("bench_bytes", BenchBytes);
  if (!IsComplete)
    return Root.getError();
  Result.Bench = Modules.take_front(BenchBytes);
  Result.Bitcode = Modules.substr(BenchBytes);
  return Result;
}

Expected<PassResult> PassRunner::asStep(const Limits &Limit, uint64_t InputBytes,
                                        function_ref<Expected<PassResult>()> Work) {
  // The output limit is meant for programs; here it must leave room for the bitcode.
  ChildSetup Setup = {Limit};
  Setup.Limit.OutputBytes = std::max(Limits().OutputBytes, 64 * InputBytes);
  Expected<ChildResult> Child = runStep(Setup, [&] {
    IsPipelineChild = !takesStepsHere();
    if (IsPipelineChild)
      replyWithStackOnCrash();
    return asReply(Work());
  });
  if (!Child)
    return Child.takeError();
  if (Child->End == Ending::TimedOut)
    return PassResult::timeout();
  if (!Child->succeeded() || Child->Reply.empty())
    return describeCrash(*Child);
  return readReply(Child->Reply);
}

Expected<PassResult> PassRunner::run(StringRef IR, StringRef Pipeline, const Limits &Limit) const {
  return asStep(Limit, IR.size(), [&]() -> Expected<PassResult> {
    LLVMContext Context;
    const PassListener &Listener = PassListener::attachTo(Context);
    Expected<std::unique_ptr<Module>> M = parseModule(IR, Context);
    if (Error Failure = M ? runHere(**M, Pipeline) : M.takeError())
      return Failure;
    return withModule(Listener.resultFor(**M), **M);
  });
}

} // namespace rmstruct
