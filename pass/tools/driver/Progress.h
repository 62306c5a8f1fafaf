//===- Progress.h - A status line for long work ---------------------------===//

#ifndef RMSTRUCT_DRIVER_PROGRESS_H
#define RMSTRUCT_DRIVER_PROGRESS_H

#include "llvm/ADT/Twine.h"
#include "llvm/Support/raw_ostream.h"

#include <cstdint>

namespace rmstruct {

/// One line that is redrawn in place and erased at the end. Silent unless it is on a terminal.
class Progress {
public:
  explicit Progress(llvm::raw_ostream &OS = llvm::errs()) : OS(OS) {}
  Progress(const Progress &) = delete;
  Progress &operator=(const Progress &) = delete;
  ~Progress() { clear(); }

  void show(const llvm::Twine &Status);
  /// Shows "[DONE/TOTAL] STATUS".
  void show(uint64_t Done, uint64_t Total, const llvm::Twine &Status);

  /// Call this before printing anything else. The next `show` brings the line back.
  void clear();

private:
  llvm::raw_ostream &OS;
  bool Visible = false;
};

} // namespace rmstruct

#endif // RMSTRUCT_DRIVER_PROGRESS_H
