//===- Guard.cpp - Keep undefined behaviour out of a reduction ------------===//

#include "fuzz/triage/Guard.h"

#include "fuzz/triage/GuardRuntime.h"
#include "oracle/checks/MemoryAccess.h"
#include "oracle/run/HostCalls.h"
#include "support/LLVMCompat.h"

#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/GetElementPtrTypeIterator.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/TargetParser/Triple.h"

using namespace llvm;

namespace rmstruct {

/// A conversion without an argument of its type would print whatever a register holds.
static bool fitsFormat(const CallBase &Call) {
  StringRef Format;
  if (!getConstantStringInfo(Call.getArgOperand(0), Format, /*TrimAtNul=*/false) ||
      !Format.contains('\0'))
    return false;
  Format = Format.split('\0').first;
  unsigned Next = 1;
  while (Format.contains('%')) {
    Format = Format.split('%').second;
    StringRef Modifiers = Format.substr(0, Format.find_first_not_of("-+ #.*0123456789hlLzjt"));
    StringRef Conversion = Format.substr(Modifiers.size(), 1);
    Format = Format.substr(Modifiers.size() + 1);
    if (Conversion == "%")
      continue;
    Next += Modifiers.count('*');
    if (Next >= Call.arg_size())
      return false;
    Type *Given = Call.getArgOperand(Next++)->getType();
    bool IsLong = Modifiers.find_first_of("lzjt") != StringRef::npos;
    if (StringRef("aAeEfFgG").contains(Conversion) ? !Given->isFloatingPointTy()
        : StringRef("spn").contains(Conversion)    ? !Given->isPointerTy()
                                                   : !Given->isIntegerTy(IsLong ? 64 : 32))
      return false;
  }
  return true;
}

static bool fitsCallee(const CallBase &Call, const Function *Callee,
                       const TargetLibraryInfoImpl &Library) {
  if (Callee->getFunctionType() != Call.getFunctionType() ||
      Callee->getCallingConv() != Call.getCallingConv())
    return false;
  if (Callee->isDeclaration()) {
    LibFunc Known = NotLibFunc;
    TargetLibraryInfo Info(Library);
    if (!Info.getLibFunc(Callee->getName(), Known))
      return true;
    return Info.getLibFunc(*Callee, Known) && (Known != LibFunc_printf || fitsFormat(Call));
  }
  for (unsigned Index = 0; Index < Callee->arg_size(); ++Index)
    for (auto Kind : {Attribute::ByVal, Attribute::StructRet, Attribute::SExt, Attribute::ZExt})
      if (Call.getAttributes().getParamAttr(Index, Kind) !=
          Callee->getAttributes().getParamAttr(Index, Kind))
        return false;
  return true;
}

/// The target of an indirect call is unknown, but there must be one that it fits.
static bool isWellFormed(const CallBase &Call, const TargetLibraryInfoImpl &Library) {
  if (const auto *Callee = dyn_cast<Function>(Call.getCalledOperand()))
    return fitsCallee(Call, Callee, Library);
  return Call.isInlineAsm() || any_of(*Call.getModule(), [&](const Function &Target) {
           return Target.hasAddressTaken() && fitsCallee(Call, &Target, Library);
         });
}

bool callsAreWellFormed(const Module &M) {
  const Function *Main = M.getFunction("main");
  if (!Main || !Main->getReturnType()->isIntegerTy(32) || Main->arg_size() > 3)
    return false;
  for (const Argument &Parameter : Main->args())
    if (Parameter.getArgNo() == 0 ? !Parameter.getType()->isIntegerTy(32)
                                  : !Parameter.getType()->isPointerTy())
      return false;
  const TargetLibraryInfoImpl Library{Triple(M.getTargetTriple())};
  for (const Function &F : M)
    for (const Instruction &I : instructions(F))
      if (const auto *Call = dyn_cast<CallBase>(&I); Call && !isWellFormed(*Call, Library))
        return false;
  return true;
}

static Constant *fillUndefined(Constant *C, uint8_t Fill) {
  Type *Ty = C->getType();
  if (isa<UndefValue>(C) && Ty->isIntegerTy())
    return ConstantInt::get(Ty,
                            APInt::getSplat(alignTo(Ty->getIntegerBitWidth(), 8), APInt(8, Fill))
                                .trunc(Ty->getIntegerBitWidth()));
  if (isa<UndefValue>(C) && Ty->isFloatingPointTy())
    return ConstantFP::get(Ty, Fill);
  if (isa<UndefValue>(C) && Ty->isPointerTy())
    return ConstantExpr::getIntToPtr(ConstantInt::get(Type::getInt64Ty(C->getContext()), Fill), Ty);
  if (!isa<UndefValue, ConstantAggregate>(C) || !isa<StructType, ArrayType, FixedVectorType>(Ty))
    return C;
  SmallVector<Constant *> Elements;
  while (Constant *Element = C->getAggregateElement(Elements.size()))
    Elements.push_back(fillUndefined(Element, Fill));
  if (auto *Struct = dyn_cast<StructType>(Ty))
    return ConstantStruct::get(Struct, Elements);
  if (auto *Array = dyn_cast<ArrayType>(Ty))
    return ConstantArray::get(Array, Elements);
  return ConstantVector::get(Elements);
}

/// The pass assumes, as C does, that a run-time index stays inside the array that it names.
static void guardIndices(IRBuilder<> &Builder, Value *Address) {
  while (auto *Element = dyn_cast<GetElementPtrInst>(Address)) {
    Type *Outer = nullptr;
    for (auto Step = gep_type_begin(Element); Step != gep_type_end(Element); ++Step) {
      auto *Array = dyn_cast_if_present<ArrayType>(Outer);
      if (Array && Array->getNumElements() > 0 && !isa<Constant>(Step.getOperand()))
        callHost(Builder, guard::checkIndex,
                 {Step.getOperand(), Builder.getInt64(Array->getNumElements())});
      Outer = Step.getIndexedType();
    }
    Address = Element->getPointerOperand();
  }
}

/// The C library forgives a null string, so a reducer would leave one.
static void guardPrintedStrings(IRBuilder<> &Builder, CallInst &Call) {
  StringRef Format;
  if (Call.getCalledOperand()->getName() != "printf" || Call.arg_empty() ||
      !getConstantStringInfo(Call.getArgOperand(0), Format) || Format.contains("%p"))
    return;
  for (Value *Argument : drop_begin(Call.args()))
    if (Argument->getType()->isPointerTy())
      callHost(Builder, guard::checkAccess,
               {Argument, Argument, Builder.getInt64(1), Builder.getFalse()});
}

static void guardInstruction(Instruction &I, Value *Frame, uint8_t Fill, bool Indices) {
  IRBuilder<> Builder(&I);
  for (Use &Operand : I.operands())
    if (isa<UndefValue, ConstantAggregate>(Operand))
      Operand = fillUndefined(cast<Constant>(Operand), Fill);

  for (const MemoryAccess &Access : accessesOf(I)) {
    Value *Base = Access.Address;
    while (auto *Element = dyn_cast<GEPOperator>(Base))
      Base = Element->getPointerOperand();
    callHost(Builder, guard::checkAccess,
             {Base, Access.Address, Access.Size, Builder.getInt1(Access.Writes)});
  }
  if (Value *Address = getLoadStorePointerOperand(&I); Address && Indices)
    guardIndices(Builder, Address);

  if (auto *Copy = dyn_cast<MemCpyInst>(&I)) {
    callHost(Builder, guard::checkCopy,
             {Copy->getRawDest(), Copy->getRawSource(), Copy->getLength()});
  } else if (auto *Marker = dyn_cast<LifetimeIntrinsic>(&I)) {
    callHost(Builder, guard::setLive,
             {Marker->getArgOperand(Marker->arg_size() - 1),
              Builder.getInt1(Marker->getIntrinsicID() == Intrinsic::lifetime_start)});
    Marker->eraseFromParent();
  } else if (auto *Local = dyn_cast<AllocaInst>(&I)) {
    Value *Size = Builder.CreateMul(
        Builder.CreateZExtOrTrunc(Local->getArraySize(), Builder.getInt64Ty()),
        Builder.getInt64(I.getDataLayout().getTypeAllocSize(Local->getAllocatedType())));
    Local->replaceAllUsesWith(callHost(Builder, guard::addLocal,
                                       {Size, Builder.getInt64(Local->getAlign().value()),
                                        ConstantPointerNull::get(Builder.getPtrTy())}));
    Local->eraseFromParent();
  } else if (auto *Branch = dyn_cast<BranchInst>(&I); Branch && Branch->isConditional()) {
    callHost(Builder, guard::extendPath, {Branch->getCondition()});
  } else if (auto *Switch = dyn_cast<SwitchInst>(&I)) {
    callHost(Builder, guard::extendPath, {Switch->getCondition()});
  } else if (isa<ReturnInst>(I)) {
    callHost(Builder, guard::leaveFrame, {Frame});
  } else if (isa<UnreachableInst>(I)) {
    callHost(Builder, guard::reachUnreachable);
  } else if (auto *Call = dyn_cast<CallInst>(&I)) {
    guardPrintedStrings(Builder, *Call);
  }
}

static void guardFunction(Function &F, uint8_t Fill, const GuardOptions &Options) {
  SmallVector<Instruction *> Body(make_pointer_range(instructions(F)));
  IRBuilder<> Builder(Body.front());
  Value *Frame = callHost(Builder, guard::enterFrame);
  for (Argument &Parameter : F.args()) {
    Type *Copied = Parameter.getParamByValType();
    if (!Copied)
      continue;
    Value *Copy =
        callHost(Builder, guard::addLocal,
                 {Builder.getInt64(F.getDataLayout().getTypeAllocSize(Copied)),
                  Builder.getInt64(Parameter.getParamAlign().valueOrOne().value()), &Parameter});
    Parameter.replaceUsesWithIf(Copy, [&](Use &U) { return U.getUser() != Copy; });
  }
  for (Instruction *I : Body)
    guardInstruction(*I, Frame, Fill, Options.Indices);
}

/// Gives \p Global a red zone, and makes it known at the insertion point of \p Builder.
static void guardGlobal(GlobalVariable &Global, IRBuilder<> &Builder, uint8_t Fill) {
  const DataLayout &Layout = Global.getDataLayout();
  uint64_t Size = Layout.getTypeAllocSize(Global.getValueType());
  Type *Zone = ArrayType::get(Builder.getInt8Ty(), guard::RedZone + Fill);
  Global.setAlignment(Layout.getPreferredAlign(&Global));
  Global.setUnnamedAddr(GlobalValue::UnnamedAddr::None);
  replaceInitializer(Global, ConstantStruct::getAnon({fillUndefined(Global.getInitializer(), Fill),
                                                      Constant::getNullValue(Zone)}));
  callHost(Builder, guard::addGlobal,
           {&Global, Builder.getInt64(Size), Builder.getInt1(Global.isConstant())});
}

void insertGuards(Module &M, uint8_t Fill, const GuardOptions &Options) {
  guard::start(Fill, Options.Path);
  StripDebugInfo(M);
  auto Replace = [&](StringRef Name, auto *Target) {
    if (Function *F = M.getFunction(Name); F && F->isDeclaration())
      F->replaceAllUsesWith(hostAddress(M.getContext(), Target));
  };
  Replace("malloc", guard::allocate);
  Replace("calloc", guard::allocateZeroed);
  Replace("realloc", guard::reallocate);
  // The forms of new and delete that take no alignment.
  for (StringRef Name : {"_Znwm", "_Znam", "_ZnwmRKSt9nothrow_t", "_ZnamRKSt9nothrow_t"})
    Replace(Name, guard::allocate);
  for (StringRef Name : {"free", "_ZdlPv", "_ZdaPv", "_ZdlPvm", "_ZdaPvm"})
    Replace(Name, guard::release);

  for (Function &F : M)
    if (!F.isDeclaration())
      guardFunction(F, Fill, Options);
  IRBuilder<> Builder(&M.getFunction("main")->front().front());
  for (GlobalVariable &Global : M.globals())
    if (Global.hasInitializer() && !Global.isThreadLocal() && !Global.hasAppendingLinkage())
      guardGlobal(Global, Builder, Fill);
}

} // namespace rmstruct
