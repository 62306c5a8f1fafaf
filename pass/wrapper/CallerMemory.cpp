//===- CallerMemory.cpp - The wrapper's dealings with its caller's memory -===//

#include "wrapper/CallerMemory.h"

#include "support/Loops.h"
#include "support/SourceNames.h"
#include "support/Stop.h"

#include "llvm/TargetParser/Host.h"

using namespace llvm;

namespace rmstruct {
namespace {

/// The uses of memory that would not have their effect while a copy of it has \p Use.
uint8_t conflictsOf(uint8_t Use) {
  return (Use & UseWrite ? UseRead | UseWrite : 0) | (Use & UseRead ? UseWrite : 0) |
         (Use & UseAddress);
}

/// Elsewhere there may be no pipes, or no protection.
bool canProbeMemory(const Module &M) {
  const Triple Target = Triple(M.getTargetTriple());
  return Target.str().empty() || Target.isOSLinux() || Target.isOSDarwin();
}

} // namespace

CallerMemory::CallerMemory(const Plan &P, Function &Outer)
    : P(P), Outer(Outer), Builder(Outer.getContext()),
      Size(Outer.getDataLayout().getIndexType(Outer.getContext(), 0)), Claims(P.Top.Ports.size()) {}

/// A slot with a count is no memory of the kernel's, so the form for hardware leaves it alone.
AllocaInst *CallerMemory::addBytes(uint64_t Count, const Twine &Name) {
  auto *Slot = new AllocaInst(Builder.getInt8Ty(), Outer.getDataLayout().getAllocaAddrSpace(),
                              ConstantInt::get(Size, std::max<uint64_t>(Count, 2)), Align(8), Name,
                              Outer.getEntryBlock().begin());
  assert(Slot->isArrayAllocation() && Slot->isStaticAlloca());
  return Slot;
}

Value *CallerMemory::outsideOf(const TopPort &Port) {
  if (!Port.HeldAt && !Port.IsShared)
    return Outer.getArg(Port.Parameter);
  WeakVH &Outside = claimOf(Port).Outside;
  if (!Outside)
    Outside = addBytes(0, "");
  return Outside;
}

void CallerMemory::claim(const TopPort &Port, uint64_t Bytes, uint8_t Use) {
  if (Port.IsPrivate)
    return;
  Claim &Own = claimOf(Port);
  Own.Bytes = std::max(Own.Bytes, Bytes);
  Own.Use |= Use | (P.useOf(Port).IsCompared ? UseAddress : 0);
}

Value *CallerMemory::stageOf(const TopPort &Port) {
  if (Port.IsPrivate)
    return outsideOf(Port);
  Claim &Own = claimOf(Port);
  assert(Own.Bytes > 0 && !P.useOf(Port).Exposed && "only a port that nothing else sees is copied");
  if (!Own.Stage)
    Own.Stage = addBytes(Own.Bytes, Port.Name + ".now");
  return Own.Stage;
}

void CallerMemory::bound(const TopPort &Port, Value &Storage, uint64_t Bytes) {
  if (!Port.IsPrivate)
    Bounds.push_back({&Storage, Bytes, nameOf(Port.Name)});
}

unsigned CallerMemory::addExcess(AllocaInst &Bits, const Twine &Name) {
  Excesses.emplace_back(&Bits, nameOf(Name));
  return Excesses.size() - 1;
}

Constant *CallerMemory::nameOf(const Twine &Port) {
  Constant *&Text = Names[Port.str()];
  IRBuilder<> Anywhere(&Outer.getEntryBlock());
  return Text ? Text
              : Text = emitText(Anywhere, "port '" + Port + "' of '" + sourceNameOf(Outer) + "'");
}

void CallerMemory::fillRow(unsigned Row, Value *First, uint64_t Bytes, Value *Name) {
  Value *Cells[] = {First, Builder.CreatePtrAdd(First, ConstantInt::get(Size, Bytes)), Name};
  for (auto [Column, Content] : enumerate(Cells))
    Builder.CreateStore(
        Content, Builder.CreateConstGEP1_32(Builder.getPtrTy(), Table, Row * CellsInRow + Column));
}

/// Replaces what has stood for the address. Returns null for a held pointer that nothing needs.
Value *CallerMemory::resolve(const TopPort &Port) {
  Claim &Own = claimOf(Port);
  Value *Outside = nullptr;
  if (Port.IsShared) {
    auto *Link = cast<CallInst>(Port.Link);
    Outside = Link->getArgOperand(0);
    Function *Marker = Link->getCalledFunction();
    Link->eraseFromParent();
    if (Marker->use_empty())
      Marker->eraseFromParent();
  } else if (!Port.HeldAt) {
    Outside = Outer.getArg(Port.Parameter);
  } else if (Own.Outside || Own.Bytes > 0) {
    Outside = Builder.CreateAlignedLoad(
        Builder.getPtrTy(),
        Builder.CreateConstGEP1_64(Builder.getInt8Ty(), Outer.getArg(Port.Parameter), *Port.HeldAt),
        Align(1), Port.Name);
  }
  if (auto *StandIn = cast_or_null<Instruction>(Own.Outside)) {
    for (Bounded &Direct : Bounds)
      Direct.Storage = Direct.Storage == StandIn ? Outside : Direct.Storage;
    StandIn->replaceAllUsesWith(Outside);
    StandIn->eraseFromParent();
  }
  return Outside;
}

void CallerMemory::enter(const TopPort &Port, Value *Outside, unsigned Row) {
  const Claim &Own = claimOf(Port);
  Constant *Name = nameOf(Port.Name);
  if (!Port.IsShared && (Own.Use || P.useOf(Port).IsTested))
    emitRuntimeCall(Builder, "require", {Outside, Name});
  if (Row > 1)
    emitRuntimeCall(Builder, "touch",
                    {Table, Builder.getInt32(Row), Outside, ConstantInt::get(Size, Own.Bytes),
                     Builder.getInt8(Own.Use), Name});
  fillRow(Row, Outside, Own.Bytes, Name);
  Builder.CreateStore(
      Builder.getInt8(conflictsOf(Own.Use)),
      Builder.CreateConstGEP1_32(Builder.getPtrTy(), Table, (Row + 1) * CellsInRow - 1));
}

void CallerMemory::stage(const TopPort &Port, Value *Outside) {
  const Claim &Own = claimOf(Port);
  Module &M = *Outer.getParent();
  Value *Bytes = ConstantInt::get(Size, Own.Bytes);
  const bool MayBeShort = !Port.IsByValue && !Port.WholeType && canProbeMemory(M);
  Value *Probe = MayBeShort ? M.getOrInsertFunction((RuntimePrefix + "readable").str(),
                                                    Builder.getInt1Ty(), Builder.getPtrTy())
                                  .getCallee()
                            : Constant::getNullValue(Builder.getPtrTy());
  emitRuntimeCall(Builder, "fetch", {Own.Stage, Outside, Bytes, Probe});
  if (!(Own.Use & UseWrite))
    return;
  Value *Before = addBytes(Own.Bytes, Port.Name + ".before");
  Builder.CreateMemCpy(Before, Align(8), Own.Stage, Align(8), Bytes);
  IRBuilder<> AtEnd(Outer.back().getTerminator());
  emitRuntimeCall(AtEnd, "commit", {Outside, Own.Stage, Before, Bytes});
}

/// The end of one object must not pass for the start of the next.
Value *CallerMemory::surroundByGaps(AllocaInst &Copy, uint64_t Bytes) {
  const uint64_t Gap = Copy.getAlign().value();
  AllocaInst *Room = addBytes(Bytes + 2 * Gap, "");
  Room->setAlignment(Copy.getAlign());
  Value *Inside = Builder.CreateConstInBoundsGEP1_64(Builder.getInt8Ty(), Room, Gap);
  Inside->takeName(&Copy);
  Copy.replaceAllUsesWith(Inside);
  Copy.eraseFromParent();
  return Inside;
}

TableRows CallerMemory::finish(CallInst &Call, bool ChecksKernel) {
  // The wrapper reads a held pointer from the port that holds it.
  const TopPort *Holder = nullptr;
  for (const TopPort &Port : P.Top.Ports)
    if (!Port.HeldAt)
      Holder = &Port;
    else if (claimOf(Port).Outside || claimOf(Port).Bytes > 0)
      claim(*Holder, *Port.HeldAt + Outer.getDataLayout().getPointerSize(), UseRead);

  moveToEntry(Builder, &Outer);
  Table = new AllocaInst(Builder.getPtrTy(), Outer.getDataLayout().getAllocaAddrSpace(), "ports",
                         Outer.getEntryBlock().begin());
  TableRows Rows;
  SmallVector<Value *, 8> Outsides;
  for (const TopPort &Port : P.Top.Ports) {
    // The link of a shared variable may be the instruction that the builder is before.
    if (Port.IsShared && Port.Link == &*Builder.GetInsertPoint())
      Builder.SetInsertPoint(Builder.GetInsertPoint()->getNextNode());
    Outsides.push_back(resolve(Port));
    if (claimOf(Port).Bytes > 0)
      enter(Port, Outsides.back(), 1 + Rows.Ports++);
  }
  Value *Elsewhere = Rows.Ports ? emitText(Builder, "other memory that the kernel uses") : nullptr;
  for (Value *Global : Compared)
    if (Global && Rows.Ports > 0)
      emitRuntimeCall(Builder, "touch",
                      {Table, Builder.getInt32(1 + Rows.Ports), Global,
                       ConstantInt::get(Size, Outer.getDataLayout().getTypeAllocSize(
                                                  cast<GlobalVariable>(Global)->getValueType())),
                       Builder.getInt8(UseAddress), Elsewhere});
  for (auto [Port, Outside] : zip_equal(P.Top.Ports, Outsides))
    if (claimOf(Port).Stage)
      stage(Port, Outside);

  const bool IsLookedUp = ChecksKernel && Rows.Ports > 0 && checkAccesses(Call, Bounds);
  for (const Bounded &Port : Bounds)
    if (auto *Copy = dyn_cast<AllocaInst>(Port.Storage); Copy && IsLookedUp)
      fillRow(1 + Rows.Ports + Rows.Copies++, surroundByGaps(*Copy, Port.Bytes), Port.Bytes,
              Port.Name);
  unsigned NumRows = 1 + Rows.Ports + Rows.Copies;
  for (auto [Bits, Name] : Excesses)
    fillRow(NumRows++, Bits, *Bits->getAllocationSize(Outer.getDataLayout()), Name);
  if (IsLookedUp || !Excesses.empty()) {
    Value *Null = Constant::getNullValue(Builder.getPtrTy());
    fillRow(0, Null, 0, Elsewhere ? Elsewhere : Null);
    Value *Earlier = emitRuntimeCall(Builder, "activate", Table, Builder.getPtrTy());
    Builder.SetInsertPoint(Outer.back().getTerminator());
    emitRuntimeCall(Builder, "activate", Earlier, Builder.getPtrTy());
  }
  Table->setOperand(0, Builder.getInt32(NumRows * CellsInRow));
  if (Table->use_empty())
    Table->eraseFromParent();
  for (Constant *Text : make_second_range(Names))
    if (Text->use_empty())
      cast<GlobalVariable>(Text)->eraseFromParent();
  return Rows;
}

} // namespace rmstruct
