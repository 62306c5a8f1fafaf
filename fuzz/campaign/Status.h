//===- Status.h - A campaign in a few lines, or as JSON -------------------===//

#ifndef RMSTRUCT_FUZZ_CAMPAIGN_STATUS_H
#define RMSTRUCT_FUZZ_CAMPAIGN_STATUS_H

#include "fuzz/campaign/Campaign.h"

namespace rmstruct {

std::string statusText(const Campaign &Store);
llvm::json::Value statusJSON(const Campaign &Store);

/// The folder, count, size and cause of \p Found, on two lines.
std::string describeFinding(const Campaign &Store, const Finding &Found);

} // namespace rmstruct

#endif // RMSTRUCT_FUZZ_CAMPAIGN_STATUS_H
