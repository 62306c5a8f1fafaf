//===- PragmaReport.h - Where each pragma has ended up --------------------===//

#ifndef RMSTRUCT_REPORT_PRAGMAREPORT_H
#define RMSTRUCT_REPORT_PRAGMAREPORT_H

#include "support/Pragmas.h"

#include "llvm/IR/Module.h"
#include "llvm/Support/JSON.h"

namespace rmstruct {

struct PragmaReport {
  Pragma What;
  /// "function", "loop", "port" or "variable"; empty if it is not kept.
  llvm::StringRef Holder;
  /// Of the piece or the port, or the label of the loop.
  std::string Name = {};
  /// The symbol; empty for a global.
  std::string Function = {};
  /// Why it is not kept.
  std::string Why = {};
};

/// Each pragma in \p M, once for each holder. With \p Top, only in what that reaches.
std::vector<PragmaReport> findPragmas(llvm::Module &M, llvm::Function *Top);

/// The same after the pass, and then each line that is ignored, or that \p Before had and that is
/// gone without having done its work. Takes the list of ignored pragmas out of \p M.
std::vector<PragmaReport> accountForPragmas(llvm::ArrayRef<PragmaReport> Before, llvm::Module &M,
                                            llvm::Function *Top);

llvm::json::Value toJSON(const PragmaReport &Entry);
/// A warning if it is not kept, and else a line of the listing.
void printPragma(llvm::raw_ostream &OS, const PragmaReport &Entry);

} // namespace rmstruct

#endif // RMSTRUCT_REPORT_PRAGMAREPORT_H
