//===- Aliases.h - Use functions by their own names -----------------------===//
//
// A call reaches the same body, and the graph needs no node for an alias.
//
//   call @_ZN1AC1Ev(%this)              call @_ZN1AC2Ev(%this)
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_PREPARE_ALIASES_H
#define RMSTRUCT_PREPARE_ALIASES_H

namespace llvm {
class Module;
} // namespace llvm

namespace rmstruct {

/// Clang makes one form of a constructor or destructor an alias of the other. Makes each use of
/// such an alias one of the function, and removes the alias unless another module may need it.
void bypassAliases(llvm::Module &M, bool IsWholeProgram);

} // namespace rmstruct

#endif // RMSTRUCT_PREPARE_ALIASES_H
