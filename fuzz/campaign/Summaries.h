//===- Summaries.h - A campaign for a CI system: JUnit and Markdown -------===//

#ifndef RMSTRUCT_FUZZ_CAMPAIGN_SUMMARIES_H
#define RMSTRUCT_FUZZ_CAMPAIGN_SUMMARIES_H

#include "fuzz/campaign/Campaign.h"
#include "fuzz/campaign/Known.h"

namespace rmstruct {

/// A passing test for each mode, a failing one for each finding, a skipped one for each known one.
std::string statusJUnit(const Campaign &Store, const KnownFindings &Known);

std::string statusMarkdown(const Campaign &Store, const KnownFindings &Known);

} // namespace rmstruct

#endif // RMSTRUCT_FUZZ_CAMPAIGN_SUMMARIES_H
