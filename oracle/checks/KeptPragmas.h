//===- KeptPragmas.h - What outlasts the pass has its pragmas -------------===//
//
// A loop, a function or a variable may go. But what is still there, as debug info and
// names show, must have each `#pragma HLS` that it had. The report cannot tell: to it,
// a loop that has lost its pragma is a loop that is gone.
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_ORACLE_CHECKS_KEPTPRAGMAS_H
#define RMSTRUCT_ORACLE_CHECKS_KEPTPRAGMAS_H

#include "oracle/pipeline/PassRunner.h"

#include <set>

namespace rmstruct {

class KeptPragmas {
public:
  /// The line and the name of each pragma.
  using Marks = std::set<std::pair<unsigned, std::string>>;

  /// Reads \p Input before the pass changes it.
  explicit KeptPragmas(llvm::Module &Input);

  /// Sets an objection of \p Result if one is lost. Of a kernel, only what that reaches counts.
  void compare(llvm::Module &Output, PassResult &Result) const;

private:
  /// What all holders have that a reader would describe by the same words.
  std::map<std::string, Marks> Expected;
};

} // namespace rmstruct

#endif // RMSTRUCT_ORACLE_CHECKS_KEPTPRAGMAS_H
