//===- Hints.cpp - Find shapes for memory that has no type of its own -----===//

#include "analysis/pointsto/Hints.h"

#include "analysis/objects/Library.h"
#include "support/Indices.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace rmstruct {
namespace {

/// Memory without a shape has no holders, so each round sees through one more level of pointers.
constexpr unsigned MaxRounds = 8;

using Suggestions = MapVector<Variable *, SmallSetVector<const Shape *, 2>>;

bool isArrayNew(const Value *Storage) {
  const auto *Call = dyn_cast<CallBase>(Storage);
  return Call && Call->getCalledOperand()->getName().starts_with("_Zna");
}

/// The elements of `new[]` are of its largest type, and may begin after a count.
void suggestElement(Variable &Var, const Shape *Element, int64_t Phase,
                    SmallSetVector<const Shape *, 2> &Others) {
  if (all_of(Others, [&](const Shape *Other) { return Other->Size < Element->Size; }))
    Var.Skew = Element->isLeaf() ? 0 : (Element->Size - Phase) % Element->Size;
  Others.insert(Element);
}

/// \p Displaced gets an allocation that holds a struct somewhere other than at its start.
Suggestions gather(const FlowGraph &Graph, const Region &Part, const PointsTo &Points,
                   MapVector<Variable *, const Shape *> &Displaced) {
  Suggestions Found;
  DenseSet<std::tuple<NodeId, const Shape *, unsigned>> Seen;
  std::map<std::tuple<const Shape *, const AccessPath *, int64_t, int64_t>,
           SmallPtrSet<const Object *, 4>>
      Told;
  for (const Hint &H : elementsAt(Graph.Hints, Part.Hints)) {
    Variable *Own = Graph.Nodes[H.Node].Object;
    if (!Own && Points[H.Node].Targets.empty())
      continue;
    const bool IsDisplaced = H.isDisplaced();
    if (IsDisplaced && !isa<CallBase>(Graph.Nodes[H.Node].Origin))
      continue;
    auto Suggest = [&](Variable *Var, const Offset &Start) {
      const int64_t Size = H.Pointee->unit()->Size;
      if (const Offset Phase = (Start + totalOf(*H.Steps)).split(Size).second;
          isArrayNew(Var->Storage) && Phase.isConstant())
        return suggestElement(*Var, H.Pointee->unit(), Phase.Constant, Found[Var]);
      const bool IsAtStart = Start.split(Size).second.isZero();
      // The heap has no dimensions but its length.
      const bool IsHeap = Var->Home == Variable::Kind::Heap;
      if (IsAtStart && !IsDisplaced)
        Found[Var].insert(IsHeap ? H.Pointee->unit() : H.Pointee);
      else if (IsHeap && !H.Pointee->isLeaf())
        Displaced.try_emplace(Var, H.Pointee->unit());
    };
    // An allocation that has escaped is still reported, if its own uses name a type.
    if (Own && Own->WantsHint)
      Suggest(Own, 0);
    if (!Seen.insert({Points.leader(H.Node), H.Pointee, IsDisplaced}).second)
      continue;
    for (const Target &T : Points[H.Node].Targets)
      if (T.In->Var->WantsHint) {
        Location Whole = T.Where;
        Whole.widenTo(0);
        forEachVariable(*T.In,
                        Told[{H.Pointee, &*H.Steps, Whole.Inner.Constant, Whole.Inner.stride()}],
                        [&](Variable &Var) { Suggest(&Var, Whole.Inner); });
      }
  }
  // What is grown or freed in one place has one type.
  for (const Access &A : elementsAt(Graph.Accesses, Part.Accesses)) {
    if (A.Does != Access::Kind::Release || !heapCallOf(*cast<CallBase>(A.At)).allocates())
      continue;
    SmallVector<Variable *, 4> Grown;
    SmallPtrSet<const Object *, 4> Listed;
    for (const Target &T : Points[A.Where.Node].Targets)
      forEachVariable(*T.In, Listed, [&](Variable &Var) { Grown.push_back(&Var); });
    SmallSetVector<const Shape *, 2> All;
    for (Variable *Var : Grown)
      for (const Shape *Hint : Found.lookup(Var))
        All.insert(Hint);
    for (Variable *Var : Grown)
      if (Var->WantsHint && !All.empty())
        Found[Var] = All;
  }
  return Found;
}

/// Whether \p Part can be a member of \p Whole, or a base of it.
bool fitsInside(const Shape *Part, const Shape *Whole) {
  return Part->Size < Whole->Size || Part->isPrefixOf(*Whole);
}

bool isWholeNumberOf(const Shape *Element, const CallBase &Call) {
  const HeapCall Heap = heapCallOf(Call);
  const bool IsCalloc = Heap.Does == HeapCall::Kind::Calloc;
  Value *Size =
      Call.getArgOperand(Heap.releases() || (IsCalloc && match(Call.getArgOperand(0), m_One())));
  uint64_t Bytes = 0;
  uint64_t Factor = 1;
  if (match(Size, m_ConstantInt(Bytes)) && (!IsCalloc || Size != Call.getArgOperand(0) ||
                                            match(Call.getArgOperand(1), m_ConstantInt(Factor))))
    return Bytes * Factor % Element->Size == 0;
  // A header and a payload. The optimiser writes `(n + 1) * size` as a sum too, but of a product.
  Value *Payload = nullptr;
  if (!match(Size, m_c_Add(m_Value(Payload), m_ConstantInt(Bytes))))
    return true;
  if (uint64_t Shift = 0; match(Payload, m_Shl(m_Value(), m_ConstantInt(Shift))) && Shift < 64)
    Factor = uint64_t(1) << Shift;
  else if (!match(Payload, m_c_Mul(m_Value(), m_ConstantInt(Factor))))
    return false;
  return Bytes % Element->Size == 0 && Factor % Element->Size == 0;
}

/// Keeps the dimensions of a global that was read as an array of such elements already.
const Shape *tile(const Shape *Element, const Shape *Old, ShapeTable &Table) {
  if (Old->Size == Element->Size)
    return Element;
  SmallVector<uint64_t, 2> Dimensions = {static_cast<uint64_t>(Old->Size / Element->Size)};
  if (Old->isArray() && Old->Element->Size == Element->Size)
    Dimensions = Old->Dimensions;
  for (uint64_t Count : reverse(Dimensions))
    Element = Table.array(Count, Element);
  return Element;
}

void adopt(Variable &Var, ArrayRef<const Shape *> Shapes, ShapeTable &Table) {
  const auto *Call = dyn_cast<CallBase>(Var.Storage);
  // A new-expression makes whole objects.
  const bool MayHaveTail = Call && !Call->hasFnAttr(Attribute::Builtin);
  // A header may be smaller than the elements that follow it.
  const Shape *Largest = *max_element(Shapes, [&](const Shape *A, const Shape *B) {
    auto Rank = [&](const Shape *S) {
      const auto NumFields =
          count_if(S->leaves(), [](const Leaf &L) { return !L.Node->IsPadding; });
      return std::tuple(MayHaveTail && S->IsOpenEnded, S->Size, NumFields, S->NumLeaves);
    };
    return Rank(A) < Rank(B);
  });
  if (const Shape *Old = Var.Declared) {
    Largest = Largest->Size == Old->Size ? Largest : Largest->unit();
    // The type may as well be that of the first member.
    const bool IsBetter = Old->Size == Largest->Size ||
                          (Old->isArray() && Old->Element->Size == Largest->Size) ||
                          (Old->Size % Largest->Size == 0 && Old->isRecord() &&
                           all_of(Old->Fields, [&](const Field &F) {
                             return !F.Type->isLeaf() && F.Type->Size % Largest->Size == 0;
                           }));
    return Var.setShape(IsBetter && !Largest->isLeaf() ? tile(Largest, Old, Table) : Old);
  }
  Var.setShape(Var.Home == Variable::Kind::Port ? Table.enclosed(Largest) : Largest);
  if (!Call)
    return;
  const bool IsArray = isArrayNew(Call) ||
                       (!(MayHaveTail && Largest->IsOpenEnded) && isWholeNumberOf(Largest, *Call));
  const Shape *Long = IsArray ? nullptr : Table.lengthened(Largest);
  if (Long) {
    Var.setShape(Long);
    Var.IsOpen = false;
  } else if (!IsArray || !all_of(Shapes, [&](const Shape *Other) {
               return fitsInside(Other, Largest) || Other->isLeaf();
             })) {
    Var.pack({Reason::IrregularAllocation, Call});
  }
}

/// Returns the variables that may get a hint from another round: their addresses may be in memory
/// that has got its holders in this one.
Seeds adoptHints(const FlowGraph &Graph, const Region &Part, const PointsTo &Points,
                 ShapeTable &Table, MapVector<Variable *, const Shape *> &Displaced) {
  bool HasNewHolders = false;
  for (const auto &[Var, Shapes] : gather(Graph, Part, Points, Displaced)) {
    const Shape *Old = Var->Current;
    adopt(*Var, Shapes.getArrayRef(), Table);
    // The pointers in a port come from outside, and lead to no variable.
    HasNewHolders |= Var->Home != Variable::Kind::Port && Var->Current->HasPointers &&
                     (!Old || Old->Layout != Var->Current->Layout);
  }
  Seeds Hopeful;
  for (const Object &Own : Points.latestObjects())
    if (HasNewHolders && Own.Var->WantsHint)
      Hopeful.Nodes.push_back(Own.Node);
  return Hopeful;
}

} // namespace

void applyHints(const FlowGraph &Graph, Variables &Vars, ShapeTable &Table, PointsTo &Points) {
  MapVector<Variable *, const Shape *> Displaced;
  Seeds Wanting;
  for (const Variable &Var : Vars)
    if (Var.WantsHint)
      Wanting.add(Graph, Var);
  for (unsigned Round = 0; Round < MaxRounds && !Wanting.Nodes.empty(); ++Round) {
    const Region Part(Graph, Wanting);
    Points.solve(Graph, Part, Table);
    Wanting = adoptHints(Graph, Part, Points, Table, Displaced);
  }
  // The start of such a block may have passed for one union, or for a struct of one field.
  for (auto [Var, Held] : Displaced)
    if (Var->WantsHint || (!Var->isTracked() && Var->Current && Var->Current->isLeaf())) {
      Var->setShape(Held);
      Var->pack({Reason::IrregularAllocation, Var->Storage});
    }
  // The report may yet find that such memory is a struct, and must then say what hid it.
  for (const Object &Own : Points.objects())
    if (Own.Escaped && !Own.Var->Declared)
      Own.Var->pack(Own.Escaped);
  for (Variable &Var : Vars)
    Var.WantsHint = false;
}

} // namespace rmstruct
