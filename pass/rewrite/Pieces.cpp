//===- Pieces.cpp - One global or stack slot for each field ---------------===//

#include "rewrite/Pieces.h"

#include "layout/Initialiser.h"
#include "rewrite/Annotations.h"
#include "rewrite/Cleanup.h"
#include "support/LLVMCompat.h"
#include "support/Pragmas.h"
#include "support/SourceNames.h"
#include "support/Types.h"

#include "llvm/IR/DIBuilder.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace rmstruct {
namespace {

/// The part of \p Source that a piece is, if a debugger can be told: it must be in one stretch,
/// and hold what the source says.
DIExpression *fragmentOf(const View &V, const Lane &Piece, const DIVariable &Source) {
  const Leaf &Part = V.space()->leaves()[Piece.Leaf];
  const std::optional<uint64_t> Whole = Source.getSizeInBits();
  const uint64_t Start = Part.Start * 8;
  const uint64_t Size = Part.Node->Size * 8;
  if (!Part.Dimensions.empty() || V.Cells[Piece.Leaf].Holder != NoNode || Part.Node->IsPadding ||
      !Whole || Start + Size > *Whole || Size == *Whole)
    return nullptr;
  return DIExpression::get(Source.getContext(), {dwarf::DW_OP_LLVM_fragment, Start, Size});
}

/// More alignment than any scalar needs was asked for, as for a device or for `O_DIRECT`.
Align alignmentOfPiece(const View &V, const Lane &Piece, Align Whole, Align Natural) {
  const Align Before = commonAlignment(Whole, V.space()->leaves()[Piece.Leaf].Start);
  return Before > 16 ? std::max(Before, Natural) : Natural;
}

/// \p Whole may say which address space the variable is in.
DIExpression *inSpaceOf(const DIExpression &Whole, const DIExpression &Fragment) {
  return DIExpression::get(Whole.getContext(), to_vector(concat<const uint64_t>(
                                                   Whole.getElements(), Fragment.getElements())));
}

/// Reads the initialisers of the lanes of one leaf, in one walk.
class PieceReader {
public:
  using PointerReader = function_ref<Values(Constant *)>;

  PieceReader(const DataLayout &DL, PointerReader ReadPointer) : DL(DL), ReadPointer(ReadPointer) {}

  /// \p Types are those of the lanes without the dimensions that lie above \p Node.
  Values read(Constant *Whole, uint64_t At, const Shape *Node, unsigned Leaf,
              ArrayRef<Type *> Types) {
    if (Node->isRecord()) {
      const Field &F = Node->fieldWithLeaf(Leaf);
      return read(Whole, At + F.Offset, F.Type, Leaf - F.FirstLeaf, Types);
    }
    if (Node->isLeaf() && !Node->HasPointers)
      return {readConstant(Whole, At, Types.front(), DL)};
    return readRows(Whole, At, Node->Size, Node, Leaf, 0, Types);
  }

private:
  Values readRows(Constant *Whole, uint64_t At, int64_t Size, const Shape *Node, unsigned Leaf,
                  unsigned Dimension, ArrayRef<Type *> Types) {
    Whole = innermost(Whole, At, Size, DL);
    if (isZeroRange(Whole, At, Size, DL))
      return Values(map_range(Types, Constant::getNullValue));
    if (Node->isArray() && Dimension == Node->Dimensions.size())
      return read(Whole, At, Node->Element, Leaf, Types);
    if (Node->isLeaf() && !Types.front()->isArrayTy())
      return ReadPointer(readConstant(Whole, At, stripArrays(Node->Type), DL));

    const auto Count = static_cast<int64_t>(Types.front()->getArrayNumElements());
    const SmallVector<Type *, 4> Inner(map_range(Types, std::mem_fn(&Type::getArrayElementType)));
    SmallVector<SmallVector<Constant *, 0>, 1> Rows(Types.size());
    for (int64_t Index = 0; Index < Count; ++Index)
      for (auto [Row, Element] :
           zip_equal(Rows, readRows(Whole, At + Index * (Size / Count), Size / Count, Node, Leaf,
                                    Dimension + 1, Inner)))
        Row.push_back(cast<Constant>(Element));
    Values Arrays;
    for (auto [Array, Row] : zip_equal(Types, Rows))
      Arrays.push_back(ConstantArray::get(cast<ArrayType>(Array), Row));
    return Arrays;
  }

  const DataLayout &DL;
  PointerReader ReadPointer;
};

} // namespace

void PieceMaker::splitGlobals() {
  auto Globals = make_filter_range(R.Points.objects(), [](const Object &Own) {
    return !Own.Escaped && Own.Var->Home == Variable::Kind::Global;
  });
  for (const Object &Own : Globals)
    if (R.viewOf(Own).isTuple())
      splitGlobal(Own, *cast<GlobalVariable>(Own.Var->Storage));
  // Without an insertion point, addresses are worked out as constants.
  for (const Object &Own : Globals)
    initialise(Own, *cast<GlobalVariable>(Own.Var->Storage));
  annotateGlobals(M, [&](Value *Old) {
    return Code.GlobalPieces.lookup(R.Points.objectAt(P.Graph.nodeOrRaw(Old)));
  });
}

void PieceMaker::notePieces(const Object &Own, ValuesRef Pieces) {
  (Own.Var->Home == Variable::Kind::Global ? Code.GlobalPieces : Code.StackPieces)[&Own] =
      Code.keep(Pieces);
  if (NotesPieces)
    Made[Own.Var].assign(Pieces.begin(), Pieces.end());
}

void PieceMaker::splitGlobal(const Object &Own, GlobalVariable &Old) {
  const View &V = R.viewOf(Own);
  const auto *Source = dyn_cast_or_null<DIGlobalVariable>(Own.Var->Source);
  const bool IsUsed = isInUse(Old);
  Old.setName("");
  Values Pieces;
  for (const Lane &Part : V.Lanes) {
    auto *Piece = new GlobalVariable(
        M, Part.Pointee, Old.isConstant(),
        Old.hasPrivateLinkage() ? GlobalValue::PrivateLinkage : GlobalValue::InternalLinkage,
        nullptr, Own.Var->Name + Part.Path, &Old, Old.getThreadLocalMode(), Old.getAddressSpace());
    Piece->setAlignment(
        alignmentOfPiece(V, Part, Old.getAlign().valueOrOne(), DL.getABITypeAlign(Part.Pointee)));
    if (DIExpression *Fragment = Source ? fragmentOf(V, Part, *Source) : nullptr)
      Piece->addDebugInfo(DIGlobalVariableExpression::get(
          M.getContext(), const_cast<DIGlobalVariable *>(Source), Fragment));
    setPragmas(*Piece, pragmasOfPiece(Old, Part.Path));
    if (IsUsed)
      DisposableGlobals.push_back(Piece);
    Remains.notePiece(*Piece);
    Pieces.push_back(Piece);
  }
  notePieces(Own, Pieces);
  OldGlobals.push_back(&Old);
}

Values PieceMaker::readScalar(const Cell &Own, Constant *Pointer) {
  const Address Found = P.Routes.addressOf(Pointer);
  const NodeId From =
      isa<ConstantPointerNull, UndefValue>(Pointer) ? NullNode : P.Graph.nodeOrRaw(Found.Base);
  const Values Scalars =
      PointerRewriter(Code).convert({Found.Base, From, Found.Steps}, Pointer,
                                    R.viewOf(Own.Holder == NoNode ? RawNode : Own.Holder));
  return Scalars.empty() ? Values{Constant::getNullValue(Pointer->getType())} : Scalars;
}

void PieceMaker::initialise(const Object &Own, GlobalVariable &Old) {
  const View &V = R.viewOf(Own);
  const ValuesRef Pieces = Code.piecesOf(Own);
  Constant *Whole = Old.getInitializer();
  // A GPU's local memory can have no initial value, not even zeros.
  if (isa<UndefValue>(Whole)) {
    for (Value *Piece : Pieces)
      replaceInitializer(*cast<GlobalVariable>(Piece),
                         UndefValue::get(cast<GlobalVariable>(Piece)->getValueType()));
    return;
  }
  for (auto [Leaf, Part] : enumerate(V.Cells)) {
    if (Part.NumLanes == 0)
      continue;
    const SmallVector<Type *, 4> Types(map_range(
        ArrayRef(V.Lanes).slice(Part.FirstLane, Part.NumLanes), std::mem_fn(&Lane::Pointee)));
    auto ReadPointer = [&](Constant *Pointer) {
      return Pointer && !R.Points[Own.Holders[Leaf]].Escapes ? readScalar(Part, Pointer)
                                                             : Values{Pointer};
    };
    const Values Read = PieceReader(DL, ReadPointer).read(Whole, 0, Own.Var->Current, Leaf, Types);
    for (auto [Piece, Initial] : zip(drop_begin(Pieces, Part.FirstLane), Read))
      replaceInitializer(*cast<GlobalVariable>(Piece), cast<Constant>(Initial));
  }
}

void PieceMaker::splitSlot(const Object &Own) {
  auto &Old = *cast<AllocaInst>(Own.Var->Storage);
  const View &V = R.viewOf(Own);
  if (!V.isTuple()) {
    Code.StackPieces[&Own] = Own.Var->Storage;
    return;
  }
  Builder.SetInsertPoint(&Old);
  Old.setName("");
  Values Pieces;
  for (const Lane &Part : V.Lanes) {
    AllocaInst *Piece =
        Builder.CreateAlloca(Part.Pointee, Old.getAddressSpace(), Old.getArraySize());
    Piece->setAlignment(alignmentOfPiece(V, Part, Old.getAlign(), Piece->getAlign()));
    setPragmas(*Piece, pragmasOfPiece(Old, Part.Path));
    Pieces.push_back(Piece);
    namePiece(Pieces.back(), Own.Var->Name + Part.Path, *Old.getFunction());
    if (!Old.use_empty())
      DisposableSlots.emplace_back(Pieces.back());
  }
  notePieces(Own, Pieces);
  Code.define(&Old, V, Pieces);
  Code.Dead.insert(&Old);

  for (User *U : Old.users())
    if (auto *Marker = dyn_cast<LifetimeIntrinsic>(U)) {
      Builder.SetInsertPoint(Marker);
      for (Value *Piece : Pieces)
        Builder.CreateCall(Marker->getCalledFunction(), markerArguments(Piece));
      Code.Dead.insert(Marker);
    }

  SmallDenseSet<std::pair<const void *, const void *>, 2> Described;
  for (DbgVariableRecord *Record : debugUsersOf(Old)) {
    if (Record->isDbgValue() || Record->getAddress() != &Old)
      continue;
    if (isWholeVariable(*Record->getExpression()) &&
        Described.insert({Record->getVariable(), Record->getDebugLoc().getInlinedAt()}).second)
      for (auto [Part, Piece] : zip_equal(V.Lanes, Pieces))
        if (DIExpression *Fragment = fragmentOf(V, Part, *Record->getVariable()))
          DbgVariableRecord::createDVRDeclare(Piece, Record->getVariable(),
                                              inSpaceOf(*Record->getExpression(), *Fragment),
                                              Record->getDebugLoc(), *Record);
    Record->eraseFromParent();
  }
}

void PieceMaker::makePort(const TopPort &Port) {
  const Variable &Var = *P.Vars.find(Port.StandIn);
  const View *Own = P.piecesOf(Var);
  if (!Own)
    return;
  Builder.SetInsertPoint(Port.StandIn);
  Values Pieces;
  for (const Lane &Part : Own->Lanes) {
    Pieces.push_back(Builder.CreateAlloca(Port.IsArray ? ArrayType::get(Part.Pointee, Port.Extent)
                                                       : Part.Pointee));
    namePiece(Pieces.back(), Var.Name + Part.Path, *Port.StandIn->getFunction());
  }
  Made[&Var].assign(Pieces.begin(), Pieces.end());
  Code.define(Port.StandIn, *Own, Pieces);
  Code.Dead.insert(Port.StandIn);
}

void PieceMaker::removeUnusedSlots() {
  for (Value *Piece : DisposableSlots)
    if (Piece)
      removeIfUnused(*Piece);
  DisposableSlots.clear();
}

void PieceMaker::removeOldGlobals() {
  // Only hints still use the address of a global that was split.
  for (GlobalVariable *Old : OldGlobals)
    Code.retire(Old, true);
  SmallSetVector<Function *, 4> WithHints;
  for (Instruction *I : Code.Dead)
    WithHints.insert(I->getFunction());
  Code.removeOldCode();
  for (Function *F : WithHints)
    removeDeadCode(*F);
  // A table of N of them would be made anew for each.
  for (GlobalVariable *Old : OldGlobals)
    Old->setInitializer(nullptr);
  for (GlobalVariable *Old : OldGlobals) {
    Old->removeDeadConstantUsers();
    Old->replaceAllUsesWith(PoisonValue::get(Old->getType()));
    Old->eraseFromParent();
  }
}

void PieceMaker::removeUnusedGlobals() {
  // A piece may be kept only by the initialiser of one that goes; those come later, as a rule.
  for (GlobalVariable *Piece : reverse(DisposableGlobals))
    removeIfUnused(*Piece);
}

} // namespace rmstruct
