//===- FifoLayout.h - Which FIFO carries which part of an element ---------===//
//
// A *lane* is what carries one field, or the one word of an aggregate. A lane is an
// array of FIFOs if its field is a short array.
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_HARDWARE_FIFOS_FIFOLAYOUT_H
#define RMSTRUCT_HARDWARE_FIFOS_FIFOLAYOUT_H

#include "hardware/fifos/SeparateStream.h"
#include "hardware/widths/Aggregation.h"

namespace rmstruct {

/// The names of the operations that a FIFO has, in the order of `StreamOp`.
inline constexpr std::array<llvm::StringLiteral, 8> FifoOpNames = {
    "read", "write", "empty", "full", "size", "holds", "open", "close"};

/// The function by which a kernel does \p Does on a FIFO of \p Carried.
llvm::Function *fifoFunction(llvm::Module &M, StreamOp Does, llvm::Type *Carried);
/// Says that \p F touches no memory that the kernel can write.
void setFifoEffects(llvm::Function &F);

struct FifoLayout {
  llvm::ArrayRef<StreamField> Fields;
  /// For an aggregate, its type and where it has the fields.
  llvm::Type *Word = nullptr;
  AggregateLayout Aggregate = {};

  size_t lanes() const { return Word ? 1 : Fields.size(); }
  llvm::Type *carriedBy(size_t Lane) const { return Word ? Word : Fields[Lane].Carried; }
  /// How many values of an element pass through one FIFO of \p Lane.
  uint64_t beatsOf(size_t Lane) const {
    return !Word && Fields[Lane].isSerialised() ? Fields[Lane].beats() : 1;
  }
  /// The dimensions in which each stream has FIFOs for \p Lane.
  llvm::ArrayRef<uint64_t> spreadOf(size_t Lane) const {
    return Word || Fields[Lane].isSerialised() ? llvm::ArrayRef<uint64_t>()
                                               : Fields[Lane].Dimensions;
  }
  uint64_t fifosPerStream(size_t Lane) const {
    return spreadOf(Lane).empty() ? 1 : Fields[Lane].beats();
  }
  /// The lowest bit in `Word` of the scalar number \p Beat of \p Field.
  llvm::Value *positionOf(llvm::IRBuilderBase &Builder, unsigned Field, llvm::Value *Beat) const;
};

/// Fails if an option asks for an aggregate that cannot be made.
llvm::Expected<FifoLayout> layOutFifos(Kernel &K, const SeparateStream &Stream);

} // namespace rmstruct

#endif // RMSTRUCT_HARDWARE_FIFOS_FIFOLAYOUT_H
