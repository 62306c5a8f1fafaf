//===- CallerMemory.h - The wrapper's dealings with its caller's memory ---===//
//
// Around the copies of the fields, the wrapper has this for each port:
//
//   stop if it is null, or overlaps an earlier port
//   before = the caller's bytes; now = before
//   ... copy from now, call the kernel, copy back to now ...
//   write the bytes in which now differs from before
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_WRAPPER_CALLERMEMORY_H
#define RMSTRUCT_WRAPPER_CALLERMEMORY_H

#include "plan/Plan.h"
#include "wrapper/AccessChecks.h"
#include "wrapper/Runtime.h"

namespace rmstruct {

class CallerMemory {
public:
  CallerMemory(const Plan &P, llvm::Function &Outer);

  /// The address of the caller's memory. It may be used anywhere in the wrapper.
  llvm::Value *outsideOf(const TopPort &Port);
  /// The kernel takes it that \p Bytes of \p Port are its own, for \p Use.
  void claim(const TopPort &Port, uint64_t Bytes, uint8_t Use);
  /// What the fields of a claimed port are copied from and to.
  llvm::Value *stageOf(const TopPort &Port);
  /// The kernel gets \p Bytes at \p Storage for a claimed port.
  void bound(const TopPort &Port, llvm::Value &Storage, uint64_t Bytes);
  /// The kernel takes it that no port whose address it compares is \p Global.
  void noteCompared(llvm::GlobalVariable &Global) { Compared.emplace_back(&Global); }
  /// Returns the number by which the run time knows \p Bits, which did not fit the port \p Name.
  unsigned addExcess(llvm::AllocaInst &Bits, const llvm::Twine &Name);
  /// Such as "port 'in' of 'shade'".
  llvm::Constant *nameOf(const llvm::Twine &Port);

  /// Emits all this around \p Call, and with \p ChecksKernel the checks inside the kernel.
  TableRows finish(llvm::CallInst &Call, bool ChecksKernel);

private:
  struct Claim {
    uint64_t Bytes = 0;
    uint8_t Use = 0;
    /// What stands for an address that is no parameter, until `finish`.
    llvm::WeakVH Outside;
    llvm::WeakVH Stage;
  };

  Claim &claimOf(const TopPort &Port) { return Claims[&Port - P.Top.Ports.data()]; }
  llvm::AllocaInst *addBytes(uint64_t Count, const llvm::Twine &Name);
  void fillRow(unsigned Row, llvm::Value *First, uint64_t Bytes, llvm::Value *Name);
  llvm::Value *resolve(const TopPort &Port);
  void enter(const TopPort &Port, llvm::Value *Outside, unsigned Row);
  void stage(const TopPort &Port, llvm::Value *Outside);
  llvm::Value *surroundByGaps(llvm::AllocaInst &Copy, uint64_t Bytes);

  const Plan &P;
  llvm::Function &Outer;
  llvm::IRBuilder<> Builder;
  llvm::Type *Size;
  /// Has its size only in `finish`.
  llvm::AllocaInst *Table = nullptr;
  std::vector<Claim> Claims;
  std::vector<Bounded> Bounds;
  std::vector<llvm::WeakVH> Compared;
  std::vector<std::pair<llvm::AllocaInst *, llvm::Constant *>> Excesses;
  llvm::StringMap<llvm::Constant *> Names;
};

} // namespace rmstruct

#endif // RMSTRUCT_WRAPPER_CALLERMEMORY_H
