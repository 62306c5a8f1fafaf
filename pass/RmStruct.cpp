//===- RmStruct.cpp - The pass --------------------------------------------===//

#include "RmStruct/RmStruct.h"

using namespace llvm;

namespace rmstruct {

PreservedAnalyses RmStructPass::run(Module &, ModuleAnalysisManager &) {
  return PreservedAnalyses::all();
}

} // namespace rmstruct
