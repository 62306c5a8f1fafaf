//===- Lowering.cpp - Put other code in the place of what the plan would pack ===//

#include "lower/Lowering.h"

#include "lower/GlobalStrings.h"
#include "lower/Neighbourhood.h"
#include "lower/RecordCalls.h"
#include "lower/Reentry.h"
#include "lower/VirtualCalls.h"

using namespace llvm;

namespace rmstruct {

LoweredModule lowerCallsAndNodes(Module &M, TypeShapes &Types, const Options &Opts,
                                 const TopFunction &Top, const Survey &Walk) {
  LoweredModule Made;
  std::vector<Clone> Clones;
  auto Collect = [&](Survey Scope, bool KeepsApart) -> Plan & {
    if (Made.Planned)
      append_range(Clones, Made.Planned->Clones);
    Made.Planned.reset();
    Made.Planned = std::make_unique<Plan>(M, Types, Opts, Top, std::move(Scope), KeepsApart);
    return *Made.Planned;
  };
  // A pool has no lock.
  const bool WantsPools = Opts.PoolNodes > 0 && !startsThreads(M);

  lowerRecordCallsOnLocals(M, Types, Opts);
  Survey Scope = Walk;
  if (!Top.Flat && !WantsPools)
    Scope.Omitted = symbolsToOmit(M);
  bool IsStale = !Scope.Omitted.empty();
  IsStale |=
      lowerRecordCalls(M, Opts, [&]() -> Plan & { return Collect(std::move(Scope), WantsPools); });
  IsStale |= lowerGlobalStrings(*Made.Planned, Opts.WholeProgram);
  // Hardware has no heap, so there even a node without links gets a pool.
  if (WantsPools)
    Made.Pools = makePools(IsStale ? Collect(Walk, true) : *Made.Planned, Opts.PoolNodes,
                           /*WantsAll=*/Opts.Hardware);
  if (IsStale || WantsPools)
    Collect(WantsPools ? Survey() : Walk, false);
  Made.Planned->Clones.insert(Made.Planned->Clones.begin(), Clones.begin(), Clones.end());
  return Made;
}

void refineReasons(Plan &P, const Options &Opts) {
  for (Variable &Var : P.Vars)
    for (Blame *Cause : {&Var.Packed, &Var.Merged}) {
      Cause->Why = reasonOfClasses(*Cause);
      // To advise a pool is of no use once one has been asked for.
      if (Opts.PoolNodes > 0 && Cause->Why == Reason::UnpooledObjects)
        Cause->Why = Reason::MixedLayouts;
    }
}

} // namespace rmstruct
