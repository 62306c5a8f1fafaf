//===- Replay.h - A test bench that makes the calls of a sample -----------===//

#ifndef RMSTRUCT_ORACLE_PROVE_REPLAY_H
#define RMSTRUCT_ORACLE_PROVE_REPLAY_H

#include "oracle/prove/Experiment.h"
#include "oracle/prove/Prover.h"

namespace rmstruct::prove {

/// It makes the calls of \p Made with each of \p Samples in turn, and prints the bits that the
/// original defines.
Replay replayOf(const Experiment &Made, llvm::MutableArrayRef<Sample> Samples);

} // namespace rmstruct::prove

#endif // RMSTRUCT_ORACLE_PROVE_REPLAY_H
