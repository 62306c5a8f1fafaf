//===- PragmaFlow.cpp - Give memory the pragmas of the pointers to it -----===//

#include "kernel/PragmaFlow.h"

#include "layout/SourceParts.h"
#include "layout/TypeShapes.h"
#include "support/Pragmas.h"
#include "support/SourceNames.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Operator.h"

using namespace llvm;

namespace rmstruct {
namespace {

/// Debug info may be cyclic.
constexpr unsigned MaxMemberDepth = 64;

/// Where a pointer leads in a variable, whichever elements it selects on the way.
struct MemberPlace {
  std::string Path;
  /// The dimensions of all arrays on the way, and of those at its end.
  unsigned Rank = 0;
};

unsigned rankOf(const DIType *Type) {
  unsigned Rank = 0;
  for (Type = stripQualifiers(Type);
       Type && Type->getTag() == dwarf::DW_TAG_array_type && Rank < MaxMemberDepth;
       Type = stripQualifiers(cast<DICompositeType>(Type)->getBaseType()))
    Rank += std::max(cast<DICompositeType>(Type)->getElements().size(), 1U);
  return Rank;
}

/// The outermost \p Wanted, or array of them, at byte \p At of a \p Whole.
std::optional<MemberPlace> findMember(const DIType *Whole, uint64_t At, const DIType *Wanted) {
  MemberPlace Place;
  Wanted = stripArrayTypes(Wanted);
  for (unsigned Depth = 0; Depth < MaxMemberDepth; ++Depth) {
    Place.Rank += rankOf(Whole);
    Whole = stripArrayTypes(Whole);
    if (!Whole || !Wanted || Whole->getSizeInBits() < 8)
      break;
    At %= Whole->getSizeInBits() / 8;
    if (Whole->getName() == Wanted->getName() && Whole->getSizeInBits() == Wanted->getSizeInBits())
      return Place;
    const auto Members = dataMembersOf(Whole);
    const auto Inner = find_if(reverse(Members), [&](const DIDerivedType *Member) {
      return Member->getOffsetInBits() <= 8 * At;
    });
    if (Inner == Members.rend())
      break;
    Place.Path += pathOfMember(**Inner);
    At -= (*Inner)->getOffsetInBits() / 8;
    Whole = (*Inner)->getBaseType();
  }
  return std::nullopt;
}

/// Gives the variable or parameter that \p Pointer leads into, and the offset there with each
/// run-time index at 0.
std::pair<Value *, uint64_t> rootOf(Value *Pointer, const DataLayout &DL) {
  int64_t At = 0;
  for (;
       auto *Step = dyn_cast<GEPOperator>(Pointer = Pointer->stripPointerCastsSameRepresentation());
       Pointer = Step->getPointerOperand()) {
    SmallVector<Value *, 4> Indices;
    for (Value *Index : Step->indices())
      Indices.push_back(isa<ConstantInt>(Index)
                            ? Index
                            : ConstantInt::get(Type::getInt32Ty(Index->getContext()), 0));
    if (Step->getSourceElementType()->isScalableTy())
      break;
    At += DL.getIndexedOffsetInType(Step->getSourceElementType(), Indices);
  }
  return {Pointer, std::max<int64_t>(At, 0)};
}

/// The dimensions that the source can subscript in \p Param to get to \p Member.
unsigned rankOf(const PointerParameter &Param, StringRef Member) {
  return !Param.IsReference && !Param.IsByValue && Member.empty();
}

/// Returns the caller, if that has gained a pragma on a parameter of its own.
Function *passToArgument(Pragma P, const PointerParameter &Param, Value &Passed,
                         const DataLayout &DL) {
  const auto [Root, At] = rootOf(&Passed, DL);
  auto *Outer = dyn_cast<Argument>(Root);
  const PointerParameter From = Outer ? pointerParameterOf(*Outer) : PointerParameter();
  const DIVariable *Variable = Outer ? nullptr : sourceVariableOf(*Root);
  const std::optional<MemberPlace> Place =
      findMember(Variable ? Variable->getType() : From.Target, At, Param.Target);
  if (!Place)
    return nullptr;
  const std::string Member = P.Subject.substr(Param.Name.size());
  const unsigned Inside = rankOf(Param.Target) + rankOf(Param, Member);
  const unsigned Outside = Place->Rank + (Outer ? rankOf(From, Place->Path + Member) : 0);
  P.addOuterDimensions(Outside - std::min(Inside, Outside));
  P.Subject = From.Name + Place->Path + Member;
  Value &Holder = Outer ? *Outer->getParent() : *Root;
  return addPragmas(Holder, {P}) ? dyn_cast<Function>(&Holder) : nullptr;
}

Pragmas memoryPragmasOf(const Function &F, StringRef Parameter) {
  Pragmas All = pragmasOfPort(F, Parameter);
  erase_if(All, [&](const Pragma &P) {
    return P.Name == "interface" || P.Name == "cache" || P.Subject.size() < Parameter.size();
  });
  return All;
}

/// A struct that is passed by value is the callee's own memory.
void passToCopies(Function &F) {
  for (Instruction &I : F.getEntryBlock())
    if (const auto *Copy =
            dyn_cast_or_null<DILocalVariable>(isa<AllocaInst>(I) ? sourceVariableOf(I) : nullptr);
        Copy && Copy->isParameter())
      for (Pragma P : memoryPragmasOf(F, Copy->getName())) {
        P.Subject.erase(0, Copy->getName().size());
        addPragmas(I, {P});
      }
}

} // namespace

void passPragmasToMemories(Function &Top) {
  Module &M = *Top.getParent();
  SetVector<Function *> Work;
  for (Function &F : M)
    if (!F.isDeclaration() && !pragmasOf(F).empty())
      Work.insert(&F);
  while (!Work.empty()) {
    Function &F = *Work.pop_back_val();
    if (&F == &Top)
      continue;
    passToCopies(F);
    for (Argument &Own : F.args()) {
      if (!Own.getType()->isPointerTy())
        continue;
      const PointerParameter Param = pointerParameterOf(Own);
      for (const Pragma &P : memoryPragmasOf(F, Param.Name))
        for (User *U : F.users())
          if (auto *Call = dyn_cast<CallBase>(U);
              Call && Call->getCalledFunction() == &F && !Own.hasByValAttr())
            if (Function *Caller = passToArgument(P, Param, *Call->getArgOperand(Own.getArgNo()),
                                                  M.getDataLayout()))
              Work.insert(Caller);
    }
  }
}

} // namespace rmstruct
