//===- SharedState.cpp - Make parameters of a kernel's shared variables ---===//

#include "kernel/SharedState.h"

#include "layout/TypeShapes.h"
#include "support/Reach.h"
#include "support/SourceNames.h"
#include "support/Stop.h"
#include "support/Successor.h"
#include "support/TailCalls.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/ReplaceConstant.h"
#include "llvm/TargetParser/Triple.h"
#include "llvm/Transforms/Utils/GlobalStatus.h"

using namespace llvm;

namespace rmstruct {
namespace {

constexpr StringLiteral GuardPrefix = "_ZGV";

/// The ways in which `--state` can name \p Global; the first is the one to suggest.
SmallVector<std::string, 3> stateSpellingsOf(GlobalVariable &Global) {
  SmallVector<std::string, 3> Spellings = {variableNameOf(Global), Global.getName().str()};
  if (const DIVariable *Source = sourceVariableOf(Global))
    if (const auto *Local = dyn_cast_or_null<DILocalScope>(Source->getScope()))
      Spellings.push_back((Local->getSubprogram()->getName() + ":" + Source->getName()).str());
  return Spellings;
}

/// The standard streams, and the guards and tables that the compiler makes.
bool belongsToImplementation(const GlobalVariable &Global) {
  const StringRef Name = Global.getName();
  return isSimulationCode(Global) || is_contained({"stdin", "stdout", "stderr"}, Name) ||
         any_of(std::array{"_ZSt", "_ZNSt", "_ZT", "_ZG", "__dso_handle", "__libc_", "llvm."},
                [&](StringRef Prefix) { return Name.starts_with(Prefix); });
}

/// Whether nothing but its own initialisation writes \p Global.
bool isSettled(GlobalVariable &Global) {
  if (!Global.hasDefinitiveInitializer())
    return false;
  const DIVariable *Source = sourceVariableOf(Global);
  GlobalStatus Uses;
  return Global.isConstant() ||
         (Source && hasQualifier(Source->getType(), dwarf::DW_TAG_const_type)) ||
         ((Global.hasLocalLinkage() || isSharedStaticLocal(Global)) &&
          !GlobalStatus::analyzeGlobal(&Global, Uses) &&
          Uses.StoredType <= GlobalStatus::InitializerStored);
}

/// Other modules cannot name a static local; they can only have their own copy of its function.
bool isOpenToOtherModules(const GlobalValue &Symbol) {
  const bool IsCopied = isa<Function>(Symbol) || Symbol.getName().starts_with("_ZZ");
  return !Symbol.hasLocalLinkage() && !(IsCopied && Symbol.isDiscardableIfUnused());
}

/// What the module's code reaches, other than the kernel and the code that runs before `main`.
SymbolSet symbolsOfBench(Function &Flat) {
  SmallVector<GlobalValue *, 0> Roots;
  for (GlobalValue &Symbol : Flat.getParent()->global_values())
    if (&Symbol != &Flat && isOpenToOtherModules(Symbol) && Symbol.getName() != "llvm.global_ctors")
      Roots.push_back(&Symbol);
  return symbolsReachedFrom(Roots);
}

/// The functions of \p Kernel that need the address of \p Global: its users and their callers.
/// Nothing if one of them is not the kernel's alone, or if an initialiser has the address.
std::optional<SetVector<Function *>> routeOf(GlobalVariable &Global, const Function &Flat,
                                             const SymbolSet &Kernel, const SymbolSet &Bench) {
  SetVector<Function *> Route;
  SmallSetVector<User *, 16> Users(Global.user_begin(), Global.user_end());
  for (size_t Next = 0; Next < Users.size(); ++Next) {
    User *U = Users[Next];
    if (auto *I = dyn_cast<Instruction>(U); I && Kernel.contains(I->getFunction()))
      Route.insert(I->getFunction());
    else if (isa<GlobalValue>(U) && Kernel.contains(cast<GlobalValue>(U)))
      return std::nullopt;
    else if (!I && !isa<GlobalValue>(U))
      Users.insert(U->user_begin(), U->user_end());
  }
  for (size_t Next = 0; Next < Route.size(); ++Next) {
    Function *F = Route[Next];
    if (Bench.contains(F) || (F != &Flat && !F->hasLocalLinkage()) || F->isVarArg() ||
        F->hasAddressTaken() || isTiedByTailCall(*F))
      return std::nullopt;
    for (User *Call : F->users()) {
      if (!isa<CallInst, InvokeInst>(Call) ||
          !Kernel.contains(cast<Instruction>(Call)->getFunction()))
        return std::nullopt;
      Route.insert(cast<Instruction>(Call)->getFunction());
    }
  }
  return Route;
}

void appendArguments(CallBase &Old, Function &Callee, ArrayRef<GlobalVariable *> Added) {
  SmallVector<Value *, 8> Arguments(Old.args());
  append_range(Arguments, Added);
  SmallVector<OperandBundleDef, 1> Bundles;
  Old.getOperandBundlesAsDefs(Bundles);
  IRBuilder<> Builder(&Old);
  auto *Invoke = dyn_cast<InvokeInst>(&Old);
  CallBase *New =
      Invoke ? cast<CallBase>(Builder.CreateInvoke(&Callee, Invoke->getNormalDest(),
                                                   Invoke->getUnwindDest(), Arguments, Bundles))
             : Builder.CreateCall(&Callee, Arguments, Bundles);
  New->setCallingConv(Old.getCallingConv());
  New->setAttributes(Old.getAttributes());
  New->removeFnAttr(Attribute::Memory);
  New->takeName(&Old);
  Old.replaceAllUsesWith(New);
  Old.eraseFromParent();
}

/// Gives \p Old one more parameter for each of \p Added, and has its callers pass those.
Function *appendParameters(Function &Old, ArrayRef<GlobalVariable *> Added) {
  SmallVector<Type *, 8> Types(Old.getFunctionType()->params());
  append_range(Types, map_range(Added, std::mem_fn(&GlobalVariable::getType)));
  Function *New = makeSuccessor(Old, FunctionType::get(Old.getReturnType(), Types, false));
  New->removeFnAttr(Attribute::Memory);
  New->splice(New->end(), &Old);
  for (auto [From, To] : zip_first(Old.args(), New->args())) {
    To.takeName(&From);
    From.replaceAllUsesWith(&To);
  }
  for (auto [Global, Param] : zip_equal(Added, drop_begin(New->args(), Old.arg_size())))
    Param.setName(variableNameOf(*Global));
  while (!Old.use_empty())
    appendArguments(*cast<CallBase>(Old.user_back()), *New, Added);
  Old.eraseFromParent();
  return New;
}

/// Takes the variables that `--state` names out of \p Variables, and hides them from other modules.
Error keepInside(std::vector<GlobalVariable *> &Variables, const Options &Opts) {
  SmallPtrSet<GlobalVariable *, 4> Kept;
  for (const std::string &Name : Opts.State) {
    std::vector<std::string> Candidates;
    bool IsFound = false;
    for (GlobalVariable *Global : Variables) {
      if (Global->isDeclaration() || Global->isConstant())
        continue;
      const SmallVector<std::string, 3> Spellings = stateSpellingsOf(*Global);
      Candidates.push_back(Spellings.front());
      if (!is_contained(Spellings, Name))
        continue;
      IsFound = true;
      Kept.insert(Global);
      internalise(*Global);
    }
    if (!IsFound)
      return noMatch("--state=" + Name, "variable that the kernel uses and the module defines",
                     std::move(Candidates));
  }
  erase_if(Variables, [&](GlobalVariable *Global) { return Kept.contains(Global); });
  return Error::success();
}

} // namespace

GlobalVariable *guardOf(GlobalVariable &Global) {
  StringRef Name = Global.getName();
  return Name.consume_front("_ZZ")
             ? Global.getParent()->getNamedGlobal((GuardPrefix + "Z" + Name).str())
             : nullptr;
}

std::string variableNameOf(GlobalVariable &Global) {
  if (const DIVariable *Source = sourceVariableOf(Global); Source && !Source->getName().empty())
    return Source->getName().str();
  const std::string Full = demangle(Global.getName());
  const size_t Scope = Full.find_last_of(":.");
  const bool IsPlain = Scope == std::string::npos || isDigit(Full[Scope + 1]);
  return (IsPlain ? Full : Full.substr(Scope + 1)) +
         (Global.getName().starts_with(GuardPrefix) ? "_initialised" : "");
}

bool isSharedStaticLocal(const GlobalVariable &Global) {
  return Global.getName().starts_with("_ZZ") && Global.hasLinkOnceODRLinkage() &&
         !Global.isThreadLocal();
}

void closeProgram(Module &M) {
  if (!M.getModuleInlineAsm().empty())
    return;
  const TargetLibraryInfoImpl Library{Triple(M.getTargetTriple())};
  SmallVector<GlobalValue *, 0> Roots;
  for (GlobalValue &Symbol : M.global_values()) {
    // The C library may call a replacement of one of its functions.
    LibFunc Replaced;
    if (isa<GlobalObject>(Symbol) && Symbol.hasExternalLinkage() && !Symbol.isDeclaration() &&
        !isMain(Symbol) && !Library.getLibFunc(Symbol.getName(), Replaced))
      internalise(cast<GlobalObject>(Symbol));
    if (!Symbol.hasLocalLinkage())
      Roots.push_back(&Symbol);
  }
  keepOnlySymbols(M, symbolsReachedFrom(Roots));
}

Expected<SharedState> passSharedState(Function &Flat, const Options &Opts) {
  const SymbolSet Kernel = symbolsReachedFrom(Flat);
  std::vector<GlobalVariable *> Variables;
  SmallVector<GlobalValue *, 0> Simulators;
  for (GlobalValue &Symbol : Flat.getParent()->global_values())
    if (isSimulationCode(Symbol))
      Simulators.push_back(&Symbol);
    else if (auto *Global = dyn_cast<GlobalVariable>(&Symbol);
             Global && Kernel.contains(Global) && !belongsToImplementation(*Global))
      Variables.push_back(Global);
  if (Error Failure = keepInside(Variables, Opts))
    return std::move(Failure);

  const SymbolSet Bench = symbolsOfBench(Flat);
  // The real members of a stream run while the kernel does, so they could not see a copy.
  const SymbolSet OfStreams = symbolsReachedFrom(Simulators);
  SharedState Made = {&Flat, {}, {}};
  MapVector<Function *, SmallVector<GlobalVariable *, 2>> Needs;
  auto Pass = [&](GlobalVariable &Global) {
    const bool IsPlain = !Global.isThreadLocal() && Global.getAddressSpace() == 0 &&
                         !Global.hasExternalWeakLinkage() && !OfStreams.contains(&Global);
    const std::optional<SetVector<Function *>> Route =
        IsPlain ? routeOf(Global, Flat, Kernel, Bench) : std::nullopt;
    if (!Route)
      return Made.Stuck.push_back({variableNameOf(Global)});
    assert(Route->contains(&Flat) && "only calls lead from the kernel to its own functions");
    Made.Passed.push_back(&Global);
    for (Function *F : *Route)
      Needs[F].push_back(&Global);
  };
  for (GlobalVariable *Global : Variables) {
    Global->removeDeadConstantUsers();
    if (!Bench.contains(Global))
      continue;
    GlobalVariable *Guard = guardOf(*Global);
    Guard = Kernel.contains(Guard) ? Guard : nullptr;
    if (!isSettled(*Global)) {
      Pass(*Global);
      if (Guard)
        Pass(*Guard);
    } else if (Guard) {
      Made.Stuck.push_back({variableNameOf(*Global), Guard->getName().str()});
    }
  }

  DenseMap<std::pair<Function *, Value *>, Argument *> Parameters;
  for (const auto &[Old, Added] : Needs) {
    const bool IsFlat = Old == Made.Flat;
    Function *New = appendParameters(*Old, Added);
    Made.Flat = IsFlat ? New : Made.Flat;
    for (auto [Global, Param] : zip(reverse(Added), reverse(New->args())))
      Parameters[{New, Global}] = &Param;
    convertUsersOfConstantsToInstructions(to_vector_of<Constant *>(Added), New);
  }
  for (GlobalVariable *Global : Made.Passed)
    for (Use &U : make_early_inc_range(Global->uses()))
      if (auto *I = dyn_cast<Instruction>(U.getUser()))
        if (Argument *Param = Parameters.lookup({I->getFunction(), Global}))
          U.set(Param);
  return Made;
}

} // namespace rmstruct
