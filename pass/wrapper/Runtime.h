//===- Runtime.h - The functions that a kernel's simulation calls ---------===//

#ifndef RMSTRUCT_WRAPPER_RUNTIME_H
#define RMSTRUCT_WRAPPER_RUNTIME_H

#include "llvm/IR/Module.h"

namespace rmstruct {

/// For each call, the wrapper fills a table. A row is a first byte, an end, a name for messages,
/// and a `Usage`. The rows come in the order of these counts, after a header, which names all
/// other memory.
struct TableRows {
  /// The caller's memory behind each port, and the uses of it that conflict with the kernel's.
  unsigned Ports = 0;
  /// The copies that the kernel gets, with a gap between any two.
  unsigned Copies = 0;
};

inline constexpr unsigned CellsInRow = 4;

/// Defines, as internal functions, those that `emitRuntimeCall` has declared for \p Wrapper.
void linkRuntime(llvm::Function &Wrapper, TableRows Rows);

} // namespace rmstruct

#endif // RMSTRUCT_WRAPPER_RUNTIME_H
