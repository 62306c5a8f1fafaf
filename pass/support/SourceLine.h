//===- SourceLine.h - Where the source has something ----------------------===//

#ifndef RMSTRUCT_SUPPORT_SOURCELINE_H
#define RMSTRUCT_SUPPORT_SOURCELINE_H

#include "llvm/IR/Value.h"

#include <string>

namespace llvm {
class DILocation;
class DIVariable;
} // namespace llvm

namespace rmstruct {

struct SourceLine {
  std::string File;
  /// 0 if unknown.
  unsigned Line = 0;
  unsigned Column = 0;
};

SourceLine lineOf(const llvm::DILocation &At);
SourceLine lineOf(const llvm::DIVariable &Source);
/// The place of an instruction, a function or a global.
SourceLine lineOf(const llvm::Value *V);

} // namespace rmstruct

#endif // RMSTRUCT_SUPPORT_SOURCELINE_H
