//===- PassFlags.cpp - The options of the pass on a command line ----------===//

#include "PassFlags.h"

#include "driver/Tool.h"
#include "support/SourceNames.h"

#include "llvm/IR/Module.h"

using namespace llvm;

namespace rmstruct {

PassFlags::PassFlags(cl::SubCommand &Command)
    : Library("library", cl::desc("Keep the ABI of visible symbols even if main is defined"),
              cl::cat(toolCategory()), cl::sub(Command)) {
  for (const Parameter &P : allParameters()) {
    if (!P.Form.empty())
      Lists.emplace_back(P.Name, cl::desc(P.Help), cl::value_desc(P.Form), cl::cat(toolCategory()),
                         cl::sub(Command));
    else if (P.Name != "whole-program")
      Switches.emplace_back(P.Name, cl::desc(P.Help), cl::cat(toolCategory()), cl::sub(Command));
  }
}

bool PassFlags::areGiven() const {
  auto IsGiven = [](const cl::Option &Flag) { return Flag.getNumOccurrences() > 0; };
  return Library || any_of(Switches, IsGiven) || any_of(Lists, IsGiven);
}

Expected<Options> PassFlags::options() const {
  Options Opts;
  for (const cl::opt<bool> &Flag : Switches)
    if (Flag)
      findParameter(Flag.ArgStr)->Read(Opts, "");
  for (const cl::list<std::string> &Flag : Lists)
    for (const std::string &Value : Flag)
      if (!findParameter(Flag.ArgStr)->Read(Opts, Value))
        return createStringError(
            "--" + Flag.ArgStr + "=" + Value + " is not " + Flag.ValueStr +
            (Flag.ValueStr.ends_with("EXTENT") ? " with a positive extent" : ""));
  if (!Opts.Emit.empty() && Opts.Top.empty())
    return createStringError("--emit needs --top");
  if (!Opts.Emit.empty())
    Opts.Hardware = Opts.KernelOnly = true;
  return Opts;
}

bool PassFlags::allowWholeProgram(const Options &Opts) const {
  return !Library && (Opts.Top.empty() || (Opts.Hardware && Opts.Top == "main"));
}

bool PassFlags::isWholeProgram(const Module &M, const Options &Opts) const {
  return allowWholeProgram(Opts) &&
         any_of(M, [](const Function &F) { return isMain(F) && !F.isDeclaration(); });
}

} // namespace rmstruct
