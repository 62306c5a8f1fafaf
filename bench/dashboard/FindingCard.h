//===- FindingCard.h - What the page shows of one finding -----------------===//

#ifndef RMSTRUCT_BENCH_DASHBOARD_FINDINGCARD_H
#define RMSTRUCT_BENCH_DASHBOARD_FINDINGCARD_H

#include "bench/dashboard/FindingStates.h"

namespace rmstruct {

/// The state of \p Fault with its evidence, a diff and a reproducer; see page/types.js.
llvm::json::Value findingCard(const TrackedFinding &Fault);

} // namespace rmstruct

#endif // RMSTRUCT_BENCH_DASHBOARD_FINDINGCARD_H
