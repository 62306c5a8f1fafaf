//===- Origins.cpp - Whether two pointers derive from the same one --------===//

#include "analysis/representation/Origins.h"

#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Operator.h"

using namespace llvm;

namespace rmstruct {
namespace {

constexpr unsigned MaxVisited = 32;
constexpr unsigned MaxExpressionDepth = 6;
constexpr unsigned MaxCallDepth = 4;

/// The one pointer that \p Pointer derives from by steps and choices, or null.
Value *originOf(Value *Pointer) {
  Value *Found = nullptr;
  SmallPtrSet<Value *, 8> Seen;
  SmallVector<Value *, 8> Work = {Pointer};
  while (!Work.empty()) {
    Value *V = Work.pop_back_val();
    if (!Seen.insert(V).second)
      continue;
    if (Seen.size() > MaxVisited)
      return nullptr;
    if (auto *GEP = dyn_cast<GEPOperator>(V); GEP && GEP->getNumIndices() == 1) {
      Work.push_back(GEP->getPointerOperand());
    } else if (auto *Phi = dyn_cast<PHINode>(V)) {
      append_range(Work, Phi->incoming_values());
    } else if (auto *Select = dyn_cast<SelectInst>(V)) {
      Work.append({Select->getTrueValue(), Select->getFalseValue()});
    } else if (std::exchange(Found, V)) {
      return nullptr;
    }
  }
  return Found;
}

/// Unoptimised code computes an address afresh for each use.
bool isSameExpression(Value *Left, Value *Right, unsigned Depth) {
  if (Left == Right)
    return true;
  auto *First = dyn_cast<Instruction>(Left);
  auto *Second = dyn_cast<Instruction>(Right);
  return First && Second && Depth > 0 && isa<GetElementPtrInst, CastInst, BinaryOperator>(First) &&
         First->isSameOperationAs(Second) &&
         all_of(zip(First->operands(), Second->operands()), [&](auto Operands) {
           return isSameExpression(std::get<0>(Operands), std::get<1>(Operands), Depth - 1);
         });
}

bool shareOrigin(Value *Left, Value *Right, unsigned CallDepth) {
  Value *First = originOf(Left);
  Value *Second = originOf(Right);
  if (!First || !Second)
    return false;
  if (isSameExpression(First, Second, MaxExpressionDepth))
    return true;
  auto *Begin = dyn_cast<Argument>(First);
  auto *End = dyn_cast<Argument>(Second);
  if (!Begin || !End || CallDepth == 0 || Begin->getParent()->hasAddressTaken())
    return false;
  // Callers in other modules pass raw memory, for which the answer does not matter.
  return all_of(Begin->getParent()->users(), [&](User *U) {
    auto *Call = dyn_cast<CallBase>(U);
    return Call && shareOrigin(Call->getArgOperand(Begin->getArgNo()),
                               Call->getArgOperand(End->getArgNo()), CallDepth - 1);
  });
}

} // namespace

bool haveSameOrigin(Value *Left, Value *Right) { return shareOrigin(Left, Right, MaxCallDepth); }

} // namespace rmstruct
