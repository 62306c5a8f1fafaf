//===- StreamSurvey.cpp - Decide which calls of streams are replaced ------===//
//
// The choice is made for a class as a whole, before anything changes. Hardware
// needs the replacement. Without it, a class that cannot have one stays an
// ordinary class.
//
//===----------------------------------------------------------------------===//

#include "hardware/fifos/StreamCalls.h"

#include "hardware/fifos/StreamProofs.h"
#include "kernel/TopFunction.h"
#include "support/Loops.h"
#include "support/PointerUses.h"
#include "support/Reach.h"
#include "support/Stop.h"
#include "support/StructAssignments.h"

#include "llvm/Demangle/Demangle.h"

using namespace llvm;

namespace rmstruct {
namespace {

/// Whether a member of \p Class moves its element as bytes. An assignment gives padding no value.
bool copiesBytes(const StreamClass &Class) {
  if (Class.isKnown() || Class.Members.empty())
    return false;
  const StructAssignments Assignments(*Class.Members.front().first->getParent());
  bool Found = false;
  for (auto [F, Kind] : Class.Members)
    if (Kind > StreamMember::Read && Kind <= StreamMember::TryWrite && elementOf(*F) &&
        pointeeOf(F->getSubprogram() ? F->getSubprogram()->getType()->getTypeArray()[2] : nullptr))
      forEachPlainUse(*elementOf(*F), [&](Use &U) {
        const auto *Step = dyn_cast<GetElementPtrInst>(U.getUser());
        Found |= Step ? Step->getPointerOperand() == elementOf(*F) &&
                            !Step->hasAllConstantIndices() &&
                            Step->getSourceElementType()->isIntegerTy()
                      : isa<MemTransferInst>(U.getUser()) &&
                            !Assignments.contains(*cast<Instruction>(U.getUser()));
      });
  return Found;
}

} // namespace

Expected<std::unique_ptr<StreamCalls>> StreamCalls::create(Function &Top, TypeShapes &Types,
                                                           const Options &Opts) {
  Module &M = *Top.getParent();
  if (Opts.Hardware)
    if (Error Failure = refuseInterfaceClasses(Top))
      return std::move(Failure);
  Expected<Encodings> Codes = Encodings::create(M, Opts.WidthClasses);
  if (!Codes)
    return Codes.takeError();
  auto Found = streamClassesOf(M, Opts);
  if (!Found)
    return Found.takeError();
  std::unique_ptr<StreamCalls> Made(new StreamCalls(M, Types, std::move(*Codes), Opts));
  for (const DICompositeType *Class : *Found)
    Made->addClass(*Class);
  if (Error Failure = Made->survey(Top))
    return std::move(Failure);
  return Made;
}

void StreamCalls::addClass(const DICompositeType &Source) {
  const auto Same = find_if(
      Classes, [&](const StreamClass &Class) { return isSameClass(Class.Source, &Source); });
  StreamClass &Own = Same != Classes.end() ? *Same : Classes.emplace_back(StreamClass{&Source});
  Own.Descriptions.push_back(&Source);
  for (const DINode *Node : Source.getElements())
    if (const auto *Declared = dyn_cast_or_null<DISubprogram>(Node);
        Declared && !Declared->getLinkageName().empty())
      Members[Declared->getLinkageName()] = {&Own, Declared};
  // Constructors and destructors have several symbols.
  for (const Function &F : M)
    if (F.getSubprogram() && F.getSubprogram()->getScope() == &Source)
      Members[F.getName()] = {&Own, F.getSubprogram()};
}

/// Such a member is code of the kernel's like any other.
bool StreamCalls::onlyCallsMembers(Function &F, unsigned Depth) const {
  auto IsCall = [&](Use &U) {
    const auto *Call = dyn_cast<CallBase>(U.getUser());
    Function *Callee = Call ? Call->getCalledFunction() : nullptr;
    const DISubprogram *Source = Callee ? Members.lookup(Callee->getName()).second : nullptr;
    return isa<ReturnInst>(U.getUser()) ||
           (Source && U.getOperandNo() == thisOf(*Callee) &&
            (kindOf(*Source) != Member::None || onlyCallsMembers(*Callee, Depth + 1)));
  };
  return Depth < 4 && !F.isDeclaration() && thisOf(F) < F.arg_size() &&
         all_of(F.getArg(thisOf(F))->uses(), IsCall);
}

void StreamCalls::checkMember(StreamClass &Class, Function &F, Member Kind) {
  Class.Called.push_back(&F);
  if (!prepare(Class))
    return;
  const std::string Name = "'" + demangle(F.getName()) + "'";
  // In hardware, a stream that is constructed with elements is an obstacle.
  if (Kind == Member::None || (Kind >= Member::Open && !Opts.Hardware &&
                               !isPlainLifetime(F, *Members.lookup(F.getName()).second)))
    Class.Refusal = Name + " is none of the operations of a FIFO";
  else if (isTransfer(Kind) && !elementOf(F) && !registersOf(Class, F, Kind))
    Class.Refusal =
        "it is not known how " + Name + " passes an element on this target; pass it by reference";
}

Error StreamCalls::survey(Function &Top) {
  if (Classes.empty())
    return Error::success();
  for (Function &F : M)
    if (const auto [Class, Source] = Members.lookup(F.getName()); Class) {
      if (const Member Kind = kindOf(*Source); Kind != Member::None || !onlyCallsMembers(F))
        Class->Members[&F] = Kind;
      Class->Alignment = std::max(Class->Alignment, F.getParamAlign(thisOf(F)).valueOrOne());
    }
  auto ClassOf = [&](const GlobalValue &Symbol) -> StreamClass * {
    StreamClass *Class = &Symbol == &Top ? nullptr : Members.lookup(Symbol.getName()).first;
    return Class && Class->Members.contains(M.getFunction(Symbol.getName())) ? Class : nullptr;
  };
  for (GlobalValue *Symbol :
       symbolsReachedFrom(&Top, [&](const GlobalValue &Own) { return !ClassOf(Own); }))
    if (StreamClass *Class = ClassOf(*Symbol))
      checkMember(*Class, *cast<Function>(Symbol), Class->Members[cast<Function>(Symbol)]);

  for (StreamClass &Class : Classes) {
    if (!Class.Called.empty() && Class.Refusal.empty())
      Class.Refusal = toString(copiesFields(Class, Types, Codes));
    const bool IsWanted = Opts.Hardware || !Class.isKnown();
    if (IsWanted && !Class.Refusal.empty())
      return cannotBeStream(*Class.Source, Class.Refusal);
    if (Class.Refusal.empty() && (!Class.Called.empty() || Opts.Hardware))
      for (const DICompositeType *Description : Class.Descriptions) {
        Sealed[Description] = &Class;
        Types.seal(*Description, "fifo");
      }
  }
  return Error::success();
}

Error StreamCalls::findFields(StreamClass &Class) {
  const DIType *&Element = Class.Element;
  for (const DINode *Node : Class.Source->getElements()) {
    const auto *Source = dyn_cast_or_null<DISubprogram>(Node);
    const Member Kind = Source ? kindOf(*Source) : Member::None;
    if (!isTransfer(Kind))
      continue;
    const DIType *Named = Source->getType()->getTypeArray()[Kind == Member::Read ? 0 : 2];
    const bool IsReference =
        pointeeOf(Named) &&
        (Kind < Member::Write || stripQualifiers(Named)->getTag() != dwarf::DW_TAG_pointer_type);
    Named = IsReference ? pointeeOf(Named) : stripQualifiers(Named);
    if (Element && Element != Named)
      return createStringError("it reads and writes several types");
    Element = Named;
  }
  if (!Element)
    return createStringError("it has no member to read or write with");
  return streamFieldsOf(Element, Types, Codes, copiesBytes(Class)).moveInto(Class.Fields);
}

/// Returns whether nothing is known against \p Class.
bool StreamCalls::prepare(StreamClass &Class) {
  if (Class.Buffer || !Class.Refusal.empty())
    return Class.Refusal.empty();
  Class.Refusal = toString(findFields(Class));
  if (!Class.Refusal.empty())
    return false;
  auto Add = [&](Type *Whole, const Twine &Name) {
    auto *Global = new GlobalVariable(M, Whole, false, GlobalValue::ExternalLinkage,
                                      Constant::getNullValue(Whole), "rm_struct.stream." + Name);
    // Only the form for hardware is for one thread.
    Global->setThreadLocal(!Opts.Hardware);
    Added.emplace_back(Global);
    return Global;
  };
  Class.Buffer = Add(ArrayType::get(Type::getInt8Ty(M.getContext()),
                                    Types.of(Class.Element)->Size + StreamRegisters::MaxBytes),
                     "element");
  Class.Buffer->setAlignment(Align(64));
  Class.Next = Add(PointerType::get(M.getContext(), 0), "next");
  return true;
}

ArrayRef<HeldStream> StreamCalls::streamsIn(const DIType *Whole) {
  if (Sealed.empty())
    return {};
  const auto [Known, IsNew] = HeldBy.try_emplace(Whole);
  if (IsNew)
    Known->second =
        rmstruct::streamsIn(Whole, [&](const DIType *Type) { return Sealed.contains(Type); });
  return Known->second;
}

StreamClass *StreamCalls::classOf(const HeldStream &Held) {
  StreamClass *Class = Sealed.at(Held.Class);
  return Class->Buffer ? Class : nullptr;
}

Error StreamCalls::prove(StreamClass &Class, Function &Flat) {
  SmallVector<GlobalValue *, 8> Real;
  SmallVector<Function *, 2> Openings;
  for (const PendingOp &Op : make_second_range(Pending)) {
    if (Op.Class != &Class || !Op.Real)
      continue;
    Real.push_back(Op.Real);
    if (Op.Does == StreamOp::Open)
      Openings.push_back(Op.Real);
  }
  if (Real.empty())
    return Error::success();
  Error Failure = sharesNothing(Real, Flat);
  if (!Failure && Opts.KernelOnly)
    Failure = startsEmpty(Class, Openings, Flat, *this);
  return Failure ? cannotBeStream(*Class.Source, toString(std::move(Failure))) : Error::success();
}

/// A stream's life may start and end outside the kernel. Any other call that the kernel can still
/// reach has no barrier, so that a port which it uses stays the caller's own memory.
void StreamCalls::guardOtherCalls(Function &Flat) {
  const SymbolSet OfKernel = symbolsReachedFrom(Flat);
  for (Function *F : to_vector<0>(make_pointer_range(M))) {
    const auto [Class, Source] = Members.lookup(F->getName());
    if (!Class || !Class->Buffer || !Sealed.contains(Class->Source) || !Class->Members.contains(F))
      continue;
    for (User *U : to_vector(F->users())) {
      auto *Call = dyn_cast<CallBase>(U);
      if (!Call || Call->getCalledFunction() != F || isSimulationCode(*Call->getFunction()) ||
          Members.contains(Call->getFunction()->getName()) || thisOf(*F) >= Call->arg_size())
        continue;
      IRBuilder<> Builder(Call);
      Use &Object = Call->getArgOperandUse(thisOf(*F));
      if (Function *Other = kindOf(*Source) >= Member::Open ? substitute(*Call) : nullptr)
        Call->setCalledOperand(Other);
      else if (!OfKernel.contains(Call->getFunction()) && Object->getType()->isPointerTy())
        Object.set(emitBarrier(Builder, *Class, Object));
    }
  }
}

Error StreamCalls::finish(TopFunction &Top) {
  if (Sealed.empty())
    return Error::success();
  IRBuilder<> Builder(M.getContext());
  moveToEntry(Builder, Top.Flat);
  for (const TopPort &Port : Top.Ports)
    for (const HeldStream &Held : streamsIn(Port.Target)) {
      // What a stream points to is its own business.
      erase_if(Top.Unfollowed, [&](const UnfollowedPointer &Inner) {
        return !Port.HeldAt && Inner.Parameter == Port.Parameter &&
               static_cast<uint64_t>(Inner.Offset) - Held.Start < Held.size();
      });
      StreamClass &Class = *Sealed.at(Held.Class);
      Argument *Param = Top.Flat->getArg(Port.Parameter);
      const bool IsAll = 8 * Held.bytes() == Port.Target->getSizeInBits();
      if (Opts.Hardware && IsAll && prepare(Class) && !Port.HeldAt &&
          (Param->use_empty() || !Class.Called.empty()))
        Builder.CreateCall(pending(Class, StreamOp::Note), emitBarrier(Builder, Class, Param));
      // A piece has its streams side by side. Where the caller's are not, the port stays whole.
      if (!Opts.Hardware && !Port.HeldAt && ((!IsAll && Port.Extent > 1) || Held.hasGaps()))
        Builder.CreateCall(pending(Class, StreamOp::Note), Param);
    }
  if (Opts.Hardware)
    for (StreamClass &Class : Classes)
      if (Error Failure = prove(Class, *Top.Flat))
        return Failure;
  guardOtherCalls(*Top.Flat);
  return Error::success();
}

} // namespace rmstruct
