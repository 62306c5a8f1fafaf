//===- Types.cpp - The random C types of one program ----------------------===//

#include "Types.h"
#include "Text.h"

#include <algorithm>

namespace rmstruct::structs {

// These keep initialisers, the code that prints a variable, and run times short.
static constexpr unsigned MaxLeaves = 12;
static constexpr unsigned MaxScalars = 96;

std::string declaration(const Type &Ty, const std::string &Declarator,
                        const std::string &Qualifier) {
  if (Ty.Kind == Type::Pointer)
    return declaration(*Ty.Element, "*" + Qualifier + Declarator);
  if (Ty.Kind == Type::Array) {
    const char *Pattern = Declarator.starts_with('*') ? "($0)[$1]" : "$0[$1]";
    return declaration(*Ty.Element, fill(Pattern, {Declarator, Ty.Length}), Qualifier);
  }
  std::string Text = Qualifier + Ty.Name;
  append(Text, " ", Declarator);
  return Text;
}

static Type sequenceOf(Type::Kinds Kind, const Type *Element, unsigned Length) {
  return {.Kind = Kind,
          .Element = Element,
          .Length = Length,
          .DenseSize = Element->DenseSize * Length,
          .Alignment = Element->Alignment * (Kind == Type::Vector ? Length : 1),
          .TakesAnyBytes = Element->TakesAnyBytes,
          .HasVolatile = Element->HasVolatile,
          .Leaves = Element->Leaves,
          .Scalars = Element->Scalars * Length};
}

TypeTable::TypeTable(Choices &Choose) : Choose(Choose) {
  addScalars();
  if (Choose.has(Feature::FunctionTables))
    for (int Left = Choose.between(1, 2); Left > 0; --Left)
      Callbacks.push_back(add({.Kind = Type::Callback, .Name = fill("F$0", {Callbacks.size()})}));

  for (int Left = Choose.between(2, 5); Left > 0; --Left)
    Structs.push_back(addRecord(Type::Struct));
  for (Type *Record : Structs) {
    if (Choose.uses(Feature::Overlays, 40))
      addOverlay();
    if (!Records.empty() && Choose.uses(Feature::Variants, 40))
      addVariant();
    bool LastChanceOfNode = Record == Structs.back() && Nodes.empty();
    defineStruct(*Record, Choose.uses(Feature::Lists, LastChanceOfNode ? 100 : 25));
  }
}

void TypeTable::addScalars() {
  for (unsigned Bytes : {1, 2, 4, 8})
    for (const char *Sign : {"u", "i"})
      Integers.push_back(add({.Name = fill("$0$1", {Sign, 8 * Bytes}),
                              .DenseSize = Bytes,
                              .Alignment = Bytes,
                              .TakesAnyBytes = true}));
  Numbers = Integers;
  Numbers.push_back(add({.Kind = Type::Boolean, .Name = "_Bool", .DenseSize = 1}));
  Reals = {add({.Kind = Type::Real, .Name = "float", .DenseSize = 4, .Alignment = 4}),
           add({.Kind = Type::Real, .Name = "double", .DenseSize = 8, .Alignment = 8})};
  if (Choose.has(Feature::Floats))
    Numbers.insert(Numbers.end(), Reals.begin(), Reals.end());
  if (!Choose.has(Feature::WideTypes))
    return;

  Numbers.push_back(add({.Kind = Type::Real, .Name = "long double"}));
  Numbers.push_back(add({.Name = "widest", .TakesAnyBytes = true}));
  for (const Type *Element : {integerOfSize(2), integerOfSize(4), Reals.front()}) {
    Type *Vector = add(sequenceOf(Type::Vector, Element, Choose.pick({2, 4})));
    Vector->Name = fill("$0x$1", {Element->Name, Vector->Length});
    Vectors.push_back(Vector);
  }
}

const Type *TypeTable::derived(Type Ty) {
  for (const Type &Known : Storage)
    if (Known.Kind == Ty.Kind && Known.Element == Ty.Element && Known.Length == Ty.Length)
      return &Known;
  return add(std::move(Ty));
}

const Type *TypeTable::arrayOf(const Type *Element, unsigned Length) {
  return derived(sequenceOf(Type::Array, Element, Length));
}

const Type *TypeTable::pointerTo(const Type *Pointee) {
  return derived({.Kind = Type::Pointer, .Element = Pointee});
}

Type *TypeTable::addRecord(Type::Kinds Kind) {
  const char *Letter = Kind == Type::Struct ? "S" : Kind == Type::Overlay ? "U" : "V";
  auto Made = std::ranges::count(Storage, Kind, &Type::Kind);
  return add({.Kind = Kind, .Name = fill("$0$1", {Letter, Made})});
}

const Type *TypeTable::integerOfSize(unsigned Bytes) {
  auto Unsigned = std::ranges::find(Integers, Bytes, &Type::DenseSize);
  return Unsigned[Choose.below(2)];
}

unsigned TypeTable::anyLength(const Type &Element) {
  unsigned Length = Choose.uses(Feature::LongArrays, 40) ? Choose.between(9, 40)
                                                         : Choose.pick({1, 2, 2, 3, 3, 4, 5, 7});
  return std::min(Length, std::max(2U, MaxScalars / Element.Scalars));
}

const Type *TypeTable::anyPointer() {
  // Only lists may name a struct that is not defined yet, which makes types mutually recursive.
  const Type *Pointee = Choose.uses(Feature::Lists, 50)          ? Choose.pick(Structs)
                        : !Records.empty() && Choose.percent(80) ? anyRecord()
                                                                 : Choose.pick(Integers);
  return pointerTo(Choose.percent(20) ? pointerTo(Pointee) : Pointee);
}

const Type *TypeTable::anyValueType() {
  if (Choose.uses(Feature::StoredPointers, 20))
    return anyPointer();
  return Choose.percent(85) ? anyRecord() : Choose.pick(Numbers);
}

const Type *TypeTable::anyVariableType() {
  const Type *Ty = anyValueType();
  for (unsigned Chance : {40, 10})
    if (Choose.percent(Chance))
      Ty = arrayOf(Ty, anyLength(*Ty));
  return Ty;
}

/// Structs of few scalar types reach the coercion classes (i24 to i56, float pairs) that a free
/// mix hardly ever does.
std::vector<const Type *> TypeTable::anyPalette() {
  if (Choose.uses(Feature::Floats, 45))
    return {Reals.front(), Choose.pick(Reals), Choose.pick({Reals.front(), integerOfSize(4)})};
  switch (Choose.below(5)) {
  case 0:
    return {integerOfSize(1)};
  case 1:
    return {Choose.pick(Integers)};
  case 2:
    return {integerOfSize(1), integerOfSize(2), integerOfSize(4)};
  default:
    return Numbers;
  }
}

const Type *TypeTable::anyMemberType(const std::vector<const Type *> &Palette) {
  const Type *Ty = Choose.pick(Palette);
  if (!Records.empty() && Choose.percent(25))
    Ty = anyRecord();
  else if (Choose.uses(Feature::StoredPointers, 20))
    Ty = anyPointer();
  else if (Choose.uses(Feature::FunctionTables, 12))
    Ty = Choose.pick(Callbacks);
  else if (Choose.uses(Feature::WideTypes, 10))
    Ty = Choose.pick(Vectors);
  for (unsigned Chance : {25, 5})
    if (Choose.percent(Chance))
      Ty = arrayOf(Ty, anyLength(*Ty));
  return Ty;
}

static void addField(Type &Record, Field New) {
  New.Name = fill(Record.Kind == Type::Struct ? "f$0" : "m$0", {Record.Fields.size()});
  Record.Fields.push_back(std::move(New));
}

void TypeTable::defineStruct(Type &Record, bool IsNode) {
  std::vector<const Type *> Palette = anyPalette();
  bool Flat = Choose.percent(Records.empty() ? 65 : 25);
  bool HasBitFields = Choose.uses(Feature::BitFields, 50);
  bool AllBytes = Palette.size() == 1 && Palette.front()->DenseSize == 1;
  unsigned Count = Choose.between(Flat ? 1 : 2, AllBytes ? 9 : 5);
  unsigned LinkAt = IsNode ? Choose.below(Count) : Count;
  Record.Packed = !IsNode && Choose.uses(Feature::PackedStructs, 40);

  unsigned Leaves = 0, Scalars = 0;
  for (unsigned I = 0; I < Count; ++I) {
    if (I == LinkAt) {
      const Type *Link = pointerTo(&Record);
      addField(Record, {.Ty = Choose.percent(25) ? arrayOf(Link, 2) : Link});
      if (Choose.percent(25))
        addField(Record, {.Ty = Link});
    }
    Field New{.Ty = Flat ? Choose.pick(Palette) : anyMemberType(Palette)};
    if (Leaves + New.Ty->Leaves > MaxLeaves || Scalars + New.Ty->Scalars > MaxScalars)
      New.Ty = Choose.pick(Palette);
    if (HasBitFields && Choose.percent(55)) {
      New.Ty = Choose.pick(Integers);
      New.Bits = Choose.between(1, Choose.percent(60) ? 7 : 8 * New.Ty->DenseSize);
    }
    New.Volatile = Choose.uses(Feature::Volatile, 6);
    New.OverAligned = !New.Bits && !Record.Packed && Choose.uses(Feature::WideTypes, 6);
    Leaves += New.Ty->Leaves;
    Scalars += New.Ty->Scalars;
    addField(Record, New);
  }
  complete(Record);
  if (IsNode)
    Nodes.push_back(&Record);
}

/// An integer, an array or a new struct of exactly \p Bytes, without padding.
const Type *TypeTable::anyDenseType(unsigned Bytes) {
  auto AnyWidthAt = [&](unsigned Offset) {
    unsigned Width = Choose.pick({1, 2, 4, 8, 8});
    while (Bytes % Width || Offset % Width)
      Width /= 2;
    return Width;
  };
  if (Choose.percent(60)) {
    unsigned Width = AnyWidthAt(0);
    return Width == Bytes ? integerOfSize(Width) : arrayOf(integerOfSize(Width), Bytes / Width);
  }
  Type *Record = addRecord(Type::Struct);
  for (unsigned Offset = 0; Offset < Bytes; Offset += Record->Fields.back().Ty->DenseSize)
    addField(*Record, {.Ty = integerOfSize(AnyWidthAt(Offset))});
  complete(*Record);
  return Record;
}

void TypeTable::addOverlay() {
  Type *Union = addRecord(Type::Overlay);
  unsigned Bytes = Choose.pick({2, 3, 4, 4, 6, 8, 8, 12, 16});
  for (int Left = Choose.between(2, 3); Left > 0; --Left)
    addField(*Union, {.Ty = anyDenseType(Bytes)});
  complete(*Union);
}

void TypeTable::addVariant() {
  Type *Variant = addRecord(Type::Variant);
  for (int Left = Choose.between(2, 3); Left > 0; --Left) {
    const Type *Ty = Choose.percent(50) ? anyRecord() : anyMemberType(Numbers);
    bool Fits = Ty->Leaves <= MaxLeaves / 2 && Ty->Scalars <= MaxScalars;
    addField(*Variant, {.Ty = Fits ? Ty : Choose.pick(Numbers)});
  }
  complete(*Variant);
}

/// Works out what follows from the fields. Scalars are taken to be aligned to their size; a target
/// that asks for less only has less padding.
void TypeTable::complete(Type &Record) {
  bool Dense = Record.Kind != Type::Variant;
  unsigned Size = 0;
  Record.TakesAnyBytes = Dense;
  Record.Leaves = Record.Scalars = 0;
  for (const Field &Member : Record.Fields) {
    unsigned Alignment = Record.Packed ? 1 : Member.Ty->Alignment;
    unsigned Offset = Record.Kind == Type::Struct ? Size : 0;
    Dense &= Member.Ty->DenseSize && !Member.Bits && !Member.OverAligned && Offset % Alignment == 0;
    Size = Offset + Member.Ty->DenseSize;
    Record.Alignment = std::max(Record.Alignment, Alignment);
    Record.TakesAnyBytes &= Member.Ty->TakesAnyBytes;
    Record.HasVolatile |= Member.Volatile || Member.Ty->HasVolatile;
    Record.Leaves += Member.Ty->Leaves;
    Record.Scalars += Member.Ty->Scalars;
  }
  Record.DenseSize = Dense && Size % Record.Alignment == 0 ? Size : 0;
  Records.push_back(&Record);
}

static const char *keywordOf(const Type &Record) {
  return Record.Kind == Type::Overlay ? "union" : "struct";
}

std::string TypeTable::forwardDeclarations() const {
  std::string Text;
  for (const Type *Vector : Vectors)
    Text += fill("typedef $0 $1 __attribute__((vector_size($2)));\n",
                 {Vector->Element->Name, Vector->Name, Vector->DenseSize});
  for (const Type *Record : Records)
    Text += fill("typedef $0 $1 $1;\n", {keywordOf(*Record), Record->Name});
  return Text;
}

std::string TypeTable::definitions() const {
  std::string Text;
  for (const Type *Record : Records) {
    std::string Members;
    for (const Field &Member : Record->Fields)
      Members += fill("$0$1$2; ",
                      {declaration(*Member.Ty, Member.Name, Member.Volatile ? "volatile " : ""),
                       Member.Bits ? fill(" : $0", {Member.Bits}) : "",
                       Member.OverAligned ? " __attribute__((aligned(16)))" : ""});
    if (Record->Kind == Type::Variant)
      Members = fill("u8 tag; union { $0}; ", {Members});
    Text += fill("$0 $1 { $2}$3;\n", {keywordOf(*Record), Record->Name, Members,
                                      Record->Packed ? " __attribute__((packed))" : ""});
  }
  return Text;
}

} // namespace rmstruct::structs
