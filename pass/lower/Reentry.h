//===- Reentry.h - Whether the program can run within a library call ------===//
//
// A call that works on a gathered copy is right only if nobody can tell before it
// is over. A signal handler, a stream's callback or a cancelled thread could look
// at the variable in the middle of the call, or leave the call for good.
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_LOWER_REENTRY_H
#define RMSTRUCT_LOWER_REENTRY_H

#include "analysis/objects/LibraryTable.h"

namespace rmstruct {

class Reentry {
public:
  Reentry(const llvm::Module &M, bool IsWholeProgram);

  /// Whether \p Callee may be given a copy of a part of \p Storage, which it perhaps \p Writes.
  bool allowsCopy(const LibraryFunction &Callee, const llvm::Value &Storage, bool Writes) const;

private:
  const bool IsWholeProgram;
  const bool WhileWaiting;
  const bool ThroughStreamBuffer;
};

/// Whether \p M calls one of the well-known functions that start a thread.
bool startsThreads(const llvm::Module &M);

} // namespace rmstruct

#endif // RMSTRUCT_LOWER_REENTRY_H
