//===- Claims.cpp - Make a program test what the pass says of it ----------===//

#include "oracle/checks/Claims.h"

#include "oracle/Bench.h"
#include "oracle/checks/MemoryAccess.h"
#include "oracle/checks/PointerRoots.h"
#include "oracle/run/Executor.h"
#include "oracle/run/HostCalls.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/MemoryBuiltins.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Support/xxhash.h"
#include "llvm/TargetParser/Triple.h"

#include <deque>

using namespace llvm;

namespace rmstruct {

static void requireAligned(uint64_t StrayBits, const char *Access) {
  if (static bool Told = false; StrayBits && !std::exchange(Told, true))
    observe(Check::Alignment, Access);
}

void watchAlignment(Module &M, function_ref<void(Module &)> Place) {
  for (Function &F : M)
    for (Instruction &I : instructions(F))
      for (const MemoryAccess &Access : accessesOf(I))
        if (Value *Bits = misalignedBits(Access, I)) {
          IRBuilder<> Builder(&I);
          callHost(Builder, requireAligned,
                   {Bits, hostText(M.getContext(),
                                   Twine(Access.Writes ? "a write" : "a read") + " in " +
                                       placeOf(I) + " states an alignment of " +
                                       Twine(Access.Alignment.value()) + " that it lacks")});
        }
  Place(M);
}

/// \p Port is null unless the memory is that of an input.
static void forbidWrite(const char *Port, uint64_t Size, const char *Place) {
  if (static bool Told = false; Port && Size > 0 && !std::exchange(Told, true))
    observe(Check::Ports, Twine(Port) + " is said to be an input, and is written in " + Place);
}

static uint64_t digest(const char *Start, uint64_t Size) {
  return xxh3_64bits(StringRef(Start, Size));
}

namespace {

/// An input may be handed on to a function that writes for other callers only. So each parameter
/// that it can reach gets, at run time, the name of the port that it stands for, or null.
class PortWatcher {
public:
  void addInput(Argument &Port) {
    Names[&Port] =
        hostText(Port.getContext(),
                 "port '" + (Port.hasName() ? Port.getName().str() : utostr(Port.getArgNo())) +
                     "' of '" + Port.getParent()->getName() + "'");
    Inputs.insert(&Port);
  }

  void run() {
    for (Argument *Port : Inputs)
      if (isFlatKernel(*Port->getParent()))
        compareAroundCalls(*Port);
    // Watching one parameter may add others.
    for (size_t Next = 0; Next < Names.size(); ++Next) {
      const auto [Param, Name] = Names.begin()[Next];
      watch(*Param, Name);
    }
  }

private:
  using Uses = DenseMap<const Value *, SmallVector<Use *, 2>>;

  /// The pointer operands of what writes or calls in \p F, by the parameter that they come from.
  const Uses &usesIn(Function &F) {
    auto [Entry, IsNew] = UsesByFunction.try_emplace(&F);
    if (IsNew)
      for (Instruction &I : instructions(F))
        if (I.mayWriteToMemory() || isa<CallBase>(I))
          for (Use &Operand : I.operands())
            if (Value *Root = Roots.of(Operand); isa_and_present<Argument>(Root))
              Entry->second[Root].push_back(&Operand);
    return Entry->second;
  }

  /// Where a caller leaves the name for \p Param. The callee takes it out on entry.
  Constant *mailboxOf(Argument &Param) {
    static std::deque<const char *> Cells;
    Constant *&Box = Mailboxes[&Param];
    if (Box)
      return Box;
    Box = hostAddress(Param.getContext(), &Cells.emplace_back());
    IRBuilder<> Builder(&*Param.getParent()->front().getFirstInsertionPt());
    Names[&Param] = Builder.CreateLoad(Builder.getPtrTy(), Box);
    Builder.CreateStore(ConstantPointerNull::get(Builder.getPtrTy()), Box);
    return Box;
  }

  void watch(Argument &Param, Value *Name) {
    for (Use *Operand : usesIn(*Param.getParent()).lookup(&Param)) {
      auto &I = *cast<Instruction>(Operand->getUser());
      IRBuilder<> Builder(&I);
      auto Forbid = [&](Value *Size) {
        callHost(Builder, forbidWrite, {Name, Size, hostText(I.getContext(), placeOf(I))});
      };
      for (const MemoryAccess &Access : accessesOf(I))
        if (Access.Writes && Access.Address == Operand->get())
          Forbid(Access.Size);
      if (isa<AtomicRMWInst, AtomicCmpXchgInst>(I) && Operand->getOperandNo() == 0)
        Forbid(Builder.getInt64(1));

      auto *Call = dyn_cast<CallBase>(&I);
      Function *Callee = Call ? Call->getCalledFunction() : nullptr;
      if (!Callee || Callee->isDeclaration() || Operand->getOperandNo() >= Callee->arg_size())
        continue;
      if (Argument *Next = Callee->getArg(Operand->getOperandNo());
          !Next->hasByValAttr() && !Inputs.contains(Next))
        Builder.CreateStore(Name, mailboxOf(*Next));
    }
  }

  /// The wrapper's copy of a port is the kernel's alone, so any change in it is a write, be it
  /// through a stored pointer or by the C library.
  void compareAroundCalls(Argument &Port) {
    Function &Kernel = *Port.getParent();
    const TargetLibraryInfoImpl Known{Triple(Kernel.getParent()->getTargetTriple())};
    const TargetLibraryInfo Library(Known);
    for (User *U : Kernel.users()) {
      auto *Call = dyn_cast<CallInst>(U);
      if (!Call || Call->getCalledFunction() != &Kernel || Call->isMustTailCall() ||
          Call->getFunction() == &Kernel)
        continue;
      Value *Copy = Call->getArgOperand(Port.getArgNo());
      uint64_t Size = 0;
      if (!isa<AllocaInst, CallInst>(Copy->stripInBoundsConstantOffsets()) ||
          count(Call->args(), Copy) > 1 ||
          !getObjectSize(Copy, Size, Kernel.getDataLayout(), &Library))
        continue;
      IRBuilder<> Builder(Call);
      Value *Before = callHost(Builder, digest, {Copy, Builder.getInt64(Size)});
      Builder.SetInsertPoint(Call->getNextNode());
      Value *After = callHost(Builder, digest, {Copy, Builder.getInt64(Size)});
      callHost(Builder, forbidWrite,
               {Names[&Port], Builder.CreateICmpNE(Before, After),
                hostText(Port.getContext(), "the kernel or in what it calls")});
    }
  }

  SetVector<Argument *> Inputs;
  MapVector<Argument *, Value *> Names;
  DenseMap<Argument *, Constant *> Mailboxes;
  DenseMap<Function *, Uses> UsesByFunction;
  PointerRoots Roots;
};

} // namespace

void watchInputPorts(Module &M, ArrayRef<PortName> Reported) {
  StringMap<SmallVector<StringRef>> ByFunction;
  for (const PortName &Port : Reported)
    ByFunction[Port.Function].push_back(Port.Name);
  PortWatcher Watcher;
  for (Function &F : M) {
    if (F.isDeclaration())
      continue;
    const SmallVector<StringRef> Named = ByFunction.lookup(F.getName());
    for (Argument &Param : F.args())
      if (Param.getType()->isPointerTy() && !Param.hasByValAttr() &&
          (Param.onlyReadsMemory() || is_contained(Named, Param.getName())))
        Watcher.addInput(Param);
  }
  Watcher.run();
}

} // namespace rmstruct
