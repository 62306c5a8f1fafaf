//===- PlainCommands.cpp - A fault in terms of opt and lli alone ----------===//

#include "fuzz/triage/PlainCommands.h"

#include "driver/Programs.h"

#include "llvm/Support/FormatVariadic.h"

#include <cmath>

using namespace llvm;

namespace rmstruct {

namespace {
/// The arguments of each command.
struct PlainSteps {
  /// One after the other. The last writes the module that the second `lli` runs.
  std::vector<std::string> Opt;
  /// None, or the two runs that differ.
  std::vector<std::string> Lli;
};
} // namespace

static bool hasPlainSteps(const Evidence &Case) {
  const Failure &Info = Case.Info;
  if (Info.Failed &&
      !is_contained({Check::Behaviour, Check::Optimised, Check::Codegen}, *Info.Failed))
    return false;
  if (Info.FaultOfLLVM)
    return Info.Failed == Check::Codegen || !Case.Flattened.empty();
  return Info.Tested.Test.empty() && Case.ReducedBench.empty() && Info.Shortest.AnyPass &&
         !modeOf(Info.Shortest.Passes) &&
         (Info.Tested.AnyPass || PassRunner::isStock(Info.Shortest.Passes));
}

static PlainSteps plainStepsOf(const Evidence &Case, const CheckSpelling &Spell) {
  const Failure &Info = Case.Info;
  auto Words = [&](std::vector<std::string> Own) {
    Own.insert(Own.begin(), Info.Tested.LLVMOptions.begin(), Info.Tested.LLVMOptions.end());
    return Own.empty() ? "" : Spell.Words(Own) + " ";
  };
  const bool StartsLater = Info.FaultOfLLVM && Info.Failed == Check::Optimised;
  const std::string Input = Spell.File(StartsLater ? "flattened.ll" : "reduced.ll");
  PlainSteps Steps;
  std::string Output = Input;
  auto AddOpt = [&](const std::string &Passes, const std::string &Plugins) {
    const std::string Name = Steps.Opt.empty() ? "output.ll" : "optimised.ll";
    Steps.Opt.push_back(Words({"-passes=" + Passes, "-verify-each", "-S"}) +
                        (Plugins.empty() ? "" : Plugins + " ") + Output + " -o " + Name);
    Output = Name;
  };
  if (!Info.FaultOfLLVM)
    AddOpt(Info.Shortest.Passes, Spell.Rest);
  if (Info.Failed == Check::Optimised)
    AddOpt(Info.Shortest.After, StartsLater && Info.NeedsOnlyLLVM ? Spell.Rest : "");
  if (Info.Why.Outcome != Verdict::Mismatch)
    return Steps;

  const std::string Tail = (Info.Arguments.empty() ? "" : " " + Spell.Words(Info.Arguments)) +
                           (Case.Stdin.empty() ? "" : " <" + Spell.File("stdin.txt"));
  // The JIT of lli takes no notice of -O0.
  const std::vector<std::string> Unoptimised = {"-opt-bisect-limit=0", "-opt-bisect-verbose=false"};
  Steps.Lli = {Words(Info.Failed == Check::Codegen ? Unoptimised : std::vector<std::string>()) +
                   Input + Tail,
               Words({}) + Output + Tail};
  return Steps;
}

std::optional<std::string> plainCommands(const Evidence &Case, const CheckSpelling &Spell) {
  if (!hasPlainSteps(Case))
    return std::nullopt;
  const PlainSteps Steps =
      plainStepsOf(Case, {Spell.File, Case.Info.NeedsOnlyLLVM ? "" : Spell.Rest, Spell.Words});
  std::string Text;
  for (const std::string &Arguments : Steps.Opt)
    Text += "opt " + Arguments + "\n";
  for (const std::string &Arguments : Steps.Lli)
    Text += "lli " + Arguments + "; echo \"exit status $?\"\n";
  return Text;
}

bool canDoWithLLVMAlone(const Evidence &Case) {
  const Failure &Info = Case.Info;
  return hasPlainSteps(Case) && (Info.FaultOfLLVM || Info.Tested.Plugins.empty() ||
                                 PassRunner::isStock(Info.Shortest.Passes));
}

std::string renderPlainScript(const Evidence &Case) {
  const Failure &Info = Case.Info;
  const PlainSteps Steps = plainStepsOf(
      Case, {[](StringRef Name) { return "\"$here/" + Name.str() + "\""; }, "\"$@\"", shellWords});
  auto Finder = [](StringRef Name) {
    return expectedToOptional(findLLVMTool(Name)).value_or(Name.str());
  };
  std::string Text = formatv(
      R"sh(#!/bin/sh
# Exits with 1 while the fault is there, and with 0 once it is fixed.
# Arguments go to opt. OPT and LLI name the tools to use; the defaults are those that
# found the fault, or else those on PATH.
tool() {{ command -v "$1" || command -v "$2" || {{ echo "$0: cannot find $1" >&2; exit 2; }; }
opt={0} lli={1}
opt=$(tool "${{OPT:-$opt}" "${{OPT:-opt}") && lli=$(tool "${{LLI:-$lli}" "${{LLI:-lli}") || exit
case $opt in /*) ;; *) opt=$PWD/$opt ;; esac
case $lli in /*) ;; *) lli=$PWD/$lli ;; esac
here=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd) && work=$(mktemp -d) || exit 2
trap 'rm -rf "$work"' EXIT
cd "$work" || exit 2
limit={2}
)sh",
      shellWords({Info.Tested.Opt.empty() || Info.FaultOfLLVM ? Finder("opt") : Info.Tested.Opt}),
      shellWords({Finder("lli")}), static_cast<uint64_t>(std::ceil(Info.Tested.Timeout)));
  for (const std::string &Arguments : Steps.Opt)
    Text += "timeout $limit \"$opt\" " + Arguments + " || exit 1\n";
  if (Steps.Lli.empty())
    return Text;
  return Text + formatv(R"sh(run() {{ timeout $limit "$lli" "$@" 2>&1; echo "exit status $?"; }
exec </dev/null
expected=$(run {0})
actual=$(run {1})
[ "$expected" != "$actual" ] || exit 0
printf 'expected:\n%s\nactual:\n%s\n' "$expected" "$actual"
exit 1
)sh",
                        Steps.Lli[0], Steps.Lli[1])
                    .str();
}

} // namespace rmstruct
