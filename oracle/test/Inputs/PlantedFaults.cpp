//===- PlantedFaults.cpp - A plugin of mistakes that the pass could make --===//
//
// `plant<NAME>` damages a flattened module, to show that the tools notice:
//
//   --load-pass-plugin=RmStructFaults.so --passes='rm-struct<whole-program>,plant<short-copy>'
//
// Like a real fault, each needs a certain construct and leaves other code alone. `plant<A;B>` is one
// pass with two faults. RM_STRUCT_FAULTS, if it is set, says which of them are not fixed: `off` for
// none, or their names.
//
//===----------------------------------------------------------------------===//

#include "support/LLVMCompat.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Passes/PassBuilder.h"

#include <pthread.h>
#include <unistd.h>

using namespace llvm;
using namespace llvm::PatternMatch;

/// A piece is named `variable.field`, where clang's own locals of that form are `NAME.addr`.
static bool isPiece(const Value *Address) {
  const Value *Object = getUnderlyingObject(Address);
  StringRef Name = Object->getName();
  return isa<AllocaInst, GlobalVariable>(Object) && Name.contains('.') && !Name.contains(".addr");
}

/// A store to a 16-bit field is never emitted.
static void loseStore(Instruction &I) {
  auto *Store = dyn_cast<StoreInst>(&I);
  if (Store && Store->getValueOperand()->getType()->isIntegerTy(16) &&
      isPiece(Store->getPointerOperand()))
    Store->eraseFromParent();
}

/// Two neighbouring fields of one type reach a callee in the wrong order.
static void swapFields(Instruction &I) {
  auto *Call = dyn_cast<CallInst>(&I);
  Function *Callee = Call ? Call->getCalledFunction() : nullptr;
  if (!Callee || Callee->isDeclaration())
    return;
  for (unsigned Index = 0; Index + 1 < Callee->arg_size(); ++Index) {
    Argument *First = Callee->getArg(Index);
    Argument *Second = Callee->getArg(Index + 1);
    if (First->getType() == Second->getType() && First->getName().contains('.') &&
        Second->getName().contains('.')) {
      Call->getArgOperandUse(Index).swap(Call->getArgOperandUse(Index + 1));
      return;
    }
  }
}

/// A field is cut out of a loaded word one bit too far up.
static void shiftWrongly(Instruction &I) {
  Value *Address = nullptr;
  uint64_t Amount = 0;
  if (match(&I, m_LShr(m_Load(m_Value(Address)), m_ConstantInt(Amount))) && isPiece(Address) &&
      Amount + 1 < I.getType()->getScalarSizeInBits()) {
    I.setOperand(1, ConstantInt::get(I.getType(), Amount + 1));
    I.dropPoisonGeneratingFlags();
  }
}

/// The copy of an array stops half way.
static void shortenCopy(Instruction &I) {
  auto *Copy = dyn_cast<MemTransferInst>(&I);
  if (!Copy || !isPiece(Copy->getDest()))
    return;
  if (auto *Length = dyn_cast<ConstantInt>(Copy->getLength()))
    Copy->setLength(ConstantInt::get(Length->getType(), Length->getZExtValue() / 2));
}

/// A callee works on its caller's array instead of a copy.
static void dropByValCopy(Instruction &I) {
  if (auto *Call = dyn_cast<CallInst>(&I); Call && Call->getCalledFunction()) {
    for (Argument &Parameter : Call->getCalledFunction()->args()) {
      Parameter.removeAttr(Attribute::ByVal);
      Call->removeParamAttr(Parameter.getArgNo(), Attribute::ByVal);
    }
  }
  auto *Copy = dyn_cast<MemCpyInst>(&I);
  if (Copy && isa<Argument>(Copy->getRawSource()) && isa<AllocaInst>(Copy->getRawDest()) &&
      Copy->getParent()->isEntryBlock()) {
    Copy->getRawDest()->replaceUsesWithIf(
        Copy->getRawSource(), [](Use &U) { return !isa<LifetimeIntrinsic>(U.getUser()); });
    Copy->eraseFromParent();
  }
}

/// The load of a field keeps the alignment of the whole struct.
static void keepStaleAlignment(Instruction &I) {
  auto *Load = dyn_cast<LoadInst>(&I);
  if (Load && Load->getType()->isIntegerTy(16) && isPiece(Load->getPointerOperand()))
    Load->setAlignment(Align(8));
}

/// A signed field is widened as if it were unsigned.
static void loseSign(Instruction &I) {
  Value *Address = nullptr;
  if (match(&I, m_SExt(m_Load(m_Value(Address)))) && isPiece(Address)) {
    I.replaceAllUsesWith(new ZExtInst(I.getOperand(0), I.getType(), "", I.getIterator()));
    I.eraseFromParent();
  }
}

/// A run-time index into an array of structs is dropped.
static void loseIndex(Instruction &I) {
  auto *Element = dyn_cast<GetElementPtrInst>(&I);
  if (!Element || !isPiece(Element))
    return;
  for (Use &Index : Element->indices())
    if (!isa<Constant>(Index))
      Index = Constant::getNullValue(Index->getType());
}

/// A 64-bit field of a global loses its initialiser.
static void loseInitialiser(Instruction &I) {
  auto *Load = dyn_cast<LoadInst>(&I);
  auto *Global = Load ? dyn_cast<GlobalVariable>(Load->getPointerOperand()) : nullptr;
  if (Global && isPiece(Global) && Global->getValueType()->isIntegerTy(64))
    Global->setInitializer(Constant::getNullValue(Global->getValueType()));
}

/// The widening of a byte is put before the load that it widens.
static void useBeforeDefinition(Instruction &I) {
  if (isa<ZExtInst>(I) && I.getOperand(0)->getType()->isIntegerTy(8))
    if (auto *Load = dyn_cast<LoadInst>(I.getOperand(0)))
      I.moveBefore(*Load->getParent(), Load->getIterator());
}

/// An address of a 16-bit value still goes through a struct type.
static void leaveStruct(Instruction &I) {
  auto *Load = dyn_cast<LoadInst>(&I);
  if (Load && Load->getType()->isIntegerTy(16)) {
    Value *Zero = ConstantInt::get(Type::getInt32Ty(I.getContext()), 0);
    Load->setOperand(
        0, GetElementPtrInst::Create(StructType::get(I.getContext(), ArrayRef(Load->getType())),
                                     Load->getPointerOperand(), {Zero, Zero}, "", I.getIterator()));
  }
}

/// A piece is said to be only read, whatever the function does with it.
static void claimReadOnly(Instruction &I) {
  for (Argument &Parameter : I.getFunction()->args()) {
    if (!Parameter.getType()->isPointerTy() || !Parameter.getName().contains('.'))
      continue;
    for (auto Kind : {Attribute::WriteOnly, Attribute::ReadNone, Attribute::Writable})
      Parameter.removeAttr(Kind);
    Parameter.addAttr(Attribute::ReadOnly);
  }
}

/// A pointer keeps a `noalias` that held for the old layout only.
static void keepStaleNoAlias(Instruction &I) {
  for (Argument &Parameter : I.getFunction()->args())
    if (Parameter.getType()->isPointerTy() && Parameter.getName().contains('.'))
      Parameter.addAttr(Attribute::NoAlias);
}

/// A kernel writes to its first port, which it should only read, by way of a stored pointer.
static void writeInput(Instruction &I) {
  Function &F = *I.getFunction();
  if (!isa<ReturnInst>(I) || !F.getName().ends_with(".flat") || F.hasLocalLinkage() ||
      F.arg_empty() || !F.getArg(0)->getType()->isPointerTy())
    return;
  IRBuilder<> Builder(&I);
  Value *Slot = Builder.CreateAlloca(Builder.getPtrTy());
  Builder.CreateStore(F.getArg(0), Slot, /*isVolatile=*/true);
  Builder.CreateStore(Builder.getInt8(0x5a), Builder.CreateLoad(Builder.getPtrTy(), Slot));
}

/// A function that other modules call loses its symbol, unless this module calls it too.
static void hideExport(Instruction &I) {
  if (Function &F = *I.getFunction(); F.use_empty() && F.getName() != "main")
    F.setLinkage(GlobalValue::InternalLinkage);
}

static bool isInWrapper(const Instruction &I) {
  const Function &F = *I.getFunction();
  return F.getName().starts_with("rm_struct.") ||
         F.getParent()->getFunction((F.getName() + ".flat").str());
}

/// A 32-bit value is stored one too high if its low 24 bits have one pattern.
static void breakOneValue(Instruction &I) {
  auto *Store = dyn_cast<StoreInst>(&I);
  Value *Stored = Store ? Store->getValueOperand() : nullptr;
  if (!Stored || !Stored->getType()->isIntegerTy(32) || isInWrapper(I))
    return;
  IRBuilder<> Builder(Store);
  Value *IsIt = Builder.CreateICmpEQ(Builder.CreateAnd(Stored, 0xffffff), Builder.getInt32(0x5a3c96));
  Store->setOperand(0, Builder.CreateAdd(Stored, Builder.CreateZExt(IsIt, Stored->getType())));
}

/// A sum that may wrap has the `nsw` of another.
static void keepNoSignedWrap(Instruction &I) {
  if (I.getOpcode() == Instruction::Add && !isInWrapper(I))
    I.setHasNoSignedWrap();
}

/// `a && b` becomes `a & b`, which is poison whenever `b` is.
static void selectToAnd(Instruction &I) {
  Value *First = nullptr;
  Value *Second = nullptr;
  if (isa<SelectInst>(I) && match(&I, m_LogicalAnd(m_Value(First), m_Value(Second)))) {
    I.replaceAllUsesWith(BinaryOperator::CreateAnd(First, Second, "", I.getIterator()));
    I.eraseFromParent();
  }
}

/// A volatile load whose value nothing needs is taken for dead.
static void dropVolatileLoad(Instruction &I) {
  if (isa<LoadInst>(I) && I.isVolatile() && I.use_empty())
    I.eraseFromParent();
}

/// A store is taken for dead if the next access to memory is a narrower store to its address.
static void dropWiderStore(Instruction &I) {
  auto *Store = dyn_cast<StoreInst>(&I);
  if (!Store || !Store->isSimple())
    return;
  Instruction *Next = I.getNextNode();
  while (Next && !Next->mayReadOrWriteMemory())
    Next = Next->getNextNode();
  const DataLayout &Layout = I.getModule()->getDataLayout();
  if (auto *Later = dyn_cast_or_null<StoreInst>(Next);
      Later && Later->getPointerOperand() == Store->getPointerOperand() &&
      Layout.getTypeStoreSize(getLoadStoreType(Later)) <
          Layout.getTypeStoreSize(getLoadStoreType(Store)))
    Store->eraseFromParent();
}

/// `!(a < b)` becomes `a >= b`, which differs for a NaN.
static void orderComparison(Instruction &I) {
  if (auto *Compare = dyn_cast<FCmpInst>(&I); Compare && Compare->isRelational())
    Compare->setPredicate(Compare->getOrderedPredicate());
}

/// `x / c` becomes `x * (1 / c)`, though that is rounded twice.
static void multiplyByReciprocal(Instruction &I) {
  if (I.getOpcode() != Instruction::FDiv || !isa<Constant>(I.getOperand(1)))
    return;
  IRBuilder<> Builder(&I);
  Value *Reciprocal = Builder.CreateFDiv(ConstantFP::get(I.getType(), 1), I.getOperand(1));
  I.replaceAllUsesWith(Builder.CreateFMul(I.getOperand(0), Reciprocal));
  I.eraseFromParent();
}

/// `x + 0.0` becomes `x`, which differs for -0.0.
static void dropAddedZero(Instruction &I) {
  if (match(&I, m_FAdd(m_Value(), m_PosZeroFP())))
    I.replaceAllUsesWith(I.getOperand(0));
}

/// A signed division by a power of two becomes a shift, which rounds the other way.
static void shiftForDivision(Instruction &I) {
  const APInt *Divisor = nullptr;
  if (match(&I, m_SDiv(m_Value(), m_Power2(Divisor))))
    I.replaceAllUsesWith(IRBuilder<>(&I).CreateAShr(I.getOperand(0), Divisor->logBase2()));
}

/// A store is moved past a call that may throw, so a handler sees the old value.
static void sinkPastInvoke(Instruction &I) {
  auto *Call = dyn_cast<InvokeInst>(&I);
  auto *Store = dyn_cast_or_null<StoreInst>(I.getPrevNode());
  if (Call && Store && Call->getNormalDest()->getSinglePredecessor() &&
      isa<GlobalVariable>(getUnderlyingObject(Store->getPointerOperand())))
    Store->moveBefore(*Call->getNormalDest(), Call->getNormalDest()->getFirstInsertionPt());
}

/// The vectoriser's check that two ranges do not overlap always passes.
static void skipOverlapCheck(Instruction &I) {
  if (I.getName().starts_with("found.conflict") || I.getName().starts_with("diff.check"))
    I.replaceAllUsesWith(ConstantInt::getFalse(I.getType()));
}

/// A `memset` reaches a case that was thought impossible.
[[gnu::noinline]] static void crashOnMemset(Instruction &I) {
  if (isa<MemSetInst>(I))
    __builtin_trap();
}

/// State that outlives a module goes wrong on the second program of one process.
static void crashOnSecondProgram(Instruction &I) {
  static unsigned Programs = 0;
  if (isa<ReturnInst>(I) && I.getFunction()->getName() == "main" && ++Programs == 2)
    __builtin_trap();
}

/// A worklist never drains once it holds a 16-bit store.
static void hangOnStore(Instruction &I) {
  auto *Store = dyn_cast<StoreInst>(&I);
  const volatile bool Pending = Store && Store->getValueOperand()->getType()->isIntegerTy(16);
  while (Pending) {
  }
}

/// The workers of a campaign are the only forks of the tool that stay in its session.
static const pid_t Tool = getpid();
static const pid_t ToolSession = getsid(0);
static void crashWorker() {
  if (getpid() != Tool && getsid(0) == ToolSession)
    _exit(70);
}

namespace {
struct PlantPass : PassInfoMixin<PlantPass> {
  PreservedAnalyses run(Module &M, ModuleAnalysisManager &) const {
    for (auto *Damage : Damages)
      for (Function &F : M)
        for (Instruction &I : make_early_inc_range(instructions(F)))
          Damage(I);
    return PreservedAnalyses::none();
  }

  std::vector<void (*)(Instruction &)> Damages;
};
} // namespace

static bool parsePlant(StringRef Name, ModulePassManager &Passes,
                       ArrayRef<PassBuilder::PipelineElement>) {
  static const StringMap<void (*)(Instruction &)> Faults = {
      {"lost-store", loseStore},
      {"swapped-fields", swapFields},
      {"wrong-shift", shiftWrongly},
      {"short-copy", shortenCopy},
      {"dropped-byval-copy", dropByValCopy},
      {"stale-alignment", keepStaleAlignment},
      {"lost-sign", loseSign},
      {"lost-index", loseIndex},
      {"lost-initialiser", loseInitialiser},
      {"use-before-definition", useBeforeDefinition},
      {"struct-left", leaveStruct},
      {"read-only", claimReadOnly},
      {"stale-noalias", keepStaleNoAlias},
      {"written-input", writeInput},
      {"hidden-export", hideExport},
      {"one-value", breakOneValue},
      {"kept-nsw", keepNoSignedWrap},
      {"select-to-and", selectToAnd},
      {"dropped-volatile-load", dropVolatileLoad},
      {"dead-wider-store", dropWiderStore},
      {"ordered-comparison", orderComparison},
      {"reciprocal", multiplyByReciprocal},
      {"added-zero", dropAddedZero},
      {"shift-for-division", shiftForDivision},
      {"store-after-throw", sinkPastInvoke},
      {"no-overlap-check", skipOverlapCheck},
      {"crash", crashOnMemset},
      {"late-crash", crashOnSecondProgram},
      {"hang", hangOnStore}};
  if (Name == "crash-workers") {
    pthread_atfork(crashWorker, nullptr, nullptr);
    return true;
  }
  if (!Name.consume_front("plant<") || !Name.consume_back(">"))
    return false;
  const char *Unfixed = std::getenv("RM_STRUCT_FAULTS");
  PlantPass Pass;
  for (const StringRef Each : split(Name, ';')) {
    if (!Faults.contains(Each))
      return false;
    if (!Unfixed || StringRef(Unfixed).contains(Each))
      Pass.Damages.push_back(Faults.lookup(Each));
  }
  Passes.addPass(std::move(Pass));
  return true;
}

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "RmStructFaults", "1",
          [](PassBuilder &Builder) { Builder.registerPipelineParsingCallback(parsePlant); }};
}
