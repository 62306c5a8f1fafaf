//===- Agenda.cpp - The programs and the pipelines of a campaign's plan ---===//

#include "fuzz/campaign/Agenda.h"

#include "fuzz/generate/Modes.h"

using namespace llvm;

namespace rmstruct {

Expected<Agenda> Agenda::of(const CampaignPlan &Plan) {
  Agenda Work;
  Work.Generators = Plan.generators();
  if (!Plan.CorpusFolder.empty())
    if (Error Problem = Corpus::scan(Plan.CorpusFolder, Plan.CorpusFlags).moveInto(Work.Own))
      return Problem;
  if (is_contained(Plan.Modes, EveryTopMode)) {
    if (Plan.CorpusFolder.empty())
      return createStringError("--modes=" + EveryTopMode + " needs a --corpus");
    if (Error Problem = Work.Own.addEveryTop(/*KeepsWholePrograms=*/Plan.Modes.size() > 1))
      return Problem;
  }
  append_range(Work.Generators, Work.Own.names());
  if (Work.Generators.empty())
    return createStringError("there is nothing to check without a generator or a --corpus");

  Work.Passes = Plan.Tested.Passes;
  Work.Modes = Plan.Modes;
  if (!Work.Modes.empty() &&
      (Plan.Tested.AnyPass || !StringRef(Work.Passes).contains(DefaultPipeline)))
    return createStringError("--modes varies " + DefaultPipeline +
                             ", so it needs that in --passes, and no --any-pass");
  if (Plan.Tested.AnyPass && Work.Passes == DefaultPipeline)
    return createStringError("--any-pass needs the pipeline to test, as in --passes=sroa,gvn");
  if (Work.Modes.empty() && Work.Passes == DefaultPipeline)
    Work.Modes.assign(AllModes.begin(), AllModes.end());
  return Work;
}

Expected<std::optional<TestProgram>> Agenda::program(const ProgramId &Program) const {
  if (Program.origin() == CorpusOrigin)
    return Own[Program.Generator];
  return generateTestProgram(Program);
}

std::string Agenda::pipelineWith(StringRef Pass) const {
  const auto [Before, After] = StringRef(Passes).split(DefaultPipeline);
  return (Before + Pass + After).str();
}

} // namespace rmstruct
