//===- Cause.h - When two failures are the same fault ---------------------===//

#ifndef RMSTRUCT_FUZZ_TRIAGE_CAUSE_H
#define RMSTRUCT_FUZZ_TRIAGE_CAUSE_H

#include "oracle/Verdict.h"

namespace rmstruct {

/// How much of a failing module the fault needs.
enum class Extent : uint8_t {
  /// All of it, as far as the reducer can tell.
  Minimal,
  /// The reduction was cut short.
  Reduced,
  Whole,
};

struct Cause {
  Verdict Outcome = Verdict::Match;
  /// The crashing function, the verifier's complaint, the place of a struct or the check that
  /// failed; may be empty.
  std::string Signature;
  /// Where there is no signature, the kinds of construct in the module, sorted. After reduction
  /// these are the ones that the fault needs, and perhaps some that the reducer could not shed.
  std::vector<std::string> Constructs;
  /// The first pass after which the fault shows. Empty in a failure that was stored before it was
  /// looked for.
  std::string Culprit = {};
  /// The `kindOf` the pipeline under test, and of that the part that leads to the culprit.
  std::string Pipeline = {};
  std::string Lead = {};
  /// For a mismatch, what the culprit does to the module, if that is known; see `changesBetween`.
  /// Unlike the constructs, these leave out all that merely makes the fault visible.
  std::vector<std::string> Changes = {};
  Extent Size = Extent::Minimal;
  /// A release that grouped more constructs together has stored it. It must stay in its finding.
  bool GroupsLoosely = false;

  bool operator==(const Cause &) const = default;
  /// Whether the verdict, the culprit and the way to it are the same.
  bool hasCulpritOf(const Cause &Other) const;
  /// Whether a failure with the cause \p Other belongs to the finding that has this one.
  bool explains(const Cause &Other) const;
  /// Whether \p Id is that of some cause that explains this one. So a bare ID stands for its fault
  /// on any seed.
  bool isExplainedBy(llvm::StringRef Id) const;
  /// As in "mismatch-3fa2c1".
  std::string id() const;
  /// As in "mismatch with memcpy, store" or "mismatch with a pass that removes load".
  std::string title() const;

private:
  bool isToldByChanges() const;
  /// The changes or the constructs that tell this cause from others without a signature.
  llvm::ArrayRef<std::string> marks() const;
};

llvm::json::Value toJSON(const Cause &Why);
bool fromJSON(const llvm::json::Value &Value, Cause &Why, llvm::json::Path Path);

/// \p Kind and a hash of \p Text, as in "mismatch-3fa2c1".
std::string hashedName(llvm::StringRef Kind, llvm::StringRef Text);

} // namespace rmstruct

#endif // RMSTRUCT_FUZZ_TRIAGE_CAUSE_H
