//===- TopFunction.cpp - Separate a kernel from the ABI that callers know -===//

#include "kernel/TopFunction.h"

#include "kernel/PortFinder.h"
#include "kernel/PragmaFlow.h"
#include "prepare/Aggregates.h"
#include "prepare/Copies.h"
#include "support/AddressSpaces.h"
#include "support/Callers.h"
#include "support/DeclaredExtents.h"
#include "support/SourceNames.h"
#include "support/Stop.h"
#include "support/TailCalls.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/AttributeMask.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/KnownBits.h"

using namespace llvm;

namespace rmstruct {
namespace {

/// The wrapper reads what the kernel may only write, looks at addresses, and loses the padding of a
/// result.
void dropInferredEffects(Function &Top) {
  const Attribute::AttrKind Stale[] = {
      Attribute::WriteOnly, Attribute::ReadNone, Attribute::Initializes,
      Attribute::getAttrKindFromName("nocapture"), Attribute::getAttrKindFromName("captures")};
  AttributeMask OfParameters;
  for (const Attribute::AttrKind Kind : Stale)
    if (Kind != Attribute::None)
      OfParameters.addAttribute(Kind);
  forEachCaller(&Top, [&](auto &Holder) {
    allowSimulation(Holder);
    Holder.removeRetAttr(Attribute::Range);
    for (unsigned Index : seq<unsigned>(Holder.arg_size()))
      Holder.removeParamAttrs(Index, OfParameters);
  });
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

/// Gives \p Top a body that calls the kernel with a stand-in for each port.
void writeWrapper(Function &Top, TopFunction &Made, ArrayRef<GlobalVariable *> Shared) {
  IRBuilder<> Builder(BasicBlock::Create(Top.getContext(), "entry", &Top));
  SmallVector<Value *, 8> Arguments(make_pointer_range(Top.args()));
  append_range(Arguments, Shared);
  for (TopPort &Port : Made.Ports)
    Port.StandIn = Builder.CreateAlloca(Builder.getInt8Ty());
  for (TopPort &Port : Made.Ports) {
    Value *&Passed = Arguments[Port.Parameter];
    if (Port.IsShared)
      Port.Link = emitRuntimeCall(Builder, "share", Passed);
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
}

Error noSingleTop(Module &M, StringRef Name, ArrayRef<Function *> Found) {
  std::vector<std::string> Candidates;
  for (const Function *F : Found)
    Candidates.push_back("'" + readableNameOf(F->getName()) + "'");
  if (!Found.empty())
    return noMatch("--top=" + Name, "single function", Candidates);
  for (const Function &F : M)
    if (const DISubprogram *Source = F.getSubprogram();
        !F.isDeclaration() && !F.getName().contains(".flat") &&
        !(Source && (Source->isArtificial() || isLibraryFile(Source->getFilename())))) {
      const auto *Class = Source ? dyn_cast_or_null<DICompositeType>(Source->getScope()) : nullptr;
      if (!Class || !Class->getName().empty())
        Candidates.push_back((Class ? Class->getName().str() + "::" : "") + sourceNameOf(F));
    }
  return noMatch("--top=" + Name, "function defined here", Candidates);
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
  const std::vector<Function *> Found = findFunctions(M, Opts.Top);
  if (Found.size() != 1)
    return noSingleTop(M, Opts.Top, Found);
  Function *Top = Found.front();
  if (!canClone(*Top))
    return createStringError("--top=" + Opts.Top +
                             " is weak, variadic or naked, or takes the address of a label");
  return Top;
}

bool isWrapper(const Function &Top) {
  return any_of(instructions(Top), [&](const Instruction &I) {
    const Function *Callee = isa<CallBase>(I) ? cast<CallBase>(I).getCalledFunction() : nullptr;
    return Callee && (Callee->getName() == (Top.getName() + ".flat").str() ||
                      Callee->getName() == sourceNameOf(Top) + ".flat");
  });
}

AllocaInst *findResultSlot(Function &Top) {
  auto *First = dyn_cast<AllocaInst>(&Top.getEntryBlock().front());
  // A variable that optimisation has left in first place has a lifetime.
  const bool IsResult = First && (!First->hasName() || First->getName() == "retval") &&
                        none_of(First->users(), IsaPred<LifetimeIntrinsic>);
  return IsResult ? First : nullptr;
}

Expected<TopFunction> separateTop(Function &Top, const Value *ResultSlot, const Options &Opts,
                                  CalleeChooser Substitute) {
  TopFunction Made;
  if (isEntryPoint(Top) && Opts.Hardware)
    return createStringError("--hardware cannot apply: '" + Opts.Top + "' is a GPU kernel");
  if (isEntryPoint(Top))
    prepareEntryPoint(Top);
  passPragmasToMemories(Top);
  PortFinder Finder(Top, Opts, Made);
  Finder.addParameters();
  Top.removeFnAttr(DeclaredExtentsAttribute);
  const MapVector<Function *, Function *> Copies = cloneKernel(Top, Substitute);
  Made.Flat = Copies.lookup(&Top);
  if (isTiedByTailCall(*Made.Flat))
    Made.Flat = untie(*Made.Flat);
  for (auto [Old, Copy] : zip(Top.getEntryBlock(), Made.Flat->getEntryBlock()))
    if (&Old == ResultSlot)
      Made.ResultSlot = &Copy;
  Made.Flat->setLinkage(GlobalValue::ExternalLinkage);
  Made.Flat->removeFnAttr(Attribute::AlwaysInline);
  // The wrapper's call must not be taken for dead.
  Made.Flat->removeFnAttr(Attribute::Memory);
  Made.Linkage = Top.getLinkage();
  Top.deleteBody();
  Top.setLinkage(GlobalValue::WeakAnyLinkage);
  dropUnusedOriginals(Copies, Top);
  dropInferredEffects(Top);

  SharedState Shared = {Made.Flat, {}, {}};
  if (Opts.Hardware)
    if (Error Failure = passSharedState(*Made.Flat, Opts).moveInto(Shared))
      return std::move(Failure);
  Made.Flat = Shared.Flat;
  Made.Stuck = std::move(Shared.Stuck);
  for (auto [Global, Param] :
       zip_equal(Shared.Passed, drop_begin(Made.Flat->args(), Top.arg_size())))
    Finder.addShared(*Global, Param);
  if (Error Failure = Finder.checkRequests())
    return std::move(Failure);
  writeWrapper(Top, Made, Shared.Passed);
  return Made;
}

} // namespace rmstruct
