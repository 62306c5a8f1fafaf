//===- Subscripts.cpp - Which subscripts are still the source's -----------===//

#include "prepare/Subscripts.h"

#include "support/Types.h"
#include "support/Unoptimised.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;

namespace rmstruct {
namespace {

constexpr StringLiteral Rewritten = "rm-struct.rewritten";

bool hasSubscript(const Value &Address) {
  const auto *GEP = dyn_cast<GEPOperator>(&Address);
  return GEP && GEP->getNumIndices() > (GEP->getSourceElementType()->isArrayTy() ? 1 : 2);
}

/// Whether \p U only looks at the element, and does so whenever the subscript is computed.
bool usesElementAtOnce(const Use &U) {
  auto *I = cast<Instruction>(U.getUser());
  const auto *Subscript = cast<GetElementPtrInst>(U);
  Type *Element = Subscript->getResultElementType();
  const auto *Member = dyn_cast<GetElementPtrInst>(I);
  const DataLayout &DL = I->getDataLayout();
  const bool IsAccess = isa<LoadInst>(I) || (isa<StoreInst>(I) && U.getOperandNo() == 1);
  return I->getParent() == Subscript->getParent() &&
         (IsAccess ? TypeSize::isKnownLE(DL.getTypeStoreSize(getLoadStoreType(I)),
                                         DL.getTypeAllocSize(Element))
                   : Member && Member->getSourceElementType()->isStructTy());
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

/// A few passes rearrange addresses within an expression, and need not touch any slot for that.
bool isRearranged(const GetElementPtrInst &GEP) {
  // Whatever merges addresses folds a bare decay away first. That of a displaced row is displaced.
  if (const auto *Row = dyn_cast<GEPOperator>(GEP.getPointerOperand());
      GEP.hasAllZeroIndices() && !(Row && !isAsWritten(*Row) && isDisplaced(GEP)))
    return false;
  // A conversion to a second base class first tests for null, which relies on nothing.
  SmallVector<const Use *, 4> Uses;
  for (const Use &U : GEP.uses())
    if (!isa<ICmpInst>(U.getUser()) || !isa<ConstantPointerNull>(U.getUser()->getOperand(1)))
      Uses.push_back(&U);
  return hasLostConstant(GEP) || isDisplaced(GEP) ||
         (Uses.size() > 1 && !all_of(make_pointee_range(Uses), usesElementAtOnce));
}

/// A constant cannot be marked, since all functions share it. It becomes a number of bytes.
void forgetConstantSubscripts(Use &Operand, const DataLayout &DL) {
  bool HasSubscript = false;
  for (const Value *Link = Operand; isa<ConstantExpr>(Link); Link = cast<User>(Link)->getOperand(0))
    HasSubscript |= hasSubscript(*Link);
  if (!HasSubscript || !Operand->getType()->isPointerTy())
    return;
  APInt Bytes(DL.getIndexTypeSizeInBits(Operand->getType()), 0);
  auto *Base = dyn_cast<GlobalVariable>(
      Operand->stripAndAccumulateConstantOffsets(DL, Bytes, /*AllowNonInbounds=*/true));
  if (!Base || !holdsStruct(Base->getValueType()))
    return;
  IRBuilder<> Folder(Base->getContext());
  Operand = Folder.CreatePtrAdd(
      Folder.CreatePointerBitCastOrAddrSpaceCast(Base, Operand->getType()), Folder.getInt(Bytes));
}

/// Clang initialises the rest of an array in a loop, and leaves out the decay. A loop of the source
/// would have its pointer in a slot.
///
///   %p = phi ptr [%first, ...], [%next, ...]     %first becomes element k of the array %a
///   %next = getelementptr T, ptr %p, i64 1
///   %done = icmp eq ptr %next, getelementptr(T, ptr %a, i64 N)
void spellOutDecay(ICmpInst &Done) {
  using namespace PatternMatch;
  auto *Next = dyn_cast<GetElementPtrInst>(Done.getOperand(0));
  auto *End = dyn_cast<GEPOperator>(Done.getOperand(1));
  auto *Walker = Next ? dyn_cast<PHINode>(Next->getPointerOperand()) : nullptr;
  const APInt *Count = nullptr;
  if (!Walker || !End || !Walker->getType()->isPointerTy() || Walker->getNumIncomingValues() != 2 ||
      Walker->getIncomingValue(1) != Next || End->getNumIndices() != 1 ||
      End->getSourceElementType() != Next->getSourceElementType() ||
      !match(End->getOperand(1), m_APInt(Count)) || !Count->isIntN(31))
    return;
  Value *Array = End->getPointerOperand();
  Type *Element = End->getSourceElementType();
  const DataLayout &DL = Done.getDataLayout();
  const std::optional<int64_t> Skipped =
      Walker->getIncomingValue(0)->getPointerOffsetFrom(Array, DL);
  const auto Size = static_cast<int64_t>(DL.getTypeAllocSize(Element).getKnownMinValue());
  Instruction *Entry = Walker->getIncomingBlock(0)->getTerminator();
  if (isa<AllocaInst, CallBase>(Array) || Element->isScalableTy() || !Skipped || Size == 0 ||
      *Skipped % Size != 0 || !isa<BranchInst>(Entry) ||
      (isa<Instruction>(End) && cast<Instruction>(End)->getParent() != Entry->getParent()))
    return;
  IRBuilder<> Builder(Entry);
  Walker->setIncomingValue(0, Builder.Insert(GetElementPtrInst::CreateInBounds(
                                  ArrayType::get(Element, Count->getZExtValue()), Array,
                                  {Builder.getInt64(0), Builder.getInt64(*Skipped / Size)})));
}

} // namespace

void judgeSubscripts(Function &F) {
  const bool IsUnoptimised = isUnoptimised(F);
  SmallVector<ICmpInst *, 16> Comparisons;
  for (Instruction &I : instructions(F)) {
    if (hasSubscript(I) &&
        (!IsUnoptimised || (!F.hasOptNone() && isRearranged(cast<GetElementPtrInst>(I)))))
      I.setMetadata(Rewritten, MDNode::get(F.getContext(), {}));
    if (!IsUnoptimised)
      for (Use &Operand : I.operands())
        forgetConstantSubscripts(Operand, F.getDataLayout());
    else if (auto *Compare = dyn_cast<ICmpInst>(&I))
      Comparisons.push_back(Compare);
  }
  for (ICmpInst *Compare : Comparisons)
    spellOutDecay(*Compare);
}

void unmark(GetElementPtrInst &GEP) {
  if (hasSubscript(GEP))
    GEP.setMetadata(Rewritten, nullptr);
}

bool isAsWritten(const GEPOperator &GEP) {
  const auto *I = dyn_cast<Instruction>(&GEP);
  return !I || !I->hasMetadataOtherThanDebugLoc() || !I->getMetadata(Rewritten);
}

} // namespace rmstruct
