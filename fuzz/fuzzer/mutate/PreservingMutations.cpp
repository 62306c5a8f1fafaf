//===- PreservingMutations.cpp - Say the same thing in another way --------===//
//
// None of these adds undefined behaviour, or a GEP that names an array member and leaves it. None
// adds an effect on memory that a caller could see, so inferred attributes stay true.
//
//===----------------------------------------------------------------------===//

#include "fuzz/fuzzer/mutate/Mutation.h"
#include "fuzz/fuzzer/mutate/Site.h"
#include "fuzz/generate/Programs.h"
#include "oracle/Modules.h"
#include "oracle/pipeline/PassRunner.h"
#include "support/TargetAttributes.h"

#include "llvm/Analysis/Utils/Local.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

#include <numeric>

using namespace llvm;

namespace rmstruct {

static void replace(Instruction &Old, Value *New) {
  Old.replaceAllUsesWith(New);
  Old.eraseFromParent();
}

static bool respellAsBytes(Module &M, Random &Choose) {
  auto *Address = anyInstruction<GetElementPtrInst>(M, Choose, [](GetElementPtrInst &GEP) {
    return !GEP.getSourceElementType()->isIntegerTy(8) && !GEP.getType()->isVectorTy();
  });
  if (!Address)
    return false;
  IRBuilder<> Builder(Address);
  Value *Offset = emitGEPOffset(&Builder, M.getDataLayout(), Address, Choose.percent(30));
  replace(*Address, Builder.CreatePtrAdd(Address->getPointerOperand(), Offset, "",
                                         Address->getNoWrapFlags()));
  return true;
}

/// The size of a plain load or store of a number that fills its bytes, or else 0.
static unsigned bytesOfPlainAccess(Instruction &I) {
  if (!isa<LoadInst, StoreInst>(I) || I.isAtomic() || I.isVolatile())
    return 0;
  Type *Ty = getLoadStoreType(&I);
  bool IsNumber = Ty->isIntegerTy() || Ty->isFloatTy() || Ty->isDoubleTy();
  return IsNumber && Ty->getScalarSizeInBits() % 8 == 0 ? Ty->getScalarSizeInBits() / 8 : 0;
}

namespace {

/// Some bytes of an integer, by their position in memory.
struct Slice {
  unsigned Offset, Bytes, OutOf;

  unsigned shift(const IRBuilder<> &Builder) const {
    bool BigEndian = Builder.GetInsertBlock()->getDataLayout().isBigEndian();
    return 8 * (BigEndian ? OutOf - Offset - Bytes : Offset);
  }
  Value *extract(IRBuilder<> &Builder, Value *Whole) const {
    Whole = Builder.CreateBitCast(Whole, Builder.getIntNTy(8 * OutOf));
    return Builder.CreateTrunc(Builder.CreateLShr(Whole, shift(Builder)),
                               Builder.getIntNTy(8 * Bytes));
  }
  /// \p Rest is null, or holds the other bytes.
  Value *insert(IRBuilder<> &Builder, Value *Part, Value *Rest) const {
    Part = Builder.CreateBitCast(Part, Builder.getIntNTy(8 * Bytes));
    Part =
        Builder.CreateShl(Builder.CreateZExt(Part, Builder.getIntNTy(8 * OutOf)), shift(Builder));
    return Rest ? Builder.CreateOr(Rest, Part) : Part;
  }
};

/// A pointer as a constant offset from another.
struct Position {
  Position(Value *Pointer, const DataLayout &Layout)
      : Base(GetPointerBaseWithConstantOffset(Pointer, Offset, Layout)) {}

  bool isFollowedBy(const Position &Next, int64_t Bytes) const {
    return Base == Next.Base && Offset + Bytes == Next.Offset;
  }

  int64_t Offset = 0;
  Value *Base;
};

} // namespace

static Value *advance(IRBuilder<> &Builder, Value *Pointer, int64_t Bytes) {
  return Bytes ? Builder.CreatePtrAdd(Pointer, Builder.getInt64(Bytes)) : Pointer;
}

static bool cutAccess(Module &M, Random &Choose) {
  Instruction *Access =
      anyInstruction(M, Choose, [](Instruction &I) { return bytesOfPlainAccess(I) > 1; });
  if (!Access)
    return false;
  unsigned Bytes = bytesOfPlainAccess(*Access), Cut = Choose.between(1, Bytes - 1);
  IRBuilder<> Builder(Access);
  Value *Loaded = nullptr;
  for (Slice Part : {Slice{0, Cut, Bytes}, Slice{Cut, Bytes - Cut, Bytes}}) {
    Value *Pointer = advance(Builder, getLoadStorePointerOperand(Access), Part.Offset);
    Align Alignment = commonAlignment(getLoadStoreAlignment(Access), Part.Offset);
    if (auto *Store = dyn_cast<StoreInst>(Access))
      Builder.CreateAlignedStore(Part.extract(Builder, Store->getValueOperand()), Pointer,
                                 Alignment);
    else
      Loaded = Part.insert(
          Builder, Builder.CreateAlignedLoad(Builder.getIntNTy(8 * Part.Bytes), Pointer, Alignment),
          Loaded);
  }
  if (Loaded)
    Access->replaceAllUsesWith(Builder.CreateBitCast(Loaded, Access->getType()));
  Access->eraseFromParent();
  return true;
}

/// A later access of the same kind to the bytes that follow those of \p First, or null. Nothing in
/// between may tell that the two have become one.
static Instruction *findNeighbour(Instruction &First) {
  unsigned Bytes = bytesOfPlainAccess(First);
  if (!Bytes)
    return nullptr;
  const DataLayout &Layout = First.getDataLayout();
  Position Start(getLoadStorePointerOperand(&First), Layout);
  for (Instruction *Next = First.getNextNode(); Next; Next = Next->getNextNode()) {
    if (Next->getOpcode() == First.getOpcode() && bytesOfPlainAccess(*Next) &&
        Start.isFollowedBy({getLoadStorePointerOperand(Next), Layout}, Bytes))
      return Next;
    if (Next->mayHaveSideEffects() || (isa<StoreInst>(First) && Next->mayReadFromMemory()))
      break;
  }
  return nullptr;
}

static bool joinAccesses(Module &M, Random &Choose) {
  Instruction *First = anyInstruction(M, Choose, findNeighbour);
  if (!First)
    return false;
  Instruction *Second = findNeighbour(*First);
  unsigned Cut = bytesOfPlainAccess(*First), Bytes = Cut + bytesOfPlainAccess(*Second);
  Slice Low{0, Cut, Bytes}, High{Cut, Bytes - Cut, Bytes};
  Value *Pointer = getLoadStorePointerOperand(First);
  Align Alignment = getLoadStoreAlignment(First);

  if (isa<LoadInst>(First)) {
    IRBuilder<> Builder(First);
    Value *Whole = Builder.CreateAlignedLoad(Builder.getIntNTy(8 * Bytes), Pointer, Alignment);
    Second->replaceAllUsesWith(
        Builder.CreateBitCast(High.extract(Builder, Whole), Second->getType()));
    First->replaceAllUsesWith(Builder.CreateBitCast(Low.extract(Builder, Whole), First->getType()));
  } else {
    // Frozen, so that poison in one half cannot spread to the other.
    IRBuilder<> Builder(Second);
    Value *Whole = Low.insert(Builder, Builder.CreateFreeze(First->getOperand(0)), nullptr);
    Whole = High.insert(Builder, Builder.CreateFreeze(Second->getOperand(0)), Whole);
    Builder.CreateAlignedStore(Whole, Pointer, Alignment);
  }
  First->eraseFromParent();
  Second->eraseFromParent();
  return true;
}

/// The length of a plain memcpy or memset if it is constant, or else 0.
static uint64_t bytesOfPlainCopy(Instruction &I) {
  auto *Copy = dyn_cast<MemIntrinsic>(&I);
  auto *Length = Copy ? dyn_cast<ConstantInt>(Copy->getLength()) : nullptr;
  bool IsPlain = Length && !Copy->isVolatile() && isa<MemCpyInst, MemSetInst>(Copy);
  return IsPlain && Length->getValue().isIntN(30) ? Length->getZExtValue() : 0;
}

/// Does what \p Model does, to \p Bytes bytes from \p Offset.
static void buildCopyLike(IRBuilder<> &Builder, MemIntrinsic &Model, uint64_t Offset,
                          uint64_t Bytes) {
  Value *To = advance(Builder, Model.getRawDest(), Offset);
  if (auto *Copy = dyn_cast<MemCpyInst>(&Model))
    Builder.CreateMemCpy(To, {}, advance(Builder, Copy->getRawSource(), Offset), {}, Bytes);
  else
    Builder.CreateMemSet(To, cast<MemSetInst>(Model).getValue(), Bytes, {});
}

static bool cutCopy(Module &M, Random &Choose) {
  auto *Copy = anyInstruction<MemIntrinsic>(M, Choose,
                                            [](Instruction &I) { return bytesOfPlainCopy(I) > 1; });
  if (!Copy)
    return false;
  uint64_t Bytes = bytesOfPlainCopy(*Copy), Cut = Choose.between(1, Bytes - 1);
  if (Cut > 4 && Choose.percent(60))
    Cut = alignDown(Cut, 4);
  IRBuilder<> Builder(Copy);
  buildCopyLike(Builder, *Copy, 0, Cut);
  buildCopyLike(Builder, *Copy, Cut, Bytes - Cut);
  Copy->eraseFromParent();
  return true;
}

/// The next effect after \p First, if it continues that copy or fill; or null.
static MemIntrinsic *findContinuation(MemIntrinsic &First) {
  Instruction *Next = First.getNextNode();
  while (!Next->isTerminator() && !Next->mayReadOrWriteMemory() && !Next->mayHaveSideEffects())
    Next = Next->getNextNode();
  uint64_t Bytes = bytesOfPlainCopy(First);
  auto *Second = Bytes && bytesOfPlainCopy(*Next) ? cast<MemIntrinsic>(Next) : nullptr;
  auto Continues = [&](unsigned Argument) {
    const DataLayout &Layout = First.getDataLayout();
    return Position(First.getArgOperand(Argument), Layout)
        .isFollowedBy({Second->getArgOperand(Argument), Layout}, Bytes);
  };
  if (!Second || Second->getIntrinsicID() != First.getIntrinsicID() || !Continues(0))
    return nullptr;
  if (isa<MemSetInst>(First))
    return First.getArgOperand(1) == Second->getArgOperand(1) ? Second : nullptr;
  // The joined ranges must not overlap.
  const Value *To = getUnderlyingObject(First.getArgOperand(0));
  const Value *From = getUnderlyingObject(First.getArgOperand(1));
  bool Disjoint =
      To != From && isa<AllocaInst, GlobalVariable>(To) && isa<AllocaInst, GlobalVariable>(From);
  return Disjoint && Continues(1) ? Second : nullptr;
}

static bool joinCopies(Module &M, Random &Choose) {
  auto *First = anyInstruction<MemIntrinsic>(M, Choose, findContinuation);
  if (!First)
    return false;
  MemIntrinsic *Second = findContinuation(*First);
  IRBuilder<> Builder(First);
  buildCopyLike(Builder, *First, 0, bytesOfPlainCopy(*First) + bytesOfPlainCopy(*Second));
  First->eraseFromParent();
  Second->eraseFromParent();
  return true;
}

static bool copyAsValue(Module &M, Random &Choose) {
  auto *Copy = anyInstruction<MemCpyInst>(M, Choose, [](Instruction &I) {
    return bytesOfPlainCopy(I) > 0 && bytesOfPlainCopy(I) <= 32;
  });
  if (!Copy)
    return false;
  IRBuilder<> Builder(Copy);
  unsigned Bytes = bytesOfPlainCopy(*Copy), Each = std::gcd(Bytes, Choose.pick({1U, 4U, 8U}));
  Type *Element = Builder.getIntNTy(8 * Each);
  Type *Ty = Choose.pick<Type *>(
      {Builder.getIntNTy(8 * Bytes), FixedVectorType::get(Element, Bytes / Each),
       StructType::get(M.getContext(), std::vector<Type *>(Bytes / Each, Element), true)});
  Builder.CreateAlignedStore(Builder.CreateAlignedLoad(Ty, Copy->getRawSource(), Align()),
                             Copy->getRawDest(), Align());
  Copy->eraseFromParent();
  return true;
}

using Detour = Value *(Site &At, Value *Pointer, Random &Choose);

template <Detour Through> static bool reroute(Module &M, Random &Choose) {
  Use *Operand = anyPointerUse(M, Choose);
  if (!Operand)
    return false;
  Site At(*cast<Instruction>(Operand->getUser()), Choose);
  Operand->set(Through(At, *Operand, Choose));
  return true;
}

/// Another pointer, which the analysis sees and the program never uses.
static Value *anyDecoy(Site &At, Value *Pointer, Random &Choose) {
  Value *Other = At.anyExisting([&](Type *Ty) { return Ty == Pointer->getType(); });
  if (Other && Choose.percent(50))
    return Other;
  return Choose.percent(50) ? Pointer : Constant::getNullValue(Pointer->getType());
}

static Value *throughSelect(Site &At, Value *Pointer, Random &Choose) {
  return At.CreateSelect(At.CreateFreeze(At.getTrue()), Pointer, anyDecoy(At, Pointer, Choose));
}

static Value *throughPhi(Site &At, Value *Pointer, Random &Choose) {
  Instruction *User = &*At.GetInsertPoint();
  BasicBlock *Head = User->getParent();
  Instruction *Never = SplitBlockAndInsertIfThen(At.CreateFreeze(At.getFalse()), User, false);
  PHINode *Phi = PHINode::Create(Pointer->getType(), 2, "", User->getParent()->begin());
  Phi->addIncoming(Pointer, Head);
  Phi->addIncoming(anyDecoy(At, Pointer, Choose), Never->getParent());
  return Phi;
}

static Value *throughSlot(Site &At, Value *Pointer, Random &Choose) {
  Type *Ty = Pointer->getType();
  Type *Holder = Choose.pick<Type *>({ArrayType::get(Ty, 2), StructType::get(At.getInt16Ty(), Ty)});
  Value *Slot = Choose.percent(35)
                    ? At.addSlot(Ty)
                    : At.CreateConstInBoundsGEP2_32(Holder, At.addSlot(Holder), 0, 1);
  At.CreateStore(Pointer, Slot);
  return At.CreateLoad(Ty, Slot);
}

/// Returns the empty entry block.
static BasicBlock *addHelper(Function &Caller, Type *Result, ArrayRef<Type *> Parameters) {
  Module &M = *Caller.getParent();
  Function *F = Function::Create(FunctionType::get(Result, Parameters, /*isVarArg=*/false),
                                 GlobalValue::InternalLinkage, "detour", M);
  F->setDoesNotThrow();
  inheritTargetAttributes(*F, Caller);
  return BasicBlock::Create(M.getContext(), "", F);
}

static Value *throughFunction(Site &At, Value *Pointer, Random &Choose) {
  Type *Ty = Pointer->getType();
  StructType *Pair = StructType::get(Ty, At.getInt32Ty());
  IRBuilder<> Body(
      addHelper(*At.GetInsertBlock()->getParent(), Choose.pick<Type *>({Ty, Ty, Pair}), Ty));
  Function *Identity = Body.GetInsertBlock()->getParent();
  Value *Result = At.CreateCall(Identity, Pointer);
  if (Result->getType() == Ty) {
    Body.CreateRet(Identity->getArg(0));
    return Result;
  }
  Body.CreateRet(Body.CreateInsertValue(Constant::getNullValue(Pair), Identity->getArg(0), 0));
  return At.CreateExtractValue(Result, 0);
}

/// Moves an access or an address computation into a function of its own.
static bool outline(Module &M, Random &Choose) {
  Instruction *Moved = anyInstruction(M, Choose, [](Instruction &I) {
    return isa<LoadInst, StoreInst, GetElementPtrInst, MemIntrinsic>(I);
  });
  if (!Moved)
    return false;
  SmallVector<Value *> Arguments;
  SmallVector<Type *> Parameters;
  for (Value *Operand : Moved->operands()) {
    if (!isa<ConstantInt, Function>(Operand)) {
      Arguments.push_back(Operand);
      Parameters.push_back(Operand->getType());
    }
  }
  IRBuilder<> Body(addHelper(*Moved->getFunction(), Moved->getType(), Parameters));
  Function *Helper = Body.GetInsertBlock()->getParent();
  Instruction *Copy = Body.Insert(Moved->clone());
  Copy->dropUnknownNonDebugMetadata();
  Copy->setMetadata(LLVMContext::MD_DIAssignID, nullptr);
  Copy->setDebugLoc({});
  for (auto [Argument, Parameter] : zip(Arguments, Helper->args()))
    Copy->replaceUsesOfWith(Argument, &Parameter);
  Body.CreateRet(Copy->getType()->isVoidTy() ? nullptr : Copy);
  replace(*Moved, IRBuilder<>(Moved).CreateCall(Helper, Arguments));
  return true;
}

static bool runStockPass(Module &M, Random &Choose) {
  // On nonsense, LLVM's passes have hangs and crashes of their own.
  if (M.getNamedMetadata(NeverRunMarker))
    return false;
  StringRef Pass = Choose.percent(20)
                       ? "function(mem2reg)"
                       : StringRef(stockPasses()[Choose.below(stockPasses().size())]);
  cantFail(PassRunner().runHere(M, Pass));
  return true;
}

ArrayRef<Mutation> preservingMutations() {
  static constexpr Mutation All[] = {
      {"respell-as-bytes", 6, respellAsBytes},
      {"cut-access", 4, cutAccess},
      {"join-accesses", 5, joinAccesses},
      {"cut-copy", 4, cutCopy},
      {"join-copies", 2, joinCopies},
      {"copy-as-value", 3, copyAsValue},
      {"through-select", 3, reroute<throughSelect>},
      {"through-phi", 2, reroute<throughPhi>},
      {"through-slot", 3, reroute<throughSlot>},
      {"through-function", 3, reroute<throughFunction>},
      {"outline", 3, outline},
      {"run-stock-pass", 8, runStockPass},
  };
  return All;
}

} // namespace rmstruct
