//===- Effects.h - What a part of the module may do to the rest -----------===//

#ifndef RMSTRUCT_HARDWARE_STARTUP_EFFECTS_H
#define RMSTRUCT_HARDWARE_STARTUP_EFFECTS_H

#include "support/Reach.h"

#include "llvm/IR/Module.h"

namespace rmstruct {

/// Whether \p Symbol is the C or C++ library's or the pass's own. Such code runs no function of the
/// program's that it has not been handed.
bool isOfLibrary(const llvm::GlobalValue &Symbol);

/// The variables of the program's in \p Code that are no constants.
std::vector<llvm::GlobalVariable *> variablesIn(const SymbolSet &Code);

/// Whether \p Code may run a function of the program's that the module does not show.
bool callsUnseenCode(const SymbolSet &Code);

/// Whether the program may go on after a call of \p F, other than by its one return.
bool mayJumpOut(llvm::Function &F);

/// Whether \p Code may write \p Global, or let its address go to code that does.
bool mayWrite(const SymbolSet &Code, llvm::GlobalVariable &Global);

} // namespace rmstruct

#endif // RMSTRUCT_HARDWARE_STARTUP_EFFECTS_H
