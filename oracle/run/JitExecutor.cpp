//===- JitExecutor.cpp - Run a module in a fork, on ORC -------------------===//

#include "oracle/Modules.h"
#include "oracle/run/Executor.h"
#include "oracle/run/ExitHandlers.h"

#include "llvm/ExecutionEngine/Orc/LLJIT.h"
#include "llvm/ExecutionEngine/Orc/TargetProcess/TargetExecutionUtils.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/TargetParser/Host.h"

#include <cstdio>
#include <iostream>
#include <unistd.h>

using namespace llvm;
using namespace llvm::orc;

namespace rmstruct {

/// The last exit handler of the program. Those that would follow are the tool's.
static void endProgram(int Status, void *) {
  std::cout.flush();
  std::clog.flush();
  fflush(nullptr);
  _exit(Status);
}

static Expected<ThreadSafeModule> parseForJit(StringRef IR, const DataLayout &HostLayout,
                                              ArrayRef<JitExecutor::Transform> Transforms) {
  auto Context = std::make_unique<LLVMContext>();
  Context->setDiscardValueNames(IR.starts_with("BC") && Transforms.empty());
  Expected<std::unique_ptr<Module>> M = parseModule(IR, *Context);
  if (!M)
    return M.takeError();
  if (std::string Why = whyNotRunnable(**M); !Why.empty())
    return createStringError(Why);
  Context->setDiscardValueNames(true);
  // The transforms must see the sizes that the program will run with.
  if ((*M)->getDataLayoutStr().empty())
    (*M)->setDataLayout(HostLayout);
  for (const JitExecutor::Transform &Apply : Transforms)
    Apply(**M);
  StripDebugInfo(**M);
  giveExitHandlersToLibC(**M);
  return ThreadSafeModule(std::move(*M), std::move(Context));
}

static Error createJit(CodeGenOptLevel Level, std::shared_ptr<LLJIT> &Jit) {
  // As in lli, only a function's attributes choose a processor.
  JITTargetMachineBuilder Machine{Triple(sys::getProcessTriple())};
  Machine.setCodeGenOptLevel(Level);
  Machine.getOptions().EnableFastISel = Level == CodeGenOptLevel::None;
  // Threads do not survive a fork.
  if (Error Failure = LLJITBuilder()
                          .setJITTargetMachineBuilder(std::move(Machine))
                          .setSupportConcurrentCompilation(false)
                          .create()
                          .moveInto(Jit))
    return Failure;
  // Compile the JIT's own helpers now, so that no child has to.
  return joinErrors(Jit->lookup(*Jit->getPlatformJITDylib(), "__cxa_atexit").takeError(),
                    Jit->lookup("atexit").takeError());
}

Expected<JitExecutor> JitExecutor::create() {
  InitializeNativeTarget();
  InitializeNativeTargetAsmPrinter();
  InitializeNativeTargetAsmParser();
  JitExecutor Made;
  if (Error Failure = joinErrors(createJit(CodeGenOptLevel::None, Made.Jit),
                                 createJit(CodeGenOptLevel::Default, Made.OptimisingJit)))
    return Failure;
  return Made;
}

Error JitExecutor::runMain(StringRef IR, ArrayRef<std::string> Arguments) const {
  Expected<ThreadSafeModule> M = parseForJit(IR, Jit->getDataLayout(), Transforms);
  if (!M)
    return M.takeError();
  if (Error Failure = Jit->addIRModule(std::move(*M)))
    return Failure;
  Expected<ExecutorAddr> Main = Jit->lookup("main");
  if (!Main)
    return Main.takeError();
  on_exit(endProgram, nullptr);
  if (Error Failure = Jit->initialize(Jit->getMainJITDylib()))
    return Failure;
  std::exit(runAsMain(Main->toPtr<int(int, char **)>(), Arguments, StringRef(ProgramName)));
}

/// The reply is the observations, each as "CHECK TEXT" and a null byte, and then any load error.
void observe(Check By, const Twine &Text) { reply((nameOf(By) + " " + Text).str() + '\0'); }

Expected<Behaviour> JitExecutor::start(StringRef IR, const ChildSetup &Child,
                                       ArrayRef<std::string> Arguments) const {
  Expected<ChildResult> Result = runForked(Child, [&] {
    reply(toString(runMain(IR, Arguments)));
    return 1;
  });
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
