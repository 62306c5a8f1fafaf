//===- Draft.h - New code, written beside the old -------------------------===//
//
// In one function, new code is written in any order, and may use old values. Those
// are replaced and erased together at its end, so the plan's references stay good
// for as long as they are needed.
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_REWRITE_DRAFT_H
#define RMSTRUCT_REWRITE_DRAFT_H

#include "analysis/representation/Projection.h"
#include "plan/Plan.h"
#include "rewrite/Attributes.h"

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

/// A location, with the values of its view.
struct EmittedLocation {
  const View *Through;
  const Location &At;
  ValuesRef Lanes;
  /// For a plain pointer, which is located at the address itself.
  llvm::Align Known;
};

class Draft {
public:
  explicit Draft(Plan &P);

  llvm::SmallVector<llvm::Type *, 4> typesOf(const View &V, llvm::Type *Pointer) const;
  /// A copy that lasts as long as the draft.
  ValuesRef keep(ValuesRef Scalars) { return Scalars.copy(Kept); }
  ValuesRef valuesOf(llvm::Value *Base, const View &V);
  Values valuesOf(llvm::Use &Operand) const;
  ValuesRef piecesOf(const Object &Own);
  void define(llvm::Value *Old, const View &V, ValuesRef New);
  void replace(llvm::Value *Old, llvm::Value *New) { Replacements.emplace_back(Old, New); }

  void locate(const Address &At, llvm::Value *Operand, llvm::MaybeAlign Claimed,
              llvm::function_ref<void(const EmittedLocation &)> Body);
  llvm::Value *addressOf(const EmittedLocation &In, const Span &At, unsigned Sublane = 0);
  static llvm::Align alignmentOf(const EmittedLocation &In, const Span &At,
                                 llvm::Align Claimed = {});
  llvm::AllocaInst *makeTemporary(llvm::Type *T);

  void retire(llvm::Value *Old, bool IsGone);
  /// Ends the work on one function.
  void removeOldCode();

  Plan &P;
  const Round &R;
  const llvm::DataLayout &DL;
  llvm::IRBuilder<> Builder;
  llvm::IntegerType *IndexType;
  Cutter Cut;
  const StaleAttributes Stale;
  llvm::BumpPtrAllocator Kept;
  llvm::DenseMap<const Object *, ValuesRef> GlobalPieces;

  // The rest concerns one function.
  /// Its own stack variables, and the pools that it is passed.
  llvm::DenseMap<const Object *, ValuesRef> StackPieces;
  llvm::MapVector<llvm::Value *, ValuesRef> Defined;
  llvm::DenseMap<const llvm::Use *, ValuesRef> Converted;
  llvm::SetVector<llvm::Instruction *> Dead;
  std::vector<llvm::AllocaInst *> Temporaries;

private:
  ValuesRef promise(llvm::Value *Old, const View &V);

  /// Stand-ins for the values of pointers that were used before they were defined.
  llvm::MapVector<llvm::Value *, ValuesRef> Promised;
  std::vector<std::pair<llvm::Value *, llvm::WeakTrackingVH>> Replacements;
};

/// Short names for what each part of the rewrite uses.
class DraftWriter {
protected:
  explicit DraftWriter(Draft &Code)
      : Code(Code), P(Code.P), R(Code.R), M(P.M), DL(Code.DL), Builder(Code.Builder),
        Cut(Code.Cut) {}

  Draft &Code;
  Plan &P;
  const Round &R;
  llvm::Module &M;
  const llvm::DataLayout &DL;
  llvm::IRBuilder<> &Builder;
  Cutter &Cut;
};

/// Emits \p Body to run only if \p Condition holds.
void emitIf(llvm::IRBuilderBase &Builder, llvm::Value *Condition, llvm::function_ref<void()> Body);

/// Names \p Piece, giving way to a port or a piece that has the name already.
void namePiece(llvm::Value *Piece, const llvm::Twine &Name, const llvm::Function &In);

} // namespace rmstruct

#endif // RMSTRUCT_REWRITE_DRAFT_H
