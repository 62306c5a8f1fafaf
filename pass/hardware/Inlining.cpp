//===- Inlining.cpp - Make one function of a kernel and its helpers -------===//

#include "hardware/Inlining.h"

#include "analysis/graph/LoopFacts.h"
#include "kernel/LibraryCalls.h"
#include "kernel/SimulationCode.h"
#include "layout/SourceParts.h"
#include "layout/TypeShapes.h"
#include "prepare/Copies.h"
#include "support/Loops.h"

#include "llvm/Analysis/InlineCost.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/BinaryFormat/Dwarf.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace rmstruct {
namespace {

/// Inlining can double the size at each level of calls. If the design's own functions would come to
/// more than the first number, a helper of more than the second stays unless it has one call.
constexpr uint64_t MaxInlinedDesign = 50'000;
constexpr uint64_t MaxRepeatedHelper = 200;
/// No function grows beyond this.
constexpr size_t MaxInstructions = 200'000;
/// Each round makes direct the calls through one more level of function pointers.
constexpr unsigned MaxInliningRounds = 4;
constexpr unsigned MaxWords = 64;

/// Whether \p Type is, holds or leads to a volatile struct.
bool hasVolatileStruct(const DIType *Type, SmallPtrSetImpl<const DIType *> &Seen) {
  if (!Type || !Seen.insert(Type).second)
    return false;
  if (const auto *Derived = dyn_cast<DIDerivedType>(Type))
    return (Type->getTag() == dwarf::DW_TAG_volatile_type && describesStruct(Type)) ||
           hasVolatileStruct(Derived->getBaseType(), Seen);
  if (Type->getTag() == dwarf::DW_TAG_array_type)
    return hasVolatileStruct(cast<DICompositeType>(Type)->getBaseType(), Seen);
  return any_of(dataMembersOf(Type),
                [&](const DIType *Member) { return hasVolatileStruct(Member, Seen); });
}

bool declaresVolatileStruct(Kernel &K) {
  SmallPtrSet<const DIType *, 32> Seen;
  const DISubprogram *Source = K.Top->getSubprogram();
  return (Source && Source->getType() &&
          any_of(Source->getType()->getTypeArray(),
                 [&](const DIType *Type) { return hasVolatileStruct(Type, Seen); })) ||
         any_of(K.Known.all(),
                [&](const Memory &Own) { return hasVolatileStruct(Own.Declared, Seen); });
}

/// What these say would not survive the change of memories.
void dropHints(Function &F) {
  F.removeFnAttr(Attribute::Memory);
  F.removeFnAttr(Attribute::Speculatable);
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    I.setAAMetadata(AAMDNodes());
    I.setMetadata(LLVMContext::MD_invariant_load, nullptr);
    auto *Call = dyn_cast<CallInst>(&I);
    if (Call && !Call->isMustTailCall())
      Call->setTailCall(false);
    if (Call && Call->getCalledFunction() && !Call->getCalledFunction()->isDeclaration())
      Call->removeFnAttr(Attribute::Memory);
    if (isa<LifetimeIntrinsic, AssumeInst, NoAliasScopeDeclInst>(I))
      I.eraseFromParent();
  }
}

/// Whether pointers enter \p F as parameters only, and do not leave it.
bool takesOnlyPlainPointers(Function &F) {
  return !F.getReturnType()->isPointerTy() && !F.getReturnType()->isAggregateType() &&
         none_of(F.args(), std::mem_fn(&Argument::hasPassPointeeByValueCopyAttr)) &&
         none_of(instructions(F), [](Instruction &I) {
           return isa<LoadInst, StoreInst>(I) && getLoadStoreType(&I)->isPointerTy() &&
                  !isa<GlobalVariable>(getUnderlyingObject(getLoadStorePointerOperand(&I)));
         });
}

/// A shift by a negative amount calls the opposite shift, which never calls back.
void unfoldRecursion(Kernel &K, Function &F) {
  for (unsigned Round = 0; Round < MaxInliningRounds && Kernel::isRecursive(F); ++Round) {
    SmallVector<CallBase *, 2> Calls;
    for (Instruction &I : instructions(F))
      if (Function *Callee = isa<CallBase>(I) ? cast<CallBase>(I).getCalledFunction() : nullptr;
          Callee && canClone(*Callee) && Kernel::isRecursive(*Callee))
        Calls.push_back(cast<CallBase>(&I));
    for (CallBase *Call : Calls)
      if (F.getInstructionCount() < MaxInstructions)
        inlineCall(K, *Call);
    K.run("sroa,correlated-propagation,simplifycfg", F);
  }
}

class Inliner {
public:
  explicit Inliner(Kernel &K)
      : K(K), HasVolatileObjects(declaresVolatileStruct(K)),
        // Without optimisation, clang marks every function.
        MarksAll(K.Top->hasFnAttribute(Attribute::NoInline) &&
                 !(K.Top->getSubprogram() && K.Top->getSubprogram()->isOptimized())) {}

  /// Returns whether anything was inlined.
  bool run() {
    const std::vector<Function *> Functions = K.functions();
    Catches = catchesExceptions(Functions);
    Recursive = recursiveFunctionsOf(K.M);
    Sizes.clear();
    const bool IsFirst = Visited.empty();
    if (IsFirst)
      findLargeHelpers(Functions);
    FunctionSet Postponed;
    for (Function *F : Functions) {
      if (F->hasFnAttribute(Attribute::Naked))
        continue;
      F->removeFnAttr(Attribute::OptimizeNone);
      if (MarksAll)
        F->removeFnAttr(Attribute::NoInline);
      if (IsFirst && canWait(*F))
        Postponed.insert(F);
    }
    bool Changed = !Postponed.empty();
    for (Function *F : Functions)
      if (Postponed.contains(F))
        Sizes[F] = F->getInstructionCount();
      else if (!F->hasFnAttribute(Attribute::Naked))
        Changed |= visit(*F);
    return Changed;
  }

private:
  void findLargeHelpers(ArrayRef<Function *> Functions) {
    DenseMap<const Function *, uint64_t> Inlined;
    for (Function *F : Functions) {
      uint64_t Size = 0;
      if (!isFromLibraryHeader(*F))
        for (Instruction &I : instructions(F))
          Size = std::min(Size + 1 + Inlined.lookup(calleeOf(I)), MaxInlinedDesign + 1);
      Inlined[F] = Size;
    }
    if (Inlined[K.Top] > MaxInlinedDesign)
      for (auto [F, Size] : Inlined)
        if (Size > MaxRepeatedHelper && F->hasNUsesOrMore(2))
          Large.insert(F);
  }

  bool canWait(Function &F) const {
    return &F != K.Top && F.hasOneUse() && !F.hasAddressTaken() && F.hasLocalLinkage() &&
           !F.hasFnAttribute(Attribute::NoInline) && !K.Codes.isArithmetic(F) && !staysApart(F);
  }

  bool visit(Function &F) {
    const bool IsArithmetic = K.Codes.isArithmetic(F);
    SmallVector<CallBase *, 16> Calls;
    for (Instruction &I : instructions(F))
      if (calleeOf(I))
        Calls.push_back(cast<CallBase>(&I));
    // The line of the design that calls a library says more than the library's own.
    if (F.hasLocalLinkage() && isFromLibraryHeader(F) && !F.hasFnAttribute(Attribute::NoInline) &&
        none_of(Calls, [](CallBase *Call) {
          return !Call->getCalledFunction()->isDeclaration() &&
                 !isFromLibraryHeader(*Call->getCalledFunction()) &&
                 calleeOf(*Call)->getSubprogram();
        }))
      stripDebugInfo(F);
    size_t Size = F.getInstructionCount();
    bool Changed = false;
    while (!Calls.empty()) {
      CallBase &Call = *Calls.pop_back_val();
      const auto Added = Sizes.find(Call.getCalledFunction());
      if (Added == Sizes.end())
        continue;
      Size += Added->second;
      if (Size <= MaxInstructions)
        Changed |= inlineCall(K, Call, &Calls);
    }
    if (Visited.insert(&F).second || Changed)
      simplify(F, IsArithmetic);
    if (!staysApart(F))
      Sizes[&F] = F.getInstructionCount();
    return Changed;
  }

  void simplify(Function &F, bool IsArithmetic) {
    dropHints(F);
    // Such a class has volatile members so that one version serves all objects.
    if (IsArithmetic && !HasVolatileObjects)
      dropVolatile(F);
    if (!F.callsFunctionThatReturnsTwice())
      K.run(Promotion, F);
    if (IsArithmetic)
      unrollWordLoops(F);
    if (F.hasPersonalityFn() && none_of(F, std::mem_fn(&BasicBlock::isEHPad)))
      F.setPersonalityFn(nullptr);
  }

  bool staysApart(Function &F) const {
    const bool IsMeantTo = F.hasFnAttribute(Attribute::NoInline) || Large.contains(&F);
    return !canClone(F) || Recursive.contains(&F) || !isInlineViable(F).isSuccess() ||
           (IsMeantTo && !Catches && takesOnlyPlainPointers(F));
  }

  /// A loop over the words of one wide number is no loop in hardware.
  void unrollWordLoops(Function &F) {
    bool HasAny = false;
    if (F.size() > 1) {
      LoopFacts Facts(F);
      for (Loop *L : Facts.Loops.getLoopsInPreorder())
        if (const unsigned Turns = Facts.Evolution.getSmallConstantMaxTripCount(L);
            Turns > 0 && Turns <= MaxWords + 1) {
          markForUnrolling(*L);
          HasAny = true;
        }
    }
    if (HasAny)
      K.run(("loop(loop-unroll-full)," + Promotion).str(), F);
  }

  Kernel &K;
  const bool HasVolatileObjects;
  const bool MarksAll;
  bool Catches = false;
  FunctionSet Recursive;
  FunctionSet Large;
  FunctionSet Visited;
  /// For the functions that are ready to be inlined in this round.
  DenseMap<const Function *, size_t> Sizes;
};

} // namespace

void markForUnrolling(Loop &L) {
  LLVMContext &Context = L.getHeader()->getContext();
  L.setLoopID(makePostTransformationMetadata(
      Context, L.getLoopID(), StringRef("llvm.loop.unroll."),
      MDNode::get(Context, MDString::get(Context, "llvm.loop.unroll.full"))));
}

void dropVolatile(Function &F) {
  for (Instruction &I : instructions(F)) {
    if (auto *Load = dyn_cast<LoadInst>(&I))
      Load->setVolatile(false);
    else if (auto *Store = dyn_cast<StoreInst>(&I))
      Store->setVolatile(false);
  }
}

bool inlineCall(Kernel &K, CallBase &Call, SmallVectorImpl<CallBase *> *Calls) {
  InlineFunctionInfo Made;
  if (!InlineFunction(Call, Made, /*MergeAttributes=*/true, nullptr, /*InsertLifetime=*/false)
           .isSuccess())
    return false;
  K.Known.noteCopies(Made.StaticAllocas);
  if (Calls)
    append_range(*Calls, Made.InlinedCallSites);
  return true;
}

void inlineHelpers(Kernel &K, function_ref<bool(const Memory &)> Stays) {
  // A slot whose address goes to a call is not promoted.
  Function *Hold = Function::Create(FunctionType::get(Type::getVoidTy(K.M.getContext()), true),
                                    GlobalValue::ExternalLinkage, "rm_struct.hold", K.M);
  Hold->setDoesNotThrow();
  for (const Memory *Own : K.Known.live())
    if (auto *Slot = dyn_cast<AllocaInst>(Own->Storage);
        Slot && Slot->isStaticAlloca() && Stays(*Own)) {
      IRBuilder<> Builder(K.M.getContext());
      moveToEntry(Builder, Slot->getFunction());
      Builder.CreateCall(Hold, Slot);
    }
  const FunctionSet Recursive = recursiveFunctionsOf(K.M);
  for (Function *F : K.functions())
    if (Recursive.contains(F) && K.Codes.isArithmetic(*F))
      unfoldRecursion(K, *F);
  Inliner Rounds(K);
  for (unsigned Round = 0; Round < MaxInliningRounds && Rounds.run(); ++Round) {
  }

  while (!Hold->use_empty())
    cast<Instruction>(Hold->user_back())->eraseFromParent();
  Hold->eraseFromParent();
  K.removeDeadFunctions();
}

} // namespace rmstruct
