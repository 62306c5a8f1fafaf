//===- Findings.h - Group failures by cause -------------------------------===//

#ifndef RMSTRUCT_FUZZ_CAMPAIGN_FINDINGS_H
#define RMSTRUCT_FUZZ_CAMPAIGN_FINDINGS_H

#include "fuzz/campaign/Identity.h"
#include "fuzz/triage/Failure.h"

namespace rmstruct {

struct Finding {
  Identity Who;
  /// Never empty. The first is the smallest, and stands for them all.
  std::vector<const Failure *> Members;

  const std::string &id() const { return Who.Id; }
  const Cause &cause() const { return Who.cause(); }
  const Failure &best() const { return *Members.front(); }
  /// Whether \p Other is counted with this finding.
  bool covers(const Failure &Other) const { return cause().explains(Other.cause()); }
};

/// The commonest finding comes first. The groups do not depend on the order of \p Failures, so
/// merged shards group as one long run would. Each keeps the first ID that a member has been given.
std::vector<Finding> groupFailures(llvm::ArrayRef<Failure> Failures);

enum class Worth : uint8_t {
  /// The first of its kind in its family, or one that no finding explains.
  Always,
  /// One of a thinning sample of a common fault's failures, among which a second fault may hide.
  IfThereIsTime,
  /// Reducing each failure of a common fault would leave no time for testing.
  No,
};

/// \p IsAccepted says whether a finding fails no run, so that a fault behind it would go unseen.
Worth worthOfReducing(llvm::ArrayRef<Finding> Known, const Failure &Fresh,
                      llvm::function_ref<bool(const Finding &)> IsAccepted);

} // namespace rmstruct

#endif // RMSTRUCT_FUZZ_CAMPAIGN_FINDINGS_H
