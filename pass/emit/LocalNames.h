//===- LocalNames.h - What to call the variable that holds a value --------===//

#ifndef RMSTRUCT_EMIT_LOCALNAMES_H
#define RMSTRUCT_EMIT_LOCALNAMES_H

#include "emit/Unit.h"

namespace rmstruct {

/// Of the values that share a variable, that with the latest of these names it.
enum class NameOrigin : uint8_t {
  None,
  Operation,
  InlinedParameter,
  Memory,
  Promoted,
  InlinedVariable,
  OwnVariable
};

struct LocalName {
  NameOrigin Origin;
  std::string Hint;
  std::optional<bool> IsSigned = {};
};

LocalName nameOf(llvm::Instruction &I, Unit &File);
/// Only what debug info says.
std::optional<LocalName> nameInSource(llvm::Value &V);
std::optional<bool> isResultSigned(const llvm::Function &F);

/// The variable that is all of \p V in the source of its function, and not of an inlined helper.
const llvm::DILocalVariable *ownVariableOf(llvm::Value &V);

/// Without what inlining, promotion and `ap_int` add: "sum.x.0.i12" was "sum.x".
std::string withoutSuffixes(llvm::StringRef Name);

} // namespace rmstruct

#endif // RMSTRUCT_EMIT_LOCALNAMES_H
