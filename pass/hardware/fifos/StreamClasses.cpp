//===- StreamClasses.cpp - Tell FIFO classes and their members from debug info ===//

#include "hardware/fifos/StreamClasses.h"

#include "hardware/widths/Encoding.h"
#include "layout/SourceParts.h"
#include "layout/TypeShapes.h"
#include "support/Reach.h"
#include "support/SourceLine.h"
#include "support/SourceNames.h"

#include "llvm/ADT/StringSwitch.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace rmstruct {
namespace {

constexpr StringLiteral KnownStreams[] = {"hls::stream", "ac_channel"};
/// As `plainNameOf` spells them.
constexpr StringLiteral Readers[] = {"read",    "get",  "pop",     "popfront",
                                     "dequeue", "recv", "receive", "operator>>"};
constexpr StringLiteral Writers[] = {"write",   "put",  "push",      "pushback",
                                     "enqueue", "send", "operator<<"};
/// These bound the walks over types that are cyclic, or double at each level.
constexpr unsigned MaxStreamNesting = 64;
constexpr unsigned MaxHoldersVisited = 4 * Shape::MaxLeaves;

/// One spelling for `read_nb`, `nb_read`, `ReadNB` and `tryRead`, and for `isEmpty` and `empty`.
std::string plainNameOf(const DISubprogram &Source) {
  std::string Lower = Source.getName().lower();
  erase(Lower, '_');
  StringRef Name = Lower;
  if (!Name.consume_back("nb") && !Name.consume_front("nb") && !Name.consume_front("try"))
    Name.consume_front("is");
  return Name.str();
}

SmallVector<const DICompositeType *, 2> basesOf(const DICompositeType &Class) {
  SmallVector<const DICompositeType *, 2> Bases;
  for (const DINode *Node : Class.getElements())
    if (Node && Node->getTag() == dwarf::DW_TAG_inheritance)
      if (const auto *Base = dyn_cast_or_null<DICompositeType>(
              stripQualifiers(cast<DIDerivedType>(Node)->getBaseType())))
        Bases.push_back(Base);
  return Bases;
}

bool declaresTransfer(const DICompositeType *Class) {
  return any_of(Class->getElements(), [](const DINode *Node) {
    return isa_and_nonnull<DISubprogram>(Node) && isTransfer(kindOf(*cast<DISubprogram>(Node)));
  });
}

/// A `--stream` class may have other integers as arguments, so there the name must say so.
uint64_t statedDepthOf(const DICompositeType &Class) {
  for (const DITemplateParameter *Param : Class.getTemplateParams())
    if (const auto *Given = dyn_cast_or_null<DITemplateValueParameter>(Param);
        Given && (isKnownStream(Class) || Given->getName().contains_insensitive("depth")))
      if (const auto *Number = mdconst::dyn_extract_or_null<ConstantInt>(Given->getValue()))
        return Number->isNegative() ? 0 : Number->getLimitedValue(UINT32_MAX);
  return 0;
}

struct StreamFinder {
  function_ref<bool(const DIType *)> IsStream;
  std::vector<HeldStream> Found = {};
  unsigned Visited = 0;

  void visit(const DIType *Type, HeldStream Way, unsigned Nesting) {
    const SmallVector<uint64_t, 4> Dimensions = consumeDimensions(Type);
    Way.Class = dyn_cast_or_null<DICompositeType>(Type);
    if (!describesStruct(Type) || Nesting > MaxStreamNesting || ++Visited > MaxHoldersVisited)
      return;
    const size_t Outer = Way.Dimensions.size();
    append_range(Way.Dimensions, Dimensions);
    for (uint64_t Step = Way.size(); const uint64_t Count : reverse(Dimensions))
      Way.Strides.insert(Way.Strides.begin() + Outer, std::exchange(Step, Step * Count));
    Way.Depth = Way.Depth ? Way.Depth : statedDepthOf(*Way.Class);
    if (IsStream(Type))
      return Found.push_back(std::move(Way));
    const auto Members = dataMembersOf(Type);
    // A class that only declares its operations is empty, and so not among those members.
    for (const DINode *Node : Way.Class->getElements()) {
      const auto *Member = dyn_cast_or_null<DIDerivedType>(Node);
      if (!Member || Member->isStaticMember() ||
          !is_contained({dwarf::DW_TAG_member, dwarf::DW_TAG_inheritance}, Member->getTag()))
        continue;
      HeldStream Inner = Way;
      Inner.Start += Member->getOffsetInBits() / 8;
      if ((Members.size() != 1 || Members.front() != Member) && !Member->getName().empty())
        Inner.Path += "." + Member->getName().str();
      if (Member->getTag() != dwarf::DW_TAG_inheritance)
        Inner.Depth = 0;
      visit(Member->getBaseType(), std::move(Inner), Nesting + 1);
    }
  }
};

struct InterfaceClass {
  /// Without `hls::`, and with spaces between them.
  StringLiteral Names;
  StringLiteral Advice;
};

constexpr InterfaceClass InterfaceClasses[] = {
    {"burst_maxi", "use a pointer or an array as the port"},
    {"stream_of_blocks read_lock write_lock", "pass an array, or a stream of its elements"},
    {"directio ap_hs ap_ack ap_vld ap_none", "use a reference or a stream as the port"},
    {"task autorestart", "call its function in a dataflow region, or make that the top function"},
    {"split::round_robin split::load_balance merge::round_robin merge::load_balance",
     "use an array of streams"},
    {"fence", "order the accesses by the data of a stream"},
};

/// The class that \p Symbol is a member of, or else the function itself, if that is in the table.
std::pair<std::string, const InterfaceClass *> interfaceOf(const GlobalValue &Symbol) {
  const DISubprogram *Source =
      isa<Function>(Symbol) ? cast<Function>(Symbol).getSubprogram() : nullptr;
  const DIScope *Scope = Source ? Source->getScope() : nullptr;
  std::string Name;
  if (isa_and_nonnull<DICompositeType>(Scope))
    Name = templateNameOf(*cast<DIType>(Scope), true);
  else if (isa_and_nonnull<DINamespace>(Scope))
    Name = (Scope->getName() + "::" + Source->getName().split('<').first).str();
  if (StringRef Own = Name; Own.consume_front("hls::"))
    for (const InterfaceClass &Row : InterfaceClasses)
      if (is_contained(split(Row.Names, ' '), Own))
        return {Name, &Row};
  return {};
}

} // namespace

bool isText(const DIType *Type) { return pointeeOf(Type) && pointeeOf(Type)->getName() == "char"; }

bool isSameClass(const DIType *A, const DIType *B) {
  const auto *First = dyn_cast_or_null<DICompositeType>(A);
  const auto *Second = dyn_cast_or_null<DICompositeType>(B);
  return First && Second && First->getSizeInBits() == Second->getSizeInBits() &&
         (A == B ||
          (First->getRawIdentifier() && First->getRawIdentifier() == Second->getRawIdentifier()));
}

StreamMember kindOf(const DISubprogram &Source) {
  using enum StreamMember;
  const auto Signature = Source.getType()->getTypeArray();
  if (Signature.size() < 2 || !Signature[1] || !Signature[1]->isObjectPointer())
    return None;
  if (Source.getName().starts_with("~"))
    return Close;
  if (Source.getName() == Source.getScope()->getName().split('<').first)
    return Open;
  const size_t Arity = Signature.size() - 2;
  const auto *Number = dyn_cast_or_null<DIBasicType>(stripQualifiers(Signature[0]));
  const bool Answers = Number && Number->getEncoding() == dwarf::DW_ATE_boolean;
  const bool IsSilent = !Signature[0] || pointeeOf(Signature[0]) == Source.getScope();
  const std::string Name = plainNameOf(Source);
  // One that must not block has to say whether it could.
  const bool Waits = (IsSilent || Arity == 0) && !Source.getName().contains_insensitive("nb") &&
                     !Source.getName().starts_with_insensitive("try");
  if (is_contained(Readers, Name) && Arity == 0)
    return Waits && Signature[0] && !pointeeOf(Signature[0]) ? Read : None;
  if (is_contained(Readers, Name) && Arity == 1 && pointeeOf(Signature[2]))
    return Answers ? TryRead : Waits ? ReadInto : None;
  if (is_contained(Writers, Name) && Arity == 1)
    return Answers ? TryWrite : Waits ? Write : None;
  if (Name == "setname" && Arity == 1 && !Signature[0] && isText(Signature[2]))
    return SetName;
  if (!Number || Arity != (Name == "available" ? 1 : 0))
    return None;
  return StringSwitch<StreamMember>(Name)
      .Case("empty", Empty)
      .Case("full", Full)
      .Case("size", Size)
      .Case("available", Holds)
      .Default(None);
}

bool isKnownStream(const DIType &Class) {
  return is_contained(KnownStreams, templateNameOf(Class, true));
}

Error cannotBeStream(const DIType &Class, const Twine &Cause) {
  return createStringError("--stream cannot apply to '" + Class.getName() + "': " + Cause);
}

Expected<SetVector<const DICompositeType *>> streamClassesOf(const Module &M, const Options &Opts) {
  const std::vector<const DICompositeType *> All = classesOf(M);
  for (const std::string &Name : Opts.StreamClasses)
    if (none_of(All, [&](const DIType *Class) { return hasName(*Class, Name); })) {
      std::vector<std::string> Candidates;
      for (const DICompositeType *Class : All)
        if (const std::string Known = templateNameOf(*Class, true);
            !Known.starts_with("std::") && any_of(Class->getElements(), IsaPred<DISubprogram>))
          Candidates.push_back(Known);
      return noMatch("--stream=" + Name, "class", std::move(Candidates));
    }
  auto IsNamed = [&](const DICompositeType *Class) {
    return isKnownStream(*Class) || any_of(Opts.StreamClasses, [&](const std::string &Name) {
             return hasName(*Class, Name);
           });
  };
  SetVector<const DICompositeType *> Found;
  for (const DICompositeType *Given : make_filter_range(All, IsNamed)) {
    const DICompositeType *Class = Given;
    // The FIFO is the base that is named too, or else the nearest class that moves elements.
    for (unsigned Nesting = 0; Nesting < MaxStreamNesting; ++Nesting) {
      const auto Bases = basesOf(*Class);
      if (const auto *Named = find_if(Bases, IsNamed); Named != Bases.end())
        Class = *Named;
      else if (Bases.size() == 1 && !declaresTransfer(Class))
        Class = Bases.front();
      else
        break;
    }
    if (!isKnownStream(*Class) && !declaresTransfer(Class))
      return cannotBeStream(*Given, "it has no member to read or write with");
    Found.insert(Class);
  }
  return Found;
}

uint64_t HeldStream::bytes() const {
  uint64_t All = size();
  for (const uint64_t Count : Dimensions)
    All *= Count;
  return All;
}

uint64_t HeldStream::end() const {
  uint64_t Last = Start;
  for (auto [Count, Stride] : zip_equal(Dimensions, Strides))
    Last += (std::max<uint64_t>(Count, 1) - 1) * Stride;
  return Last + size();
}

Value *HeldStream::addressIn(IRBuilderBase &Builder, Value *Holder,
                             ArrayRef<Value *> Indices) const {
  Value *Address = Builder.CreateConstGEP1_64(Builder.getInt8Ty(), Holder, Start);
  for (auto [Index, Stride] : zip(Indices, Strides))
    Address = Builder.CreateGEP(ArrayType::get(Builder.getInt8Ty(), Stride), Address, Index);
  return Address;
}

std::vector<HeldStream> streamsIn(const DIType *Whole,
                                  function_ref<bool(const DIType *)> IsStream) {
  StreamFinder Finder = {IsStream};
  Finder.visit(Whole, {}, 0);
  return std::move(Finder.Found);
}

Error refuseInterfaceClasses(Function &Top) {
  auto IsOwn = [&](const GlobalValue &Symbol) { return !interfaceOf(Symbol).second; };
  SmallPtrSet<const InterfaceClass *, 4> Named;
  Error All = Error::success();
  for (GlobalValue *Symbol : symbolsReachedFrom(&Top, IsOwn)) {
    if (!isa<Function>(Symbol) || !IsOwn(*Symbol))
      continue;
    for (Instruction &I : instructions(cast<Function>(Symbol))) {
      const Function *Callee = isa<CallBase>(I) ? cast<CallBase>(I).getCalledFunction() : nullptr;
      if (!Callee || IsOwn(*Callee))
        continue;
      const auto [Name, Row] = interfaceOf(*Callee);
      if (!Named.insert(Row).second)
        continue;
      const SourceLine At = lineOf(&I);
      All = joinErrors(
          std::move(All),
          createStringError(
              "--hardware cannot apply: '" + Name + "' is not supported" +
              (At.Line ? ", and " + At.File + ":" + utostr(At.Line) + " uses it" : std::string()) +
              "; " + Row->Advice));
    }
  }
  return All;
}

} // namespace rmstruct
