//===- StructCensus.h - Find the struct types in a module -----------------===//

#ifndef RMSTRUCT_VERIFY_STRUCTCENSUS_H
#define RMSTRUCT_VERIFY_STRUCTCENSUS_H

#include <string>
#include <vector>

namespace llvm {
class Function;
class Module;
} // namespace llvm

namespace rmstruct {

struct StructCensus {
  /// One line for each global, function or instruction that holds a struct type and may not.
  std::vector<std::string> Left;
  /// The places that hold a tuple which LLVM or a foreign ABI dictates.
  unsigned Exempt = 0;
};

/// Another module may call \p F, or be it, so its result stays in the registers that it is in.
bool keepsAbi(const llvm::Function &F);

/// Judges \p M from its IR alone, so it serves for any module, whoever flattened it.
StructCensus takeCensus(const llvm::Module &M);

/// Whether the census would list anything. It stops at the first.
bool hasStructs(const llvm::Module &M);

} // namespace rmstruct

#endif // RMSTRUCT_VERIFY_STRUCTCENSUS_H
