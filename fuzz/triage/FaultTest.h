//===- FaultTest.h - Does a smaller module still show the same fault? -----===//

#ifndef RMSTRUCT_FUZZ_TRIAGE_FAULTTEST_H
#define RMSTRUCT_FUZZ_TRIAGE_FAULTTEST_H

#include "fuzz/triage/Checker.h"

namespace rmstruct {

/// Fast, and so without `lli`. A candidate must give the same verdict and signature. For a
/// mismatch it must also be a program without undefined behaviour, as far as the guards can tell,
/// whose flattened form ends in the same way: by exiting, by crashing, or not at all.
class FaultTest {
public:
  /// Learns from `Case.Reduced` what to expect.
  FaultTest(const Checker &Tools, const Evidence &Case);

  /// The module passed the guards, so every candidate is held to them.
  bool isGuarded() const { return Guarded; }

  bool accepts(llvm::StringRef IR);

private:
  bool acceptsMismatch(llvm::StringRef IR);
  bool survivesControl(llvm::StringRef IR, const Behaviour &Reference) const;
  /// Runs \p IR as the original, under the guards if they apply.
  std::optional<Behaviour> runOriginal(llvm::StringRef IR, uint8_t Fill) const;
  std::optional<Behaviour> runFlattened(llvm::StringRef IR) const;

  const Checker &Tools;
  const Failure &Info;
  /// Its time limit shrinks with the module, since many candidates loop for ever.
  RunSetup Setup;
  bool Guarded = false;
  bool ChecksCalls = false;
  bool Controlled = false;
  Ending Symptom = Ending::Exited;
};

} // namespace rmstruct

#endif // RMSTRUCT_FUZZ_TRIAGE_FAULTTEST_H
