//===- Modes.cpp - The modes that a module is flattened in ----------------===//

#include "fuzz/generate/Modes.h"

#include "Parameters.h"

using namespace llvm;

namespace rmstruct {

static bool namesTop(const TestProgram &Program) {
  return !cantFail(parseParameters(Program.Parameters)).Top.empty();
}

std::vector<StringRef> drawModes(const TestProgram &Program, ArrayRef<std::string> Allowed,
                                 Dice &Roll) {
  std::vector<StringRef> Modes = {WholeProgramMode, LibraryMode, TopMode, TopLinkedMode};
  const StringRef Own = Program.Bench.empty() ? WholeProgramMode : LibraryMode;
  if (namesTop(Program))
    Modes.insert(Modes.end(), {TopMode, TopMode, TopMode, TopLinkedMode, TopLinkedMode});
  else
    Modes.insert(Modes.end(), {TopMode, Own, Own, Own});
  erase_if(Modes, [&](StringRef Mode) { return !is_contained(Allowed, Mode); });
  for (size_t Index = 1; Index < Modes.size(); ++Index)
    std::swap(Modes[Index], Modes[Roll.between(0, Index)]);
  return Modes;
}

} // namespace rmstruct
