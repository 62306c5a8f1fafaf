//===- Rewriter.h - Carry out a plan --------------------------------------===//
//
// New code is written beside the old, in any order, and may use old values.
// Those are replaced and erased together at the end, so the plan's references
// stay good throughout. Each group of methods has its own source file.
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_REWRITE_REWRITER_H
#define RMSTRUCT_REWRITE_REWRITER_H

#include "analysis/Places.h"
#include "analysis/Plan.h"
#include "report/Report.h"
#include "rewrite/Bits.h"

#include "llvm/ADT/SetVector.h"

namespace rmstruct {

/// The scalars that stand for one pointer: its lanes and its cursor, or its handle, or itself.
using Values = llvm::SmallVector<llvm::Value *, 4>;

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
  Rewriter(Plan &P, Detail Wanted);
  MadePieces run();

private:
  /// A place, with the values of its view.
  struct Located : Place {
    Values Lanes;
    /// For a plain pointer, which is located at the address itself.
    llvm::Align Known;
  };
  using LocatedCallback = llvm::function_ref<void(const Located &)>;

  // Rewriter.cpp: the values of pointers, and the end of the old code.
  llvm::SmallVector<llvm::Type *, 4> typesOf(const View &V, llvm::Type *Pointer) const;
  Values valuesOf(llvm::Value *Base, const View &V);
  Values promise(llvm::Value *Old, const View &V);
  Values piecesOf(const Object &Own);
  void define(llvm::Value *Old, const View &V, const Values &New);
  void replace(llvm::Value *Old, llvm::Value *New) { Replacements.emplace_back(Old, New); }
  void locate(const Address &At, llvm::Value *Operand, llvm::MaybeAlign Claimed,
              LocatedCallback Body);
  llvm::Value *addressOf(const Located &In, const Span &At, unsigned Sublane = 0);
  llvm::Align alignmentOf(const Located &In, const Span &At, llvm::Align Claimed = {}) const;
  llvm::AllocaInst *makeTemporary(llvm::Type *T);
  void retire(llvm::Value *Old, bool IsGone);
  void finish();

  // Pieces.cpp: globals and stack slots.
  void splitVariables();
  void definePieces(const Object &Own, const Values &Pieces);
  void splitGlobal(const Object &Own, llvm::GlobalVariable &Old);
  void initialise(const Object &Own, llvm::GlobalVariable &Old);
  Values readScalar(const Cell &Own, llvm::Constant *Pointer);
  void splitSlot(const Object &Own, llvm::AllocaInst &Old);

  // Pointers.cpp: flows, choices and comparisons.
  Values convert(const Address &From, llvm::Value *Operand, const View &To);
  void rewriteFlows();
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
  forEachPart(const Located &In, const Spot &At, llvm::Instruction &Old,
              llvm::function_ref<void(const Span &, llvm::Type *, unsigned, llvm::Align)> Body);
  void rewriteFill(const Access &A, llvm::MemSetInst &Old);
  void rewriteCopy(const Access &A, llvm::MemTransferInst &Old);
  void copySpan(const Located &To, const Span &Target, const Located &From, const Span &Source,
                const Offset &Length, const llvm::MemTransferInst *Old);

  // Functions.cpp: signatures, calls and returns.
  void rewriteSignature(const Signature &S);
  llvm::FunctionType *typeOf(const Signature &S) const;
  llvm::AttributeList attributesOf(const Signature &S, llvm::AttributeList Old) const;
  template <typename FunctionOrCall>
  void dropStaleAttributes(const Interface &Declared, FunctionOrCall &Holder) const;
  void rewriteFunction(const Signature &S, llvm::Function &Old);
  void rewriteReturn(const Signature &S, llvm::ReturnInst &Old,
                     llvm::ArrayRef<llvm::Value *> Outputs);
  void rewriteCall(const Signature &S, llvm::CallBase &Old);
  void send(const Channel &C, llvm::Use &Operand, Values &Ports);
  void receive(const Channel &C, llvm::Value *Old, Values Ports);
  void updateAttributes();

  // Heap.cpp: allocation and release.
  void rewriteHeap();
  Values allocate(llvm::CallBase &Old, const View &V, bool IsCounted, llvm::Value *&Count);
  void release(llvm::FunctionCallee Free, Values Pieces, bool IsCounted);
  void rewriteAllocation(llvm::CallBase &Old, const View &V, bool IsCounted);
  void rewriteReallocation(llvm::CallBase &Old, const View &V);

  // Wrapper.cpp: the ports of the top function.
  void makePort(const TopPort &Port);

  Plan &P;
  const Round &R;
  llvm::Module &M;
  const llvm::DataLayout &DL;
  llvm::IRBuilder<> Builder;
  llvm::IntegerType *IndexType;
  Cutter Cut;
  Bits Wide;

  llvm::MapVector<llvm::Value *, Values> Defined;
  /// Stand-ins for the values of pointers that were used before they were defined.
  llvm::MapVector<llvm::Value *, Values> Promised;
  llvm::DenseMap<std::pair<const llvm::Function *, const Object *>, Values> PoolsIn;
  llvm::DenseMap<const llvm::Use *, Values> Converted;
  std::vector<std::pair<llvm::Value *, llvm::WeakTrackingVH>> Replacements;
  llvm::SetVector<llvm::Instruction *> Dead;
  std::vector<llvm::GlobalVariable *> OldGlobals;
  std::vector<std::pair<llvm::Function *, llvm::Function *>> NewFunctions;
  /// The returns of each signature's functions, with their output pointers.
  llvm::DenseMap<const Signature *, llvm::SmallVector<std::pair<llvm::ReturnInst *, Values>, 0>>
      Returns;
  std::vector<llvm::AllocaInst *> Temporaries;
  /// Only a full report needs them.
  std::optional<MadePieces> PiecesMade;
  /// The pieces of variables that were in use, which go if nothing needs them.
  std::vector<llvm::WeakVH> Disposable;
};

/// Emits \p Body to run only if \p Condition holds.
void emitIf(llvm::IRBuilderBase &Builder, llvm::Value *Condition, llvm::function_ref<void()> Body);

/// Names \p Piece, giving way to a port or a piece that has the name already.
void namePiece(llvm::Value *Piece, const llvm::Twine &Name, const llvm::Function &In);

/// Removes what the rewrite has left dead, and promotes its \p Temporaries.
void tidyUp(llvm::Module &M, llvm::ArrayRef<llvm::AllocaInst *> Temporaries, Bits &Wide,
            llvm::ArrayRef<llvm::WeakVH> Disposable);
/// Removes each function that has become equal to an earlier one of its family, and each that
/// lost its callers to its copies.
void removeDuplicates(llvm::ArrayRef<Clone> Clones);

} // namespace rmstruct

#endif // RMSTRUCT_REWRITE_REWRITER_H
