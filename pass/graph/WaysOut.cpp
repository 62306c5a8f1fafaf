//===- WaysOut.cpp - Byte offsets that may lead out of an array member ----===//

#include "graph/WaysOut.h"

#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace rmstruct {
namespace {

constexpr unsigned MaxOperations = 5;
constexpr unsigned MaxGEPs = 3;
/// Larger numbers are no offsets in a struct, and their products could overflow.
constexpr int64_t MaxNumber = int64_t(1) << 28;

/// An index, as a constant and the signs of its variables.
struct Sum {
  int64_t Constant = 0;
  bool AddsVariable = false;
  bool SubtractsVariable = false;

  Sum operator+(Sum Other) const {
    return {Constant + Other.Constant, AddsVariable || Other.AddsVariable,
            SubtractsVariable || Other.SubtractsVariable};
  }
  Sum operator*(int64_t Factor) const {
    const int64_t Product = std::clamp(Constant * Factor, -MaxNumber, MaxNumber);
    return Factor < 0 ? Sum{Product, SubtractsVariable, AddsVariable}
                      : Sum{Product, AddsVariable, SubtractsVariable};
  }
};

int64_t numberOf(const APInt &Number) {
  return std::clamp(Number.trySExtValue().value_or(0), -MaxNumber, MaxNumber);
}

Sum sumOf(Value *Index, unsigned Depth = MaxOperations) {
  constexpr Sum Variable = {.AddsVariable = true};
  Value *Left = nullptr;
  Value *Right = nullptr;
  const APInt *Number = nullptr;
  if (match(Index, m_APInt(Number)))
    return {numberOf(*Number)};
  if (Depth-- == 0)
    return Variable;
  if (match(Index, m_SExt(m_Value(Left))))
    return sumOf(Left, Depth);
  if (match(Index, m_AddLike(m_Value(Left), m_Value(Right))))
    return sumOf(Left, Depth) + sumOf(Right, Depth);
  if (match(Index, m_Sub(m_Value(Left), m_Value(Right))))
    return sumOf(Left, Depth) + sumOf(Right, Depth) * -1;
  if (match(Index, m_Not(m_Value(Left))))
    return sumOf(Left, Depth) * -1 + Sum{-1};
  if (match(Index, m_c_Mul(m_Value(Left), m_APInt(Number))))
    return sumOf(Left, Depth) * numberOf(*Number);
  if (match(Index, m_Shl(m_Value(Left), m_APInt(Number))))
    return sumOf(Left, Depth) * (int64_t(1) << Number->getLimitedValue(Log2_64(MaxNumber)));
  return Variable;
}

/// C's rules hold for an index into elements, so only a byte offset keeps its constant.
Sum sumOf(const GEPOperator &GEP) {
  Sum Index = sumOf(GEP.getOperand(1));
  if (!GEP.getSourceElementType()->isIntegerTy(8))
    Index.Constant = 0;
  return Index;
}

} // namespace

void addWaysOut(AccessPath &Steps, const GEPOperator &GEP) {
  if (GEP.getNumIndices() != 1)
    return;
  // A constant inside an index says as much as it would in a GEP of its own.
  if (const int64_t Bytes = sumOf(GEP).Constant; Bytes != 0 && !isa<Constant>(GEP.getOperand(1)))
    Steps.push_back({.BacksOut = Bytes < 0, .FromStart = std::max<int64_t>(Bytes, 0)});

  Sum All;
  const auto *Link = &GEP;
  for (unsigned Count = 0; Count < MaxGEPs && Link && Link->getNumIndices() == 1; ++Count) {
    All = All + sumOf(*Link);
    if (All.SubtractsVariable && !All.AddsVariable && All.Constant != 0)
      Steps.push_back({.FromStart = All.Constant});
    Link = dyn_cast<GEPOperator>(Link->getPointerOperand());
  }
}

} // namespace rmstruct
