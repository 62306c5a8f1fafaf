//===- Object.cpp - What a pointer can point into -------------------------===//

#include "analysis/pointsto/Object.h"

#include "analysis/objects/Marks.h"
#include "layout/Cutter.h"

using namespace llvm;

namespace rmstruct {
namespace {

constexpr size_t MaxApart = 8;
/// A pointer to a larger record may become a handle, as may one to a record with pointers.
constexpr unsigned MaxLeavesOfTuple = 256;

} // namespace

void forEachVariable(const Object &Whole, ObjectSet &Seen, function_ref<void(Variable &)> Visit) {
  SmallVector<const Object *, 8> Work = {&Whole};
  while (!Work.empty()) {
    const Object *Next = Work.pop_back_val();
    if (!Seen.insert(Next).second || (Next->Escaped && Next != &Whole))
      continue;
    if (!Next->isSummary())
      Visit(*Next->Var);
    append_range(Work, reverse(Next->Members));
  }
}

OverlapKey::OverlapKey(ArrayRef<Target> Left, ArrayRef<Target> Right) {
  for (const Target &T : concat<const Target>(Left, Right))
    if (T.In->isSummary())
      Summarised.insert(T.In->Kind);
}

bool Summariser::isWanted(const Object &In, size_t NumTargets) {
  if (In.isSummary() || NumTargets < MaxApart)
    return In.isSummary();
  const Variable &Var = *In.Var;
  // A handle tells its pools apart, as long as it can choose among them at all.
  const bool MayBePool = In.Space->HasPointers || In.Space->NumLeaves > MaxLeavesOfTuple;
  return Var.Home != Variable::Kind::Port && !isNumbered(Var.Storage) &&
         (!MayBePool || NumTargets > Cutter::MaxBranches);
}

Object *Summariser::makeFor(const Object &First, NodeId Owner) {
  return Made.emplace_back(new (Memory.Allocate()) Object{
      First.Var, First.Node, First.Space, First.Kind, First.Holders, {}, Owner});
}

bool Summariser::enrol(Object &Summary, Object &Member) {
  if (&Summary == &Member || !Enrolled.insert({&Summary, &Member}).second)
    return false;
  Summary.Members.push_back(&Member);
  Member.Summaries.push_back(&Summary);
  return true;
}

void Summariser::dropEmpty(ArrayRef<Object *> Variables) {
  if (Made.empty())
    return;
  SmallPtrSet<const Object *, 32> Inhabited;
  SmallVector<Object *, 32> Work(Variables);
  while (!Work.empty())
    if (const Object *Next = Work.pop_back_val(); !Next->Escaped && Inhabited.insert(Next).second)
      append_range(Work, Next->Summaries);
  for (Object *Summary : Made)
    if (!Inhabited.contains(Summary))
      Summary->Escaped = {Reason::PointerEscapes};
}

} // namespace rmstruct
