//===- Rewriter.h - Carry out a plan --------------------------------------===//
//
// One function is finished before the next begins, while it is in the cache. In
// it, new code is written beside the old, in any order, and may use old values.
// Those are replaced and erased together at its end, and old symbols after the
// last function, so the plan's references stay good for as long as they are
// needed. Each group of methods has its own source file.
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_REWRITE_REWRITER_H
#define RMSTRUCT_REWRITE_REWRITER_H

#include "plan/Plan.h"
#include "report/Report.h"
#include "representation/Projection.h"
#include "rewrite/Bits.h"
#include "rewrite/Blocks.h"
#include "rewrite/Facts.h"
#include "rewrite/Pack.h"

#include "llvm/ADT/SetVector.h"

namespace rmstruct {

/// The scalars that stand for one pointer: its lanes and its cursor, or its handle, or itself.
using Values = llvm::SmallVector<llvm::Value *, 4>;
using ValuesRef = llvm::ArrayRef<llvm::Value *>;

/// Brings together what the branches of a cut have computed.
class Merger {
public:
  explicit Merger(llvm::IRBuilderBase &Builder)
      : Builder(Builder), Head(Builder.GetInsertBlock()) {}

  void add(Values Computed) { Cases.emplace_back(Builder.GetInsertBlock(), std::move(Computed)); }
  /// Poison if there was no case.
  Values finish(llvm::ArrayRef<llvm::Type *> Types);

private:
  llvm::IRBuilderBase &Builder;
  llvm::BasicBlock *Head;
  llvm::SmallVector<std::pair<llvm::BasicBlock *, Values>, 1> Cases;
};

class Rewriter {
public:
  Rewriter(Plan &P, Packer &Remains, Detail Wanted);
  MadePieces run();

private:
  /// A place, with the values of its view.
  struct EmittedLocation {
    const View *Through;
    const Location &At;
    ValuesRef Lanes;
    /// For a plain pointer, which is located at the address itself.
    llvm::Align Known;
  };
  using EmittedCallback = llvm::function_ref<void(const EmittedLocation &)>;

  // Rewriter.cpp: the order of the work, and the end of the old code.
  Buckets findLocalNodes() const;
  void rewriteBody(const Body &Own, llvm::ArrayRef<NodeId> Locals);
  void retire(llvm::Value *Old, bool IsGone);
  void removeOldCode();
  void tidyUp(llvm::Function &F);
  void removeOldSymbols();

  // Lanes.cpp: the values of pointers.
  llvm::SmallVector<llvm::Type *, 4> typesOf(const View &V, llvm::Type *Pointer) const;
  /// A copy that lasts as long as the rewriter.
  ValuesRef keep(ValuesRef Scalars) { return Scalars.copy(Kept); }
  ValuesRef valuesOf(llvm::Value *Base, const View &V);
  ValuesRef promise(llvm::Value *Old, const View &V);
  ValuesRef piecesOf(const Object &Own);
  void define(llvm::Value *Old, const View &V, ValuesRef New);
  void replace(llvm::Value *Old, llvm::Value *New) { Replacements.emplace_back(Old, New); }
  void locate(const Address &At, llvm::Value *Operand, llvm::MaybeAlign Claimed,
              EmittedCallback Body);
  llvm::Value *addressOf(const EmittedLocation &In, const Span &At, unsigned Sublane = 0);
  llvm::Align alignmentOf(const EmittedLocation &In, const Span &At,
                          llvm::Align Claimed = {}) const;
  llvm::AllocaInst *makeTemporary(llvm::Type *T);

  // Pieces.cpp: globals and stack slots.
  void splitGlobals();
  void notePieces(const Object &Own, ValuesRef Pieces);
  void splitGlobal(const Object &Own, llvm::GlobalVariable &Old);
  void initialise(const Object &Own, llvm::GlobalVariable &Old);
  Values readScalar(const Cell &Own, llvm::Constant *Pointer);
  void splitSlot(const Object &Own);

  // Pointers.cpp: flows, choices and comparisons.
  Values convert(const Address &From, llvm::Value *Operand, const View &To);
  void rewriteFlows(llvm::ArrayRef<Flow> Flows);
  Values valuesOf(llvm::Use &Operand) const;
  void rewriteChoice(llvm::Instruction &Old);
  void fillPhi(llvm::PHINode &Old);
  void rewriteComparison(const Comparison &C);

  // Accesses.cpp: loads, stores and blocks.
  void rewriteAccess(const Access &A);
  void keepAccess(const Access &A);
  bool redirect(const Access &A);
  void rewriteLoad(const Access &A, llvm::LoadInst &Old);
  void rewriteStore(const Access &A, llvm::StoreInst &Old);
  void
  forEachPart(const EmittedLocation &In, const Location &At, llvm::Instruction &Old,
              llvm::function_ref<void(const Span &, llvm::Type *, unsigned, llvm::Align)> Body);
  void rewriteFill(const Access &A, llvm::MemSetInst &Old);
  void rewriteCopy(const Access &A, llvm::MemTransferInst &Old);
  void copySpan(const EmittedLocation &To, const Span &Target, const EmittedLocation &From,
                const Span &Source, const Offset &Length, const llvm::MemTransferInst *Old);

  // Joins.cpp: wide values that are put together only if something needs them whole.
  void defineInParts(llvm::Value *Old, llvm::ArrayRef<Placed> Parts);
  llvm::Value *partOf(llvm::Value *Whole, unsigned Position, llvm::Type *Part);
  void joinWhereNeeded(llvm::Function &F);

  // Functions.cpp: signatures, calls and returns.
  void findChanges();
  /// Null if the signature stays as it is.
  const Signature *changeOf(unsigned Interface) const {
    return Changes[R.Points.groupOf(Interface)];
  }
  llvm::FunctionType *typeOf(const Signature &S) const;
  llvm::AttributeList attributesOf(const Signature &S, llvm::AttributeList Old) const;
  template <typename FunctionOrCall>
  void dropStaleAttributes(const Interface &Declared, FunctionOrCall &Holder) const;
  llvm::Function *rewriteFunction(const Signature &S, llvm::Function &Old);
  void rewriteReturn(const Signature &S, llvm::ReturnInst &Old);
  void rewriteCall(const Signature &S, llvm::CallBase &Old);
  void send(const Channel &C, llvm::Use &Operand, Values &Ports);
  void receive(const Channel &C, llvm::Value *Old, Values Ports);
  void updateAttributes(const Body &Own);

  // Heap.cpp: allocation and release.
  void findBlockForms();
  void defineAllocation(llvm::CallBase &Old, const View &V, ValuesRef Pieces);
  void rewriteAllocation(const Object &Own);
  void rewriteRelease(const Access &A);

  // Wrapper.cpp: the ports of the top function.
  void makePort(const TopPort &Port);

  Plan &P;
  const Round &R;
  Packer &Remains;
  llvm::Module &M;
  const llvm::DataLayout &DL;
  llvm::IRBuilder<> Builder;
  llvm::IntegerType *IndexType;
  Cutter Cut;
  const StaleFacts Stale;
  Bits Wide;
  llvm::BumpPtrAllocator Kept;

  /// Null without a top function.
  const llvm::Function *Wrapper;
  /// For each group of interfaces.
  std::vector<const Signature *> Changes;
  llvm::DenseMap<const Object *, BlockForm> BlockForms;
  llvm::DenseMap<const Object *, ValuesRef> GlobalPieces;
  std::vector<llvm::GlobalVariable *> OldGlobals;
  /// The pieces of globals that were in use, which go if nothing needs them.
  std::vector<llvm::GlobalVariable *> DisposableGlobals;
  llvm::MapVector<llvm::Function *, llvm::Function *> Successors;
  /// Only a full report needs them.
  std::optional<MadePieces> PiecesMade;

  // The rest concerns one function.
  /// Its own stack variables, and the pools that it is passed.
  llvm::DenseMap<const Object *, ValuesRef> StackPieces;
  llvm::MapVector<llvm::Value *, ValuesRef> Defined;
  /// Stand-ins for the values of pointers that were used before they were defined.
  llvm::MapVector<llvm::Value *, ValuesRef> Promised;
  llvm::DenseMap<const llvm::Use *, ValuesRef> Converted;
  llvm::MapVector<llvm::Value *, llvm::ArrayRef<Placed>> Unjoined;
  std::vector<std::pair<llvm::Value *, llvm::WeakTrackingVH>> Replacements;
  llvm::SetVector<llvm::Instruction *> Dead;
  llvm::SmallVector<llvm::ReturnInst *, 4> Returns;
  /// The parameters that its results go through.
  Values Outputs;
  std::vector<llvm::AllocaInst *> Temporaries;
  std::vector<llvm::WeakVH> DisposableSlots;
};

/// Emits \p Body to run only if \p Condition holds.
void emitIf(llvm::IRBuilderBase &Builder, llvm::Value *Condition, llvm::function_ref<void()> Body);

/// Names \p Piece, giving way to a port or a piece that has the name already.
void namePiece(llvm::Value *Piece, const llvm::Twine &Name, const llvm::Function &In);

void promoteTemporaries(llvm::Function &F, llvm::ArrayRef<llvm::AllocaInst *> Temporaries);
void removeDeadCode(llvm::Function &F);
/// Constants that nothing uses do not count.
bool isInUse(llvm::GlobalVariable &Global);
/// \p Piece is a global or a stack slot.
void removeIfUnused(llvm::Value &Piece);
/// Removes each function that has become equal to an earlier one of its family, and each that
/// lost its callers to its copies.
void removeDuplicates(llvm::ArrayRef<Clone> Clones);

} // namespace rmstruct

#endif // RMSTRUCT_REWRITE_REWRITER_H
