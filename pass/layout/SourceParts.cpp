//===- SourceParts.cpp - What debug info says of the pointers in a parameter =//

#include "layout/SourceParts.h"

#include "layout/TypeShapes.h"
#include "support/LLVMCompat.h"
#include "support/SourceNames.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/BinaryFormat/Dwarf.h"
#include "llvm/IR/DIBuilder.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace rmstruct {
namespace {

/// Bounds the walk over a type that is cyclic, or doubles at each level.
constexpr unsigned MaxPartsVisited = 4 * Shape::MaxLeaves;
constexpr unsigned MaxPartDepth = 256;
constexpr unsigned MaxAnonymousDepth = 4;
constexpr uint64_t MaxNumberedElements = 64;

bool isEmpty(const DIType *Type, unsigned Depth) {
  const auto *Struct = dyn_cast_or_null<DICompositeType>(stripQualifiers(Type));
  return Struct && Struct->getTag() != dwarf::DW_TAG_array_type && describesStruct(Struct) &&
         !Struct->isForwardDecl() && Struct->getSizeInBits() <= 8 && Depth < MaxPartDepth &&
         all_of(
             Struct->getElements(),
             [&](const DINode *Node) {
               const auto *Member = dyn_cast_or_null<DIDerivedType>(Node);
               return !Member || Member->isStaticMember() ||
                      (Member->getTag() == dwarf::DW_TAG_inheritance
                           ? isEmpty(Member->getBaseType(), Depth + 1)
                           : Member->getTag() != dwarf::DW_TAG_member);
             });
}

/// The offset at which \p Param lies in the struct that it is a part of, if it is a part.
std::optional<int64_t> offsetInStruct(Argument &Param, const DIType *Struct) {
  for (DbgVariableRecord *Record : debugUsersOf(Param))
    if (Record->getVariable()->getType() == Struct) {
      if (Record->isDbgDeclare() || Record->getExpression()->isComplex())
        return std::nullopt;
      const auto Fragment = Record->getExpression()->getFragmentInfo();
      return Fragment ? Fragment->OffsetInBits / 8 : 0;
    }
  const DataLayout &DL = Param.getParent()->getDataLayout();
  for (User *U : Param.users())
    if (auto *Store = dyn_cast<StoreInst>(U); Store && Store->getValueOperand() == &Param) {
      APInt Moved(DL.getIndexTypeSizeInBits(Store->getPointerOperandType()), 0);
      Store->getPointerOperand()->stripAndAccumulateConstantOffsets(DL, Moved, true);
      return Moved.getSExtValue();
    }
  return std::nullopt;
}

void addNamesIn(const DIType *Anonymous, std::string &Shared, unsigned Depth) {
  const auto *Whole = dyn_cast_or_null<DICompositeType>(stripQualifiers(Anonymous));
  if (!Whole || Depth > MaxAnonymousDepth)
    return;
  for (const DINode *Node : Whole->getElements())
    if (const auto *Member = dyn_cast_or_null<DIDerivedType>(Node)) {
      addSharedName(Shared, Member->getName());
      if (Member->getName().empty())
        addNamesIn(Member->getBaseType(), Shared, Depth + 1);
    }
}

/// The names of the data members of \p Member, if it is a base class, and else its own.
SmallVector<StringRef, 8> namesGivenBy(const DIDerivedType &Member) {
  SmallVector<StringRef, 8> Names;
  SmallVector<const DIDerivedType *, 8> Work = {&Member};
  for (unsigned Visited = 0; !Work.empty() && Visited < MaxPartDepth; ++Visited) {
    const DIDerivedType &Next = *Work.pop_back_val();
    if (Next.getTag() == dwarf::DW_TAG_inheritance)
      append_range(Work, dataMembersOf(Next.getBaseType()));
    else if (!Next.isArtificial() && !Next.getName().empty() && !Next.getName().starts_with("_"))
      Names.push_back(Next.getName());
  }
  return Names;
}

/// A base class adds nothing to a name, unless two pieces would then have the same.
std::string nameOfBase(const DIDerivedType &Base) {
  const SmallVector<StringRef, 8> Own = namesGivenBy(Base);
  const bool Clashes =
      !Own.empty() && any_of(dataMembersOf(dyn_cast_or_null<DIType>(Base.getScope())),
                             [&](const DIDerivedType *Other) {
                               return Other != &Base &&
                                      any_of(namesGivenBy(*Other), [&](StringRef Name) {
                                        return is_contained(Own, Name);
                                      });
                             });
  SmallVector<StringRef, 4> Words;
  if (Clashes)
    SplitString(stripQualifiers(Base.getBaseType())->getName(), Words, "<>()[]:,.*&'- ");
  return join(Words, "_");
}

/// Makes the types that `withNumberedElements` gives. Only the pass sees them.
class ElementNumberer {
public:
  explicit ElementNumberer(Module &M) : Builder(M) {}

  DIType *copyOf(const DIType *Type, unsigned Depth) {
    const auto *Whole = dyn_cast_or_null<DICompositeType>(stripQualifiers(Type));
    if (!Whole || Depth > MaxPartDepth || ++Visited > MaxPartsVisited || !hasArrayOfPointers(Whole))
      return const_cast<DIType *>(Type);
    if (Whole->getTag() != dwarf::DW_TAG_array_type) {
      SmallVector<Metadata *, 8> Members;
      for (const DIDerivedType *Member : dataMembersOf(Whole))
        Members.push_back(
            copyWith(*Member, Member->getBaseType(), copyOf(Member->getBaseType(), Depth + 1)));
      return copyWith(*Whole, Whole->getRawElements(), Builder.getOrCreateArray(Members).get());
    }
    DIType *Made = copyOf(Whole->getBaseType(), Depth + 1);
    const auto Dimensions = to_vector(Whole->getElements());
    for (const DINode *Node : reverse(Dimensions)) {
      const auto *Range = dyn_cast_or_null<DISubrange>(Node);
      const auto *Count = Range ? dyn_cast_if_present<ConstantInt *>(Range->getCount()) : nullptr;
      Made = Made && Count ? repeat(Made, Count->getLimitedValue()) : nullptr;
    }
    return Made ? Made : const_cast<DIType *>(Type);
  }

  /// Null if they are too many.
  DIType *repeat(DIType *Element, uint64_t Count) {
    const uint64_t Bits = stripQualifiers(Element)->getSizeInBits();
    if (Count == 0 || Count > MaxNumberedElements)
      return nullptr;
    SmallVector<Metadata *, 8> Members;
    for (const uint64_t Index : seq(Count))
      Members.push_back(Builder.createMemberType(nullptr, std::to_string(Index), nullptr, 0, Bits,
                                                 0, Index * Bits, DINode::FlagZero, Element));
    return Builder.createStructType(nullptr, "", nullptr, 0, Count * Bits, 0, DINode::FlagZero,
                                    nullptr, Builder.getOrCreateArray(Members));
  }

private:
  static DIType *copyWith(const DIType &Original, const Metadata *Old, Metadata *New) {
    TempDIType Copy = Original.clone();
    for (const auto [Index, Operand] : enumerate(Original.operands()))
      if (Operand == Old)
        Copy->replaceOperandWith(Index, New);
    return MDNode::replaceWithDistinct(std::move(Copy));
  }

  DIBuilder Builder;
  unsigned Visited = 0;
};

} // namespace

void addSharedName(std::string &Shared, StringRef Next) {
  constexpr size_t MaxNameLength = 24;
  if (Shared.size() < MaxNameLength && !Next.empty())
    Shared += (Shared.empty() ? "" : "_") + Next.str();
}

std::string nameOfMember(const DIDerivedType &Member) {
  const StringRef Name = Member.getName();
  if (Member.getTag() == dwarf::DW_TAG_inheritance)
    return nameOfBase(Member);
  if (Member.isArtificial() && Name.starts_with("_vptr"))
    return "vptr";
  // The C++ libraries have names of their own for the parts of a complex number and of a tuple.
  StringRef Class = Name.starts_with("_") && Member.getScope() ? Member.getScope()->getName() : "";
  if (Class.starts_with("complex<"))
    return Name == "_M_value" ? "" : Member.getOffsetInBits() == 0 ? "real" : "imag";
  if (Class.consume_front("_Head_base<") || Class.consume_front("__tuple_leaf<"))
    return Class.take_while(isDigit).str();
  std::string Made = Name.str();
  if (const DIType *Type = stripQualifiers(Member.getBaseType());
      Made.empty() && Type && Type->getTag() == dwarf::DW_TAG_union_type)
    addNamesIn(Type, Made, 0);
  return Made;
}

std::string pathOfMember(const DIDerivedType &Member) {
  const std::string Name = nameOfMember(Member);
  return Name.empty() ? "" : "." + Name;
}

bool hasArrayOfPointers(const DIType *Type) {
  return (pointeeOf(stripArrayTypes(Type)) && !pointeeOf(Type)) ||
         any_of(pointersIn(Type), std::mem_fn(&HeldPointer::IsInArray));
}

const DIType *withNumberedElements(Module &M, const DIType *Type, uint64_t Count) {
  ElementNumberer Numberer(M);
  DIType *Element = Numberer.copyOf(Type, 0);
  return Count > 1 ? Numberer.repeat(Element, Count) : Element;
}

SmallVector<const DIDerivedType *, 8> dataMembersOf(const DIType *Type) {
  SmallVector<const DIDerivedType *, 8> Members;
  const auto *Struct = dyn_cast_or_null<DICompositeType>(stripQualifiers(Type));
  if (!Struct ||
      !is_contained({dwarf::DW_TAG_structure_type, dwarf::DW_TAG_class_type}, Struct->getTag()))
    return Members;
  for (const DINode *Node : Struct->getElements())
    if (const auto *Member = dyn_cast_or_null<DIDerivedType>(Node);
        Member && !Member->isStaticMember() && !isEmpty(Member->getBaseType(), 0) &&
        is_contained({dwarf::DW_TAG_member, dwarf::DW_TAG_inheritance}, Member->getTag()))
      Members.push_back(Member);
  return Members;
}

std::vector<HeldPointer> pointersIn(const DIType *Struct) {
  std::vector<HeldPointer> Found;
  SmallVector<HeldPointer, 8> Work;
  if (describesStruct(Struct))
    Work.push_back({"", 0, Struct, false});
  for (unsigned Visited = 0; !Work.empty() && Visited < MaxPartsVisited; ++Visited) {
    const HeldPointer Next = Work.pop_back_val();
    const DIType *Bare = stripQualifiers(Next.Type);
    if (pointeeOf(Bare))
      Found.push_back(Next);
    else if (Bare && Bare->getTag() == dwarf::DW_TAG_array_type)
      Work.push_back({Next.Path, Next.Offset, cast<DICompositeType>(Bare)->getBaseType(), true});
    const auto Members = dataMembersOf(Bare);
    for (const DIDerivedType *Member : reverse(Members))
      if (!Member->isArtificial() && !Member->isVirtual())
        Work.push_back({Next.Path + pathOfMember(*Member),
                        Next.Offset + static_cast<int64_t>(Member->getOffsetInBits() / 8),
                        Member->getBaseType(), Next.IsInArray});
  }
  return Found;
}

PointerParameter pointerParameterOf(Argument &Param) {
  const SourceParameter Source = sourceParameterOf(Param);
  if (Param.hasStructRetAttr())
    return {Source.Name, resultTypeOf(*Param.getParent()), false, true};
  if (!describesStruct(Source.Type) && !Param.hasByValAttr())
    return {Source.Name, pointeeOf(Source.Type), pointsToVolatile(Source.Type), false,
            pointeeOf(Source.Type) &&
                stripQualifiers(Source.Type)->getTag() != dwarf::DW_TAG_pointer_type};
  const std::optional<int64_t> At =
      Param.hasByValAttr() ? std::nullopt : offsetInStruct(Param, Source.Type);
  if (!At)
    return {Source.Name, stripQualifiers(Source.Type), false, true};
  for (const HeldPointer &Held : pointersIn(Source.Type))
    if (Held.Offset == *At && !Held.IsInArray)
      return {Source.Name + Held.Path, pointeeOf(Held.Type), pointsToVolatile(Held.Type)};
  return {Source.Name + (*At ? "." + std::to_string(*At) : "")};
}

} // namespace rmstruct
