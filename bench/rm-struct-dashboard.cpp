//===- rm-struct-dashboard.cpp - One page on campaigns and benchmarks -----===//

#include "bench/dashboard/Judgement.h"
#include "bench/dashboard/PageData.h"
#include "driver/Files.h"
#include "driver/Outputs.h"
#include "driver/Tool.h"

#include <ctime>

using namespace llvm;
using namespace rmstruct;

static cl::list<std::string> Folders(cl::Positional, cl::OneOrMore, cl::cat(toolCategory()),
                                     cl::desc("DIR..."));
static cl::opt<std::string> Output("o", cl::Required, cl::value_desc("file"),
                                   cl::cat(toolCategory()), cl::desc("The page to write"));
static cl::opt<std::string>
    KnownFile("known", cl::value_desc("file"), cl::cat(toolCategory()),
              cl::desc("The accepted findings and regressions, each with a link"));
static cl::opt<bool>
    Judge("judge", cl::cat(toolCategory()),
          cl::desc("Print the page's headline, and exit with 0 only if it is green"));

/// dashboard/page/page.html with its style, its scripts and the chart library inlined.
static const char Page[] =
#include "Page.inc"
    ;

static void writePage(raw_ostream &OS, const json::Value &Data) {
  const auto [Before, After] = StringRef(Page).split("{{data}}");
  OS << Before;
  // Without a literal '<', no text of a user's can end the script element that holds the data.
  for (const char Letter : toLine(Data)) {
    if (Letter == '<')
      OS << "\\u003c";
    else
      OS << Letter;
  }
  OS << After;
}

int main(int Argc, char **Argv) {
  const Tool Self(Argc, Argv,
                  {.Overview =
                       "Writes one self-contained page on the nights, the campaigns, the fuzzer's\n"
                       "runs and the benchmark history in and below each DIR.",
                   .Examples = "rm-struct-dashboard campaigns history -o dashboard.html"});
  if (Error Clash = checkOutputs({KnownFile}, {{"-o", Output}, {"--judge", Judge ? "-" : ""}}))
    return reportError(std::move(Clash));
  Expected<Observations> Seen = observe(Folders, KnownFile);
  if (!Seen)
    return reportError(Seen.takeError());
  const int64_t Now = std::time(nullptr);
  const NightJudgement Verdict = judge(*Seen, Now);
  const json::Value Data = pageData(*Seen, Verdict, Now);
  if (Error Failure = writeFileAtomically(Output, [&](raw_ostream &OS) { writePage(OS, Data); }))
    return reportError(std::move(Failure));
  for (const std::string &Problem : Seen->Unreadable)
    reportError(Problem);
  if (Judge) {
    outs() << Verdict.text();
    return Verdict.code();
  }
  return Seen->Unreadable.empty() ? ExitSuccess : ExitBadInput;
}
