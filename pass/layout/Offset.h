//===- Offset.h - Byte offsets of the form constant + index * stride ------===//

#ifndef RMSTRUCT_LAYOUT_OFFSET_H
#define RMSTRUCT_LAYOUT_OFFSET_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/IntrusiveRefCntPtr.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/Support/MathExtras.h"

#include <algorithm>
#include <cstdint>
#include <utility>

namespace llvm {
class Value;
} // namespace llvm

namespace rmstruct {

/// The integers from Min to Max, both included. A bound of `Infinity` stays one in arithmetic.
struct Interval {
  static constexpr int64_t Infinity = int64_t(1) << 60;

  int64_t Min = 0;
  int64_t Max = 0;

  static Interval all() { return {-Infinity, Infinity}; }
  static Interval exactly(int64_t Value) { return {Value, Value}; }
  static int64_t saturate(int64_t Bound) { return std::clamp(Bound, -Infinity, Infinity); }

  bool isExact() const { return Min == Max; }
  bool isBounded() const { return Min > -Infinity && Max < Infinity; }
  bool contains(Interval Other) const { return Min <= Other.Min && Other.Max <= Max; }
  bool operator==(const Interval &) const = default;

  Interval operator+(Interval Other) const {
    return {Min <= -Infinity || Other.Min <= -Infinity ? -Infinity : saturate(Min + Other.Min),
            Max >= Infinity || Other.Max >= Infinity ? Infinity : saturate(Max + Other.Max)};
  }
  Interval operator-() const { return {-Max, -Min}; }
  /// \p Factor is positive, as is \p Divisor. Division rounds down.
  Interval operator*(int64_t Factor) const;
  Interval operator/(int64_t Divisor) const;
  Interval hull(Interval Other) const {
    return {std::min(Min, Other.Min), std::max(Max, Other.Max)};
  }
  /// The nearest part of \p Bounds: the intersection, if there is one.
  Interval clampedTo(Interval Bounds) const {
    return {std::clamp(Min, Bounds.Min, Bounds.Max), std::clamp(Max, Bounds.Min, Bounds.Max)};
  }
};

/// Stride times a run-time count. The count is `(Index - Bias) / Divisor`, an exact division.
struct Term {
  /// Null where only the possible values matter, as in the analysis.
  llvm::Value *Index = nullptr;
  /// Positive.
  int64_t Stride = 1;
  Interval Count = Interval::all();
  int64_t Bias = 0;
  int64_t Divisor = 1;
  /// The pass has computed the index, which is then no subscript of the source.
  bool IsComputed = false;
};

struct Offset {
  /// Sizes and constants beyond this are refused, so that sums of them cannot overflow.
  static constexpr int64_t Limit = int64_t(1) << 48;

  int64_t Constant = 0;

  Offset(int64_t Constant = 0) : Constant(Constant) {}
  Offset(int64_t Constant, const Term &Variable) : Constant(Constant) { add(Variable); }

  /// Any value of \p Range that is congruent to \p Residue modulo \p Stride.
  static Offset anyOf(Interval Range, int64_t Stride = 1, int64_t Residue = 0);

  llvm::ArrayRef<Term> terms() const {
    return Shared ? llvm::ArrayRef(Shared->Terms) : llvm::ArrayRef<Term>();
  }
  /// They are then this offset's alone.
  llvm::MutableArrayRef<Term> mutableTerms();

  bool isConstant() const { return !Shared; }
  bool isZero() const { return isConstant() && Constant == 0; }
  Interval range() const {
    return isConstant() ? Interval::exactly(Interval::saturate(Constant)) : rangeOfTerms();
  }
  /// All values are congruent to `Constant` modulo this; 0 for a constant.
  int64_t stride() const;
  /// The same congruence within \p Range, without run-time values.
  Offset within(Interval Range) const { return anyOf(Range, stride(), Constant); }
  /// For a constant or one term: the same values, of which \p Actual is the one at run time.
  Offset boundTo(llvm::Value *Actual, bool IsComputed = true) const;
  /// Without the values that are known to lie outside \p Range, as far as one term can say that.
  Offset limitedTo(Interval Range) const;
  /// How many values there can be, saturating.
  int64_t countValues() const;

  void add(const Term &Variable);
  Offset &operator+=(const Offset &Other) {
    Constant = Interval::saturate(Constant + Other.Constant);
    if (!Other.isConstant())
      addTermsOf(Other);
    return *this;
  }
  friend Offset operator+(Offset Left, const Offset &Right) {
    Left += Right;
    return Left;
  }
  Offset operator*(int64_t Factor) const {
    return isZero() || Factor == 1 ? *this : scaled(Factor);
  }

  /// Q and R with `*this == Q * Divisor + R`. Q takes every term that it can, and the least value
  /// of a bounded R is in [0, Divisor).
  std::pair<Offset, Offset> split(int64_t Divisor) const {
    if (isConstant())
      return {llvm::divideFloorSigned(Constant, Divisor), llvm::mod(Constant, Divisor)};
    return splitTerms(Divisor);
  }

private:
  /// Offsets are copied far more often than they are changed.
  struct SharedTerms : llvm::RefCountedBase<SharedTerms> {
    llvm::SmallVector<Term, 1> Terms;
  };

  llvm::SmallVectorImpl<Term> &ownTerms();
  void addTermsOf(const Offset &Other);
  Offset scaled(int64_t Factor) const;
  Interval rangeOfTerms() const;
  std::pair<Offset, Offset> splitTerms(int64_t Divisor) const;

  /// Null, or not empty.
  llvm::IntrusiveRefCntPtr<SharedTerms> Shared;
};

} // namespace rmstruct

#endif // RMSTRUCT_LAYOUT_OFFSET_H
