//===- Status.h - A campaign in a few lines, or as JSON -------------------===//

#ifndef RMSTRUCT_FUZZ_CAMPAIGN_STATUS_H
#define RMSTRUCT_FUZZ_CAMPAIGN_STATUS_H

#include "fuzz/campaign/Campaign.h"
#include "fuzz/campaign/Known.h"

namespace rmstruct {

/// The figures of \p Store in words, each with its label.
std::vector<std::pair<std::string, std::string>> statusLines(const Campaign &Store);

std::string statusText(const Campaign &Store, const KnownFindings &Known = {});
llvm::json::Value statusJSON(const Campaign &Store, const KnownFindings &Known = {});

/// The folder, count, size and cause of \p Found, on a few lines.
std::string describeFinding(const Campaign &Store, const Finding &Found,
                            const KnownFindings &Known = {});
llvm::json::Object findingJSON(const Campaign &Store, const Finding &Found,
                               const KnownFindings &Known = {});

} // namespace rmstruct

#endif // RMSTRUCT_FUZZ_CAMPAIGN_STATUS_H
