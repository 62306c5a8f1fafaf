//===- LocalNames.cpp - What to call the variable that holds a value ------===//

#include "emit/LocalNames.h"

#include "layout/SourceParts.h"
#include "layout/TypeShapes.h"
#include "support/LLVMCompat.h"
#include "support/SourceNames.h"
#include "support/Types.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace rmstruct {

std::string withoutSuffixes(StringRef Name) {
  SmallVector<StringRef, 4> Parts;
  for (const StringRef Part : split(Name, '.'))
    if (const StringRef Word = Part.rtrim("0123456789");
        !Word.empty() && Word != "sroa" &&
        (Parts.empty() || !is_contained({"i", "addr", "ph", "lcssa", "local"}, Word)))
      Parts.push_back(Part);
  return join(split(join(Parts, "."), ".V.VAL"), "");
}

static bool isInlined(const DbgVariableRecord &Record) {
  return Record.getDebugLoc().getInlinedAt();
}

/// The best of the variables that \p V is the value of, or a member of.
static const DbgVariableRecord *sourceRecordOf(Value &V) {
  const std::string Promoted = withoutSuffixes(V.getName());
  auto Distance = [&](const DbgVariableRecord *Record) {
    const DILocalVariable &Variable = *Record->getVariable();
    return std::tuple(isInlined(*Record), Variable.getName() != Promoted,
                      isInlined(*Record) && Variable.isParameter(), Variable.getLine());
  };
  const DbgVariableRecord *Best = nullptr;
  for (const DbgVariableRecord *Record : debugValuesOf(V))
    if (!Record->getExpression()->isComplex() && !Record->hasArgList() &&
        !Record->getVariable()->getName().empty() && !Record->getVariable()->isArtificial() &&
        !isLibraryFile(Record->getVariable()->getFilename()) &&
        (!Best || Distance(Record) < Distance(Best)))
      Best = Record;
  return Best;
}

const DILocalVariable *ownVariableOf(Value &V) {
  const DbgVariableRecord *Record = sourceRecordOf(V);
  return Record && !isInlined(*Record) && !Record->getExpression()->isFragment()
             ? Record->getVariable()
             : nullptr;
}

/// Adds the path to the member of \p Type at the bit \p At to \p Made, and takes its sign.
static void describeMember(const DIType *Type, uint64_t At, LocalName &Made) {
  constexpr unsigned MaxMemberDepth = 16;
  for (unsigned Depth = 0; Depth < MaxMemberDepth; ++Depth) {
    const auto Members = dataMembersOf(Type = stripQualifiers(Type));
    const auto Holder = find_if(reverse(Members), [&](const DIDerivedType *Member) {
      return Member->getOffsetInBits() <= At;
    });
    if (Holder == Members.rend())
      break;
    Made.Hint += Members.size() > 1 ? pathOfMember(**Holder) : "";
    At -= (*Holder)->getOffsetInBits();
    Type = (*Holder)->getBaseType();
  }
  if (const auto *Number = dyn_cast_or_null<DIBasicType>(Type); Number && Number->getSignedness())
    Made.IsSigned = Number->getSignedness() == DIBasicType::Signedness::Signed;
}

std::optional<LocalName> nameInSource(Value &V) {
  const DbgVariableRecord *Record = sourceRecordOf(V);
  if (!Record)
    return std::nullopt;
  const DILocalVariable &Variable = *Record->getVariable();
  LocalName Made = {!isInlined(*Record)      ? NameOrigin::OwnVariable
                    : Variable.isParameter() ? NameOrigin::InlinedParameter
                                             : NameOrigin::InlinedVariable,
                    Variable.getName().str()};
  const auto Part = Record->getExpression()->getFragmentInfo();
  describeMember(Variable.getType(), Part ? Part->OffsetInBits : 0, Made);
  return Made;
}

std::optional<bool> isResultSigned(const Function &F) {
  LocalName Result = {NameOrigin::None, ""};
  describeMember(resultTypeOf(F), 0, Result);
  return Result.IsSigned;
}

/// The array that \p I is read from, or else one that it is written to.
static Value *memoryOf(Instruction &I, const Unit &File) {
  if (isa<LoadInst>(I) || fifoOperationOf(I) == "read")
    return File.placeOf(I.getOperand(0), false).Root;
  if (isa<SExtInst, ZExtInst>(I) && isa<LoadInst>(I.getOperand(0)))
    return memoryOf(*cast<LoadInst>(I.getOperand(0)), File);
  for (User *U : I.users())
    if (isa<StoreInst>(U) || fifoOperationOf(*cast<Instruction>(U)) == "write")
      return File.placeOf(U->getOperand(isa<StoreInst>(U)), false).Root;
  return nullptr;
}

static std::string nameOfOperation(const Instruction &I) {
  if (const auto *Call = dyn_cast<CallInst>(&I); Call && Call->getCalledFunction())
    return fifoOperationOf(I).empty() ? sourceNameOf(*Call->getCalledFunction()) + ".result"
                                      : fifoOperationOf(I).str();
  if (I.getType()->isIntegerTy(1))
    return "flag";
  if (any_of(I.users(), IsaPred<GetElementPtrInst>))
    return "index";
  switch (I.getOpcode()) {
  case Instruction::Add:
  case Instruction::FAdd:
    return "sum";
  case Instruction::Sub:
  case Instruction::FSub:
    return "difference";
  case Instruction::Mul:
  case Instruction::FMul:
    return "product";
  case Instruction::SDiv:
  case Instruction::UDiv:
  case Instruction::FDiv:
    return "quotient";
  default:
    return I.isBitwiseLogicOp() || I.isShift() ? "bits" : "value";
  }
}

/// Promotion calls a phi after its slot and a number. Clang's own slots have no name worth keeping.
static bool isPromotedVariable(const Instruction &I) {
  const StringRef Name = I.getName();
  return isa<PHINode>(I) && !isTemporary(Name) && !Name.starts_with("_") &&
         !Name.starts_with("cleanup.") && any_of(drop_begin(split(Name, '.')), [](StringRef Part) {
           return !Part.empty() && all_of(Part, isDigit);
         });
}

LocalName nameOf(Instruction &I, Unit &File) {
  LocalName Made = nameInSource(I).value_or(LocalName{NameOrigin::Operation, nameOfOperation(I)});
  if (Made.Origin < NameOrigin::Promoted && isPromotedVariable(I))
    return {NameOrigin::Promoted, withoutSuffixes(I.getName()), Made.IsSigned};
  if (Value *Root = Made.Origin < NameOrigin::Memory ? memoryOf(I, File) : nullptr)
    return {NameOrigin::Memory, File.arrayOf(Root).Name + ".value",
            isa<SExtInst, ZExtInst>(I) || File.arrayOf(Root).Element.IsSigned};
  return Made;
}

} // namespace rmstruct
