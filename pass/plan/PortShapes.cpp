//===- PortShapes.cpp - Make the shape of a port as large as its element --===//

#include "plan/PortShapes.h"

using namespace llvm;

namespace rmstruct {

void fitPortShapes(Variables &Vars, const TopFunction &Top, ShapeTable &Table) {
  for (const TopPort &Port : Top.Ports) {
    Variable &Var = *Vars.find(Port.StandIn);
    const auto Stated = static_cast<int64_t>(Var.IsOpen ? Port.ElementBytes : 0);
    if (const Shape *Proposed = Var.Declared; Proposed && Stated > 0 && Proposed->Size != Stated) {
      if (Port.Target || Proposed->Size == 0 || Proposed->Size > Stated)
        Var.Declared = Var.Current = nullptr;
      else if (Stated % Proposed->Size == 0)
        Var.setShape(Table.array(Stated / Proposed->Size, Proposed));
      else
        Var.setShape(Table.record({{0, Proposed, ""}}, Stated));
    }
    if (Var.IsStruct && !Var.Declared)
      Var.pack({Reason::UnknownLayout, Var.Storage});
    assert((!Var.Declared || Stated == 0 || Var.Declared->Size == Stated) &&
           "an extent counts elements of the stated size");
  }
}

} // namespace rmstruct
