//===- Heap.cpp - Blocks, blocks that are longer than their type, nodes, and allocators ===//

#include "fuzz/structs/Statements.h"

namespace rmstruct::structs {

static constexpr unsigned MaxBlockLength = 6;

static Variable anyBlock(Program &P, const Type &Element) {
  const std::string Name = P.name("h");
  if (P.percent(25))
    return span(P, Name, Element, P.between(1, MaxBlockLength));
  P.line("u32 $0_count = 1 + $1 % $2;", {Name, anyOperand(P), MaxBlockLength});
  return span(P, Name, Element, Name + "_count");
}

/// The block is seen in a scope of its own, so no pointer into it is left afterwards.
static void useBlock(Program &P, Variable Block) {
  Block.Lifetime = P.lifetime() + 1;
  workOn(P, {Block});
  observe(P, Block);
}

static bool useHeap(Program &P) {
  P.block("", [&] {
    const Variable Block = anyBlock(P, anyRecordAtHand(P));
    const std::string Release = allocate(P, Block);
    P.releaseAtEnd(Release);
    useBlock(P, Block);
    if (!Release.starts_with("free") || Block.Ty->Alignment > 16 || P.percent(55))
      return;
    Variable Resized = anyBlock(P, *Block.Ty);
    Resized.Text = Block.Text;
    P.line("$0 = ($1)realloc($0, $2 * sizeof *$0); if (!$0) abort();",
           {Block, Block.pointer(), Resized.Length});
    const std::string Index = P.name("j");
    P.block(fill("for (u32 $0 = $1; $0 < $2; $0++)", {Index, Block.Length, Resized.Length}),
            [&] { setAll(P, elementOfSpan(Resized, Index)); });
    useBlock(P, Resized);
  });
  return true;
}

static bool useVariableLengthArray(Program &P) {
  const Variable Block = anyBlock(P, anyRecordAtHand(P, &Type::IsTrivial));
  P.line("$0 $1[$2];", {*Block.Ty, Block, Block.Length});
  if (Block.Ty->HasPlainBytes && P.percent(25))
    P.line("memset($0, 0, sizeof $0);", {Block});
  else
    setAll(P, Block);
  useBlock(P, Block);
  return true;
}

/// The product of the count and the size overflows, so the call must fail.
static bool allocateTooMuch(Program &P) {
  const std::string Name = P.name("frames");
  P.share("typedef struct { u8 tag; char unused[(1ull << $0) - 1]; } Frame_$1;",
          {P.between(40, 44), Name});
  P.line("Frame_$0 *$0 = (Frame_$0 *)calloc($1 << 25, sizeof *$0);",
         {Name, hidden(P, "1 + (k & 1)")});
  P.line("if ($0) *(volatile u8 *)&$0[k & 1].tag = 1, note($0[1].tag), free($0);", {Name});
  return true;
}

/// Declares \p Block, with room behind its header for \p Count elements. Returns whether it is on
/// the heap.
static bool allocateLongBlock(Program &P, const Variable &Block, const std::string &Size,
                              const Type &Element, unsigned Count) {
  const std::string &Name = Block.Pointer;
  const unsigned Home = P.below(10);
  if (Home == 0)
    P.line("$0 *$1 = ($0 *)__builtin_alloca($2);", {*Block.Ty, Name, Size});
  if (Home == 1)
    P.line("static union { $0 header; u8 bytes[sizeof($0) + $2 * sizeof($3)]; } $1_room; $0 *$1 = "
           "&$1_room.header;",
           {*Block.Ty, Name, Count, Element});
  if (Home < 2)
    return false;
  if (Home == 2)
    P.global("static NOINLINE void *take_$0(size_t size) { return malloc(size); }", {Name});
  P.line("$0 *$1 = ($0 *)$2$3);",
         {*Block.Ty, Name, Home == 2 ? "take_" + Name + "(" : P.pick({"malloc(", "calloc(1, "}),
          Size});
  // What overruns a block shows in the next.
  P.line("volatile u64 *$0_next = (u64 *)calloc(8, 8); if (!$0 || !$0_next) abort();", {Name});
  P.releaseAtEnd(fill("FOR(i, 8) note($0_next[i]); free((void *)$0_next), free($0);", {Name}));
  return true;
}

/// A header that ends in an array of the \p Declared length, and more elements than that.
static void writeLongBlock(Program &P, std::optional<unsigned> Declared) {
  // With one kind of number, the size of the block does not tell it from an array of headers.
  const Type &Number = *P.pick(P.Types.Numbers);
  const bool IsUniform = P.percent(40);
  const Type &Element =
      !IsUniform && P.percent(65) ? anyRecordAtHand(P, &Type::isPlainData) : Number;
  const Type &Header =
      record(P, IsUniform ? Members(P.between(1, 3), {&Number}) : anyMembers(P),
             fill("$0 items[$1];", {Element, Declared ? std::to_string(*Declared) : ""}));
  const bool IsNested = P.percent(15);
  const Type &Outer =
      IsNested ? record(P, {{P.pick(P.Types.Numbers)}}, Header.Name + " last;") : Header;
  const unsigned Count = P.between(5, 24);
  const std::string Name = P.name("block"), Length = Name + "_count";
  // Never the whole header, whose padding may hold elements.
  auto PartsOf = [&](const std::string &Pointer, const std::string &Items) {
    const Variable Whole =
        IsNested ? named(P, Pointer + "->last", Header) : pointee(P, Pointer, Header);
    std::vector<Variable> Parts = membersOf(Whole);
    Parts.push_back(span(P, Whole.Text + ".items", Element, Items));
    return Parts;
  };

  P.line("u32 $0 = $1;", {Length, hidden(P, Count)});
  const std::string Size =
      P.anyText({"sizeof($0) + ($3 - $2) * sizeof($1)", "sizeof($0) + sizeof($1) * $3",
                 "($3 * sizeof($1) / sizeof($0) + 2) * sizeof($0)"},
                {Outer, Element, Declared.value_or(0), Length});
  const bool IsOnHeap = allocateLongBlock(P, pointee(P, Name, Outer), Size, Element, Count);
  for (const Variable &Part : PartsOf(Name, Length))
    setAll(P, Part);
  const std::string Given = P.name("given");
  within(P, {{declaration(Outer, "*" + Given), Name}, {"u32 " + Given + "_count", Length}}, [&] {
    std::vector<Variable> Parts = PartsOf(Given, Given + "_count");
    forEachElement(P, Variable(Parts.back()), [&](const Place &Item) {
      if (P.percent(70))
        Parts.back() = Item;
      change(P, Parts.back());
      workOn(P, Parts);
    });
  });
  if (IsOnHeap && P.percent(30)) {
    P.line("if (!($0 = ($1 *)realloc($0, sizeof *$0 + ++$2 * sizeof($3)))) abort();",
           {Name, Outer, Length, Element});
    setAll(P, elementOfSpan(PartsOf(Name, Length).back(), Length + " - 1"));
  }
  for (const Variable &Part : PartsOf(Name, Length))
    observe(P, Part);
}

static bool useTrailingArray(Program &P) {
  P.block("", [&] { writeLongBlock(P, P.pick({1, 2, 2, 3, 4})); });
  return true;
}

static bool useFlexibleMember(Program &P) {
  P.block("", [&] { writeLongBlock(P, P.percent(25) ? std::optional(0U) : std::nullopt); });
  return true;
}

namespace {

/// `$0` is the node type. Each has `insert_$0`, which links the node `n` below `*at`.
struct Container {
  const char *Links, *First, *Second, *Insert;
};

} // namespace

static constexpr Container Containers[] = {
    {"struct $0 *next;", "next", nullptr, "n->next = *at, *at = n;"},
    {"struct $0 *next;", "next", nullptr,
     "while (*at && (*at)->key < n->key) at = &(*at)->next;\n  n->next = *at, *at = n;"},
    {"struct $0 *next, *previous;", "next", nullptr,
     "$0 *last = 0;\n  for ($0 *p = *at; p; p = p->next) last = p;\n"
     "  n->previous = last, *(last ? &last->next : at) = n;\n  if (last) n->key += "
     "n->previous->key;"},
    {"struct $0 *left, *right;", "left", "right",
     "while (*at) at = n->key < (*at)->key ? &(*at)->left : &(*at)->right;\n  *at = n;"},
    {"struct $0 *child[2];", "child[0]", "child[1]",
     "if (*at) insert_$0(&(*at)->child[n->key > (*at)->key], n);\n  else *at = n;"},
};

/// A list or a tree whose nodes come from the heap. No statement gets a whole node, with its links.
static bool growNodes(Program &P) {
  const Container &Kind = Containers[P.below(std::size(Containers))];
  const Type &Node = record(P, anyMembers(P), std::string("u32 key; ") + Kind.Links);
  const std::string N = "n";
  std::string Release;
  P.helper(fill("$0 *create_$0(u32 k)", {Node}), [&] {
    Release = allocate(P, span(P, N, Node, 1));
    P.line("n->key = MIX(k) % 50, n->$0 = n->$1 = 0;",
           {Kind.First, Kind.Second ? Kind.Second : Kind.First});
    P.line("return n;");
  });
  P.helper(fill("void insert_$0($0 **at, $0 *n)", {Node}), [&] { P.line(Kind.Insert, {Node}); });
  auto Visit = [&] {
    if (Kind.Second)
      P.line("total += drain_$0(n->$1, k + 1);", {Node, Kind.Second});
    const std::vector<Variable> Payload = membersOf(pointee(P, N, Node));
    change(P, P.pick(Payload));
    if (!P.IsQuiet)
      noteAll(P, pointee(P, N, Node));
    const auto Number = findWithin(P, P.pick(Payload), {.Accepts = &Type::isNumber});
    P.line("total = total * 3 + n->key + $0;", {Number ? asInteger(P, *Number) : "1"});
    P.line("$0 *rest = n->$1; $2 n = rest;", {Node, Kind.First, Release});
  };
  P.helper(fill("u64 drain_$0($0 *n, u32 k)", {Node}), [&] {
    P.line("u64 total = 0;");
    P.block("while (n)", Visit, 8);
    P.line("return total;");
  });
  // A later round fits into a pool only if the nodes of the earlier one came back.
  const std::string Root = P.name("root"), New = P.name("node");
  P.loop(P.between(1, 3), [&](const std::string &Round) {
    P.hold();
    P.line("$0 *$1 = 0;", {Node, Root});
    P.loop(P.between(4, 10), [&](const std::string &Turn) {
      P.line("$0 *$1 = create_$0(k + $2 * 7 + $3);", {Node, New, Turn, Round});
      workOn(P, membersOf(pointee(P, New, Node)));
      P.line("insert_$0(&$1, $2);", {Node, Root, New});
      if (!Kind.Second && P.percent(50))
        P.line("if ($1->key % 3 == 0) { $0 *n = $1; $1 = n->next; $2 }", {Node, Root, Release});
    });
    reveal(P, fill("drain_$0($1, k)", {Node, Root}));
  });
  return true;
}

/// Works on the members of \p Block, whose type has methods that no statement knows.
static void useMembersOf(Program &P, const Variable &Block) {
  forEachElement(P, Block, [&](const Place &Each) {
    workOn(P, membersOf(Each.Ty->isPlainArray() ? elementOf(Each, "k & 1") : Each));
  });
  observe(P, Block);
}

/// `new[]` keeps the number of elements in front of those that have a destructor.
static bool useCountedNew(Program &P) {
  Members Fields = anyMembers(P, isAnyType);
  const Field Mark = insertAnywhere(P, Fields, {&integer(P, P.pick({1, 2, 8}))});
  const Type &Ty = record(P, Fields,
                          fill("\n  $0() { $1 = $2; } $3~$0() { note($1); }",
                               {"$0", Mark.Name, P.below(100), P.percent(15) ? "virtual " : ""}));
  const unsigned Count = P.pick({0, 1, 2, 3, 5, 7});
  const Type &Element = P.percent(15) ? arrayOf(P, Ty, 2) : Ty;
  P.block("", [&] {
    P.hold();
    const Variable Block = span(P, P.name("h"), Element, Count);
    P.line("auto *$0 = $1 $2; if (!$0) abort();",
           {Block, P.New, declaration(Element, "[" + hidden(P, Count) + "]")});
    if (Count > 0) {
      setAll(P, Block);
      useMembersOf(P, Block);
    }
    within(P, {{Block.pointer("doomed"), Block.Text}}, [&] { P.line("delete[] doomed;"); });
  });
  return true;
}

/// The optimiser may drop a call of a global `operator new`, so only a class's own counts its
/// calls.
static bool useOwnNew(Program &P) {
  const Type &Ty = record(P, anyMembers(P), R"(
  static void *operator new(size_t n) noexcept { note(n == sizeof($0)); return malloc(n); }
  static void *operator new[](size_t n) noexcept { note(n > 0); return malloc(n); }
  static void operator delete(void *p) { note(1), free(p); }
  static void operator delete[](void *p) { note(2), free(p); })");
  const unsigned Count = P.between(1, 4);
  P.block("", [&] {
    const Variable Block = span(P, P.name("h"), Ty, Count);
    P.line("$0 *$1 = new $0$2; if (!$1) abort();",
           {Ty, Block, Count > 1 ? "[" + hidden(P, Count) + "]" : ""});
    P.releaseAtEnd(fill(Count > 1 ? "delete[] $0;" : "delete $0;", {Block}));
    setAll(P, Block);
    useMembersOf(P, Block);
  });
  return true;
}

/// The forms that the program does not use must stay uncalled.
void replaceGlobalNew(Program &P) {
  P.share("namespace std { struct nothrow_t { explicit nothrow_t() = default; }; extern const "
          "nothrow_t nothrow; }");
  const bool UsesNothrow = P.percent(25), KeepsThrowing = !UsesNothrow && P.percent(60);
  const bool FromArena = !KeepsThrowing && P.percent(40);
  if (FromArena)
    P.global("alignas(16) static char arena[1 << 16]; static size_t used;");
  const std::string Works = fill("$0void *p = malloc(n); if (!p) abort(); return p;",
                                 {FromArena ? "if (used + n < sizeof arena) { void *p = arena + "
                                              "used; used += (n + 16) & -16; return p; } "
                                            : ""});
  const std::string Fails =
      UsesNothrow ? "abort();" : P.pick({"return nullptr;", "return nullptr;", "abort();"});
  if (UsesNothrow)
    P.New = "new (std::nothrow)";
  for (const char *Form : {"", "[]"}) {
    P.share("void *operator new$0(size_t, const std::nothrow_t &) noexcept;", {Form});
    P.global("void *operator new$0(size_t n, const std::nothrow_t &) noexcept { $1 }",
             {Form, UsesNothrow ? Works : Fails});
    if (KeepsThrowing)
      continue;
    P.global("void *operator new$0(size_t n) { $1 }", {Form, UsesNothrow ? Fails : Works});
    for (const char *Size : {"", ", size_t"})
      P.global("void operator delete$0(void *p$1) noexcept { $2free(p); }",
               {Form, Size, FromArena ? "if ((size_t)p - (size_t)arena >= sizeof arena) " : ""});
  }
}

StatementKinds heapStatements() {
  static constexpr StatementKind Kinds[] = {
      {Feature::Heap, 4, useHeap, 1},
      {Feature::VariableLengthArrays, 3, useVariableLengthArray, 1},
      {Feature::HugeBlocks, 2, allocateTooMuch},
      {Feature::TrailingArrays, 4, useTrailingArray, 24},
      {Feature::FlexibleMembers, 4, useFlexibleMember, 24},
      {Feature::HeapNodes, 4, growNodes, 24},
      {Feature::CountedNew, 4, useCountedNew, 7},
      {Feature::ReplacedNew, 1, useOwnNew, 4},
  };
  return Kinds;
}

} // namespace rmstruct::structs
