//===- Verdict.h - The oracle's vocabulary, and its form in JSON ----------===//

#ifndef RMSTRUCT_ORACLE_VERDICT_H
#define RMSTRUCT_ORACLE_VERDICT_H

#include "driver/JSON.h"
#include "oracle/Process.h"

#include <map>

namespace rmstruct {

enum class Verdict : uint8_t {
  Match,
  Mismatch,
  PassCrash,
  PassTimeout,
  InvalidIR,
  StructsLeft,
  Inconclusive,
};

llvm::StringRef nameOf(Verdict V);
inline bool isFinding(Verdict V) { return V != Verdict::Match && V != Verdict::Inconclusive; }

/// How often each name occurred.
using Tally = std::map<std::string, uint64_t>;
void addTally(Tally &Total, const Tally &More);

/// What became of the struct variables, according to the remarks of the pass.
struct SplitStatistics {
  /// By "split", "merged" and "packed".
  Tally Outcomes;
  /// By the reason code of a merge or a pack.
  Tally Reasons;

  uint64_t variables() const;
  uint64_t split() const;
  SplitStatistics &operator+=(const SplitStatistics &More);
};

llvm::json::Object toObject(const Tally &Counts);
llvm::json::Value toJSON(Verdict V);
llvm::json::Value toJSON(const SplitStatistics &Statistics);
bool fromJSON(const llvm::json::Value &Value, Verdict &V, llvm::json::Path Path);
bool fromJSON(const llvm::json::Value &Value, SplitStatistics &Statistics, llvm::json::Path Path);

} // namespace rmstruct

#endif // RMSTRUCT_ORACLE_VERDICT_H
