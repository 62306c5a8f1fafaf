//===- TopFunction.cpp - Separate a kernel from the ABI that callers know -===//

#include "prepare/TopFunction.h"

#include "layout/TypeShapes.h"
#include "prepare/Aggregates.h"
#include "prepare/Copies.h"
#include "support/AddressSpaces.h"
#include "support/DeclaredExtents.h"
#include "support/SourceNames.h"
#include "support/TailCalls.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/KnownBits.h"

using namespace llvm;

namespace rmstruct {
namespace {

/// Finds the ports of a kernel, and their extents.
class PortFinder {
public:
  PortFinder(const Function &Top, const Options &Opts, TopFunction &Made)
      : Opts(Opts), Made(Made), Declared(declaredExtentsOf(Top)) {}

  Error run(Function &Top) {
    for (Argument &Param : Top.args())
      if (isOrdinaryPointer(Param.getType(), Top.getDataLayout()))
        addPointer(Param);
      else if (Param.getType()->isPointerTy())
        Candidates.push_back(pointerParameterOf(Param).Name);
    for (Argument &Param : Top.args())
      if (!Param.getType()->isPointerTy())
        addValue(Param);
    for (const auto &[Name, Extent] : Opts.PortExtents) {
      if (!is_contained(Candidates, Name))
        return noMatch("--port=" + Name, "pointer parameter of '" + Opts.Top + "'", Candidates);
      if (const uint64_t Size = Declared.lookup(Name); Size > 0 && Extent > Size)
        return createStringError("--port=" + Name + "=" + Twine(Extent) +
                                 " is beyond the declared size of " + Twine(Size));
    }
    return Error::success();
  }

private:
  /// The first of \p Names that has a `--port` decides.
  uint64_t givenExtent(ArrayRef<std::string> Names) {
    append_range(Candidates, Names);
    for (const std::string &Name : Names)
      if (const auto Given = Opts.PortExtents.find(Name); Given != Opts.PortExtents.end())
        return Given->second;
    return 0;
  }

  void addPointer(Argument &Param) {
    TopPort Port;
    static_cast<PointerParameter &>(Port) = pointerParameterOf(Param);
    Port.Parameter = Param.getArgNo();
    // The extent of a struct that is passed by value is that of all the pointers in it.
    const uint64_t Given = givenExtent({Port.Name, sourceParameterOf(Param).Name});
    Port.Extent = Port.IsByValue ? 0 : Given ? Given : Declared.lookup(Port.Name);
    const Module &M = *Param.getParent()->getParent();
    Port.IsOutOfReach = !isEntryPoint(*Param.getParent()) && !canPointToStack(Param.getType(), M);
    Made.Ports.push_back(Port);
    const bool HasOneSpace = M.getDataLayout().getAllocaAddrSpace() == 0 && !isSPIR(M) &&
                             Param.getType()->getPointerAddressSpace() == 0 &&
                             !isEntryPoint(*Param.getParent());
    if (Param.hasStructRetAttr())
      return;
    for (const HeldPointer &Held : pointersIn(Port.Target)) {
      TopPort Inner;
      Inner.Name = Port.Name + Held.Path;
      Inner.Target = pointeeOf(Held.Type);
      Inner.IsConstant = pointsToConstant(Held.Type);
      Inner.Parameter = Port.Parameter;
      Inner.HeldAt = Held.Offset;
      if (HasOneSpace && !Held.IsInArray && !isa<DISubroutineType>(Inner.Target))
        Inner.Extent = givenExtent({Inner.Name, Port.IsByValue ? Port.Name : Inner.Name});
      if (Inner.Extent > 0)
        Made.Ports.push_back(Inner);
      else if (describesStruct(Inner.Target))
        Made.Unfollowed.push_back({Inner.Name, Param.getArgNo(), Held.Offset, Inner.Target});
    }
  }

  /// Some ABIs pass the pointers in a struct as integers.
  void addValue(Argument &Param) {
    const SourceParameter Source = sourceParameterOf(Param);
    for (const HeldPointer &Held : pointersIn(Source.Type)) {
      const std::string Name = Source.Name + Held.Path;
      auto IsThis = [&](const auto &Known) { return Known.Name == Name; };
      if (describesStruct(pointeeOf(Held.Type)) && none_of(Made.Ports, IsThis) &&
          none_of(Made.Unfollowed, IsThis))
        Made.Unfollowed.push_back({Name, Param.getArgNo(), Held.Offset, pointeeOf(Held.Type)});
    }
  }

  const Options &Opts;
  TopFunction &Made;
  const StringMap<uint64_t> Declared;
  std::vector<std::string> Candidates;
};

/// The uses of \p Param in code as clang writes it, which keeps each parameter in a slot.
SmallVector<Use *, 8> unoptimisedUsesOf(Argument &Param) {
  SmallVector<Use *, 8> Uses;
  auto *Spill = Param.hasOneUse() ? dyn_cast<StoreInst>(Param.user_back()) : nullptr;
  if (Spill && isa<AllocaInst>(Spill->getPointerOperand()))
    for (User *Reload : Spill->getPointerOperand()->users())
      if (isa<LoadInst>(Reload))
        append_range(Uses, make_pointer_range(Reload->uses()));
  return Uses;
}

/// The one type that unoptimised code steps \p Param by, also in callees, or null. The optimiser
/// makes the subscript of a first member look the same.
Type *subscriptedTypeOf(Argument &Param) {
  SmallSetVector<Argument *, 4> Receivers;
  Receivers.insert(&Param);
  SmallPtrSet<Type *, 2> Steps;
  for (size_t Next = 0; Next < Receivers.size(); ++Next)
    for (Use *U : unoptimisedUsesOf(*Receivers[Next])) {
      auto *Call = dyn_cast<CallBase>(U->getUser());
      Function *Callee = Call ? Call->getCalledFunction() : nullptr;
      if (Callee && U->getOperandNo() < Callee->arg_size())
        Receivers.insert(Callee->getArg(U->getOperandNo()));
      if (auto *Step = dyn_cast<GetElementPtrInst>(U->getUser());
          Step && Step->getNumIndices() == 1)
        Steps.insert(Step->getSourceElementType());
    }
  return Steps.size() == 1 ? *Steps.begin() : nullptr;
}

/// Copying in reads what the kernel may only write, large ports are allocated, and the padding of
/// a result is lost. What has been inferred of \p Top to the contrary has been inferred of its
/// callers too.
void dropInferredEffects(Function &Top) {
  auto Drop = [](auto &Holder) {
    Holder.removeFnAttr(Attribute::Memory);
    Holder.removeRetAttr(Attribute::Range);
    for (unsigned Index : seq<unsigned>(Holder.arg_size()))
      for (auto Kind : {Attribute::WriteOnly, Attribute::ReadNone, Attribute::Initializes})
        Holder.removeParamAttr(Index, Kind);
  };
  SmallSetVector<Function *, 8> Callers;
  Callers.insert(&Top);
  for (size_t Next = 0; Next < Callers.size(); ++Next) {
    Drop(*Callers[Next]);
    for (User *U : Callers[Next]->users())
      if (auto *Call = dyn_cast<CallBase>(U)) {
        Drop(*Call);
        Callers.insert(Call->getFunction());
      }
  }
}

/// The bits of the integer \p Part of its result that \p F is known to set.
APInt onesReturnedBy(Function &F, const Element &Part) {
  APInt Ones = APInt::getAllOnes(Part.Type->getIntegerBitWidth());
  for (BasicBlock &Block : F)
    if (auto *Return = dyn_cast<ReturnInst>(Block.getTerminator())) {
      const Value *Returned = FindInsertedValue(Return->getReturnValue(), Part.Indices);
      if (!Returned)
        return APInt::getZero(Ones.getBitWidth());
      Ones &= computeKnownBits(Returned, F.getDataLayout()).One;
    }
  return Ones;
}

/// Bits that get no port come back as zeros, but an optimised caller may rely on constant ones.
Value *withKnownOnes(IRBuilderBase &Builder, CallInst &Call) {
  Value *Whole = &Call;
  if (Call.getType()->isAggregateType() && !isSmallAggregate(Call.getType()))
    return Whole;
  for (const Element &Part : elementsOf(Call.getType(), Call.getDataLayout())) {
    if (!Part.Type->isIntegerTy())
      continue;
    APInt Ones = onesReturnedBy(*Call.getCalledFunction(), Part);
    if (const std::optional<ConstantRange> Range = Call.getRange())
      Ones |= Range->toKnownBits().One;
    if (!Ones.isZero())
      Whole = Part.putInto(Builder, Whole, Builder.CreateOr(Part.takeFrom(Builder, Whole), Ones));
  }
  return Whole;
}

/// Maps \p Top, and each function that it calls directly at any depth, to a copy.
MapVector<Function *, Function *> cloneKernel(Function &Top, CalleeChooser Substitute) {
  MapVector<Function *, Function *> Copies;
  Copies[&Top] = cloneAsInternal(Top, ".flat");
  for (size_t Next = 0; Next < Copies.size(); ++Next)
    for (Instruction &I : instructions(Copies.begin()[Next].second)) {
      auto *Call = dyn_cast<CallBase>(&I);
      Function *Callee = Call ? Call->getCalledFunction() : nullptr;
      if (Function *Other = Callee ? Substitute(*Call) : nullptr) {
        Call->setCalledOperand(Other);
        continue;
      }
      if (!Callee || !canClone(*Callee))
        continue;
      if (!Copies.contains(Callee))
        Copies[Callee] = cloneAsInternal(*Callee, ".flat");
      Call->setCalledOperand(Copies[Callee]);
    }
  return Copies;
}

/// A kernel's signature must be free to change. Its first activation runs in the copy that this
/// returns, at the cost of one frame; recursive calls still reach \p Tied, whose calls need none.
Function *untie(Function &Tied) {
  Function *Copy = cloneAsInternal(Tied, "");
  Copy->takeName(&Tied);
  Tied.setName(Copy->getName() + ".tail");
  for (BasicBlock &Block : *Copy)
    if (CallInst *Call = Block.getTerminatingMustTailCall()) {
      Call->setTailCall(false);
      Call->addFnAttr(Attribute::get(Tied.getContext(), FormerTailCallAttribute));
    }
  scalariseAggregates(*Copy);
  return Copy;
}

/// An entry point loses its wrapper, so the functions that call it need a copy. A struct that it
/// gets by reference is in constant memory, and as good as passed by value.
void prepareEntryPoint(Function &Top) {
  if (any_of(Top.users(), IsaPred<CallBase>))
    Top.replaceUsesWithIf(cloneAsInternal(Top, ".body"),
                          [](Use &U) { return isa<CallBase>(U.getUser()); });
  for (Argument &Param : Top.args())
    if (Type *Whole = Param.getParamByRefType()) {
      Param.removeAttr(Attribute::ByRef);
      Param.addAttr(Attribute::getWithByValType(Top.getContext(), Whole));
    }
}

/// An original that only the kernel called hands its name to its copy.
void dropUnusedOriginals(const MapVector<Function *, Function *> &Copies, Function &Top) {
  SmallVector<Function *, 16> Work(make_first_range(Copies));
  SmallPtrSet<Function *, 16> Dropped;
  while (!Work.empty()) {
    Function *Original = Work.pop_back_val();
    auto IsOwnUse = [&](User *U) {
      return isa<Instruction>(U) && cast<Instruction>(U)->getFunction() == Original;
    };
    if (Original == &Top || Dropped.contains(Original) || !Original->isDiscardableIfUnused() ||
        !all_of(Original->users(), IsOwnUse))
      continue;
    for (Instruction &I : instructions(Original))
      if (auto *Call = dyn_cast<CallBase>(&I); Call && Copies.contains(Call->getCalledFunction()))
        Work.push_back(Call->getCalledFunction());
    Dropped.insert(Original);
    Original->dropAllReferences();
    Copies.lookup(Original)->takeName(Original);
    Original->eraseFromParent();
  }
}

} // namespace

Expected<Function *> findTop(Module &M, const Options &Opts) {
  if (Opts.Top.empty()) {
    if (!Opts.PortExtents.empty())
      return createStringError("--port=" + Opts.PortExtents.begin()->first + " needs --top");
    return nullptr;
  }
  // An earlier run has left nothing else of an entry point.
  const Function *Flat = M.getFunction(Opts.Top + ".flat");
  if (Flat && isEntryPoint(*Flat))
    return nullptr;
  // A helper such as `F.1` must not pass for the kernel.
  if (Flat && !Flat->isDeclaration() && !M.getFunction(Opts.Top))
    return createStringError("--top=" + Opts.Top + " is flattened already: only '" +
                             Flat->getName() + "' is left of it");
  std::vector<std::string> Names;
  std::vector<std::string> Overloads;
  Function *Top = nullptr;
  for (Function &F : M) {
    if (F.isDeclaration() || (F.getName().contains(".flat") && F.getName() != Opts.Top))
      continue;
    Names.push_back(sourceNameOf(F));
    if (F.getName() != Opts.Top && Names.back() != Opts.Top)
      continue;
    Overloads.emplace_back(F.getName());
    if (!Top || F.getName() == Opts.Top)
      Top = &F;
  }
  if (!Top)
    return noMatch("--top=" + Opts.Top, "function defined here", Names);
  if (Overloads.size() > 1 && Top->getName() != Opts.Top)
    return noMatch("--top=" + Opts.Top, "single function", Overloads);
  if (!canClone(*Top))
    return createStringError("--top=" + Opts.Top +
                             " is weak, variadic or naked, or takes the address of a label");
  return Top;
}

bool isWrapper(const Function &Top) {
  return any_of(instructions(Top), [&](const Instruction &I) {
    const Function *Callee = isa<CallInst>(I) ? cast<CallInst>(I).getCalledFunction() : nullptr;
    return Callee && (Callee->getName() == (Top.getName() + ".flat").str() ||
                      Callee->getName() == sourceNameOf(Top) + ".flat");
  });
}

SourceTraces findSourceTraces(Function &Top) {
  SourceTraces Found;
  auto *First = dyn_cast<AllocaInst>(&Top.getEntryBlock().front());
  // A variable that optimisation has left in first place has a lifetime.
  if (First && (!First->hasName() || First->getName() == "retval") &&
      none_of(First->users(), IsaPred<LifetimeIntrinsic>))
    Found.ResultSlot = First;
  for (Argument &Param : Top.args())
    Found.Parameters[Param.getArgNo()] = {!unoptimisedUsesOf(Param).empty(),
                                          subscriptedTypeOf(Param)};
  return Found;
}

Expected<TopFunction> separateTop(Function &Top, const SourceTraces &Traces, const Options &Opts,
                                  CalleeChooser Substitute) {
  TopFunction Made;
  if (isEntryPoint(Top) && Opts.Hardware)
    return createStringError("--hardware cannot apply: '" + Opts.Top + "' is a GPU kernel");
  if (isEntryPoint(Top))
    prepareEntryPoint(Top);
  if (Error Failure = PortFinder(Top, Opts, Made).run(Top))
    return std::move(Failure);
  for (TopPort &Port : Made.Ports)
    if (!Port.HeldAt)
      Port.Traces = Traces.Parameters.lookup(Port.Parameter);
  Top.removeFnAttr(DeclaredExtentsAttribute);
  const MapVector<Function *, Function *> Copies = cloneKernel(Top, Substitute);
  Made.Flat = Copies.lookup(&Top);
  if (isTiedByTailCall(*Made.Flat))
    Made.Flat = untie(*Made.Flat);
  for (auto [Old, Copy] : zip(Top.getEntryBlock(), Made.Flat->getEntryBlock()))
    if (&Old == Traces.ResultSlot)
      Made.ResultSlot = &Copy;
  Made.SizesLeaves = Opts.Hardware;
  Made.Flat->setLinkage(GlobalValue::ExternalLinkage);
  Made.Flat->removeFnAttr(Attribute::AlwaysInline);
  // The wrapper's call must not be taken for dead.
  Made.Flat->removeFnAttr(Attribute::Memory);
  Made.Linkage = Top.getLinkage();
  Top.deleteBody();
  Top.setLinkage(GlobalValue::WeakAnyLinkage);
  dropUnusedOriginals(Copies, Top);
  dropInferredEffects(Top);

  IRBuilder<> Builder(BasicBlock::Create(Top.getContext(), "entry", &Top));
  SmallVector<Value *, 8> Arguments(make_pointer_range(Top.args()));
  for (TopPort &Port : Made.Ports)
    Port.StandIn = Builder.CreateAlloca(Builder.getInt8Ty());
  for (TopPort &Port : Made.Ports) {
    Value *&Passed = Arguments[Port.Parameter];
    if (Port.HeldAt)
      Port.Link = Builder.CreateAlignedStore(
          Port.StandIn, Builder.CreateConstGEP1_64(Builder.getInt8Ty(), Passed, *Port.HeldAt),
          Align(1));
    else
      Passed = Builder.CreateAddrSpaceCast(Port.StandIn, Passed->getType());
  }
  Made.Call = Builder.CreateCall(Made.Flat, Arguments);
  Made.Call->setCallingConv(Made.Flat->getCallingConv());
  Made.Call->setAttributes(Made.Flat->getAttributes().removeFnAttributes(Top.getContext()));
  Builder.CreateRet(Made.Call->getType()->isVoidTy() ? nullptr
                                                     : withKnownOnes(Builder, *Made.Call));
  scalariseAggregates(Top);
  return Made;
}

} // namespace rmstruct
