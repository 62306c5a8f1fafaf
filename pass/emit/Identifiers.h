//===- Identifiers.h - Legal and distinct names for emitted source --------===//

#ifndef RMSTRUCT_EMIT_IDENTIFIERS_H
#define RMSTRUCT_EMIT_IDENTIFIERS_H

#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringSet.h"

#include <string>
#include <vector>

namespace rmstruct {

/// The names that are visible at one place.
class Identifiers {
public:
  /// A name like \p Wanted that is none of these, no keyword, and no macro of a standard header.
  std::string add(llvm::StringRef Wanted);
  /// For a name that a header declares.
  void reserve(llvm::StringRef Name) { Taken.insert(Name); }

  /// What is added after `open` is free again after `close`.
  size_t open() const { return Added.size(); }
  void close(size_t Opened);

private:
  llvm::StringSet<> Taken;
  /// How many of the visible names were made from each stem.
  llvm::StringMap<unsigned> Counts;
  /// Each name with its stem.
  std::vector<std::pair<std::string, std::string>> Added;
};

} // namespace rmstruct

#endif // RMSTRUCT_EMIT_IDENTIFIERS_H
