//===- Aggregates.cpp - Turn first-class aggregates into scalars ----------===//

#include "prepare/Aggregates.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/InstVisitor.h"
#include "llvm/IR/NoFolder.h"

using namespace llvm;

namespace rmstruct {
namespace {

using Parts = SmallVector<Value *, 4>;

/// Empty aggregates count as one, so that the count also bounds the work.
uint64_t countUpToLimit(Type *Whole) {
  if (auto *Array = dyn_cast<ArrayType>(Whole))
    return SaturatingMultiply(std::max<uint64_t>(Array->getNumElements(), 1),
                              countUpToLimit(Array->getElementType()));
  uint64_t Count = 0;
  if (auto *Struct = dyn_cast<StructType>(Whole))
    for (Type *Member : Struct->elements())
      if (Count <= MaxElements)
        Count = SaturatingAdd(Count, countUpToLimit(Member));
  return std::max<uint64_t>(Count, 1);
}

void appendElements(Element Whole, const DataLayout &DL, SmallVectorImpl<Element> &Elements) {
  auto *Struct = dyn_cast<StructType>(Whole.Type);
  if (!Whole.Type->isAggregateType())
    return Elements.push_back(std::move(Whole));
  const uint64_t Count = Struct ? Struct->getNumElements() : Whole.Type->getArrayNumElements();
  for (unsigned Index = 0; Index < Count; ++Index) {
    Element Part = Whole;
    Part.Type = ExtractValueInst::getIndexedType(Whole.Type, Index);
    Part.Indices.push_back(Index);
    if (Whole.Type->isSized())
      Part.Offset += Struct ? DL.getStructLayout(Struct)->getElementOffset(Index).getKnownMinValue()
                            : Index * DL.getTypeAllocSize(Part.Type).getKnownMinValue();
    appendElements(std::move(Part), DL, Elements);
  }
}

bool isPointerVector(Type *T) { return isa<FixedVectorType>(T) && T->isPtrOrPtrVectorTy(); }

bool isTakenApart(Type *T) { return isSmallAggregate(T) || isPointerVector(T); }

/// A visit returns whether it has replaced the instruction.
class Scalariser : public InstVisitor<Scalariser, bool> {
public:
  explicit Scalariser(Function &F) : F(F), DL(F.getDataLayout()), Builder(F.getContext()) {}

  void run() {
    SmallVector<Instruction *, 32> Work;
    for (BasicBlock *Block : ReversePostOrderTraversal<Function *>(&F))
      for (Instruction &I : *Block)
        if (isTakenApart(I.getType()) ||
            any_of(I.operands(), [](Value *Op) { return isTakenApart(Op->getType()); }))
          Work.push_back(&I);
    Builder.SetInsertPointPastAllocas(&F);
    for (Argument &Param : F.args())
      if (isTakenApart(Param.getType()))
        Known[&Param] = extract(&Param);

    SmallVector<Instruction *, 32> Replaced;
    for (Instruction *I : Work) {
      Builder.SetInsertPoint(I);
      if (visit(*I))
        Replaced.push_back(I);
    }
    for (PHINode *Phi : Phis)
      fillPhis(*Phi);
    for (Instruction *I : Replaced)
      I->replaceAllUsesWith(PoisonValue::get(I->getType()));
    for (Instruction *I : Replaced)
      I->eraseFromParent();
  }

  /// A boundary: it gets whole operands, and its result is taken apart.
  bool visitInstruction(Instruction &I) {
    for (Use &Op : I.operands())
      if (isTakenApart(Op->getType()))
        Op.set(rebuild(Op));
    if (auto After = I.getType()->isVoidTy() ? std::nullopt : I.getInsertionPointAfterDef();
        After && isTakenApart(I.getType())) {
      Builder.SetInsertPoint((*After)->getParent(), *After);
      Builder.SetCurrentDebugLocation(I.getDebugLoc());
      Known[&I] = extract(&I);
    }
    return false;
  }

  /// Nothing may come between a `musttail` call and its `ret`.
  bool visitCallInst(CallInst &Call) { return !Call.isMustTailCall() && visitInstruction(Call); }
  bool visitReturnInst(ReturnInst &Return) {
    return !Return.getParent()->getTerminatingMustTailCall() && visitInstruction(Return);
  }
  /// Its operands are constants, and it must stay first in its block.
  bool visitLandingPadInst(LandingPadInst &Pad) {
    Builder.SetInsertPoint(Pad.getNextNode());
    if (isTakenApart(Pad.getType()))
      Known[&Pad] = extract(&Pad);
    return false;
  }

  bool visitLoadInst(LoadInst &Load) {
    if (Load.isAtomic())
      return visitInstruction(Load);
    return define(Load, [&](const Element &E, unsigned) {
      return Builder.CreateAlignedLoad(E.Type, addressOf(Load.getPointerOperand(), E),
                                       commonAlignment(Load.getAlign(), E.Offset),
                                       Load.isVolatile());
    });
  }

  bool visitStoreInst(StoreInst &Store) {
    Value *Stored = Store.getValueOperand();
    if (Store.isAtomic())
      return visitInstruction(Store);
    for (auto [E, Part] : zip_equal(elements(Stored->getType()), partsOf(Stored)))
      Builder.CreateAlignedStore(Part, addressOf(Store.getPointerOperand(), E),
                                 commonAlignment(Store.getAlign(), E.Offset), Store.isVolatile());
    return true;
  }

  bool visitPHINode(PHINode &Phi) {
    Phis.push_back(&Phi);
    return define(Phi, [&](const Element &E, unsigned) {
      return Builder.CreatePHI(E.Type, Phi.getNumIncomingValues(), Phi.getName());
    });
  }

  bool visitSelectInst(SelectInst &Select) {
    const Parts Yes = partsOf(Select.getTrueValue());
    const Parts No = partsOf(Select.getFalseValue());
    return define(Select, [&](const Element &, unsigned Index) {
      return Builder.CreateSelect(laneOf(Select.getCondition(), Index), Yes[Index], No[Index]);
    });
  }

  bool visitFreezeInst(FreezeInst &Freeze) {
    const Parts Before = partsOf(Freeze.getOperand(0));
    return define(Freeze, [&](const Element &, unsigned Index) {
      return Builder.CreateFreeze(Before[Index]);
    });
  }

  bool visitInsertValueInst(InsertValueInst &Insert) {
    if (!isTakenApart(Insert.getType()))
      return visitInstruction(Insert);
    Parts All = partsOf(Insert.getAggregateOperand());
    Value *Inserted = Insert.getInsertedValueOperand();
    copy(Inserted->getType()->isAggregateType() ? partsOf(Inserted) : Parts{rebuild(Inserted)},
         All.begin() + firstUnder(Insert.getType(), Insert.getIndices()));
    Known[&Insert] = std::move(All);
    return true;
  }

  bool visitExtractValueInst(ExtractValueInst &Extract) {
    Value *Whole = Extract.getAggregateOperand();
    if (!isTakenApart(Whole->getType()))
      return visitInstruction(Extract);
    const Parts All = partsOf(Whole);
    const size_t First = firstUnder(Whole->getType(), Extract.getIndices());
    if (Extract.getType()->isAggregateType())
      return define(Extract, [&](const Element &, unsigned Index) { return All[First + Index]; });
    return replace(Extract, All[First]);
  }

  bool visitInsertElementInst(InsertElementInst &Insert) {
    const auto *Lane = dyn_cast<ConstantInt>(Insert.getOperand(2));
    if (!Lane)
      return visitInstruction(Insert);
    const Parts Before = partsOf(Insert.getOperand(0));
    return define(Insert, [&](const Element &, unsigned Index) {
      return Lane->getValue() == Index ? Insert.getOperand(1) : Before[Index];
    });
  }

  bool visitExtractElementInst(ExtractElementInst &Extract) {
    const auto *Lane = dyn_cast<ConstantInt>(Extract.getIndexOperand());
    const Parts All = partsOf(Extract.getVectorOperand());
    return Lane && Lane->getValue().ult(All.size()) ? replace(Extract, All[Lane->getZExtValue()])
                                                    : visitInstruction(Extract);
  }

  bool visitShuffleVectorInst(ShuffleVectorInst &Shuffle) {
    Parts Both = partsOf(Shuffle.getOperand(0));
    Both.append(partsOf(Shuffle.getOperand(1)));
    return define(Shuffle, [&](const Element &E, unsigned Index) {
      const int Lane = Shuffle.getMaskValue(Index);
      return Lane < 0 ? PoisonValue::get(E.Type) : Both[Lane];
    });
  }

  bool visitGetElementPtrInst(GetElementPtrInst &GEP) {
    return define(GEP, [&](const Element &, unsigned Index) {
      Parts Operands;
      for (Value *Op : GEP.operands())
        Operands.push_back(laneOf(Op, Index));
      return Builder.CreateGEP(GEP.getSourceElementType(), Operands.front(),
                               ArrayRef(Operands).drop_front(), "", GEP.getNoWrapFlags());
    });
  }

private:
  SmallVector<Element, 1> elements(Type *Whole) const {
    if (!isPointerVector(Whole))
      return elementsOf(Whole, DL);
    SmallVector<Element, 1> Lanes;
    Type *Pointer = Whole->getScalarType();
    for (unsigned Lane = 0; Lane < cast<FixedVectorType>(Whole)->getNumElements(); ++Lane)
      Lanes.push_back({Pointer, Lane * DL.getTypeStoreSize(Pointer), {Lane}});
    return Lanes;
  }

  size_t firstUnder(Type *Whole, ArrayRef<unsigned> Indices) const {
    return count_if(elements(Whole), [&](const Element &E) {
      return std::ranges::lexicographical_compare(E.Indices, Indices);
    });
  }

  Value *addressOf(Value *Base, const Element &E) {
    return E.Offset == 0 ? Base
                         : Builder.CreateConstInBoundsGEP1_64(Builder.getInt8Ty(), Base, E.Offset);
  }

  Value *laneOf(Value *V, unsigned Lane) {
    if (!V->getType()->isVectorTy())
      return V;
    if (auto *C = dyn_cast<Constant>(V); C && C->getAggregateElement(Lane))
      return C->getAggregateElement(Lane);
    return Known.contains(V) ? Known[V][Lane] : Builder.CreateExtractElement(V, Lane);
  }

  Parts extract(Value *Whole) {
    Parts All;
    for (const Element &E : elements(Whole->getType())) {
      if (Whole->getType()->isVectorTy())
        All.push_back(laneOf(Whole, E.Indices.front()));
      else if (auto *C = dyn_cast<Constant>(Whole))
        All.push_back(ConstantFolder().FoldExtractValue(C, E.Indices));
      else
        All.push_back(Builder.CreateExtractValue(Whole, E.Indices));
    }
    return All;
  }

  Parts partsOf(Value *Whole) {
    auto Found = Known.find(Whole);
    return Found != Known.end() ? Found->second : extract(Whole);
  }

  Value *rebuild(Value *Whole) {
    Type *WholeType = Whole->getType();
    if (!isTakenApart(WholeType) || (WholeType->isVectorTy() && !Known.contains(Whole)))
      return Whole;
    Value *Built = PoisonValue::get(WholeType);
    for (auto [E, Part] : zip_equal(elements(WholeType), partsOf(Whole)))
      Built = WholeType->isVectorTy() ? Builder.CreateInsertElement(Built, Part, E.Indices.front())
                                      : Builder.CreateInsertValue(Built, Part, E.Indices);
    return Built;
  }

  bool define(Instruction &I, function_ref<Value *(const Element &, unsigned)> Make) {
    Parts All;
    for (const Element &E : elements(I.getType()))
      All.push_back(Make(E, All.size()));
    Known[&I] = std::move(All);
    return true;
  }

  static bool replace(Instruction &I, Value *By) {
    I.replaceAllUsesWith(By);
    return true;
  }

  void fillPhis(PHINode &Phi) {
    const Parts Own = partsOf(&Phi);
    SmallDenseMap<BasicBlock *, Parts> ByBlock;
    for (auto [Incoming, Block] : zip_equal(Phi.incoming_values(), Phi.blocks())) {
      Builder.SetInsertPoint(Block->getTerminator());
      if (!ByBlock.contains(Block))
        ByBlock[Block] = partsOf(Incoming);
      for (auto [Scalar, Part] : zip_equal(Own, ByBlock[Block]))
        cast<PHINode>(Scalar)->addIncoming(Part, Block);
    }
  }

  Function &F;
  const DataLayout &DL;
  /// Without folding, even constants cross a boundary one `insertvalue` at a time.
  IRBuilder<NoFolder> Builder;
  DenseMap<Value *, Parts> Known;
  SmallVector<PHINode *, 8> Phis;
};

} // namespace

bool isSmallAggregate(Type *Type) {
  return Type->isAggregateType() && !Type->isScalableTy() && countUpToLimit(Type) <= MaxElements;
}

SmallVector<Element, 1> elementsOf(Type *Type, const DataLayout &DL) {
  SmallVector<Element, 1> Elements;
  if (isSmallAggregate(Type))
    appendElements({Type, 0, {}}, DL, Elements);
  else if (!Type->isVoidTy())
    Elements.push_back({Type, 0, {}});
  return Elements;
}

bool hasAggregateValues(const Function &F) {
  auto IsAggregate = [](Type *T) { return T->isAggregateType() || isPointerVector(T); };
  return any_of(F.getFunctionType()->subtypes(), IsAggregate) ||
         any_of(instructions(F), [&](const Instruction &I) {
           return IsAggregate(I.getType()) ||
                  any_of(I.operands(), [&](const Use &Op) { return IsAggregate(Op->getType()); });
         });
}

void scalariseAggregates(Function &F) { Scalariser(F).run(); }

SmallVector<Value *, 1> elementsDefinedBy(Value *Whole) {
  if (Whole->getType()->isVoidTy())
    return {};
  if (!isSmallAggregate(Whole->getType()))
    return {Whole};
  SmallVector<Value *, 1> Scalars;
  copy_if(Whole->users(), std::back_inserter(Scalars), IsaPred<ExtractValueInst>);
  sort(Scalars, [](Value *A, Value *B) {
    return std::ranges::lexicographical_compare(cast<ExtractValueInst>(A)->getIndices(),
                                                cast<ExtractValueInst>(B)->getIndices());
  });
  return Scalars;
}

SmallVector<Use *, 1> elementsUsedBy(Use &Whole) {
  if (!isSmallAggregate(Whole->getType()))
    return {&Whole};
  SmallVector<Use *, 1> Scalars;
  for (auto *Insert = dyn_cast<InsertValueInst>(Whole.get()); Insert;
       Insert = dyn_cast<InsertValueInst>(Insert->getAggregateOperand()))
    Scalars.push_back(&Insert->getOperandUse(InsertValueInst::getInsertedValueOperandIndex()));
  std::ranges::reverse(Scalars);
  return Scalars;
}

} // namespace rmstruct
