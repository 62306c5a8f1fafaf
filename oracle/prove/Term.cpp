//===- Term.cpp - The nodes of formulas, and what they mean ---------------===//

#include "oracle/prove/Term.h"

#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/APSInt.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/StringMap.h"

#include <array>
#include <deque>

using namespace llvm;

namespace rmstruct::prove {

struct TermPool::Tables {
  Node &add(Op Kind, unsigned Detail, ArrayRef<Term> Args, ConstantRange Range) {
    Node &Made = Nodes.emplace_back(Kind, Detail, Args, std::move(Range));
    Made.Id = Nodes.size() - 1;
    return Made;
  }

  std::deque<Node> Nodes;
  FoldingSet<Node> Operators;
  DenseMap<APInt, Term> Constants;
  std::array<Term, 129> Zeros;
  Term True;
  DenseMap<std::pair<uint64_t, uint64_t>, Term> Results;
  StringMap<unsigned> Functions;
};

static TermPool::Tables *Pool;

TermPool::TermPool() : Own(std::make_unique<Tables>()) {
  assert(!Pool && "there is one pool at a time");
  Pool = Own.get();
  Pool->True = constant(1, 1);
}

TermPool::~TermPool() { Pool = nullptr; }

static void profile(FoldingSetNodeID &Key, Op Kind, unsigned Width, unsigned Detail,
                    ArrayRef<Term> Args) {
  Key.AddInteger((Width << 8) | static_cast<unsigned>(Kind));
  Key.AddInteger(Detail);
  for (const Term Arg : Args)
    Key.AddInteger(Arg->Id);
}

void Node::Profile(FoldingSetNodeID &Key) const { profile(Key, Kind, Width, Detail, Args); }

static ConstantRange rangeOfParts(unsigned Width, ArrayRef<Term> Parts) {
  APInt Least(Width, 0);
  APInt Most(Width, 0);
  unsigned Low = 0;
  for (const Term Part : Parts) {
    Least.insertBits(Part->Range.getUnsignedMin(), Low);
    Most.insertBits(Part->Range.getUnsignedMax(), Low);
    Low += Part.width();
  }
  return ConstantRange::getNonEmpty(Least, Most + 1);
}

/// LLVM's ranges leave out what is undefined there, so they serve only where nothing is.
static ConstantRange rangeOfNode(Op Kind, unsigned Width, ArrayRef<Term> Args, unsigned Detail) {
  if (Kind == Op::Apply || Kind == Op::Float || (Width == 1 && Kind >= Op::And))
    return ConstantRange::getFull(Width);
  const ConstantRange &First = Args.front()->Range;
  const ConstantRange &Last = Args.back()->Range;
  const bool Divides = !Last.contains(APInt::getZero(Last.getBitWidth()));
  switch (Kind) {
  case Op::Extract:
    return ConstantRange::getNonEmpty(First.getUnsignedMin().lshr(Detail),
                                      First.getUnsignedMax().lshr(Detail) + 1)
        .zextOrTrunc(Width);
  case Op::Concat:
    return rangeOfParts(Width, Args);
  case Op::SExt:
    return First.signExtend(Width);
  case Op::Add:
    return First.add(Last);
  case Op::Sub:
    return First.sub(Last);
  case Op::Mul:
    return First.multiply(Last);
  case Op::Not:
    return First.binaryNot();
  case Op::Ite:
    return Args[1]->Range.unionWith(Last);
  case Op::LShr:
    return ConstantRange::getNonEmpty(APInt::getZero(Width), First.getUnsignedMax() + 1);
  case Op::UDiv:
    return Divides ? First.udiv(Last) : ConstantRange::getFull(Width);
  case Op::URem:
    return Divides ? First.urem(Last) : ConstantRange::getFull(Width);
  case Op::SDiv:
    return Divides && Last.isAllNonNegative() ? First.sdiv(Last) : ConstantRange::getFull(Width);
  case Op::SRem:
    return Divides && Last.isAllNonNegative() ? First.srem(Last) : ConstantRange::getFull(Width);
  default:
    return ConstantRange::getFull(Width);
  }
}

Term TermPool::node(Op Kind, unsigned Width, ArrayRef<Term> Args, unsigned Detail) {
  FoldingSetNodeID Key;
  profile(Key, Kind, Width, Detail, Args);
  void *Place = nullptr;
  if (const Node *Known = Pool->Operators.FindNodeOrInsertPos(Key, Place))
    return Known;
  ConstantRange Range = rangeOfNode(Kind, Width, Args, Detail);
  assert(Range.getBitWidth() == Width && !Range.isEmptySet());
  if (const APInt *Only = Range.getSingleElement())
    return constant(*Only);
  Node &Made = Pool->add(Kind, Detail, Args, std::move(Range));
  Made.IsChoice = Kind == Op::Ite && Args[1]->IsChoice && Args[2]->IsChoice;
  Pool->Operators.InsertNode(&Made, Place);
  return &Made;
}

Term TermPool::remember(Op Kind, Term Subject, uint64_t Detail, function_ref<Term()> Make) {
  const std::pair Key((uint64_t{Subject->Id} << 8) | static_cast<unsigned>(Kind), Detail);
  if (const Term Known = Pool->Results.lookup(Key))
    return Known;
  const Term Made = Make();
  return Pool->Results[Key] = Made;
}

Term constant(const APInt &Value) {
  Term &Known = Pool->Constants[Value];
  if (!Known) {
    Node &Made = Pool->add(Op::Constant, 0, {}, ConstantRange(Value));
    Made.IsChoice = true;
    Made.IsZero = Value.isZero();
    Made.IsOnes = Value.isAllOnes();
    Known = &Made;
  }
  return Known;
}

Term constant(unsigned Width, uint64_t Value) {
  return constant(APInt(64, Value).zextOrTrunc(Width));
}

Term zero(unsigned Width) {
  if (Width >= Pool->Zeros.size())
    return constant(APInt::getZero(Width));
  Term &Known = Pool->Zeros[Width];
  return Known ? Known : Known = constant(APInt::getZero(Width));
}

Term ones(unsigned Width) { return Width == 1 ? Pool->True : constant(APInt::getAllOnes(Width)); }

Term variable(unsigned Width, Role Use, unsigned UsualBits) {
  Node &Made =
      Pool->add(Op::Variable, UsualBits ? UsualBits : Width, {}, ConstantRange::getFull(Width));
  Made.Use = Use;
  return &Made;
}

Term apply(StringRef Function, unsigned Width, ArrayRef<Term> Args) {
  const unsigned Number = Pool->Functions.size();
  return TermPool::node(Op::Apply, Width, Args,
                        Pool->Functions.try_emplace(Function, Number).first->second);
}

Term floating(FloatOp Kind, unsigned Width, ArrayRef<Term> Args) {
  const auto Detail = static_cast<unsigned>(Kind);
  SmallVector<APInt, 2> Values;
  for (const Term Arg : Args)
    if (Arg.value())
      Values.push_back(*Arg.value());
  if (Values.size() == Args.size())
    return constant(compute(Op::Float, Width, Detail, Values));
  if ((Kind == FloatOp::Add || Kind == FloatOp::Mul) && Args[0]->Id > Args[1]->Id)
    return TermPool::node(Op::Float, Width, {Args[1], Args[0]}, Detail);
  return TermPool::node(Op::Float, Width, Args, Detail);
}

const fltSemantics &floatFormat(unsigned Width) {
  switch (Width) {
  case 16:
    return APFloat::IEEEhalf();
  case 32:
    return APFloat::IEEEsingle();
  case 64:
    return APFloat::IEEEdouble();
  case 80:
    return APFloat::x87DoubleExtended();
  default:
    return APFloat::IEEEquad();
  }
}

static APInt computeFloat(FloatOp Kind, unsigned Width, ArrayRef<APInt> Args) {
  constexpr auto Nearest = APFloat::rmNearestTiesToEven;
  if (Kind == FloatOp::FromSigned || Kind == FloatOp::FromUnsigned) {
    APFloat Made(floatFormat(Width));
    Made.convertFromAPInt(Args[0], Kind == FloatOp::FromSigned, Nearest);
    return Made.bitcastToAPInt();
  }
  const APFloat Left(floatFormat(Args.front().getBitWidth()), Args.front());
  const APFloat Right(Left.getSemantics(), Args.back());
  APFloat Result = Left;
  bool Ignored = false;
  switch (Kind) {
  case FloatOp::Add:
    return (Left + Right).bitcastToAPInt();
  case FloatOp::Sub:
    return (Left - Right).bitcastToAPInt();
  case FloatOp::Mul:
    return (Left * Right).bitcastToAPInt();
  case FloatOp::Div:
    return (Left / Right).bitcastToAPInt();
  case FloatOp::Rem:
    Result.mod(Right);
    return Result.bitcastToAPInt();
  case FloatOp::Compare:
    return {Width, static_cast<uint64_t>(Left.compare(Right))};
  case FloatOp::Resize:
    Result.convert(floatFormat(Width), Nearest, &Ignored);
    return Result.bitcastToAPInt();
  default:
    APSInt Whole(Width - 1, Kind == FloatOp::ToUnsigned);
    if (Left.convertToInteger(Whole, APFloat::rmTowardZero, &Ignored) == APFloat::opInvalidOp)
      return APInt::getSignMask(Width);
    return Whole.zext(Width);
  }
}

APInt compute(Op Kind, unsigned Width, unsigned Detail, ArrayRef<APInt> Args) {
  const APInt &Left = Args.front();
  const APInt &Right = Args.back();
  switch (Kind) {
  case Op::Float:
    return computeFloat(static_cast<FloatOp>(Detail), Width, Args);
  case Op::Extract:
    return Left.extractBits(Width, Detail);
  case Op::Concat: {
    APInt Whole = Left;
    for (const APInt &Part : Args.drop_front())
      Whole = Part.concat(Whole);
    return Whole;
  }
  case Op::SExt:
    return Left.sext(Width);
  case Op::Add:
    return Left + Right;
  case Op::Sub:
    return Left - Right;
  case Op::Mul:
    return Left * Right;
  case Op::And:
    return Left & Right;
  case Op::Or:
    return Left | Right;
  case Op::Xor:
    return Left ^ Right;
  case Op::Not:
    return ~Left;
  case Op::UDiv:
    return Right.isZero() ? ~Right : Left.udiv(Right);
  case Op::SDiv:
    return !Right.isZero() ? Left.sdiv(Right) : Left.isNegative() ? Right + 1 : ~Right;
  case Op::URem:
    return Right.isZero() ? Left : Left.urem(Right);
  case Op::SRem:
    return Right.isZero() ? Left : Left.srem(Right);
  case Op::Shl:
    return Left.shl(Right);
  case Op::LShr:
    return Left.lshr(Right);
  case Op::AShr:
    return Left.ashr(Right);
  case Op::Eq:
    return {1, Left == Right};
  case Op::Ult:
    return {1, Left.ult(Right)};
  case Op::Slt:
    return {1, Left.slt(Right)};
  case Op::Ite:
    return Left.isOne() ? Args[1] : Right;
  default:
    llvm_unreachable("its arguments do not decide its value");
  }
}

std::vector<Term> partsOf(ArrayRef<Term> Roots, function_ref<bool(Term)> Enters) {
  std::vector<Term> Parts;
  DenseSet<const Node *> Seen;
  SmallVector<std::pair<Term, bool>> Stack;
  for (const Term Root : reverse(Roots))
    Stack.emplace_back(Root, false);
  while (!Stack.empty()) {
    const auto [Next, IsReady] = Stack.pop_back_val();
    if (IsReady) {
      Parts.push_back(Next);
    } else if (Seen.insert(Next.node()).second) {
      Stack.emplace_back(Next, true);
      if (!Enters || Enters(Next))
        for (const Term Arg : Next->Args)
          Stack.emplace_back(Arg, false);
    }
  }
  return Parts;
}

} // namespace rmstruct::prove
