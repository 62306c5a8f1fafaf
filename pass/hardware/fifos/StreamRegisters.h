//===- StreamRegisters.h - An element of a stream that is passed by value -===//
//
//   struct Sample { Empty tag; double value; };     x86-64:  double, at byte 8
//   struct Pair { char c; float f; } (packed)       RISC-V:  i8 at 0, float at 1
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_HARDWARE_FIFOS_STREAMREGISTERS_H
#define RMSTRUCT_HARDWARE_FIFOS_STREAMREGISTERS_H

#include "hardware/fifos/StreamFields.h"

namespace rmstruct {

/// Which bytes of an element the parameters or the result of a member carry.
class StreamRegisters {
public:
  /// No register is taken to reach further into an element, or further past its end.
  static constexpr uint64_t MaxBytes = 64;

  /// Nothing unless the target's rule puts each of \p Fields into a value of one of the \p Types.
  static std::optional<StreamRegisters> find(const llvm::Module &M,
                                             llvm::ArrayRef<StreamField> Fields, uint64_t Size,
                                             llvm::ArrayRef<llvm::Type *> Types);

  /// One value for each of the types.
  llvm::SmallVector<llvm::Value *, 2> load(llvm::IRBuilderBase &Builder, llvm::Value *Bytes) const;
  void store(llvm::IRBuilderBase &Builder, llvm::ArrayRef<llvm::Value *> Values,
             llvm::Value *Bytes) const;

private:
  llvm::SmallVector<llvm::Type *, 2> Types;
  /// For each scalar in the types, in order.
  llvm::SmallVector<uint64_t, 4> Offsets;
  /// Set instead if the one value is the one field, which may be extended in memory.
  const StreamField *Only = nullptr;
};

} // namespace rmstruct

#endif // RMSTRUCT_HARDWARE_FIFOS_STREAMREGISTERS_H
