//===- EntryPoint.h - An OpenCL kernel needs no wrapper -------------------===//
//
// Only the host calls a kernel, and it can be given one buffer for each field. The
// wrapper serves the analysis, as the caller of `F.flat`, and then goes.
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_WRAPPER_ENTRYPOINT_H
#define RMSTRUCT_WRAPPER_ENTRYPOINT_H

#include "wrapper/Wrapper.h"

namespace rmstruct {

/// Comes in the place of the copies and of `finish`. Gives `F.flat` the metadata by which an OpenCL
/// run time knows its parameters.
void makeEntryPoint(Wrapper &Outer);

} // namespace rmstruct

#endif // RMSTRUCT_WRAPPER_ENTRYPOINT_H
