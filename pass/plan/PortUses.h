//===- PortUses.h - Which ports can be copies -----------------------------===//
//
// While the kernel runs on a copy, nothing else may touch the caller's memory,
// and the copy's address may not outlive the call. The wrapper checks the
// kernel's own code. Where other code may look, the port is exposed: the kernel
// gets the caller's memory itself.
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_PLAN_PORTUSES_H
#define RMSTRUCT_PLAN_PORTUSES_H

#include "analysis/graph/FlowGraph.h"

namespace rmstruct {

/// What a kernel does with one port.
struct PortUsage {
  /// Why nothing may be assumed of it.
  Blame Exposed;
  /// A volatile access, which must reach the caller's memory.
  const llvm::Instruction *Volatile = nullptr;
  /// The bytes, from its start, that accesses can touch; nothing if there are none.
  std::optional<Interval> Reach;
  /// Its address is compared: with anything, and with what may be another name for its memory.
  bool IsTested = false;
  bool IsCompared = false;

  /// Whether all accesses are in the first element, which has \p Size bytes.
  bool staysInFirst(int64_t Size) const {
    return !Reach || (Reach->Min >= 0 && Reach->Max <= Size);
  }
};

struct KernelUses {
  /// In the order of the ports.
  std::vector<PortUsage> Ports;
  /// An exception may be thrown in the kernel.
  bool MayThrow = false;
};

/// The metadata on a comparison or difference whose sides may be in two of the caller's objects.
inline constexpr llvm::StringLiteral BetweenPorts = "rm_struct.between_ports";

/// Follows each port, whatever its shape. Packs those that cannot be copies, and marks comparisons.
KernelUses findPortUses(const FlowGraph &Graph, Variables &Vars, const TopFunction &Top,
                        ShapeTable &Table);

} // namespace rmstruct

#endif // RMSTRUCT_PLAN_PORTUSES_H
