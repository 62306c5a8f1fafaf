//===- GuardTest.cpp - What the reducer refuses as undefined --------------===//

#include "fuzz/triage/Guard.h"

#include "oracle/Modules.h"
#include "oracle/run/Executor.h"
#include "oracle/run/SharedMemory.h"

#include "llvm/IR/Module.h"

#include "gtest/gtest.h"

using namespace llvm;
using namespace rmstruct;

namespace {

std::string program(StringRef Body) {
  return R"(
    @pair = global {[2 x i32], i32} zeroinitializer
    @fixed = constant i32 1
    @format = constant [4 x i8] c"%lx\00"
    declare i32 @printf(ptr, ...)
    declare ptr @malloc(i64)
    declare void @free(ptr)
    define ptr @escape(ptr byval(i32) %copy) {
      ret ptr %copy
    }
    define i32 @main(i32 %one) {
      %local = alloca i64
    )" + Body.str() +
         "\n ret i32 0\n}";
}

Behaviour runGuarded(StringRef Body, uint8_t Fill = 0, GuardOptions Options = {}) {
  static const JitExecutor Jit = cantFail(JitExecutor::create());
  return cantFail(
      Jit.with([&](Module &M) { insertGuards(M, Fill, Options); }).run(program(Body), {}));
}

bool isWellFormed(StringRef Body) {
  LLVMContext Context;
  return callsAreWellFormed(*cantFail(parseModule(program(Body), Context)));
}

TEST(Guard, LetsASoundProgramRun) {
  Behaviour Seen = runGuarded(R"(
    %heap = call ptr @malloc(i64 8)
    store i64 42, ptr %heap
    %last = getelementptr [2 x i32], ptr @pair, i32 0, i32 %one
    store i32 1, ptr %last
    %value = load i64, ptr %heap
    call void @free(ptr %heap)
    call i32 (ptr, ...) @printf(ptr @format, i64 %value))");
  EXPECT_TRUE(Seen.finished()) << Seen.LoadError;
  EXPECT_EQ(Seen.Stdout, "2a");
}

TEST(Guard, StopsEachKindOfBadAccess) {
  const std::map<StringRef, StringRef> Cases = {
      {"store i128 0, ptr %local, align 1", "an access outside its object"},
      {"store i32 0, ptr getelementptr (i8, ptr @pair, i64 12)", "an access outside its object"},
      {"store i32 0, ptr @fixed", "a write to a constant"},
      {"%two = add i32 %one, 1\n %p = getelementptr [2 x i32], ptr @pair, i32 0, i32 %two\n"
       "store i32 0, ptr %p",
       "an index outside its array"},
      {"%p = call ptr @escape(ptr byval(i32) @fixed)\n store i32 0, ptr %p",
       "an access through a stray pointer"},
      {"%p = call ptr @malloc(i64 4)\n call void @free(ptr %p)\n store i32 0, ptr %p",
       "an access through a stray pointer"},
      {"call i32 (ptr, ...) @printf(ptr @format, ptr null)", "an access through a stray pointer"},
      {"call ptr @malloc(i64 u0x20000000000)", "an allocation that may or may not fail"},
      {"call void @free(ptr %local)", "an invalid free"},
      {"unreachable\n next:", "unreachable code"}};
  for (auto [Body, Complaint] : Cases)
    EXPECT_EQ(runGuarded(Body).LoadError, Complaint) << Body.str();
}

TEST(Guard, MakesUndefinedValuesAndAddressesVary) {
  for (std::string Value : {"load i64, ptr %local", "add i64 undef, 1",
                            "ptrtoint ptr %local to i64", "ptrtoint ptr @pair to i64"}) {
    std::string Body = "%v = " + Value + "\n call i32 (ptr, ...) @printf(ptr @format, i64 %v)";
    EXPECT_NE(runGuarded(Body, 0).Stdout, runGuarded(Body, 0xA5).Stdout) << Value;
  }
}

TEST(Guard, MakesUninitialisedValuesDifferFromEachOther) {
  const StringRef Body = R"(
    %second = getelementptr i32, ptr %local, i64 1
    %head = load i32, ptr %local
    %tail = load i32, ptr %second
    %empty = icmp eq i32 %head, %tail
    %v = zext i1 %empty to i64
    call i32 (ptr, ...) @printf(ptr @format, i64 %v))";
  EXPECT_EQ(runGuarded(Body, 0).Stdout, "1");
  EXPECT_EQ(runGuarded(Body, 0xA5).Stdout, "0");
}

TEST(Guard, RefusesCallsThatDoNotFit) {
  EXPECT_TRUE(isWellFormed("call i32 (ptr, ...) @printf(ptr @format, i64 1)"));
  EXPECT_FALSE(isWellFormed("call i32 (ptr, ...) @printf(ptr @format)"));
  EXPECT_FALSE(isWellFormed("call i32 (ptr, ...) @printf(ptr @format, i32 1)"));
  EXPECT_FALSE(isWellFormed("call ptr @escape()"));
  std::string Target = "%f = select i1 true, ptr @escape, ptr null\n";
  EXPECT_TRUE(isWellFormed(Target + "call ptr %f(ptr byval(i32) @fixed)"));
  EXPECT_FALSE(isWellFormed(Target + "call ptr %f(ptr @fixed)"));
  EXPECT_FALSE(isWellFormed("call ptr @escape(ptr @fixed)"));
}

TEST(Guard, SeesABranchOnAnUndefinedValueThatChangesNoOutput) {
  auto HasOnePath = [](const std::string &Start) {
    SharedMemory<uint64_t> Paths(2);
    for (const uint8_t Fill : {0, 1})
      EXPECT_TRUE(runGuarded(Start + R"(
        %v = load i64, ptr %local
        %c = icmp eq i64 %v, 0
        br i1 %c, label %end, label %end
        end:)",
                             Fill, {true, &Paths[Fill]})
                      .finished());
    return Paths[0] == Paths[1];
  };
  EXPECT_TRUE(HasOnePath("store i64 7, ptr %local"));
  EXPECT_FALSE(HasOnePath(""));
}

} // namespace
