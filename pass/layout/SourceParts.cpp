//===- SourceParts.cpp - What debug info says of the pointers in a parameter =//

#include "layout/SourceParts.h"

#include "layout/TypeShapes.h"
#include "support/LLVMCompat.h"
#include "support/SourceNames.h"

#include "llvm/BinaryFormat/Dwarf.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace rmstruct {
namespace {

/// Bounds the walk over a type that is cyclic, or doubles at each level.
constexpr unsigned MaxPartsVisited = 4 * Shape::MaxLeaves;
constexpr unsigned MaxPartDepth = 256;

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

} // namespace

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
        Work.push_back(
            {Next.Path + (Member->getName().empty() ? "" : ".") + Member->getName().str(),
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
