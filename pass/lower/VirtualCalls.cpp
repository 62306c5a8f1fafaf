//===- VirtualCalls.cpp - Virtual calls as a choice among direct ones -----===//

#include "lower/VirtualCalls.h"

#include "analysis/objects/Marks.h"
#include "lower/Routine.h"
#include "lower/VirtualTables.h"
#include "plan/Plan.h"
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
/// So many more may follow the objects from the calls of one hierarchy to those of the next.
constexpr unsigned MaxSearches = 4;

/// Calls with more cases than this share one function that chooses, so that the output and the
/// analysis grow with the calls and the classes, not with their product.
constexpr size_t MaxCasesInPlace = 8;
/// The calls of a hierarchy with more classes stay virtual.
constexpr size_t MaxClasses = 256;

/// One function that a call may reach, and the address points that lead to it.
struct Case {
  Function *Callee;
  SmallVector<unsigned, 2> Points;
};

struct Site {
  TableCall Found;
  /// Those that it has cases for.
  BitVector Hierarchies;
  SmallVector<Case, 2> Cases = {};
  /// The address points whose entry is of no use to a direct call.
  SmallVector<unsigned, 0> Uncallable = {};
};

/// What is to be lowered, in terms of the original module.
struct CalleeChoice {
  std::vector<AddressPoint> Points;
  /// The numbers of the points of each hierarchy.
  std::vector<SmallVector<unsigned, 4>> Hierarchies;
  BitVector IsTagged;
  std::vector<Site> Sites;

  /// Returns whether \p S lacked the hierarchy.
  bool expand(Site &S, unsigned Hierarchy) const;
  void expandAll(Site &S) const {
    for (const unsigned Hierarchy : seq<unsigned>(Hierarchies.size()))
      expand(S, Hierarchy);
  }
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

bool CalleeChoice::expand(Site &S, unsigned Hierarchy) const {
  if (S.Hierarchies.test(Hierarchy))
    return false;
  S.Hierarchies.set(Hierarchy);
  for (const unsigned Point : Hierarchies[Hierarchy])
    if (IsTagged.test(Point))
      addCase(S, Points[Point].entry(S.Found.Slot), Point);
  return true;
}

/// Every table, and each call that one of them may serve. The IR does not name a call's class, so
/// where there are several hierarchies, the trials find out which is whose.
CalleeChoice chooseAll(Module &M) {
  CalleeChoice All = {findAddressPoints(M), {}, {}, {}};
  All.IsTagged.resize(All.Points.size(), true);
  if (All.Points.empty())
    return All;
  for (auto [Index, Point] : enumerate(All.Points)) {
    All.Hierarchies.resize(std::max<size_t>(All.Hierarchies.size(), Point.Hierarchy + 1));
    All.Hierarchies[Point.Hierarchy].push_back(Index);
  }
  for (ArrayRef<unsigned> Points : All.Hierarchies)
    if (Points.size() > MaxClasses)
      for (const unsigned Point : Points)
        All.IsTagged.reset(Point);
  DenseMap<std::pair<uint64_t, FunctionType *>, bool> IsServed;
  for (Function &F : M)
    for (Instruction &I : instructions(F)) {
      auto *Call = dyn_cast<CallBase>(&I);
      const std::optional<TableCall> Found = Call ? asTableCall(*Call) : std::nullopt;
      if (!Found)
        continue;
      const auto [Known, IsNew] = IsServed.try_emplace({Found->Slot, Call->getFunctionType()});
      if (IsNew)
        Known->second = any_of(All.Points, [&](const AddressPoint &Point) {
          const auto *Callee = dyn_cast_or_null<Function>(Point.entry(Found->Slot));
          return Callee && Callee->getFunctionType() == Call->getFunctionType();
        });
      if (!Known->second)
        continue;
      Site &Made = All.Sites.emplace_back(Site{*Found, BitVector(All.Hierarchies.size())});
      if (All.Hierarchies.size() == 1)
        All.expandAll(Made);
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
    for (auto [Number, S] : enumerate(Chosen.Sites))
      dispatch(S, Number);
    RecursivelyDeleteTriviallyDeadInstructionsPermissive(Callees);
    dropUnusedTables(Tables.getArrayRef(), IsWholeProgram, Top);
  }

  std::vector<GlobalVariable *> Tags;

private:
  template <typename Kind> Kind *here(Kind *Original) const {
    return Copies ? cast<Kind>(&*(*Copies)[Original]) : Original;
  }

  static void markForTrial(Instruction &I, ArrayRef<unsigned> Numbers) {
    I.setMetadata(TrialMark,
                  MDNode::get(I.getContext(), ConstantAsMetadata::get(ConstantDataArray::get(
                                                  I.getContext(), Numbers))));
  }

  static GlobalVariable &makeTag(const AddressPoint &Point) {
    const StringRef Class = Point.Table->getName().drop_front(4).ltrim("0123456789");
    // The analysis follows the address of a global that holds a pointer.
    PointerType *Pointer = PointerType::get(Point.Table->getContext(), 0);
    auto &Tag =
        *new GlobalVariable(*Point.Table->getParent(), Pointer, true, GlobalValue::InternalLinkage,
                            ConstantPointerNull::get(Pointer), Class + ".class");
    markNumbered(Tag);
    for (Constant *Spelling : Point.spellings())
      Spelling->replaceAllUsesWith(&Tag);
    separateStores(Tag);
    return Tag;
  }

  void dispatch(const Site &S, unsigned Number) {
    // The table may be the result of a call that has been replaced by now.
    const std::optional<TableCall> Current = asTableCall(*here(S.Found.Call));
    Callees.emplace_back(here(S.Found.Call)->getCalledOperand());
    if (Current && Copies) {
      // A single case never reads the pointer to the table, so a volatile store keeps it in view.
      IRBuilder<> Builder(&Current->Call->getFunction()->front().front());
      Value *Slot = Builder.CreateAlloca(Current->Table->getType());
      Builder.SetInsertPoint(Current->Call);
      markForTrial(*Builder.CreateStore(Current->Table, Slot, true), Number);
    }
    if (!Current || S.Cases.empty())
      return replaceByTrap(*here(S.Found.Call));
    const Use *Receiver = Current->receiver();
    if (S.Cases.size() > MaxCasesInPlace && Receiver &&
        !Current->Call->getFunctionType()->isVarArg())
      callChooser(S, Number, *Current, *Receiver);
    else
      emitCases(S, Number, *Current, Receiver);
  }

  /// The chooser takes the arguments of the call, and then the table.
  void callChooser(const Site &S, unsigned Number, const TableCall &Found, const Use &Receiver) {
    CallBase &Call = *Found.Call;
    std::vector<unsigned> Points;
    for (const Case &C : S.Cases)
      append_range(Points, C.Points);
    const AttributeList Passing = Call.getAttributes().removeFnAttributes(Call.getContext());
    Function *&Chooser = Choosers[{Found.Slot, Call.getFunctionType(), Passing.getRawPointer(),
                                   Receiver.getOperandNo(), Call.getCallingConv(), Points}];
    SmallVector<Value *, 8> Arguments(Call.args());
    Arguments.push_back(Found.Table);
    if (!Chooser) {
      const SmallVector<Type *, 8> Types(map_range(Arguments, std::mem_fn(&Value::getType)));
      Routine R(FunctionType::get(Call.getType(), Types, false),
                here(S.Cases.front().Callee)->getName() + ".dispatch", *Call.getFunction());
      SmallVector<Value *, 8> Own;
      for (const unsigned Index : seq<unsigned>(Types.size()))
        Own.push_back(R.argument(Index, ""));
      Value *Table = R.CreateFreeze(Own.pop_back_val());
      CallInst *Inner = R.CreateCall(Call.getFunctionType(), PoisonValue::get(R.getPtrTy()), Own);
      Inner->setAttributes(Passing);
      Inner->setCallingConv(Call.getCallingConv());
      R.CreateRet(Inner->getType()->isVoidTy() ? nullptr : Inner);
      Chooser = &R.finish();
      Chooser->setAttributes(Passing.addFnAttributes(
          Call.getContext(),
          AttrBuilder(Call.getContext(), Chooser->getAttributes().getFnAttrs())));
      emitCases(S, Number, {Inner, Table, Found.Slot},
                &Inner->getArgOperandUse(Receiver.getOperandNo()));
    }
    IRBuilder<> Builder(&Call);
    SmallVector<OperandBundleDef, 1> Bundles;
    Call.getOperandBundlesAsDefs(Bundles);
    CallBase *New = nullptr;
    if (auto *Invoke = dyn_cast<InvokeInst>(&Call))
      New = Builder.CreateInvoke(Chooser, Invoke->getNormalDest(), Invoke->getUnwindDest(),
                                 Arguments, Bundles);
    else
      New = Builder.CreateCall(Chooser, Arguments, Bundles);
    New->setAttributes(Passing);
    Call.replaceAllUsesWith(New);
    Call.eraseFromParent();
  }

  void emitCases(const Site &S, unsigned Number, const TableCall &Found, const Use *Receiver) {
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
        markForTrial(*Narrowed, {Number, static_cast<unsigned>(&C - S.Cases.begin())});
      Object = Narrowed;
    }
  }

  ValueToValueMapTy *Copies;
  SmallVector<WeakTrackingVH, 16> Callees;
  /// By all that their calls have in common.
  std::map<std::tuple<uint64_t, FunctionType *, void *, unsigned, CallingConv::ID,
                      std::vector<unsigned>>,
           Function *>
      Choosers;
};

/// Holds the analysis of a lowered copy of the module against the choice.
class Trial {
public:
  Trial(CalleeChoice &Chosen, Module &Copy, ArrayRef<GlobalVariable *> Tags, Plan &Known)
      : Chosen(Chosen), Known(Known), Points(Known.round().Points), Sightings(Chosen.Sites.size()) {
    for (unsigned Index : Chosen.IsTagged.set_bits())
      PointOf[Tags[Index]] = Index;
    for (Function &F : Copy)
      for (Instruction &I : instructions(F))
        if (const MDNode *Mark = I.getMetadata(TrialMark))
          note(I, *mdconst::extract<Constant>(Mark->getOperand(0)));
  }

  /// Gives each call the hierarchies of the objects that reach it. Returns whether any lacked one.
  bool search() {
    bool HasFound = false;
    for (auto [S, Seen] : zip_equal(Chosen.Sites, Sightings))
      for (const Pointer *Table : Seen.Tables)
        for (const unsigned Point : pointsIn(*Table))
          HasFound |= Chosen.expand(S, Chosen.Points[Point].Hierarchy);
    return HasFound;
  }

  /// Leaves out what is not proved, and returns whether all was. `search` has found nothing.
  bool check() {
    const size_t NumTagged = Chosen.IsTagged.count();
    checkTags();
    BitVector IsOpen(Chosen.Sites.size());
    for (bool Changed = true; std::exchange(Changed, false);)
      for (auto [Index, S, Seen] : enumerate(Chosen.Sites, Sightings))
        if (!IsOpen[Index] && !all_of(Seen.Tables, [&, &S = S](const Pointer *Table) {
              return isClosed(S, *Table);
            })) {
          for (const Pointer *Table : Seen.Tables)
            untag(*Table);
          IsOpen.set(Index);
          Changed = true;
        }
    // An open call compares the tags of unrelated classes too, but will not in the next trial.
    if (IsOpen.none())
      checkComparisons();
    bool IsProved = IsOpen.none() && Chosen.IsTagged.count() == NumTagged;
    // A function that nothing calls keeps its meaning.
    for (auto [Index, S] : enumerate(Chosen.Sites))
      if (!IsOpen[Index] && S.Hierarchies.none() && !Sightings[Index].Tables.empty()) {
        Chosen.expandAll(S);
        IsProved = false;
      }
    std::vector<Site> Kept;
    for (auto [Index, S] : enumerate(Chosen.Sites)) {
      if (IsOpen[Index])
        continue;
      const bool HadCases = !S.Cases.empty();
      if (IsProved)
        prune(S, Sightings[Index]);
      else
        keepPoints(S, [&](unsigned Point) -> bool { return Chosen.IsTagged[Point]; });
      if (IsProved || !S.Cases.empty() || !HadCases)
        Kept.push_back(std::move(S));
    }
    Chosen.Sites = std::move(Kept);
    return IsProved;
  }

private:
  /// What has become of one call. A kernel has its own copy of it, and unreachable code has none.
  struct Sighting {
    SmallVector<const Pointer *, 1> Tables;
    /// For the cases that have a narrowing: whether an object passes it.
    SmallDenseMap<unsigned, bool, 2> IsTaken;
  };

  void note(Instruction &Marked, const Constant &Numbers) {
    auto NumberAt = [&](unsigned Index) {
      return cast<ConstantInt>(Numbers.getAggregateElement(Index))->getZExtValue();
    };
    Sighting &Seen = Sightings[NumberAt(0)];
    if (auto *Store = dyn_cast<StoreInst>(&Marked))
      Seen.Tables.push_back(&Known.baseOf(Store->getValueOperand()));
    else
      Seen.IsTaken[NumberAt(1)] |= !Known.baseOf(&Marked).isAlwaysNull();
  }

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
             assert(S.Hierarchies.test(Chosen.Points[Point].Hierarchy) && "a class has no case");
             return Chosen.IsTagged[Point] && !is_contained(S.Uncallable, Point);
           });
  }

  static void keepPoints(Site &S, function_ref<bool(unsigned)> IsKept) {
    for (Case &C : S.Cases)
      erase_if(C.Points, std::not_fn(IsKept));
    erase_if(S.Cases, [](const Case &C) { return C.Points.empty(); });
  }

  /// Drops the cases that no object takes, if any object comes at all.
  void prune(Site &S, const Sighting &Seen) {
    SmallVector<unsigned, 4> Classes;
    for (const Pointer *Table : Seen.Tables)
      append_range(Classes, pointsIn(*Table));
    if (Classes.empty())
      return;
    for (auto [Number, IsTaken] : Seen.IsTaken)
      if (!IsTaken)
        S.Cases[Number].Points.clear();
    keepPoints(S, [&](unsigned Point) { return is_contained(Classes, Point); });
  }

  CalleeChoice &Chosen;
  Plan &Known;
  const PointsTo &Points;
  std::vector<Sighting> Sightings;
  MapVector<const Value *, unsigned> PointOf;
};

bool isWholeProgram(const Module &M, const Options &Opts) {
  return Opts.WholeProgram && M.getModuleInlineAsm().empty();
}

enum class TrialResult : uint8_t { Expanded, Reduced, Proved };

TrialResult runTrial(CalleeChoice &Chosen, Module &M, const Options &Opts, Preparation Prepare) {
  ValueToValueMapTy Copies;
  const std::unique_ptr<Module> Copy = CloneModule(M, Copies);
  const Lowered Made(Chosen, isWholeProgram(M, Opts), Opts.Top, &Copies);
  Copies.clear();
  ShapeTable Table(M.getContext(), Copy->getDataLayout());
  TypeShapes Types(Table, isSPIR(M));
  // The module itself will fail in the same way, and say why.
  const std::optional<TopFunction> Top = expectedToStdOptional(Prepare(*Copy, Types));
  if (!Top) {
    Chosen.IsTagged.reset();
    return TrialResult::Reduced;
  }
  Plan Known(*Copy, Types, Opts, *Top, {}, /*KeepsApart=*/true);
  Trial Held(Chosen, *Copy, Made.Tags, Known);
  return Held.search()  ? TrialResult::Expanded
         : Held.check() ? TrialResult::Proved
                        : TrialResult::Reduced;
}

} // namespace

bool lowerVirtualCalls(Module &M, const Options &Opts, Preparation Prepare) {
  CalleeChoice Chosen = chooseAll(M);
  for (unsigned Trials = 0, Searches = 0; Trials < MaxTrials && Chosen.IsTagged.any();) {
    const TrialResult Result = runTrial(Chosen, M, Opts, Prepare);
    if (Result == TrialResult::Proved) {
      const Lowered Done(Chosen, isWholeProgram(M, Opts), Opts.Top, nullptr);
      return true;
    }
    if (Result == TrialResult::Reduced)
      ++Trials;
    else if (++Searches == MaxSearches)
      for (Site &S : Chosen.Sites)
        Chosen.expandAll(S);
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
