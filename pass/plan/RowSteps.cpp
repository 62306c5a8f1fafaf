//===- RowSteps.cpp - Steps through a port that may count in rows --------===//

#include "plan/RowSteps.h"

#include "llvm/IR/PatternMatch.h"

using namespace llvm;

namespace rmstruct {
namespace {

bool namesItsType(const Step &S, int64_t Size) { return S.Whole > 0 || S.Unit == Size; }

/// Whether \p Index is written as multiples of at most \p Limit. The stride of an offset would also
/// have what a vectorised loop adds to its counter. A plain index passes if \p IsCount.
bool isScaledWithin(Value *Index, uint64_t Limit, bool IsCount, unsigned Depth = 3) {
  using namespace PatternMatch;
  Value *Left = nullptr, *Right = nullptr;
  const APInt *Factor = nullptr;
  if (match(Index, m_Shl(m_Value(), m_APInt(Factor))))
    return Factor->ule(Log2_64(Limit));
  if (match(Index, m_Mul(m_Value(), m_APInt(Factor))))
    return Factor->abs().ule(Limit);
  if (Depth > 0 && match(Index, m_AddLike(m_Value(Left), m_Value(Right))))
    return isScaledWithin(Left, Limit, IsCount, Depth - 1) &&
           isScaledWithin(Right, Limit, IsCount, Depth - 1);
  return IsCount || isa<Constant>(Index);
}

} // namespace

bool maySelectRow(const AccessPath &Steps, int64_t Size) {
  return any_of(Steps, [&](const Step &S) {
    const int64_t Limit = Size / std::max<int64_t>(S.Unit, 1);
    // A plain number of bytes may have been made of anything, such as a counter of rows.
    return !namesItsType(S, Size) && !Interval{-Size, Size}.contains(S.Move.range()) &&
           any_of(S.Move.terms(), [&](const Term &T) {
             return T.Index && (Limit == 0 || !isScaledWithin(T.Index, Limit, S.Unit > 1));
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
