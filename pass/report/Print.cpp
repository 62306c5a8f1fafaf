//===- Print.cpp - The report as text and as JSON -------------------------===//

#include "report/Advice.h"
#include "report/PragmaReport.h"
#include "report/Report.h"
#include "support/SourceNames.h"

#include "llvm/ADT/StringExtras.h"

#include <set>

using namespace llvm;

namespace rmstruct {
namespace {

constexpr int FormatVersion = 1;

/// Names in IR may be any bytes, and JSON must be UTF-8.
json::Value text(StringRef Bytes) {
  return json::isUTF8(Bytes) ? Bytes.str() : json::fixUTF8(Bytes);
}

json::Value textOrNull(StringRef Bytes) { return Bytes.empty() ? nullptr : text(Bytes); }

json::Value lineJSON(const SourceLine &At) {
  if (At.Line == 0)
    return nullptr;
  return json::Object{{"file", text(At.File)}, {"line", At.Line}};
}

json::Object scalarJSON(const ScalarReport &Scalar) {
  json::Array Dimensions;
  for (uint64_t Count : Scalar.Dimensions)
    Dimensions.push_back(Count == 0 ? json::Value(nullptr) : json::Value(Count));
  json::Object Made{{"name", text(Scalar.Name)},
                    {"field", text(Scalar.Field)},
                    {"type", text(Scalar.Type)},
                    {"dimensions", std::move(Dimensions)}};
  if (Scalar.IsFifo)
    Made["kind"] = "fifo";
  if (Scalar.Depth > 0)
    Made["depth"] = Scalar.Depth;
  if (Scalar.Beats > 1)
    Made["serialised"] = Scalar.Beats;
  if (!Scalar.Fields.empty())
    Made["bits"] = json::Array(map_range(Scalar.Fields, [](const BitRange &Bits) -> json::Value {
      return json::Object{
          {"field", text(Bits.Field)}, {"low", Bits.Low}, {"high", Bits.Low + Bits.Width - 1}};
    }));
  return Made;
}

json::Value variableJSON(const VariableReport &Var) {
  json::Array Pieces;
  for (const ScalarReport &Piece : Var.Pieces)
    Pieces.push_back(scalarJSON(Piece));
  json::Value Why = nullptr;
  if (Var.Why != Reason::None)
    Why = json::Object{{"code", describe(Var.Why).Code},
                       {"message", describe(Var.Why).Cause},
                       {"advice", Var.advice()},
                       {"use", textOrNull(Var.Use)},
                       {"location", lineJSON(Var.Used)}};
  json::Object Made{{"name", text(Var.Name)},        {"function", textOrNull(Var.Function)},
                    {"storage", Var.Storage},        {"location", lineJSON(Var.Declared)},
                    {"outcome", nameOf(Var.Result)}, {"pieces", std::move(Pieces)},
                    {"reason", std::move(Why)},      {"assumes", Var.Assumes}};
  if (Var.PoolNodes > 0)
    Made["pool"] = json::Object{{"nodes", Var.PoolNodes}, {"bytes", Var.PoolBytes}};
  return Made;
}

json::Value obstacleJSON(const Obstacle &Found, const Report &Made) {
  return json::Object{{"code", describe(Found.Why).Code},
                      {"subject", text(Found.Subject)},
                      {"message", describe(Found.Why).Cause},
                      {"advice", text(adviceFor(Found, Made))},
                      {"location", lineJSON(Found.At)}};
}

json::Value functionJSON(const FunctionReport &F, bool IsTop) {
  json::Array Ports;
  for (const PortReport &Port : F.Ports) {
    json::Object Entry = scalarJSON(Port);
    Entry["parameter"] = text(Port.Parameter);
    Entry["pointer"] = Port.IsPointer;
    Entry["direction"] = Port.Direction;
    if (IsTop) {
      Entry["width"] = Port.Width ? json::Value(Port.Width) : nullptr;
      Entry["used"] = Port.IsUsed;
      Entry["kind"] = Port.IsFifo ? "fifo" : Port.IsPointer ? "memory" : "value";
    }
    Ports.push_back(std::move(Entry));
  }
  return json::Object{{"name", text(F.Name)}, {"ports", std::move(Ports)}};
}

raw_ostream &operator<<(raw_ostream &OS, const SourceLine &At) {
  if (At.Line == 0)
    return OS << "rm-struct";
  OS << At.File << ':' << At.Line;
  return At.Column ? OS << ':' << At.Column : OS;
}

void printScalar(raw_ostream &OS, const ScalarReport &Scalar, bool IsPointer) {
  OS << (Scalar.IsFifo ? "fifo " : "") << Scalar.Type
     << (IsPointer && !Scalar.IsFifo && Scalar.Dimensions.empty() && Scalar.Type != "ptr" ? " *"
                                                                                          : " ")
     << Scalar.Name;
  for (uint64_t Count : Scalar.Dimensions)
    OS << '[' << (Count ? std::to_string(Count) : "") << ']';
  if (Scalar.Beats > 1)
    OS << " (serialised: " << Scalar.Beats << " for each element)";
  if (Scalar.Depth > 0)
    OS << " (depth " << Scalar.Depth << ')';
  if (Scalar.Fields.empty())
    return;
  ListSeparator Space(" ");
  OS << " {";
  for (const BitRange &Bits : Scalar.Fields)
    OS << Space << Bits.Field << '[' << Bits.Low + Bits.Width - 1 << ':' << Bits.Low << ']';
  OS << '}';
}

std::string quotedName(StringRef Name) {
  return isTemporary(Name) ? "a temporary" : "'" + readableNameOf(Name) + "'";
}

std::string qualifiedName(const VariableReport &Var, bool IsForListing = false) {
  return (IsForListing ? "'" + Var.Name + "'" : quotedName(Var.Name)) +
         (Var.Function.empty() ? "" : " in '" + briefNameOf(Var.Function) + "'");
}

/// A library's variables, clang's temporaries and numbers in registers say nothing to the author of
/// a kernel, unless they are a fault.
bool isOfInterest(const VariableReport &Var) {
  return Var.failsStrict() || (!isTemporary(Var.Name) && !isLibraryFile(Var.Declared.File) &&
                               !(Var.IsInRegisters && Var.Pieces.size() <= 1));
}

/// A failure in words.
struct Complaint {
  Reason Why;
  SourceLine At;
  std::string Headline;
  std::string Advice;
  /// The blocking use, if there is one.
  std::string Use = {};
  SourceLine Used = {};
};

Complaint complaintOf(const VariableReport &Var) {
  const std::string Advice = "to split it, " + Var.advice().str();
  return {Var.Why, Var.Declared, Var.headline(), Advice, Var.Use, Var.Used};
}

Complaint complaintOf(const Obstacle &Found, const Report &Made) {
  const ReasonText &Text = describe(Found.Why);
  const auto [Before, Rest] = StringRef(Found.Subject).split('\'');
  const auto [Name, After] = Rest.rsplit('\'');
  const std::string Subject = (Before + (Rest.empty() ? "" : quotedName(Name)) + After).str();
  return {Found.Why, Found.At, (Subject + " " + Text.Cause + " [" + Text.Code + "]").str(),
          "for hardware, " + adviceFor(Found, Made)};
}

/// A port that is packed has been complained of, with its cause.
bool isToldAsVariable(const Obstacle &Found, const Report &Made) {
  return Found.Why == Reason::ExposedPort && any_of(Made.Variables, [&](const VariableReport &Var) {
           return Var.Storage == "port" && Var.failsStrict() &&
                  Found.Subject == "'" + Var.Name + "'";
         });
}

} // namespace

StringRef nameOf(Outcome Result) {
  return Result == Outcome::Split ? "split" : Result == Outcome::Merged ? "merged" : "packed";
}

std::string VariableReport::headline() const {
  return (qualifiedName(*this) + " is " + nameOf(Result) + ": " + describe(Why).Cause + " [" +
          describe(Why).Code + "]")
      .str();
}

unsigned Report::count(Outcome Result) const {
  return count_if(Variables, [&](const VariableReport &Var) { return Var.Result == Result; });
}

bool Report::failsStrict() const {
  return !Obstacles.empty() || any_of(Variables, std::mem_fn(&VariableReport::failsStrict));
}

FunctionReport *Report::topFunction() {
  const auto Found = find_if(Functions, [&](const FunctionReport &F) { return F.Name == Top; });
  return Top.empty() || Found == Functions.end() ? nullptr : &*Found;
}

json::Value toJSON(const Report &Made) {
  const FunctionReport *Top = Made.topFunction();
  auto FunctionJSON = [&](const FunctionReport &F) { return functionJSON(F, &F == Top); };
  std::map<StringRef, unsigned> Counts;
  for (const VariableReport &Var : Made.Variables)
    if (Var.Why != Reason::None)
      ++Counts[describe(Var.Why).Code];
  json::Object Reasons;
  for (auto [Code, Count] : Counts)
    Reasons[Code] = Count;
  json::Object Summary{
      {"variables", Made.Variables.size()},    {"split", Made.count(Outcome::Split)},
      {"merged", Made.count(Outcome::Merged)}, {"packed", Made.count(Outcome::Packed)},
      {"functions", Made.Functions.size()},    {"exempt", Made.ExemptTuples},
      {"reasons", std::move(Reasons)}};
  json::Object All{{"format", FormatVersion},
                   {"variables", json::Array(map_range(Made.Variables, variableJSON))},
                   {"functions", json::Array(map_range(Made.Functions, FunctionJSON))}};
  if (Top) {
    All["top"] = text(Made.Top);
    All["obstacles"] = json::Array(map_range(
        Made.Obstacles, [&](const Obstacle &Found) { return obstacleJSON(Found, Made); }));
    Summary["ports"] = Top->Ports.size();
    Summary["obstacles"] = Made.Obstacles.size();
    Summary["assertions"] = Made.Simulated.Assertions;
    Summary["prints"] = Made.Simulated.Prints;
    json::Object Operators;
    for (const auto &[Name, Calls] : Made.Operators)
      Operators[Name] = Calls;
    All["operators"] = std::move(Operators);
    All["assuming_ports"] = json::Array(map_range(Made.AssumingPorts, text));
  }
  All["summary"] = std::move(Summary);
  return All;
}

json::Value toJSON(const PragmaReport &Entry) {
  json::Object Options;
  for (const auto &[Key, Value] : Entry.What.Options)
    if (int64_t Number = 0; !StringRef(Value).getAsInteger(10, Number))
      Options[text(Key).getAsString()->str()] = Number;
    else
      Options[text(Key).getAsString()->str()] = Value.empty() ? json::Value(true) : text(Value);
  return json::Object{{"name", text(Entry.What.Name)},
                      {"options", std::move(Options)},
                      {"location", lineJSON({Entry.What.File, Entry.What.Line})},
                      {"on", textOrNull(Entry.Holder)},
                      {"holder", textOrNull(Entry.Name)},
                      {"function", textOrNull(Entry.Function)},
                      {"ignored", textOrNull(Entry.Why)}};
}

void printIgnoredPragmas(raw_ostream &OS, ArrayRef<PragmaReport> All, unsigned Most) {
  unsigned Ignored = 0;
  for (const PragmaReport &Entry : All)
    if (Entry.Holder.empty() && ++Ignored <= Most)
      OS << SourceLine{Entry.What.File, Entry.What.Line} << ": warning: '#pragma HLS "
         << Entry.What.Name << "' is ignored: " << Entry.Why << '\n';
  if (Ignored > Most)
    OS << "rm-struct: " << Ignored - Most << " more pragmas are ignored; --report has them all\n";
}

void printKeptPragmas(raw_ostream &OS, ArrayRef<PragmaReport> All) {
  auto Heading = [](const PragmaReport &E) {
    return std::tuple(E.What.text(), E.What.File, E.What.Line, E.Holder,
                      E.isOnFunction() ? "" : E.Function);
  };
  while (!All.empty()) {
    const auto [Text, File, Line, Holder, Function] = Heading(All.front());
    std::set<std::string> Names;
    for (const auto Same = Heading(All.front()); !All.empty() && Heading(All.front()) == Same;
         All = All.drop_front())
      Names.insert(All[0].isOnFunction() ? briefNameOf(All[0].Function) : All[0].Name);
    Names.erase("");
    if (Holder.empty() || isLibraryFile(File))
      continue;
    OS << "pragma '" << Text << "' on " << Holder << (Names.size() > 1 ? "s" : "");
    ListSeparator Comma(",");
    for (const std::string &Name : Names)
      OS << Comma << " '" << Name << "'";
    if (!Function.empty())
      OS << " in '" << briefNameOf(Function) << "'";
    OS << ", from " << SourceLine{File, Line} << '\n';
  }
}

unsigned printFailures(raw_ostream &OS, const Report &Made, StringRef Severity, unsigned Most) {
  std::vector<Complaint> All;
  std::vector<Complaint> InLibraries;
  auto Add = [&](const Complaint &Own) {
    (isLibraryFile(Own.At.File) ? InLibraries : All).push_back(Own);
  };
  for (const VariableReport &Var : Made.Variables)
    if (Var.failsStrict())
      Add(complaintOf(Var));
  for (const Obstacle &Found : Made.Obstacles)
    if (!isToldAsVariable(Found, Made))
      Add(complaintOf(Found, Made));
  append_range(All, InLibraries);
  unsigned Printed = 0;
  std::set<Reason> OfLibraries;
  std::set<StringRef> Advised;
  for (const Complaint &Own : All) {
    if (Printed == Most || (isLibraryFile(Own.At.File) && !OfLibraries.insert(Own.Why).second))
      continue;
    ++Printed;
    OS << Own.At << ": " << Severity << ": " << Own.Headline << '\n';
    if (!Own.Use.empty())
      OS << Own.Used << ": note: the blocking use is " << Own.Use << '\n';
    if (Advised.insert(Own.Advice).second)
      OS << Own.At << ": note: " << Own.Advice << '\n';
  }
  return All.size() - Printed;
}

void printListing(raw_ostream &OS, const Report &Made) {
  const FunctionReport *Top = Made.topFunction();
  auto PrintFunction = [&](const FunctionReport &F) {
    const bool IsMangledHelper = Top && &F != Top && F.Name.starts_with("_Z");
    OS << "function " << (IsMangledHelper ? briefNameOf(F.Name) : F.Name) << '(';
    interleaveComma(F.Ports, OS, [&](const PortReport &Port) {
      printScalar(OS << (Port.IsUsed ? Port.Direction : "unused") << ' ', Port, Port.IsPointer);
    });
    OS << ")\n";
  };
  if (Top)
    PrintFunction(*Top);
  for (const VariableReport &Var : Made.Variables) {
    if (Top && !isOfInterest(Var))
      continue;
    OS << nameOf(Var.Result) << ' ' << qualifiedName(Var, /*IsForListing=*/true) << ": ";
    interleaveComma(Var.Pieces, OS,
                    [&](const ScalarReport &Piece) { printScalar(OS, Piece, false); });
    if (Var.PoolNodes > 0)
      OS << "; a pool of " << Var.PoolBytes << " bytes";
    OS << '\n';
  }
  for (const FunctionReport &F : Made.Functions)
    if (&F != Top)
      PrintFunction(F);
  for (const auto &[Name, Calls] : Made.Operators)
    OS << "operator " << Name << ": " << Calls << (Calls == 1 ? " call\n" : " calls\n");
}

void printSummary(raw_ostream &OS, const Report &Made) {
  auto Counted = [](size_t Count, StringRef Noun) {
    return std::to_string(Count) + " " + Noun.str() + (Count == 1 ? "" : "s");
  };
  OS << Counted(Made.Variables.size(), "struct variable") << ": " << Made.count(Outcome::Split)
     << " split, " << Made.count(Outcome::Merged) << " merged, " << Made.count(Outcome::Packed)
     << " packed; " << Counted(Made.Functions.size(), "signature") << " flattened";
  if (const FunctionReport *Top = Made.topFunction())
    OS << "; " << Counted(Top->Ports.size(), "port");
  if (const auto [Assertions, Prints] = Made.Simulated; Assertions + Prints > 0)
    OS << "; " << Counted(Assertions, "assertion") << " and " << Counted(Prints, "print statement")
       << " left out of the hardware";
  if (!Made.Obstacles.empty())
    OS << "; " << Counted(Made.Obstacles.size(), "obstacle");
  OS << '\n';
}

} // namespace rmstruct
