//===- Emit.h - Write a kernel as source that HLS tools accept ------------===//
//
//   PlainForm   leaves only operations that C has
//   PlainFlow   and only the shapes of branches and loops that source has
//   Idioms      writes the vendors' arithmetic as a person would
//   Unit        finds the arrays and their types
//   Locals      decides which values are variables
//   Expressions writes the others
//   Branching   makes statements of each block, which Structure nests
//   Directives  writes the pragmas
//   Adapter     lets the wrapper call the result
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_EMIT_EMIT_H
#define RMSTRUCT_EMIT_EMIT_H

#include "RmStruct/RmStruct.h"
#include "plan/KernelInterface.h"

#include "llvm/IR/Module.h"

namespace rmstruct {

/// Emitted files begin so, and may be written over.
inline constexpr llvm::StringLiteral EmittedMark = "// Written by rm-struct";

/// \p M is the output of `kernel-only`. It gets the source as metadata, and is otherwise
/// unchanged. If there are obstacles, it gets none.
std::vector<Obstacle> emitSource(llvm::Module &M, const KernelInterface &Kernel,
                                 const Options &Opts);

/// What `emitSource` has left in a module.
struct EmittedSource {
  std::string Kernel;
  /// In the same dialect. It calls the kernel, and converts its ports.
  std::string Adapter;
  /// The symbol of `F.flat`, its type, and how the symbols of the adapter begin.
  std::string Symbol, Signature, Prefix;
  /// The FIFOs that are no ports: each one's symbol in the IR, and in the source.
  std::vector<std::pair<std::string, std::string>> Fifos = {};

  static std::optional<EmittedSource> of(const llvm::Module &M);
  void addTo(llvm::Module &M) const;
};

/// \p Full is the output without `kernel-only`. Its `F.flat` becomes a call of the adapter.
llvm::Error callEmittedSource(llvm::Module &Full, const EmittedSource &Source);

} // namespace rmstruct

#endif // RMSTRUCT_EMIT_EMIT_H
