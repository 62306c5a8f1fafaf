//===- Provenance.h - Whether a pointer of the kernel leads into a port ---===//

#ifndef RMSTRUCT_WRAPPER_PROVENANCE_H
#define RMSTRUCT_WRAPPER_PROVENANCE_H

#include "wrapper/AccessChecks.h"

#include "llvm/ADT/SetVector.h"

namespace rmstruct {

/// With neither flag, a pointer leads to memory of the kernel's own.
struct Provenance {
  /// It may lead into what the kernel gets for a port.
  bool MayBePort = false;
  /// It may lead into memory that the caller can have passed as a port.
  bool MayBeCallers = false;
  /// It is always the first byte of this.
  const Bounded *Start = nullptr;

  bool isOwn() const { return !MayBePort && !MayBeCallers; }
  bool operator==(const Provenance &) const = default;
};

/// Follows pointers through parameters. One that is loaded or returned may be anything.
class Provenances {
public:
  Provenances(llvm::CallInst &Call, llvm::ArrayRef<Bounded> Ports);

  /// All with a body that the call may run, other than the checks themselves.
  const llvm::SetVector<llvm::Function *> &functions() const { return Functions; }
  Provenance of(llvm::Value &Pointer);

private:
  Provenance ofRoot(llvm::Value &Root);
  std::optional<Provenance> gather(llvm::Argument &Param);

  llvm::CallInst &Call;
  llvm::SetVector<llvm::Function *> Functions;
  /// For ports, globals, and the parameters that some call has reached.
  llvm::DenseMap<const llvm::Value *, Provenance> Known;
};

} // namespace rmstruct

#endif // RMSTRUCT_WRAPPER_PROVENANCE_H
