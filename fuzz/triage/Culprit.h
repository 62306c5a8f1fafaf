//===- Culprit.h - Which pass is to blame, and which passes it needs ------===//

#ifndef RMSTRUCT_FUZZ_TRIAGE_CULPRIT_H
#define RMSTRUCT_FUZZ_TRIAGE_CULPRIT_H

#include "fuzz/triage/Checker.h"

namespace rmstruct {

/// Shortens the pipeline of reduced.ll until it ends with the first pass after which the fault
/// shows, and has no pass that the fault can do without. Sets the culprit.
void findCulprit(const Checker &Tools, Evidence &Case);

/// \p T, which gives \p Result, with as few parameters of `rm-struct` as give that too, and as a
/// whole program if that does. One fault is then one finding, whatever was drawn for each program.
Trial withFewestParameters(const Checker &Tools, Trial T, const Judgement &Result);

} // namespace rmstruct

#endif // RMSTRUCT_FUZZ_TRIAGE_CULPRIT_H
