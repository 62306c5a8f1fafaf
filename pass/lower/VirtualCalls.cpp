//===- VirtualCalls.cpp - Virtual calls as a choice among direct ones -----===//

#include "lower/VirtualCalls.h"

#include "lower/Probe.h"
#include "lower/VirtualTables.h"
#include "objects/Marks.h"
#include "plan/Cloning.h"
#include "prepare/Normalise.h"
#include "support/AddressSpaces.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/CallPromotionUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace rmstruct {
namespace {

/// Each trial leaves out a whole hierarchy at least, and most need one or two.
constexpr unsigned MaxTrials = 8;

/// One function that a call may reach, and the address points that lead to it.
struct Case {
  Function *Callee;
  SmallVector<unsigned, 2> Points;
};

struct Site {
  TableCall Found;
  SmallVector<Case, 2> Cases;
  /// The address points whose entry is of no use to a direct call.
  SmallVector<unsigned, 0> Uncallable;
};

/// What is to be lowered, in terms of the original module.
struct CalleeChoice {
  std::vector<AddressPoint> Points;
  BitVector IsTagged;
  std::vector<Site> Sites;
};

/// A function of another type is that of another class, since to call it would be undefined. But
/// clang declares a function whose parameters are incomplete with the wrong type.
void addCase(Site &S, Constant *Entry, unsigned Point) {
  auto *Callee = dyn_cast_or_null<Function>(Entry);
  if (!isa_and_nonnull<GlobalValue>(Entry) || Entry->getName() == "__cxa_pure_virtual" ||
      Entry->getName() == "__cxa_deleted_virtual")
    return;
  if (!Callee || Callee->getFunctionType() != S.Found.Call->getFunctionType() ||
      !isLegalToPromote(*S.Found.Call, Callee)) {
    if (!Callee || Callee->isDeclaration() ||
        Callee->getFunctionType() == S.Found.Call->getFunctionType())
      S.Uncallable.push_back(Point);
    return;
  }
  auto *Known = find_if(S.Cases, [&](const Case &C) { return C.Callee == Callee; });
  (Known == S.Cases.end() ? S.Cases.emplace_back(Case{Callee, {}}) : *Known)
      .Points.push_back(Point);
}

CalleeChoice chooseAll(Module &M) {
  CalleeChoice All = {findAddressPoints(M), {}, {}};
  All.IsTagged.resize(All.Points.size(), true);
  if (All.Points.empty())
    return All;
  for (Function &F : M)
    for (Instruction &I : instructions(F)) {
      auto *Call = dyn_cast<CallBase>(&I);
      const std::optional<TableCall> Found = Call ? asTableCall(*Call) : std::nullopt;
      if (!Found)
        continue;
      Site Made = {*Found, {}, {}};
      for (auto [Index, Point] : enumerate(All.Points))
        addCase(Made, Point.entry(Found->Slot), Index);
      if (!Made.Cases.empty())
        All.Sites.push_back(std::move(Made));
    }
  return All;
}

/// The vectoriser joins the stores of two bases' tags.
void separateStores(GlobalVariable &Tag) {
  SmallSetVector<StoreInst *, 4> Stores;
  for (User *Vector : Tag.users())
    for (User *U : Vector->users())
      if (auto *Store = dyn_cast<StoreInst>(U);
          Store && Store->isSimple() && isa<ConstantVector>(Vector))
        Stores.insert(Store);
  for (StoreInst *Store : Stores) {
    IRBuilder<> Builder(Store);
    for (Use &Element : cast<ConstantVector>(Store->getValueOperand())->operands()) {
      const uint64_t At = Element.getOperandNo() * Tag.getDataLayout().getPointerSize();
      Builder.CreateAlignedStore(
          Element,
          Builder.CreateConstInBoundsGEP1_64(Builder.getInt8Ty(), Store->getPointerOperand(), At),
          commonAlignment(Store->getAlign(), At));
    }
    Store->eraseFromParent();
  }
}

/// No object reaches \p Call. What follows it stays, since other calls are still to be lowered.
void replaceByTrap(CallBase &Call) {
  CallBase &Plain = isa<InvokeInst>(Call) ? *changeToCall(&cast<InvokeInst>(Call)) : Call;
  IRBuilder<> Builder(&Plain);
  Builder.CreateIntrinsic(Builder.getVoidTy(), Intrinsic::trap, {});
  if (!Plain.use_empty())
    Plain.replaceAllUsesWith(PoisonValue::get(Plain.getType()));
  Plain.eraseFromParent();
}

/// Carries out a choice, in the original module or in a copy.
class Lowered {
public:
  Lowered(const CalleeChoice &Chosen, bool IsWholeProgram, StringRef Top, ValueToValueMapTy *Copies)
      : Copies(Copies) {
    SmallSetVector<GlobalVariable *, 8> Tables;
    Tags.resize(Chosen.Points.size());
    for (unsigned Index : Chosen.IsTagged.set_bits()) {
      const AddressPoint Point = {here(Chosen.Points[Index].Table), Chosen.Points[Index].Offset};
      Tags[Index] = &makeTag(Point);
      Tables.insert(Point.Table);
    }
    for (const Site &S : Chosen.Sites)
      dispatch(S);
    RecursivelyDeleteTriviallyDeadInstructionsPermissive(Callees);
    dropUnusedTables(Tables.getArrayRef(), IsWholeProgram, Top);
  }

  /// A value is null once it has gone as code that is never reached.
  struct Dispatch {
    /// In a copy, a volatile store of the pointer to the table, which a single case never reads.
    WeakVH Witness;
    /// For each case; none if the call has no receiver.
    SmallVector<WeakTrackingVH, 2> Narrowings;

    Value *table() const { return Witness ? cast<StoreInst>(Witness)->getValueOperand() : nullptr; }
  };

  std::vector<GlobalVariable *> Tags;
  std::vector<Dispatch> Dispatches;

private:
  template <typename Kind> Kind *here(Kind *Original) const {
    return Copies ? cast<Kind>(&*(*Copies)[Original]) : Original;
  }

  /// The analysis follows the address of a global that holds a pointer.
  static GlobalVariable &makePointer(Module &M, const Twine &Name) {
    PointerType *Pointer = PointerType::get(M.getContext(), 0);
    return *new GlobalVariable(M, Pointer, false, GlobalValue::InternalLinkage,
                               ConstantPointerNull::get(Pointer), Name);
  }

  static GlobalVariable &makeTag(const AddressPoint &Point) {
    const StringRef Class = Point.Table->getName().drop_front(4).ltrim("0123456789");
    GlobalVariable &Tag = makePointer(*Point.Table->getParent(), Class + ".class");
    Tag.setConstant(true);
    markNumbered(Tag);
    for (Constant *Spelling : Point.spellings())
      Spelling->replaceAllUsesWith(&Tag);
    separateStores(Tag);
    return Tag;
  }

  void dispatch(const Site &S) {
    // The table may be the result of a call that has been replaced by now.
    const std::optional<TableCall> Current = asTableCall(*here(S.Found.Call));
    Dispatch &Made = Dispatches.emplace_back();
    Callees.emplace_back(here(S.Found.Call)->getCalledOperand());
    if (!Current || S.Cases.empty())
      return replaceByTrap(*here(S.Found.Call));
    const TableCall &Found = *Current;
    if (Copies)
      Made.Witness =
          IRBuilder<>(Found.Call)
              .CreateStore(Found.Table, &makePointer(*Found.Call->getModule(), ""), true);
    const Use *Receiver = Found.receiver();
    for (const Case &C : S.Cases) {
      const SmallVector<Constant *, 2> Own(
          map_range(C.Points, [&](unsigned P) { return Tags[P]; }));
      CallBase &Direct = &C == &S.Cases.back()
                             ? promoteCall(*Found.Call, here(C.Callee))
                             : promoteCallWithVTableCmp(*Found.Call, cast<Instruction>(Found.Table),
                                                        here(C.Callee), Own, nullptr);
      if (!Receiver)
        continue;
      Use &Object = Direct.getArgOperandUse(Receiver->getOperandNo());
      auto *Narrowed = IRBuilder<>(&Direct).Insert(new FreezeInst(Object));
      const SmallVector<Metadata *, 2> Classes(map_range(Own, ConstantAsMetadata::get));
      Narrowed->setMetadata(NarrowingMark, MDNode::get(Direct.getContext(), Classes));
      if (Copies)
        Narrowed->setMetadata(TrialMark, MDNode::get(Direct.getContext(), {}));
      Object = Narrowed;
      Made.Narrowings.emplace_back(Narrowed);
    }
  }

  ValueToValueMapTy *Copies;
  SmallVector<WeakTrackingVH, 16> Callees;
};

/// Lowers a copy of the module, and holds the analysis of that against the choice.
class Trial {
public:
  Trial(CalleeChoice &Chosen, const Lowered &Copy, Probe &Known)
      : Chosen(Chosen), Copy(Copy), Known(Known), Points(Known.Solved.Points) {
    for (unsigned Index : Chosen.IsTagged.set_bits())
      PointOf[Copy.Tags[Index]] = Index;
  }

  /// Leaves out what is not proved, and returns whether all was.
  bool check() {
    const size_t NumTagged = Chosen.IsTagged.count();
    checkTags();
    BitVector IsOpen(Chosen.Sites.size());
    for (bool Changed = true; std::exchange(Changed, false);)
      for (unsigned Index : seq<unsigned>(IsOpen.size()))
        if (Value *Table = Copy.Dispatches[Index].table();
            Table && !IsOpen[Index] && !isClosed(Chosen.Sites[Index], Known.baseOf(Table))) {
          untag(Known.baseOf(Table));
          IsOpen.set(Index);
          Changed = true;
        }
    // An open call compares the tags of unrelated classes too, but will not in the next trial.
    if (IsOpen.none())
      checkComparisons();
    const bool IsProved = IsOpen.none() && Chosen.IsTagged.count() == NumTagged;
    std::vector<Site> Kept;
    for (auto [Index, S] : enumerate(Chosen.Sites)) {
      if (IsOpen[Index])
        continue;
      if (IsProved)
        prune(S, Copy.Dispatches[Index]);
      else
        keepPoints(S, [&](unsigned Point) -> bool { return Chosen.IsTagged[Point]; });
      if (IsProved || !S.Cases.empty())
        Kept.push_back(std::move(S));
    }
    Chosen.Sites = std::move(Kept);
    return IsProved;
  }

private:
  SmallVector<unsigned, 4> pointsIn(const Pointer &P) const {
    SmallVector<unsigned, 4> Found;
    for (const Target &T : P.Targets)
      if (const auto *Tag = PointOf.find(T.In->Var->Storage); Tag != PointOf.end())
        Found.push_back(Tag->second);
    return Found;
  }

  void untag(const Pointer &P) {
    for (unsigned Point : pointsIn(P))
      Chosen.IsTagged.reset(Point);
  }

  /// A tag can stand in for an address that is only copied, and tested for being another tag.
  void checkTags() {
    const FlowGraph &Graph = Known.Graph;
    for (auto [Tag, Index] : PointOf)
      if (!Points.objectAt(Graph.nodeOrRaw(Tag)))
        Chosen.IsTagged.reset(Index);
    for (const Access &A : Graph.Accesses)
      for (NodeId Node : {A.Where.Node, A.Source.Node})
        if (Node != NoNode)
          untag(Points[Node]);
    for (const Flow &F : Graph.Flows)
      if (!pointsIn(Points[F.From.Node]).empty() && !totalOf(*F.From.Steps).isZero())
        untag(Points[F.From.Node]);
  }

  void checkComparisons() {
    for (const Comparison &C : Known.Graph.Comparisons)
      if (Points[C.Meeting].MayBeRaw || !isa<ICmpInst>(C.At) || !cast<ICmpInst>(C.At)->isEquality())
        untag(Points[C.Meeting]);
  }

  bool isClosed(const Site &S, const Pointer &Table) const {
    const SmallVector<unsigned, 4> Seen = pointsIn(Table);
    return !Table.MayBeRaw && Seen.size() == Table.Targets.size() &&
           all_of(Seen, [&](unsigned Point) {
             return Chosen.IsTagged[Point] && !is_contained(S.Uncallable, Point);
           });
  }

  static void keepPoints(Site &S, function_ref<bool(unsigned)> IsKept) {
    for (Case &C : S.Cases)
      erase_if(C.Points, std::not_fn(IsKept));
    erase_if(S.Cases, [](const Case &C) { return C.Points.empty(); });
  }

  /// Drops the cases that no object takes. A function that nothing calls keeps its meaning.
  void prune(Site &S, const Lowered::Dispatch &Made) {
    const SmallVector<unsigned, 4> Seen =
        Made.table() ? pointsIn(Known.baseOf(Made.table())) : SmallVector<unsigned, 4>();
    if (Seen.empty())
      return;
    for (auto [C, Narrowed] : zip(S.Cases, Made.Narrowings))
      if (!Narrowed || Known.baseOf(Narrowed).isAlwaysNull())
        C.Points.clear();
    keepPoints(S, [&](unsigned Point) { return is_contained(Seen, Point); });
  }

  CalleeChoice &Chosen;
  const Lowered &Copy;
  Probe &Known;
  const PointsTo &Points;
  MapVector<const Value *, unsigned> PointOf;
};

bool isWholeProgram(const Module &M, const Options &Opts) {
  return Opts.WholeProgram && M.getModuleInlineAsm().empty();
}

bool survivesTrial(CalleeChoice &Chosen, Module &M, const Options &Opts) {
  ValueToValueMapTy Copies;
  const std::unique_ptr<Module> Copy = CloneModule(M, Copies);
  const Lowered Made(Chosen, isWholeProgram(M, Opts), Opts.Top, &Copies);
  Copies.clear();
  // The module itself will fail in the same way, and say why.
  if (errorToBool(normalise(*Copy, [](Function &) {}))) {
    Chosen.IsTagged.reset();
    return false;
  }
  CloneBudget Budget(*Copy);
  cloneAllocators(*Copy, nullptr, Budget);
  ShapeTable Table(M.getContext(), Copy->getDataLayout());
  TypeShapes Types(Table, isSPIR(M));
  Probe Known(*Copy, Types, Opts);
  return Trial(Chosen, Made, Known).check();
}

} // namespace

bool lowerVirtualCalls(Module &M, const Options &Opts) {
  CalleeChoice Chosen = chooseAll(M);
  for (unsigned Count = 0; Count < MaxTrials && Chosen.IsTagged.any(); ++Count)
    if (survivesTrial(Chosen, M, Opts)) {
      const Lowered Done(Chosen, isWholeProgram(M, Opts), Opts.Top, nullptr);
      return true;
    }
  return false;
}

void removeClassMarks(Module &M) {
  for (Function &F : M)
    for (Instruction &I : make_early_inc_range(instructions(F)))
      if (classesOf(&I)) {
        I.replaceAllUsesWith(I.getOperand(0));
        I.eraseFromParent();
      }
  for (GlobalVariable &Tag : make_early_inc_range(M.globals())) {
    if (!isNumbered(&Tag))
      continue;
    Tag.setMetadata(NumberedMark, nullptr);
    Tag.removeDeadConstantUsers();
    if (Tag.use_empty())
      Tag.eraseFromParent();
  }
}

Reason reasonOfClasses(Blame Cause) {
  auto *Call = const_cast<CallBase *>(dyn_cast_or_null<CallBase>(Cause.Use));
  if (!Call || Cause.Why != Reason::ForeignCall)
    return Cause.Why;
  if (Call->getCalledOperand()->getName() == "__dynamic_cast")
    return Reason::DynamicCast;
  const std::optional<TableCall> Found = asTableCall(*Call);
  return Found && Found->receiver() ? Reason::VirtualCall : Cause.Why;
}

} // namespace rmstruct
