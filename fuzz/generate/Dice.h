//===- Dice.h - Choices that a program's name fixes -----------------------===//

#ifndef RMSTRUCT_FUZZ_GENERATE_DICE_H
#define RMSTRUCT_FUZZ_GENERATE_DICE_H

#include "fuzz/generate/Programs.h"

#include "llvm/Support/xxhash.h"

#include <random>

namespace rmstruct {

/// The standard fixes this engine's output, but not that of its distributions.
class Dice {
public:
  Dice(const ProgramId &Program, llvm::StringRef Purpose)
      : Engine(llvm::xxh3_64bits(Program.name() + Purpose.str())) {}

  uint64_t between(uint64_t Low, uint64_t High) { return Low + (Engine() % (High - Low + 1)); }
  bool chance(unsigned Percent) { return between(1, 100) <= Percent; }
  template <typename Range> auto pick(const Range &Items) {
    return Items[between(0, Items.size() - 1)];
  }

private:
  std::mt19937_64 Engine;
};

} // namespace rmstruct

#endif // RMSTRUCT_FUZZ_GENERATE_DICE_H
