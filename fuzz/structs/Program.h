//===- Program.h - A program being written: text, scopes and functions ----===//
//
// Every function has a `u32 k` below 2^20, whose value no optimiser knows. Types, globals and
// functions are made when a statement needs them, and go into the text ahead of the open function.
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_FUZZ_STRUCTS_PROGRAM_H
#define RMSTRUCT_FUZZ_STRUCTS_PROGRAM_H

#include "fuzz/structs/Generator.h"
#include "fuzz/structs/Policy.h"
#include "fuzz/structs/Text.h"
#include "fuzz/structs/Types.h"

#include <set>

namespace rmstruct::structs {

using Writer = std::function<void()>;

/// A line that ends shared text which passes for a vendor's header. A program has at most one.
inline constexpr std::string_view OwnLinesResume = "#line own";

/// A lifetime is the depth of the block with which an object ends. A pointer is only ever given
/// the address of something whose lifetime is no greater than its own, so none dangles.
enum Lifetimes : uint8_t {
  /// Globals, and the outermost block of `main`.
  WholeRun = 0,
  /// What pointer parameters point to.
  Caller = 1,
};

/// What may be done to a place.
struct Rights {
  bool Writable = true;
  /// False for an output. It has a value all the same, so this is only a bias.
  bool Readable = true;
  /// False for bit-fields, in other address spaces, and inside unions, vectors, and packed or
  /// volatile objects, where a plain pointer would be misaligned or break the aliasing rules.
  bool Addressable = true;
  bool Volatile = false;
  /// It may partly overlap another place of its type.
  bool InOverlay = false;
  unsigned Lifetime = WholeRun;
};

/// An lvalue.
struct Place : Rights {
  const Type *Ty = nullptr;
  std::string Text;
  /// What must hold before it is touched: pointers are not null, tags match. Empty if nothing.
  std::string Guard;
  /// The variable that holds it; empty if it is reached through a pointer.
  std::string Root;
  /// `p` if the text is `(*p)`.
  std::string Pointer;

  std::string spelling() const { return Text; }
  std::string address() const { return Pointer.empty() ? "&" + Text : Pointer; }
  /// Declares a pointer to it; without a name, that is the pointer's type.
  std::string pointer(const std::string &Name = "") const {
    return declaration(*Ty, "*" + Name, Writable ? "" : "const ");
  }
};

/// A place in scope, which has no guard. With a length it is a span: `Text` then points to that
/// many objects of type `Ty`, at least one. Neither expression reads memory that a statement
/// changes.
struct Variable : Place {
  Variable() = default;
  Variable(Place At) : Place(std::move(At)) {}

  std::string Length;
  /// The length, if it is a constant.
  unsigned Count = 0;
  /// A span's one-past-the-end pointer, if it has one.
  std::string End;
  std::string Subscript = "$0[$1]";
  /// Its address is a constant.
  bool IsStatic = false;
  /// `Pointer` may be pointed elsewhere.
  bool IsMovable = false;
  /// It ends with its block, which therefore lets its value show.
  bool IsOwned = false;
  /// A global that the bench sees too.
  bool IsShared = false;
};

/// An integer that no statement in its scope changes.
struct Counter {
  std::string Name = {};
  /// It takes the `Values` values from `Low` up; nothing is known if that is 0.
  int Low = 0;
  unsigned Values = 0;
};

/// One call, while its arguments are made.
struct Call {
  std::string Guard;
  /// The objects that are passed by address so far.
  std::vector<Place> Objects;
  /// Statements around each repetition of the call, and after the last.
  std::vector<Writer> Before, After, Finally;
  /// If the callee may throw, this is the head of the handler.
  std::string Handler;
};

/// All that one kind of parameter means to both sides. Any part may be missing.
struct Parameter {
  std::string Declaration = {};
  /// Brings it into the callee's scope.
  Writer Enter = {};
  /// Statements of the callee that use it. No return comes before them.
  Writer Work = {};
  /// May first declare the object to pass.
  std::function<std::string(Call &)> Argument = {};
};

/// How the objects that callers pass lie to the parameters and their stated extents.
enum class Calling : uint8_t {
  /// Any objects in scope, which may overlap.
  Anyhow,
  /// A new object for each parameter, which nothing else reaches.
  Exact,
  /// The same, but they may be reached in other ways as well.
  Aliased,
  Shorter,
  Longer,
  /// A pointer is to the second element, and the callee uses the first too.
  Shifted,
};

/// One or more definitions with one signature, which starts with `u32 k`.
struct Function {
  enum Results : uint8_t { Value, Reference, HeapBlock };

  std::vector<std::string> Names = {};
  std::vector<Parameter> Parameters = {};
  const Type *Result = nullptr;
  Results Returns = Value;
  /// The type of a pointer to it, if objects may hold one.
  const Type *Callback = nullptr;
  /// For a `HeapBlock`: the name of its pointer on both sides, and the statement that frees it.
  std::string Block = {}, Release = {};
  Calling Calls = Calling::Anyhow;
  bool IsKernel = false;
  /// `k` is the depth to go.
  bool IsRecursive = false;
  bool IsPure = false;
  /// The bench sees it.
  bool IsShared = false;
  /// Any statement may call it. None is before its definition has ended, so every run ends.
  bool IsCallable = false;
  /// Roughly the most lines that a call runs.
  uint64_t Cost = 0;
};

/// How control may leave a block before its end.
struct Exits {
  /// Each makes a statement, if it is set.
  std::function<std::string()> Return, Raise;
};

/// The function being written.
struct Frame {
  struct Block {
    size_t Variables;
    /// Statements that end the block.
    std::vector<std::string> Releases = {};
  };

  std::string Text;
  std::vector<Variable> Variables;
  std::vector<Counter> Counters = {{"k"}};
  std::vector<Block> Blocks;
  Exits May;
  /// Its outermost block runs once, and no pointer is followed after it.
  bool IsEntry = false;
  /// It sees no global and calls nothing.
  bool IsPure = false;
};

class Program : public Choices {
public:
  using Choices::Choices;

  std::string name(const char *Prefix) { return fill("$0$1", {Prefix, ++NamesMade}); }
  /// True the first time that it is asked about \p Key.
  bool isFirst(const std::string &Key) { return Seen.insert(Key).second; }

  /// Adds a line to the open function.
  void line(std::string_view Pattern, Fillers Values = {});
  /// These choose a pattern after \p Values have made their choices, which fixes the order.
  std::string anyText(std::initializer_list<const char *> Patterns, Fillers Values) {
    return fill(pick(Patterns), Values);
  }
  void anyLine(std::initializer_list<const char *> Patterns, Fillers Values = {}) {
    line(pick(Patterns), Values);
  }
  /// Adds a line at file scope, ahead of the open function.
  void global(std::string_view Pattern, Fillers Values = {});
  /// Adds a declaration that both the source and the bench see.
  void share(std::string_view Pattern, Fillers Values = {});

  /// A header of the C++ library. One takes longer to compile than all the rest.
  void include(const char *Header);

  /// A block that runs up to \p Trips times. The head may be empty.
  void block(const std::string &Head, const Writer &Body, unsigned Trips = 1);
  /// \p Body gets the counter's name.
  void loop(unsigned Turns, const std::function<void(const std::string &)> &Body);
  /// The text of a function, a method or a lambda, which sees no local of the open function.
  std::string function(const std::string &Head, const Writer &Body, unsigned Trips = 1);
  /// Puts that at file scope.
  void define(const std::string &Head, const Writer &Body, unsigned Trips = 1) {
    global(function(Head, Body, Trips));
  }
  /// The same for a function that only this file calls, inlined or not.
  void helper(const std::string &Head, const Writer &Body, unsigned Trips = 1) {
    define(pick({"static ", "static NOINLINE ", "static NOINLINE "}) + Head, Body, Trips);
  }

  const Variable &add(Variable Var) { return Open.Variables.emplace_back(std::move(Var)); }
  /// From here on, the innermost block runs to its end.
  void hold() { Open.May = {}; }
  /// Holds the innermost block, and ends it with \p Statement.
  void releaseAtEnd(const std::string &Statement);
  /// The lifetime of what is declared here.
  unsigned lifetime() const { return Open.Blocks.size() + (Open.IsEntry ? -1 : Caller); }

  GeneratedProgram finish();

  TypeTable Types;
  std::deque<Function> Functions;
  std::vector<Variable> Globals;
  Frame Open;

  /// How many more statements may have statements inside them.
  int NestingLeft = 0;
  /// How often the next line may run, and how many lines have so far.
  uint64_t Repeats = 1, Cost = 0;
  /// Values show by changing other places, as in hardware, and not in the checksum.
  bool IsQuiet = false;
  /// How `new` is spelled.
  std::string New = "new";
  /// The FIFO template, once there is one, and the names of some of its members.
  std::string Stream, Pop, Push, TryPop, IsEmpty;

  /// The parts of the text, in their order.
  std::string Headers, Typedefs, CallbackTypedefs, Shared, Source, Bench;
  bool InBench = false;
  std::string Parameters;
  bool IsDesign = false;

private:
  unsigned NamesMade = 0;
  std::set<std::string> Seen;
};

/// Places that end with the innermost block, as far as statements know.
Variable named(const Program &P, const std::string &Name, const Type &Ty, bool Writable = true);
Variable pointee(const Program &P, const std::string &Pointer, const Type &Ty,
                 bool Writable = true);
Variable span(const Program &P, const std::string &Begin, const Type &Element,
              const std::string &Length);
Variable span(const Program &P, const std::string &Begin, const Type &Element, unsigned Count);

} // namespace rmstruct::structs

#endif // RMSTRUCT_FUZZ_STRUCTS_PROGRAM_H
