//===- LibraryCalls.cpp - What a library's functions mean to hardware -----===//

#include "kernel/LibraryCalls.h"

#include "support/SourceNames.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace rmstruct {
namespace {

/// Those of C's `<math.h>`, for `double`. Each also has forms that end in `f` and `l`.
constexpr StringLiteral MathHeaderFunctions[] = {
    "acos",      "acosh",    "asin",      "asinh",  "atan",   "atan2",  "atanh",   "cbrt",
    "ceil",      "copysign", "cos",       "cosh",   "erf",    "erfc",   "exp",     "exp2",
    "expm1",     "fabs",     "fdim",      "floor",  "fma",    "fmax",   "fmin",    "fmod",
    "frexp",     "hypot",    "ilogb",     "ldexp",  "lgamma", "llrint", "llround", "log",
    "log10",     "log1p",    "log2",      "logb",   "lrint",  "lround", "modf",    "nearbyint",
    "nextafter", "pow",      "remainder", "remquo", "rint",   "round",  "scalbn",  "sin",
    "sinh",      "sqrt",     "tan",       "tanh",   "tgamma", "trunc"};
/// The rest of libm: GNU's, and those of `<complex.h>`.
constexpr StringLiteral OtherMathFunctions[] = {"exp10", "sincos", "cabs", "carg", "ccos",
                                                "cexp",  "clog",   "cpow", "csin", "csqrt"};

constexpr StringLiteral FailureFunctions[] = {
    "__assert_fail", "__assert_rtn",    "__assert_func",          "abort",
    "llvm.trap",     "_ZSt9terminatev", "__clang_call_terminate", "__cxa_pure_virtual"};

constexpr StringLiteral StreamClasses[] = {"ostream",  "basic_ostream",       "basic_ios",
                                           "ios_base", "basic_ostringstream", "basic_stringstream"};
constexpr StringLiteral VendorNumbers[] = {"ap_int_base", "ap_fixed_base", "ap_private",
                                           "ac_int",      "ac_fixed",      "half"};

constexpr unsigned AllArguments = ~0U;

bool isFormOf(ArrayRef<StringLiteral> Functions, StringRef Name) {
  const bool IsSuffixed = Name.ends_with("f") || Name.ends_with("l");
  return is_contained(Functions, Name) || (IsSuffixed && is_contained(Functions, Name.drop_back()));
}

bool isInLibm(StringRef Name) { return isInMathHeader(Name) || isFormOf(OtherMathFunctions, Name); }

bool isInStd(StringRef Symbol) {
  return any_of(std::array{"_ZSt", "_ZNS", "_ZNKS"},
                [&](StringRef Prefix) { return Symbol.starts_with(Prefix); });
}

std::optional<TextFunction> textFunctionOfC(StringRef Name) {
  if (Name.consume_back("_chk"))
    Name.consume_front("__");
  if (is_contained({"printf", "vprintf", "puts", "putchar", "perror"}, Name))
    return TextFunction{true, 0, 0};
  if (is_contained({"strlen", "strcmp", "strncmp", "memcmp", "bcmp"}, Name))
    return TextFunction{false, 0, 0};
  if (is_contained({"fprintf", "vfprintf", "fflush", "sprintf", "snprintf"}, Name))
    return TextFunction{false, 0, 1};
  if (is_contained({"fputs", "fputc", "putc"}, Name))
    return TextFunction{false, 1, 2};
  return Name == "fwrite" ? std::optional(TextFunction{false, 3, 4}) : std::nullopt;
}

/// The parts of a symbol of C++.
struct DemangledName {
  explicit DemangledName(StringRef Symbol) {
    const std::string Plain = Symbol.split('.').first.str();
    ItaniumPartialDemangler Demangler;
    if (Demangler.partialDemangle(Plain.c_str()) || !Demangler.isFunction())
      return;
    auto Take = [](char *Text) {
      std::string Copy = Text ? Text : "";
      std::free(Text);
      return Copy;
    };
    size_t Size = 0;
    Base = Take(Demangler.getFunctionBaseName(nullptr, &Size));
    Parameters = Take(Demangler.getFunctionParameters(nullptr, &Size));
    const std::string Scope = Take(Demangler.getFunctionDeclContextName(nullptr, &Size));
    const StringRef Named = StringRef(Scope).split('<').first;
    Class = Named.substr(Named.rfind(':') + 1);
  }

  /// The innermost scope, without template arguments.
  std::string Class;
  std::string Base;
  std::string Parameters;
};

std::optional<TextFunction> textFunctionOfStd(const DemangledName &Name) {
  const StringRef Parameters = Name.Parameters;
  const bool TakesStream =
      Parameters.starts_with("(std::basic_ostream") || Parameters.starts_with("(std::ostream");
  if (TakesStream)
    return TextFunction();
  // `str` has the address of its result before `this`, and `copy` fills an array.
  if (is_contained(StreamClasses, Name.Class) || Name.Class == "basic_string" ||
      (Name.Class == "allocator" && Name.Parameters == "()") || Name.Base == "to_string" ||
      (Name.Base == "operator+" && Parameters.contains("basic_string"))) {
    const bool WritesOthers =
        Parameters.contains("&&") || Name.Base == "swap" || Name.Base == "copy";
    return TextFunction{false, 0, WritesOthers ? AllArguments : 1};
  }
  return std::nullopt;
}

bool formatsVendorNumber(const DemangledName &Name) {
  if (Name.Base == "to_string")
    return is_contained(VendorNumbers, Name.Class);
  const StringRef Parameters = Name.Parameters;
  return Name.Base == "operator<<" && Parameters.contains("ostream") &&
         any_of(VendorNumbers,
                [&](StringRef Class) { return Parameters.contains(("&, " + Class).str()); });
}

} // namespace

bool isInMathHeader(StringRef Name) { return isFormOf(MathHeaderFunctions, Name); }

StringRef mathNameOf(Intrinsic::ID Which) {
  return Which == Intrinsic::minnum   ? "fmin"
         : Which == Intrinsic::maxnum ? "fmax"
                                      : Intrinsic::getBaseName(Which).split('.').second;
}

std::string operatorNameOf(const Function &F) {
  if (const Intrinsic::ID Which = F.getIntrinsicID())
    return isInLibm(mathNameOf(Which))
               ? (mathNameOf(Which) + (F.getArg(0)->getType()->isFloatTy() ? "f" : "")).str()
               : "";
  return F.isDeclaration() && isInLibm(F.getName()) ? F.getName().str() : "";
}

bool isFailure(const CallBase &Call, bool FollowsMessage) {
  const Function *Callee = Call.getCalledFunction();
  const StringRef Name = Callee ? Callee->getName().split(".flat").first : "";
  if (Name == "exit" && Callee->isDeclaration() && Call.arg_size() == 1) {
    const auto *Status = dyn_cast<ConstantInt>(Call.getArgOperand(0));
    return FollowsMessage || (Status && !Status->isZero());
  }
  return is_contained(FailureFunctions, Name) ||
         (Name.starts_with("_ZSt") && Name.contains("__glibcxx_assert_fail"));
}

std::optional<TextFunction> textFunctionOf(const Function &F) {
  const StringRef Symbol = F.getName();
  if (!Symbol.starts_with("_Z"))
    return F.isDeclaration() ? textFunctionOfC(Symbol) : std::nullopt;
  if (isInStd(Symbol))
    return textFunctionOfStd(DemangledName(Symbol));
  // Few symbols are worth demangling.
  if ((Symbol.contains("9to_string") || Symbol.starts_with("_Zls")) &&
      formatsVendorNumber(DemangledName(Symbol)))
    return TextFunction{false, 0, 1, true};
  return std::nullopt;
}

bool mayStoreCount(const CallBase &Call) {
  const unsigned NumFixed = Call.getFunctionType()->getNumParams();
  StringRef Format;
  if (NumFixed == 0 || Call.arg_size() == NumFixed)
    return false;
  return !getConstantStringInfo(Call.getArgOperand(NumFixed - 1), Format) ||
         any_of(drop_begin(split(Format, '%')), [](StringRef Conversion) {
           return Conversion.ltrim("0123456789$*.+- #'hljztqL").starts_with("n");
         });
}

bool isConsole(const Value &Pointer) {
  if (const auto *Load = dyn_cast<LoadInst>(&Pointer))
    return isa<GlobalVariable>(Load->getPointerOperand()) &&
           is_contained({"stdout", "stderr", "__stdoutp", "__stderrp"},
                        Load->getPointerOperand()->getName());
  return isa<GlobalVariable>(Pointer) &&
         is_contained({"_ZSt4cout", "_ZSt4cerr", "_ZSt4clog"}, Pointer.getName());
}

bool isFromLibraryHeader(const Function &F) {
  if (const DISubprogram *Source = F.getSubprogram())
    return isLibraryFile(Source->getFilename());
  return isInStd(F.getName()) || F.getName().starts_with("__clang_");
}

} // namespace rmstruct
