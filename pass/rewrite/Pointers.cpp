//===- Pointers.cpp - Flows, choices and comparisons of pointers ----------===//

#include "rewrite/Pointers.h"

#include "analysis/graph/IntegerAddresses.h"
#include "analysis/liveness/Usage.h"
#include "analysis/objects/Marks.h"
#include "rewrite/Annotations.h"
#include "support/AddressSpaces.h"

using namespace llvm;

namespace rmstruct {

Values PointerRewriter::convert(const Address &From, Value *Operand, const View &To) {
  const View &Source = R.viewOf(From.Node);
  const Pointer &Facts = R.Points[From.Node];
  const SmallVector<Type *, 4> Types = Code.typesOf(To, Operand->getType());
  if (To.isPlain() && Source.isPlain())
    return {Operand};
  auto NullOf = [&](Type *T) { return nullOf(T, M); };
  if (Types.empty() || Facts.isAlwaysNull())
    return Values(map_range(Types, NullOf));

  Offset Moved = totalOf(*From.Steps);
  if (To.isHandle()) {
    Moved = Moved.split(To.Numbers->Unit).first;
    if (Source.Own)
      return {Cut.evaluate(Moved + To.Numbers->Bases.lookup(Source.Own))};
    Value *Handle = Code.valuesOf(From.Base, Source).front();
    return {Moved.isZero() ? Handle : Builder.CreateAdd(Handle, Cut.evaluate(Moved))};
  }

  Merger Cases(Builder);
  // The lane that is null if the pointer is, and whether all lanes are passed on as they are.
  Value *Witness = nullptr;
  bool KeepsNull = !Source.isHandle() && !To.HasCursor;
  Code.locate(From, Operand, {}, [&](const EmittedLocation &In) {
    [[maybe_unused]] const bool Works =
        project(Cut, {In.Through, In.At}, To, [&](const Projection &Made) {
          Values Lanes;
          for (const auto &[Leaf, At] : Made.Leaves)
            for (unsigned Sublane : seq(To.Cells[Leaf].NumLanes)) {
              Witness = In.Lanes[In.Through->Cells[At.Leaf].FirstLane];
              KeepsNull &= Moved.isZero() ? At.Start.isZero()
                                          : At.Start.Constant == 0 || Moved.Constant != 0;
              Lanes.push_back(
                  Builder.CreateAddrSpaceCast(Code.addressOf(In, At, Sublane), Operand->getType()));
            }
          if (To.HasCursor)
            Lanes.push_back(Cut.evaluate(Made.Cursor));
          assert(Lanes.size() == Types.size() &&
                 "a pointer carries every lane that its users need");
          Cases.add(std::move(Lanes));
        });
    assert(Works && "the plan has tried this conversion");
  });
  Values Lanes = Cases.finish(Types);
  if (KeepsNull || !Facts.MayBeNull || !Moved.range().contains({0, 0}) || !Witness)
    return Lanes;
  // Null is null in every lane, and so is null plus zero.
  Witness = Source.isHandle() ? Code.valuesOf(From.Base, Source).front() : Witness;
  Value *IsNull = Builder.CreateICmpEQ(Witness, NullOf(Witness->getType()));
  for (Value *&Lane : Lanes)
    Lane = Builder.CreateSelect(IsNull, NullOf(Lane->getType()), Lane);
  return Lanes;
}

void PointerRewriter::rewriteFlows(ArrayRef<Flow> Flows) {
  // A phi may list one predecessor twice, and then needs the same value twice.
  DenseMap<std::pair<User *, Instruction *>, Values> AtEdge;
  for (const Flow &F : Flows) {
    const View &To = R.viewOf(F.To);
    if (!F.Operand || (To.isPlain() && R.viewOf(F.From.Node).isPlain()))
      continue;
    Builder.SetInsertPoint(F.At);
    User *Owner = F.Operand->getUser();
    const auto Known = AtEdge.find({Owner, F.At});
    const Values New = Known != AtEdge.end() ? Known->second : convert(F.From, *F.Operand, To);
    if (isa<PHINode>(Owner))
      AtEdge[{Owner, F.At}] = New;
    if (To.isPlain())
      F.Operand->set(New.front());
    else
      Code.Converted[F.Operand] = Code.keep(New);
  }
}

void PointerRewriter::rewriteChoice(Instruction &Old) {
  const View &V = R.viewOf(P.Graph.NodeOf.lookup(&Old));
  Builder.SetInsertPoint(&Old);
  Values New;
  for (auto [Index, T] : enumerate(Code.typesOf(V, Old.getType()))) {
    auto Operand = [&](unsigned Number) { return Code.valuesOf(Old.getOperandUse(Number))[Index]; };
    const StringRef Path = Index < V.Lanes.size() ? StringRef(V.Lanes[Index].Path) : ".index";
    const std::string Name = Old.hasName() ? (Old.getName() + Path).str() : "";
    if (isa<PHINode>(Old))
      New.push_back(Builder.CreatePHI(T, Old.getNumOperands(), Name));
    else if (isa<SelectInst>(Old))
      New.push_back(Builder.CreateSelect(Old.getOperand(0), Operand(1), Operand(2), Name));
    else if (auto *Annotation = dyn_cast<IntrinsicInst>(&Old))
      New.push_back(annotateLike(*Annotation, Operand(0)));
    else
      New.push_back(classesOf(&Old) ? Operand(0) : Builder.CreateFreeze(Operand(0), Name));
  }
  Code.define(&Old, V, New);
  Code.Dead.insert(&Old);
}

void PointerRewriter::fillPhi(PHINode &Old) {
  for (Use &Incoming : Old.incoming_values())
    for (auto [Phi, Lane] : zip_equal(Code.Defined[&Old], Code.Converted[&Incoming]))
      cast<PHINode>(Phi)->addIncoming(Lane, Old.getIncomingBlock(Incoming));
}

void PointerRewriter::rewriteComparison(const Comparison &C) {
  const View &V = R.viewOf(C.Meeting);
  const Address &First = P.Graph.Flows[C.FirstFlow].From;
  const Address &Second = P.Graph.Flows[C.FirstFlow + 1].From;
  if (V.isPlain() && R.viewOf(First.Node).isPlain() && R.viewOf(Second.Node).isPlain())
    return;
  Builder.SetInsertPoint(C.At);
  const Values Left = convert(First, C.Left, V);
  const Values Right = convert(Second, C.Right, V);
  const bool HasCursor = V.isTuple() && V.HasCursor;
  auto Marked = [&](Value *OfLanes) {
    if (auto *I = dyn_cast<Instruction>(OfLanes); I && !V.isHandle())
      I->setMetadata(BetweenPorts, C.At->getMetadata(BetweenPorts));
    return OfLanes;
  };
  Value *Result = nullptr;
  if (auto *Compare = dyn_cast<ICmpInst>(C.At)) {
    Result = Marked(Builder.CreateICmp(Compare->getPredicate(), Left.front(), Right.front()));
    if (HasCursor)
      Result = Builder.CreateSelect(
          Builder.CreateICmpEQ(Left.front(), Right.front()),
          Builder.CreateICmp(Compare->getPredicate(), Left.back(), Right.back()), Result);
  } else {
    auto Number = [&](Value *Scalar) {
      return Scalar->getType()->isPointerTy() ? Builder.CreatePtrToInt(Scalar, C.At->getType())
                                              : Builder.CreateSExtOrTrunc(Scalar, C.At->getType());
    };
    auto Constant = [&](int64_t Bytes) { return ConstantInt::getSigned(C.At->getType(), Bytes); };
    Result = Marked(Builder.CreateSub(Number(Left.front()), Number(Right.front())));
    if (V.isHandle())
      Result = Builder.CreateMul(Result, Constant(V.Numbers->Unit));
    else if (!V.Record->isLeaf())
      Result = Builder.CreateMul(
          Builder.CreateSDiv(Result, Constant(bytesInPiece(V.Record, V.Lanes.front().Leaf))),
          Constant(V.Record->Size));
    if (HasCursor)
      Result = Builder.CreateAdd(Result, Number(Builder.CreateSub(Left.back(), Right.back())));
    int64_t Added = 0;
    int64_t Subtracted = 0;
    pointerBehind(C.At->getOperand(0), Added);
    pointerBehind(C.At->getOperand(1), Subtracted);
    if (Added != Subtracted)
      Result = Builder.CreateAdd(Result, Constant(Added - Subtracted));
  }
  if (isa<Instruction>(Result))
    Result->takeName(C.At);
  Code.replace(C.At, Result);
  Code.Dead.insert(C.At);
}

} // namespace rmstruct
