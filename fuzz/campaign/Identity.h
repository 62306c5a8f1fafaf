//===- Identity.h - What tells a finding in another campaign --------------===//

#ifndef RMSTRUCT_FUZZ_CAMPAIGN_IDENTITY_H
#define RMSTRUCT_FUZZ_CAMPAIGN_IDENTITY_H

#include "fuzz/triage/Cause.h"

namespace rmstruct {

struct Identity {
  std::string Id;
  /// Those of findings that have since turned out to be this one.
  std::vector<std::string> FormerIds;
  /// That of the failure which needs the least, and then those of the other minimal ones.
  std::vector<Cause> Causes;

  const Cause &cause() const { return Causes.front(); }
  /// Whether \p Other, of another campaign, is the same fault. Either may have had the luckier
  /// reduction.
  bool isSameAs(const Identity &Other) const;
  /// Whether \p Given is an ID of this fault, on whatever seeds it was found.
  bool answersTo(llvm::StringRef Given) const;
};

llvm::json::Value toJSON(const Identity &Who);
bool fromJSON(const llvm::json::Value &Value, Identity &Who, llvm::json::Path Path);

} // namespace rmstruct

#endif // RMSTRUCT_FUZZ_CAMPAIGN_IDENTITY_H
