//===- Annotations.h - Give each piece the annotations of its variable ----===//
//
// Each piece has the annotations of its variable, and no other.
//
//   llvm.var.annotation(%s, "fast")     llvm.var.annotation(%s.x, "fast")
//                                       llvm.var.annotation(%s.y, "fast")
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_REWRITE_ANNOTATIONS_H
#define RMSTRUCT_REWRITE_ANNOTATIONS_H

#include "llvm/IR/IntrinsicInst.h"

namespace rmstruct {

/// Puts a copy of \p Annotation before it, for \p Pointer. Returns the annotated pointer, if the
/// annotation is of a field. An index in the place of a pointer has no memory to annotate.
llvm::Value *annotateLike(llvm::IntrinsicInst &Annotation, llvm::Value *Pointer);

/// \p PiecesOf gives none for a global that stays.
void annotateGlobals(llvm::Module &M,
                     llvm::function_ref<llvm::ArrayRef<llvm::Value *>(llvm::Value *)> PiecesOf);

} // namespace rmstruct

#endif // RMSTRUCT_REWRITE_ANNOTATIONS_H
