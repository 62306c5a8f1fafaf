//===- ModeTrial.h - Screen one module in one mode, with drawn options ----===//

#ifndef RMSTRUCT_FUZZ_CAMPAIGN_MODETRIAL_H
#define RMSTRUCT_FUZZ_CAMPAIGN_MODETRIAL_H

#include "fuzz/campaign/Agenda.h"
#include "fuzz/support/Random.h"
#include "fuzz/triage/Checker.h"

namespace rmstruct {

struct ModeTrial {
  const Checker &Tools;
  const Agenda &Work;
  const ProgramId &Id;
  const TestProgram &Program;
  /// What the program does; nothing if it cannot be run.
  const std::optional<Behaviour> &Reference;

  /// The names of the drawn options that the pass refused, and that were then left out.
  std::vector<std::string> LeftOut = {};
  /// Empty in a mode without one.
  std::string Top = {};
  bool IsTopCalled = false;

  /// Says whether the program's own bench stays apart in \p Mode. Call it before \p T is prepared.
  void placeBench(Trial &T, llvm::StringRef Mode) const;
  /// Gives the prepared \p T its pipeline, and screens it. Nothing if the mode needs a top function
  /// and the module has none.
  llvm::Expected<std::optional<Judgement>> screen(Trial &T, llvm::StringRef Mode, Random Choose);
};

} // namespace rmstruct

#endif // RMSTRUCT_FUZZ_CAMPAIGN_MODETRIAL_H
