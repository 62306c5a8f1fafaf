//===- Mutation.h - One way to change a module ----------------------------===//

#ifndef RMSTRUCT_FUZZ_FUZZER_MUTATE_MUTATION_H
#define RMSTRUCT_FUZZ_FUZZER_MUTATE_MUTATION_H

#include "fuzz/support/Random.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

namespace rmstruct {

struct Mutation {
  llvm::StringLiteral Name;
  unsigned Weight;
  /// Returns false, having changed nothing, if the module offers no place for it.
  bool (*Apply)(llvm::Module &, Random &);
};

// The free family, which may change what a program does.
llvm::ArrayRef<Mutation> stockMutations();
llvm::ArrayRef<Mutation> typeMutations();
llvm::ArrayRef<Mutation> useMutations();
llvm::ArrayRef<Mutation> modeMutations();

// The family that keeps behaviour.
llvm::ArrayRef<Mutation> preservingMutations();
llvm::ArrayRef<Mutation> optionMutations();

/// A random instruction that is a \p Kind and that \p Accepts, or null.
template <typename Kind = llvm::Instruction>
Kind *anyInstruction(llvm::Module &M, Random &Choose, auto Accepts) {
  std::vector<Kind *> Found;
  for (llvm::Function &F : M)
    for (llvm::Instruction &I : instructions(F))
      if (auto *Candidate = llvm::dyn_cast<Kind>(&I); Candidate && Accepts(*Candidate))
        Found.push_back(Candidate);
  return Found.empty() ? nullptr : Choose.pick(Found);
}

} // namespace rmstruct

#endif // RMSTRUCT_FUZZ_FUZZER_MUTATE_MUTATION_H
