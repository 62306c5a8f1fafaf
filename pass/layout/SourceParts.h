//===- SourceParts.h - What debug info says of the pointers in a parameter ===//

#ifndef RMSTRUCT_LAYOUT_SOURCEPARTS_H
#define RMSTRUCT_LAYOUT_SOURCEPARTS_H

#include "llvm/IR/Argument.h"
#include "llvm/IR/DebugInfoMetadata.h"

#include <string>
#include <vector>

namespace rmstruct {

/// The members and bases of the struct or class \p Type that have bytes of their own.
llvm::SmallVector<const llvm::DIDerivedType *, 8> dataMembersOf(const llvm::DIType *Type);

/// A pointer or a reference among the members of a struct, at any depth.
struct HeldPointer {
  /// Such as ".window.source".
  std::string Path;
  int64_t Offset;
  const llvm::DIType *Type;
  bool IsInArray;
};

std::vector<HeldPointer> pointersIn(const llvm::DIType *Struct);

/// What a pointer parameter of the IR leads to.
struct PointerParameter {
  /// That of the source's parameter, with the member if the pointer is part of a struct.
  std::string Name;
  /// Null if unknown.
  const llvm::DIType *Target = nullptr;
  /// The source declares the target as `volatile`.
  bool IsVolatile = false;
  /// The target is itself the source's parameter or result.
  bool IsByValue = false;
  /// It is a C++ reference, and so leads to one object.
  bool IsReference = false;

  /// Debug info may only declare a struct, with or without its size.
  bool hasDescribedMembers() const { return Target && !Target->isForwardDecl(); }
};

PointerParameter pointerParameterOf(llvm::Argument &Param);

} // namespace rmstruct

#endif // RMSTRUCT_LAYOUT_SOURCEPARTS_H
