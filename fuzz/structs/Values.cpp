//===- Values.cpp - Random expressions and initialisers -------------------===//

#include "Values.h"

#include <algorithm>

namespace rmstruct::structs {

static std::string unlessGuardFails(const Place &At, const std::string &Value,
                                    const std::string &Otherwise) {
  return At.Guard.empty() ? Value : fill("($0 ? $1 : $2)", {At.Guard, Value, Otherwise});
}

std::string asInteger(const Place &Number) {
  if (Number.Ty->Kind == Type::Real)
    return fill("(u64)(i64)($0 * 64)", {Number.Text});
  bool Narrow = Number.Ty->DenseSize && Number.Ty->DenseSize <= 4;
  return fill("($0)$1", {Narrow ? "u32" : "u64", Number.Text});
}

/// Most constants fill their type, so that a lost or misplaced byte shows.
static std::string anyConstant(Program &P, unsigned Bytes) {
  if (P.Choose.percent(15))
    return fill("$0u", {P.Choose.below(4)});
  uint64_t Bits = P.Choose.bits();
  return fill("$0u", {Bytes && Bytes < 8 ? Bits >> (64 - 8 * Bytes) : Bits});
}

std::string anyOperand(Program &P, Reads Allowed) {
  if (Allowed >= Reads::Memory && P.Choose.percent(75))
    if (auto Number = findPlace(P, {.Accepts = &Type::isNumber, .Path = Allowed}))
      return unlessGuardFails(*Number, asInteger(*Number), "1u");
  if (Allowed >= Reads::Counters && !P.Counters.empty() && P.Choose.percent(85))
    return "(u32)" + P.Choose.pick(P.Counters).Name;
  return anyConstant(P, P.Choose.pick({1, 4}));
}

std::string anyInteger(Program &P, Reads Allowed) {
  std::string Left = anyOperand(P, Allowed);
  switch (P.Choose.below(8)) {
  case 0:
  case 1:
    return Left;
  case 2:
    return fill("($0 $1 $2)",
                {Left, P.Choose.pick({"<<", ">>"}), P.Choose.pick({1, 3, 8, 16, 24})});
  case 3:
    return fill("($0 ? $1 : $2)", {anyCondition(P, Allowed), Left, anyOperand(P, Allowed)});
  case 4:
    return fill("($0 * $1 + $2)", {Left, anyConstant(P, 8), anyOperand(P, Allowed)});
  default:
    return fill("($0 $1 $2)",
                {Left, P.Choose.pick({"+", "+", "-", "^", "|", "&"}), anyOperand(P, Allowed)});
  }
}

/// Whether two pointers to whole objects of one type are equal does not depend on the layout.
static std::optional<std::string> anyAddressComparison(Program &P, Reads Path) {
  auto Left = findPlace(P, {.Accepts = &Type::isRecord, .Path = Path, .Addressable = true});
  if (!Left)
    return std::nullopt;
  Place Right = *findPlace(P, {.Accepts = is(Left->Ty), .Path = Path, .Addressable = true});
  std::string Condition = Left->Guard;
  append(Condition, " && ", Right.Guard);
  append(Condition, " && ",
         fill("$0 $1 $2", {Left->address(), P.Choose.pick({"==", "!="}), Right.address()}));
  return Condition;
}

std::string anyCondition(Program &P, Reads Allowed) {
  if (Allowed >= Reads::Memory && P.Choose.uses(Feature::References, 15))
    if (std::optional<std::string> Comparison = anyAddressComparison(P, Reads::Memory))
      return *Comparison;
  if (P.Choose.percent(50))
    return fill("$0 & $1", {anyOperand(P, Allowed), P.Choose.pick({1, 2, 3, 5})});
  return fill("$0 % 7 $1 $2 % 5",
              {anyOperand(P, Allowed), P.Choose.pick({"<", ">=", "!="}), anyOperand(P, Allowed)});
}

static std::string anyNumber(Program &P, const Type &Ty, Reads Allowed) {
  std::string Integer =
      Allowed == Reads::Nothing ? anyConstant(P, Ty.DenseSize) : anyInteger(P, Allowed);
  if (Ty.Kind == Type::Real)
    return fill("($0)($1 % 4000) / 4 - 500", {Ty.Name, Integer});
  return Ty.Kind == Type::Boolean ? Integer + " & 1" : Integer;
}

static std::string anyAddress(Program &P, const Type &Ty, Reads Allowed) {
  if (P.Choose.percent(8))
    return "0";
  if (Ty.Kind == Type::Callback)
    return P.Choose.pick(std::ranges::find(P.Families, &Ty, &Family::Callback)->Names);
  std::optional<Place> Target = findPlace(P, {.Accepts = is(Ty.Element),
                                              .Path = Allowed,
                                              .Writable = true,
                                              .Addressable = true,
                                              .MaxLifetime = WholeRun});
  return Target ? unlessGuardFails(*Target, Target->address(), "0") : "0";
}

static std::string anyBracedList(Program &P, const Type &Ty, Reads Allowed) {
  // Mostly constants, or initialisers would be the bulk of the program.
  auto Part = [&](const Type &PartTy) {
    bool Constant = PartTy.isNumber() && P.Choose.percent(65);
    return anyInitialiser(P, PartTy, Constant ? Reads::Nothing : std::min(Allowed, Reads::Memory));
  };
  if (Ty.Kind == Type::Overlay || Ty.Kind == Type::Variant) {
    unsigned Tag = P.Choose.below(Ty.Fields.size());
    return fill("{$0.$1 = $2}", {Ty.Kind == Type::Variant ? fill(".tag = $0, ", {Tag}) : "",
                                 Ty.Fields[Tag].Name, Part(*Ty.Fields[Tag].Ty)});
  }

  // What a list leaves out is zero. Clang gives a long array with such a tail a struct type.
  std::string List;
  if (Ty.Kind == Type::Struct) {
    size_t Given = P.Choose.percent(90) ? Ty.Fields.size() : P.Choose.between(1, Ty.Fields.size());
    for (size_t I = 0; I < Given; ++I)
      append(List, ", ", Part(*Ty.Fields[I].Ty));
  } else {
    unsigned Room = (Allowed == Reads::Nothing ? 16 : 6) / Ty.Element->Scalars;
    for (unsigned I = 0; I < std::clamp(Room, 1U, std::min(Ty.Length, 7U)); ++I)
      append(List, ", ", Part(*Ty.Element));
  }
  return fill("{$0}", {List});
}

static std::string anyFreshValue(Program &P, const Type &Ty, Reads Allowed) {
  if (Ty.isNumber())
    return anyNumber(P, Ty, Allowed);
  if (Ty.isAddress())
    return anyAddress(P, Ty, Allowed);
  return fill("($0)$1", {Ty.Name, anyBracedList(P, Ty, Allowed)});
}

/// The value of an existing \p Ty.
static std::optional<std::string> anyCopy(Program &P, const Type &Ty, Reads Allowed) {
  if (Allowed < Reads::Memory || Ty.Kind == Type::Array)
    return std::nullopt;
  std::optional<Place> Source = findPlace(P, {.Accepts = is(&Ty), .Path = Allowed});
  if (!Source)
    return std::nullopt;
  if (Source->Guard.empty())
    return Source->Text;
  return unlessGuardFails(*Source, Source->Text, anyFreshValue(P, Ty, Reads::Nothing));
}

std::string anyValue(Program &P, const Type &Ty, Reads Allowed) {
  if (Ty.isRecord() && Allowed == Reads::Anything && P.Choose.uses(Feature::ChosenPlaces, 20))
    return fill("($0 ? $1 : $2)",
                {anyCondition(P), anyValue(P, Ty, Reads::Memory), anyValue(P, Ty, Reads::Memory)});
  if (P.Choose.percent(Ty.isRecord() ? 80 : 25))
    if (std::optional<std::string> Copy = anyCopy(P, Ty, Allowed))
      return *Copy;
  return anyFreshValue(P, Ty, Allowed);
}

std::string anyInitialiser(Program &P, const Type &Ty, Reads Allowed) {
  if (Ty.isNumber() || Ty.isAddress())
    return anyValue(P, Ty, Allowed);
  if (P.Choose.percent(45))
    if (std::optional<std::string> Copy = anyCopy(P, Ty, Allowed))
      return *Copy;
  return anyBracedList(P, Ty, Allowed);
}

} // namespace rmstruct::structs
