//===- Normalise.h - Bring a function into the form the analysis reads ----===//

#ifndef RMSTRUCT_PREPARE_NORMALISE_H
#define RMSTRUCT_PREPARE_NORMALISE_H

namespace llvm {
class Function;
class Module;
} // namespace llvm

namespace rmstruct {

/// Registers, for each global object, a function that calls its destructor on it.
void bindDestructors(llvm::Module &M);

/// Removes unreachable blocks, gives each `invoke` with a result a block of its own to return to,
/// makes `byval` copies explicit, scalarises aggregates, and promotes scalar stack slots along
/// with the temporaries through which clang coerces structs.
void normalise(llvm::Function &F);

} // namespace rmstruct

#endif // RMSTRUCT_PREPARE_NORMALISE_H
