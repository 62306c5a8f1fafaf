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

bool Cause::explains(const Cause &Other, bool OtherIsReduced) const {
  if (Outcome != Other.Outcome || Signature != Other.Signature)
    return false;
  // A fault that needs nothing special would otherwise swallow every other.
  if (Constructs.empty() && OtherIsReduced)
    return Other.Constructs.empty();
  return std::ranges::includes(Other.Constructs, Constructs);
}

std::string Cause::id() const {
  uint64_t Hash = xxh3_64bits(Signature + "\n" + join(Constructs, ","));
  return nameOf(Outcome).str() + "-" + utohexstr(Hash >> 40, /*LowerCase=*/true, /*Width=*/6);
}

std::string Cause::title() const {
  std::string Text = nameOf(Outcome).str();
  if (!Signature.empty())
    Text += ": " + Signature;
  return Constructs.empty() ? Text : Text + " with " + join(Constructs, ", ");
}

/// Loads, constant addresses, arithmetic, branches and output are in nearly every program, and
/// say nothing about a fault.
static StringRef constructOf(const Instruction &I) {
  if (isa<MemTransferInst>(I))
    return "memcpy";
  if (isa<MemSetInst>(I))
    return "memset";
  if (const auto *Call = dyn_cast<CallBase>(&I)) {
    const Function *Callee = Call->getCalledFunction();
    if (!Callee)
      return "indirect call";
    return Callee->isDeclaration() && Callee->getName().ends_with("alloc") ? "heap" : "";
  }
  if (const auto *Element = dyn_cast<GetElementPtrInst>(&I))
    return Element->hasAllConstantIndices() ? "" : "run-time index";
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
  std::set<StringRef> Found;
  for (const Function &F : M) {
    if (any_of(F.args(), [](const Argument &Parameter) { return !Parameter.use_empty(); }))
      Found.insert("argument");
    for (const Instruction &I : instructions(F))
      Found.insert(constructOf(I));
  }
  Found.erase("");
  return {Found.begin(), Found.end()};
}

} // namespace rmstruct
