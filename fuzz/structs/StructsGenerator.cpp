//===- StructsGenerator.cpp - Globals, main, and the order of the text ----===//

#include "StructsGenerator.h"
#include "Functions.h"
#include "Pointers.h"
#include "Statements.h"
#include "Storage.h"
#include "Values.h"

namespace rmstruct::structs {

/// No header is included: parsing them would take longer than all the rest.
static constexpr const char *Prelude = R"(#pragma clang diagnostic ignored "-Weverything"
typedef __UINT8_TYPE__ u8; typedef __UINT16_TYPE__ u16;
typedef __UINT32_TYPE__ u32; typedef __UINT64_TYPE__ u64;
typedef __INT8_TYPE__ i8; typedef __INT16_TYPE__ i16;
typedef __INT32_TYPE__ i32; typedef __INT64_TYPE__ i64;
typedef __SIZE_TYPE__ size_t; typedef __UINTPTR_TYPE__ uintptr;
#ifdef __SIZEOF_INT128__
typedef unsigned __int128 widest;
#else
typedef u64 widest;
#endif
#define NOINLINE __attribute__((noinline))
#define ANYWHERE __attribute__((may_alias, aligned(1)))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define offsetof __builtin_offsetof
typedef u8 any8; typedef u16 ANYWHERE any16; typedef u32 ANYWHERE any32; typedef u64 ANYWHERE any64;
typedef struct { long long quot, rem; } quotient;
int printf(const char *, ...), snprintf(char *, size_t, const char *, ...);
int sscanf(const char *, const char *, ...), memcmp(const void *, const void *, size_t);
void *memcpy(void *, const void *, size_t), *memmove(void *, const void *, size_t);
void *memset(void *, int, size_t), *malloc(size_t), *calloc(size_t, size_t), *realloc(void *, size_t);
void free(void *), abort(void), qsort(void *, size_t, size_t, int (*)(const void *, const void *));
size_t strlen(const char *);
quotient lldiv(long long, long long);

static u64 checksum;
static NOINLINE void note(u64 value) { checksum = (checksum ^ checksum >> 29) * 1000003 + value + 1; }
static NOINLINE void show(const char *name) {
  printf("%s %llx\n", name, (unsigned long long)checksum);
  checksum = 0;
}

)";

static void addGlobal(Program &P, const Type &Ty, bool MayQualify) {
  Variable Var{.Name = P.freshName("g"), .Ty = &Ty, .Static = true};
  Var.Volatile = MayQualify && P.Choose.uses(Feature::Volatile, 30);
  Var.Writable = !MayQualify || Var.Volatile || P.Choose.percent(88);
  // It is in scope in its own initialiser, so a pool can point into itself.
  P.Variables.push_back(Var);
  const char *Qualifier = Var.Volatile ? "volatile " : Var.Writable ? "" : "const ";
  P.line("$0$1$2;", {P.Choose.pick({"static ", ""}), declaration(Ty, Var.Name, Qualifier),
                     P.Choose.percent(88) ? " = " + anyInitialiser(P, Ty, Reads::Nothing) : ""});
}

static void addGlobals(Program &P) {
  for (const Type *Node : P.Types.nodes()) {
    for (int Pools = P.Choose.between(1, 2); Pools > 0; --Pools)
      addGlobal(P, *P.Types.arrayOf(Node, P.Choose.between(2, 6)), /*MayQualify=*/false);
    if (P.Choose.percent(50)) // A sentinel.
      addGlobal(P, *Node, /*MayQualify=*/false);
    addGlobal(P, *P.Types.pointerTo(Node), /*MayQualify=*/false);
  }
  for (const Type *Callback : P.Types.callbacks())
    addGlobal(P, *P.Types.arrayOf(Callback, P.Choose.between(2, 4)), /*MayQualify=*/true);
  for (int Left = P.Choose.between(2, 5); Left > 0; --Left)
    addGlobal(P, *P.Types.anyVariableType(), /*MayQualify=*/true);
  P.line("");
}

/// Adds heap blocks that last the whole run, so that stored pointers may point into them. Each has
/// a function `allocate_NAME`, for `main` to call first.
static std::vector<Variable> addLastingBlocks(Program &P) {
  std::vector<Variable> Blocks;
  while (Blocks.size() < 2 && P.Choose.uses(Feature::Heap, 45)) {
    bool OfNodes = P.Choose.uses(Feature::Lists, 50);
    Variable Block = nameBlock(P, OfNodes ? *P.Choose.pick(P.Types.nodes()) : *P.Types.anyRecord());
    P.line("static $0 *$1;", {Block.Ty->Name, Block.Name});
    P.line("static u32 $0;", {Block.Length});
    P.open(fill("static void allocate_$0(void)", {Block.Name}));
    allocate(P, Block);
    P.close("}\n");
    P.Variables.push_back(Block);
    Blocks.push_back(Block);
  }
  return Blocks;
}

static void linkPools(Program &P) {
  for (const Type *Node : P.Types.nodes()) {
    if (P.Choose.percent(30))
      declareLocal(P, *P.Types.arrayOf(Node, P.Choose.between(2, 4)));
    for (int Left = 2; Left > 0; --Left)
      linkPool(P, *findSpan(P, {.Accepts = is(Node), .Writable = true}));
  }
}

static void writeMain(Program &P, const std::vector<Variable> &LastingBlocks) {
  // The optimiser cannot know this value, so it cannot fold the program away.
  P.line("static volatile u32 input = $0;", {P.Choose.below(1000)});
  P.open("int main(void)");
  P.line("u32 k = input;");
  P.Counters.push_back({"k"});
  for (const Variable &Block : LastingBlocks)
    P.line("allocate_$0();", {Block.Name});
  linkPools(P);

  P.StatementsLeft = P.Choose.between(3, 9);
  writeStatements(P, 1);
  // Callers before callees, which they may have called already. A few functions stay uncalled.
  for (size_t I = P.Families.size(); I-- > 0;)
    if (P.Choose.percent(P.Families[I].Called ? 35 : 95))
      call(P, P.Families[I]);
  while (P.StatementsLeft > 0)
    writeStatements(P, 1);

  P.line("show(\"notes\");");
  std::vector<Variable> State = LastingBlocks;
  for (const Variable &Var : P.Variables)
    if (Var.Kind == Variable::Object)
      State.push_back(Var);
  for (const Variable &Var : State) {
    noteVariable(P, Var);
    P.line("show(\"$0\");", {Var.Name});
  }
  for (const Variable &Block : LastingBlocks)
    P.line("free($0);", {Block.Name});
  P.line("return 0;");
  P.close();
}

static std::string writeProgram(uint64_t Seed) {
  Program P(Seed);
  std::string Typedefs = P.Types.forwardDeclarations();
  for (const Type *Callback : P.Types.callbacks())
    Typedefs += callbackTypedef(P.Families.emplace_back(anyFamily(P, Callback)));
  for (int Left = P.Choose.between(P.Families.empty() ? 2 : 1, 4 - P.Families.size()); Left > 0;
       --Left)
    P.Families.push_back(anyFamily(P));
  std::string Prototypes;
  for (const Family &Functions : P.Families)
    Prototypes += prototypes(P, Functions);

  addGlobals(P);
  std::vector<Variable> LastingBlocks = addLastingBlocks(P);
  for (Family &Functions : P.Families)
    define(P, Functions);
  writeMain(P, LastingBlocks);

  return fill("// The structs generator, seed $0.\n$1$2$3\n$4$5\n$6",
              {Seed, Prelude, Typedefs, P.Types.definitions(), Prototypes, P.Helpers, P.Text});
}

} // namespace rmstruct::structs

std::string rmstruct::generateStructsProgram(uint64_t Seed) { return structs::writeProgram(Seed); }
