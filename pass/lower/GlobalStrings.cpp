//===- GlobalStrings.cpp - A string in a global, with no sign of a decay --===//

#include "lower/GlobalStrings.h"

#include "analysis/objects/Library.h"
#include "layout/Location.h"
#include "lower/Reentry.h"
#include "lower/Routine.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace rmstruct {
namespace {

/// The buffer is on the stack. A call that writes pays for all of it each time.
constexpr int64_t MaxRead = 64 << 10;
constexpr int64_t MaxWritten = 4 << 10;

struct Member {
  BlockArgument Block;
  GlobalVariable *Owner;
  /// Its size, and the bytes from its start to the end of the global.
  int64_t Size;
  int64_t Extent;
};

std::optional<Member> memberAt(const CallBase &Call, const BlockArgument &Block, const Plan &Seen) {
  const DataLayout &DL = Call.getDataLayout();
  auto *Address = dyn_cast<Constant>(Call.getArgOperand(Block.Index));
  if (!Address || Address->getType()->getPointerAddressSpace() != 0)
    return std::nullopt;
  APInt Start(DL.getIndexSizeInBits(0), 0);
  Value *Base = Address->stripAndAccumulateConstantOffsets(DL, Start, /*AllowNonInbounds=*/true);
  const Object *Own = Seen.round().Points.objectAt(Seen.Graph.nodeOrRaw(Base));
  const Shape *Whole = Own ? Own->Var->Declared : nullptr;
  if (!Whole || Start.uge(Whole->Size))
    return std::nullopt;
  const Location At = Location(Whole, Start.getSExtValue()).part(0, 1);
  if (!At.node()->isLeaf() || !At.node()->Type->isArrayTy())
    return std::nullopt;
  const Member Found = {Block, cast<GlobalVariable>(Base), At.node()->Size - At.Inner.Constant,
                        Whole->Size - Start.getSExtValue()};
  const auto *Bound = Block.Count ? nullptr : dyn_cast_or_null<ConstantInt>(Block.Size);
  const bool Stays = Block.MaxBytes <= Found.Size || (Bound && Bound->getValue().ule(Found.Size));
  if (Stays || Found.Extent == Found.Size || (Block.Writes && Found.Owner->isConstant()) ||
      Found.Extent > (Block.Writes || Block.Size ? MaxWritten : MaxRead))
    return std::nullopt;
  return Found;
}

class Gatherer {
public:
  Gatherer(Routine &R, const Member &Own, Value *Address)
      : R(R), Own(Own), Address(Address), Buffer(makeBuffer()) {
    R.CreateMemCpy(Buffer, {}, Address, {}, R.number(Own.Size));
    auto GatherRest = [&] { copy(Buffer, Address, Own.Size, Own.Extent); };
    if (Own.Block.Writes || !Own.Block.EndsAtNull)
      GatherRest();
    else
      R.when(R.CreateNot(hasEnd()), GatherRest);
    if (Own.Block.Writes)
      copy(Before = makeBuffer(), Buffer, 0, Own.Extent);
  }

  /// Only what the call has changed: a thread, a handler or another argument may have written the
  /// rest. Beyond the member, the call has written all bytes up to the last of those.
  void scatter() {
    if (!Own.Block.Writes)
      return;
    auto ForEachChange = [&](int64_t From, int64_t To, function_ref<void(Value *)> Body) {
      R.countTo(R.number(To - From), [&](Value *Index) {
        Index = R.CreateAdd(Index, R.number(From));
        R.when(R.CreateICmpNE(byteOf(Buffer, Index), byteOf(Before, Index)), [&] { Body(Index); });
      });
    };
    ForEachChange(0, Own.Size,
                  [&](Value *Index) { R.CreateStore(byteOf(Buffer, Index), at(Address, Index)); });
    AllocaInst *Beyond = R.variable(R.number(0), "beyond");
    ForEachChange(Own.Size, Own.Extent, [&](Value *Index) {
      R.CreateStore(R.CreateSub(Index, R.number(Own.Size - 1)), Beyond);
    });
    Value *Bytes =
        R.CreateBinaryIntrinsic(Intrinsic::umin, R.read(Beyond), R.number(Own.Extent - Own.Size));
    R.when(R.CreateIsNotNull(Bytes), [&] {
      R.CreateMemCpy(at(Address, R.number(Own.Size)), {}, at(Buffer, R.number(Own.Size)), {},
                     Bytes);
    });
  }

  /// \p Pointer is null or in the buffer.
  Value *inGlobal(Value *Pointer) {
    Value *Distance = R.CreateSub(R.CreatePtrToInt(Pointer, R.numberType()),
                                  R.CreatePtrToInt(Buffer, R.numberType()));
    return R.CreateSelect(R.CreateIsNull(Pointer), ConstantPointerNull::get(R.getPtrTy()),
                          R.CreatePtrAdd(Address, Distance));
  }

  Value *buffer() const { return Buffer; }

private:
  Value *makeBuffer() {
    AllocaInst *Made = R.local(ArrayType::get(R.getInt8Ty(), Own.Extent), "gathered");
    Made->setAlignment(Align(16));
    return Made;
  }
  Value *at(Value *Base, Value *Index) { return R.CreateInBoundsPtrAdd(Base, Index); }
  /// Padding may be undefined.
  Value *byteOf(Value *Base, Value *Index) {
    return R.CreateFreeze(R.CreateLoad(R.getInt8Ty(), at(Base, Index)));
  }
  void copy(Value *Into, Value *Source, int64_t From, int64_t To) {
    R.CreateMemCpy(at(Into, R.number(From)), {}, at(Source, R.number(From)), {},
                   R.number(To - From));
  }

  Value *hasEnd() {
    AllocaInst *Length = R.variable(R.number(0), "length");
    R.whilst(
        [&] {
          return R.CreateAnd(R.CreateICmpULT(R.read(Length), R.number(Own.Size - 1)),
                             R.CreateIsNotNull(byteOf(Buffer, R.read(Length))));
        },
        [&] { R.CreateStore(R.CreateAdd(R.read(Length), R.number(1)), Length); });
    return R.CreateIsNull(byteOf(Buffer, R.read(Length)));
  }

  Routine &R;
  const Member &Own;
  Value *Address;
  Value *Buffer;
  /// The bytes before the call, if that writes.
  Value *Before = nullptr;
};

/// Constants go to the call as they are, so that a format stays one.
Function &emitSubstitute(CallBase &Call, ArrayRef<Member> Members, bool ReturnsIntoFirst) {
  const SmallVector<Type *, 4> Types(map_range(Call.args(), [](Use &U) { return U->getType(); }));
  Routine R(FunctionType::get(Call.getType(), Types, false),
            Call.getCalledOperand()->getName() + ".gathered", *Call.getFunction());
  SmallVector<Value *, 4> Arguments;
  for (Use &Given : Call.args())
    Arguments.push_back(isa<Constant>(Given) ? Given.get() : R.argument(Given.getOperandNo(), ""));
  SmallVector<Gatherer, 1> Gathered;
  for (const Member &Own : Members)
    Arguments[Own.Block.Index] = Gathered.emplace_back(R, Own, Arguments[Own.Block.Index]).buffer();
  auto Scatter = [&] {
    for (Gatherer &Own : Gathered)
      Own.scatter();
  };
  const bool MayThrow =
      libraryFunctionOf(Call)->Reenters == LibraryFunction::Reentry::ThroughStreamBuffer &&
      any_of(Members, [](const Member &Own) { return Own.Block.Writes; });
  Value *Inner = MayThrow ? R.callLike(Call, Arguments, Scatter) : R.callLike(Call, Arguments);
  Scatter();
  Value *Result = Inner;
  if (ReturnsIntoFirst && Members.front().Block.Index == 0)
    Result =
        Call.use_empty() ? ConstantPointerNull::get(R.getPtrTy()) : Gathered[0].inGlobal(Inner);
  R.CreateRet(Call.getType()->isVoidTy() ? nullptr : Result);
  return R.finish();
}

} // namespace

bool lowerGlobalStrings(const Plan &Seen, bool IsWholeProgram) {
  SmallSetVector<CallBase *, 16> Calls;
  for (const Flow &F : Seen.Graph.Flows)
    if (Seen.Graph.Nodes[F.To].Pinned && isa_and_nonnull<CallBase>(F.At) &&
        isa<GlobalVariable>(F.From.Base) && Seen.round().Points.objectAt(F.From.Node))
      Calls.insert(cast<CallBase>(F.At));
  if (Calls.empty())
    return false;
  bool Changed = false;
  const Reentry Risks(Seen.M, IsWholeProgram);
  for (CallBase *Call : Calls) {
    const LibraryCall Known = libraryCallOf(*Call);
    SmallVector<Member, 1> Members;
    for (const BlockArgument &Block : Known.Blocks)
      if (const std::optional<Member> Found = memberAt(*Call, Block, Seen);
          Found && Risks.allowsCopy(*libraryFunctionOf(*Call), *Found->Owner, Block.Writes))
        Members.push_back(*Found);
    if (Members.empty() || Known.Comparator ||
        Call->getAttributes().hasAttrSomewhere(Attribute::ByVal) || Call->isMustTailCall() ||
        Call->getCallingConv() != CallingConv::C || Call->getType()->isAggregateType() ||
        any_of(Call->args(), [](Value *Given) { return Given->getType()->isAggregateType(); }))
      continue;
    redirect(*Call, emitSubstitute(*Call, Members, Known.ReturnsIntoFirst));
    Changed = true;
  }
  return Changed;
}

} // namespace rmstruct
