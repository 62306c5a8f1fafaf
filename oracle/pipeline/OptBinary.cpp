//===- OptBinary.cpp - Run a pipeline in the user's own opt ---------------===//

#include "oracle/pipeline/OptBinary.h"

#include "driver/Tool.h"
#include "oracle/Modules.h"
#include "oracle/pipeline/LLVMOptions.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/Regex.h"

#include <sys/time.h>

using namespace llvm;

namespace rmstruct {

Expected<ChildResult> OptBinary::start(StringRef IR, StringRef Pipeline) const {
  std::vector<std::string> Command = {Path};
  for (const std::string &Plugin : Plugins)
    Command.push_back("-load-pass-plugin=" + Plugin);
  append_range(Command, llvmOptions());
  Command.insert(Command.end(), {"-passes=" + Pipeline.str(), "-verify-each", "-S", "-o", "-"});
  // It inherits the limits of the child that starts it, apart from the timer.
  itimerval Left = {};
  getitimer(ITIMER_PROF, &Left);
  constexpr double Day = 86400;
  ChildSetup Setup = {
      {Day, Left.it_value.tv_sec + (Left.it_value.tv_usec / 1e6), 0, 0}, "", IR.str()};
  // That takes seconds for a build with debug info, and a reduction has hundreds of crashes.
  Setup.Environment = {{"LLVM_DISABLE_SYMBOLIZATION", "1"}};
  return runCommand(Setup, Command);
}

Error OptBinary::parses(StringRef Pipeline) const {
  Expected<ChildResult> Ran = start("", Pipeline);
  if (!Ran)
    return Ran.takeError();
  // The pass may refuse its options on an empty module, and a crash is for a trial to report.
  if (Ran->End != Ending::Exited || Ran->succeeded() ||
      StringRef(Ran->Stderr).contains("error: rm-struct: "))
    return Error::success();
  return fileError(Path, "with -passes=" + Pipeline + " it " + Ran->describeEnding() + ": " +
                             StringRef(Ran->Stderr).take_front(1000).rtrim());
}

/// The failed assertion, or else the innermost frame below those of the signal handler.
static std::string crashSignatureOf(const ChildResult &Opt) {
  const Regex Complaint("(Assertion .* failed|UNREACHABLE executed at [^:]*|LLVM ERROR: .*)");
  const Regex Frame("^[0-9]+ +([^ ]+) +0x[0-9a-f]*([0-9a-f]{3})( ([^(]*).*)?$");
  bool IsBelowHandler = false;
  for (const StringRef Line : split(Opt.Stderr, '\n')) {
    SmallVector<StringRef> Parts;
    if (Complaint.match(Line, &Parts))
      return Parts[1].starts_with("LLVM") ? generalise(Parts[1]) : Parts[1].str();
    if (!Frame.match(Line, &Parts))
      continue;
    if (Parts[1].starts_with("libc.") || Parts[1].starts_with("libpthread"))
      IsBelowHandler = true;
    // Only the offset in its page is the same wherever the code is loaded.
    else if (IsBelowHandler)
      return Parts[4].empty() ? (Parts[1] + "+0x..." + Parts[2]).str()
                              : Parts[4].split(" + ").first.str();
  }
  return Opt.describeEnding() + " " + generalise(Opt.Stderr);
}

static PassResult describeFailureOf(const ChildResult &Opt) {
  const StringRef Said = Opt.Stderr;
  if (Opt.End == Ending::TimedOut)
    return PassResult::timeout();
  if (const size_t End = Said.find("LLVM ERROR: Broken "); End != StringRef::npos)
    return PassResult::failure(Verdict::InvalidIR, Said.take_front(Said.find('\n', End)).str());
  if (const StringRef Why = Said.split("error: rm-struct: ").second;
      !Why.empty() && !Why.contains("internal error"))
    return PassResult::failure(Verdict::Inconclusive, Why.str());
  if (Opt.End == Ending::Exited && Said.contains(": <stdin>:"))
    return PassResult::failure(Verdict::Inconclusive, "opt cannot read the module\n" + Said.str());
  PassResult Crash =
      PassResult::failure(Verdict::PassCrash, "opt " + Opt.describeEnding() + "\n" + Said.str());
  Crash.Signature = crashSignatureOf(Opt);
  return Crash;
}

static void moveContents(Module &From, Module &M) {
  M.dropAllReferences();
  for (GlobalValue *Symbol : to_vector(make_pointer_range(M.global_values()))) {
    Symbol->removeDeadConstantUsers();
    Symbol->eraseFromParent();
  }
  for (NamedMDNode &List : make_early_inc_range(M.named_metadata()))
    List.eraseFromParent();

  std::swap(M.getComdatSymbolTable(), From.getComdatSymbolTable());
  for (GlobalValue *Symbol : to_vector(make_pointer_range(From.global_values()))) {
    Symbol->removeFromParent();
    if (auto *F = dyn_cast<Function>(Symbol))
      M.getFunctionList().push_back(F);
    else if (auto *Variable = dyn_cast<GlobalVariable>(Symbol))
      M.insertGlobalVariable(Variable);
    else if (auto *Alias = dyn_cast<GlobalAlias>(Symbol))
      M.insertAlias(Alias);
    else
      M.insertIFunc(cast<GlobalIFunc>(Symbol));
  }
  for (NamedMDNode &List : From.named_metadata())
    for (MDNode *Entry : List.operands())
      M.getOrInsertNamedMetadata(List.getName())->addOperand(Entry);
  M.setModuleInlineAsm(From.getModuleInlineAsm());
}

Expected<PassResult> OptBinary::run(Module &M, StringRef Pipeline) const {
  Expected<ChildResult> Ran = start(toText(M, /*KeepUseOrder=*/true), Pipeline);
  if (!Ran)
    return Ran.takeError();
  if (!Ran->succeeded())
    return describeFailureOf(*Ran);
  // The types of the output take these names.
  for (StructType *Old : M.getIdentifiedStructTypes())
    Old->setName("");
  Expected<std::unique_ptr<Module>> Output = parseModule(Ran->Stdout, M.getContext());
  // It has passed the verifier of that opt, which may know IR that this LLVM does not.
  if (!Output)
    return PassResult::failure(Verdict::Inconclusive,
                               "the output of opt cannot be read\n" + toString(Output.takeError()));
  moveContents(**Output, M);
  return PassResult();
}

} // namespace rmstruct
