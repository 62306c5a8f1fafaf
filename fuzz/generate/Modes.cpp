//===- Modes.cpp - The modes and options that a module is flattened with --===//

#include "fuzz/generate/Modes.h"

#include "Parameters.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace rmstruct {

static bool namesTop(const TestProgram &Program) {
  return !cantFail(parseParameters(Program.Parameters)).Top.empty();
}

std::vector<StringRef> drawModes(const TestProgram &Program, ArrayRef<std::string> Allowed,
                                 Dice &Roll) {
  std::vector<StringRef> Modes = {WholeProgramMode, LibraryMode, TopMode};
  if (namesTop(Program))
    Modes.insert(Modes.end(), {TopMode, TopMode, TopLinkedMode, TopLinkedMode, TopLinkedMode});
  else
    Modes.insert(Modes.end(), 3, Program.Bench.empty() ? WholeProgramMode : LibraryMode);
  erase_if(Modes, [&](StringRef Mode) { return !is_contained(Allowed, Mode); });
  for (size_t Index = 1; Index < Modes.size(); ++Index)
    std::swap(Modes[Index], Modes[Roll.between(0, Index)]);
  return Modes;
}

std::string DrawnParameters::pipeline() const {
  std::vector<std::string> All = Optional;
  if (!Needed.empty())
    All.insert(All.begin(), Needed);
  return All.empty() ? "rm-struct" : "rm-struct<" + join(All, ";") + ">";
}

template <typename Kind> static bool holds(Type *Ty) {
  return isa<Kind>(Ty) || any_of(Ty->subtypes(), holds<Kind>);
}

/// A pipeline has no way to quote a name.
static bool hasPlainName(const GlobalValue &Symbol) {
  return Symbol.hasName() &&
         all_of(Symbol.getName(), [](char C) { return isAlnum(C) || C == '_'; });
}

/// The ports of a top function must be non-null, disjoint and not retained. Without pointers, that
/// holds whatever its callers do.
static bool canBeTop(const Function &F) {
  return !F.isDeclaration() && !F.isVarArg() && !F.arg_empty() && !F.use_empty() &&
         F.isStrongDefinitionForLinker() && hasPlainName(F) && F.getName() != "main" &&
         !holds<PointerType>(F.getReturnType()) && none_of(F.args(), [](const Argument &Parameter) {
           Type *InMemory = Parameter.getPointeeInMemoryValueType();
           return holds<PointerType>(InMemory ? InMemory : Parameter.getType());
         });
}

template <typename Symbols, typename Test>
static std::string drawName(const Symbols &All, Test Fits, Dice &Roll) {
  std::vector<StringRef> Names;
  for (const auto &Symbol : make_filter_range(All, Fits))
    Names.push_back(Symbol.getName());
  return Names.empty() ? "" : Roll.pick(Names).str();
}

std::optional<DrawnParameters> drawParameters(const TestProgram &Program, const Module &M,
                                              StringRef Mode, Dice &Roll) {
  const bool WithTop = Mode == TopMode || Mode == TopLinkedMode;
  DrawnParameters Drawn;
  std::vector<std::string> Extras;
  if (WithTop == namesTop(Program)) {
    Options Own = cantFail(parseParameters(Program.Parameters));
    Own.WholeProgram = Mode == WholeProgramMode;
    Drawn.Needed = join(parametersOf(Own), ";");
    Extras = Program.Extras;
  } else if (WithTop) {
    const std::string Top = drawName(M, canBeTop, Roll);
    if (Top.empty())
      return std::nullopt;
    Drawn.Needed = "top=" + Top;
  } else if (Mode == WholeProgramMode) {
    Drawn.Needed = WholeProgramMode;
  }
  if (WithTop)
    Extras.emplace_back("hardware");

  if (!Extras.empty() && Roll.chance(65))
    Drawn.Optional.push_back(Roll.pick(Extras));
  // Nothing is left to run, so this is kept rare.
  if (Mode == TopLinkedMode && Roll.chance(8))
    Drawn.Optional.emplace_back("hardware;kernel-only");
  if (Roll.chance(15))
    Drawn.Optional.emplace_back("assume=none");
  auto CanBePacked = [](const GlobalVariable &Global) {
    return Global.hasInitializer() && !Global.use_empty() && hasPlainName(Global) &&
           !Global.getName().starts_with("_") && holds<StructType>(Global.getValueType());
  };
  if (const std::string Name = drawName(M.globals(), CanBePacked, Roll);
      !Name.empty() && Roll.chance(12))
    Drawn.Optional.push_back("pack=" + Name);
  return Drawn;
}

} // namespace rmstruct
