//===- Agenda.h - The programs and the pipelines of a campaign's plan -----===//

#ifndef RMSTRUCT_FUZZ_CAMPAIGN_AGENDA_H
#define RMSTRUCT_FUZZ_CAMPAIGN_AGENDA_H

#include "fuzz/campaign/Campaign.h"
#include "fuzz/generate/Corpus.h"

namespace rmstruct {

class Agenda {
public:
  /// Reads the corpus. Fails if the plan has nothing to check, or modes that its pipeline cannot
  /// take.
  static llvm::Expected<Agenda> of(const CampaignPlan &Plan);

  /// Each gives one program for each seed.
  const std::vector<std::string> &generators() const { return Generators; }
  /// Nothing if its generator fails on this seed.
  llvm::Expected<std::optional<TestProgram>> program(const ProgramId &Program) const;

  /// None if the pipeline is to run as it is written.
  const std::vector<std::string> &modes() const { return Modes; }
  /// The pipeline, with \p Pass in place of its `rm-struct<whole-program>`.
  std::string pipelineWith(llvm::StringRef Pass) const;

private:
  std::vector<std::string> Generators;
  Corpus Own;
  std::vector<std::string> Modes;
  std::string Passes;
};

} // namespace rmstruct

#endif // RMSTRUCT_FUZZ_CAMPAIGN_AGENDA_H
