//===- PortFinder.h - Find the ports of a kernel, and their stated sizes --===//

#ifndef RMSTRUCT_KERNEL_PORTFINDER_H
#define RMSTRUCT_KERNEL_PORTFINDER_H

#include "kernel/TopFunction.h"

#include "llvm/ADT/StringMap.h"

namespace rmstruct {

/// Adds the ports and the unfollowed pointers to a `TopFunction`.
class PortFinder {
public:
  PortFinder(llvm::Function &Top, const Options &Opts, TopFunction &Made);

  /// The top function still has its body.
  void addParameters();
  /// \p Param is the kernel's for \p Global.
  void addShared(llvm::GlobalVariable &Global, llvm::Argument &Param);
  /// Fails if a `--port` names nothing, or contradicts debug info.
  llvm::Error checkRequests() const;

private:
  void addPointer(llvm::Argument &Param);
  void separateHeldPointers(TopPort &Port);
  void addValue(llvm::Argument &Param);
  void setSize(TopPort &Port, llvm::ArrayRef<std::string> Names);

  llvm::Function &Top;
  const Options &Opts;
  TopFunction &Made;
  const llvm::StringMap<uint64_t> Declared;
  std::vector<std::string> Candidates;
  std::string Contradiction;
};

} // namespace rmstruct

#endif // RMSTRUCT_KERNEL_PORTFINDER_H
