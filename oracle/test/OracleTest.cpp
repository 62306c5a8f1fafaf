//===- OracleTest.cpp - Children, comparison and the two executors --------===//

#include "oracle/Oracle.h"
#include "oracle/Modules.h"
#include "oracle/pipeline/PipelineText.h"

#include "llvm/IR/Module.h"

#include "gtest/gtest.h"

#include <array>
#include <csignal>
#include <unistd.h>

using namespace llvm;
using namespace rmstruct;

namespace {

/// Starts a grandchild in a session of its own that replies with its number and never ends.
void startDaemon() {
  std::array<int, 2> Ready = {};
  if (pipe(Ready.data()) == 0 && fork() == 0) {
    setsid();
    if (fork() != 0)
      _exit(0);
    reply(std::to_string(getpid()));
    close(Ready[1]);
    pause();
  }
  close(Ready[1]);
  char Byte = 0;
  std::ignore = read(Ready[0], &Byte, 1);
}

TEST(Process, EndsDescendantsThatLeftTheGroup) {
  ChildResult Child = cantFail(runForked({}, [] {
    startDaemon();
    return 7;
  }));
  EXPECT_EQ(Child.describeEnding(), "exits with status 7");
  EXPECT_EQ(kill(std::stoi(Child.Reply), 0), -1);
}

TEST(Process, EndsDescendantsOfAChildThatSpins) {
  ChildResult Child = cantFail(runForked({Limits::ofCpu(0.1)}, [] {
    startDaemon();
    for (const volatile bool Forever = true; Forever;) {
    }
    return 0;
  }));
  EXPECT_EQ(Child.End, Ending::TimedOut);
  EXPECT_EQ(kill(std::stoi(Child.Reply), 0), -1);
}

TEST(Process, NamesAProgramThatCannotStart) {
  EXPECT_EQ(toString(runCommand({}, {"/no/such/program"}).takeError()),
            "/no/such/program: No such file or directory");
}

TEST(Difference, ShowsAMissingLastNewlineAndAMissingLine) {
  Behaviour Expected;
  Behaviour Actual;
  Expected.Stdout = "a\nb\n";
  Actual.Stdout = "a\nb";
  EXPECT_EQ(firstDifference(Expected, Actual)->Expected, R"("b\n")");
  EXPECT_EQ(firstDifference(Expected, Actual)->Actual, R"("b")");
  Actual.Stdout = "a\n";
  EXPECT_EQ(firstDifference(Expected, Actual)->place(), "stdout, line 2");
  EXPECT_EQ(firstDifference(Expected, Actual)->Actual, "(the end)");
}

TEST(Difference, CutsALongLineAroundTheDifference) {
  Behaviour Expected;
  Behaviour Actual;
  Expected.Stdout = std::string(5000, '-') + "x" + std::string(5000, '-');
  Actual.Stdout = std::string(10001, '-');
  std::string Shown = firstDifference(Expected, Actual)->Expected;
  EXPECT_LT(Shown.size(), 140U);
  EXPECT_NE(Shown.find('x'), std::string::npos);
}

TEST(Executors, AgreeOnConstructorsArgumentsAndExit) {
  StringRef Program = R"(
    @llvm.global_ctors = appending global [1 x {i32, ptr, ptr}]
        [{i32, ptr, ptr} {i32 1, ptr @greet, ptr null}]
    @text = constant [6 x i8] c"hello\00"
    declare i32 @puts(ptr)
    declare void @exit(i32)
    define void @greet() {
      call i32 @puts(ptr @text)
      ret void
    }
    define i32 @main(i32 %count, ptr %words) {
      %name = load ptr, ptr %words
      call i32 @puts(ptr %name)
      call void @exit(i32 %count)
      unreachable
    })";
  RunSetup Setup = {{}, {"one", "--two"}};
  Behaviour Fast = cantFail(cantFail(JitExecutor::create()).run(Program, Setup));
  Behaviour Real = cantFail(cantFail(LliExecutor::create()).run(Program, Setup));
  EXPECT_EQ(Real.Stdout, "hello\n../program\n");
  EXPECT_EQ(Real.Code, 3);
  EXPECT_EQ(Fast.transcript(), Real.transcript());
}

TEST(Executors, JitTellsAnUndefinedSymbolFromStatusOne) {
  JitExecutor Jit = cantFail(JitExecutor::create());
  EXPECT_TRUE(cantFail(Jit.run("define i32 @main() { ret i32 1 }", {})).finished());
  EXPECT_FALSE(cantFail(Jit.run("declare i32 @absent()\n"
                                "define i32 @main() { %s = call i32 @absent()\n ret i32 %s }",
                                {}))
                   .finished());
}

TEST(PipelineText, FindsThePassAtAnyDepth) {
  const StringRef Text = "function(sroa,gvn),module(rm-struct<top=f;port=p=8;novel>),dce";
  EXPECT_EQ(listPasses(Text).size(), 4U);
  EXPECT_EQ(withParameters("rm-struct,function(dce", {"strict"}), "rm-struct,function(dce");
  EXPECT_EQ(modeOf(Text)->PortExtents.at("p"), 8U);
  EXPECT_EQ(withoutPass(Text), "function(sroa,gvn),module(no-op-module),dce");
  EXPECT_EQ(withParameters("rm-struct<top=f;port=p=8>,rm-struct", {"strict"}, {"port"}),
            "rm-struct<top=f;strict>,rm-struct<strict>");
  EXPECT_FALSE(modeOf("rm-struct-not,dce"));
}

/// `fill` is handed one object twice, and `main` returns what that does to it.
constexpr StringLiteral AliasingProgram = R"(
  %pair = type { i32, i64 }
  define i32 @fill(ptr %a, ptr %b) noinline {
    store i32 1, ptr %a
    store i32 2, ptr %b
    %wide = getelementptr %pair, ptr %a, i32 0, i32 1
    store i64 3, ptr %wide
    %seen = load i32, ptr %a
    ret i32 %seen
  }
  define i32 @main() {
    %p = alloca %pair
    %status = call i32 @fill(ptr %p, ptr %p)
    ret i32 %status
  })";

class FastOracle : public testing::Test {
protected:
  /// Judges the program against itself with \p From replaced by \p To.
  Judgement judgeEdit(StringRef From, StringRef To) {
    PassResult Edited;
    Edited.Bitcode = AliasingProgram;
    Edited.Bitcode.replace(Edited.Bitcode.find(From), From.size(), To);
    return cantFail(Judge.compare({AliasingProgram.str()}, Edited, Jit));
  }

  JitExecutor Jit = cantFail(JitExecutor::create());
  Oracle Judge = Oracle(PassRunner(), Jit);
};

TEST_F(FastOracle, NamesTheCheckThatFails) {
  EXPECT_EQ(judgeEdit("i64 3", "i64 4").Outcome, Verdict::Match);
  EXPECT_EQ(judgeEdit("i32 2", "i32 5").Failed, Check::Behaviour);
  EXPECT_EQ(judgeEdit("(ptr %a", "(ptr noalias %a").Failed, Check::Optimised);
  EXPECT_EQ(judgeEdit("ptr %b)", "ptr readonly %b)").Failed, Check::Ports);
  EXPECT_EQ(judgeEdit("1, ptr %a", "1, ptr %a, align 16").Failed, Check::Alignment);
}

TEST_F(FastOracle, DoesNotHoldAWrongExpectationAgainstThePass) {
  Behaviour Wrong;
  Wrong.Code = 9;
  const Judgement Result = cantFail(Judge.examine({AliasingProgram.str()}, Jit, &Wrong));
  EXPECT_EQ(Result.Outcome, Verdict::Match);
  EXPECT_EQ(Result.Original->Code, 2);
}

TEST_F(FastOracle, RunsAnOutputThatItKnowsOnlyOnce) {
  const Trial T = {AliasingProgram.str()};
  const Judgement First = cantFail(Judge.examine(T, Jit));
  EXPECT_NE(First.Flattened->WallSeconds, First.Original->WallSeconds);
  const Judgement Second = cantFail(Judge.examine(T, Jit));
  EXPECT_EQ(Second.Flattened->WallSeconds, First.Original->WallSeconds);
}

TEST_F(FastOracle, PreparesJustWhatThePipelineGets) {
  const Trial T = {AliasingProgram.str(), "", /*LinksAfterwards=*/true, "dce", "rm-struct"};
  const Trial Plain = *cantFail(Judge.prepare(T));
  EXPECT_TRUE(Plain.Before.empty());
  EXPECT_FALSE(cantFail(Jit.run(Plain.Subject, {})).finished());
  EXPECT_EQ(cantFail(Judge.examine(Plain, Jit)).Flattened->Code, 2);
}

TEST_F(FastOracle, TellsSlowCompilationFromAHang) {
  const JitExecutor Slow = Jit.with([](Module &M) {
    for (volatile bool Busy = M.getFunction("wide"); Busy;) {
    }
  });
  const std::string Idle = "define i32 @main() { ret i32 0 }\n";
  auto VerdictOn = [&](const std::string &Output) {
    LLVMContext Context;
    const PassResult Flattened = PassResult::of(*cantFail(parseModule(Output, Context)));
    return cantFail(judge(Idle, Flattened, Slow, {Limits::ofCpu(1)})).Outcome;
  };
  EXPECT_EQ(VerdictOn(Idle + "define void @wide() { ret void }"), Verdict::Inconclusive);
  EXPECT_EQ(VerdictOn("define i32 @main() { br label %l\n l: br label %l }"), Verdict::Mismatch);
}

} // namespace
