//===- ModeMutations.cpp - Draw the options that a module is tested with --===//
//
// The pipeline is stored in the module, so a crash file reproduces and reduces by itself.
//
//===----------------------------------------------------------------------===//

#include "fuzz/fuzzer/mutate/Mutation.h"
#include "fuzz/generate/DrawnOptions.h"
#include "oracle/Modules.h"
#include "oracle/pipeline/PipelineText.h"

using namespace llvm;

namespace rmstruct {

/// Any mode, any function as the top, and any option. A module that can be run gets the extents and
/// the pool that a run of it needs.
static std::optional<DrawnOptions> drawForMutant(Module &M, Random &Choose, bool IsRun) {
  static const std::optional<JitExecutor> Jit = expectedToOptional(JitExecutor::create());
  Options Stated;
  // The seed may have been written for its top.
  if (Choose.percent(50))
    Stated.Top = modeOf(storedPipeline(M)).value_or(Options()).Top;
  if (Stated.Top.empty() && Choose.percent(55))
    Stated.Top = drawTop(M, Choose);
  Stated.WholeProgram = Stated.Top.empty() && Choose.percent(60);
  Stated.Strict = Choose.percent(5);

  IsRun &= Jit && whyNotRunnable(M).empty();
  const std::string Program = IsRun ? toBitcode(M) : "";
  return expectedToOptional(
      drawOptions({M, nullptr, IsRun ? &*Jit : nullptr, Program, {Limits::ofCpu(2)}},
                  std::move(Stated), Choose));
}

static bool store(Module &M, const std::optional<DrawnOptions> &Drawn) {
  if (!Drawn || Drawn->pipeline() == storedPipeline(M))
    return false;
  storePipeline(M, Drawn->pipeline());
  return true;
}

static bool changeOptions(Module &M, Random &Choose) {
  return store(M, drawForMutant(M, Choose, /*IsRun=*/true));
}

/// The mutant is never run, so its extents and its pool need not fit it.
static bool changeMode(Module &M, Random &Choose) {
  std::optional<DrawnOptions> Drawn = drawForMutant(M, Choose, /*IsRun=*/false);
  if (!Drawn)
    return false;
  for (uint64_t &Extent : make_second_range(Drawn->Sure.PortExtents))
    Extent = uint64_t{1} << Choose.below(Choose.percent(90) ? 6 : 24);
  if (Choose.percent(15))
    Drawn->Sure.PoolNodes = Choose.between(1, 300);
  return store(M, Drawn);
}

ArrayRef<Mutation> modeMutations() {
  static constexpr Mutation All[] = {{"change-mode", 10, changeMode}};
  return All;
}

ArrayRef<Mutation> optionMutations() {
  static constexpr Mutation All[] = {{"change-options", 8, changeOptions}};
  return All;
}

} // namespace rmstruct
