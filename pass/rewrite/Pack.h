//===- Pack.h - Remove the struct types that are left after splitting -----===//

#ifndef RMSTRUCT_REWRITE_PACK_H
#define RMSTRUCT_REWRITE_PACK_H

#include "analysis/Plan.h"

namespace rmstruct {

/// Gives each variable that is a single leaf, such as a union or a struct of one field, the type
/// and the name of that leaf. Its bytes stay where they are.
void retypeSingleLeaves(const Plan &P);

/// Makes an integer array of each variable that still has a struct type, and takes struct types
/// out of address arithmetic and attributes. No byte moves and no ABI changes. Returns the calls
/// whose result is still a struct.
std::vector<llvm::CallBase *> packRemaining(llvm::Module &M);

/// The integer array that a variable of type \p Whole is packed into.
llvm::Type *packedType(llvm::Type *Whole, const llvm::DataLayout &DL);

} // namespace rmstruct

#endif // RMSTRUCT_REWRITE_PACK_H
