//===- MutatorTest.cpp ----------------------------------------------------===//

#include "fuzz/fuzzer/mutate/Mutator.h"
#include "Parameters.h"
#include "fuzz/fuzzer/Recovery.h"
#include "fuzz/generate/Programs.h"
#include "oracle/Modules.h"
#include "oracle/pipeline/PassRunner.h"
#include "oracle/pipeline/PipelineText.h"
#include "oracle/run/Executor.h"

#include <gtest/gtest.h>

using namespace llvm;
using namespace rmstruct;

namespace {

constexpr size_t NoLimit = 1 << 20;

/// Generated programs at -O0, at -O1, at -O2 and after random passes, some with debug info.
const std::vector<std::string> &seeds() {
  static const std::vector<std::string> Modules = [] {
    std::vector<std::string> Built;
    for (uint64_t Seed = 1; Seed <= 8; ++Seed) {
      ProgramId Program = {StructsGenerator.str(), Seed};
      Recipe Build = recipesFor(Program)[Seed % 4];
      Built.push_back(
          *cantFail(compileSource("seed.c", *cantFail(generateProgram(Program)), Build.Compile)));
      if (!Build.Preparation.empty())
        Built.back() = cantFail(PassRunner().run(Built.back(), Build.Preparation, {})).Bitcode;
    }
    return Built;
  }();
  return Modules;
}

bool mayRun(StringRef IR) {
  LLVMContext Context;
  return whyNotRunnable(*cantFail(parseModule(IR, Context))).empty();
}

void expectAllMade(const Mutator &Mutate, ArrayRef<Mutation> Kinds) {
  for (const Mutation &Kind : Kinds) {
    auto Found = Mutate.counts().find(Kind.Name);
    EXPECT_TRUE(Found != Mutate.counts().end() && Found->second.Valid > 0) << Kind.Name.str();
  }
}

TEST(Mutator, FreeMutantsAreValidAndMarked) {
  Mutator Mutate(Family::Free);
  uint64_t Step = 0;
  for (std::string IR : seeds()) {
    for (unsigned Depth = 0; Depth < 80; ++Depth) {
      IR = Mutate.mutate(IR, ++Step, NoLimit).value();
      ASSERT_FALSE(mayRun(IR)) << "step " << Step;
    }
  }
  EXPECT_GE(100 * Mutate.total().Valid, 95 * Mutate.total().Made);
  for (ArrayRef<Mutation> Kinds :
       {stockMutations(), typeMutations(), useMutations(), modeMutations()})
    expectAllMade(Mutate, Kinds);
}

TEST(Mutator, PreservingMutantsBehaveAsTheirSeed) {
  Mutator Mutate(Family::Preserving);
  JitExecutor Jit = cantFail(JitExecutor::create());
  uint64_t Step = 0;
  for (std::string IR : seeds()) {
    Behaviour Expected = cantFail(Jit.run(IR, {}));
    ASSERT_TRUE(Expected.succeeded());
    for (unsigned Round = 0; Round < 3; ++Round) {
      for (unsigned Depth = 0; Depth < 25; ++Depth)
        IR = Mutate.mutate(IR, ++Step, NoLimit).value();
      ASSERT_EQ(cantFail(Jit.run(IR, {})).transcript(), Expected.transcript()) << "step " << Step;
    }
  }
  EXPECT_EQ(Mutate.total().Valid, Mutate.total().Made);
  expectAllMade(Mutate, preservingMutations());
  expectAllMade(Mutate, optionMutations());
}

/// The pipelines that \p Kind draws in \p Steps tries, for a program that can take every option.
std::set<std::string> drawnBy(const Mutation &Kind, uint64_t Steps) {
  const std::string IR = *cantFail(compileSource("seed.cpp", R"(
    template <int W> struct Int { int bits; };
    struct Fifo { int held; int read() { return held; } };
    struct Pair { Int<5> low; short high; };
    Pair last;
    int sum(Pair *pairs, Fifo &in) { last = pairs[2]; return pairs->high + in.read(); }
    int main() {
      Pair *pairs = new Pair[5]();
      Fifo *in = new Fifo{0};
      return sum(pairs + 1, *in);
    })",
                                                 {0, {}}));
  LLVMContext Context;
  const std::unique_ptr<Module> M = cantFail(parseModule(IR, Context));
  std::set<std::string> Drawn;
  for (uint64_t Step = 0; Step < Steps; ++Step) {
    Random Choose(Step);
    storePipeline(*M, DefaultPipeline);
    Kind.Apply(*M, Choose);
    Drawn.insert(storedPipeline(*M));
  }
  return Drawn;
}

TEST(Modes, EveryParameterOfThePassIsDrawn) {
  const std::set<std::string> Drawn = drawnBy(modeMutations().front(), 400);
  for (const Parameter &P : allParameters())
    EXPECT_TRUE(any_of(Drawn, [&](StringRef Text) { return hasParameter(Text, P.Name); }))
        << P.Name.str();
  for (StringRef Text : Drawn)
    EXPECT_FALSE(errorToBool(parseParameters(Text.split('<').second.rtrim('>')).takeError()))
        << Text.str();
}

TEST(Modes, AProgramThatRunsGetsTheExtentsAndThePoolThatItNeeds) {
  std::set<uint64_t> Extents;
  std::set<uint64_t> Pools;
  for (StringRef Text : drawnBy(optionMutations().front(), 60)) {
    Options Drawn = *modeOf(Text);
    if (StringRef(Drawn.Top).contains("sum"))
      Extents.insert(Drawn.PortExtents["pairs"]);
    if (Drawn.PoolNodes)
      Pools.insert(Drawn.PoolNodes);
  }
  // Now and then an extent is one short, for the wrapper to stop.
  Extents.erase(2);
  EXPECT_EQ(Extents, std::set<uint64_t>{3});
  ASSERT_FALSE(Pools.empty());
  EXPECT_EQ(*Pools.begin(), 2U);
}

TEST(Mutator, OneFreeMutationMarksEveryDescendant) {
  std::string IR = Mutator(Family::Free).mutate(seeds().front(), 1, NoLimit).value();
  Mutator Mutate(Family::Preserving);
  for (uint64_t Step = 0; Step < 40; ++Step) {
    IR = Mutate.mutate(IR, Step, NoLimit).value();
    ASSERT_FALSE(mayRun(IR));
  }
}

TEST(Mutator, BothFamiliesAreUsedByDefault) {
  Mutator Mutate(Family::All);
  unsigned Runnable = 0;
  for (uint64_t Step = 0; Step < 40; ++Step)
    Runnable += mayRun(Mutate.mutate(seeds().front(), Step, NoLimit).value());
  EXPECT_GT(Runnable, 10U);
  EXPECT_LT(Runnable, 38U);
}

TEST(Mutator, ReturnsToProgramsThatCanRun) {
  Mutator Mutate(Family::All);
  ASSERT_TRUE(Mutate.mutate(seeds().front(), 0, NoLimit));
  unsigned Runnable = 0;
  for (uint64_t Step = 0; Step < 200; ++Step)
    Runnable += mayRun(Mutate.mutate("", Step, NoLimit).value());
  EXPECT_GT(Runnable, 0U);
  EXPECT_LT(Runnable, 30U);
}

TEST(Mutator, ASeedFixesTheMutant) {
  Mutator Mutate(Family::All);
  for (uint64_t Step = 0; Step < 20; ++Step)
    EXPECT_EQ(Mutate.mutate(seeds().back(), Step, NoLimit),
              Mutate.mutate(seeds().back(), Step, NoLimit));
}

TEST(Mutator, GrowsAModuleFromNothingOrFromRubbish) {
  Mutator Mutate(Family::All);
  for (StringRef Input :
       {StringRef(), StringRef("no IR"), StringRef(seeds().front()).take_front(2000)})
    EXPECT_FALSE(mayRun(Mutate.mutate(Input, 1, NoLimit).value()));
}

TEST(Mutator, KeepsToTheSizeLimit) {
  EXPECT_EQ(Mutator(Family::All).mutate(seeds().front(), 1, 100), std::nullopt);
}

TEST(Recovery, ReportsACrashAndCarriesOn) {
  EXPECT_FALSE(survives([] { __builtin_trap(); }));
  EXPECT_TRUE(survives([] {}));
}

} // namespace
