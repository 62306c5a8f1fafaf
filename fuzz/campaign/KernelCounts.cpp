//===- KernelCounts.cpp - What became of the modules with a top function --===//

#include "fuzz/campaign/KernelCounts.h"

#include "fuzz/campaign/Record.h"
#include "oracle/Judgement.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace rmstruct {

void KernelCounts::add(const ModuleResult &Result) {
  ++Modules;
  if (Result.Outcome == Verdict::Match) {
    ++Matched;
    NeverCalled += !Result.IsTopCalled;
  } else if (isFinding(Result.Outcome)) {
    ++Wrong;
  } else if (Result.Excuse == nameOf(Excuse::Stopped)) {
    ++Stopped[Result.Cause];
  } else {
    ++(Result.Excuse == nameOf(Excuse::Refused) ? Refused : NotJudged);
  }
}

std::string KernelCounts::str() const {
  std::vector<std::string> Causes;
  for (const auto &[Code, Count] : Stopped)
    Causes.push_back(Code + " " + utostr(Count));
  return formatv("{0}: matched {1} ({2} never called), stopped {3}{4}, refused {5}, wrong {6}{7}",
                 Modules, Matched, NeverCalled, Modules - Matched - Refused - Wrong - NotJudged,
                 Causes.empty() ? "" : " (" + join(Causes, ", ") + ")", Refused, Wrong,
                 NotJudged ? ", not judged " + utostr(NotJudged) : "");
}

json::Value toJSON(const KernelCounts &Counts) {
  return json::Object{{"modules", Counts.Modules},          {"matched", Counts.Matched},
                      {"never_called", Counts.NeverCalled}, {"stopped", toObject(Counts.Stopped)},
                      {"refused", Counts.Refused},          {"wrong", Counts.Wrong},
                      {"not_judged", Counts.NotJudged}};
}

} // namespace rmstruct
