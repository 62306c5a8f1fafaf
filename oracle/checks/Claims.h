//===- Claims.h - Make a program test what the pass says of it ------------===//
//
// These are transforms for `JitExecutor::with`. A false claim does not stop the program, so one run
// gives the behaviour too. It is among `Behaviour::Observations`.
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_ORACLE_CHECKS_CLAIMS_H
#define RMSTRUCT_ORACLE_CHECKS_CLAIMS_H

#include "oracle/checks/Misalign.h"
#include "oracle/pipeline/PassRunner.h"

namespace rmstruct {

/// Observes the first access that is less aligned than it states, once \p Place has moved the
/// variables.
void watchAlignment(llvm::Module &M,
                    llvm::function_ref<void(llvm::Module &)> Place = misalignVariables);

/// Observes the first write to one of \p Reported, or through a `readonly` parameter.
void watchInputPorts(llvm::Module &M, llvm::ArrayRef<PortName> Reported);

} // namespace rmstruct

#endif // RMSTRUCT_ORACLE_CHECKS_CLAIMS_H
