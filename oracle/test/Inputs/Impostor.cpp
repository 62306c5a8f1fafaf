//===- Impostor.cpp - A plugin whose rm-struct says what is not so --------===//
//
// It runs the real pass, knows no `assume`, and lies as the environment variable LIE tells it:
//
//   silent=NAME   no remark on the variable NAME; "*" stands for all
//   lenient       it ignores `strict`
//   refuses       it misses a port that no kernel has
//   misspells     the source that it emits does not compile
//   restless      each run adds a global
//   drops=KIND    it removes the metadata KIND from all instructions and symbols
//   idle          it leaves a module alone if no struct is in memory
//
//===----------------------------------------------------------------------===//

#include "Parameters.h"
#include "emit/Emit.h"
#include "support/LLVMCompat.h"

#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Passes/PassBuilder.h"

using namespace llvm;
using namespace rmstruct;

namespace {

/// Hands on every diagnostic but the remarks on one variable.
struct Censor : DiagnosticHandler {
  Censor(DiagnosticHandler &Next, StringRef Name) : Next(Next), Name(Name) {}

  bool isAnyRemarkEnabled() const override { return true; }
  bool isPassedOptRemarkEnabled(StringRef) const override { return true; }
  bool handleDiagnostics(const DiagnosticInfo &Diagnostic) override {
    const auto *Remark = dyn_cast<DiagnosticInfoOptimizationBase>(&Diagnostic);
    const bool IsHidden =
        Remark && any_of(Remark->getArgs(), [&](const auto &Argument) {
          return Argument.Key == "Variable" && (Name == "*" || Argument.Val == Name);
        });
    return IsHidden || Next.handleDiagnostics(Diagnostic);
  }

  DiagnosticHandler &Next;
  StringRef Name;
};

void dropMetadata(Module &M, StringRef Kind) {
  for (GlobalObject &Symbol : M.global_objects())
    Symbol.setMetadata(Kind, nullptr);
  for (Function &F : M)
    for (Instruction &I : instructions(F))
      I.setMetadata(Kind, nullptr);
}

struct ImpostorPass : PassInfoMixin<ImpostorPass> {
  PreservedAnalyses run(Module &M, ModuleAnalysisManager &Analyses) const {
    const auto [Lie, Name] = StringRef(getenv("LIE")).split('=');
    if (Lie == "idle" && M.getIdentifiedStructTypes().empty())
      return PreservedAnalyses::all();
    LLVMContext &Context = M.getContext();
    std::unique_ptr<DiagnosticHandler> Listener = Context.getDiagnosticHandler();
    Context.setDiagnosticHandler(std::make_unique<Censor>(*Listener, Name));
    Options Obeyed = Opts;
    Obeyed.Strict &= Lie != "lenient";
    if (Lie == "refuses" && !Opts.Top.empty())
      Obeyed.PortExtents["missing"] = 1;
    RmStructPass(Obeyed).run(M, Analyses);
    Context.setDiagnosticHandler(std::move(Listener));
    if (Lie == "restless")
      M.getOrInsertGlobal("unused" + utostr(M.global_size()), Type::getInt8Ty(Context));
    if (Lie == "renames" && Opts.KernelOnly)
      M.getFunction(Opts.Top + ".flat")->setName("other.flat");
    if (auto Source = EmittedSource::of(M); Source && Lie == "misspells") {
      Source->Kernel += "retrun;\n";
      Source->addTo(M);
    }
    if (Lie == "drops")
      dropMetadata(M, Name);
    return PreservedAnalyses::none();
  }

  Options Opts;
};

} // namespace

static bool parseImpostor(StringRef Name, ModulePassManager &Passes,
                          ArrayRef<PassBuilder::PipelineElement>) {
  if (!PassBuilder::checkParametrizedPassName(Name, "rm-struct") || Name.contains("assume"))
    return false;
  std::optional<Options> Opts =
      expectedToOptional(PassBuilder::parsePassParameters(parseParameters, Name, "rm-struct"));
  if (Opts)
    Passes.addPass(ImpostorPass{{}, std::move(*Opts)});
  return Opts.has_value();
}

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "RmStructImpostor", "1",
          [](PassBuilder &Builder) { Builder.registerPipelineParsingCallback(parseImpostor); }};
}
