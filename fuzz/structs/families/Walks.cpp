//===- Walks.cpp - Kernels that walk a port for a run-time length ---------===//
//
// An optimiser leaves such a walk with the type of a part of the element at
// most, while the extent counts whole elements.
//
//===----------------------------------------------------------------------===//

#include "fuzz/structs/families/Writers.h"

namespace rmstruct::families {

/// Leads `at` over some of the `count` elements of `rows`. The last is among them: code for the
/// first row alone is that for an array of cells, whose extent counts cells.
static void walk(Draft &D, const Writer &Visit) {
  switch (D.below(6)) {
  case 0:
    return D.block("for (; count > 0; count--, at++)", Visit);
  case 1:
    return D.block("for (; at != rows + count; at++)", Visit);
  case 2:
    return D.block("for (at += count; at != rows && (at--, 1);)", Visit);
  case 3:
    return D.block("for (size_t i = (count - 1) % 2; i < count && (at = rows + i, 1); i += 2)",
                   Visit);
  case 4:
    D.line("at += count - 1;");
    return Visit();
  default:
    D.block("while (count--)", [&] {
      Visit();
      D.line("at = $0;", {relayed(D, "(at + 1)")});
    });
  }
}

void writeWalkKernel(Draft &D) {
  const Type &Cell = anyRecord(D, 0);
  const Type &Cells = arrayOf(D, Cell, D.between(2, 5));
  const Type &Table = record(D, {{.Ty = &Cells}, {.Ty = &anyNumber(D)}});
  const Type &Row = *D.pick({&Cell, &Cells, &Cells, &Table});
  const unsigned Count = D.pick({1, 2, 4, 7, 12});
  writeKernelOfRows(D, Row, Count, [&] {
    D.line("size_t count = $0;", {hidden(D, std::to_string(Count))});
    D.line("$0 = rows;", {declaration(Row, "(*at)")});
    // Only a subscript that is not known keeps its type.
    D.line("volatile size_t column = k % $0;", {Cells.Length});
    Place Visited = pointee("at", Row);
    if (&Row == &Table)
      Visited = Visited.member(Table.Fields.front());
    if (&Row != &Cell)
      Visited = Visited.element("column");
    walk(D, [&] { stir(D, {Visited}, D.between(1, 2)); });
  });
}

} // namespace rmstruct::families
