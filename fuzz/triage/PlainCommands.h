//===- PlainCommands.h - A fault in terms of opt and lli alone ------------===//

#ifndef RMSTRUCT_FUZZ_TRIAGE_PLAINCOMMANDS_H
#define RMSTRUCT_FUZZ_TRIAGE_PLAINCOMMANDS_H

#include "fuzz/triage/Report.h"

namespace rmstruct {

/// Lines of shell that show the fault to a reader who has only LLVM and any plugin. Nothing if the
/// culprit is rm-struct, or if it takes one of the oracle's own checks. Of \p Spell, `Rest` is
/// the plugins.
std::optional<std::string> plainCommands(const Evidence &Case, const CheckSpelling &Spell);

/// Whether there are such commands, and they need no plugin.
bool canDoWithLLVMAlone(const Evidence &Case);

/// They, as a script that exits with 1 while the fault is there.
std::string renderPlainScript(const Evidence &Case);

} // namespace rmstruct

#endif // RMSTRUCT_FUZZ_TRIAGE_PLAINCOMMANDS_H
