//===- JitExecutor.cpp - Run a module in a fork, on ORC -------------------===//
//
//   parse -> transforms -> object file -> link -> constructors and main
//
// Only the last must be in the child. A process that takes its own steps does the rest itself, and
// unlinks the object afterwards.
//
//===----------------------------------------------------------------------===//

#include "oracle/Modules.h"
#include "oracle/run/Executor.h"
#include "oracle/run/ExitHandlers.h"
#include "oracle/run/Loading.h"
#include "oracle/run/Steps.h"

#include "llvm/ExecutionEngine/Orc/ExecutionUtils.h"
#include "llvm/ExecutionEngine/Orc/LLJIT.h"
#include "llvm/ExecutionEngine/Orc/TargetProcess/TargetExecutionUtils.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/TargetParser/Host.h"

#include <cstdio>
#include <iostream>
#include <unistd.h>

using namespace llvm;
using namespace llvm::orc;

namespace rmstruct {

static constexpr StringLiteral ConstructorsName = "rmstruct.constructors";

/// A code generator and a linker, which hold at most one program at a time.
class JitExecutor::Engine {
public:
  static Expected<std::shared_ptr<Engine>> create(CodeGenOptLevel Level);

  /// Returns why \p IR cannot be started, or nothing.
  std::string load(StringRef IR, ArrayRef<Transform> Transforms);
  [[noreturn]] void runMain(const RunSetup &Setup) const;
  Error unload() { return Program ? std::exchange(Program, nullptr)->remove() : Error::success(); }

private:
  Expected<std::unique_ptr<MemoryBuffer>> compile(StringRef IR, ArrayRef<Transform> Transforms);
  Error link(std::unique_ptr<MemoryBuffer> Object);

  /// Why a link has failed. The lookup itself only lists all that it has lost by that.
  std::string Complaint;
  std::unique_ptr<LLJIT> Jit;
  ResourceTrackerSP Program;
  ExecutorAddr Constructors;
  ExecutorAddr Main;
};

Expected<std::shared_ptr<JitExecutor::Engine>> JitExecutor::Engine::create(CodeGenOptLevel Level) {
  // As in lli, only a function's attributes choose a processor.
  JITTargetMachineBuilder Machine{Triple(sys::getProcessTriple())};
  Machine.setCodeGenOptLevel(Level);
  Machine.getOptions().EnableFastISel = Level == CodeGenOptLevel::None;
  auto Made = std::make_shared<Engine>();
  // Threads do not survive a fork.
  if (Error Failure = LLJITBuilder()
                          .setJITTargetMachineBuilder(std::move(Machine))
                          .setSupportConcurrentCompilation(false)
                          .create()
                          .moveInto(Made->Jit))
    return Failure;
  LLJIT &Jit = *Made->Jit;
  Jit.getExecutionSession().setErrorReporter([&Complaint = Made->Complaint](Error Failure) {
    Complaint = withSymbolsInOrder(toString(std::move(Failure)));
  });
  // Compile the JIT's own helpers now, so that no child has to.
  if (Error Failure = joinErrors(Jit.lookup(*Jit.getPlatformJITDylib(), "__cxa_atexit").takeError(),
                                 Jit.lookup("atexit").takeError()))
    return Failure;
  return Made;
}

/// The JIT finds constructors only in IR, and would run them in the process that links.
static void gatherConstructors(Module &M) {
  std::multimap<unsigned, Function *> ByPriority;
  for (const CtorDtorIterator::Element Entry : getConstructors(M))
    if (Entry.Func)
      ByPriority.emplace(Entry.Priority, Entry.Func);
  FunctionType *Type = FunctionType::get(Type::getVoidTy(M.getContext()), /*isVarArg=*/false);
  IRBuilder<> Builder(BasicBlock::Create(
      M.getContext(), "", Function::Create(Type, Function::ExternalLinkage, ConstructorsName, M)));
  for (Function *Constructor : make_second_range(ByPriority))
    Builder.CreateCall(Type, Constructor)->setCallingConv(Constructor->getCallingConv());
  Builder.CreateRetVoid();
  if (GlobalVariable *List = M.getNamedGlobal("llvm.global_ctors"))
    List->eraseFromParent();
}

Expected<std::unique_ptr<MemoryBuffer>>
JitExecutor::Engine::compile(StringRef IR, ArrayRef<Transform> Transforms) {
  LLVMContext Context;
  Context.setDiscardValueNames(IR.starts_with("BC") && Transforms.empty());
  std::unique_ptr<Module> M;
  if (Error Failure = parseModule(IR, Context).moveInto(M))
    return Failure;
  if (std::string Why = whyNotRunnable(*M); !Why.empty())
    return createStringError(Why);
  Context.setDiscardValueNames(true);
  // The transforms must see the sizes that the program will run with.
  if (M->getDataLayoutStr().empty())
    M->setDataLayout(Jit->getDataLayout());
  if (M->getDataLayout() != Jit->getDataLayout())
    return createStringError("its data layout is not that of this machine");
  keepAlwaysInlineBodies(*M);
  for (const Transform &Apply : Transforms)
    Apply(*M);
  StripDebugInfo(*M);
  giveExitHandlersToLibC(*M);
  gatherConstructors(*M);
  return Jit->getIRCompileLayer().getCompiler()(*M);
}

Error JitExecutor::Engine::link(std::unique_ptr<MemoryBuffer> Object) {
  assert(!Program && "the last program is still loaded");
  Program = Jit->getMainJITDylib().createResourceTracker();
  if (Error Failure = Jit->addObjectFile(Program, std::move(Object)))
    return Failure;
  if (Error Failure = Jit->lookup("main").moveInto(Main))
    return Failure;
  return Jit->lookup(ConstructorsName).moveInto(Constructors);
}

std::string JitExecutor::Engine::load(StringRef IR, ArrayRef<Transform> Transforms) {
  Complaint.clear();
  Expected<std::unique_ptr<MemoryBuffer>> Object = compile(IR, Transforms);
  const std::string Why = toString(Object ? link(std::move(*Object)) : Object.takeError());
  return Why.empty() || Complaint.empty() ? Why : Complaint;
}

/// The last exit handler of the program. Those that would follow are the tool's.
static void endProgram(int Status, void *) {
  std::cout.flush();
  std::clog.flush();
  fflush(nullptr);
  _exit(Status);
}

void JitExecutor::Engine::runMain(const RunSetup &Setup) const {
  if (Setup.RunSeconds > 0)
    endAfter(Setup.RunSeconds, 0);
  on_exit(endProgram, nullptr);
  Constructors.toPtr<void()>()();
  std::exit(runAsMain(Main.toPtr<int(int, char **)>(), Setup.Arguments, StringRef(ProgramName)));
}

Expected<JitExecutor> JitExecutor::create() {
  InitializeNativeTarget();
  InitializeNativeTargetAsmPrinter();
  InitializeNativeTargetAsmParser();
  JitExecutor Made;
  if (Error Failure =
          joinErrors(Engine::create(CodeGenOptLevel::None).moveInto(Made.Jit),
                     Engine::create(CodeGenOptLevel::Default).moveInto(Made.OptimisingJit)))
    return Failure;
  return Made;
}

/// The reply is the observations, each as "CHECK TEXT" and a null byte, and then any load error.
void observe(Check By, const Twine &Text) { reply((nameOf(By) + " " + Text).str() + '\0'); }

Expected<ChildResult> JitExecutor::loadHereAndRun(StringRef IR, ChildSetup Child,
                                                  const RunSetup &Setup) const {
  Expected<ChildResult> Loaded = runStep({Child.Limit}, [&] { return Jit->load(IR, Transforms); });
  if (!Loaded)
    return Loaded;
  ChildResult Result = *Loaded;
  Result.Code = 1;
  Error Failure = Error::success();
  if (Loaded->Reply.empty()) {
    // As in a child that compiles, that counts towards the limit. Zero would mean none.
    if (double &Left = Child.Limit.CpuSeconds; Left > 0)
      Left = std::max(Left - Loaded->CpuSeconds, 1e-3);
    auto Run = [&]() -> int { Jit->runMain(Setup); };
    Failure = joinErrors(std::move(Failure), runForked(Child, Run).moveInto(Result));
    Result.WallSeconds += Loaded->WallSeconds;
    Result.CpuSeconds += Loaded->CpuSeconds;
  }
  if (Error Either = joinErrors(std::move(Failure), Jit->unload()))
    return Either;
  return Result;
}

Expected<Behaviour> JitExecutor::start(StringRef IR, const ChildSetup &Child,
                                       const RunSetup &Setup) const {
  auto LoadAndRun = [&] {
    const std::string Why = Jit->load(IR, Transforms);
    if (Why.empty())
      Jit->runMain(Setup);
    reply(Why);
    return 1;
  };
  Expected<ChildResult> Result = takesStepsHere() && !NeedsChild ? loadHereAndRun(IR, Child, Setup)
                                                                 : runForked(Child, LoadAndRun);
  if (!Result)
    return Result.takeError();
  Behaviour Seen = {std::move(*Result), {}, ""};
  StringRef Rest = Seen.Reply;
  for (; Rest.contains('\0'); Rest = Rest.split('\0').second) {
    const auto [Name, Text] = Rest.split('\0').first.split(' ');
    if (const std::optional<Check> By = checkNamed(Name))
      Seen.Observations.push_back({*By, Text.str()});
  }
  Seen.LoadError = Rest;
  return Seen;
}

} // namespace rmstruct
