//===- Plugin.cpp - The entry point for opt and clang ---------------------===//

#include "Parameters.h"
#include "support/LLVMCompat.h"
#include "support/Unoptimised.h"

#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace {

/// Refuses a wrong parameter as the command line is read.
struct ParameterParser : cl::parser<std::string> {
  using parser::parser;

  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): LLVM's parsers are not virtual.
  static bool parse(cl::Option &Flag, StringRef, StringRef Given, std::string &Value) {
    Value = Given;
    Error Failure = rmstruct::parseParameters(Given).takeError();
    return Failure && Flag.error(toString(std::move(Failure)));
  }
};

/// A default pipeline may also start on IR from a file, which can have been optimised before. Only
/// a module that was compiled in this process goes by the name of its source.
struct FrontEndWitness : PassInfoMixin<FrontEndWitness> {
  static PreservedAnalyses run(Module &M, ModuleAnalysisManager &) {
    const StringRef Extension = sys::path::extension(M.getName());
    if (M.getName() != M.getSourceFileName() || is_contained({"", ".ll", ".bc"}, Extension.lower()))
      return PreservedAnalyses::all();
    rmstruct::showUnoptimised(M);
    return PreservedAnalyses::none();
  }

  static bool isRequired() { return true; }
};

constexpr StringRef FlagName = "rm-struct-options";

/// Clang has no pipeline text. A process may load several builds of the plugin, and LLVM aborts on
/// a second flag of one name.
const auto *const Parameters =
    cl::getRegisteredOptions().contains(FlagName)
        ? nullptr
        : new cl::opt<std::string, false, ParameterParser>(
              FlagName, cl::value_desc("PARAMETER;..."),
              cl::desc("The parameters of rm-struct at the start of a default pipeline"));

} // namespace

extern "C" LLVM_ATTRIBUTE_WEAK PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {
      LLVM_PLUGIN_API_VERSION, "rm-struct", RMSTRUCT_VERSION, [](PassBuilder &Builder) {
        rmstruct::registerPipelineName(Builder);
        Builder.registerPipelineStartEPCallback([](ModulePassManager &Passes, OptimizationLevel) {
          Passes.addPass(FrontEndWitness());
          Passes.addPass(rmstruct::RmStructPass(
              cantFail(rmstruct::parseParameters(Parameters ? Parameters->getValue() : ""))));
        });
      }};
}
