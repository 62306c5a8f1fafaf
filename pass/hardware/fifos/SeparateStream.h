//===- SeparateStream.h - Whether a stream can become FIFOs ---------------===//

#ifndef RMSTRUCT_HARDWARE_FIFOS_SEPARATESTREAM_H
#define RMSTRUCT_HARDWARE_FIFOS_SEPARATESTREAM_H

#include "hardware/Kernel.h"
#include "hardware/fifos/StreamCalls.h"

namespace rmstruct {

using StreamOperations = llvm::SmallVector<std::pair<llvm::CallInst *, PendingOp>, 8>;

/// One stream, or one array of streams, on which the kernel does nothing but `Ops`.
struct SeparateStream {
  Memory &Object;
  const HeldStream &Held;
  const StreamClass &Class;
  const StreamOperations &Ops;
  /// Those of `Held`, after the extent of its port if that is an array.
  llvm::SmallVector<uint64_t, 2> Dimensions;
  /// What does each operation on the real object.
  std::map<StreamOp, llvm::Function *> Real = {};
  /// What the constructor is given, if anything.
  llvm::SmallSetVector<llvm::Value *, 2> Names = {};
  /// The stores to the object that opening it makes needless.
  llvm::SmallSetVector<llvm::Instruction *, 2> Needless = {};

  bool isRealGlobal() const {
    return Object.Is == Memory::Role::Own && llvm::isa<llvm::GlobalVariable>(Object.Storage);
  }
};

/// The stream, or the array of streams, that is all of \p Own; or null.
const HeldStream *streamThatIs(const Memory &Own, StreamCalls &Streams, const llvm::DataLayout &DL);

/// None if the kernel does more with \p Object than \p Ops, or if those may leave it.
std::optional<SeparateStream> asSeparateStream(Kernel &K, Memory &Object, const HeldStream &Held,
                                               const StreamClass &Class,
                                               const StreamOperations &Ops);

} // namespace rmstruct

#endif // RMSTRUCT_HARDWARE_FIFOS_SEPARATESTREAM_H
