//===- Oracle.cpp - Judge a flattened module against its original ---------===//

#include "oracle/Oracle.h"

using namespace llvm;

namespace rmstruct {

Judgement judgeWithoutRunning(const PassResult &Flattened) {
  Judgement Result;
  Result.Outcome = Flattened.Outcome;
  Result.Detail = Flattened.Detail;
  Result.Signature = Flattened.Signature;
  Result.Statistics = Flattened.Statistics;
  if (Result.Outcome != Verdict::Match)
    return Result;
  if (Flattened.StructsLeft.empty()) {
    Result.Detail = "the flattened module is valid and free of structs; nothing was run";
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

/// An original that only just fits the limit must not make a timeout of the flattened module.
static RunSetup withSlack(RunSetup Setup, const Behaviour &Original) {
  double Needed = 3 * Original.WallSeconds;
  Setup.Limit.WallSeconds = std::max(Setup.Limit.WallSeconds, Needed);
  Setup.Limit.CpuSeconds = std::clamp(Needed, Setup.Limit.CpuSeconds, 3 * Setup.Limit.CpuSeconds);
  return Setup;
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

  if (Error Failure = Runner.run(Flattened.Bitcode, withSlack(Setup, *Result.Original))
                          .moveInto(Result.Flattened))
    return Failure;
  std::optional<Difference> Mismatch = firstDifference(*Result.Original, *Result.Flattened);
  if (!Mismatch) {
    if (Result.Outcome == Verdict::Match)
      Result.Detail =
          "same stdout, stderr, status and files; the program " + Result.Original->describeEnding();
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
  Result.Outcome = Verdict::Mismatch;
  Result.Signature.clear();
  Result.Detail = "the first difference is in " + Mismatch->place();
  Result.FirstDifference = Mismatch;
  return Result;
}

std::string Judgement::describe() const {
  std::string Text = nameOf(Outcome).str() + ": " + Detail + "\n";
  if (!FirstDifference)
    return Text;
  bool TwoModules = Outcome == Verdict::Mismatch;
  return Text + (TwoModules ? "  original:  " : "  one run:   ") + FirstDifference->Expected +
         (TwoModules ? "\n  flattened: " : "\n  another:   ") + FirstDifference->Actual + "\n";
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
  return json::Object{{"format", 1},
                      {"verdict", Result.Outcome},
                      {"detail", toJSONText(Result.Detail)},
                      {"difference", std::move(First)},
                      {"original", summarise(Result.Original)},
                      {"flattened", summarise(Result.Flattened)},
                      {"variables", Result.Statistics}};
}

} // namespace rmstruct
