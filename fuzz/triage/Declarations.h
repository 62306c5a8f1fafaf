//===- Declarations.h - What a module says of things outside its code -----===//
//
// `llvm-reduce` drops parameters of a library's functions, and members of the types in
// debug info. No run shows the lie, but a right pass may then seem wrong for ever.
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_FUZZ_TRIAGE_DECLARATIONS_H
#define RMSTRUCT_FUZZ_TRIAGE_DECLARATIONS_H

#include "llvm/ADT/StringRef.h"

#include <map>
#include <set>
#include <string>

namespace rmstruct {

class Declarations {
public:
  /// None if \p IR cannot be read.
  explicit Declarations(llvm::StringRef IR);

  /// Whether each that \p Earlier has too is the same there.
  bool agreeWith(const Declarations &Earlier) const;

private:
  /// The type of each function without a body, and the number of data members of each record.
  /// Records may share a name.
  std::map<std::string, std::set<std::string>> ByName;
};

} // namespace rmstruct

#endif // RMSTRUCT_FUZZ_TRIAGE_DECLARATIONS_H
