//===- PageData.h - What the dashboard shows, as JSON for its script ------===//

#ifndef RMSTRUCT_BENCH_DASHBOARD_PAGEDATA_H
#define RMSTRUCT_BENCH_DASHBOARD_PAGEDATA_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/JSON.h"

namespace rmstruct {

class KnownFindings;

/// Gathers the campaigns, fuzzer runs and benchmark records in and below \p Folders into `nights`,
/// `findings`, `fuzzing` and `machines`. A source that cannot be read is an error.
llvm::Expected<llvm::json::Value> gatherPageData(llvm::ArrayRef<std::string> Folders,
                                                 const KnownFindings &Accepted);

} // namespace rmstruct

#endif // RMSTRUCT_BENCH_DASHBOARD_PAGEDATA_H
