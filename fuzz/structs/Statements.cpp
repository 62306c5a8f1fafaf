//===- Statements.cpp - The choice of a statement, assignments and control flow ===//

#include "fuzz/structs/Statements.h"
#include "fuzz/structs/Pragmas.h"

namespace rmstruct::structs {

static bool mayRepeat(const Program &P, unsigned Trips) {
  constexpr unsigned MaxRepeats = 300;
  return P.NestingLeft > 0 && P.Repeats * Trips <= MaxRepeats;
}

/// Each kind that may stand here, as often as its weight says.
static std::vector<const StatementKind *> tickets(const Program &P, bool OnlyFavoured) {
  std::vector<const StatementKind *> Tickets;
  for (const StatementKinds Kinds :
       {basicStatements(), addressStatements(), attributeStatements(), byteStatements(),
        callStatements(), classStatements(), designStatements(), edgeStatements(),
        exceptionStatements(), formatStatements(), heapStatements(), libraryStatements(),
        loopStatements(), pointerStatements(), streamStatements(), threadStatements(),
        virtualCallStatements()}) {
    for (const StatementKind &Kind : Kinds)
      if ((OnlyFavoured ? P.favours(Kind.Needs) : P.has(Kind.Needs)) &&
          (!Kind.Trips || mayRepeat(P, Kind.Trips)))
        Tickets.insert(Tickets.end(), Kind.Weight, &Kind);
    if (P.Open.IsPure)
      break;
  }
  return Tickets;
}

static bool tryAnyKind(Program &P, bool OnlyFavoured) {
  const std::vector<const StatementKind *> Tickets = tickets(P, OnlyFavoured);
  for (int Tries = Tickets.empty() ? 0 : 20; Tries > 0; --Tries) {
    const StatementKind &Kind = *P.pick(Tickets);
    const int Nests = Kind.Trips > 0;
    P.NestingLeft -= Nests;
    if (Kind.Write(P))
      return true;
    P.NestingLeft += Nests;
  }
  return false;
}

void writeStatement(Program &P) { tryAnyKind(P, /*OnlyFavoured=*/false); }

void writeTopStatement(Program &P, bool IsFavoured) {
  P.NestingLeft = P.isLarge() ? P.between(1, 4) : P.pick({1, 1, 2});
  if (!IsFavoured || !tryAnyKind(P, /*OnlyFavoured=*/true))
    writeStatement(P);
}

void writeBody(Program &P) {
  for (int Left = P.between(1, P.isLarge() ? 3 : 2); Left > 0; --Left)
    writeStatement(P);
  observeLocals(P);
}

static void assign(Program &P, const Place &To) {
  const Type &Ty = *To.Ty;
  const bool MayRead = To.Readable && !To.Volatile;
  if (Ty.isWord() && To.Readable && P.percent(45))
    guardedLine(P, To.Guard, "$0 $1= (u64)$2;", {To, P.pick({"+", "-", "^"}), anyInteger(P)});
  else if (Ty.Kind == Type::Real && MayRead && P.uses(Feature::InexactFloats, 45))
    guardedLine(P, To.Guard, "$0 = $1;", {To, anyInexactOperation(P, Ty, To.Text, Reads::Memory)});
  else if (To.InOverlay) // A plain copy could overlap its source in part.
    guardedLine(P, To.Guard, "$0 = $1 + 1;", {To, anyInteger(P)});
  else
    guardedLine(P, To.Guard, "$0 = $1;", {To, anyValue(P, Ty)});
}

void change(Program &P, const Variable &Var) {
  const Wanted Want = {.Accepts = &Type::isNumber, .Path = Reads::Anything, .Writable = true};
  if (const std::optional<Place> To = findWithin(P, placeOf(P, Var), Want))
    assign(P, *To);
  else
    observe(P, Var);
}

void workOn(Program &P, const std::vector<Variable> &Subjects) {
  P.block("", [&] {
    for (Variable Each : Subjects) {
      Each.IsOwned = false;
      P.add(Each);
    }
    change(P, P.pick(Subjects));
    if (P.NestingLeft > 0 || P.percent(50))
      writeBody(P);
  });
}

Counter anyBounds(Program &P) {
  return {.Name = P.name("j"),
          .Low = P.uses(Feature::FoldedIndices, 70) ? P.between(-8, 8) : 0,
          .Values =
              P.uses(Feature::LongArrays, 30) ? P.pick({8U, 9U, 16U}) : P.pick({2U, 2U, 3U, 4U})};
}

std::string anyValueWithin(Program &P, const Counter &Bounds) {
  return fill("(int)($0 % $1) + $2", {anyOperand(P), Bounds.Values, Bounds.Low});
}

static bool addLocal(Program &P) {
  const Type &Ty = anyVariableType(P);
  P.Open.IsPure || P.percent(85) ? declareLocal(P, Ty) : declareStaticLocal(P, Ty);
  return true;
}

static std::optional<Place> findAssignable(Program &P, const TypeFilter &Accepts) {
  return findPlace(
      P, {.Accepts = Accepts, .Path = Reads::Anything, .Writable = true, .MayBeVolatile = true});
}

static bool assignNumber(Program &P) {
  const std::optional<Place> To = findAssignable(P, &Type::isNumber);
  if (To)
    assign(P, *To);
  return To.has_value();
}

static bool assignWhole(Program &P) {
  const auto To =
      findAssignable(P, [](const Type &Ty) { return !Ty.isNumber() && !Ty.isPlainArray(); });
  if (!To)
    return false;
  const std::string Value = To->InOverlay ? declareLocal(P, *To->Ty).Text : anyValue(P, *To->Ty);
  guardedLine(P, To->Guard, "$0 = $1;", {*To, Value});
  return true;
}

static bool swapRecords(Program &P) {
  const Wanted Want = {.Accepts = &Type::isRecord, .Writable = true};
  const std::optional<Place> A = findPlace(P, Want);
  if (!A || A->InOverlay)
    return false;
  P.line("{ $0 t = $1; $1 = $2; $2 = t; }", {*A->Ty, *A, needPlace(P, *A->Ty, Want)});
  return true;
}

/// Works on a copy of a record, and assigns it back.
static bool updateCopy(Program &P) {
  const std::optional<Place> To = findPlace(P, {.Accepts = &Type::isRecord, .Writable = true});
  if (!To)
    return false;
  const Variable Copy = declareLocal(P, *To->Ty, To->Readable ? To->Text : "");
  workOn(P, {Copy});
  P.line("$0 = $1;", {*To, Copy});
  return true;
}

/// One operation on all fields is what the vectorisers turn into accesses across fields.
static bool combineFields(Program &P) {
  auto Accepts = [](const Type &Ty) { return Ty.Scalars > 1 && !Ty.HasVolatile; };
  const std::optional<Place> Target = findPlace(P, {.Accepts = Accepts, .Writable = true});
  if (!Target)
    return false;
  const char *Operator = P.pick({"+", "+", "^", "* 3 -"});
  forEachLeaf(P, *Target, needPlace(P, *Target->Ty), [&](const Place &To, const Place &From) {
    std::string Guard = To.Guard, Value = From.Text;
    append(Guard, " && ", From.Guard);
    if (To.Readable && To.Ty->Kind == Type::Real)
      Value = fill("($0 + $1) / $2", {To, From, P.has(Feature::InexactFloats) ? 3 : 2});
    else if ((To.Readable || To.InOverlay) && To.Ty->isNumber())
      Value = asNumber(*To.Ty, fill("$0 $1 $2", {asInteger(P, To), Operator, asInteger(P, From)}));
    guardedLine(P, Guard, "$0 = $1;", {To, Value});
  });
  return true;
}

static bool noteNumber(Program &P) {
  if (P.IsQuiet || P.Open.IsPure)
    return false;
  P.line("note($0);", {anyInteger(P)});
  return true;
}

/// Any operation on reals, and a comparison of them.
static bool computeInexactly(Program &P) {
  const Type &Real = *P.pick(P.Types.Reals);
  assign(P, needPlace(P, Real, {.Writable = true}));
  declareLocal(P, Real, anyValue(P, Real));
  declareLocal(P, scalar(P, "u8"), fill("($0) != 0", {anyCondition(P)}));
  return true;
}

static bool computeIntegers(Program &P) {
  for (int Left = 3; Left > 0; --Left)
    declareLocal(P, scalar(P, "u64"), anyInteger(P));
  return true;
}

/// An optimiser makes a table, a mask or a formula of such a switch.
static bool lookUpConstant(Program &P) {
  const Variable Result = declareLocal(P, *P.pick(P.Types.Integers));
  const int Step = P.between(-9, 40), Gap = P.pick({1, 1, 2}), Low = P.between(-3, 2);
  const bool IsLinear = P.percent(40);
  std::string Cases;
  for (int I = P.between(2, 6); I >= 0; --I)
    if (P.percent(85))
      Cases += fill("case $0: $1 = $2; break; ",
                    {Low + (I * Gap), Result, IsLinear ? I * Step : P.between(-128, 127)});
  P.line("switch ((int)($0 % 12) - 3) { $1default:; }", {anyOperand(P), Cases});
  observe(P, Result);
  return true;
}

static bool shuffleLanes(Program &P) {
  const auto To = findPlace(
      P, {.Accepts = [](const Type &Ty) { return Ty.Kind == Type::Vector; }, .Writable = true});
  if (!To)
    return false;
  std::string Lanes;
  for (unsigned I = 0; I < To->Ty->Length; ++I)
    Lanes += fill(", $0", {P.below(2 * To->Ty->Length)});
  const Place Other = needPlace(P, *To->Ty);
  P.line("$0 = __builtin_shufflevector($1, $2$3);", {*To, Other, needPlace(P, *To->Ty), Lanes});
  return true;
}

static bool readVolatile(Program &P) {
  auto Accepts = [](const Type &Ty) { return !Ty.isPlainArray(); };
  for (const Variable *Var : candidates(P)) {
    const auto Source =
        findWithin(P, placeOf(P, *Var), {.Accepts = Accepts, .MayBeVolatile = true});
    if (Source && (Source->Volatile || Source->Ty->HasVolatile)) {
      declareLocal(P, *Source->Ty, Source->Text);
      return true;
    }
  }
  return false;
}

static bool branch(Program &P) {
  P.block(fill("if ($0)", {anyCondition(P)}), [&] { writeBody(P); });
  if (P.percent(40))
    P.block("else", [&] { writeBody(P); });
  return true;
}

static bool switchOnValue(Program &P) {
  P.line("switch ($0 % 3) {", {anyOperand(P, Reads::Anything)});
  for (const char *Label : {"case 0:", "case 1:", "default:"}) {
    P.block(Label, [&] { writeStatement(P); });
    if (P.percent(70))
      P.line("break;");
  }
  P.line("}");
  return true;
}

static bool countedLoop(Program &P) {
  const Counter Index = anyBounds(P);
  // A limit known only at run time keeps the loop from being unrolled.
  const int High = Index.Low + int(Index.Values) - 1;
  const std::string Last =
      P.anyText({"$0", "$0 - (int)($1 & 1)"}, {High, anyOperand(P, Reads::Counters)});
  const char *Upwards = "for ($0 $1 = $2; $1 <= $3; $1++)";
  const std::string Head =
      P.anyText({Upwards, Upwards, Upwards, "for ($0 $1 = $3; $1 >= $2; $1--)"},
                {P.pick({"int", "int", "i64"}), Index.Name, Index.Low, Last});
  auto Body = [&] {
    addLoopPragma(P);
    P.Open.Counters.push_back(Index);
    if (P.percent(12))
      P.line("if ($0) $1;", {anyCondition(P), P.pick({"break", "continue"})});
    writeBody(P);
  };
  P.block((P.uses(Feature::Pragmas, 40) ? P.name("label") + ": " : "") + Head, Body, Index.Values);
  return true;
}

static bool loopWhile(Program &P) {
  const std::string Left = P.name("left");
  const bool TestsLast = P.percent(50);
  P.line("u32 $0 = $1 % 3;", {Left, anyOperand(P)});
  auto Body = [&] {
    addLoopPragma(P);
    P.Open.Counters.push_back({Left, 0, 3});
    writeBody(P);
  };
  P.block(TestsLast ? "do" : fill("while ($0--)", {Left}), Body, 3);
  if (TestsLast)
    P.line("while ($0--);", {Left});
  return true;
}

static bool addCounter(Program &P) {
  const Counter Index = anyBounds(P);
  P.line("int $0 = $1;", {Index.Name, anyValueWithin(P, Index)});
  P.Open.Counters.push_back(Index);
  return true;
}

StatementKinds basicStatements() {
  static constexpr StatementKind Kinds[] = {
      {Feature::Always, 4, addLocal},
      {Feature::Always, 12, assignNumber},
      {Feature::Always, 8, assignWhole},
      {Feature::Always, 1, swapRecords},
      {Feature::Always, 2, updateCopy, 1},
      {Feature::Always, 3, combineFields},
      {Feature::Always, 2, noteNumber},
      {Feature::Always, 4, branch, 1},
      {Feature::Always, 1, switchOnValue, 1},
      {Feature::Always, 6, countedLoop, 4},
      {Feature::Always, 1, loopWhile, 3},
      {Feature::Pragmas, 4, countedLoop, 4},
      {Feature::Pragmas, 1, loopWhile, 3},
      {Feature::Pragmas, 3, addLocal},
      {Feature::Arithmetic, 4, computeIntegers},
      {Feature::Arithmetic, 2, lookUpConstant},
      {Feature::WideTypes, 3, shuffleLanes},
      {Feature::FoldedIndices, 4, addCounter},
      {Feature::InexactFloats, 8, computeInexactly},
      {Feature::Volatile, 4, readVolatile},
  };
  return Kinds;
}

} // namespace rmstruct::structs
