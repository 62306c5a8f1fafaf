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

} // namespace rmstruct

#endif // RMSTRUCT_PLAN_PORTTYPES_H
