//===- Wrapper.h - Copy the top function's ports in and out ---------------===//
//
// The copies are written after the rewrite, when it can be read off `F.flat`
// what it does with each piece.
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_WRAPPER_WRAPPER_H
#define RMSTRUCT_WRAPPER_WRAPPER_H

#include "plan/KernelInterface.h"
#include "plan/MadePieces.h"
#include "wrapper/CallerMemory.h"

namespace rmstruct {

/// The wrapper's copy of one field of a port.
struct PortPiece {
  const TopPort *Port;
  /// Null if the piece is all of the port.
  const Leaf *Part;
  /// Such as ".corner.x".
  std::string Path;
  llvm::Value *Storage;
  llvm::Type *Type;
  /// Where its first scalar is in the caller's memory, and the step for each of its dimensions.
  int64_t Start;
  llvm::SmallVector<int64_t, 4> Strides;
  uint8_t Use;
};

/// Adds the steps of the dimensions of the piece for \p Leaf of \p Node, in the original layout.
void addStrides(const Shape *Node, unsigned Leaf, const llvm::DataLayout &DL,
                llvm::SmallVectorImpl<int64_t> &Strides);

class Wrapper {
public:
  /// \p P has a top function, and has not been carried out yet.
  explicit Wrapper(const Plan &P);

  /// After the rewrite: finds the pieces, hands held pointers to the kernel as ports of their own,
  /// and completes the interface. Fails if the kernel changes such a pointer.
  llvm::Error connect(const MadePieces &Made);
  /// Copies \p Piece in before all else, and back at the end, as far as its use requires.
  void copy(const PortPiece &Piece);
  /// Without the form for hardware: the kernel gets the pieces as they are.
  void copyAll();
  /// Adds the checks, moves large copies to the heap, and gives the wrapper its linkage back.
  void finish(const Options &Opts);

  llvm::Function &function() const { return *Outer; }
  llvm::CallInst &call() const;
  CallerMemory &caller() { return *Caller; }
  /// The port whose memory \p Argument of the call is, in the caller's layout; or null.
  const TopPort *portPassedAs(llvm::Value *Argument) const;

  std::vector<PortPiece> Pieces;
  KernelInterface Interface;

private:
  void findPieces(const TopPort &Port, const MadePieces &Made);
  llvm::Error passByValue(const TopPort &Held);
  bool isFollowed(const UnfollowedPointer &Held) const;
  void completePorts();
  void passCallersMemory();
  void moveLargeSlotsToHeap();

  const Plan &P;
  llvm::Function *Outer = nullptr;
  std::optional<CallerMemory> Caller;
  /// For each port. The rewrite removes those that it replaces by pieces.
  std::vector<llvm::WeakVH> StandIns;
};

} // namespace rmstruct

#endif // RMSTRUCT_WRAPPER_WRAPPER_H
