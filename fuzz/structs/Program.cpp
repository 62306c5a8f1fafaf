//===- Program.cpp - The text of a program, and what all programs start with ===//

#include "fuzz/structs/Program.h"

#include <algorithm>
#include <cctype>

namespace rmstruct::structs {

void Program::line(std::string_view Pattern, Fillers Values) {
  if (Pattern.empty())
    return;
  Open.Text += std::string(2 * Open.Blocks.size(), ' ') + fill(Pattern, Values) + "\n";
  Cost += Repeats;
}

void Program::global(std::string_view Pattern, Fillers Values) {
  (InBench ? Bench : Source) += fill(Pattern, Values) + "\n";
}

void Program::share(std::string_view Pattern, Fillers Values) {
  Shared += fill(Pattern, Values) + "\n";
}

void Program::include(const char *Header) {
  if (const std::string Line = fill("#include <$0>\n", {Header}); isFirst(Line))
    Headers += Line;
}

void Program::block(const std::string &Head, const Writer &Body, unsigned Trips) {
  line(Head.empty() ? "{" : Head + " {");
  const Exits Outer = Open.May;
  const size_t Counters = Open.Counters.size();
  const uint64_t OuterRepeats = std::exchange(Repeats, Repeats * Trips);
  Open.Blocks.push_back({Open.Variables.size()});
  Body();
  for (const std::string &Release : Open.Blocks.back().Releases)
    line(Release);
  Open.Variables.resize(Open.Blocks.back().Variables);
  Open.Blocks.pop_back();
  Open.Counters.resize(Counters);
  Open.May = Outer;
  Repeats = OuterRepeats;
  line("}");
}

void Program::loop(unsigned Turns, const std::function<void(const std::string &)> &Body) {
  const std::string Name = name("j");
  auto Counted = [&] {
    Open.Counters.push_back({Name, 0, Turns});
    Body(Name);
  };
  block(fill("FOR($0, $1)", {Name, Turns}), Counted, Turns);
}

std::string Program::function(const std::string &Head, const Writer &Body, unsigned Trips) {
  Frame Outer = std::exchange(Open, {});
  Open.IsPure = Outer.IsPure;
  block(Head, Body, Trips);
  Open.Text.pop_back();
  return std::exchange(Open, std::move(Outer)).Text;
}

void Program::releaseAtEnd(const std::string &Statement) {
  hold();
  Open.Blocks.back().Releases.push_back(Statement);
}

Variable named(const Program &P, const std::string &Name, const Type &Ty, bool Writable) {
  Variable Var;
  Var.Text = Name;
  Var.Ty = &Ty;
  Var.Writable = Writable;
  Var.Lifetime = P.lifetime();
  return Var;
}

Variable pointee(const Program &P, const std::string &Pointer, const Type &Ty, bool Writable) {
  Variable Var = named(P, "(*" + Pointer + ")", Ty, Writable);
  Var.Pointer = Pointer;
  return Var;
}

Variable span(const Program &P, const std::string &Begin, const Type &Element,
              const std::string &Length) {
  Variable Var = named(P, Begin, Element);
  Var.Length = Length;
  return Var;
}

Variable span(const Program &P, const std::string &Begin, const Type &Element, unsigned Count) {
  Variable Var = span(P, Begin, Element, fill("$0u", {Count}));
  Var.Count = Count;
  return Var;
}

static constexpr const char *Prelude = R"(#pragma clang diagnostic ignored "-Weverything"
typedef __UINT8_TYPE__ u8; typedef __UINT16_TYPE__ u16; typedef __UINT32_TYPE__ u32;
typedef __INT8_TYPE__ i8; typedef __INT16_TYPE__ i16; typedef __INT32_TYPE__ i32;
typedef unsigned long long u64; typedef long long i64; typedef __SIZE_TYPE__ size_t;
#define NOINLINE __attribute__((noinline))
#define NORETURN __attribute__((noreturn))
#define FOR(i, n) for (u32 i = 0; i < (n); i++)
#define MIX(n) ((n) * 0x9e3779b97f4a7c15ull >> 7)
#define MIN(a, b) ((a) < (b) ? (a) : (b))
)";

/// Each goes into the programs that use one of its names.
static constexpr std::pair<std::string_view, const char *> Definitions[] = {
    {"offsetof", "#undef offsetof\n#define offsetof __builtin_offsetof"},
    {"widest", "#ifdef __SIZEOF_INT128__\ntypedef unsigned __int128 widest;\n#else\ntypedef u64 "
               "widest;\n#endif"},
    {"any8", "typedef u8 any8;"},
    {"any16", "typedef u16 __attribute__((may_alias, aligned(1))) any16;"},
    {"any32", "typedef u32 __attribute__((may_alias, aligned(1))) any32;"},
    {"any64", "typedef u64 __attribute__((may_alias, aligned(1))) any64;"},
    {"Lanes", "typedef u32 Lanes __attribute__((vector_size(16), may_alias));"},
    {"SPACE", "#define SPACE(n) __attribute__((address_space(n)))"},
    {"TWO", "#define TWO 2"},
    {"quotient", "typedef struct { long long quot, rem; } quotient;"},
    {"RETURNS_TWICE", "#define RETURNS_TWICE __attribute__((returns_twice))"},
    {"bits_of", "static u64 bits_of(double x) { u64 n; __builtin_memcpy(&n, &x, 8); return x != x "
                "? 7 : n ^ n >> 32; }"},
};

/// Stands in for the C library's headers, which take longer to parse than all the rest.
static constexpr std::string_view Prototypes[] = {
    "NORETURN void __assert_fail(const char *, const char *, unsigned, const char *)",
    "NORETURN void _longjmp(void *, int)",
    "RETURNS_TWICE int _setjmp(void *)",
    "NORETURN void abort(void)",
    "void *aligned_alloc(size_t, size_t)",
    "int atexit(void (*)(void))",
    ("void *bsearch(const void *, const void *, size_t, size_t, "
     "int (*)(const void *, const void *))"),
    "void *calloc(size_t, size_t)",
    "NORETURN void exit(int)",
    "int fclose(void *)",
    "int fprintf(void *, const char *, ...)",
    "size_t fread(void *, size_t, size_t, void *)",
    "void free(void *)",
    "int fseek(void *, long, int)",
    "size_t fwrite(const void *, size_t, size_t, void *)",
    "void *gmtime_r(const long *, void *)",
    ("void *lfind(const void *, const void *, size_t *, size_t, "
     "int (*)(const void *, const void *))"),
    "quotient lldiv(long long, long long)",
    "void *malloc(size_t)",
    "void *memchr(const void *, int, size_t)",
    "int memcmp(const void *, const void *, size_t)",
    "void *memcpy(void *, const void *, size_t)",
    "void *memmove(void *, const void *, size_t)",
    "void *memset(void *, int, size_t)",
    "int nanosleep(const void *, void *)",
    "int posix_memalign(void **, size_t, size_t)",
    "int printf(const char *, ...)",
    "int pthread_barrier_init(void *, const void *, unsigned)",
    "int pthread_barrier_wait(void *)",
    "int pthread_create(unsigned long *, const void *, void *(*)(void *), void *)",
    "int pthread_join(unsigned long, void **)",
    "int puts(const char *)",
    "void qsort(void *, size_t, size_t, int (*)(const void *, const void *))",
    "void qsort_r(void *, size_t, size_t, int (*)(const void *, const void *, void *), void *)",
    "void *realloc(void *, size_t)",
    "void *signal(int, void (*)(int))",
    "double sin(double)",
    "int snprintf(char *, size_t, const char *, ...)",
    "int __snprintf_chk(char *, size_t, int, size_t, const char *, ...)",
    "int sprintf(char *, const char *, ...)",
    "int sscanf(const char *, const char *, ...)",
    "extern void *stdout",
    "char *strcat(char *, const char *)",
    "char *strchr(const char *, int)",
    "int strcmp(const char *, const char *)",
    "char *strcpy(char *, const char *)",
    "size_t strlen(const char *)",
    "char *strncpy(char *, const char *, size_t)",
    "long timegm(void *)",
    "void *tmpfile(void)",
    "unsigned ualarm(unsigned, unsigned)",
    "int vsnprintf(char *, size_t, const char *, __builtin_va_list)",
};

static constexpr const char *Checksum = R"(static u64 checksum;
NOINLINE void note(u64 value) { checksum = (checksum ^ checksum >> 29) * 1000003 + value + 1; }
NOINLINE void show(const char *name) { printf("%s %llx\n", name, checksum); checksum = 0; }
)";

static bool mentions(std::string_view Text, std::string_view Word) {
  auto IsLetter = [](char C) { return std::isalnum(C) || C == '_'; };
  for (size_t At = Text.find(Word); At != std::string::npos; At = Text.find(Word, At + 1))
    if ((At == 0 || !IsLetter(Text[At - 1])) && !IsLetter(Text[At + Word.size()]))
      return true;
  return false;
}

/// What \p Text needs. After a real header, which declares the C library in its own way, the
/// prototypes get other names for the same symbols.
static std::string declarationsFor(const std::string &Text, bool IsAfterHeader) {
  std::string Library, Defined;
  for (const std::string_view Prototype : Prototypes) {
    const std::string_view Head = Prototype.substr(0, Prototype.find('('));
    const std::string Name(Head.substr(Head.find_last_of(" *") + 1));
    if (mentions(Text, Name))
      Library += fill(IsAfterHeader ? "#undef $1\n#define $1 c_$1\n$0 __asm__(\"$1\");\n" : "$0;\n",
                      {std::string(Prototype), Name});
  }
  for (const auto &[Name, Definition] : Definitions)
    if (mentions(Text, Name) || mentions(Library, Name))
      Defined += std::string(Definition) + "\n";
  return Defined + Library + "void note(u64 value), show(const char *name);\n";
}

/// Gives the lines after `OwnLinesResume` their true file and numbers again.
static std::string withLineNumbers(std::string Text) {
  const size_t At = Text.find(OwnLinesResume);
  if (At == std::string::npos)
    return Text;
  const auto Next = std::ranges::count(std::string_view(Text).substr(0, At), '\n') + 2;
  return Text.replace(At, OwnLinesResume.size(), fill("#line $0 __BASE_FILE__", {Next}));
}

GeneratedProgram Program::finish() {
  const std::string Declared = Typedefs + CallbackTypedefs + Shared;
  std::string Head =
      Prelude + declarationsFor(Declared + Checksum + Source + Bench, !Headers.empty());
  if (isCxx())
    Head = "extern \"C\" {\n" + Head + "}\n";
  // Whether a product and a sum are rounded once or twice is otherwise the compiler's choice.
  if (has(Feature::InexactFloats))
    Head += "#pragma clang fp contract(off)\n";
  Head = Headers + Head + Declared;
  if (InBench)
    Head = "#ifndef SHARED\n#define SHARED\n" + Head + "#endif\n";
  const std::string Name(Bias.Name);
  return {Name,
          isCxx(),
          withLineNumbers(fill("// The policy $0.\n$1$2$3", {Name, Head, Checksum, Source})),
          InBench ? withLineNumbers(Head + Bench) : "",
          Parameters,
          IsDesign};
}

} // namespace rmstruct::structs
