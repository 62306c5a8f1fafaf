//===- Variables.cpp - The memory that the pass follows -------------------===//

#include "analysis/objects/Variables.h"

#include "analysis/objects/Library.h"
#include "prepare/Copies.h"
#include "support/SourceLine.h"
#include "support/SourceNames.h"
#include "support/Types.h"

#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace rmstruct {
namespace {

bool requestsPacking(const Value *Annotation) {
  StringRef Text;
  return getConstantStringInfo(Annotation, Text) && Text == "rm_struct.pack";
}

void findAnnotated(Module &M, SmallPtrSetImpl<const Value *> &Annotated) {
  const GlobalVariable *Table = M.getNamedGlobal("llvm.global.annotations");
  if (Table && Table->hasInitializer())
    for (const Value *Operand : Table->getInitializer()->operands())
      if (const auto *Entry = dyn_cast<ConstantStruct>(Operand);
          Entry && Entry->getNumOperands() > 1 && Entry->getOperand(1)->getType()->isPointerTy() &&
          requestsPacking(Entry->getOperand(1)))
        Annotated.insert(Entry->getOperand(0)->stripPointerCasts());
}

bool isAnnotatedSlot(const Value *Slot) {
  return isa<AllocaInst>(Slot) && any_of(Slot->users(), [](const User *U) {
           const auto *Call = dyn_cast<IntrinsicInst>(U);
           return Call && Call->getIntrinsicID() == Intrinsic::var_annotation &&
                  requestsPacking(Call->getArgOperand(1));
         });
}

/// Whether the compiler chose \p Name, for a variable that has another in the source.
bool isMadeUp(StringRef Name) {
  return Name.empty() || Name.starts_with("_Z") || Name == "retval" ||
         Name.rtrim("0123456789") == "vla";
}

bool isVaList(Type *T) {
  auto *Struct = dyn_cast<StructType>(stripArrays(T));
  return Struct && Struct->hasName() && Struct->getName().contains("__va_list");
}

/// Virtual tables, type information and the tables that LLVM itself reads.
bool isCompilerTable(const GlobalVariable &Global) {
  return Global.getName().starts_with("_ZT") || Global.getName().starts_with("llvm.") ||
         Global.getSection() == "llvm.metadata";
}

/// The ways in which `--pack` can name \p V; the first is the one to suggest.
SmallVector<std::string, 4> spellingsOf(const Variable &V) {
  std::string Scope;
  if (V.function())
    Scope = sourceNameOf(*V.function()) + ":";
  else if (const auto *Local =
               V.Source ? dyn_cast_or_null<DILocalScope>(V.Source->getScope()) : nullptr)
    Scope = (Local->getSubprogram()->getName() + ":").str();
  SmallVector<std::string, 4> Spellings = {Scope + V.sourceName(), Scope + V.Name};
  if (V.function())
    Spellings.push_back((V.function()->getName() + ":" + V.sourceName()).str());
  else if (auto [Function, Name] = V.Storage->getName().split('.'); Name.empty())
    Spellings.emplace_back(Function);
  else
    Spellings.append({V.Name, (Function + ":" + Name).str()});
  return Spellings;
}

void pairDeclaredTypes(Module &M, Survey &Walk, TypeShapes &Types) {
  auto Pair = [&](Value &Storage, Type *Type) {
    if (const DIVariable *Source = holdsStruct(Type) ? sourceVariableOf(Storage) : nullptr)
      Types.pair(Type, Source->getType());
  };
  for (GlobalVariable &Global : M.globals())
    Pair(Global, Global.getValueType());
  for (Function &F : M)
    for (Instruction *I : Walk.storageOf(F))
      if (auto *Slot = dyn_cast<AllocaInst>(I))
        Pair(*Slot, Slot->getAllocatedType());
}

} // namespace

bool Variable::isPacked() const {
  const bool KeepsName = is_contained(
      {Reason::Requested, Reason::VaList, Reason::VisibleSymbol, Reason::FixedPlacement},
      Packed.Why);
  // A block that begins with a pointer may be of a class that derives from the one that it shows.
  const bool MayHoldMore = Home == Kind::Heap && Declared && Declared->HasPointers;
  return Packed && (KeepsName || MayHoldMore || !Declared || !Declared->isLeaf());
}

Beyond Variable::after() const {
  if (!IsOpen)
    return Beyond::Nothing;
  if (HasLongTail)
    return Beyond::Tail;
  // A new-expression makes whole objects.
  const auto *Call = dyn_cast<CallBase>(Storage);
  if (!Call || !Current || Call->hasFnAttr(Attribute::Builtin))
    return Beyond::Elements;
  const auto *Bytes = dyn_cast<ConstantInt>(Call->getArgOperand(0));
  return Call->arg_size() == 1 && Bytes && Bytes->equalsInt(Current->Size) ? Beyond::Elements
                                                                           : Beyond::Tail;
}

Function *functionOf(Value &V) {
  if (auto *I = dyn_cast<Instruction>(&V))
    return I->getFunction();
  auto *Param = dyn_cast<Argument>(&V);
  return Param ? Param->getParent() : nullptr;
}

void Variable::setShape(const Shape *Proposed) {
  Declared = Current = Proposed;
  WantsHint = false;
  IsStruct = !Proposed || Proposed->isStruct();
  if (!Proposed || Proposed->NumLeaves > Shape::MaxLeaves)
    pack({Reason::TooLarge, Storage});
}

Variables::Variables(Module &M, TypeShapes &Types, const Options &Opts, const TopFunction &Top,
                     Survey Begun)
    : Types(Types), Opts(Opts), Flat(Top.Flat),
      WholeProgram(Opts.WholeProgram && M.getModuleInlineAsm().empty()),
      HasAnnotatedSlots(any_of(
          M, [](const Function &F) { return F.getIntrinsicID() == Intrinsic::var_annotation; })),
      Walk(std::move(Begun)) {
  findAnnotated(M, Annotated);
  pairDeclaredTypes(M, Walk, Types);
  // Code generation calls some library functions by name, even those that the program defines.
  const TargetLibraryInfoImpl Library{Triple(M.getTargetTriple())};
  for (Function &F : M)
    if (LibFunc Known; !F.isDeclaration() && Library.getLibFunc(F, Known))
      StandardFunctions.insert(&F);

  for (GlobalVariable &Global : M.globals())
    addGlobal(Global);
  Variable *Holder = nullptr;
  for (const TopPort &Port : Top.Ports) {
    addPort(*Port.StandIn, Port,
            Port.HeldAt || Port.IsShared
                ? Port.WholeType
                : Flat->getArg(Port.Parameter)->getPointeeInMemoryValueType());
    if (Port.IsOutOfReach)
      All.back().pack({Reason::FixedPlacement, Port.StandIn});
    if (Port.HeldAt)
      Holder->Linked.push_back(*Port.HeldAt);
    else
      Holder = &All.back();
  }
  for (Function &F : M)
    if (covers(F))
      addLocals(F);
}

bool Variables::ownsSymbol(const GlobalValue &Symbol) const {
  return Symbol.hasLocalLinkage() ||
         (WholeProgram && !Symbol.isDeclarationForLinker() && !Symbol.hasAppendingLinkage());
}

bool Variables::mayChange(const Function &F) const {
  if (&F == Flat)
    return true;
  auto IsSpecial = [](const Argument &Param) {
    return Param.hasInAllocaAttr() || Param.hasPreallocatedAttr() || Param.hasSwiftErrorAttr() ||
           (Param.hasByValAttr() && !holdsStruct(Param.getParamByValType()));
  };
  // An inline function has one address in all modules.
  const bool MayReplace = F.hasLinkOnceODRLinkage() && !F.hasAddressTaken();
  return canClone(F) && (ownsSymbol(F) || MayReplace) && !isMain(F) &&
         !StandardFunctions.contains(&F) && none_of(F.args(), IsSpecial) &&
         !Walk.isTiedByTailCall(F);
}

bool Variables::seesAllCalls(const Function &F) const {
  return &F != Flat && !F.use_empty() && ownsSymbol(F) && mayChange(F) && !F.hasAddressTaken();
}

Variable &Variables::add(Variable::Kind Home, Value &Storage, StringRef Name) {
  Variable &V = All.emplace_back();
  V.Home = Home;
  V.Storage = &Storage;
  V.AddressType = Storage.getType();
  V.Name = Name;
  ByStorage[&Storage] = &V;
  return V;
}

Variable *Variables::addTyped(Variable::Kind Home, Value &Storage, Type *Type) {
  if (!holdsStruct(Type) && !stripArrays(Type)->isPointerTy())
    return nullptr;
  Variable &V = add(Home, Storage, Storage.getName());
  V.Source = sourceVariableOf(Storage);
  if (V.Source && !V.Source->getName().empty() && isMadeUp(V.Name))
    V.Name = V.Source->getName();
  if (V.Name.empty())
    V.Name = "tmp";

  const Shape *Typed = Types.of(Type);
  const Shape *Described = V.Source && holdsStruct(Type) ? Types.of(V.Source->getType()) : nullptr;
  const bool IsDescribed = Typed && Described && Typed->Size == Described->Size;
  V.setShape(IsDescribed ? Described : Typed);
  // A literal type follows the initialiser, and may be far from the type in the source.
  auto *Struct = dyn_cast<StructType>(stripArrays(Type));
  V.WantsHint =
      Home == Variable::Kind::Global && Typed && !IsDescribed && Struct && Struct->isLiteral();
  if (isVaList(Type))
    V.pack({Reason::VaList, &Storage});
  applyRequests(V);
  return &V;
}

void Variables::addGlobal(GlobalVariable &Global) {
  if (!covers(Global) || isCompilerTable(Global))
    return;
  Variable *V = addTyped(Variable::Kind::Global, Global, Global.getValueType());
  if (V && !ownsSymbol(Global))
    V->pack({Reason::VisibleSymbol, &Global});
  if (V && (Global.hasSection() || Global.hasImplicitSection() || Global.isExternallyInitialized()))
    V->pack({Reason::FixedPlacement, &Global});
}

void Variables::addPort(Value &Storage, const PointerParameter &Source, Type *Declared) {
  Variable &V = add(Variable::Kind::Port, Storage, Source.Name);
  const Shape *Known = Types.of(Source.Target);
  if (const Shape *Typed = Declared ? Types.of(Declared) : nullptr;
      Declared && !(Known && Typed && Known->Size == Typed->Size))
    Known = Typed;
  V.IsOpen = !Declared && !Source.IsByValue;
  // Debug info may only declare the struct, or one of its members.
  V.IsStruct = isa<AllocaInst>(Storage) && describesStruct(Source.Target);
  V.IsOfNumbers = isa<AllocaInst>(Storage) && describesNumbers(Source.Target);
  V.WantsHint = !Declared && (!Source.Target || describesStruct(Source.Target));
  if (Known)
    V.setShape(Types.table().enclosed(Known));
  applyRequests(V);
}

void Variables::addLocals(Function &F) {
  const ArrayRef<Instruction *> Storage = Walk.storageOf(F);
  if (F.use_empty() && mayChange(F))
    for (Argument &Param : F.args())
      if (Param.getType()->isPointerTy())
        addPort(Param, pointerParameterOf(Param), Param.getPointeeInMemoryValueType());
  for (Instruction *I : Storage) {
    if (auto *Slot = dyn_cast<AllocaInst>(I)) {
      if (Variable *V = addTyped(Variable::Kind::Stack, *Slot, Slot->getAllocatedType())) {
        V->IsOpen = Slot->isArrayAllocation();
        if (Slot->isUsedWithInAlloca() || Slot->isSwiftError())
          V->pack({Reason::FixedPlacement, Slot});
      }
    } else {
      Variable &V = add(Variable::Kind::Heap, *I, heapNameOf(*cast<CallBase>(I)));
      V.IsOpen = V.WantsHint = true;
      applyRequests(V);
    }
  }
}

void Variables::applyRequests(Variable &V) {
  auto IsRequested = [&](const std::string &Spelling) { return is_contained(Opts.Pack, Spelling); };
  if (Annotated.contains(V.Storage) || (HasAnnotatedSlots && isAnnotatedSlot(V.Storage)) ||
      (!Opts.Pack.empty() && any_of(spellingsOf(V), IsRequested)))
    V.pack({Reason::Requested, V.Storage});
}

Error Variables::checkRequests() const {
  for (const std::string &Request : Opts.Pack) {
    if (any_of(All, [&](const Variable &V) { return is_contained(spellingsOf(V), Request); }))
      continue;
    std::vector<std::string> Candidates;
    for (const Variable &V : All)
      if (V.IsStruct && !V.isInitialiser() && !isTemporary(V.Name) &&
          !isLibraryFile(V.Source ? V.Source->getFilename() : lineOf(V.function()).File))
        Candidates.push_back(spellingsOf(V).front());
    return noMatch("--pack=" + Request, "struct variable", std::move(Candidates));
  }
  return Error::success();
}

} // namespace rmstruct
