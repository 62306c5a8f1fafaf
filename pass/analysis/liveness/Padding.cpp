//===- Padding.cpp - Which padding can reach an observer ------------------===//
//
// This is a backward analysis of demanded bits that starts from "none" and
// only visits the values that padding or a cut port can flow into.
//
//===----------------------------------------------------------------------===//

#include "analysis/liveness/Padding.h"

#include "llvm/ADT/IntEqClasses.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/KnownBits.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace rmstruct {
namespace {

APInt bitsOfFields(const Channel &C, unsigned Width) {
  APInt Bits(Width, 0);
  for (const BitField &F : C.Fields)
    Bits.setBits(F.Position, F.Position + F.Type->getPrimitiveSizeInBits());
  return Bits;
}

class Liveness {
public:
  Liveness(Round &R, std::deque<Signature> &All, const TopFunction &Top)
      : DL(R.Table.dataLayout()), Classes(R.NumCells) {
    for (auto [First, Second] : R.Padding.Same)
      Classes.join(First, Second);
    Classes.compress();
    Live.resize(Classes.getNumClasses());
    for (auto [From, To] : R.Padding.Copies)
      CopiedFrom[Classes[To]].push_back(From);
    for (const PaddingPart &Part : R.Padding.Parts) {
      PartsOf[Part.Access].push_back(&Part);
      if (auto *Store = dyn_cast<StoreInst>(Part.Access))
        StoredTo[Classes[Part.Cell]].push_back(Store->getValueOperand());
      else
        track(Part.Access);
    }
    for (Signature &S : All)
      for (Channel &C : concat<Channel>(S.Parameters, S.Results)) {
        for (Use *Sent : C.Senders)
          Sending[Sent] = &C;
        for (Value *Received : C.Receivers)
          Receiving[Received] = &C;
        if (C.IsCut)
          for_each(C.Receivers, [&](Value *Received) { track(Received); });
      }
    // The wrapper hands the result to C, for which the padding of a struct has no value.
    for (const Signature &S : All)
      for (const Channel &C : S.Results)
        if (C.IsCut && is_contained(S.Members, Top.Flat))
          Meaningful[&C] = contentOf(C, Top.ResultSlot) | bitsOfFields(C, widthOf(C.Type));

    for (const View &V : R.views())
      for (auto [Own, Part] : zip(V.Cells, V.space()->leaves()))
        if (V.Record->isLeaf() || !Part.Node->IsPadding)
          revive(Own.Id);
    for (unsigned Cell : R.Padding.Observed)
      revive(Cell);
    while (!Work.empty())
      update(Work.pop_back_val());
  }

  bool isLive(unsigned Cell) const { return Live[Classes[Cell]]; }

  APInt demandOf(const Channel &C) {
    auto [Entry, IsNew] = ChannelDemand.try_emplace(&C, widthOf(C.Type), 0);
    APInt Known = Entry->second;
    if (IsNew)
      for (Value *Received : C.Receivers)
        Known |= demandOf(Received);
    ChannelDemand[&C] = Known;
    const auto Limit = Meaningful.find(&C);
    return Limit == Meaningful.end() ? Known : Known & Limit->second;
  }

  /// The bits of the result \p C that may be neither zero nor the padding of a returned struct.
  /// Its cut cannot tell, unless it is declared: the evidence may cover only a part.
  APInt contentOf(const Channel &C, const Value *ResultSlot) const {
    APInt Content(widthOf(C.Type), 0);
    if (C.IsDeclared)
      return Content;
    for (const Use *Sent : C.Senders) {
      Value *V = Sent->get();
      if (isa<ZExtInst>(V) && C.Type->isIntegerTy())
        V = cast<User>(V)->getOperand(0);
      if (isa<UndefValue>(V))
        continue;
      APInt Bits = V->getType()->isIntegerTy() ? ~computeKnownBits(V, DL).Zero
                                               : APInt::getAllOnes(widthOf(V->getType()));
      if (auto *Load = dyn_cast<LoadInst>(V);
          Load && getUnderlyingObject(Load->getPointerOperand()) == ResultSlot)
        for (const PaddingPart *Part : PartsOf.lookup(Load))
          if (!Part->MayBeMember)
            Bits &= ~maskOf(*Part);
      Content |= Bits.zext(widthOf(C.Type));
    }
    return Content;
  }

  SetVector<Instruction *> Flagged;

private:
  unsigned widthOf(Type *T) const { return DL.getTypeSizeInBits(T); }

  void track(Value *V) {
    if (Demand.try_emplace(V, widthOf(V->getType()), 0).second)
      Work.insert(V);
  }

  APInt demandOf(Value *V) {
    track(V);
    return Demand[V];
  }

  void revisit(Value *V) {
    if (Demand.contains(V))
      Work.insert(V);
  }

  void revive(unsigned Cell) {
    SmallVector<unsigned, 4> Cells = {Cell};
    while (!Cells.empty()) {
      const unsigned Class = Classes[Cells.pop_back_val()];
      if (Live[Class])
        continue;
      Live.set(Class);
      if (auto Found = CopiedFrom.find(Class); Found != CopiedFrom.end())
        Cells.append(Found->second);
      if (auto Found = StoredTo.find(Class); Found != StoredTo.end())
        for (Value *Stored : Found->second)
          revisit(Stored);
    }
  }

  APInt maskOf(const PaddingPart &Part) const {
    Type *Whole = getLoadStoreType(Part.Access);
    const unsigned Position = bitPosition(DL, Whole, Part.Offset, Part.Size);
    return APInt::getBitsSet(DL.getTypeStoreSizeInBits(Whole), Position, Position + Part.Size * 8)
        .trunc(widthOf(Whole));
  }

  APInt demandOfArithmetic(Instruction &I, const Use &U, unsigned Width) {
    const APInt *Number = nullptr;
    // A flag may depend on bits that the result does not.
    if (I.hasPoisonGeneratingFlags())
      Flagged.insert(&I);
    if (isa<TruncInst, ZExtInst>(I))
      return demandOf(&I).zextOrTrunc(Width);
    if (match(&I, m_And(m_Specific(U), m_APInt(Number))))
      return demandOf(&I) & *Number;
    if (I.isBitwiseLogicOp())
      return demandOf(&I);
    if (!match(&I, m_Shift(m_Specific(U), m_APInt(Number))) || Number->uge(Width))
      return APInt::getAllOnes(Width);
    if (I.getOpcode() == Instruction::Shl)
      return demandOf(&I).lshr(*Number);
    APInt Shifted = demandOf(&I).shl(*Number);
    if (I.getOpcode() == Instruction::AShr)
      Shifted.setSignBit();
    return Shifted;
  }

  /// Bits that nothing demands become zero.
  APInt demandOf(const Use &U) {
    const unsigned Width = widthOf(U->getType());
    auto &I = *cast<Instruction>(U.getUser());
    if (const Channel *C = Sending.lookup(&U))
      return demandOf(*C);
    if (isa<StoreInst>(I) && U.getOperandNo() == 0) {
      APInt Kept = APInt::getAllOnes(Width);
      for (const PaddingPart *Part : PartsOf.lookup(&I))
        if (!isLive(Part->Cell))
          Kept &= ~maskOf(*Part);
      return Kept;
    }
    if (isa<PHINode, FreezeInst, BitCastInst>(I) || (isa<SelectInst>(I) && U.getOperandNo() > 0))
      return I.getType()->isSized() ? demandOf(&I) : APInt::getAllOnes(Width);
    if (U->getType()->isIntegerTy() && I.getType()->isIntegerTy())
      return demandOfArithmetic(I, U, Width);
    return APInt::getAllOnes(Width);
  }

  void update(Value *V) {
    APInt Now = Demand[V];
    for (const Use &U : V->uses())
      Now |= demandOf(U);
    if (Now == Demand[V])
      return;
    Demand[V] = Now;
    if (auto *I = dyn_cast<Instruction>(V)) {
      for (Value *Operand : I->operands())
        revisit(Operand);
      for (const PaddingPart *Part : PartsOf.lookup(I))
        if (Now.intersects(maskOf(*Part)))
          revive(Part->Cell);
    }
    const Channel *C = Receiving.lookup(V);
    if (auto Known = ChannelDemand.find(C);
        Known != ChannelDemand.end() && !Now.isSubsetOf(Known->second)) {
      Known->second |= Now;
      for (Use *Sent : C->Senders)
        revisit(*Sent);
    }
  }

  const DataLayout &DL;
  IntEqClasses Classes;
  BitVector Live;
  DenseMap<unsigned, SmallVector<unsigned, 1>> CopiedFrom;
  DenseMap<unsigned, SmallVector<Value *, 1>> StoredTo;
  DenseMap<const Instruction *, SmallVector<const PaddingPart *, 1>> PartsOf;
  DenseMap<const Use *, const Channel *> Sending;
  DenseMap<const Value *, const Channel *> Receiving;
  DenseMap<const Value *, APInt> Demand;
  DenseMap<const Channel *, APInt> ChannelDemand;
  DenseMap<const Channel *, APInt> Meaningful;
  SetVector<Value *> Work;
};

/// Gives each run of bytes in \p Missing a field.
void addFillers(Channel &C, APInt Missing) {
  Missing &= ~bitsOfFields(C, Missing.getBitWidth());
  for (unsigned From = 0, To = 0; From < Missing.getBitWidth(); From = To + 8) {
    for (To = From; To < Missing.getBitWidth() && !Missing.extractBits(8, To).isZero();)
      To += 8;
    if (To > From)
      C.Fields.push_back({From, IntegerType::get(C.Type->getContext(), To - From),
                          ".pad" + std::to_string(C.Offset + From / 8)});
  }
}

} // namespace

LivePadding findLivePadding(Round &R, std::deque<Signature> &All, const TopFunction &Top) {
  Liveness Solved(R, All, Top);
  for (Signature &S : All)
    for (Channel &C : concat<Channel>(S.Parameters, S.Results))
      if (C.IsCut)
        addFillers(C, Solved.demandOf(C));
  BitVector Live(R.NumCells);
  for (unsigned Cell : seq(R.NumCells))
    Live[Cell] = Solved.isLive(Cell);
  return {std::move(Live), Solved.Flagged.takeVector()};
}

} // namespace rmstruct
