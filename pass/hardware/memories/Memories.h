//===- Memories.h - The arrays and scalars that a kernel keeps in memory --===//
//
// A memory is a global or a stack slot. While the passes of this folder run, a
// global also stands in for each port, and for each slot that a helper uses, so
// that no pointer to a memory crosses a call.
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_HARDWARE_MEMORIES_MEMORIES_H
#define RMSTRUCT_HARDWARE_MEMORIES_MEMORIES_H

#include "hardware/widths/Encoding.h"
#include "plan/KernelInterface.h"
#include "support/Pragmas.h"

#include "llvm/IR/IRBuilder.h"

#include <deque>

namespace rmstruct {

struct TopPort;

/// The widest integer that fields are joined into.
inline constexpr uint64_t MaxWordWidth = 1 << 16;

/// What is known of a memory besides its type.
struct Memory {
  enum class Role : uint8_t {
    /// It is the global or the slot that it seems to be.
    Own,
    /// It stands for a slot of each of `Homes`.
    Lifted,
    /// It stands for memory of the caller's, for a parameter, or for a result.
    Reference,
    Value,
    Result,
  };

  /// Null once it is in registers, or has been replaced.
  llvm::WeakVH Storage;
  llvm::Type *Type = nullptr;
  Role Is = Role::Own;
  llvm::SmallVector<llvm::Function *, 1> Homes;
  Encoding Code;

  /// The variable or parameter that it is a field of.
  std::string Owner;
  const llvm::DIType *Declared = nullptr;
  SourceLine Line;
  const Variable *Planned = nullptr;
  /// Tells apart the variables that inlining makes of one. Ports are numbered in their order.
  unsigned Instance = 0;
  /// Orders the fields of one variable.
  uint64_t Position = 0;
  /// The bit at which its first scalar starts in an element of the variable.
  uint64_t Start = 0;
  /// How many of its dimensions are those of the variable.
  unsigned OuterRank = 0;
  /// Those of a port are for any of its fields, and stay on the top function.
  Pragmas Directives;

  /// The memory of the caller's that it is a field of.
  const TopPort *Port = nullptr;
  /// The same, for FIFOs and volatile memory: the wrapper passes the caller's own, and has no copy.
  const TopPort *Passed = nullptr;
  /// For a pointer to memory of which nothing can be assumed: what that is said to be.
  llvm::Type *Pointee = nullptr;
  /// Code that the pass does not see is known not to write it.
  bool IsNeverWritten = false;
  /// For spare bits: the kernel gives them a value that its caller can see.
  bool IsOverwritten = false;
  bool IsReplaced = false;
  /// Set at the end.
  bool IsUsed = false;
  /// For the spare bits between bit-fields.
  std::optional<llvm::APInt> Spare;
  /// For a FIFO: what it carries, and the `Usage` of that.
  llvm::Type *Carried = nullptr;
  uint8_t CarriedUse = 0;
  /// As in a `FlatField`.
  uint64_t Depth = 0;
  uint64_t Beats = 1;
  /// For an aggregate.
  std::vector<BitRange> Fields;

  bool isPort() const { return Is >= Role::Reference; }
  std::string name() const { return Owner + Code.Path; }
  llvm::Align elementAlignment() const;
  FlatField describe() const;
};

/// A load or a store of one element.
struct ElementAccess {
  llvm::Instruction *At;

  llvm::SmallVector<llvm::Value *, 4> indices() const;
};

/// The type of the memory \p V; null if it is none.
llvm::Type *memoryTypeOf(const llvm::Value *V);
/// The subscripts by which \p Address is an element of a memory, if it has that very form.
std::optional<llvm::SmallVector<llvm::Value *, 4>> subscriptsIn(llvm::Value *Address);
/// All uses of \p Storage, unless one is anything but such an access.
std::optional<std::vector<ElementAccess>> accessesOf(llvm::Value &Storage);
/// Leaves no debug info that describes \p Storage, which has no uses.
void eraseMemory(llvm::Value &Storage);

class Memories {
public:
  explicit Memories(llvm::Module &M) : M(M) {}

  /// Without storage, \p Made gets a global that stands in for it.
  Memory &add(Memory Made, llvm::Value *Storage = nullptr);
  /// A new memory of \p Type beside \p Old, in its role, and not yet initialised.
  Memory &derive(const Memory &Old, llvm::Type *Type, Encoding Code);
  /// \p Old has no uses left.
  void retire(Memory &Old);
  /// Null if nothing is known of \p Storage.
  Memory *find(const llvm::Value *Storage);
  Memory &findOrAdd(llvm::Value &Storage);
  /// Leaves the storage of \p Old to code outside the kernel.
  void forget(Memory &Old);
  /// \p Slots have been copied from another function.
  void noteCopies(llvm::ArrayRef<llvm::AllocaInst *> Slots);
  /// Returns the global that stands for \p Slot from now on: \p StandIn, unless that is null.
  llvm::GlobalVariable *lift(llvm::AllocaInst &Slot, llvm::GlobalVariable *StandIn = nullptr);
  /// Removes the notes from the module, and names each memory.
  void finish();

  unsigned newInstance() { return NumInstances++; }
  /// Those that have not been replaced.
  std::vector<KernelMemory> describe() const;
  /// Those that have storage now.
  std::vector<Memory *> live();
  const std::deque<Memory> &all() const { return All; }

private:
  llvm::Module &M;
  std::deque<Memory> All;
  unsigned NumInstances = 0;
};

} // namespace rmstruct

#endif // RMSTRUCT_HARDWARE_MEMORIES_MEMORIES_H
