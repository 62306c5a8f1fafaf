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

/// What \p Member adds to the name of a piece. That is nothing for a base or an anonymous struct,
/// and the names of its members for an anonymous union.
std::string nameOfMember(const llvm::DIDerivedType &Member);
/// The same with a dot in front, unless it is empty.
std::string pathOfMember(const llvm::DIDerivedType &Member);
/// Adds \p Next to the name of a field that several members share, unless that is long already.
void addSharedName(std::string &Shared, llvm::StringRef Next);

/// A pointer or a reference among the members of a struct, at any depth.
struct HeldPointer {
  /// Such as ".window.source".
  std::string Path;
  int64_t Offset;
  const llvm::DIType *Type;
  bool IsInArray;
};

std::vector<HeldPointer> pointersIn(const llvm::DIType *Struct);
/// Whether \p Type is or has an array whose elements are or hold pointers.
bool hasArrayOfPointers(const llvm::DIType *Type);

/// \p Type, with each short array that holds pointers as a struct whose members are called "0", "1"
/// and so on, so that each pointer is a field. A \p Count above 1 makes such an array of \p Type
/// itself, or gives null if that is too long.
const llvm::DIType *withNumberedElements(llvm::Module &M, const llvm::DIType *Type, uint64_t Count);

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
