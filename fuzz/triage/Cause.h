//===- Cause.h - When two failures are the same fault ---------------------===//

#ifndef RMSTRUCT_FUZZ_TRIAGE_CAUSE_H
#define RMSTRUCT_FUZZ_TRIAGE_CAUSE_H

#include "oracle/Verdict.h"

namespace llvm {
class Module;
} // namespace llvm

namespace rmstruct {

struct Cause {
  Verdict Outcome = Verdict::Match;
  /// The crashing function, the verifier's complaint, the place of a struct or the check that
  /// failed; may be empty.
  std::string Signature;
  /// Where there is no signature, the kinds of construct in the module, sorted. After reduction
  /// these are the ones that the fault needs, and perhaps some that the reducer could not shed.
  std::vector<std::string> Constructs;
  /// The first pass after which the fault shows, and the `kindOf` the pipeline under test. Both are
  /// empty in a failure that was stored before they were looked for.
  std::string Culprit = {};
  std::string Pipeline = {};

  /// Whether all but the constructs are the same.
  bool isLike(const Cause &Other) const;
  /// Whether a module with the cause \p Other has all that this fault needs. If that module is
  /// minimal, it must also need nothing telling beyond that.
  bool explains(const Cause &Other, bool OtherIsMinimal) const;
  /// As in "mismatch-3fa2c1".
  std::string id() const;
  /// As in "mismatch with memcpy, store".
  std::string title() const;
};

/// \p Kind and a hash of \p Text, as in "mismatch-3fa2c1".
std::string hashedName(llvm::StringRef Kind, llvm::StringRef Text);

/// The constructs in \p M that the pass has to handle each in a way of its own, sorted.
std::vector<std::string> constructsOf(const llvm::Module &M);

} // namespace rmstruct

#endif // RMSTRUCT_FUZZ_TRIAGE_CAUSE_H
