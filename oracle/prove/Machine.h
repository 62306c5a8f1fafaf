//===- Machine.h - Run a function on terms --------------------------------===//
//
// Paths part at a branch that the inputs decide, and are merged where they meet again. Loops are
// unrolled and calls are entered, so a run ends with one term for each byte of memory. What cannot
// be a term is recorded with the condition under which it happens.
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_ORACLE_PROVE_MACHINE_H
#define RMSTRUCT_ORACLE_PROVE_MACHINE_H

#include "oracle/prove/Claims.h"
#include "oracle/prove/Memory.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Operator.h"

#include <deque>

namespace rmstruct::prove {

/// The scalars of a value: one, or the elements of a vector or an aggregate.
using Lanes = llvm::SmallVector<Scalar, 1>;

/// The type of each lane of \p Whole, and its first bit in memory.
llvm::SmallVector<std::pair<llvm::Type *, uint64_t>, 1> lanesOf(llvm::Type *Whole,
                                                                const llvm::DataLayout &DL);

/// Whether `Add`, `Sub` or `Mul` gives another result than it would with more bits.
Term overflows(Op Kind, Term Left, Term Right, bool IsSigned);
Term isNaN(Term Real);

/// As in "kernel.c:12", or else the function.
std::string placeOf(const llvm::Instruction *At);

/// Something that happens if `Path` and `Condition` both hold.
struct Incident {
  Term Path;
  Term Condition;
  std::string What;
  const llvm::Instruction *At;
};

/// A volatile access, or a call of code that is not in the module.
struct Event {
  Term Path;
  /// The number of events before it.
  Term Number;
  /// As in "a call of puts".
  std::string What;
  const llvm::Instruction *At;
  Lanes Values = {};
  /// What that code can see of memory.
  std::vector<Scalar> Seen = {};
  bool IsCall = false;
};

/// Some bits of one block.
struct Span {
  unsigned Block;
  uint64_t FirstBit;
  unsigned Bits;
};

/// What the runs of the two sides have in common.
struct World {
  unsigned identityOf(llvm::StringRef Name) {
    return Identities.try_emplace(Name, 2 * (Identities.size() + 1)).first->second;
  }
  /// A block that only one side has gets an odd number.
  unsigned newIdentity() { return (2 * Private++) + 1; }

  Deadline Limit;
  /// For the turns of any loop of the original, or else of those that the inputs decide.
  std::optional<unsigned> Unroll;
  /// The output is a wrapper with its kernel, and not the work of any pass.
  bool IsKernel;
  bool AssumesSubscripts;
  /// Whether a write of the original is that of a whole struct, which leaves no value in padding.
  std::function<bool(const llvm::Instruction &)> IsAssignment;
  /// Whether code outside the module changes the memory that it can reach.
  Term OthersWrite = variable(1, Role::Unusual);
  llvm::StringMap<unsigned> Identities = {};
  unsigned Private = 0;
};

class Machine {
public:
  /// Undefined values stand for some choice in the original, and for every choice in the output.
  Machine(llvm::Module &M, World &Shared, bool IsOriginal);

  /// Returns nothing if no path returns.
  std::optional<Lanes> call(llvm::Function &F, llvm::ArrayRef<Lanes> Arguments,
                            const llvm::CallBase *Site = nullptr);
  /// The condition under which the calls so far have returned.
  Term returned() const { return Here ? Here->Guard : truth(false); }

  unsigned addBlock(Block Made);
  unsigned blockOf(llvm::GlobalValue &Symbol);
  Block &block(unsigned Number) { return Blocks[Number]; }
  Scalar pointerTo(unsigned Object) const;
  /// The choice of the identities of the blocks that \p Object chooses from.
  Term identityOf(Term Object);
  llvm::SmallVector<unsigned, 2> blocksOf(Term Object) const;

  /// These are no accesses of the program.
  Byte peek(unsigned Block, uint64_t Offset);
  Scalar peek(Span Bits);
  void poke(Span Bits, const Scalar &Value);
  void poke(unsigned Block, uint64_t Offset, const Byte &Value);
  Lanes fromBytes(llvm::ArrayRef<Byte> Bytes, llvm::Type *Whole);
  /// Leaves the bytes between the lanes undefined.
  std::vector<Byte> toBytes(const Lanes &Value, llvm::Type *Whole);

  /// Undefined behaviour, and calls that the wrapper stops.
  std::vector<Incident> Faults;
  /// What is not modelled. A run means nothing after one.
  std::vector<Incident> Gaps;
  /// Where the model has made a choice that is safe for a proof, but not for a counterexample.
  std::vector<Incident> Doubts;
  std::vector<Event> Events;
  /// The memory that other code can reach, in the same order on both sides.
  std::vector<Span> Exposed;
  /// Constructors are running, where the C++ library's own set-up is of no interest.
  bool IsStarting = false;
  /// `Exposed` has all that other code could change of what the constructors see.
  bool IsAllExposed = false;

private:
  struct Path {
    /// Their conjunction is `Guard`.
    llvm::SmallVector<Term, 4> Conditions;
    Term Guard;
    Term Events;
    Memory Contents;

    void assume(Term Condition) {
      Conditions.push_back(Condition);
      Guard = Guard & Condition;
    }
  };
  /// A path on its way to a block, with the values of the phis there; or on its way out.
  struct Arrival {
    Path State;
    llvm::SmallVector<Lanes, 2> Values;
  };
  struct Outline {
    llvm::LoopInfo Loops;
    /// For each loop, and for null: its own blocks and the headers of those in it, in order.
    llvm::DenseMap<const llvm::Loop *, std::vector<llvm::BasicBlock *>> Order;
    bool IsReducible = true;
    bool IsUnoptimised = false;
    /// One of the wrapper's `rm_struct.check.*`.
    bool IsCheck = false;
  };
  struct Frame {
    llvm::Function &F;
    const Outline &Shape;
    unsigned FirstBlock;
    llvm::DenseMap<const llvm::Value *, Lanes> Values{0};
    llvm::DenseMap<const llvm::BasicBlock *, std::vector<Arrival>> Waiting{0};
    llvm::SmallVector<unsigned, 8> Slots = {};
    /// The objects of its parameters.
    llvm::SmallVector<unsigned, 4> Lent = {};
  };
  /// A block, as reached through a parameter that promises something, or else as it is.
  struct Object {
    unsigned Block;
    /// The object that the caller has passed.
    unsigned Outer = 0;
    const llvm::Argument *Parameter = nullptr;
  };
  /// One of the places that an access may have.
  struct Target {
    Term When;
    unsigned Block;
    uint64_t Offset;
  };
  struct Access {
    Term When;
    unsigned Object;
    Term Offset;
    Term Length;
    bool Writes;
  };
  /// While a `noalias` parameter lives, all accesses to its block.
  struct Watch {
    unsigned Object;
    std::vector<Access> Through = {};
    std::vector<Access> Besides = {};
  };

  // Control.cpp
  const Outline &outlineOf(llvm::Function &F);
  void runBlocks(const llvm::Loop *Within);
  void runLoop(const llvm::Loop &L);
  void runBlock(llvm::BasicBlock &Next);
  void branch(llvm::Instruction &Last);
  void leave(llvm::BasicBlock &From, llvm::BasicBlock *To, Path State);
  Arrival merge(std::vector<Arrival> Paths);
  Term decided(Term Condition) const;
  void record(std::vector<Incident> &List, Term Condition, const llvm::Twine &What);
  void undefinedIf(Term Condition, const char *What);
  void unmodelledIf(Term Condition, const llvm::Twine &What);
  void unmodelled(const llvm::Twine &What) { unmodelledIf(truth(true), What); }
  void doubtIf(Term Condition, const char *What);
  Frame &frame() { return *Stack.back(); }

  // Operations.cpp
  Lanes valueOf(llvm::Value *V);
  Scalar scalarOf(llvm::Value *V) { return valueOf(V).front(); }
  Lanes constantOf(llvm::Constant &C);
  Lanes filled(llvm::Type *Whole, Scalar (*Make)(unsigned Width)) const;
  Lanes operate(llvm::Operator &I);
  Lanes rearrange(llvm::Operator &I);
  Scalar operateOnLane(llvm::Operator &I, llvm::ArrayRef<Scalar> Args);
  Scalar integerOperation(llvm::Operator &I, Scalar Left, Scalar Right);
  Scalar bitOperation(llvm::Operator &I, Scalar Left, Scalar Right);
  Scalar convert(llvm::Operator &I, Scalar From);
  Scalar compare(llvm::CmpInst &I, Scalar Left, Scalar Right);
  Scalar floatOperation(llvm::Operator &I, llvm::ArrayRef<Scalar> Args);
  Scalar freeze(Scalar Value);
  Scalar addressOf(Scalar Pointer);
  Scalar elementAddress(llvm::GEPOperator &Step, llvm::ArrayRef<Scalar> Args);
  Scalar computed(llvm::ArrayRef<Scalar> Args,
                  llvm::function_ref<Scalar(llvm::ArrayRef<Term>)> Make);
  Scalar withKnownSign(Scalar Value);
  Term defined(const Scalar &Value, const char *What);

  // Accesses.cpp
  std::vector<Target> reach(const Scalar &Pointer, Term Length, llvm::Align Claimed, bool Writes);
  void addTargets(std::vector<Target> &Targets, Term When, unsigned Block, Term Offset, Term Length,
                  llvm::Align Claimed);
  Term isOutside(unsigned Block, Term When, Term Offset, Term Length);
  Term isMisaligned(unsigned Block, Term When, Term Offset, llvm::Align Claimed);
  void checkPromises(const Access &Made);
  void checkAliasing(const Watch &Seen);
  std::vector<Byte> read(llvm::ArrayRef<Target> Targets, uint64_t Length);
  void write(llvm::ArrayRef<Target> Targets, llvm::ArrayRef<Byte> Bytes, Term Length);
  Scalar join(llvm::ArrayRef<Byte> Bytes);
  Lanes load(llvm::LoadInst &I);
  void store(llvm::StoreInst &I);
  void assumeInArray(llvm::Value *Pointer, Term Length);
  void moveBytes(llvm::CallBase &Call, bool Fills, bool MayOverlap);
  Scalar allocate(llvm::StringRef Name, Term Bytes, llvm::Align Alignment, Block::Kind Where);
  Scalar allocate(llvm::AllocaInst &Slot);
  Byte initialByte(unsigned Block, uint64_t Offset);
  void layOut(llvm::Constant &C, llvm::MutableArrayRef<Byte> Bytes);
  Event &addEvent(const llvm::Twine &What);

  // Calls.cpp
  Lanes visitCall(llvm::CallBase &Call);
  Lanes callThroughPointer(llvm::CallBase &Call, llvm::ArrayRef<Lanes> Arguments);
  Lanes callFunction(llvm::CallBase &Call, llvm::Function &Callee, llvm::ArrayRef<Lanes> Arguments);
  void enter(llvm::ArrayRef<Lanes> Arguments, const llvm::CallBase *Site);
  void keepPromises(Lanes &Value, llvm::AttributeSet Promises);
  std::optional<Lanes> callIntrinsic(llvm::IntrinsicInst &Call, llvm::ArrayRef<Lanes> Arguments);
  std::optional<Lanes> callKnown(llvm::CallBase &Call, llvm::StringRef Name,
                                 llvm::ArrayRef<Lanes> Arguments);
  Lanes callPure(llvm::CallBase &Call, llvm::Function &Callee, llvm::ArrayRef<Lanes> Arguments);
  Lanes callForeign(llvm::CallBase &Call, llvm::Function &Callee, llvm::ArrayRef<Lanes> Arguments);
  void setLifetime(const Scalar &Pointer, bool Begins);
  std::string textAt(const Scalar &Pointer);

  llvm::Module &M;
  const llvm::DataLayout &DL;
  World &Shared;
  const bool IsOriginal;
  const unsigned PointerBits;

  /// The path that runs; nothing if it has ended.
  std::optional<Path> Here;
  const llvm::Instruction *At = nullptr;
  std::vector<Frame *> Stack;
  /// Block and object 0 are for pointers into no known memory, such as null.
  std::deque<Block> Blocks;
  std::vector<Object> Objects;
  std::vector<Watch> Watches;
  llvm::DenseMap<const llvm::GlobalValue *, unsigned> Symbols;
  llvm::DenseMap<const llvm::Constant *, Lanes> Constants;
  llvm::DenseMap<const Node *, Term> Identities;
  std::map<const llvm::Function *, Outline> Outlines;
  Term AnyGap = truth(false);
  uint64_t Steps = 0;
  /// The number of paths that have ended the program.
  unsigned Exits = 0;
  /// The number of running calls that would catch an exception.
  unsigned Handlers = 0;
  bool IsOutOfTime = false;
};

} // namespace rmstruct::prove

#endif // RMSTRUCT_ORACLE_PROVE_MACHINE_H
