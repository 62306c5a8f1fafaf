//===- Offset.cpp - Byte offsets of the form constant + index * stride ----===//

#include "layout/Offset.h"

#include <numeric>

using namespace llvm;

namespace rmstruct {
namespace {

constexpr int64_t Infinity = Interval::Infinity;

bool isInfinite(int64_t Bound) { return Bound <= -Infinity || Bound >= Infinity; }

int64_t scale(int64_t Bound, int64_t Factor) {
  int64_t Product = 0;
  if (MulOverflow(Bound, Factor, Product))
    return Bound < 0 ? -Infinity : Infinity;
  return Interval::saturate(Product);
}

} // namespace

Interval Interval::operator*(int64_t Factor) const {
  return {scale(Min, Factor), scale(Max, Factor)};
}

Interval Interval::operator/(int64_t Divisor) const {
  return {isInfinite(Min) ? Min : divideFloorSigned(Min, Divisor),
          isInfinite(Max) ? Max : divideFloorSigned(Max, Divisor)};
}

Offset Offset::anyOf(Interval Range, int64_t Stride, int64_t Residue) {
  if (Stride == 0)
    return Residue;
  Residue = mod(Residue, Stride);
  Interval Count = (Range + Interval{Stride - 1 - Residue, -Residue}) / Stride;
  Count.Max = std::max(Count.Min, Count.Max);
  return {Residue, Term{nullptr, Stride, Count}};
}

SmallVectorImpl<Term> &Offset::ownTerms() {
  if (!Shared)
    Shared = makeIntrusiveRefCnt<SharedTerms>();
  else if (Shared.useCount() > 1)
    Shared = makeIntrusiveRefCnt<SharedTerms>(*Shared);
  return Shared->Terms;
}

MutableArrayRef<Term> Offset::mutableTerms() {
  return isConstant() ? MutableArrayRef<Term>() : ownTerms();
}

void Offset::addTermsOf(const Offset &Other) {
  // The reference also keeps an offset that is added to itself from changing.
  const IntrusiveRefCntPtr<SharedTerms> Added = Other.Shared;
  if (isConstant())
    Shared = Added;
  else
    ownTerms().append(Added->Terms);
}

Interval Offset::rangeOfTerms() const {
  Interval Sum = Interval::exactly(Interval::saturate(Constant));
  for (const Term &T : terms())
    Sum = Sum + T.Count * T.Stride;
  return Sum;
}

int64_t Offset::stride() const {
  int64_t Stride = 0;
  for (const Term &T : terms())
    Stride = std::gcd(Stride, T.Stride);
  return Stride;
}

Offset Offset::boundTo(Value *Actual, bool IsComputed) const {
  Offset Bound = *this;
  for (Term &T : Bound.mutableTerms())
    T = {Actual, T.Stride, T.Count, Constant, T.Stride, IsComputed};
  return Bound;
}

Offset Offset::limitedTo(Interval Range) const {
  if (terms().size() != 1)
    return *this;
  Term Only = terms().front();
  const Interval Counts = (Range + Interval{Only.Stride - 1 - Constant, -Constant}) / Only.Stride;
  if (Counts.Min <= Counts.Max)
    Only.Count = Only.Count.clampedTo(Counts);
  return {Constant, Only};
}

int64_t Offset::countValues() const {
  const Interval Range = range();
  if (isConstant())
    return 1;
  return Range.isBounded() ? (Range.Max - Range.Min) / stride() + 1 : Infinity;
}

void Offset::add(const Term &Variable) {
  const Interval Bytes = Variable.Count * Variable.Stride;
  if (Bytes.isExact() && std::abs(Bytes.Min) < Limit)
    Constant += Bytes.Min;
  else
    ownTerms().push_back(Variable);
}

Offset Offset::scaled(int64_t Factor) const {
  Offset Product = *this;
  Product.Constant = scale(Constant, Factor);
  for (Term &T : Product.mutableTerms())
    T.Stride = scale(T.Stride, Factor);
  return Product;
}

std::pair<Offset, Offset> Offset::splitTerms(int64_t Divisor) const {
  auto Divides = [&](const Term &T) { return T.Stride % Divisor == 0; };
  Offset Quotient;
  Offset Rest(Constant);
  if (none_of(terms(), Divides))
    Rest.Shared = Shared;
  else
    for (const Term &T : terms())
      (Divides(T) ? Quotient : Rest).ownTerms().push_back(T);
  for (Term &T : Quotient.mutableTerms())
    T.Stride /= Divisor;
  const Interval Range = Rest.range();
  Quotient.Constant = divideFloorSigned(Range.isBounded() ? Range.Min : Constant, Divisor);
  Rest.Constant -= Quotient.Constant * Divisor;
  return {std::move(Quotient), std::move(Rest)};
}

} // namespace rmstruct
