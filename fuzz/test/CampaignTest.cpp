//===- CampaignTest.cpp - Seeds, grouping, the journal and reports --------===//

#include "fuzz/campaign/Campaign.h"

#include "driver/Files.h"
#include "fuzz/campaign/Digest.h"
#include "fuzz/campaign/Summaries.h"
#include "fuzz/generate/Modes.h"
#include "fuzz/triage/Report.h"
#include "oracle/pipeline/PipelineText.h"

#include "llvm/Support/FileSystem.h"

#include "gtest/gtest.h"

#include <csignal>
#include <filesystem>
#include <fstream>
#include <random>
#include <set>

using namespace llvm;
using namespace rmstruct;

namespace {

TEST(SeedSet, AgreesWithAPlainSetAndEndsAsOneRun) {
  std::mt19937 Random(1); // NOLINT(bugprone-random-generator-seed): the test must repeat.
  SeedSet Runs;
  std::set<uint64_t> Model;
  while (Model.size() < 200) {
    uint64_t Seed = Random() % 200;
    ASSERT_EQ(Runs.contains(Seed), Model.contains(Seed));
    Runs.insert(Seed);
    Model.insert(Seed);
  }
  EXPECT_EQ(Runs.runs(), 1U);
  EXPECT_FALSE(Runs.contains(200));
}

TEST(Programs, AreFixedByTheSeed) {
  auto Source = [](uint64_t Seed) { return *cantFail(generateProgram({"csmith", Seed})); };
  EXPECT_EQ(Source(1), Source(1));
  EXPECT_NE(Source(1), Source(2));
}

TEST(Programs, EveryRandomPipelineParses) {
  std::set<std::string> Seen;
  for (uint64_t Seed = 0; Seed < 100; ++Seed) {
    std::string Pipeline = recipesFor({"structs", Seed}).back().Preparation;
    EXPECT_EQ(toString(PassRunner::create({}, Pipeline).takeError()), "");
    Seen.insert(Pipeline);
  }
  EXPECT_GT(Seen.size(), 90U);
}

TEST(Modes, EachIsDrawnForAKernelAndOnlyThoseAllowed) {
  const TestProgram Kernel = {"kernel", "source.c", "", "bench", "top=f;port=p=8"};
  Dice Roll({"kernel", 1}, "");
  const std::vector<StringRef> Drawn = drawModes(Kernel, {"top-linked", "library"}, Roll);
  EXPECT_EQ(std::set(Drawn.begin(), Drawn.end()), (std::set<StringRef>{"library", "top-linked"}));
}

TEST(PassList, KeepsAdaptorsAsTheyWere) {
  const std::string Text = "a<x;y>,function(b,loop(c),d),function(e),cgscc(devirt<4>(f))";
  PassList Passes = listPasses(Text);
  EXPECT_EQ(pipelineText(Passes), Text);
  erase_if(Passes, [](const ListedPass &Pass) { return Pass.Text == "c" || Pass.Text == "f"; });
  EXPECT_EQ(pipelineText(Passes), "a<x;y>,function(b,d),function(e)");
  EXPECT_EQ(kindOf("gvn<pre>,rm-struct<top=f;port=p=8;hardware>"),
            "gvn<pre>,rm-struct<hardware;top>");
}

Failure failure(uint64_t Seed, const Cause &Why, uint64_t Lines, bool Reduced = true) {
  Failure Info;
  Info.Program = {"csmith", Seed};
  Info.Why = Why;
  Info.Lines = Lines;
  Info.Reduced = Reduced;
  return Info;
}

Cause mismatch(std::vector<std::string> Constructs) {
  return {Verdict::Mismatch, "", std::move(Constructs)};
}

std::vector<std::string> summarise(ArrayRef<Failure> Failures) {
  std::vector<std::string> Lines;
  for (const Finding &F : groupFailures(Failures))
    Lines.push_back(F.cause().title() + " x" + std::to_string(F.Members.size()) + " " +
                    F.best().Program.name());
  sort(Lines);
  return Lines;
}

TEST(Findings, GroupByCauseInAnyOrder) {
  std::vector<Failure> Failures = {failure(1, mismatch({"memcpy", "store"}), 20),
                                   failure(2, mismatch({"memcpy"}), 30),
                                   failure(3, mismatch({"heap", "memcpy"}), 900, false),
                                   failure(4, mismatch({"shift"}), 10),
                                   failure(5, mismatch({}), 10),
                                   failure(6, {Verdict::PassCrash, "cut", {}}, 5),
                                   failure(7, {Verdict::PassCrash, "cut", {}}, 4),
                                   failure(8, {Verdict::PassCrash, "join", {}}, 5)};
  std::vector<std::string> Groups = summarise(Failures);
  EXPECT_EQ(Groups, (std::vector<std::string>{"mismatch with memcpy x3 csmith-1",
                                              "mismatch with shift x1 csmith-4",
                                              "mismatch x1 csmith-5", "pass-crash: cut x2 csmith-7",
                                              "pass-crash: join x1 csmith-8"}));
  std::ranges::reverse(Failures);
  EXPECT_EQ(summarise(Failures), Groups);
}

TEST(Findings, OtherCausesAreKeptApart) {
  const std::vector<Failure> Failures = {
      failure(1, {Verdict::Mismatch, "", {"store"}, "rm-struct", "whole", "whole"}, 9),
      failure(2, {Verdict::Mismatch, "", {"store"}, "rm-struct", "top", "top"}, 9),
      failure(3, {Verdict::Mismatch, "", {"store"}, "ipsccp", "top", "top"}, 9),
      failure(4, {Verdict::Mismatch, "", {"call of qsort", "store"}, "ipsccp", "top", "top"}, 9)};
  std::set<std::string> Ids;
  for (const Finding &F : groupFailures(Failures))
    Ids.insert(F.id());
  EXPECT_EQ(Ids.size(), Failures.size());
}

bool noneAccepted(const Finding &) { return false; }

TEST(Findings, OnlyASampleOfACommonFaultIsReduced) {
  std::vector<Failure> Failures;
  unsigned Reductions = 0;
  for (uint64_t Seed = 0; Seed < 100; ++Seed) {
    Failure Fresh = failure(Seed, mismatch({"memcpy", "store"}), 900, false);
    bool Reduce = worthOfReducing(groupFailures(Failures), Fresh, noneAccepted) != Worth::No;
    Reductions += Reduce;
    Failures.push_back(Reduce ? failure(Seed, mismatch({"memcpy"}), 20) : Fresh);
  }
  EXPECT_EQ(Reductions, 8U);
  Failure Other = failure(0, mismatch({"shift"}), 9, false);
  EXPECT_EQ(worthOfReducing(groupFailures(Failures), Other, noneAccepted), Worth::Always);
  Other.Why = mismatch({"memcpy"});
  Other.Family = "another";
  EXPECT_EQ(worthOfReducing(groupFailures(Failures), Other, noneAccepted), Worth::Always);
}

Cause edit(std::vector<std::string> Changes, std::vector<std::string> Constructs = {}) {
  return {Verdict::Mismatch, "",    std::move(Constructs), "gvn",
          "gvn,dce",         "gvn", std::move(Changes)};
}

TEST(Findings, AnIdStandsForAllThatItsCauseExplains) {
  std::mt19937 Random(1); // NOLINT(bugprone-random-generator-seed): the test must repeat.
  auto Some = [&](std::vector<std::string> All) {
    erase_if(All, [&](const std::string &) { return Random() % 2; });
    return All;
  };
  auto Draw = [&] {
    Cause Why = edit(Some({"adds zext", "changes call", "removes store"}),
                     Some({"heap", "memcpy", "store"}));
    Why.Size = static_cast<Extent>(Random() % 3);
    return Why;
  };
  unsigned Explained = 0;
  for (unsigned Round = 0; Round < 2000; ++Round) {
    const Cause Known = Draw();
    const Cause Fresh = Draw();
    // An ID holds the changes or the constructs, not both.
    if (Known.Changes.empty() || !Fresh.Changes.empty()) {
      ASSERT_EQ(Fresh.isExplainedBy(Known.id()), Known.explains(Fresh)) << Round;
      Explained += Known.explains(Fresh);
    }
  }
  EXPECT_GT(Explained, 200U);
}

TEST(Findings, ACommonCauseHidesNoRarerOneUnlessItWasStoredSo) {
  Cause Rarer = mismatch({"memcpy", "store"});
  EXPECT_TRUE(mismatch({"argument", "store"}).isExplainedBy(mismatch({"store"}).id()));
  EXPECT_FALSE(Rarer.isExplainedBy(mismatch({"store"}).id()));
  Rarer.GroupsLoosely = true;
  EXPECT_TRUE(Rarer.isExplainedBy(mismatch({"store"}).id()));
}

TEST(Findings, KeepTheIdThatTheyWereGiven) {
  std::vector<Failure> Failures = {failure(1, mismatch({"memcpy"}), 20),
                                   failure(2, mismatch({"memcpy", "store"}), 30),
                                   failure(3, mismatch({"shift"}), 30)};
  Failures[0].Id = Failures[2].cause().id();
  Failures[1].Id = "mismatch-222222";
  const std::vector<Finding> Findings = groupFailures(Failures);
  ASSERT_EQ(Findings.size(), 2U);
  EXPECT_EQ(Findings[0].id(), Failures[0].Id);
  EXPECT_TRUE(Findings[0].Who.answersTo("mismatch-222222"));
  EXPECT_NE(Findings[1].id(), Findings[0].id());
}

TEST(Findings, WhatMayHideBehindAnAcceptedOneIsReduced) {
  std::vector<Failure> Failures;
  for (uint64_t Seed = 0; Seed < 10; ++Seed)
    Failures.push_back(failure(Seed, edit({"removes store"}), 20));
  const std::vector<Finding> Known = groupFailures(Failures);
  auto AllAccepted = [](const Finding &) { return true; };
  const Failure Same = failure(10, edit({"removes store"}), 900, false);
  const Failure More = failure(10, edit({"changes call", "removes store"}), 900, false);
  EXPECT_EQ(worthOfReducing(Known, Same, AllAccepted), Worth::No);
  EXPECT_EQ(worthOfReducing(Known, More, noneAccepted), Worth::No);
  EXPECT_EQ(worthOfReducing(Known, More, AllAccepted), Worth::IfThereIsTime);
}

Record passed(uint64_t Seed) { return {{"csmith", Seed}, 0, 1, "", {{"O0", Verdict::Match, {}}}}; }

TEST(Journal, SurvivesAFullDisk) {
  TemporaryFolder Folder = cantFail(TemporaryFolder::create());
  // A limit on the size of files cuts a record short just as a full disk does.
  ChildSetup Small;
  Small.Limit.OutputBytes = 1000;
  ChildResult Writer = cantFail(runForked(Small, [&] {
    signal(SIGXFSZ, SIG_IGN);
    Campaign Store = cantFail(Campaign::lock(Folder.path()));
    for (int Written = 0;; ++Written) {
      if (Error Full = Store.append(passed(Written))) {
        reply(toString(std::move(Full)));
        return Written;
      }
    }
  }));
  EXPECT_TRUE(StringRef(Writer.Reply).contains("results.jsonl: cannot write")) << Writer.Reply;
  ASSERT_GT(Writer.Code, 0);

  Campaign Store = cantFail(Campaign::lock(Folder.path()));
  EXPECT_EQ(Store.totals().Programs, static_cast<uint64_t>(Writer.Code));
  for (uint64_t Seed = 0; Seed < 20; ++Seed)
    cantFail(Store.append(passed(Seed)));
  EXPECT_EQ(cantFail(Campaign::read(Folder.path())).totals().Programs, 20U);
}

TEST(Digest, HasTheSumsWithoutTheRecordsUntilTheyChange) {
  TemporaryFolder Folder = cantFail(TemporaryFolder::create());
  Campaign Store = cantFail(Campaign::lock(Folder.path()));
  for (uint64_t Seed = 0; Seed < 150; ++Seed) {
    Record Result = passed(Seed);
    Result.Time = Seed < 100 ? 1000 : 90000;
    Result.SetAside = Seed % 10 ? "" : "too-slow";
    Result.Modules.front().Top = "f";
    cantFail(Store.append(Result));
  }
  EXPECT_EQ(cantFail(Digest::read(Folder.path())).Sittings.size(), 2U);

  // Spoil the records in a way that only reading them would show.
  const std::string Journal = Campaign::journalIn(Folder.path());
  const auto Written = std::filesystem::last_write_time(Journal);
  std::fstream(Journal) << "spoilt";
  std::filesystem::last_write_time(Journal, Written);
  EXPECT_EQ(toJSON(cantFail(Digest::read(Folder.path())).Sum), toJSON(Store.totals()));

  cantFail(Store.append(passed(150)));
  EXPECT_EQ(cantFail(Digest::read(Folder.path())).Sum.SetAside["too-slow"], 14U);
}

TEST(Report, KeepsTextAsText) {
  std::vector<std::string> Words = {"it's", "$(a) `b`", "", "two\nlines", "*"};
  ChildResult Echo =
      cantFail(runCommand({}, {"/bin/sh", "-c", "printf '[%s]' " + shellWords(Words)}));
  EXPECT_EQ(Echo.Stdout, "[it's][$(a) `b`][][two\nlines][*]");

  Evidence Case;
  Case.Info.Description = "```\n# not a heading";
  EXPECT_TRUE(StringRef(renderReport(Case, 1)).contains("````text\n```\n# not a heading\n````\n"));
}

TEST(Summaries, KeepTextAsText) {
  TemporaryFolder Folder = cantFail(TemporaryFolder::create());
  Campaign Store = cantFail(Campaign::lock(Folder.path()));
  Evidence Case;
  Case.Info = failure(1, {Verdict::PassCrash, "<b>\"|`\x1b[1](x)", {}}, 1);
  Case.Original = Case.Reduced = "; a module";
  cantFail(Store.storeFailure(Case));
  cantFail(Store.append({Case.Info.Program, 0, 1, "", {{"O0", Verdict::PassCrash, {}}}}));
  EXPECT_TRUE(StringRef(statusJUnit(Store, {})).contains(": &lt;b&gt;&quot;|`?[1](x)\""));
  EXPECT_TRUE(StringRef(statusMarkdown(Store, {})).contains(R"(&lt;b&gt;"\|\` \[1\](x) |)"));
}

} // namespace
