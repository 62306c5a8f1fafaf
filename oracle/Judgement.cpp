//===- Judgement.cpp - Compare a flattened module with its original -------===//

#include "oracle/Judgement.h"

#include "oracle/Modules.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace rmstruct {

void Judgement::adopt(const Objection &Found) {
  Outcome = Found.Outcome;
  Failed = Found.Failed;
  Signature = Found.Signature;
  Detail = Found.Detail;
}

void Judgement::excuse(const PassResult &Output, Excuse Why, const Twine &Explanation,
                       StringRef Brief) {
  const std::string Text = Explanation.str();
  const Judgement Unrun = judgeWithoutRunning(Output);
  FirstDifference.reset();
  if (Output.Outcome == Verdict::Match && isFinding(Unrun.Outcome)) {
    adopt({Unrun.Outcome, Unrun.Failed, Unrun.Signature, Unrun.Detail});
    Notes.push_back(Text);
  } else {
    adopt({Verdict::Inconclusive, std::nullopt, "", Text});
    Excused = Why;
    Cause = Brief.empty() ? generalise(Text) : Brief.str();
  }
}

void Judgement::noteSameBehaviour() {
  if (Outcome == Verdict::Match)
    Detail = "same stdout, stderr, status and files; the program " + Original->describeEnding();
}

StringRef nameOf(Excuse Why) {
  constexpr std::array<StringLiteral, 7> Names = {"",        "refused", "llvm",     "assumption",
                                                  "stopped", "not-run", "unchanged"};
  return Names[static_cast<size_t>(Why)];
}

CheckSet Judgement::checksNeeded() const {
  if (!Failed)
    return {};
  const bool IsOfHeap = Failed == Check::Report && StringRef(Signature).contains("heap");
  const bool NeedsNoRun = CheckSet::withoutRun().has(*Failed) && !IsOfHeap;
  return NeedsNoRun ? CheckSet{*Failed} : CheckSet{Check::Behaviour, *Failed};
}

Judgement judgeWithoutRunning(const PassResult &Flattened) {
  Judgement Result;
  Result.Outcome = Flattened.Outcome;
  Result.Detail = Flattened.Detail;
  Result.Signature = Flattened.Signature;
  Result.Statistics = Flattened.Statistics;
  if (Flattened.Objected && Flattened.Outcome != Verdict::Match)
    Result.adopt(*Flattened.Objected);
  if (Result.Outcome == Verdict::Inconclusive)
    std::tie(Result.Excused, Result.Cause) = std::pair(Excuse::Refused, generalise(Result.Detail));
  if (Result.Outcome != Verdict::Match)
    return Result;
  if (Flattened.StructsLeft.empty()) {
    Result.Detail = "the flattened module is valid and free of structs; nothing was run";
    if (Flattened.Objected)
      Result.adopt(*Flattened.Objected);
    return Result;
  }
  constexpr size_t Shown = 5;
  Result.Outcome = Verdict::StructsLeft;
  // The kind of place, such as "global" or "getelementptr".
  Result.Signature = StringRef(Flattened.StructsLeft.front()).split(' ').first;
  Result.Detail =
      "places that still hold a struct: " + std::to_string(Flattened.StructsLeft.size());
  for (const std::string &Place : ArrayRef(Flattened.StructsLeft).take_front(Shown))
    Result.Detail += "\n  " + Place;
  return Result;
}

/// Structs that are left are a finding whatever the original does.
static Judgement inconclusive(Judgement Result, const std::string &Why) {
  if (Result.Outcome == Verdict::Match) {
    Result.Outcome = Verdict::Inconclusive;
    Result.Detail = "the original " + Why;
  }
  return Result;
}

RunSetup withSlack(RunSetup Setup, const Behaviour &Original) {
  double Needed = 3 * Original.WallSeconds;
  Setup.Limit.WallSeconds = std::max(Setup.Limit.WallSeconds, Needed);
  Setup.Limit.CpuSeconds = std::clamp(Needed, Setup.Limit.CpuSeconds, 3 * Setup.Limit.CpuSeconds);
  return Setup;
}

/// A run includes code generation, which takes seconds for an integer of thousands of bits. This
/// has all of \p IR compiled and none of it executed, within half the limits.
static Expected<bool> isSlowToCompile(StringRef IR, const Executor &Runner, RunSetup Setup) {
  LLVMContext Context;
  std::unique_ptr<Module> M;
  if (Error Failure = parseModule(IR, Context).moveInto(M))
    return Failure;
  for (const StringRef Name : {"llvm.global_ctors", "llvm.global_dtors"})
    if (GlobalVariable *List = M->getNamedGlobal(Name))
      List->eraseFromParent();
  if (GlobalValue *Main = M->getNamedValue("main"))
    Main->setName("main.unused");
  IRBuilder<> Builder(Context);
  Function *Idle = Function::Create(FunctionType::get(Builder.getInt32Ty(), false),
                                    Function::ExternalLinkage, "main", *M);
  Builder.SetInsertPoint(BasicBlock::Create(Context, "", Idle));
  Builder.CreateRet(Builder.getInt32(0));
  Setup.Limit.WallSeconds /= 2;
  Setup.Limit.CpuSeconds /= 2;
  Expected<Behaviour> Seen = Runner.run(toBitcode(*M), Setup);
  if (!Seen)
    return Seen.takeError();
  return Seen->End == Ending::TimedOut;
}

Expected<Judgement> judge(StringRef Original, const PassResult &Flattened, const Executor &Runner,
                          const RunSetup &Setup, const Behaviour *Known) {
  Judgement Result = judgeWithoutRunning(Flattened);
  if (Flattened.Outcome != Verdict::Match)
    return Result;

  if (Known)
    Result.Original = *Known;
  else if (Error Failure = Runner.run(Original, Setup).moveInto(Result.Original))
    return Failure;
  if (!Result.Original->finished())
    return inconclusive(Result, Result.Original->describeEnding());

  const RunSetup Slack = withSlack(Setup, *Result.Original);
  if (Error Failure = Runner.run(Flattened.Bitcode, Slack).moveInto(Result.Flattened))
    return Failure;
  if (Result.Flattened->End == Ending::TimedOut) {
    Expected<bool> IsSlow = isSlowToCompile(Flattened.Bitcode, Runner, Slack);
    if (!IsSlow)
      return IsSlow.takeError();
    if (*IsSlow) {
      Result.excuse(Flattened, Excuse::FaultOfLLVM,
                    "LLVM needs most of the time limit to compile the output; raise --timeout");
      return Result;
    }
  }
  std::optional<Difference> Mismatch = firstDifference(*Result.Original, *Result.Flattened);
  if (!Mismatch) {
    Result.noteSameBehaviour();
    return Result;
  }

  constexpr unsigned Repeats = 2;
  for (unsigned Repeat = 0; Repeat < Repeats; ++Repeat) {
    Expected<Behaviour> Again = Runner.run(Original, Setup);
    if (!Again)
      return Again.takeError();
    if (std::optional<Difference> Own = firstDifference(*Result.Original, *Again)) {
      if (Result.Outcome == Verdict::Match)
        Result.FirstDifference = Own;
      return inconclusive(Result, "differs from itself in " + Own->place());
    }
  }
  Result.adopt(
      {Verdict::Mismatch, Check::Behaviour, "", "the first difference is in " + Mismatch->place()});
  Result.FirstDifference = Mismatch;
  return Result;
}

std::string Judgement::describe() const {
  std::string Text = nameOf(Outcome).str() + ": " + Detail + "\n";
  bool TwoModules = Outcome == Verdict::Mismatch;
  const char *Second = Failed == Check::Codegen ? "\n  optimised: "
                       : AnyPass                ? "\n  output:    "
                                                : "\n  flattened: ";
  if (FirstDifference)
    Text += (TwoModules ? "  original:  " : "  one run:   ") + FirstDifference->Expected +
            (TwoModules ? Second : "\n  another:   ") + FirstDifference->Actual + "\n";
  for (const std::string &Note : Notes)
    Text += "note: " + Note + "\n";
  return Text;
}

static json::Value summarise(const std::optional<Behaviour> &Run) {
  if (!Run)
    return nullptr;
  json::Array Files;
  for (const auto &[Name, Contents] : Run->Files)
    Files.push_back(toJSONText(Name));
  return json::Object{{"ending", toJSONText(Run->describeEnding())},
                      {"status", Run->finished() ? json::Value(Run->Code) : nullptr},
                      {"stdout_bytes", Run->Stdout.size()},
                      {"stderr_bytes", Run->Stderr.size()},
                      {"files", std::move(Files)},
                      {"seconds", Run->WallSeconds}};
}

json::Value toJSON(const Judgement &Result) {
  json::Value First = nullptr;
  if (const std::optional<Difference> &Found = Result.FirstDifference)
    First = json::Object{{"channel", Found->Channel},
                         {"file", toJSONText(Found->File)},
                         {"line", Found->Line},
                         {"expected", toJSONText(Found->Expected)},
                         {"actual", toJSONText(Found->Actual)}};
  return json::Object{
      {"format", 1},
      {"verdict", Result.Outcome},
      {"detail", toJSONText(Result.Detail)},
      {"check", Result.Failed},
      {"ran", Result.Flattened.has_value()},
      {"unchanged", Result.Excused == Excuse::Unchanged},
      {"excuse", Result.Excused == Excuse::None || Result.Outcome == Verdict::Match
                     ? nullptr
                     : json::Value(nameOf(Result.Excused))},
      {"subscript", Result.Subscript.empty() ? nullptr : toJSONText(Result.Subscript)},
      {"notes", json::Array(map_range(Result.Notes, toJSONText))},
      {"difference", std::move(First)},
      {"original", summarise(Result.Original)},
      {"flattened", summarise(Result.Flattened)},
      {"variables", Result.Statistics}};
}

} // namespace rmstruct
