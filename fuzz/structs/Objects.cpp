//===- Objects.cpp - Where objects live, how they get values, and how those show ===//

#include "fuzz/structs/Objects.h"
#include "fuzz/structs/Pragmas.h"

namespace rmstruct::structs {

void guardedLine(Program &P, const std::string &Guard, std::string_view Pattern, Fillers Values) {
  P.line(Guard.empty() ? "$1" : "if ($0) $1", {Guard, fill(Pattern, Values)});
}

void underGuard(Program &P, const std::string &Guard, const Writer &Write) {
  Guard.empty() ? Write() : P.block(fill("if ($0)", {Guard}), Write);
}

void forEachElement(Program &P, const Variable &Var,
                    const std::function<void(const Place &)> &Visit) {
  constexpr unsigned TypicalLength = 8;
  if (Var.Length.empty())
    return Visit(Var);
  if (Var.Count)
    return P.loop(Var.Count, [&](const std::string &Index) { Visit(elementOfSpan(Var, Index)); });
  const std::string Index = P.name("j");
  auto Body = [&] {
    P.Open.Counters.push_back({Index});
    Visit(elementOfSpan(Var, Index));
  };
  P.block(fill("FOR($0, $1)", {Index, Var.Length}), Body, TypicalLength);
}

static void visitLeaves(Program &P, const Place &A, const Place &B, bool EntersVariants,
                        const std::function<void(const Place &, const Place &)> &Visit) {
  const Type &Ty = *A.Ty;
  if (Ty.Kind == Type::Overlay) {
    const Field &Member = anyWholeMember(P, Ty);
    visitLeaves(P, memberOf(A, Member), memberOf(B, Member), EntersVariants, Visit);
  } else if (Ty.Kind == Type::Struct || (Ty.Kind == Type::Variant && EntersVariants)) {
    for (const Field &Member : Ty.Fields)
      visitLeaves(P, memberOf(A, Member), memberOf(B, Member), EntersVariants, Visit);
  } else if (Ty.Kind == Type::Array || (Ty.Kind == Type::Vector && EntersVariants)) {
    P.loop(Ty.Length, [&](const std::string &Index) {
      visitLeaves(P, elementOf(A, Index), elementOf(B, Index), EntersVariants, Visit);
    });
  } else {
    Visit(A, B);
  }
}

void forEachLeaf(Program &P, const Place &A, const Place &B,
                 const std::function<void(const Place &, const Place &)> &Visit) {
  visitLeaves(P, A, B, /*EntersVariants=*/true, Visit);
}

void setAll(Program &P, const Variable &Var) {
  const size_t Outer = P.Open.Counters.size();
  auto Set = [&](const Place &Leaf, const Place &) {
    std::string Sum = fill("k + $0", {P.between(1, 99)});
    for (size_t I = Outer; I < P.Open.Counters.size(); ++I)
      Sum += fill(" + $0 * $1", {P.Open.Counters[I].Name, P.between(2, 19)});
    const bool IsMixed =
        Leaf.Ty->isNumber() && !(Leaf.Ty->Kind == Type::Real && P.uses(Feature::InexactFloats, 30));
    P.line("$0 = $1;", {Leaf, IsMixed ? asNumber(*Leaf.Ty, "MIX(" + Sum + ")")
                                      : anyValue(P, *Leaf.Ty, Reads::Counters)});
  };
  // To set a part of a variant or of a vector would read the rest.
  forEachElement(P, Var,
                 [&](const Place &At) { visitLeaves(P, At, At, /*EntersVariants=*/false, Set); });
}

/// An address is noted by whether it is null and by a number behind it, never by its value.
void noteAll(Program &P, const Variable &Var) {
  auto Note = [&](const Place &Leaf, const Place &) {
    guardedLine(P, Leaf.Guard, "note($0);",
                {Leaf.Ty->isNumber() ? asInteger(P, Leaf) : Leaf.Text + " != 0"});
    if (Leaf.Ty->Kind == Type::Pointer)
      if (const auto Behind =
              findWithin(P, Leaf, {.Accepts = &Type::isNumber, .Path = Reads::Memory}))
        guardedLine(P, Behind->Guard, "note($0);", {asInteger(P, *Behind)});
  };
  forEachElement(P, Var, [&](const Place &At) { forEachLeaf(P, At, At, Note); });
}

/// A number that outlasts the innermost block, and the function if there is one that does.
static std::optional<Place> findOutlet(Program &P) {
  const auto Lasting =
      findPlace(P, {.Accepts = &Type::isNumber, .Writable = true, .MaxLifetime = Caller});
  return Lasting ? Lasting
                 : findPlace(P, {.Accepts = &Type::isNumber,
                                 .Writable = true,
                                 .MaxLifetime = P.lifetime() - 1});
}

void reveal(Program &P, const std::string &Integer) {
  const std::optional<Place> To = P.IsQuiet ? findOutlet(P) : std::nullopt;
  if (!To)
    return P.line("note($0);", {Integer});
  P.line("{ u64 t = $0; $1 = $2; }",
         {Integer, *To, asNumber(*To->Ty, To->Readable ? "t + " + asInteger(P, *To) : "t")});
}

void observe(Program &P, const Variable &Var) {
  if (!P.IsQuiet && !P.Open.IsPure)
    return noteAll(P, Var);
  const std::optional<Place> To = findOutlet(P);
  std::string Sum = To && To->Readable ? asInteger(P, *To) : "k";
  for (int Left = 3; Left > 0; --Left)
    if (const auto Number = findWithin(P, placeOf(P, Var), {.Accepts = &Type::isNumber}))
      Sum = fill("$0 $1 $2", {Sum, P.pick({"+", "-", "^"}), asInteger(P, *Number)});
  if (To)
    P.line("$0 = $1;", {*To, asNumber(*To->Ty, Sum)});
}

void observeLocals(Program &P) {
  for (size_t I = P.Open.Blocks.back().Variables; I < P.Open.Variables.size(); ++I)
    if (const Variable Var = P.Open.Variables[I]; Var.IsOwned && P.percent(80))
      observe(P, Var);
}

static Variable nameObject(Program &P, const char *Prefix, const Type &Ty, bool IsStatic) {
  Variable Var = named(P, P.name(Prefix), Ty);
  Var.Root = Var.Text;
  Var.IsOwned = true;
  Var.IsStatic = IsStatic;
  if (IsStatic)
    Var.Lifetime = WholeRun;
  return Var;
}

Variable declareLocal(Program &P, const Type &Ty, const std::string &Value) {
  Variable Var = nameObject(P, "v", Ty, /*IsStatic=*/false);
  P.line("$0$1$2;",
         {declaration(Ty, Var.Text), anyAnnotation(P), Value.empty() ? "" : " = " + Value});
  addVariablePragma(P, Var.Text, Ty);
  if (Value.empty())
    setAll(P, Var);
  return P.add(Var);
}

Variable declareLocal(Program &P, const Type &Ty) {
  // A list leaves the rest of a long array zero, and zeroes hide faults.
  const bool HasList = P.percent(Ty.Scalars > 8 ? 10 : Ty.IsTrivial ? 65 : 25);
  return declareLocal(P, Ty, HasList ? anyInitialiser(P, Ty, Reads::Anything) : "");
}

Variable declareStaticLocal(Program &P, const Type &Ty) {
  const Variable Var = nameObject(P, "v", Ty, /*IsStatic=*/true);
  P.line("static $0$1;", {declaration(Ty, Var.Text),
                          P.percent(75) ? " = " + anyInitialiser(P, Ty, Reads::Nothing) : ""});
  addVariablePragma(P, Var.Text, Ty);
  return P.add(Var);
}

Variable declareGlobal(Program &P, const Type &Ty, const std::string &Prefix) {
  Variable Var = nameObject(P, "g", Ty, /*IsStatic=*/true);
  Var.Volatile = Prefix.ends_with("volatile ");
  Var.Writable = !Prefix.ends_with("const ");
  Var.Addressable = !Var.Volatile && !Prefix.ends_with(") ");
  const size_t Split = Prefix.starts_with("static ") ? Prefix.find(' ') + 1 : 0;
  // It is in scope in its own initialiser, so a pool can point into itself.
  P.Globals.push_back(Var);
  const bool HasList = !Var.Writable || P.percent(P.Open.Blocks.empty() ? 88 : 55);
  Frame Inside = std::exchange(P.Open, {});
  P.global("$0$1$2$3;",
           {Prefix.substr(0, Split), declaration(Ty, Var.Text, Prefix.substr(Split)),
            P.uses(Feature::Annotations, 12) ? R"( __attribute__((annotate("rm_struct.pack"))))"
                                             : anyAnnotation(P),
            HasList ? " = " + anyInitialiser(P, Ty, Reads::Nothing) : ""});
  P.Open = std::move(Inside);
  if (!HasList && !P.Open.Blocks.empty())
    setAll(P, Var);
  return Var;
}

Place declareMembers(Program &P, const Type &Ty) {
  const bool IsStatic = P.percent(40);
  const Variable Whole = nameObject(P, "o", Ty, IsStatic);
  P.line("$0$1 $2;", {IsStatic ? "static " : "", Ty, Whole});
  if (!IsStatic || P.percent(40))
    setAll(P, Whole);
  for (Variable &Member : membersOf(Whole)) {
    Member.IsOwned = true;
    P.add(Member);
  }
  return Whole;
}

void declareReference(Program &P, const Type &Ty, bool Writable, const std::string &Address) {
  Variable Var = pointee(P, P.name("r"), Ty, Writable);
  Var.IsMovable = true;
  P.line("$0 = $1;", {Var.pointer(Var.Pointer), Address});
  P.add(Var);
}

std::string allocate(Program &P, const Variable &Block) {
  const Type &Ty = *Block.Ty;
  if (P.isCxx() && (!Ty.IsTrivial || P.percent(70))) {
    const bool IsOne = Block.Count == 1 && !Ty.isPlainArray();
    P.line("$0 = $1 $2;", {Block.pointer(Block.Text), P.New,
                           declaration(Ty, IsOne ? "" : "[" + Block.Length + "]")});
    if (P.New != "new")
      P.line("if (!$0) abort();", {Block});
    setAll(P, Block);
    return fill(IsOne ? "delete $0;" : "delete[] $0;", {Block});
  }
  std::string Call = Ty.Alignment > 16
                         ? "aligned_alloc($2, $0 * sizeof($1))"
                         : P.pick({"malloc($0 * sizeof($1))", "malloc(sizeof($1) * $0)",
                                   "calloc($0, sizeof($1))", "realloc(0, $0 * sizeof($1))"});
  const bool IsCleared = Call.starts_with("calloc");
  if (P.percent(20)) {
    const std::string Maker = P.name("make");
    P.global("static NOINLINE void *$0(u32 n) { return $1; }",
             {Maker, fill(Call, {"n", Ty, Ty.Alignment})});
    Call = Maker + "($0)";
  }
  P.line("$0 = ($1)$2;", {Block.pointer(Block.Text), Block.pointer(),
                          fill(Call, {Block.Length, Ty, Ty.Alignment})});
  if (!P.IsQuiet || P.percent(40))
    P.line("if (!$0) abort();", {Block});
  if (!IsCleared || P.percent(50))
    setAll(P, Block);
  return fill("free($0);", {Block});
}

static Place anyHome(Program &P, const Type &Ty) {
  if (P.Open.IsPure || P.percent(55))
    return declareLocal(P, Ty);
  // The outermost block of any other function ends in a return.
  const bool MayRelease = P.Open.IsEntry || P.Open.Blocks.size() > 1;
  if (!MayRelease || !P.uses(Feature::Heap, 60))
    return declareGlobal(P, Ty, P.pick({"static ", "static ", "static ", ""}));
  const Variable Block = span(P, P.name("h"), Ty, 1);
  P.releaseAtEnd(allocate(P, Block));
  Variable Var = pointee(P, Block.Text, Ty);
  Var.IsOwned = true;
  return P.add(Var);
}

Place newObject(Program &P, const Type &Ty) {
  if (P.percent(70))
    return anyHome(P, Ty);
  if (P.percent(60) && Ty.Scalars <= 32)
    return placeOf(P, spanOf(anyHome(P, arrayOf(P, Ty, P.between(2, 3)))));
  Members Fields = {{&anyNumberType(P)}};
  const Field Inner = insertAnywhere(P, Fields, {&Ty});
  return memberOf(anyHome(P, record(P, Fields)), Inner);
}

Place needPlace(Program &P, const Type &Ty, Wanted Want) {
  Want.Accepts = is(Ty);
  const std::optional<Place> Found = findPlace(P, Want);
  return Found ? *Found : newObject(P, Ty);
}

Place needRecord(Program &P, const TypeFilter &Accepts) {
  auto Fits = [&](const Type &Ty) { return Ty.isRecord() && Accepts(Ty); };
  const std::optional<Place> Found = findPlace(P, target(Fits));
  return Found ? *Found : newObject(P, anyRecord(P, Accepts));
}

Place needMember(Program &P, const Type &Ty) {
  if (const auto Record = findPlace(P, target(&Type::isRecord)))
    if (const auto Found = findWithin(P, *Record, target(is(Ty))))
      return *Found;
  Members Fields = anyMembers(P);
  const Field Member = insertAnywhere(P, Fields, {&Ty});
  return memberOf(newObject(P, record(P, Fields)), Member);
}

const Type &anyRecordAtHand(Program &P, const TypeFilter &Accepts) {
  const auto Found =
      findPlace(P, {.Accepts = [&](const Type &Ty) { return Ty.isRecord() && Accepts(Ty); }});
  return Found && P.percent(85) ? *Found->Ty : anyRecord(P, Accepts);
}

Variable needSpan(Program &P, const Type &Element, bool Writable) {
  const std::optional<Variable> Found = findSpan(P, {.Accepts = is(Element), .Writable = Writable});
  return Found ? *Found : spanOf(newObject(P, arrayOf(P, Element, P.between(2, 6))));
}

std::string hidden(Program &P, Filler Value) {
  std::string Name = P.name("n");
  switch (P.below(6)) {
  case 0:
    return "(size_t)(" + Value.Text + ")";
  case 1:
    P.line("volatile size_t $0_held = $1; size_t $0 = $0_held;", {Name, Value});
    break;
  case 2:
    P.global("static struct { u8 kind; size_t value; } $0_held;", {Name});
    P.line("$0_held.value = $1; size_t $0 = $0_held.value;", {Name, Value});
    break;
  case 3:
    P.line("size_t $0_held[2] = {(size_t)($1), (size_t)($1)}, $0 = $0_held[k & 1];", {Name, Value});
    break;
  case 4:
    P.line("size_t $0 = (size_t)($1) + (k >> 20);", {Name, Value});
    break;
  default:
    P.global("static NOINLINE size_t $0_of(size_t n, u32 k) { return n ^ k >> 20; }", {Name});
    P.line("size_t $0 = $0_of($1, k);", {Name, Value});
  }
  return Name;
}

std::string relayed(Program &P, const std::string &Pointer) {
  std::string Name = P.name("via"), Untyped = "(void *)(" + Pointer + ")";
  switch (P.below(8)) {
  case 0:
    P.global("static NOINLINE void *$0(void *p) { return p; }", {Name});
    return fill("$0($1)", {Name, Untyped});
  case 1:
    P.global("$0void *$1;", {P.pick({"", "static "}), Name});
    P.line("$0 = $1;", {Name, Untyped});
    return Name;
  case 2:
    P.line("struct { u32 tag; void *to; } $0 = {k, $1};", {Name, Untyped});
    return Name + ".to";
  default:
    return Untyped;
  }
}

void inFunction(Program &P, const std::vector<Binding> &Bindings, const Writer &Body) {
  std::string Parameters, Arguments;
  for (const Binding &Each : Bindings) {
    Parameters += ", " + Each.Declaration;
    Arguments += ", " + Each.Value;
  }
  const std::string Name = P.name("use");
  const auto Raise = P.Open.May.Raise;
  P.helper(fill("void $0(u32 k$1)", {Name, Parameters}), [&] {
    P.Open.May.Raise = Raise;
    // What is declared here may end in a release.
    P.block("", Body);
  });
  P.line("$0(k$1);", {Name, Arguments});
}

void within(Program &P, const std::vector<Binding> &Bindings, const Writer &Body) {
  if (P.percent(65))
    return inFunction(P, Bindings, Body);
  P.block("", [&] {
    for (const Binding &Each : Bindings)
      P.line("$0 = $1;", {Each.Declaration, Each.Value});
    Body();
  });
}

} // namespace rmstruct::structs
