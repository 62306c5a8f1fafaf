//===- Parameters.cpp - The options of the pass as text -------------------===//

#include "Parameters.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace rmstruct {
namespace {

using Texts = std::vector<std::string>;

template <bool Options::*Member> constexpr Parameter toggle(StringRef Name, StringRef Help) {
  return {Name, "", Help, [](Options &Into, StringRef) { return Into.*Member = true; },
          [](const Options &From) { return Texts(From.*Member ? 1 : 0); }};
}

template <Texts Options::*Member>
constexpr Parameter list(StringRef Name, StringRef Form, StringRef Help) {
  return {
      Name, Form, Help,
      [](Options &Into, StringRef Value) { return !(Into.*Member).emplace_back(Value).empty(); },
      [](const Options &From) { return From.*Member; }};
}

bool readPort(Options &Into, StringRef Value) {
  auto [Name, Size] = Value.rsplit('=');
  auto Read = [](StringRef Digits, uint64_t &Number) {
    return !Digits.getAsInteger(10, Number) && Number > 0;
  };
  const size_t Times = Size.find_insensitive('x');
  Into.PortElementBytes.erase(Name.str());
  return !Name.empty() && Read(Size.take_front(Times), Into.PortExtents[Name.str()]) &&
         (Times == StringRef::npos ||
          Read(Size.drop_front(Times + 1), Into.PortElementBytes[Name.str()]));
}

Texts writePorts(const Options &From) {
  Texts Ports;
  for (const auto &[Name, Extent] : From.PortExtents) {
    Ports.push_back(Name + "=" + utostr(Extent));
    if (const auto Bytes = From.PortElementBytes.find(Name); Bytes != From.PortElementBytes.end())
      Ports.back() += "x" + utostr(Bytes->second);
  }
  return Ports;
}

/// A handle must be able to number the nodes of several pools.
bool readPool(Options &Into, StringRef Value) {
  constexpr uint64_t MaxNodes = 1 << 26;
  return !Value.getAsInteger(10, Into.PoolNodes) && Into.PoolNodes > 0 &&
         Into.PoolNodes <= MaxNodes;
}

constexpr Parameter Table[] = {
    toggle<&Options::WholeProgram>("whole-program", "Change everything but main"),
    toggle<&Options::Strict>("strict", "Fail on any merge or pack that was not requested"),
    {"top", "F", "Make F.flat with one port per field, and F its wrapper",
     [](Options &Into, StringRef Value) { return !(Into.Top = Value).empty(); },
     [](const Options &From) { return Texts(From.Top.empty() ? 0 : 1, From.Top); }},
    {"port", "NAME=EXTENT",
     "The number of elements behind a pointer of the top function; COUNTxBYTES gives their size "
     "too",
     readPort, writePorts},
    list<&Options::Pack>("pack", "NAME", "Keep a variable packed; FUNCTION:NAME for a local"),
    {"assume", "subscripts|none", "With none, do not rely on subscripts to stay in their arrays",
     [](Options &Into, StringRef Value) {
       Into.AssumeSubscripts = Value == "subscripts";
       return Into.AssumeSubscripts || Value == "none";
     },
     [](const Options &From) { return Texts(From.AssumeSubscripts ? 0 : 1, "none"); }},
    {"pool", "1..67108864", "Take linked heap nodes from a static pool of this many for each type",
     readPool,
     [](const Options &From) { return Texts(From.PoolNodes ? 1 : 0, utostr(From.PoolNodes)); }},
    toggle<&Options::Hardware>("hardware", "Give the top function the form for a synthesis tool"),
    list<&Options::WidthClasses>("width", "CLASS", "A template whose first argument is its width"),
    list<&Options::Aggregates>("aggregate", "NAME[:byte|:none]",
                               "Make each element of a port or variable one integer"),
    list<&Options::StreamClasses>("stream", "CLASS", "A FIFO class"),
    list<&Options::State>("state", "NAME", "Keep a visible variable inside the kernel, not a port"),
    toggle<&Options::KernelOnly>("kernel-only", "Write only F.flat and what it reaches"),
    {"emit", "c|vitis", "Write the kernel as source; implies --hardware and --kernel-only",
     [](Options &Into, StringRef Value) { return (Into.Emit = Value) == "c" || Value == "vitis"; },
     [](const Options &From) { return Texts(From.Emit.empty() ? 0 : 1, From.Emit); }},
};

std::string spell(const Parameter &P, StringRef Value) {
  return P.Form.empty() ? P.Name.str() : (P.Name + "=" + Value).str();
}

} // namespace

ArrayRef<Parameter> allParameters() { return Table; }

const Parameter *findParameter(StringRef Name) {
  const Parameter *Found = find_if(Table, [&](const Parameter &P) { return P.Name == Name; });
  return Found == std::end(Table) ? nullptr : Found;
}

Expected<Options> parseParameters(StringRef Text) {
  Options Parsed;
  while (!Text.empty()) {
    StringRef Given;
    std::tie(Given, Text) = Text.split(';');
    auto [Name, Value] = Given.split('=');
    const Parameter *Known = findParameter(Name);
    if (!Known || spell(*Known, Value) != Given || !Known->Read(Parsed, Value))
      return createStringError(
          "invalid parameter '" + Given + "'; expected one of " +
          join(map_range(Table, [](const Parameter &P) { return spell(P, P.Form); }), ", "));
  }
  return Parsed;
}

Texts parametersOf(const Options &Opts) {
  Texts Given;
  for (const Parameter &P : Table)
    for (const std::string &Value : P.Write(Opts))
      Given.push_back(spell(P, Value));
  return Given;
}

std::string pipelineOf(const Options &Opts) {
  const Texts Given = parametersOf(Opts);
  return Given.empty() ? "rm-struct" : "rm-struct<" + join(Given, ";") + ">";
}

} // namespace rmstruct
