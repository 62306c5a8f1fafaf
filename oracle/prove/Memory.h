//===- Memory.h - Values and bytes that may be poison or undefined --------===//

#ifndef RMSTRUCT_ORACLE_PROVE_MEMORY_H
#define RMSTRUCT_ORACLE_PROVE_MEMORY_H

#include "oracle/prove/Term.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/Support/Alignment.h"

#include <array>
#include <functional>
#include <string>

namespace llvm {
class GlobalValue;
} // namespace llvm

namespace rmstruct::prove {

inline constexpr unsigned ObjectBits = 32;

struct Scalar {
  /// For a pointer into an object, its offset there.
  Term Bits;
  /// A mask of the bits that are `undef`.
  Term Undef;
  Term Poison;
  /// A choice of the numbers of objects, with 0 for none. Bytes of a pointer that are loaded as an
  /// integer keep it.
  Term Object;

  static Scalar of(Term Bits) { return {Bits, zero(Bits.width()), zero(1), zero(ObjectBits)}; }
  static Scalar null(unsigned Width) { return of(zero(Width)); }
  static Scalar undef(unsigned Width) {
    return {zero(Width), ones(Width), zero(1), zero(ObjectBits)};
  }
  static Scalar poison(unsigned Width) { return null(Width).poisonedIf(ones(1)); }

  unsigned width() const { return Bits.width(); }
  Scalar poisonedIf(Term Condition) const { return {Bits, Undef, Poison | Condition, Object}; }
  Scalar slice(unsigned Low, unsigned Width) const {
    return {extract(Bits, Low, Width), extract(Undef, Low, Width), Poison, Object};
  }
  bool operator==(const Scalar &) const = default;
};

Scalar select(Term Condition, const Scalar &Then, const Scalar &Else);
/// Has the object of the first part.
Scalar joinScalars(llvm::ArrayRef<Scalar> LowestFirst);

/// It names the value that was stored, so that a load of that value need not join it again.
struct Byte {
  Scalar Of = {};
  unsigned Index = 0;

  Scalar value() const { return Of.slice(8 * Index, 8); }
  explicit operator bool() const { return static_cast<bool>(Of.Bits); }
  bool operator==(const Byte &) const = default;
};

Byte select(Term Condition, const Byte &Then, const Byte &Else);

struct Block {
  enum Kind : uint8_t { Slot, Heap, Global, Port };

  Kind Where;
  std::string Name;
  uint64_t Size;
  llvm::Align Alignment;
  /// The same for the blocks that stand for each other on the two sides.
  unsigned Identity = 0;
  llvm::GlobalValue *Symbol = nullptr;
  /// Without this, a global has its initialiser, and other memory is undefined.
  std::function<Byte(uint64_t Offset)> Initial = nullptr;
  /// For each byte of an element, the bits that belong to no field.
  std::vector<uint8_t> Padding = {};
  /// If not 0, nothing states the size, which grows in such steps to what the original reaches.
  uint64_t Growth = 0;
  bool IsConstant = false;
  /// Its function has returned.
  bool IsGone = false;
  /// The number of the object that is the block as it is.
  unsigned Object = 0;
};

/// What one path has written. Copies share their pages until they write them.
class Memory {
public:
  /// No byte if it has its initial value.
  Byte at(unsigned Block, uint64_t Offset) const;
  void set(unsigned Block, uint64_t Offset, const Byte &Value);
  /// Gives the block its initial value again.
  void forget(unsigned Block, uint64_t Size);
  /// Takes the bytes of \p Other where \p Condition holds.
  void mergeFrom(Term Condition, const Memory &Other,
                 llvm::function_ref<Byte(unsigned Block, uint64_t Offset)> Initial);

  /// When each block is outside its lifetime.
  llvm::DenseMap<unsigned, Term> Dead;

private:
  static constexpr unsigned PageSize = 16;
  using Page = std::array<Byte, PageSize>;

  llvm::DenseMap<std::pair<unsigned, unsigned>, std::shared_ptr<Page>> Pages;
};

} // namespace rmstruct::prove

#endif // RMSTRUCT_ORACLE_PROVE_MEMORY_H
