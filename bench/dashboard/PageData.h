//===- PageData.h - What the dashboard shows, as JSON for its scripts -----===//

#ifndef RMSTRUCT_BENCH_DASHBOARD_PAGEDATA_H
#define RMSTRUCT_BENCH_DASHBOARD_PAGEDATA_H

#include "bench/dashboard/Judgement.h"

namespace rmstruct {

/// page/types.js describes the result. \p Verdict is the judgement at the time \p Now.
llvm::json::Value pageData(const Observations &Seen, const NightJudgement &Verdict, int64_t Now);

} // namespace rmstruct

#endif // RMSTRUCT_BENCH_DASHBOARD_PAGEDATA_H
