//===- StreamProofs.h - Show that FIFOs can stand in for a class ----------===//
//
// A FIFO moves the values of fields, starts empty, and does nothing else. Each
// proof fails with the cause if the class may do more than that for the kernel.
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_HARDWARE_FIFOS_STREAMPROOFS_H
#define RMSTRUCT_HARDWARE_FIFOS_STREAMPROOFS_H

#include "hardware/fifos/StreamCalls.h"

namespace rmstruct {

/// To copy or move an element copies each field, and to destroy one does nothing.
llvm::Error copiesFields(const StreamClass &Class, TypeShapes &Types, const Encodings &Codes);

/// Neither \p Flat nor the functions \p Real that simulate its operations write a variable that the
/// other uses.
llvm::Error sharesNothing(llvm::ArrayRef<llvm::GlobalValue *> Real, llvm::Function &Flat);

/// The objects that one of \p Openings constructs are empty then, and so are the kernel's global
/// ones when `main` starts.
llvm::Error startsEmpty(const StreamClass &Class, llvm::ArrayRef<llvm::Function *> Openings,
                        llvm::Function &Flat, StreamCalls &Streams);

} // namespace rmstruct

#endif // RMSTRUCT_HARDWARE_FIFOS_STREAMPROOFS_H
