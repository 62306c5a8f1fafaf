//===- Program.h - A program being written: text, scopes and callees ------===//

#ifndef RMSTRUCT_FUZZ_STRUCTS_PROGRAM_H
#define RMSTRUCT_FUZZ_STRUCTS_PROGRAM_H

#include "Choices.h"
#include "Text.h"
#include "Types.h"

#include <string>
#include <vector>

namespace rmstruct::structs {

/// A lifetime is the depth of the block with which an object ends. A pointer is only ever given
/// the address of something whose lifetime is no greater than its own, so none dangles.
enum Lifetimes : unsigned {
  WholeRun = 0, ///< Globals, and the outermost block of `main`.
  Caller = 1,   ///< What pointer parameters point to.
};

/// A name in scope that leads to objects of type `Ty`.
struct Variable {
  enum Kinds {
    Object,
    Reference, ///< A pointer that is never null.
    Span,      ///< A pointer to `Length` objects, at least one.
  };

  Kinds Kind = Object;
  std::string Name{};
  const Type *Ty = nullptr;
  std::string Length{};
  std::string End{}; ///< A span's one-past-the-end pointer, if it has one.
  unsigned Lifetime = WholeRun;
  bool Writable = true;
  bool Volatile = false;
  bool Static = false;  ///< Its address is a constant.
  bool Movable = false; ///< A reference that may be pointed elsewhere.
};

/// An integer that no statement in its scope changes.
struct Counter {
  std::string Name{};
  /// It takes the `Values` values from `Low` up; nothing is known if that is 0.
  int Low = 0;
  unsigned Values = 0;
};

struct Parameter {
  enum Kinds {
    Value,
    Reference,
    Span,     ///< A pointer and a count.
    Range,    ///< A begin and an end pointer.
    Index,    ///< A counter whose range the callee's code relies on but does not show.
    Member,   ///< A pointer to `Inner`, from which the callee recovers the whole `Ty`.
    Variadic, ///< A value behind `...`.
  };

  Kinds Kind = Value;
  const Type *Ty = nullptr;
  bool Writable = true;
  const Field *Inner = nullptr;
  Counter Bounds{};
};

/// Functions of one signature. Each also takes a leading `u32 k`.
struct Family {
  std::vector<std::string> Names{};
  std::vector<Parameter> Parameters{};
  const Type *Result = nullptr;
  bool ReturnsReference = false; ///< To a `Result`, instead of its value.
  const Type *Callback = nullptr;
  /// `k` is the depth to go. Otherwise only families defined earlier are called, so every run ends.
  bool Recursive = false;

  bool Defined = false;
  bool Called = false;
  uint64_t Cost = 0; ///< Roughly the most lines that a call runs.
};

class Program {
public:
  explicit Program(uint64_t Seed) : Choose(Seed), Types(Choose) {}

  std::string freshName(const char *Prefix) { return fill("$0$1", {Prefix, NamesMade++}); }

  void line(std::string_view Pattern, Fillers Values = {}) {
    Text.append(2 * Blocks.size(), ' ');
    Text += fill(Pattern, Values) + "\n";
    Cost += Repeats;
  }

  /// Starts a block that runs up to \p Trips times. The header may be empty.
  void open(std::string Header, unsigned Trips = 1) {
    append(Header, " ", "{");
    line("$0", {Header});
    Blocks.push_back({Variables.size(), Counters.size(), Repeats});
    Repeats *= Trips;
  }

  void close(std::string_view Closer = "}") {
    Variables.resize(Blocks.back().Variables);
    Counters.resize(Blocks.back().Counters);
    Repeats = Blocks.back().Repeats;
    Blocks.pop_back();
    line(Closer);
  }

  unsigned nesting() const { return Blocks.size(); }
  /// The lifetime of what is declared here.
  unsigned lifetime() const { return Current ? Caller + nesting() : nesting() - 1; }
  /// The position in `Variables` of the innermost block's first.
  size_t firstOfBlock() const { return Blocks.back().Variables; }

  Choices Choose;
  TypeTable Types;
  std::vector<Family> Families;
  std::vector<Variable> Variables;
  std::vector<Counter> Counters;

  std::string Text;
  /// Small functions that statements need, to be placed before `Text`.
  std::string Helpers;

  // The function being written.
  Family *Current = nullptr; ///< Null in `main`.
  int StatementsLeft = 0;
  unsigned RecursiveCallsLeft = 0;
  unsigned UnfreedBlocks = 0; ///< A `return` here would leak them.
  uint64_t Repeats = 1;       ///< How often the next line may run in one call.
  uint64_t Cost = 0;

private:
  struct Block {
    size_t Variables, Counters;
    uint64_t Repeats;
  };
  std::vector<Block> Blocks;
  unsigned NamesMade = 0;
};

} // namespace rmstruct::structs

#endif // RMSTRUCT_FUZZ_STRUCTS_PROGRAM_H
