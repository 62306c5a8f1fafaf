//===- Subscripts.cpp - Find where a program breaks the pass's assumption -===//
//
// Beside each pointer travels the array that it has decayed from, or null:
//
//   %p = getelementptr [4 x i32], ptr %a, i64 0, i64 0     ; the array at %a
//   %q = getelementptr i32, ptr %p, i64 %i                 ; the same, and %q must be within it
//   %r = getelementptr i8, ptr %p, i64 %i                  ; none: not a step by the element
//
// In memory, and between functions, it waits in a table beside the pointer's value. Whatever is in
// doubt has no array, so that only what C forbids is ever reported.
//
//===----------------------------------------------------------------------===//

#include "oracle/checks/Subscripts.h"

#include "oracle/run/Executor.h"
#include "oracle/run/HostCalls.h"
#include "support/Types.h"
#include "support/Unoptimised.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/IR/GetElementPtrTypeIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

#include <numeric>
#include <set>
#include <unistd.h>

using namespace llvm;

namespace rmstruct {
namespace {

struct Array {
  uint64_t Start, End, ElementSize;
  auto operator<=>(const Array &) const = default;
};

struct Kept {
  uint64_t Pointer;
  const Array *From;
};

} // namespace

/// By the address of the pointer. No memory is at the lowest, which stand for the result of a call
/// and then for its arguments.
static std::map<uint64_t, Kept> Table;
static constexpr uint64_t ResultKey = 0;
static constexpr uint64_t FirstAddress = 4096;

static void require(uint64_t Holds, const char *Place) {
  if (Holds)
    return;
  observe(Check::Subscripts, Place);
  _exit(0);
}

static const Array *decay(uint64_t Start, uint64_t Count, uint64_t ElementSize) {
  static std::set<Array> Arrays;
  return &*Arrays.insert({Start, Start + (Count * ElementSize), ElementSize}).first;
}

static const Array *step(const Array *From, uint64_t To, uint64_t Size, const char *Place) {
  if (!From || From->ElementSize != Size)
    return nullptr;
  require(From->Start <= To && To <= From->End, Place);
  return From;
}

/// A pointer may stand at the end, but no element is there.
static void useElement(const Array *From, uint64_t At, uint64_t Size, const char *Place) {
  require(!From || From->ElementSize != Size || At != From->End, Place);
}

/// A block of whole elements is a step too. Its \p Length is a multiple of \p Unit in every run.
static void useBlock(const Array *From, uint64_t At, uint64_t Length, uint64_t Unit,
                     const char *Place) {
  require(!From || From->ElementSize == 0 || Unit % From->ElementSize != 0 ||
              Length <= From->End - At,
          Place);
}

static void keep(uint64_t Key, uint64_t Pointer, const Array *From) {
  if (From)
    Table[Key] = {Pointer, From};
  else
    Table.erase(Key);
}

static const Array *recall(uint64_t Key, uint64_t Pointer) {
  const auto Found = Table.find(Key);
  if (Found == Table.end())
    return nullptr;
  const Kept Entry = Found->second;
  if (Key < FirstAddress)
    Table.erase(Found);
  return Entry.Pointer == Pointer ? Entry.From : nullptr;
}

static void copyKept(uint64_t To, uint64_t From, uint64_t Size) {
  const std::vector<std::pair<uint64_t, Kept>> Copied(Table.lower_bound(From),
                                                      Table.lower_bound(From + Size));
  Table.erase(Table.lower_bound(To), Table.lower_bound(To + Size));
  for (const auto &[Key, Entry] : Copied)
    Table[Key - From + To] = Entry;
}

/// Whether an array may be the last member of a struct in a block that is longer than the struct.
/// \p Element subscripts it, with \p Later indices after that one.
static bool mayTrail(const GEPOperator &Element, unsigned Later) {
  bool IsLast = false;
  const Value *Base = &Element;
  Type *Whole = nullptr;
  while (const auto *Path = dyn_cast<GEPOperator>(Base)) {
    if (Path != &Element && Path->getResultElementType() != Whole)
      break;
    unsigned Left = Path->getNumIndices() - (Path == &Element ? Later + 1 : 0);
    Type *Outer = nullptr;
    for (auto Step = gep_type_begin(Path); Left > 0; ++Step, --Left) {
      if (StructType *Struct = Step.getStructTypeOrNull()) {
        if (!isLastMember(Struct,
                          cast<Constant>(Step.getOperand())->getUniqueInteger().getZExtValue()))
          return false;
        IsLast = true;
      } else if (Outer) {
        return false;
      }
      Outer = Step.getIndexedType();
    }
    Whole = Path->getSourceElementType();
    Base = Path->getPointerOperand();
  }
  if (const auto *Slot = dyn_cast<AllocaInst>(Base))
    return IsLast && Slot->getAllocatedType() != Whole;
  if (const auto *Global = dyn_cast<GlobalVariable>(Base))
    return IsLast && Global->getValueType() != Whole;
  return IsLast;
}

/// The constant factor that the source has written in \p Length, as in `n * sizeof(int)`.
static uint64_t unitOf(const Value *Length, unsigned Depth = 0) {
  constexpr unsigned MaxDepth = 8;
  if (const auto *Number = dyn_cast<ConstantInt>(Length))
    return Number->getLimitedValue();
  const auto *I = dyn_cast<Instruction>(Length);
  if (!I || Depth == MaxDepth)
    return 1;
  auto Of = [&](const Value *Part) { return unitOf(Part, Depth + 1); };
  if (isa<ZExtInst, SExtInst>(I))
    return Of(I->getOperand(0));
  if (I->getOpcode() == Instruction::Mul)
    return Of(I->getOperand(0)) * Of(I->getOperand(1));
  if (I->getOpcode() == Instruction::Add || I->getOpcode() == Instruction::Sub)
    return std::gcd(Of(I->getOperand(0)), Of(I->getOperand(1)));
  const auto *Slot = isa<LoadInst>(I) ? dyn_cast<AllocaInst>(I->getOperand(0)) : nullptr;
  if (!Slot || !isAllocaPromotable(Slot))
    return 1;
  uint64_t Common = 0;
  for (const User *Use : Slot->users())
    if (const auto *Store = dyn_cast<StoreInst>(Use); Store && Common != 1)
      Common = std::gcd(Common, Of(Store->getValueOperand()));
  return std::max<uint64_t>(Common, 1);
}

namespace {

class SubscriptWatcher {
public:
  explicit SubscriptWatcher(Function &F)
      : F(F), Layout(F.getDataLayout()), HasSubscripts(isUnoptimised(F)),
        Builder(&*F.front().getFirstInsertionPt()) {}

  void run() {
    SmallVector<Instruction *> Body;
    for (BasicBlock *Block : ReversePostOrderTraversal<Function *>(&F))
      append_range(Body, make_pointer_range(*Block));
    for (Argument &Param : F.args())
      if (isFollowed(&Param))
        Arrays[&Param] = callHost(Builder, recall, {keyOf(Param.getArgNo()), &Param});
    for (Instruction *I : Body)
      visit(*I);
    for (auto [Phi, Beside] : Phis)
      for (auto [Incoming, Block] : zip(Phi->incoming_values(), Phi->blocks()))
        Beside->addIncoming(arrayOf(Incoming), Block);
  }

private:
  bool isFollowed(const Value *V) { return V->getType() == Builder.getPtrTy(); }
  Value *keyOf(unsigned Argument) { return Builder.getInt64(ResultKey + 1 + Argument); }
  Value *placeFor(Instruction &I) { return hostText(F.getContext(), placeOf(I)); }
  Value *sizeOf(Type *T) { return Builder.getInt64(Layout.getTypeAllocSize(T).getKnownMinValue()); }
  Value *arrayOf(Value *Pointer) {
    Value *Known = Arrays.lookup(Pointer);
    return Known ? Known : ConstantPointerNull::get(Builder.getPtrTy());
  }

  void checkAccess(Instruction &I, Value *Address, Value *Size) {
    if (Value *From = Arrays.lookup(Address))
      callHost(Builder, useElement, {From, Address, Size, placeFor(I)});
  }

  /// A constant length that leaves the array shows that the program means bytes.
  void checkBlock(MemIntrinsic &Block, Value *Address) {
    Value *Length = Block.getLength();
    checkAccess(Block, Address, Length);
    if (Value *From = Arrays.lookup(Address); From && !isa<Constant>(Length))
      callHost(Builder, useBlock,
               {From, Address, Length, Builder.getInt64(unitOf(Length)), placeFor(Block)});
  }

  void visitAddress(GetElementPtrInst &Address) {
    Value *Base = Address.getPointerOperand();
    Value *Stride = sizeOf(Address.getSourceElementType());
    Builder.SetInsertPoint(Address.getNextNode());
    if (Address.getNumIndices() < 2) {
      if (Value *From = Arrays.lookup(Base))
        Arrays[&Address] = callHost(Builder, step, {From, &Address, Stride, placeFor(Address)});
      return;
    }
    if (auto *First = dyn_cast<Constant>(Address.getOperand(1)); First && First->isNullValue())
      checkAccess(Address, Base, Stride);

    if (!HasSubscripts)
      return;
    // Clang walks all the elements of a nest of arrays from the first, to construct them.
    uint64_t Rows = 1;
    Type *Outer = nullptr;
    unsigned Left = Address.getNumIndices();
    for (auto Step = gep_type_begin(Address); Left-- > 0; Outer = (Step++).getIndexedType()) {
      const uint64_t Count = Outer && Outer->isArrayTy() ? Outer->getArrayNumElements() : 0;
      if (Count == 0) {
        Rows = 1;
        continue;
      }
      Value *Index = Builder.CreateSExtOrTrunc(Step.getOperand(), Builder.getInt64Ty());
      Rows = Address.hasAllZeroIndices() ? Rows * Count : Count;
      if (mayTrail(cast<GEPOperator>(Address), Left))
        continue;
      if (Left > 0) {
        callHost(Builder, require,
                 {Builder.CreateICmpULE(Index, Builder.getInt64(Count)), placeFor(Address)});
        continue;
      }
      Value *Size = sizeOf(Step.getIndexedType());
      Value *Start =
          Builder.CreatePtrAdd(&Address, Builder.CreateNeg(Builder.CreateMul(Index, Size)));
      Value *From = callHost(Builder, decay, {Start, Builder.getInt64(Rows), Size});
      Arrays[&Address] = callHost(Builder, step, {From, &Address, Size, placeFor(Address)});
    }
  }

  void visitCall(CallBase &Call) {
    if (auto *Block = dyn_cast<MemIntrinsic>(&Call))
      checkBlock(*Block, Block->getRawDest());
    if (auto *Copy = dyn_cast<MemTransferInst>(&Call)) {
      checkBlock(*Copy, Copy->getRawSource());
      callHost(Builder, copyKept, {Copy->getRawDest(), Copy->getRawSource(), Copy->getLength()});
    }
    const Function *Callee = Call.getCalledFunction();
    if (Call.isInlineAsm() || (Callee && Callee->isDeclaration()))
      return;
    for (Use &Given : Call.args())
      if (isFollowed(Given))
        callHost(Builder, keep, {keyOf(Given.getOperandNo()), Given, arrayOf(Given)});
    auto *Invoke = dyn_cast<InvokeInst>(&Call);
    if (!isFollowed(&Call) || Call.isMustTailCall() ||
        (Invoke && !Invoke->getNormalDest()->getSinglePredecessor()))
      return;
    Builder.SetInsertPoint(Invoke ? &*Invoke->getNormalDest()->getFirstInsertionPt()
                                  : Call.getNextNode());
    Value *From = callHost(Builder, recall, {Builder.getInt64(ResultKey), &Call});
    if (!Invoke || Invoke->getNormalDest()->phis().empty())
      Arrays[&Call] = From;
  }

  void visit(Instruction &I) {
    Builder.SetInsertPoint(&I);
    if (Value *Address = getLoadStorePointerOperand(&I))
      checkAccess(I, Address, sizeOf(getLoadStoreType(&I)));
    if (auto *Call = dyn_cast<CallBase>(&I))
      return visitCall(*Call);
    if (isa<StoreInst, ReturnInst>(I) && I.getNumOperands() > 0 && isFollowed(I.getOperand(0)) &&
        (isa<StoreInst>(I) || !I.getParent()->getTerminatingMustTailCall()))
      callHost(Builder, keep,
               {isa<StoreInst>(I) ? I.getOperand(1) : Builder.getInt64(ResultKey), I.getOperand(0),
                arrayOf(I.getOperand(0))});
    if (!isFollowed(&I))
      return;
    if (auto *Address = dyn_cast<GetElementPtrInst>(&I)) {
      visitAddress(*Address);
    } else if (auto *Phi = dyn_cast<PHINode>(&I)) {
      Arrays[&I] = Phis.emplace_back(Phi, Builder.CreatePHI(I.getType(), 0)).second;
    } else if (auto *Choice = dyn_cast<SelectInst>(&I)) {
      Value *From = Builder.CreateSelect(Choice->getCondition(), arrayOf(Choice->getTrueValue()),
                                         arrayOf(Choice->getFalseValue()));
      Arrays[&I] = From;
    } else if (isa<LoadInst>(I)) {
      Builder.SetInsertPoint(I.getNextNode());
      Arrays[&I] = callHost(Builder, recall, {I.getOperand(0), &I});
    }
  }

  Function &F;
  const DataLayout &Layout;
  /// An optimiser may have made any address look like a subscript.
  const bool HasSubscripts;
  IRBuilder<> Builder;
  DenseMap<Value *, Value *> Arrays;
  SmallVector<std::pair<PHINode *, PHINode *>> Phis;
};

} // namespace

void watchSubscripts(Module &M) {
  for (Function &F : M)
    if (!F.isDeclaration() && !F.hasFnAttribute(Attribute::Naked))
      SubscriptWatcher(F).run();
}

} // namespace rmstruct
