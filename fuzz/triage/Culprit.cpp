//===- Culprit.cpp - Which pass is to blame, and which passes it needs ----===//
//
// A false fact in a pass's output does no harm until the optimiser relies on it. So a fault that
// shows only after the oracle has optimised the output is still the pipeline's, unless that output
// is sound and goes wrong even when it states no facts at all.
//
//===----------------------------------------------------------------------===//

#include "fuzz/triage/Culprit.h"

#include "fuzz/triage/FaultTest.h"
#include "fuzz/triage/PassList.h"
#include "oracle/Modules.h"

#include "llvm/IR/AttributeMask.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace rmstruct {

using ListTest = function_ref<bool(const PassList &)>;

/// Keeps the first passes that show the fault.
static void cutAfterCulprit(PassList &Passes, ListTest Shows) {
  size_t Least = 1;
  // A later pass may hide a fault again, which bisection can miss.
  constexpr size_t TriedInOrder = 16;
  size_t Enough = Passes.size();
  while (Least < Enough) {
    const size_t Count = Least + (Enough - Least > TriedInOrder ? (Enough - Least) / 2 : 0);
    if (Shows({Passes.begin(), Passes.begin() + Count}))
      Enough = Count;
    else
      Least = Count + 1;
  }
  Passes.resize(Enough);
}

/// Delta debugging on all but the last pass.
static void dropUnneeded(PassList &Passes, ListTest Shows) {
  for (size_t Chunk = Passes.size() - 1; Chunk > 0; Chunk = std::min(Chunk / 2, Passes.size() - 1))
    for (size_t End = Passes.size() - 1; End > 0; End -= std::min(End, Chunk)) {
      PassList Fewer = Passes;
      Fewer.erase(Fewer.begin() + End - std::min(End, Chunk), Fewer.begin() + End);
      if (Shows(Fewer))
        Passes = std::move(Fewer);
    }
}

static PassList shorten(StringRef Pipeline, ListTest Shows) {
  PassList Passes = listPasses(Pipeline);
  // A plugin may add to what `default<O2>` stands for, and then the name has to stay.
  const PassList Spelled = spellOut(Passes);
  const bool IsSpelled = Spelled.size() > Passes.size() && Shows(Spelled);
  if (IsSpelled)
    Passes = Spelled;
  for (size_t Before = SIZE_MAX; Passes.size() > 1 && Passes.size() < Before;) {
    cutAfterCulprit(Passes, Shows);
    Before = Passes.size();
    dropUnneeded(Passes, Shows);
  }
  // The adaptors and parameters of LLVM's pipelines are long, and seldom matter.
  const PassList Written = listPasses(Pipeline);
  for (size_t Index = 0; IsSpelled && Index < Passes.size(); ++Index) {
    if (is_contained(map_range(Written, std::mem_fn(&ListedPass::Text)), Passes[Index].Text))
      continue;
    const std::string Name = Passes[Index].name().str();
    for (const ListedPass &Plain : {ListedPass{Name, {{"function", UINT_MAX}}}, ListedPass{Name}}) {
      PassList Plainer = Passes;
      Plainer[Index] = Plain;
      if (pipelineText(Plainer) != pipelineText(Passes) && Shows(Plainer))
        Passes = std::move(Plainer);
    }
  }
  return Passes;
}

static void dropFacts(Module &M) {
  AttributeMask Facts;
  for (int Number = Attribute::None + 1; Number < Attribute::EndAttrKinds; ++Number)
    if (const auto Kind = static_cast<Attribute::AttrKind>(Number);
        !Attribute::isTypeAttrKind(Kind) &&
        !is_contained({Attribute::SExt, Attribute::ZExt, Attribute::InReg, Attribute::NoInline},
                      Kind))
      Facts.addAttribute(Kind);
  auto Strip = [&](auto &Holder) {
    AttributeList List = Holder.getAttributes();
    for (unsigned Index : Holder.getAttributes().indexes())
      List = List.removeAttributesAtIndex(M.getContext(), Index, Facts);
    Holder.setAttributes(List);
  };
  for (GlobalValue &Symbol : M.global_values())
    Symbol.setUnnamedAddr(GlobalValue::UnnamedAddr::None);
  for (Function &F : M) {
    if (!F.isIntrinsic())
      Strip(F);
    for (Instruction &I : make_early_inc_range(instructions(F))) {
      I.dropPoisonGeneratingAnnotations();
      I.dropUnknownNonDebugMetadata();
      if (isa<LoadInst, StoreInst>(I) && !I.isAtomic())
        isa<LoadInst>(I) ? cast<LoadInst>(I).setAlignment(Align(1))
                         : cast<StoreInst>(I).setAlignment(Align(1));
      if (auto *Call = dyn_cast<CallInst>(&I); Call && !Call->isMustTailCall())
        Call->setTailCall(false);
      if (isa<LifetimeIntrinsic, AssumeInst>(I))
        I.eraseFromParent();
      else if (auto *Call = dyn_cast<CallBase>(&I))
        Strip(*Call);
    }
  }
}

static bool optimiserIsToBlame(const Checker &Tools, const Failure &Info, const Trial &T) {
  const std::optional<PassResult> Output = expectedToOptional(Tools.Judge.flatten(T));
  if (!Output || !guardsPassedBy(Tools, Output->Bitcode, T.Setup))
    return false;
  LLVMContext Context;
  const std::unique_ptr<Module> M = cantFail(parseModule(Output->Bitcode, Context));
  dropFacts(*M);
  Trial Alone = {toBitcode(*M)};
  Alone.Passes = T.After;
  Alone.AnyPass = true;
  Alone.Checks = {Check::Behaviour};
  Alone.Setup = T.Setup;
  const std::optional<Judgement> Result =
      expectedToOptional(Oracle(Tools.Stock, Tools.Jit).examine(Alone, Tools.Jit));
  return Result && Result->Outcome == Info.Why.Outcome;
}

/// As the user wrote it, since the parameter may be what tells one faulty pass from another.
static std::string culpritName(const ListedPass &Pass, StringRef Written) {
  const bool Keeps = !Pass.isRmStruct() && any_of(listPasses(Written), [&](const ListedPass &Own) {
    return Own.Text == Pass.Text;
  });
  return Keeps ? Pass.Text : Pass.name().str();
}

void findCulprit(const Checker &Tools, Evidence &Case) {
  Failure &Info = Case.Info;
  Trial T = Case.reducedTrial();
  // Each test of a hang waits for the limit.
  if (Info.Why.Outcome == Verdict::PassTimeout)
    T.Setup.Limit = Limits::ofCpu(std::min(Info.Tested.Timeout, 1 + (2e-5 * T.Subject.size())));
  std::optional<Behaviour> Reference;
  if (Info.runs())
    Reference = expectedToOptional(Tools.Jit.run(Tools.wholeProgram(T).value_or(""), T.Setup));
  auto Shows = [&](const Trial &Other) {
    return showsFault(Tools, Info, Other, Reference ? &*Reference : nullptr);
  };

  // Without the pass, a struct that is left is no fault.
  auto HasPass = [](const PassList &L) { return any_of(L, std::mem_fn(&ListedPass::isRmStruct)); };
  const bool HadPass = HasPass(listPasses(T.Passes));
  auto Through = [&](const PassList &Passes) {
    Trial Other = T;
    Other.Passes = pipelineText(Passes);
    Other.AnyPass |= Other.Passes != T.Passes && !(HadPass && HasPass(Passes));
    return Other;
  };
  const PassList Passes = shorten(T.Passes, [&](const PassList &L) { return Shows(Through(L)); });
  if (Passes.empty())
    return;
  T = Through(Passes);
  Info.Why.Culprit = culpritName(Passes.back(), Info.Tested.Passes);
  Info.Why.Pipeline = kindOf(Info.Tested.Passes);
  Info.FaultOfLLVM = false;

  if (Info.Failed == Check::Optimised) {
    const PassList After = shorten(T.After, [&](const PassList &L) {
      Trial Other = T;
      Other.After = pipelineText(L);
      return Shows(Other);
    });
    T.After = pipelineText(After);
    Info.FaultOfLLVM = !After.empty() && optimiserIsToBlame(Tools, Info, T);
    if (Info.FaultOfLLVM)
      Info.Why.Culprit = After.back().name();
  }
  Info.Shortest = {T.Passes, T.After, T.AnyPass};
}

Trial withFewestParameters(const Checker &Tools, Trial T, const Judgement &Result) {
  T.Checks = Result.checksNeeded();
  PassList Passes = listPasses(T.Passes);
  const auto Pass = find_if(Passes, std::mem_fn(&ListedPass::isRmStruct));
  if (Pass == Passes.end())
    return T;
  std::vector<std::string> Parameters = Pass->parameters();
  auto Adopt = [&](Trial Other, const std::vector<std::string> &Fewer) {
    Pass->setParameters(Fewer);
    Other.Passes = pipelineText(Passes);
    if (Other.Passes == T.Passes)
      return;
    const std::optional<Judgement> Now = expectedToOptional(Tools.screen(Other, Result.Original));
    if (!Now || std::tie(Now->Outcome, Now->Signature, Now->Failed) !=
                    std::tie(Result.Outcome, Result.Signature, Result.Failed))
      return;
    T = std::move(Other);
    Parameters = Fewer;
  };

  for (size_t Index = Parameters.size(); Index-- > 0;) {
    if (is_contained({"whole-program", "top", "port"},
                     StringRef(Parameters[Index]).split('=').first))
      continue;
    std::vector<std::string> Fewer = Parameters;
    Fewer.erase(Fewer.begin() + Index);
    Adopt(T, Fewer);
  }
  if (std::optional<std::string> Whole = Tools.wholeProgram(T)) {
    Trial Joined = T;
    Joined.Subject = std::move(*Whole);
    Joined.Bench.clear();
    Joined.LinksAfterwards = false;
    Adopt(std::move(Joined), {"whole-program"});
  }
  return T;
}

} // namespace rmstruct
