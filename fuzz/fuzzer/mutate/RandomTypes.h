//===- RandomTypes.h - Random IR types and constants ----------------------===//

#ifndef RMSTRUCT_FUZZ_FUZZER_MUTATE_RANDOMTYPES_H
#define RMSTRUCT_FUZZ_FUZZER_MUTATE_RANDOMTYPES_H

#include "fuzz/support/Random.h"

#include "llvm/IR/Module.h"

namespace rmstruct {

/// Every type made here is sized.
class RandomTypes {
public:
  RandomTypes(llvm::Module &M, Random &Choose);

  llvm::Type *anyScalar();
  /// Mostly a struct that the module already has.
  llvm::StructType *anyStruct(unsigned Depth = 0);
  llvm::Type *anyType(unsigned Depth = 0);
  /// A struct or an array of structs.
  llvm::Type *anyVariableType();
  llvm::StructType *structOf(llvm::ArrayRef<llvm::Type *> Fields, bool Packed);

  llvm::Constant *anyConstant(llvm::Type *Ty);

  const std::vector<llvm::StructType *> &knownStructs() const { return Known; }

private:
  llvm::Constant *anyAddress();

  llvm::Module &M;
  Random &Choose;
  std::vector<llvm::StructType *> Known;
};

} // namespace rmstruct

#endif // RMSTRUCT_FUZZ_FUZZER_MUTATE_RANDOMTYPES_H
