//===- LargeValues.h - Keep large aggregate values in memory --------------===//
//
// The same bytes arrive, and no array is taken apart element by element.
//
//   %v = load %Big, ptr %from           memcpy(%to, %from, sizeof(%Big))
//   store %Big %v, ptr %to
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_PREPARE_LARGEVALUES_H
#define RMSTRUCT_PREPARE_LARGEVALUES_H

#include "llvm/Support/Error.h"

namespace llvm {
class Function;
} // namespace llvm

namespace rmstruct {

/// Turns loads and stores of whole large aggregates into block copies, so that their arrays are not
/// unrolled. Fails if a struct value remains that is too large to take apart.
llvm::Error keepLargeValuesInMemory(llvm::Function &F);

} // namespace rmstruct

#endif // RMSTRUCT_PREPARE_LARGEVALUES_H
