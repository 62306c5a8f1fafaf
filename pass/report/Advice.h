//===- Advice.h - Advise only what the user has not tried -----------------===//

#ifndef RMSTRUCT_REPORT_ADVICE_H
#define RMSTRUCT_REPORT_ADVICE_H

#include "RmStruct/RmStruct.h"
#include "report/Report.h"

namespace rmstruct {

/// Gives other advice to each variable for which that of its reason has been followed already. The
/// plan still exists.
void reviseAdvice(Report &Done, const llvm::Module &M, const Options &Opts);

/// That of its reason, unless the ports of the kernel suggest a likelier cause.
std::string adviceFor(const Obstacle &Found, const Report &Done);

} // namespace rmstruct

#endif // RMSTRUCT_REPORT_ADVICE_H
