//===- Reducer.cpp - Shrink a module while it shows its fault -------------===//
//
// First whole statements go, each with all that only it needed; that takes a module from
// thousands of lines to a hundred in few tests. Then llvm-reduce does the fine work. Its test is a
// line of shell that asks this process over a pipe, so no test pays for loading LLVM.
//
// All this happens in a child that may be stopped at any moment, and so leaves its best modules
// in files.
//
//===----------------------------------------------------------------------===//

#include "fuzz/triage/Reducer.h"

#include "driver/Files.h"
#include "driver/Programs.h"
#include "fuzz/triage/FaultTest.h"
#include "oracle/Modules.h"
#include "support/LLVMCompat.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Support/xxhash.h"
#include "llvm/Transforms/Utils/Local.h"

#include <array>
#include <cmath>
#include <sys/wait.h>
#include <unistd.h>

using namespace llvm;

namespace rmstruct {

/// One module is kept for each of these classes of size. If the smallest fails under `lli`, the
/// next is little larger.
static constexpr unsigned SizeClasses = 100;
static unsigned sizeClass(uint64_t Lines) {
  return std::min<unsigned>(std::log(Lines + 1) / std::log(1.2), SizeClasses - 1);
}

static constexpr StringLiteral GentleCleanUp = "function(dce),globaldce";
/// This also removes dead loops and branches, but may remove the fault with them.
static constexpr StringLiteral ThoroughCleanUp =
    "function(instsimplify,adce,simplifycfg),globaldce";

static constexpr StringLiteral UnguardedReply = "unguarded";

namespace {

class Search {
public:
  Search(const Checker &Tools, const Evidence &Case, const TemporaryFolder &Folder)
      : Tools(Tools), Runs(Case.Info.runs()), Folder(Folder), Test(Tools, Case),
        Current(Case.reducedTrial()) {}

  /// Returns false if the fault does not even show in the module as it is.
  bool run(const std::string &LlvmReduce);

private:
  using Edit = function_ref<void(Module &)>;

  std::string &best() { return Current.*Part; }
  void shrink(const std::string &LlvmReduce);
  bool offer(const std::string &Candidate);
  bool attempt(Edit Change, StringRef Pipeline = "");
  void dropAnnotations();
  void changeInChunks(function_ref<bool(Instruction &)> Applies,
                      function_ref<void(Instruction &)> Change);
  void dropStatements();
  void simplify();
  void runLlvmReduce(const std::string &Program);

  const Checker &Tools;
  bool Runs;
  const TemporaryFolder &Folder;
  FaultTest Test;
  /// The best so far, and the one of its two modules that is being reduced.
  Trial Current;
  std::string Trial::*Part = &Trial::Subject;
  /// Removes what an edit has left unused.
  StringRef CleanUp = GentleCleanUp;
  DenseMap<uint64_t, bool> Answers;
};

} // namespace

static std::pair<uint64_t, uint64_t> sizeOf(StringRef IR) { return {countLines(IR), IR.size()}; }

/// Whether \p Candidate shows the fault. It becomes the best if it is also smaller.
bool Search::offer(const std::string &Candidate) {
  Trial Next = Current;
  Next.*Part = Candidate;
  const std::string Both = Next.Subject + '\0' + Next.Bench;
  auto [Answer, IsNew] = Answers.try_emplace(xxh3_64bits(Both));
  if (IsNew)
    Answer->second = Test.accepts(Next);
  if (Answer->second && sizeOf(Candidate) <= sizeOf(best())) {
    Current = std::move(Next);
    consumeError(writeFileAtomically(Folder.file(Twine(sizeClass(countLines(Both)))), Both));
  }
  return Answer->second;
}

/// Whether \p Change and then \p Pipeline make a new best module.
bool Search::attempt(Edit Change, StringRef Pipeline) {
  LLVMContext Context;
  std::unique_ptr<Module> M = cantFail(parseModule(best(), Context));
  M->setModuleIdentifier("");
  M->setSourceFileName("");
  if (Change)
    Change(*M);
  if (!verifierErrors(*M).empty())
    return false;
  if (!Pipeline.empty())
    cantFail(Tools.Stock.runHere(*M, Pipeline));
  std::string Candidate = toText(*M);
  return sizeOf(Candidate) < sizeOf(best()) && offer(Candidate);
}

static void dropMetadata(Module &M) {
  for (NamedMDNode &Node : make_early_inc_range(M.named_metadata()))
    if (Node.getName() != NeverRunMarker)
      Node.eraseFromParent();
  for (Function &F : M)
    for (Instruction &I : instructions(F))
      I.dropUnknownNonDebugMetadata();
}

static void dropFunctionAttributes(Module &M) {
  for (Function &F : M) {
    F.setAttributes(F.getAttributes().removeFnAttributes(M.getContext()));
    for (Instruction &I : instructions(F))
      if (auto *Call = dyn_cast<CallBase>(&I))
        Call->setAttributes(Call->getAttributes().removeFnAttributes(M.getContext()));
  }
}

static void dropLifetimeMarkers(Module &M) {
  for (Function &F : M)
    for (Instruction &I : make_early_inc_range(instructions(F)))
      if (I.isLifetimeStartOrEnd())
        I.eraseFromParent();
}

/// Only what no other module can see is removed when it becomes unused.
static void hideSymbols(Module &M) {
  if (!M.getFunction("main"))
    return;
  for (GlobalValue &Symbol : M.global_values())
    if (!Symbol.isDeclaration() && Symbol.hasExternalLinkage() && Symbol.getName() != "main")
      Symbol.setLinkage(GlobalValue::InternalLinkage);
}

void Search::dropAnnotations() {
  attempt([](Module &M) { StripDebugInfo(M); });
  attempt(dropMetadata);
  attempt(dropLifetimeMarkers);
  attempt(dropFunctionAttributes);
  attempt(hideSymbols, CleanUp);
}

/// Delta debugging, from the last instruction back, so that a use goes before its definition.
void Search::changeInChunks(function_ref<bool(Instruction &)> Applies,
                            function_ref<void(Instruction &)> Change) {
  auto Collect = [&](Module &M) {
    std::vector<Instruction *> Targets;
    for (Function &F : M)
      append_range(Targets, make_pointer_range(make_filter_range(instructions(F), Applies)));
    return Targets;
  };
  auto Count = [&] {
    LLVMContext Context;
    return Collect(*cantFail(parseModule(best(), Context))).size();
  };
  for (size_t Chunk = Count(); Chunk > 0; Chunk = std::min(Chunk / 2, Count())) {
    for (size_t End = Count(); End > 0;) {
      size_t Begin = End - std::min(End, Chunk);
      auto ChangeChunk = [&](Module &M) {
        std::vector<Instruction *> Targets = Collect(M);
        for (Instruction *I : ArrayRef(Targets).slice(Begin, End - Begin))
          Change(*I);
      };
      End = attempt(ChangeChunk, CleanUp) ? std::min(Begin, Count()) : Begin;
    }
  }
}

void Search::dropStatements() {
  CleanUp = attempt(nullptr, ThoroughCleanUp) ? ThoroughCleanUp : GentleCleanUp;

  auto Erase = [](Instruction &I) {
    if (!I.use_empty())
      I.replaceAllUsesWith(Constant::getNullValue(I.getType()));
    I.eraseFromParent();
  };
  changeInChunks([](Instruction &I) { return isa<CallInst>(I) && !isa<IntrinsicInst>(I); }, Erase);
  changeInChunks([](Instruction &I) { return isa<StoreInst, CallInst>(I) || I.isVolatile(); },
                 Erase);
  for (bool Taken : {false, true})
    changeInChunks(
        [](Instruction &I) { return isa<BranchInst>(I) && cast<BranchInst>(I).isConditional(); },
        [&](Instruction &I) {
          cast<BranchInst>(I).setCondition(ConstantInt::getBool(I.getContext(), Taken));
          ConstantFoldTerminator(I.getParent());
        });
}

/// Removes what no single deletion can: a value that only passes through a slot, a call or a loop.
void Search::simplify() {
  for (StringRef Pipeline :
       {"function(mem2reg)", "function(early-cse)", "ipsccp", "deadargelim", "cgscc(inline)",
        "function(sroa)", "function(loop(loop-rotate,indvars,loop-deletion,loop-unroll-full))"})
    attempt(nullptr, (Pipeline + "," + CleanUp).str());
}

void Search::runLlvmReduce(const std::string &Program) {
  std::string Input = Folder.file("input.ll");
  std::array<int, 2> Questions = {};
  std::array<int, 2> Replies = {};
  if (errorToBool(writeFileAtomically(Input, best())) || pipe(Questions.data()) ||
      pipe(Replies.data()))
    return;
  std::vector<std::string> Command = {
      Program,
      Input,
      "-o",
      Folder.file("output.ll"),
      "--max-pass-iterations=1",
      "--skip-verify-interesting-after-counting-chunks",
      "--test=/bin/sh",
      "--test-arg=-c",
      R"(--test-arg=printf '%s\0' "$0" >&8; read -r status <&9; exit "$status")"};
  if (Runs)
    Command.push_back("--skip-delta-passes=" + DestructiveReductions.str());
  pid_t Reducer = fork();
  if (Reducer == 0) {
    dup2(Questions[1], 8);
    dup2(Replies[0], 9);
    execute(Command);
    _exit(1);
  }
  close(Questions[1]);

  std::string Path;
  for (char Byte = 0; read(Questions[0], &Byte, 1) == 1;) {
    if (Byte != '\0') {
      Path += Byte;
      continue;
    }
    auto Candidate = expectedToOptional(readFile(std::exchange(Path, "")));
    StringRef Text = Candidate ? (*Candidate)->getBuffer() : "";
    // These lines name the temporary file.
    while (Text.starts_with("; ModuleID") || Text.starts_with("source_filename"))
      Text = Text.split('\n').second;
    std::ignore = write(Replies[1], Candidate && offer(Text.str()) ? "0\n" : "1\n", 2);
  }
  for (int End : {Questions[0], Replies[0], Replies[1]})
    close(End);
  waitpid(Reducer, nullptr, 0);
}

void Search::shrink(const std::string &LlvmReduce) {
  for (uint64_t Before = UINT64_MAX; countLines(best()) < Before;) {
    dropAnnotations();
    dropStatements();
    simplify();
    Before = countLines(best());
    runLlvmReduce(LlvmReduce);
    attempt(nullptr, GentleCleanUp);
  }
}

bool Search::run(const std::string &LlvmReduce) {
  if (Runs && !Test.isGuarded())
    reply(UnguardedReply);
  if (!offer(std::string(best())))
    return false;
  const bool HasBench = !Current.Bench.empty();
  if (HasBench) {
    // All that the bench prints keeps code in the kernel alive.
    Part = &Trial::Bench;
    dropAnnotations();
    dropStatements();
    Part = &Trial::Subject;
  }
  shrink(LlvmReduce);
  if (HasBench) {
    Part = &Trial::Bench;
    shrink(LlvmReduce);
  }
  return true;
}

/// What is left of \p IR once debug info, attributes and lifetime markers do not count.
static uint64_t countCode(StringRef IR) {
  LLVMContext Context;
  std::optional<std::unique_ptr<Module>> M = expectedToOptional(parseModule(IR, Context));
  if (!M)
    return 0;
  uint64_t Count = (*M)->global_size();
  for (const Function &F : **M)
    Count += count_if(instructions(F), [](const Instruction &I) {
      return !I.isDebugOrPseudoInst() && !I.isLifetimeStartOrEnd();
    });
  return Count;
}

Error reduceModule(const Checker &Tools, Evidence &Case, double Seconds) {
  Expected<std::string> LlvmReduce = findLLVMTool("llvm-reduce");
  if (!LlvmReduce)
    return LlvmReduce.takeError();
  Expected<TemporaryFolder> Folder = TemporaryFolder::create();
  if (!Folder)
    return Folder.takeError();
  ChildSetup Setup = {{Seconds, 0, /*MemoryBytes=*/0, /*OutputBytes=*/0}};
  Setup.Environment = {{"TMPDIR", Folder->path()}};
  Expected<ChildResult> Child =
      runForked(Setup, [&] { return Search(Tools, Case, *Folder).run(*LlvmReduce) ? 0 : 1; });
  if (!Child)
    return Child.takeError();

  Failure &Info = Case.Info;
  Info.Notes.clear();
  Info.Effort = Child->succeeded() ? Reduction::Finished : Reduction::CutShort;
  if (Child->Reply == UnguardedReply)
    Info.Notes.emplace_back("The original does not pass the reducer's checks of memory accesses, "
                            "so the reduced module may have undefined behaviour.");
  if (Child->End == Ending::Exited && !Child->succeeded())
    Info.Notes.emplace_back("The fault does not show reliably enough to be reduced.");
  else if (!Child->succeeded())
    Info.Notes.push_back("The reduction was cut short: it " + Child->describeEnding() +
                         ". `rm-struct-campaign reduce` on this folder takes it further.");

  for (unsigned Class = 0; Class < SizeClasses; ++Class) {
    auto Both = expectedToOptional(readText(Folder->file(Twine(Class))));
    if (!Both)
      continue;
    Trial Smaller = Case.reducedTrial();
    std::tie(Smaller.Subject, Smaller.Bench) = StringRef(*Both).split('\0');
    if (Smaller.Subject == Case.Reduced && Smaller.Bench == Case.ReducedBench)
      break;
    Expected<Judgement> Confirmed = Tools.replay(Smaller);
    if (!Confirmed)
      return Confirmed.takeError();
    if (isSameFault(Info, *Confirmed)) {
      Case.Reduced = Smaller.Subject;
      Case.ReducedBench = Smaller.Bench;
      break;
    }
    Info.Effort = Reduction::CutShort;
  }
  Info.Reduced = countCode(Case.Reduced) < countCode(Case.Original);
  return Error::success();
}

} // namespace rmstruct
