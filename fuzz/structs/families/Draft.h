//===- Draft.h - The text of one family's program, while it is written ----===//
//
// Every function of a program has a `u32 k` whose value no optimiser knows.
// Expressions have no side effects, and their arithmetic is in `u64`.
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_FUZZ_STRUCTS_FAMILIES_DRAFT_H
#define RMSTRUCT_FUZZ_STRUCTS_FAMILIES_DRAFT_H

#include "fuzz/structs/Families.h"
#include "fuzz/structs/families/Records.h"
#include "fuzz/support/Random.h"

#include <deque>
#include <functional>

namespace rmstruct::families {

using Writer = std::function<void()>;

/// A variable in scope that is below its bound.
struct Counter {
  std::string Name;
  unsigned Bound;
};

class Draft : public Random {
public:
  Draft(Language Lang, uint64_t Seed);

  bool isCxx() const { return Result.Lang == Language::Cxx; }
  std::string name(const char *Prefix) { return Prefix + std::to_string(++Names); }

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

  void block(const std::string &Head, const Writer &Body, const char *Close = "}");
  /// \p Body gets the counter's name.
  void loop(unsigned Turns, const std::function<void(const std::string &)> &Body);
  /// Defines a function or a class at file scope, ahead of the open function.
  void define(const std::string &Head, const Writer &Body, const char *Close = "}");
  /// The same for a function that only this file calls, inlined or not.
  void helper(const std::string &Head, const Writer &Body);
  /// All further text goes to the bench.
  void startBench() { InBench = true; }

  void require(const std::string &Parameters) { Result.Parameters = Parameters; }

  FamilyProgram finish(std::string_view Family);

  Style Types;
  std::deque<Type> KnownTypes;
  std::vector<Counter> Counters;
  /// What the open entry function prints at its end, and the statements that then release it.
  Scope Printed;
  std::vector<std::string> Releases;

private:
  std::string &file() { return InBench ? Result.Bench : Result.Source; }

  FamilyProgram Result;
  std::string Shared, Function;
  unsigned Names = 0, Indent = 0;
  bool InBench = false;
};

} // namespace rmstruct::families

#endif // RMSTRUCT_FUZZ_STRUCTS_FAMILIES_DRAFT_H
