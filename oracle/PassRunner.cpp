//===- PassRunner.cpp - Run a pipeline in a limited child -----------------===//
//
// A child that finishes replies with one line of JSON and then the bitcode. One that crashes
// replies with its stack.
//
//===----------------------------------------------------------------------===//

#include "oracle/PassRunner.h"

#include "oracle/CrashStack.h"
#include "oracle/Modules.h"
#include "verify/StructCensus.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace rmstruct {

/// The first line of \p Message without its numbers, names and quotations, which vary by input.
static std::string generalise(StringRef Message) {
  std::vector<StringRef> Words;
  for (StringRef Word : split(Message.split('\n').first, ' '))
    if (!Word.empty() && Word.find_first_of("0123456789%@'\"") == StringRef::npos)
      Words.push_back(Word);
  return join(Words, " ");
}

static PassResult failed(Verdict Outcome, const std::string &Detail, const std::string &Signature) {
  constexpr size_t MaxDetail = 4000;
  PassResult Result;
  Result.Outcome = Outcome;
  Result.Detail = StringRef(Detail).take_front(MaxDetail).rtrim();
  Result.Signature = Signature;
  return Result;
}

static PassResult inspect(const Module &M) {
  if (std::string Errors = verifierErrors(M); !Errors.empty())
    return failed(Verdict::InvalidIR, Errors, generalise(Errors));
  PassResult Result;
  Result.StructsLeft = takeCensus(M).Left;
  return Result;
}

static PassResult withBitcode(PassResult Result, const Module &M) {
  if (Result.Outcome == Verdict::Match)
    Result.Bitcode = toBitcode(M);
  return Result;
}

PassResult PassResult::of(const Module &M) { return withBitcode(inspect(M), M); }

const PassListener &PassListener::attachTo(LLVMContext &Context) {
  auto Owned = std::make_unique<PassListener>();
  const PassListener &Listener = *Owned;
  Context.setDiagnosticHandler(std::move(Owned));
  return Listener;
}

bool PassListener::handleDiagnostics(const DiagnosticInfo &Diagnostic) {
  if (Diagnostic.getSeverity() == DS_Error && FirstError.empty()) {
    raw_string_ostream Stream(FirstError);
    DiagnosticPrinterRawOStream Printer(Stream);
    Diagnostic.print(Printer);
  }
  const auto *Remark = dyn_cast<DiagnosticInfoOptimizationBase>(&Diagnostic);
  if (!Remark || Remark->getPassName() != Pass)
    return true;
  for (const DiagnosticInfoOptimizationBase::Argument &Argument : Remark->getArgs()) {
    if (Argument.Key != "Outcome")
      continue;
    ++Statistics.Outcomes[Argument.Val];
    if (!Remark->isPassed())
      ++Statistics.Reasons[Remark->getRemarkName().str()];
  }
  return true;
}

PassResult PassListener::resultFor(const Module &M) const {
  PassResult Result =
      FirstError.empty()
          ? inspect(M)
          : failed(Verdict::PassCrash, "the pipeline fails: " + FirstError, generalise(FirstError));
  Result.Statistics = Statistics;
  return Result;
}

static int runInChild(const PassRunner &Runner, StringRef IR, StringRef Pipeline) {
  replyWithStackOnCrash();
  LLVMContext Context;
  const PassListener &Listener = PassListener::attachTo(Context);

  Expected<std::unique_ptr<Module>> M = parseModule(IR, Context);
  if (Error Failure = M ? Runner.runHere(**M, Pipeline) : M.takeError()) {
    reply(toLine(json::Object{{"error", toJSONText(toString(std::move(Failure)))}}));
    return 0;
  }
  PassResult Result = withBitcode(Listener.resultFor(**M), **M);
  json::Array Left;
  for (const std::string &Place : Result.StructsLeft)
    Left.push_back(toJSONText(Place));
  reply(toLine(json::Object{{"verdict", Result.Outcome},
                            {"detail", toJSONText(Result.Detail)},
                            {"signature", toJSONText(Result.Signature)},
                            {"left", std::move(Left)},
                            {"statistics", Result.Statistics}}) +
        Result.Bitcode);
  return 0;
}

/// One fault may crash anywhere inside LLVM, and is reached from many callers, so the signature is
/// the innermost function of our own, if there is one.
static PassResult describeCrash(const ChildResult &Child) {
  constexpr size_t ShownFrames = 16;
  std::string Detail = "the pipeline " + Child.describeEnding() + "\n";
  Detail += StringRef(Child.Stderr).take_back(1000);
  std::vector<StackFrame> Stack;
  if (Child.End == Ending::Crashed)
    Stack = symbolizeStack(Child.Reply);
  // The frames of the oracle are the same for every crash.
  Stack.erase(
      find_if(Stack, [](auto &F) { return StringRef(F.Function).contains("PassRunner::run"); }),
      Stack.end());
  for (auto [Depth, Frame] : enumerate(ArrayRef(Stack).take_front(ShownFrames)))
    Detail += "  #" + std::to_string(Depth) + " " + Frame.Function + "\n";

  auto Culprit = find_if(Stack, [](const StackFrame &F) {
    return F.IsOwn && !F.Function.starts_with("llvm::") && !F.Function.starts_with("std::");
  });
  if (Culprit == Stack.end())
    Culprit = find_if(Stack, [](auto &F) { return F.Function.starts_with("llvm::"); });
  std::string Signature = Culprit != Stack.end()
                              ? Culprit->Function
                              : Child.describeEnding() + " " + generalise(Child.Stderr);
  return failed(Verdict::PassCrash, Detail, Signature);
}

Expected<PassResult> PassRunner::run(StringRef IR, StringRef Pipeline, const Limits &Limit) const {
  // The output limit is meant for programs; here it must leave room for the bitcode.
  ChildSetup Setup = {Limit};
  Setup.Limit.OutputBytes = std::max(Limits().OutputBytes, 64 * IR.size());
  Expected<ChildResult> Child = runForked(Setup, [&] { return runInChild(*this, IR, Pipeline); });
  if (!Child)
    return Child.takeError();
  if (Child->End == Ending::TimedOut)
    return failed(Verdict::PassTimeout, "the pipeline runs out of time", "");
  if (!Child->succeeded() || Child->Reply.empty())
    return describeCrash(*Child);

  auto [Header, Bitcode] = StringRef(Child->Reply).split('\n');
  Expected<json::Value> Parsed = json::parse(Header);
  if (!Parsed)
    return Parsed.takeError();
  json::Path::Root Root("the reply of the pipeline");
  json::ObjectMapper Fields(*Parsed, Root);
  if (std::string Refusal; Fields.mapOptional("error", Refusal) && !Refusal.empty())
    return createStringError(Refusal);
  PassResult Result;
  Result.Bitcode = Bitcode;
  if (Fields.map("verdict", Result.Outcome) && Fields.map("detail", Result.Detail) &&
      Fields.map("signature", Result.Signature) && Fields.map("left", Result.StructsLeft) &&
      Fields.map("statistics", Result.Statistics))
    return Result;
  return Root.getError();
}

} // namespace rmstruct
