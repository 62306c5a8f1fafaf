//===- Dialect.cpp - How C23 and Vitis's C++ spell types and numbers ------===//

#include "emit/Dialect.h"

#include "support/Types.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace rmstruct {

std::string Dialect::nameOf(CType T) {
  if (!T.Of->isIntegerTy())
    return T.Of->isHalfTy()     ? "_Float16"
           : T.Of->isFloatTy()  ? "float"
           : T.Of->isDoubleTy() ? "double"
                                : "long double";
  const std::string Bits = utostr(T.bits());
  if (T.isExact()) {
    WidestExact = std::max(WidestExact, T.bits());
    return IsVitis ? (T.IsSigned ? "ap_int<" : "ap_uint<") + Bits + ">"
                   : (T.IsSigned ? "_BitInt(" : "unsigned _BitInt(") + Bits + ")";
  }
  if (T.bits() == 32)
    return T.IsSigned ? "int" : "unsigned";
  return T.bits() == 1 ? "bool" : (T.IsSigned ? "int" : "uint") + Bits + "_t";
}

std::string Dialect::tagOf(CType T) {
  return (!T.Of->isIntegerTy() ? "f" : T.IsSigned ? "i" : "u") + utostr(T.bits());
}

CType Dialect::literalType(const APSInt &Number, LLVMContext &Context) {
  const bool IsNegative = Number.isNegative();
  const unsigned Needed = IsNegative ? Number.getSignificantBits() : Number.getActiveBits();
  const unsigned Bits = workingWidthFor(Needed);
  return {IntegerType::get(Context, Bits), IsNegative || Needed < Bits};
}

std::string Dialect::literal(const APSInt &Number, CType T, bool IsMask) {
  if (T.isExact()) {
    const CType Least = literalType(Number, T.Of->getContext());
    if (!Least.isExact())
      return "(" + nameOf(T) + ")" + literal(Number, Least, IsMask);
    const std::string Digits = StringRef(toString(Number.extOrTrunc(T.bits()), 16, false)).lower();
    return IsVitis ? nameOf(T) + "(\"0x" + Digits + "\", 16)"
                   : "(" + nameOf(T) + ")0x" + Digits + "uwb";
  }
  const std::string Suffix = std::string(T.IsSigned ? "" : "u") + (T.bits() > 32 ? "ll" : "");
  // C has no negative literals, and the negation of the least number does not fit.
  if (Number.isNegative() && Number.getSExtValue() == minIntN(T.bits()))
    return "(" + itostr(-maxIntN(T.bits())) + Suffix + " - 1)";
  if (Number.isNegative())
    return itostr(Number.getSExtValue()) + Suffix;
  const uint64_t Value = Number.getZExtValue();
  return (IsMask && Value > 9 ? "0x" + utohexstr(Value, true) : utostr(Value)) + Suffix;
}

std::string Dialect::literal(const APFloat &Number, const Type &T) {
  const std::string Suffix = T.isHalfTy() ? "f16" : T.isFloatTy() ? "f" : T.isDoubleTy() ? "" : "l";
  const std::string Sign = Number.isNegative() ? "-" : "";
  if (Number.isInfinity())
    return Sign + "__builtin_inf" + Suffix + "()";
  if (Number.isNaN()) {
    const uint64_t Payload = Number.bitcastToAPInt()
                                 .trunc(APFloat::semanticsPrecision(T.getFltSemantics()) - 2)
                                 .getZExtValue();
    return Sign + (Number.isSignaling() ? "__builtin_nans" : "__builtin_nan") + Suffix + "(\"" +
           (Payload ? "0x" + utohexstr(Payload) : "") + "\")";
  }
  // The fewest digits that give the number back.
  SmallString<32> Text;
  for (unsigned Digits = 1; Text.empty() || APFloat(T.getFltSemantics(), Text) != Number;
       ++Digits) {
    Text.clear();
    Number.toString(Text, Digits, /*FormatMaxPadding=*/Digits + 6);
  }
  return Text.str().lower() + (Text.find_first_of(".E") == StringRef::npos ? ".0" : "") + Suffix;
}

std::string Dialect::pragma(StringRef Text) const {
  return (IsVitis ? "#pragma HLS " : "// HLS ") + oneLine(Text);
}

std::string Dialect::headers() const {
  constexpr unsigned DefaultMaxWidth = 1024;
  std::string Text;
  if (IsVitis && WidestExact > DefaultMaxWidth)
    Text += "#ifndef AP_INT_MAX_W\n#define AP_INT_MAX_W " +
            utostr(alignTo(WidestExact, DefaultMaxWidth)) + "\n#endif\n";
  Text += IsVitis && WidestExact ? "#include <ap_int.h>\n" : "";
  Text += IsVitis && UsesStreams ? "#include <hls_stream.h>\n" : "";
  Text += UsesMath ? "#include <math.h>\n" : "";
  // With this, a compiler needs no option for C23, and so builds an older test bench too.
  Text += IsVitis ? "" : "#include <stdbool.h>\n";
  return Text + "#include <stdint.h>\n";
}

std::string symbolLabel(const GlobalValue &Symbol) {
  std::string Text = " __asm__(\"";
  for (const char Letter : GlobalValue::dropLLVMManglingEscape(Symbol.getName()))
    Text += isAlnum(Letter) || Letter == '_' ? std::string(1, Letter)
                                             : "\\x" + toHex(StringRef(&Letter, 1)) + "\"\"";
  return Text + "\")";
}

std::string oneLine(StringRef Text) {
  std::string Safe;
  for (const char Letter : Text) {
    const char Last = Safe.empty() ? ' ' : Safe.back();
    const bool IsPair = (Last == '/' && Letter == '*') || (Last == '?' && Letter == '?');
    Safe += isPrint(Letter) && Letter != '\\' && !IsPair ? Letter : '_';
  }
  return Safe;
}

} // namespace rmstruct
