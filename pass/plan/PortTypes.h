//===- PortTypes.h - Ports whose element type cannot be trusted -----------===//

#ifndef RMSTRUCT_PLAN_PORTTYPES_H
#define RMSTRUCT_PLAN_PORTTYPES_H

#include "plan/Plan.h"

namespace rmstruct {

/// The extent and the widths of a port are those of its declared type. Uses that name a type of
/// another size have shown a member, not the element.
void packPortsOfUnknownLayout(Variables &Vars, const TopFunction &Top);

/// Without debug info, the element of a port is the largest type that its uses name, and in
/// optimised code that may be the type of a member. The extent would then cover too little. Packs
/// each port whose accesses say so, and returns those.
Seeds packMisjudgedPorts(Plan &P);

/// The same for ports of one leaf. The plan follows no pointer into those, so packing one unsettles
/// nothing. Returns a round that does follow them, or null if there are none.
std::unique_ptr<Round> packMisjudgedLeaves(Plan &P);

/// Whether optimised code had a say in the element of \p Port. A loop over rows and one that skips
/// elements may be the same code, so only the user can tell whether the guess is right.
bool isElementGuessed(const Round &R, const TopPort &Port);

} // namespace rmstruct

#endif // RMSTRUCT_PLAN_PORTTYPES_H
