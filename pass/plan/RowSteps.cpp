//===- RowSteps.cpp - Steps through a port that may count in rows --------===//

#include "plan/RowSteps.h"

#include "llvm/IR/PatternMatch.h"

using namespace llvm;

namespace rmstruct {
namespace {

bool namesItsType(const Step &S, int64_t Size) { return S.Whole > 0 || S.Unit == Size; }

/// As it is written: the stride of an offset also has what a vectorised loop adds to its counter.
uint64_t scaleOf(Value *Index, unsigned Depth = 3) {
  using namespace PatternMatch;
  Value *Left = nullptr, *Right = nullptr;
  const APInt *Factor = nullptr;
  if (match(Index, m_Shl(m_Value(), m_APInt(Factor))))
    return uint64_t(1) << Factor->getLimitedValue(Log2_64(Offset::Limit));
  if (match(Index, m_Mul(m_Value(), m_APInt(Factor))))
    return Factor->abs().getLimitedValue();
  if (Depth > 0 && match(Index, m_AddLike(m_Value(Left), m_Value(Right))))
    return std::max(scaleOf(Left, Depth - 1), scaleOf(Right, Depth - 1));
  return 1;
}

} // namespace

bool maySelectRow(const AccessPath &Steps, int64_t Size) {
  return any_of(Steps, [&](const Step &S) {
    return !namesItsType(S, Size) && any_of(S.Move.terms(), [&](const Term &T) {
      return T.Index && scaleOf(T.Index) > uint64_t(Size / std::max<int64_t>(S.Unit, 1));
    });
  });
}

bool mayWalkRows(const Flow &F, const Cycles &Repeated, int64_t MaxTurns, int64_t Extent,
                 int64_t Size) {
  int64_t Bytes = 0;
  for (const Step &S : *F.From.Steps)
    if (!namesItsType(S, Size) && S.Move.isConstant())
      Bytes = Interval::saturate(Bytes + S.Move.Constant);
  const int64_t Elements = divideCeilSigned(std::abs(Bytes), Size);
  const bool StaysWithin = MaxTurns > 0 && Repeated.isAlone(F.To) && Elements <= Extent / MaxTurns;
  return Elements > 1 && Repeated.contains(F) && !StaysWithin;
}

} // namespace rmstruct
