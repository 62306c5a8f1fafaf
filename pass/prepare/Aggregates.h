//===- Aggregates.h - Turn first-class aggregates into scalars ------------===//
//
// Each scalar has the value that it had inside its aggregate, and memory gets the
// same bytes but for padding.
//
//   %v = load {i64, ptr}, ptr %p        %v.0 = load i64, ptr %p
//   %q = extractvalue %v, 1             %q = load ptr, ptr (%p + 8)
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_PREPARE_AGGREGATES_H
#define RMSTRUCT_PREPARE_AGGREGATES_H

#include "llvm/IR/IRBuilder.h"

namespace rmstruct {

/// One scalar of an aggregate type.
struct Element {
  llvm::Type *Type;
  uint64_t Offset;
  llvm::SmallVector<unsigned, 2> Indices;

  llvm::Value *takeFrom(llvm::IRBuilderBase &Builder, llvm::Value *Whole) const {
    return Indices.empty() ? Whole : Builder.CreateExtractValue(Whole, Indices);
  }
  /// Returns the changed whole.
  llvm::Value *putInto(llvm::IRBuilderBase &Builder, llvm::Value *Whole,
                       llvm::Value *Scalar) const {
    return Indices.empty() ? Scalar : Builder.CreateInsertValue(Whole, Scalar, Indices);
  }
};

/// An aggregate of more scalars than this is not taken apart.
inline constexpr uint64_t MaxElements = 1 << 16;

/// Whether \p Type is an aggregate of at most `MaxElements` scalars.
bool isSmallAggregate(llvm::Type *Type);

/// The scalars of a small aggregate; any other type but `void` is its own only element.
llvm::SmallVector<Element, 1> elementsOf(llvm::Type *Type, const llvm::DataLayout &DL);

/// Whether \p F has a value that is an aggregate or a vector of pointers.
bool hasAggregateValues(const llvm::Function &F);

/// Afterwards an aggregate is left only where it crosses a call or another boundary. One that
/// comes in has one `extractvalue` for each scalar, and one that goes out has one `insertvalue`.
/// Vectors of pointers are taken apart too, as far as possible.
void scalariseAggregates(llvm::Function &F);

/// The scalars of the parameter or call result \p Whole, in a scalarised function.
llvm::SmallVector<llvm::Value *, 1> elementsDefinedBy(llvm::Value *Whole);
/// The uses of the scalars that make up the argument or returned value \p Whole.
llvm::SmallVector<llvm::Use *, 1> elementsUsedBy(llvm::Use &Whole);

} // namespace rmstruct

#endif // RMSTRUCT_PREPARE_AGGREGATES_H
