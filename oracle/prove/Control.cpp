//===- Control.cpp - Part paths, unroll loops, and merge ------------------===//

#include "oracle/prove/Machine.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Dominators.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/SaveAndRestore.h"
#include "llvm/Transforms/Utils/LoopUtils.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

using namespace llvm;

namespace rmstruct::prove {

static constexpr unsigned DefaultUnroll = 64;

std::string placeOf(const Instruction *At) {
  if (!At)
    return "the call";
  for (const Instruction *Near = At; Near; Near = Near->getNextNode())
    if (const DILocation *Place = Near->getDebugLoc(); Place && Place->getLine())
      return (sys::path::filename(Place->getFilename()) + ":" + Twine(Place->getLine())).str();
  return ("'" + At->getFunction()->getName() + "'").str();
}

Machine::Machine(Module &M, World &Shared, bool IsOriginal)
    : M(M), DL(M.getDataLayout()), Shared(Shared), IsOriginal(IsOriginal),
      PointerBits(DL.getPointerSizeInBits()), Here(Path{{}, truth(true), zero(32), Memory()}),
      Blocks{{Block::Global, "", 0, Align()}}, Objects{{0}} {
  if (DL.isBigEndian())
    unmodelled("a big-endian target");
}

void Machine::record(std::vector<Incident> &List, Term Condition, const Twine &What) {
  if (!Here || Condition.isZero())
    return;
  Condition = decided(Condition);
  const bool Repeats =
      !List.empty() && List.back().Path == Here->Guard && List.back().Condition == Condition;
  if (!Condition.isZero() && !Repeats)
    List.push_back({Here->Guard, Condition, What.str(), At});
}

/// What a run seems to do after a gap must not excuse the gap.
void Machine::undefinedIf(Term Condition, const char *What) {
  if (Condition.isZero())
    return;
  record(Faults, IsOriginal ? Condition & ~AnyGap : Condition, What);
  if (Condition.isOnes())
    Here.reset();
}

void Machine::unmodelledIf(Term Condition, const Twine &What) {
  if (!Here || Condition.isZero())
    return;
  record(Gaps, Condition, What);
  AnyGap |= Here->Guard & decided(Condition);
  if (Condition.isOnes())
    Here.reset();
}

void Machine::doubtIf(Term Condition, const char *What) { record(Doubts, Condition, What); }

Term Machine::decided(Term Condition) const {
  if (Condition.value() || !Here || Here->Conditions.empty())
    return Condition;
  if (is_contained(Here->Conditions, Condition))
    return truth(true);
  return is_contained(Here->Conditions, ~Condition) ? truth(false) : Condition;
}

const Machine::Outline &Machine::outlineOf(Function &F) {
  const auto [Entry, IsNew] = Outlines.try_emplace(&F);
  Outline &Shape = Entry->second;
  if (!IsNew)
    return Shape;
  const DominatorTree Dominators(F);
  Shape.Loops.analyze(Dominators);
  // A value then leaves its loop through a phi, which each path takes along.
  for (Loop *Outermost : Shape.Loops)
    formLCSSARecursively(*Outermost, Dominators, &Shape.Loops, nullptr);
  ReversePostOrderTraversal<Function *> Order(&F);
  Shape.IsReducible = !containsIrreducibleCFG<BasicBlock *>(Order, Shape.Loops);
  for (BasicBlock *Next : Order) {
    const Loop *Within = Shape.Loops.getLoopFor(Next);
    Shape.Order[Within].push_back(Next);
    if (Within && Within->getHeader() == Next)
      Shape.Order[Within->getParentLoop()].push_back(Next);
  }
  Shape.IsUnoptimised = any_of(F.getEntryBlock(), [](const Instruction &I) {
    return isa<AllocaInst>(I) && isAllocaPromotable(cast<AllocaInst>(&I));
  });
  Shape.IsCheck = !IsOriginal && Shared.IsKernel && F.getName().starts_with("rm_struct.check.");
  return Shape;
}

static Term conjunctionOf(ArrayRef<Term> Conditions) {
  Term All = truth(true);
  for (const Term Each : Conditions)
    All = All & Each;
  return All;
}

/// Those that parted last are merged first, so that an `if` gives what a `select` does.
Machine::Arrival Machine::merge(std::vector<Arrival> Paths) {
  auto CommonStart = [](const Arrival &First, const Arrival &Second) -> size_t {
    const auto &Own = First.State.Conditions;
    return std::ranges::mismatch(Own, Second.State.Conditions).in1 - Own.begin();
  };
  while (Paths.size() > 1) {
    size_t Best = Paths.size() - 2;
    size_t Common = 0;
    for (size_t Other = Paths.size() - 1; Other-- > 0;)
      if (const size_t Length = CommonStart(Paths[Other], Paths[Other + 1]); Length > Common)
        std::tie(Best, Common) = std::pair(Other, Length);
    const Arrival &From = Paths[Best];
    Arrival &Into = Paths[Best + 1];
    Path &State = Into.State;
    const ArrayRef Theirs = ArrayRef(From.State.Conditions).drop_front(Common);
    const ArrayRef Own = ArrayRef(State.Conditions).drop_front(Common);
    const Term Either = conjunctionOf(Theirs) | conjunctionOf(Own);
    const bool AreSiblings = !Theirs.empty() && !Own.empty() && Theirs.front() == ~Own.front();
    const Term Picks = AreSiblings ? Theirs.front() : conjunctionOf(Theirs);
    State.Conditions.truncate(Common);
    if (!Either.isOnes())
      State.Conditions.push_back(Either);
    State.Guard = conjunctionOf(State.Conditions);
    State.Events = ite(Picks, From.State.Events, State.Events);
    State.Contents.mergeFrom(Picks, From.State.Contents, [&](unsigned Block, uint64_t Offset) {
      return initialByte(Block, Offset);
    });
    for (auto [Given, Merged] : zip_equal(From.Values, Into.Values))
      for (auto [Then, Else] : zip_equal(Given, Merged))
        Else = select(Picks, Then, Else);
    Paths.erase(Paths.begin() + Best);
  }
  return std::move(Paths.front());
}

void Machine::leave(BasicBlock &From, BasicBlock *To, Path State) {
  Arrival Made = {std::move(State), {}};
  for (PHINode &Phi : To->phis())
    Made.Values.push_back(valueOf(Phi.getIncomingValueForBlock(&From)));
  frame().Waiting[To].push_back(std::move(Made));
}

void Machine::branch(Instruction &Last) {
  SmallVector<std::pair<Term, BasicBlock *>, 2> Ways;
  BasicBlock *Otherwise = nullptr;
  if (auto *Jump = dyn_cast<BranchInst>(&Last)) {
    Otherwise = Jump->getSuccessor(Jump->isConditional());
    if (Jump->isConditional())
      Ways.emplace_back(defined(scalarOf(Jump->getCondition()), "a branch on poison or undef"),
                        Jump->getSuccessor(0));
  } else if (auto *Switch = dyn_cast<SwitchInst>(&Last)) {
    const Term Value =
        defined(addressOf(scalarOf(Switch->getCondition())), "a branch on poison or undef");
    for (const auto &Case : Switch->cases())
      Ways.emplace_back(equal(Value, constant(Case.getCaseValue()->getValue())),
                        Case.getCaseSuccessor());
    Otherwise = Switch->getDefaultDest();
  } else if (auto *Invoke = dyn_cast<InvokeInst>(&Last)) {
    Otherwise = Invoke->getNormalDest();
  } else if (auto *Return = dyn_cast<ReturnInst>(&Last)) {
    Lanes Result = Return->getReturnValue() ? valueOf(Return->getReturnValue()) : Lanes();
    keepPromises(Result, frame().F.getAttributes().getRetAttrs());
    undefinedIf(truth(frame().F.doesNotReturn()), "a return from a noreturn function");
    if (Here)
      frame().Waiting[nullptr].push_back({std::move(*Here), {std::move(Result)}});
    return;
  } else if (isa<UnreachableInst>(Last)) {
    return undefinedIf(truth(true), "unreachable code");
  } else {
    return unmodelled(Twine("the instruction ") + Last.getOpcodeName());
  }
  if (!Here)
    return;

  for (const auto &[Given, To] : Ways) {
    const Term Condition = decided(Given);
    if (Condition.isOnes())
      Otherwise = To;
    if (Condition.isOnes())
      break;
    if (Condition.isZero())
      continue;
    Path Taken = *Here;
    Taken.assume(Condition);
    Here->assume(~Condition);
    leave(*Last.getParent(), To, std::move(Taken));
    if (!Here)
      return;
  }
  leave(*Last.getParent(), Otherwise, std::move(*Here));
}

void Machine::runBlock(BasicBlock &Next) {
  Frame &Own = frame();
  Arrival Merged = merge(std::exchange(Own.Waiting[&Next], {}));
  Here = std::move(Merged.State);
  for (auto [Phi, Value] : zip(Next.phis(), Merged.Values))
    Own.Values[&Phi] = std::move(Value);
  for (Instruction &I : make_range(Next.getFirstNonPHIIt(), Next.end())) {
    At = &I;
    IsOutOfTime |= ++Steps % 256 == 0 && Shared.Limit.hasPassed();
    if (IsOutOfTime)
      unmodelled("time");
    if (!Here)
      break;
    Lanes Value;
    if (auto *Load = dyn_cast<LoadInst>(&I))
      Value = load(*Load);
    else if (auto *Store = dyn_cast<StoreInst>(&I))
      store(*Store);
    else if (auto *Slot = dyn_cast<AllocaInst>(&I))
      Value = {allocate(*Slot)};
    else if (isa<CallInst, InvokeInst>(I))
      Value = visitCall(cast<CallBase>(I));
    else if (!I.isTerminator())
      Value = operate(cast<Operator>(I));
    if (!I.getType()->isVoidTy())
      Own.Values[&I] = std::move(Value);
    if (I.isTerminator() && Here)
      branch(I);
  }
  Here.reset();
}

void Machine::runLoop(const Loop &L) {
  SmallVector<BasicBlock *> Exits;
  L.getUniqueExitBlocks(Exits);
  auto CountLeavers = [&] {
    size_t Count = 0;
    for (BasicBlock *Exit : Exits)
      Count += frame().Waiting[Exit].size();
    return Count;
  };
  // The output's loops also copy ports, and may have been rotated.
  const unsigned Asked = Shared.Unroll.value_or(DefaultUnroll);
  const unsigned Bound = IsOriginal ? Asked : std::max(Asked, DefaultUnroll) + 1;
  for (unsigned Turns = 0; !frame().Waiting[L.getHeader()].empty();) {
    if (Turns > Bound) {
      Here = merge(std::exchange(frame().Waiting[L.getHeader()], {})).State;
      At = L.getHeader()->getTerminator();
      return unmodelled("a loop of more than " + Twine(Bound) + " turns");
    }
    const size_t Before = CountLeavers();
    runBlocks(&L);
    Turns += CountLeavers() > Before || (IsOriginal && Shared.Unroll);
  }
}

void Machine::runBlocks(const Loop *Within) {
  const Outline &Shape = frame().Shape;
  for (BasicBlock *Next : Shape.Order.find(Within)->second) {
    if (const auto Entry = frame().Waiting.find(Next);
        Entry == frame().Waiting.end() || Entry->second.empty())
      continue;
    if (const Loop *Inner = Shape.Loops.getLoopFor(Next); Inner != Within)
      runLoop(*Inner);
    else
      runBlock(*Next);
  }
}

std::optional<Lanes> Machine::call(Function &F, ArrayRef<Lanes> Arguments, const CallBase *Site) {
  constexpr unsigned MaxRecursion = 12;
  Frame Own = {F, outlineOf(F), unsigned(Blocks.size())};
  unmodelledIf(truth(!Own.Shape.IsReducible), "a jump into a loop");
  if (const unsigned Bound = Shared.Unroll.value_or(MaxRecursion) + !IsOriginal;
      count_if(Stack, [&](const Frame *Caller) { return &Caller->F == &F; }) > Bound)
    unmodelled("recursion of more than " + Twine(Bound) + " levels");
  if (!Here)
    return std::nullopt;
  const SaveAndRestore Caller(At);
  const auto Conditions = Here->Conditions;
  const Term Guard = Here->Guard;
  const unsigned ExitsBefore = Exits;
  const size_t NumWatches = Watches.size();
  Stack.push_back(&Own);
  enter(Arguments, Site);
  if (Here)
    Own.Waiting[&F.getEntryBlock()].push_back({std::move(*Here), {}});
  Here.reset();
  runBlocks(nullptr);
  Stack.pop_back();

  std::optional<Lanes> Result;
  if (!Own.Waiting[nullptr].empty()) {
    Arrival Merged = merge(std::move(Own.Waiting[nullptr]));
    Here = std::move(Merged.State);
    Result = std::move(Merged.Values.front());
    // A path that has ended in a fault or a gap is on record, so no later guard need leave it out.
    if (Exits == ExitsBefore)
      std::tie(Here->Conditions, Here->Guard) = std::tie(Conditions, Guard);
  }
  for (const unsigned Slot : Own.Slots) {
    Blocks[Slot].IsGone = true;
    if (Here) {
      Here->Contents.forget(Slot, Blocks[Slot].Size);
      Here->Contents.Dead.erase(Slot);
    }
  }
  for (; Watches.size() > NumWatches; Watches.pop_back())
    checkAliasing(Watches.back());
  for (const unsigned Number : Own.Lent)
    Objects[Number].Parameter = nullptr;
  return Here ? Result : std::nullopt;
}

} // namespace rmstruct::prove
