//===- StructsGeneratorTest.cpp -------------------------------------------===//

#include "Parameters.h"
#include "driver/Files.h"
#include "driver/Programs.h"
#include "fuzz/structs/Units.h"
#include "oracle/run/Process.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/xxhash.h"

#include <gtest/gtest.h>

#include <cstdlib>
#include <set>

using namespace llvm;
using namespace rmstruct;

namespace {

std::string textOf(std::string_view Policy, uint64_t Seed) {
  const GeneratedProgram Program = generateWithPolicy(Policy, Seed);
  return Program.Source + Program.Bench + Program.Parameters;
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

  /// Each of \p Units is compiled by itself.
  std::string compile(bool IsCxx, ArrayRef<std::string> Units, std::vector<std::string> Command) {
    Command.insert(Command.begin(), {Clang, IsCxx ? "--driver-mode=g++" : "-xc", "-w"});
    for (auto [Index, Text] : enumerate(Units)) {
      Command.push_back(Folder.file(Twine(Index) + ".cpp"));
      cantFail(writeFileAtomically(Command.back(), Text));
    }
    return run(Command);
  }

  std::string outputOf(bool IsCxx, ArrayRef<std::string> Units, std::vector<std::string> Flags) {
    Flags.insert(Flags.end(), {"-fuse-ld=lld", "-lm", "-o" + Folder.file("program")});
    compile(IsCxx, Units, Flags);
    return run(
        {"/usr/bin/env", "ASAN_OPTIONS=allocator_may_return_null=1", Folder.file("program")});
  }

  std::string Clang = cantFail(findLLVMTool("clang"));
  TemporaryFolder Folder = cantFail(TemporaryFolder::create());
};

// A change to the generator changes this number; a change of compiler or machine must not.
TEST_F(StructsGenerator, ASeedFixesTheProgram) {
  std::string All = textOf("mixed", UINT64_MAX);
  for (uint64_t Seed = 0; Seed < 2000; ++Seed)
    All += textOf(policyInTurn(Seed), Seed);
  EXPECT_EQ(xxh3_64bits(All), 3589276101716380840U);
}

TEST_F(StructsGenerator, EveryBitOfTheSeedCounts) {
  EXPECT_NE(textOf("mixed", 1), textOf("mixed", 1 + (uint64_t(1) << 32)));
  EXPECT_NE(textOf("mixed", 1), textOf("mixed", 1 + (uint64_t(1) << 63)));
}

TEST_F(StructsGenerator, AShortRunMeetsEveryPolicy) {
  std::set<std::string_view> Met;
  for (uint64_t Seed = 1000; Seed < 1100; ++Seed)
    Met.insert(policyInTurn(Seed));
  EXPECT_EQ(Met.size(), policyNames().size());
}

// The second build also shows a value that was never set, and that the two parts make one unit.
TEST_F(StructsGenerator, ProgramsAreDefinedAndDoNotDependOnTheLevel) {
  const char *Asked = std::getenv("RMSTRUCT_STRUCTS_SEEDS");
  const uint64_t Seeds = Asked ? std::strtoull(Asked, nullptr, 10) : 1;
  for (const std::string_view Policy : policyNames())
    for (uint64_t Seed = 1; Seed <= Seeds * (Policy == "mixed" ? 4 : 1); ++Seed) {
      SCOPED_TRACE(std::string(Policy) + "-" + utostr(Seed));
      const GeneratedProgram Program = generateWithPolicy(Policy, Seed);
      const std::string Checked = outputOf(Program.IsCxx, {Program.Source, Program.Bench},
                                           {"-fsanitize=address,undefined"});
      EXPECT_EQ(outputOf(Program.IsCxx, Program.Source + Program.Bench,
                         {"-O2", "-ftrivial-auto-var-init=pattern"}),
                Checked);
      EXPECT_TRUE(StringRef(Checked).contains("notes ") ||
                  StringRef(Program.Source).contains("exit(0)"));
    }
}

TEST_F(StructsGenerator, ProgramsAreSmallAndSayHowToFlattenThem) {
  constexpr uint64_t Seeds = 1000;
  uint64_t Lines = 0;
  for (uint64_t Seed = 0; Seed < Seeds; ++Seed) {
    const GeneratedProgram Program = generateWithPolicy(policyInTurn(Seed), Seed);
    SCOPED_TRACE(Program.Policy + "-" + utostr(Seed));
    Lines += count(Program.Source, '\n');
    EXPECT_LT(count(Program.Source, '\n'), 1500);
    const Options Opts = cantFail(parseParameters(Program.Parameters));
    EXPECT_EQ(Opts.WholeProgram, Program.Bench.empty());
    EXPECT_EQ(Opts.Top.ends_with("kernel"), Program.Policy.ends_with("kernel"));
  }
  EXPECT_LT(Lines / Seeds, 130U);
}

TEST_F(StructsGenerator, EachIdiomOccursInSomeProgramsOfItsPolicyButNotInAll) {
  const std::pair<const char *, std::vector<const char *>> Idioms[] = {
      {"mixed", {"union U",         "u8 tag; union", " : 3;",     "((packed))", "floatx",
                 "long double",     "volatile S",    "memcpy(",   "memmove(",   "memset(",
                 "+ offsetof(",     "- offsetof(",   "(any32 *)", "calloc(",    ")realloc(h",
                 "0, sizeof h",     "[-1]",          "--, 1);",   "**rr",       "**at",
                 "typedef void (*", "(k - 1, ",      "va_arg",    "__atomic_",  "qsort(",
                 "snprintf(",       "relay",         " ? &"}},
      {"kernel", {"*at_S",       "(1, hook",    "return in",
                  "return back", "__restrict",  "To_",
                  "void drive(", "this != &o",  "Row<",
                  " &)",         "*optional",   "->at",
                  "progress()",  "exit(0)",     "throw k",
                  "memcpy(to",   "memcpy(line", "shared",
                  "bool load",   "&filter",     "static NOINLINE void kernel",
                  ") - 1]",      "memmove("}},
      {"narrow-kernel", {"_BitInt(W)", "ap_uint<", "UInt<", "Wide<128>", "unsigned _BitInt(1) "}},
      {"stream-kernel",
       {"hls::stream", "ac_channel", "Fifo<", ", 16> link", "Block_link", "Job_source", ")[2]",
        "static hls::stream", "extern hls::stream", "feedback", ".write_nb", ".PopNB",
        "struct Link", "[65]", "Unit"}},
      {"pragma-kernel",
       {"depth=", "aggregate variable", "PIPELINE", "dataflow", "inline off", "_Pragma", "label"}},
      {"stateful-kernel",
       {"template <int N>", "((constructor))", "Filled_", "Fix<", "_ready", "*cursor"}},
      {"simulation-kernel",
       {"__SYNTHESIS__", "__assert_fail", "sin(", "scratch", "std::cout", ".sdiv(",
        " *= ap_private"}},
      {"member-kernel", {"::kernel", "_of.*"}},
      {"member-pointers", {"::*which", "_of.*"}},
      {"arithmetic-kernel", {"_overflow(", "__builtin_fma"}},
      {"library", {"weak", "_table", "(*back", "_kept", "extern S"}},
      {"classes", {"mutable", "throw S", "::*which", "Cursor", "exchange"}},
      {"exceptions", {"catch (...)", "~Guard", "_longjmp"}},
      {"exception-kernel", {"_setjmp", "catch (u32)"}},
      {"escapes", {"size_t address", "memcmp(", "va_arg"}},
      {"arithmetic", {"wraps", "default:; }", "__builtin_bswap32", "edges"}},
      {"virtual-calls",
       {", C", ": virtual", "dynamic_cast", "delete static_cast", "->*&", "->next0"}},
      {"replaced-new", {"return nullptr", "arena", "static void *operator new", "(std::nothrow)"}},
      {"heap-nodes", {"*previous", "*left", "child[2]", "calloc(1", "new S"}},
      {"trailing-array", {"items[1];", "realloc(block", "alloca", "_room", " last;"}},
      {"offsets", {".room", "wide["}},
      {"fences", {"stdout", "*each", "&word"}},
      {"interrupted-calls", {"nanosleep", "text.read"}},
      {"small-results", {"musttail", "((pure))", "alias(", "Pair"}},
      {"callbacks", {"qsort_r", "lfind", "__alignof__", " = x;"}},
      {"handovers", {"pthread_create", "__builtin_va_arg", "posix_memalign", "musttail", "slots"}},
      {"whole-records", {"qsort", "bsearch", "fread", "memcmp"}},
      {"floating-point", {"__builtin_nan", "__builtin_inf", ")0.1", "__builtin_sqrt", "edges"}},
      {"formats",
       {"%n", "%hhn", "%hn", "%ln", "%lln", "%jn", "%zn", "%tn", "$n", "%%n", "sscanf"}}};
  for (const auto &[Policy, Texts] : Idioms) {
    std::vector<std::string> Sources;
    for (uint64_t Seed = 0; Seed < 300; ++Seed)
      Sources.push_back(generateWithPolicy(Policy, Seed).Source);
    for (const char *Idiom : Texts) {
      const auto Count = count_if(Sources, [&](StringRef Text) { return Text.contains(Idiom); });
      EXPECT_GT(Count, 0) << Policy << ": " << Idiom;
      EXPECT_LT(Count, 295) << Policy << ": " << Idiom;
    }
  }
}

TEST_F(StructsGenerator, FeaturesMeetThatNoPolicyPairs) {
  const std::vector<const char *> Meetings[] = {{"static NOINLINE void kernel", "&filter"},
                                                {"aggregate variable=", "memcpy(to"},
                                                {"hls::stream", "throw "},
                                                {"virtual ", "__builtin_nan"},
                                                {"_BitInt", "vectorize_width"},
                                                {" kernel(", "qsort("}};
  std::vector<std::string> Sources;
  for (uint64_t Seed = 0; Seed < 4000; ++Seed)
    Sources.push_back(generateWithPolicy(policyInTurn(Seed), Seed).Source);
  for (const std::vector<const char *> &Texts : Meetings)
    EXPECT_TRUE(any_of(Sources,
                       [&](StringRef Source) {
                         return all_of(Texts,
                                       [&](const char *Text) { return Source.contains(Text); });
                       }))
        << Texts[0] << " and " << Texts[1];
}

TEST_F(StructsGenerator, EveryCoercionClassOccurs) {
  std::vector<StringRef> Missing = {"i24 %",         "i40 %",        "i48 %",        "i56 %",
                                    "{ i64, i8 }",   "{ i64, i32 }", "{ i64, i64 }", "double %",
                                    "<2 x float> %", "byval(",       "sret("};
  for (uint64_t Seed = 1; Seed <= 300 && !Missing.empty(); ++Seed) {
    const GeneratedProgram Program =
        generateWithPolicy(Seed % 3 ? "mixed" : "floating-point", Seed);
    const std::string IR = compile(Program.IsCxx, Program.Source,
                                   {"--target=x86_64-linux-gnu", "-S", "-emit-llvm", "-o-"});
    for (const StringRef Line : split(IR, '\n'))
      if (Line.starts_with("define"))
        erase_if(Missing, [&](StringRef Class) { return Line.contains(Class); });
  }
  EXPECT_EQ(join(Missing, " "), "");
}

TEST_F(StructsGenerator, LoopNestsVectorise) {
  unsigned Vectorised = 0;
  for (uint64_t Seed = 1; Seed <= 24; ++Seed) {
    const GeneratedProgram Program = generateWithPolicy("loop-nests", Seed);
    Vectorised +=
        StringRef(compile(Program.IsCxx, Program.Source, {"-O2", "-S", "-emit-llvm", "-o-"}))
            .contains("llvm.loop.isvectorized");
  }
  EXPECT_GE(Vectorised, 8U);
}

// Bytes are only read from dense types, so a wrong size would print padding.
TEST_F(StructsGenerator, ClangAgreesOnTheSizeOfDenseTypes) {
  unsigned Checked = 0;
  const structs::Policy Dense = {"dense", structs::Unit::LargeProgram,     30, 1,
                                 {},      {structs::Feature::DenseRecords}};
  for (uint64_t Seed = 1; Seed <= 30; ++Seed) {
    structs::Program P(Dense, Seed);
    structs::writeUnit(P);
    std::string Source = P.finish().Source;
    for (const structs::Type *Record : P.Types.Records)
      if (Record->isDense()) {
        Source +=
            formatv("_Static_assert(sizeof({0}) == {1}, \"\");\n", Record->Name, Record->DenseSize);
        ++Checked;
      }
    compile(P.isCxx(), Source, {"-fsyntax-only"});
  }
  EXPECT_GT(Checked, 40U);
}

} // namespace
