//===- Known.h - The findings that have been accepted ---------------------===//

#ifndef RMSTRUCT_FUZZ_CAMPAIGN_KNOWN_H
#define RMSTRUCT_FUZZ_CAMPAIGN_KNOWN_H

#include "fuzz/campaign/Findings.h"

namespace rmstruct {

/// A file with a finding's ID and a link on each line, and comments after `#`.
class KnownFindings {
public:
  /// An empty \p Path gives an empty list.
  static llvm::Expected<KnownFindings> read(llvm::StringRef Path);

  /// Empty if no ID in the list is one of this fault.
  llvm::StringRef linkOf(const Identity &Who) const;
  llvm::StringRef linkOf(const Finding &Found) const { return linkOf(Found.Who); }
  /// Empty unless just this ID is in the list.
  llvm::StringRef linkOf(llvm::StringRef Id) const;
  /// The IDs and links of those that are not among \p Findings.
  std::map<std::string, std::string> absentFrom(llvm::ArrayRef<Finding> Findings) const;

private:
  std::map<std::string, std::string> Links;
};

} // namespace rmstruct

#endif // RMSTRUCT_FUZZ_CAMPAIGN_KNOWN_H
