//===- Types.h - Questions about LLVM types that every phase asks ---------===//

#ifndef RMSTRUCT_SUPPORT_TYPES_H
#define RMSTRUCT_SUPPORT_TYPES_H

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/IR/DerivedTypes.h"

namespace rmstruct {

/// The element type under all of \p T's array dimensions.
inline llvm::Type *stripArrays(llvm::Type *T) {
  while (T->isArrayTy())
    T = T->getArrayElementType();
  return T;
}

/// The array dimensions of \p T, outermost first.
inline llvm::SmallVector<uint64_t, 4> dimensionsOf(llvm::Type *T) {
  llvm::SmallVector<uint64_t, 4> Dimensions;
  for (; T->isArrayTy(); T = T->getArrayElementType())
    Dimensions.push_back(T->getArrayNumElements());
  return Dimensions;
}

inline llvm::Type *arrayOf(llvm::ArrayRef<uint64_t> Dimensions, llvm::Type *Element) {
  for (const uint64_t Count : llvm::reverse(Dimensions))
    Element = llvm::ArrayType::get(Element, Count);
  return Element;
}

/// Whether \p T is a struct or an array of structs. A tuple of scalable vectors is none: it is a
/// register class of the target's, and has no layout.
inline bool holdsStruct(llvm::Type *T) {
  return stripArrays(T)->isStructTy() && !T->isScalableTy();
}

/// Whether only what may be tail padding follows member \p Index.
inline bool isLastMember(llvm::StructType *Struct, unsigned Index) {
  llvm::ArrayRef<llvm::Type *> Rest = Struct->elements().drop_front(Index + 1);
  return Rest.empty() || (Rest.size() == 1 && stripArrays(Rest.front())->isIntegerTy(8));
}

/// The width in which emitted source computes a value of \p Bits: that of `int`, of `long long`, or
/// beyond those its own.
inline unsigned workingWidthFor(unsigned Bits) { return Bits <= 32 ? 32 : std::max(Bits, 64U); }

inline bool takesStruct(llvm::FunctionType *T) { return llvm::any_of(T->params(), holdsStruct); }

} // namespace rmstruct

#endif // RMSTRUCT_SUPPORT_TYPES_H
