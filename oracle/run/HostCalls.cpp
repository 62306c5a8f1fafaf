//===- HostCalls.cpp - Let a program call the tool that runs it -----------===//

#include "oracle/run/HostCalls.h"

#include "llvm/IR/DebugInfoMetadata.h"

#include <deque>

using namespace llvm;

namespace rmstruct {

Constant *hostText(LLVMContext &Context, const Twine &Text) {
  static std::deque<std::string> Texts;
  return hostAddress(Context, Texts.emplace_back(Text.str()).c_str());
}

std::string placeOf(const Instruction &I) {
  if (const DILocation *At = I.getDebugLoc(); At && At->getLine() > 0)
    return (At->getFilename() + ":" + Twine(At->getLine())).str();
  return ("function '" + I.getFunction()->getName() + "'").str();
}

} // namespace rmstruct
