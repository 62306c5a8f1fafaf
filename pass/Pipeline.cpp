//===- Pipeline.cpp - The pass's name and parameters in a pipeline --------===//

#include "Parameters.h"

#include "llvm/Passes/PassBuilder.h"

using namespace llvm;

namespace rmstruct {

void registerPipelineName(PassBuilder &Builder) {
  Builder.registerPipelineParsingCallback([](StringRef Name, ModulePassManager &Passes,
                                             ArrayRef<PassBuilder::PipelineElement>) {
    if (!PassBuilder::checkParametrizedPassName(Name, "rm-struct"))
      return false;
    Expected<Options> Parsed = PassBuilder::parsePassParameters(parseParameters, Name, "rm-struct");
    if (!Parsed) {
      errs() << "rm-struct: " << toString(Parsed.takeError()) << '\n';
      return false;
    }
    Passes.addPass(RmStructPass(std::move(*Parsed)));
    return true;
  });
}

} // namespace rmstruct
