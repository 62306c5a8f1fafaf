//===- Operations.cpp - Instructions that only compute --------------------===//

#include "oracle/prove/Machine.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/GetElementPtrTypeIterator.h"

using namespace llvm;

namespace rmstruct::prove {

static constexpr const char *OnUndefined = "arithmetic on an uninitialised value";

Lanes Machine::filled(Type *Whole, Scalar (*Make)(unsigned)) const {
  Lanes Value;
  for (const auto &Lane : lanesOf(Whole, DL))
    Value.push_back(Make(DL.getTypeSizeInBits(Lane.first)));
  return Value;
}

Lanes Machine::constantOf(Constant &C) {
  if (isa<UndefValue>(C))
    return filled(C.getType(), isa<PoisonValue>(C) ? Scalar::poison : Scalar::undef);
  if (C.isNullValue())
    return filled(C.getType(), Scalar::null);
  // A packed initialiser holds its pointers as integers, and the code loads them as pointers.
  if (auto *Cast = dyn_cast<PtrToIntOperator>(&C); Cast && C.getType()->isIntegerTy(PointerBits))
    return valueOf(Cast->getPointerOperand());
  if (isa<ConstantExpr>(C))
    return operate(cast<Operator>(C));
  if (auto *Alias = dyn_cast<GlobalAlias>(&C))
    return valueOf(Alias->getAliasee());
  if (isa<GlobalVariable, Function>(C) && !cast<GlobalValue>(C).hasExternalWeakLinkage() &&
      DL.getTypeSizeInBits(C.getType()) == PointerBits)
    return {pointerTo(Blocks[blockOf(cast<GlobalValue>(C))].Object)};
  if (isa<FixedVectorType>(C.getType()) || C.getType()->isAggregateType()) {
    Lanes Value;
    for (unsigned Index = 0; Constant *Part = C.getAggregateElement(Index); ++Index) {
      append_range(Value, valueOf(Part));
      if (auto *Vector = dyn_cast<FixedVectorType>(C.getType());
          Vector && Index + 1 == Vector->getNumElements())
        break;
    }
    return Value;
  }
  if (auto *Integer = dyn_cast<ConstantInt>(&C))
    return {Scalar::of(constant(Integer->getValue()))};
  if (auto *Real = dyn_cast<ConstantFP>(&C))
    return {Scalar::of(constant(Real->getValueAPF().bitcastToAPInt()))};
  // It may be in an initialiser, which is read once for all paths.
  Gaps.push_back({truth(true), truth(true), "such a constant", At});
  AnyGap = truth(true);
  return filled(C.getType(), Scalar::null);
}

Lanes Machine::valueOf(Value *V) {
  auto *C = dyn_cast<Constant>(V);
  if (!C)
    return frame().Values.lookup(V);
  if (const auto Known = Constants.find(C); Known != Constants.end())
    return Known->second;
  const Lanes Made = constantOf(*C);
  return Constants[C] = Made;
}

Term Machine::defined(const Scalar &Value, const char *What) {
  undefinedIf(Value.Poison | anyBit(Value.Undef), What);
  return Value.Bits;
}

/// The address of each block is unknown.
Scalar Machine::addressOf(Scalar Pointer) {
  if (Pointer.Object.isZero())
    return Pointer;
  const Term Identity = identityOf(std::exchange(Pointer.Object, zero(ObjectBits)));
  if (Pointer.width() != PointerBits) {
    unmodelledIf(anyBit(Identity), "arithmetic on a part of a pointer");
    return Pointer;
  }
  std::function<Term(Term)> BaseOf = [&](Term Choice) {
    if (Choice.isZero())
      return zero(PointerBits);
    return TermPool::remember(Op::Variable, Choice, 0, [&] {
      return Choice.value() ? variable(PointerBits, Role::Unchosen)
                            : ite(Choice[0], BaseOf(Choice[1]), BaseOf(Choice[2]));
    });
  };
  return computed(Pointer,
                  [&](ArrayRef<Term> Args) { return Scalar::of(BaseOf(Identity) + Args[0]); });
}

/// An operation that mixes its bits. Of undefined ones, the original takes zeros, and the output
/// gives a result that is undefined throughout.
Scalar Machine::computed(ArrayRef<Scalar> Args, function_ref<Scalar(ArrayRef<Term>)> Make) {
  SmallVector<Term, 3> Bits;
  Term Poison = truth(false);
  Term AnyUndef = truth(false);
  for (const Scalar &Given : Args) {
    const Scalar Arg = addressOf(Given);
    Bits.push_back(Arg.Bits);
    Poison |= Arg.Poison;
    if (Arg.Undef.isZero())
      continue;
    AnyUndef |= anyBit(Arg.Undef);
    Bits.back() = Arg.Bits & ~Arg.Undef;
  }
  Scalar Result = Make(Bits).poisonedIf(Poison);
  if (AnyUndef.isZero())
    return Result;
  doubtIf(AnyUndef & ~Poison, OnUndefined);
  if (!IsOriginal) {
    Result.Undef = resize(AnyUndef, Result.width(), true);
    Result.Poison |= Result.Poison == Poison ? truth(false) : AnyUndef;
  }
  return Result;
}

/// The copies of an undefined sign are not undefined one by one.
Scalar Machine::withKnownSign(Scalar Value) {
  if (signOf(Value.Undef).isZero())
    return Value;
  doubtIf(signOf(Value.Undef), OnUndefined);
  if (IsOriginal)
    Value.Undef = Value.Undef & constant(APInt::getSignedMaxValue(Value.width()));
  return Value;
}

Scalar Machine::freeze(Scalar Value) {
  const Term Loose = Value.Undef | resize(Value.Poison, Value.width(), true);
  if (Loose.isZero())
    return Value;
  if (IsOriginal)
    doubtIf(anyBit(Loose), "a freeze of poison or undef");
  const Term Any = IsOriginal ? zero(Value.width()) : variable(Value.width());
  Scalar Result =
      Scalar::of(ite(Value.Poison, Any, (Value.Bits & ~Value.Undef) | (Any & Value.Undef)));
  Result.Object = Value.Object;
  return Result;
}

static Op operatorFor(unsigned Opcode) {
  switch (Opcode) {
  case Instruction::Add:
    return Op::Add;
  case Instruction::Sub:
    return Op::Sub;
  case Instruction::Mul:
    return Op::Mul;
  case Instruction::UDiv:
    return Op::UDiv;
  case Instruction::URem:
    return Op::URem;
  case Instruction::SDiv:
    return Op::SDiv;
  case Instruction::SRem:
    return Op::SRem;
  case Instruction::Shl:
    return Op::Shl;
  case Instruction::LShr:
    return Op::LShr;
  default:
    return Op::AShr;
  }
}

Term overflows(Op Kind, Term Left, Term Right, bool IsSigned) {
  const unsigned Width = Left.width();
  if (Kind != Op::Sub && (Left.isZero() || Right.isZero()))
    return truth(false);
  const unsigned Wide = Kind == Op::Mul ? 2 * Width : Width + 1;
  const Term Exact = binary(Kind, resize(Left, Wide, IsSigned), resize(Right, Wide, IsSigned));
  if ((IsSigned ? Exact->Range.getMinSignedBits() : Exact->Range.getActiveBits()) <= Width)
    return truth(false);
  return ~equal(resize(binary(Kind, Left, Right), Wide, IsSigned), Exact);
}

Scalar Machine::integerOperation(Operator &I, Scalar Left, Scalar Right) {
  const Op Kind = operatorFor(I.getOpcode());
  const unsigned Width = Left.width();
  if (Kind >= Op::UDiv) {
    undefinedIf(~anyBit(defined(Right, "a division by poison or undef")), "a division by zero");
    if (Kind == Op::SDiv || Kind == Op::SRem)
      undefinedIf(equal(Right.Bits, ones(Width)) &
                      (Left.Poison | equal(Left.Bits & ~Left.Undef,
                                           constant(APInt::getSignMask(Width)) & ~Left.Undef)),
                  "a division that overflows");
  }
  if (Kind <= Op::Sub && !I.hasPoisonGeneratingFlags() &&
      (Left.Undef.isOnes() || Right.Undef.isOnes()))
    return Scalar::undef(Width).poisonedIf(Left.Poison | Right.Poison);
  return computed({Left, Right}, [&](ArrayRef<Term> Args) {
    Scalar Result = Scalar::of(binary(Kind, Args[0], Args[1]));
    if (auto *Flags = dyn_cast<OverflowingBinaryOperator>(&I)) {
      if (Flags->hasNoSignedWrap())
        Result.Poison |= overflows(Kind, Args[0], Args[1], true);
      if (Flags->hasNoUnsignedWrap())
        Result.Poison |= overflows(Kind, Args[0], Args[1], false);
    } else if (I.hasPoisonGeneratingFlags()) {
      Result.Poison = anyBit(binary(Kind == Op::UDiv ? Op::URem : Op::SRem, Args[0], Args[1]));
    }
    return Result;
  });
}

/// These keep track of each undefined bit. A flag gives poison if any choice of them breaks it.
Scalar Machine::bitOperation(Operator &I, Scalar Left, Scalar Right) {
  Scalar Result = Scalar::null(Left.width()).poisonedIf(Left.Poison | Right.Poison);
  const Term MayLeft = Left.Bits | Left.Undef;
  const Term MayRight = Right.Bits | Right.Undef;
  const bool IsDefined = Left.Undef.isZero() && Right.Undef.isZero();
  switch (I.getOpcode()) {
  case Instruction::And:
    Result.Bits = Left.Bits & Right.Bits;
    Result.Undef = (Left.Undef & MayRight) | (Right.Undef & MayLeft);
    return Result;
  case Instruction::Or:
    Result.Bits = Left.Bits | Right.Bits;
    if (!IsDefined)
      Result.Undef =
          (Left.Undef & (~Right.Bits | Right.Undef)) | (Right.Undef & (~Left.Bits | Left.Undef));
    return I.hasPoisonGeneratingFlags() ? Result.poisonedIf(anyBit(MayLeft & MayRight)) : Result;
  case Instruction::Xor:
    Result.Bits = Left.Bits ^ Right.Bits;
    Result.Undef = Left.Undef | Right.Undef;
    return Result;
  default:
    break;
  }
  const Op Kind = operatorFor(I.getOpcode());
  doubtIf(anyBit(Right.Undef), OnUndefined);
  if (!IsOriginal)
    Result.Poison |= anyBit(Right.Undef);
  Left = Kind == Op::AShr ? withKnownSign(Left) : Left;
  const Term Amount = Right.Bits;
  Result.Bits = binary(Kind, Left.Bits, Amount);
  Result.Undef = binary(Kind, Left.Undef, Amount);
  Result.Poison |= below(constant(Left.width(), Left.width() - 1), Amount);
  auto Loses = [&](Term Value, Op Back) {
    return ~equal(binary(Back, binary(Kind, Value, Amount), Amount), Value);
  };
  auto *Flags = dyn_cast<OverflowingBinaryOperator>(&I);
  if (Flags ? Flags->hasNoUnsignedWrap() : I.hasPoisonGeneratingFlags())
    Result.Poison |= Loses(MayLeft, Flags ? Op::LShr : Op::Shl);
  if (Flags && Flags->hasNoSignedWrap())
    Result.Poison |= Loses(MayLeft, Op::AShr) | Loses(Left.Bits & ~Left.Undef, Op::AShr) |
                     (signOf(Left.Undef) & anyBit(Amount));
  return Result;
}

Scalar Machine::convert(Operator &I, Scalar From) {
  const unsigned Width = DL.getTypeSizeInBits(I.getType()->getScalarType());
  if (I.getType()->isPtrOrPtrVectorTy() && From.width() == Width)
    return From;
  // The wrapper asks where a page begins, which has no bearing on a port that is all there.
  if (!Stack.empty() && frame().Shape.IsCheck)
    From.Object = zero(ObjectBits);
  const bool IsSigned = I.getOpcode() == Instruction::SExt;
  From = addressOf(From);
  From = IsSigned ? withKnownSign(From) : From;
  Scalar Result = {resize(From.Bits, Width, IsSigned), resize(From.Undef, Width, IsSigned),
                   From.Poison, From.Object};
  auto Loses = [&](Term Value, bool BySign) {
    return ~equal(resize(resize(Value, Width), Value.width(), BySign), Value);
  };
  if (auto *Cut = dyn_cast<TruncInst>(&I)) {
    if (Cut->hasNoUnsignedWrap())
      Result.Poison |= Loses(From.Bits | From.Undef, false);
    if (Cut->hasNoSignedWrap())
      Result.Poison |=
          Loses(From.Bits, true) | anyBit(extract(From.Undef, Width - 1, From.width() - Width + 1));
  } else if (I.hasPoisonGeneratingFlags()) {
    Result.Poison |= signOf(From.Bits | From.Undef);
  }
  return Result;
}

static Term relates(CmpInst::Predicate Test, Term Left, Term Right) {
  if (ICmpInst::isEquality(Test))
    return Test == CmpInst::ICMP_EQ ? equal(Left, Right) : ~equal(Left, Right);
  if (ICmpInst::isGT(Test) || ICmpInst::isLE(Test))
    std::swap(Left, Right);
  const Term Holds = binary(CmpInst::isSigned(Test) ? Op::Slt : Op::Ult, Left, Right);
  return CmpInst::isStrictPredicate(Test) ? Holds : ~Holds;
}

Scalar Machine::compare(CmpInst &I, Scalar Left, Scalar Right) {
  const auto Test = I.getPredicate();
  if (I.isEquality() && (Left.Undef.isOnes() || Right.Undef.isOnes()))
    return Scalar::undef(1).poisonedIf(Left.Poison | Right.Poison);
  const bool IsCheck = frame().Shape.IsCheck;
  if ((Left.Object.isZero() && Right.Object.isZero()) ||
      (!IsCheck && !I.getOperand(0)->getType()->isPtrOrPtrVectorTy()))
    return computed({Left, Right}, [&](ArrayRef<Term> Args) {
      const Scalar Result = Scalar::of(relates(Test, Args[0], Args[1]));
      return I.hasPoisonGeneratingFlags() ? Result.poisonedIf(signOf(Args[0]) ^ signOf(Args[1]))
                                          : Result;
    });

  // Blocks are taken to lie far apart, in the order of their identities. That decides only what
  // it would for any layout: the order within a block, and that two blocks share no byte.
  auto IsWithin = [&](const Scalar &Pointer, uint64_t Length) {
    Term Within = truth(false);
    for (const unsigned Number : blocksOf(Pointer.Object)) {
      const Term IsIt =
          equal(identityOf(Pointer.Object), constant(ObjectBits, Blocks[Number].Identity));
      Within |=
          IsIt & ~isOutside(Number, IsIt, Pointer.Bits, constant(PointerBits, Number ? Length : 0));
    }
    return Within;
  };
  auto IsNull = [](const Scalar &Pointer) {
    return ~anyBit(Pointer.Object) & ~anyBit(Pointer.Bits);
  };
  const Term First = identityOf(Left.Object);
  const Term Second = identityOf(Right.Object);
  if (const Term Same = equal(First, Second); !IsCheck && !(I.isEquality() && Same.isOnes())) {
    Term Decides = IsWithin(Left, 0) & IsWithin(Right, 0);
    if (!I.isEquality())
      Decides = Decides & Same & truth(!I.isSigned());
    else if (!IsNull(Left).isOnes() && !IsNull(Right).isOnes())
      Decides = Same | (IsWithin(Left, 1) & IsWithin(Right, 1));
    unmodelledIf(~Decides & ~Left.Poison & ~Right.Poison,
                 "a comparison that depends on where objects lie");
  }
  Left.Object = Right.Object = zero(ObjectBits);
  return computed({Left, Right}, [&](ArrayRef<Term> Args) {
    return Scalar::of(
        ite(equal(First, Second),
            relates(I.isEquality() ? Test : ICmpInst::getSignedPredicate(Test), Args[0], Args[1]),
            relates(Test, First, Second)));
  });
}

Term isNaN(Term Real) {
  const Term Infinity = constant(APFloat::getInf(floatFormat(Real.width())).bitcastToAPInt());
  return below(Infinity, Real & constant(APInt::getSignedMaxValue(Real.width())));
}

static Term compareReals(CmpInst::Predicate Test, Term Left, Term Right) {
  if (Left->Id > Right->Id)
    return compareReals(CmpInst::getSwappedPredicate(Test), Right, Left);
  const Term Order = floating(FloatOp::Compare, 2, {Left, Right});
  Term Holds = truth(false);
  for (const auto &[Bit, Result] : {std::pair(CmpInst::FCMP_OEQ, APFloat::cmpEqual),
                                    std::pair(CmpInst::FCMP_OGT, APFloat::cmpGreaterThan),
                                    std::pair(CmpInst::FCMP_OLT, APFloat::cmpLessThan),
                                    std::pair(CmpInst::FCMP_UNO, APFloat::cmpUnordered)})
    if (Test & Bit)
      Holds |= equal(Order, constant(2, Result));
  return Holds;
}

Scalar Machine::floatOperation(Operator &I, ArrayRef<Scalar> Args) {
  static const std::map<unsigned, FloatOp> Kinds = {{Instruction::FAdd, FloatOp::Add},
                                                    {Instruction::FSub, FloatOp::Sub},
                                                    {Instruction::FMul, FloatOp::Mul},
                                                    {Instruction::FDiv, FloatOp::Div},
                                                    {Instruction::FRem, FloatOp::Rem},
                                                    {Instruction::FPExt, FloatOp::Resize},
                                                    {Instruction::FPTrunc, FloatOp::Resize},
                                                    {Instruction::SIToFP, FloatOp::FromSigned},
                                                    {Instruction::UIToFP, FloatOp::FromUnsigned},
                                                    {Instruction::FPToSI, FloatOp::ToSigned},
                                                    {Instruction::FPToUI, FloatOp::ToUnsigned}};
  const unsigned Width = DL.getTypeSizeInBits(I.getType()->getScalarType());
  return computed(Args, [&](ArrayRef<Term> Bits) {
    if (auto *Test = dyn_cast<FCmpInst>(&I))
      return Scalar::of(compareReals(Test->getPredicate(), Bits[0], Bits[1]));
    if (I.getOpcode() == Instruction::FNeg)
      return Scalar::of(Bits[0] ^ constant(APInt::getSignMask(Width)));
    const FloatOp Kind = Kinds.at(I.getOpcode());
    if (Kind >= FloatOp::ToSigned) {
      const Term Both = floating(Kind, Width + 1, Bits);
      return Scalar::of(extract(Both, 0, Width)).poisonedIf(signOf(Both));
    }
    const Scalar Result = Scalar::of(floating(Kind, Width, Bits));
    if (Kind < FloatOp::FromSigned)
      doubtIf(isNaN(Result.Bits), "the bits of a NaN");
    return I.hasPoisonGeneratingFlags() ? Result.poisonedIf(signOf(Bits[0])) : Result;
  });
}

/// Whether \p Step names an element that is then used, and not perhaps the end of its array.
static bool isAccessed(const GEPOperator &Step) {
  return all_of(Step.users(), [&](const User *Next) {
    return getLoadStorePointerOperand(Next) == &Step || isa<MemIntrinsic>(Next) ||
           (isa<GEPOperator>(Next) && cast<GEPOperator>(Next)->getNumIndices() > 1);
  });
}

Scalar Machine::elementAddress(GEPOperator &Step, ArrayRef<Scalar> Args) {
  const Scalar &Base = Args.front();
  unmodelledIf(truth(Base.width() != PointerBits), "a pointer of another size");
  const bool FollowsC = IsOriginal && Shared.IsKernel && isa<Instruction>(Step) &&
                        frame().Shape.IsUnoptimised && Step.isInBounds();
  SmallVector<Scalar, 4> Numbers(Args);
  Numbers.front().Object = zero(ObjectBits);
  Scalar Result = computed(Numbers, [&](ArrayRef<Term> Bits) {
    Scalar Made = Scalar::of(resize(Bits[0], PointerBits));
    auto IsOutside = [&] {
      Term Outside = truth(false);
      for (const unsigned Number : blocksOf(Base.Object)) {
        const Term IsIt =
            equal(identityOf(Base.Object), constant(ObjectBits, Blocks[Number].Identity));
        Outside |= IsIt & (Number ? isOutside(Number, IsIt, Made.Bits, zero(PointerBits))
                                  : ~anyBit(Bits[0]));
      }
      return Outside;
    };
    Term Moves = truth(false);
    Term Strays = truth(false);
    Type *Outer = nullptr;
    auto Next = gep_type_begin(Step);
    for (const Term Given : Bits.drop_front()) {
      const Term Index = resize(Given, PointerBits, true);
      // An array of one element may stand for a longer one.
      if (auto *Row = dyn_cast_or_null<ArrayType>(Outer);
          Row && Row->getNumElements() > 1 && FollowsC && Shared.AssumesSubscripts)
        undefinedIf(~below(Index, constant(PointerBits, Row->getNumElements() + !isAccessed(Step))),
                    "a subscript outside its array");
      Outer = Next.getIndexedType();
      const auto This = Next++;
      if (Index.isZero())
        continue;
      const Term Stride =
          constant(PointerBits,
                   This.isStruct() ? 1 : This.getSequentialElementStride(DL).getKnownMinValue());
      const Term Count =
          This.isStruct()
              ? constant(PointerBits, DL.getStructLayout(This.getStructType())
                                          ->getElementOffset(Index.value()->getZExtValue()))
              : Index;
      const Term Distance = binary(Op::Mul, Count, Stride);
      if (Step.hasNoUnsignedSignedWrap())
        Made.Poison |= overflows(Op::Mul, Count, Stride, true);
      if (Step.hasNoUnsignedWrap())
        Made.Poison |= overflows(Op::Mul, Count, Stride, false) | signOf(Distance);
      if (Step.isInBounds() && Moves.isZero())
        Strays = IsOutside();
      Moves |= anyBit(Distance);
      Made.Bits = Made.Bits + Distance;
      if (Step.isInBounds())
        Strays |= IsOutside();
    }
    // In C such an address is undefined even if nothing uses it, and the wrapper may stop it.
    if (FollowsC)
      undefinedIf(Moves & Strays & anyBit(Base.Object), "an address outside its object");
    return Made.poisonedIf(Moves & Strays);
  });
  Result.Object = Base.Object;
  return Result;
}

Scalar Machine::operateOnLane(Operator &I, ArrayRef<Scalar> Args) {
  switch (I.getOpcode()) {
  case Instruction::Add:
  case Instruction::Sub:
  case Instruction::Mul:
  case Instruction::UDiv:
  case Instruction::URem:
  case Instruction::SDiv:
  case Instruction::SRem:
    return integerOperation(I, addressOf(Args[0]), addressOf(Args[1]));
  case Instruction::And:
  case Instruction::Or:
  case Instruction::Xor:
  case Instruction::Shl:
  case Instruction::LShr:
  case Instruction::AShr:
    return bitOperation(I, addressOf(Args[0]), addressOf(Args[1]));
  case Instruction::Trunc:
  case Instruction::ZExt:
  case Instruction::SExt:
  case Instruction::PtrToInt:
  case Instruction::IntToPtr:
  case Instruction::AddrSpaceCast:
    return convert(I, Args[0]);
  case Instruction::ICmp:
    return compare(cast<CmpInst>(I), Args[0], Args[1]);
  case Instruction::GetElementPtr:
    return elementAddress(cast<GEPOperator>(I), Args);
  case Instruction::Freeze:
    return freeze(Args[0]);
  case Instruction::Select: {
    Scalar Result = select(decided(Args[0].Bits), Args[1], Args[2]).poisonedIf(Args[0].Poison);
    doubtIf(Args[0].Undef, OnUndefined);
    if (!IsOriginal && !Args[0].Undef.isZero()) {
      Result.Undef |= resize(Args[0].Undef, Result.width(), true) &
                      ((Args[1].Bits ^ Args[2].Bits) | Args[1].Undef | Args[2].Undef);
      Result.Poison |= Args[0].Undef &
                       (Args[1].Poison | Args[2].Poison | ~equal(Args[1].Object, Args[2].Object));
    }
    return Result;
  }
  default:
    return floatOperation(I, Args);
  }
}

/// The instructions that move lanes.
Lanes Machine::rearrange(Operator &I) {
  Lanes Value = valueOf(I.getOperand(0));
  const Lanes Poison = filled(I.getType(), Scalar::poison);
  if (isa<ExtractValueInst, InsertValueInst>(I)) {
    auto *Insert = dyn_cast<InsertValueInst>(&I);
    size_t First = 0;
    Type *Part = I.getOperand(0)->getType();
    for (const unsigned Index : Insert ? Insert->indices() : cast<ExtractValueInst>(I).indices()) {
      for (unsigned Before = 0; Before < Index; ++Before)
        First += lanesOf(ExtractValueInst::getIndexedType(Part, Before), DL).size();
      Part = ExtractValueInst::getIndexedType(Part, Index);
    }
    if (!Insert)
      return Lanes(ArrayRef(Value).slice(First, Poison.size()));
    copy(valueOf(I.getOperand(1)), Value.begin() + First);
    return Value;
  }
  if (auto *Shuffle = dyn_cast<ShuffleVectorInst>(&I)) {
    append_range(Value, valueOf(I.getOperand(1)));
    return to_vector<1>(map_range(Shuffle->getShuffleMask(),
                                  [&](int Index) { return Index < 0 ? Poison[0] : Value[Index]; }));
  }
  if (I.getOpcode() == Instruction::BitCast)
    return Value.size() == Poison.size()
               ? Value
               : fromBytes(toBytes(Value, I.getOperand(0)->getType()), I.getType());
  const Scalar Index = scalarOf(I.getOperand(I.getNumOperands() - 1));
  unmodelledIf(anyBit(Index.Undef), "an undefined index into a vector");
  const Term Number = resize(Index.Bits, Index.width() + 32);
  const Term Strays = Index.Poison | ~below(Number, constant(Number.width(), Value.size()));
  Lanes Result = Poison;
  for (auto [Place, Lane] : enumerate(Value)) {
    const Term IsIt = equal(Number, constant(Number.width(), Place));
    if (I.getOpcode() == Instruction::InsertElement)
      Result[Place] = select(IsIt, scalarOf(I.getOperand(1)), Lane).poisonedIf(Strays);
    else
      Result[0] =
          Place ? select(IsIt, Lane.poisonedIf(Strays), Result[0]) : Lane.poisonedIf(Strays);
  }
  return Result;
}

Lanes Machine::operate(Operator &I) {
  const unsigned Opcode = I.getOpcode();
  auto IsExotic = [](const Value *V) {
    const Type *Lane = V->getType()->getScalarType();
    return Lane->isBFloatTy() || Lane->isPPC_FP128Ty() || V->getType()->isScalableTy();
  };
  const bool Rearranges =
      Opcode == Instruction::BitCast ||
      (Opcode >= Instruction::ExtractElement && Opcode <= Instruction::InsertValue);
  const bool IsKnownCast =
      Instruction::isCast(Opcode) && StringRef(Instruction::getOpcodeName(Opcode)) != "ptrtoaddr";
  if (IsExotic(&I) || any_of(I.operand_values(), IsExotic))
    unmodelled("such a type");
  else if (auto *Real = dyn_cast<FPMathOperator>(&I); Real && Real->getFastMathFlags().any())
    unmodelled("fast-math");
  else if (Rearranges)
    return rearrange(I);
  else if (!Instruction::isBinaryOp(Opcode) && !IsKnownCast &&
           !isa<CmpInst, GEPOperator, SelectInst, FreezeInst, UnaryOperator>(I))
    unmodelled(Twine("the instruction ") + Instruction::getOpcodeName(Opcode));
  else {
    SmallVector<Lanes, 3> Operands;
    size_t Count = 0;
    for (Value *Operand : I.operand_values())
      Count = std::max(Count, Operands.emplace_back(valueOf(Operand)).size());
    Lanes Result;
    for (size_t Lane = 0; Lane < Count && none_of(Operands, std::ranges::empty); ++Lane) {
      SmallVector<Scalar, 3> Args;
      for (const Lanes &Operand : Operands)
        Args.push_back(Operand[Operand.size() == 1 ? 0 : Lane]);
      Result.push_back(operateOnLane(I, Args));
    }
    return Result;
  }
  return filled(I.getType(), Scalar::null);
}

} // namespace rmstruct::prove
