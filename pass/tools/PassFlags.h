//===- PassFlags.h - The options of the pass on a command line ------------===//

#ifndef RMSTRUCT_TOOLS_PASSFLAGS_H
#define RMSTRUCT_TOOLS_PASSFLAGS_H

#include "Parameters.h"

#include "llvm/Support/CommandLine.h"

#include <deque>

namespace rmstruct {

/// Registers `--library`, and a flag for each parameter of the pass but `whole-program`, which
/// follows from the module. Create it before the `Tool`.
class PassFlags {
public:
  explicit PassFlags(llvm::cl::SubCommand &Command = llvm::cl::SubCommand::getTopLevel());

  /// Whether the command line has any of them.
  bool areGiven() const;
  /// Whether the `options` \p Opts let a module with `main` be a whole program.
  bool allowWholeProgram(const Options &Opts) const;
  /// Leaves `WholeProgram` unset.
  llvm::Expected<Options> options() const;
  /// Whether \p M is flattened as a whole program, given the `options` \p Opts.
  bool isWholeProgram(const llvm::Module &M, const Options &Opts) const;

private:
  llvm::cl::opt<bool> Library;
  std::deque<llvm::cl::opt<bool>> Switches;
  std::deque<llvm::cl::list<std::string>> Lists;
};

} // namespace rmstruct

#endif // RMSTRUCT_TOOLS_PASSFLAGS_H
