//===- Flatten.cpp - The phases of the pass, in order ---------------------===//

#include "Flatten.h"

#include "layout/Offset.h"
#include "prepare/Normalise.h"
#include "rewrite/KeptResults.h"
#include "rewrite/Pack.h"
#include "rewrite/Rewriter.h"
#include "verify/StructCensus.h"

#include "llvm/IR/Module.h"
#include "llvm/Support/TimeProfiler.h"
#include "llvm/TargetParser/Host.h"

using namespace llvm;

namespace rmstruct {
namespace {

/// Whatever compiles or runs a module without a data layout gives it that of its target, or else
/// of the host. The offsets that the pass works with must be those.
void adoptTargetLayout(Module &M) {
  const Triple Target =
      M.getTargetTriple().empty() ? Triple(sys::getDefaultTargetTriple()) : M.getTargetTriple();
  if (Target.getArch() != Triple::UnknownArch)
    M.setDataLayout(Target.computeDataLayout());
}

/// Optimised code may pass a struct in an integer and name no struct type at all.
bool hasCoercedPorts(Module &M, TypeShapes &Types, const Variables &Vars) {
  return any_of(M, [&](Function &F) {
    return Vars.mayChange(F) && !F.hasAddressTaken() && hasCoercedPort(F, Types);
  });
}

/// The wrapper must know how many elements to copy.
Error checkExtents(const Plan &P, StringRef Top) {
  const Round &R = P.round();
  for (const TopPort &Port : P.Top.Ports) {
    const Variable &Var = *P.Vars.find(Port.StandIn);
    if (!P.piecesOf(Var) || !Var.IsOpen)
      continue;
    if (Port.Extent >= static_cast<uint64_t>(Offset::Limit / Var.Current->Size))
      return createStringError("--port=" + Port.Name + " is too large");
    const NodeId Node =
        R.Points.leader(P.Graph.NodeOf.lookup(P.Top.Flat->getArg(Port.Outside->getArgNo())));
    if (Port.Extent == 0 && any_of(R.Scopes[Node], [](const Scope &S) { return S.Depth == 0; }))
      return createStringError("port '" + Port.Name + "' of '" + Top +
                               "' is used as an array of unknown extent; give --port=" + Port.Name +
                               "=EXTENT");
  }
  return Error::success();
}

} // namespace

Expected<Flattened> flatten(Module &M, const Options &Opts) {
  Expected<Function *> Top = findTop(M, Opts);
  if (!Top)
    return Top.takeError();
  if (M.getDataLayoutStr().empty() && (*Top || hasStructs(M)))
    adoptTargetLayout(M);
  ShapeTable Table(M.getContext(), M.getDataLayout());
  TypeShapes Types(Table);
  Flattened Result;
  // The kernel has its wrapper already if this is a second run.
  if (*Top && M.getFunction(((*Top)->getName() + ".flat").str()))
    *Top = nullptr;
  if (!*Top && !hasStructs(M)) {
    const Variables Existing(M, Types, Opts, {});
    if (Error Failure = Existing.checkRequests())
      return std::move(Failure);
    Result.Done.ExemptTuples = takeCensus(M).Exempt;
    if (!hasCoercedPorts(M, Types, Existing))
      return Result;
  }
  if (Error Failure = checkLimits(M))
    return std::move(Failure);

  TopFunction Kernel;
  {
    const TimeTraceScope Phase("rm-struct:normalise");
    bindDestructors(M);
    for (Function &F : M)
      if (!F.isDeclaration())
        normalise(F);
    if (*Top)
      Kernel = separateTop(**Top, Opts);
  }
  Variables Vars(M, Types, Opts, Kernel);
  Plan Planned(M, Types, Vars, Kernel);
  if (Error Failure = joinErrors(Vars.checkRequests(), checkExtents(Planned, Opts.Top)))
    return std::move(Failure);
  {
    const TimeTraceScope Phase("rm-struct:report");
    Result = {describePlan(Planned), true};
  }
  {
    const TimeTraceScope Phase("rm-struct:rewrite");
    retypeSingleLeaves(Planned);
    reconcile(Result.Done, M, Rewriter(Planned).run());
  }
  const TimeTraceScope Phase("rm-struct:pack");
  packRemaining(M);
  retypeKeptResults(M, Opts.WholeProgram);
  Result.Done.ExemptTuples = takeCensus(M).Exempt;
  return Result;
}

} // namespace rmstruct
