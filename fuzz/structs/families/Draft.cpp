//===- Draft.cpp - The text of one family's program, while it is written --===//

#include "fuzz/structs/families/Draft.h"

namespace rmstruct::families {

static constexpr const char *Prelude =
    R"(typedef __UINT8_TYPE__ u8; typedef __UINT16_TYPE__ u16; typedef __UINT32_TYPE__ u32;
typedef __INT8_TYPE__ i8; typedef __INT16_TYPE__ i16; typedef __INT32_TYPE__ i32;
typedef unsigned long long u64; typedef long long i64; typedef __SIZE_TYPE__ size_t;
#define NOINLINE __attribute__((noinline))
#define FOR(i, n) for (u32 i = 0; i < (n); i++)
#define MIX(n) ((n) * 0x9e3779b97f4a7c15ull >> 7)
void note(u64 value), show(const char *name);
int printf(const char *, ...);
)";

static constexpr const char *Checksum = R"(static u64 sum;
NOINLINE void note(u64 value) { sum = (sum ^ sum >> 29) * 1000003 + value + 1; }
NOINLINE void show(const char *name) { printf("%s %llx\n", name, sum); sum = 0; }
)";

/// Stands in for the C library's headers, which take longer to parse than all the rest.
static constexpr const char *Prototypes[] = {
    "void _longjmp(void *, int) __attribute__((noreturn))",
    "int _setjmp(void *) __attribute__((returns_twice))",
    "void abort(void) __attribute__((noreturn))",
    "void *aligned_alloc(size_t, size_t)",
    "int atexit(void (*)(void))",
    R"(void *bsearch(const void *, const void *, size_t, size_t, int (*)(const void *, const void *)))",
    "void *calloc(size_t, size_t)",
    "void exit(int) __attribute__((noreturn))",
    "int fclose(void *)",
    "int fprintf(void *, const char *, ...)",
    "size_t fread(void *, size_t, size_t, void *)",
    "void free(void *)",
    "int fseek(void *, long, int)",
    "size_t fwrite(const void *, size_t, size_t, void *); extern void *stdout",
    R"(void *lfind(const void *, const void *, size_t *, size_t, int (*)(const void *, const void *)))",
    "void *malloc(size_t)",
    "void *memchr(const void *, int, size_t)",
    "int memcmp(const void *, const void *, size_t)",
    "void *memcpy(void *, const void *, size_t)",
    "void *memmove(void *, const void *, size_t)",
    "void *memset(void *, int, size_t)",
    "int nanosleep(const void *, void *)",
    "int posix_memalign(void **, size_t, size_t)",
    "int pthread_create(unsigned long *, const void *, void *(*)(void *), void *)",
    "int pthread_join(unsigned long, void **)",
    "int puts(const char *)",
    "void qsort(void *, size_t, size_t, int (*)(const void *, const void *))",
    "void qsort_r(void *, size_t, size_t, int (*)(const void *, const void *, void *), void *)",
    "void *realloc(void *, size_t)",
    "void *signal(int, void (*)(int))",
    "int snprintf(char *, size_t, const char *, ...)",
    "int sprintf(char *, const char *, ...)",
    "int sscanf(const char *, const char *, ...)",
    "char *strcat(char *, const char *)",
    "char *strchr(const char *, int)",
    "int strcmp(const char *, const char *)",
    "char *strcpy(char *, const char *)",
    "size_t strlen(const char *)",
    "char *strncpy(char *, const char *, size_t)",
    "void *tmpfile(void)",
    "unsigned ualarm(unsigned, unsigned)",
    "int vsnprintf(char *, size_t, const char *, __builtin_va_list)",
};

static std::string prototypesFor(const std::string &Text) {
  std::string Needed;
  for (std::string_view Prototype : Prototypes) {
    const std::string_view Head = Prototype.substr(0, Prototype.find('(') + 1);
    if (Text.find(Head.substr(Head.find_last_of(" *") + 1)) != std::string::npos)
      Needed += std::string(Prototype) + ";\n";
  }
  return Needed;
}

Draft::Draft(Language Lang, uint64_t Seed) : Random(Seed) {
  Result.Lang = Lang;
  Result.Parameters = "whole-program";
}

void Draft::line(std::string_view Pattern, Fillers Values) {
  Function += std::string(2 * Indent, ' ') + fill(Pattern, Values) + "\n";
}

void Draft::global(std::string_view Pattern, Fillers Values) {
  file() += fill(Pattern, Values) + "\n";
}

void Draft::share(std::string_view Pattern, Fillers Values) {
  Shared += fill(Pattern, Values) + "\n";
}

void Draft::block(const std::string &Head, const Writer &Body, const char *Close) {
  line("$0 {", {Head});
  ++Indent;
  Body();
  --Indent;
  line(Close);
}

void Draft::loop(unsigned Turns, const std::function<void(const std::string &)> &Body) {
  const std::string Name = name("j");
  Counters.push_back({Name, Turns});
  block(fill("FOR($0, $1)", {Name, Turns}), [&] { Body(Name); });
  Counters.pop_back();
}

void Draft::define(const std::string &Head, const Writer &Body, const char *Close) {
  std::string OuterText = std::exchange(Function, "");
  std::vector<Counter> OuterCounters = std::exchange(Counters, {});
  const unsigned OuterIndent = std::exchange(Indent, 0);
  block(Head, Body, Close);
  file() += std::exchange(Function, std::move(OuterText));
  Counters = std::move(OuterCounters);
  Indent = OuterIndent;
}

void Draft::helper(const std::string &Head, const Writer &Body) {
  define(pick({"static ", "static NOINLINE ", "static NOINLINE "}) + Head, Body);
}

FamilyProgram Draft::finish(std::string_view Family) {
  std::string Head = Prelude + prototypesFor(Shared + Result.Source + Result.Bench);
  if (isCxx())
    Head = "extern \"C\" {\n" + Head + "}\n";
  Head += Shared;
  if (InBench) {
    Head = "#ifndef SHARED\n#define SHARED\n" + Head + "#endif\n";
    Result.Bench = Head + Result.Bench;
  }
  Result.Family = Family;
  Result.Source = fill("// The family $0.\n$1$2$3", {Result.Family, Head, Checksum, Result.Source});
  return std::move(Result);
}

} // namespace rmstruct::families
