//===- TopFunction.h - Separate a kernel from the ABI that callers know ---===//
//
// The kernel gets its own copy of each function that it calls, so no other caller
// constrains its form. To the plan, each port is a slot of the wrapper's:
//
//   define @F(ptr %p) { body }                define @F.flat(ptr %p) { body }
//                                             define @F(ptr %p) { call @F.flat(ptr %stand_in) }
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_KERNEL_TOPFUNCTION_H
#define RMSTRUCT_KERNEL_TOPFUNCTION_H

#include "RmStruct/RmStruct.h"
#include "kernel/SharedState.h"
#include "kernel/SimulationCode.h"
#include "layout/SourceParts.h"

#include "llvm/IR/Instructions.h"
#include "llvm/IR/ValueHandle.h"
#include "llvm/Support/Error.h"

namespace rmstruct {

/// Memory of the caller's that the top function gets: behind a pointer parameter, behind a pointer
/// that such memory holds, or a variable that both use.
struct TopPort : PointerParameter {
  /// The number of the kernel's parameter that leads to it.
  unsigned Parameter = 0;
  /// What the wrapper passes on. It becomes the pieces, or else the caller's memory again.
  llvm::AllocaInst *StandIn = nullptr;
  /// The number of elements; 0 if unknown.
  uint64_t Extent = 0;
  /// The `depth` of its interface pragma; 0 without one.
  uint64_t Depth = 0;
  /// The size of an element, as the source, debug info or `--port` states it; 0 if none does.
  uint64_t ElementBytes = 0;
  /// Its pieces have the extent as a dimension. That may be 1, if the kernel can step beyond it.
  bool IsArray = false;
  /// It is an array of unknown extent, which only an entry point may have.
  bool IsUnbounded = false;
  /// A wrapper has no memory in its address space to copy it to.
  bool IsOutOfReach = false;
  /// It is a parameter or a result whose address only the kernel knows.
  bool IsPrivate = false;
  /// For a held pointer: its offset behind the parameter, and the wrapper's store of `StandIn`
  /// there.
  std::optional<int64_t> HeldAt;
  llvm::WeakVH Link;
  /// It is a variable. `Link` is then a call that has its address, so that it keeps its layout.
  bool IsShared = false;
  /// The type of that variable, unless it is an array whose size is not declared.
  llvm::Type *WholeType = nullptr;
};

/// A pointer to structs that a parameter holds, and that no port stands for.
struct UnfollowedPointer {
  std::string Name;
  unsigned Parameter;
  int64_t Offset;
  const llvm::DIType *Target;
};

struct TopFunction {
  /// `F.flat`, with the kernel's body. Null if there is no top function.
  llvm::Function *Flat = nullptr;
  /// The call of `Flat` in the wrapper `F`.
  llvm::CallInst *Call = nullptr;
  /// Where `Flat` builds the struct that it returns, if that is known.
  llvm::WeakTrackingVH ResultSlot;
  /// A held pointer follows the port that holds it.
  std::vector<TopPort> Ports;
  std::vector<UnfollowedPointer> Unfollowed;
  std::vector<StuckVariable> Stuck;
  /// Known in the form for hardware.
  std::vector<StaticLocal> StaticLocals;
  SimulatedStatements Simulated;
  /// The wrapper's own. Its body lacks the copies until the rewrite is done, so it is weak until
  /// then: no analysis may read off that body what a call does.
  llvm::GlobalValue::LinkageTypes Linkage = llvm::GlobalValue::ExternalLinkage;
};

/// Finds the function that `--top` names. Changes nothing.
llvm::Expected<llvm::Function *> findTop(llvm::Module &M, const Options &Opts);

/// Whether an earlier run has made \p Top a wrapper.
bool isWrapper(const llvm::Function &Top);

/// The slot in which clang's code for \p Top builds the struct that it returns, or null.
/// Normalising hides which it is.
llvm::AllocaInst *findResultSlot(llvm::Function &Top);

/// Gives the function that a kernel calls in the place of a callee; null to keep that.
using CalleeChooser = llvm::function_ref<llvm::Function *(llvm::CallBase &)>;

/// Moves the body of \p Top to `F.flat`, gives that its own copies of all it calls, and makes
/// \p Top a wrapper. \p Top has been normalised. Fails if a `--port` or a `--state` does not fit.
llvm::Expected<TopFunction> separateTop(llvm::Function &Top, const llvm::Value *ResultSlot,
                                        const Options &Opts, CalleeChooser Substitute);

} // namespace rmstruct

#endif // RMSTRUCT_KERNEL_TOPFUNCTION_H
