//===- Edits.h - The changes that a reduction tries -----------------------===//

#ifndef RMSTRUCT_FUZZ_TRIAGE_EDITS_H
#define RMSTRUCT_FUZZ_TRIAGE_EDITS_H

#include "llvm/ADT/ArrayRef.h"

namespace llvm {
class Instruction;
class Module;
} // namespace llvm

namespace rmstruct {

/// Each removes one kind of annotation from a whole module.
llvm::ArrayRef<void (*)(llvm::Module &)> annotationEdits();

/// Gives each local array and struct a value, so that the loops which fill them can go.
void fillLocals(llvm::Module &M);

/// Gives each local a value, and puts zero in the place of each undefined operand.
void defineAll(llvm::Module &M);

/// Ends `main` at its first `printf`, with the last number as the exit status.
void returnWhatIsPrinted(llvm::Module &M);

/// A change that is tried on many instructions at once. Of those that it applies to, it may erase
/// only the one that it is given.
struct InstructionEdit {
  bool (*Applies)(const llvm::Instruction &);
  void (*Change)(llvm::Instruction &);
};

/// These remove calls, then stores, then branches and loops.
llvm::ArrayRef<InstructionEdit> statementEdits();
/// These cut short the arithmetic and the slots that the statements which are left depend on.
llvm::ArrayRef<InstructionEdit> valueEdits();

} // namespace rmstruct

#endif // RMSTRUCT_FUZZ_TRIAGE_EDITS_H
