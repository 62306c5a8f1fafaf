//===- StructMemory.h - The memory that a report must list ----------------===//
//
// This reads the input alone, and errs on the side of asking for less: only a use through a struct
// type of several fields counts.
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_ORACLE_CHECKS_STRUCTMEMORY_H
#define RMSTRUCT_ORACLE_CHECKS_STRUCTMEMORY_H

#include "RmStruct/RmStruct.h"
#include "oracle/pipeline/PassRunner.h"

namespace rmstruct {

class StructMemory {
public:
  /// Reads \p Given before the pass changes it.
  StructMemory(llvm::Module &Given, const Options &Mode);

  /// Sets an objection of \p Result if the names in \p Reported leave something out, or if
  /// `strict` has passed though its outcomes say otherwise. Where a heap
  /// block goes cannot be read off, so that may be left to a run; see `PassResult::Heap`.
  void compare(llvm::ArrayRef<std::string> Reported, const llvm::Module &Output,
               PassResult &Result) const;

  /// The objection to a report that lacks \p What.
  static Objection omission(llvm::StringRef Storage, const llvm::Twine &What);

private:
  struct Variable {
    llvm::StringRef Storage;
    /// In the IR and in the source.
    std::string Name, SourceName;
    /// Empty for a global.
    std::string Function;
    /// Its function may go with a table of virtual functions.
    bool MayBeOverride;
  };

  void add(llvm::Value &Root);

  std::vector<Variable> Variables;
  /// The variables with a member array in which other structs are kept.
  std::vector<std::string> Arenas;
  /// The pointer parameters of the top function.
  std::vector<std::string> Ports;
  /// The functions that the report covers.
  std::vector<std::string> Covered;
  uint64_t Allocations = 0;
  /// Of those, the ones that are plainly used as a struct, by their place.
  std::vector<std::string> StructAllocations;
  bool SelectsMembers = false;
  /// A block of unions is not listed, though their members may be structs.
  bool MayAllocateUnions = false;
  /// A pool is one entry for all the nodes of a type.
  bool IsPooled = false;
  bool GlobalsMayBePorts = false;
  bool IsStrict = false;
};

/// For `JitExecutor::with`. Observes the place of each allocation in \p Functions once one of them
/// uses a block of it as a struct. If there are other functions, the first is the kernel.
void watchHeap(llvm::Module &M, llvm::ArrayRef<std::string> Functions);

} // namespace rmstruct

#endif // RMSTRUCT_ORACLE_CHECKS_STRUCTMEMORY_H
