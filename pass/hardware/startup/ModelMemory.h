//===- ModelMemory.h - The values and the memory of the interpreter -------===//

#ifndef RMSTRUCT_HARDWARE_STARTUP_MODELMEMORY_H
#define RMSTRUCT_HARDWARE_STARTUP_MODELMEMORY_H

#include "llvm/ADT/MapVector.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/DataLayout.h"

#include <deque>
#include <map>

namespace rmstruct {

/// A variable, a function, a slot or a block of the heap.
struct ModelObject {
  /// Null for a slot or a block.
  llvm::GlobalObject *Symbol = nullptr;
  /// What has never been set is zero. An address shows as its offset.
  std::vector<uint8_t> Bytes = {};
  /// The objects of the addresses that it holds, by their places.
  std::map<uint64_t, ModelObject *> Addresses = {};
  bool IsOpen = false;
  bool IsWritten = false;
};

/// An integer, an offset in `Base`, or else any `Other` constant. An address never becomes a
/// number.
struct ModelValue {
  llvm::APInt Bits;
  ModelObject *Base = nullptr;
  llvm::Constant *Other = nullptr;

  bool isNumber() const { return !Base && !Other; }
};

/// Each member fails, rather than guess, where the program's behaviour is undefined or unknown.
class ModelMemory {
public:
  explicit ModelMemory(const llvm::DataLayout &DL) : DL(DL) {}

  std::optional<ModelValue> allocate(uint64_t Bytes);
  void release(ModelObject &Object);

  std::optional<ModelValue> valueOf(llvm::Constant &C);
  /// Null for the address of a slot or a block.
  llvm::Constant *constantOf(const ModelValue &V, llvm::Type *T) const;

  std::optional<ModelValue> load(const ModelValue &Address, llvm::Type *T);
  bool store(const ModelValue &Address, const ModelValue &V, llvm::Type *T);
  bool copy(const ModelValue &To, const ModelValue &From, uint64_t Size);
  bool fill(const ModelValue &To, uint8_t Byte, uint64_t Size);

  /// Null if the type of \p Variable cannot show its bytes.
  llvm::Constant *contentsOf(ModelObject &Variable);
  auto symbols() { return llvm::make_second_range(Symbols); }

private:
  /// The offset of an access.
  std::optional<uint64_t> open(const ModelValue &Address, uint64_t Size, bool Writes);
  std::optional<ModelValue> read(ModelObject &From, uint64_t At, llvm::Type *T);
  bool write(ModelObject &To, uint64_t At, const ModelValue &V, llvm::Type *T);
  /// The offsets of the elements of an array, a vector or a struct.
  uint64_t offsetIn(llvm::Type *Whole, unsigned Index) const;
  auto addressesIn(ModelObject &Object, uint64_t At, uint64_t Size) const;

  const llvm::DataLayout &DL;
  llvm::MapVector<llvm::GlobalObject *, ModelObject *> Symbols;
  std::deque<ModelObject> Objects;
  std::vector<ModelObject *> Released;
};

} // namespace rmstruct

#endif // RMSTRUCT_HARDWARE_STARTUP_MODELMEMORY_H
