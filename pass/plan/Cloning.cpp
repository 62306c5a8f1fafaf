//===- Cloning.cpp - Give callers that disagree a function each -----------===//

#include "plan/Cloning.h"

#include "analysis/objects/Library.h"
#include "analysis/pointsto/Lattice.h"

#include "llvm/ADT/BitVector.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

#include <set>

using namespace llvm;

namespace rmstruct {
namespace {

/// What a call passes, as far as it decides the callee's views: for each parameter, the record's
/// layout and the fence's leaf in it.
using CallKind = std::set<std::tuple<NodeId, int64_t, int64_t>>;

constexpr int64_t AnyLeaf = -1;

BitVector findSuspects(const Round &R) {
  BitVector Suspect(R.Points.size());
  SmallVector<NodeId, 16> Work;
  for (const Conflict &C : R.Conflicts)
    if (!C.NeedsPacking)
      Work.push_back(R.Points.leader(C.Node));
  while (!Work.empty()) {
    const NodeId Node = Work.pop_back_val();
    if (Suspect[Node] || R.Points[Node].Targets.empty())
      continue;
    Suspect.set(Node);
    for (unsigned Index : R.flowsInto(Node))
      Work.push_back(R.Points.leader(R.Graph.Flows[Index].From.Node));
  }
  return Suspect;
}

void addKind(const Round &R, const Flow &F, CallKind &Kind) {
  const NodeId Param = R.Points.leader(F.To);
  if (R.Points[F.From.Node].MayBeRaw)
    Kind.emplace(Param, AnyLeaf, AnyLeaf);
  for (const Target &Source : R.Points[F.From.Node].Targets)
    forEachLanding(Source.Where, *F.From.Steps, [&](const Location &Landed) {
      const SmallVector<unsigned, 2> Found = R.Points.findTargets(Param, *Source.In, Landed);
      if (Found.empty())
        return;
      const unsigned Depth =
          recordDepth(R.Points[Param].Targets[Found.front()], R.Scopes[Param][Found.front()]);
      const Level &Record = Landed.Trail[Depth];
      Kind.emplace(Param, Record.Node->isLeaf() ? AnyLeaf : Record.Node->Layout,
                   Landed.Fence > Depth ? Landed.Trail[Landed.Fence].FirstLeaf - Record.FirstLeaf
                                        : AnyLeaf);
    });
}

/// The direct calls of \p F from other functions, by kind. Those of the first keep \p F.
std::vector<SmallVector<CallBase *, 2>> groupCalls(const Round &R, const Interface &Own,
                                                   const BitVector &Suspect, bool IsFixed) {
  MapVector<CallBase *, CallKind> Kinds;
  for (NodeId Param : Own.Parameters) {
    if (Param == NoNode || !Suspect[R.Points.leader(Param)])
      continue;
    for (unsigned Index : R.flowsInto(R.Points.leader(Param))) {
      const Flow &F = R.Graph.Flows[Index];
      Instruction *User = F.At;
      while (isa_and_nonnull<InsertValueInst>(User) && User->hasOneUse())
        User = User->user_back();
      auto *Call = dyn_cast_or_null<CallBase>(User);
      if (F.To == Param && Call && Call->getCalledFunction() == Own.Owner &&
          Call->getFunction() != Own.Owner)
        addKind(R, F, Kinds[Call]);
    }
  }

  auto IsPlain = [](const CallKind &Kind) {
    return all_of(Kind, [](const auto &Passed) { return std::get<1>(Passed) == AnyLeaf; });
  };
  std::vector<SmallVector<CallBase *, 2>> Groups(IsFixed ? 1 : 0);
  std::map<CallKind, size_t> GroupOf;
  for (auto &[Call, Kind] : Kinds) {
    if (Kind.empty() || (IsFixed && IsPlain(Kind)))
      continue;
    const auto [Entry, IsNew] = GroupOf.try_emplace(Kind, Groups.size());
    if (IsNew)
      Groups.emplace_back();
    Groups[Entry->second].push_back(Call);
  }
  return Groups;
}

/// Whether \p F returns an allocation whose size is all the caller's choice.
bool wrapsAllocation(Function &F) {
  auto IsGiven = [](Value *Size) {
    auto *Product = dyn_cast<BinaryOperator>(Size);
    return isa<Argument>(Size) || (Product && all_of(Product->operands(), IsaPred<Argument>));
  };
  return F.getReturnType()->isPointerTy() && any_of(instructions(F), [&](Instruction &I) {
           auto *Call = dyn_cast<CallBase>(&I);
           return Call && heapCallOf(*Call).allocates() && all_of(Call->args(), IsGiven) &&
                  any_of(Call->users(), IsaPred<ReturnInst, PHINode>);
         });
}

} // namespace

bool CloneBudget::spendOn(const Function &F) {
  const size_t Cost = F.getInstructionCount();
  if (Left < Cost && Uncounted)
    Left += std::exchange(Uncounted, nullptr)->getInstructionCount() / 4;
  if (Left < Cost)
    return false;
  Left -= Cost;
  return true;
}

std::vector<Clone> cloneAllocators(Module &M, const Function *Top, CloneBudget &Budget) {
  std::vector<Clone> Made;
  for (Function *F : to_vector(make_pointer_range(M))) {
    if (F == Top || !wrapsAllocation(*F) || !canClone(*F))
      continue;
    SmallVector<CallBase *, 4> Calls;
    for (User *U : F->users())
      if (auto *Call = dyn_cast<CallBase>(U);
          Call && Call->getCalledFunction() == F && Call->getFunction() != F)
        Calls.push_back(Call);
    for (CallBase *Call : drop_begin(Calls, !Calls.empty())) {
      if (!Budget.spendOn(*F))
        break;
      Made.push_back({F, cloneAsInternal(*F, ".clone")});
      Call->setCalledOperand(Made.back().Copy);
    }
  }
  return Made;
}

std::vector<Clone> cloneForConflicts(const Round &R, const Function *Top, CloneBudget &Budget) {
  const BitVector Suspect = findSuspects(R);
  std::vector<std::pair<Function *, SmallVector<CallBase *, 2>>> Wanted;
  for (auto [Index, Own] : enumerate(R.Graph.Interfaces)) {
    if (!Own.IsFollowed || Own.Owner == Top)
      continue;
    // A copy that is only called directly is free of what fixes the original.
    const bool IsFixed = R.Points.isFixed(Index);
    if (IsFixed && Own.Owner->hasLocalLinkage() && !Own.Owner->hasAddressTaken())
      continue;
    const auto Groups = groupCalls(R, Own, Suspect, IsFixed);
    for (size_t Group = 1; Group < Groups.size() && Budget.spendOn(*Own.Owner); ++Group)
      Wanted.emplace_back(Own.Owner, Groups[Group]);
  }

  std::vector<Clone> Made;
  for (auto &[Original, Calls] : Wanted) {
    Function *Copy = cloneAsInternal(*Original, ".clone");
    for (Instruction &I : instructions(Copy))
      if (auto *Call = dyn_cast<CallBase>(&I); Call && Call->getCalledFunction() == Original)
        Call->setCalledOperand(Copy);
    for (CallBase *Call : Calls)
      Call->setCalledOperand(Copy);
    Made.push_back({Original, Copy});
  }
  return Made;
}

} // namespace rmstruct
