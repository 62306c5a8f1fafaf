//===- Progress.cpp - A status line for long work -------------------------===//

#include "driver/Progress.h"

using namespace llvm;

namespace rmstruct {

static constexpr StringLiteral EraseLine = "\r\033[K";
// A line that wrapped could not be erased.
static constexpr StringLiteral WrapOff = "\033[?7l";
static constexpr StringLiteral WrapOn = "\033[?7h";

void Progress::show(const Twine &Status) {
  if (!OS.is_displayed())
    return;
  OS << (EraseLine + WrapOff + Status + WrapOn).str();
  OS.flush();
  Visible = true;
}

void Progress::show(uint64_t Done, uint64_t Total, const Twine &Status) {
  show("[" + Twine(Done) + "/" + Twine(Total) + "] " + Status);
}

void Progress::clear() {
  if (!Visible)
    return;
  OS << EraseLine;
  OS.flush();
  Visible = false;
}

} // namespace rmstruct
