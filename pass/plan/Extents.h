//===- Extents.h - How many elements lie behind the top function's ports --===//

#ifndef RMSTRUCT_PLAN_EXTENTS_H
#define RMSTRUCT_PLAN_EXTENTS_H

#include "plan/Plan.h"

namespace rmstruct {

/// The wrapper copies whole ports, so it needs the extent of each that is used as an array. That
/// is known if the kernel may reach no further than it reaches in every call: a bound on the index
/// alone would let the wrapper read past a shorter array. Fills in those, and fails for any other
/// that the user has not given.
llvm::Error settleExtents(const Plan &P, TopFunction &Top, llvm::StringRef TopName);

/// The extent and the widths of a port are those of its declared type. Uses that name a type of
/// another size have shown a member, not the element.
void packPortsOfUnknownLayout(Variables &Vars, const TopFunction &Top);

/// Without debug info, the element of a port is the largest type that its uses name, and in
/// optimised code that may be the type of a member. The extent would then cover too little. Packs
/// each port whose accesses say so, and returns those.
Seeds packMisjudgedPorts(Plan &P);

/// A byte offset from \p Param that every call of its function uses.
int64_t certainOffset(llvm::Argument &Param);

} // namespace rmstruct

#endif // RMSTRUCT_PLAN_EXTENTS_H
