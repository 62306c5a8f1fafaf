//===- CrashStack.h - Where a forked child crashed ------------------------===//

#ifndef RMSTRUCT_ORACLE_RUN_CRASHSTACK_H
#define RMSTRUCT_ORACLE_RUN_CRASHSTACK_H

#include "llvm/ADT/StringRef.h"

#include <string>
#include <vector>

namespace rmstruct {

struct StackFrame {
  /// Demangled, without parameters. For code without a name, its library and its offset in that.
  std::string Function;
  /// The frame is in the tool or a plugin, not in LLVM or a system library.
  bool IsOwn = false;
};

/// Within `runForked`, makes a crash reply with its stack.
void replyWithStackOnCrash();

/// Names the frames in that reply, innermost first, but not those of the oracle around the passes.
/// The child was a fork of this process, so its addresses are valid here.
std::vector<StackFrame> passFramesIn(llvm::StringRef Reply);

} // namespace rmstruct

#endif // RMSTRUCT_ORACLE_RUN_CRASHSTACK_H
