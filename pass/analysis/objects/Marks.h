//===- Marks.h - What the lowerings tell the analysis ---------------------===//
//
// Marks are metadata, so that the copy of a function has them too. None is left in
// the output.
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_ANALYSIS_OBJECTS_MARKS_H
#define RMSTRUCT_ANALYSIS_OBJECTS_MARKS_H

#include "llvm/IR/GlobalVariable.h"
#include "llvm/IR/Instructions.h"

namespace rmstruct {

/// A pointer to such a global is to be an index wherever it is stored or compared. It is a pool,
/// or a *class tag*: the address that an object holds in the place of its virtual table's.
inline constexpr llvm::StringLiteral NumberedMark = "rm_struct.numbered";

/// A *narrowing* is a `freeze` of a pointer to an object, which is reached only if the object has
/// held one of the class tags that the mark lists.
inline constexpr llvm::StringLiteral NarrowingMark = "rm_struct.classes";

/// On what a virtual call becomes in a copy of the module that is only analysed.
inline constexpr llvm::StringLiteral TrialMark = "rm_struct.trial";

inline void markNumbered(llvm::GlobalVariable &Global) {
  Global.setMetadata(NumberedMark, llvm::MDNode::get(Global.getContext(), {}));
}

inline bool isNumbered(const llvm::Value *Storage) {
  const auto *Global = llvm::dyn_cast_or_null<llvm::GlobalVariable>(Storage);
  return Global && Global->hasMetadata() && Global->getMetadata(NumberedMark);
}

/// Null unless \p V is a narrowing.
inline const llvm::MDNode *classesOf(const llvm::Value *V) {
  const auto *Freeze = llvm::dyn_cast_or_null<llvm::FreezeInst>(V);
  return Freeze ? Freeze->getMetadata(NarrowingMark) : nullptr;
}

} // namespace rmstruct

#endif // RMSTRUCT_ANALYSIS_OBJECTS_MARKS_H
