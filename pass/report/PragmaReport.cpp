//===- PragmaReport.cpp - Where each pragma has ended up ------------------===//

#include "report/PragmaReport.h"

#include "support/Reach.h"
#include "support/SourceNames.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"

#include <map>
#include <set>

using namespace llvm;

namespace rmstruct {
namespace {

void addPragmasIn(Function &F, std::vector<PragmaReport> &Found) {
  auto Add = [&](const Pragmas &All, StringRef Holder, StringRef Name) {
    for (const Pragma &P : All)
      Found.push_back({P, Holder, Name.str(), F.getName().str(), sourceNameOf(F)});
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

std::string causeOfLoss(const PragmaReport &Old) {
  if (Old.isOnFunction())
    return "'" + briefNameOf(Old.Function) + "' has had to be inlined, or is never called";
  if (Old.Holder == "loop")
    return "its loop is gone";
  return "its variable is kept in registers, or is not used";
}

/// The front end has given each stage an `inline off` with the line of its `dataflow`.
void nameStages(std::vector<PragmaReport> &All) {
  std::map<std::pair<std::string, unsigned>, Pragma> Regions;
  for (const PragmaReport &Entry : All)
    if (Entry.What.Name == "dataflow")
      Regions.try_emplace({Entry.What.File, Entry.What.Line}, Entry.What);
  for (PragmaReport &Entry : All)
    if (const auto Region = Regions.find({Entry.What.File, Entry.What.Line});
        Region != Regions.end() && Entry.What.Name == "inline") {
      Entry.What = Region->second;
      Entry.Holder = "stage";
    }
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
  nameStages(Found);
  return Found;
}

std::vector<PragmaReport> accountForPragmas(ArrayRef<PragmaReport> Before, Module &M,
                                            Function *Top) {
  std::vector<PragmaReport> All = findPragmas(M, Top);
  // Each stage and each instance of a template has to stay, but a variable may lose pieces.
  std::set<std::tuple<std::string, unsigned, std::string, std::string>> Told;
  auto IsNew = [&](const PragmaReport &Entry) {
    return Told
        .emplace(Entry.What.File, Entry.What.Line, Entry.What.Name,
                 Entry.isOnFunction() ? Entry.SourceFunction : "")
        .second;
  };
  for (auto &[P, Why] : takeIgnoredPragmas(M))
    if (const PragmaReport Entry = {.What = P, .Why = Why}; IsNew(Entry) && !isLibraryFile(P.File))
      All.push_back(Entry);
  for_each(All, IsNew);
  for (const PragmaReport &Old : Before)
    if (!isFulfilledByRemoval(Old.What) && !isLibraryFile(Old.What.File) && IsNew(Old))
      All.push_back({.What = Old.What, .Why = causeOfLoss(Old)});
  auto Order = [](const PragmaReport &E) {
    return std::tie(E.What.File, E.What.Line, E.What.Name, E.What.Options, E.Holder, E.Function,
                    E.Name, E.Why);
  };
  sort(All, [&](const PragmaReport &A, const PragmaReport &B) { return Order(A) < Order(B); });
  return All;
}

} // namespace rmstruct
