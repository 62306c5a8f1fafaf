//===- StructFree.cpp - Test helper: is a module valid and struct-free? ---===//

#include "driver/Input.h"
#include "driver/Tool.h"
#include "verify/StructCensus.h"

using namespace llvm;
using namespace rmstruct;

int main(int Argc, char **Argv) {
  const InputOptions Inputs;
  const Tool Self(Argc, Argv,
                  {.Overview = "Lists the struct types left in a module of any target.",
                   .Examples = "rm-struct kernel.c -o - | struct-free -"});
  LLVMContext Context;
  Expected<std::unique_ptr<Module>> M = Inputs.load(Context);
  if (!M)
    return reportError(M.takeError());
  const StructCensus Census = takeCensus(**M);
  for (const std::string &Place : Census.Left)
    outs() << Place << '\n';
  return Census.Left.empty() ? ExitSuccess : ExitFinding;
}
