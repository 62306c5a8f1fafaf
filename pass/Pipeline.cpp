//===- Pipeline.cpp - The pass's name and parameters in a pipeline --------===//

#include "RmStruct/RmStruct.h"

#include "llvm/Passes/PassBuilder.h"

using namespace llvm;

namespace rmstruct {
namespace {

Expected<Options> parseParameters(StringRef Text) {
  Options Parsed;
  while (!Text.empty()) {
    StringRef Parameter;
    std::tie(Parameter, Text) = Text.split(';');
    auto [Key, Value] = Parameter.split('=');
    auto [Port, ExtentText] = Value.rsplit('=');
    uint64_t Extent = 0;
    if (Parameter == "whole-program")
      Parsed.WholeProgram = true;
    else if (Parameter == "strict")
      Parsed.Strict = true;
    else if (Key == "top" && !Value.empty())
      Parsed.Top = Value;
    else if (Key == "pack" && !Value.empty())
      Parsed.Pack.emplace_back(Value);
    else if (Key == "port" && !ExtentText.getAsInteger(10, Extent) && Extent > 0)
      Parsed.PortExtents[Port.str()] = Extent;
    else
      return createStringError("invalid parameter '" + Parameter +
                               "'; expected whole-program, strict, top=FUNCTION, "
                               "port=NAME=EXTENT or pack=NAME");
  }
  return Parsed;
}

} // namespace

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
