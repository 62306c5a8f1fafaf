//===- OracleTest.cpp - Children, comparison and the two executors --------===//

#include "oracle/Oracle.h"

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

} // namespace
