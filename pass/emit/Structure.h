//===- Structure.h - Write reducible control flow without goto ------------===//
//
// A node with one entry stands in the branch that leads to it. Any other follows
// its dominator, or the outermost loop that has its dominator and not itself. So
// each jump goes forwards, and is the end of a branch or a `break`. One that would
// pass other nodes, or leave several loops, sets a flag that those test:
//
//   bool skip = false;
//   if (a) {
//     if (b) skip = true;
//   }
//   if (!skip) { ... }
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_EMIT_STRUCTURE_H
#define RMSTRUCT_EMIT_STRUCTURE_H

#include "emit/Branching.h"

namespace rmstruct {

/// \p Describe gives a loop its label, comment and pragmas. Nothing if branches nest too deeply.
std::optional<Statements>
structure(const Branching &Graph, Locals &Vars, llvm::Type *Bool,
          llvm::function_ref<void(const llvm::Loop &, Statement &)> Describe);

} // namespace rmstruct

#endif // RMSTRUCT_EMIT_STRUCTURE_H
