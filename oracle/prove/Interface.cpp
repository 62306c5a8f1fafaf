//===- Interface.cpp - What goes into a function, and what comes out ------===//

#include "oracle/prove/Interface.h"

#include "oracle/Bench.h"
#include "oracle/kernel/Ports.h"
#include "support/Stop.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/InstrTypes.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/TargetParser/Triple.h"

using namespace llvm;

namespace rmstruct::prove {

/// Each byte is a few terms, and a claim.
static constexpr uint64_t MaxInterfaceBytes = 1 << 20;

std::string Port::nameOfElement(uint64_t Index) const {
  return Count == 1 && Index == 0 ? Name : Name + "[" + utostr(Index) + "]";
}

static Layout layoutOf(const DIType *Type, const Module &M, const Options &Mode) {
  if (plainType(Type) && plainType(Type)->getSizeInBits() > 8 * MaxInterfaceBytes)
    return {plainType(Type)->getSizeInBits() / 8};
  Layout Made = Layout::of(Type, Mode.WidthClasses);
  // The rest of a long double is padding.
  for (Field &Each : Made.Fields)
    if (Each.Type == Field::LongDouble && Triple(M.getTargetTriple()).isX86())
      Each.Bits = Each.Width = std::min(Each.Bits, 80U);
  return Made;
}

static const DIType *resultOf(const Function &F) {
  const DISubprogram *Source = F.getSubprogram();
  return Source && Source->getType() && Source->getType()->getTypeArray().size() > 0
             ? Source->getType()->getTypeArray()[0]
             : nullptr;
}

/// Without debug info, the IR may still name the struct that \p F returns: in `sret`, or as the
/// type of the slot from which clang loads the result.
static Layout resultLayoutOf(const Function &F, const Options &Mode) {
  if (resultOf(F) || Mode.Top.empty())
    return layoutOf(resultOf(F), *F.getParent(), Mode);
  Type *Named = nullptr;
  for (const Argument &Given : F.args())
    Named = Given.hasStructRetAttr() ? Given.getParamStructRetType() : Named;
  if (const auto *First = dyn_cast<AllocaInst>(&F.front().front());
      !Named && First && (!First->hasName() || First->getName() == "retval") &&
      none_of(First->users(), IsaPred<LifetimeIntrinsic>))
    Named = First->getAllocatedType();
  return Named && Named->isStructTy() && !Named->isScalableTy() &&
                 F.getDataLayout().getTypeAllocSize(Named) <= MaxInterfaceBytes
             ? Layout::of(Named, F.getDataLayout())
             : Layout();
}

static const DIType *targetAt(const Layout &Holder, uint64_t Offset) {
  const auto Found =
      find_if(Holder.Fields, [&](const Field &Each) { return Each.FirstBit == 8 * Offset; });
  return Found == Holder.Fields.end() ? nullptr : Found->Target;
}

static void setExtent(Port &Made, const KernelPort &Known, const Options &Mode) {
  const auto Size = Mode.PortElementBytes.find(Known.Name);
  const uint64_t Bytes = Size == Mode.PortElementBytes.end() ? Known.ElementBytes : Size->second;
  const bool IsDescribed = Made.Element.Bytes > 0 && (Made.Element.Bytes == Bytes || Bytes == 0);
  if (!IsDescribed)
    Made.Element =
        Bytes > MaxInterfaceBytes ? Layout{Bytes} : Layout::ofSize(std::max<uint64_t>(Bytes, 1));
  auto Count = Mode.PortExtents.find(Known.Name);
  if (Count == Mode.PortExtents.end())
    Count = Mode.PortExtents.find(StringRef(Known.Name).split('.').first.str());
  const bool IsStated =
      Count != Mode.PortExtents.end() && Known.Passed == KernelPort::Passing::Pointer;
  Made.Count = std::max<uint64_t>(IsStated ? Count->second : Known.Declared, 1);
  Made.Grows = Mode.Top.empty() || (!IsStated && !Known.Declared &&
                                    (Known.Passed == KernelPort::Passing::Pointer || !IsDescribed));
  if (IsDescribed)
    Made.Alignment = Made.Element.alignment();
}

void Interface::addParameters(const Options &Mode) {
  Function &F = *Functions[0];
  const Module &M = *F.getParent();
  const std::vector<KernelPort> Known = portsOf(F);
  for (Argument &Given : F.args()) {
    const Origin Source = originOf(Given);
    const std::string Name = Source.Variable && !Source.Variable->getName().empty()
                                 ? Source.Variable->getName().str()
                             : Given.hasName() ? Given.getName().str()
                                               : "%" + utostr(Given.getArgNo());
    Port Made = {Port::Value, Name,
                 layoutOf(Source.Variable ? Source.Variable->getType() : nullptr, M, Mode)};
    Made.Parameter = Given.getArgNo();
    auto Own = make_filter_range(
        Known, [&](const KernelPort &Each) { return Each.Parameter == Given.getArgNo(); });
    if (Own.empty()) {
      Made.Offset = Source.FirstByte;
      KnowsEachWidth &= Source.Variable != nullptr;
      if (Made.Element.Fields.empty() || Source.IsAddress)
        std::tie(Made.Element, Made.Offset) =
            std::pair(Layout::of(Given.getType(), M.getDataLayout()), 0);
      Ports.push_back(std::move(Made));
      continue;
    }
    Made.Is = Port::Memory;
    Made.IsReturned = Given.hasStructRetAttr();
    Made.Name = Made.IsReturned ? "result" : Own.begin()->Name;
    Made.IsScratch = Given.hasByValAttr();
    if (Made.IsReturned)
      Made.Element = resultLayoutOf(F, Mode);
    else if (!Source.IsAddress)
      Made.Element = layoutOf(targetAt(Made.Element, Source.FirstByte), M, Mode);
    setExtent(Made, *Own.begin(), Mode);
    Made.Alignment = std::max(Made.Alignment, Given.getParamAlign().valueOrOne());
    const unsigned Holder = Ports.size();
    Ports.push_back(std::move(Made));
    for (const KernelPort &Each : drop_begin(Own)) {
      Port Inner = {Port::Held, Each.Name,
                    layoutOf(targetAt(Ports[Holder].Element, *Each.HeldAt), M, Mode)};
      Inner.Holder = Holder;
      Inner.Offset = *Each.HeldAt;
      setExtent(Inner, Each, Mode);
      Ports.push_back(std::move(Inner));
    }
  }
}

void Interface::addResult(const Options &Mode) {
  const Function &F = *Functions[0];
  if (F.getReturnType()->isVoidTy())
    return;
  Port Made = {Port::Result, "result", resultLayoutOf(F, Mode)};
  Made.IsReturned = true;
  const uint64_t Bytes = F.getDataLayout().getTypeStoreSize(F.getReturnType()).getKnownMinValue();
  const std::vector<Field> &Fields = Made.Element.Fields;
  // No register is spent on an empty member at the start.
  if (!Fields.empty() && Fields.front().FirstBit >= 64 && Bytes <= 8)
    Made.Offset = 8;
  if (Mode.Top.empty() || Made.Element.Bytes == 0 ||
      (!Fields.empty() && Fields.back().FirstBit + Fields.back().Width > 8 * (Made.Offset + Bytes)))
    std::tie(Made.Element, Made.Offset) =
        std::pair(Layout::of(F.getReturnType(), F.getDataLayout()), 0);
  Ports.push_back(std::move(Made));
}

static const DIGlobalVariable *sourceOf(const GlobalVariable &Symbol) {
  SmallVector<DIGlobalVariableExpression *, 1> Notes;
  Symbol.getDebugInfo(Notes);
  return Notes.size() == 1 && Notes[0]->getExpression()->getNumElements() == 0
             ? Notes[0]->getVariable()
             : nullptr;
}

static Layout layoutOf(const GlobalVariable &Symbol, const Options &Mode) {
  const DataLayout &DL = Symbol.getParent()->getDataLayout();
  Type *Whole = Symbol.getValueType();
  const uint64_t Bytes = Whole->isSized() ? DL.getTypeAllocSize(Whole).getKnownMinValue() : 0;
  if (Bytes > MaxInterfaceBytes)
    return {Bytes};
  const DIGlobalVariable *Source = sourceOf(Symbol);
  Layout Made = layoutOf(Source ? Source->getType() : nullptr, *Symbol.getParent(), Mode);
  return Source && Made.Bytes == Bytes ? Made : Layout::of(Whole, DL);
}

/// All that the module's other entries reach, apart from its constructors and the kernel behind \p
/// F.
static Symbols usedByOthers(Function &F) {
  auto IsOther = [&](const GlobalValue &Symbol) {
    const auto *Code = dyn_cast<Function>(&Symbol);
    return &Symbol != &F && Symbol.getName() != "llvm.global_ctors" &&
           !(Code && isFlatKernel(*Code) && any_of(Code->users(), [&](const User *Call) {
               return isa<CallBase>(Call) && cast<CallBase>(Call)->getFunction() == &F;
             }));
  };
  Symbols Entries;
  for (GlobalValue &Symbol : F.getParent()->global_values())
    if (!Symbol.isDiscardableIfUnused() && IsOther(Symbol))
      Entries.insert(&Symbol);
  return reachedFrom(Entries, [&](const GlobalValue &Symbol) { return &Symbol != &F; });
}

void Interface::addGlobals(const Options &Mode) {
  for (const unsigned Side : {0, 1}) {
    Symbols Roots;
    Roots.insert(Functions[Side]);
    const Symbols Others = usedByOthers(*Functions[Side]);
    for (GlobalValue *Reached : reachedFrom(Roots)) {
      auto *Symbol = dyn_cast<GlobalVariable>(Reached);
      if (!Symbol || Symbol->isConstant() || Symbol->getName().starts_with("rm_struct.check.") ||
          any_of(Ports, [&](const Port &Each) { return Each.Symbols[Side] == Symbol; }))
        continue;
      const DIGlobalVariable *Source = sourceOf(*Symbol);
      const std::string Name = (Source && Side == 0 ? Source->getName() : Symbol->getName()).str();
      Layout Contents = Side == 0 ? layoutOf(*Symbol, Mode)
                                  : Layout::of(Symbol->getValueType(), Symbol->getDataLayout());
      GlobalVariable *Twin = Functions[1 - Side]->getParent()->getNamedGlobal(Symbol->getName());
      if (!Symbol->hasLocalLinkage() && Twin && !Twin->hasLocalLinkage() && !Twin->isConstant()) {
        Port Made = {Port::Variable, Name, std::move(Contents)};
        Made.Symbols = Side == 0 ? std::array{Symbol, Twin} : std::array{Twin, Symbol};
        if (Made.Element.Bytes > 0)
          Ports.push_back(std::move(Made));
        continue;
      }
      const bool MayHide = is_contained(Mode.State, Name) || Symbol->isDiscardableIfUnused() ||
                           (Side == 0 && !Twin && Symbol->isDeclaration());
      if (!MayHide)
        Obstacle = "only one side has the visible variable '" + Name + "'";
      const bool IsPrivate = !Others.contains(Symbol) || isSimulationCode(*Symbol);
      const uint64_t Bytes = Contents.Bytes;
      States[Side].push_back(
          {Symbol, Name, std::move(Contents), IsPrivate,
           std::vector(Bytes, IsPrivate ? State::Start::Fixed : State::Start::Loose)});
    }
  }
}

void Interface::addLink(Link Made) {
  for (const unsigned Side : {0, 1})
    if (Made.FirstBit[Side] + Made.Bits > 8 * States[Side][Made.Owner[Side]].Contents.Bytes)
      return;
  for (const unsigned Side : {0, 1})
    for (uint64_t Byte = Made.FirstBit[Side] / 8; 8 * Byte < Made.FirstBit[Side] + Made.Bits;
         ++Byte)
      States[Side][Made.Owner[Side]].Starts[Byte] = State::Start::Linked;
  Links.push_back(Made);
}

/// The start of \p Path that \p Wanted names, which has no subscripts. Bit-fields and merged fields
/// have the name of the first, and then an underscore.
static std::optional<StringRef> partNamed(StringRef Path, StringRef Wanted) {
  auto EndsName = [](char Letter) { return Letter == '.' || Letter == '['; };
  for (StringRef Rest = Path;;) {
    if (Wanted.empty() || Wanted.starts_with("_"))
      return Path.drop_back(Rest.size());
    while (Rest.starts_with("["))
      Rest = Rest.split(']').second;
    const StringRef Name = Rest.take_front(1 + Rest.substr(1).take_until(EndsName).size());
    if (Name.empty() || !Wanted.consume_front(Name))
      return std::nullopt;
    Rest = Rest.drop_front(Name.size());
  }
}

bool Interface::linkByPath(unsigned Whole, unsigned Piece, StringRef Path) {
  std::vector<const Field *> Named;
  // The first bit of each place that has this path, if it is in an array.
  MapVector<StringRef, uint64_t> Places;
  for (const auto Spelling : {&Field::Path, &Field::ShortPath})
    if (Named.empty())
      for (const Field &Each : States[0][Whole].Contents.Fields)
        if (const std::optional<StringRef> Place = partNamed(Each.*Spelling, Path)) {
          Named.push_back(&Each);
          Places.try_emplace(*Place, Each.UnitBit);
        }
  const Layout &Own = States[1][Piece].Contents;
  if (Named.empty() || Own.Fields.empty())
    return false;

  // Scalars of exact widths, each for one field or for several in a row.
  const unsigned Bits = Own.Fields.front().Bits;
  uint64_t Total = 0;
  for (const Field *Each : Named)
    Total += Each->Width;
  const bool IsOneToOne = Named.size() == Own.Fields.size() && Bits <= Named.front()->Bits;
  if (IsOneToOne || (Total == Bits * Own.Fields.size() && Total < 8 * Own.Bytes)) {
    for (uint64_t Done = 0; const Field *Each : Named) {
      const unsigned Width = IsOneToOne ? Bits : Each->Width;
      addLink({{Whole, Piece},
               {Each->FirstBit, Own.Fields[Done / Bits].FirstBit + (Done % Bits)},
               Width});
      Done += Width;
    }
    return true;
  }
  const uint64_t Bytes = Own.Bytes / Places.size();
  for (const auto [Index, Place] : enumerate(Places))
    for (uint64_t Byte = 0; Byte < Bytes; ++Byte)
      addLink({{Whole, Piece}, {Place.second + (8 * Byte), 8 * ((Index * Bytes) + Byte)}, 8});
  return true;
}

void Interface::linkState(unsigned Piece) {
  const State &Own = States[1][Piece];
  // A guard that only opens the simulation's streams no longer says what the original's does: that
  // all of its variable is yet to be initialised.
  if (Own.Symbol->getName().starts_with("_ZGV") && all_of(Own.Symbol->users(), [](const User *U) {
        return isa<Instruction>(U) && isSimulationCode(*cast<Instruction>(U)->getFunction());
      }))
    return;
  // LLVM numbers a name that is taken, and the one field of a stream is all of it.
  const StringRef Plain = StringRef(Own.Name).rtrim("0123456789").rtrim('.');
  for (const StringRef Name :
       {StringRef(Own.Name), Plain, Plain.ends_with(".fifo") ? Plain.rsplit('.').first : Plain})
    for (const auto [Whole, Other] : enumerate(States[0])) {
      const bool HasWholeBytes =
          all_of(Own.Contents.Fields, [](const Field &Each) { return Each.Bits % 8 == 0; });
      if (Name == Other.Symbol->getName() && Own.Contents.Bytes == Other.Contents.Bytes &&
          (HasWholeBytes || Own.Symbol->getValueType() == Other.Symbol->getValueType())) {
        linkAll(Whole, Piece);
        return;
      }
      for (const StringRef Start : {Other.Symbol->getName(), StringRef(Other.Name)})
        if (StringRef Path = Name;
            Path.consume_front(Start) && !Path.starts_with("_") && linkByPath(Whole, Piece, Path))
          return;
    }
}

/// A pointer of any value could not be followed, so a private one is left to be shown fixed.
void Interface::linkAll(unsigned Whole, unsigned Piece) {
  const State &Own = States[0][Whole];
  std::vector<bool> IsKept(Own.Contents.Bytes);
  for (const Field &Each : Own.Contents.Fields)
    if (Each.Type == Field::Pointer && Own.IsPrivate)
      std::fill_n(IsKept.begin() + (Each.FirstBit / 8), Each.Bits / 8, true);
  for (uint64_t Byte = 0; Byte < Own.Contents.Bytes; ++Byte)
    if (!IsKept[Byte])
      addLink({{unsigned(Whole), Piece}, {8 * Byte, 8 * Byte}, 8});
}

Interface::Interface(Function &Original, Function &Output, const Options &Mode)
    : Functions{&Original, &Output} {
  addParameters(Mode);
  addResult(Mode);
  addGlobals(Mode);
  for (const Port &Each : Ports)
    if (Each.Count > MaxInterfaceBytes / std::max<uint64_t>(Each.Element.Bytes, 1))
      Obstacle = "there is more than 1 MiB in '" + Each.Name + "'";
  for (const State &Each : States[0])
    if (Each.Contents.Bytes > MaxInterfaceBytes)
      Obstacle = "there is more than 1 MiB in '" + Each.Name + "'";
  for (unsigned Piece = 0; Obstacle.empty() && Piece < States[1].size(); ++Piece)
    linkState(Piece);
}

} // namespace rmstruct::prove
