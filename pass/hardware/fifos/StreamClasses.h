//===- StreamClasses.h - Tell FIFO classes and their members from debug info ===//

#ifndef RMSTRUCT_HARDWARE_FIFOS_STREAMCLASSES_H
#define RMSTRUCT_HARDWARE_FIFOS_STREAMCLASSES_H

#include "RmStruct/RmStruct.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Support/Error.h"

namespace rmstruct {

/// What a member of a FIFO class does.
enum class StreamMember : uint8_t {
  None,
  Read,
  ReadInto,
  TryRead,
  Write,
  TryWrite,
  Empty,
  Full,
  Size,
  Holds,
  SetName,
  Open,
  Close
};

/// Whether \p Type is that of a stream's name.
bool isText(const llvm::DIType *Type);
/// Goes by the name and the signature of \p Source.
StreamMember kindOf(const llvm::DISubprogram &Source);
inline bool isTransfer(StreamMember Kind) {
  return Kind > StreamMember::None && Kind <= StreamMember::TryWrite;
}

/// Whether both describe one class. Each file of a linked module has its own description.
bool isSameClass(const llvm::DIType *A, const llvm::DIType *B);
/// Whether \p Class is `hls::stream` or `ac_channel`.
bool isKnownStream(const llvm::DIType &Class);

llvm::Error cannotBeStream(const llvm::DIType &Class, const llvm::Twine &Cause);

/// The FIFO classes of \p M. A class that derives from one is none itself, but holds a stream as
/// any other struct may. Fails if a `--stream` names nothing.
llvm::Expected<llvm::SetVector<const llvm::DICompositeType *>>
streamClassesOf(const llvm::Module &M, const Options &Opts);

/// A stream, or an array of them, in a variable.
struct HeldStream {
  const llvm::DICompositeType *Class = nullptr;
  /// Such as ".stage.link". A class with one data member adds nothing to it.
  std::string Path = {};
  /// The offset of the first, and the step for each dimension.
  uint64_t Start = 0;
  llvm::SmallVector<uint64_t, 2> Dimensions = {};
  llvm::SmallVector<uint64_t, 2> Strides = {};
  /// How many elements it has room for, as its type says; 0 if that does not.
  uint64_t Depth = 0;

  /// Of one stream.
  uint64_t size() const { return Class->getSizeInBits() / 8; }
  /// Of all, without what lies between them.
  uint64_t bytes() const;
  /// The end of the last.
  uint64_t end() const;
  bool hasGaps() const { return Start + bytes() != end(); }
  /// Of the one with those subscripts, in the variable at \p Holder.
  llvm::Value *addressIn(llvm::IRBuilderBase &Builder, llvm::Value *Holder,
                         llvm::ArrayRef<llvm::Value *> Indices) const;
};

/// The streams in a variable of type \p Whole, which may be null.
std::vector<HeldStream> streamsIn(const llvm::DIType *Whole,
                                  llvm::function_ref<bool(const llvm::DIType *)> IsStream);

/// Fails if \p Top uses one of the vendor's other interface classes. Their headers model them with
/// threads and the heap, which say nothing of the hardware.
llvm::Error refuseInterfaceClasses(llvm::Function &Top);

} // namespace rmstruct

#endif // RMSTRUCT_HARDWARE_FIFOS_STREAMCLASSES_H
