//===- Heap.cpp - Allocation and release of split arrays ------------------===//

#include "rewrite/Heap.h"

#include "analysis/objects/Library.h"

#include "llvm/ADT/EquivalenceClasses.h"

using namespace llvm;

namespace rmstruct {
namespace {

HeapCall::Kind kindOf(const Value *Call) {
  return isa<CallBase>(Call) ? heapCallOf(*cast<CallBase>(Call)).Does : HeapCall::Kind::None;
}

} // namespace

void HeapRewriter::findBlockForms() {
  EquivalenceClasses<const Object *> FreedTogether;
  SmallVector<std::pair<const Object *, HeapCall::Kind>, 8> Calls;
  for (const Object &Own : R.Points.objects())
    if (Own.Var->Home == Variable::Kind::Heap) {
      FreedTogether.insert(&Own);
      Calls.emplace_back(&Own, kindOf(Own.Var->Storage));
    }
  SetVector<const Object *> Summaries;
  for (const Access &A : P.Graph.Accesses) {
    if (A.Does != Access::Kind::Release || !R.viewOf(A.Where.Node).isTuple())
      continue;
    ArrayRef<Target> Targets = R.Points[A.Where.Node].Targets;
    for (const Target &T : Targets) {
      FreedTogether.unionSets(T.In, Targets.front().In);
      Calls.emplace_back(T.In, kindOf(A.At));
      Summaries.insert(T.In);
    }
  }
  for (size_t Next = 0; Next < Summaries.size(); ++Next)
    for (const Object *Member : Summaries[Next]->Members) {
      FreedTogether.unionSets(Member, Summaries[Next]);
      Summaries.insert(Member);
    }
  for (auto [Own, Does] : Calls) {
    BlockForm &Form = BlockForms[FreedTogether.getLeaderValue(Own)];
    Form.IsLengthened |= Own->Var->Home == Variable::Kind::Heap && !Own->Var->IsOpen;
    Form.Skew = Own->Var->Skew;
    Form.HasHeader |= Does == HeapCall::Kind::Realloc;
    Form.IsOneBlock |= Does == HeapCall::Kind::New || Does == HeapCall::Kind::Delete;
  }
  for (const Object *Own : make_first_range(Calls)) {
    const BlockForm Shared = BlockForms.lookup(FreedTogether.getLeaderValue(Own));
    BlockForms[Own] = Shared;
  }
}

void HeapRewriter::defineAllocation(CallBase &Old, const View &V, ValuesRef Pieces) {
  for (auto [Part, Piece] : zip_equal(V.Lanes, Pieces))
    namePiece(Piece, P.Vars.find(&Old)->Name + Part.Path, *Old.getFunction());
  Code.define(&Old, V, Pieces);
  Code.Dead.insert(&Old);
}

void HeapRewriter::rewriteAllocation(const Object &Own) {
  auto &Old = *cast<CallBase>(Own.Var->Storage);
  const View &V = R.viewOf(Own);
  if (!V.isTuple() || heapCallOf(Old).releases())
    return;
  Builder.SetInsertPoint(&Old);
  defineAllocation(Old, V, Blocks(Builder, V, BlockForms.lookup(&Own)).allocate(Old));
}

void HeapRewriter::rewriteRelease(const Access &A) {
  const View &V = R.viewOf(A.Where.Node);
  if (!V.isTuple())
    return;
  auto &Old = *cast<CallBase>(A.At);
  Builder.SetInsertPoint(&Old);
  Blocks Emitter(Builder, V, BlockForms.lookup(R.Points[A.Where.Node].Targets.front().In));
  const Values Pieces = Code.valuesOf(Old.getArgOperandUse(0));
  if (heapCallOf(Old).allocates())
    return defineAllocation(Old, V, Emitter.reallocate(Old, Pieces));
  Emitter.release(Old, Pieces);
  Code.Dead.insert(&Old);
}

} // namespace rmstruct
