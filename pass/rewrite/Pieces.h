//===- Pieces.h - One global or stack slot for each field -----------------===//
//
// A piece has the dimensions of the arrays above its field, and that field's initial
// values in their old order.
//
//   @frame = global [500 x %Pixel]      @frame.x = global [500 x i8]
//                                       @frame.depth = global [500 x i32]
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_REWRITE_PIECES_H
#define RMSTRUCT_REWRITE_PIECES_H

#include "plan/MadePieces.h"
#include "rewrite/Pack.h"
#include "rewrite/Pointers.h"

namespace rmstruct {

class PieceMaker : DraftWriter {
public:
  PieceMaker(Draft &Code, Packer &Remains, bool NotesPieces)
      : DraftWriter(Code), Remains(Remains), NotesPieces(NotesPieces) {}

  void splitGlobals();
  void splitSlot(const Object &Own);
  /// The pieces of a port are slots of the wrapper.
  void makePort(const TopPort &Port);
  void removeUnusedSlots();
  void removeOldGlobals();
  void removeUnusedGlobals();

  /// Empty unless pieces are noted.
  MadePieces Made;

private:
  void notePieces(const Object &Own, ValuesRef Pieces);
  void splitGlobal(const Object &Own, llvm::GlobalVariable &Old);
  void initialise(const Object &Own, llvm::GlobalVariable &Old);
  Values readScalar(const Cell &Own, llvm::Constant *Pointer);

  Packer &Remains;
  const bool NotesPieces;
  std::vector<llvm::GlobalVariable *> OldGlobals;
  /// The pieces of variables that were in use, which go if nothing needs them.
  std::vector<llvm::GlobalVariable *> DisposableGlobals;
  std::vector<llvm::WeakVH> DisposableSlots;
};

} // namespace rmstruct

#endif // RMSTRUCT_REWRITE_PIECES_H
