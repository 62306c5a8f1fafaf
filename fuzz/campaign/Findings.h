//===- Findings.h - Group failures by cause -------------------------------===//

#ifndef RMSTRUCT_FUZZ_CAMPAIGN_FINDINGS_H
#define RMSTRUCT_FUZZ_CAMPAIGN_FINDINGS_H

#include "fuzz/triage/Failure.h"

namespace rmstruct {

struct Finding {
  Cause Why;
  /// Never empty. The first is the smallest, and stands for them all.
  std::vector<const Failure *> Members;

  const Failure &best() const { return *Members.front(); }
  /// Whether \p Other is counted with this finding.
  bool covers(const Failure &Other) const;
};

/// The commonest finding comes first. The result does not depend on the order of \p Failures, so
/// merged shards group as one long run would.
std::vector<Finding> groupFailures(llvm::ArrayRef<Failure> Failures);

enum class Worth : uint8_t {
  /// The first of its kind in its family, or one that no finding explains.
  Always,
  /// One of a thinning sample of a common fault's failures, among which a second fault may hide.
  IfThereIsTime,
  /// Reducing each failure of a common fault would leave no time for testing.
  No,
};

Worth worthOfReducing(llvm::ArrayRef<Finding> Known, const Failure &Fresh);

} // namespace rmstruct

#endif // RMSTRUCT_FUZZ_CAMPAIGN_FINDINGS_H
