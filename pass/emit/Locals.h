//===- Locals.h - Which values are variables, and which expressions -------===//
//
// An instruction is either a statement of its own, or is written out inside the
// statements that use it. A phi shares its variable with what flows into it,
// unless both are live at once:
//
//   %sum = phi i32 [ 0, %entry ], [ %next, %body ]
//   %x = load i32, ptr %element                     ->    sum += in[i];
//   %next = add i32 %sum, %x
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_EMIT_LOCALS_H
#define RMSTRUCT_EMIT_LOCALS_H

#include "emit/Unit.h"

#include "llvm/ADT/DenseSet.h"

namespace rmstruct {

struct SourceLocal {
  /// What the name is to be like.
  std::string Hint;
  llvm::Type *Of;
  /// Left to its first value if the source does not say.
  std::optional<bool> IsSigned = {};

  CType type() const { return {Of, IsSigned.value_or(true)}; }
};

class Locals {
public:
  Locals(llvm::Function &F, Unit &File);

  bool isInline(const llvm::Value *V) const { return Inline.contains(V); }
  /// \p V is a parameter that is a number, or an instruction with a value that is not inline.
  unsigned numberOf(const llvm::Value *V) const { return Numbers.at(V); }
  unsigned add(SourceLocal Made);

  /// Variables get their names last, when their scopes are known. Until then text has this.
  static std::string mention(unsigned Number);
  /// \p Text, with what \p Replace gives for each mention.
  static std::string replaceMentions(llvm::StringRef Text,
                                     llvm::function_ref<std::string(unsigned)> Replace);

  std::vector<SourceLocal> All;

private:
  void chooseRepeated(llvm::Function &F);
  void chooseInline(llvm::BasicBlock &Block);
  void assignVariables(llvm::Function &F);

  Unit &File;
  llvm::DenseSet<const llvm::Value *> Inline;
  llvm::DenseMap<const llvm::Value *, unsigned> Numbers;
};

} // namespace rmstruct

#endif // RMSTRUCT_EMIT_LOCALS_H
