//===- Sweeps.cpp - Programs that grow along one dimension ----------------===//

#include "bench/suite/Sweeps.h"

using namespace llvm;

namespace rmstruct {

/// \p Pattern once for each number from 1 to \p Count, with `#` replaced by that number and `@` by
/// the one before it.
static std::string repeat(int64_t Count, StringRef Pattern) {
  std::string Text;
  for (int64_t Number = 1; Number <= Count; ++Number)
    for (const char Letter : Pattern) {
      if (Letter == '#' || Letter == '@')
        Text += std::to_string(Letter == '#' ? Number : Number - 1);
      else
        Text += Letter;
    }
  return Text;
}

static std::string mainWith(const std::string &Statements) {
  return "int main(int n, char **v) {\nint sum = 0;\n" + Statements + "return sum;\n}\n";
}

/// A program of many functions with the same body, where one would be too quick to time.
static std::string copiesOf(const std::string &Body) {
  constexpr int64_t Copies = 50;
  return repeat(Copies, "static int copy#(int n) {\nint sum = 0;\n" + Body + "return sum;\n}\n") +
         mainWith(repeat(Copies, "sum += copy#(n);\n"));
}

static const std::string Pixel = "struct Pixel { char x, y; short shade; int depth; };\n";

static std::string functions(int64_t Count) {
  return Pixel +
         repeat(Count, "static int f#(struct Pixel *p, struct Pixel by) {\n"
                       "struct Pixel old = *p; p->depth += by.x + #; return old.shade; }\n") +
         mainWith("struct Pixel a = {n, 2, 3, 4}, b = a;\n" + repeat(Count, "sum += f#(&a, b);\n"));
}

static std::string variables(int64_t Count) {
  return Pixel + repeat(Count, "static struct Pixel g# = {1, 2, 3, #};\n") +
         "static int deepen(struct Pixel *p) { return p->depth += p->x; }\n" +
         mainWith(repeat(Count, "{ struct Pixel l = g#; sum += deepen(&l) + deepen(&g#); }\n"));
}

static std::string callDepth(int64_t Depth) {
  return Pixel + "static int f0(struct Pixel *p) { return p->shade; }\n" +
         repeat(Depth, "static int f#(struct Pixel *p) { p->depth += p->x; return f@(p); }\n") +
         mainWith("struct Pixel a = {n, 2, 3, 4};\nsum = f" + std::to_string(Depth) + "(&a);\n");
}

/// \p Count globals, and \p Rest, in which `$` stands for that number.
static std::string withGlobals(int64_t Count, const std::string &Rest) {
  std::string Text = Pixel + repeat(Count, "static struct Pixel g# = {1, 2, 3, #};\n");
  for (const char Letter : Rest)
    Text += Letter == '$' ? std::to_string(Count) : std::string(1, Letter);
  return Text;
}

static const std::string ChainEnd = "static int f0(struct Pixel *p) { return p->shade; }\n";

static std::string copyChain(int64_t Depth) {
  return Pixel + ChainEnd +
         repeat(Depth, "static int f#(struct Pixel *p) { struct Pixel own = *p; own.depth += #;\n"
                       "return f@(p->x ? p : &own); }\n") +
         mainWith("struct Pixel a = {n, 2, 3, 4};\nsum = f" + std::to_string(Depth) + "(&a);\n");
}

static std::string sharedChain(int64_t Count) {
  return withGlobals(
      Count,
      ChainEnd +
          repeat(Count, "static int f#(struct Pixel *p) { p->depth += p->x; return f@(p); }\n") +
          mainWith(repeat(Count, "sum += f$(&g#);\n")));
}

static std::string heapChain(int64_t Count) {
  return "void *calloc(unsigned long, unsigned long);\n" + Pixel + ChainEnd +
         repeat(Count, "static int f#(struct Pixel *p) { p->depth += p->x; return f@(p); }\n") +
         mainWith(repeat(Count, "sum += f" + std::to_string(Count) + "(calloc(n, 8));\n"));
}

static std::string pointerTable(int64_t Count) {
  return withGlobals(
      Count, "static struct Pixel *table[] = {" + repeat(Count, "&g#, ") + "};\n" +
                 repeat(Count, "static int f#(int n) { return table[n]->depth + table[n]->x; }\n") +
                 mainWith(repeat(Count, "sum += f#(n);\n")));
}

static std::string returnedPointers(int64_t Count) {
  return withGlobals(Count, "static struct Pixel *touch(struct Pixel *p) { p->x++; return p; }\n" +
                                mainWith(repeat(Count, "sum += touch(&g#)->depth;\n")));
}

static std::string functionTable(int64_t Count) {
  return withGlobals(Count,
                     repeat(Count, "static int f#(struct Pixel *p) { return p->depth + #; }\n") +
                         "static int (*table[])(struct Pixel *) = {" + repeat(Count, "f#, ") +
                         "};\n" + mainWith(repeat(Count, "sum += table[n](&g#);\n")));
}

static std::string pointerSteps(int64_t Count) {
  return Pixel + "static struct Pixel all[100000];\n" +
         mainWith("struct Pixel *p = all;\n" + repeat(Count, "p += n; sum += p->depth;\n"));
}

static std::string fields(int64_t Count) {
  return "struct Wide {\n" + repeat(Count, "int f#;\n") + "};\n" +
         "static int total(struct Wide *p) {\nint sum = 0;\n" + repeat(Count, "sum += p->f#;\n") +
         "return sum;\n}\n" +
         copiesOf("struct Wide a, b;\n" + repeat(Count, "a.f# = n;\n") +
                  "b = a;\nsum = total(&b);\n");
}

static std::string nesting(int64_t Depth) {
  const std::string Outer = "struct Level" + std::to_string(Depth);
  std::string Innermost = "b";
  for (int64_t Level = 0; Level < Depth; ++Level)
    Innermost += ".inner";
  return "struct Level0 { int own; };\n" +
         repeat(Depth, "struct Level# { short own; struct Level@ inner; };\n") +
         copiesOf(Outer + " a = {n}, b = a;\n" + Innermost + ".own += n;\nsum = b.own + " +
                  Innermost + ".own;\n");
}

static std::string pointerLevels(int64_t Levels) {
  return Pixel + "typedef struct Pixel Level0;\n" + repeat(Levels, "typedef Level@ *Level#;\n") +
         copiesOf("static Level0 p0;\n" + repeat(Levels, "static Level# p#; p# = &p@;\n") +
                  "sum = (" + std::string(Levels, '*') + "p" + std::to_string(Levels) +
                  ").depth += n;\n");
}

static std::string arrayLength(int64_t Length) {
  return Pixel + copiesOf("static struct Pixel a[" + std::to_string(Length) +
                          "];\na[n].depth = n;\na[n + 1] = a[n];\nsum = a[2].depth;\n");
}

static std::string families(int64_t Count) {
  return repeat(Count,
                "struct Base# { int k = #; virtual int f(int x) { return x + k; } };\n"
                "struct Own# : Base# { int m = 2; int f(int x) { return x * m; } };\n"
                "static int use#(int n) { Base# a; Own# b; return (n & 1 ? &a : &b)->f(n); }\n") +
         mainWith(repeat(Count, "sum += use#(n);\n"));
}

static std::string hierarchy(int64_t Count) {
  return "struct Stage { Stage *next; virtual int f(int) = 0; virtual ~Stage() {} };\n" +
         repeat(Count, "struct Stage# : Stage { int by[# % 5 + 1] = {#};\n"
                       "int f(int x) { return by[0] + (next ? next->f(x) : x); } };\n") +
         mainWith("Stage *head = nullptr, *p;\n" +
                  repeat(Count, "p = new Stage#; p->next = head; head = p;\n") +
                  "sum = head->f(n);\nwhile ((p = head)) { head = p->next; delete p; }\n");
}

/// A kernel that calls the last of \p Depth helpers, each of which has \p Body.
static std::string helpers(int64_t Depth, const std::string &Body) {
  return Pixel + "static void f0(Pixel *p, int x) { p->depth += x; }\n" +
         repeat(Depth, "static void f#(Pixel *p, int x) {" + Body + "}\n") +
         "void kernel(Pixel *p, int x) { f" + std::to_string(Depth) + "(p, x); }\n";
}

static std::string helperChain(int64_t Depth) {
  return helpers(Depth, "p->shade += p->depth * x; f@(p, x + 1);");
}

static std::string helperTree(int64_t Depth) {
  return helpers(Depth, "Pixel own = *p; f@(&own, x + 1); p->shade += own.depth; f@(p, x ^ #);");
}

static std::string staticBuffer(int64_t Length) {
  return "struct Word { long limb[2]; Word() { for (long &each : limb) each = 0; } };\n"
         "long kernel(int to, int from) { static Word memory[" +
         std::to_string(Length) + "];\nmemory[to].limb[1] = from; return memory[from].limb[1]; }\n";
}

static std::string bitFields(int64_t Count) {
  return "struct Flags {\n" + repeat(Count, "unsigned count# : 5; bool set#;\n") + "};\n" +
         "void kernel(const Flags in[8], Flags out[8]) { for (int i = 0; i < 8; i++) {\n" +
         "Flags own = in[i];\n" + repeat(Count, "own.count# += own.set#;\n") +
         "out[i] = own; } }\n";
}

static std::string ports(int64_t Count) {
  return "struct Beat { int data; bool last; unsigned user : 3; };\nvoid kernel(Beat p0[4]" +
         repeat(Count, ", Beat p#[4]") + ") { for (int i = 0; i < 4; i++) {\n" +
         repeat(Count, "p@[i].data += p#[i].user + p@[i].last;\n") + "} }\n";
}

ArrayRef<Sweep> sweeps() {
  static const Sweep All[] = {
      {"functions", {100, 300, 1000, 3000, 10000}, functions},
      {"variables", {100, 300, 1000, 3000, 10000}, variables},
      {"call-depth", {100, 300, 1000, 3000, 10000}, callDepth},
      {"copy-chain", {200, 2000}, copyChain},
      {"shared-chain", {200, 2000}, sharedChain},
      {"heap-chain", {200, 2000}, heapChain},
      {"pointer-table", {300, 3000}, pointerTable},
      {"returned-pointers", {300, 3000}, returnedPointers},
      {"function-table", {300, 3000}, functionTable},
      {"pointer-steps", {300, 3000}, pointerSteps},
      {"fields", {10, 30, 100, 300, 1000}, fields},
      {"nesting", {3, 6, 12, 24, 48}, nesting},
      {"pointer-levels", {2, 4, 8, 16, 32}, pointerLevels},
      {"array-length", {4, 100, 10000, 1000000}, arrayLength},
      {"families", {70, 700}, families, "workload.cpp"},
      {"hierarchy", {8, 30, 80, 300}, hierarchy, "workload.cpp", {"pool=64"}},
      {"kernel-chain", {200, 2000}, helperChain, "workload.cpp", {}, "kernel"},
      {"kernel-tree", {30, 300}, helperTree, "workload.cpp", {}, "kernel"},
      {"kernel-buffer", {6554, 65536}, staticBuffer, "workload.cpp", {}, "kernel"},
      {"kernel-bit-fields", {100, 1000}, bitFields, "workload.cpp", {}, "kernel"},
      {"kernel-ports", {100, 1000}, ports, "workload.cpp", {}, "kernel"},
  };
  return All;
}

} // namespace rmstruct
