//===- Bytes.cpp - memcpy, memmove, memset and punning --------------------===//
//
// Between objects of one type, whole fields are copied. Otherwise bytes are only read from a dense
// type, so that no padding or address is seen, and only written to a type that takes any bytes.
//
//===----------------------------------------------------------------------===//

#include "fuzz/structs/Statements.h"

#include <algorithm>

namespace rmstruct::structs {

static bool isWritableAsBytes(const Type &Ty) { return Ty.TakesAnyBytes && Ty.HasPlainBytes; }

/// Prefers an aggregate, whose bytes cross fields.
static std::optional<Place> findBytes(Program &P, const TypeFilter &Accepts, bool Writable) {
  Wanted Want{.Accepts = [&](const Type &Ty) { return Ty.Scalars > 1 && Accepts(Ty); },
              .Writable = Writable,
              .Addressable = true};
  if (std::optional<Place> Aggregate = findPlace(P, Want); Aggregate && P.percent(85))
    return Aggregate;
  Want.Accepts = Accepts;
  return findPlace(P, Want);
}

static const char *copyFunction(Program &P, const Place &To, const Place &From) {
  const bool Disjoint = !To.Root.empty() && !From.Root.empty() && To.Root != From.Root;
  return Disjoint && P.percent(85) ? "memcpy" : "memmove";
}

static std::string anyFillByte(Program &P, const Type &Ty) {
  if (!Ty.TakesAnyBytes || P.percent(30))
    return "0";
  return "(u8)" + anyOperand(P, P.pick({Reads::Nothing, Reads::Memory}));
}

/// Declares a u32 that is less than \p Bound.
static std::string declareBelow(Program &P, const std::string &Bound) {
  std::string Name = P.name("n");
  P.line("u32 $0 = $1 % ($2);", {Name, anyOperand(P), Bound});
  return Name;
}

static bool copyOrSetWhole(Program &P) {
  const std::optional<Place> To = findBytes(P, &Type::HasPlainBytes, /*Writable=*/true);
  if (!To)
    return false;
  if (P.percent(25)) {
    P.line("memset($0, $1, sizeof($2));", {To->address(), anyFillByte(P, *To->Ty), *To->Ty});
    return true;
  }
  const Place From = needPlace(P, *To->Ty, {.Addressable = true});
  P.line("$0($1, $2, sizeof($3));",
         {copyFunction(P, *To, From), To->address(), From.address(), *To->Ty});
  return true;
}

/// A run-time number of elements, perhaps none, at run-time positions.
static bool copyOrSetElements(Program &P) {
  const std::optional<Variable> To =
      findSpan(P, {.Accepts = &Type::HasPlainBytes, .Writable = true});
  if (!To)
    return false;
  const std::string ToAt = P.percent(50) ? "0" : declareBelow(P, To->Length);
  if (P.percent(25)) {
    const std::string Count = declareBelow(P, fill("$0 - $1 + 1", {To->Length, ToAt}));
    P.line("memset($0 + $1, $2, $3 * sizeof *$0);", {*To, ToAt, anyFillByte(P, *To->Ty), Count});
    return true;
  }
  const Variable From = needSpan(P, *To->Ty, /*Writable=*/false);
  const std::string FromAt = P.percent(50) ? "0" : declareBelow(P, From.Length);
  std::string Count = fill("MIN($0 - $1, $2 - $3)", {To->Length, ToAt, From.Length, FromAt});
  Count = P.percent(50) ? declareBelow(P, Count + " + 1") : hidden(P, Count);
  P.line("$0($1 + $2, $3 + $4, $5 * sizeof *$1);",
         {copyFunction(P, *To, From), *To, ToAt, From, FromAt, Count});
  return true;
}

namespace {

/// A constant offset in a struct that cuts no scalar, union or bit-field.
struct Cut {
  std::string Offset;
  /// The member that starts there, unless it is inside an array.
  const Field *Member = nullptr;
};

} // namespace

static std::vector<Cut> anyCuts(Program &P, const Type &Record) {
  std::vector<Cut> Cuts;
  for (const Field &Member : Record.Fields) {
    if (Member.Bits)
      continue;
    Cuts.push_back({fill("offsetof($0, $1)", {Record, Member.Name}), &Member});
    if (Member.Ty->Kind == Type::Array && Member.Ty->Length > 1)
      Cuts.push_back({fill("offsetof($0, $1[$2])",
                           {Record, Member.Name, P.between(1, Member.Ty->Length - 1)})});
  }
  Cuts.push_back({fill("sizeof($0)", {Record})});
  return Cuts;
}

static bool copyOrSetSomeFields(Program &P) {
  auto IsStruct = [](const Type &Ty) { return Ty.Kind == Type::Struct && Ty.HasPlainBytes; };
  const std::optional<Place> To = findBytes(P, IsStruct, /*Writable=*/true);
  const std::vector<Cut> Cuts = To ? anyCuts(P, *To->Ty) : std::vector<Cut>();
  if (Cuts.size() < 2)
    return false;
  const unsigned First = P.below(Cuts.size() - 1);
  const Cut &Start = Cuts[First], &End = Cuts[P.between(First + 1, Cuts.size() - 1)];
  const std::string Length = fill("$0 - $1", {End.Offset, Start.Offset});
  auto StartIn = [&](const Place &Record) {
    if (Start.Member && !Record.Ty->Packed && P.percent(50))
      return memberOf(Record, *Start.Member).address();
    return fill("(char *)$0 + $1", {Record.address(), Start.Offset});
  };

  if (P.percent(35)) {
    P.line("memset($0, $1, $2);", {StartIn(*To), anyFillByte(P, *To->Ty), Length});
    return true;
  }
  const Place From = needPlace(P, *To->Ty, {.Addressable = true});
  P.line("$0($1, $2, $3);", {copyFunction(P, *To, From), StartIn(*To), StartIn(From), Length});
  return true;
}

static bool copyUnlike(Program &P, bool AtRunTime) {
  const std::optional<Place> To = findBytes(P, isWritableAsBytes, /*Writable=*/true);
  const std::optional<Place> From = findBytes(P, &Type::isDense, /*Writable=*/false);
  // Heap memory takes on the effective type of what is copied into it.
  if (!To || !From || (To->Root.empty() && P.has(Feature::Heap)))
    return false;
  auto AnyOffset = [&](const Type &Ty) -> std::string {
    if (P.percent(55))
      return "0";
    if (AtRunTime)
      return declareBelow(P, fill("sizeof($0)", {Ty}));
    return fill("$0 % sizeof($1)", {P.pick({1, 2, 3, 4, 4, 6, 8, 12}), Ty});
  };
  const std::string ToAt = AnyOffset(*To->Ty), FromAt = AnyOffset(*From->Ty);
  std::string Length =
      fill("MIN(sizeof($0) - $1, sizeof($2) - $3)", {*To->Ty, ToAt, *From->Ty, FromAt});
  if (AtRunTime)
    Length = declareBelow(P, Length + " + 1");
  else if (P.percent(35))
    Length = fill("MIN($0, $1)", {P.between(1, 12), Length});
  P.line("$0((char *)$1 + $2, (const char *)$3 + $4, $5);",
         {copyFunction(P, *To, *From), To->address(), ToAt, From->address(), FromAt, Length});
  return true;
}

static bool setSomeBytes(Program &P) {
  const std::optional<Place> To = findBytes(P, isWritableAsBytes, /*Writable=*/true);
  if (!To)
    return false;
  const std::string At = declareBelow(P, fill("sizeof($0)", {*To->Ty}));
  const std::string Length = declareBelow(P, fill("sizeof($0) - $1 + 1", {*To->Ty, At}));
  P.line("memset((char *)$0 + $1, $2, $3);", {To->address(), At, anyFillByte(P, *To->Ty), Length});
  return true;
}

static unsigned anyWidthUpTo(Program &P, unsigned Room) {
  unsigned Bytes = P.pick({1, 2, 4, 4, 8, 8});
  while (Bytes > Room)
    Bytes /= 2;
  return Bytes;
}

static std::string wordAt(const Place &Object, const Filler &Offset, unsigned Bytes) {
  return fill("*(any$0 *)((char *)$1 + $2)", {8 * Bytes, Object.address(), Offset});
}

/// Reads or writes an integer that lies across the fields of a dense object.
static bool accessWord(Program &P, bool AtRunTime) {
  const bool Writes = P.percent(45);
  auto Accepts = [&](const Type &Ty) { return Ty.isDense() && (!Writes || Ty.TakesAnyBytes); };
  const std::optional<Place> Object = findBytes(P, Accepts, Writes);
  if (!Object)
    return false;
  const unsigned Bytes = anyWidthUpTo(P, Object->Ty->DenseSize);
  const unsigned Offsets = Object->Ty->DenseSize - Bytes + 1;
  const std::string Offset = AtRunTime ? fill("$0 % $1", {anyOperand(P), Offsets})
                                       : std::to_string(P.percent(50) ? 0 : P.below(Offsets));
  const Fillers Operands = {wordAt(*Object, Offset, Bytes),
                            P.percent(75) ? 8 * P.below(Bytes) : P.below(8 * Bytes), anyInteger(P)};
  if (Writes)
    P.anyLine({"$0 = $2 + 1;", "$0 ^= (u64)(u8)$2 << $1;"}, Operands);
  else
    reveal(P,
           P.anyText({"$0", "(u8)($0 >> $1)", "(i16)($0 >> $1)", "(u64)$0 << $1 & 0xff00ffff00u"},
                     Operands));
  return true;
}

/// Stores and fills of several widths, each of which covers some or all of an earlier one.
static void writeOverlappingStores(Program &P, const Place &Object) {
  const unsigned Size = Object.Ty->DenseSize;
  unsigned Offset = P.percent(50) ? 0 : P.below(Size);
  for (int Left = P.between(5, 10); Left > 0; --Left) {
    if (P.percent(30))
      Offset = std::clamp(int(Offset) + P.between(-3, 3), 0, int(Size) - 1);
    const unsigned Bytes = anyWidthUpTo(P, Size - Offset), Kind = P.below(10);
    const std::string Value =
        anyInteger(P, P.pick({Reads::Nothing, Reads::Counters, Reads::Counters}));
    if (Kind == 0)
      P.line("memset((char *)$0 + $1, (u8)$2, $3);",
             {Object.address(), Offset, Value, P.between(1, Size - Offset)});
    else if (Kind == 1)
      change(P, Object);
    else if (Kind == 2)
      reveal(P, wordAt(Object, Offset, Bytes));
    else
      P.line("$0$1 = MIX($2);",
             {Kind == 3 ? "if (k & 2) " : "", wordAt(Object, Offset, Bytes), Value});
  }
}

static bool overlapStores(Program &P) {
  const Place Whole =
      needRecord(P, [](const Type &Ty) { return Ty.isDense() && Ty.TakesAnyBytes; });
  // Behind a parameter, the stores outlast the optimiser's splitting of locals.
  const Variable Object = pointee(P, P.name("covered"), *Whole.Ty);
  within(P, {{Object.pointer(Object.Pointer), Whole.address()}},
         [&] { writeOverlappingStores(P, Object); });
  observe(P, Whole);
  return true;
}

/// Bytes that memcpy puts into padding are still there when memcpy takes them out.
static bool carryThroughPadding(Program &P) {
  const Type &Ty = anyRecord(P);
  if (!isWritableAsBytes(Ty) || Ty.DenseSize || Ty.Scalars > 8)
    return false;
  const Variable Carrier = declareLocal(P, Ty);
  P.block("", [&] {
    P.line("u64 in = $0 * 0x123456789abcdefu, out = 0;", {anyInteger(P)});
    P.line("memcpy(&$0, &in, MIN(8, sizeof $0)), memcpy(&out, &$0, MIN(8, sizeof $0));", {Carrier});
    reveal(P, "out");
  });
  return true;
}

StatementKinds byteStatements() {
  static constexpr StatementKind Kinds[] = {
      {Feature::LikeCopies, 4, copyOrSetWhole},
      {Feature::LikeCopies, 5, copyOrSetElements},
      {Feature::PartialCopies, 6, copyOrSetSomeFields},
      {Feature::UnlikeCopies, 6, [](Program &P) { return copyUnlike(P, /*AtRunTime=*/false); }},
      {Feature::OverlappingStores, 5, overlapStores},
      {Feature::Punning, 6, [](Program &P) { return accessWord(P, /*AtRunTime=*/false); }},
      {Feature::Punning, 2, carryThroughPadding},
      {Feature::RunTimeBytes, 2, [](Program &P) { return copyUnlike(P, /*AtRunTime=*/true); }},
      {Feature::RunTimeBytes, 2, [](Program &P) { return accessWord(P, /*AtRunTime=*/true); }},
      {Feature::RunTimeBytes, 2, setSomeBytes},
  };
  return Kinds;
}

} // namespace rmstruct::structs
