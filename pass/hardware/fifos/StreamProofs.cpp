//===- StreamProofs.cpp - Show that FIFOs can stand in for a class --------===//

#include "hardware/fifos/StreamProofs.h"

#include "hardware/startup/Effects.h"
#include "hardware/startup/Evaluation.h"
#include "hardware/startup/Startup.h"
#include "hardware/widths/Wiring.h"
#include "support/Loops.h"
#include "support/SourceNames.h"

#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/BinaryFormat/Dwarf.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace rmstruct {
namespace {

constexpr StringLiteral Folding = "early-cse<memssa>,instcombine<no-verify-fixpoint>,sroa,gvn,"
                                  "instcombine<no-verify-fixpoint>,simplifycfg,adce";

/// The answer of \p F, if that is a constant.
std::optional<bool> answerOf(const Function &F) {
  SmallPtrSet<const Value *, 2> Answers;
  for (const BasicBlock &Block : F)
    if (const auto *Return = dyn_cast<ReturnInst>(Block.getTerminator()))
      Answers.insert(Return->getReturnValue());
  const auto *Only = Answers.size() == 1 ? dyn_cast<ConstantInt>(*Answers.begin()) : nullptr;
  return Only ? std::optional(Only->isOne()) : std::nullopt;
}

/// Emits the conjunction of the conditions that it is given, in loops too.
class Conjunction {
public:
  explicit Conjunction(IRBuilderBase &Builder)
      : Builder(Builder), Slot(Builder.CreateAlloca(Builder.getInt1Ty())) {
    Builder.CreateStore(Builder.getTrue(), Slot);
  }
  void add(Value *Condition) { Builder.CreateStore(Builder.CreateAnd(get(), Condition), Slot); }
  Value *get() { return Builder.CreateLoad(Builder.getInt1Ty(), Slot); }

private:
  IRBuilderBase &Builder;
  Value *Slot;
};

/// The class whose destructor, or whose constructor or assignment from a like object, \p F is.
const DIType *classCopiedBy(const Function &F) {
  const DISubprogram *Source = F.getSubprogram();
  const auto *Class = Source ? dyn_cast_or_null<DICompositeType>(Source->getScope()) : nullptr;
  if (!Class || Source->getName().starts_with("~"))
    return Class;
  const auto Signature = Source->getType()->getTypeArray();
  const StringRef Name = Source->getName().split('<').first;
  if (Signature.size() != 3 || (Name != "operator=" && Name != Class->getName().split('<').first))
    return nullptr;
  return pointeeOf(Signature[2]) == Class || stripQualifiers(Signature[2]) == Class ? Class
                                                                                    : nullptr;
}

/// \p Type and the classes of its bases and members, empty ones too.
void addClassesIn(const DIType *Type, SmallPtrSetImpl<const DIType *> &Classes) {
  consumeDimensions(Type);
  if (!isa_and_nonnull<DICompositeType>(Type) || !Classes.insert(Type).second)
    return;
  for (const DINode *Node : cast<DICompositeType>(Type)->getElements())
    if (const auto *Part = dyn_cast_or_null<DIDerivedType>(Node);
        Part && !Part->isStaticMember() &&
        is_contained({dwarf::DW_TAG_member, dwarf::DW_TAG_inheritance}, Part->getTag()))
      addClassesIn(Part->getBaseType(), Classes);
}

bool isConstructorOrDestructor(const Function &F) {
  ItaniumPartialDemangler Parts;
  const std::string Symbol = F.getName().str();
  return !Parts.partialDemangle(Symbol.c_str()) && Parts.isCtorOrDtor();
}

/// Whether the declaration \p F constructs, assigns or destroys a \p Class. It has only its name.
bool mayCopy(const Function &F, const DIType &Class) {
  const std::string Name = demangle(F.getName());
  const std::string Own = templateNameOf(Class, true);
  return (StringRef(Name).starts_with(Own + "::") || StringRef(Name).starts_with(Own + "<")) &&
         (isConstructorOrDestructor(F) || StringRef(Name).contains("::operator=("));
}

/// Whether \p I puts a number other than zero anywhere but in a local variable.
bool storesNumber(const Instruction &I) {
  if (!isa<StoreInst, MemIntrinsic>(I))
    return I.mayWriteToMemory() && !isa<CallBase>(I);
  const Value *Stored = I.getOperand(isa<StoreInst>(I) ? 0 : 1);
  const bool IsZero = isa<Constant>(Stored) && cast<Constant>(Stored)->isNullValue();
  return !isa<AllocaInst>(getUnderlyingObject(I.getOperand(isa<StoreInst>(I) ? 1 : 0))) &&
         (isa<MemTransferInst>(I) || (!IsZero && !Stored->getType()->isPointerTy()));
}

/// Runs \p Copy on any two objects, and has LLVM show that both then have the second's fields.
bool isFieldwise(Function &Copy, const DIType &Of, TypeShapes &Types, const Encodings &Codes) {
  Module &M = *Copy.getParent();
  FunctionPasses Passes;
  if (!all_of(Copy.getFunctionType()->params(), std::mem_fn(&Type::isPointerTy)) ||
      Copy.hasStructRetAttr())
    return false;
  // An empty class has no fields.
  const auto Fields = expectedToStdOptional(streamFieldsOf(&Of, Types, Codes));
  const Scratch Trial = makeScratch(M, FunctionType::get(Type::getInt1Ty(M.getContext()),
                                                         Copy.getFunctionType()->params(), false));
  IRBuilder<> Builder(&Trial->front());
  Builder.SetInsertPoint(Builder.CreateUnreachable());
  const uint64_t Size = Of.getSizeInBits() / 8;
  auto CopyOf = [&](Value *From) -> Value * {
    AllocaInst *Slot = Builder.CreateAlloca(ArrayType::get(Builder.getInt8Ty(), Size));
    Builder.CreateMemCpy(Slot, Align(1), From, Align(1), Size);
    return Slot;
  };
  const SmallVector<Value *, 2> Objects(map_range(make_pointer_range(Trial->args()), CopyOf));
  Value *Expected = CopyOf(Objects.back());
  Conjunction IsAlike(Builder);
  Builder.CreateCall(&Copy, Objects)->setCallingConv(Copy.getCallingConv());
  if (Fields && Objects.size() > 1)
    for (const StreamField &Field : *Fields)
      Field.forEachBeat(Builder, [&](ArrayRef<Value *> Indices, Value *) {
        auto In = [&](Value *Object) {
          return bitsOf(Builder, Field.load(Builder, Object, Indices));
        };
        for (Value *Object : Objects)
          IsAlike.add(Builder.CreateICmpEQ(In(Object), In(Expected)));
      });
  finishBody(Builder, IsAlike.get());
  // A class with a width is a number.
  straighten(Passes, *Trial, [&](CallBase &Call) {
    const Function &Callee = *Call.getCalledFunction();
    const DIType *Number = Codes.isArithmetic(Callee) ? classCopiedBy(Callee) : nullptr;
    if (!Number || !Call.getArgOperand(Call.arg_size() - 1)->getType()->isPointerTy() ||
        (!Call.use_empty() && !Call.getType()->isPointerTy()))
      return false;
    CallBase &Plain = isa<InvokeInst>(Call) ? *changeToCall(&cast<InvokeInst>(Call)) : Call;
    if (Plain.arg_size() > 1)
      IRBuilder<>(&Plain).CreateMemMove(Plain.getArgOperand(0), Align(1), Plain.getArgOperand(1),
                                        Align(1), Number->getSizeInBits() / 8);
    if (!Plain.use_empty())
      Plain.replaceAllUsesWith(Plain.getArgOperand(0));
    Plain.eraseFromParent();
    return true;
  });
  Passes.run(Folding, *Trial);
  return !hasSideEffects(*Trial) && answerOf(*Trial).value_or(false);
}

/// False if \p Setup only clears numbers, sets pointers and constructs empty containers. Only its
/// members write a known class, and its constructor may do anything but write an element, unless it
/// is given numbers.
bool mayFill(const StreamClass &Class, Function &Setup, const Function &Flat) {
  enum Trust : unsigned { Suspect, Outside, Trusted };
  SmallSetVector<std::pair<Function *, unsigned>, 8> Work;
  Work.insert({&Setup, Class.isKnown() ? Outside : Suspect});
  for (size_t Next = 0; Next < Work.size(); ++Next) {
    const auto [F, Level] = Work[Next];
    for (Instruction &I : instructions(F)) {
      if (Level == Suspect && storesNumber(I))
        return true;
      auto *Call = dyn_cast<CallBase>(&I);
      if (!Call || isa<IntrinsicInst>(I))
        continue;
      Function *Callee = Call->getCalledFunction();
      const StreamMember Kind = Class.Members.lookup(Callee);
      if (Kind == StreamMember::Write || Kind == StreamMember::TryWrite || Callee == &Flat)
        return true;
      const bool TakesNumbers =
          any_of(Call->args(), [](const Value *Given) { return !Given->getType()->isPointerTy(); });
      if (Callee && !Callee->isDeclaration() && !isOfLibrary(*Callee)) {
        const Trust Inside =
            Kind == StreamMember::Open && Class.isKnown() && !TakesNumbers ? Trusted : Suspect;
        Work.insert({Callee, Level != Trusted && Class.Members.contains(Callee) ? Inside : Level});
      } else if (Level != Trusted) {
        // The C library knows no FIFO, and `_ZNSo` is `std::ostream`.
        const bool IsHarmless = Callee && isOfLibrary(*Callee) &&
                                (!Callee->getName().starts_with("_ZN") ||
                                 (isConstructorOrDestructor(*Callee) && !TakesNumbers) ||
                                 Callee->getName().starts_with("_ZNSo"));
        if (!IsHarmless)
          return true;
      }
    }
  }
  return false;
}

/// Whether each byte from the first of \p Held to the last starts as zero.
bool startsAsZeros(GlobalVariable &Holder, const HeldStream &Held) {
  Constant *Initial = Holder.getInitializer();
  return Initial->isNullValue() || all_of(seq(Held.Start, Held.end()), [&](uint64_t At) {
           const Constant *Byte =
               ConstantFoldLoadFromConst(Initial, Type::getInt8Ty(Holder.getContext()),
                                         APInt(64, At), Holder.getDataLayout());
           return Byte && (Byte->isNullValue() || isa<UndefValue>(Byte));
         });
}

/// Asks the class itself where that can be worked out. Without a \p Holder, \p Setup takes a
/// stream, and perhaps its name.
bool isEmptyAfter(const StreamClass &Class, ArrayRef<Function *> Setup, GlobalVariable *Holder,
                  const HeldStream &Held, Function &Flat) {
  Function *Empty = Class.memberFor(StreamMember::Empty);
  Function *Test = Empty ? Empty : Class.memberFor(StreamMember::Size);
  if (Test && !Test->isDeclaration()) {
    const Scratch Trial = makeScratch(*Flat.getParent(),
                                      FunctionType::get(Type::getInt1Ty(Flat.getContext()), false));
    IRBuilder<> Builder(&Trial->front());
    Builder.SetInsertPoint(Builder.CreateUnreachable());
    auto Zeros = [&](uint64_t Size) -> Value * {
      Value *Slot = Builder.CreateAlloca(ArrayType::get(Builder.getInt8Ty(), Size));
      Builder.CreateMemSet(Slot, Builder.getInt8(0), Size, MaybeAlign());
      return Slot;
    };
    Value *const Given[] = {Holder ? Holder : Zeros(Held.size()), Zeros(1)};
    Conjunction AreEmpty(Builder);
    for (Function *Step : Setup)
      Builder.CreateCall(Step, ArrayRef(Given).take_front(Step->arg_size()));
    emitLoops(Builder, Held.Dimensions, [&](ArrayRef<Value *> Indices) {
      Value *Answer = Builder.CreateCall(Test, Held.addressIn(Builder, Given[0], Indices));
      AreEmpty.add(Empty ? Builder.CreateIsNotNull(Answer) : Builder.CreateIsNull(Answer));
    });
    finishBody(Builder, AreEmpty.get());
    FunctionPasses Passes;
    straighten(Passes, *Trial, [](CallBase &Call) {
      return Call.getCalledFunction()->getName() == "__cxa_atexit" && isa<CallInst>(Call) &&
             Call.use_empty() && (Call.eraseFromParent(), true);
    });
    Passes.run(Folding, *Trial);
    if (const std::optional<bool> Answer = answerOf(*Trial))
      return *Answer;
    if (const std::optional<Evaluated> Done = evaluate(*Trial);
        Done && isa<ConstantInt>(Done->Result))
      return Done->Result->isOneValue();
  }
  return (!Holder || startsAsZeros(*Holder, Held)) &&
         none_of(Setup, [&](Function *Step) { return mayFill(Class, *Step, Flat); });
}

} // namespace

Error copiesFields(const StreamClass &Class, TypeShapes &Types, const Encodings &Codes) {
  SmallPtrSet<const DIType *, 8> Parts;
  addClassesIn(Class.Element, Parts);
  const SymbolSet OfMembers = symbolsReachedFrom(Class.Called);
  // A member without a body may use any of them.
  const bool IsHidden = any_of(Class.Called, std::mem_fn(&GlobalValue::isDeclaration));
  for (Function *F : to_vector(make_pointer_range(*Class.Called.front()->getParent()))) {
    if (!IsHidden && !OfMembers.contains(F))
      continue;
    const DIType *Of = F->isDeclaration() ? nullptr : classCopiedBy(*F);
    if (F->isDeclaration()
            ? any_of(Parts, [&](const DIType *Part) { return mayCopy(*F, *Part); })
            : any_of(Parts, [&](const DIType *Part) { return isSameClass(Part, Of); }) &&
                  !F->getSubprogram()->isArtificial() && !Codes.isArithmetic(*F) &&
                  !isFieldwise(*F, *Of, Types, Codes))
      return createStringError("a FIFO only copies the fields of an element, and '" +
                               demangle(F->getName()) + "' may do something else");
  }
  return Error::success();
}

Error sharesNothing(ArrayRef<GlobalValue *> Real, Function &Flat) {
  const SymbolSet OfMembers = symbolsReachedFrom(Real);
  const SymbolSet OfKernel = symbolsReachedFrom(Flat);
  for (GlobalVariable *Global : variablesIn(OfMembers))
    if (OfKernel.contains(Global) && (mayWrite(OfMembers, *Global) || mayWrite(OfKernel, *Global)))
      return createStringError("its members share the variable '" + demangle(Global->getName()) +
                               "' with the kernel");
  return Error::success();
}

Error startsEmpty(const StreamClass &Class, ArrayRef<Function *> Openings, Function &Flat,
                  StreamCalls &Streams) {
  auto Refuse = [](const Twine &What) {
    return createStringError(
        What + " may start with elements, which --kernel-only would lose; "
               "let the kernel write them, or use the class's empty() to show that it has none");
  };
  for (Function *Opening : Openings)
    if (!isEmptyAfter(Class, Opening, nullptr, {Class.Source}, Flat))
      return Refuse("one that the kernel constructs");
  for (GlobalVariable *Global : variablesIn(symbolsReachedFrom(Flat))) {
    const DIVariable *Source = Global->isDeclaration() ? nullptr : sourceVariableOf(*Global);
    for (const HeldStream &Held : Streams.streamsIn(Source ? Source->getType() : nullptr)) {
      if (!isSameClass(Held.Class, Class.Source))
        continue;
      SmallVector<Function *, 2> Setup;
      for (const StartupStep &Step : startupStepsOf(*Flat.getParent()))
        if (symbolsReachedFrom(*Step.Code).contains(Global))
          Setup.push_back(Step.Code);
      const bool IsOpenedLater =
          Setup.empty() && !Openings.empty() && Global->getInitializer()->isNullValue();
      if (!IsOpenedLater && !isEmptyAfter(Class, Setup, Global, Held, Flat))
        return Refuse("'" + Source->getName() + Held.Path + "'");
    }
  }
  return Error::success();
}

} // namespace rmstruct
