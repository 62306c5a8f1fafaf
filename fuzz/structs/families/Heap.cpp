//===- Heap.cpp - Blocks that are longer than their type, nodes, and allocators ===//

#include "fuzz/structs/families/Writers.h"

namespace rmstruct::families {

/// Declares `block`, with room behind its header for `count` elements, which is \p Count.
static void allocateBlock(Draft &D, const std::string &Header, unsigned Declared,
                          const Type &Element, unsigned Count) {
  const std::string Size =
      D.anyText({"sizeof($0) + (count - $2) * sizeof($1)", "sizeof($0) + sizeof($1) * count",
                 "(count * sizeof($1) / sizeof($0) + 2) * sizeof($0)"},
                {Header, Element, Declared});
  const unsigned Home = D.below(10);
  if (Home == 0)
    return D.line("$0 *block = __builtin_alloca($1);", {Header, Size});
  if (Home == 1) {
    D.global("static union { $0 header; u8 bytes[sizeof($0) + $2 * sizeof($1)]; } room;",
             {Header, Element, Count});
    return D.line("$0 *block = &room.header;", {Header});
  }
  if (Home == 2)
    D.global("static NOINLINE void *allocate(size_t size) { return malloc(size); }");
  D.line("$0 *block = $1$2);",
         {Header, Home == 2 ? "allocate(" : D.pick({"malloc(", "calloc(1, "}), Size});
  D.line("if (!block) abort();");
  // What overruns a block shows in the next.
  D.line("volatile u64 *next = calloc(8, sizeof *next);");
  D.line("if (!next) abort();");
  D.Releases.push_back("FOR(i, 8) note(next[i]); free((void *)next), free(block);");
}

/// A header that ends in an array of the \p Declared length, and more elements than that.
static void writeLongBlock(Draft &D, std::optional<unsigned> Declared) {
  // With one kind of number, the size of the block does not tell it from an array of headers.
  const Type &Number = anyNumber(D);
  const bool IsUniform = D.percent(40);
  const Type &Element = !IsUniform && D.percent(65) ? anyRecord(D, 0) : Number;
  const Type &Header =
      record(D, IsUniform ? Members(D.between(1, 3), {&Number}) : anyMembers(D, 0),
             fill("$0 items[$1];", {Element, Declared ? std::to_string(*Declared) : ""}));
  std::string Outer = Header.Name, Path;
  if (D.percent(15)) {
    D.share("typedef struct { $0 before; $1 last; } Outer;", {anyNumber(D), Header});
    Outer = "Outer", Path = "last.";
  }
  const unsigned Count = D.between(5, 40);
  // Never the whole header, whose padding may hold elements.
  auto PartsOf = [&](const std::string &Block, unsigned Length) {
    Scope Parts = Place{Path.empty() ? "(*" + Block + ")" : Block + "->last", &Header}.members();
    Parts.push_back({.Text = Block + "->" + Path + "items",
                     .Ty = &arrayOf(D, Element, Length),
                     .Length = "count"});
    return Parts;
  };
  D.global("static u32 count;");
  defineMain(D, [&] {
    D.line("count = $0;", {hidden(D, std::to_string(Count))});
    allocateBlock(D, Outer, Declared.value_or(0), Element, Count);
    D.Printed = PartsOf("block", Count);
    for (const Place &Part : D.Printed)
      setAll(D, Part);
    withValues(D, {{Outer + " *given", "block"}}, [&] {
      Scope Parts = PartsOf("given", Count);
      if (D.percent(70))
        Parts.back() = Parts.back().element("turn");
      D.block("FOR(turn, count)", [&] { stir(D, Parts, D.between(1, 2)); });
    });
    if (D.Releases.empty() || D.percent(70))
      return;
    D.line("if (!(block = realloc(block, sizeof *block + ++count * sizeof($0)))) abort();",
           {Element});
    D.Printed = PartsOf("block", Count + 1);
    setAll(D, D.Printed.back().element("count - 1"));
  });
}

void writeTrailingArray(Draft &D) { writeLongBlock(D, D.pick({1, 2, 2, 3, 4})); }
void writeFlexibleMember(Draft &D) {
  writeLongBlock(D, D.percent(25) ? std::optional(0U) : std::nullopt);
}

namespace {

/// `$0` is the node type. Each has `insert`, which links the node `n` below `*at`.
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
     "if (*at) insert(&(*at)->child[n->key > (*at)->key], n);\n  else *at = n;"},
};

void growNodes(Draft &D, const Scope &Inputs) {
  const Container &Kind = Containers[D.below(std::size(Containers))];
  const Type &Node = record(D, anyMembers(D, D.below(2)), std::string("u32 key; ") + Kind.Links);
  // Never the whole node, whose links a copy would overwrite.
  const Scope Payload = pointee("n", Node).members();
  const bool UsesNew = D.isCxx() && D.percent(80);
  const char *Release = UsesNew ? "delete n;" : "free(n);";
  const unsigned Count = D.between(4, 12);

  D.helper(fill("$0 *create(u32 k)", {Node}), [&] {
    D.line(UsesNew ? "$0 *n = new $0;"
                   : D.pick({"$0 *n = ($0 *)malloc(sizeof *n);",
                             "$0 *n = ($0 *)calloc(1, sizeof *n);"}),
           {Node});
    D.line("if (!n) abort();");
    D.line("n->key = MIX(k) % 50, n->$0 = n->$1 = 0;",
           {Kind.First, Kind.Second ? Kind.Second : Kind.First});
    setAll(D, pointee("n", Node));
    D.line("return n;");
  });
  D.helper(fill("void insert($0 **at, $0 *n)", {Node}), [&] { D.line(Kind.Insert, {Node}); });
  D.helper(fill("void drain($0 *n, u32 k)", {Node}), [&] {
    D.block("while (n)", [&] {
      if (Kind.Second)
        D.line("drain(n->$0, k + 1);", {Kind.Second});
      stir(D, Payload);
      noteAll(D, pointee("n", Node));
      D.line("$0 *rest = n->$1; note(n->key); $2 n = rest;", {Node, Kind.First, Release});
    });
  });
  // A later round fits into a pool only if the nodes of the earlier one came back.
  D.loop(D.between(1, 3), [&](const std::string &Round) {
    D.line("$0 *root = 0;", {Node});
    D.loop(Count, [&](const std::string &Turn) {
      D.line("$0 *n = create(k + $1 * 7 + $2);", {Node, Turn, Round});
      Scope Seen = Payload;
      Seen.insert(Seen.end(), Inputs.begin(), Inputs.end());
      stir(D, Seen);
      D.line("insert(&root, n);");
      if (!Kind.Second && D.percent(50))
        D.line("if (root->key % 3 == 0) { n = root, root = n->next; $0 }", {Release});
    });
    D.line("drain(root, k);");
  });
}

void writeHeapNodes(Draft &D) {
  defineMain(D, [&] { growNodes(D, {}); });
}

/// `new[]` keeps the number of elements in front of those that have a destructor.
void writeCountedNew(Draft &D) {
  D.Types.OverAligned = D.pick({0, 0, 0, 25});
  Members Fields = anyMembers(D);
  const Member Mark = insertAnywhere(D, Fields, {&integer(D, D.pick({1, 2, 8}))});
  const std::string Methods =
      fill("\n  $0() { $1 = $2; } $3~$0() { note($1); }",
           {"$0", Mark.Name, D.below(100), D.percent(15) ? "virtual " : ""});
  const Type &Ty = record(D, Fields, Methods);
  defineMain(D, [&] {
    for (int Left = D.between(1, 2); Left > 0; --Left) {
      const unsigned Count = D.pick({0, 1, 2, 3, 5, 7});
      const Type &Element = D.percent(15) ? arrayOf(D, Ty, 2) : Ty;
      const Place Block = {D.name("h"), &arrayOf(D, Element, Count)};
      D.line("auto *$0 = new $1[$2]$3;",
             {Block, Ty, hidden(D, std::to_string(Count)), &Element == &Ty ? "" : "[2]"});
      if (Count > 0) {
        setAll(D, Block);
        // Not stir: how many copies it destroys is the compiler's choice.
        D.loop(Count, [&](const std::string &) {
          const auto Number =
              anyPart(D, {Block}, [](const Place &At) { return At.Ty->isNumber(); });
          D.line(assignment(*Number, anyValue(D, {Block})));
        });
        noteAll(D, Block);
      }
      withValues(D, {{Place{"", &Element}.pointer("doomed"), Block.Text}},
                 [&] { D.line("delete[] doomed;"); });
    }
  });
}

/// The optimiser may drop a call of a global `operator new`, so only a class's own counts its
/// calls. The forms that the program does not use must stay uncalled.
static void replaceGlobalNew(Draft &D, bool UsesNothrow) {
  const bool KeepsThrowing = !UsesNothrow && D.percent(60);
  const bool FromArena = !KeepsThrowing && D.percent(40);
  if (FromArena)
    D.global("alignas(16) static char arena[1 << 16]; static size_t used;\n"
             "static void *take(size_t n) { void *p = arena + used; used += (n + 15) & -16; return "
             "p; }");
  const std::string Works =
      FromArena ? "return take(n);" : "void *p = malloc(n); if (!p) abort(); return p;";
  const std::string Fails =
      UsesNothrow ? "abort();" : D.pick({"return nullptr;", "return nullptr;", "abort();"});

  for (const char *Form : {"", "[]"}) {
    D.global("void *operator new$0(size_t n, const std::nothrow_t &) noexcept { $1 }",
             {Form, UsesNothrow ? Works : Fails});
    if (KeepsThrowing)
      continue;
    D.global("void *operator new$0(size_t n) { $1 }", {Form, UsesNothrow ? Fails : Works});
    for (const char *Size : {"", ", size_t"})
      D.global("void operator delete$0(void *p$1) noexcept { $2}",
               {Form, Size, FromArena ? "" : "free(p); "});
  }
}

void writeReplacedNew(Draft &D) {
  D.share("namespace std { struct nothrow_t { explicit nothrow_t() = default; }; extern const "
          "nothrow_t nothrow; }");
  const bool InClass = D.percent(20);
  const bool UsesNothrow = !InClass && D.percent(20);
  if (!InClass)
    replaceGlobalNew(D, UsesNothrow);
  const Type &Ty = record(D, anyMembers(D), !InClass ? "" : R"(
  static void *operator new(size_t n) noexcept { note(n == sizeof($0)); return malloc(n); }
  static void *operator new[](size_t n) noexcept { note(n / sizeof($0)); return malloc(n); }
  static void operator delete(void *p) { note(1), free(p); }
  static void operator delete[](void *p) { note(2), free(p); })");
  defineMain(D, [&] {
    for (int Left = D.between(1, 2); Left > 0; --Left) {
      const std::string Name = D.name("h");
      const unsigned Count = D.below(5);
      D.line("$0 *$1 = new $2$0$3;", {Ty, Name, UsesNothrow ? "(std::nothrow) " : "",
                                      Count ? "[" + hidden(D, std::to_string(Count)) + "]" : ""});
      if (InClass || UsesNothrow)
        D.line("if (!$0) abort();", {Name});
      setAll(D, D.Printed.emplace_back(Count ? Place{Name, &arrayOf(D, Ty, Count)}
                                             : pointee(Name, Ty)));
      D.Releases.push_back(fill(Count ? "delete[] $0;" : "delete $0;", {Name}));
    }
    stir(D, D.Printed, D.between(1, 3));
  });
}

} // namespace rmstruct::families
