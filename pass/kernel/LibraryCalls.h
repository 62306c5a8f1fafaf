//===- LibraryCalls.h - What a library's functions mean to hardware -------===//

#ifndef RMSTRUCT_KERNEL_LIBRARYCALLS_H
#define RMSTRUCT_KERNEL_LIBRARYCALLS_H

#include "llvm/IR/InstrTypes.h"
#include "llvm/IR/Intrinsics.h"

#include <optional>

namespace rmstruct {

/// Whether `<math.h>` declares a function \p Name of numbers, or of those and the address of one.
bool isInMathHeader(llvm::StringRef Name);

/// The name that libm has for the intrinsic \p Which on `double`, if it has such a function.
llvm::StringRef mathNameOf(llvm::Intrinsic::ID Which);

/// The name in libm of the function or intrinsic \p F, such as "sinf"; empty if it is none.
std::string operatorNameOf(const llvm::Function &F);

/// Whether \p Call ends the program because something is wrong, as a failed `assert` does.
/// \p FollowsMessage says that something has just been printed.
bool isFailure(const llvm::CallBase &Call, bool FollowsMessage);

/// Marks such a call of `exit` in the form for hardware. The ports stay copies, so if one may have
/// been written, the simulation stops before a handler can look at the caller's memory.
inline constexpr llvm::StringLiteral FailingExitAttribute = "rm_struct.failing_exit";

/// A function that formats or prints text, and does nothing else.
struct TextFunction {
  /// It writes to a standard stream without being told.
  bool Prints = false;
  /// It writes through its arguments from `First` up to `End`, and through no other. A pointer that
  /// it returns leads into the first argument.
  unsigned First = 0;
  unsigned End = 1;
  /// It formats an integer or fixed-point class of a vendor's.
  bool IsVendors = false;
};

std::optional<TextFunction> textFunctionOf(const llvm::Function &F);

/// Whether \p Call is of a relative of `printf`, with a format that may have `%n`.
bool mayStoreCount(const llvm::CallBase &Call);

/// Whether \p Pointer is the standard output or error stream, of C or of C++.
bool isConsole(const llvm::Value &Pointer);

/// Whether debug info, or else the name, shows that \p F comes from the header of a library.
bool isFromLibraryHeader(const llvm::Function &F);

} // namespace rmstruct

#endif // RMSTRUCT_KERNEL_LIBRARYCALLS_H
