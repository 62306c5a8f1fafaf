//===- FifoSimulation.h - Do what FIFOs do on the real stream -------------===//
//
// A FIFO is a memory of two pointers, which only the `rm_struct.fifo` functions
// look into: the real object, and a table of the functions that simulate the
// operations on it.
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_HARDWARE_FIFOS_FIFOSIMULATION_H
#define RMSTRUCT_HARDWARE_FIFOS_FIFOSIMULATION_H

#include "hardware/fifos/FifoLayout.h"

namespace rmstruct {

class FifoSimulation {
public:
  FifoSimulation(Kernel &K, StreamCalls &Streams, const SeparateStream &Stream,
                 const FifoLayout &Layout);

  /// Adds the FIFOs of \p Lane, which \p Described describes, to the kernel's memories.
  Memory &addLane(size_t Lane, Memory Described);

  /// Has the kernel, at \p At, call \p Simulation.
  void emitHidden(llvm::IRBuilderBase &At, llvm::Function &Simulation,
                  llvm::ArrayRef<llvm::Value *> Arguments);
  /// Tells the simulation the name of the stream that is opened next, unless all have the same.
  void emitName(llvm::IRBuilderBase &At, llvm::Value *Given);
  /// \p Naming, with a FIFO in the place of its object.
  llvm::Function &throughFifo(llvm::Function &Naming);

private:
  llvm::Function *real(StreamOp Does) const { return Stream.Real.at(Does); }
  void checkWidth(const StreamField &Field, llvm::ArrayRef<llvm::Value *> Indices);
  llvm::Value *emitTurn(uint64_t Count);
  llvm::Value *simulateWord(StreamOp Does, llvm::Function &F);
  llvm::Value *simulateField(StreamOp Does, size_t Lane, llvm::Function &F);
  void simulateLifetime(StreamOp Does, llvm::Value *Object);
  llvm::Constant *simulate(StreamOp Does, size_t Lane);
  llvm::Constant *handlesOf(llvm::Type *Whole, llvm::Constant *Table, uint64_t Spread,
                            uint64_t &Number);
  void connectPort(const Memory &Fifo, llvm::Constant *Table);

  Kernel &K;
  StreamCalls &Streams;
  const SeparateStream &Stream;
  const StreamClass &Class;
  const FifoLayout &Layout;
  llvm::IRBuilder<> Builder;
  /// Where the simulation has the name of the stream that is opened next.
  llvm::GlobalVariable *Name = nullptr;
  /// The real streams, unless they are the caller's.
  llvm::GlobalVariable *Objects = nullptr;
};

/// Defines the `rm_struct.fifo` functions, or for `--kernel-only` leaves them and all FIFOs
/// declared.
void finishFifos(Kernel &K, StreamCalls &Streams);

} // namespace rmstruct

#endif // RMSTRUCT_HARDWARE_FIFOS_FIFOSIMULATION_H
