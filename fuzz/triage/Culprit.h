//===- Culprit.h - Which pass is to blame, and which passes it needs ------===//

#ifndef RMSTRUCT_FUZZ_TRIAGE_CULPRIT_H
#define RMSTRUCT_FUZZ_TRIAGE_CULPRIT_H

#include "fuzz/triage/Checker.h"

namespace rmstruct {

/// Shortens the pipeline of reduced.ll until it ends with the first pass after which the fault
/// shows, and has no pass that the fault can do without. Sets the culprit, the way to it and what
/// it does.
void findCulprit(const Checker &Tools, Evidence &Case);

/// If the mismatch \p Result of \p T is the code generator's, the trial of just the module that it
/// gets wrong.
std::optional<Trial> trialOfCodeGenerator(const Checker &Tools, const Trial &T,
                                          const Judgement &Result);

/// \p T, which gives \p Result, with as few parameters of `rm-struct` as give that too, and as a
/// whole program if that does. One fault is then one finding, whatever was drawn for each program.
Trial withFewestParameters(const Checker &Tools, Trial T, const Judgement &Result);

} // namespace rmstruct

#endif // RMSTRUCT_FUZZ_TRIAGE_CULPRIT_H
