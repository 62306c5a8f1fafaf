//===- VendorArithmetic.cpp - Give ap_int one operator for each operation -===//

#include "kernel/VendorArithmetic.h"

#include "layout/TypeShapes.h"
#include "support/Reach.h"
#include "support/SourceNames.h"

#include "llvm/ADT/StringSwitch.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/BinaryFormat/Dwarf.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"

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
    // The rest is padding.
    Made.StoredBits = std::min<unsigned>(Made.StoredBits, alignTo(Made.Width, ModelWordBits));
    return Made;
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

  Value *bitsOf(IRBuilderBase &Builder, Value *Number) const {
    return Builder.CreateIntCast(Builder.CreateTrunc(Number, Builder.getIntNTy(Width)),
                                 Builder.getIntNTy(StoredBits), IsSigned);
  }

  void store(IRBuilderBase &Builder, Value *Address, Value *Number) const {
    Value *All = bitsOf(Builder, Number);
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

/// Only for text that all versions of the headers read alike. A \p Radix of 0 goes by the prefix.
std::optional<APInt> valueOfLiteral(StringRef Text, unsigned Radix, unsigned Width) {
  const bool IsNegative = Text.consume_front("-");
  const unsigned Prefixed = StringSwitch<unsigned>(Text.take_front(2).lower())
                                .Case("0b", 2)
                                .Case("0o", 8)
                                .Case("0d", 10)
                                .Case("0x", 16)
                                .Default(0);
  Radix = Radix ? Radix : Prefixed ? Prefixed : 10;
  APInt Number;
  if ((Prefixed && (IsNegative || Prefixed != Radix)) || !is_contained({2U, 8U, 10U, 16U}, Radix) ||
      Text.drop_front(Prefixed ? 2 : 0).getAsInteger(Radix, Number) ||
      Number.getActiveBits() > Width)
    return std::nullopt;
  return IsNegative ? -Number.zextOrTrunc(Width) : Number.zextOrTrunc(Width);
}

/// The model that \p F fills, if it is a constructor of `ap_int` or `ap_uint` from text.
std::optional<ModelNumber> numberParsedBy(Function &F) {
  StringRef Name = F.getName();
  unsigned Width = 0;
  if (!(Name.consume_front("_ZN6ap_intILi") || Name.consume_front("_ZN7ap_uintILi")) ||
      Name.consumeInteger(10, Width) ||
      !is_contained({"EEC1EPKc", "EEC2EPKc", "EEC1EPKca", "EEC2EPKca"}, Name.split('.').first))
    return std::nullopt;
  // The model of the number itself is the first that the constructor reaches.
  for (const GlobalValue *Symbol : symbolsReachedFrom(F))
    if (const auto *Member = dyn_cast<Function>(Symbol);
        Member && Member->getSubprogram() && Member->getSubprogram()->getName() == "fromString")
      if (const auto Made = ModelNumber::of(dyn_cast<DIType>(Member->getSubprogram()->getScope())))
        return Made->Width == Width ? Made : std::nullopt;
  return std::nullopt;
}

} // namespace

void foldVendorLiterals(Function &F) {
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    auto *Call = dyn_cast<CallInst>(&I);
    StringRef Text;
    if (!Call || !Call->getCalledFunction() || Call->arg_size() < 2 || !Call->use_empty() ||
        !Call->getArgOperand(1)->getType()->isPointerTy() ||
        !getConstantStringInfo(Call->getArgOperand(1), Text))
      continue;
    const std::optional<ModelNumber> Made = numberParsedBy(*Call->getCalledFunction());
    IRBuilder<> Builder(Call);
    const auto *Radix =
        Call->arg_size() > 2 ? dyn_cast<ConstantInt>(Call->getArgOperand(2)) : Builder.getInt8(0);
    if (const std::optional<APInt> Number =
            Made && Radix ? valueOfLiteral(Text, Radix->getZExtValue(), Made->Width)
                          : std::nullopt) {
      Made->store(Builder, Call->getArgOperand(0), Builder.getInt(*Number));
      Call->eraseFromParent();
    }
  }
}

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
  Type *Returned = F.getReturnType();
  const bool IsInRegister = Returned->isIntegerTy(Left->wordBits()) && Left->Width <= ModelWordBits;
  if (!Does || F.arg_size() != 2U + F.hasStructRetAttr() ||
      !(IsInPlace ? Returned->isPointerTy()
                  : IsInRegister || (F.hasStructRetAttr() && Returned->isVoidTy())))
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
  Value *Result = Builder.CreateBinOp(*Does, First, Second);
  if (!IsInRegister)
    Left->store(Builder, F.getArg(0), Result);
  Builder.CreateRet(IsInRegister ? Left->bitsOf(Builder, Result)
                    : IsInPlace  ? F.getArg(0)
                                 : nullptr);
}

} // namespace rmstruct
