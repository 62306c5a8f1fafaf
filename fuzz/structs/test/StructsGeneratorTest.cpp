//===- StructsGeneratorTest.cpp -------------------------------------------===//

#include "fuzz/structs/StructsGenerator.h"
#include "driver/Files.h"
#include "driver/Programs.h"
#include "fuzz/structs/Types.h"
#include "oracle/Process.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/xxhash.h"

#include <gtest/gtest.h>

#include <cstdlib>

using namespace llvm;
using namespace rmstruct;

namespace {

/// The program without its prelude, which names every library function.
std::string bodyOf(uint64_t Seed) {
  std::string Text = generateStructsProgram(Seed);
  return Text.substr(Text.find("typedef struct S"));
}

class StructsGenerator : public testing::Test {
protected:
  /// Returns what the command prints; it must succeed without a word on stderr.
  static std::string run(ArrayRef<std::string> Command, const std::string &Stdin = "") {
    ChildResult Child = cantFail(runCommand({{.MemoryBytes = 0}, "", Stdin}, Command));
    EXPECT_TRUE(Child.succeeded()) << Child.describeEnding();
    EXPECT_EQ(Child.Stderr, "");
    return Child.Stdout;
  }

  std::string compile(const std::string &Source, std::vector<std::string> Flags) {
    Flags.insert(Flags.begin(), {Clang, "-x", "c", "-"});
    return run(Flags, Source);
  }

  std::string outputOf(uint64_t Seed, std::vector<std::string> Flags) {
    Flags.push_back("-o" + Folder.file("program"));
    compile(generateStructsProgram(Seed), Flags);
    return run({Folder.file("program")});
  }

  std::string Clang = cantFail(findLLVMTool("clang"));
  TemporaryFolder Folder = cantFail(TemporaryFolder::create());
};

// A change to the generator changes this number; a change of compiler or machine must not.
TEST_F(StructsGenerator, ASeedFixesTheText) {
  std::string All = generateStructsProgram(UINT64_MAX);
  for (uint64_t Seed = 0; Seed < 300; ++Seed)
    All += generateStructsProgram(Seed);
  EXPECT_EQ(xxh3_64bits(All), 17287035901003458142U);
}

TEST_F(StructsGenerator, EveryBitOfTheSeedCounts) {
  EXPECT_NE(bodyOf(1), bodyOf(1 + (uint64_t(1) << 32)));
  EXPECT_NE(bodyOf(1), bodyOf(1 + (uint64_t(1) << 63)));
}

TEST_F(StructsGenerator, ProgramsAreDefinedAndDoNotDependOnTheLevel) {
  const char *Asked = std::getenv("RMSTRUCT_STRUCTS_SEEDS");
  uint64_t Seeds = Asked ? std::strtoull(Asked, nullptr, 10) : 12;
  for (uint64_t Seed = 1; Seed <= Seeds; ++Seed) {
    SCOPED_TRACE(Seed);
    std::string Checked = outputOf(Seed, {"-O0", "-fsanitize=address,undefined"});
    EXPECT_TRUE(StringRef(Checked).contains("notes "));
    EXPECT_EQ(outputOf(Seed, {"-O2"}), Checked);
  }
}

TEST_F(StructsGenerator, EveryConstructOccursInSomeProgramsButNotInAll) {
  std::vector<std::string> Programs;
  Programs.reserve(400);
  for (uint64_t Seed = 1; Seed <= 400; ++Seed)
    Programs.push_back(bodyOf(Seed));
  for (const char *Construct : {"union U",         "u8 tag; union", " : 3;",
                                "((packed))",      "floatx",        "long double",
                                "volatile S",      "memcpy(",       "memmove(",
                                "memset(",         "+ offsetof(",   "- offsetof(",
                                "(any32 *)",       "calloc(",       "= realloc(h",
                                "0, sizeof h",     "[-1]",          "a0e - a0",
                                "--, 1);",         "**rr",          "**at",
                                "typedef void (*", "(k - 1, ",      "va_arg",
                                "__atomic_",       "qsort(",        "snprintf(",
                                "uintptr",         "relay",         " ? &"}) {
    auto Count = count_if(Programs, [&](StringRef Text) { return Text.contains(Construct); });
    EXPECT_GT(Count, 0) << Construct;
    EXPECT_LT(Count, 300) << Construct;
  }
}

TEST_F(StructsGenerator, EveryCoercionClassOccurs) {
  std::string IR;
  for (uint64_t Seed = 1; Seed <= 100; ++Seed)
    IR += compile(generateStructsProgram(Seed),
                  {"--target=x86_64-linux-gnu", "-S", "-emit-llvm", "-o-"});
  SmallVector<StringRef> Lines;
  StringRef(IR).split(Lines, '\n');
  erase_if(Lines, [](StringRef Line) { return !Line.starts_with("define"); });
  for (const char *Class : {"i24 %", "i40 %", "i48 %", "i56 %", "{ i64, i8 }", "{ i64, i32 }",
                            "{ i64, i64 }", "<2 x float> %", "double %", "byval(", "sret("})
    EXPECT_TRUE(any_of(Lines, [&](StringRef Line) { return Line.contains(Class); })) << Class;
}

TEST_F(StructsGenerator, MostProgramsHaveNoFeatureThatObservesALayout) {
  using structs::Feature;
  unsigned Observing = 0;
  for (uint64_t Seed = 0; Seed < 1000; ++Seed) {
    structs::Choices Choose(Seed);
    Observing += Choose.has(Feature::ContainerOf) || Choose.has(Feature::Escapes) ||
                 Choose.has(Feature::RunTimeBytes) || Choose.has(Feature::Varargs);
  }
  EXPECT_GT(Observing, 150U);
  EXPECT_LT(Observing, 400U);
}

// Bytes are only read from dense types, so a wrong size would print padding.
TEST_F(StructsGenerator, ClangAgreesOnTheSizeOfDenseTypes) {
  unsigned Checked = 0;
  for (uint64_t Seed = 1; Seed <= 40; ++Seed) {
    structs::Choices Choose(Seed);
    structs::TypeTable Types(Choose);
    std::string Source = generateStructsProgram(Seed);
    for (const structs::Type *Record : Types.records()) {
      if (!Record->DenseSize)
        continue;
      Source +=
          formatv("_Static_assert(sizeof({0}) == {1}, \"\");\n", Record->Name, Record->DenseSize);
      ++Checked;
    }
    compile(Source, {"-fsyntax-only"});
  }
  EXPECT_GT(Checked, 40U);
}

} // namespace
