//===- TypedUses.h - Where memory is used as a struct ---------------------===//

#ifndef RMSTRUCT_REPORT_TYPEDUSES_H
#define RMSTRUCT_REPORT_TYPEDUSES_H

#include "layout/TypeShapes.h"

#include "llvm/IR/Instruction.h"

namespace rmstruct {

/// A GEP names a struct type, or an access goes through a pointer that debug info declares as one.
struct TypedUse {
  llvm::Value *Pointer;
  /// Without dimensions.
  const Shape *Type;
  /// Such as "Node"; empty if it has none.
  llvm::StringRef TypeName;
  llvm::Instruction *By;
};

/// In the order of the code.
void addTypedUses(llvm::Function &F, TypeShapes &Types, std::vector<TypedUse> &Uses);

/// Whether a function that the pass has not seen uses a struct of several fields. Optimised code
/// may name no struct type, and leave that to debug info.
bool hasNewTypedUses(llvm::Module &M, TypeShapes &Types);
/// Debug info also goes on describing what has been packed. This marks the functions with such uses
/// as seen, so that a second run leaves them alone.
void markTypedUses(llvm::Module &M, TypeShapes &Types);

} // namespace rmstruct

#endif // RMSTRUCT_REPORT_TYPEDUSES_H
