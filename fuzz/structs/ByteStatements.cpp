//===- ByteStatements.cpp - memcpy, memmove, memset and punning -----------===//
//
// Between objects of one type, whole fields are copied. Otherwise bytes are only read from a dense
// type, so that no padding or address is seen, and only written to a type that takes any bytes.
//
//===----------------------------------------------------------------------===//

#include "Statements.h"
#include "Values.h"

#include <algorithm>

namespace rmstruct::structs {

static bool isAggregate(const Type &Ty) { return Ty.Scalars > 1 && isCopyable(Ty); }
static bool isReadableAsBytes(const Type &Ty) { return Ty.DenseSize && isCopyable(Ty); }
static bool isWritableAsBytes(const Type &Ty) { return Ty.TakesAnyBytes && isCopyable(Ty); }

/// Prefers an aggregate, whose bytes cross fields.
static std::optional<Place> findBytes(Program &P, const TypeFilter &Accepts, bool Writable) {
  Wanted Want{.Accepts = [&](const Type &Ty) { return isAggregate(Ty) && Accepts(Ty); },
              .Path = Reads::Counters,
              .Writable = Writable,
              .Addressable = true};
  if (std::optional<Place> Aggregate = findPlace(P, Want); Aggregate && P.Choose.percent(85))
    return Aggregate;
  Want.Accepts = Accepts;
  return findPlace(P, Want);
}

/// Heap memory takes on the effective type of what is copied into it, so it is no such target.
static std::optional<Place> findTargetOfUnlikeCopy(Program &P) {
  std::optional<Place> Target = findBytes(P, isWritableAsBytes, /*Writable=*/true);
  bool MayBeOnHeap = Target && Target->Root.empty() && P.Choose.has(Feature::Heap);
  return MayBeOnHeap ? std::nullopt : Target;
}

static const char *copyFunction(Program &P, const Place &To, const Place &From) {
  bool Disjoint = !To.Root.empty() && !From.Root.empty() && To.Root != From.Root;
  return Disjoint && P.Choose.percent(85) ? "memcpy" : "memmove";
}

static std::string anyFillByte(Program &P, const Type &Ty) {
  if (!Ty.TakesAnyBytes || P.Choose.percent(30))
    return "0";
  return "(u8)" + anyOperand(P, P.Choose.pick({Reads::Nothing, Reads::Memory}));
}

/// Declares a u32 that is less than \p Bound.
static std::string declareBelow(Program &P, const std::string &Bound) {
  std::string Name = P.freshName("n");
  P.line("u32 $0 = $1 % ($2);", {Name, anyOperand(P, Reads::Memory), Bound});
  return Name;
}

static bool copyOrSetWhole(Program &P) {
  std::optional<Place> To = findBytes(P, isCopyable, /*Writable=*/true);
  if (!To)
    return false;
  if (P.Choose.percent(25)) {
    P.line("memset($0, $1, sizeof $2);", {To->address(), anyFillByte(P, *To->Ty), To->Text});
    return true;
  }
  Place From = needPlace(P, *To->Ty, {.Path = Reads::Counters, .Addressable = true});
  P.line("$0($1, $2, sizeof $3);",
         {copyFunction(P, *To, From), To->address(), From.address(), To->Text});
  return true;
}

/// A run-time number of elements, perhaps none, at run-time positions.
static bool copyOrSetElements(Program &P) {
  std::optional<Span> To = findSpan(P, {.Accepts = isCopyable, .Writable = true});
  if (!To)
    return false;
  std::string ToAt = P.Choose.percent(50) ? "0" : declareBelow(P, To->Length);
  if (P.Choose.percent(25)) {
    std::string Count = declareBelow(P, fill("$0 - $1 + 1", {To->Length, ToAt}));
    P.line("memset($0 + $1, $2, $3 * sizeof *$0);",
           {To->Begin, ToAt, anyFillByte(P, *To->First.Ty), Count});
    return true;
  }
  Span From = *findSpan(P, {.Accepts = is(To->First.Ty)});
  std::string FromAt = P.Choose.percent(50) ? "0" : declareBelow(P, From.Length);
  std::string Count =
      declareBelow(P, fill("MIN($0 - $1, $2 - $3) + 1", {To->Length, ToAt, From.Length, FromAt}));
  P.line("$0($1 + $2, $3 + $4, $5 * sizeof *$1);",
         {copyFunction(P, To->First, From.First), To->Begin, ToAt, From.Begin, FromAt, Count});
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
    Cuts.push_back({fill("offsetof($0, $1)", {Record.Name, Member.Name}), &Member});
    if (Member.Ty->Kind == Type::Array && Member.Ty->Length > 1)
      Cuts.push_back({fill("offsetof($0, $1[$2])", {Record.Name, Member.Name,
                                                    P.Choose.between(1, Member.Ty->Length - 1)})});
  }
  Cuts.push_back({fill("sizeof($0)", {Record.Name})});
  return Cuts;
}

static bool copyOrSetSomeFields(Program &P) {
  auto IsStruct = [](const Type &Ty) { return Ty.Kind == Type::Struct && isCopyable(Ty); };
  std::optional<Place> To = findBytes(P, IsStruct, /*Writable=*/true);
  std::vector<Cut> Cuts = To ? anyCuts(P, *To->Ty) : std::vector<Cut>();
  if (Cuts.size() < 2)
    return false;
  unsigned First = P.Choose.below(Cuts.size() - 1);
  const Cut &Start = Cuts[First], &End = Cuts[P.Choose.between(First + 1, Cuts.size() - 1)];
  std::string Length = fill("$0 - $1", {End.Offset, Start.Offset});
  auto StartIn = [&](const Place &Record) {
    if (Start.Member && !Record.Ty->Packed && P.Choose.percent(50))
      return memberOf(Record, *Start.Member).address();
    return fill("(char *)$0 + $1", {Record.address(), Start.Offset});
  };

  if (P.Choose.percent(35)) {
    P.line("memset($0, $1, $2);", {StartIn(*To), anyFillByte(P, *To->Ty), Length});
    return true;
  }
  Place From = needPlace(P, *To->Ty, {.Path = Reads::Counters, .Addressable = true});
  P.line("$0($1, $2, $3);", {copyFunction(P, *To, From), StartIn(*To), StartIn(From), Length});
  return true;
}

static bool copyUnlike(Program &P, bool AtRunTime) {
  std::optional<Place> To = findTargetOfUnlikeCopy(P);
  std::optional<Place> From = findBytes(P, isReadableAsBytes, /*Writable=*/false);
  if (!To || !From)
    return false;
  auto AnyOffset = [&](const Place &Object) -> std::string {
    if (P.Choose.percent(55))
      return "0";
    if (AtRunTime)
      return declareBelow(P, "sizeof " + Object.Text);
    return fill("$0 % sizeof $1", {P.Choose.pick({1, 2, 3, 4, 4, 6, 8, 12}), Object.Text});
  };
  std::string ToAt = AnyOffset(*To);
  std::string FromAt = AnyOffset(*From);
  std::string Length =
      fill("MIN(sizeof $0 - $1, sizeof $2 - $3)", {To->Text, ToAt, From->Text, FromAt});
  if (AtRunTime)
    Length = declareBelow(P, Length + " + 1");
  else if (P.Choose.percent(35))
    Length = fill("MIN($0, $1)", {P.Choose.between(1, 12), Length});
  P.line("$0((char *)$1 + $2, (const char *)$3 + $4, $5);",
         {copyFunction(P, *To, *From), To->address(), ToAt, From->address(), FromAt, Length});
  return true;
}

static bool setSomeBytes(Program &P) {
  std::optional<Place> To = findBytes(P, isWritableAsBytes, /*Writable=*/true);
  if (!To)
    return false;
  std::string At = declareBelow(P, "sizeof " + To->Text);
  std::string Length = declareBelow(P, fill("sizeof $0 - $1 + 1", {To->Text, At}));
  P.line("memset((char *)$0 + $1, $2, $3);", {To->address(), At, anyFillByte(P, *To->Ty), Length});
  return true;
}

/// Reads or writes an integer that lies across the fields of a dense object.
static bool accessWord(Program &P, bool AtRunTime) {
  bool Writes = P.Choose.percent(45);
  auto Accepts = [&](const Type &Ty) {
    return isReadableAsBytes(Ty) && (!Writes || Ty.TakesAnyBytes);
  };
  std::optional<Place> Object = findBytes(P, Accepts, Writes);
  if (!Object)
    return false;
  unsigned Size = Object->Ty->DenseSize, Bytes = P.Choose.pick({1, 2, 4, 4, 8, 8});
  while (Bytes > Size)
    Bytes /= 2;
  unsigned Offsets = Size - Bytes + 1;
  std::string Offset = AtRunTime
                           ? fill("$0 % $1", {anyOperand(P, Reads::Memory), Offsets})
                           : std::to_string(P.Choose.percent(50) ? 0 : P.Choose.below(Offsets));
  std::string Word = fill("*(any$0 *)((char *)$1 + $2)", {8 * Bytes, Object->address(), Offset});
  unsigned Shift = P.Choose.percent(75) ? 8 * P.Choose.below(Bytes) : P.Choose.below(8 * Bytes);
  const char *Pattern =
      Writes ? P.Choose.pick({"$0 = $2 + 1;", "$0 ^= (u64)(u8)$2 << $1;"})
             : P.Choose.pick({"note($0);", "note((u8)($0 >> $1));", "note((i16)($0 >> $1));",
                              "note((u64)$0 << $1 & 0xff00ffff00u);"});
  P.line(Pattern, {Word, Shift, anyInteger(P)});
  return true;
}

/// Bytes that memcpy puts into padding are still there when memcpy takes them out.
static bool carryThroughPadding(Program &P) {
  const Type &Ty = *P.Types.anyRecord();
  if (!isWritableAsBytes(Ty) || Ty.DenseSize || Ty.Scalars > 8)
    return false;
  Variable Carrier{.Name = P.freshName("v"), .Ty = &Ty, .Lifetime = P.lifetime()};
  P.line("$0 $1 = {0};", {Ty.Name, Carrier.Name});
  P.open("");
  P.line("u64 in = $0 * 0x123456789abcdefu, out = 0;", {anyInteger(P)});
  P.line("memcpy(&$0, &in, MIN(8, sizeof $0));", {Carrier.Name});
  P.line("memcpy(&out, &$0, MIN(8, sizeof $0));", {Carrier.Name});
  P.line("note(out);");
  P.close();
  P.Variables.push_back(Carrier);
  return true;
}

std::span<const StatementKind> byteStatements() {
  static constexpr StatementKind Kinds[] = {
      {Feature::LikeCopies, 4, copyOrSetWhole},
      {Feature::LikeCopies, 4, copyOrSetElements},
      {Feature::PartialCopies, 6, copyOrSetSomeFields},
      {Feature::UnlikeCopies, 6, [](Program &P) { return copyUnlike(P, /*AtRunTime=*/false); }},
      {Feature::Punning, 6, [](Program &P) { return accessWord(P, /*AtRunTime=*/false); }},
      {Feature::Punning, 2, carryThroughPadding},
      {Feature::RunTimeBytes, 2, [](Program &P) { return copyUnlike(P, /*AtRunTime=*/true); }},
      {Feature::RunTimeBytes, 2, [](Program &P) { return accessWord(P, /*AtRunTime=*/true); }},
      {Feature::RunTimeBytes, 2, setSomeBytes},
  };
  return Kinds;
}

} // namespace rmstruct::structs
