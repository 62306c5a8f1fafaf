//===- Measure.cpp - What the calls of a top function do with its ports ---===//
//
// An address does not tell through which port it was reached. So the top function gets each port
// with a tag in its upper bits, which travels wherever the pointer does, and each access,
// comparison and call of foreign code takes the tag off again:
//
//   %v = load i32, ptr %p      ->      %plain = call ptr @touch(ptr %p, i64 4)
//                                      %v = load i32, ptr %plain
//
// Foreign code that finds a tagged pointer in memory crashes. The measurement is then incomplete.
//
//===----------------------------------------------------------------------===//

#include "oracle/kernel/Measure.h"

#include "oracle/Bench.h"
#include "oracle/checks/MemoryAccess.h"
#include "oracle/run/HostCalls.h"
#include "oracle/run/SharedMemory.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

#include <array>
#include <cstring>
#include <map>
#include <unistd.h>

using namespace llvm;

namespace rmstruct {
namespace {

constexpr unsigned MaxWatchedPorts = 64;
/// A tag is 01, eight bits of the call's number, and six of the port's.
constexpr unsigned TagShift = 48;
constexpr uintptr_t TagMark = 0x4000;

/// Shared with the parent, so that it survives however the program ends.
struct Results {
  std::array<PortUse, MaxWatchedPorts> Ports;
  uint64_t Calls = 0;
  uint64_t Blocks = 0;
  bool IsUnsure = false;
};

/// The state of the measured program. Only its first thread touches it.
struct Recorder {
  Results *Out = nullptr;
  ArrayRef<KernelPort> Ports;
  /// For the running call: each port's address, and where a held one is kept.
  std::array<uintptr_t, MaxWatchedPorts> Bases = {};
  std::array<uintptr_t, MaxWatchedPorts> Holders = {};
  /// The top of the stack when that call began; 0 outside one.
  uintptr_t Frame = 0;
  /// The end of each object by its start. A dead one stays until another takes its place.
  std::map<uintptr_t, uintptr_t> Objects;
  uint64_t LiveBlocks = 0;

  uintptr_t tagOf(unsigned Port) const { return TagMark | (Out->Calls % 256) << 6 | Port; }

  int64_t roomAt(uintptr_t Address) const {
    auto After = Objects.upper_bound(Address);
    return After == Objects.begin() ? 0 : std::max(Address, std::prev(After)->second) - Address;
  }

  /// The running call uses these bytes by another way than the port \p Through.
  void useBeside(uintptr_t Start, uint64_t Size, unsigned Through = MaxWatchedPorts) const {
    for (unsigned Port = 0; Port < Ports.size(); ++Port)
      if (Port != Through && Bases[Port] && Start + Size > Bases[Port])
        Out->Ports[Port].Clear =
            std::min<int64_t>(Out->Ports[Port].Clear, std::max(Start, Bases[Port]) - Bases[Port]);
  }
};

Recorder Recording;

bool isFirstThread() {
  thread_local const bool IsFirst = gettid() == getpid();
  Recording.Out->IsUnsure |= !IsFirst;
  return IsFirst;
}

uintptr_t plainBits(const void *Pointer) {
  const auto Bits = reinterpret_cast<uintptr_t>(Pointer);
  return Bits >> (TagShift + 14) == 1 ? Bits & maskTrailingOnes<uintptr_t>(TagShift) : Bits;
}

// NOLINTBEGIN(performance-no-int-to-ptr)
char *untagged(char *Pointer) { return reinterpret_cast<char *>(plainBits(Pointer)); }

char *tagged(char *Pointer, unsigned Port) {
  const uintptr_t Bits = plainBits(Pointer);
  if (!Bits || Bits >> TagShift)
    return Pointer;
  return reinterpret_cast<char *>(Bits | Recording.tagOf(Port) << TagShift);
}
// NOLINTEND(performance-no-int-to-ptr)

void addMeasuredObject(char *Pointer, uint64_t Size) {
  const uintptr_t Start = plainBits(Pointer);
  if (!Start || !isFirstThread())
    return;
  auto &Objects = Recording.Objects;
  Objects.erase(Objects.lower_bound(Start), Objects.lower_bound(Start + Size));
  Objects[Start] = Start + Size;
}

void addMeasuredBlock(char *Block, uint64_t Size) {
  addMeasuredObject(Block, Size);
  Recording.Out->Blocks = std::max(Recording.Out->Blocks, ++Recording.LiveBlocks);
}

void freeMeasuredBlock(char *Block) {
  if (isFirstThread())
    Recording.LiveBlocks -= Recording.Objects.erase(plainBits(Block)) && Recording.LiveBlocks;
}

/// Returns whether this is the outermost call. One that an exception or a jump has left is over.
uint64_t beginCall() {
  const auto Frame = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
  if (!isFirstThread() || Frame < Recording.Frame) {
    Recording.Out->IsUnsure = true;
    return 0;
  }
  Recording.Frame = Frame;
  Recording.Bases = Recording.Holders = {};
  ++Recording.Out->Calls;
  return 1;
}

void endCall(uint64_t IsOutermost) {
  if (IsOutermost)
    Recording.Frame = 0;
}

char *passPort(uint64_t IsOutermost, uint64_t Port, char *Pointer) {
  if (!IsOutermost || Recording.Ports[Port].Passed == KernelPort::Passing::Copy)
    return Pointer;
  PortUse &Use = Recording.Out->Ports[Port];
  Use.WasNull |= !Pointer;
  Recording.Bases[Port] = plainBits(Pointer);
  if (Pointer)
    Use.Room = std::min(Use.Room, Recording.roomAt(plainBits(Pointer)));
  for (unsigned Other = 0; Other < Recording.Ports.size(); ++Other)
    Recording.useBeside(Recording.Bases[Other], 1, Other);
  return tagged(Pointer, Port);
}

void passHeldPort(uint64_t IsOutermost, uint64_t Port, char *Owner) {
  if (!IsOutermost || !Owner)
    return;
  char *Holder = untagged(Owner) + *Recording.Ports[Port].HeldAt;
  char *Held = nullptr;
  std::memcpy(static_cast<void *>(&Held), Holder, sizeof(Held));
  Recording.Holders[Port] = plainBits(Holder);
  passPort(IsOutermost, Port, Held);
}

char *tagIfHeld(char *Holder, char *Loaded) {
  for (unsigned Port = 0; isFirstThread() && Recording.Frame && Port < Recording.Ports.size();
       ++Port)
    if (Recording.Holders[Port] == plainBits(Holder) && Recording.Bases[Port] == plainBits(Loaded))
      return tagged(Loaded, Port);
  return Loaded;
}

char *touch(char *Pointer, uint64_t Size) {
  if (!isFirstThread() || !Recording.Frame)
    return untagged(Pointer);
  const uintptr_t Tag = reinterpret_cast<uintptr_t>(Pointer) >> TagShift;
  const unsigned Port = Tag % MaxWatchedPorts;
  if (Tag == Recording.tagOf(Port)) {
    PortUse &Use = Recording.Out->Ports[Port];
    const auto Offset = static_cast<int64_t>(plainBits(Pointer) - Recording.Bases[Port]);
    Use.Low = std::min(Use.Low, Offset);
    Use.High = std::max<int64_t>(Use.High, Offset + Size);
  } else if (Size > 0) {
    Recording.useBeside(plainBits(Pointer), Size);
  }
  return untagged(Pointer);
}

char *touchToTheEnd(char *Pointer) {
  return touch(Pointer,
               isFirstThread() ? std::max<int64_t>(Recording.roomAt(plainBits(Pointer)), 1) : 0);
}

/// Null unless \p Call allocates.
Value *allocatedBytes(IRBuilder<> &Builder, CallBase &Call) {
  const StringRef Name = Call.getCalledOperand()->getName();
  const bool IsNew =
      (Name.starts_with("_Znwm") || Name.starts_with("_Znam")) && !Name.contains("Pv");
  const bool TakesTwo = is_contained({"calloc", "realloc", "aligned_alloc"}, Name);
  if ((!IsNew && !TakesTwo && Name != "malloc") || Call.arg_size() < (TakesTwo ? 2 : 1) ||
      !Call.getType()->isPointerTy())
    return nullptr;
  auto Number = [&](unsigned Index) {
    Value *Given = Call.getArgOperand(Index);
    return Given->getType()->isIntegerTy() ? Builder.CreateZExtOrTrunc(Given, Builder.getInt64Ty())
                                           : Builder.getInt64(0);
  };
  return Name == "calloc" ? Builder.CreateMul(Number(0), Number(1)) : Number(TakesTwo);
}

void watchObject(Instruction &I) {
  IRBuilder<> Builder(&I);
  if (auto *Slot = dyn_cast<AllocaInst>(&I); Slot && !isAllocaPromotable(Slot)) {
    Builder.SetInsertPoint(Slot->getNextNode());
    const TypeSize Element = I.getDataLayout().getTypeAllocSize(Slot->getAllocatedType());
    callHost(Builder, addMeasuredObject,
             {Slot, Builder.CreateMul(
                        Builder.CreateZExtOrTrunc(Slot->getArraySize(), Builder.getInt64Ty()),
                        Builder.getInt64(Element.getKnownMinValue()))});
  }
  auto *Call = dyn_cast<CallBase>(&I);
  if (!Call || Call->isMustTailCall() || Call->arg_empty())
    return;
  if (const StringRef Name = Call->getCalledOperand()->getName();
      (Name == "free" || Name.starts_with("_Zd")) &&
      Call->getArgOperand(0)->getType()->isPointerTy())
    callHost(Builder, freeMeasuredBlock, {Call->getArgOperand(0)});
  Value *Bytes = allocatedBytes(Builder, *Call);
  if (!Bytes)
    return;
  // Where an invoke returns may be a join, so only its number is counted.
  Value *Block = ConstantPointerNull::get(Builder.getPtrTy());
  if (isa<CallInst>(Call)) {
    Builder.SetInsertPoint(Call->getNextNode());
    Block = Call;
  }
  callHost(Builder, addMeasuredBlock, {Block, Bytes});
}

bool callsForeignCode(const Instruction &I) {
  const auto *Call = dyn_cast<CallBase>(&I);
  if (const auto *Known = dyn_cast<IntrinsicInst>(&I))
    return !Known->isAssumeLikeIntrinsic() && !Known->doesNotAccessMemory() &&
           !Known->onlyAccessesInaccessibleMemory();
  const auto *Callee = Call ? dyn_cast<Function>(Call->getCalledOperand()) : nullptr;
  return Call && (Call->isInlineAsm() || (Callee && Callee->isDeclarationForLinker()));
}

void watchPointers(Instruction &I, bool HasHeldPorts) {
  IRBuilder<> Builder(&I);
  const SmallVector<MemoryAccess, 2> Accesses = accessesOf(I);
  for (Use &Operand : I.operands()) {
    // A call cannot be given memory of a frame that runs during it.
    if (Operand->getType() != Builder.getPtrTy() ||
        isa<ConstantData, Function, InlineAsm>(Operand) ||
        isa<AllocaInst>(getUnderlyingObject(Operand)))
      continue;
    const auto *Access =
        find_if(Accesses, [&](const MemoryAccess &A) { return A.Address == Operand.get(); });
    if (Access != Accesses.end() && !(isa<StoreInst>(I) && Operand.getOperandNo() == 0))
      Operand = callHost(Builder, touch, {Operand, Access->Size});
    else if (isa<AtomicRMWInst, AtomicCmpXchgInst>(I) && Operand.getOperandNo() == 0)
      Operand = callHost(Builder, touch,
                         {Operand, Builder.getInt64(I.getDataLayout().getTypeStoreSize(
                                       I.getOperand(1)->getType()))});
    else if (isa<ICmpInst, PtrToIntInst>(I))
      Operand = callHost(Builder, untagged, {Operand});
    else if (callsForeignCode(I))
      Operand = callHost(Builder, touchToTheEnd, {Operand});
    else if (isa<StoreInst, CallBase>(I) ||
             (isa<ReturnInst>(I) && !I.getParent()->getTerminatingMustTailCall()))
      callHost(Builder, touch, {Operand, Builder.getInt64(0)});
  }
  if (auto *Load = dyn_cast<LoadInst>(&I); Load && HasHeldPorts &&
                                           Load->getType() == Builder.getPtrTy() &&
                                           Load->getPointerAddressSpace() == 0) {
    Builder.SetInsertPoint(Load->getNextNode());
    Value *Tagged = callHost(Builder, tagIfHeld, {Load->getPointerOperand(), Load});
    Load->replaceUsesWithIf(Tagged, [&](Use &U) { return U.getUser() != Tagged; });
  }
}

void watchTop(Function &Top, const Symbols &Reached) {
  IRBuilder<> Builder(&Top.front().front());
  Value *IsOutermost = callHost(Builder, beginCall);
  for (GlobalVariable &Global : Top.getParent()->globals())
    if (Global.hasInitializer() && Global.getType() == Builder.getPtrTy() &&
        !Global.getName().starts_with("llvm."))
      callHost(
          Builder, addMeasuredObject,
          {&Global, Builder.getInt64(Top.getDataLayout().getTypeAllocSize(Global.getValueType()))});
  for (auto [Number, Port] : enumerate(Recording.Ports)) {
    Argument *Param = Top.getArg(Port.Parameter);
    if (Port.HeldAt) {
      callHost(Builder, passHeldPort, {IsOutermost, Builder.getInt64(Number), Param});
      continue;
    }
    Value *Tagged = callHost(Builder, passPort, {IsOutermost, Builder.getInt64(Number), Param});
    Param->replaceUsesWithIf(Tagged, [&](Use &U) { return U.getUser() != Tagged; });
  }
  // A variable is the kernel's, even in a call that happens not to touch it.
  for (GlobalValue *Symbol : Reached)
    if (isa<GlobalVariable>(Symbol) && Symbol->getType() == Builder.getPtrTy())
      callHost(Builder, touchToTheEnd, {Symbol});
  for (BasicBlock &Block : Top)
    if (isa<ReturnInst, ResumeInst>(Block.getTerminator()) && !Block.getTerminatingMustTailCall()) {
      Builder.SetInsertPoint(Block.getTerminator());
      callHost(Builder, endCall, {IsOutermost});
    }
}

void watchCalls(Module &M, StringRef TopName) {
  Function *Top = M.getFunction(TopName);
  Symbols Reached;
  if (Top)
    Reached.insert(Top);
  Reached = reachedFrom(std::move(Reached));
  const bool HasHeldPorts =
      any_of(Recording.Ports, [](const KernelPort &Port) { return Port.HeldAt.has_value(); });
  for (Function &F : M)
    for (Instruction *I : to_vector(make_pointer_range(instructions(F)))) {
      if (!Recording.Ports.empty())
        watchPointers(*I, HasHeldPorts);
      watchObject(*I);
    }
  if (Top)
    watchTop(*Top, Reached);
}

} // namespace

Expected<MeasuredRun> measure(const JitExecutor &Jit, StringRef IR, StringRef Top,
                              ArrayRef<KernelPort> Ports, const RunSetup &Setup) {
  const SharedMemory<Results> Shared;
  Results *Out = Shared.data();
  const JitExecutor Watching = Jit.with([&](Module &M) {
    Recording.Out = Out;
    Recording.Ports = Ports.take_front(MaxWatchedPorts);
    watchCalls(M, Top);
  });
  MeasuredRun Made;
  if (Error Failure = Watching.run(IR, Setup).moveInto(Made.Seen))
    return Failure;
  Made.Calls = Out->Calls;
  Made.Blocks = Out->Blocks;
  append_range(Made.Ports, Out->Ports);
  Made.Ports.resize(Ports.size());
  Made.IsComplete = Made.Seen.finished() && !Out->IsUnsure && Ports.size() <= MaxWatchedPorts;
  return Made;
}

} // namespace rmstruct
