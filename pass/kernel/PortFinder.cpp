//===- PortFinder.cpp - Find the ports of a kernel, and their stated sizes ===//

#include "kernel/PortFinder.h"

#include "layout/Offset.h"
#include "layout/TypeShapes.h"
#include "support/AddressSpaces.h"
#include "support/DeclaredExtents.h"
#include "support/Pragmas.h"
#include "support/SourceNames.h"

using namespace llvm;

namespace rmstruct {

/// The names that `--port` may call \p Held by, from the most exact: "w.rows.2.data", then
/// "w.rows.data" for that of each element, then "w" for all in a struct that is passed by value.
static SmallVector<std::string, 3> namesOfHeld(const TopPort &Holder, const HeldPointer &Held) {
  std::string InEach = Holder.Name;
  for (const StringRef Part : split(Held.Path, '.'))
    if (!all_of(Part, isDigit))
      InEach += "." + Part.str();
  // The name of an array of pointers alone is taken: it sizes the array.
  return {Holder.Name + Held.Path, InEach == Holder.Name ? InEach + ".each" : InEach,
          Holder.IsByValue ? Holder.Name : Holder.Name + Held.Path};
}

PortFinder::PortFinder(Function &Top, const Options &Opts, TopFunction &Made)
    : Top(Top), Opts(Opts), Made(Made), Declared(declaredExtentsOf(Top)) {}

void PortFinder::addParameters() {
  for (Argument &Param : Top.args())
    if (isOrdinaryPointer(Param.getType(), Top.getDataLayout()))
      addPointer(Param);
    else if (Param.getType()->isPointerTy())
      Candidates.push_back(pointerParameterOf(Param).Name);
  for (Argument &Param : Top.args())
    if (!Param.getType()->isPointerTy())
      addValue(Param);
}

Error PortFinder::checkRequests() const {
  for (const std::string &Name : make_first_range(Opts.PortExtents))
    if (!is_contained(Candidates, Name))
      return noMatch("--port=" + Name, "pointer parameter of '" + Opts.Top + "'", Candidates);
  for (const auto &[Name, Bytes] : Opts.PortElementBytes)
    if (Bytes >= static_cast<uint64_t>(Offset::Limit))
      return createStringError("--port=" + Name + " is too large");
  return Contradiction.empty() ? Error::success() : createStringError(Contradiction);
}

/// The first of \p Names that has a `--port` decides.
void PortFinder::setSize(TopPort &Port, ArrayRef<std::string> Names) {
  append_range(Candidates, Names);
  Port.ElementBytes = Port.Target ? Port.Target->getSizeInBits() / 8 : 0;
  if (const uint64_t Bytes = declaredElementBytesOf(Top).lookup(Port.Name);
      Port.ElementBytes == 0 && !Port.IsShared && Bytes < static_cast<uint64_t>(Offset::Limit))
    Port.ElementBytes = Bytes;
  for (const Pragma &P : pragmasOf(Top))
    if (P.Name == "interface" && is_contained(Names, P.Subject) && !Port.IsReference)
      Port.Depth = std::max(Port.Depth, P.number("depth").value_or(0));
  const auto *Name = find_if(Names, [&](const auto &N) { return Opts.PortExtents.contains(N); });
  if (Name == Names.end())
    return;
  Port.Extent = Opts.PortExtents.at(*Name);
  const auto Bytes = Opts.PortElementBytes.find(*Name);
  if (Bytes == Opts.PortElementBytes.end() || Bytes->second >= static_cast<uint64_t>(Offset::Limit))
    return;
  if (Port.ElementBytes == 0)
    Port.ElementBytes = Bytes->second;
  else if (Port.ElementBytes != Bytes->second)
    Contradiction = "--port=" + *Name + " gives an element " + utostr(Bytes->second) +
                    " bytes, but that of '" + Port.Name + "' has " + utostr(Port.ElementBytes);
}

/// Each pointer in an array must be a field of its own to be a port, so if one of them has a size,
/// \p Port is given a type without such arrays.
void PortFinder::separateHeldPointers(TopPort &Port) {
  const bool HasInEach = pointeeOf(Port.Target) || !pointersIn(Port.Target).empty();
  if (!hasArrayOfPointers(Port.Target) && !(Port.Extent > 1 && HasInEach))
    return;
  const DIType *Numbered = withNumberedElements(*Top.getParent(), Port.Target, Port.Extent);
  bool IsSized = false;
  for (const HeldPointer &Held : pointersIn(Numbered)) {
    if (Held.IsInArray || isa<DISubroutineType>(pointeeOf(Held.Type)))
      continue;
    TopPort Trial;
    setSize(Trial, namesOfHeld(Port, Held));
    IsSized |= Trial.Extent > 0 || Trial.Depth > 0;
  }
  if (!IsSized)
    return;
  Port.Target = Numbered;
  Port.ElementBytes *= std::max<uint64_t>(Port.Extent, 1);
  Port.Extent = std::min<uint64_t>(Port.Extent, 1);
}

void PortFinder::addPointer(Argument &Param) {
  TopPort Port;
  static_cast<PointerParameter &>(Port) = pointerParameterOf(Param);
  Port.Parameter = Param.getArgNo();
  Port.Extent = Declared.lookup(Port.Name);
  // The extent of a struct that is passed by value is that of all the pointers in it.
  if (Port.IsByValue)
    Candidates.push_back(Port.Name);
  else
    setSize(Port, {Port.Name, sourceParameterOf(Param).Name});
  // A constructor may have told others where an object is.
  Port.IsPrivate = Port.IsByValue && (Param.hasStructRetAttr() || !Port.Target ||
                                      !(Port.Target->getFlags() & DINode::FlagNonTrivial));
  const Module &M = *Top.getParent();
  Port.IsOutOfReach = !isEntryPoint(Top) && !canPointToStack(Param.getType(), M);
  const bool HasOneSpace = M.getDataLayout().getAllocaAddrSpace() == 0 && !isSPIR(M) &&
                           Param.getType()->getPointerAddressSpace() == 0 && !isEntryPoint(Top);
  if (HasOneSpace && !Param.hasStructRetAttr())
    separateHeldPointers(Port);
  Made.Ports.push_back(Port);
  if (Param.hasStructRetAttr())
    return;
  for (const HeldPointer &Held : pointersIn(Port.Target)) {
    TopPort Inner;
    Inner.Name = Port.Name + Held.Path;
    Inner.Target = pointeeOf(Held.Type);
    Inner.IsVolatile = pointsToVolatile(Held.Type);
    Inner.Parameter = Port.Parameter;
    Inner.HeldAt = Held.Offset;
    if (HasOneSpace && !Held.IsInArray && !isa<DISubroutineType>(Inner.Target))
      setSize(Inner, namesOfHeld(Port, Held));
    Inner.Extent = Inner.Extent > 0 ? Inner.Extent : Inner.Depth;
    // A reference leads to one object, and hardware has no other way to reach it.
    if (Inner.Extent == 0 && Opts.Hardware && Inner.ElementBytes > 0 && Port.Extent <= 1)
      Inner.Extent = stripQualifiers(Held.Type)->getTag() == dwarf::DW_TAG_reference_type;
    if (Inner.Extent > 0)
      Made.Ports.push_back(Inner);
    else if (describesStruct(Inner.Target))
      Made.Unfollowed.push_back({Inner.Name, Param.getArgNo(), Held.Offset, Inner.Target});
  }
}

/// Some ABIs pass the pointers in a struct as integers.
void PortFinder::addValue(Argument &Param) {
  const SourceParameter Source = sourceParameterOf(Param);
  for (const HeldPointer &Held : pointersIn(Source.Type)) {
    const std::string Name = Source.Name + Held.Path;
    auto IsThis = [&](const auto &Known) { return Known.Name == Name; };
    if (describesStruct(pointeeOf(Held.Type)) && none_of(Made.Ports, IsThis) &&
        none_of(Made.Unfollowed, IsThis))
      Made.Unfollowed.push_back({Name, Param.getArgNo(), Held.Offset, pointeeOf(Held.Type)});
  }
}

void PortFinder::addShared(GlobalVariable &Global, Argument &Param) {
  TopPort &Port = Made.Ports.emplace_back();
  Port.Name = Param.getName();
  Port.Parameter = Param.getArgNo();
  Port.IsShared = true;
  for (Pragma P : pragmasOf(Global)) {
    P.Subject.insert(0, Port.Name);
    addPragmas(*Param.getParent(), {P});
  }
  Type *Whole = Global.getValueType();
  const DataLayout &DL = Top.getDataLayout();
  if (!Whole->isSized() || DL.getTypeAllocSize(Whole) == 0) {
    setSize(Port, Port.Name);
    if (Whole->isArrayTy())
      Port.ElementBytes = DL.getTypeAllocSize(Whole->getArrayElementType());
    return;
  }
  Port.WholeType = Whole;
  Port.ElementBytes = DL.getTypeAllocSize(Whole);
  if (const DIVariable *Source = sourceVariableOf(Global)) {
    Port.Target = stripQualifiers(Source->getType());
    Port.IsVolatile = hasQualifier(Source->getType(), dwarf::DW_TAG_volatile_type);
  }
}

} // namespace rmstruct
