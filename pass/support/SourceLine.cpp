//===- SourceLine.cpp - Where the source has something --------------------===//

#include "support/SourceLine.h"

#include "support/SourceNames.h"

#include "llvm/IR/GlobalVariable.h"
#include "llvm/IR/Instruction.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace rmstruct {

/// Clang cuts from an absolute path all that it shares with the working folder, and the rest alone
/// would lead nowhere.
static std::string pathOf(const DIFile *File) {
  if (!File)
    return "";
  const std::string Folder = (File->getDirectory() + "/").str();
  SmallString<128> Here;
  const bool IsCut = Folder.size() > 1 && sys::path::is_relative(File->getFilename()) &&
                     !sys::fs::current_path(Here) && Here.starts_with(Folder);
  return (IsCut ? Folder : "") + File->getFilename().str();
}

SourceLine lineOf(const DILocation &At) {
  return {pathOf(At.getFile()), At.getLine(), At.getColumn()};
}

SourceLine lineOf(const DIVariable &Source) { return {pathOf(Source.getFile()), Source.getLine()}; }

SourceLine lineOf(const Value *V) {
  if (const auto *I = dyn_cast_or_null<Instruction>(V)) {
    // Code that the compiler made up has no line; the next that has one is near.
    unsigned Left = 64;
    for (const Instruction *Near = I; Near && Left-- > 0; Near = Near->getNextNode())
      if (const DILocation *At = Near->getDebugLoc(); At && At->getLine() > 0)
        return lineOf(*At);
    V = I->getFunction();
  }
  if (const auto *Param = dyn_cast_or_null<Argument>(V))
    V = Param->getParent();
  if (const auto *F = dyn_cast_or_null<Function>(V); F && F->getSubprogram())
    return {pathOf(F->getSubprogram()->getFile()), F->getSubprogram()->getLine()};
  if (const auto *Global = dyn_cast_or_null<GlobalVariable>(V))
    if (const DIVariable *Source = sourceVariableOf(const_cast<GlobalVariable &>(*Global)))
      return lineOf(*Source);
  return {};
}

} // namespace rmstruct
