//===- TopFunction.h - Separate a kernel from the ABI that callers know ---===//

#ifndef RMSTRUCT_PREPARE_TOPFUNCTION_H
#define RMSTRUCT_PREPARE_TOPFUNCTION_H

#include "RmStruct/RmStruct.h"
#include "layout/SourceParts.h"

#include "llvm/IR/Instructions.h"
#include "llvm/IR/ValueHandle.h"
#include "llvm/Support/Error.h"

namespace rmstruct {

/// What clang's code for a pointer parameter says of the source.
struct ParameterTraces {
  /// It is still kept in a slot, so no optimiser has dropped a type that its uses named.
  bool IsUnoptimised = false;
  /// The type of its elements, if subscripts show it.
  llvm::Type *Subscripted = nullptr;
};

/// Memory of the caller's that the top function gets: behind a pointer parameter, or behind a
/// pointer that such memory holds.
struct TopPort : PointerParameter {
  /// The number of the wrapper's parameter that leads to the caller's memory.
  unsigned Parameter = 0;
  /// What the wrapper passes on. It becomes the pieces, or else the caller's memory again.
  llvm::AllocaInst *StandIn = nullptr;
  /// The number of elements; 0 if unknown.
  uint64_t Extent = 0;
  ParameterTraces Traces;
  /// It is an array of unknown extent, which only an entry point may have.
  bool IsUnbounded = false;
  /// Its extent was given, and counts elements that may be smaller than those of the source.
  bool IsGuessed = false;
  /// A wrapper has no memory in its address space to copy it to.
  bool IsOutOfReach = false;
  /// For a held pointer: its offset behind the parameter, and the wrapper's store of `StandIn`
  /// there.
  std::optional<int64_t> HeldAt;
  llvm::WeakVH Link;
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
  /// The form for hardware gives its extent to a port of one leaf too, and may copy it.
  bool SizesLeaves = false;
  /// The wrapper's own. Its body lacks the copies until the rewrite is done, so it is weak until
  /// then: no analysis may read off that body what a call does.
  llvm::GlobalValue::LinkageTypes Linkage = llvm::GlobalValue::ExternalLinkage;
};

/// Finds the function that `--top` names. Changes nothing.
llvm::Expected<llvm::Function *> findTop(llvm::Module &M, const Options &Opts);

/// Whether an earlier run has made \p Top a wrapper.
bool isWrapper(const llvm::Function &Top);

/// What clang's code for a kernel says of the source, and normalising hides.
struct SourceTraces {
  /// The slot in which it builds the struct that it returns, or null.
  llvm::WeakVH ResultSlot;
  llvm::SmallDenseMap<unsigned, ParameterTraces> Parameters;
};

SourceTraces findSourceTraces(llvm::Function &Top);

/// Gives the function that a kernel calls in the place of a callee; null to keep that.
using CalleeChooser = llvm::function_ref<llvm::Function *(llvm::CallBase &)>;

/// Moves the body of \p Top to `F.flat`, gives that its own copies of all it calls, and makes
/// \p Top a wrapper. \p Top has been normalised. Fails if a `--port` does not fit.
llvm::Expected<TopFunction> separateTop(llvm::Function &Top, const SourceTraces &Traces,
                                        const Options &Opts, CalleeChooser Substitute);

} // namespace rmstruct

#endif // RMSTRUCT_PREPARE_TOPFUNCTION_H
