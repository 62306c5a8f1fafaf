//===- SharedState.h - Make parameters of a kernel's shared variables -----===//
//
// Hardware shares no memory with its bench, so a variable that both use must be
// a port. The kernel gets its address as one more parameter, and from then on
// it is a port like any other:
//
//   define i32 @kernel.flat(i32 %x)      define i32 @kernel.flat(i32 %x, ptr %gain)
//     %g = load i32, ptr @gain             %g = load i32, ptr %gain
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_KERNEL_SHAREDSTATE_H
#define RMSTRUCT_KERNEL_SHAREDSTATE_H

#include "RmStruct/RmStruct.h"

#include "llvm/IR/Module.h"
#include "llvm/Support/Error.h"

namespace rmstruct {

/// A variable that code outside the kernel may use, and that cannot become a port.
struct StuckVariable {
  std::string Name;
  /// For a constant local: the symbol of its guard. If that goes, the value depended on no caller.
  std::string Guard = {};
};

/// A static local of an inline function or a template, which the kernel has taken for its own.
struct StaticLocal {
  std::string Symbol;
  std::string Name;
  /// As above.
  std::string Guard;
};

bool isSharedStaticLocal(const llvm::GlobalVariable &Global);
/// The flag that says whether the static local \p Global has been initialised; or null.
llvm::GlobalVariable *guardOf(llvm::GlobalVariable &Global);
/// As the source has it, without any scope.
std::string variableNameOf(llvm::GlobalVariable &Global);

/// For a kernel that is the whole program: hides all but `main`, and removes what is then unused.
void closeProgram(llvm::Module &M);

struct SharedState {
  /// The kernel, with one more parameter for each of `Passed`.
  llvm::Function *Flat;
  std::vector<llvm::GlobalVariable *> Passed;
  std::vector<StuckVariable> Stuck;
};

/// \p Flat has its own copy of each function that it calls, and no caller yet. Fails if a
/// `--state` names no variable that the kernel defines.
llvm::Expected<SharedState> passSharedState(llvm::Function &Flat, const Options &Opts);

} // namespace rmstruct

#endif // RMSTRUCT_KERNEL_SHAREDSTATE_H
