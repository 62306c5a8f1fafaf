//===- Encoding.cpp - Which bits of a field hold its values ---------------===//

#include "hardware/widths/Encoding.h"

#include "layout/SourceParts.h"
#include "layout/TypeShapes.h"
#include "support/SourceNames.h"
#include "support/Types.h"

#include "llvm/BinaryFormat/Dwarf.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace rmstruct {
namespace {

constexpr StringLiteral KnownClasses[] = {"ap_int",      "ap_uint",       "ap_fixed", "ap_ufixed",
                                          "ap_int_base", "ap_fixed_base", "ac_int",   "ac_fixed"};
constexpr unsigned MaxEncodedDepth = 256;

/// The first template argument of \p Class that is a `bool`, or else the first that is a number.
const ConstantInt *argumentOf(const DICompositeType &Class, bool WantsBool) {
  for (const DITemplateParameter *Param : Class.getTemplateParams()) {
    const auto *Given = dyn_cast_or_null<DITemplateValueParameter>(Param);
    const auto *Type =
        Given ? dyn_cast_or_null<DIBasicType>(stripQualifiers(Given->getType())) : nullptr;
    if (Type && (Type->getEncoding() == dwarf::DW_ATE_boolean) == WantsBool)
      return mdconst::dyn_extract_or_null<ConstantInt>(Given->getValue());
  }
  return nullptr;
}

uint64_t sizeOf(const DIType *Type) {
  Type = stripQualifiers(Type);
  return Type ? Type->getSizeInBits() : 0;
}

/// The type of the only data member of \p Class, without its dimensions; or null.
const DIType *onlyMemberOf(const DIType *Class) {
  const auto Members = dataMembersOf(Class);
  const DIType *Inner = Members.size() == 1 && !Members.front()->isBitField()
                            ? Members.front()->getBaseType()
                            : nullptr;
  consumeDimensions(Inner);
  return Inner;
}

/// Whether the value of \p Class is signed; nothing unless integers are all that it holds.
std::optional<bool> isSigned(const DIType *Class) {
  const ConstantInt *Stated = nullptr;
  for (unsigned Depth = 0; isa_and_nonnull<DICompositeType>(Class) && Depth < MaxEncodedDepth;
       ++Depth) {
    Stated = Stated ? Stated : argumentOf(*cast<DICompositeType>(Class), true);
    Class = onlyMemberOf(Class);
  }
  const auto *Word = dyn_cast_or_null<DIBasicType>(Class);
  if (!Word || !Word->getSignedness())
    return std::nullopt;
  return Stated ? !Stated->isZero() : Word->getSignedness() == DIBasicType::Signedness::Signed;
}

bool isSignedNumber(const DIType *Type) {
  const auto *Number = dyn_cast_or_null<DIBasicType>(stripQualifiers(Type));
  return Number && Number->getSignedness() == DIBasicType::Signedness::Signed;
}

void describeNumber(const DIBasicType &Type, Encoding &Made) {
  Made.IsSigned = isSignedNumber(&Type);
  unsigned Width = Type.getEncoding() == dwarf::DW_ATE_boolean ? 1 : 0;
  StringRef Digits = Type.getName().split("_BitInt(").second;
  Digits.consumeInteger(10, Width);
  if (Width == 0 || Width > Type.getSizeInBits())
    return;
  Made.Form = Made.IsSigned ? Encoding::Kind::Signed : Encoding::Kind::Unsigned;
  Made.Wires = {{"", 0, Width, Made.IsSigned}};
}

} // namespace

std::string templateNameOf(const DIType &Type, bool IsQualified) {
  std::string Name = Type.getName().split('<').first.str();
  for (const DIScope *Scope = Type.getScope();
       IsQualified && isa_and_nonnull<DINamespace, DICompositeType>(Scope);
       Scope = Scope->getScope())
    if (!Scope->getName().empty())
      Name.insert(0, Scope->getName().split('<').first.str() + "::");
  return Name;
}

bool hasName(const DIType &Type, StringRef Name) {
  return templateNameOf(Type, Name.contains("::")) == Name;
}

std::vector<const DICompositeType *> classesOf(const Module &M) {
  DebugInfoFinder Finder;
  Finder.processModule(M);
  std::vector<const DICompositeType *> Classes;
  for (const DIType *Type : Finder.types())
    if (is_contained({dwarf::DW_TAG_structure_type, dwarf::DW_TAG_class_type}, Type->getTag()) &&
        isa<DICompositeType>(Type) && !Type->isForwardDecl() && !Type->getName().empty())
      Classes.push_back(cast<DICompositeType>(Type));
  return Classes;
}

SmallVector<uint64_t, 4> consumeDimensions(const DIType *&Type) {
  SmallVector<uint64_t, 4> Dimensions;
  for (Type = stripQualifiers(Type);
       Type && Type->getTag() == dwarf::DW_TAG_array_type && Dimensions.size() < MaxEncodedDepth;
       Type = stripQualifiers(cast<DICompositeType>(Type)->getBaseType()))
    for (const DINode *Node : cast<DICompositeType>(Type)->getElements()) {
      const auto *Range = dyn_cast_or_null<DISubrange>(Node);
      const auto *Count = Range ? dyn_cast_if_present<ConstantInt *>(Range->getCount()) : nullptr;
      Dimensions.push_back(Count && !Count->isNegative() ? Count->getLimitedValue() : 0);
    }
  return Dimensions;
}

Expected<Encodings> Encodings::create(const Module &M, ArrayRef<std::string> Named) {
  Encodings Made(M.getDataLayout());
  std::vector<std::string> Candidates;
  StringSet<> Matched;
  for (const DICompositeType *Class : classesOf(M)) {
    if (!argumentOf(*Class, false) || !isSigned(Class))
      continue;
    Candidates.push_back(templateNameOf(*Class, true));
    const bool IsKnown = is_contained(KnownClasses, Candidates.back());
    bool IsNamed = false;
    for (const std::string &Name : Named)
      if (hasName(*Class, Name)) {
        Matched.insert(Name);
        IsNamed = true;
      }
    if (!IsKnown && !IsNamed)
      continue;
    Made.Classes[Class] = IsKnown;
    std::string Path;
    for (const DIType *Inner = Class; isa<DICompositeType>(Inner); Inner = onlyMemberOf(Inner)) {
      Made.Holders.insert(templateNameOf(*Inner, true));
      if (const auto Members = dataMembersOf(Inner); Members.size() == 1)
        Path += pathOfMember(*Members.front());
    }
    Made.InnerPaths.insert(Path);
  }
  for (const std::string &Name : Named)
    if (!Matched.contains(Name))
      return noMatch("--width=" + Name, "template that has a width and holds only integers",
                     std::move(Candidates));
  return Made;
}

bool Encodings::isArithmetic(const Function &F) const {
  const auto *Class =
      F.getSubprogram() ? dyn_cast_or_null<DIType>(F.getSubprogram()->getScope()) : nullptr;
  return Class && Holders.contains(templateNameOf(*Class, true));
}

StringRef Encodings::withoutInnerMembers(StringRef Name) const {
  Name.consume_back(".coerce");
  for (size_t Dot = Name.find('.'); Dot != StringRef::npos; Dot = Name.find('.', Dot + 1))
    if (InnerPaths.contains(Name.substr(Dot)))
      return Name.take_front(Dot);
  return Name;
}

/// Walks down to the \p Bits at \p At in \p Type. Of the piece's dimensions, \p Rank are left.
bool Encodings::describe(const DIType *Type, uint64_t At, uint64_t Bits, unsigned Rank,
                         Encoding &Made) const {
  const size_t Crossed = consumeDimensions(Type).size();
  if (!Type || Crossed > Rank || At >= sizeOf(Type) || (Bits > sizeOf(Type) && (At || !Crossed)))
    return false;
  Bits = std::min(Bits, sizeOf(Type));
  Made.WordRank = Rank -= Crossed;
  if (const auto Class = Classes.find(Type); Class != Classes.end() && At == 0) {
    const uint64_t Width = argumentOf(*cast<DICompositeType>(Type), false)->getLimitedValue();
    Made.IsSigned = *isSigned(Type);
    Made.Form = Made.IsSigned ? Encoding::Kind::Signed : Encoding::Kind::Unsigned;
    Made.Wires = {{"", 0, static_cast<unsigned>(Width), Made.IsSigned}};
    Made.IsClass = true;
    Made.IsKnownClass = Class->second;
    return Width > 0 && Width <= Bits;
  }
  Made.IsBigEndian = DL->isBigEndian();
  if (!describesStruct(Type)) {
    if (const auto *Number = dyn_cast<DIBasicType>(Type))
      describeNumber(*Number, Made);
    return At == 0 && Bits == sizeOf(Type);
  }

  const auto Members = dataMembersOf(Type);
  auto PathOf = [&](const DIDerivedType *Member) {
    if (Members.size() == 1)
      return std::string();
    // The only member of a base class is one of several in this class.
    for (unsigned Depth = 0; Depth < MaxEncodedDepth && nameOfMember(*Member).empty(); ++Depth) {
      const auto Inner = dataMembersOf(Member->getBaseType());
      if (Inner.size() != 1 || Classes.contains(stripQualifiers(Member->getBaseType())))
        break;
      Member = Inner.front();
    }
    return pathOfMember(*Member);
  };
  // A base class may have later members in its padding.
  for (const DIDerivedType *Member : reverse(Members)) {
    const uint64_t Start = Member->getOffsetInBits();
    const uint64_t Size =
        Member->isBitField() ? Member->getSizeInBits() : sizeOf(Member->getBaseType());
    if (Start >= At + Bits || Start + Size <= At || Size == 0)
      continue;
    if (!Member->isBitField() && Made.Wires.empty() && Start <= At && At + Bits <= Start + Size) {
      Made.Path += PathOf(Member);
      Made.IsBigEndian = false;
      return describe(Member->getBaseType(), At - Start, Bits, Rank, Made);
    }
    if (Member->getTag() == dwarf::DW_TAG_inheritance && !Made.Wires.empty())
      continue;
    if (!Member->isBitField() || Start < At || Start + Size > At + Bits)
      return false;
    const uint64_t Low = DL->isBigEndian() ? At + Bits - Start - Size : Start - At;
    if (!Member->getName().empty())
      Made.Wires.insert(Made.Wires.begin(),
                        {PathOf(Member), static_cast<unsigned>(Low), static_cast<unsigned>(Size),
                         isSignedNumber(Member->getBaseType())});
  }
  Made.Form = Encoding::Kind::BitFields;
  return !Made.Wires.empty();
}

Encoding Encodings::of(const DIType *Whole, const Leaf &Part) const {
  Encoding Made;
  const auto Dimensions = dimensionsOf(Part.pieceType());
  if (Part.Node->IsPadding ||
      !describe(Whole, 8 * Part.Start, 8 * Part.Node->Size, Dimensions.size(), Made) ||
      (!Made.Wires.empty() && !stripArrays(Part.Node->Type)->isIntegerTy()))
    return {Encoding::Kind::Exact, Part.Path, {}};
  if (Made.Wires.empty())
    Made.WordRank = 0;
  return Made;
}

} // namespace rmstruct
