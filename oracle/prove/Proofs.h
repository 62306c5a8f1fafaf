//===- Proofs.h - Prove the functions of two modules, in a child ----------===//

#ifndef RMSTRUCT_ORACLE_PROVE_PROOFS_H
#define RMSTRUCT_ORACLE_PROVE_PROOFS_H

#include "oracle/prove/Prover.h"
#include "oracle/run/Process.h"

namespace rmstruct::prove {

/// Bitcode or textual IR.
struct ModulePair {
  std::string Original;
  std::string Output;
};

/// One conclusion for the top function. Without a top, one for each function that other code can
/// call and whose work has changed, up to the first that is refuted.
llvm::Expected<std::vector<Conclusion>> proveModules(const ModulePair &Both, const Task &Given,
                                                     Limits Limit);

/// `sampleCalls` for the top function.
llvm::Expected<std::vector<Replay>> sampleModules(const ModulePair &Both, const Task &Given,
                                                  Limits Limit);

} // namespace rmstruct::prove

#endif // RMSTRUCT_ORACLE_PROVE_PROOFS_H
