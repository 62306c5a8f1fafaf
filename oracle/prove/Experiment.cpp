//===- Experiment.cpp - The same calls of the original and the output -----===//

#include "oracle/prove/Experiment.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Constants.h"

using namespace llvm;

namespace rmstruct::prove {

Experiment::Experiment(Interface &Shape, const Options &Mode, World Settings,
                       ArrayRef<Chosen> Schedule)
    : Shape(Shape), Mode(Mode), Shared(std::move(Settings)) {
  assert(!is_contained(Schedule.drop_back(), Chosen::All) && "only the last call is any call");
  for (const Chosen Before : Schedule)
    Calls.emplace_back().Before = Before;
}

/// Each field is one variable. With `--hardware` its value fits its width.
void Experiment::appendElement(std::vector<Byte> &Bytes, const Layout &Element,
                               const std::string &Name, const State *Owner) {
  SmallVector<Term, 8> Unit;
  uint64_t Bit = 0;
  auto Add = [&](const Field &Each) {
    // The passes under --any-pass may rely on what they know of a variable's values.
    const bool IsUnrelated =
        Owner && (!Shared.IsKernel || Owner->Starts[Each.FirstBit / 8] != State::Start::Linked);
    const Role Use = IsUnrelated                   ? Role::Unchosen
                     : Each.Type == Field::Pointer ? Role::Unusual
                                                   : Role::Input;
    const Term Value =
        Mode.Hardware ? variable(Each.Width, Use) : variable(Each.Bits, Use, Each.Width);
    Inputs[Value.node()] = {Name + Each.Path, Each, Owner != nullptr};
    Unit.push_back(resize(Value, Each.Bits, Each.Type == Field::Signed));
    Bit += Each.Bits;
    if (Bit % 8 != 0)
      return;
    const Scalar Whole = Scalar::of(concat(Unit));
    Unit.clear();
    for (unsigned Index = 0; Index < Whole.width() / 8; ++Index)
      Bytes.push_back({Whole, Index});
  };
  auto PadTo = [&](uint64_t End) {
    while (Bit < End) {
      const unsigned Bits = std::min<uint64_t>(End - Bit, 8 - (Bit % 8));
      Add({" (padding in byte " + utostr(Bit / 8) + ")", "", Bit, Bits, Bits});
    }
  };
  for (const Field &Each : Element.Fields) {
    PadTo(Each.FirstBit);
    Add(Each);
  }
  PadTo(8 * Element.Bytes);
}

Byte Experiment::given(PortRun &Run, const Port &Own, uint64_t Offset) {
  while (Run.Given.size() <= Offset)
    appendElement(Run.Given, Own.Element,
                  Run.Label + Own.nameOfElement(Run.Given.size() / Own.Element.Bytes), nullptr);
  return Run.Given[Offset];
}

Span Experiment::spanOf(const Link &Each, unsigned Side) {
  return {Sides[Side].Core->blockOf(*Shape.States[Side][Each.Owner[Side]].Symbol),
          Each.FirstBit[Side], Each.Bits};
}

static std::vector<Byte> contentsOf(Machine &Core, unsigned Block) {
  std::vector<Byte> Bytes;
  for (uint64_t Offset = 0; Offset < Core.block(Block).Size; ++Offset)
    Bytes.push_back(Core.peek(Block, Offset));
  return Bytes;
}

void Experiment::exposeGlobals(unsigned Side) {
  Machine &Core = *Sides[Side].Core;
  Core.Exposed.clear();
  for (const Link &Each : Shape.Links)
    if (!Shape.States[0][Each.Owner[0]].IsPrivate)
      Core.Exposed.push_back(spanOf(Each, Side));
  for (const Port &Own : Shape.Ports)
    for (uint64_t Offset = 0; Own.Is == Port::Variable && Offset < Own.bytes(); ++Offset)
      Core.Exposed.push_back({Core.blockOf(*Own.Symbols[Side]), 8 * Offset, 8});
}

void Experiment::startUp(unsigned Side) {
  Machine &Core = *Sides[Side].Core;
  auto IsDefined = [](const Port &Each) {
    return Each.Is == Port::Variable && Each.Symbols[0]->hasInitializer();
  };
  const bool HasGlobals =
      !Shape.States[0].empty() || !Shape.States[1].empty() || any_of(Shape.Ports, IsDefined);
  const GlobalVariable *List =
      Shape.Functions[Side]->getParent()->getNamedGlobal("llvm.global_ctors");
  std::multimap<uint64_t, Function *> Constructors;
  if (HasGlobals && List && List->hasInitializer())
    for (const Value *Operand : List->getInitializer()->operand_values())
      if (const auto *Entry = dyn_cast<ConstantStruct>(Operand))
        if (auto *F = dyn_cast<Function>(Entry->getOperand(1)); F && !F->isDeclaration())
          Constructors.emplace(Entry->getOperand(0)->getUniqueInteger().getZExtValue(), F);
  exposeGlobals(Side);
  Core.IsAllExposed = all_of(Shape.States[Side], [](const State &Each) {
    return !is_contained(Each.Starts, State::Start::Loose);
  });
  Core.IsStarting = true;
  for (Function *F : make_second_range(Constructors))
    Core.call(*F, {});
  Core.IsStarting = false;
  for (const auto [Index, Each] : enumerate(Shape.Ports))
    if (IsDefined(Each))
      FirstValues[Index][Side] = contentsOf(Core, Core.blockOf(*Each.Symbols[Side]));
}

void Experiment::chooseState(unsigned Side, CallRun &Call) {
  Machine &Core = *Sides[Side].Core;
  auto IsChosen = [&](const State &Each) {
    return Call.Before == Chosen::All || (Call.Before == Chosen::Shared && !Each.IsPrivate);
  };
  for (const auto [Index, Each] : enumerate(Shape.Links))
    if (IsChosen(Shape.States[0][Each.Owner[0]]) || IsChosen(Shape.States[1][Each.Owner[1]]))
      Call.Replaced[Index][Side] = Core.peek(spanOf(Each, Side));
  for (const State &Each : make_filter_range(Shape.States[Side], IsChosen)) {
    const unsigned Block = Core.blockOf(*Each.Symbol);
    std::vector<Byte> Any;
    appendElement(Any, Each.Contents, Each.Name, &Each);
    for (const auto [Offset, Start] : enumerate(Each.Starts))
      if (Start == State::Start::Loose || (Start == State::Start::Linked && Side == 0))
        Core.poke(Block, Offset, Any[Offset]);
  }
  for (const unsigned Index : make_first_range(Call.Replaced))
    if (const Span Bits = spanOf(Shape.Links[Index], Side); Side == 0)
      Call.State[Index] = Core.peek(Bits);
    else
      Core.poke(Bits, Call.State[Index]);
}

bool Experiment::keepsFixedState(unsigned Side, ArrayRef<std::vector<Byte>> Before) {
  Machine &Core = *Sides[Side].Core;
  bool Keeps = true;
  for (auto [Each, Bytes] : zip_equal(Shape.States[Side], Before)) {
    const unsigned Block = Core.blockOf(*Each.Symbol);
    auto HasChanged = [&, &Each = Each, &Bytes = Bytes](uint64_t Offset) {
      return Each.Starts[Offset] == State::Start::Fixed &&
             Core.peek(Block, Offset).value() != Bytes[Offset].value();
    };
    if (none_of(seq<uint64_t>(Bytes.size()), HasChanged))
      continue;
    // A ring buffer would otherwise take one run for each element.
    const bool IsAll = ++Each.Corrections > 2;
    for (auto [Offset, Start] : enumerate(Each.Starts))
      if (Start == State::Start::Fixed && (IsAll || HasChanged(Offset)))
        Start = State::Start::Loose;
    Keeps = false;
  }
  return Keeps;
}

/// Returns the block of each port, or 0.
std::vector<unsigned> Experiment::makePorts(unsigned Side, CallRun &Call, unsigned Number) {
  Machine &Core = *Sides[Side].Core;
  Call.Ports.resize(Shape.Ports.size());
  exposeGlobals(Side);
  std::vector<unsigned> Blocks;
  for (const auto [Index, Own] : enumerate(Shape.Ports)) {
    PortRun &Run = Call.Ports[Index];
    Run.Label = Calls.size() > 1 ? "in call " + utostr(Number + 1) + ", " : "";
    unsigned &Made = Blocks.emplace_back();
    if (Own.Is == Port::Value || Own.Is == Port::Result)
      continue;
    if (Own.Is == Port::Variable) {
      Made = Core.blockOf(*Own.Symbols[Side]);
      for (uint64_t Offset = 0; Offset < Own.bytes(); ++Offset)
        Core.poke(Made, Offset, given(Run, Own, Offset));
    } else {
      Block Fresh = {Block::Port, Own.Name, Side ? Run.Bytes : Own.bytes(),
                     Side ? Run.Alignment : Own.Alignment,
                     Shared.identityOf("port " + utostr(Index) + " " + utostr(Number))};
      Fresh.Growth = Own.Grows ? Own.Element.Bytes : 0;
      if (!Own.IsReturned)
        Fresh.Initial = [this, &Run, Own = &Own](uint64_t Offset) {
          return given(Run, *Own, Offset);
        };
      Made = Core.addBlock(std::move(Fresh));
    }
    Core.block(Made).Padding = Own.Element.padding();
    if (Own.Is == Port::Held)
      Core.poke({Blocks[Own.Holder], 8 * Own.Offset, Core.pointerTo(0).width()},
                Core.pointerTo(Core.block(Made).Object));
    // Code outside cannot know the address of a copy or a result.
    const bool IsExposed = Own.Is != Port::Variable && Own.isOutput() && !Own.IsReturned;
    for (uint64_t Offset = 0; IsExposed && Offset < Own.bytes(); ++Offset)
      Core.Exposed.push_back({Made, 8 * Offset, 8});
  }
  return Blocks;
}

std::vector<Lanes> Experiment::makeArguments(unsigned Side, CallRun &Call,
                                             ArrayRef<unsigned> Blocks) {
  Machine &Core = *Sides[Side].Core;
  const Function &F = *Shape.Functions[0];
  Call.Arguments.resize(F.arg_size());
  std::vector<Lanes> Arguments(F.arg_size());
  for (auto [Own, Run, Block] : zip_equal(Shape.Ports, Call.Ports, Blocks)) {
    if (Own.Is == Port::Memory)
      Arguments[Own.Parameter] = {Core.pointerTo(Core.block(Block).Object)};
    if (Own.Is != Port::Value)
      continue;
    const Argument &Given = *F.getArg(Own.Parameter);
    Lanes &Value = Call.Arguments[Own.Parameter];
    if (Side == 0) {
      std::vector<Byte> Bytes(
          F.getDataLayout().getTypeStoreSize(Given.getType()).getKnownMinValue());
      for (auto [Index, Each] : enumerate(Bytes))
        Each = given(Run, Own, Own.Offset + Index);
      Value = Core.fromBytes(Bytes, Given.getType());
      // A caller in C passes no poison.
      if (!Given.hasAttribute(Attribute::NoUndef) && (!Shared.IsKernel || !F.getSubprogram()))
        for (Scalar &Lane : Value) {
          Lane.Poison = variable(1, Role::Unusual);
          Inputs[Lane.Poison.node()] = {Own.Name + " is poison", {"", "", 0, 1, 1}, false};
        }
    }
    Arguments[Own.Parameter] = Value;
  }
  return Arguments;
}

bool Experiment::makeCall(unsigned Side, CallRun &Call, unsigned Number) {
  Machine &Core = *Sides[Side].Core;
  Function &F = *Shape.Functions[Side];
  const std::vector<unsigned> Blocks = makePorts(Side, Call, Number);
  const std::optional<Lanes> Result = Core.call(F, makeArguments(Side, Call, Blocks));
  Call.Returned[Side] = Core.returned();
  bool IsSettled = true;
  for (auto [Own, Run, Block] : zip_equal(Shape.Ports, Call.Ports, Blocks)) {
    if (Block && Side == 0) {
      Run.Bytes = Core.block(Block).Size;
      Run.Alignment = Core.block(Block).Alignment;
      if (!Own.IsReturned && Run.Bytes > 0)
        given(Run, Own, Run.Bytes - 1);
      // Other code must be shown all of it.
      if (Run.Bytes > Own.bytes() && callsOut()) {
        Own.Count = divideCeil(Run.Bytes, Own.Element.Bytes);
        IsSettled = false;
      }
    }
    if (Own.Is == Port::Result && Result) {
      Run.Left[Side].resize(Own.Offset, {Scalar::undef(8)});
      append_range(Run.Left[Side], Core.toBytes(*Result, F.getReturnType()));
    } else if (Block && Own.isOutput() && Result) {
      Run.Left[Side] = contentsOf(Core, Block);
    }
  }
  return IsSettled;
}

bool Experiment::run(unsigned Side) {
  SideRun &Own = Sides[Side];
  Machine &Core = Own.Core.emplace(*Shape.Functions[Side]->getParent(), Shared, Side == 0);
  for (const State &Each : Shape.States[Side])
    Core.block(Core.blockOf(*Each.Symbol)).Padding = Each.Contents.padding();
  startUp(Side);
  std::vector<std::vector<Byte>> Before;
  for (auto [Number, Call] : enumerate(Calls)) {
    chooseState(Side, Call);
    if (Call.Before == Chosen::All)
      for (const State &Each : Shape.States[Side])
        Before.push_back(contentsOf(Core, Core.blockOf(*Each.Symbol)));
    if (!makeCall(Side, Call, Number))
      return false;
  }
  for (const Link &Each : Shape.Links)
    Own.LastState.push_back(Core.peek(spanOf(Each, Side)));
  return Calls.back().Before != Chosen::All || Core.returned().isZero() ||
         keepsFixedState(Side, Before);
}

bool Experiment::isHopeless() const {
  return any_of(Sides[0].Core->Gaps,
                [](const Incident &Gap) { return Gap.Path.isOnes() && Gap.Condition.isOnes(); });
}

bool Experiment::callsOut() const {
  return any_of(Sides[0].Core->Events, std::mem_fn(&Event::IsCall));
}

const Incident *Experiment::firstOf(std::vector<Incident> Machine::*List, Sample &Values) const {
  for (const SideRun &Side : Sides)
    if (Side.Core)
      for (const Incident &Each : (*Side.Core).*List)
        if (Values.meets(Each.Path) && Values.meets(Each.Condition))
          return &Each;
  return nullptr;
}

std::vector<std::string> Experiment::inputsOf(const Claim &About, Sample &Values) const {
  std::vector<Term> Parts = partsOf({About.Given, About.Broken});
  sort(Parts, [](Term Left, Term Right) { return Left->Id < Right->Id; });
  std::vector<std::string> Lines;
  for (const Term Part : Parts) {
    const auto Found = Inputs.find(Part.node());
    if (Found == Inputs.end())
      continue;
    const auto &[Name, Type, IsState] = Found->second;
    if (!StringRef(Name).ends_with(" is poison"))
      Lines.push_back((IsState ? "state " : "") + Name + " = " + Type.print(Values(Part)));
    else if (Values.meets(Part))
      Lines.push_back(Name);
  }
  return Lines;
}

} // namespace rmstruct::prove
