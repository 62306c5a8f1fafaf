//===- Pack.h - Remove the struct types that are left after splitting -----===//
//
// No byte moves, and each variable keeps its size and its alignment.
//
//   @s = global %S {i32 1, i16 2}       @s = global [2 x i32] [i32 1, i32 2]
//   getelementptr %S, ptr @s, 0, 1      getelementptr i8, ptr @s, i64 4
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_REWRITE_PACK_H
#define RMSTRUCT_REWRITE_PACK_H

#include "plan/Plan.h"

#include "llvm/IR/ValueHandle.h"

namespace rmstruct {

/// Gives each variable that is a single leaf, such as a union or a struct of one field, the type
/// and the name of that leaf. Its bytes stay where they are.
void retypeSingleLeaves(const Plan &P);

/// Finds constant expressions from both ends: those that only debug info uses have no other user.
/// No constant may be destroyed between two searches, unless `forgetSearched` is called.
class ExpressionFinder {
public:
  void searchUsers(llvm::Constant &C);
  void searchOperands(llvm::Value *V) {
    if (llvm::isa_and_nonnull<llvm::ConstantExpr, llvm::ConstantAggregate>(V))
      searchInside(*llvm::cast<llvm::User>(V));
  }
  void forgetSearched() { Downwards.clear(); }

  /// Those that step through a struct. Operands come before their users, which are made anew when
  /// an operand is replaced.
  std::vector<llvm::WeakTrackingVH> Found;

private:
  void searchInside(llvm::User &Whole);

  llvm::SmallPtrSet<llvm::Value *, 32> Upwards;
  llvm::SmallPtrSet<llvm::Value *, 32> Downwards;
};

/// Makes an integer array of each variable that still has a struct type, and takes struct types
/// out of address arithmetic and attributes. No byte moves and no ABI changes.
class Packer {
public:
  /// Spares the search among the users of \p Piece, none of which can name a struct.
  void notePiece(const llvm::GlobalValue &Piece) { Fresh.insert(&Piece); }
  void packBody(llvm::Function &F);
  /// Must follow all bodies. Returns the calls whose result is still a struct.
  std::vector<llvm::CallBase *> packSymbols(llvm::Module &M);

private:
  llvm::AttributeList packAttributes(llvm::AttributeList Old, const llvm::Function &In);

  ExpressionFinder Finder;
  llvm::DenseMap<llvm::AttributeList, llvm::AttributeList> PackedAttributes;
  llvm::DenseSet<const llvm::GlobalValue *> Fresh;
  std::vector<llvm::WeakVH> TupleCalls;
};

} // namespace rmstruct

#endif // RMSTRUCT_REWRITE_PACK_H
