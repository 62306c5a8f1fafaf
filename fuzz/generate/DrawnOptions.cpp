//===- DrawnOptions.cpp - Options of the pass that fit a given module -----===//

#include "fuzz/generate/DrawnOptions.h"

#include "Parameters.h"
#include "oracle/Bench.h"
#include "oracle/pipeline/PipelineText.h"
#include "prepare/Copies.h"
#include "support/SourceNames.h"
#include "support/Types.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"

#include <set>

using namespace llvm;

namespace rmstruct {

std::string DrawnOptions::pipeline() const { return withParameters(pipelineOf(Sure), Guessed); }

std::string DrawnOptions::dropGuess(StringRef Refusal) {
  assert(!Guessed.empty() && "the sure options stay");
  auto Named = find_if(Guessed, [&](StringRef Guess) {
    return Refusal.contains(("--" + Guess.split('=').first).str());
  });
  if (Named == Guessed.end())
    --Named;
  std::string Dropped = std::move(*Named);
  Guessed.erase(Named);
  return Dropped;
}

/// A pipeline has no way to quote a name.
static bool fitsPipeline(StringRef Name) {
  return !Name.empty() &&
         all_of(Name, [](char C) { return isAlnum(C) || StringRef("_.:$").contains(C); });
}

bool canBeNamedAsTop(const Function &F) {
  return !F.isDeclarationForLinker() && fitsPipeline(F.getName()) && !F.getName().contains(".flat");
}

static bool isWritablePointer(const Value *Given) {
  const auto *Global = dyn_cast<GlobalVariable>(Given);
  return Given->getType()->isPointerTy() && (!Global || !Global->isConstant());
}

std::string drawTop(const Module &M, Random &Choose) {
  std::vector<StringRef> Tickets;
  for (const Function &F : M) {
    if (!canBeNamedAsTop(F) || !canClone(F))
      continue;
    size_t Pointers = 0;
    for (const User *U : F.users())
      if (const auto *Call = dyn_cast<CallBase>(U))
        Pointers = std::max<size_t>(Pointers, count_if(Call->args(), isWritablePointer));
    const size_t Weight = (F.use_empty() ? 1 : 2) + (12 * std::min<size_t>(Pointers, 2)) +
                          std::min(F.getInstructionCount() / 20, 8U);
    Tickets.insert(Tickets.end(), Weight, F.getName());
  }
  return Tickets.empty() ? "" : Choose.pick(Tickets).str();
}

namespace {

class OptionDrawer {
public:
  OptionDrawer(const OptionSource &From, Options Stated) : From(From), M(From.Subject) {
    Drawn.Sure = std::move(Stated);
    if (const Symbols Tops = functionsNamed(M, Drawn.Sure.Top);
        !Drawn.Sure.Top.empty() && Tops.size() == 1) {
      Top = cast<Function>(Tops.front());
      Ports = portsOf(*Top);
    }
  }

  /// Of the pointers that ports hold, only those that \p Follows get an extent.
  Error measurePorts(function_ref<bool()> Follows);
  void shortenAPort(Random &Choose);
  void drawHardware(Random &Choose);
  Error drawAnyMode(Random &Choose);

  DrawnOptions Drawn;

private:
  Error run();
  void stateExtent(const KernelPort &Port, const PortUse &Use);
  void guess(StringRef Option, const std::vector<std::string> &Names, Random &Choose,
             StringRef Suffix = "");
  std::vector<std::string> structVariables(bool WithFunction) const;
  std::vector<std::string> privateVisibleVariables() const;

  const OptionSource &From;
  Module &M;
  Function *Top = nullptr;
  std::vector<KernelPort> Ports;
  std::optional<MeasuredRun> Measured;
};

} // namespace

Error OptionDrawer::run() {
  if (Measured || !From.Jit)
    return Error::success();
  return measure(*From.Jit, From.Program, Top ? Top->getName() : "", Ports, From.Setup)
      .moveInto(Measured);
}

void OptionDrawer::stateExtent(const KernelPort &Port, const PortUse &Use) {
  // A port that is never passed may have any extent. Constant subscripts seldom pass this one.
  constexpr uint64_t UnusedExtent = 16;
  Options &Sure = Drawn.Sure;
  const bool IsStated = Sure.PortExtents.contains(Port.Name);
  const bool HasSize = Port.IsDescribed || Sure.PortElementBytes.contains(Port.Name);
  const uint64_t Bytes = Port.ElementBytes ? Port.ElementBytes : std::max<int64_t>(Use.High, 1);
  const uint64_t Count =
      Drawn.IsCalled ? std::max<uint64_t>(divideCeil(Use.High, Bytes), 1) : UnusedExtent;
  // The pass may refuse a call that it can tell the wrapper would stop.
  if (const uint64_t Stated = IsStated ? Sure.PortExtents[Port.Name] : Port.Declared;
      Use.Low < 0 || (HasSize && Stated > 0 && Stated < Count))
    Drawn.MustBeAccepted = false;
  const bool IsOne =
      Port.Passed == KernelPort::Passing::OneObject && (!Drawn.IsCalled || Count == 1);
  if (Port.Passed == KernelPort::Passing::Copy || Top->getArg(Port.Parameter)->hasStructRetAttr() ||
      !fitsPipeline(Port.Name) || (HasSize && (IsStated || Port.Declared || IsOne)))
    return;
  if (Port.HeldAt) {
    Drawn.Guessed.push_back("port=" + Port.Name + "=" + utostr(Count));
    return;
  }
  // An extent that the author states counts elements that only debug info describes.
  Sure.PortExtents[Port.Name] = Count;
  if (!HasSize)
    Sure.PortElementBytes[Port.Name] = Bytes;
}

Error OptionDrawer::measurePorts(function_ref<bool()> Follows) {
  if (!Top) {
    Drawn.MustBeAccepted = Drawn.Sure.Top.empty();
    return Error::success();
  }
  // An optimiser may have taken a parameter from a function that only its module sees.
  const bool HasEachStated = all_of(Drawn.Sure.PortExtents, [&](const auto &Stated) {
    return any_of(Ports, [&](const KernelPort &Port) { return Port.Name == Stated.first; });
  });
  erase_if(Ports, [&](const KernelPort &Port) { return Port.HeldAt && !Follows(); });
  if (Error Failure = run())
    return Failure;
  Drawn.IsCalled = Measured && Measured->Calls > 0;
  Drawn.MustBeAccepted = HasEachStated && canClone(*Top) &&
                         (Ports.empty() || (Drawn.IsCalled && Measured->IsComplete));
  for (auto [Number, Port] : enumerate(Ports))
    stateExtent(Port, Measured ? Measured->Ports[Number] : PortUse());
  return Error::success();
}

/// The wrapper must then stop the call, unless the pass can tell and refuses.
void OptionDrawer::shortenAPort(Random &Choose) {
  auto &Extents = Drawn.Sure.PortExtents;
  if (Extents.empty())
    return;
  uint64_t &Count = std::next(Extents.begin(), Choose.below(Extents.size()))->second;
  if (Count == 1)
    return;
  --Count;
  Drawn.MustBeAccepted = false;
}

void OptionDrawer::guess(StringRef Option, const std::vector<std::string> &Names, Random &Choose,
                         StringRef Suffix) {
  if (const std::string Name = Names.empty() ? "" : Choose.pick(Names); fitsPipeline(Name))
    Drawn.Guessed.push_back((Option + "=" + Name + Suffix).str());
}

/// An aggregate of more takes LLVM's code generator seconds.
static constexpr uint64_t MaxAggregateBytes = 128;

/// Those of the kernel if there is one. `pack` names a local with its function, and `aggregate`
/// without.
std::vector<std::string> OptionDrawer::structVariables(bool WithFunction) const {
  Symbols Within;
  for (GlobalValue &Symbol : M.global_values())
    if (!Top || &Symbol == Top)
      Within.insert(&Symbol);
  std::vector<std::string> Names;
  auto Add = [&](Value &Storage, Type *Whole, const Function *Owner) {
    const DIVariable *Source = sourceVariableOf(Storage);
    const StringRef Name = Source && Owner ? Source->getName() : Storage.getName();
    if (holdsStruct(Whole) && !Storage.use_empty() && !Name.empty() && !Name.contains('.') &&
        !Name.starts_with("_") && Name != "retval" &&
        (WithFunction ||
         M.getDataLayout().getTypeAllocSize(stripArrays(Whole)).getKnownMinValue() <=
             MaxAggregateBytes))
      Names.push_back((Owner && WithFunction ? sourceNameOf(*Owner) + ":" : "") + Name.str());
  };
  for (GlobalValue *Symbol : reachedFrom(std::move(Within))) {
    if (isa<GlobalVariable>(Symbol) && !Symbol->isDeclaration())
      Add(*Symbol, Symbol->getValueType(), nullptr);
    if (auto *F = dyn_cast<Function>(Symbol))
      for (Instruction &I : instructions(F))
        if (auto *Slot = dyn_cast<AllocaInst>(&I))
          Add(*Slot, Slot->getAllocatedType(), F);
  }
  return Names;
}

/// The visible variables that only the kernel uses.
std::vector<std::string> OptionDrawer::privateVisibleVariables() const {
  Symbols Kernel;
  Kernel.insert(Top);
  Kernel = reachedFrom(std::move(Kernel));
  Symbols Outside;
  for (GlobalValue &Symbol : M.global_values())
    if (!Kernel.contains(&Symbol) || (From.Bench && From.Bench->getNamedValue(Symbol.getName()) &&
                                      !From.Bench->getNamedValue(Symbol.getName())->use_empty()))
      Outside.insert(&Symbol);
  Outside = reachedFrom(std::move(Outside), [&](const GlobalValue &Next) { return &Next != Top; });
  std::vector<std::string> Names;
  for (GlobalValue *Symbol : Kernel)
    if (auto *Global = dyn_cast<GlobalVariable>(Symbol);
        Global && Global->hasInitializer() && Global->hasExternalLinkage() &&
        !Global->isConstant() && !Outside.contains(Global))
      Names.push_back(Global->getName().str());
  return Names;
}

static bool looksLikeFifo(const DICompositeType &Class) {
  return any_of(Class.getElements(), [](const DINode *Member) {
    return isa_and_present<DISubprogram>(Member) &&
           is_contained({"read", "get", "pop", "read_nb", "write", "put", "push", "write_nb"},
                        cast<DISubprogram>(Member)->getName());
  });
}

static bool mayHaveWidth(const DICompositeType &Class) {
  const DITemplateParameterArray Arguments = Class.getTemplateParams();
  const auto *First =
      Arguments.empty() ? nullptr : dyn_cast_or_null<DITemplateValueParameter>(Arguments[0]);
  const auto *Width =
      First ? mdconst::dyn_extract_or_null<ConstantInt>(First->getValue()) : nullptr;
  return Width && Width->getBitWidth() > 8 && !Width->isZero() &&
         Width->getValue().ule(Class.getSizeInBits());
}

void OptionDrawer::drawHardware(Random &Choose) {
  if (!Top)
    return;
  DebugInfoFinder Described;
  Described.processModule(M);
  std::set<std::string> Classes;
  for (const DIType *Type : Described.types())
    if (const auto *Class = dyn_cast<DICompositeType>(Type))
      if (const StringRef Name = Class->getName().split('<').first;
          fitsPipeline(Name) && !Name.starts_with("_") &&
          (looksLikeFifo(*Class) || mayHaveWidth(*Class)))
        Classes.insert(((looksLikeFifo(*Class) ? "stream=" : "width=") + Name).str());
  // Only under these options do such classes mean anything, and few programs have them.
  const unsigned Chance = Classes.empty() ? 55 : 80;
  Drawn.Sure.Hardware |= Choose.percent(Chance);
  if (!Drawn.Sure.Hardware)
    return;
  for (const std::string &Parameter : Classes)
    if (Drawn.Guessed.size() < 6 && Choose.percent(80))
      Drawn.Guessed.push_back(Parameter);

  std::vector<std::string> Names;
  for (const KernelPort &Port : Ports)
    if (Port.ElementBytes <= MaxAggregateBytes ||
        any_of(Drawn.Guessed, [](StringRef Guess) { return Guess.starts_with("stream="); }))
      Names.push_back(Port.Name);
  if (Names.empty() || Choose.percent(25))
    Names = structVariables(/*WithFunction=*/false);
  if (const char *Rounding = Choose.pick({"", "", ":byte"}); Choose.percent(40))
    guess("aggregate", Names, Choose, Rounding);
  if (Choose.percent(40))
    guess("state", privateVisibleVariables(), Choose);
  if (!Choose.percent(Chance))
    return;
  Drawn.Guessed.emplace_back("kernel-only");
  if (Choose.percent(80))
    Drawn.Guessed.emplace_back(Choose.pick({"emit=c", "emit=vitis"}));
}

Error OptionDrawer::drawAnyMode(Random &Choose) {
  Drawn.Sure.AssumeSubscripts &= !Choose.percent(15);
  if (Choose.percent(12))
    guess("pack", structVariables(/*WithFunction=*/true), Choose);
  const bool Allocates = any_of(M, [](const Function &F) {
    return is_contained({"malloc", "calloc"}, F.getName()) || F.getName().starts_with("_Znw");
  });
  if (!Allocates || Drawn.Sure.PoolNodes || !Choose.percent(40))
    return Error::success();
  if (Error Failure = run())
    return Failure;
  // A pool that is too small makes an allocation fail. One that just suffices tests the free list.
  constexpr uint64_t MaxBlocks = 10000;
  if (!Measured || (Measured->IsComplete && Measured->Blocks <= MaxBlocks))
    Drawn.Sure.PoolNodes = std::max<uint64_t>(Measured ? Measured->Blocks : 0, 1) +
                           (Choose.percent(50) ? Choose.below(300) : 0);
  return Error::success();
}

Expected<DrawnOptions> withExtents(const OptionSource &From, Options Stated) {
  OptionDrawer Drawer(From, std::move(Stated));
  if (Error Failure = Drawer.measurePorts([] { return false; }))
    return Failure;
  return std::move(Drawer.Drawn);
}

Expected<DrawnOptions> drawOptions(const OptionSource &From, Options Stated, Random &Choose) {
  OptionDrawer Drawer(From, std::move(Stated));
  if (Error Failure = Drawer.measurePorts([&] { return Choose.percent(35); }))
    return Failure;
  if (Choose.percent(5))
    Drawer.shortenAPort(Choose);
  Drawer.drawHardware(Choose);
  if (Error Failure = Drawer.drawAnyMode(Choose))
    return Failure;
  return std::move(Drawer.Drawn);
}

} // namespace rmstruct
