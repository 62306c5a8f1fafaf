//===- Library.h - What C library functions do with their pointers --------===//

#ifndef RMSTRUCT_ANALYSIS_OBJECTS_LIBRARY_H
#define RMSTRUCT_ANALYSIS_OBJECTS_LIBRARY_H

#include "layout/Offset.h"

#include "llvm/IR/InstrTypes.h"

#include <optional>
#include <string>

namespace rmstruct {

struct HeapCall {
  enum class Kind : uint8_t { None, Malloc, Calloc, Realloc, Free, New, Delete };

  Kind Does = Kind::None;

  bool allocates() const {
    return Does != Kind::None && Does != Kind::Free && Does != Kind::Delete;
  }
  bool releases() const {
    return Does == Kind::Realloc || Does == Kind::Free || Does == Kind::Delete;
  }
};

HeapCall heapCallOf(const llvm::CallBase &Call);
/// The name of the pointer that takes the result of \p Call, or else "heap".
std::string heapNameOf(llvm::CallBase &Call);

/// A pointer argument that the callee uses as a block of bytes and does not keep.
struct BlockArgument {
  unsigned Index;
  bool Writes;
  /// Counted forwards from the pointer.
  int64_t MaxBytes = Interval::Infinity;
  /// Values whose product bounds the bytes too, or null.
  llvm::Value *Size = nullptr;
  llvm::Value *Count = nullptr;
  /// A null character ends it, even within those bounds.
  bool EndsAtNull = false;
};

struct LibraryCall {
  llvm::SmallVector<BlockArgument, 4> Blocks = {};
  /// The result is null or points into the first argument's block.
  bool ReturnsIntoFirst = false;
  /// What is called with pointers to elements of that block, which have `Size` bytes; or null.
  llvm::Value *Comparator = nullptr;
};

/// Empty for a callee that is not known. A pointer argument that is not listed escapes.
LibraryCall libraryCallOf(const llvm::CallBase &Call);

} // namespace rmstruct

#endif // RMSTRUCT_ANALYSIS_OBJECTS_LIBRARY_H
