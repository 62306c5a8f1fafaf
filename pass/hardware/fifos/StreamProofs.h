//===- StreamProofs.h - Show that FIFOs can stand in for a class ----------===//
//
// A FIFO moves the values of fields, starts empty, and does nothing else. Each
// proof fails with the cause if the class may do more than that for the kernel.
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_HARDWARE_FIFOS_STREAMPROOFS_H
#define RMSTRUCT_HARDWARE_FIFOS_STREAMPROOFS_H

#include "hardware/Passes.h"
#include "hardware/fifos/StreamCalls.h"
#include "hardware/startup/Effects.h"

namespace rmstruct {

class StreamProofs {
public:
  /// \p Real are the functions that simulate the operations of \p Flat on \p Class.
  StreamProofs(const StreamClass &Class, llvm::ArrayRef<llvm::GlobalValue *> Real,
               llvm::Function &Flat, TypeShapes &Types, const Encodings &Codes);

  /// Neither the members nor the kernel write a variable that the other uses.
  llvm::Error sharesNothing() const;
  /// To copy or move an element copies each field, and to destroy one does nothing.
  llvm::Error copiesFields();
  /// The objects that one of \p Openings constructs are empty then, and so are the kernel's global
  /// ones when `main` starts.
  llvm::Error startsEmpty(llvm::ArrayRef<llvm::Function *> Openings);

private:
  bool isFieldwise(llvm::Function &Copy, const llvm::DIType &Of);
  bool mayFill(llvm::Function &Setup) const;
  bool isEmptyAfter(llvm::ArrayRef<llvm::Function *> Setup, llvm::GlobalVariable *Objects);

  const StreamClass &Class;
  llvm::Function &Flat;
  llvm::Module &M;
  TypeShapes &Types;
  const Encodings &Codes;
  const SymbolSet OfMembers;
  const SymbolSet OfKernel;
  FunctionPasses Passes;
};

} // namespace rmstruct

#endif // RMSTRUCT_HARDWARE_FIFOS_STREAMPROOFS_H
