//===- Claims.h - Decide whether any of many conditions can hold ----------===//

#ifndef RMSTRUCT_ORACLE_PROVE_CLAIMS_H
#define RMSTRUCT_ORACLE_PROVE_CLAIMS_H

#include "oracle/prove/Sample.h"

#include <ctime>
#include <functional>
#include <string>

namespace rmstruct::prove {

/// In processor time, which does not depend on the load of the machine.
class Deadline {
public:
  explicit Deadline(double Seconds) : End(now() + Seconds) {}
  bool hasPassed() const { return now() > End; }
  double secondsLeft() const { return End - now(); }

private:
  static double now() { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }
  double End;
};

/// One thing that must not happen.
struct Claim {
  /// It happens if both hold. The first says what may be taken for granted.
  Term Given;
  Term Broken;
  /// Where this holds, the model may be at fault and not the output.
  Term Doubt;
  /// The terms of each side that the conditions are made of.
  llvm::SmallVector<Term, 4> Original;
  llvm::SmallVector<Term, 4> Output;
  /// Its kind, in words that are the same for like kernels.
  std::string Cause;
  std::function<std::string(Sample &)> Explain;
};

struct Question {
  /// Pairs of a path and a condition. A call for which both hold is not covered.
  std::vector<std::pair<Term, Term>> Excluded;
  /// As in a claim, for all of them.
  Term Doubt;
  /// In the order in which they would happen.
  std::vector<Claim> Claims;
};

struct Decision {
  enum Kind : uint8_t {
    Holds,
    Broken,
    /// A claim is broken, but only where there is doubt.
    Doubted,
    /// No call is covered.
    Vacuous,
    OutOfTime,
  } Outcome;
  const Claim *About = nullptr;
  Sample Inputs = Sample();
};

Decision decide(const Question &Asked, Deadline Limit);

} // namespace rmstruct::prove

#endif // RMSTRUCT_ORACLE_PROVE_CLAIMS_H
