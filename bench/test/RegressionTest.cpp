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

  /// The regressions after the unchanged runs and \p Later, whose commits are named from "1" on.
  std::vector<Regression> standingAfter(const std::vector<BenchRecord> &Later) const {
    std::vector<BenchRecord> Records = Unchanged;
    for (const auto &[Index, Record] : enumerate(Later))
      Records.emplace_back(Record).Commit = std::to_string(Index + 1);
    return standingRegressions(Records);
  }

  BenchRecord at(double Factor) const { return scaled(Unchanged[0], Factor); }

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

TEST_F(RegressionTest, ASlowdownStandsUnderOneIdHoweverManyCommitsFollow) {
  const std::vector<Regression> First = standingAfter({at(1), at(1.2)});
  std::vector<BenchRecord> Records(30, at(1.2));
  Records.front() = at(1);
  const std::vector<Regression> Later = standingAfter(Records);
  ASSERT_EQ(First.size(), 1U);
  ASSERT_EQ(Later.size(), 1U);
  EXPECT_EQ(Later[0].id(), First[0].id());
  EXPECT_EQ(Later[0].LastGood, "1");
  EXPECT_EQ(Later[0].FirstBad, "2");
  EXPECT_NEAR(Later[0].Change.After / Later[0].Change.Before, 1.2, 0.05);
}

TEST_F(RegressionTest, OnlyRecoveryEndsARegression) {
  BenchRecord OtherWorkload = at(1.3);
  ++OtherWorkload.Benchmarks[Name].Reference.Instructions;
  BenchRecord NotRun = at(1);
  NotRun.Benchmarks.clear();
  BenchRecord Brief = at(1);
  Brief.Benchmarks[Name].Ours.Seconds.resize(1);
  for (const BenchRecord &Next : {at(1.12), OtherWorkload, NotRun, Brief})
    EXPECT_EQ(standingAfter({at(1.3), Next}).size(), 1U);
  EXPECT_TRUE(standingAfter({at(1.3), at(1.3), at(1)}).empty());
}

TEST_F(RegressionTest, ASecondSlowdownIsNotAcceptedWithTheFirst) {
  const std::vector<Regression> Both = standingAfter({at(1.2), at(1.5)});
  ASSERT_EQ(Both.size(), 2U);
  EXPECT_NE(Both[0].id(), Both[1].id());
  const std::vector<Regression> Left = standingAfter({at(1.2), at(1.5), at(1.2)});
  ASSERT_EQ(Left.size(), 1U);
  EXPECT_EQ(Left[0].id(), Both[0].id());
}

TEST_F(RegressionTest, FlagsACreepOfOnePercentACommit) {
  std::vector<BenchRecord> Records;
  for (int Percent = 1; Percent <= 20; ++Percent)
    Records.push_back(at(1 + (Percent / 100.0)));
  EXPECT_FALSE(standingAfter(Records).empty());
}

TEST_F(RegressionTest, AFailureStandsUntilThereIsATime) {
  BenchRecord NotRun = at(1);
  NotRun.Benchmarks.clear();
  BenchRecord Failed = NotRun;
  Failed.Failures[Name] = "pass-crash";
  const std::vector<Regression> Standing = standingAfter({Failed, Failed, NotRun});
  ASSERT_EQ(Standing.size(), 1U);
  EXPECT_EQ(Standing[0].describe(), "programs/10000 has failed on recorded since 1");
  EXPECT_TRUE(standingAfter({Failed, at(1)}).empty());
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
