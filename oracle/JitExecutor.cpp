//===- JitExecutor.cpp - Run a module in a fork, on ORC -------------------===//

#include "oracle/Executor.h"
#include "oracle/Modules.h"

#include "llvm/ExecutionEngine/Orc/LLJIT.h"
#include "llvm/ExecutionEngine/Orc/TargetProcess/TargetExecutionUtils.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/Support/TargetSelect.h"

#include <cstdio>
#include <unistd.h>

using namespace llvm;
using namespace llvm::orc;

namespace rmstruct {

/// The C library's `exit` would run the handlers and destructors of the tool.
[[noreturn]] static void exitProgram(int Status) {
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
  return ThreadSafeModule(std::move(*M), std::move(Context));
}

Expected<JitExecutor> JitExecutor::create() {
  InitializeNativeTarget();
  InitializeNativeTargetAsmPrinter();
  InitializeNativeTargetAsmParser();
  Expected<JITTargetMachineBuilder> Machine = JITTargetMachineBuilder::detectHost();
  if (!Machine)
    return Machine.takeError();
  Machine->setCodeGenOptLevel(CodeGenOptLevel::None);
  Machine->getOptions().EnableFastISel = true;
  // Threads do not survive a fork.
  Expected<std::unique_ptr<LLJIT>> Jit = LLJITBuilder()
                                             .setJITTargetMachineBuilder(std::move(*Machine))
                                             .setSupportConcurrentCompilation(false)
                                             .create();
  if (!Jit)
    return Jit.takeError();

  SymbolMap Overrides;
  Overrides[(*Jit)->mangleAndIntern("exit")] = {ExecutorAddr::fromPtr(exitProgram),
                                                JITSymbolFlags::Exported};
  if (Error Failure = (*Jit)->getPlatformJITDylib()->define(absoluteSymbols(std::move(Overrides))))
    return Failure;
  // Compile the JIT's own helpers now, so that no child has to.
  if (Error Failure = (*Jit)->lookup(*(*Jit)->getPlatformJITDylib(), "__cxa_atexit").takeError())
    return Failure;
  if (Error Failure = (*Jit)->lookup("atexit").takeError())
    return Failure;
  return JitExecutor(std::move(*Jit));
}

Expected<int> JitExecutor::runMain(StringRef IR, ArrayRef<std::string> Arguments) const {
  Expected<ThreadSafeModule> M = parseForJit(IR, Jit->getDataLayout(), Transforms);
  if (!M)
    return M.takeError();
  if (Error Failure = Jit->addIRModule(std::move(*M)))
    return Failure;
  Expected<ExecutorAddr> Main = Jit->lookup("main");
  if (!Main)
    return Main.takeError();
  if (Error Failure = Jit->initialize(Jit->getMainJITDylib()))
    return Failure;
  int Status = runAsMain(Main->toPtr<int(int, char **)>(), Arguments, StringRef(ProgramName));
  if (Error Failure = Jit->deinitialize(Jit->getMainJITDylib()))
    return Failure;
  return Status;
}

/// The reply is the observations, each as "CHECK TEXT" and a null byte, and then any load error.
void observe(Check By, const Twine &Text) { reply((nameOf(By) + " " + Text).str() + '\0'); }

Expected<Behaviour> JitExecutor::start(StringRef IR, const ChildSetup &Child,
                                       ArrayRef<std::string> Arguments) const {
  Expected<ChildResult> Result = runForked(Child, [&] {
    Expected<int> Status = runMain(IR, Arguments);
    if (Status)
      return *Status;
    reply(toString(Status.takeError()));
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
