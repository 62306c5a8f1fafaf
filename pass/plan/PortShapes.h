//===- PortShapes.h - Make the shape of a port as large as its element ----===//

#ifndef RMSTRUCT_PLAN_PORTSHAPES_H
#define RMSTRUCT_PLAN_PORTSHAPES_H

#include "analysis/objects/Variables.h"

namespace rmstruct {

/// Only debug info or `--port` says how large an element is. The type that the uses of a port name
/// may be that of a member or of a part of a row, so it is repeated or filled up to that size, or
/// else the port is packed.
void fitPortShapes(Variables &Vars, const TopFunction &Top, ShapeTable &Table);

} // namespace rmstruct

#endif // RMSTRUCT_PLAN_PORTSHAPES_H
