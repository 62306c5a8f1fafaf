//===- VirtualTables.h - Find virtual calls, and the tables that they read -===//

#ifndef RMSTRUCT_LOWER_VIRTUALTABLES_H
#define RMSTRUCT_LOWER_VIRTUALTABLES_H

#include "llvm/IR/Instructions.h"

#include <optional>

namespace rmstruct {

/// The address in a virtual table that objects of one class hold.
struct AddressPoint {
  llvm::GlobalVariable *Table;
  uint64_t Offset;
  /// They are numbered from 0. Without type information, each table is one of its own.
  unsigned Hierarchy = 0;

  /// What is \p Slot bytes further on, in the same part of the table; null if there is nothing.
  llvm::Constant *entry(uint64_t Slot) const;
  /// The constants that spell this address.
  llvm::SmallVector<llvm::Constant *, 2> spellings() const;
};

/// Those of the tables whose contents are known.
std::vector<AddressPoint> findAddressPoints(llvm::Module &M);

/// A call of a function that is loaded from a constant distance behind some pointer.
struct TableCall {
  llvm::CallBase *Call;
  llvm::Value *Table;
  uint64_t Slot;

  /// The argument from which the pointer to the table was loaded, or null.
  llvm::Use *receiver() const;
};

std::optional<TableCall> asTableCall(llvm::CallBase &Call);

/// Removes each of \p Tables that nothing needs, with the functions and the type information that
/// only such tables lead to. A function that \p Top names stays.
void dropUnusedTables(llvm::ArrayRef<llvm::GlobalVariable *> Tables, bool IsWholeProgram,
                      llvm::StringRef Top);

} // namespace rmstruct

#endif // RMSTRUCT_LOWER_VIRTUALTABLES_H
