//===- ProverTest.cpp - The prover's model agrees with lli ----------------===//

#include "fuzz/generate/Programs.h"
#include "oracle/Oracle.h"

#include "gtest/gtest.h"

using namespace llvm;
using namespace rmstruct;

namespace {

/// Without a bench, the oracle runs a kernel on samples, and holds what lli prints against what the
/// prover's terms give for them.
TEST(Prover, PredictsWhatGeneratedKernelsPrint) {
  const Oracle Judge(cantFail(PassRunner::create({}, DefaultPipeline)),
                     cantFail(JitExecutor::create()));
  const LliExecutor Lli = cantFail(LliExecutor::create());
  uint64_t Predicted = 0;
  for (const StringRef Family : {"kernel", "bit-field-kernel", "narrow-kernel"})
    for (uint64_t Seed = 1; Seed <= 4; ++Seed) {
      const TestProgram Program = *cantFail(generateTestProgram({Family.str(), Seed}));
      CompileOptions Compile = {Seed % 2 ? 0U : 2U, Program.Flags};
      Compile.Kernel = {"kernel"};
      Trial T = {*cantFail(compileSource(Program.SourceName, Program.Source, Compile))};
      T.Bench = *cantFail(compileSource(Program.SourceName, Program.Bench, {0, Program.Flags}));
      T.LinksAfterwards = true;
      T.Passes = "rm-struct<" + Program.Parameters + ">";
      T.After.clear();
      T.Checks = {Check::Proof};
      T.Setup.Limit = Limits::ofCpu(2);
      const Judgement Result = cantFail(Judge.examine(T, Lli));
      SCOPED_TRACE(Family.str() + " " + std::to_string(Seed));
      EXPECT_FALSE(isFinding(Result.Outcome)) << Result.describe();
      EXPECT_FALSE(Result.Proof.Functions.contains("the prover disagrees with lli"));
      EXPECT_FALSE(Result.Proof.Functions.contains("the prover fails")) << Result.Proof.Open;
      Predicted += Result.Proof.Predicted;
    }
  EXPECT_GE(Predicted, 40U);
}

} // namespace
