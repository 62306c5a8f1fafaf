//===- Sums.cpp - Add up and store the sums of records --------------------===//

#include "fuzz/campaign/Digest.h"

using namespace llvm;

namespace rmstruct {

/// Calls \p Visit with the name and the member of each field that is a plain sum.
static void forEachSum(std::type_identity<Totals>, auto Visit) {
  Visit("programs", &Totals::Programs);
  Visit("checked", &Totals::Checked);
  Visit("with_structs", &Totals::WithStructs);
  Visit("judged", &Totals::Judged);
  Visit("modules", &Totals::Modules);
  Visit("seconds", &Totals::Seconds);
  Visit("generators", &Totals::Generators);
  Visit("set_aside", &Totals::SetAside);
  Visit("families", &Totals::Families);
  Visit("left_out", &Totals::LeftOut);
  Visit("verdicts", &Totals::Verdicts);
  Visit("modes", &Totals::Modes);
  Visit("options", &Totals::Options);
  Visit("excused", &Totals::Excuses);
  Visit("proofs", &Totals::Proofs);
  Visit("tops", &Totals::Kernels);
  Visit("variables", &Totals::Statistics);
  Visit("variables_by_module", &Totals::StatisticsByRecipe);
}

static void forEachSum(std::type_identity<KernelCounts>, auto Visit) {
  Visit("modules", &KernelCounts::Modules);
  Visit("matched", &KernelCounts::Matched);
  Visit("never_called", &KernelCounts::NeverCalled);
  Visit("stopped", &KernelCounts::Stopped);
  Visit("refused", &KernelCounts::Refused);
  Visit("wrong", &KernelCounts::Wrong);
  Visit("not_judged", &KernelCounts::NotJudged);
}

template <typename Value> static void addSum(Value &Sum, const Value &More) {
  if constexpr (std::is_same_v<Value, KernelCounts>)
    forEachSum(std::type_identity<Value>(),
               [&](auto, auto Field) { addSum(Sum.*Field, More.*Field); });
  else if constexpr (requires { typename Value::mapped_type; })
    for (const auto &[Key, Part] : More)
      addSum(Sum[Key], Part);
  else
    Sum += More;
}

template <typename Value> static json::Value sumToJSON(const Value &Sum) {
  if constexpr (requires { typename Value::mapped_type; }) {
    json::Object Parts;
    for (const auto &[Key, Part] : Sum)
      Parts[Key] = sumToJSON(Part);
    return Parts;
  } else {
    return Sum;
  }
}

template <typename Value> static bool readSums(json::ObjectMapper &Fields, Value &Sum) {
  bool IsComplete = static_cast<bool>(Fields);
  forEachSum(std::type_identity<Value>(), [&](StringLiteral Name, auto Field) {
    // Sums that were stored before there were proofs lack them.
    IsComplete = IsComplete && (Name == "proofs" ? Fields.mapOptional(Name, Sum.*Field)
                                                 : Fields.map(Name, Sum.*Field));
  });
  return IsComplete;
}

static bool fromJSON(const json::Value &Value, KernelCounts &Counts, json::Path Path) {
  json::ObjectMapper Fields(Value, Path);
  return readSums(Fields, Counts);
}

Totals &Totals::operator+=(const Totals &More) {
  if (More.Programs > 0)
    FirstTime = Programs > 0 ? std::min(FirstTime, More.FirstTime) : More.FirstTime;
  LastTime = std::max(LastTime, More.LastTime);
  addSum(Causes, More.Causes);
  forEachSum(std::type_identity<Totals>(),
             [&](auto, auto Field) { addSum(this->*Field, More.*Field); });
  return *this;
}

json::Value toJSON(const Totals &Sum) {
  std::map<std::string, Tally> Causes;
  for (const auto &[Why, Count] : Sum.Causes)
    Causes[Why.Kind][Why.Cause] = Count;
  json::Object Fields{
      {"first_time", Sum.FirstTime}, {"last_time", Sum.LastTime}, {"unjudged", sumToJSON(Causes)}};
  forEachSum(std::type_identity<Totals>(),
             [&](StringLiteral Name, auto Field) { Fields[Name] = sumToJSON(Sum.*Field); });
  return Fields;
}

bool fromJSON(const json::Value &Value, Totals &Sum, json::Path Path) {
  json::ObjectMapper Fields(Value, Path);
  std::map<std::string, Tally> Causes;
  if (!readSums(Fields, Sum) || !Fields.map("first_time", Sum.FirstTime) ||
      !Fields.map("last_time", Sum.LastTime) || !Fields.map("unjudged", Causes))
    return false;
  for (const auto &[Kind, Counts] : Causes)
    for (const auto &[Cause, Count] : Counts)
      Sum.Causes[{Kind, Cause}] = Count;
  return true;
}

json::Value toJSON(const SeedSet &Seeds) {
  json::Array Ranges;
  for (const auto &[First, Last] : Seeds.ranges())
    Ranges.push_back(json::Array{First, Last});
  return Ranges;
}

bool fromJSON(const json::Value &Value, SeedSet &Seeds, json::Path Path) {
  std::vector<std::vector<uint64_t>> Ranges;
  if (!json::fromJSON(Value, Ranges, Path))
    return false;
  return all_of(Ranges, [&](const std::vector<uint64_t> &Ends) {
    return Ends.size() == 2 && Seeds.LastByFirst.emplace(Ends[0], Ends[1]).second;
  });
}

json::Value toJSON(const Sitting &Part) {
  return json::Object{{"began", Part.Began}, {"sum", Part.Sum}, {"seeds", sumToJSON(Part.Seeds)}};
}

bool fromJSON(const json::Value &Value, Sitting &Part, json::Path Path) {
  json::ObjectMapper Fields(Value, Path);
  return Fields && Fields.map("began", Part.Began) && Fields.map("sum", Part.Sum) &&
         Fields.map("seeds", Part.Seeds);
}

} // namespace rmstruct
