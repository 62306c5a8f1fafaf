//===- MemberCalls.cpp - Calls through pointers to member functions -------===//

#include "lower/MemberCalls.h"

#include "prepare/Aggregates.h"
#include "prepare/Copies.h"
#include "prepare/Normalise.h"
#include "support/Successor.h"

#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/Analysis/InstructionSimplify.h"
#include "llvm/IR/GetElementPtrTypeIterator.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/CallPromotionUtils.h"
#include "llvm/Transforms/Utils/Local.h"

#include <numeric>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace rmstruct {
namespace {

/// A search gives up after this many values.
constexpr size_t MaxWordsSearched = 256;

using ConstantSet = SmallSetVector<Constant *, 4>;

/// Null unless \p Word is the address of a function. An even one is not taken for a virtual call.
Function *functionIn(Value *Word) {
  Value *Address = nullptr;
  auto *F = isa<Constant>(Word) && match(Word, m_PtrToInt(m_Value(Address)))
                ? dyn_cast<Function>(Address)
                : nullptr;
  return F && F->getAlign().valueOrOne() >= 2 ? F : nullptr;
}

/// Adds the loads from \p Table, and from the locals that it initialises. Returns false if anything
/// else is done with those, apart from \p Initialiser.
bool findTableReads(Value &Table, SmallVectorImpl<LoadInst *> &Reads, User *Initialiser = nullptr) {
  return all_of(Table.users(), [&](User *U) {
    if (isa<GEPOperator>(U))
      return findTableReads(*U, Reads);
    if (auto *Load = dyn_cast<LoadInst>(U))
      return Reads.emplace_back(Load)->isSimple();
    auto *Copy = dyn_cast<MemCpyInst>(U);
    if (Copy && isa<GlobalVariable>(Table) && isa<AllocaInst>(Copy->getRawDest()))
      return findTableReads(*Copy->getRawDest(), Reads, Copy);
    return U == Initialiser || isa<LifetimeIntrinsic>(U);
  });
}

class MemberCallLowering {
public:
  MemberCallLowering(const Function *Top, bool IsWholeProgram)
      : Top(Top), IsWholeProgram(IsWholeProgram) {}

  /// \p Cast makes a pointer of the address word.
  bool lower(IntToPtrInst &Cast) {
    Value *Merged = Cast.hasOneUse() && isa<PHINode>(Cast.user_back()) ? Cast.user_back() : &Cast;
    auto *Call = Merged->hasOneUse() ? dyn_cast<CallBase>(Merged->user_back()) : nullptr;
    if (!Call || Call->getCalledOperand() != Merged || Call->isMustTailCall())
      return false;
    Value *Word = Cast.getOperand(0);
    ConstantSet Addresses = constantsOf(Word);
    Addresses.remove_if([](Constant *Address) { return Address->isNullValue(); });
    if (Addresses.empty() || !all_of(Addresses, [&](Constant *Address) {
          return functionIn(Address) && isLegalToPromote(*Call, functionIn(Address));
        }))
      return false;

    Function &F = *Call->getFunction();
    const WeakVH Site = Call;
    const WeakTrackingVH Address = Word;
    foldDistance(*Call);
    for (Value *U : SmallVector<WeakVH, 4>(Word->users()))
      if (isa_and_nonnull<Instruction>(U) && match(U, m_And(m_Specific(Word), m_One())))
        replaceAndRecursivelySimplify(cast<Instruction>(U), Constant::getNullValue(U->getType()));
    for (BasicBlock &Block : F)
      ConstantFoldTerminator(&Block, /*DeleteDeadConditions=*/true);
    EliminateUnreachableBlocks(F);
    if (Site && match(Call->getCalledOperand(), m_IntToPtr(m_Specific(Address))))
      callDirectly(*Call, Addresses.getArrayRef());
    // The results of the cases meet in a phi, which the normal form may not allow.
    separateInvokeResults(F);
    if (hasAggregateValues(F))
      scalariseAggregates(F);
    return true;
  }

  void numberAddresses() {
    if (!areOnlyCompared())
      return;
    for (auto [Index, Address] : enumerate(Called)) {
      Function *F = functionIn(Address);
      Address->replaceAllUsesWith(ConstantInt::get(Address->getType(), 2 * (Index + 1)));
      F->removeDeadConstantUsers();
    }
  }

private:
  bool isOwn(const GlobalValue &Symbol) const { return IsWholeProgram || Symbol.hasLocalLinkage(); }

  /// Whether the calls of \p F in this module are its only ones, and run the body that is here. An
  /// inline function is made internal to that end.
  bool makeClosed(Function &F) const {
    if (&F == Top || !canClone(F) || F.hasAddressTaken() || F.use_empty())
      return false;
    if (F.hasLinkOnceODRLinkage())
      internalise(F);
    return isOwn(F) && F.getName() != "main";
  }

  /// Adds what \p Load may read from a table that nothing writes.
  bool addEntries(LoadInst &Load, SmallSetVector<Value *, 16> &Words) const {
    const DataLayout &DL = Load.getDataLayout();
    Value *Base = Load.getPointerOperand();
    APInt Start(DL.getIndexTypeSizeInBits(Base->getType()), 0);
    int64_t Stride = 0;
    for (GEPOperator *GEP = nullptr; (GEP = dyn_cast<GEPOperator>(Base));
         Base = GEP->getOperand(0)) {
      if (!GEP->isInBounds() || GEP->getSourceElementType()->isScalableTy())
        return false;
      for (auto Step = gep_type_begin(GEP); Step != gep_type_end(GEP); ++Step)
        if (!isa<ConstantInt>(Step.getOperand()))
          Stride = std::gcd<int64_t, int64_t>(Stride, Step.getSequentialElementStride(DL));
      auto AsFirst = [](Value &Index, APInt &Taken) {
        Taken = APInt::getZero(Index.getType()->getIntegerBitWidth());
        return true;
      };
      if (!GEP->accumulateConstantOffset(DL, Start, AsFirst))
        return false;
    }
    const auto Copy = find_if(Base->users(), IsaPred<MemCpyInst>);
    auto *Table = dyn_cast<GlobalVariable>(
        isa<AllocaInst>(Base) && Copy != Base->user_end() ? Copy->getOperand(1) : Base);
    SmallVector<LoadInst *, 8> Reads;
    if (!Table || !Table->hasDefinitiveInitializer() || !(Table->isConstant() || isOwn(*Table)) ||
        !findTableReads(*Table, Reads))
      return false;
    const int64_t Size = DL.getTypeAllocSize(Table->getValueType());
    Stride = Stride == 0 ? Size : Stride;
    if (Stride == 0 || Size / Stride > int64_t(MaxWordsSearched))
      return false;
    for (int64_t At = mod(Start.getSExtValue(), Stride); At < Size; At += Stride) {
      Constant *Entry =
          ConstantFoldLoadFromConst(Table->getInitializer(), Load.getType(), APInt(64, At), DL);
      if (!Entry)
        return false;
      Words.insert(Entry);
    }
    return true;
  }

  /// All that \p Word can be; none if that is not known.
  ConstantSet constantsOf(Value *Word) const {
    ConstantSet Found;
    SmallSetVector<Value *, 16> Words;
    Words.insert(Word);
    for (size_t Next = 0; Next < Words.size(); ++Next) {
      Value *V = Words[Next];
      if (Next == MaxWordsSearched)
        return {};
      if (auto *Fixed = dyn_cast<Constant>(V)) {
        Found.insert(Fixed);
      } else if (isa<PHINode, SelectInst>(V)) {
        for (Value *Operand : drop_begin(cast<User>(V)->operands(), isa<SelectInst>(V)))
          Words.insert(Operand);
      } else if (auto *Param = dyn_cast<Argument>(V); Param && makeClosed(*Param->getParent())) {
        for (User *Call : Param->getParent()->users())
          if (isa<CallBase>(Call))
            Words.insert(Call->getOperand(Param->getArgNo()));
      } else if (!isa<LoadInst>(V) || !addEntries(*cast<LoadInst>(V), Words)) {
        return {};
      }
    }
    return Found;
  }

  /// On Arm the distance is doubled, and its lowest bit says that the call is virtual.
  void foldDistance(CallBase &Call) const {
    for (Value *Argument : Call.args()) {
      auto *Moved = dyn_cast<GetElementPtrInst>(Argument);
      if (!Moved || Moved->getNumIndices() != 1 || !Moved->getSourceElementType()->isIntegerTy(8))
        continue;
      Value *Distance = Moved->getOperand(1);
      match(Distance, m_AShr(m_Value(Distance), m_One()));
      const ConstantSet Known = constantsOf(Distance);
      if (isa<Constant>(Distance) || Known.size() != 1 || !isa<ConstantInt>(Known.front()))
        continue;
      const SmallVector<WeakVH, 4> Users(Distance->users());
      Distance->replaceAllUsesWith(Known.front());
      for (Value *U : Users)
        if (Constant *Folded =
                U ? ConstantFoldInstruction(cast<Instruction>(U), Call.getDataLayout()) : nullptr)
          replaceAndRecursivelySimplify(cast<Instruction>(U), Folded);
    }
  }

  void callDirectly(CallBase &Call, ArrayRef<Constant *> Addresses) {
    auto *Cast = cast<Instruction>(Call.getCalledOperand());
    Value *Word = Cast->getOperand(0);
    for (Constant *Address : drop_end(Addresses)) {
      CallBase &Direct = promoteCallWithIfThenElse(Call, functionIn(Address));
      BasicBlock *Head = Direct.getParent()->getSinglePredecessor();
      auto *Test = cast<ICmpInst>(cast<BranchInst>(Head->getTerminator())->getCondition());
      Test->setOperand(0, Word);
      Test->setOperand(1, Address);
    }
    promoteCall(Call, functionIn(Addresses.back()));
    RecursivelyDeleteTriviallyDeadInstructions(Cast);
    Called.insert(Addresses.begin(), Addresses.end());
  }

  /// Whether the addresses that were called are only handed on, and tested for being one another.
  bool areOnlyCompared() const {
    SetVector<Value *> Words(Called.begin(), Called.end());
    auto HoldsCalled = [&](Value *V) {
      const ConstantSet Known = constantsOf(V);
      return !Known.empty() &&
             all_of(Known, [&](Constant *C) { return C->isNullValue() || Called.contains(C); });
    };
    auto Follow = [&](Use &U) {
      User *By = U.getUser();
      if (auto *Test = dyn_cast<ICmpInst>(By))
        return Test->isEquality() && all_of(Test->operands(), HoldsCalled);
      if (auto *Table = dyn_cast<GlobalVariable>(By)) {
        SmallVector<LoadInst *, 8> Reads;
        return isOwn(*Table) && findTableReads(*Table, Reads) && all_of(Reads, [&](LoadInst *Load) {
                 const ConstantSet Known = constantsOf(Load);
                 if (any_of(Known, [&](Constant *C) { return Called.contains(C); }))
                   Words.insert(Load);
                 return !Known.empty() &&
                        (Words.contains(Load) ||
                         none_of(Known, IsaPred<ConstantExpr, ConstantAggregate, Function>));
               });
      }
      if (auto *Call = dyn_cast<CallBase>(By)) {
        Function *Callee = Call->getCalledFunction();
        if (!Callee || !Call->isArgOperand(&U) || !makeClosed(*Callee))
          return false;
        Words.insert(Callee->getArg(U.getOperandNo()));
        return true;
      }
      Words.insert(By);
      return isa<PHINode, SelectInst, ConstantAggregate>(By);
    };
    for (size_t Next = 0; Next < Words.size(); ++Next)
      if (!all_of(Words[Next]->uses(), Follow))
        return false;
    return true;
  }

  const Function *Top;
  const bool IsWholeProgram;
  ConstantSet Called;
};

} // namespace

bool lowerMemberCalls(Module &M, const Function *Top, bool IsWholeProgram) {
  auto IsTakenAsInteger = [](Function &F) { return any_of(F.users(), functionIn); };
  if (none_of(M, IsTakenAsInteger))
    return false;
  SmallVector<WeakVH, 8> Casts;
  for (Function &F : M)
    for (Instruction &I : make_filter_range(instructions(F), IsaPred<IntToPtrInst>))
      Casts.emplace_back(&I);
  MemberCallLowering Lowering(Top, IsWholeProgram);
  bool Changed = false;
  for (Value *Cast : Casts)
    Changed |= Cast && Lowering.lower(*cast<IntToPtrInst>(Cast));
  Lowering.numberAddresses();
  return Changed;
}

} // namespace rmstruct
