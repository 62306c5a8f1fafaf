//===- Observers.cpp - Code that may look at any memory of the program ----===//

#include "analysis/objects/Observers.h"

#include "analysis/objects/Library.h"
#include "kernel/TextCalls.h"
#include "support/Stop.h"

#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace rmstruct {
namespace {

/// Those that LLVM knows, but that run handlers or another process.
constexpr StringLiteral RunOtherCode[] = {"exit", "fork", "system", "popen"};

/// Those that LLVM does not know.
constexpr StringLiteral KeepToThemselves[] = {"__assert_fail",
                                              "__assert_rtn",
                                              "__ctype_b_loc",
                                              "__ctype_tolower_loc",
                                              "__ctype_toupper_loc",
                                              "__errno_location",
                                              "__stack_chk_fail",
                                              "__dynamic_cast",
                                              "_exit",
                                              "_Exit",
                                              "_setjmp",
                                              "abort",
                                              "clock",
                                              "clock_gettime",
                                              "fegetround",
                                              "rand",
                                              "random",
                                              "srand",
                                              "srandom",
                                              "tolower",
                                              "toupper"};

/// Parts of the symbols of the C++ library's streams, strings and exceptions. Its containers follow
/// links to memory that they are not passed.
constexpr StringLiteral OfStandardLibrary[] = {
    "_ZNSo", "_ZNSi",   "basic_ostream", "basic_ios", "ios_base",  "St5ctype", "basic_string",
    "_ZNSa", "_throw_", "_error",        "exception", "bad_alloc", "terminate"};

bool isStandardSymbol(StringRef Name) {
  return any_of(std::array{"_ZSt", "_ZNS", "_ZNKS"},
                [&](StringRef Prefix) { return Name.starts_with(Prefix); });
}

bool isPlainIntrinsic(const IntrinsicInst &Call) {
  using namespace Intrinsic;
  return isa<MemIntrinsic>(Call) || Call.isAssumeLikeIntrinsic() || !Call.mayReadOrWriteMemory() ||
         is_contained({vastart, vaend, vacopy, stacksave, stackrestore, prefetch},
                      Call.getIntrinsicID()) ||
         none_of(Call.args(), [](const Use &U) { return U->getType()->isPtrOrPtrVectorTy(); });
}

} // namespace

bool runsOwnBody(const Function &F) {
  const bool MayBeHidden = F.hasLinkOnceODRLinkage() && !F.hasAddressTaken();
  return (F.hasExactDefinition() || MayBeHidden) && !F.hasFnAttribute(Attribute::Naked);
}

bool keepsToItsArguments(const CallBase &Call, const TargetLibraryInfoImpl &Library) {
  if (const auto *Builtin = dyn_cast<IntrinsicInst>(&Call))
    return isPlainIntrinsic(*Builtin);
  if (Call.doesNotAccessMemory())
    return true;
  const auto *Callee = dyn_cast<Function>(Call.getCalledOperand());
  if (!Callee)
    return false;
  const StringRef Name = Callee->getName();
  if (Name.starts_with("_Z") && Name.ends_with(HiddenTextSuffix))
    return true;
  if (isStandardSymbol(Name))
    return any_of(OfStandardLibrary, [&](StringRef Part) { return Name.contains(Part); });
  if (isSimulationCode(*Callee) || Name == "__clang_call_terminate")
    return true;
  LibFunc Known;
  return Callee->isDeclarationForLinker() && !is_contained(RunOtherCode, Name) &&
         (Library.getLibFunc(Name, Known) || is_contained(KeepToThemselves, Name) ||
          Name.starts_with("__cxa_") || !libraryCallOf(Call).Blocks.empty());
}

bool synchronisesThreads(const Instruction &I) {
  // The guard of a static local orders its initialisation, and no more.
  const auto *Load = dyn_cast<LoadInst>(&I);
  return I.isAtomic() && !(Load && Load->getPointerOperand()->getName().starts_with("_ZGV"));
}

} // namespace rmstruct
