//===- Provenance.cpp - Whether a pointer of the kernel leads into a port -===//

#include "wrapper/Provenance.h"

#include "analysis/interface/Directions.h"
#include "support/Reach.h"
#include "support/Stop.h"

#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace rmstruct {
namespace {

constexpr Provenance Anywhere = {true, true};

Provenance joined(const Provenance &Left, const Provenance &Right) {
  return {Left.MayBePort || Right.MayBePort, Left.MayBeCallers || Right.MayBeCallers,
          Left.Start == Right.Start ? Left.Start : nullptr};
}

bool callsIndirectly(const Function *F) {
  return any_of(instructions(F), [](const Instruction &I) {
    return isa<CallBase>(I) && cast<CallBase>(I).isIndirectCall();
  });
}

/// Such a function calls the real members, which may hold a pointer into a port.
bool simulatesStream(const GlobalValue &Symbol) {
  return isa<Function>(Symbol) && Symbol.getName().starts_with("rm_struct.stream.");
}

SetVector<Function *> functionsRunBy(CallInst &Call) {
  auto IsKernels = [&](const GlobalValue &Symbol) {
    return !Symbol.isDeclaration() && (!isSimulationCode(Symbol) || simulatesStream(Symbol)) &&
           &Symbol != Call.getFunction();
  };
  SetVector<Function *> Found;
  auto AddFrom = [&](ArrayRef<GlobalValue *> Roots) {
    for (GlobalValue *Symbol : symbolsReachedFrom(Roots, IsKernels))
      if (auto *F = dyn_cast<Function>(Symbol);
          F && IsKernels(*F) && !F->hasFnAttribute(Attribute::Naked))
        Found.insert(F);
  };
  SmallVector<GlobalValue *, 0> Roots = {Call.getCalledFunction()};
  append_range(Roots, make_pointer_range(make_filter_range(*Call.getModule(), simulatesStream)));
  AddFrom(Roots);
  // The bench may have chosen the callee. The checks do nothing while no kernel runs.
  SmallVector<GlobalValue *, 0> Taken;
  if (any_of(Found, callsIndirectly))
    for (Function &F : *Call.getModule())
      if (F.hasAddressTaken())
        Taken.push_back(&F);
  AddFrom(Taken);
  return Found;
}

} // namespace

Provenances::Provenances(CallInst &Call, ArrayRef<Bounded> Ports)
    : Call(Call), Functions(functionsRunBy(Call)) {
  for (const Bounded &Port : Ports)
    Known[Port.Storage] = {true, false, &Port};
  // What is known of a parameter only grows, and it has three parts.
  SetVector<Function *> Work(Functions.rbegin(), Functions.rend());
  while (!Work.empty()) {
    Function *F = Work.pop_back_val();
    bool Changed = false;
    for (Argument &Param : F->args())
      if (std::optional<Provenance> Now = gather(Param)) {
        auto [Entry, IsNew] = Known.try_emplace(&Param, *Now);
        Now = joined(*Now, Entry->second);
        Changed |= std::exchange(Entry->second, *Now) != *Now || IsNew;
      }
    if (Changed)
      for (Instruction &I : instructions(F))
        if (auto *Inner = dyn_cast<CallBase>(&I);
            Inner && Functions.contains(Inner->getCalledFunction()))
          Work.insert(Inner->getCalledFunction());
  }
}

std::optional<Provenance> Provenances::gather(Argument &Param) {
  Function &F = *Param.getParent();
  if (!Param.getType()->isPointerTy())
    return std::nullopt;
  if (Param.hasByValAttr())
    return Provenance();
  if (F.hasAddressTaken() || (!F.hasLocalLinkage() && &F != Call.getCalledFunction()))
    return Anywhere;
  std::optional<Provenance> All;
  for (User *U : F.users()) {
    auto *Site = dyn_cast<CallBase>(U);
    if (!Site || (Site != &Call && !Functions.contains(Site->getFunction())))
      return Anywhere;
    // A parameter that no call has reached yet adds nothing.
    Value *Passed = Site->getArgOperand(Param.getArgNo());
    if (Site == &Call || !isa<Argument>(Passed) || Known.contains(Passed))
      All = All ? joined(*All, of(*Passed)) : of(*Passed);
  }
  return All;
}

Provenance Provenances::ofRoot(Value &Root) {
  if (const auto Found = Known.find(&Root); Found != Known.end())
    return Found->second;
  if (auto *Global = dyn_cast<GlobalVariable>(&Root))
    return Known[Global] = {false, !Global->isConstant() &&
                                       (!Global->hasLocalLinkage() || isLostFromSight(*Global))};
  if (auto *Param = dyn_cast<Argument>(&Root))
    return {false, Param->getParent() == Call.getFunction() && !Param->hasByValAttr() &&
                       !Param->hasStructRetAttr()};
  if (isa<AllocaInst, ConstantData, Function>(Root) || isNoAliasCall(&Root))
    return {};
  return Anywhere;
}

Provenance Provenances::of(Value &Pointer) {
  if (const auto Found = Known.find(Pointer.stripPointerCasts()); Found != Known.end())
    return Found->second;
  SmallVector<const Value *, 4> Roots;
  getUnderlyingObjects(&Pointer, Roots, nullptr, 0);
  Provenance All;
  for (const Value *Root : Roots)
    All = joined(All, ofRoot(*const_cast<Value *>(Root)));
  return All;
}

} // namespace rmstruct
