//===- StackPools.cpp - Let callees reach a pool on a caller's stack ------===//

#include "analysis/representation/StackPools.h"

#include "analysis/representation/View.h"
#include "support/SourceNames.h"

#include "llvm/ADT/SetVector.h"

using namespace llvm;

namespace rmstruct {
namespace {

using Groups = SetVector<unsigned>;
using Edges = DenseMap<unsigned, SmallVector<unsigned, 2>>;

void close(Groups &Set, const Edges &Next, function_ref<bool(unsigned)> Admits) {
  for (size_t Index = 0; Index < Set.size(); ++Index)
    if (const auto Found = Next.find(Set[Index]); Found != Next.end())
      for (const unsigned Group : make_filter_range(Found->second, Admits))
        Set.insert(Group);
}

/// Whether code that is entered from outside could find something on the stack.
bool isStackPublished(const Round &R) {
  return any_of(R.Points.objects(), [&](const Object &Holder) {
    return Holder.Var->Home == Variable::Kind::Global && any_of(Holder.Holders, [&](NodeId Slot) {
             return Slot != NoNode && any_of(R.Points[Slot].Targets, [](const Target &T) {
                      return T.In->isSummary() || T.In->Var->Home != Variable::Kind::Global;
                    });
           });
  });
}

} // namespace

void passStackPools(Round &R) {
  auto HasStackPool = [](const Numbering &Numbers) {
    return any_of(make_first_range(Numbers.Bases),
                  [](const Object *Pool) { return Pool->Var->Home == Variable::Kind::Stack; });
  };
  R.PassedPools.clear();
  if (none_of(R.Numberings, HasStackPool))
    return;
  auto GroupOf = [&](const Function *F) { return R.Points.groupOf(R.Graph.InterfaceOf.lookup(F)); };
  MapVector<Object *, Groups> Users;
  auto NoteUse = [&](NodeId Node, const Body &In) {
    if (Node != NoNode && R.viewOf(Node).isHandle())
      for (const Target &T : R.Points[Node].Targets)
        if (T.In->Var->Home == Variable::Kind::Stack)
          Users[T.In].insert(R.Points.groupOf(In.Interface));
  };
  for (const Body &In : R.Graph.Bodies)
    for (const Access &A : R.Graph.accessesOf(In)) {
      NoteUse(A.Where.Node, In);
      NoteUse(A.Source.Node, In);
    }
  for (const Body &In : R.Graph.Bodies)
    for (const Flow &F : R.Graph.flowsOf(In))
      if (F.At && !R.viewOf(F.To).isHandle())
        NoteUse(F.From.Node, In);
  // Even handles that are never followed may be compared with those of another activation.
  for (const Numbering &Numbers : R.Numberings)
    for (Object *Pool : make_first_range(Numbers.Bases))
      if (Pool->Var->Home == Variable::Kind::Stack)
        Users[Pool].insert(GroupOf(Pool->Var->function()));

  Edges Callees;
  Edges Callers;
  for (const Body &In : R.Graph.Bodies)
    for (const CallSite &Call : R.Graph.callsOf(In)) {
      Callees[R.Points.groupOf(In.Interface)].push_back(R.Points.groupOf(Call.Interface));
      Callers[R.Points.groupOf(Call.Interface)].push_back(R.Points.groupOf(In.Interface));
    }
  auto Any = [](unsigned) { return true; };
  Groups FromOutside;
  if (isStackPublished(R))
    for (auto [Index, Entry] : enumerate(R.Graph.Interfaces))
      if (Entry.Owner && R.Points.isFixed(Index) &&
          (!isMain(*Entry.Owner) || !Entry.Owner->use_empty()))
        FromOutside.insert(R.Points.groupOf(Index));
  close(FromOutside, Callees, Any);

  for (auto &[Pool, Needy] : Users) {
    const unsigned Owner = GroupOf(Pool->Var->function());
    const auto Direct = Callees.lookup(Owner);
    Groups Below(Direct.begin(), Direct.end());
    close(Below, Callees, Any);
    bool IsSound = !Below.contains(Owner) &&
                   none_of(Needy, [&](unsigned Group) { return FromOutside.contains(Group); });
    // The others never run while the pool is alive.
    Needy.remove_if([&](unsigned Group) { return !Below.contains(Group); });
    close(Needy, Callers, [&](unsigned Group) { return Below.contains(Group); });
    for (unsigned Group : Needy) {
      IsSound &= !R.Points.isFixed(Group);
      R.PassedPools[Group].push_back(Pool);
    }
    if (!IsSound)
      R.Conflicts.push_back(
          {Pool->Node, {Reason::UnpooledLinks, Pool->Var->Storage}, nullptr, {}, true});
  }
}

} // namespace rmstruct
