//===- VendorArithmetic.cpp - Give ap_int one operator for each operation -===//

#include "kernel/VendorArithmetic.h"

#include "layout/TypeShapes.h"
#include "support/SourceNames.h"

#include "llvm/BinaryFormat/Dwarf.h"
#include "llvm/IR/IRBuilder.h"

using namespace llvm;

namespace rmstruct {
namespace {

constexpr unsigned ModelWordBits = 64;

/// An `ap_private`: one integer, or words of 64 bits with the lowest first. The bits above its
/// width extend it.
struct ModelNumber {
  unsigned Width;
  bool IsSigned;
  unsigned StoredBits;

  static std::optional<ModelNumber> of(const DIType *Type) {
    Type = stripQualifiers(Type);
    if (Type && Type->getTag() == dwarf::DW_TAG_reference_type)
      Type = stripQualifiers(cast<DIDerivedType>(Type)->getBaseType());
    StringRef Name = Type ? Type->getName() : "";
    ModelNumber Made = {0, false, Type ? static_cast<unsigned>(Type->getSizeInBits()) : 0};
    if (!Name.consume_front("ap_private<") || Name.consumeInteger(10, Made.Width) ||
        !isLibraryFile(Type->getFilename()) || Made.Width == 0 || Made.Width > Made.StoredBits)
      return std::nullopt;
    Made.IsSigned = Name.starts_with(", true");
    const bool IsPlain = Made.Width <= ModelWordBits
                             ? Made.StoredBits <= ModelWordBits
                             : Made.StoredBits == alignTo(Made.Width, ModelWordBits);
    return IsPlain ? std::optional(Made) : std::nullopt;
  }

  unsigned wordBits() const { return std::min(StoredBits, ModelWordBits); }

  Value *load(IRBuilderBase &Builder, Value *Address, Type *Wanted) const {
    Value *All = nullptr;
    for (unsigned Low = 0; Low < StoredBits; Low += wordBits()) {
      Value *Word =
          Builder.CreateZExt(Builder.CreateAlignedLoad(Builder.getIntNTy(wordBits()),
                                                       wordAt(Builder, Address, Low), Align(1)),
                             Builder.getIntNTy(StoredBits));
      All = All ? Builder.CreateOr(All, Builder.CreateShl(Word, Low)) : Word;
    }
    return Builder.CreateIntCast(Builder.CreateTrunc(All, Builder.getIntNTy(Width)), Wanted,
                                 IsSigned);
  }

  void store(IRBuilderBase &Builder, Value *Address, Value *Number) const {
    Value *All = Builder.CreateIntCast(Builder.CreateTrunc(Number, Builder.getIntNTy(Width)),
                                       Builder.getIntNTy(StoredBits), IsSigned);
    for (unsigned Low = 0; Low < StoredBits; Low += wordBits())
      Builder.CreateAlignedStore(Builder.CreateTrunc(Low ? Builder.CreateLShr(All, Low) : All,
                                                     Builder.getIntNTy(wordBits())),
                                 wordAt(Builder, Address, Low), Align(1));
  }

  static Value *wordAt(IRBuilderBase &Builder, Value *Address, unsigned Low) {
    return Low ? Builder.CreateConstGEP1_64(Builder.getInt8Ty(), Address, Low / 8) : Address;
  }
};

std::optional<Instruction::BinaryOps> operationOf(StringRef Member, ModelNumber Left,
                                                  ModelNumber Right) {
  if (Member.starts_with("operator*=<") && Left.Width > ModelWordBits)
    return Instruction::Mul;
  if (Left.Width != Right.Width || Left.IsSigned != Right.IsSigned)
    return std::nullopt;
  Member = Member.split('<').first;
  if (Member == "sdiv" || (Member == "udiv" && !Left.IsSigned))
    return Left.IsSigned ? Instruction::SDiv : Instruction::UDiv;
  if (Member == "srem" || (Member == "urem" && !Left.IsSigned))
    return Left.IsSigned ? Instruction::SRem : Instruction::URem;
  return std::nullopt;
}

} // namespace

void replaceVendorArithmetic(Function &F) {
  const DISubprogram *Source = F.getSubprogram();
  const auto Left =
      ModelNumber::of(Source ? dyn_cast_or_null<DIType>(Source->getScope()) : nullptr);
  // The result, `this` and one operand.
  if (!Left || !Source->getType() || Source->getType()->getTypeArray().size() != 3)
    return;
  const auto Right = ModelNumber::of(Source->getType()->getTypeArray()[2]);
  const auto Does = Right ? operationOf(Source->getName(), *Left, *Right) : std::nullopt;
  const bool IsInPlace = Does == Instruction::Mul;
  if (!Does || F.arg_size() != (IsInPlace ? 2 : 3) || F.hasStructRetAttr() == IsInPlace ||
      !(IsInPlace ? F.getReturnType()->isPointerTy() : F.getReturnType()->isVoidTy()))
    return;
  for (BasicBlock &Block : F)
    Block.dropAllReferences();
  F.erase(F.begin(), F.end());
  IRBuilder<> Builder(BasicBlock::Create(F.getContext(), "entry", &F));
  Builder.SetCurrentDebugLocation(
      DILocation::get(F.getContext(), Source->getLine(), 0, F.getSubprogram()));
  // The model divides the least number by -1 without a trap.
  Type *Wide = Builder.getIntNTy(Left->Width + (!IsInPlace && Left->IsSigned));
  Value *First = Left->load(Builder, F.getArg(F.arg_size() - 2), Wide);
  Value *Second = Right->load(Builder, F.getArg(F.arg_size() - 1), Wide);
  Left->store(Builder, F.getArg(0), Builder.CreateBinOp(*Does, First, Second));
  Builder.CreateRet(IsInPlace ? F.getArg(0) : nullptr);
}

} // namespace rmstruct
