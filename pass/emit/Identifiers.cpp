//===- Identifiers.cpp - Legal and distinct names for emitted source ------===//

#include "emit/Identifiers.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace rmstruct {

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
      "ap_int ap_uint assert errno hls i386 linux main math_errhandling sched_priority stderr "
      "stdin stdout unix L_ctermid L_cuserid L_tmpnam P_tmpdir ";
  // Headers have thousands of macros, which look like `EOF` or `M_PI`, and types like `size_t`.
  const bool IsLikeMacro = none_of(Name, isLower) || Name.starts_with("PRI") ||
                           Name.starts_with("SCN") || Name.starts_with("SYS_") ||
                           (Name.starts_with("M_") && none_of(Name.take_front(3), isLower));
  return Words.contains((" " + Name + " ").str()) || Name.ends_with("_t") ||
         (Name.size() > 2 && IsLikeMacro);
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
