//===- Dialect.h - How C23 and Vitis's C++ spell types and numbers --------===//

#ifndef RMSTRUCT_EMIT_DIALECT_H
#define RMSTRUCT_EMIT_DIALECT_H

#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/APSInt.h"
#include "llvm/IR/GlobalValue.h"

#include <string>

namespace rmstruct {

/// The type of a number in emitted source.
struct CType {
  llvm::Type *Of = nullptr;
  /// False for `bool` and for floating point.
  bool IsSigned = false;

  CType() = default;
  CType(llvm::Type *Of, bool IsSigned)
      : Of(Of), IsSigned(IsSigned && Of->isIntegerTy() && !Of->isIntegerTy(1)) {}
  bool operator==(const CType &) const = default;

  /// Whether source has a type for \p T.
  static bool exists(const llvm::Type *T) {
    return T->isIntegerTy() || T->isHalfTy() || T->isFloatTy() || T->isDoubleTy() ||
           T->isX86_FP80Ty();
  }
  unsigned bits() const { return Of->getScalarSizeInBits(); }
  /// Whether it is a `_BitInt` or an `ap_int`, whose rules of arithmetic are not those of `int`.
  bool isExact() const {
    return Of->isIntegerTy() && !llvm::is_contained({1U, 8U, 16U, 32U, 64U}, bits());
  }
  CType integer(unsigned Bits, bool Signed) const {
    return {llvm::IntegerType::get(Of->getContext(), Bits), Signed};
  }
  CType promoted() const { return !isExact() && bits() < 32 ? integer(32, true) : *this; }
  /// Whether it has every value of the integer type \p Other.
  bool holds(CType Other) const {
    return IsSigned == Other.IsSigned ? bits() >= Other.bits() : IsSigned && bits() > Other.bits();
  }
};

class Dialect {
public:
  explicit Dialect(bool IsVitis) : IsVitis(IsVitis) {}

  std::string nameOf(CType T);
  /// As in "float" and "u12", for the names of functions.
  static std::string tagOf(CType T);
  /// The narrowest type that a literal of \p Number can have.
  static CType literalType(const llvm::APSInt &Number, llvm::LLVMContext &Context);
  /// \p T has \p Number, and is `int`, `unsigned` or wider.
  std::string literal(const llvm::APSInt &Number, CType T, bool IsMask);
  static std::string literal(const llvm::APFloat &Number, const llvm::Type &T);
  /// One line. C has it as a comment, since its tools do not agree on pragmas.
  std::string pragma(llvm::StringRef Text) const;
  /// The includes for all that has been named so far.
  std::string headers() const;

  const bool IsVitis;
  bool UsesStreams = false;
  bool UsesMath = false;
  bool UsesFloats = false;

private:
  unsigned WidestExact = 0;
};

/// \p Text without anything that could end a comment or a directive, or continue it.
std::string oneLine(llvm::StringRef Text);

/// What ties a declaration, whatever its name, to \p Symbol of another file.
std::string symbolLabel(const llvm::GlobalValue &Symbol);

} // namespace rmstruct

#endif // RMSTRUCT_EMIT_DIALECT_H
