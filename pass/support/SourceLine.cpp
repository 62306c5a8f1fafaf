//===- SourceLine.cpp - Where the source has something --------------------===//

#include "support/SourceLine.h"

#include "support/SourceNames.h"

#include "llvm/IR/GlobalVariable.h"
#include "llvm/IR/Instruction.h"

using namespace llvm;

namespace rmstruct {

SourceLine lineOf(const Value *V) {
  if (const auto *I = dyn_cast_or_null<Instruction>(V)) {
    // Code that the compiler made up has no line; the next that has one is near.
    unsigned Left = 64;
    for (const Instruction *Near = I; Near && Left-- > 0; Near = Near->getNextNode())
      if (const DILocation *At = Near->getDebugLoc(); At && At->getLine() > 0)
        return {At->getFilename().str(), At->getLine(), At->getColumn()};
    V = I->getFunction();
  }
  if (const auto *Param = dyn_cast_or_null<Argument>(V))
    V = Param->getParent();
  if (const auto *F = dyn_cast_or_null<Function>(V); F && F->getSubprogram())
    return {F->getSubprogram()->getFilename().str(), F->getSubprogram()->getLine()};
  if (const auto *Global = dyn_cast_or_null<GlobalVariable>(V))
    if (const DIVariable *Source = sourceVariableOf(const_cast<GlobalVariable &>(*Global)))
      return {Source->getFilename().str(), Source->getLine()};
  return {};
}

} // namespace rmstruct
