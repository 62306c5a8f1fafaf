//===- StructsGeneratorTest.cpp -------------------------------------------===//

#include "fuzz/structs/StructsGenerator.h"
#include "Parameters.h"
#include "driver/Files.h"
#include "driver/Programs.h"
#include "fuzz/structs/Families.h"
#include "fuzz/structs/Types.h"
#include "oracle/run/Process.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/xxhash.h"

#include <gtest/gtest.h>

#include <cstdlib>
#include <set>

using namespace llvm;
using namespace rmstruct;

namespace {

/// The program without its prelude, which names every library function.
std::string bodyOf(uint64_t Seed) {
  std::string Text = generateStructsProgram(Seed);
  return Text.substr(Text.find("typedef struct S"));
}

uint64_t seedsToRun(uint64_t Default) {
  const char *Asked = std::getenv("RMSTRUCT_STRUCTS_SEEDS");
  return Asked ? std::strtoull(Asked, nullptr, 10) : Default;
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
  for (uint64_t Seed = 1; Seed <= seedsToRun(12); ++Seed) {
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

class Families : public StructsGenerator {
protected:
  /// Each of \p Units is compiled by itself.
  std::string outputOf(Language Lang, ArrayRef<std::string> Units,
                       std::vector<std::string> Command) {
    Command.insert(Command.begin(), {Clang, Lang == Language::C ? "-xc" : "--driver-mode=g++", "-w",
                                     "-fuse-ld=lld", "-o" + Folder.file("program")});
    for (auto [Index, Text] : enumerate(Units)) {
      Command.push_back(Folder.file(Twine(Index) + ".cpp"));
      cantFail(writeFileAtomically(Command.back(), Text));
    }
    run(Command);
    return run({Folder.file("program")});
  }
};

TEST_F(Families, ASeedFixesTheProgram) {
  std::string All;
  for (uint64_t Seed = 0; Seed < 2000; ++Seed) {
    const FamilyProgram Program = generateFamilyProgram(Seed);
    All += Program.Source + Program.Bench + Program.Parameters;
  }
  EXPECT_EQ(xxh3_64bits(All), 9905209132324055907U);
}

TEST_F(Families, AShortRunMeetsEveryFamily) {
  std::set<std::string> Met;
  for (uint64_t Seed = 1000; Seed < 1045; ++Seed)
    Met.insert(generateFamilyProgram(Seed).Family);
  EXPECT_EQ(Met.size(), familyNames().size());
}

// The second build also shows a value that was never set, and that the two parts make one unit.
TEST_F(Families, ProgramsAreDefinedAndDoNotDependOnTheLevel) {
  for (std::string_view Family : familyNames())
    for (uint64_t Seed = 1; Seed <= seedsToRun(1); ++Seed) {
      SCOPED_TRACE(std::string(Family) + " " + utostr(Seed));
      const FamilyProgram Program = generateFamilyProgram(Family, Seed);
      const std::string Checked =
          outputOf(Program.Lang, {Program.Source, Program.Bench}, {"-fsanitize=address,undefined"});
      EXPECT_TRUE(StringRef(Checked).contains("notes "));
      EXPECT_EQ(outputOf(Program.Lang, Program.Source + Program.Bench,
                         {"-O2", "-ftrivial-auto-var-init=pattern"}),
                Checked);
    }
}

TEST_F(Families, ProgramsAreSmallAndSayHowToFlattenThem) {
  for (uint64_t Seed = 0; Seed < 2000; ++Seed) {
    const FamilyProgram Program = generateFamilyProgram(Seed);
    SCOPED_TRACE(Program.Family + " " + utostr(Seed));
    EXPECT_LT(count(Program.Source, '\n'), 200);
    const Options Opts = cantFail(parseParameters(Program.Parameters));
    EXPECT_EQ(Opts.WholeProgram, Program.Bench.empty());
    EXPECT_EQ(Opts.Top == "kernel", Program.Family.ends_with("kernel"));
  }
}

TEST_F(Families, EachIdiomOccursInSomeProgramsOfItsFamilyButNotInAll) {
  const std::pair<const char *, std::vector<const char *>> Idioms[] = {
      {"kernel",
       {"*at_S",     "either(1, hook", "return in",  "return back", "__restrict",
        "To_",       "void drive(",    "this != &o", "Row<",        " &)",
        "*optional", "cursor->at",     "progress()", "exit(0)",     "_setjmp",
        "block_to",  "static S",       "loaded",     "filter.run",  "static NOINLINE void kernel",
        ") - 1]",    "window",         "Unit",       "memmove("}},
      {"narrow-kernel", {"_BitInt(W)", "ap_uint<", "UInt<", "Wide<128>", "unsigned _BitInt(1) "}},
      {"stream-kernel",
       {"hls::stream", "ac_channel", "Fifo<", "between", "feedback", "sink.write_nb"}},
      {"library", {"weak", "_table", "lend", "(*back)", "_kept", "extern S"}},
      {"classes", {"mutable", "throw value", "::*which", "Cursor", "exchange"}},
      {"virtual-calls", {", C", ": virtual", "dynamic_cast", "delete static_cast", "->*&"}},
      {"replaced-new", {"return nullptr", "arena", "static void *operator new", "(std::nothrow)"}},
      {"heap-nodes", {"*previous", "*left", "child[2]", "calloc(1", "new S"}},
      {"trailing-array", {"items[1];", "realloc(block", "alloca", "room", "Outer"}},
      {"offsets", {"struct Arena", "stdout", "wide["}},
      {"interrupted-calls", {"nanosleep", "in.read"}},
      {"small-results", {"musttail", "((pure))", "alias(", "Pair"}},
      {"callbacks", {"qsort_r", "lfind", "_Alignof", "latest = x"}},
      {"handovers", {"pthread_create", "__builtin_va_arg", "posix_memalign", "musttail", "slots"}},
      {"whole-records", {"qsort", "bsearch", "fread", "memcmp"}},
      {"formats",
       {"%n", "%hhn", "%hn", "%ln", "%lln", "%jn", "%zn", "%tn", "$n", "%%n", "sscanf"}}};
  for (const auto &[Family, Texts] : Idioms) {
    std::vector<std::string> Sources;
    for (uint64_t Seed = 0; Seed < 200; ++Seed)
      Sources.push_back(generateFamilyProgram(Family, Seed).Source);
    for (const char *Idiom : Texts) {
      const auto Count = count_if(Sources, [&](StringRef Text) { return Text.contains(Idiom); });
      EXPECT_GT(Count, 0) << Family << ": " << Idiom;
      EXPECT_LT(Count, 190) << Family << ": " << Idiom;
    }
  }
}

} // namespace
