//===- Formats.h - What printf and scanf do with their arguments ----------===//

#ifndef RMSTRUCT_ANALYSIS_OBJECTS_FORMATS_H
#define RMSTRUCT_ANALYSIS_OBJECTS_FORMATS_H

#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"

namespace rmstruct {

/// What one conversion does behind its argument.
struct Conversion {
  /// Counted from 0, after the format.
  unsigned Argument;
  bool Writes;
  int64_t MaxBytes;
};

/// The conversions of \p Format that use memory and keep no address. Empty unless all of it follows
/// the grammar of the C standard, with POSIX's numbered arguments.
llvm::SmallVector<Conversion, 4> conversionsOf(llvm::StringRef Format, bool Scans);

} // namespace rmstruct

#endif // RMSTRUCT_ANALYSIS_OBJECTS_FORMATS_H
