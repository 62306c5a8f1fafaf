//===- WholePorts.h - The type of a port that the plan has not split ------===//

#ifndef RMSTRUCT_HARDWARE_PORTS_WHOLEPORTS_H
#define RMSTRUCT_HARDWARE_PORTS_WHOLEPORTS_H

#include "plan/Extents.h"

namespace rmstruct {

/// A port of numbers, of one field, of FIFOs, or that is packed.
struct WholePort {
  /// One element; null if neither a type nor an access shows any.
  llvm::Type *Row = nullptr;
  /// 0 if unknown.
  uint64_t Extent = 0;
  /// The extent is a dimension. It is none if the kernel is proved to stay in the first element.
  bool IsArray = true;
  bool IsAccessed = false;
  bool IsFifo = false;
  /// The alignment that every access has, and the most that one claims.
  llvm::Align Least = llvm::Align(8);
  llvm::Align Most;

  llvm::Type *type() const { return IsArray ? llvm::ArrayType::get(Row, Extent) : Row; }
};

/// \p Param is the kernel's for \p Port, with the helpers inlined.
WholePort describeWholePort(llvm::Argument &Param, const TopPort &Port, const Plan &P,
                            ReachFinder &Reaches);

} // namespace rmstruct

#endif // RMSTRUCT_HARDWARE_PORTS_WHOLEPORTS_H
