//===- Traits.cpp - What a module has, and what a pass does to it ---------===//

#include "fuzz/triage/Traits.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/ModuleSlotTracker.h"

#include <map>
#include <set>

using namespace llvm;

namespace rmstruct {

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

static StringRef operationOf(const Instruction &I) {
  if (isa<MemTransferInst>(I))
    return "memcpy";
  if (const auto *Call = dyn_cast<IntrinsicInst>(&I))
    return Intrinsic::getBaseName(Call->getIntrinsicID()).split('.').second;
  return isa<CallBase>(I) ? "call" : I.getOpcodeName();
}

/// \p Text without what follows each of \p Sigils: the names of values, or the numbers of metadata.
static std::string withoutNames(StringRef Text, StringRef Sigils) {
  std::string Kept;
  for (size_t At = 0; (At = Text.find_first_of(Sigils)) != StringRef::npos;) {
    const bool IsLocal = Text[At] == '%';
    Kept += Text.take_front(At + 1);
    Text = Text.drop_front(At + 1);
    if (IsLocal && Text.consume_front("\""))
      Text = Text.split('"').second;
    else
      Text = Text.drop_while([&](char C) {
        return isDigit(C) || (IsLocal && (isAlpha(C) || StringRef("-$._").contains(C)));
      });
  }
  return Kept + Text.str();
}

static std::string attributesOf(const AttributeList &List) {
  std::string Text;
  for (const unsigned Index : List.indexes())
    Text += ";" + List.getAsString(Index);
  return StringRef(Text).rtrim(';').str();
}

/// How often each line occurs, by its kind and its text.
using LineCounts = std::map<std::pair<std::string, std::string>, int64_t>;

static void countLinesOf(const Module &M, StringRef Sigils, int Sign, LineCounts &Counts) {
  ModuleSlotTracker Slots(&M);
  auto Count = [&](StringRef Kind, const Value &Line, const std::string &More) {
    std::string Text;
    raw_string_ostream Stream(Text);
    if (isa<Function>(Line))
      Line.printAsOperand(Stream, /*PrintType=*/false, Slots);
    else
      Line.print(Stream, Slots);
    Counts[{Kind.str(), withoutNames(Text + More, Sigils)}] += Sign;
  };
  for (const GlobalVariable &Global : M.globals())
    Count("global", Global, "");
  for (const Function &F : M) {
    // A declaration comes and goes with its calls.
    if (!F.isDeclaration())
      Count("function", F,
            " " + utostr(F.getLinkage()) + " " + utostr(F.arg_size()) +
                attributesOf(F.getAttributes()));
    for (const Instruction &I : instructions(F))
      Count(operationOf(I), I,
            isa<CallBase>(I) ? attributesOf(cast<CallBase>(I).getAttributes()) : "");
  }
}

std::vector<std::string> changesBetween(const Module &Before, const Module &After) {
  // The users of a value that is replaced say nothing. So names count only if nothing else differs.
  for (const StringRef Sigils : {"%!#", "!#"}) {
    LineCounts Counts;
    countLinesOf(Before, Sigils, -1, Counts);
    countLinesOf(After, Sigils, +1, Counts);
    std::map<std::string, std::set<bool>> AddedByKind;
    for (const auto &[Line, Count] : Counts)
      if (Count != 0)
        AddedByKind[Line.first].insert(Count > 0);
    std::vector<std::string> Changes;
    for (const auto &[Kind, Added] : AddedByKind)
      Changes.push_back((Added.size() > 1 ? "changes "
                         : *Added.begin() ? "adds "
                                          : "removes ") +
                        Kind);
    sort(Changes);
    if (!Changes.empty())
      return Changes;
  }
  return {};
}

} // namespace rmstruct
