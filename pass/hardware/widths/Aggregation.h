//===- Aggregation.h - Make each element of a variable one integer --------===//

#ifndef RMSTRUCT_HARDWARE_WIDTHS_AGGREGATION_H
#define RMSTRUCT_HARDWARE_WIDTHS_AGGREGATION_H

#include "hardware/Kernel.h"

namespace rmstruct {

/// What one `--aggregate` asks for.
struct AggregateRequest {
  explicit AggregateRequest(llvm::StringRef Text);

  bool names(const Memory &Own) const;
  /// The room that a scalar of \p Width bits takes.
  uint64_t roomFor(uint64_t Width) const { return llvm::alignTo(Width, InBytes ? 8 : 1); }
  llvm::Error refuse(const llvm::Twine &Cause) const;

  llvm::StringRef Name;
  bool InBytes;
};

/// The request that names the variable of \p Own, if there is one.
std::optional<AggregateRequest> requestFor(const Options &Opts, const Memory &Own);

/// Joins the memories of each variable that is named; FIFOs have been joined when they were made.
llvm::Error aggregateMemories(Kernel &K);

} // namespace rmstruct

#endif // RMSTRUCT_HARDWARE_WIDTHS_AGGREGATION_H
