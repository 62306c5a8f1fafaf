//===- Reason.h - Why a variable is merged or packed ----------------------===//

#ifndef RMSTRUCT_ANALYSIS_OBJECTS_REASON_H
#define RMSTRUCT_ANALYSIS_OBJECTS_REASON_H

#include "llvm/ADT/StringRef.h"

#include <cstdint>

namespace llvm {
class Value;
} // namespace llvm

namespace rmstruct {

enum class Reason : uint8_t {
  None,
  Requested,
  VaList,
  VisibleSymbol,
  FixedPlacement,
  ForeignCall,
  FixedSignature,
  AddressAsInteger,
  PointerEscapes,
  BytesObserved,
  AtomicAccess,
  UnlikeCopy,
  MixedLayouts,
  UnpooledLinks,
  IrregularAllocation,
  UnknownLayout,
  HeldPointer,
  ForeignMemory,
  UnknownOrigin,
  UntypedStorage,
  TooLarge,
  TooTangled,
  UnsupportedUse,
  VirtualCall,
  DynamicCast,
  UnpooledObjects,
  WatchedPort,
  RetainedPort,
  ComparedPort,
  UncheckedTarget,
  // Obstacles to the form for hardware.
  InexactWidth,
  ScalarInMemory,
  UnknownMemory,
  PointerAsInteger,
  PartialAccess,
  UnknownExtent,
  ExposedPort,
  SharedState,
  OpaqueStream,
  CallWithoutBody,
  UnstructuredFlow,
  NoSourceForm,
};

struct ReasonText {
  /// Stable: users match on it.
  llvm::StringRef Code;
  /// Completes "'x' is packed: ...", or follows the subject of an obstacle.
  llvm::StringRef Cause;
  /// What the user can change.
  llvm::StringRef Advice;
};

const ReasonText &describe(Reason Why);

/// Whether `--strict` accepts a variable that is packed for this reason.
inline bool isAccepted(Reason Why) { return Why == Reason::Requested || Why == Reason::VaList; }

/// A reason, and the instruction or global that gave it.
struct Blame {
  Reason Why = Reason::None;
  const llvm::Value *Use = nullptr;

  explicit operator bool() const { return Why != Reason::None; }
};

} // namespace rmstruct

#endif // RMSTRUCT_ANALYSIS_OBJECTS_REASON_H
