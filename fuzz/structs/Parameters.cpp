//===- Parameters.cpp - The kinds of parameter that any function may have -===//

#include "fuzz/structs/Functions.h"
#include "fuzz/structs/Pragmas.h"

namespace rmstruct::structs {

Place objectToPass(Program &P, const Function &F, Call &Made, const Type &Ty, bool Writable) {
  return Made.Objects.emplace_back(
      F.Calls == Calling::Anyhow ? needPlace(P, Ty, {.Writable = Writable, .Addressable = true})
                                 : newObject(P, Ty));
}

void stateExtent(Program &P, const Function &F, const std::string &Port, unsigned Extent) {
  if (F.IsKernel)
    P.Parameters += fill(";port=$0=$1", {Port, Extent});
}

static std::string nameFor(Program &P, Rights May) {
  return P.name(!May.Writable ? "in" : May.Readable ? "state" : "out");
}

/// What a parameter points to.
static Variable ofCaller(Variable Var, Rights May) {
  static_cast<Rights &>(Var) = May;
  Var.Lifetime = Caller;
  return Var;
}

/// A small function has too few statements to leave the use of \p Var to chance.
static Writer useOf(Program &P, const Variable &Var) {
  auto Use = [&P](const Place &At) {
    if (!At.Writable)
      observe(P, At);
    else if (!At.Readable && !At.Ty->isPlainArray() && P.percent(50))
      P.line("$0 = $1;", {At, anyValue(P, *At.Ty)});
    else if (P.NestingLeft > 0)
      workOn(P, {At});
    else
      change(P, At);
  };
  return [&P, Var, Use] {
    if (P.percent(P.isLarge() ? 80 : 7))
      return;
    if (Var.Length.empty() || P.percent(20))
      return Use(placeOf(P, Var));
    if (Var.Subscript == Variable().Subscript && P.NestingLeft > 0 && P.uses(Feature::Walks, 70))
      return walk(P, Var);
    forEachElement(P, Var, [&](const Place &At) {
      addLoopPragma(P);
      Use(At);
    });
  };
}

static Parameter seenAs(Program &P, const std::string &Declaration, const Variable &Var) {
  return {Declaration, [&P, Var] { P.add(Var); }, useOf(P, Var)};
}

static void addPragmaOnEntry(Program &P, const Function &F, Parameter &Port,
                             const std::string &Name, const Type &Element, unsigned Extent) {
  Port.Enter = [=, &P, &F, &Element, Enter = Port.Enter] {
    Enter();
    if (F.IsKernel)
      addInterfacePragma(P, Name, Extent > 0);
    // In a helper, it goes to the caller's variable.
    addVariablePragma(P, Name, Extent ? Type{.Kind = Type::Array, .Element = &Element} : Element);
  };
}

static Parameter valueParameter(Program &P, const Function &F, const Type &Ty) {
  Variable Var = named(P, P.name("in"), Ty, P.percent(60));
  Var.Root = Var.Text;
  Var.Lifetime = Caller + 1;
  Var.IsOwned = true;
  Parameter New = {declaration(Ty, Var.Text), [&P, Var] { P.add(Var); }};
  if (Var.Writable)
    New.Work = useOf(P, Var);
  New.Argument = [&P, &F, &Ty](Call &) {
    return F.IsKernel ? newObject(P, Ty).Text : anyValue(P, Ty);
  };
  addPragmaOnEntry(P, F, New, Var.Text, Ty, 0);
  return New;
}

Parameter objectParameter(Program &P, const Function &F, const Type &Ty, Rights May) {
  const std::string Name = nameFor(P, May);
  const bool IsReference = P.isCxx() && P.percent(70);
  Variable Var = ofCaller(IsReference ? named(P, Name, Ty) : pointee(P, Name, Ty), May);
  Var.IsMovable = !IsReference && May.Readable;
  Parameter New = seenAs(P,
                         IsReference ? declaration(Ty, "&" + Name, May.Writable ? "" : "const ")
                                     : Var.pointer(Name),
                         Var);
  New.Argument = [=, &P, &F, &Ty](Call &Made) {
    const Place Object = objectToPass(P, F, Made, Ty, May.Writable);
    return IsReference ? Object.Text : Object.address();
  };
  addPragmaOnEntry(P, F, New, Name, Ty, 0);
  return New;
}

/// A pointer to \p Length elements. Windows of one array may overlap in part.
static std::string arrayToPass(Program &P, const Function &F, Call &Made, const Type &Element,
                               unsigned Length, bool Writable) {
  if (F.Calls != Calling::Anyhow)
    return objectToPass(P, F, Made, arrayOf(P, Element, Length)).Text;
  std::optional<Variable> Whole = findSpan(P, {.Accepts = is(Element), .Writable = Writable});
  if (!Whole || Whole->Count < Length)
    Whole = spanOf(objectToPass(P, F, Made, arrayOf(P, Element, Length + P.pick({0, 2}))));
  return fill("$0 + $1", {*Whole, P.below(Whole->Count - Length + 1)});
}

/// C does not hold a caller to the size in a parameter's brackets.
static unsigned statedExtent(Program &P, const Function &F, unsigned Length) {
  if (F.Calls == Calling::Shorter)
    return Length + P.between(1, 3);
  return F.Calls == Calling::Longer && Length > 1 ? P.between(1, Length - 1) : Length;
}

static Parameter arrayParameter(Program &P, const Function &F, const Type &Cell, Rights May) {
  const std::string Name = nameFor(P, May);
  const Type &Element =
      Cell.Scalars <= 8 && P.percent(20) ? arrayOf(P, Cell, P.between(2, 3)) : Cell;
  const unsigned Length = P.between(2, F.IsKernel && Element.Scalars <= 24 ? 8 : 3);
  const unsigned Stated = statedExtent(P, F, Length);
  Variable Var = ofCaller(span(P, Name, Element, Length), May);
  const bool IsShifted = F.Calls == Calling::Shifted;
  if (IsShifted) {
    Var.Text = fill("($0 - 1)", {Name});
    Var.Subscript = Name + "[(int)($1) - 1]";
  } else if (Element.isRecord() && P.percent(20)) { // One function serves every direction.
    if (P.isFirst("at_" + Element.Name))
      P.share("static $0 *at_$0(const $0 *all, u32 i) { return ($0 *)all + i; }", {Element});
    Var.Subscript = "(*at_" + Element.Name + "($0, $1))";
  }

  const bool IsSized = P.percent(60);
  const bool MayRestrict =
      F.Calls == Calling::Exact && !P.has(Feature::StoredPointers) && !P.has(Feature::Lists);
  Parameter New =
      seenAs(P,
             IsSized ? declaration(arrayOf(P, Element, Stated), Name, May.Writable ? "" : "const ")
                     : Var.pointer((MayRestrict && P.percent(50) ? "__restrict " : "") + Name),
             Var);
  New.Argument = [=, &P, &F, &Element](Call &Made) {
    return arrayToPass(P, F, Made, Element, Length, May.Writable) + (IsShifted ? " + 1" : "");
  };
  const bool HasDepth = F.IsKernel && P.uses(Feature::Pragmas, IsSized ? 15 : 70);
  if (HasDepth)
    New.Enter = [=, &P] {
      P.add(Var);
      addDepthPragma(P, Name, Stated);
    };
  if (F.IsKernel && (HasDepth || (IsSized && P.percent(35))))
    P.IsDesign = true;
  else
    stateExtent(P, F, Name, Stated);
  addPragmaOnEntry(P, F, New, Name, Element, Stated);
  return New;
}

/// A pointer that a struct holds, as a handle of a memory does.
static Parameter handleParameter(Program &P, const Function &F, const Type &Ty, Rights May) {
  const std::string Name = nameFor(P, May);
  const bool HasTwo = P.percent(35);
  const Variable Var = ofCaller(pointee(P, Name + (HasTwo ? ".to[k & 1]" : ".to"), Ty), May);
  P.share("typedef struct { u16 tag; $0; } To_$1;", {Var.pointer(HasTwo ? "to[2]" : "to"), Name});
  Parameter New = seenAs(P, fill("To_$0 $0", {Name}), Var);
  New.Argument = [=, &P, &F, &Ty](Call &Made) {
    std::string List = objectToPass(P, F, Made, Ty, May.Writable).address();
    if (HasTwo)
      List = fill("{$0, $1}", {List, objectToPass(P, F, Made, Ty, May.Writable).address()});
    return fill(P.isCxx() ? "To_$0{1, $1}" : "(To_$0){1, $1}", {Name, List});
  };
  return New;
}

/// With a count, or with a pointer past its end.
static Parameter spanParameter(Program &P, const Function &F, const Type &Cell, Rights May) {
  const std::string Name = nameFor(P, May);
  const Type *Row = &Cell;
  if (F.IsKernel && Cell.Scalars <= 12 && P.percent(60)) {
    Row = &arrayOf(P, Cell, P.between(2, 5));
    if (P.percent(35))
      Row = &record(P, {{Row}, {&anyNumberType(P)}});
  }
  const bool HasEnd = !F.IsKernel && P.uses(Feature::Walks, 50);
  Variable Var =
      ofCaller(span(P, Name, *Row, fill(HasEnd ? "(u32)($0_end - $0)" : "$0_count", {Name})), May);
  if (HasEnd)
    Var.End = Name + "_end";
  const unsigned Length = P.pick({1, 2, 4, 7});
  stateExtent(P, F, Name, statedExtent(P, F, Length));
  Parameter New = seenAs(
      P, fill("$0, $1", {Var.pointer(Name), HasEnd ? Var.pointer(Var.End) : "u32 " + Var.Length}),
      Var);
  New.Argument = [=, &P, &F](Call &Made) {
    if (F.IsKernel)
      return fill("$0, $1",
                  {arrayToPass(P, F, Made, *Row, Length, May.Writable), hidden(P, Length)});
    const Variable Whole = needSpan(P, *Row, May.Writable);
    return fill(HasEnd ? "$0, $0 + $1" : "$0, $1", {Whole, Whole.Length});
  };
  return New;
}

Parameter dataParameter(Program &P, const Function &F, const Type &Ty, Rights May) {
  if (!May.Writable && !Ty.isPlainArray() && P.percent(F.IsKernel ? 35 : 60))
    return valueParameter(P, F, Ty);
  if (P.uses(Feature::Walks, 45) || P.percent(F.IsKernel ? 4 : 12))
    return spanParameter(P, F, Ty, May);
  if (P.percent(!F.IsKernel ? 10 : F.Calls >= Calling::Shorter ? 80 : 45))
    return arrayParameter(P, F, Ty, May);
  if (Ty.isRecord() && (P.percent(5) || P.uses(Feature::StoredPointers, 20)))
    return handleParameter(P, F, Ty, May);
  return objectParameter(P, F, Ty, May);
}

Parameter plainParameter(Program &P, const Function &F) {
  const Type &Ty = anyRecordAtHand(P);
  return P.percent(50) ? valueParameter(P, F, Ty)
                       : objectParameter(P, F, Ty, {.Writable = P.percent(75)});
}

Parameter variadicParameter(Program &P) {
  const Type &Ty = anyRecordAtHand(P, &Type::IsTrivial);
  return {.Declaration = "int last, ...",
          .Enter =
              [&] {
                P.line("__builtin_va_list rest; __builtin_va_start(rest, last);");
                declareLocal(P, Ty, fill("__builtin_va_arg(rest, $0)", {Ty}));
                P.line("__builtin_va_end(rest);");
              },
          .Argument = [&](Call &) { return "0, " + anyValue(P, Ty); }};
}

static Parameter indexParameter(Program &P) {
  const Counter Bounds = anyBounds(P);
  return {.Declaration = "int " + Bounds.Name,
          .Enter = [&P, Bounds] { P.Open.Counters.push_back(Bounds); },
          .Argument = [&P, Bounds](Call &) { return anyValueWithin(P, Bounds); }};
}

/// The callee finds the record from a pointer to its member.
static Parameter memberParameter(Program &P, const Function &F, const Type &Record,
                                 const Field &Member) {
  const std::string Name = P.name("part");
  return {
      .Declaration = declaration(*Member.Ty, "*" + Name),
      .Enter =
          [&, Name] {
            declareReference(P, Record, /*Writable=*/true, containerOf(Name, Record, Member));
          },
      .Argument =
          [&](Call &Made) { return memberOf(objectToPass(P, F, Made, Record), Member).address(); }};
}

static Parameter optionalParameter(Program &P, const Function &F, const Type &Ty) {
  const Variable Var = ofCaller(pointee(P, P.name("optional"), Ty), {});
  return {.Declaration = Var.pointer(Var.Pointer),
          .Work = [&P, Var] { P.block(fill("if ($0)", {Var.Pointer}), [&] { change(P, Var); }); },
          .Argument =
              [&](Call &Made) {
                return fill("$0 ? $1 : 0", {anyCondition(P, Reads::Counters),
                                            objectToPass(P, F, Made, Ty).address()});
              }};
}

/// A function of the caller's, which gets a record of the callee's.
static Parameter callbackParameter(Program &P, const Function &F, const Type &Ty) {
  const std::string Name = P.name("back");
  const bool ByValue = P.percent(40);
  const std::string List = fill(ByValue ? "(u32 k, $0 item)" : "(u32 k, $0 *item)", {Ty});
  return {.Declaration = fill("void (*$0)$1", {Name, List}),
          .Work =
              [=, &P, &Ty] {
                const Place Item = needPlace(P, Ty, target(isAnyType));
                P.line("$0(k, $1);", {Name, ByValue ? Item.Text : Item.address()});
              },
          .Argument =
              [=, &P, &F, &Ty](Call &) {
                std::string Given = P.name("visit");
                P.helper("void " + Given + List, [&] {
                  P.Open.IsPure = F.Calls == Calling::Exact;
                  const Variable Item =
                      P.add(ByValue ? named(P, "item", Ty) : pointee(P, "item", Ty));
                  change(P, Item);
                  noteAll(P, Item);
                });
                return Given;
              }};
}

Parameter anyParameter(Program &P, const Function &F) {
  const Type &Record = anyRecordAtHand(P);
  const Field *Member = anyAddressableField(P, Record);
  if (Member && P.uses(Feature::ContainerOf, 30))
    return memberParameter(P, F, Record, *Member);
  if (P.uses(Feature::FoldedIndices, 25))
    return indexParameter(P);
  if (P.uses(Feature::Streams, 20))
    return streamParameter(P, F, /*IsInput=*/P.percent(50));
  if (P.percent(F.IsKernel ? 10 : 3))
    return optionalParameter(P, F, Record);
  if (P.percent(F.IsShared ? 10 : 2))
    return callbackParameter(P, F, Record);
  // A pointer to a member's type serves members and ordinary variables alike.
  const Type &Ty = Member && P.percent(20) ? *Member->Ty : P.percent(15) ? anyValueType(P) : Record;
  return dataParameter(P, F, Ty, {.Writable = P.percent(55)});
}

} // namespace rmstruct::structs
