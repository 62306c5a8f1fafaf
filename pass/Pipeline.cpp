//===- Pipeline.cpp - The pass's name and parameters in a pipeline --------===//

#include "Parameters.h"
#include "plan/Phases.h"
#include "prepare/Normalise.h"
#include "support/LLVMCompat.h"

#include "llvm/Passes/PassBuilder.h"

using namespace llvm;

namespace rmstruct {
namespace {

/// `print-rm-struct<PHASE;PARAMETER;...>` normalises the module, and prints a phase to stderr.
struct PhasePrinter : PassInfoMixin<PhasePrinter> {
  static Expected<PhasePrinter> parse(StringRef Text) {
    auto [Phase, Rest] = Text.split(';');
    if (!is_contained(PhaseNames, Phase))
      return createStringError("invalid phase '" + Phase + "'; expected one of " +
                               join(ArrayRef(PhaseNames), ", "));
    Expected<Options> Parsed = parseParameters(Rest);
    if (!Parsed)
      return Parsed.takeError();
    return PhasePrinter{{}, Phase.str(), std::move(*Parsed)};
  }

  PreservedAnalyses run(Module &M, ModuleAnalysisManager &) {
    const DebugRecordScope AsRecords(M);
    if (Error Failure = normalise(M, [](Function &) {}))
      M.getContext().emitError("rm-struct: " + toString(std::move(Failure)));
    else
      printPhase(errs(), Phase, M, Opts);
    return PreservedAnalyses::none();
  }

  static bool isRequired() { return true; }

  std::string Phase;
  Options Opts;
};

Expected<RmStructPass> parsePass(StringRef Text) {
  Expected<Options> Parsed = parseParameters(Text);
  if (!Parsed)
    return Parsed.takeError();
  return RmStructPass(std::move(*Parsed));
}

template <typename Parser>
bool addIfNamed(StringRef Text, StringRef Name, Parser Parse, ModulePassManager &Passes) {
  if (!PassBuilder::checkParametrizedPassName(Text, Name))
    return false;
  auto Parsed = PassBuilder::parsePassParameters(Parse, Text, Name);
  if (!Parsed) {
    errs() << "rm-struct: " << toString(Parsed.takeError()) << '\n';
    return false;
  }
  Passes.addPass(std::move(*Parsed));
  return true;
}

} // namespace

void registerPipelineName(PassBuilder &Builder) {
  Builder.registerPipelineParsingCallback(
      [](StringRef Name, ModulePassManager &Passes, ArrayRef<PassBuilder::PipelineElement>) {
        return addIfNamed(Name, "rm-struct", parsePass, Passes) ||
               addIfNamed(Name, "print-rm-struct", PhasePrinter::parse, Passes);
      });
}

} // namespace rmstruct
