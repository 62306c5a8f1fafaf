//===- Records.cpp - Random types, and the places inside their objects ----===//

#include "fuzz/structs/families/Draft.h"

#include <algorithm>

namespace rmstruct::families {

/// The `p` of `(*p)`, or nothing for any other text.
static std::string pointerIn(const std::string &Text) {
  const bool IsPlain = Text.starts_with("(*") && Text.find_first_of("() ", 1) == Text.size() - 1;
  return IsPlain ? Text.substr(2, Text.size() - 3) : "";
}

std::string Place::address() const {
  const std::string Pointer = pointerIn(Text);
  return Pointer.empty() ? "&" + Text : Pointer;
}

Place Place::renamed(std::string Name) const {
  Place Same = *this;
  Same.Text = std::move(Name);
  return Same;
}

Place Place::element(const std::string &Index) const {
  const bool IsByte = Ty->Element->isNumber() && Ty->Element->Size == 1;
  return {
      fill(Subscript, {Text, Index}), Ty->Element, Writable, Readable, Addressable, IsByte, Space};
}

Place Place::member(const Member &Field) const {
  const std::string Pointer = pointerIn(Text);
  Place Inner = renamed(!Pointer.empty() && Field.Path.starts_with("$0.")
                            ? Pointer + "->" + Field.Path.substr(3)
                            : fill(Field.Path, {Text}));
  Inner.Ty = Field.Ty;
  Inner.Addressable = Addressable && !Field.Bits && Ty->Kind != Type::Union;
  return Inner;
}

Scope Place::members() const {
  Scope All;
  for (const Member &Field : Ty->Fields)
    All.push_back(member(Field));
  return All;
}

std::string Place::pointer(const std::string &Name) const {
  return (Writable ? "" : "const ") + Space +
         declaration(*Ty, Ty->Name.empty() ? "(*" + Name + ")" : "*" + Name);
}

std::string declaration(const Type &Ty, const std::string &Declarator) {
  if (Ty.Name.empty())
    return declaration(*Ty.Element, fill("$0[$1]", {Declarator, Ty.Length}));
  return Ty.Name + " " + Declarator;
}

static const Type &unique(Draft &D, Type Ty) {
  for (const Type &Known : D.KnownTypes)
    if (Known.Name == Ty.Name && Known.Element == Ty.Element && Known.Length == Ty.Length)
      return Known;
  return D.KnownTypes.emplace_back(std::move(Ty));
}

const Type &number(Draft &D, Type Ty) {
  Ty.Alignment = std::max(Ty.Size, 1U);
  return unique(D, std::move(Ty));
}

const Type &integer(Draft &D, unsigned Bytes) {
  return number(D, {Type::Integer, fill("$0$1", {D.pick({"u", "i"}), 8 * Bytes}), Bytes});
}

const Type &anyNumber(Draft &D) {
  if (!D.Types.Favourites.empty() && D.percent(75))
    return *D.pick(D.Types.Favourites);
  if (D.Types.Dense || D.percent(82))
    return integer(D, D.pick({1, 1, 2, 4, 4, 8}));
  return number(D, D.pick<Type>({{Type::Real, "float", 4},
                                 {Type::Real, "double", 8},
                                 {Type::Boolean, D.isCxx() ? "bool" : "_Bool", 1, 1, 1}}));
}

static Type plainArray(const Type &Element, unsigned Length) {
  return {.Kind = Type::Array,
          .Size = Element.Size * Length,
          .Alignment = Element.Alignment,
          .Element = &Element,
          .Length = Length,
          .Leaves = Element.Leaves,
          .TakesBraces = Element.TakesBraces};
}

const Type &arrayOf(Draft &D, const Type &Element, unsigned Length) {
  return unique(D, plainArray(Element, Length));
}

const Type &anyArrayOf(Draft &D, const Type &Element, std::initializer_list<unsigned> Lengths) {
  return arrayOf(D, Element, D.pick(Lengths));
}

/// An array inside a class template, like std::array.
static const Type &rowOf(Draft &D, const Type &Element, unsigned Length) {
  if (std::ranges::none_of(D.KnownTypes,
                           [](const Type &Ty) { return Ty.Name.starts_with("Row<"); }))
    D.share("template <class T, int N> struct Row {\n"
            "  T item[N];\n"
            "  T &operator[](u32 i) { return item[i]; }\n"
            "  const T &operator[](u32 i) const { return $0; }\n"
            "};",
            {D.pick({"item[i]", "const_cast<Row &>(*this)[i]"})});
  Type Row = plainArray(Element, Length);
  Row.Name = fill("Row<$0, $1>", {Element, Length});
  Row.TakesBraces = false;
  return unique(D, Row);
}

/// Both members cover all of it, so either may be read at any time, which only C allows.
static const Type &anyUnion(Draft &D) {
  const Type &Word = integer(D, D.pick({4, 8}));
  const Type &Part = integer(D, D.pick({1, 2}));
  const Type &Parts = arrayOf(D, Part, Word.Size / Part.Size);
  const Type &Both =
      unique(D, {.Kind = Type::Union,
                 .Name = D.name("U"),
                 .Size = Word.Size,
                 .Alignment = Word.Size,
                 .Fields = {{.Ty = &Word, .Path = "$0.word"}, {.Ty = &Parts, .Path = "$0.parts"}},
                 .Leaves = 2});
  D.share("typedef union { $0 word; $1; } $2;", {Word, declaration(Parts, "parts"), Both});
  return Both;
}

static Member anyMember(Draft &D, unsigned Depth) {
  if (D.percent(D.Types.BitFields)) {
    const Type &Unit = integer(D, D.pick({1, 2, 4, 4, 8}));
    return {.Ty = &Unit, .Bits = 1 + D.below(D.percent(70) ? 7 : 8 * Unit.Size)};
  }
  const Type *Ty = &anyNumber(D);
  if (Depth > 0 && D.percent(22))
    Ty = &anyRecord(D, Depth - 1);
  else if (!D.isCxx() && D.percent(3))
    Ty = &anyUnion(D);
  if (D.percent(Depth > 0 ? 30 : 15)) {
    const unsigned Length = D.between(2, 5);
    Ty = D.percent(D.Types.ClassFeatures) ? &rowOf(D, *Ty, Length) : &arrayOf(D, *Ty, Length);
    if (D.percent(12))
      Ty = &arrayOf(D, *Ty, D.between(2, 3));
  }
  return {.Ty = Ty, .Alignment = D.percent(D.Types.OverAligned) ? 16U << D.below(4) : 0};
}

Members anyMembers(Draft &D, unsigned Depth) {
  Members Fields;
  const unsigned Wanted = D.between(2, D.Types.BitFields ? 6 : 4);
  for (unsigned Leaves = 0; Fields.size() < 2 || (Fields.size() < Wanted && Leaves < 6);)
    Leaves += Fields.emplace_back(anyMember(D, Depth)).Ty->Leaves;
  return Fields;
}

static Member named(Draft &D, Member Field) {
  if (Field.Name.empty()) {
    Field.Name = D.name("m");
    Field.Path = "$0." + Field.Name;
  }
  return Field;
}

Member insertAnywhere(Draft &D, Members &Fields, Member Field) {
  const unsigned Position = D.below(Fields.size() + 1);
  return *Fields.insert(Fields.begin() + Position, named(D, std::move(Field)));
}

std::string anyAnnotation(Draft &D) {
  if (!D.percent(D.Types.Annotations))
    return "";
  return fill(" __attribute__((annotate($0)))",
              {D.pick({R"("hls.bram")", R"("hls.partition", 4)", R"("a"), annotate("b")"})});
}

/// Adds \p Fields to \p Ty. In the dense style, members of bytes take the place of padding.
static void layOut(Draft &D, Type &Ty, const Members &Fields) {
  auto Add = [&](const Member &Field) {
    Ty.Fields.push_back(named(D, Field));
    Ty.Size += Field.Ty->Size;
    Ty.Leaves += Field.Ty->Leaves;
    Ty.TakesBraces &= Field.Ty->TakesBraces;
  };
  auto Align = [&](unsigned Alignment) {
    const unsigned Gap = -Ty.Size % Alignment;
    if (Gap && D.Types.Dense)
      Add({Gap == 1 ? &integer(D, 1) : &arrayOf(D, integer(D, 1), Gap)});
    Ty.Alignment = std::max(Ty.Alignment, Alignment);
  };
  for (const Member &Field : Fields) {
    Align(std::max(Field.Ty->Alignment, Field.Alignment));
    Add(Field);
  }
  Align(Ty.Alignment);
}

static std::string copyOf(const Member &Field) {
  std::string Loops, Path = Field.Name;
  char Index = 'i';
  for (const Type *Ty = Field.Ty; Ty->Name.empty(); Ty = Ty->Element, ++Index) {
    Loops += fill("FOR($0, $1) ", {std::string(1, Index), Ty->Length});
    Path += {'[', Index, ']'};
  }
  return fill("$0$1 = o.$1; ", {Loops, Path});
}

/// Returns the methods of \p Ty, which starts with \p Bases base classes.
static std::string addMethods(Draft &D, Type &Ty, unsigned Bases) {
  std::string Methods, Copies;
  for (unsigned I = 0; I < Ty.Fields.size(); ++I) {
    Member &Field = Ty.Fields[I];
    Copies += I < Bases ? fill("$0::operator=(o); ", {*Field.Ty}) : copyOf(Field);
    if (I < Bases || Field.Bits || !D.percent(D.Types.ClassFeatures / 2))
      continue;
    Methods +=
        fill("\n  auto &at_$0() { return $0; } auto &at_$0() const { return $0; }", {Field.Name});
    Field.Path = "$0.at_" + Field.Name + "()";
  }
  if (!D.percent(D.Types.ClassFeatures))
    return Methods;
  Methods += fill("\n  $0 &operator=(const $0 &o) { $1{ $2} return *this; }",
                  {Ty, D.pick({"", "if (this != &o) "}), Copies});
  // These make it travel by a hidden pointer.
  if (D.percent(40)) {
    Methods +=
        D.anyText({"\n  $0() = default; $0(const $0 &o) { *this = o; }", "\n  ~$0() {}"}, {Ty});
    Ty.TakesBraces = false;
  }
  return Methods;
}

const Type &record(Draft &D, Members Fields, const std::string &Tail) {
  Type Ty{.Kind = Type::Record, .Name = D.name("S"), .Leaves = 0};
  layOut(D, Ty, Fields);
  std::string Bases, Body;
  unsigned BaseCount = 0;
  for (Member &Field : Ty.Fields) {
    // A record that a family has named may be needed twice, which a base cannot be.
    if (Body.empty() && Field.Ty->Kind == Type::Record && Fields[BaseCount].Name.empty() &&
        D.percent(2 * D.Types.ClassFeatures)) {
      Bases += (BaseCount++ ? ", " : " : ") + Field.Ty->Name;
      Field.Path = "((" + Field.Ty->Name + " &)$0)";
      continue;
    }
    Body += " " + declaration(*Field.Ty, Field.Name);
    if (Field.Alignment)
      Body += fill(" __attribute__((aligned($0)))", {Field.Alignment});
    Body += (Field.Bits ? fill(" : $0", {Field.Bits}) : anyAnnotation(D)) + ";";
  }
  if (D.percent(D.Types.Tags)) {
    Body.insert(0, " struct Unit {} unit;");
    Ty.TakesBraces = false;
  }
  if (D.Types.ClassFeatures)
    Body += addMethods(D, Ty, BaseCount);
  append(Body, " ", fill(Tail, {Ty}));
  D.share(D.isCxx() ? "struct $0$1 {$2 };" : "typedef struct $0 {$2 } $0;", {Ty, Bases, Body});
  return unique(D, Ty);
}

const Type &anyRecord(Draft &D, unsigned Depth) { return record(D, anyMembers(D, Depth)); }

std::string anyIndex(Draft &D, unsigned Length) {
  if (!D.Counters.empty() && D.percent(75)) {
    const Counter Turn = D.pick(D.Counters);
    if (Turn.Bound > Length)
      return fill("$0 % $1", {Turn.Name, Length});
    return D.percent(80) ? Turn.Name : fill("$0 - $1", {Length - 1, Turn.Name});
  }
  return D.anyText({"$0", "k % $1", "(k + $0) % $1"}, {D.below(Length), Length});
}

static void collectParts(Draft &D, const Place &At, Scope &Parts) {
  Parts.push_back(At);
  if (At.Ty->Kind == Type::Array)
    collectParts(D, At.element(anyIndex(D, At.Ty->Length)), Parts);
  for (const Place &Inner : At.members())
    collectParts(D, Inner, Parts);
}

std::optional<Place> anyPart(Draft &D, const Scope &Roots,
                             const std::function<bool(const Place &)> &Wanted) {
  Scope Parts;
  for (const Place &Root : Roots)
    collectParts(D, Root, Parts);
  std::erase_if(Parts, std::not_fn(Wanted));
  if (Parts.empty())
    return std::nullopt;
  return D.pick(Parts);
}

} // namespace rmstruct::families
