//===- FaultTest.h - Does a smaller module still show the same fault? -----===//

#ifndef RMSTRUCT_FUZZ_TRIAGE_FAULTTEST_H
#define RMSTRUCT_FUZZ_TRIAGE_FAULTTEST_H

#include "fuzz/triage/Checker.h"
#include "fuzz/triage/Guard.h"

namespace rmstruct {

/// Whether \p T gives the verdict and signature of \p Info. Fast, and so without `lli` and without
/// the oracle's controls. If the fault needs a run, \p Reference is how the original behaves.
/// \p Optimising has the output compiled as `lli` does, which is slower and seldom needed.
bool showsFault(const Checker &Tools, const Failure &Info, const Trial &T,
                const Behaviour *Reference, bool Optimising = false);

/// The guards under which \p IR behaves as it does without; nothing if there are none.
std::optional<GuardOptions> guardsPassedBy(const Checker &Tools, llvm::StringRef IR,
                                           const RunSetup &Setup);

/// Whether \p T runs under the guards, and no undefined value decides a branch or an address.
bool takesOnePath(const Checker &Tools, const Trial &T);

/// As `showsFault`. For a mismatch, a candidate must also be a program without undefined behaviour,
/// as far as the guards can tell, whose flattened form ends if and only if the first one did.
class FaultTest {
public:
  /// Learns from `Case.Reduced` what to expect.
  FaultTest(const Checker &Tools, const Evidence &Case);

  /// The module passed the guards, so every candidate is held to them.
  bool isGuarded() const { return Guards.has_value(); }

  /// With the time that a run of the last good candidate can need.
  const RunSetup &setup() const { return Setup; }

  bool accepts(Trial T);

private:
  bool survivesOptimiser(llvm::StringRef IR, const Behaviour &Reference) const;

  const Checker &Tools;
  const Failure &Info;
  /// Its time limit shrinks with the module, since many candidates loop for ever.
  RunSetup Setup;
  std::optional<GuardOptions> Guards;
  bool ChecksCalls = false;
  /// The module takes one path, so every candidate must.
  bool ChecksPath = false;
  bool Controlled = false;
  bool Optimising = false;
  std::optional<Ending> Symptom;
};

} // namespace rmstruct

#endif // RMSTRUCT_FUZZ_TRIAGE_FAULTTEST_H
