//===- Identifiers.cpp - Legal and distinct names for emitted source ------===//

#include "emit/Identifiers.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace rmstruct {

static bool isAmong(StringRef Word, StringRef Words) {
  return Words.contains((" " + Word + " ").str());
}

/// `<ap_int.h>` brings in most of the C library's. Other names in capitals stay, as labels often
/// are.
static bool mayBeMacro(StringRef Name) {
  constexpr StringLiteral Singles =
      " BIG_ENDIAN BIT_WIDTH_UPPER_LIMIT BUFSIZ BYTE_ORDER CHAR_BIT CLOCKS_PER_SEC CPU_SETSIZE "
      "CSIGNAL "
      "FD_SETSIZE INFINITY INLINE LITTLE_ENDIAN LONG_BIT L_ctermid L_cuserid L_tmpnam MAXFLOAT "
      "MAX_CANON MAX_INPUT NAN NFDBITS NULL NZERO PDP_ENDIAN PIPE_BUF P_tmpdir TIMER_ABSTIME "
      "TIME_UTC "
      "WCONTINUED WEOF WEXITED WNOHANG WNOWAIT WORD_BIT WSTOPPED WUNTRACED ";
  constexpr StringLiteral Families =
      " ADJ AP APFX ATOMIC CLOCK CLONE DOUBLE EXIT FE FLOAT FP HALF HLS HUGE LC LLVM M MATH MOD NL "
      "PTHREAD RENAME SC SCHED SEEK STA SYS ";
  const auto [First, Rest] = Name.split('_');
  const bool IsCapitals = none_of(Name, isLower);
  return isAmong(Name, Singles) || Name.starts_with("PRI") || Name.starts_with("SCN") ||
         Name.starts_with("SNAN") ||
         (!Rest.empty() && isAmong(First, Families) && (First != "M" || !isLower(Rest.front()))) ||
         (IsCapitals && (Rest.empty() ? Name.size() > 2 && Name.front() == 'E'
                                      : isAmong(Name.rsplit('_').second, " H MAX MIN WIDTH ")));
}

static bool isReservedWord(StringRef Name) {
  constexpr StringLiteral Words =
      " alignas alignof and and_eq asm auto bitand bitor bool break case catch char class compl "
      "concept const const_cast consteval constexpr constinit continue co_await co_return co_yield "
      "decltype default delete do double dynamic_cast else enum explicit export extern false float "
      "for friend goto if inline int long mutable namespace new noexcept not not_eq nullptr "
      "operator or or_eq private protected public register reinterpret_cast requires restrict "
      "return short signed sizeof static static_assert static_cast struct switch template this "
      "thread_local throw true try typedef typeid typename typeof typeof_unqual union unsigned "
      "using virtual void volatile while xor xor_eq "
      "ap_bigint ap_biguint ap_int ap_uint assert errno hls i386 linux main math_errhandling "
      "sched_priority stderr stdin stdout unix ";
  return isAmong(Name, Words) || Name.ends_with("_t") || mayBeMacro(Name);
}

static std::string stemOf(StringRef Wanted) {
  std::string Stem;
  for (const char Letter : Wanted)
    if (isAlnum(Letter))
      Stem += Letter;
    else if (!Stem.empty() && Stem.back() != '_')
      Stem += '_';
  Stem = StringRef(Stem).rtrim('_');
  return Stem.empty() || isDigit(Stem.front()) ? "v" + Stem : Stem;
}

std::string Identifiers::add(StringRef Wanted) {
  const std::string Stem = stemOf(Wanted);
  for (unsigned Number = Counts[Stem]++;; ++Number) {
    std::string Name = Number ? Stem + "_" + utostr(Number) : Stem;
    if (isReservedWord(Name))
      Name += '_';
    if (Taken.insert(Name).second)
      return Added.emplace_back(Name, Stem).first;
  }
}

void Identifiers::close(size_t Opened) {
  for (; Added.size() > Opened; Added.pop_back()) {
    Taken.erase(Added.back().first);
    --Counts[Added.back().second];
  }
}

} // namespace rmstruct
