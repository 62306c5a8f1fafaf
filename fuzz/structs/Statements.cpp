//===- Statements.cpp - Blocks, assignments and control flow --------------===//

#include "Statements.h"
#include "Values.h"

namespace rmstruct::structs {

static constexpr unsigned MaxNesting = 4;
static constexpr unsigned MaxRepeats = 100;

bool mayNest(const Program &P, unsigned Trips) {
  return P.StatementsLeft > 0 && P.nesting() < MaxNesting && P.Repeats * Trips <= MaxRepeats;
}

void underGuard(Program &P, const std::string &Guard, const std::function<void()> &Write) {
  if (Guard.empty())
    return Write();
  P.open(fill("if ($0)", {Guard}));
  Write();
  P.close();
}

void guardedLine(Program &P, const std::string &Guard, std::string_view Pattern, Fillers Values) {
  P.line(Guard.empty() ? "$1" : "if ($0) $1", {Guard, fill(Pattern, Values)});
}

/// Visits each pair of corresponding scalars of two places of one type, inside loops over arrays.
static void forEachLeaf(Program &P, const Place &A, const Place &B,
                        const std::function<void(const Place &, const Place &)> &Visit) {
  const Type &Ty = *A.Ty;
  if (Ty.Kind == Type::Overlay) {
    const Field &Member = Ty.Fields[P.Choose.below(Ty.Fields.size())];
    forEachLeaf(P, memberOf(A, Member), memberOf(B, Member), Visit);
  } else if (Ty.isRecord()) {
    for (const Field &Member : Ty.Fields)
      forEachLeaf(P, memberOf(A, Member), memberOf(B, Member), Visit);
  } else if (Ty.Length) {
    std::string Index = P.freshName("j");
    P.open(fill("for (int $0 = 0; $0 < $1; $0++)", {Index, Ty.Length}), Ty.Length);
    forEachLeaf(P, elementOf(A, Index), elementOf(B, Index), Visit);
    P.close();
  } else {
    Visit(A, B);
  }
}

/// An address is noted by whether it is null and by a number behind it, never by its value.
static void notePlace(Program &P, const Place &Whole) {
  forEachLeaf(P, Whole, Whole, [&](const Place &Leaf, const Place &) {
    guardedLine(P, Leaf.Guard, "note($0);",
                {Leaf.Ty->isNumber() ? asInteger(Leaf) : Leaf.Text + " != 0"});
    if (Leaf.Ty->Kind == Type::Pointer)
      if (auto Behind = findWithin(P, Leaf, {.Accepts = &Type::isNumber, .Path = Reads::Memory}))
        guardedLine(P, Behind->Guard, "note($0);", {asInteger(*Behind)});
  });
}

void noteVariable(Program &P, const Variable &Var) {
  Place Whole = placeOf(P, Var);
  if (Var.Kind != Variable::Span)
    return notePlace(P, Whole);
  std::string Index = P.freshName("j");
  Whole.Text = fill("$0[$1]", {Var.Name, Index});
  P.open(fill("for (u32 $0 = 0; $0 < $1; $0++)", {Index, Var.Length}), 8);
  notePlace(P, Whole);
  P.close();
}

void noteLocals(Program &P) {
  for (size_t I = P.firstOfBlock(); I < P.Variables.size(); ++I)
    if (Variable Var = P.Variables[I]; Var.Kind == Variable::Object && P.Choose.percent(70))
      noteVariable(P, Var);
}

Variable declareLocal(Program &P, const Type &Ty) {
  Variable Var{.Name = P.freshName("v"), .Ty = &Ty, .Lifetime = P.lifetime()};
  P.line("$0 = $1;", {declaration(Ty, Var.Name), anyInitialiser(P, Ty, Reads::Anything)});
  P.Variables.push_back(Var);
  return Var;
}

Place needPlace(Program &P, const Type &Ty, Wanted Want) {
  Want.Accepts = is(&Ty);
  std::optional<Place> Found = findPlace(P, Want);
  return Found ? *Found : placeOf(P, declareLocal(P, Ty));
}

Counter anyBounds(Program &P) {
  return {.Name = P.freshName("j"),
          .Low = P.Choose.uses(Feature::FoldedIndices, 70) ? P.Choose.between(-8, 8) : 0,
          .Values = P.Choose.uses(Feature::LongArrays, 30) ? P.Choose.pick({8U, 9U, 16U})
                                                           : P.Choose.pick({2U, 2U, 3U, 4U})};
}

std::string anyValueWithin(Program &P, const Counter &Bounds) {
  return fill("(int)($0 % $1) + $2", {anyOperand(P, Reads::Memory), Bounds.Values, Bounds.Low});
}

const Field *anyAddressableField(Program &P, const Type &Record) {
  if (Record.Kind == Type::Struct && !Record.Packed)
    for (unsigned I : P.Choose.shuffled(Record.Fields.size()))
      if (!Record.Fields[I].Bits && !Record.Fields[I].Volatile)
        return &Record.Fields[I];
  return nullptr;
}

static bool addLocal(Program &P) {
  const Type &Ty = *P.Types.anyVariableType();
  if (P.Choose.percent(85)) {
    declareLocal(P, Ty);
    return true;
  }
  Variable Var{.Name = P.freshName("v"), .Ty = &Ty, .Static = true};
  P.line("static $0 = $1;", {declaration(Ty, Var.Name), anyInitialiser(P, Ty, Reads::Nothing)});
  P.Variables.push_back(Var);
  return true;
}

static bool assignNumber(Program &P) {
  auto Target = findPlace(P, {.Accepts = &Type::isNumber, .Writable = true, .MayBeVolatile = true});
  if (!Target)
    return false;
  if (Target->Ty->Kind == Type::Integer && P.Choose.percent(45))
    guardedLine(P, Target->Guard, "$0 $1= (u64)$2;",
                {Target->Text, P.Choose.pick({"+", "-", "^"}), anyInteger(P)});
  else if (Target->InOverlay) // A plain copy could overlap its source in part.
    guardedLine(P, Target->Guard, "$0 = $1 + 1;", {Target->Text, anyInteger(P)});
  else
    guardedLine(P, Target->Guard, "$0 = $1;", {Target->Text, anyValue(P, *Target->Ty)});
  return true;
}

static bool assignWhole(Program &P) {
  auto IsWhole = [](const Type &Ty) { return !Ty.isNumber() && Ty.Kind != Type::Array; };
  auto Target = findPlace(P, {.Accepts = IsWhole, .Writable = true, .MayBeVolatile = true});
  if (!Target)
    return false;
  std::string Value =
      Target->InOverlay ? declareLocal(P, *Target->Ty).Name : anyValue(P, *Target->Ty);
  guardedLine(P, Target->Guard, "$0 = $1;", {Target->Text, Value});
  return true;
}

static bool swapRecords(Program &P) {
  Wanted Want{.Accepts = &Type::isRecord, .Path = Reads::Counters, .Writable = true};
  std::optional<Place> A = findPlace(P, Want);
  if (!A || A->InOverlay)
    return false;
  Place B = needPlace(P, *A->Ty, Want);
  P.line("{ $0 t = $1; $1 = $2; $2 = t; }", {A->Ty->Name, A->Text, B.Text});
  return true;
}

/// One operation on all fields is what the vectorisers turn into accesses across fields.
static bool combineFields(Program &P) {
  auto Accepts = [](const Type &Ty) { return Ty.Scalars > 1 && isCopyable(Ty); };
  auto Target = findPlace(P, {.Accepts = Accepts, .Path = Reads::Counters, .Writable = true});
  if (!Target)
    return false;
  Place Source = needPlace(P, *Target->Ty, {.Path = Reads::Counters});
  const char *Operator = P.Choose.pick({"+", "+", "^", "* 3 -"});
  forEachLeaf(P, *Target, Source, [&](const Place &To, const Place &From) {
    std::string Guard = To.Guard;
    append(Guard, " && ", From.Guard);
    if (To.Ty->Kind == Type::Integer)
      guardedLine(P, Guard, "$0 = $1 $2 $3;", {To.Text, asInteger(To), Operator, asInteger(From)});
    else if (To.Ty->Kind == Type::Real)
      guardedLine(P, Guard, "$0 = ($0 + $1) / 2;", {To.Text, From.Text});
    else
      guardedLine(P, Guard, "$0 = $1;", {To.Text, From.Text});
  });
  return true;
}

static bool noteNumber(Program &P) {
  P.line("note($0);", {anyInteger(P)});
  return true;
}

static bool readVolatile(Program &P) {
  auto Accepts = [](const Type &Ty) { return Ty.Kind != Type::Array; };
  for (unsigned I : P.Choose.shuffled(P.Variables.size())) {
    std::optional<Place> Source =
        findWithin(P, placeOf(P, P.Variables[I]),
                   {.Accepts = Accepts, .Path = Reads::Counters, .MayBeVolatile = true});
    if (!Source || (!Source->Volatile && !Source->Ty->HasVolatile))
      continue;
    Variable Copy{.Name = P.freshName("v"), .Ty = Source->Ty, .Lifetime = P.lifetime()};
    P.line("$0 = $1;", {declaration(*Copy.Ty, Copy.Name), Source->Text});
    P.Variables.push_back(Copy);
    return true;
  }
  return false;
}

/// Sets one number of a struct and passes the whole by value: the unset rest must not spoil it.
static bool passPartlySet(Program &P) {
  const Type &Ty = *P.Types.anyRecord();
  Variable Partial{.Name = P.freshName("v"), .Ty = &Ty};
  std::optional<Place> Set =
      findWithin(P, placeOf(P, Partial), {.Accepts = &Type::isNumber, .Path = Reads::Counters});
  if (!Set)
    return false;
  std::string Relay = P.freshName("relay");
  P.Helpers += fill("static NOINLINE $0 $1($0 v) { return v; }\n", {Ty.Name, Relay});
  P.line("$0 $1;", {Ty.Name, Partial.Name});
  P.line("$0 = $1;", {Set->Text, anyValue(P, *Set->Ty)});
  P.line("$0 = $1($0);", {Partial.Name, Relay});
  P.line("note($0);", {asInteger(*Set)});
  return true;
}

static bool branch(Program &P) {
  if (!mayNest(P))
    return false;
  P.open(fill("if ($0)", {anyCondition(P)}));
  writeBody(P);
  P.close();
  if (P.Choose.percent(40)) {
    P.open("else");
    writeBody(P);
    P.close();
  }
  return true;
}

static bool switchOnValue(Program &P) {
  if (!mayNest(P))
    return false;
  P.line("switch ($0 % 3) {", {anyOperand(P, Reads::Anything)});
  for (const char *Label : {"case 0:", "case 1:", "default:"}) {
    P.open(Label);
    writeStatements(P, 1);
    P.close(P.Choose.pick({"} break;", "} break;", "}"}));
  }
  P.line("}");
  return true;
}

static bool countedLoop(Program &P) {
  Counter Index = anyBounds(P);
  if (!mayNest(P, Index.Values))
    return false;
  // A limit known only at run time keeps the loop from being unrolled.
  int High = Index.Low + int(Index.Values) - 1;
  std::string Last = P.Choose.percent(50)
                         ? std::to_string(High)
                         : fill("$0 - (int)($1 & 1)", {High, anyOperand(P, Reads::Counters)});
  const char *Header = P.Choose.percent(75) ? "for ($0 $1 = $2; $1 <= $3; $1++)"
                                            : "for ($0 $1 = $3; $1 >= $2; $1--)";
  P.open(fill(Header, {P.Choose.pick({"int", "int", "i64"}), Index.Name, Index.Low, Last}),
         Index.Values);
  P.Counters.push_back(Index);
  writeBody(P);
  P.close();
  return true;
}

static bool addCounter(Program &P) {
  Counter Index = anyBounds(P);
  P.line("int $0 = $1;", {Index.Name, anyValueWithin(P, Index)});
  P.Counters.push_back(Index);
  return true;
}

static constexpr StatementKind BasicStatements[] = {
    {Feature::Always, 6, addLocal},
    {Feature::Always, 10, assignNumber},
    {Feature::Always, 8, assignWhole},
    {Feature::Always, 1, swapRecords},
    {Feature::Always, 3, combineFields},
    {Feature::Always, 3, noteNumber},
    {Feature::Always, 3, branch},
    {Feature::Always, 1, switchOnValue},
    {Feature::Always, 5, countedLoop},
    {Feature::FoldedIndices, 4, addCounter},
    {Feature::PartlySetStructs, 2, passPartlySet},
    {Feature::Volatile, 4, readVolatile},
};

void writeStatements(Program &P, unsigned Count) {
  std::vector<const StatementKind *> Tickets;
  for (std::span<const StatementKind> Kinds :
       {std::span<const StatementKind>(BasicStatements), byteStatements(), callStatements(),
        libraryStatements(), pointerStatements(), storageStatements()})
    for (const StatementKind &Kind : Kinds)
      if (P.Choose.has(Kind.Needs))
        Tickets.insert(Tickets.end(), Kind.Weight, &Kind);

  for (; Count > 0; --Count) {
    --P.StatementsLeft;
    // Declaring a local never fails, so this ends.
    while (!P.Choose.pick(Tickets)->Write(P)) {
    }
  }
}

void writeBody(Program &P) {
  writeStatements(P, P.StatementsLeft > 0 ? P.Choose.between(1, 3) : 1);
  noteLocals(P);
}

} // namespace rmstruct::structs
