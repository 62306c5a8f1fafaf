//===- Fields.cpp - Which bits of an input are which field ----------------===//

#include "oracle/prove/Fields.h"

#include "oracle/prove/Term.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/BinaryFormat/Dwarf.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace rmstruct::prove {
namespace {

class FieldCollector {
public:
  explicit FieldCollector(ArrayRef<std::string> WidthClasses) : WidthClasses(WidthClasses) {}
  void add(const DIType *Type, const std::string &Path, const std::string &Short, uint64_t Bit);

  std::vector<Field> Fields;

private:
  void addRows(const DICompositeType &Array, unsigned Rank, uint64_t Bits, const std::string &Path,
               const std::string &Short, uint64_t Bit);
  void addMembers(const DICompositeType &Record, const std::string &Path, const std::string &Short,
                  uint64_t Bit);
  void narrow(const DICompositeType &Class, MutableArrayRef<Field> Own) const;

  ArrayRef<std::string> WidthClasses;
};

} // namespace

std::string Field::print(const APInt &Value) const {
  SmallString<32> Text;
  if ((Type == Real || Type == LongDouble) && is_contained({32U, 64U, 80U}, Value.getBitWidth()))
    APFloat(floatFormat(Value.getBitWidth()), Value).toString(Text);
  else
    Value.toString(Text, 10, Type == Signed);
  return Text.str().str();
}

const DIType *plainType(const DIType *Type) {
  while (Type &&
         is_contained({dwarf::DW_TAG_typedef, dwarf::DW_TAG_const_type, dwarf::DW_TAG_volatile_type,
                       dwarf::DW_TAG_restrict_type, dwarf::DW_TAG_atomic_type},
                      Type->getTag()))
    Type = cast<DIDerivedType>(Type)->getBaseType();
  return Type;
}

static void addWords(std::vector<Field> &Fields, uint64_t Bytes, const std::string &Path,
                     const std::string &Short, uint64_t Bit) {
  const unsigned Each = Bytes % 4 == 0 ? 4 : Bytes % 2 == 0 ? 2 : 1;
  for (uint64_t Offset = 0; Offset < Bytes; Offset += Each) {
    const std::string Place = Each == Bytes ? "" : "[byte " + utostr(Offset) + "]";
    Fields.push_back({Path + Place, Short + Place, Bit + (8 * Offset), 8 * Each, 8 * Each});
  }
}

void FieldCollector::addRows(const DICompositeType &Array, unsigned Rank, uint64_t Bits,
                             const std::string &Path, const std::string &Short, uint64_t Bit) {
  if (Rank == Array.getElements().size())
    return add(Array.getBaseType(), Path, Short, Bit);
  const auto *Range = dyn_cast<DISubrange>(Array.getElements()[Rank]);
  const auto *Count = Range ? dyn_cast_if_present<ConstantInt *>(Range->getCount()) : nullptr;
  for (int64_t Index = 0; Count && Index < Count->getSExtValue(); ++Index) {
    const uint64_t Each = Bits / Count->getZExtValue();
    const std::string Place = "[" + itostr(Index) + "]";
    addRows(Array, Rank + 1, Each, Path + Place, Short + Place, Bit + (Index * Each));
  }
}

static const ConstantInt *firstArgument(const DICompositeType &Class, bool IsBool) {
  for (const DITemplateParameter *Each : Class.getTemplateParams())
    if (const auto *Given = dyn_cast<DITemplateValueParameter>(Each))
      if (const auto *Type = dyn_cast_or_null<DIBasicType>(plainType(Given->getType()));
          Type && (Type->getEncoding() == dwarf::DW_ATE_boolean) == IsBool)
        return mdconst::dyn_extract_or_null<ConstantInt>(Given->getValue());
  for (const DINode *Element : Class.getElements())
    if (Element->getTag() == dwarf::DW_TAG_inheritance && IsBool)
      if (const auto *Base = dyn_cast_or_null<DICompositeType>(
              plainType(cast<DIDerivedType>(Element)->getBaseType())))
        return firstArgument(*Base, IsBool);
  return nullptr;
}

void FieldCollector::narrow(const DICompositeType &Class, MutableArrayRef<Field> Own) const {
  const StringRef Name = Class.getName().split('<').first;
  const bool HasWidth =
      is_contained({"ap_int", "ap_uint", "ap_fixed", "ap_ufixed", "ac_int", "ac_fixed"}, Name) ||
      any_of(WidthClasses, [&](StringRef Given) {
        return Given == Name || Given.ends_with(("::" + Name).str());
      });
  const ConstantInt *Width = HasWidth ? firstArgument(Class, false) : nullptr;
  if (!Width || Own.empty())
    return;
  Field &Top = Own.back();
  const uint64_t Below = Top.FirstBit - Own.front().FirstBit;
  if (Width->getLimitedValue() <= Below || Width->getLimitedValue() - Below >= Top.Width)
    return;
  Top.Width = Width->getLimitedValue() - Below;
  if (const ConstantInt *IsSigned = firstArgument(Class, true))
    Top.Type = IsSigned->isZero() ? Field::Unsigned : Field::Signed;
}

void FieldCollector::addMembers(const DICompositeType &Record, const std::string &Path,
                                const std::string &Short, uint64_t Bit) {
  SmallVector<const DIDerivedType *> Members;
  for (const DINode *Element : Record.getElements())
    if (const auto *Member = dyn_cast<DIDerivedType>(Element);
        Member && !Member->isStaticMember() &&
        is_contained({dwarf::DW_TAG_member, dwarf::DW_TAG_inheritance}, Member->getTag()))
      Members.push_back(Member);
  const size_t First = Fields.size();
  for (const DIDerivedType *Member : Members) {
    // Debug info does not say where a virtual base is, so nothing can be taken for padding.
    if (Member->isVirtual()) {
      Fields.erase(Fields.begin() + First, Fields.end());
      return addWords(Fields, Record.getSizeInBits() / 8, Path, Short, Bit);
    }
    const std::string Name = Member->getName().empty() ? "" : "." + Member->getName().str();
    const size_t Before = Fields.size();
    add(Member->getBaseType(), Path + Name, Members.size() == 1 ? Short : Short + Name,
        Bit + Member->getOffsetInBits());
    if (!Member->isBitField() || Fields.size() == Before)
      continue;
    Field &Made = Fields.back();
    Made.Bits = Made.Width = Member->getSizeInBits();
    if (const auto *Unit = dyn_cast_or_null<ConstantInt>(Member->getStorageOffsetInBits()))
      Made.UnitBit = Bit + Unit->getZExtValue();
  }
  narrow(Record, MutableArrayRef(Fields).drop_front(First));
}

void FieldCollector::add(const DIType *Type, const std::string &Path, const std::string &Short,
                         uint64_t Bit) {
  Type = plainType(Type);
  if (!Type)
    return;
  const unsigned Bits = Type->getSizeInBits();
  if (const auto *Whole = dyn_cast<DICompositeType>(Type)) {
    if (Whole->getTag() == dwarf::DW_TAG_array_type && !Whole->isVector())
      return addRows(*Whole, 0, Whole->getSizeInBits(), Path, Short, Bit);
    if (!Whole->isForwardDecl() &&
        is_contained({dwarf::DW_TAG_structure_type, dwarf::DW_TAG_class_type}, Whole->getTag()))
      return addMembers(*Whole, Path, Short, Bit);
    return addWords(Fields, Bits / 8, Path, Short, Bit);
  }
  if (Bits == 0)
    return;
  Field &Made = Fields.emplace_back(Field{Path, Short, Bit, Bits, Bits});
  const auto *Basic = dyn_cast<DIBasicType>(Type);
  if (!Basic) {
    Made.Type = Field::Pointer;
    if (const auto *Derived = dyn_cast<DIDerivedType>(Type))
      Made.Target = Derived->getBaseType();
    return;
  }
  if (Basic->getSignedness() == DIBasicType::Signedness::Signed)
    Made.Type = Field::Signed;
  if (Basic->getEncoding() == dwarf::DW_ATE_float)
    Made.Type = Basic->getName() == "long double" ? Field::LongDouble : Field::Real;
  if (Basic->getEncoding() == dwarf::DW_ATE_boolean)
    Made.Width = 1;
  StringRef Digits = Basic->getName().split("_BitInt(").second;
  if (unsigned Width = 0; !Digits.consumeInteger(10, Width) && Width > 0)
    Made.Width = std::min(Width, Bits);
}

Layout Layout::of(const DIType *Type, ArrayRef<std::string> WidthClasses) {
  Type = plainType(Type);
  if (!Type || Type->isForwardDecl())
    return {};
  FieldCollector Found(WidthClasses);
  Found.add(Type, "", "", 0);
  sort(Found.Fields, [](auto &Left, auto &Right) { return Left.FirstBit < Right.FirstBit; });
  const uint64_t Bytes = Type->getSizeInBits() / 8;
  for (uint64_t End = 0; const Field &Each : Found.Fields)
    if (std::exchange(End, Each.FirstBit + Each.Bits) > Each.FirstBit || End > 8 * Bytes)
      return ofSize(Bytes);
  return {Bytes, std::move(Found.Fields)};
}

Layout Layout::ofSize(uint64_t Bytes) {
  Layout Made = {Bytes};
  addWords(Made.Fields, Bytes, "", "", 0);
  return Made;
}

static void addParts(std::vector<Field> &Fields, Type *Whole, const std::string &Path, uint64_t Bit,
                     const DataLayout &DL) {
  if (auto *Record = dyn_cast<StructType>(Whole))
    for (const auto [Index, Part] : enumerate(Record->elements()))
      addParts(Fields, Part, Path + "." + utostr(Index),
               Bit + DL.getStructLayout(Record)->getElementOffsetInBits(Index), DL);
  else if (auto *Row = dyn_cast<ArrayType>(Whole))
    for (uint64_t Index = 0; Index < Row->getNumElements(); ++Index)
      addParts(Fields, Row->getElementType(), Path + "[" + utostr(Index) + "]",
               Bit + (Index * DL.getTypeAllocSizeInBits(Row->getElementType())), DL);
  else if (const unsigned Bits = DL.getTypeSizeInBits(Whole).getKnownMinValue())
    Fields.push_back({Path, Path, Bit, Bits, Bits,
                      Whole->isPointerTy()         ? Field::Pointer
                      : Whole->isFloatingPointTy() ? Field::Real
                      : Bits > 1                   ? Field::Signed
                                                   : Field::Unsigned});
}

Layout Layout::of(Type *Whole, const DataLayout &DL) {
  if (!Whole->isSized())
    return {};
  Layout Made = {DL.getTypeAllocSize(Whole).getKnownMinValue()};
  addParts(Made.Fields, Whole, "", 0, DL);
  return Made;
}

std::vector<uint8_t> Layout::padding() const {
  std::vector<uint8_t> Spare(Bytes, 0xff);
  for (const Field &Each : Fields)
    for (uint64_t Bit = Each.FirstBit; Bit < Each.FirstBit + Each.Bits; ++Bit)
      Spare[Bit / 8] &= ~(1U << (Bit % 8));
  return Spare;
}

Align Layout::alignment() const {
  uint64_t Most = 1;
  for (const Field &Each : Fields)
    if (Each.Bits >= 8 && isPowerOf2_32(Each.Bits) && Each.UnitBit == Each.FirstBit) {
      if (Each.FirstBit % Each.Bits != 0)
        return {};
      Most = std::max<uint64_t>(Most, Each.Bits / 8);
    }
  return commonAlignment(Align(Most), Bytes);
}

static Origin describedAs(const Value &Place, const Function &F) {
  for (const Instruction &I : instructions(F))
    for (const DbgVariableRecord &Note : filterDbgVars(I.getDbgRecordRange())) {
      if (Note.getVariable()->getScope() != F.getSubprogram() ||
          !Note.getVariable()->isParameter() || Note.getDebugLoc().getInlinedAt() ||
          !is_contained(Note.location_ops(), &Place))
        continue;
      const auto Part = Note.getExpression()->getFragmentInfo();
      if (Note.getExpression()->getNumElements() == (Part ? 3 : 0))
        return {Note.getVariable(), Part ? Part->OffsetInBits / 8 : 0,
                Note.getType() == DbgVariableRecord::LocationType::Declare};
    }
  return {};
}

Origin originOf(const Argument &Given) {
  const Function &F = *Given.getParent();
  if (const Origin Direct = describedAs(Given, F); Direct.Variable)
    return Direct;
  // Clang stores it in its variable, or in a temporary that it copies there.
  for (const User *Next : Given.users()) {
    const auto *Store = dyn_cast<StoreInst>(Next);
    if (!Store || Store->getValueOperand() != &Given)
      continue;
    APInt Offset(F.getDataLayout().getIndexTypeSizeInBits(Store->getPointerOperandType()), 0);
    const Value *Slot = Store->getPointerOperand()->stripAndAccumulateConstantOffsets(
        F.getDataLayout(), Offset, true);
    Origin Found = describedAs(*Slot, F);
    for (const User *Other : Slot->users())
      if (const auto *Copy = dyn_cast<MemCpyInst>(Other);
          Copy && !Found.Variable && Copy->getRawSource() == Slot)
        Found = describedAs(*Copy->getRawDest(), F);
    if (Found.IsAddress)
      return {Found.Variable, Found.FirstByte + Offset.getZExtValue()};
  }
  return {};
}

} // namespace rmstruct::prove
