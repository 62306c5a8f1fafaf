//===- Wrapper.cpp - Copy the top function's ports in and out -------------===//

#include "wrapper/Wrapper.h"

#include "analysis/interface/Directions.h"
#include "rewrite/Cleanup.h"
#include "rewrite/Draft.h"
#include "support/AddressSpaces.h"
#include "support/Loops.h"
#include "support/Stop.h"
#include "support/Types.h"
#include "wrapper/Unwinding.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace rmstruct {
namespace {

/// Further pieces are on the heap, so that the caller's stack is safe.
constexpr uint64_t MaxBytesOnStack = 256 << 10;
constexpr uint64_t MaxBytesOfScalar = 64;

} // namespace

void addStrides(const Shape *Node, unsigned Leaf, const DataLayout &DL,
                SmallVectorImpl<int64_t> &Strides) {
  while (!Node->isLeaf()) {
    if (Node->isRecord()) {
      const Field &Inner = Node->fieldWithLeaf(Leaf);
      Leaf -= Inner.FirstLeaf;
      Node = Inner.Type;
      continue;
    }
    int64_t Step = Node->Size;
    for (const uint64_t Count : Node->Dimensions)
      Strides.push_back(Step /= static_cast<int64_t>(Count));
    Node = Node->Element;
  }
  for (Type *T = Node->Type; T->isArrayTy(); T = T->getArrayElementType())
    Strides.push_back(static_cast<int64_t>(DL.getTypeAllocSize(T->getArrayElementType())));
}

Wrapper::Wrapper(const Plan &P)
    : Interface{plannedKernelInterface(P), P.Top.Call->getFunction()->getName().str(),
                P.Top.Flat->getName().str()},
      P(P) {
  for (const TopPort &Port : P.Top.Ports)
    StandIns.emplace_back(Port.StandIn);
}

CallInst &Wrapper::call() const {
  return cast<CallInst>(*find_if(instructions(*Outer), [](Instruction &I) {
    return isa<CallInst>(I) && !cast<CallInst>(I).getCalledFunction()->isDeclaration();
  }));
}

const TopPort *Wrapper::portPassedAs(Value *Argument) const {
  for (auto [Port, StandIn] : zip_equal(P.Top.Ports, StandIns))
    if (StandIn == Argument)
      return &Port;
  return nullptr;
}

void Wrapper::findPieces(const TopPort &Port, const MadePieces &Made) {
  const Variable &Var = *P.Vars.find(Port.StandIn);
  const View *Own = P.piecesOf(Var);
  if (!Own)
    return;
  Caller->claim(Port, Var.Current->Size * std::max<uint64_t>(Port.Extent, 1), 0);
  for (auto [Part, Storage] : zip_equal(Own->Lanes, Made.at(&Var))) {
    if (!Storage)
      continue;
    PortPiece Piece = {&Port,
                       &Var.Current->leaves()[Part.Leaf],
                       Part.Path,
                       Storage,
                       cast<AllocaInst>(Storage)->getAllocatedType(),
                       Var.Current->leaves()[Part.Leaf].Start,
                       {},
                       Own->Cells[Part.Leaf].Use};
    if (Port.IsArray)
      Piece.Strides.push_back(Var.Current->Size);
    addStrides(Var.Current, Part.Leaf, P.M.getDataLayout(), Piece.Strides);
    Pieces.push_back(std::move(Piece));
  }
}

/// The wrapper has stored the addresses of the pieces of \p Held in the port that holds the
/// pointer, so the caller must not get that field back. The kernel gets them as they are instead,
/// unless it may subscript the port.
Error Wrapper::passByValue(const TopPort &Held) {
  SmallVector<AllocaInst *, 8> Holders;
  for (PortPiece &Piece : Pieces)
    if (Piece.Port->Parameter == Held.Parameter && !Piece.Port->HeldAt &&
        Piece.Start == *Held.HeldAt && Piece.Part->pieceType()->isSingleValueType()) {
      Holders.push_back(cast<AllocaInst>(Piece.Storage));
      Piece.Use &= ~UseWrite;
    }
  erase_if(Pieces, [&](const PortPiece &Piece) {
    return is_contained(Holders, Piece.Storage) && !Piece.Port->IsArray;
  });
  // A struct of one pointer has no pieces.
  for (auto [Port, StandIn] : zip_equal(P.Top.Ports, StandIns)) {
    const Variable &Var = *P.Vars.find(Port.StandIn);
    if (Port.Parameter != Held.Parameter || Port.HeldAt || P.piecesOf(Var))
      continue;
    if (Var.Packed || !Var.Current || Var.Current->Type != Port.StandIn->getType() ||
        !P.useOf(Port).staysInFirst(Var.Current->Size)) {
      cast<Instruction>(Held.Link)->eraseFromParent();
      return Error::success();
    }
    Holders.push_back(cast<AllocaInst>(std::exchange(StandIn, nullptr)));
    Holders.back()->setAllocatedType(Var.Current->Type);
    Holders.back()->setAlignment(Var.Current->Alignment);
    auto *Link = cast<StoreInst>(Held.Link);
    auto *Address = cast<Instruction>(Link->getPointerOperand());
    Link->setOperand(StoreInst::getPointerOperandIndex(), Holders.back());
    if (Address->use_empty())
      Address->eraseFromParent();
  }

  CallInst &Call = call();
  Function &Flat = *Call.getCalledFunction();
  for (Argument &Param : Flat.args()) {
    auto *Holder = dyn_cast<AllocaInst>(Call.getArgOperand(Param.getArgNo()));
    if (!is_contained(Holders, Holder))
      continue;
    if (useOfMemory(Param) & UseWrite)
      return createStringError("--port=" + Held.Name +
                               " cannot apply: the kernel may change that pointer");
    if (!Holder->getAllocatedType()->isPointerTy() || !Flat.hasOneUse())
      continue;
    IRBuilder<> Builder(&Call);
    Call.setArgOperand(Param.getArgNo(), Builder.CreateLoad(Param.getType(), Holder));
    Builder.SetInsertPoint(&Flat.getEntryBlock(), Flat.getEntryBlock().begin());
    AllocaInst *Home = Builder.CreateAlloca(Param.getType());
    Param.replaceAllUsesWith(Home);
    moveToEntry(Builder, &Flat);
    Builder.CreateStore(&Param, Home);
    promoteTemporaries(Flat, Home);
    Flat.setAttributes(
        Flat.getAttributes().removeParamAttributes(P.M.getContext(), Param.getArgNo()));
    Call.setAttributes(
        Call.getAttributes().removeParamAttributes(P.M.getContext(), Param.getArgNo()));
  }
  promoteTemporaries(*Outer, Holders);
  return Error::success();
}

Error Wrapper::connect(const MadePieces &Made) {
  // The rewrite may have given the function a successor.
  Outer = P.M.getFunction(Interface.WrapperSymbol);
  Caller.emplace(P, *Outer);
  for (const TopPort &Port : P.Top.Ports)
    findPieces(Port, Made);
  for (const TopPort &Port : P.Top.Ports)
    if (Port.HeldAt)
      if (Error Failure = passByValue(Port))
        return Failure;
  for (PortPiece &Piece : Pieces)
    Piece.Use &= useOfMemory(*Piece.Storage);
  for (const UnfollowedPointer &Held : P.Top.Unfollowed)
    if (isFollowed(Held))
      Interface.HeldPointers.push_back(Held.Name);
  completePorts();
  return Error::success();
}

bool Wrapper::isFollowed(const UnfollowedPointer &Held) const {
  return none_of(Pieces, [&](const PortPiece &Piece) {
    return Piece.Port->Parameter == Held.Parameter && !Piece.Port->HeldAt &&
           Piece.Start == Held.Offset && !(useOfMemory(*Piece.Storage, 1) & (UseRead | UseWrite));
  });
}

/// The plan knows neither the extents, nor what the kernel does with one port of several that
/// share a helper.
void Wrapper::completePorts() {
  DenseMap<const Value *, const PortPiece *> PieceAt;
  for (const PortPiece &Piece : Pieces)
    PieceAt[Piece.Storage] = &Piece;
  const CallInst &Call = call();
  for (auto [Param, Entry] : zip(Call.getCalledFunction()->args(), Interface.Top.Ports)) {
    if (Entry.isResult())
      continue;
    Value *Passed = getUnderlyingObject(Call.getArgOperand(Param.getArgNo()));
    const PortPiece *Piece = PieceAt.lookup(Passed);
    const TopPort *Port = Piece ? Piece->Port : portPassedAs(Passed);
    if (!Port || !Param.getType()->isPointerTy()) {
      Entry.IsUsed = isValueUsed(Param);
      continue;
    }
    uint8_t Use = useOfMemory(Param);
    if (!Port->HeldAt && Entry.Flow != Direction::InOut)
      Use &= Entry.Flow == Direction::In ? ~UseWrite : ~UseRead;
    Entry.IsPointer = true;
    Entry.IsUsed = Use != 0;
    Entry.Flow = directionOf(Use);
    // The kernel may see no more of the port than one array in it.
    if (Piece) {
      Entry.Owner = Port->Name;
      Entry.Path = Piece->Path;
      Param.setName(Entry.Name = Port->Name + Piece->Path);
    }
    const Shape *Known = P.Vars.find(Port->StandIn)->Current;
    if (Type *Whole = Piece ? Piece->Type : Known ? Known->Type : nullptr)
      Entry.setType(Whole);
    else
      Entry.Dimensions.clear();
    if (Piece ? Port->Extent == 1 && Entry.Dimensions.empty() : Port->Extent > 0)
      Entry.Dimensions.insert(Entry.Dimensions.begin(), Port->Extent);
  }
}

void Wrapper::copy(const PortPiece &Piece) {
  // A field that is written in some elements only must keep its value in the others.
  if (!(Piece.Use & (UseRead | UseWrite)))
    return;
  Caller->claim(*Piece.Port, 0, Piece.Use & (UseRead | UseWrite));
  IRBuilder<> Builder(P.M.getContext());
  Type *Scalar = stripArrays(Piece.Type);
  Value *Stage = Caller->stageOf(*Piece.Port);
  auto ForEachScalar = [&](function_ref<void(Value * Inside, Value * Outside)> Body) {
    Value *Start =
        Piece.Start ? Builder.CreateConstGEP1_64(Builder.getInt8Ty(), Stage, Piece.Start) : Stage;
    emitLoops(Builder, dimensionsOf(Piece.Type), [&](ArrayRef<Value *> Indices) {
      Value *Outside = Start;
      for (auto [Index, Stride] : zip_equal(Indices, Piece.Strides))
        Outside = Builder.CreateGEP(ArrayType::get(Builder.getInt8Ty(), Stride), Outside, Index);
      Body(elementAt(Builder, Piece.Type, Piece.Storage, Indices), Outside);
    });
  };
  const Align Inner = std::min(P.M.getDataLayout().getABITypeAlign(Scalar), Align(8));
  moveToEntry(Builder, Outer);
  ForEachScalar([&](Value *Inside, Value *Outside) {
    Builder.CreateAlignedStore(Builder.CreateAlignedLoad(Scalar, Outside, Align(1)), Inside, Inner);
  });
  if (!(Piece.Use & UseWrite))
    return;
  Builder.SetInsertPoint(Outer->back().getTerminator());
  ForEachScalar([&](Value *Inside, Value *Outside) {
    Builder.CreateAlignedStore(Builder.CreateAlignedLoad(Scalar, Inside, Inner), Outside, Align(1));
  });
}

void Wrapper::copyAll() {
  for (const PortPiece &Piece : Pieces) {
    copy(Piece);
    Caller->bound(*Piece.Port, *Piece.Storage, P.M.getDataLayout().getTypeAllocSize(Piece.Type));
  }
}

/// A port that is not split still has its stand-in.
void Wrapper::passCallersMemory() {
  IRBuilder<> Builder(P.M.getContext());
  for (auto [Port, StandIn] : zip_equal(P.Top.Ports, StandIns))
    if (auto *Slot = cast_or_null<AllocaInst>(StandIn)) {
      if (!Slot->use_empty()) {
        Value *Outside = Caller->outsideOf(Port);
        for (User *U : make_early_inc_range(Slot->users()))
          if (auto *Cast = dyn_cast<AddrSpaceCastInst>(U);
              Cast && Cast->getType() == Outside->getType()) {
            Cast->replaceAllUsesWith(Outside);
            Cast->eraseFromParent();
          }
        moveToEntry(Builder, Outer);
        if (!Slot->use_empty())
          Slot->replaceAllUsesWith(Builder.CreateAddrSpaceCast(Outside, Slot->getType()));
      }
      Slot->eraseFromParent();
    }
}

void Wrapper::moveLargeSlotsToHeap() {
  const DataLayout &DL = P.M.getDataLayout();
  SmallVector<AllocaInst *, 4> Large;
  uint64_t OnStack = 0;
  for (Instruction &I : Outer->getEntryBlock())
    if (auto *Slot = dyn_cast<AllocaInst>(&I)) {
      const uint64_t Bytes = Slot->getAllocationSize(DL)->getKnownMinValue();
      if (Bytes > MaxBytesOfScalar && OnStack + Bytes > MaxBytesOnStack && !isForGPU(P.M))
        Large.push_back(Slot);
      else
        OnStack += Bytes;
    }
  IRBuilder<> Builder(P.M.getContext());
  SmallVector<Instruction *, 4> Allocated;
  for (AllocaInst *Slot : Large) {
    Type *Size = DL.getIndexType(Slot->getType());
    const Align Alignment = std::max(Slot->getAlign(), Align(16));
    moveToEntry(Builder, Outer);
    Instruction *Block = Builder.CreateCall(
        P.M.getOrInsertFunction("aligned_alloc", Slot->getType(), Size, Size),
        {ConstantInt::get(Size, Alignment.value()),
         ConstantInt::get(Size, alignTo(Slot->getAllocationSize(DL)->getFixedValue(), Alignment))});
    Block->takeName(Slot);
    Slot->replaceAllUsesWith(Block);
    Slot->eraseFromParent();
    IRBuilder<>(Outer->back().getTerminator())
        .CreateCall(P.M.getOrInsertFunction("free", Builder.getVoidTy(), Block->getType()), Block);
    Allocated.push_back(Block);
  }
  // The old ABI has no way to report a failure. The entry block is split only now that no slot is
  // left to find in it.
  for (Instruction *Block : Allocated) {
    Builder.SetInsertPoint(Block->getNextNode());
    emitIf(Builder, Builder.CreateIsNull(Block), [&] {
      emitStop(Builder, "there is no memory to copy the ports of '" + Outer->getName() + "'",
               "no-memory");
    });
  }
}

void Wrapper::finish(const Options &Opts) {
  passCallersMemory();
  CallInst &Call = call();
  const TableRows Rows = Caller->finish(Call, !Opts.KernelOnly);
  SmallVector<AllocaInst *, 16> Slots;
  for (Instruction &I : Outer->getEntryBlock())
    if (auto *Slot = dyn_cast<AllocaInst>(&I))
      Slots.push_back(Slot);
  promoteTemporaries(*Outer, Slots);
  moveLargeSlotsToHeap();
  if (P.Uses.MayThrow && !Outer->doesNotThrow() && !isForGPU(P.M)) {
    if (Opts.Hardware)
      stopOnUnwind(Call);
    else if (!Pieces.empty())
      finishOnUnwind(Call);
  }
  Outer->setLinkage(P.Top.Linkage);
  for (Function &F : P.M)
    for (Instruction &I : instructions(F))
      if (isa<ICmpInst, BinaryOperator>(I))
        I.setMetadata(BetweenPorts, nullptr);
  linkRuntime(*Outer, Rows);
}

} // namespace rmstruct
