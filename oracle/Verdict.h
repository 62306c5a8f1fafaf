//===- Verdict.h - The oracle's vocabulary, and its form in JSON ----------===//

#ifndef RMSTRUCT_ORACLE_VERDICT_H
#define RMSTRUCT_ORACLE_VERDICT_H

#include "driver/JSON.h"
#include "oracle/run/Process.h"

#include <map>
#include <optional>

namespace rmstruct {

enum class Verdict : uint8_t {
  Match,
  Mismatch,
  PassCrash,
  PassTimeout,
  InvalidIR,
  StructsLeft,
  Inconclusive,
  /// A user's own test says so, as that of llvm-reduce does.
  Interesting,
};

llvm::StringRef nameOf(Verdict V);
inline bool isFinding(Verdict V) { return V != Verdict::Match && V != Verdict::Inconclusive; }

/// What the oracle can check, beyond that the pipeline ends with valid IR without structs.
enum class Check : uint8_t {
  /// The output behaves as the original does.
  Behaviour,
  /// So it does after LLVM has optimised it.
  Optimised,
  /// Each access has the alignment that it states.
  Alignment,
  /// Nothing is written through a parameter that is reported as `in`, or is `readonly`.
  Ports,
  /// The report has all memory that the input uses as a struct.
  Report,
  /// A second run of the pass changes nothing.
  SecondRun,
  /// Tells of a subscript that leaves its array even if the behaviour is the same.
  Subscripts,
  /// The pass does not refuse the module. Only for options that are known to fit it.
  Accepted,
  /// The output behaves the same with and without the optimisations of the code generator.
  Codegen,
  /// The output refines the top function, or else each changed function, for all inputs.
  Proof,
  /// Each loop, function and variable that is left has its pragmas.
  Pragmas,
  /// A kernel alone, or its emitted source, links with the wrapper. A run checks this anyway.
  Link,
};

/// As in "second-run".
llvm::StringRef nameOf(Check C);
std::optional<Check> checkNamed(llvm::StringRef Name);

class CheckSet {
public:
  constexpr CheckSet(std::initializer_list<Check> Members = {}) {
    for (Check C : Members)
      Bits |= 1U << static_cast<unsigned>(C);
  }
  /// All that can give a finding.
  static constexpr CheckSet usual() {
    return {Check::Behaviour, Check::Optimised, Check::Alignment, Check::Ports,
            Check::Report,    Check::SecondRun, Check::Pragmas};
  }
  /// Those that look at the modules, and do not run them.
  static constexpr CheckSet withoutRun() {
    return {Check::Report, Check::SecondRun, Check::Accepted,
            Check::Proof,  Check::Pragmas,   Check::Link};
  }
  static constexpr CheckSet all() { return usual().with({Check::Subscripts}); }

  constexpr bool has(Check C) const { return Bits & CheckSet{C}.Bits; }
  constexpr CheckSet with(CheckSet More) const { return of(Bits | More.Bits); }
  constexpr CheckSet without(CheckSet Less) const { return of(Bits & ~Less.Bits); }
  bool operator==(const CheckSet &) const = default;

  /// The names with commas between them, or "none", as `--checks` takes them.
  std::string str() const;
  static llvm::Expected<CheckSet> parse(llvm::StringRef Names);

private:
  static constexpr CheckSet of(unsigned Bits) {
    CheckSet Made;
    Made.Bits = Bits;
    return Made;
  }

  unsigned Bits = 0;
};

/// The first line of \p Message without its numbers, names and quotations, which vary by input.
std::string generalise(llvm::StringRef Message);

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
llvm::json::Value toJSON(Check C);
llvm::json::Value toJSON(const SplitStatistics &Statistics);
bool fromJSON(const llvm::json::Value &Value, Verdict &V, llvm::json::Path Path);
bool fromJSON(const llvm::json::Value &Value, Check &C, llvm::json::Path Path);
bool fromJSON(const llvm::json::Value &Value, SplitStatistics &Statistics, llvm::json::Path Path);

} // namespace rmstruct

#endif // RMSTRUCT_ORACLE_VERDICT_H
