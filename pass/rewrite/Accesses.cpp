//===- Accesses.cpp - Loads, stores, fills and copies, piece by piece -----===//

#include "rewrite/Accesses.h"

#include "analysis/liveness/Usage.h"
#include "support/LLVMCompat.h"
#include "support/Loops.h"
#include "support/Types.h"

#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace rmstruct {
namespace {

/// The scalar type of a lane, if \p Length bytes at \p At are exactly one such scalar.
Type *scalarAt(const View &V, const Span &At, unsigned Sublane, const Offset &Length,
               const DataLayout &DL) {
  const Cell &Own = V.Cells[At.Leaf];
  if (V.isPlain() || !Length.isConstant())
    return nullptr;
  Type *Scalar = stripArrays(V.Lanes[Own.FirstLane + Sublane].Pointee);
  const bool IsOne = Scalar->isSingleValueType() && !Scalar->isTargetExtTy() &&
                     static_cast<int64_t>(DL.getTypeSizeInBits(Scalar)) == 8 * Length.Constant &&
                     At.Start.split(Length.Constant).second.isZero();
  return IsOne ? Scalar : nullptr;
}

/// Whether \p Access claims nothing that only the old layout made true.
[[maybe_unused]] bool claimsOnlyItsPiece(Instruction &Access) {
  const Value *Address = getLoadStorePointerOperand(&Access);
  const auto *Step = dyn_cast<GetElementPtrInst>(Address);
  const Value *Piece = Step ? Step->getPointerOperand() : Address;
  return !Access.hasMetadataOtherThanDebugLoc() && !(Step && Step->isInBounds()) &&
         (!isa<AllocaInst, GlobalVariable>(Piece) ||
          getLoadStoreAlignment(&Access) <= Piece->getPointerAlignment(Access.getDataLayout()));
}

} // namespace

void AccessRewriter::rewriteAccess(const Access &A) {
  if (!A.At || A.Does == Access::Kind::Release)
    return;
  auto IsPlain = [&](NodeId Node) { return Node == NoNode || R.viewOf(Node).isPlain(); };
  if (IsPlain(A.Where.Node) && IsPlain(A.Source.Node) && IsPlain(A.Content))
    return keepAccess(A);
  Builder.SetInsertPoint(A.At);
  if (IsPlain(A.Content) && redirect(A))
    return;
  if (auto *Load = dyn_cast<LoadInst>(A.At))
    rewriteLoad(A, *Load);
  else if (auto *Store = dyn_cast<StoreInst>(A.At))
    rewriteStore(A, *Store);
  else if (auto *Fill = dyn_cast<MemSetInst>(A.At))
    rewriteFill(A, *Fill);
  else
    rewriteCopy(A, *cast<MemTransferInst>(A.At));
  Code.Dead.insert(A.At);
}

/// A plain pointer may now lead into a piece, which is less aligned and smaller than the struct.
void AccessRewriter::keepAccess(const Access &A) {
  auto Lower = [&](const Address &At, MaybeAlign Claimed) {
    Align Lowered;
    Code.locate(At, nullptr, Claimed, [&](const EmittedLocation &In) { Lowered = In.Known; });
    return Lowered;
  };
  auto IsLimited = [&](NodeId Node) { return Node != NoNode && R.viewOf(Node).AlignmentLimit; };
  if (IsLimited(A.Where.Node) && isa<LoadInst, StoreInst>(A.At))
    setLoadStoreAlignment(A.At, Lower(A.Where, getLoadStoreAlignment(A.At)));
  if (auto *Block = IsLimited(A.Where.Node) ? dyn_cast<MemIntrinsic>(A.At) : nullptr)
    Block->setDestAlignment(Lower(A.Where, Block->getDestAlign()));
  if (IsLimited(A.Source.Node)) {
    auto *Copy = cast<MemTransferInst>(A.At);
    Copy->setSourceAlignment(Lower(A.Source, Copy->getSourceAlign()));
  }
  if (!IsLimited(A.Where.Node) && !IsLimited(A.Source.Node) && !IsLimited(A.Content))
    return;
  keepMetadataOfSameBytes(*A.At);
  // A call of the library says how long and how aligned its blocks are. A `byval` copy needs that.
  if (auto *Call = dyn_cast<CallBase>(A.At))
    for (unsigned Index : seq(Call->arg_size()))
      if (const MaybeAlign Lowered = Call->getParamAlign(Index); !Call->isByValArgument(Index)) {
        Call->removeParamAttrs(Index, Code.Stale.OfPointer);
        if (Lowered && isa<MemIntrinsic>(Call))
          Call->addParamAttr(Index, Attribute::getWithAlignment(M.getContext(), *Lowered));
      }
}

/// Most loads and stores stay within one field, and only need its address.
bool AccessRewriter::redirect(const Access &A) {
  const View &V = R.viewOf(A.Where.Node);
  if (!isa<LoadInst, StoreInst>(A.At) || !V.isTuple())
    return false;
  Use &Pointer = A.At->getOperandUse(isa<LoadInst>(A.At) ? 0 : 1);
  bool IsInField = false;
  Code.locate(A.Where, Pointer, {}, [&](const EmittedLocation &In) {
    const std::optional<Span> Field = Cut.soleSpan(In.At, A.length().Constant);
    IsInField =
        Field && V.Cells[Field->Leaf].NumLanes == 1 && V.Cells[Field->Leaf].Holder == NoNode;
    if (!IsInField)
      return;
    Pointer = Code.addressOf(In, *Field);
    setLoadStoreAlignment(A.At, Draft::alignmentOf(In, *Field, getLoadStoreAlignment(A.At)));
    A.At->dropUnknownNonDebugMetadata();
    A.At->setMetadata(LLVMContext::MD_DIAssignID, nullptr);
    assert(claimsOnlyItsPiece(*A.At) && "a fact of the old layout has been kept");
  });
  return IsInField;
}

/// Calls \p Body with the type and the bit position of each part that has a piece.
void AccessRewriter::forEachPart(const EmittedLocation &In, const Location &At, Instruction &Old,
                                 function_ref<void(const Span &, Type *, unsigned, Align)> Body) {
  Type *Whole = getLoadStoreType(&Old);
  const int64_t Width = DL.getTypeStoreSize(Whole);
  const int64_t LaneBits =
      Whole->isVectorTy() && !Old.isVolatile() ? Whole->getScalarSizeInBits() : 0;
  Cut.cut(At, Width, false, [&](const Location &Part, const Offset &Within, int64_t Size) {
    if (In.Through->Cells[Part.firstLeaf()].NumLanes == 0)
      return;
    // A vector that covers several fields is put together from its elements.
    const bool ByLane = LaneBits >= 8 && LaneBits % 8 == 0 && Size < Width &&
                        (8 * Size) % LaneBits == 0 && (8 * Within.Constant) % LaneBits == 0;
    const int64_t Step = ByLane ? LaneBits / 8 : Size;
    for (int64_t Done = 0; Done < Size; Done += Step) {
      const Span Here = {Part.firstLeaf(), Part.inPiece() + Done};
      Type *Own = Step == Width ? Whole : scalarAt(*In.Through, Here, 0, Step, DL);
      if (!Own || (Own != Whole && Own->isPtrOrPtrVectorTy()))
        Own = Builder.getIntNTy(8 * Step);
      const Align Claimed = commonAlignment(getLoadStoreAlignment(&Old), Within.Constant + Done);
      Body(Here, Own, bitPosition(DL, Whole, Within.Constant + Done, Step),
           Draft::alignmentOf(In, Here, Claimed));
    }
  });
}

void AccessRewriter::rewriteLoad(const Access &A, LoadInst &Old) {
  const View &Held = R.viewOf(A.Content == NoNode ? RawNode : A.Content);
  const SmallVector<Type *, 4> Types = Code.typesOf(Held, Old.getType());
  Merger Cases(Builder);
  Code.locate(A.Where, Old.getPointerOperand(), Old.getAlign(), [&](const EmittedLocation &In) {
    Cut.resolve(In.At, A.length().Constant, [&](const Location &At) {
      SmallVector<Placed, 4> Parts;
      Values Lanes(map_range(Types, PoisonValue::get));
      forEachPart(In, At, Old, [&](const Span &Here, Type *Own, unsigned Position, Align Known) {
        auto Load = [&](Type *T, unsigned Sublane) {
          return Builder.CreateAlignedLoad(T, Code.addressOf(In, Here, Sublane), Known,
                                           Old.isVolatile());
        };
        if (Held.isPlain())
          Parts.push_back({Load(Own, 0), Position});
        else
          for (unsigned Sublane :
               seq(std::min(Held.numValues(), In.Through->Cells[Here.Leaf].NumLanes)))
            Lanes[Sublane] = Load(Types[Sublane], Sublane);
      });
      // In a branch, the builder is not at the old load.
      if (Parts.size() > 1 && Builder.GetInsertPoint() == Old.getIterator())
        Joined.defineInParts(&Old, Parts);
      else
        Cases.add(Held.isPlain() ? Values{Joined.Wide.join(Parts, Old.getType())} : Lanes);
    });
  });
  if (Joined.isInParts(&Old))
    return;
  const Values New = Cases.finish(Types);
  if (New.size() == 1 && isa<Instruction>(New.front()))
    New.front()->takeName(&Old);
  Code.define(&Old, Held, New);
}

void AccessRewriter::rewriteStore(const Access &A, StoreInst &Old) {
  const bool IsPlain = A.Content == NoNode || R.viewOf(A.Content).isPlain();
  const Values Stored = Code.valuesOf(Old.getOperandUse(0));
  Code.locate(A.Where, Old.getPointerOperand(), Old.getAlign(), [&](const EmittedLocation &In) {
    Cut.resolve(In.At, A.length().Constant, [&](const Location &At) {
      forEachPart(In, At, Old, [&](const Span &Here, Type *Own, unsigned Position, Align Known) {
        // Only zeros are stored to a slot of several lanes other than as a pointer.
        const unsigned Lanes = In.Through->Cells[Here.Leaf].NumLanes;
        const Values Parts =
            IsPlain ? Values(Lanes, Joined.partOf(Stored.front(), Position, Own)) : Stored;
        for (auto [Sublane, Part] : zip(seq(Lanes), Parts))
          Builder.CreateAlignedStore(Part, Code.addressOf(In, Here, Sublane), Known,
                                     Old.isVolatile());
      });
    });
  });
}

void AccessRewriter::rewriteFill(const Access &A, MemSetInst &Old) {
  auto *Byte = dyn_cast<ConstantInt>(Old.getValue());
  Code.locate(A.Where, Old.getRawDest(), Old.getDestAlign(), [&](const EmittedLocation &In) {
    Cut.spans(In.At, A.length(), [&](const Span &Here, const Offset &Length) {
      for (unsigned Sublane : seq(In.Through->Cells[Here.Leaf].NumLanes)) {
        Value *Address = Code.addressOf(In, Here, Sublane);
        Type *Scalar = Byte ? scalarAt(*In.Through, Here, Sublane, Length, DL) : nullptr;
        if (!Scalar || (!Byte->isZero() && Scalar->isPtrOrPtrVectorTy())) {
          Builder.CreateMemSet(Address, Old.getValue(), Cut.evaluate(Length),
                               Draft::alignmentOf(In, Here), Old.isVolatile());
          continue;
        }
        Value *Pattern = Builder.getInt(APInt::getSplat(8 * Length.Constant, Byte->getValue()));
        Builder.CreateAlignedStore(Byte->isZero() ? Constant::getNullValue(Scalar)
                                                  : Builder.CreateBitCast(Pattern, Scalar),
                                   Address, Draft::alignmentOf(In, Here), Old.isVolatile());
      }
    });
  });
}

/// A call for each field would cost more than a run of a few elements does. The loop has a fixed
/// number of turns, or the optimiser would make a call of it again.
bool AccessRewriter::copyShortRun(const EmittedLocation &To, const Span &Target,
                                  const EmittedLocation &From, const Span &Source, unsigned Sublane,
                                  const Offset &Length, bool MayOverlap) {
  constexpr int64_t MaxTurns = 4;
  if (Length.isConstant() || To.Through->isPlain() || From.Through->isPlain())
    return false;
  const unsigned Written = To.Through->Cells[Target.Leaf].FirstLane + Sublane;
  const unsigned Read = From.Through->Cells[Source.Leaf].FirstLane + Sublane;
  Type *Scalar = stripArrays(To.Through->Lanes[Written].Pointee);
  const int64_t Size = DL.getTypeAllocSize(Scalar);
  if (Size == 0 || !scalarAt(*To.Through, Target, Sublane, Size, DL) ||
      !Length.split(Size).second.isZero())
    return false;
  const int64_t Turns = Length.range().Max / Size;
  const bool IsShift = To.Lanes[Written] == From.Lanes[Read] && Target.Start.isConstant() &&
                       Source.Start.isConstant();
  if (Turns < 1 || Turns > MaxTurns || (MayOverlap && !IsShift))
    return false;

  Value *Count = Cut.evaluate(Length.split(Size).first);
  Value *First = Code.addressOf(From, Source, Sublane);
  Value *Into = Code.addressOf(To, Target, Sublane);
  emitLoop(Builder, ConstantInt::get(Code.IndexType, Turns), [&](Value *Index) {
    if (IsShift && Target.Start.Constant > Source.Start.Constant)
      Index = Builder.CreateSub(ConstantInt::get(Code.IndexType, Turns - 1), Index);
    emitIf(Builder, Builder.CreateICmpULT(Index, Count), [&] {
      Value *Copied =
          Builder.CreateAlignedLoad(Scalar, Builder.CreateGEP(Scalar, First, Index),
                                    commonAlignment(Draft::alignmentOf(From, Source), Size));
      Builder.CreateAlignedStore(Copied, Builder.CreateGEP(Scalar, Into, Index),
                                 commonAlignment(Draft::alignmentOf(To, Target), Size));
    });
  });
  return true;
}

void AccessRewriter::copySpan(const EmittedLocation &To, const Span &Target,
                              const EmittedLocation &From, const Span &Source, const Offset &Length,
                              const MemTransferInst *Old) {
  const bool IsVolatile = Old && Old->isVolatile();
  const Align TargetAlign = Draft::alignmentOf(To, Target);
  const Align SourceAlign = Draft::alignmentOf(From, Source);
  for (unsigned Sublane : seq(std::min(To.Through->Cells[Target.Leaf].NumLanes,
                                       From.Through->Cells[Source.Leaf].NumLanes))) {
    Value *Read = Code.addressOf(From, Source, Sublane);
    Value *Written = Code.addressOf(To, Target, Sublane);
    Type *Scalar = scalarAt(*To.Through, Target, Sublane, Length, DL);
    Scalar = Scalar ? Scalar : scalarAt(*From.Through, Source, Sublane, Length, DL);
    if (!Scalar && !IsVolatile &&
        copyShortRun(To, Target, From, Source, Sublane, Length, isa_and_nonnull<MemMoveInst>(Old)))
      continue;
    if (!Scalar) {
      Builder.CreateMemTransferInst(
          isa_and_nonnull<MemMoveInst>(Old) ? Intrinsic::memmove : Intrinsic::memcpy, Written,
          TargetAlign, Read, SourceAlign, Cut.evaluate(Length), IsVolatile);
      continue;
    }
    // A local's initial value comes from a constant, which then need not exist.
    auto *Fixed = IsVolatile ? nullptr : dyn_cast<Constant>(Read);
    Value *Copied = Fixed ? ConstantFoldLoadFromConstPtr(Fixed, Scalar, DL) : nullptr;
    if (!Copied)
      Copied = Builder.CreateAlignedLoad(Scalar, Read, SourceAlign, IsVolatile);
    Builder.CreateAlignedStore(Copied, Written, TargetAlign, IsVolatile);
  }
}

void AccessRewriter::rewriteCopy(const Access &A, MemTransferInst &Old) {
  const bool Overlaps = mayOverlap(R, A);
  Code.locate(A.Where, Old.getRawDest(), Old.getDestAlign(), [&](const EmittedLocation &To) {
    Code.locate(A.Source, Old.getRawSource(), Old.getSourceAlign(),
                [&](const EmittedLocation &From) {
                  Cut.copy(To.At, From.At, A.length(), Overlaps,
                           [&](const Span &Target, const Span &Source, const Offset &Length) {
                             copySpan(To, Target, From, Source, Length, &Old);
                           });
                });
  });
}

} // namespace rmstruct
