//===- Verdict.cpp - The oracle's vocabulary, and its form in JSON --------===//

#include "oracle/Verdict.h"

#include "llvm/ADT/StringExtras.h"

#include <array>

using namespace llvm;

namespace rmstruct {

/// In the order of the enumerators.
static constexpr std::array<StringLiteral, 8> VerdictNames = {
    "match",      "mismatch",     "pass-crash",   "pass-timeout",
    "invalid-ir", "structs-left", "inconclusive", "interesting"};

StringRef nameOf(Verdict V) { return VerdictNames[static_cast<size_t>(V)]; }

static constexpr std::array<StringLiteral, 12> CheckNames = {
    "behaviour",  "optimised", "alignment", "ports", "report",  "second-run",
    "subscripts", "accepted",  "codegen",   "proof", "pragmas", "link"};

StringRef nameOf(Check C) { return CheckNames[static_cast<size_t>(C)]; }

std::optional<Check> checkNamed(StringRef Name) {
  const auto *Found = find(CheckNames, Name);
  if (Found == CheckNames.end())
    return std::nullopt;
  return static_cast<Check>(Found - CheckNames.begin());
}

std::string CheckSet::str() const {
  const std::string Names = join(
      make_filter_range(CheckNames, [&](StringRef Name) { return has(*checkNamed(Name)); }), ",");
  return Names.empty() ? "none" : Names;
}

Expected<CheckSet> CheckSet::parse(StringRef Names) {
  CheckSet Parsed;
  if (Names == "none")
    return Parsed;
  for (StringRef Name : split(Names, ',')) {
    const std::optional<Check> Known = checkNamed(Name);
    if (!Known)
      return createStringError("no check is called '" + Name + "'; there are " +
                               join(CheckNames, ", ") + ", or none");
    Parsed = Parsed.with({*Known});
  }
  return Parsed;
}

std::string generalise(StringRef Message) {
  std::vector<StringRef> Words;
  for (StringRef Word : split(Message.split('\n').first, ' '))
    if (!Word.empty() && Word.find_first_of("0123456789%@'\"") == StringRef::npos)
      Words.push_back(Word);
  return join(Words, " ");
}

void addTally(Tally &Total, const Tally &More) {
  for (const auto &[Name, Count] : More)
    Total[Name] += Count;
}

uint64_t SplitStatistics::variables() const {
  uint64_t Total = 0;
  for (const auto &[Outcome, Count] : Outcomes)
    Total += Count;
  return Total;
}

uint64_t SplitStatistics::split() const {
  auto Found = Outcomes.find("split");
  return Found == Outcomes.end() ? 0 : Found->second;
}

SplitStatistics &SplitStatistics::operator+=(const SplitStatistics &More) {
  addTally(Outcomes, More.Outcomes);
  addTally(Reasons, More.Reasons);
  return *this;
}

json::Value toJSON(Verdict V) { return nameOf(V); }

json::Value toJSON(Check C) { return nameOf(C); }

json::Object toObject(const Tally &Counts) {
  json::Object Object;
  for (const auto &[Name, Count] : Counts)
    Object[Name] = Count;
  return Object;
}

json::Value toJSON(const SplitStatistics &Statistics) {
  return json::Object{{"outcomes", toObject(Statistics.Outcomes)},
                      {"reasons", toObject(Statistics.Reasons)}};
}

bool fromJSON(const json::Value &Value, Verdict &V, json::Path Path) {
  const auto *Found = find(VerdictNames, Value.getAsString().value_or(""));
  if (Found == VerdictNames.end()) {
    Path.report("expected a verdict");
    return false;
  }
  V = static_cast<Verdict>(Found - VerdictNames.begin());
  return true;
}

bool fromJSON(const json::Value &Value, Check &C, json::Path Path) {
  const std::optional<Check> Known = checkNamed(Value.getAsString().value_or(""));
  if (!Known)
    Path.report("expected a check");
  C = Known.value_or(C);
  return Known.has_value();
}

bool fromJSON(const json::Value &Value, SplitStatistics &Statistics, json::Path Path) {
  json::ObjectMapper Fields(Value, Path);
  return Fields && Fields.map("outcomes", Statistics.Outcomes) &&
         Fields.map("reasons", Statistics.Reasons);
}

} // namespace rmstruct
