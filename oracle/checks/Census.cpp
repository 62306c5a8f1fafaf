//===- Census.cpp - The struct types that a mode must not leave -----------===//

#include "oracle/checks/Census.h"

#include "oracle/Bench.h"
#include "support/Reach.h"
#include "support/Types.h"
#include "verify/StructCensus.h"

#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/Instructions.h"
#include "llvm/TargetParser/Triple.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace rmstruct {

/// Whether a register of one type can carry each scalar of the result, so that an array would do.
static bool fitsAnArray(Type *Result) {
  if (Result->isArrayTy())
    return Result->getArrayNumElements() > 0 && fitsAnArray(Result->getArrayElementType());
  if (Result->isStructTy())
    return Result->getNumContainedTypes() > 0 && all_of(Result->subtypes(), fitsAnArray);
  return !Result->isTargetExtTy() && !(Result->isVectorTy() && Result->isPtrOrPtrVectorTy());
}

/// Whether code that the module does not hold may call \p F, or be called in its place.
static bool meetsForeignCode(const Function &F) {
  const Module &M = *F.getParent();
  const TargetLibraryInfoImpl Library{Triple(M.getTargetTriple())};
  auto IsStandard = [&](const Function &Named) {
    LibFunc Known = NotLibFunc;
    return Named.isIntrinsic() || Library.getLibFunc(Named, Known);
  };
  auto IsTailCall = [](const User *U) {
    return isa<CallInst>(U) && cast<CallInst>(U)->isMustTailCall();
  };
  if (IsStandard(F) || F.getName() == "main" || !M.getModuleInlineAsm().empty() ||
      any_of(F.users(), IsTailCall) ||
      any_of(F, [](const BasicBlock &Block) { return Block.getTerminatingMustTailCall(); }))
    return true;
  // The C library calls back nothing that returns a struct.
  return F.hasAddressTaken() && any_of(M, [&](const Function &Other) {
           return Other.isDeclarationForLinker() && !Other.use_empty() &&
                  (Other.hasAddressTaken() || !IsStandard(Other));
         });
}

std::vector<std::string> structsLeft(const Module &M, const Options &Mode) {
  std::vector<std::string> Left = takeCensus(M).Left;
  if (!Left.empty() && !Mode.Top.empty() && any_of(M, isFlatKernel)) {
    const std::unique_ptr<Module> Kernel = CloneModule(M);
    Symbols Roots;
    for (Function &F : make_filter_range(*Kernel, isFlatKernel))
      Roots.insert(&F);
    keepOnlySymbols(*Kernel, reachedFrom(std::move(Roots)));
    return takeCensus(*Kernel).Left;
  }
  if (!Mode.WholeProgram || !Mode.Top.empty())
    return Left;
  for (const Function &F : M) {
    if (F.isDeclarationForLinker() || !holdsStruct(F.getReturnType()) ||
        !fitsAnArray(F.getReturnType()) || meetsForeignCode(F))
      continue;
    if (std::string Place = ("signature of @" + F.getName()).str(); !is_contained(Left, Place))
      Left.push_back(std::move(Place));
  }
  return Left;
}

} // namespace rmstruct
