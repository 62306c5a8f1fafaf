//===- Generator.h - Random C and C++ programs about structs --------------===//
//
// One model writes all programs. A policy biases it towards some features, and leaves the others
// to chance.
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_FUZZ_STRUCTS_GENERATOR_H
#define RMSTRUCT_FUZZ_STRUCTS_GENERATOR_H

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace rmstruct {

/// It takes no input, prints its state, exits with 0 and has no undefined behaviour.
struct GeneratedProgram {
  std::string Policy;
  bool IsCxx = false;
  /// What the pass is to flatten. It defines `main` unless there is a bench.
  std::string Source;
  /// The `main` of a kernel or a library, in the same language. It compiles alone, and
  /// `Source + Bench` is one translation unit too.
  std::string Bench;
  /// What the pass needs, as between the brackets of `rm-struct<...>`: `whole-program`, nothing
  /// for a library, or a kernel's `top` and `port`s.
  std::string Parameters;
  /// It is a kernel whose source says more than its IR, such as extents and pragmas.
  bool IsDesign = false;
};

std::vector<std::string_view> policyNames();

/// The policies take turns by their weights, so that even a short run meets them all.
std::string_view policyInTurn(uint64_t Seed);

/// \p Name is one of policyNames(). The result depends on the arguments alone.
GeneratedProgram generateWithPolicy(std::string_view Name, uint64_t Seed);

} // namespace rmstruct

#endif // RMSTRUCT_FUZZ_STRUCTS_GENERATOR_H
