//===- PragmaReport.h - Where each pragma has ended up --------------------===//

#ifndef RMSTRUCT_REPORT_PRAGMAREPORT_H
#define RMSTRUCT_REPORT_PRAGMAREPORT_H

#include "support/Pragmas.h"

#include "llvm/IR/Module.h"
#include "llvm/Support/JSON.h"

namespace rmstruct {

struct PragmaReport {
  Pragma What;
  /// "function", "stage", "loop", "port" or "variable"; empty if it is not kept.
  llvm::StringRef Holder = {};
  /// Of the piece or the port, or the label of the loop.
  std::string Name = {};
  /// The symbol; empty for a global.
  std::string Function = {};
  /// The same before and after the pass.
  std::string SourceFunction = {};
  /// Why it is not kept.
  std::string Why = {};

  bool isOnFunction() const { return Holder == "function" || Holder == "stage"; }
};

/// Each pragma in \p M, once for each holder. With \p Top, only in what that reaches.
std::vector<PragmaReport> findPragmas(llvm::Module &M, llvm::Function *Top);

/// The same after the pass, and then each line that is ignored, or that \p Before had and that is
/// gone without having done its work. Takes the list of ignored pragmas out of \p M.
std::vector<PragmaReport> accountForPragmas(llvm::ArrayRef<PragmaReport> Before, llvm::Module &M,
                                            llvm::Function *Top);

llvm::json::Value toJSON(const PragmaReport &Entry);
/// Warns of at most \p Most that are not kept.
void printIgnoredPragmas(llvm::raw_ostream &OS, llvm::ArrayRef<PragmaReport> All, unsigned Most);
/// One line for each that is kept in a function, with all its holders there.
void printKeptPragmas(llvm::raw_ostream &OS, llvm::ArrayRef<PragmaReport> All);

} // namespace rmstruct

#endif // RMSTRUCT_REPORT_PRAGMAREPORT_H
