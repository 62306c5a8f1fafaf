//===- Status.cpp - A campaign in a few lines, or as JSON -----------------===//

#include "fuzz/campaign/Status.h"

#include "fuzz/campaign/Examples.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace rmstruct {

static double share(uint64_t Part, uint64_t Whole) {
  return Whole ? static_cast<double>(Part) / Whole : 0;
}

static double splitShare(const SplitStatistics &Statistics) {
  return share(Statistics.split(), Statistics.variables());
}

/// As in "match 40, mismatch 2", the commonest first.
static std::string listCounts(const Tally &Counts, size_t Shown = SIZE_MAX) {
  std::vector<std::pair<std::string, uint64_t>> Sorted(Counts.begin(), Counts.end());
  sort(Sorted,
       [](auto &A, auto &B) { return std::tie(B.second, A.first) < std::tie(A.second, B.first); });
  std::vector<std::string> Items;
  for (const auto &[Name, Count] : ArrayRef(Sorted).take_front(Shown))
    Items.push_back(Name + " " + std::to_string(Count));
  return Items.empty() ? "none" : join(Items, ", ");
}

std::string describeFinding(const Campaign &Store, const Finding &Found,
                            const KnownFindings &Known) {
  const size_t Count = Found.Members.size();
  const Failure &Best = Found.best();
  std::string Text = formatv("  {0}\n    {1}; {2} {3}; {4} lines{5}\n", Store.findingFolder(Found),
                             Found.cause().title(), Count, Count == 1 ? "program" : "programs",
                             Best.Lines, Best.reductionText());
  if (!Best.Why.Culprit.empty())
    Text += "    culprit " + Best.culpritText() + " in " + Best.shortestPipeline() + "\n";
  if (!Found.cause().isExplainedBy(Found.id()))
    Text += "    on other seeds its ID is " + Found.cause().id() + "\n";
  if (const StringRef Link = Known.linkOf(Found); !Link.empty())
    Text += "    known: " + Link.str() + "\n";
  return Text;
}

std::vector<std::pair<std::string, std::string>> statusLines(const Campaign &Store) {
  const Totals &Sum = Store.totals();
  std::vector<std::pair<std::string, std::string>> Lines = {
      {"programs", formatv("{0} ({1})", Sum.Programs, listCounts(Sum.Generators))},
      {"set aside", listCounts(Sum.SetAside)},
      {"checked", formatv("{0}, {1:P1} of them with a struct variable", Sum.Checked,
                          share(Sum.WithStructs, Sum.Checked))},
      {"modes", listCounts(Sum.Modes)},
      {"options", listCounts(Sum.Options)}};
  if (!Sum.LeftOut.empty())
    Lines.emplace_back("left out", listCounts(Sum.LeftOut) + ", which the pass refused");
  if (!Sum.Excuses.empty())
    Lines.emplace_back("excused", listCounts(Sum.Excuses));
  Lines.emplace_back("modules", formatv("{0} in {1:F0} s, {2:F1} a second", Sum.Modules,
                                        Sum.Seconds, Sum.modulesPerSecond()));
  Lines.emplace_back("verdicts", listCounts(Sum.Verdicts));
  for (const auto &[Label, Counts] : reverse(Sum.Kernels))
    Lines.emplace_back(Label, Counts.str());
  if (!Sum.Proofs.empty())
    Lines.emplace_back("proofs", listCounts(Sum.Proofs));
  if (Store.plan() && Store.plan()->Tested.AnyPass)
    return Lines;
  std::string Split = formatv("{0:P1} of {1} struct variables", splitShare(Sum.Statistics),
                              Sum.Statistics.variables());
  for (const auto &[Name, Statistics] : Sum.StatisticsByRecipe)
    Split += formatv("; {0} {1:P1}", Name, splitShare(Statistics));
  Lines.emplace_back("split", Split);
  Lines.emplace_back("not split", listCounts(Sum.Statistics.Reasons, /*Shown=*/8));
  return Lines;
}

std::string statusText(const Campaign &Store, const KnownFindings &Known) {
  std::string Text;
  for (const auto &[Label, Value] : statusLines(Store))
    Text += formatv("{0,-11}{1}\n", Label, Value);
  if (!Store.totals().Causes.empty())
    Text += "not judged\n";
  for (const auto &[Why, Count] : Store.totals().Causes) {
    Text += formatv("  {0} {1}{2}\n", Count, Why.Kind, Why.Cause.empty() ? "" : ": " + Why.Cause);
    if (const std::optional<Example> Kept = readExample(Store.folder(), Why))
      Text += formatv("    such as {0}, kept in {1}\n", Kept->Program, Kept->Folder);
  }
  const std::vector<Finding> Findings = Store.findings();
  Text += formatv("findings   {0}\n", Findings.size());
  for (const Finding &Found : Findings)
    Text += describeFinding(Store, Found, Known);
  for (const auto &[Id, Link] : Known.absentFrom(Findings))
    Text += formatv("known finding {0} no longer occurs: {1}\n", Id, Link);
  const std::string Why = Store.whyInconclusive();
  return Why.empty() ? Text : Text + "inconclusive: " + Why + "\n";
}

json::Object findingJSON(const Campaign &Store, const Finding &Found, const KnownFindings &Known) {
  const Failure &Best = Found.best();
  const StringRef Link = Known.linkOf(Found);
  return json::Object{{"id", Found.id()},
                      {"former_ids", Found.Who.FormerIds},
                      {"folder", toJSONText(Store.findingFolder(Found))},
                      {"verdict", Found.cause().Outcome},
                      {"title", toJSONText(Found.cause().title())},
                      {"count", Found.Members.size()},
                      {"program", Best.Program.name()},
                      {"mode", Best.mode()},
                      {"culprit", Best.Why.Culprit},
                      {"pipeline", Best.shortestPipeline()},
                      {"commit", Best.Commit},
                      {"reduced", Best.Reduced},
                      {"cut_short", Best.Effort == Reduction::CutShort},
                      {"lines", Best.Lines},
                      {"known", Link.empty() ? nullptr : toJSONText(Link)}};
}

static json::Array unjudgedJSON(const Campaign &Store) {
  json::Array Causes;
  for (const auto &[Why, Count] : Store.totals().Causes) {
    const std::optional<Example> Kept = readExample(Store.folder(), Why);
    Causes.push_back(json::Object{{"kind", Why.Kind},
                                  {"cause", toJSONText(Why.Cause)},
                                  {"count", Count},
                                  {"program", Kept ? toJSONText(Kept->Program) : nullptr},
                                  {"message", Kept ? toJSONText(Kept->Message) : nullptr},
                                  {"folder", Kept ? toJSONText(Kept->Folder) : nullptr}});
  }
  return Causes;
}

json::Value statusJSON(const Campaign &Store, const KnownFindings &Known) {
  const Totals &Sum = Store.totals();
  json::Object ByModule;
  for (const auto &[Name, Statistics] : Sum.StatisticsByRecipe)
    ByModule[Name] = splitShare(Statistics);
  json::Object Tops;
  for (const auto &[Label, Counts] : Sum.Kernels)
    Tops[Label] = Counts;
  json::Array Findings;
  for (const Finding &Found : Store.findings())
    Findings.push_back(findingJSON(Store, Found, Known));
  const std::string Why = Store.whyInconclusive();
  json::Array Absent;
  for (const auto &[Id, Link] : Known.absentFrom(Store.findings()))
    Absent.push_back(json::Object{{"id", Id}, {"known", toJSONText(Link)}});
  return json::Object{{"format", CampaignFormat},
                      {"programs", Sum.Programs},
                      {"generators", toObject(Sum.Generators)},
                      {"set_aside", toObject(Sum.SetAside)},
                      {"checked", Sum.Checked},
                      {"judged", Sum.Judged},
                      {"unjudged", unjudgedJSON(Store)},
                      {"lost", json::Array(make_first_range(Store.lost()))},
                      {"inconclusive", Why.empty() ? nullptr : toJSONText(Why)},
                      {"with_structs", Sum.WithStructs},
                      {"modules", Sum.Modules},
                      {"families", toObject(Sum.Families)},
                      {"modes", toObject(Sum.Modes)},
                      {"options", toObject(Sum.Options)},
                      {"left_out", toObject(Sum.LeftOut)},
                      {"excused", toObject(Sum.Excuses)},
                      {"tops", std::move(Tops)},
                      {"proofs", toObject(Sum.Proofs)},
                      {"seconds", Sum.Seconds},
                      {"modules_per_second", Sum.modulesPerSecond()},
                      {"first_time", Sum.FirstTime},
                      {"last_time", Sum.LastTime},
                      {"verdicts", toObject(Sum.Verdicts)},
                      {"variables", Sum.Statistics},
                      {"split_share", splitShare(Sum.Statistics)},
                      {"split_share_by_module", std::move(ByModule)},
                      {"findings", std::move(Findings)},
                      {"no_longer_occur", std::move(Absent)}};
}

} // namespace rmstruct
