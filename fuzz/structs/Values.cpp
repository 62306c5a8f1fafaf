//===- Values.cpp - Random expressions and initialisers -------------------===//

#include "fuzz/structs/Values.h"

#include <algorithm>

namespace rmstruct::structs {

static std::string unlessGuardFails(const Place &At, const std::string &Value,
                                    const std::string &Otherwise) {
  return At.Guard.empty() ? Value : fill("($0 ? $1 : $2)", {At.Guard, Value, Otherwise});
}

std::string asInteger(const Program &P, const Place &Number) {
  if (Number.Ty->Kind == Type::Real)
    return fill(P.has(Feature::InexactFloats) ? "bits_of($0)" : "(u64)(i64)($0 * 64)", {Number});
  const bool IsShort = Number.Ty->DenseSize && Number.Ty->DenseSize <= 4;
  return fill("($0)$1", {IsShort ? "u32" : "u64", Number});
}

std::string asNumber(const Type &Ty, const std::string &Integer) {
  // Both forms of a real are exact, so it does not matter whether the product is fused.
  return fill(Ty.Name == "double"        ? "(($0)(($1) % 4000) * 0.25 - 500)"
              : Ty.Kind == Type::Real    ? "(($0)(($1) % 4000) / 4 - 500)"
              : Ty.Kind == Type::Boolean ? "($0)(($1) & 1)"
                                         : "($0)($1)",
              {Ty, Integer});
}

/// Most constants fill their type, so that a lost or misplaced byte shows.
static std::string anyConstant(Program &P, unsigned Bytes) {
  const unsigned Unused = Bytes && Bytes < 8 ? 64 - (8 * Bytes) : 0;
  if (P.percent(15))
    return fill("$0u", {P.below(4)});
  if (P.uses(Feature::Arithmetic, 20)) // The ends of the signed and the unsigned range.
    return fill("$0u", {P.pick({~0ULL, ~0ULL >> 1, 1ULL << 63}) >> Unused});
  return fill("$0u", {P.bits() >> Unused});
}

std::string anyOperand(Program &P, Reads Allowed) {
  if (Allowed >= Reads::Memory && P.percent(78))
    if (const auto Number = findPlace(P, {.Accepts = &Type::isNumber, .Path = Allowed}))
      return unlessGuardFails(*Number, asInteger(P, *Number), "1u");
  if (Allowed >= Reads::Counters && P.percent(85))
    return "(u32)" + P.pick(P.Open.Counters).Name;
  return anyConstant(P, P.pick({1, 4}));
}

/// Signed arithmetic is on values that are too small to overflow, and no divisor is 0 or -1.
std::string anyArithmetic(Program &P, const std::string &Left, Reads Allowed) {
  return P.anyText(
      {"(u32)((i32)$0 / $2)",
       "(u32)((i32)$0 % $2)",
       "(u64)((i64)$0 / -$2)",
       "($0 / $2)",
       "($0 % $2)",
       "(u32)((i16)$0 / (i32)($1 % 99 + 1))",
       "($0 % ($1 | 1))",
       "($1 & 3 ? $0 / ($1 & 3) : 0u)",
       "(u64)(float)(u32)$0",
       "(u32)((u64)(u32)$0 * (u32)$1 >> 32)",
       "((u32)$0 + (u32)$1 < (u32)$1 ? ~0u : (u32)$0 + (u32)$1)",
       "(u32)((i32)$0 >> ($1 & 31))",
       "((u64)$0 << ($1 & 63))",
       "($1 < 32 ? (u32)$0 << $1 : 0u)",
       "((u32)$0 << 3 >> $3)",
       "(u32)((i32)((u32)$0 << $3) >> $3)",
       "(u32)((i16)$0 * (i8)$1 - $2)",
       "(u64)((i64)(i32)$0 + (i32)$1)",
       "(u64)(i8)$0",
       "(u32)((i32)$0 < (i32)$1)",
       "(u32)((u8)$0 + $2 > (u8)$1)",
       "(u32)MIN((i16)$0, (i16)$1)",
       "MIN($0, $1)",
       "($0 > $1 ? $0 - $1 : 0u)",
       "(u32)__builtin_abs((i16)$0)",
       "(~$0 & -$1)",
       "__builtin_rotateleft32($0, $1)",
       "__builtin_bswap32($0)",
       "__builtin_bitreverse32($0)",
       "({ u32 r; __builtin_mul_overflow((u32)$0, (u32)$1, &r) ? ~r : r; })",
       "(u32)({ i32 r; __builtin_add_overflow((i32)$0, (i32)$1, &r) ? ~r : r; })",
       "(u32)($0 ? __builtin_ctzll($0) : 64)",
       "(u32)__builtin_popcountll($0)",
       "(u32)($0 ? __builtin_clzll($0) : 64)"},
      {Left, anyOperand(P, Allowed), P.pick({2, 3, 4, 7, 8, 10, 64, 255}), P.between(1, 31)});
}

std::string anyInteger(Program &P, Reads Allowed) {
  std::string Left = anyOperand(P, Allowed);
  if (P.uses(Feature::Arithmetic, 50))
    return anyArithmetic(P, P.percent(25) ? anyArithmetic(P, Left, Allowed) : Left, Allowed);
  switch (P.below(8)) {
  case 0:
  case 1:
    return Left;
  case 2:
    return fill("($0 $1 $2)", {Left, P.pick({"<<", ">>"}), P.pick({1, 3, 8, 16, 24})});
  case 3:
    return fill("($0 ? $1 : $2)", {anyCondition(P, Allowed), Left, anyOperand(P, Allowed)});
  case 4:
    return fill("($0 * $1 + $2)", {Left, anyConstant(P, 8), anyOperand(P, Allowed)});
  default:
    return fill("($0 $1 $2)",
                {Left, P.pick({"+", "+", "-", "^", "^", "|", "&"}), anyOperand(P, Allowed)});
  }
}

static std::string anyInexactOperand(Program &P, const Type &Real, Reads Allowed) {
  auto IsReal = [](const Type &Ty) { return Ty.Kind == Type::Real; };
  if (Allowed >= Reads::Memory && P.percent(70))
    if (const auto Number = findPlace(P, {.Accepts = IsReal, .Path = Allowed}))
      return fill("($0)$1", {Real, unlessGuardFails(*Number, Number->Text, "1")});
  if (Allowed >= Reads::Counters && P.percent(55))
    return P.anyText(
        {"($0)(i32)$1", "($0)$1", "(($0)($1 % 3) / ($0)(k >> 20))", "(($0)(i8)$1 / 7)"},
        {Real, anyOperand(P, Allowed)});
  return fill("($0)$1", {Real, P.pick({"0.1", "-2.7", "3", "1e-3", "16777217.", "1e38", "-1e-40",
                                       "0.", "-0.", "__builtin_inf()", "-__builtin_inf()",
                                       "__builtin_nan(\"\")", "__builtin_nan(\"\")"})});
}

std::string anyInexactOperation(Program &P, const Type &Real, const std::string &Left,
                                Reads Allowed) {
  return P.anyText({"($0 + $1)",
                    "($0 - $1)",
                    "($0 * $1)",
                    "($0 / $1)",
                    "($0 / ($2)$3)",
                    "($0 / ($2)$3)",
                    "($0 * ($2)$3 + $1)",
                    "($0 + $1 - $1)",
                    "($0 + $1 + ($2)$3)",
                    "($0 * ($2)$3 * ($2)$3)",
                    "($0 / $1 * $1)",
                    "($0 + 0)",
                    "(0 - $0)",
                    "($0 * 0)",
                    "($0 - $0)",
                    "($0 / $0)",
                    "(-$0)",
                    "(-($0 - $1))",
                    "($0 < 0 ? -$0 : $0)",
                    "($0 == $1 ? $0 : $1)",
                    "($0 < $1 ? $0 : $1)",
                    "($0 >= $1 ? $1 : $0)",
                    "($2)(float)$0",
                    "($2)__builtin_fabs($0)",
                    "($2)__builtin_fma($0, $1, $3)",
                    "(__builtin_isfinite($0) ? $0 : $1)",
                    "($2)__builtin_isnormal($0)",
                    "($2)__builtin_sqrt($0)",
                    "($2)__builtin_floor($0)"},
                   {Left, anyInexactOperand(P, Real, Allowed), Real,
                    P.pick({"3", "7", "10", "0.3", "49", "4"})});
}

/// Whether two pointers to whole objects of one type are equal does not depend on the layout.
static std::optional<std::string> anyAddressComparison(Program &P) {
  Wanted Want = {.Accepts = &Type::isRecord, .Path = Reads::Memory, .Addressable = true};
  const std::optional<Place> Left = findPlace(P, Want);
  if (!Left)
    return std::nullopt;
  Want.Accepts = is(*Left->Ty);
  const Place Right = *findPlace(P, Want);
  std::string Condition = Left->Guard;
  append(Condition, " && ", Right.Guard);
  append(Condition, " && ",
         fill("$0 $1 $2", {Left->address(), P.pick({"==", "!="}), Right.address()}));
  return Condition;
}

std::string anyCondition(Program &P, Reads Allowed) {
  if (Allowed >= Reads::Memory && P.uses(Feature::References, 15))
    if (const std::optional<std::string> Comparison = anyAddressComparison(P))
      return *Comparison;
  if (Allowed >= Reads::Memory && P.uses(Feature::InexactFloats, 50)) {
    const Type &Real = *P.pick(P.Types.Reals);
    return fill("$0($1 $2 $3)",
                {P.pick({"", "!"}), anyInexactOperand(P, Real, Allowed),
                 P.pick({"<", "<=", ">", ">=", "==", "!="}), anyInexactOperand(P, Real, Allowed)});
  }
  const Fillers Operands = {anyOperand(P, Allowed), anyOperand(P, Allowed), P.pick({1, 2, 3, 5}),
                            P.pick({"<", ">=", "!="})};
  if (P.uses(Feature::Arithmetic, 40))
    return P.anyText({"(i8)$0 $3 (i8)$1", "(i32)$0 $3 $2", "$0 + $2 $3 $1", "($0 & 1 && $1 & $2)",
                      "((u8)$0 < 99 || (i16)$1 < 0)"},
                     Operands);
  return P.anyText({"$0 & $2", "$0 % 7 $3 $1 % 5"}, Operands);
}

static std::string anyNumber(Program &P, const Type &Ty, Reads Allowed) {
  if (Ty.Kind == Type::Real && P.uses(Feature::InexactFloats, 85)) {
    const std::string Operand = anyInexactOperand(P, Ty, Allowed);
    return Allowed == Reads::Nothing ? Operand : anyInexactOperation(P, Ty, Operand, Allowed);
  }
  return asNumber(Ty, Allowed == Reads::Nothing ? anyConstant(P, Ty.DenseSize)
                                                : anyInteger(P, Allowed));
}

static std::string anyAddress(Program &P, const Type &Ty, Reads Allowed) {
  std::string Null = fill("($0)0", {Ty});
  if (P.Open.IsPure || P.percent(8))
    return Null;
  if (Ty.Kind == Type::Callback) {
    const auto &Names = std::ranges::find(P.Functions, &Ty, &Function::Callback)->Names;
    return Names.empty() ? Null : P.pick(Names);
  }
  Wanted Want = target(is(*Ty.Element));
  Want.Path = Allowed;
  Want.MaxLifetime = WholeRun;
  const std::optional<Place> Target = findPlace(P, Want);
  return Target ? unlessGuardFails(*Target, Target->address(), "0") : Null;
}

const Field &anyWholeMember(Program &P, const Type &Union) {
  const Field &Member = Union.Fields[P.below(Union.Fields.size())];
  return Member.Kind == Field::BehindPadding ? Union.Fields.front() : Member;
}

static std::string anyBracedList(Program &P, const Type &Ty, Reads Allowed) {
  // Mostly constants, or initialisers would be the bulk of the program.
  auto Part = [&](const Type &PartTy) {
    const bool IsConstant = PartTy.isNumber() && P.percent(65);
    return anyInitialiser(P, PartTy,
                          IsConstant ? Reads::Nothing : std::min(Allowed, Reads::Memory));
  };
  if (Ty.HasConstructor)
    return "{}";
  if (Ty.Kind == Type::Overlay || Ty.Kind == Type::Variant) {
    const Field &Member = anyWholeMember(P, Ty);
    return fill(Ty.Kind == Type::Variant ? "{.tag = $0, .$1 = $2}" : "{.$1 = $2}",
                {&Member - Ty.Fields.data(), Member.Name, Part(*Member.Ty)});
  }

  // What a list leaves out is zero. Clang gives a long array with such a tail a struct type.
  std::string List = Ty.HasTag ? "{}" : "";
  if (Ty.Kind == Type::Struct) {
    const size_t Given = P.percent(90) ? Ty.Fields.size() : P.between(1, Ty.Fields.size());
    for (size_t I = 0; I < Given; ++I)
      append(List, ", ", Part(*Ty.Fields[I].Ty));
  } else {
    const unsigned Room = (Allowed == Reads::Nothing ? 16 : 6) / Ty.Element->Scalars;
    for (unsigned I = 0; I < std::clamp(Room, 1U, std::min(Ty.Length, 7U)); ++I)
      append(List, ", ", Part(*Ty.Element));
  }
  return fill(Ty.Kind == Type::Array && !Ty.isPlainArray() ? "{{$0}}" : "{$0}", {List});
}

static std::string anyFreshValue(Program &P, const Type &Ty, Reads Allowed) {
  if (Ty.isNumber())
    return anyNumber(P, Ty, Allowed);
  if (Ty.isAddress())
    return anyAddress(P, Ty, Allowed);
  return fill(P.isCxx() ? "$0$1" : "($0)$1", {Ty, anyBracedList(P, Ty, Allowed)});
}

/// The value of an existing \p Ty.
static std::optional<std::string> anyCopy(Program &P, const Type &Ty, Reads Allowed) {
  if (Allowed < Reads::Memory || Ty.isPlainArray())
    return std::nullopt;
  const std::optional<Place> Source = findPlace(P, {.Accepts = is(Ty), .Path = Allowed});
  if (!Source)
    return std::nullopt;
  if (Source->Guard.empty())
    return Source->Text;
  return fill(Ty.isNumber() ? "($0)$1" : "$1",
              {Ty, unlessGuardFails(*Source, Source->Text, anyFreshValue(P, Ty, Reads::Nothing))});
}

std::string anyValue(Program &P, const Type &Ty, Reads Allowed) {
  if (Ty.isRecord() && Allowed == Reads::Anything && P.uses(Feature::ChosenPlaces, 20))
    return fill("($0 ? $1 : $2)",
                {anyCondition(P), anyValue(P, Ty, Reads::Memory), anyValue(P, Ty, Reads::Memory)});
  if (P.percent(Ty.isRecord() ? 80 : 20))
    if (const std::optional<std::string> Copy = anyCopy(P, Ty, Allowed))
      return *Copy;
  return anyFreshValue(P, Ty, Allowed);
}

std::string anyInitialiser(Program &P, const Type &Ty, Reads Allowed) {
  if (Ty.isNumber() || Ty.isAddress())
    return anyValue(P, Ty, Allowed);
  if (P.percent(45))
    if (const std::optional<std::string> Copy = anyCopy(P, Ty, Allowed))
      return *Copy;
  return anyBracedList(P, Ty, Allowed);
}

} // namespace rmstruct::structs
