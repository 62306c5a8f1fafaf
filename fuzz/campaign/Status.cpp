//===- Status.cpp - A campaign in a few lines, or as JSON -----------------===//

#include "fuzz/campaign/Status.h"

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
static std::string listCounts(const Tally &Counts) {
  constexpr size_t Shown = 8;
  std::vector<std::pair<std::string, uint64_t>> Sorted(Counts.begin(), Counts.end());
  sort(Sorted,
       [](auto &A, auto &B) { return std::tie(B.second, A.first) < std::tie(A.second, B.first); });
  std::vector<std::string> Items;
  for (const auto &[Name, Count] : ArrayRef(Sorted).take_front(Shown))
    Items.push_back(Name + " " + std::to_string(Count));
  return Items.empty() ? "none" : join(Items, ", ");
}

std::string describeFinding(const Campaign &Store, const Finding &Found) {
  size_t Count = Found.Members.size();
  return formatv("  {0}\n    {1}; {2} {3}; {4} lines{5}\n", Store.findingFolder(Found),
                 Found.Why.title(), Count, Count == 1 ? "program" : "programs", Found.best().Lines,
                 Found.best().Reduced ? "" : ", not reduced");
}

std::string statusText(const Campaign &Store) {
  const Totals &Sum = Store.totals();
  std::string Text;
  raw_string_ostream OS(Text);
  OS << formatv("programs   {0} ({1})\n", Sum.Programs, listCounts(Sum.Generators));
  OS << formatv("set aside  {0}\n", listCounts(Sum.SetAside));
  OS << formatv("checked    {0}, {1:P1} of them with a struct variable\n", Sum.Checked,
                share(Sum.WithStructs, Sum.Checked));
  OS << formatv("modules    {0} in {1:F0} s, {2:F1} a second\n", Sum.Modules, Sum.Seconds,
                Sum.modulesPerSecond());
  OS << formatv("verdicts   {0}\n", listCounts(Sum.Verdicts));
  OS << formatv("split      {0:P1} of {1} struct variables", splitShare(Sum.Statistics),
                Sum.Statistics.variables());
  for (const auto &[Name, Statistics] : Sum.StatisticsByRecipe)
    OS << formatv("; {0} {1:P1}", Name, splitShare(Statistics));
  OS << formatv("\nnot split  {0}\n", listCounts(Sum.Statistics.Reasons));
  std::vector<Finding> Findings = Store.findings();
  OS << formatv("findings   {0}\n", Findings.size());
  for (const Finding &Found : Findings)
    OS << describeFinding(Store, Found);
  return Text;
}

json::Value statusJSON(const Campaign &Store) {
  const Totals &Sum = Store.totals();
  json::Object ByModule;
  for (const auto &[Name, Statistics] : Sum.StatisticsByRecipe)
    ByModule[Name] = splitShare(Statistics);
  json::Array Findings;
  for (const Finding &Found : Store.findings())
    Findings.push_back(json::Object{{"id", Found.Why.id()},
                                    {"verdict", Found.Why.Outcome},
                                    {"title", Found.Why.title()},
                                    {"count", Found.Members.size()},
                                    {"program", Found.best().Program.name()},
                                    {"reduced", Found.best().Reduced},
                                    {"lines", Found.best().Lines}});
  return json::Object{{"format", CampaignFormat},
                      {"programs", Sum.Programs},
                      {"generators", toObject(Sum.Generators)},
                      {"set_aside", toObject(Sum.SetAside)},
                      {"checked", Sum.Checked},
                      {"with_structs", Sum.WithStructs},
                      {"modules", Sum.Modules},
                      {"seconds", Sum.Seconds},
                      {"modules_per_second", Sum.modulesPerSecond()},
                      {"first_time", Sum.FirstTime},
                      {"last_time", Sum.LastTime},
                      {"verdicts", toObject(Sum.Verdicts)},
                      {"variables", Sum.Statistics},
                      {"split_share", splitShare(Sum.Statistics)},
                      {"split_share_by_module", std::move(ByModule)},
                      {"findings", std::move(Findings)}};
}

} // namespace rmstruct
