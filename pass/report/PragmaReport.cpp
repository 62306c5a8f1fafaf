//===- PragmaReport.cpp - Where each pragma has ended up ------------------===//

#include "report/PragmaReport.h"

#include "support/Reach.h"
#include "support/SourceNames.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"

#include <set>

using namespace llvm;

namespace rmstruct {
namespace {

void addPragmasIn(Function &F, std::vector<PragmaReport> &Found) {
  auto Add = [&](const Pragmas &All, StringRef Holder, StringRef Name) {
    for (const Pragma &P : All)
      Found.push_back({P, Holder, Name.str(), F.getName().str()});
  };
  Add(pragmasOfFunction(F), "function", "");
  for (const Argument &Param : F.args())
    Add(pragmasOfPort(F, Param.getName()), "port", Param.getName());
  SmallPtrSet<const MDNode *, 8> Loops;
  for (const Instruction &I : instructions(F)) {
    Add(pragmasOf(I), "variable", I.getName());
    if (const MDNode *ID = I.getMetadata(LLVMContext::MD_loop); ID && Loops.insert(ID).second)
      Add(pragmasOfLoop(ID), "loop", labelOfLoop(ID));
  }
}

/// Whether to lose its holder is no more than what \p P asks for.
bool isFulfilledByRemoval(const Pragma &P) {
  if (P.Name == "inline")
    return !P.option("off");
  if (P.Name == "array_partition" || P.Name == "array_reshape")
    return P.option("type").value_or("complete") == "complete";
  if (P.Name == "unroll")
    return !P.option("factor") && !P.option("off");
  return is_contained({"aggregate", "disaggregate", "stream", "function_instantiate"}, P.Name);
}

StringRef causeOfLoss(StringRef Holder) {
  if (Holder == "function")
    return "its function is inlined, or is never called";
  if (Holder == "loop")
    return "its loop is gone";
  return "its variable is in registers, is not used, or is no memory of its own";
}

} // namespace

std::vector<PragmaReport> findPragmas(Module &M, Function *Top) {
  const SymbolSet Reached = Top ? symbolsReachedFrom(*Top) : SymbolSet();
  std::vector<PragmaReport> Found;
  for (GlobalVariable &Global : M.globals())
    if (!Top || Reached.contains(&Global))
      for (const Pragma &P : pragmasOf(Global))
        Found.push_back({P, "variable", Global.getName().str()});
  for (Function &F : M)
    if (!Top || Reached.contains(&F))
      addPragmasIn(F, Found);
  return Found;
}

std::vector<PragmaReport> accountForPragmas(ArrayRef<PragmaReport> Before, Module &M,
                                            Function *Top) {
  std::vector<PragmaReport> All = findPragmas(M, Top);
  std::set<std::tuple<std::string, unsigned, std::string>> Told;
  auto IsNew = [&](const Pragma &P) { return Told.emplace(P.File, P.Line, P.Name).second; };
  for (auto &[P, Why] : takeIgnoredPragmas(M))
    if (IsNew(P) && !isLibraryFile(P.File))
      All.push_back({std::move(P), "", "", "", std::move(Why)});
  for (const PragmaReport &Kept : All)
    IsNew(Kept.What);
  for (const PragmaReport &Old : Before)
    if (!isFulfilledByRemoval(Old.What) && !isLibraryFile(Old.What.File) && IsNew(Old.What))
      All.push_back({Old.What, "", "", "", causeOfLoss(Old.Holder).str()});
  sort(All, [](const PragmaReport &A, const PragmaReport &B) {
    return std::tie(A.What.File, A.What.Line, A.Function, A.Name, A.What.Name, A.What.Options) <
           std::tie(B.What.File, B.What.Line, B.Function, B.Name, B.What.Name, B.What.Options);
  });
  return All;
}

} // namespace rmstruct
