//===- Site.h - A point in a function, and the values usable there --------===//

#ifndef RMSTRUCT_FUZZ_FUZZER_MUTATE_SITE_H
#define RMSTRUCT_FUZZ_FUZZER_MUTATE_SITE_H

#include "fuzz/fuzzer/mutate/RandomTypes.h"

#include "llvm/IR/IRBuilder.h"

namespace rmstruct {

/// A random operand that may be replaced by any other pointer of its type, or null.
llvm::Use *anyPointerUse(llvm::Module &M, Random &Choose);

/// Builds before one instruction.
class Site : public llvm::IRBuilder<> {
public:
  Site(llvm::Instruction &Before, Random &Choose);

  /// Somewhere in \p M, which gains a function if it has none.
  static Site any(llvm::Module &M, Random &Choose);

  /// An argument, global variable or instruction that is usable here, or null.
  llvm::Value *anyExisting(llvm::function_ref<bool(llvm::Type *)> Accepts);

  // These may add instructions, and promise nothing about what the values are.
  llvm::Value *anyPointer();
  llvm::Value *anyPointerInto(llvm::Value *Base);
  llvm::Value *anyValue(llvm::Type *Ty);
  llvm::Value *anyIndex();

  /// Does something with \p V, so that it matters to the pass.
  void use(llvm::Value *V);
  /// Loads or stores through \p Pointer.
  void access(llvm::Value *Pointer);

  /// A new slot in the entry block.
  llvm::AllocaInst *addSlot(llvm::Type *Ty);

  RandomTypes Types;

private:
  Random &Choose;
  std::vector<llvm::Value *> Usable;
};

} // namespace rmstruct

#endif // RMSTRUCT_FUZZ_FUZZER_MUTATE_SITE_H
