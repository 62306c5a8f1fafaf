//===- Adapter.h - Let the wrapper call emitted source --------------------===//
//
// Only a compiler knows how source passes a `_BitInt` or an `ap_int`. So the wrapper
// and an adapter in source meet at functions that take nothing but addresses:
//
//   wrapper -> F.flat -> F_call(ports..., result) -> F_flat
//                        F_simulate_read_i12(fifo, given, result) <- a stream of F_flat
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_EMIT_ADAPTER_H
#define RMSTRUCT_EMIT_ADAPTER_H

#include "emit/Unit.h"

namespace rmstruct {

/// In C, a FIFO is what it is in the IR.
inline constexpr llvm::StringLiteral FifoHandleType = "typedef const void *const fifo_t[2];\n";

/// Of the function \p Name, by which C does \p Operation on a FIFO of \p Element.
std::string fifoSignature(Dialect &Spelling, llvm::StringRef Name, llvm::StringRef Operation,
                          CType Element);

/// The kernel of \p File has been written.
std::string writeAdapter(Unit &File);

} // namespace rmstruct

#endif // RMSTRUCT_EMIT_ADAPTER_H
