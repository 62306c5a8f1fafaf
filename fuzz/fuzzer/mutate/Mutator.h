//===- Mutator.h - From one module's bitcode to a valid mutant's ----------===//

#ifndef RMSTRUCT_FUZZ_FUZZER_MUTATE_MUTATOR_H
#define RMSTRUCT_FUZZ_FUZZER_MUTATE_MUTATOR_H

#include "fuzz/fuzzer/mutate/Mutation.h"

#include <map>
#include <optional>
#include <string>

namespace rmstruct {

enum class Family : uint8_t {
  /// The mutant may do anything, and carries `NeverRunMarker`, as do all its descendants.
  Free,
  /// The mutant behaves as its parent does.
  Preserving,
  All,
};

class Mutator {
public:
  struct Count {
    uint64_t Made = 0, Valid = 0;
  };

  explicit Mutator(Family Allowed) : Allowed(Allowed) {}

  /// Input that is no valid module counts as an empty one. Returns nothing if several tries give
  /// no valid mutant of at most \p MaxBytes.
  std::optional<std::string> mutate(llvm::StringRef IR, uint64_t Seed, size_t MaxBytes);

  /// By the name of the mutation, with the mutants that were dropped.
  const std::map<llvm::StringRef, Count> &counts() const { return Counts; }
  Count total() const;

private:
  struct Parsed {
    llvm::LLVMContext Context;
    std::unique_ptr<llvm::Module> M;
    std::string Bitcode;
  };

  std::optional<std::string> tryOnce(llvm::StringRef IR, Random &Choose);

  Family Allowed;
  /// Some recent inputs that can be run. Free mutants soon crowd these out of libFuzzer's choice,
  /// so now and then one of them is mutated in place of the input.
  std::map<uint64_t, std::string> Runnable;
  /// The last mutant. libFuzzer mostly asks to mutate that further, which then needs no parsing.
  std::unique_ptr<Parsed> Last;
  std::map<llvm::StringRef, Count> Counts;
};

} // namespace rmstruct

#endif // RMSTRUCT_FUZZ_FUZZER_MUTATE_MUTATOR_H
