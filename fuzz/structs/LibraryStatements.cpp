//===- LibraryStatements.cpp - The C library, builtins and escapes --------===//

#include "Pointers.h"
#include "Statements.h"
#include "Values.h"

namespace rmstruct::structs {

static bool isWord(const Type &Ty) { return Ty.Kind == Type::Integer && Ty.DenseSize; }
static bool isDenseRecord(const Type &Ty) {
  return Ty.isRecord() && Ty.DenseSize && isCopyable(Ty);
}

static std::optional<Place> findOutput(Program &P, const TypeFilter &Accepts) {
  return findPlace(
      P, {.Accepts = Accepts, .Path = Reads::Counters, .Writable = true, .Addressable = true});
}

static bool formatIntoMember(Program &P) {
  std::optional<Place> Buffer = findOutput(P, [](const Type &Ty) {
    return Ty.Kind == Type::Array && isWord(*Ty.Element) && Ty.Element->DenseSize == 1;
  });
  if (!Buffer)
    return false;
  P.line("snprintf((char *)$0, sizeof $0, \"%u\", (unsigned)$1);", {Buffer->Text, anyInteger(P)});
  P.line(P.Choose.pick({"note(strlen((char *)$0));", "printf(\"%s\\n\", (char *)$0);"}),
         {Buffer->Text});
  return true;
}

static bool scanIntoMember(Program &P) {
  std::optional<Place> Target = findOutput(P, [](const Type &Ty) { return Ty.Name == "u32"; });
  if (Target)
    P.line("sscanf(\"$0\", \"%u\", $1);", {P.Choose.below(100000), Target->address()});
  return Target.has_value();
}

/// The result is a struct whose ABI the library fixes.
static bool divide(Program &P) {
  std::string Name = P.freshName("q");
  P.line("quotient $0 = lldiv((u32)$1, 1 + (u8)$2);", {Name, anyInteger(P), anyInteger(P)});
  P.line("note($0.quot * 256 + $0.rem);", {Name});
  return true;
}

static bool checkOverflow(Program &P) {
  std::optional<Place> Target = findOutput(P, isWord);
  if (Target)
    P.line("note(__builtin_$0_overflow(($1)$2, ($1)$3, $4));",
           {P.Choose.pick({"add", "sub", "mul"}), Target->Ty->Name, anyInteger(P), anyInteger(P),
            Target->address()});
  return Target.has_value();
}

static bool accessAtomically(Program &P) {
  std::optional<Place> Target =
      findOutput(P, [](const Type &Ty) { return isWord(Ty) || Ty.Kind == Type::Pointer; });
  if (!Target)
    return false;
  Variable Operand = declareLocal(P, *Target->Ty);
  const char *Pattern = P.Choose.pick({
      "$1 = __atomic_load_n($0, __ATOMIC_ACQUIRE);",
      "__atomic_store_n($0, $1, __ATOMIC_RELEASE);",
      "$1 = __atomic_exchange_n($0, $1, __ATOMIC_SEQ_CST);",
      "note(__atomic_compare_exchange_n($0, &$1, 0, 0, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST));",
  });
  if (isWord(*Target->Ty) && P.Choose.percent(40))
    Pattern = "note(__atomic_fetch_add($0, $1, __ATOMIC_RELAXED));";
  P.line(Pattern, {Target->address(), Operand.Name});
  return true;
}

static bool compareBytes(Program &P) {
  Wanted Want{.Accepts = isDenseRecord, .Path = Reads::Counters, .Addressable = true};
  std::optional<Place> Left = findPlace(P, Want);
  if (!Left)
    return false;
  Place Right = needPlace(P, *Left->Ty, Want);
  P.line("note(memcmp($0, $1, sizeof $2) $3 0);",
         {Left->address(), Right.address(), Left->Text, P.Choose.pick({"==", "<"})});
  return true;
}

/// Elements that compare equal are identical, so any qsort gives the same result.
static bool sort(Program &P) {
  std::optional<Span> Items = findSpan(P, {.Accepts = isDenseRecord, .Writable = true});
  if (!Items)
    return false;
  std::string Order = P.freshName("order");
  P.Helpers += fill("static int $0(const void *a, const void *b) { return memcmp(a, b, $1); }\n",
                    {Order, Items->First.Ty->DenseSize});
  P.line("qsort($0, $1, sizeof *$0, $2);", {Items->Begin, Items->Length, Order});
  return true;
}

static bool launderAddress(Program &P) {
  std::optional<Place> Target = findOutput(P, &Type::isRecord);
  if (!Target)
    return false;
  std::string Slot = P.freshName("address");
  const char *Holder = P.Choose.pick({"uintptr", "volatile uintptr", "void *volatile"});
  P.line("$0 $1 = ($0)$2;", {Holder, Slot, Target->address()});
  declareReference(P, *Target->Ty, /*Writable=*/true, "(void *)" + Slot);
  return true;
}

std::span<const StatementKind> libraryStatements() {
  static constexpr StatementKind Kinds[] = {
      {Feature::LibraryCalls, 3, formatIntoMember},
      {Feature::LibraryCalls, 1, scanIntoMember},
      {Feature::LibraryCalls, 1, divide},
      {Feature::LibraryCalls, 1, checkOverflow},
      {Feature::Atomics, 3, accessAtomically},
      {Feature::Escapes, 2, compareBytes},
      {Feature::Escapes, 2, sort},
      {Feature::Escapes, 2, launderAddress},
  };
  return Kinds;
}

} // namespace rmstruct::structs
