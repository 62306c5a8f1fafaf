//===- Pools.cpp - Linked heap nodes from static pools --------------------===//

#include "lower/Pools.h"

#include "analysis/objects/Library.h"
#include "analysis/objects/Marks.h"
#include "lower/Routine.h"
#include "support/LLVMCompat.h"

#include "llvm/ADT/EquivalenceClasses.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace rmstruct {
namespace {

using Kind = HeapCall::Kind;

/// As `malloc` would give it.
constexpr Align NodeAlignment = Align::Constant<16>();

/// The one value that \p V can have, if constants and the callers' arguments tell.
std::optional<APInt> constantOf(Value *V, const Variables &Vars, unsigned Depth = 8) {
  if (auto *Fixed = dyn_cast<ConstantInt>(V))
    return Fixed->getValue();
  if (Depth == 0)
    return std::nullopt;
  auto Operand = [&](Value *Given) { return constantOf(Given, Vars, Depth - 1); };
  if (auto *Param = dyn_cast<Argument>(V)) {
    Function &F = *Param->getParent();
    if (!Vars.mayChange(F) || F.hasAddressTaken() || F.use_empty())
      return std::nullopt;
    const auto Given = to_vector<4>(map_range(F.users(), [&](User *Call) {
      return isa<CallBase>(Call) ? Operand(Call->getOperand(Param->getArgNo())) : std::nullopt;
    }));
    return all_equal(Given) ? Given.front() : std::nullopt;
  }
  auto *I = dyn_cast<Instruction>(V);
  const std::optional<APInt> Left = isa_and_nonnull<BinaryOperator, ZExtInst, SExtInst>(I)
                                        ? Operand(I->getOperand(0))
                                        : std::nullopt;
  if (!Left)
    return std::nullopt;
  const unsigned Width = V->getType()->getIntegerBitWidth();
  if (isa<CastInst>(I))
    return isa<SExtInst>(I) ? Left->sext(Width) : Left->zext(Width);
  const std::optional<APInt> Right = Operand(I->getOperand(1));
  if (!Right || !is_contained({Instruction::Mul, Instruction::Shl}, I->getOpcode()))
    return std::nullopt;
  return I->getOpcode() == Instruction::Mul ? *Left * *Right : Left->shl(*Right);
}

bool isOneNode(const Variable &Var, const Variables &Vars) {
  auto &Call = *cast<CallBase>(Var.Storage);
  const Kind Does = heapCallOf(Call).Does;
  if (Does == Kind::Realloc || !Var.IsStruct || !Var.IsOpen)
    return false;
  uint64_t Bytes = 1;
  for (Value *Factor :
       make_range(Call.arg_begin(), Call.arg_begin() + 1 + (Does == Kind::Calloc))) {
    const std::optional<APInt> Known = constantOf(Factor, Vars);
    Bytes = SaturatingMultiply<uint64_t>(Bytes, Known ? Known->getLimitedValue() : 0);
  }
  return Bytes == static_cast<uint64_t>(Var.Declared->Size);
}

/// Which heap variables are of one type, and which types are linked to themselves.
class NodeTypes {
public:
  explicit NodeTypes(const PointsTo &Points) {
    for (const Object &Own : Points.objects())
      for (NodeId Holder : Own.Holders)
        if (Holder != NoNode && !Own.Escaped)
          readLink(*Own.Var, Points[Holder].Targets);
  }

  const Shape *of(const Variable *Var) const {
    return lookupOr(Named, Var->Declared, Var->Declared);
  }

  SmallVector<const Variable *, 16> Linked;

private:
  static bool hasNames(const Shape *Type) {
    return any_of(Type->leaves(), [](const Leaf &Part) {
      return !Part.Node->IsPadding &&
             StringRef(Part.Path).find_first_not_of(".0123456789") != StringRef::npos;
    });
  }

  /// An allocation that only the IR gives a type is of the same as the others in its holder.
  void readLink(const Variable &From, ArrayRef<Target> Targets) {
    SmallMapVector<unsigned, SmallSetVector<const Shape *, 2>, 2> ByLayout;
    for (const Target &T : Targets)
      if (const Variable *To = T.In->Var; To->Home == Variable::Kind::Heap && To->Declared) {
        ByLayout[To->Declared->Layout].insert(To->Declared);
        if (From.Home == To->Home && From.Declared && From.Declared->Layout == To->Declared->Layout)
          Linked.push_back(To);
      }
    for (const auto &Alike : make_second_range(ByLayout))
      if (const auto *Known = find_if(Alike, hasNames); Known != Alike.end())
        for (const Shape *Other : Alike)
          if (!hasNames(Other))
            Named.try_emplace(Other, *Known);
  }

  DenseMap<const Shape *, const Shape *> Named;
};

/// Sorts the heap variables into those that are freed in one place.
class Candidates {
public:
  explicit Candidates(const Plan &Known) {
    for (const Object &Own : Known.round().Points.objects())
      if (!Own.Escaped && Own.Var->Home == Variable::Kind::Heap) {
        Together.insert(Own.Var);
        All.push_back(Own.Var);
      }
    for (const Access &A : Known.Graph.Accesses)
      if (A.Does == Access::Kind::Release)
        addRelease(*cast<CallBase>(A.At), Known.round().Points[A.Where.Node]);
    for (const Variable *Var : All)
      if (!isOneNode(*Var, Known.Vars))
        Unfit.push_back(Var);
  }

  /// The variables that get a pool, if those that are wanted are to.
  SetVector<const Variable *> choose(function_ref<bool(const Variable *)> IsWanted) const {
    SmallPtrSet<const Variable *, 16> Leaders;
    for (const Variable *Var : make_filter_range(All, IsWanted))
      Leaders.insert(Together.getLeaderValue(Var));
    for (const Variable *Var : Unfit)
      Leaders.erase(Together.getLeaderValue(Var));
    SetVector<const Variable *> Chosen;
    for (const Variable *Var : All)
      if (Leaders.contains(Together.getLeaderValue(Var)))
        Chosen.insert(Var);
    return Chosen;
  }

  SmallVector<const Variable *, 16> All;
  MapVector<CallBase *, SmallSetVector<const Variable *, 2>> Releases;

private:
  /// To free a global or a local is undefined, so such a target is one that the call never has.
  void addRelease(CallBase &Call, const Pointer &Freed) {
    bool FreesOthers = Freed.MayBeRaw || heapCallOf(Call).allocates();
    SmallSetVector<const Variable *, 2> &Vars = Releases[&Call];
    for (const Target &T : Freed.Targets) {
      const Variable *Var = T.In->Var;
      FreesOthers |= Var->Home == Variable::Kind::Port && !isa<Argument>(Var->Storage);
      if (Var->Home == Variable::Kind::Heap)
        Vars.insert(Var);
    }
    for (const Variable *Var : Vars)
      Together.unionSets(Var, Vars.front());
    if (FreesOthers)
      append_range(Unfit, Vars);
  }

  EquivalenceClasses<const Variable *> Together;
  SmallVector<const Variable *, 16> Unfit;
};

/// The nodes that were never handed out are those from `Used` on. The others that are free form a
/// list of their own, so that no field is put to a second use. It counts from 1.
class PoolEmitter {
public:
  PoolEmitter(const Variable &First, const Shape *Node, TypeShapes &Types, uint64_t Capacity)
      : M(*First.function()->getParent()), Size(Node->Size), Capacity(Capacity),
        Word(Type::getInt32Ty(M.getContext())), FirstAllocation(cast<CallBase>(First.Storage)) {
    Nodes = &addGlobal(ArrayType::get(Types.typeFor(Node), Capacity), First.Name + ".pool");
    Nodes->setAlignment(NodeAlignment);
    markNumbered(*Nodes);
    Next = &addGlobal(ArrayType::get(Word, Capacity), Nodes->getName() + ".free_list");
    Head = &addGlobal(Word, Nodes->getName() + ".first_free");
    Used = &addGlobal(Word, Nodes->getName() + ".handed_out");
  }

  Pool describe() const { return {Nodes, FirstAllocation, Capacity, 4 * (Capacity + 2)}; }

  void takeOver(CallBase &Allocation) {
    Function *&Substitute = Allocators[Allocation.getCalledFunction()];
    if (!Substitute)
      Substitute = &emitAllocator(Allocation);
    redirect(Allocation, *Substitute);
  }

  /// Returns if \p Node is in this pool, which it is for certain if \p IsLast.
  void emitRelease(Routine &R, Value *Node, bool IsLast) const {
    Value *Distance = R.CreateSub(R.CreatePtrToInt(Node, R.numberType()),
                                  R.CreatePtrToInt(Nodes, R.numberType()));
    auto Release = [&] {
      Value *Index = R.CreateExactUDiv(Distance, R.number(Size));
      R.CreateStore(R.CreateLoad(Word, Head), elementOf(R, Next, Index));
      R.CreateStore(R.CreateAdd(R.CreateZExtOrTrunc(Index, Word), R.getInt32(1)), Head);
      R.CreateRetVoid();
    };
    if (IsLast)
      return Release();
    R.when(R.CreateICmpULT(Distance, R.number(Capacity * Size)), Release);
  }

  StringRef name() const { return Nodes->getName(); }

private:
  GlobalVariable &addGlobal(Type *T, const Twine &Name) {
    return *new GlobalVariable(M, T, false, GlobalValue::InternalLinkage, Constant::getNullValue(T),
                               Name);
  }

  static Value *elementOf(Routine &R, GlobalVariable *Array, Value *Index) {
    return R.CreateInBoundsGEP(Array->getValueType(), Array,
                               {R.number(0), R.CreateZExtOrTrunc(Index, R.numberType())});
  }

  /// Both libstdc++ and libc++ have `std::__throw_bad_alloc`.
  static void emitFailure(Routine &R, CallBase &Old) {
    if (heapCallOf(Old).Does != Kind::New || Old.arg_size() > 1) {
      R.CreateRet(Constant::getNullValue(Old.getType()));
      return;
    }
    R.CreateCall(Old.getModule()->getOrInsertFunction("_ZSt17__throw_bad_allocv", R.getVoidTy()))
        ->setDoesNotReturn();
    R.CreateUnreachable();
  }

  Function &emitAllocator(CallBase &Old) {
    const Kind Does = heapCallOf(Old).Does;
    Routine R(Old.getFunctionType(),
              name() + "." + (Does == Kind::New ? "new" : Old.getCalledFunction()->getName()),
              *Old.getFunction());
    auto HandOut = [&](Value *Index) {
      Value *Node = elementOf(R, Nodes, Index);
      if (Does == Kind::Calloc)
        R.CreateMemSet(Node, R.getInt8(0), R.number(Size), Align(1));
      R.CreateRet(Node);
    };
    Value *Freed = R.CreateLoad(Word, Head);
    R.when(R.CreateIsNotNull(Freed), [&] {
      Value *Index = R.CreateSub(Freed, R.getInt32(1));
      R.CreateStore(R.CreateLoad(Word, elementOf(R, Next, Index)), Head);
      HandOut(Index);
    });
    Value *Fresh = R.CreateLoad(Word, Used);
    R.when(R.CreateICmpULT(Fresh, R.getInt32(Capacity)), [&] {
      R.CreateStore(R.CreateAdd(Fresh, R.getInt32(1)), Used);
      HandOut(Fresh);
    });
    emitFailure(R, Old);
    return R.finish();
  }

  Module &M;
  const uint64_t Size;
  const uint64_t Capacity;
  IntegerType *Word;
  GlobalVariable *Nodes, *Next, *Head, *Used;
  CallBase *FirstAllocation;
  SmallDenseMap<Function *, Function *> Allocators;
};

Function &emitDeallocator(CallBase &Old, ArrayRef<PoolEmitter *> Pools) {
  const bool IsDelete = heapCallOf(Old).Does == Kind::Delete;
  Routine R(Old.getFunctionType(), Pools.front()->name() + (IsDelete ? ".delete" : ".free"),
            *Old.getFunction());
  Value *Node = R.argument(0, "node");
  R.when(R.CreateIsNull(Node), [&] { R.CreateRetVoid(); });
  for (PoolEmitter *Own : Pools)
    Own->emitRelease(R, Node, Own == Pools.back());
  return R.finish();
}

SmallVector<const Variable *, 16> findUnnumbered(Plan &Known) {
  SmallVector<const Variable *, 16> Found;
  for (NodeId Node : Known.findUnnumbered())
    for (const Target &T : Known.round().Points[Node].Targets)
      if (T.In->Var->Home == Variable::Kind::Heap)
        Found.push_back(T.In->Var);
  return Found;
}

} // namespace

std::vector<Pool> makePools(Plan &Known, uint64_t Capacity, bool WantsAll) {
  const Candidates Heap(Known);
  const NodeTypes Nodes(Known.round().Points);
  SmallPtrSet<const Shape *, 8> WantedTypes;
  for (const auto &Some : {Nodes.Linked, WantsAll ? Heap.All : findUnnumbered(Known)})
    for (const Variable *Var : Some)
      WantedTypes.insert(Nodes.of(Var));
  const SetVector<const Variable *> Chosen =
      Heap.choose([&](const Variable *Var) { return WantedTypes.contains(Nodes.of(Var)); });
  auto Releases = make_filter_range(Heap.Releases, [&](const auto &Release) {
    return !Release.second.empty() && Chosen.contains(Release.second.front());
  });
  MapVector<const Shape *, std::unique_ptr<PoolEmitter>> Pools;
  for (const Variable *Var : Chosen) {
    std::unique_ptr<PoolEmitter> &Own = Pools[Nodes.of(Var)];
    if (!Own)
      Own = std::make_unique<PoolEmitter>(*Var, Nodes.of(Var), Known.Types, Capacity);
    Own->takeOver(*cast<CallBase>(Var->Storage));
  }
  std::map<std::pair<Value *, SmallVector<PoolEmitter *, 2>>, Function *> Deallocators;
  for (const auto &[Call, Vars] : Releases) {
    SmallSetVector<PoolEmitter *, 2> Possible;
    for (const Variable *Var : Vars)
      Possible.insert(Pools[Nodes.of(Var)].get());
    Function *&Shared = Deallocators[{Call->getCalledOperand(), to_vector<2>(Possible)}];
    if (!Shared)
      Shared = &emitDeallocator(*Call, Possible.getArrayRef());
    redirect(*Call, *Shared);
  }
  std::vector<Pool> Made;
  for (const auto &Own : make_second_range(Pools))
    Made.push_back(Own->describe());
  return Made;
}

} // namespace rmstruct
