//===- Bits.cpp - Join fields into wide values, and cut them out again ----===//

#include "rewrite/Bits.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace rmstruct {
namespace {

/// Enough for the join of a cache line of bytes. Operations that mix bits cost more of it.
constexpr unsigned MaxDepth = 96;
constexpr unsigned MixingCost = 24;

bool movesBits(const Value *V) {
  const auto *I = dyn_cast<Instruction>(V);
  if (!I || I->getType()->isPtrOrPtrVectorTy() || I->getType()->isScalableTy() ||
      (I->getNumOperands() > 0 && I->getOperand(0)->getType()->isScalableTy()))
    return false;
  if (isa<BitCastInst>(I) || match(I, m_ExtractElt(m_Value(), m_ConstantInt())))
    return true;
  return I->getType()->isIntegerTy() &&
         (isa<TruncInst, ZExtInst, SExtInst>(I) || I->isBitwiseLogicOp() ||
          match(I, m_Shift(m_Value(), m_ConstantInt())));
}

/// Whether \p I, or the cast that it is, drops some bits of its operand.
bool dropsBits(const Instruction &I) {
  if (isa<BitCastInst, ZExtInst, SExtInst>(I))
    return movesBits(I.getOperand(0));
  return isa<TruncInst, ExtractElementInst>(I) || I.isShift() ||
         match(&I, m_And(m_Value(), m_ConstantInt()));
}

} // namespace

/// Width bits of Source from bit From on, which end up at bit To.
struct Bits::Segment {
  Value *Source;
  unsigned From;
  unsigned Width;
  unsigned To;
};

unsigned Bits::positionOfLane(Type *Vector, uint64_t Lane) const {
  const unsigned Width = Vector->getScalarSizeInBits();
  return DL.isBigEndian() ? widthOf(Vector) - (Lane + 1) * Width : Lane * Width;
}

std::optional<unsigned> Bits::laneAt(Type *Vector, unsigned Position, unsigned Width) const {
  if (!Vector->isVectorTy() || Vector->getScalarSizeInBits() != Width || Position % Width != 0)
    return std::nullopt;
  return (DL.isBigEndian() ? widthOf(Vector) - Position - Width : Position) / Width;
}

Value *Bits::convert(Value *V, Type *To) {
  if (V->getType() == To)
    return V;
  if (V->getType()->isPointerTy())
    V = Builder.CreatePtrToInt(V, Builder.getIntNTy(widthOf(V->getType())));
  if (widthOf(V->getType()) != widthOf(To) || To->isPointerTy())
    V = Builder.CreateZExtOrTrunc(
        Builder.CreateBitCast(V, Builder.getIntNTy(widthOf(V->getType()))),
        Builder.getIntNTy(widthOf(To)));
  return Builder.CreateBitOrPointerCast(V, To);
}

Value *Bits::assemble(ArrayRef<Placed> Parts, Type *Whole) {
  auto LaneOf = [&](const Placed &P) {
    return laneAt(Whole, P.Position, widthOf(P.Part->getType()));
  };
  if (all_of(Parts, LaneOf)) {
    Value *Vector = Constant::getNullValue(Whole);
    for (const Placed &P : Parts)
      Vector =
          Builder.CreateInsertElement(Vector, convert(P.Part, Whole->getScalarType()), *LaneOf(P));
    return Vector;
  }
  if (Parts.size() == 1 && Parts.front().Position == 0)
    return convert(Parts.front().Part, Whole);
  Type *Integer = Builder.getIntNTy(DL.getTypeStoreSizeInBits(Whole));
  Value *Joined = nullptr;
  for (auto [Part, Position] : Parts) {
    if (Parts.size() > 1 && !isa<Constant>(Part)) {
      Part = Builder.CreateFreeze(Part);
      OwnFreezes[Part] = Part;
    } else if (isa<UndefValue>(Part)) {
      Part = Constant::getNullValue(Part->getType());
    }
    Part = convert(Part, Integer);
    Part = Position ? Builder.CreateShl(Part, Position) : Part;
    Joined = Joined ? Builder.CreateOr(Joined, Part) : Part;
  }
  return convert(Joined, Whole);
}

Value *Bits::slice(Value *Whole, unsigned Position, Type *Part) {
  if (const std::optional<unsigned> Lane = laneAt(Whole->getType(), Position, widthOf(Part)))
    return convert(Builder.CreateExtractElement(Whole, *Lane), Part);
  if (Position > 0)
    Whole = Builder.CreateLShr(
        convert(Whole, Builder.getIntNTy(DL.getTypeStoreSizeInBits(Whole->getType()))), Position);
  return convert(Whole, Part);
}

Value *Bits::join(ArrayRef<Placed> Parts, Type *Whole) {
  Value *Joined = assemble(Parts, Whole);
  if (isa<Instruction>(Joined) && (Parts.size() > 1 || Joined != Parts.front().Part))
    Joins.emplace_back(Joined);
  return Joined;
}

Value *Bits::cut(Value *Whole, unsigned Position, Type *Part) {
  Value *Made = slice(Whole, Position, Part);
  if (Made != Whole && isa<Instruction>(Made))
    Cuts.emplace_back(Made);
  return Made;
}

bool Bits::traceLogic(Instruction &I, int64_t From, int64_t To, int64_t Shift, unsigned Depth,
                      Segments &Out) {
  if (const APInt *Mask = nullptr; match(&I, m_And(m_Value(), m_APInt(Mask)))) {
    for (int64_t End = From; From < To; From = End) {
      while (End < To && (*Mask)[End] == (*Mask)[From])
        ++End;
      if ((*Mask)[From])
        trace(I.getOperand(0), From, End, Shift, Depth, Out);
    }
    return true;
  }
  // Only one side of a join is deep, so the other gets a small share of the search.
  Segments Left;
  Segments Right;
  trace(I.getOperand(0), From, To, Shift, Depth, Left);
  trace(I.getOperand(1), From, To, Shift, Depth / 8, Right);
  const bool Overlap = any_of(Left, [&](const Segment &A) {
    return any_of(Right,
                  [&](const Segment &B) { return A.To < B.To + B.Width && B.To < A.To + A.Width; });
  });
  if (!Overlap && I.getOpcode() != Instruction::And) {
    Out.append(Left);
    Out.append(Right);
    return true;
  }
  if (To - From == widthOf(I.getType()) || Depth < MaxDepth - 2 * MixingCost)
    return false;
  Type *Narrow = Builder.getIntNTy(To - From);
  Value *Mixed = Builder.CreateBinOp(cast<BinaryOperator>(I).getOpcode(),
                                     build(I.getOperand(0), From, Narrow, Depth - MixingCost),
                                     build(I.getOperand(1), From, Narrow, Depth - MixingCost));
  Out.push_back({Mixed, 0, static_cast<unsigned>(To - From), static_cast<unsigned>(From + Shift)});
  return true;
}

bool Bits::traceThrough(Instruction &I, int64_t From, int64_t To, int64_t Shift, unsigned Depth,
                        Segments &Out) {
  auto Follow = [&](Value *Operand, int64_t Moved) {
    trace(Operand, From - Moved, To - Moved, Shift + Moved, Depth, Out);
    return true;
  };
  uint64_t Number = 0;
  if (match(&I, m_InsertElt(m_Value(), m_Value(), m_ConstantInt(Number))) &&
      !I.getType()->isPtrOrPtrVectorTy() &&
      Number < cast<FixedVectorType>(I.getType())->getNumElements()) {
    const int64_t Lane = positionOfLane(I.getType(), Number);
    trace(I.getOperand(0), From, std::min(To, Lane), Shift, Depth, Out);
    trace(I.getOperand(0), std::max(From, Lane + I.getType()->getScalarSizeInBits()), To, Shift,
          Depth / 2, Out);
    return Follow(I.getOperand(1), Lane);
  }
  if (OwnFreezes.lookup(&I) == &I)
    return Follow(I.getOperand(0), 0);
  if (!movesBits(&I))
    return false;
  Value *Source = I.getOperand(0);
  const int64_t Width = widthOf(Source->getType());
  if (I.isBitwiseLogicOp())
    return traceLogic(I, From, To, Shift, Depth, Out);
  if (isa<CastInst>(I))
    return (!isa<SExtInst>(I) || To <= Width) && Follow(Source, 0);
  const auto By = static_cast<int64_t>(cast<ConstantInt>(I.getOperand(1))->getLimitedValue(Width));
  if (isa<ExtractElementInst>(I))
    return By * widthOf(I.getType()) < Width &&
           Follow(Source, -int64_t(positionOfLane(Source->getType(), By)));
  if (I.getOpcode() == Instruction::Shl)
    return Follow(Source, By);
  return (I.getOpcode() == Instruction::LShr || To + By <= Width) && Follow(Source, -By);
}

/// Finds where bits [\p From, \p To) of \p V come from. Bits that it does not list are zero.
void Bits::trace(Value *V, int64_t From, int64_t To, int64_t Shift, unsigned Depth, Segments &Out) {
  From = std::max<int64_t>(From, 0);
  To = std::min<int64_t>(To, widthOf(V->getType()));
  const APInt *Number = nullptr;
  if (From >= To || match(V, m_Zero()) ||
      (isa<ConstantInt>(V) && match(V, m_APInt(Number)) &&
       Number->extractBits(To - From, From).isZero()))
    return;
  auto *I = dyn_cast<Instruction>(V);
  if (!I || Depth == 0 || !traceThrough(*I, From, To, Shift, Depth - 1, Out))
    Out.push_back({V, static_cast<unsigned>(From), static_cast<unsigned>(To - From),
                   static_cast<unsigned>(From + Shift)});
}

Value *Bits::build(Value *V, unsigned From, Type *Part, unsigned Depth) {
  Segments Found;
  trace(V, From, From + widthOf(Part), -int64_t(From), Depth, Found);
  SmallVector<Placed, 4> Parts;
  for (const Segment &S : Found) {
    Type *Own = S.Source->getType();
    if (S.Width != widthOf(Own))
      Own = laneAt(Own, S.From, S.Width) ? Own->getScalarType() : Builder.getIntNTy(S.Width);
    Parts.push_back({slice(S.Source, S.From, Own), S.To});
  }
  return assemble(Parts, Part);
}

Value *Bits::simplify(Instruction &I) {
  Builder.SetInsertPoint(&I);
  uint64_t By = 0;
  Value *Source = I.getOperand(0);
  const unsigned Width = widthOf(Source->getType());
  if (isa<SExtInst>(I) || (match(&I, m_AShr(m_Value(), m_ConstantInt(By))) && By < Width))
    return Builder.CreateSExt(build(Source, By, Builder.getIntNTy(Width - By), MaxDepth),
                              I.getType());
  return build(&I, 0, I.getType(), MaxDepth);
}

void Bits::fold() {
  SetVector<Value *> Derived;
  for (Value *Join : Joins)
    if (isa_and_nonnull<Instruction>(Join))
      Derived.insert(Join);
  const size_t NumJoins = Derived.size();
  for (size_t Index = 0; Index < Derived.size(); ++Index)
    for (User *U : Derived[Index]->users())
      if (movesBits(U))
        Derived.insert(U);
  for (Value *Cut : Cuts)
    if (Cut && movesBits(Cut))
      Derived.insert(Cut);

  // An operation that only feeds others of its kind is dead once they are folded.
  for (Value *V : drop_begin(Derived, NumJoins)) {
    auto &I = *cast<Instruction>(V);
    const bool IsLast = any_of(I.users(), [&](User *U) {
      return !Derived.contains(U) || !dropsBits(*cast<Instruction>(U));
    });
    if (IsLast && dropsBits(I))
      if (Value *Simple = simplify(I); Simple != &I)
        I.replaceAllUsesWith(Simple);
  }
  Joins.clear();
  Cuts.clear();
  OwnFreezes.clear();
}

} // namespace rmstruct
