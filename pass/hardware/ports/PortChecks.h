//===- PortChecks.h - Checks of what the form for hardware does away with -===//
//
// The wrapper adds its checks last. These two cannot wait, since the bits above
// a width and the comparisons of memories are gone by then. They change no value,
// and `--kernel-only` has neither:
//
//   %v = load i16, @in[%i]                    call @rm_struct.check.excess(0, 2 * %i, 2, false)
//                                             %v = load i16, @in[%i]
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_HARDWARE_PORTS_PORTCHECKS_H
#define RMSTRUCT_HARDWARE_PORTS_PORTCHECKS_H

#include "hardware/Kernel.h"

namespace rmstruct {

/// \p Narrowed are about to lose the bits above their wires. For a port, the simulation stops if
/// the kernel reads an element in which they matter, and gives them back for an element that it has
/// not written.
void checkWidths(Kernel &K, llvm::ArrayRef<const Memory *> Narrowed);

/// One case of a side of a comparison.
struct ComparedPlace {
  llvm::Value *Root;
  /// Whether it is this case, and how many bytes into the root it then is.
  llvm::Value *IsChosen;
  llvm::Value *Offset;
};

/// \p Relation is about to take it that different memories are apart, and in a fixed order.
void checkRelation(Kernel &K, llvm::Instruction &Relation, const ComparedPlace &Left,
                   const ComparedPlace &Right);

/// Tells the wrapper, at run time, that the kernel is one with these checks.
void announceChecks(Kernel &K);

} // namespace rmstruct

#endif // RMSTRUCT_HARDWARE_PORTS_PORTCHECKS_H
