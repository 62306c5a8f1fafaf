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
#include "fuzz/triage/Declarations.h"
#include "fuzz/triage/Edits.h"
#include "fuzz/triage/FaultTest.h"
#include "fuzz/triage/SteadyValues.h"
#include "oracle/Modules.h"
#include "support/LLVMCompat.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/xxhash.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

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

static constexpr StringLiteral UnguardedReply = "unguarded";

namespace {

class Search {
public:
  Search(const Checker &Tools, const Evidence &Case, const TemporaryFolder &Folder)
      : Tools(Tools), Info(Case.Info), Runs(Info.runs()), Folder(Folder), Test(Tools, Case),
        Current(Case.reducedTrial()) {}

  /// Returns false if the fault does not even show in the module as it is.
  bool run(const std::string &LlvmReduce);

private:
  using Edit = function_ref<void(Module &)>;
  /// What can be done to a module, in the order of its instructions.
  using Changes = std::vector<std::function<void()>>;

  std::string &best() { return Current.*Part; }
  bool isConfirmed(Trial T) const;
  void confirming(function_ref<void()> Work);
  void dropCalls();
  void shrink(const std::string &LlvmReduce);
  bool offer(const std::string &Candidate);
  std::string edited(Edit Change, StringRef Pipeline);
  bool attempt(Edit Change, StringRef Pipeline = "");
  void prepare(Edit Change, StringRef Pipeline);
  void dropAnnotations();
  void chooseCleanUp();
  void changeInChunks(function_ref<Changes(Module &)> Collect);
  void changeInChunks(ArrayRef<InstructionEdit> Edits);
  void freezeSteadyValues();
  void simplify();
  void runLlvmReduce(const std::string &Program);

  const Checker &Tools;
  const Failure &Info;
  bool Runs;
  /// Each candidate must convince the whole oracle.
  bool IsWary = false;
  const TemporaryFolder &Folder;
  FaultTest Test;
  /// The best so far, and the one of its two modules that is being reduced.
  Trial Current;
  std::string Trial::*Part = &Trial::Subject;
  /// Removes what an edit has left unused.
  std::string CleanUp = GentleCleanUp.str();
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
    Answer->second = Test.accepts(Next) && (!IsWary || isConfirmed(Next));
  if (Answer->second && sizeOf(Candidate) <= sizeOf(best())) {
    Current = std::move(Next);
    consumeError(writeFileAtomically(Folder.file(Twine(sizeClass(countLines(Both)))), Both));
  }
  return Answer->second;
}

/// The best module after \p Change and then \p Pipeline; nothing if that is not valid.
std::string Search::edited(Edit Change, StringRef Pipeline) {
  LLVMContext Context;
  std::unique_ptr<Module> M = cantFail(parseModule(best(), Context));
  M->setModuleIdentifier("");
  M->setSourceFileName("");
  if (Change)
    Change(*M);
  if (!verifierErrors(*M).empty())
    return "";
  if (Pipeline.empty())
    return toText(*M);
  // LLVM 19 has no name for this pass.
  for (Function &F : *M)
    if (!F.isDeclaration())
      EliminateUnreachableBlocks(F);
  cantFail(Tools.Stock.runHere(*M, Pipeline));
  return toText(*M);
}

/// Whether \p Change and then \p Pipeline make a new best module.
bool Search::attempt(Edit Change, StringRef Pipeline) {
  const std::string Candidate = edited(Change, Pipeline);
  return !Candidate.empty() && sizeOf(Candidate) < sizeOf(best()) && offer(Candidate);
}

/// Takes a step that is no smaller, but lets others follow.
void Search::prepare(Edit Change, StringRef Pipeline) {
  if (const std::string Candidate = edited(Change, Pipeline);
      !Candidate.empty() && offer(Candidate))
    best() = Candidate;
}

void Search::dropAnnotations() {
  for (auto *Change : annotationEdits())
    attempt(Change, GentleCleanUp);
}

/// Each of these removes more than the gentle one, and may remove the fault with it.
void Search::chooseCleanUp() {
  std::string Passes;
  for (const std::string Pass : {"instsimplify,", "adce,", "simplifycfg,"}) {
    const std::string Pipeline = "function(" + Passes + Pass + "dce),globaldce";
    if (const std::string Candidate = edited(nullptr, Pipeline);
        !Candidate.empty() && offer(Candidate)) {
      Passes += Pass;
      CleanUp = Pipeline;
    }
  }
  if (Passes.empty())
    CleanUp = GentleCleanUp;
}

/// Delta debugging, from the last instruction back, so that a use goes before its definition.
void Search::changeInChunks(function_ref<Changes(Module &)> Collect) {
  auto Count = [&] {
    LLVMContext Context;
    return Collect(*cantFail(parseModule(best(), Context))).size();
  };
  for (size_t Chunk = Count(); Chunk > 0; Chunk = std::min(Chunk / 2, Count())) {
    for (size_t End = Count(); End > 0;) {
      size_t Begin = End - std::min(End, Chunk);
      auto ChangeChunk = [&](Module &M) {
        const Changes All = Collect(M);
        for (const auto &Change : ArrayRef(All).slice(Begin, End - Begin))
          Change();
      };
      End = attempt(ChangeChunk, CleanUp) ? std::min(Begin, Count()) : Begin;
    }
  }
}

void Search::changeInChunks(ArrayRef<InstructionEdit> Edits) {
  chooseCleanUp();
  for (const InstructionEdit &Each : Edits)
    changeInChunks([&](Module &M) {
      Changes All;
      for (Function &F : M)
        for (Instruction &I : make_filter_range(instructions(F), Each.Applies))
          All.emplace_back([&] { Each.Change(I); });
      return All;
    });
}

void Search::freezeSteadyValues() {
  // The values are counted in the module that runs.
  if (!Runs || !Current.Bench.empty())
    return;
  chooseCleanUp();
  std::optional<SteadyValues> Steady;
  std::string Watched;
  changeInChunks([&](Module &M) {
    if (std::exchange(Watched, best()) != best())
      Steady.emplace(Tools.Jit, best(), Test.setup());
    Changes All;
    for (const auto &Found : Steady->in(M))
      All.emplace_back([Found] { Found.first->replaceAllUsesWith(Found.second); });
    return All;
  });
}

/// Removes what no single deletion can: a value that only passes through a slot, a call or a loop.
void Search::simplify() {
  for (StringRef Pipeline :
       {"function(mem2reg)", "function(early-cse)", "ipsccp", "deadargelim", "cgscc(inline)",
        "function(sroa)", "function(loop(loop-rotate,indvars,loop-deletion,loop-unroll-full))"})
    attempt(nullptr, (Pipeline + "," + CleanUp).str());
  if (Runs)
    attempt(returnWhatIsPrinted, CleanUp);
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
  // These take many tests to do what has been tried already, or to remove no line.
  Command.push_back("--skip-delta-passes=instruction-flags,ir-passes,operands-skip,"
                    "simplify-conditionals-true,simplify-conditionals-false" +
                    (Runs ? "," + DestructiveReductions.str() : ""));
  pid_t Reducer = fork();
  if (Reducer == 0) {
    dup2(Questions[1], 8);
    dup2(Replies[0], 9);
    execute(Command);
    _exit(1);
  }
  close(Questions[1]);

  const Declarations Stated(best());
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
    const bool Shows = Candidate && Declarations(Text).agreeWith(Stated) && offer(Text.str());
    std::ignore = write(Replies[1], Shows ? "0\n" : "1\n", 2);
  }
  for (int End : {Questions[0], Replies[0], Replies[1]})
    close(End);
  waitpid(Reducer, nullptr, 0);
}

bool Search::isConfirmed(Trial T) const {
  T.Setup.Limit.CpuSeconds =
      std::min(T.Setup.Limit.CpuSeconds, 1 + (5 * Test.setup().Limit.CpuSeconds));
  const std::optional<Judgement> Result = expectedToOptional(Tools.replay(T));
  return Result && isSameFault(Info, *Result);
}

/// The quick test has no `lli` and none of the oracle's controls, and can be led to a fault that is
/// none. \p Work is then done again, with the slow test for each step.
void Search::confirming(function_ref<void()> Work) {
  const Trial Before = Current;
  Work();
  if (!Runs || IsWary || best() == Before.*Part || isConfirmed(Current))
    return;
  Current = Before;
  for (unsigned Class = 0; Class < SizeClasses; ++Class)
    std::ignore = sys::fs::remove(Folder.file(Twine(Class)));
  IsWary = true;
  Answers.clear();
  offer(std::string(best()));
  Work();
}

void Search::dropCalls() {
  confirming([&] {
    dropAnnotations();
    attempt(nullptr, "function(mem2reg)");
    changeInChunks(statementEdits().take_front());
  });
}

void Search::shrink(const std::string &LlvmReduce) {
  dropCalls();
  confirming([&] {
    freezeSteadyValues();
    if (Runs)
      prepare(fillLocals, "");
    changeInChunks(statementEdits().drop_front());
    // A loop that tests at its end can be left after one round.
    prepare(nullptr, "function(loop(loop-rotate))");
  });
  for (uint64_t Before = UINT64_MAX; countLines(best()) < Before;) {
    for (Before = UINT64_MAX; countLines(best()) < Before;) {
      Before = countLines(best());
      confirming([&] {
        simplify();
        freezeSteadyValues();
        changeInChunks(valueEdits());
        changeInChunks(statementEdits());
        dropAnnotations();
      });
    }
    confirming([&] {
      runLlvmReduce(LlvmReduce);
      attempt(nullptr, GentleCleanUp);
    });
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
    dropCalls();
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
  Info.Reduced =
      countCode(Case.Reduced) < countCode(Case.Original) ||
      (!Case.ReducedBench.empty() && countCode(Case.ReducedBench) < countCode(Case.Bench));
  return Error::success();
}

} // namespace rmstruct
