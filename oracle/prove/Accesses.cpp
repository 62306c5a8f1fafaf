//===- Accesses.cpp - Where a pointer leads, and what is there ------------===//

#include "oracle/prove/Machine.h"

#include "llvm/IR/Constants.h"

using namespace llvm;

namespace rmstruct::prove {

static constexpr uint64_t MaxBlockBytes = 1 << 24;
static constexpr uint64_t MaxTargets = 1 << 13;

SmallVector<std::pair<Type *, uint64_t>, 1> lanesOf(Type *Whole, const DataLayout &DL) {
  SmallVector<std::pair<Type *, uint64_t>, 1> All;
  auto Add = [&](Type *Part, uint64_t Start) {
    for (const auto &[Lane, Bit] : lanesOf(Part, DL))
      All.emplace_back(Lane, Start + Bit);
  };
  if (auto *Record = dyn_cast<StructType>(Whole))
    for (const auto [Index, Part] : enumerate(Record->elements()))
      Add(Part, DL.getStructLayout(Record)->getElementOffsetInBits(Index));
  else if (auto *Row = dyn_cast<ArrayType>(Whole))
    for (uint64_t Index = 0; Index < Row->getNumElements(); ++Index)
      Add(Row->getElementType(), Index * DL.getTypeAllocSizeInBits(Row->getElementType()));
  else if (auto *Vector = dyn_cast<FixedVectorType>(Whole))
    for (uint64_t Index = 0; Index < Vector->getNumElements(); ++Index)
      Add(Vector->getElementType(), Index * DL.getTypeSizeInBits(Vector->getElementType()));
  else if (Whole->isSized() && !Whole->isScalableTy())
    All.emplace_back(Whole, 0);
  return All;
}

unsigned Machine::addBlock(Block Made) {
  Made.Identity = Made.Identity ? Made.Identity : Shared.newIdentity();
  Made.Object = Objects.size();
  Objects.push_back({unsigned(Blocks.size())});
  Blocks.push_back(std::move(Made));
  return Blocks.size() - 1;
}

unsigned Machine::blockOf(GlobalValue &Symbol) {
  if (const unsigned Known = Symbols.lookup(&Symbol))
    return Known;
  Block Made = {Block::Global, Symbol.getName().str(), 0, Symbol.getPointerAlignment(DL)};
  Made.Symbol = &Symbol;
  Made.Identity = Symbol.hasName() ? Shared.identityOf(Symbol.getName()) : 0;
  if (auto *Variable = dyn_cast<GlobalVariable>(&Symbol);
      Variable && Variable->getValueType()->isSized()) {
    Made.Size = DL.getTypeAllocSize(Variable->getValueType());
    Made.IsConstant = Variable->isConstant();
  }
  const unsigned Number = addBlock(std::move(Made));
  return Symbols[&Symbol] = Number;
}

Scalar Machine::pointerTo(unsigned Object) const {
  return {zero(PointerBits), zero(PointerBits), zero(1), constant(ObjectBits, Object)};
}

static SmallVector<unsigned, 2> choicesOf(Term Choice) {
  if (Choice.value())
    return {unsigned(Choice.value()->getZExtValue())};
  SmallVector<unsigned, 2> Numbers;
  for (const Term Part : partsOf(Choice, [](Term Inner) { return Inner.width() == ObjectBits; }))
    if (Part.value() && Part.width() == ObjectBits)
      Numbers.push_back(Part.value()->getZExtValue());
  return Numbers;
}

SmallVector<unsigned, 2> Machine::blocksOf(Term Object) const {
  SmallVector<unsigned, 2> Found;
  for (const unsigned Number : choicesOf(Object))
    if (!is_contained(Found, Objects[Number].Block))
      Found.push_back(Objects[Number].Block);
  return Found;
}

Term Machine::identityOf(Term Object) {
  if (Object.isZero())
    return Object;
  if (Object.value())
    return constant(ObjectBits, Blocks[blocksOf(Object).front()].Identity);
  if (const Term Known = Identities.lookup(Object.node()))
    return Known;
  const Term Made = choose(Object[0], identityOf(Object[1]), identityOf(Object[2]));
  return Identities[Object.node()] = Made;
}

void Machine::layOut(Constant &C, MutableArrayRef<Byte> Bytes) {
  Type *Whole = C.getType();
  if (C.isNullValue()) {
    std::ranges::fill(Bytes.take_front(DL.getTypeAllocSize(Whole)), Byte{Scalar::null(8)});
  } else if (Whole->isAggregateType()) {
    auto *Record = dyn_cast<StructType>(Whole);
    for (unsigned Index = 0; Constant *Part = C.getAggregateElement(Index); ++Index)
      layOut(*Part, Bytes.drop_front(Record ? DL.getStructLayout(Record)->getElementOffset(Index)
                                            : DL.getTypeAllocSize(Part->getType()) * Index));
  } else {
    copy(toBytes(valueOf(&C), Whole), Bytes.begin());
  }
}

Byte Machine::initialByte(unsigned Number, uint64_t Offset) {
  Block &Own = Blocks[Number];
  if (auto *Variable = dyn_cast_or_null<GlobalVariable>(Own.Symbol); Variable && !Own.Initial) {
    auto Bytes = std::make_shared<std::vector<Byte>>();
    Byte Rest = {Scalar::null(8)};
    if (Variable->hasInitializer() && !Variable->getInitializer()->isNullValue()) {
      Bytes->resize(Own.Size, {Scalar::undef(8)});
      layOut(*Variable->getInitializer(), *Bytes);
    }
    const bool IsForeign = !Variable->hasInitializer();
    Own.Initial = [=, Name = Own.Name](uint64_t Offset) {
      if (IsForeign)
        return Byte{Scalar::of(apply(Name, 8, constant(32, Offset)))};
      return Offset < Bytes->size() ? (*Bytes)[Offset] : Rest;
    };
  }
  return Own.Initial ? Own.Initial(Offset) : Byte{Scalar::undef(8)};
}

Byte Machine::peek(unsigned Block, uint64_t Offset) {
  const Byte Written = Here ? Here->Contents.at(Block, Offset) : Byte();
  return Written ? Written : initialByte(Block, Offset);
}

void Machine::poke(unsigned Block, uint64_t Offset, const Byte &Value) {
  if (Here)
    Here->Contents.set(Block, Offset, Value);
}

Scalar Machine::peek(Span Bits) {
  SmallVector<Scalar, 8> Parts;
  for (uint64_t Offset = Bits.FirstBit / 8; 8 * Offset < Bits.FirstBit + Bits.Bits; ++Offset)
    Parts.push_back(peek(Bits.Block, Offset).value());
  return joinScalars(Parts).slice(Bits.FirstBit % 8, Bits.Bits);
}

void Machine::poke(Span Bits, const Scalar &Value) {
  const unsigned Low = Bits.FirstBit % 8;
  const unsigned High = offsetToAlignment(Low + Bits.Bits, Align(8));
  SmallVector<Scalar, 3> Parts = {Value};
  if (Low)
    Parts.insert(Parts.begin(), peek({Bits.Block, Bits.FirstBit - Low, Low}));
  if (High)
    Parts.push_back(peek({Bits.Block, Bits.FirstBit + Bits.Bits, High}));
  const Scalar Whole = joinScalars(Parts);
  for (unsigned Index = 0; Index < Whole.width() / 8; ++Index)
    poke(Bits.Block, (Bits.FirstBit / 8) + Index, {Whole, Index});
}

Scalar Machine::join(ArrayRef<Byte> Bytes) {
  SmallVector<Scalar, 8> Parts;
  for (size_t Start = 0, End = 1; Start < Bytes.size(); Start = End++) {
    const Byte &First = Bytes[Start];
    while (End < Bytes.size() && Bytes[End] == Byte{First.Of, unsigned(First.Index + End - Start)})
      ++End;
    Parts.push_back(First.Of.slice(8 * First.Index, 8 * (End - Start)));
  }
  const Scalar Whole = joinScalars(Parts);
  if (Parts.size() > 1)
    for (const Scalar &Part : Parts) {
      unmodelledIf(~equal(Part.Object, Whole.Object) & ~Whole.Poison,
                   "a value that is only in part a pointer");
      // LLVM's passes turn a small memcpy into a load and a store, though that spreads poison.
      if (!Shared.IsKernel && !IsOriginal)
        doubtIf(Whole.Poison & ~Part.Poison, "a load of bytes of which some are poison");
    }
  return Whole;
}

Lanes Machine::fromBytes(ArrayRef<Byte> Bytes, Type *Whole) {
  Lanes Value;
  for (const auto &[Lane, Bit] : lanesOf(Whole, DL)) {
    const unsigned Width = DL.getTypeSizeInBits(Lane);
    Value.push_back(
        join(Bytes.slice(Bit / 8, divideCeil((Bit % 8) + Width, 8))).slice(Bit % 8, Width));
  }
  return Value;
}

std::vector<Byte> Machine::toBytes(const Lanes &Value, Type *Whole) {
  std::vector<Byte> Bytes(DL.getTypeStoreSize(Whole).getKnownMinValue(), {Scalar::undef(8)});
  for (auto [Lane, Place] : zip_equal(Value, lanesOf(Whole, DL))) {
    const uint64_t Bit = Place.second;
    SmallVector<Scalar, 3> Parts = {Lane};
    if (Bit % 8)
      Parts.insert(Parts.begin(), Bytes[Bit / 8].value().slice(0, Bit % 8));
    if (const unsigned Spare = offsetToAlignment(Bit + Lane.width(), Align(8)))
      Parts.push_back(Scalar::undef(Spare));
    const Scalar Stored = joinScalars(Parts);
    for (unsigned Index = 0; Index < Stored.width() / 8; ++Index)
      Bytes[(Bit / 8) + Index] = {Stored, Index};
  }
  return Bytes;
}

Term Machine::isOutside(unsigned Number, Term When, Term Offset, Term Length) {
  constexpr uint64_t MaxReach = 1 << 16;
  constexpr uint64_t ElementsOfUnbounded = 8;
  Block &Own = Blocks[Number];
  if (Own.Symbol && Own.Symbol->isDeclaration() && Own.Size == 0) {
    unmodelledIf(When & anyBit(Length), "an access to the unsized variable '" + Own.Name + "'");
    return truth(false);
  }
  const bool Grows = Own.Growth && IsOriginal;
  if (Grows && !Offset->Range.getSignedMax().isNegative()) {
    const uint64_t Reach = Offset->Range.getSignedMax().getLimitedValue(MaxReach) +
                           Length->Range.getUnsignedMax().getLimitedValue(MaxReach);
    Own.Size = std::max(Own.Size, Reach < MaxReach ? alignTo(Reach, Own.Growth)
                                                   : ElementsOfUnbounded * Own.Growth);
  }
  const Term Size = constant(PointerBits, Own.Size);
  if (Offset.value() && Length.value() && !Grows)
    return truth(Offset.value()->ugt(Own.Size) ||
                 Length.value()->ugt(Own.Size - Offset.value()->getZExtValue()));
  const Term Outside = Length.value() && Length.value()->ule(Own.Size)
                           ? below(Size - Length, Offset)
                           : below(Size, Offset) | below(Size - Offset, Length);
  if (Grows)
    unmodelledIf(When & Outside, "an unbounded index into the port '" + Own.Name + "'");
  return Outside;
}

/// A caller aligns a port as the original needs it.
Term Machine::isMisaligned(unsigned Number, Term When, Term Offset, Align Claimed) {
  Block &Own = Blocks[Number];
  if (Claimed > Own.Alignment && IsOriginal && Own.Where == Block::Port)
    Own.Alignment = Claimed;
  if (Claimed > Own.Alignment && IsOriginal)
    unmodelledIf(When, "an access that is aligned only by luck");
  if (Claimed > Own.Alignment)
    return truth(true);
  return Claimed == 1 ? truth(false) : anyBit(extract(Offset, 0, Log2(Claimed)));
}

void Machine::checkPromises(const Access &Made) {
  const unsigned Number = Objects[Made.Object].Block;
  SmallVector<unsigned, 4> Lenders;
  for (unsigned Each = Made.Object; Objects[Each].Outer; Each = Objects[Each].Outer)
    if (const Argument *Parameter = Objects[Each].Parameter) {
      Lenders.push_back(Each);
      if (Parameter->hasAttribute(Attribute::ReadNone) ||
          Parameter->hasAttribute(Made.Writes ? Attribute::ReadOnly : Attribute::WriteOnly))
        undefinedIf(Made.When, Made.Writes ? "a write through a readonly parameter"
                                           : "a read through a writeonly parameter");
    }
  for (Watch &Each : Watches)
    if (Objects[Each.Object].Block == Number && Here)
      (is_contained(Lenders, Each.Object) ? Each.Through : Each.Besides)
          .push_back({Here->Guard & Made.When, Made.Object, Made.Offset, Made.Length, Made.Writes});
  for (const Frame *Caller : reverse(Stack)) {
    if (Number >= Caller->FirstBlock && Blocks[Number].Where != Block::Global)
      break;
    if (Blocks[Number].IsConstant || !Caller->F.hasFnAttribute(Attribute::Memory))
      continue;
    const bool IsArgument = any_of(
        Lenders, [&](unsigned Each) { return Objects[Each].Parameter->getParent() == &Caller->F; });
    const MemoryEffects Effects = Caller->F.getMemoryEffects();
    const ModRefInfo Allowed = IsArgument ? Effects.getModRef(IRMemLocation::ArgMem)
                                          : Effects.getModRef(IRMemLocation::Other);
    if (!(Made.Writes ? isModSet(Allowed) : isRefSet(Allowed)))
      undefinedIf(Made.When, "an access that the function's memory attribute rules out");
  }
}

void Machine::checkAliasing(const Watch &Seen) {
  constexpr size_t MaxPairs = 1 << 18;
  if (Seen.Through.size() * Seen.Besides.size() > MaxPairs)
    return unmodelled("a noalias parameter with so many other accesses");
  Term Clash = truth(false);
  for (const Access &Own : Seen.Through)
    for (const Access &Other : Seen.Besides)
      if (Own.Writes || Other.Writes)
        Clash |= below(Own.Offset, Other.Offset + Other.Length) &
                 below(Other.Offset, Own.Offset + Own.Length) & Own.When & Other.When;
  undefinedIf(Clash, "an access that a noalias parameter rules out");
}

void Machine::addTargets(std::vector<Target> &Targets, Term When, unsigned Number, Term Offset,
                         Term Length, Align Claimed) {
  if (Offset.value())
    return Targets.push_back({When, Number, Offset.value()->getLimitedValue(MaxBlockBytes)});
  const uint64_t Least = std::max<uint64_t>(Length->Range.getUnsignedMin().getLimitedValue(), 1);
  const uint64_t Size = Blocks[Number].Size;
  if (Least > Size)
    return;
  const uint64_t First = Offset->Range.getUnsignedMin().getLimitedValue(Size);
  const uint64_t Last = Offset->Range.getUnsignedMax().getLimitedValue(Size - Least);
  for (uint64_t Each = alignTo(First, Claimed); Each <= Last; Each += Claimed.value()) {
    if (const Term IsIt = When & equal(Offset, constant(PointerBits, Each)); !IsIt.isZero())
      Targets.push_back({IsIt, Number, Each});
    if (Targets.size() > MaxTargets)
      return unmodelled("a run-time index into so large an array");
  }
}

/// Checks an access. If it is defined, it has exactly one of the targets.
std::vector<Machine::Target> Machine::reach(const Scalar &Pointer, Term Length, Align Claimed,
                                            bool Writes) {
  std::vector<Target> Targets;
  const Term Happens = anyBit(Length);
  undefinedIf(Happens & (Pointer.Poison | anyBit(Pointer.Undef)),
              "an access through poison or undef");
  for (const unsigned Object : choicesOf(Pointer.Object)) {
    const Term IsIt = decided(equal(Pointer.Object, constant(ObjectBits, Object)));
    const Term When = Happens & IsIt;
    const unsigned Number = Objects[Object].Block;
    if (When.isZero() || !Here)
      continue;
    if (Object == 0) {
      undefinedIf(When & ~anyBit(Pointer.Bits), "an access through null");
      unmodelledIf(When, "a pointer from an integer or from the caller's memory");
      continue;
    }
    const Term Dead = Here->Contents.Dead.lookup(Number);
    if (Blocks[Number].IsGone || (Dead && (Writes || Blocks[Number].Where == Block::Heap)))
      undefinedIf(Blocks[Number].IsGone ? When : When & Dead, "an access outside a lifetime");
    // The wrapper may read past a short array, by design.
    const bool MayOverrun =
        Blocks[Number].Where == Block::Port && !Writes && !Stack.empty() && frame().Shape.IsCheck;
    if (!MayOverrun)
      undefinedIf(When & isOutside(Number, When, Pointer.Bits, Length), "an access out of bounds");
    undefinedIf(When & isMisaligned(Number, When, Pointer.Bits, Claimed), "a misaligned access");
    undefinedIf(When & truth(Writes && Blocks[Number].IsConstant), "a write to a constant");
    checkPromises({When, Object, Pointer.Bits, Length, Writes});
    addTargets(Targets, IsIt, Number, Pointer.Bits, Length, Claimed);
  }
  if (Targets.size() == 1)
    Targets.front().When = truth(true);
  return Targets;
}

std::vector<Byte> Machine::read(ArrayRef<Target> Targets, uint64_t Length) {
  std::vector<Byte> Bytes(Length);
  for (const Target &Each : reverse(Targets))
    for (uint64_t Index = 0; Index < Length && Each.Offset + Index < Blocks[Each.Block].Size;
         ++Index) {
      Byte There = peek(Each.Block, Each.Offset + Index);
      if (const Term Dead = Here ? Here->Contents.Dead.lookup(Each.Block) : Term())
        There.Of.Poison |= Dead;
      Bytes[Index] = Bytes[Index] ? select(Each.When, There, Bytes[Index]) : There;
    }
  for (Byte &Each : Bytes)
    Each = Each ? Each : Byte{Scalar::undef(8)};
  return Bytes;
}

void Machine::write(ArrayRef<Target> Targets, ArrayRef<Byte> Bytes, Term Length) {
  for (const Target &Each : Targets) {
    const Block &Own = Blocks[Each.Block];
    const bool IsAssignment =
        IsOriginal && Shared.IsKernel && !Own.Padding.empty() && Shared.IsAssignment(*At);
    for (uint64_t Index = 0; Index < Bytes.size() && Each.Offset + Index < Own.Size; ++Index) {
      const uint64_t Offset = Each.Offset + Index;
      Byte Value = Bytes[Index];
      if (const uint8_t Spare = IsAssignment ? Own.Padding[Offset % Own.Padding.size()] : 0) {
        Value = {Value.value()};
        Value.Of.Undef |= constant(8, Spare);
      }
      const Term When =
          Length.value() ? Each.When : Each.When & below(constant(PointerBits, Index), Length);
      poke(Each.Block, Offset,
           When.isOnes() ? Value : select(When, Value, peek(Each.Block, Offset)));
    }
  }
}

Event &Machine::addEvent(const Twine &What) {
  const Term Number = std::exchange(Here->Events, Here->Events + constant(32, 1));
  return Events.emplace_back(Here->Guard, Number, What.str(), At);
}

/// Flattening moves all other memory, so there only the access itself is compared.
static bool isSeenOutside(const Block &Own) {
  return Own.Where == Block::Port || (Own.Symbol && !Own.Symbol->hasLocalLinkage());
}

Lanes Machine::load(LoadInst &I) {
  const Scalar Pointer = scalarOf(I.getPointerOperand());
  const uint64_t Length = DL.getTypeStoreSize(I.getType()).getKnownMinValue();
  // The guard of a static local means the same on any number of threads.
  if (I.isAtomic() && !I.getPointerOperand()->getName().starts_with("_ZGV"))
    unmodelled("an atomic access");
  std::vector<Byte> Bytes =
      read(reach(Pointer, constant(PointerBits, Length), I.getAlign(), false), Length);
  if (I.isVolatile() && Here && !frame().Shape.IsCheck && Length > 0) {
    Event &Made = addEvent("a volatile load of " + Twine(Length) + " bytes");
    if (any_of(blocksOf(Pointer.Object), [&](unsigned B) { return isSeenOutside(Blocks[B]); })) {
      Made.Values = {Pointer};
      for (auto [Index, Each] : enumerate(Bytes))
        Each = select(Shared.OthersWrite,
                      Byte{Scalar::of(apply("volatile", 8, {Made.Number, constant(32, Index)}))},
                      Each);
    }
  }
  Lanes Value = fromBytes(Bytes, I.getType());
  if (!I.hasMetadataOtherThanDebugLoc())
    return Value;
  for (Scalar &Lane : Value) {
    if (const MDNode *Ranges = I.getMetadata(LLVMContext::MD_range)) {
      Term Inside = truth(false);
      auto Bound = [&](unsigned Index) {
        return constant(mdconst::extract<ConstantInt>(Ranges->getOperand(Index))->getValue());
      };
      for (unsigned Index = 0; Index < Ranges->getNumOperands(); Index += 2)
        Inside |= below(Lane.Bits - Bound(Index), Bound(Index + 1) - Bound(Index));
      Lane = computed(Lane, [&](ArrayRef<Term> Args) {
        return Scalar::of(Args[0]).poisonedIf(~Inside | anyBit(Lane.Undef));
      });
    }
  }
  AttrBuilder Promises(I.getContext());
  if (I.hasMetadata(LLVMContext::MD_nonnull))
    Promises.addAttribute(Attribute::NonNull);
  if (I.hasMetadata(LLVMContext::MD_noundef))
    Promises.addAttribute(Attribute::NoUndef);
  if (const MDNode *Given = I.getMetadata(LLVMContext::MD_align))
    Promises.addAlignmentAttr(mdconst::extract<ConstantInt>(Given->getOperand(0))->getZExtValue());
  keepPromises(Value, AttributeSet::get(I.getContext(), Promises));
  return Value;
}

void Machine::store(StoreInst &I) {
  const Scalar Pointer = scalarOf(I.getPointerOperand());
  const Lanes Value = valueOf(I.getValueOperand());
  const std::vector<Byte> Bytes = toBytes(Value, I.getValueOperand()->getType());
  const Term Length = constant(PointerBits, Bytes.size());
  unmodelledIf(truth(I.isAtomic()), "an atomic access");
  write(reach(Pointer, Length, I.getAlign(), true), Bytes, Length);
  if (!I.isVolatile() || !Here || frame().Shape.IsCheck || Bytes.empty())
    return;
  Event &Made = addEvent("a volatile store of " + Twine(Bytes.size()) + " bytes");
  if (any_of(blocksOf(Pointer.Object), [&](unsigned B) { return isSeenOutside(Blocks[B]); })) {
    Made.Values = {Pointer};
    for (const Byte &Each : Bytes)
      Made.Values.push_back(Each.value());
  }
}

/// A block of whole elements stays in the array that \p Pointer has decayed from.
void Machine::assumeInArray(Value *Pointer, Term Length) {
  auto *Decay = dyn_cast<GetElementPtrInst>(Pointer);
  while (Decay && Decay->getNumIndices() == 1)
    Decay = dyn_cast<GetElementPtrInst>(Decay->getPointerOperand());
  auto *Row = Decay ? dyn_cast<ArrayType>(Decay->getSourceElementType()) : nullptr;
  if (!Row || Row->getNumElements() <= 1 || !Decay->hasAllZeroIndices() || Length.value() ||
      !IsOriginal || !Shared.IsKernel || !Shared.AssumesSubscripts || !frame().Shape.IsUnoptimised)
    return;
  const Term Room = scalarOf(Decay).Bits + constant(PointerBits, DL.getTypeAllocSize(Row)) -
                    scalarOf(Pointer).Bits;
  const Term Each = constant(PointerBits, DL.getTypeAllocSize(Row->getElementType()));
  undefinedIf(below(Room, Length) & ~anyBit(binary(Op::URem, Length, Each)),
              "a block outside its array");
}

void Machine::moveBytes(CallBase &Call, bool Fills, bool MayOverlap) {
  const Scalar To = scalarOf(Call.getArgOperand(0));
  const Scalar From = scalarOf(Call.getArgOperand(1));
  const Term Length = resize(
      defined(addressOf(scalarOf(Call.getArgOperand(2))), "a length that is poison or undef"),
      PointerBits);
  if (auto *Move = dyn_cast<MemIntrinsic>(&Call); Move && Move->isVolatile())
    return unmodelled("a volatile copy of a struct");
  for (Value *Pointer : {Call.getArgOperand(0), Call.getArgOperand(1)})
    assumeInArray(Pointer, Length);
  const std::vector<Target> Targets = reach(To, Length, Call.getParamAlign(0).valueOrOne(), true);
  uint64_t Most = 0;
  for (const Target &Each : Targets)
    Most = std::max(Most, Blocks[Each.Block].Size - std::min(Each.Offset, Blocks[Each.Block].Size));
  Most = Length->Range.getUnsignedMax().getLimitedValue(Most);
  if (Fills)
    return write(Targets, std::vector<Byte>(Most, {From.slice(0, 8)}), Length);

  std::vector<Byte> Bytes =
      read(reach(From, Length, Call.getParamAlign(1).valueOrOne(), false), Most);
  if (const Term IsOneBlock = equal(identityOf(To.Object), identityOf(From.Object));
      !MayOverlap && !IsOneBlock.isZero())
    undefinedIf(IsOneBlock & ~equal(To.Bits, From.Bits) & below(To.Bits, From.Bits + Length) &
                    below(From.Bits, To.Bits + Length),
                "a memcpy between bytes that overlap");
  // The assignment of a struct lists its fields, and need not keep what is between them.
  const MDNode *Fields = Shared.IsKernel ? Call.getMetadata(LLVMContext::MD_tbaa_struct) : nullptr;
  if (Fields) {
    std::vector<Byte> Kept(Most, {Scalar::undef(8)});
    auto Number = [&](unsigned Index) {
      return mdconst::extract<ConstantInt>(Fields->getOperand(Index))->getLimitedValue(Most);
    };
    for (unsigned Index = 0; Index + 1 < Fields->getNumOperands(); Index += 3)
      copy(ArrayRef(Bytes).drop_front(Number(Index)).take_front(Number(Index + 1)),
           Kept.begin() + Number(Index));
    Bytes = std::move(Kept);
  }
  write(Targets, Bytes, Length);
}

Scalar Machine::allocate(StringRef Name, Term Bytes, Align Alignment, Block::Kind Where) {
  if (!Bytes.value() || Bytes.value()->ugt(MaxBlockBytes)) {
    unmodelled(Bytes.value() ? "so large an allocation" : "an allocation of a run-time size");
    return Scalar::null(PointerBits);
  }
  const unsigned Number = addBlock({Where, Name.str(), Bytes.value()->getZExtValue(), Alignment});
  if (Where == Block::Slot)
    frame().Slots.push_back(Number);
  return pointerTo(Blocks[Number].Object);
}

Scalar Machine::allocate(AllocaInst &Slot) {
  const Term Count = defined(scalarOf(Slot.getArraySize()), "a length that is poison or undef");
  const uint64_t Each = DL.getTypeAllocSize(Slot.getAllocatedType()).getKnownMinValue();
  const Scalar Made =
      allocate(Slot.getName(), binary(Op::Mul, resize(Count, 128), constant(128, Each)),
               Slot.getAlign(), Block::Slot);
  if (any_of(Slot.users(), [](const User *Marker) {
        const auto *Call = dyn_cast<IntrinsicInst>(Marker);
        return Call && Call->getIntrinsicID() == Intrinsic::lifetime_start;
      }))
    setLifetime(Made, false);
  return Made;
}

void Machine::setLifetime(const Scalar &Pointer, bool Begins) {
  if (Pointer.Poison.isOnes() || !Here)
    return;
  if (!Pointer.Object.value() || Pointer.Object.isZero() || !Pointer.Bits.isZero())
    return unmodelled("the lifetime of an object that is chosen at run time");
  const unsigned Number = blocksOf(Pointer.Object).front();
  Here->Contents.forget(Number, Blocks[Number].Size);
  if (Begins)
    Here->Contents.Dead.erase(Number);
  else
    Here->Contents.Dead[Number] = truth(true);
}

} // namespace rmstruct::prove
