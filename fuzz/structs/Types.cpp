//===- Types.cpp - Scalars, arrays and pointers ---------------------------===//

#include "fuzz/structs/Program.h"

#include <algorithm>

namespace rmstruct::structs {

std::string declaration(const Type &Ty, const std::string &Declarator,
                        const std::string &Qualifier) {
  if (Ty.Kind == Type::Pointer)
    return declaration(*Ty.Element, "*" + Qualifier + Declarator);
  if (Ty.isPlainArray()) {
    const bool Binds = Declarator.starts_with('*') || Declarator.starts_with('&');
    return declaration(*Ty.Element, fill(Binds ? "($0)[$1]" : "$0[$1]", {Declarator, Ty.Length}),
                       Qualifier);
  }
  std::string Text = Qualifier + Ty.Name;
  append(Text, " ", Declarator);
  return Text;
}

std::string Type::spelling() const { return declaration(*this, ""); }

static const Type &intern(Program &P, Type Ty) {
  for (const Type &Known : P.Types.All)
    if (Known.Kind == Ty.Kind && Known.Name == Ty.Name && Known.Element == Ty.Element &&
        Known.Length == Ty.Length)
      return Known;
  return P.Types.All.emplace_back(std::move(Ty));
}

static Type sequenceOf(Type::Kinds Kind, const Type &Element, unsigned Length) {
  return {.Kind = Kind,
          .Element = &Element,
          .Length = Length,
          .DenseSize = Element.DenseSize * Length,
          .Alignment = Element.Alignment * (Kind == Type::Vector ? Length : 1),
          .TakesAnyBytes = Element.TakesAnyBytes,
          .HasPlainBytes = Element.HasPlainBytes,
          .IsTrivial = Element.IsTrivial,
          .HasVolatile = Element.HasVolatile,
          .HasAddresses = Element.HasAddresses,
          .Leaves = Element.Leaves,
          .Scalars = Element.Scalars * Length};
}

const Type &arrayOf(Program &P, const Type &Element, unsigned Length) {
  return intern(P, sequenceOf(Type::Array, Element, Length));
}

const Type &rowOf(Program &P, const Type &Element, unsigned Length) {
  if (P.isFirst("Row"))
    P.share("template <class T, int N> struct Row {\n"
            "  T item[N];\n"
            "  T &operator[](u32 i) { return item[i]; }\n"
            "  const T &operator[](u32 i) const { return $0; }\n"
            "};",
            {P.pick({"item[i]", "const_cast<Row &>(*this)[i]"})});
  Type Row = sequenceOf(Type::Array, Element, Length);
  Row.Name = fill("Row<$0, $1>", {Element, Length});
  Row.HasPlainBytes = Row.IsTrivial = false;
  return intern(P, Row);
}

const Type &anyArrayOf(Program &P, const Type &Element) {
  // This keeps run times short.
  constexpr unsigned MaxScalars = 96;
  const unsigned Length =
      P.uses(Feature::LongArrays, 40) ? P.between(9, 40) : P.pick({1, 2, 2, 3, 3, 4, 4, 5, 7});
  return arrayOf(P, Element, std::min(Length, std::max(2U, MaxScalars / Element.Scalars)));
}

const Type &pointerTo(Program &P, const Type &Pointee) {
  return intern(P, {.Kind = Type::Pointer, .Element = &Pointee, .HasAddresses = true});
}

const Type &scalar(const Program &P, std::string_view Name) {
  return *std::ranges::find(P.Types.All, Name, &Type::Name);
}

const Type &integer(Program &P, unsigned Bytes) {
  return scalar(P, fill("$0$1", {P.pick({"u", "i"}), 8 * Bytes}));
}

const Type &anyNumberType(Program &P) {
  if (P.uses(Feature::NarrowIntegers, 50))
    return *P.pick(P.Types.Narrow);
  return *P.pick(P.uses(Feature::InexactFloats, 40) ? P.Types.Reals : P.Types.Numbers);
}

/// Defines `NAME<W>` as HLS libraries do: the value is in a base class, cut to W bits.
static void defineNarrowTemplate(Program &P, const std::string &Name, bool IsSigned) {
  const char *Sign = IsSigned ? "i" : "u";
  P.share("template <int W> struct $0_bits { $1 VAL; };",
          {Name, P.percent(40) ? fill("$0 _BitInt(W)", {IsSigned ? "signed" : "unsigned"})
                               : fill("typename Word<(W > 16), $016, $064>::Type", {Sign})});
  P.share("template <int W> struct $0 : $0_bits<W> {\n"
          "  $0() $1\n"
          "  $0(u64 v) { this->VAL = ($264)(v << (64 - W)) >> (64 - W); }\n"
          "  operator u64() const { return this->VAL; }\n"
          "};",
          {Name, P.pick({"= default;", "{ this->VAL = 0; }"}), Sign});
}

static void drawNarrowTypes(Program &P) {
  const bool IsWrapped = P.isCxx() && P.percent(90), HasOwnName = IsWrapped && P.percent(45);
  const std::string Signed = HasOwnName ? "Int" : "ap_int";
  const std::string Unsigned = HasOwnName ? "UInt" : "ap_uint";
  auto Add = [&](const std::string &Name) {
    P.Types.Narrow.push_back(&intern(P, {.Kind = IsWrapped ? Type::Wrapped : Type::Integer,
                                         .Name = Name,
                                         .IsTrivial = !IsWrapped}));
  };
  if (IsWrapped) {
    P.share("template <bool Long, class A, class B> struct Word { typedef A Type; };");
    P.share("template <class A, class B> struct Word<true, A, B> { typedef B Type; };");
    defineNarrowTemplate(P, Signed, /*IsSigned=*/true);
    defineNarrowTemplate(P, Unsigned, /*IsSigned=*/false);
  }
  for (int Left = 4; Left > 0; --Left) {
    const bool IsSigned = P.percent(50);
    const unsigned Bits = P.between(IsSigned ? 2 : 1, P.pick({8, 20, IsWrapped ? 64 : 100}));
    Add(IsWrapped ? fill("$0<$1>", {IsSigned ? Signed : Unsigned, Bits})
                  : fill("$0 _BitInt($1)", {IsSigned ? "signed" : "unsigned", Bits}));
  }
  if (!HasOwnName || P.percent(40))
    return;
  P.share("template <int W> struct Wide { u64 word[W / 64]; Wide() = default;\n"
          "  Wide(u64 v) { FOR(i, W / 64) word[i] = v + i; }\n"
          "  operator u64() const { return word[0] * 3 + word[W / 64 - 1]; } };");
  for (int Left = 3; Left > 0; --Left)
    Add(P.pick({"Wide<128>", "Wide<192>"}));
}

static void drawWideTypes(Program &P) {
  TypeTable &Types = P.Types;
  Types.Numbers.push_back(&intern(P, {.Kind = Type::Real, .Name = "long double"}));
  Types.Numbers.push_back(&intern(P, {.Name = "widest", .TakesAnyBytes = true}));
  for (const Type *Element : {&integer(P, 2), &integer(P, 4), Types.Reals.front()}) {
    Type Vector = sequenceOf(Type::Vector, *Element, P.pick({2, 4}));
    Vector.Name = fill("$0x$1", {*Element, Vector.Length});
    P.Typedefs += fill("typedef $0 $1 __attribute__((vector_size($2 * sizeof($0))));\n",
                       {*Element, Vector.Name, Vector.Length});
    Types.Vectors.push_back(&intern(P, Vector));
  }
}

void drawScalarTypes(Program &P) {
  TypeTable &Types = P.Types;
  auto Word = [&](const std::string &Name, unsigned Bytes) {
    return &intern(P,
                   {.Name = Name, .DenseSize = Bytes, .Alignment = Bytes, .TakesAnyBytes = true});
  };
  for (const unsigned Bytes : {1, 2, 4, 8})
    for (const char *Sign : {"u", "i"})
      Types.Integers.push_back(Word(fill("$0$1", {Sign, 8 * Bytes}), Bytes));
  // Only the C library asks for these two.
  Word("char", 1);
  intern(P, {.Name = "long", .TakesAnyBytes = true});
  // The sign and the payload of a NaN are the compiler's choice.
  const bool IsExact = !P.has(Feature::InexactFloats);
  for (const unsigned Bytes : {4, 8})
    Types.Reals.push_back(&intern(P, {.Kind = Type::Real,
                                      .Name = Bytes == 4 ? "float" : "double",
                                      .DenseSize = IsExact ? Bytes : 0,
                                      .Alignment = Bytes}));
  Types.Numbers = Types.Integers;
  Types.Numbers.push_back(
      &intern(P, {.Kind = Type::Boolean, .Name = P.isCxx() ? "bool" : "_Bool", .DenseSize = 1}));
  if (P.has(Feature::Floats) || !IsExact || (!P.isLarge() && P.percent(50)))
    Types.Numbers.insert(Types.Numbers.end(), Types.Reals.begin(), Types.Reals.end());
  if (P.has(Feature::WideTypes))
    drawWideTypes(P);
  if (P.has(Feature::NarrowIntegers))
    drawNarrowTypes(P);
  for (int Left = P.has(Feature::FunctionTables) ? P.between(1, 1 + P.isLarge()) : 0; Left > 0;
       --Left)
    Types.Callbacks.push_back(
        &intern(P, {.Kind = Type::Callback, .Name = P.name("F"), .HasAddresses = true}));
}

} // namespace rmstruct::structs
