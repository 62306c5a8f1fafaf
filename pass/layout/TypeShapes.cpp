//===- TypeShapes.cpp - The shapes that IR types and debug info suggest ---===//

#include "layout/TypeShapes.h"

#include "layout/Offset.h"
#include "layout/SourceParts.h"
#include "support/Types.h"

#include "llvm/BinaryFormat/Dwarf.h"
#include "llvm/IR/Constants.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

namespace rmstruct {
namespace {

constexpr unsigned MaxNesting = 256;
/// Clang spells a run of zeros at the end of an array as an array from this length on.
constexpr uint64_t MinZeroRun = 8;

const DIDerivedType *asDataMember(const DINode *Node) {
  const auto *Member = dyn_cast_or_null<DIDerivedType>(Node);
  const bool IsData =
      Member && !Member->isStaticMember() &&
      is_contained({dwarf::DW_TAG_member, dwarf::DW_TAG_inheritance}, Member->getTag());
  return IsData ? Member : nullptr;
}

bool isShortArray(const Shape *Member) {
  return Member->Size == 0 || (Member->isArray() && Member->count() == 1) ||
         (Member->isLeaf() && Member->Type->isArrayTy() &&
          Member->Type->getArrayNumElements() == 1);
}

/// Bit-fields that are read and written together.
struct StorageUnit {
  int64_t End = 0;
  std::string Name;
};

void addBitField(const DIDerivedType &Member, std::map<int64_t, StorageUnit> &Units) {
  const auto *Storage = dyn_cast_or_null<ConstantInt>(Member.getStorageOffsetInBits());
  StorageUnit &Unit = Units[(Storage ? Storage->getZExtValue() : Member.getOffsetInBits()) / 8];
  Unit.End =
      std::max<int64_t>(Unit.End, divideCeil(Member.getOffsetInBits() + Member.getSizeInBits(), 8));
  addSharedName(Unit.Name, Member.getName());
}

/// Clang writes the gaps of a literal or packed type as byte arrays.
bool looksLikePadding(StructType *Type, unsigned Index, const DataLayout &DL) {
  llvm::Type *Member = Type->getElementType(Index);
  if (Index == 0 || !Member->isArrayTy() || !Member->getArrayElementType()->isIntegerTy(8) ||
      !(Type->isLiteral() || Type->isPacked()))
    return false;
  Align Next;
  for (llvm::Type *Other :
       Index + 1 < Type->getNumElements() ? Type->elements().slice(Index + 1, 1) : Type->elements())
    Next = std::max(Next, DL.getABITypeAlign(Other));
  return offsetToAlignment(DL.getStructLayout(Type)->getElementOffset(Index), Next) ==
         Member->getArrayNumElements();
}

/// Clang packs a type whose members are all aligned only if its data ends before its size does.
bool hasTailPadding(StructType *Type, const DataLayout &DL) {
  const StructLayout *Packed = DL.getStructLayout(Type);
  const StructLayout *Natural =
      DL.getStructLayout(StructType::get(Type->getContext(), Type->elements()));
  return Type->isPacked() && Type->hasName() &&
         (Type->getName().starts_with("struct.") || Type->getName().starts_with("class.")) &&
         Packed->getSizeInBytes() == Natural->getSizeInBytes();
}

} // namespace

const DIType *stripQualifiers(const DIType *Type) {
  for (unsigned Depth = 0; Depth < MaxNesting; ++Depth) {
    const auto *Derived = dyn_cast_or_null<DIDerivedType>(Type);
    if (!Derived ||
        !is_contained({dwarf::DW_TAG_typedef, dwarf::DW_TAG_const_type, dwarf::DW_TAG_volatile_type,
                       dwarf::DW_TAG_restrict_type, dwarf::DW_TAG_atomic_type},
                      Derived->getTag()))
      return Type;
    Type = Derived->getBaseType();
  }
  return nullptr;
}

const DIType *stripArrayTypes(const DIType *Type) {
  Type = stripQualifiers(Type);
  for (unsigned Depth = 0; Type && Type->getTag() == dwarf::DW_TAG_array_type; ++Depth)
    Type =
        Depth < MaxNesting ? stripQualifiers(cast<DICompositeType>(Type)->getBaseType()) : nullptr;
  return Type;
}

const DIType *pointeeOf(const DIType *Type) {
  const auto *Pointer = dyn_cast_or_null<DIDerivedType>(stripQualifiers(Type));
  if (!Pointer || !is_contained({dwarf::DW_TAG_pointer_type, dwarf::DW_TAG_reference_type,
                                 dwarf::DW_TAG_rvalue_reference_type},
                                Pointer->getTag()))
    return nullptr;
  return stripQualifiers(Pointer->getBaseType());
}

bool pointsToVolatile(const DIType *Type) {
  return pointeeOf(Type) && hasQualifier(cast<DIDerivedType>(stripQualifiers(Type))->getBaseType(),
                                         dwarf::DW_TAG_volatile_type);
}

bool hasQualifier(const DIType *Type, dwarf::Tag Tag) {
  for (unsigned Depth = 0; Type && Type->getTag() != Tag && Depth < MaxNesting; ++Depth)
    Type = Type->getTag() == dwarf::DW_TAG_array_type ? cast<DICompositeType>(Type)->getBaseType()
           : Type != stripQualifiers(Type)            ? cast<DIDerivedType>(Type)->getBaseType()
                                                      : nullptr;
  return Type && Type->getTag() == Tag;
}

bool describesStruct(const DIType *Type) {
  Type = stripArrayTypes(Type);
  return Type &&
         is_contained({dwarf::DW_TAG_structure_type, dwarf::DW_TAG_class_type}, Type->getTag());
}

bool describesNumbers(const DIType *Type) {
  return isa_and_nonnull<DIBasicType>(stripArrayTypes(Type));
}

bool isUnion(Type *Type) {
  auto *Struct = dyn_cast<StructType>(stripArrays(Type));
  return Struct && Struct->hasName() && Struct->getName().starts_with("union.");
}

const Shape *TypeShapes::of(Type *Type) {
  if (auto Found = Known.find(Type); Found != Known.end())
    return Found->second;
  const SaveAndRestore Nested(Depth, Depth + 1);
  const Shape *Made = Depth > MaxNesting ? nullptr : fromType(Type);
  return Known[Type] = Made;
}

const Shape *TypeShapes::fromType(Type *Type) {
  if (!Type->isSized() || Type->isScalableTy())
    return nullptr;
  if (auto *Struct = dyn_cast<StructType>(Type))
    return fromStruct(Struct);
  if (auto *Array = dyn_cast<ArrayType>(Type)) {
    const Shape *Element = of(Array->getElementType());
    if (!Element ||
        SaturatingMultiply<uint64_t>(Element->Size, Array->getNumElements()) >= Offset::Limit)
      return nullptr;
    return Table.array(Array->getNumElements(), Element, !holdsStruct(Array));
  }
  const Shape *Scalar = Table.scalar(Type);
  return Type->isIntegerTy() ? Table.opaque(Scalar->Size) : Scalar;
}

/// An array whose elements are initialised unevenly has a packed literal type.
const Shape *TypeShapes::asArray(StructType *Type) {
  if (!Type->isLiteral() || !Type->isPacked() || Type->getNumElements() < 2)
    return nullptr;
  ArrayRef<llvm::Type *> Members = Type->elements();
  const Shape *Element = of(Members.front());
  uint64_t Count = Members.size();
  auto *Zeros = dyn_cast<ArrayType>(Members.back());
  if (Zeros && Zeros->getNumElements() >= MinZeroRun && Element->Size > 0 &&
      of(Zeros)->Size / static_cast<int64_t>(Zeros->getNumElements()) == Element->Size) {
    Members = Members.drop_back();
    Count += Zeros->getNumElements() - 1;
    // A long run of values before the zeros is an array too.
    if (holdsStruct(Zeros))
      Element = of(Zeros->getElementType());
  } else if (Zeros && Members.size() == 2 && Zeros->getNumElements() >= MinZeroRun &&
             Members.front()->isArrayTy() &&
             Members.front()->getArrayElementType() == Zeros->getElementType()) {
    return Table.array(Members.front()->getArrayNumElements() + Zeros->getNumElements(),
                       of(Zeros->getElementType()));
  } else if (!all_of(Members, [](llvm::Type *T) { return T->isAggregateType(); })) {
    return nullptr;
  }
  for (llvm::Type *Member : Members) {
    const Shape *Next = of(Member);
    if (Next->Size != Element->Size || (!Member->isAggregateType() && Next != Element))
      return nullptr;
    // The elements that keep their own type know the most.
    if (auto *Struct = dyn_cast<StructType>(stripArrays(Member)); Struct && !Struct->isLiteral())
      Element = Next;
  }
  return Table.array(Count, Element);
}

const Shape *TypeShapes::fromStruct(StructType *Type) {
  if (!all_of(Type->elements(), [&](llvm::Type *Member) { return of(Member); }))
    return nullptr;
  const StructLayout *Layout = Table.dataLayout().getStructLayout(Type);
  const auto Size = static_cast<int64_t>(Layout->getSizeInBytes());
  if (Size >= Offset::Limit)
    return nullptr;
  if (isUnion(Type))
    return Table.opaque(Size);
  if (const Shape *Array = asArray(Type))
    return Array;
  std::vector<Field> Fields;
  for (auto [Index, Member] : enumerate(Type->elements())) {
    const auto At = static_cast<int64_t>(Layout->getElementOffset(Index));
    if (!looksLikePadding(Type, Index, Table.dataLayout()))
      Fields.push_back({At, of(Member), std::to_string(Index)});
    else if (Index + 1 < Type->getNumElements() || !hasTailPadding(Type, Table.dataLayout()))
      Fields.push_back(Table.likelyPadding(At, of(Member)->Size));
  }
  const bool IsOpenEnded = any_of(enumerate(Type->elements()), [&](auto Member) {
    return Member.value()->isArrayTy() && Member.value()->getArrayNumElements() <= 1 &&
           isLastMember(Type, Member.index());
  });
  return Table.record(std::move(Fields), Size, IsOpenEnded);
}

const Shape *TypeShapes::of(const DIType *Type) {
  Type = stripQualifiers(Type);
  if (!Type)
    return nullptr;
  if (auto [Found, IsNew] = Known.try_emplace(Type, nullptr); !IsNew)
    return Found->second;
  const SaveAndRestore Nested(Depth, Depth + 1);
  const bool InLimits = Depth <= MaxNesting && Type->getSizeInBits() / 8 < Offset::Limit;
  const Shape *Made = InLimits ? fromSource(Type) : nullptr;
  return Known[Type] = Made;
}

const Shape *TypeShapes::fromSource(const DIType *Type) {
  if (const auto *Basic = dyn_cast<DIBasicType>(Type))
    return fromBasic(*Basic);
  switch (Type->getTag()) {
  case dwarf::DW_TAG_pointer_type:
  case dwarf::DW_TAG_reference_type:
  case dwarf::DW_TAG_rvalue_reference_type:
    return fromPointer(*Type);
  case dwarf::DW_TAG_array_type:
    return fromArray(cast<DICompositeType>(*Type));
  case dwarf::DW_TAG_structure_type:
  case dwarf::DW_TAG_class_type:
    return Type->isForwardDecl() ? nullptr : fromMembers(cast<DICompositeType>(*Type));
  default:
    return Type->getSizeInBits() < 8 ? nullptr : Table.opaque(Type->getSizeInBits() / 8);
  }
}

const Shape *TypeShapes::fromPointer(const DIType &Type) {
  const auto *Derived = dyn_cast<DIDerivedType>(&Type);
  const unsigned Space = SharesSpaces && Derived ? Derived->getDWARFAddressSpace().value_or(0) : 0;
  const Shape *Pointer = Table.scalar(PointerType::get(Table.context(), Space & 0xff));
  const auto Size = static_cast<int64_t>(Type.getSizeInBits() / 8);
  return Size == 0 || Size == Pointer->Size ? Pointer : Table.opaque(Size);
}

const Shape *TypeShapes::fromBasic(const DIBasicType &Type) {
  LLVMContext &Context = Table.context();
  const bool IsComplex = Type.getEncoding() == dwarf::DW_ATE_complex_float;
  const auto Size = static_cast<int64_t>(Type.getSizeInBits() / (IsComplex ? 16 : 8));
  if (Size == 0)
    return nullptr;
  const Shape *Scalar = Table.opaque(Size);
  if (IsComplex || Type.getEncoding() == dwarf::DW_ATE_float) {
    // Only x86 describes a data layout for its 80-bit type.
    const bool IsExtended =
        StringRef(Table.dataLayout().getStringRepresentation()).contains("f80") &&
        !Type.getName().contains("128");
    for (llvm::Type *Real :
         {Type::getHalfTy(Context), Type::getFloatTy(Context), Type::getDoubleTy(Context),
          IsExtended ? Type::getX86_FP80Ty(Context) : Type::getFP128Ty(Context)})
      if (Table.scalar(Real)->Size == Size)
        Scalar = Table.scalar(Real);
  } else if (Size == 16 && Table.scalar(Type::getInt128Ty(Context))->Size == Size) {
    Scalar = Table.scalar(Type::getInt128Ty(Context));
  }
  return IsComplex ? Table.record({{0, Scalar, "real"}, {Size, Scalar, "imag"}}, 2 * Size) : Scalar;
}

const Shape *TypeShapes::fromArray(const DICompositeType &Type) {
  const Shape *Made = of(Type.getBaseType());
  for (unsigned Index : reverse(seq(Type.getElements().size()))) {
    const auto *Range = dyn_cast_or_null<DISubrange>(Type.getElements()[Index]);
    const auto *Count = Range ? dyn_cast_if_present<ConstantInt *>(Range->getCount()) : nullptr;
    if (!Made || !Count)
      return nullptr;
    const uint64_t Elements = Count->isNegative() ? 0 : Count->getLimitedValue();
    if (SaturatingMultiply<uint64_t>(Made->Size, Elements) >= Offset::Limit)
      return nullptr;
    Made = Table.array(Elements, Made, describesNumbers(&Type) || Made->HasPointers);
  }
  return Made;
}

const Shape *TypeShapes::fromMembers(const DICompositeType &Type) {
  const auto Size = static_cast<int64_t>(Type.getSizeInBits() / 8);
  std::vector<Field> Fields;
  std::map<int64_t, StorageUnit> Units;
  for (const DINode *Node : Type.getElements()) {
    const DIDerivedType *Member = asDataMember(Node);
    if (!Member)
      continue;
    if (Member->isBitField()) {
      addBitField(*Member, Units);
      continue;
    }
    const Shape *Inner = of(Member->getBaseType());
    if (!Inner || Member->isVirtual())
      return nullptr;
    std::string Name = Member->isArtificial() ? "vptr" : nameOfMember(*Member);
    Fields.push_back({static_cast<int64_t>(Member->getOffsetInBits() / 8), Inner, std::move(Name)});
  }
  const bool IsOpenEnded = !Fields.empty() && isShortArray(Fields.back().Type);

  // Clang widens a unit to a power of two where that touches nothing else.
  for (auto &[Start, Unit] : Units) {
    if (Unit.End <= Start || Unit.End > Size)
      return nullptr;
    auto NextUnit = Units.upper_bound(Start);
    int64_t Next = NextUnit == Units.end() ? Size : NextUnit->first;
    for (const Field &F : Fields)
      if (F.Offset > Start)
        Next = std::min(Next, F.Offset);
    const auto Wide = static_cast<int64_t>(PowerOf2Ceil(Unit.End - Start));
    Fields.push_back({Start, Table.opaque(Start + Wide <= Next ? Wide : Unit.End - Start),
                      Unit.Name.empty() ? "bits" : Unit.Name});
  }
  return Table.record(std::move(Fields), Size, IsOpenEnded);
}

void TypeShapes::seal(const DIType &Class, StringRef Field) {
  const uint64_t Bytes = Class.getSizeInBits() / 8;
  if (const auto Size = static_cast<int64_t>(Bytes); Size > 0 && Size < Offset::Limit)
    Known[&Class] = Table.record({{0, Table.opaque(Size), Field.str()}}, Size);
}

Type *TypeShapes::typeFor(const Shape *Wanted) {
  Type *Made = StructType::create(wordsType(Table.context(), Wanted->Size, 1), "record");
  Known[Made] = Wanted;
  return Made;
}

void TypeShapes::pair(Type *Type, const DIType *Source) {
  auto *Struct = dyn_cast<StructType>(stripArrays(Type));
  const auto *Composite = dyn_cast_or_null<DICompositeType>(stripArrayTypes(Source));
  if (!Struct || Struct->isLiteral() || Known.contains(Struct) || !Struct->isSized() ||
      Struct->isScalableTy() || !describesStruct(Composite) || isUnion(Struct))
    return;
  const StructLayout *Layout = Table.dataLayout().getStructLayout(Struct);
  const Shape *Described = of(Composite);
  if (!Described || Described->Size != static_cast<int64_t>(Layout->getSizeInBytes()))
    return;
  Known[Struct] = Described;
  for (const DINode *Node : Composite->getElements())
    if (const DIDerivedType *Member = asDataMember(Node);
        Member && Member->getOffsetInBits() < Layout->getSizeInBits())
      pair(
          Struct->getElementType(Layout->getElementContainingOffset(Member->getOffsetInBits() / 8)),
          Member->getBaseType());
}

} // namespace rmstruct
