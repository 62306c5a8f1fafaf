//===- Lowering.cpp - Plan, and lower what the plan has had to pack -------===//

#include "lower/Lowering.h"

#include "lower/RecordCalls.h"
#include "lower/Rehearsal.h"
#include "prepare/Aliases.h"

using namespace llvm;

namespace rmstruct {
namespace {

Blame blameOf(const Variable &Var) { return Var.Packed ? Var.Packed : Var.Merged; }

bool lacksPool(const Variable &Var) {
  return Var.Home == Variable::Kind::Heap &&
         is_contained({Reason::UnpooledLinks, Reason::UnpooledObjects}, blameOf(Var).Why);
}

bool lowerEarly(Module &M, const Options &Opts, Preparation Prepare) {
  bypassAliases(M, Opts.WholeProgram);
  return lowerVirtualCalls(M, Opts, Prepare);
}

} // namespace

Lowering::Lowering(Module &M, TypeShapes &Types, const Options &Opts, Preparation Prepare)
    : M(M), Types(Types), Opts(Opts), HasClassTags(lowerEarly(M, Opts, Prepare)) {}

void Lowering::planAgain(const TopFunction &Top) {
  Planned.emplace(M, Types, Vars.emplace(M, Types, Opts, Top, Walk), Top);
}

/// Takes the plan's clones back, so that a substitution has only its own calls to undo.
void Lowering::dropPlan() {
  const std::vector<Clone> Clones = std::move(Planned->Clones);
  Planned.reset();
  Vars.reset();
  for (const Clone &C : reverse(Clones)) {
    C.Copy->replaceAllUsesWith(C.Original);
    C.Copy->eraseFromParent();
  }
}

/// A pool has no lock.
bool Lowering::wantsPools() const {
  // Hardware has no heap, so there even a node without links gets a pool.
  auto MayBeNode = [&](const Variable &Var) {
    return Var.Home == Variable::Kind::Heap &&
           (blameOf(Var) || Opts.Hardware || (Var.Declared && Var.Declared->HasPointers));
  };
  return Opts.PoolNodes > 0 && any_of(*Vars, MayBeNode) && !startsThreads(M);
}

void Lowering::substitute(const TopFunction &Top, bool OfRecords, const GlobalShapes &WithStrings,
                          bool OfNodes) {
  CloneBudget Budget(M);
  Allocators = cloneAllocators(M, Top.Flat, Budget);
  if (OfRecords)
    RecordCalls = lowerRecordCalls(M, Types, Opts, Top, Walk);
  for (Substitution &Call : lowerGlobalStrings(M, WithStrings, Walk.Omitted, Opts.WholeProgram))
    RecordCalls.push_back(std::move(Call));
  if (!OfNodes)
    return;
  Probe Known(M, Types, Opts, Top, std::exchange(Walk, {}));
  Groups = makePools(Known, Types, Opts.PoolNodes, Opts.Hardware);
}

bool Lowering::undoUseless() {
  auto IsPacked = [&](const Value *Storage) { return bool(Vars->find(Storage)->Packed); };
  DenseMap<const Value *, const Value *> PoolOf;
  std::vector<Substitution> Useless;
  erase_if(Groups, [&](PoolGroup &Group) {
    const Pool *Failed = find_if(Group.Pools, [&](const Pool &P) { return IsPacked(P.Nodes); });
    if (Failed == Group.Pools.end()) {
      for (const Pool &P : Group.Pools)
        for (const CallBase *Call : P.Allocations)
          PoolOf[Call] = P.Nodes;
      return false;
    }
    const Blame Cause = Vars->find(Failed->Nodes)->Packed;
    for (const Value *Call : Group.Calls.Served)
      PoolFailures[Call] = {Cause.Why, const_cast<Value *>(Cause.Use)};
    Useless.push_back(std::move(Group.Calls));
    return true;
  });
  erase_if(RecordCalls, [&](Substitution &Call) {
    if (any_of(Call.Served, [&](const Value *Storage) {
          return PoolOf.contains(Storage) || (Vars->find(Storage) && !IsPacked(Storage));
        }))
      return false;
    for (const Value *Storage : Call.Served)
      if (const Variable *Var = Vars->find(Storage))
        RecordFailures[Storage] = {Var->Packed.Why, const_cast<Value *>(Var->Packed.Use)};
    Useless.push_back(std::move(Call));
    return true;
  });
  if (Useless.empty())
    return false;
  dropPlan();
  for (Substitution &Calls : Useless)
    Calls.undo();
  return true;
}

bool Lowering::endRehearsal() {
  if (Walk.Omitted.empty())
    return false;
  Walk.Omitted.clear();
  dropPlan();
  return true;
}

void Lowering::refineReasons() {
  for (Variable &Var : *Vars) {
    Var.Packed.Why = reasonOfClasses(Var.Packed);
    if (const auto Failure = PoolFailures.find(Var.Storage);
        Failure != PoolFailures.end() && Var.Packed && lacksPool(Var))
      Var.Packed = {Failure->second.first, Failure->second.second};
    if (const auto Failure = RecordFailures.find(Var.Storage);
        Failure != RecordFailures.end() && Failure->second.second && isRecordCall(Var.Packed.Use))
      Var.Packed = {Failure->second.first, Failure->second.second};
    // To advise a pool is of no use once one has been tried.
    if (!PoolFailures.empty() && Var.Packed.Why == Reason::UnpooledObjects)
      Var.Packed.Why = Reason::MixedLayouts;
  }
}

Plan &Lowering::plan(const TopFunction &Top, Survey Begun) {
  Walk = std::move(Begun);
  if (!Top.Flat && Opts.PoolNodes == 0)
    Walk.Omitted = symbolsToOmit(M);
  RecordCalls = lowerPlainRecordCalls(M, Types, Opts);
  planAgain(Top);
  GlobalShapes WithStrings;
  bool OfRecords = false;
  for (const Variable &Var : *Vars) {
    const Blame Cause = blameOf(Var);
    OfRecords |= isRecordCall(Cause.Use);
    if (Var.Home == Variable::Kind::Global && Cause.Why == Reason::BytesObserved &&
        isa_and_nonnull<CallBase>(Cause.Use))
      WithStrings[Var.Storage] = Var.Declared;
  }
  OfRecords |= !WithStrings.empty();
  const bool OfNodes = wantsPools();
  if (OfRecords || OfNodes) {
    dropPlan();
    OfRecords |= !RecordCalls.empty();
    for (Substitution &Call : std::exchange(RecordCalls, {}))
      Call.undo();
    substitute(Top, OfRecords, WithStrings, OfNodes);
    planAgain(Top);
  }
  while (undoUseless() || endRehearsal())
    planAgain(Top);
  Planned->Clones.insert(Planned->Clones.begin(), Allocators.begin(), Allocators.end());
  refineReasons();
  return *Planned;
}

void Lowering::describePools(Report &Done) const {
  for (const PoolGroup &Group : Groups)
    for (const Pool &P : Group.Pools)
      for (VariableReport &Var : Done.Variables)
        if (Var.Planned && Var.Planned->Storage == P.Nodes) {
          Var.Declared = lineOf(P.Allocations.front());
          Var.PoolNodes = Opts.PoolNodes;
          Var.PoolBytes = P.BookkeepingBytes;
        }
}

void Lowering::finish(Report &Done, const MadePieces &Pieces) {
  for (VariableReport &Var : Done.Variables)
    if (Var.PoolNodes > 0)
      for (const Value *Piece : Pieces.lookup(Var.Planned))
        if (Piece)
          Var.PoolBytes +=
              M.getDataLayout().getTypeAllocSize(cast<GlobalVariable>(Piece)->getValueType());
  if (HasClassTags || !Groups.empty())
    removeClassMarks(M);
}

} // namespace rmstruct
