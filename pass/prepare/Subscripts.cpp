//===- Subscripts.cpp - Which subscripts are still the source's -----------===//

#include "prepare/Subscripts.h"

#include "support/Types.h"

using namespace llvm;

namespace rmstruct {
namespace {

constexpr StringLiteral Merged = "rm-struct.merged";

bool hasSubscript(const GetElementPtrInst &GEP) {
  return GEP.getNumIndices() > (GEP.getSourceElementType()->isArrayTy() ? 1 : 2);
}

/// Whether \p U only looks at the element, and does so whenever the subscript is computed.
bool usesElementAtOnce(const Use &U) {
  const auto *I = cast<Instruction>(U.getUser());
  const auto *Member = dyn_cast<GetElementPtrInst>(I);
  return I->getParent() == cast<Instruction>(U)->getParent() &&
         (isa<LoadInst>(I) || (isa<StoreInst>(I) && U.getOperandNo() == 1) ||
          (Member && Member->getSourceElementType()->isStructTy()));
}

/// A pass that moves constants out of indices drops `inbounds`, and adds them back as bytes.
bool hasLostConstant(const GetElementPtrInst &GEP) {
  return !GEP.isInBounds() && any_of(GEP.users(), [](const User *U) {
    const auto *Next = dyn_cast<GetElementPtrInst>(U);
    return Next && Next->getSourceElementType()->isIntegerTy(8);
  });
}

/// A pass that sinks a constant step below the subscripts keeps `inbounds`, and leaves them naming
/// an array where there is none. If the step counts in elements, it seems to stay in that array.
bool isDisplaced(const GetElementPtrInst &GEP) {
  const DataLayout &DL = GEP.getDataLayout();
  const TypeSize Element = DL.getTypeAllocSize(stripArrays(GEP.getResultElementType()));
  SmallVector<const Value *, 4> Derived = {&GEP};
  while (!Derived.empty())
    for (const User *U : Derived.pop_back_val()->users()) {
      const auto *Next = dyn_cast<GetElementPtrInst>(U);
      // Only code that is never reached can lead back to itself.
      if (!Next || Next == &GEP)
        continue;
      if (Next->getNumIndices() == 1 && Next->hasAllConstantIndices() &&
          !Next->hasAllZeroIndices() &&
          DL.getTypeAllocSize(Next->getSourceElementType()) == Element)
        return true;
      Derived.push_back(Next);
    }
  return false;
}

} // namespace

void markIfMerged(GetElementPtrInst &GEP) {
  if (!hasSubscript(GEP))
    return;
  // Whatever merges addresses folds a bare decay away first. That of a displaced row is displaced.
  if (const auto *Row = dyn_cast<GEPOperator>(GEP.getPointerOperand());
      GEP.hasAllZeroIndices() && !(Row && !isAsWritten(*Row) && isDisplaced(GEP)))
    return;
  // A conversion to a second base class first tests for null, which relies on nothing.
  SmallVector<const Use *, 4> Uses;
  for (const Use &U : GEP.uses())
    if (!isa<ICmpInst>(U.getUser()) || !isa<ConstantPointerNull>(U.getUser()->getOperand(1)))
      Uses.push_back(&U);
  if (hasLostConstant(GEP) || isDisplaced(GEP) ||
      (Uses.size() > 1 && !all_of(make_pointee_range(Uses), usesElementAtOnce)))
    GEP.setMetadata(Merged, MDNode::get(GEP.getContext(), {}));
}

void unmark(GetElementPtrInst &GEP) {
  if (hasSubscript(GEP))
    GEP.setMetadata(Merged, nullptr);
}

bool isAsWritten(const GEPOperator &GEP) {
  const auto *I = dyn_cast<Instruction>(&GEP);
  return !I || !I->hasMetadataOtherThanDebugLoc() || !I->getMetadata(Merged);
}

} // namespace rmstruct
