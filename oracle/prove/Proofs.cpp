//===- Proofs.cpp - Prove the functions of two modules, in a child --------===//

#include "oracle/prove/Proofs.h"

#include "driver/JSON.h"
#include "oracle/Bench.h"
#include "oracle/Modules.h"
#include "oracle/prove/Claims.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/ModuleSlotTracker.h"
#include "llvm/Support/BuryPointer.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/thread.h"

using namespace llvm;

namespace rmstruct::prove {

static json::Value toJSON(const Replay &Made) {
  return json::Object{{"bench", Made.Bench},
                      {"function", toJSONText(Made.Function)},
                      {"samples", Made.Samples},
                      {"prediction", Made.Prediction ? toJSONText(*Made.Prediction) : nullptr},
                      {"unchecked", toJSONText(Made.Unchecked)}};
}

static bool fromJSON(const json::Value &Value, Replay &Made, json::Path Path) {
  json::ObjectMapper Fields(Value, Path);
  return Fields && Fields.map("bench", Made.Bench) && Fields.map("function", Made.Function) &&
         Fields.map("samples", Made.Samples) && Fields.map("prediction", Made.Prediction) &&
         Fields.map("unchecked", Made.Unchecked);
}

static json::Value toJSON(const Conclusion &Made) {
  return json::Object{{"outcome", static_cast<int>(Made.Outcome)},
                      {"detail", toJSONText(Made.Detail)},
                      {"cause", toJSONText(Made.Cause)},
                      {"inputs", json::Array(map_range(Made.Inputs, toJSONText))},
                      {"witness", Made.Witness ? toJSON(*Made.Witness) : nullptr}};
}

static bool fromJSON(const json::Value &Value, Conclusion &Made, json::Path Path) {
  json::ObjectMapper Fields(Value, Path);
  int Outcome = Conclusion::Open;
  const bool IsWhole = Fields && Fields.map("outcome", Outcome) &&
                       Fields.map("detail", Made.Detail) && Fields.map("cause", Made.Cause) &&
                       Fields.map("inputs", Made.Inputs) && Fields.map("witness", Made.Witness);
  Made.Outcome = static_cast<Conclusion::Kind>(Outcome);
  return IsWhole;
}

/// Z3 cannot be stopped by processor time, so the child is, somewhat after its own deadline.
static Expected<ChildResult> inChild(const ModulePair &Both, const Task &Given, Limits Limit,
                                     function_ref<void(Module &, Module &)> Work) {
  // Terms are as deep as loops are long.
  constexpr unsigned StackBytes = 512 << 20;
  const Limits Time = Limits::ofCpu(0.1 + (1.2 * Given.Seconds));
  Limit = {Time.WallSeconds, Time.CpuSeconds,
           Limit.MemoryBytes ? Limit.MemoryBytes + StackBytes : 0, 0};
  return runForked({Limit}, [&] {
    auto *Context = new LLVMContext;
    BuryPointer(Context);
    thread(std::optional(StackBytes), [&] {
      Work(*cantFail(parseModule(Both.Original, *Context)).release(),
           *cantFail(parseModule(Both.Output, *Context)).release());
    }).join();
    return 0;
  });
}

template <typename Item> static std::vector<Item> repliesOf(const ChildResult &Child) {
  std::vector<Item> Items;
  for (const StringRef Line : split(Child.Reply, '\n'))
    if (std::optional<Item> Next = expectedToOptional(json::parse<Item>(Line)))
      Items.push_back(std::move(*Next));
  return Items;
}

/// By name. The numbers of attribute groups say nothing of what is in them.
static StringMap<std::string> textsOf(Module &M) {
  StringMap<std::string> Texts;
  ModuleSlotTracker Numbers(&M);
  for (GlobalValue &Symbol : M.global_values()) {
    raw_string_ostream Text(Texts[Symbol.getName()]);
    static_cast<Value &>(Symbol).print(Text, Numbers);
    auto *F = dyn_cast<Function>(&Symbol);
    if (!F)
      continue;
    F->getAttributes().print(Text);
    for (Instruction &I : instructions(F))
      if (auto *Call = dyn_cast<CallBase>(&I))
        Call->getAttributes().print(Text);
      else if (const MDNode *Range = I.getMetadata(LLVMContext::MD_range))
        Text << static_cast<const void *>(Range);
  }
  return Texts;
}

/// The smallest first.
static std::vector<Function *> changedEntries(Module &Original, Module &Output) {
  const StringMap<std::string> Before = textsOf(Original);
  const StringMap<std::string> After = textsOf(Output);
  std::multimap<size_t, Function *> Changed;
  for (Function &F : Original) {
    const Function *Twin = Output.getFunction(F.getName());
    const bool IsKept = Twin && !Twin->isDeclaration();
    if (F.isDeclaration() || (F.isDiscardableIfUnused() && !IsKept) ||
        (F.hasLocalLinkage() && !F.hasAddressTaken()))
      continue;
    Symbols Roots;
    Roots.insert(&F);
    size_t Size = 0;
    bool HasChanged = false;
    for (const GlobalValue *Symbol : reachedFrom(Roots)) {
      const std::string &Text = Before.at(Symbol->getName());
      const auto Now = After.find(Symbol->getName());
      HasChanged |= Now == After.end() || Now->second != Text;
      Size += Text.size();
    }
    if (HasChanged)
      Changed.emplace(Size, &F);
  }
  const auto Functions = make_second_range(Changed);
  return {Functions.begin(), Functions.end()};
}

static Conclusion proveByName(Function &F, Module &Output, const Task &Given) {
  Function *Twin = Output.getFunction(F.getName());
  if (!Twin || Twin->isDeclaration())
    return {Conclusion::Open, "the output has no function '" + F.getName().str() + "'",
            "the function is gone"};
  return proveRefinement(F, *Twin, Given);
}

static void proveEach(Module &Original, Module &Output, const Task &Given) {
  const Deadline Limit(Given.Seconds);
  if (!Given.Mode.Top.empty()) {
    for (GlobalValue *Top : functionsNamed(Original, Given.Mode.Top))
      reply(toLine(toJSON(proveByName(cast<Function>(*Top), Output, Given))));
    return;
  }
  const std::vector<Function *> Entries = changedEntries(Original, Output);
  for (const auto [Index, F] : enumerate(Entries)) {
    Task Share = Given;
    Share.Seconds =
        std::max(Limit.secondsLeft(), 0.0) / std::min<size_t>(Entries.size() - Index, 3);
    Conclusion Made = {Conclusion::Open, "no time was left; raise --timeout", "out of time"};
    if (!Limit.hasPassed())
      Made = proveByName(*F, Output, Share);
    Made.Detail = "in '" + F->getName().str() + "', " + Made.Detail;
    reply(toLine(toJSON(Made)));
    if (Made.Outcome == Conclusion::Refuted)
      return;
  }
}

Expected<std::vector<Conclusion>> proveModules(const ModulePair &Both, const Task &Given,
                                               Limits Limit) {
  Expected<ChildResult> Child = inChild(Both, Given, Limit, [&](Module &Original, Module &Output) {
    proveEach(Original, Output, Given);
  });
  if (!Child)
    return Child.takeError();
  std::vector<Conclusion> All = repliesOf<Conclusion>(*Child);
  if (Child->End == Ending::TimedOut)
    All.push_back(
        {Conclusion::Open,
         formatv("the limit of {0:f1} s was reached in the solver; raise --timeout", Given.Seconds),
         "out of time"});
  else if (!Child->succeeded())
    All.push_back({Conclusion::Open,
                   "the prover " + Child->describeEnding() + ": " +
                       StringRef(Child->Stderr).split('\n').first.str(),
                   "the prover fails"});
  return All;
}

Expected<std::vector<Replay>> sampleModules(const ModulePair &Both, const Task &Given,
                                            Limits Limit) {
  Expected<ChildResult> Child = inChild(Both, Given, Limit, [&](Module &Original, Module &Output) {
    for (GlobalValue *Top : functionsNamed(Original, Given.Mode.Top))
      if (Function *Twin = Output.getFunction(Top->getName()))
        for (const Replay &Each : sampleCalls(cast<Function>(*Top), *Twin, Given))
          reply(toLine(toJSON(Each)));
  });
  if (!Child)
    return Child.takeError();
  return repliesOf<Replay>(*Child);
}

} // namespace rmstruct::prove
