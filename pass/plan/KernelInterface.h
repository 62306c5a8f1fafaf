//===- KernelInterface.h - The ports of a kernel, and what else it has become ===//
//
// The plan proposes an interface, the wrapper completes it, and the form for
// hardware replaces it. The report and emitted source are written from the last.
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_PLAN_KERNELINTERFACE_H
#define RMSTRUCT_PLAN_KERNELINTERFACE_H

#include "analysis/objects/Reason.h"
#include "kernel/SimulationCode.h"
#include "support/SourceLine.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/ValueHandle.h"

#include <map>
#include <vector>

namespace rmstruct {

class Plan;
struct Leaf;
struct Signature;
struct Variable;

/// A FIFO's parameter or global has this attribute if its depth is known.
inline constexpr llvm::StringLiteral DepthAttribute = "rm_struct.depth";

/// Where one field lies in the word of an aggregate.
struct BitRange {
  std::string Field;
  uint64_t Low;
  uint64_t Width;
};

/// What one field has become: a scalar, an array of scalars, or a FIFO or an array of those.
struct FlatField {
  /// Such as "box.corner.x".
  std::string Name;
  /// The parameter or variable of the source: "box".
  std::string Owner = {};
  /// The way from there to the field: ".corner.x".
  std::string Path = {};
  /// Of one element, or of what a FIFO carries.
  llvm::Type *Scalar = nullptr;
  /// Outermost first; 0 where the extent is only known at run time.
  std::vector<uint64_t> Dimensions = {};
  /// The source declares it as a signed integer. Only the form for hardware knows.
  bool IsSigned = false;
  bool IsFifo = false;
  /// The fields of an aggregate.
  std::vector<BitRange> Fields = {};
  /// For a FIFO: how many values it has room for, or 0 if the source does not say, and how many
  /// values of one element pass through it.
  uint64_t Depth = 0;
  uint64_t Beats = 1;

  /// Sets the scalar and the dimensions.
  void setType(llvm::Type *Whole);
  /// Of the scalar, in bits; 0 for a pointer.
  uint64_t width() const { return Scalar->getPrimitiveSizeInBits().getKnownMinValue(); }
};

enum class Direction : uint8_t { In, Out, InOut };

/// Of memory that has the `Usage` \p Use.
Direction directionOf(uint8_t Use);

struct FlatPort : FlatField {
  /// The parameter points to the field, which is memory of the caller's or a FIFO.
  bool IsPointer = false;
  Direction Flow = Direction::In;
  /// Known for the top function only.
  bool IsUsed = true;
  /// For a value of the top function: the type of its owner, and the leaf of that which it is, or
  /// is an element or a word of. Null without debug info.
  const llvm::DIType *Declared = nullptr;
  const Leaf *Part = nullptr;

  /// Whether it is a part of what the source returns in registers.
  bool isResult() const { return !IsPointer && Flow == Direction::Out; }
};

struct FunctionInterface {
  std::string Symbol;
  /// One for each parameter, and then one for the result unless that is `void`.
  std::vector<FlatPort> Ports;
};

/// The interface that the rewrite is going to give \p F, which is a member of \p S.
FunctionInterface plannedInterfaceOf(const Plan &P, const Signature &S, llvm::Function &F);
/// The same for `F.flat`, with the leaves of its values.
FunctionInterface plannedKernelInterface(const Plan &P);

/// A global, a stack slot or a port that the kernel has in the form for hardware.
struct KernelMemory : FlatField {
  /// Null for a port, and once it is in registers.
  llvm::WeakVH Storage;
  bool IsPort = false;
  /// The variable whose pieces it is one of. Of the copies that inlining makes, only one says so.
  const Variable *Planned = nullptr;
};

/// Something in a kernel that a synthesis tool cannot map to registers and memories.
struct Obstacle {
  Reason Why;
  /// Such as "'table'" or "the call of 'memcmp'".
  std::string Subject;
  SourceLine At;
  /// Empty if that of its reason is right.
  llvm::StringRef OtherAdvice = {};
};

/// Leaves and variables are good only while the plan is.
struct KernelInterface {
  /// Of `F.flat`.
  FunctionInterface Top;
  /// The symbol of `F`, and that which the plan knew `F.flat` by.
  std::string WrapperSymbol;
  std::string PlannedSymbol;
  /// The pointers to structs that ports hold, and that the kernel follows though they are no ports.
  std::vector<std::string> HeldPointers = {};

  /// The rest is known only in the form for hardware.
  bool IsHardware = false;
  /// The symbols of the functions that are left of the kernel, without the simulation's.
  llvm::StringSet<> Functions = {};
  /// Those of them, other than the top, that take memories or values of their callers'.
  std::vector<FunctionInterface> Helpers = {};
  /// The fields of one variable are together, and in order.
  std::vector<KernelMemory> Memories = {};
  std::vector<Obstacle> Obstacles = {};
  /// The functions of libm that it calls, and in how many places.
  std::map<std::string, unsigned> Operators = {};
  SimulatedStatements Simulated = {};
};

} // namespace rmstruct

#endif // RMSTRUCT_PLAN_KERNELINTERFACE_H
