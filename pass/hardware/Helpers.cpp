//===- Helpers.cpp - Tell each helper which memories it works on ----------===//

#include "hardware/Helpers.h"

#include "hardware/Inlining.h"
#include "hardware/memories/Choices.h"
#include "hardware/memories/Indexing.h"
#include "prepare/Copies.h"
#include "rewrite/Cleanup.h"
#include "support/Loops.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/ValueMap.h"

using namespace llvm;

namespace rmstruct {
namespace {

/// Each level of calls can multiply the number of copies.
constexpr size_t MaxCopiedInstructions = 200'000;

/// What a call passes for one parameter: nothing known, or a place in a memory.
struct Binding {
  GlobalVariable *Root = nullptr;
  int64_t Offset = 0;
  /// If not 0, so many bytes for each step of an index are added.
  uint64_t Unit = 0;

  auto operator<=>(const Binding &) const = default;
};

class Specialiser {
public:
  explicit Specialiser(Kernel &K) : K(K), Recursive(recursiveFunctionsOf(K.M)) {}

  std::vector<HelperFamily> run() {
    for (Function *F : K.functions())
      if (F == K.Top || F->hasAddressTaken())
        Work.insert(F);
    for (size_t Next = 0; Next < Work.size(); ++Next)
      visit(*Work[Next]);
    // Callers were copied first, so they go first.
    for (bool Changed = true; std::exchange(Changed, false);)
      for (auto &[Original, Copies] : CopiesOf)
        if (Original && Original->hasLocalLinkage() && Original->use_empty()) {
          Copies.front()->takeName(Original);
          std::exchange(Original, nullptr)->eraseFromParent();
          Changed = true;
        }
    std::vector<HelperFamily> Families;
    for (const auto &Copies : make_second_range(CopiesOf))
      append_range(Families.emplace_back(),
                   map_range(Copies, [](Function *F) { return F->getName().str(); }));
    return Families;
  }

private:
  /// A copy has no attributes on its parameters, so it could not take one as `byval`.
  bool isHelper(const Function *F) const {
    return F && canClone(*F) && !Recursive.contains(F) &&
           none_of(F->args(), std::mem_fn(&Argument::hasPassPointeeByValueCopyAttr));
  }

  static bool isChoiceOfMemories(const Value *Argument) {
    SmallVector<const Value *, 2> Roots;
    if (Argument->getType()->isPointerTy())
      getUnderlyingObjects(Argument, Roots, nullptr, 0);
    return Roots.size() > 1 && all_of(Roots, memoryTypeOf);
  }

  void visit(Function &F) {
    SmallSetVector<CallInst *, 8> Calls;
    for (bool Changed = true; std::exchange(Changed, false);) {
      resolveChoices(K, F);
      Calls.clear();
      for (Instruction &I : instructions(F))
        if (auto *Call = dyn_cast<CallInst>(&I);
            Call && !Call->isMustTailCall() && isHelper(Call->getCalledFunction()))
          Calls.insert(Call);
      for (CallInst *Call : Calls)
        Changed |= any_of(Call->args(), isChoiceOfMemories) && inlineCall(K, *Call);
    }
    K.run("adce", F);
    const bool MayLift = !Recursive.contains(&F) && !F.callsFunctionThatReturnsTwice();
    for (Instruction &I : make_early_inc_range(instructions(F)))
      if (Calls.contains(dyn_cast<CallInst>(&I)) && Copied < MaxCopiedInstructions)
        specialise(cast<CallInst>(I), MayLift);
    for (Instruction &I : instructions(F))
      if (auto *Call = dyn_cast<CallBase>(&I);
          Call && Call->getCalledFunction() && !Call->getCalledFunction()->isDeclaration())
        Work.insert(Call->getCalledFunction());
  }

  GlobalVariable *lift(AllocaInst &Slot) {
    const Value *Origin = SlotOrigins.lookup(&Slot);
    SlotOrigins.erase(&Slot);
    if (!Origin)
      return K.Known.lift(Slot, nullptr);
    GlobalVariable *&Shared = SharedSlots[Origin];
    return Shared = K.Known.lift(Slot, Shared);
  }

  void specialise(CallInst &Call, bool MayLift) {
    IRBuilder<> Builder(&Call);
    std::vector<Binding> Bindings;
    SmallVector<Value *, 8> Arguments;
    for (Use &Argument : Call.args()) {
      const BytePlace At = bytePlaceOf(Argument, K.DL);
      Value *Root = memoryTypeOf(At.Root) ? At.Root : nullptr;
      if (auto *Slot = dyn_cast_or_null<AllocaInst>(Root))
        Root = MayLift && Slot->isStaticAlloca() ? lift(*Slot) : nullptr;
      Binding &Bound = Bindings.emplace_back(Binding{cast_or_null<GlobalVariable>(Root)});
      if (!Root) {
        Arguments.push_back(Argument);
      } else if (At.Bytes.divisor() > 0) {
        // Calls for two elements or two rows share a copy.
        Type *Row = Bound.Root->getValueType();
        while (Row->isArrayTy() && (Row == Bound.Root->getValueType() ||
                                    At.Bytes.divisor() % K.DL.getTypeAllocSize(Row)))
          Row = Row->getArrayElementType();
        Bound.Unit = std::gcd<uint64_t, uint64_t>(At.Bytes.divisor(), K.DL.getTypeAllocSize(Row));
        Arguments.push_back(At.Bytes.emit(Builder, K.DL.getIndexType(Root->getType()), Bound.Unit));
      }
    }
    if (none_of(Bindings, std::mem_fn(&Binding::Root)))
      return;
    Function *&Copy = Copies[{Call.getCalledFunction(), Bindings}];
    if (!Copy)
      Copy = makeCopy(*Call.getCalledFunction(), Bindings, Arguments);
    CallInst *New = Builder.CreateCall(Copy, Arguments);
    New->setCallingConv(Copy->getCallingConv());
    New->takeName(&Call);
    Call.replaceAllUsesWith(New);
    Call.eraseFromParent();
  }

  Function *makeCopy(Function &Original, ArrayRef<Binding> Bindings, ArrayRef<Value *> Arguments) {
    Function *Old = cloneAsInternal(Original, ".clone");
    Function *New = moveBody(
        *Old,
        FunctionType::get(Old->getReturnType(),
                          to_vector(map_range(Arguments, std::mem_fn(&Value::getType))), false));
    SmallVector<AllocaInst *, 8> Slots;
    for (auto [I, Origin] : zip_equal(New->getEntryBlock(), Original.getEntryBlock()))
      if (auto *Slot = dyn_cast<AllocaInst>(&I)) {
        Slots.push_back(Slot);
        // If each copy had its own, each level of calls would double the copies of the next.
        if (!Original.hasFnAttribute(Attribute::NoInline))
          SlotOrigins[Slot] = &Origin;
      }
    Copied += New->getInstructionCount();
    K.Known.noteCopies(Slots);
    IRBuilder<> Builder(K.M.getContext());
    moveToEntry(Builder, New);
    Argument *Next = New->arg_begin();
    for (auto [Param, Bound] : zip_equal(Old->args(), Bindings)) {
      Value *Given = Bound.Root;
      if (!Bound.Root) {
        Next->takeName(&Param);
        Given = Next++;
      } else if (Bound.Unit) {
        Next->setName(Param.getName() + ".index");
        K.FlatIndices.insert(Next);
        Given = Builder.CreateGEP(ArrayType::get(Builder.getInt8Ty(), Bound.Unit), Given, Next++);
      }
      Param.replaceAllUsesWith(Given);
    }
    Old->eraseFromParent();
    const auto Family =
        find_if(CopiesOf, [&](const auto &Entry) { return Entry.first == &Original; });
    (Family == CopiesOf.end() ? CopiesOf.emplace_back(&Original, 0) : *Family)
        .second.push_back(New);
    return New;
  }

  Kernel &K;
  const FunctionSet Recursive;
  SetVector<Function *> Work;
  size_t Copied = 0;
  /// The copies of a helper that stays for its size never run at one time, so one global stands for
  /// a slot in all of them.
  ValueMap<const Value *, WeakVH> SlotOrigins;
  ValueMap<const Value *, GlobalVariable *> SharedSlots;
  std::map<std::pair<Function *, std::vector<Binding>>, Function *> Copies;
  std::vector<std::pair<Function *, std::vector<Function *>>> CopiesOf;
};

} // namespace

std::vector<HelperFamily> specialiseHelpers(Kernel &K) { return Specialiser(K).run(); }

void mergeHelpers(Module &M, ArrayRef<HelperFamily> Families) {
  std::vector<Clone> Clones;
  for (const HelperFamily &Names : Families) {
    Function *First = nullptr;
    for (const std::string &Name : Names)
      if (Function *F = M.getFunction(Name); F && First)
        Clones.push_back({First, F});
      else if (F)
        First = F;
  }
  removeDuplicates(Clones);
}

} // namespace rmstruct
