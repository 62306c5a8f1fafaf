//===- Kernel.cpp - What the passes of this folder work on ----------------===//

#include "hardware/Kernel.h"

#include "hardware/memories/Elements.h"
#include "hardware/widths/Aggregation.h"
#include "hardware/widths/Wiring.h"
#include "support/Successor.h"
#include "support/Types.h"

#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace rmstruct {
namespace {

SmallSetVector<Function *, 8> calleesOf(const Function &F) {
  SmallSetVector<Function *, 8> Callees;
  for (const Instruction &I : instructions(F))
    if (const auto *Call = dyn_cast<CallBase>(&I);
        Call && Call->getCalledFunction() && !Call->getCalledFunction()->isDeclaration())
      Callees.insert(Call->getCalledFunction());
  return Callees;
}

} // namespace

Function *moveBody(Function &Old, FunctionType *Type) {
  Function *New = makeSuccessor(Old, Type);
  New->setAttributes(
      AttributeList::get(Old.getContext(), Old.getAttributes().getFnAttrs(), {}, {}));
  New->removeFnAttr(Attribute::AllocSize);
  markSignatureChanged(*New);
  New->splice(New->end(), &Old);
  return New;
}

Kernel::Kernel(Function &Top, Wrapper &Outer, const Options &Opts, const Encodings &Codes)
    : M(*Top.getParent()), DL(M.getDataLayout()), Top(&Top), Outer(Outer), Opts(Opts), Codes(Codes),
      Assignments(M), Known(M) {
  // What only simulation code used has lost its last use already.
  for (Function &F : M)
    if (!F.use_empty() || (Opts.KernelOnly && F.hasLocalLinkage() && &F != &Outer.function()))
      UsedAtFirst.emplace_back(&F);
}

std::vector<Function *> Kernel::functions() const { return functionsOf(*Top, &Outer.function()); }

bool Kernel::isRecursive(const Function &F) {
  SmallSetVector<Function *, 8> Reached = calleesOf(F);
  for (size_t Next = 0; Next < Reached.size(); ++Next)
    Reached.set_union(calleesOf(*Reached[Next]));
  return is_contained(Reached, &F);
}

void Kernel::normalise() {
  const std::vector<Function *> Inside = functions();
  SetVector<Function *> All(Inside.begin(), Inside.end());
  All.insert(&Outer.function());
  // A global can change only if all its users can follow.
  SmallVector<User *, 16> Users;
  for (const Memory *Own : Known.live())
    if (Own->Is == Memory::Role::Own && isa<GlobalVariable>(Own->Storage) &&
        (!Own->Code.Wires.empty() || requestFor(Opts, *Own)))
      append_range(Users, Own->Storage->users());
  while (!Users.empty())
    if (User *U = Users.pop_back_val(); isa<Instruction>(U))
      All.insert(cast<Instruction>(U)->getFunction());
    else if (isa<ConstantExpr>(U))
      append_range(Users, U->users());
  for (Function *F : All)
    accessByElement(*this, *F);
}

void Kernel::simplify() {
  for (Function *F : functions()) {
    if (F->callsFunctionThatReturnsTwice())
      continue;
    run("early-cse<memssa>,gvn<no-pre;no-load-pre>,dse", *F);
    BitOrigins(DL).shortenWires(*F);
    run("bdce,instsimplify,early-cse<memssa>,dse,adce,simplifycfg", *F);
  }
  normalise();
}

void Kernel::removeDeadFunctions() {
  SetVector<Function *> Candidates;
  for (Value *Old : UsedAtFirst)
    if (auto *F = cast_or_null<Function>(Old);
        F && !F->isDeclaration() && F->isDiscardableIfUnused() && !F->hasComdat())
      Candidates.insert(F);
  SmallVector<GlobalValue *, 0> Roots;
  for (GlobalValue &Symbol : M.global_values())
    if (!Candidates.contains(dyn_cast<Function>(&Symbol)))
      Roots.push_back(&Symbol);
  const SymbolSet Reached = symbolsReachedFrom(Roots);
  Candidates.remove_if([&](Function *F) { return Reached.contains(F); });
  for (Function *F : Candidates)
    F->dropAllReferences();
  for (Function *F : Candidates) {
    F->removeDeadConstantUsers();
    F->eraseFromParent();
  }
}

AllocaInst *Kernel::addSlot(Function &F, Type *T) {
  return new AllocaInst(T, F.getDataLayout().getAllocaAddrSpace(), "", F.getEntryBlock().begin());
}

bool Kernel::uses(const Memory &Own) const {
  if (auto *Global = dyn_cast<GlobalVariable>(Own.Storage))
    Global->removeDeadConstantUsers();
  return any_of(Own.Storage->users(), [&](const User *U) {
    return !isa<Instruction>(U) || isInside(*cast<Instruction>(U), Own);
  });
}

SourceLine Kernel::userLineOf(const Instruction &I) const {
  const DILocation *At = I.getDebugLoc();
  while (At && At->getInlinedAt() && Top->getSubprogram() &&
         (At->getLine() == 0 || At->getFilename() != Top->getSubprogram()->getFilename()))
    At = At->getInlinedAt();
  return At && At->getLine() > 0
             ? SourceLine{At->getFilename().str(), At->getLine(), At->getColumn()}
             : lineOf(&I);
}

void Kernel::addObstacle(Reason Why, std::string Subject, SourceLine At, StringRef OtherAdvice) {
  if (none_of(Obstacles, [&](const Obstacle &Earlier) {
        return Earlier.Why == Why && Earlier.Subject == Subject && Earlier.At.Line == At.Line;
      }))
    Obstacles.push_back({Why, std::move(Subject), std::move(At), OtherAdvice});
}

} // namespace rmstruct
