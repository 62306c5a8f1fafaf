//===- Culprit.cpp - Which pass is to blame, and which passes it needs ----===//
//
// A false fact in a pass's output does no harm until the optimiser relies on it. So a fault that
// shows only after the oracle has optimised the output is still the pipeline's, unless that output
// is sound and goes wrong even when it states no facts at all.
//
//===----------------------------------------------------------------------===//

#include "fuzz/triage/Culprit.h"

#include "fuzz/triage/FaultTest.h"
#include "fuzz/triage/Traits.h"
#include "oracle/Modules.h"
#include "oracle/pipeline/PipelineText.h"

#include "llvm/IR/AttributeMask.h"
#include "llvm/IR/DebugInfo.h"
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

static PassList shorten(StringRef Pipeline, const std::string &Opt, ListTest Shows) {
  PassList Passes = listPasses(Pipeline);
  // A plugin may add to what `default<O2>` stands for, and then the name has to stay.
  const PassList Spelled = spellOut(Passes, Opt);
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

static std::string withoutFacts(StringRef IR) {
  LLVMContext Context;
  const std::unique_ptr<Module> M = cantFail(parseModule(IR, Context));
  dropFacts(*M);
  return toBitcode(*M);
}

std::optional<Trial> trialOfCodeGenerator(const Checker &Tools, const Trial &T,
                                          const Judgement &Result) {
  if (Result.Outcome != Verdict::Mismatch || !Result.Signature.empty() ||
      Result.Failed == Check::Proof)
    return std::nullopt;
  const std::optional<PassResult> Flattened = expectedToOptional(Tools.Judge.flatten(T));
  const std::optional<std::string> Original = Tools.wholeProgram(T);
  if (!Flattened || !Original)
    return std::nullopt;
  Trial Alone = {expectedToOptional(Tools.prepare(Flattened->Bitcode,
                                                  Result.Failed == Check::Optimised ? T.After : ""))
                     .value_or(std::nullopt)
                     .value_or("")};
  Alone.Passes = NoPasses;
  Alone.AnyPass = true;
  Alone.Checks = {Check::Behaviour, Check::Codegen};
  Alone.Setup = T.Setup;
  if (Result.Failed == Check::Codegen)
    return Alone;

  // The passes are right if the two behave alike without the code generator's optimisations.
  const std::optional<Behaviour> Reference = expectedToOptional(Tools.Jit.run(*Original, T.Setup));
  if (!Reference || !Reference->finished())
    return std::nullopt;
  RunSetup Brief = T.Setup;
  Brief.Limit.CpuSeconds = 0.2 + (4 * Reference->CpuSeconds);
  const std::optional<Behaviour> Plain = expectedToOptional(Tools.Jit.run(Alone.Subject, Brief));
  if (!Plain || firstDifference(*Reference, *Plain))
    return std::nullopt;
  for (const std::string &Suspect : {std::string(Alone.Subject), *Original}) {
    Alone.Subject = withoutFacts(Suspect);
    const std::optional<Judgement> Now = expectedToOptional(Tools.replay(Alone));
    if (Now && Now->Failed == Check::Codegen && guardsPassedBy(Tools, Alone.Subject, T.Setup))
      return Alone;
  }
  return std::nullopt;
}

static bool optimiserIsToBlame(const Checker &Tools, const Failure &Info, const Trial &T) {
  const std::optional<PassResult> Output = expectedToOptional(Tools.Judge.flatten(T));
  if (!Output || !guardsPassedBy(Tools, Output->Bitcode, T.Setup))
    return false;
  Trial Alone = {withoutFacts(Output->Bitcode)};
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

/// What comes after the culprit has no part in its fault, and nor has another pass under test.
static std::string leadTo(const ListedPass &Culprit, StringRef Written) {
  PassList Lead;
  for (const ListedPass &Pass : listPasses(Written)) {
    const bool IsCulprit = Pass.Text == Culprit.Text;
    if (IsCulprit || Pass.isRmStruct() || PassRunner::isStock(Pass.Text))
      Lead.push_back(Pass);
    if (IsCulprit)
      break;
  }
  return kindOf(pipelineText(Lead));
}

/// What the last of \p Passes does. A plugin's `rm-struct` is held against the built-in one.
static std::vector<std::string> changesOf(const Checker &Tools, const PassRunner &Runner,
                                          const Trial &T, PassList Passes) {
  auto Output = [&](const PassRunner &By, LLVMContext &Context) -> std::unique_ptr<Module> {
    const std::optional<PassResult> Result = expectedToOptional(
        By.run(T.Subject, Passes.empty() ? NoPasses.str() : pipelineText(Passes), T.Setup.Limit));
    if (!Result || Result->Outcome != Verdict::Match)
      return nullptr;
    std::unique_ptr<Module> M = cantFail(parseModule(Result->Bitcode, Context));
    StripDebugInfo(*M);
    return M;
  };
  // In one context, the types of the second module would be renamed.
  std::array<LLVMContext, 2> Contexts;
  const std::unique_ptr<Module> After = Output(Runner, Contexts[0]);
  const bool IsThePass = Passes.back().isRmStruct();
  if (!IsThePass)
    Passes.pop_back();
  const std::unique_ptr<Module> Before = Output(IsThePass ? Tools.Stock : Runner, Contexts[1]);
  return Before && After ? changesBetween(*Before, *After) : std::vector<std::string>();
}

void findCulprit(const Checker &Tools, Evidence &Case) {
  Failure &Info = Case.Info;
  Info.Why.Pipeline = kindOf(Info.Tested.Passes);
  Info.Why.Changes.clear();
  Info.FaultOfLLVM = Info.Failed == Check::Codegen;
  if (Info.FaultOfLLVM)
    Info.Why.Culprit = Info.Why.Lead = CodeGenerator;
  if (Info.FaultOfLLVM || !Tools.Test.empty())
    return;
  Trial T = Case.reducedTrial();
  // Each test of a hang waits for the limit.
  if (Info.Why.Outcome == Verdict::PassTimeout)
    T.Setup.Limit = Limits::ofCpu(std::min(Info.Tested.Timeout, 1 + (2e-5 * T.Subject.size())));
  std::optional<Behaviour> Reference;
  if (Info.runs())
    Reference = expectedToOptional(Tools.Jit.run(Tools.wholeProgram(T).value_or(""), T.Setup));
  const bool Optimising = Reference && !showsFault(Tools, Info, T, &*Reference);
  auto Shows = [&](const Trial &Other) {
    return showsFault(Tools, Info, Other, Reference ? &*Reference : nullptr, Optimising);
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
  const PassList Passes =
      shorten(T.Passes, Info.Tested.Opt, [&](const PassList &L) { return Shows(Through(L)); });
  if (Passes.empty())
    return;
  T = Through(Passes);
  Info.Why.Culprit = culpritName(Passes.back(), Info.Tested.Passes);
  Info.Why.Lead = leadTo(Passes.back(), Info.Tested.Passes);
  Info.Shortest = {T.Passes, T.After, T.AnyPass};

  PassList Blamed = Passes;
  if (Info.Failed == Check::Optimised) {
    const PassList After = shorten(T.After, "", [&](const PassList &L) {
      Trial Other = T;
      Other.After = pipelineText(L);
      return Shows(Other);
    });
    T.After = pipelineText(After);
    Info.FaultOfLLVM = !After.empty() && optimiserIsToBlame(Tools, Info, T);
    Info.Shortest.After = T.After;
    if (Info.FaultOfLLVM) {
      Info.Why.Culprit = After.back().name();
      Info.Why.Lead = DefaultAfter;
      Blamed = After;
      T.Subject = expectedToOptional(Tools.Judge.flatten(T)).value_or(PassResult()).Bitcode;
    }
  }
  const bool IsBuiltIn =
      Blamed.back().isRmStruct() && Info.Tested.Plugins.empty() && Info.Tested.Opt.empty();
  if (Info.Why.Outcome == Verdict::Mismatch && !IsBuiltIn)
    Info.Why.Changes = changesOf(Tools, Info.FaultOfLLVM ? Tools.Stock : Tools.Passes, T, Blamed);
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
