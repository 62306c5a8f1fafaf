//===- Records.cpp - Structs, classes and unions --------------------------===//

#include "fuzz/structs/Program.h"

#include <algorithm>

namespace rmstruct::structs {

// These keep initialisers, the code that prints a variable, and run times short.
static constexpr unsigned MaxRecordScalars = 96;
static unsigned maxLeaves(const Program &P) { return P.isLarge() ? 12 : 7; }

using Palette = std::vector<const Type *>;

std::string anyAnnotation(Program &P) {
  if (!P.uses(Feature::Annotations, 25))
    return "";
  return fill(" __attribute__((annotate($0)))",
              {P.pick({R"("hls.bram")", R"("hls.partition", 4)", R"("a"), annotate("b")"})});
}

static Type &declareRecord(Program &P, Type::Kinds Kind) {
  const std::string Name = P.name(Kind == Type::Struct ? "S" : Kind == Type::Overlay ? "U" : "V");
  P.Typedefs += fill("typedef $0 $1 $1;\n", {Kind == Type::Overlay ? "union" : "struct", Name});
  return P.Types.All.emplace_back(Type{.Kind = Kind, .Name = Name});
}

Field insertAnywhere(Program &P, Members &Fields, Field New) {
  New.Name = P.name("m");
  return *Fields.insert(Fields.begin() + P.below(Fields.size() + 1), std::move(New));
}

static unsigned alignmentIn(const Type &Record, const Field &Member) {
  return Record.Packed ? 1 : std::max(Member.Ty->Alignment, Member.Alignment);
}

/// Members of bytes take the place of padding.
static void fillGaps(Program &P, Type &Record) {
  unsigned Size = 0, Largest = 1;
  auto Align = [&](unsigned Alignment) {
    const unsigned Gap = -Size % Alignment;
    if (Gap)
      Record.Fields.push_back({Gap == 1 ? &integer(P, 1) : &arrayOf(P, integer(P, 1), Gap)});
    Size += Gap;
    Largest = std::max(Largest, Alignment);
  };
  for (const Field &Member : std::exchange(Record.Fields, {})) {
    Align(alignmentIn(Record, Member));
    Record.Fields.push_back(Member);
    Size += Member.Ty->DenseSize;
  }
  Align(Largest);
}

/// Works out what follows from the fields. Scalars are taken to be aligned to their size; a target
/// that asks for less only has less padding.
static void complete(Program &P, Type &Record) {
  bool Dense = Record.Kind != Type::Variant && !Record.HasTag;
  unsigned Size = 0;
  Record.TakesAnyBytes = Record.Kind != Type::Variant;
  Record.Leaves = Record.Scalars = 0;
  for (Field &Member : Record.Fields) {
    if (Member.Name.empty())
      Member.Name = P.name("m");
    const Type &Ty = *Member.Ty;
    const unsigned Offset = Record.Kind == Type::Struct ? Size : 0;
    Dense &= Ty.DenseSize && !Member.Bits && Offset % alignmentIn(Record, Member) == 0;
    Size = std::max(Size, Offset + Ty.DenseSize);
    Record.Alignment = std::max(Record.Alignment, alignmentIn(Record, Member));
    Record.TakesAnyBytes &= Ty.TakesAnyBytes;
    Record.HasPlainBytes &= Ty.HasPlainBytes && !Member.Volatile;
    Record.IsTrivial &= Ty.IsTrivial;
    Record.HasVolatile |= Member.Volatile || Ty.HasVolatile;
    Record.HasAddresses |= Ty.HasAddresses;
    Record.Leaves += Ty.Leaves;
    Record.Scalars += Ty.Scalars;
  }
  Record.DenseSize = Dense && Size % Record.Alignment == 0 ? Size : 0;
}

static void defineRecord(Program &P, const Type &Record, const std::string &Tail = "") {
  std::string Bases, Body = Record.HasTag ? "struct Unit {} unit; " : "";
  for (const Field &Member : Record.Fields) {
    if (Member.Kind == Field::Base) {
      Bases += (Bases.empty() ? " : " : ", ") + Member.Ty->Name;
    } else if (Member.Kind == Field::BehindPadding) {
      Body += fill("struct { u8 tag; u32 value; } $0; ", {Member.Name});
    } else {
      Body += declaration(*Member.Ty, Member.Name, Member.Volatile ? "volatile " : "");
      if (Member.Alignment)
        Body += fill(" __attribute__((aligned($0)))", {Member.Alignment});
      Body += (Member.Bits ? fill(" : $0", {Member.Bits}) : anyAnnotation(P)) + "; ";
    }
  }
  if (Record.Kind == Type::Variant)
    Body = fill("u8 tag; union { $0}; ", {Body});
  P.share("$0 $1$2 { $3$4}$5;",
          {Record.Kind == Type::Overlay ? "union" : "struct", Record, Bases, Body,
           fill(Tail, {Record}), Record.Packed ? " __attribute__((packed))" : ""});
}

static void finishRecord(Program &P, Type &Record, const std::string &Tail = "") {
  complete(P, Record);
  defineRecord(P, Record, Tail);
  if (Tail.empty() && Record.Scalars <= MaxRecordScalars && Record.Leaves <= maxLeaves(P))
    P.Types.Records.push_back(&Record);
}

static bool areDense(const Members &Fields) {
  return std::ranges::all_of(Fields,
                             [](const Field &Each) { return Each.Ty->DenseSize && !Each.Bits; });
}

const Type &record(Program &P, Members Fields, const std::string &Tail) {
  Type &Record = declareRecord(P, Type::Struct);
  Record.Fields = std::move(Fields);
  if (Tail.empty() && areDense(Record.Fields) && P.uses(Feature::DenseRecords, 70))
    fillGaps(P, Record);
  finishRecord(P, Record, Tail);
  return Record;
}

const Type &anyRecord(Program &P, const TypeFilter &Accepts) {
  for (const unsigned I : P.shuffled(P.Types.Records.size()))
    if (Accepts(*P.Types.Records[I]))
      return *P.Types.Records[I];
  Type &Record = declareRecord(P, Type::Struct);
  for (int Left = P.between(2, 3); Left > 0; --Left)
    Record.Fields.push_back({P.pick(P.Types.Integers)});
  fillGaps(P, Record);
  finishRecord(P, Record);
  return Record;
}

static const Type &anyPointer(Program &P) {
  // Only lists may name a struct that is not defined yet, which makes types mutually recursive.
  const Type *Pointee = P.uses(Feature::Lists, 50)                  ? P.pick(P.Types.Nodes)
                        : !P.Types.Records.empty() && P.percent(80) ? &anyRecord(P)
                                                                    : P.pick(P.Types.Integers);
  return pointerTo(P, P.percent(20) ? pointerTo(P, *Pointee) : *Pointee);
}

const Type &anyValueType(Program &P) {
  if (P.uses(Feature::StoredPointers, 20))
    return anyPointer(P);
  return P.percent(85) ? anyRecord(P) : anyNumberType(P);
}

const Type &anyVariableType(Program &P) {
  const Type *Ty = &anyValueType(P);
  for (const unsigned Chance : {40, 10})
    if (P.percent(Chance))
      Ty = &anyArrayOf(P, *Ty);
  return *Ty;
}

/// Structs of few scalar types reach the coercion classes (i24 to i56, float pairs) that a free
/// mix hardly ever does.
static Palette anyPalette(Program &P) {
  const TypeTable &Types = P.Types;
  if (P.uses(Feature::NarrowIntegers, 70)) {
    Palette Mixed = Types.Narrow;
    Mixed.push_back(P.pick(Types.Numbers));
    return Mixed;
  }
  if (P.uses(Feature::Floats, 45) || P.uses(Feature::InexactFloats, 45))
    return {Types.Reals[0], P.pick(Types.Reals), P.pick({Types.Reals[0], &integer(P, 4)})};
  switch (P.below(P.isLarge() ? 5 : 9)) {
  case 0:
    return {&integer(P, 1)};
  case 1:
    return {P.pick(Types.Integers)};
  case 2:
    return {&integer(P, 1), &integer(P, 2), &integer(P, 4)};
  default:
    return P.uses(Feature::DenseRecords, 70) ? Types.Integers : Types.Numbers;
  }
}

static const Type &anyMemberType(Program &P, const Palette &Numbers) {
  const Type *Ty = P.pick(Numbers);
  if (!P.Types.Records.empty() && P.percent(28))
    Ty = &anyRecord(P);
  else if (P.uses(Feature::StoredPointers, 20))
    Ty = &anyPointer(P);
  else if (P.uses(Feature::FunctionTables, 12))
    Ty = P.pick(P.Types.Callbacks);
  else if (P.uses(Feature::WideTypes, 10))
    Ty = P.pick(P.Types.Vectors);
  for (const unsigned Chance : {28, 5})
    if (P.percent(Chance))
      Ty = P.uses(Feature::Classes, 25) ? &rowOf(P, *Ty, P.between(2, 4)) : &anyArrayOf(P, *Ty);
  return *Ty;
}

static Members drawMembers(Program &P, const TypeFilter &Accepts, bool IsFlat) {
  const Palette Numbers = anyPalette(P);
  const bool HasBitFields = P.uses(Feature::BitFields, 60);
  const bool AreBytes = Numbers.size() == 1 && Numbers[0]->DenseSize == 1;
  Members Fields;
  unsigned Leaves = 0, Scalars = 0;
  for (int Left = P.between(IsFlat && P.percent(40) ? 1 : 2,
                            AreBytes ? 9 : 4 + (P.isLarge() || HasBitFields));
       Left > 0; --Left) {
    Field New{IsFlat ? P.pick(Numbers) : &anyMemberType(P, Numbers)};
    if (Leaves + New.Ty->Leaves > maxLeaves(P) || Scalars + New.Ty->Scalars > MaxRecordScalars)
      New.Ty = P.pick(Numbers);
    if (!Accepts(*New.Ty))
      New.Ty = P.pick(P.Types.Integers);
    if (HasBitFields && P.percent(60)) {
      New.Ty = P.pick(P.Types.Integers);
      New.Bits = P.between(1, P.percent(60) ? 7 : 8 * New.Ty->DenseSize);
    }
    Leaves += New.Ty->Leaves;
    Scalars += New.Ty->Scalars;
    Fields.push_back(New);
  }
  return Fields;
}

Members anyMembers(Program &P, const TypeFilter &Accepts) {
  return drawMembers(P, Accepts, P.percent(45));
}

/// An integer, an array or a new struct of exactly \p Bytes, without padding.
static const Type &anyDenseType(Program &P, unsigned Bytes) {
  auto AnyWidthAt = [&](unsigned Offset) {
    unsigned Width = P.pick({1, 2, 4, 8, 8});
    while (Bytes % Width || Offset % Width)
      Width /= 2;
    return Width;
  };
  if (P.percent(60)) {
    const unsigned Width = AnyWidthAt(0);
    return Width == Bytes ? integer(P, Width) : arrayOf(P, integer(P, Width), Bytes / Width);
  }
  Members Fields;
  for (unsigned Offset = 0; Offset < Bytes; Offset += Fields.back().Ty->DenseSize)
    Fields.push_back({&integer(P, AnyWidthAt(Offset))});
  return record(P, Fields);
}

static void drawOverlay(Program &P) {
  const bool HasPadding = P.percent(35);
  const unsigned Bytes = HasPadding ? P.pick({8, 16}) : P.pick({2, 3, 4, 4, 6, 8, 8, 12, 16});
  Members Fields;
  for (int Left = P.between(2, 3) - HasPadding; Left > 0; --Left)
    Fields.push_back({&anyDenseType(P, Bytes)});
  if (HasPadding)
    Fields.push_back({.Ty = &scalar(P, "u32"), .Kind = Field::BehindPadding});
  Type &Union = declareRecord(P, Type::Overlay);
  Union.Fields = Fields;
  finishRecord(P, Union);
}

static void drawVariant(Program &P) {
  Members Fields;
  for (int Left = P.between(2, 3); Left > 0; --Left) {
    const Type &Ty = P.percent(50) ? anyRecord(P) : anyMemberType(P, P.Types.Numbers);
    const bool Fits =
        Ty.IsTrivial && Ty.Leaves <= maxLeaves(P) / 2 && Ty.Scalars <= MaxRecordScalars;
    Fields.push_back({Fits ? &Ty : P.pick(P.Types.Numbers)});
  }
  Type &Variant = declareRecord(P, Type::Variant);
  Variant.Fields = Fields;
  finishRecord(P, Variant);
}

static std::string copyOf(const Field &Member) {
  if (Member.Kind == Field::Base)
    return fill("$0::operator=(o); ", {*Member.Ty});
  std::string Loops, Path = Member.Name;
  char Index = 'i';
  for (const Type *Ty = Member.Ty; Ty->isPlainArray(); Ty = Ty->Element, ++Index) {
    Loops += fill("FOR($0, $1) ", {std::string(1, Index), Ty->Length});
    Path += {'[', Index, ']'};
  }
  return fill("$0$1 = o.$1; ", {Loops, Path});
}

/// Gives \p Class bases, accessors and its own copies, and returns its methods.
static std::string makeClass(Program &P, Type &Class) {
  Class.IsTrivial = Class.HasPlainBytes = false;
  std::string Methods, Copies;
  bool MayBeBase = !Class.HasTag;
  for (Field &Member : Class.Fields) {
    const Type &Ty = *Member.Ty;
    const bool IsPlain = !Member.Bits && !Member.Volatile;
    // The padding at the end of a base that is not trivial may hold members of the derived class.
    // No class is a base twice, so no conversion is ambiguous.
    MayBeBase = MayBeBase && IsPlain && !Member.Alignment && Ty.Kind == Type::Struct &&
                !Ty.Packed && (Ty.IsTrivial || !Ty.HasPlainBytes) && P.percent(80) &&
                P.isFirst("base " + Ty.Name);
    if (MayBeBase) {
      Member.Kind = Field::Base;
    } else if (IsPlain && P.percent(25)) {
      Member.Kind = Field::Accessor;
      Methods += fill("\n  auto &at_$0() { return $0; } auto &at_$0() const { return $0; }",
                      {Member.Name});
    }
    Copies += copyOf(Member);
  }
  if (P.percent(45))
    return Methods;
  Methods += fill("\n  $0 &operator=(const $0 &o) { $1{ $2} return *this; }",
                  {Class, P.pick({"", "if (this != &o) "}), Copies});
  // Either of these makes it travel by a hidden pointer.
  Class.HasConstructor = P.percent(25);
  if (Class.HasConstructor)
    return Methods + "\n  $0() = default; $0(const $0 &o) { *this = o; }";
  return Methods + (P.percent(25) ? "\n  ~$0() {}" : "");
}

/// Adds the members that the statements of some features look for.
static void addWantedMembers(Program &P, Members &Fields) {
  auto Add = [&](const Type &Ty, unsigned ChanceOfFirst) {
    if (P.percent(ChanceOfFirst))
      Fields.insert(Fields.begin(), {&Ty});
    else
      insertAnywhere(P, Fields, {&Ty});
  };
  if (P.uses(Feature::ArrayMembers, 60))
    Add(arrayOf(P, integer(P, P.pick({1, 1, 1, 2, 4})), 4), 35);
  if (P.uses(Feature::Formats, 70))
    Add(scalar(P, P.pick({"i8", "i16", "i32", "i64", "long", "long"})), 0);
  if (P.uses(Feature::Formats, 70) || P.uses(Feature::Strings, 80))
    Add(arrayOf(P, scalar(P, "char"), P.between(6, 12)), P.has(Feature::Strings) ? 80 : 0);
  if (!P.Types.Records.empty() && P.uses(Feature::Classes, 40))
    Add(anyRecord(P), 100);
}

/// These travel in registers as `i24` to `i56`, or as one or two numbers of either kind.
static Members anyRegisterMembers(Program &P) {
  if (P.percent(50))
    return Members(P.pick({3, 5, 6, 7}), {&integer(P, 1)});
  return {{P.pick({&integer(P, 8), P.Types.Reals[1]})}, {&anyNumberType(P)}};
}

static void drawStruct(Program &P, Type &Record, bool IsNode) {
  Record.Packed = !IsNode && P.uses(Feature::PackedStructs, 40);
  Record.HasTag = P.uses(Feature::Tags, 55);
  Members &Fields = Record.Fields;
  // A reference to a member of a packed class would be misaligned.
  const bool IsPackedClass = Record.Packed && P.isCxx();
  Fields = drawMembers(P, IsPackedClass ? TypeFilter(&Type::IsTrivial) : isAnyType,
                       IsPackedClass || P.percent(P.Types.Records.empty() ? 55 : 20));
  if (!IsPackedClass && P.percent(14))
    Fields = anyRegisterMembers(P);
  if (Record.HasTag && P.percent(50)) // This travels in the second of two registers.
    Fields = {{P.pick({&integer(P, 8), P.Types.Reals[1]})}};
  else if (P.uses(Feature::BitFields, 5)) // Clang packs this, so its end looks like padding.
    Fields = {{&integer(P, 4)},
              {&integer(P, 8), 2 + P.below(6)},
              {&integer(P, 8), 31},
              {&arrayOf(P, integer(P, 1), 4)}};
  else if (!IsPackedClass)
    addWantedMembers(P, Fields);
  for (Field &Member : Fields) {
    Member.Volatile =
        (!P.isCxx() || Member.Ty->Kind == Type::Integer) && P.uses(Feature::Volatile, 6);
    if (!Member.Bits && !Record.Packed &&
        (P.uses(Feature::WideTypes, 6) || P.uses(Feature::OverAligned, 15)))
      Member.Alignment = P.has(Feature::OverAligned) ? 16 << P.below(4) : 16;
  }
  for (int Left = IsNode ? P.pick({1, 1, 1, 2}) : 0; Left > 0; --Left) {
    const Type &Link = pointerTo(P, Record);
    insertAnywhere(P, Fields, {P.percent(25) ? &arrayOf(P, Link, 2) : &Link});
  }
  if (areDense(Fields) && P.uses(Feature::DenseRecords, 70))
    fillGaps(P, Record);
  complete(P, Record);
  const bool IsClass = !Record.Packed && P.uses(Feature::Classes, 55);
  defineRecord(P, Record, IsClass ? makeClass(P, Record) : "");
  P.Types.Records.push_back(&Record);
}

void drawRecordTypes(Program &P) {
  std::vector<Type *> Structs(P.isLarge() ? P.between(2, 5) : P.pick({1, 2, 2, 3}));
  for (Type *&Record : Structs) {
    Record = &declareRecord(P, Type::Struct);
    const bool IsLastChance = &Record == &Structs.back() && P.Types.Nodes.empty();
    if (P.uses(Feature::Lists, IsLastChance ? 100 : 25))
      P.Types.Nodes.push_back(Record);
  }
  for (Type *Record : Structs) {
    if (P.uses(Feature::Overlays, 40))
      drawOverlay(P);
    if (!P.Types.Records.empty() && P.uses(Feature::Variants, 50))
      drawVariant(P);
    drawStruct(P, *Record, std::ranges::count(P.Types.Nodes, Record) > 0);
  }
}

} // namespace rmstruct::structs
