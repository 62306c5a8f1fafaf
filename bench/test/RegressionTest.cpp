//===- RegressionTest.cpp - The regression check on recorded samples ------===//
//
// Inputs/recorded holds real runs on a busy machine: eleven of the same pass, then one in
// which it was made to spin for 15% of its time.
//
//===----------------------------------------------------------------------===//

#include "bench/history/Regression.h"

#include <gtest/gtest.h>

using namespace llvm;
using namespace rmstruct;

namespace {

const std::string Name = "programs/10000";

class RegressionTest : public testing::Test {
protected:
  RegressionTest() { Unchanged.pop_back(); }

  static BenchRecord scaled(BenchRecord Record, double Ours, double Reference = 1) {
    for (double &Seconds : Record.Benchmarks[Name].Ours.Seconds)
      Seconds *= Ours;
    for (double &Seconds : Record.Benchmarks[Name].Reference.Seconds)
      Seconds *= Reference;
    return Record;
  }

  /// A letter for each of \p Later, after the unchanged runs: S(lower), F(aster), = or ?
  /// (unjudged).
  std::string trendsOf(const std::vector<BenchRecord> &Later) const {
    std::vector<BenchRecord> Records = Unchanged;
    Records.insert(Records.end(), Later.begin(), Later.end());
    std::string Trends;
    for (const Comparisons &Judged : compareWithBaselines(Records))
      Trends += Judged.empty() ? '?' : "=SF"[static_cast<int>(Judged.at(Name).Direction)];
    return Trends.substr(Unchanged.size());
  }

  std::vector<BenchRecord> Unchanged = cantFail(readHistory(RECORDED_HISTORY)).at("recorded");
  BenchRecord Planted = Unchanged.back();
};

TEST_F(RegressionTest, StaysQuietOverTenUnchangedRuns) {
  EXPECT_EQ(trendsOf(std::exchange(Unchanged, {})), "?==========");
}

TEST_F(RegressionTest, FlagsThePlantedSlowdownOnce) {
  EXPECT_EQ(trendsOf({Planted, Planted, Unchanged[3]}), "S=F");
}

TEST_F(RegressionTest, FlagsFifteenPercentOnAnyRun) {
  for (const BenchRecord &Record : Unchanged)
    EXPECT_EQ(trendsOf({scaled(Record, 1.15)}), "S") << Record.Commit;
}

TEST_F(RegressionTest, IgnoresASlowerMachine) {
  EXPECT_EQ(trendsOf({scaled(Unchanged[0], 2, 2)}), "=");
}

TEST_F(RegressionTest, IgnoresOutliers) {
  BenchRecord Disturbed = Unchanged[0];
  Disturbed.Benchmarks[Name].Ours.Seconds[2] *= 10;
  Disturbed.Benchmarks[Name].Ours.Seconds[7] *= 10;
  EXPECT_EQ(trendsOf({Disturbed}), "=");
}

TEST_F(RegressionTest, IgnoresAHigherMedianAmidWideScatter) {
  BenchRecord Scattered = Unchanged[0];
  bool Up = true;
  for (double &Seconds : Scattered.Benchmarks[Name].Ours.Seconds)
    Seconds *= std::exchange(Up, !Up) ? 1.5 : 0.7;
  EXPECT_EQ(trendsOf({Scattered}), "=");
}

TEST_F(RegressionTest, AGainBecomesTheBaseline) {
  EXPECT_EQ(trendsOf({scaled(Unchanged[0], 0.5), scaled(Unchanged[0], 0.7)}), "FS");
}

TEST_F(RegressionTest, DoesNotJudgeAnotherWorkloadOrTooFewSamples) {
  BenchRecord Brief = Planted;
  Brief.Benchmarks[Name].Ours.Seconds.resize(MinimumRepetitions - 1);
  BenchRecord Other = Planted;
  ++Other.Benchmarks[Name].Reference.Instructions;
  EXPECT_EQ(trendsOf({Brief, Other}), "??");
}

TEST(RankTest, AgreesWithTheExactDistribution) {
  const std::vector<double> Low = {1, 2, 3, 4, 5};
  const std::vector<double> High = {6, 7, 8, 9, 10};
  // One of the 252 ways to choose five ranks from ten is this extreme.
  EXPECT_NEAR(chanceOfRankingAbove(High, Low), 1.0 / 252, 0.003);
  EXPECT_GT(chanceOfRankingAbove(Low, High), 0.99);
  EXPECT_NEAR(chanceOfRankingAbove(Low, Low), 0.5, 0.05);
}

} // namespace
