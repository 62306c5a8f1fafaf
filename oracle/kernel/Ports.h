//===- Ports.h - The memory that a top function gets from its callers -----===//

#ifndef RMSTRUCT_ORACLE_KERNEL_PORTS_H
#define RMSTRUCT_ORACLE_KERNEL_PORTS_H

#include "llvm/IR/Function.h"

#include <optional>
#include <string>
#include <vector>

namespace rmstruct {

struct KernelPort {
  enum class Passing : uint8_t {
    /// The caller decides how many elements there are.
    Pointer,
    /// A reference, a result or a copy that the caller makes.
    OneObject,
    /// A `byval` copy, which the callee owns.
    Copy,
  };

  /// As `port=` names it.
  std::string Name;
  unsigned Parameter = 0;
  /// For a pointer in the memory behind the parameter: its offset there.
  std::optional<int64_t> HeldAt = {};
  Passing Passed = Passing::Pointer;
  /// Of one element; 0 if nothing tells.
  uint64_t ElementBytes = 0;
  /// Debug info gives that size. Otherwise it is that of the largest type that the IR names.
  bool IsDescribed = false;
  /// The size in the parameter's brackets, or 0.
  uint64_t Declared = 0;
};

/// The pointer parameters of \p Top, each followed by the pointers that it holds. Pointers to
/// functions are no ports.
std::vector<KernelPort> portsOf(llvm::Function &Top);

} // namespace rmstruct

#endif // RMSTRUCT_ORACLE_KERNEL_PORTS_H
