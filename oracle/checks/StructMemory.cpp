//===- StructMemory.cpp - The memory that a report must list --------------===//

#include "oracle/checks/StructMemory.h"

#include "analysis/objects/Reason.h"
#include "hardware/fifos/StreamClasses.h"
#include "kernel/CallOrder.h"
#include "kernel/LibraryCalls.h"
#include "layout/SourceParts.h"
#include "layout/TypeShapes.h"
#include "oracle/Bench.h"
#include "oracle/checks/PointerRoots.h"
#include "oracle/run/Executor.h"
#include "oracle/run/HostCalls.h"
#include "support/SourceNames.h"
#include "support/Types.h"

#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/Analysis/MemoryBuiltins.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/BinaryFormat/Dwarf.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/TargetParser/Triple.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"

#include <set>

using namespace llvm;

namespace rmstruct {

/// A union is one field, and so may a struct be that holds one member and padding. A literal type
/// may be no struct of the source at all.
static bool hasSeveralFields(Type *T) {
  auto *Struct = dyn_cast<StructType>(stripArrays(T));
  if (!Struct || !Struct->hasName() || isUnion(Struct) || Struct->getNumElements() == 0 ||
      Struct->isScalableTy() || !Struct->isSized())
    return false;
  return !isLastMember(Struct, 0) || hasSeveralFields(Struct->getElementType(0));
}

static Value *structBaseOf(Instruction &I) {
  auto *Member = dyn_cast<GetElementPtrInst>(&I);
  return Member && !Member->use_empty() && hasSeveralFields(Member->getSourceElementType())
             ? Member->getPointerOperand()
             : nullptr;
}

/// The struct variable in whose member array of numbers \p Use finds a struct, if it plainly does.
static const Value *arenaOf(const GetElementPtrInst &Use) {
  const auto *Subscript = dyn_cast<GEPOperator>(Use.getPointerOperand());
  Type *Array = Subscript ? Subscript->getSourceElementType() : nullptr;
  const DataLayout &DL = Use.getDataLayout();
  if (!Array || !Array->isArrayTy() || holdsStruct(Array) || Subscript->hasAllConstantIndices() ||
      DL.getTypeAllocSize(Array) < DL.getTypeAllocSize(Use.getSourceElementType()))
    return nullptr;
  const Value *Root = Subscript->getPointerOperand()->stripInBoundsConstantOffsets();
  const auto *Slot = dyn_cast<AllocaInst>(Root);
  const auto *Global = dyn_cast<GlobalVariable>(Root);
  Type *Owner = Slot ? Slot->getAllocatedType() : Global ? Global->getValueType() : nullptr;
  return Owner && Owner->isStructTy() && cast<StructType>(Owner)->hasName() && !isUnion(Owner) &&
                 is_contained(Owner->subtypes(), Array)
             ? Root
             : nullptr;
}

/// The arguments of \p V whose product is its size, if it is a call that allocates.
static SmallVector<Value *, 2> allocatedSize(Value &V) {
  auto *Call = dyn_cast<CallBase>(&V);
  const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
  if (!Callee || !Callee->isDeclaration() || !Call->getType()->isPointerTy())
    return {};
  if (Callee->getName() == "__cxa_allocate_exception" && Call->arg_size() == 1)
    return {Call->getArgOperand(0)};
  if (!Call->hasFnAttr(Attribute::AllocSize))
    return {};
  const auto [Size, Count] = Call->getFnAttr(Attribute::AllocSize).getAllocSizeArgs();
  if (Count)
    return {Call->getArgOperand(Size), Call->getArgOperand(*Count)};
  return {Call->getArgOperand(Size)};
}

static bool isReallocation(const Value &V) {
  return cast<CallBase>(V).getCalledFunction()->getName().starts_with("realloc");
}

/// The block that \p Record declares as a struct of several fields, if it is plainly written as
/// one. From `-O1` nothing else may tell.
static Value *declaredBlockOf(const DbgVariableRecord &Record) {
  Value *Block = Record.getType() == DbgVariableRecord::LocationType::Value && !Record.hasArgList()
                     ? Record.getValue()
                     : nullptr;
  const DIType *Pointee = pointeeOf(Record.getVariable()->getType());
  auto Writes = [&](const User *U) { return isa<StoreInst>(U) && U->getOperand(1) == Block; };
  return Block && Record.getExpression()->getNumElements() == 0 && !allocatedSize(*Block).empty() &&
                 describesStruct(Pointee) && any_of(Block->users(), Writes) &&
                 count_if(dataMembersOf(Pointee), std::not_fn(&DIType::isBitField)) > 1
             ? Block
             : nullptr;
}

/// Whether code in \p Scope names \p Storage. What only a pointer leads to may be listed by its
/// type, and an address that is only stored may never be loaded.
static bool isUsed(Value &Storage, const Symbols &Scope) {
  return any_of(Storage.users(), [&](User *U) {
    auto *I = dyn_cast<Instruction>(U);
    const bool IsOnlyStored =
        isa<Constant>(Storage) && isa<StoreInst>(U) && U->getOperand(1) != &Storage;
    return I ? !isa<LifetimeIntrinsic>(I) && !IsOnlyStored && Scope.contains(I->getFunction())
             : !isa<GlobalValue>(U) && isUsed(*U, Scope);
  });
}

/// Whether debug info says that the storage is a union, which shares its type in the IR with a
/// struct of the same shape once modules are linked.
static bool isUnion(const DIType *Type) {
  while (isa_and_present<DIDerivedType>(Type) ||
         (Type && Type->getTag() == dwarf::DW_TAG_array_type))
    Type = isa<DIDerivedType>(Type) ? cast<DIDerivedType>(Type)->getBaseType()
                                    : cast<DICompositeType>(Type)->getBaseType();
  return Type && Type->getTag() == dwarf::DW_TAG_union_type;
}

/// Whether \p Slot is a string or a stream of the C++ library's, which hardware has not.
static bool isText(const Value &Slot) {
  const auto *Class = isa<AllocaInst>(Slot)
                          ? dyn_cast<StructType>(cast<AllocaInst>(Slot).getAllocatedType())
                          : nullptr;
  return Class && Class->hasName() && Class->getName().starts_with("class.std::") &&
         any_of(Slot.users(), [](const User *U) {
           const Function *Callee = calleeOf(*cast<Instruction>(U));
           return Callee && textFunctionOf(*Callee);
         });
}

static bool printsOrAsserts(const Instruction &I) {
  return calleeOf(I) && (textFunctionOf(*calleeOf(I)) || isFailure(cast<CallBase>(I), true));
}

void StructMemory::add(Value &Root) {
  if (auto *Call = dyn_cast<CallBase>(&Root)) {
    if (!allocatedSize(Root).empty() && !isReallocation(Root))
      StructAllocations.push_back(placeOf(*Call));
    return;
  }
  auto *Slot = dyn_cast<AllocaInst>(&Root);
  auto *Global = dyn_cast<GlobalVariable>(&Root);
  // The compiler's own tables and initialisers are no variables of the user's.
  if (!Slot && (!Global || Global->isDeclaration() || Global->getName().starts_with("_ZT") ||
                Global->getName().starts_with("__const.")))
    return;
  Type *Stored = Slot ? Slot->getAllocatedType() : Global->getValueType();
  auto *Declared = dyn_cast<StructType>(stripArrays(Stored));
  const DIVariable *Source = sourceVariableOf(Root);
  // A literal type follows the initialiser, which may be that of a union.
  const bool IsPlain = Declared ? hasSeveralFields(Declared) || (Declared->isLiteral() && Source)
                                : Stored->isArrayTy();
  if (!IsPlain || (Source && isUnion(Source->getType())))
    return;
  Variables.push_back({Slot ? "stack" : "global", Root.hasName() ? Root.getName().str() : "tmp",
                       Source ? Source->getName().str() : "",
                       Slot ? Slot->getFunction()->getName().str() : "",
                       Slot && Slot->getFunction()->hasAddressTaken()});
}

/// Such a global may become FIFO ports, which are listed only as ports.
static bool isAllStreams(Value &Global, const SetVector<const DICompositeType *> &Streams) {
  const DIVariable *Source = sourceVariableOf(Global);
  uint64_t Bytes = 0;
  for (const HeldStream &Held : streamsIn(Source ? Source->getType() : nullptr, [&](auto *Type) {
         return Streams.contains(cast<DICompositeType>(Type));
       }))
    Bytes += Held.bytes();
  return Bytes > 0 && 8 * Bytes == stripQualifiers(Source->getType())->getSizeInBits();
}

static Symbols reportedScopeOf(Module &Input, const Options &Mode,
                               function_ref<bool(const GlobalValue &)> IsLeftOut) {
  if (Mode.Top.empty()) {
    Symbols All;
    for (GlobalValue &Symbol : Input.global_values())
      All.insert(&Symbol);
    return All;
  }
  return reachedFrom(functionsNamed(Input, Mode.Top), [&](const GlobalValue &Symbol) {
    // A variable that becomes a port leaves its initial contents to the bench.
    const auto *Global = dyn_cast<GlobalVariable>(&Symbol);
    return !IsLeftOut(Symbol) && !(Mode.Hardware && Global && !Global->isConstant());
  });
}

/// A copy of \p M without the blocks that no path reaches, or null if there are none.
static std::unique_ptr<Module> withoutDeadBlocks(const Module &M) {
  if (all_of(M, [](const Function &F) {
        return F.isDeclaration() || range_size(depth_first(&F)) == F.size();
      }))
    return nullptr;
  std::unique_ptr<Module> Copy = CloneModule(M);
  for (Function &F : *Copy)
    if (!F.isDeclaration())
      EliminateUnreachableBlocks(F);
  return Copy;
}

StructMemory::StructMemory(Module &Given, const Options &Mode) {
  const std::unique_ptr<Module> Pruned = withoutDeadBlocks(Given);
  Module &Input = Pruned ? *Pruned : Given;
  IsPooled = Mode.PoolNodes > 0;
  IsStrict = Mode.Strict;
  GlobalsMayBePorts = Mode.Hardware;
  // An aggregate or a FIFO keeps its name, and stays one port.
  const bool PortsMayStay = Mode.Hardware;

  // The members of a stream only simulate it.
  SetVector<const DICompositeType *> Streams;
  if (!Mode.Top.empty())
    consumeError(streamClassesOf(Input, Mode).moveInto(Streams));
  auto IsOfStream = [&](const GlobalValue &Symbol) {
    const DISubprogram *Source =
        isa<Function>(Symbol) ? cast<Function>(Symbol).getSubprogram() : nullptr;
    // Each file of a linked module has its own description of a class.
    return Source && Source->getScope() && any_of(Streams, [&](const DICompositeType *Class) {
             return Class->getName() == Source->getScope()->getName();
           });
  };
  // The form for hardware replaces a library's code for text and for arithmetic.
  auto IsLeftOut = [&](const GlobalValue &Symbol) {
    return IsOfStream(Symbol) ||
           (Mode.Hardware && isa<Function>(Symbol) && isFromLibraryHeader(cast<Function>(Symbol)));
  };
  const Symbols Tops = functionsNamed(Input, Mode.Top);
  const Symbols Scope = reportedScopeOf(Input, Mode, IsLeftOut);

  // A kernel alone has no variable that only such code needs.
  if (Mode.KernelOnly && any_of(Scope, [&](GlobalValue *Symbol) {
        return isa<Function>(Symbol) && !IsLeftOut(*Symbol) &&
               any_of(instructions(cast<Function>(Symbol)), printsOrAsserts);
      }))
    return;

  SetVector<Value *> Used;
  // A parameter may be a struct for some callers only, unless every call uses it as one.
  SetVector<Argument *> AlwaysUsed;
  SmallPtrSet<const Value *, 4> Unions;
  PointerRoots Roots;
  auto Use = [&](Value *Pointer, const Instruction &At) {
    Value *Root = Roots.of(Pointer);
    if (Root)
      Used.insert(Root);
    if (isa_and_present<Argument>(Root) && At.getParent()->isEntryBlock())
      AlwaysUsed.insert(cast<Argument>(Root));
  };
  for (GlobalValue *Symbol : Scope) {
    if (isa<GlobalVariable>(Symbol) && hasSeveralFields(Symbol->getValueType()) &&
        isUsed(*Symbol, Scope))
      Used.insert(Symbol);
    auto *F = dyn_cast<Function>(Symbol);
    if (!F || F->isDeclaration() || IsLeftOut(*F))
      continue;
    Covered.push_back(F->getName().str());
    for (const Argument &Param : F->args())
      if (Param.hasByValAttr() && isUnion(Param.getParamByValType()))
        Unions.insert(&Param);
    for (Instruction &I : instructions(F)) {
      if (isa<AllocaInst>(I) && hasSeveralFields(cast<AllocaInst>(I).getAllocatedType()) &&
          isUsed(I, Scope))
        Used.insert(&I);
      if (Value *Base = structBaseOf(I)) {
        SelectsMembers = true;
        Use(Base, I);
        if (const Value *Arena = arenaOf(cast<GetElementPtrInst>(I)))
          Arenas.push_back(Arena->getName().str());
      }
      if (auto *Step = dyn_cast<GetElementPtrInst>(&I);
          Step && isUnion(Step->getSourceElementType()))
        Unions.insert(Roots.of(Step->getPointerOperand()));
      for (const DbgVariableRecord &Record : filterDbgVars(I.getDbgRecordRange()))
        if (Value *Block = declaredBlockOf(Record)) {
          SelectsMembers = true;
          Used.insert(Block);
        }
      Allocations += !allocatedSize(I).empty();
    }
  }
  MayAllocateUnions = any_of(
      Unions, [](const Value *Root) { return !isa_and_present<AllocaInst, GlobalVariable>(Root); });
  for (size_t Next = 0; Next < AlwaysUsed.size(); ++Next) {
    Argument *Param = AlwaysUsed[Next];
    for (User *U : Param->getParent()->users())
      if (auto *Call = dyn_cast<CallBase>(U);
          Call && !Param->hasByValAttr() && Call->getCalledFunction() == Param->getParent() &&
          Scope.contains(Call->getFunction()) && !IsLeftOut(*Call->getFunction()))
        Use(Call->getArgOperand(Param->getArgNo()), *Call);
  }
  for (Value *Root : Used) {
    if (Mode.Hardware && (isa<GlobalVariable>(Root) ? isAllStreams(*Root, Streams) : isText(*Root)))
      continue;
    auto *Param = dyn_cast<Argument>(Root);
    if (!Param)
      add(*Root);
    else if (!Mode.Top.empty() && Tops.contains(Param->getParent()) && !PortsMayStay &&
             !Unions.contains(Param) && !isUnion(sourceParameterOf(*Param).Type))
      Ports.push_back(sourceParameterOf(*Param).Name);
  }
}

/// A global that has become a port is reported without its namespace or function, and with a
/// number if another value has that name.
static bool namesPortOf(StringRef Entry, StringRef Symbol) {
  const std::string Full = demangle(Symbol);
  return Entry.consume_front(StringRef(Full).substr(Full.find_last_of(":.") + 1)) &&
         Entry.ltrim("0123456789").empty();
}

Objection StructMemory::omission(StringRef Storage, const Twine &What) {
  return {Verdict::StructsLeft, Check::Report, ("unreported " + Storage + " memory").str(),
          ("the report leaves out " + What + ", which the input uses as a struct").str()};
}

void StructMemory::compare(ArrayRef<std::string> Reported, const Module &Output,
                           PassResult &Result) const {
  // Had `strict` failed, there would be no output to compare.
  for (const auto &[Code, Count] : Result.Statistics.Reasons)
    if (IsStrict && Code != describe(Reason::Requested).Code &&
        Code != describe(Reason::VaList).Code)
      return Result.object({Verdict::StructsLeft, Check::Report, "strict passes wrongly",
                            "--strict passes, but a variable is not split [" + Code + "]"});

  std::multiset<StringRef> Entries(Reported.begin(), Reported.end());
  auto Take = [&](StringRef Name) {
    const auto Found = Entries.find(Name);
    return Found != Entries.end() && (Entries.erase(Found), true);
  };
  auto TakePort = [&](StringRef Symbol) {
    const auto Found = find_if(Entries, [&](StringRef Own) { return namesPortOf(Own, Symbol); });
    return Found != Entries.end() && Take(*Found);
  };
  for (const Variable &Var : Variables)
    if (!(Var.MayBeOverride && !Output.getFunction(Var.Function)) && !Take(Var.SourceName) &&
        !Take(Var.Name) && !(Var.Storage == "global" && GlobalsMayBePorts && TakePort(Var.Name)))
      return Result.object(
          omission(Var.Storage, "'" + (Var.SourceName.empty() ? Var.Name : Var.SourceName) + "'" +
                                    (Var.Function.empty() ? "" : " in '" + Var.Function + "'")));

  if (!Arenas.empty() && Result.Statistics.split() == Result.Statistics.variables())
    return Result.object(omission("member", "an array in '" + Arenas.front() + "'"));

  // A port that is split has become ports of other names.
  for (const Function &Kernel : make_filter_range(Output, isFlatKernel))
    for (const Argument &Param : Kernel.args())
      if (Param.getType()->isPointerTy() && is_contained(Ports, Param.getName()) &&
          !Take(Param.getName()))
        return Result.object(omission("port", "the memory behind port '" + Param.getName() + "'"));

  // Blocks have no names, so each allocation needs one of the entries that are left. One that is
  // not split may stand for all the memory of its type.
  if (!SelectsMembers || Result.Statistics.split() < Result.Statistics.variables() ||
      MayAllocateUnions || Allocations <= Entries.size() || (IsPooled && !Entries.empty()))
    return;
  if (StructAllocations.size() > Entries.size())
    return Result.object(
        omission("heap", "a block that is allocated in " + join(StructAllocations, " or ")));
  Result.Heap = {Covered, Entries.size()};
}

namespace {
struct Block {
  uint64_t Size;
  /// The place of the allocation, whose address also tells it from others on the same line.
  const char *Origin;
};
} // namespace

static std::map<uint64_t, Block> Blocks;

/// A block that is resized stays the same variable.
static void addBlock(uint64_t Start, uint64_t Size, uint64_t Old, const char *Origin) {
  if (!Start)
    return;
  if (auto Resized = Blocks.extract(Old))
    Origin = Resized.mapped().Origin;
  Blocks[Start] = {Size, Origin};
}

static void removeBlock(uint64_t Start) { Blocks.erase(Start); }

/// Each call sets this, as a hidden argument: a helper of the kernel may also run for the bench or
/// a stream, whose uses are not the report's business.
static bool CallIsForBench = false;

static void useAsStruct(uint64_t Address, uint64_t IsForBench) {
  static std::set<const char *> Told;
  const auto After = Blocks.upper_bound(Address);
  if (IsForBench || After == Blocks.begin())
    return;
  if (const auto &[Start, Found] = *std::prev(After);
      Address - Start < Found.Size && Told.insert(Found.Origin).second)
    observe(Check::Report, Found.Origin);
}

static void watchAllocation(CallBase &Call, ArrayRef<Value *> Factors) {
  auto *Invoke = dyn_cast<InvokeInst>(&Call);
  if (Call.isMustTailCall() || (Invoke && !Invoke->getNormalDest()->getSinglePredecessor()))
    return;
  IRBuilder<> Builder(Invoke ? &*Invoke->getNormalDest()->getFirstInsertionPt()
                             : Call.getNextNode());
  Value *Size = Builder.getInt64(1);
  for (Value *Factor : Factors)
    Size = Builder.CreateMul(Size, Builder.CreateZExtOrTrunc(Factor, Size->getType()));
  callHost(Builder, addBlock,
           {&Call, Size, isReallocation(Call) ? Call.getArgOperand(0) : Builder.getInt64(0),
            hostText(Call.getContext(), placeOf(Call))});
}

void watchHeap(Module &M, ArrayRef<std::string> Functions) {
  const std::set<StringRef> Covered(Functions.begin(), Functions.end());
  const TargetLibraryInfoImpl Known{Triple(M.getTargetTriple())};
  const TargetLibraryInfo Library(Known);
  for (Function &F : M) {
    if (F.isDeclaration() || F.hasFnAttribute(Attribute::Naked))
      continue;
    const bool IsCovered = Covered.contains(F.getName());
    const auto Original = to_vector(make_pointer_range(instructions(F)));
    IRBuilder<> Builder(Original.front());
    Value *Flag = hostAddress(M.getContext(), &CallIsForBench);
    Value *IsForBench = Builder.getInt8(!IsCovered);
    if (IsCovered && F.getName() != Functions.front())
      IsForBench = Builder.CreateLoad(IsForBench->getType(), Flag);
    for (Instruction *I : Original) {
      Builder.SetInsertPoint(I);
      auto *Call = dyn_cast<CallBase>(I);
      if (Call && Call->arg_size() > 0 &&
          (Call->getCalledOperand()->getName() == "free" || getFreedOperand(Call, &Library)))
        callHost(Builder, removeBlock, {Call->getArgOperand(0)});
      if (Call && !isa<IntrinsicInst>(Call))
        Builder.CreateStore(IsForBench, Flag);
      if (!IsCovered)
        continue;
      if (Value *Base = structBaseOf(*I); Base && Base->getType()->isPointerTy())
        callHost(Builder, useAsStruct, {Base, IsForBench});
      if (const SmallVector<Value *, 2> Factors = allocatedSize(*I); !Factors.empty())
        watchAllocation(*Call, Factors);
    }
  }
}

} // namespace rmstruct
