//===- KernelReport.h - Bring the report up to date with the finished kernel ===//

#ifndef RMSTRUCT_REPORT_KERNELREPORT_H
#define RMSTRUCT_REPORT_KERNELREPORT_H

#include "report/Report.h"

namespace rmstruct {

/// \p Done describes the plan, and \p Kernel what has become of the top function of \p M since.
void describeKernel(Report &Done, const KernelInterface &Kernel, const llvm::Module &M);

} // namespace rmstruct

#endif // RMSTRUCT_REPORT_KERNELREPORT_H
