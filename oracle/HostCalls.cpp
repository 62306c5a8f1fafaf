//===- HostCalls.cpp - Let a program call the tool that runs it -----------===//

#include "oracle/HostCalls.h"

#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/Support/StringSaver.h"

using namespace llvm;

namespace rmstruct {

Constant *hostText(LLVMContext &Context, const Twine &Text) {
  static BumpPtrAllocator Storage;
  return hostAddress(Context, StringSaver(Storage).save(Text).data());
}

std::string placeOf(const Instruction &I) {
  if (const DILocation *At = I.getDebugLoc(); At && At->getLine() > 0)
    return (At->getFilename() + ":" + Twine(At->getLine())).str();
  return ("function '" + I.getFunction()->getName() + "'").str();
}

} // namespace rmstruct
