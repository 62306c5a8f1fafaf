//===- Aggregation.h - Make each element of a variable one integer --------===//
//
// Each field keeps its value, and a store to one leaves the bits of the others:
//
//   @a.x = [8 x i5], @a.y = [8 x i1]          @a = [8 x i6]
//   %y = load i1, @a.y[%i]                    %y = trunc (lshr (load i6, @a[%i]), 5)
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_HARDWARE_WIDTHS_AGGREGATION_H
#define RMSTRUCT_HARDWARE_WIDTHS_AGGREGATION_H

#include "hardware/Kernel.h"

namespace rmstruct {

/// The scalars that one field has in each element of an aggregate.
struct AggregateField {
  std::string Path;
  /// Of one scalar.
  uint64_t Bits;
  /// Where the source's layout has the first, and how far apart it has them in each dimension. All
  /// are in bits.
  uint64_t Start;
  llvm::SmallVector<uint64_t, 2> Dimensions;
  llvm::SmallVector<uint64_t, 2> Strides;
};

struct AggregateLayout {
  /// Each scalar of a field is `Step` bits after the last, and is extended to `Room` with zeros.
  struct Place {
    uint64_t Step;
    uint64_t Room;
  };

  /// One of each for each field.
  std::vector<BitRange> Ranges;
  std::vector<Place> Places;
  uint64_t Width = 0;
};

/// What one `--aggregate`, or one pragma, asks for.
struct AggregateRequest {
  enum class Compaction : uint8_t { Bit, Byte, None };

  explicit AggregateRequest(llvm::StringRef Text);
  explicit AggregateRequest(const Pragma &Written);

  bool names(const Memory &Own) const;
  /// In the source, an element has \p Size bits.
  llvm::Expected<AggregateLayout> layOut(llvm::ArrayRef<AggregateField> Fields,
                                         uint64_t Size) const;
  /// The error for an option. A pragma stops nothing, so for that it is a warning in \p M.
  llvm::Error refuse(llvm::Module &M, const llvm::Twine &Cause) const;

  llvm::StringRef Name;
  Compaction Mode = Compaction::Bit;
  std::optional<Pragma> Written;
};

/// The option that names the variable of \p Own, or else its pragma, if there is either.
std::optional<AggregateRequest> requestFor(const Options &Opts, const Memory &Own);

/// Joins the memories of each variable that is named; FIFOs have been joined when they were made.
llvm::Error aggregateMemories(Kernel &K);

} // namespace rmstruct

#endif // RMSTRUCT_HARDWARE_WIDTHS_AGGREGATION_H
