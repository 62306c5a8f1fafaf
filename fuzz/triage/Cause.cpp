//===- Cause.cpp - When two failures are the same fault -------------------===//

#include "fuzz/triage/Cause.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/xxhash.h"

#include <set>

using namespace llvm;

namespace rmstruct {

bool Cause::isLike(const Cause &Other) const {
  return std::tie(Outcome, Signature, Culprit, Pipeline) ==
         std::tie(Other.Outcome, Other.Signature, Other.Culprit, Other.Pipeline);
}

/// A reducer sheds these whenever it can, so a module that keeps one has a fault of its own.
static bool isTelling(StringRef Construct) {
  return Construct.starts_with("call of ") ||
         is_contained({"byte offset", "heap", "optimisation afterwards", "own allocator"},
                      Construct);
}

bool Cause::explains(const Cause &Other, bool OtherIsMinimal) const {
  if (!isLike(Other) || !std::ranges::includes(Other.Constructs, Constructs))
    return false;
  if (!OtherIsMinimal)
    return true;
  // A fault that needs nothing special would otherwise swallow every other.
  if (Constructs.empty())
    return Other.Constructs.empty();
  return count_if(Constructs, isTelling) == count_if(Other.Constructs, isTelling);
}

std::string hashedName(StringRef Kind, StringRef Text) {
  return Kind.str() + "-" + utohexstr(xxh3_64bits(Text) >> 40, /*LowerCase=*/true, /*Width=*/6);
}

std::string Cause::id() const {
  return hashedName(nameOf(Outcome), Signature + "\n" + join(Constructs, ",") +
                                         (Culprit.empty() ? "" : "\n" + Culprit + "\n" + Pipeline));
}

std::string Cause::title() const {
  std::string Text = nameOf(Outcome).str();
  if (!Signature.empty())
    Text += ": " + Signature;
  return Constructs.empty() ? Text : Text + " with " + join(Constructs, ", ");
}

static bool isAllocator(StringRef Name) {
  return Name.ends_with("alloc") || Name.starts_with("_Znw") || Name.starts_with("_Zna");
}

static std::string constructOfCall(const CallBase &Call) {
  const Function *Callee = Call.getCalledFunction();
  if (!Callee)
    return "indirect call";
  const StringRef Name = Callee->getName();
  if (!Callee->isDeclaration() || Callee->isIntrinsic())
    return "";
  if (isAllocator(Name))
    return "heap";
  // Output and the end of a program show a fault, and have no part in it.
  if (Name.starts_with("_") ||
      is_contained({"printf", "puts", "putchar", "free", "exit", "abort"}, Name))
    return "";
  return "call of " + Name.str();
}

/// Loads, constant addresses, arithmetic, branches and output are in nearly every program, and
/// say nothing about a fault.
static std::string constructOf(const Instruction &I) {
  if (isa<MemTransferInst>(I))
    return "memcpy";
  if (isa<MemSetInst>(I))
    return "memset";
  if (const auto *Call = dyn_cast<CallBase>(&I))
    return constructOfCall(*Call);
  if (const auto *Element = dyn_cast<GetElementPtrInst>(&I)) {
    if (Element->hasAllConstantIndices())
      return "";
    return Element->getSourceElementType()->isIntegerTy(8) ? "byte offset" : "run-time index";
  }
  if (isa<InsertValueInst, ExtractValueInst>(I))
    return "aggregate value";
  if (isa<PtrToIntInst>(I) || (isa<ICmpInst>(I) && I.getOperand(0)->getType()->isPointerTy()))
    return "pointer comparison";
  if (isa<PHINode, SelectInst>(I) && I.getType()->isPointerTy())
    return "pointer choice";
  if (isa<LoadInst>(I) && I.getType()->isPointerTy())
    return "stored pointer";
  if (I.getType()->isVectorTy())
    return "vector";
  if (I.isShift())
    return "shift";
  if (isa<SExtInst>(I))
    return "sign extension";
  return isa<StoreInst>(I) ? "store" : "";
}

std::vector<std::string> constructsOf(const Module &M) {
  std::set<std::string> Found;
  for (const Function &F : M) {
    if (!F.isDeclaration() && F.getName().starts_with("_Zn") && isAllocator(F.getName()))
      Found.insert("own allocator");
    if (any_of(F.args(), [](const Argument &Parameter) { return !Parameter.use_empty(); }))
      Found.insert("argument");
    for (const Instruction &I : instructions(F))
      Found.insert(constructOf(I));
  }
  Found.erase("");
  return {Found.begin(), Found.end()};
}

} // namespace rmstruct
