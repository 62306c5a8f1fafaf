//===- KeptPragmas.cpp - What outlasts the pass has its pragmas -----------===//

#include "oracle/checks/KeptPragmas.h"

#include "oracle/Bench.h"
#include "support/Pragmas.h"
#include "support/SourceNames.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace rmstruct {
namespace {

using HolderVisitor = function_ref<void(const std::string &Holder, const Pragmas &Own)>;

bool hasPragmas(const GlobalObject &Symbol) {
  const auto *F = dyn_cast<Function>(&Symbol);
  return !pragmasOf(Symbol).empty() ||
         (F && any_of(instructions(F), [](const Instruction &I) {
            return I.hasMetadataOtherThanDebugLoc() &&
                   (!pragmasOf(I).empty() ||
                    !pragmasOfLoop(I.getMetadata(LLVMContext::MD_loop)).empty());
          }));
}

std::string loopTestedAt(const DILocation &At, bool LeavesIfTrue) {
  return ("loop that runs " + Twine(LeavesIfTrue ? "until" : "while") + " the test at " +
          At.getFilename() + ":" + Twine(At.getLine()) + ":" + Twine(At.getColumn()) + " holds")
      .str();
}

/// A loop is known by its own test, since its ID may be what is lost.
void visitLoops(Function &F, HolderVisitor Visit) {
  const DominatorTree Tree(F);
  const LoopInfo Loops(Tree);
  for (const Loop *L : Loops.getLoopsInPreorder())
    for (const BasicBlock *End : {L->getHeader(), L->getLoopLatch()})
      if (const auto *Test = dyn_cast_or_null<BranchInst>(End ? End->getTerminator() : nullptr);
          Test && Test->getDebugLoc() && Loops.getLoopFor(End) == L && L->isLoopExiting(End))
        Visit(loopTestedAt(*Test->getDebugLoc(), !L->contains(Test->getSuccessor(0))),
              pragmasOfLoop(L->getLoopID()));
}

/// A piece is known by the start of its name. A name without a dot may have been numbered.
void visitVariable(Value &Storage, bool IsInput, HolderVisitor Visit) {
  Pragmas Own = pragmasOf(Storage);
  // These are for a part, or say what to make of the pieces.
  if (IsInput)
    erase_if(Own, [](const Pragma &P) {
      return !P.Subject.empty() || is_contained({"aggregate", "disaggregate", "stream"}, P.Name);
    });
  if (const DIVariable *Source = sourceVariableOf(Storage))
    Visit(("variable '" + Source->getName() + "'").str(), Own);
  if (IsInput || Storage.getName().contains('.'))
    Visit(("variable '" + Storage.getName().split('.').first + "'").str(), Own);
}

void visitHolders(GlobalValue &Symbol, bool IsInput, HolderVisitor Visit) {
  auto *F = dyn_cast<Function>(&Symbol);
  if (!F)
    return visitVariable(Symbol, IsInput, Visit);
  if (!F->getSubprogram() || F->isDeclaration())
    return;
  Visit("function '" + sourceNameOf(*F) + "'", pragmasOf(*F));
  visitLoops(*F, Visit);
  for (Instruction &I : instructions(F))
    if (isa<AllocaInst>(I))
      visitVariable(I, IsInput, Visit);
    // A copy may become a loop, and all code of a macro has one place.
    else if (IsInput && isa<CallBase>(I) && !I.isLifetimeStartOrEnd() && I.getDebugLoc())
      for (const bool LeavesIfTrue : {false, true})
        Visit(loopTestedAt(*I.getDebugLoc(), LeavesIfTrue), {});
}

KeptPragmas::Marks marksOf(const Pragmas &All) {
  KeptPragmas::Marks Made;
  for (const Pragma &P : All)
    Made.emplace(P.Line, P.Name);
  return Made;
}

} // namespace

KeptPragmas::KeptPragmas(Module &Input) {
  if (none_of(Input.global_objects(), hasPragmas))
    return;
  for (GlobalObject &Symbol : Input.global_objects())
    visitHolders(Symbol, /*IsInput=*/true, [&](const std::string &Holder, const Pragmas &All) {
      const Marks Own = marksOf(All);
      std::erase_if(Expected.try_emplace(Holder, Own).first->second,
                    [&](const auto &Mark) { return !Own.contains(Mark); });
    });
}

void KeptPragmas::compare(Module &Output, PassResult &Result) const {
  if (Expected.empty())
    return;
  Symbols Roots;
  for (Function &F : make_filter_range(Output, isFlatKernel))
    Roots.insert(&F);
  if (Roots.empty())
    for (GlobalObject &Symbol : Output.global_objects())
      Roots.insert(&Symbol);
  for (GlobalValue *Symbol : reachedFrom(std::move(Roots)))
    visitHolders(*Symbol, /*IsInput=*/false, [&](const std::string &Holder, const Pragmas &All) {
      const auto Wanted = Expected.find(Holder);
      if (Wanted == Expected.end())
        return;
      const Marks Own = marksOf(All);
      for (const auto &[Line, Name] : Wanted->second)
        if (!Own.contains({Line, Name}))
          Result.object({Verdict::PassCrash, Check::Pragmas,
                         "a " + Holder.substr(0, Holder.find(' ')) + " has lost a pragma",
                         "the " + Holder + " has lost '#pragma HLS " + Name + "' of line " +
                             std::to_string(Line)});
    });
}

} // namespace rmstruct
