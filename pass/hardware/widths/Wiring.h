//===- Wiring.h - Take numbers apart and put them together ----------------===//

#ifndef RMSTRUCT_HARDWARE_WIDTHS_WIRING_H
#define RMSTRUCT_HARDWARE_WIDTHS_WIRING_H

#include "llvm/IR/IRBuilder.h"

#include <map>

namespace rmstruct {

/// The bits of \p Scalar as an integer.
llvm::Value *bitsOf(llvm::IRBuilderBase &Builder, llvm::Value *Scalar);
/// The bits of the integer \p Whole from \p Low on, as a \p Part.
llvm::Value *extractBits(llvm::IRBuilderBase &Builder, llvm::Value *Whole, llvm::Value *Low,
                         llvm::Type *Part);
llvm::Value *extractBits(llvm::IRBuilderBase &Builder, llvm::Value *Whole, uint64_t Low,
                         llvm::Type *Part);
/// The integer \p Whole with \p Part in the place of its bits from \p Low on.
llvm::Value *insertBits(llvm::IRBuilderBase &Builder, llvm::Value *Whole, llvm::Value *Low,
                        llvm::Value *Part);
llvm::Value *insertBits(llvm::IRBuilderBase &Builder, llvm::Value *Whole, uint64_t Low,
                        llvm::Value *Part);

/// The values that \p V is always one of, if it is a choice, or a parameter or result of a function
/// whose calls are all known.
llvm::SmallVector<llvm::Value *, 2> copiedFrom(llvm::Value *V);

/// Follows each bit of an integer back through shifts, masks and casts.
class BitOrigins {
public:
  explicit BitOrigins(const llvm::DataLayout &DL) : DL(DL) {}

  /// As `extractBits`, but from the value that those bits come from if there is one.
  llvm::Value *extract(llvm::IRBuilderBase &Builder, llvm::Value *Whole, unsigned Low,
                       unsigned Width);
  /// Where an instruction of \p F only takes a field out of what was put together, its users get
  /// the field.
  void shortenWires(llvm::Function &F);
  /// The value that has the bits \p Mask of \p Whole in the same places; null if they are mixed.
  llvm::Value *sourceOf(llvm::Value *Whole, const llvm::APInt &Mask);
  /// Whether \p Whole is sure to be the extension of its lowest \p Width bits.
  bool isExtension(llvm::Value *Whole, unsigned Width, bool IsSigned);

private:
  /// Without `From`, `Index` is the value of the bit.
  struct Bit {
    llvm::Value *From;
    unsigned Index;

    bool operator==(const Bit &) const = default;
  };
  using Range = std::tuple<llvm::Value *, unsigned, unsigned>;

  const std::vector<Bit> &of(llvm::Value *V, unsigned Depth = 0);
  Bit follow(llvm::Instruction &I, unsigned Index, unsigned Depth);
  bool addPremises(Range Bits, bool IsSigned, llvm::SmallVectorImpl<Range> &Premises);

  const llvm::DataLayout &DL;
  std::map<llvm::Value *, std::vector<Bit>> Known;
};

} // namespace rmstruct

#endif // RMSTRUCT_HARDWARE_WIDTHS_WIRING_H
