//===- PassRunner.h - Run a pipeline in a limited child -------------------===//

#ifndef RMSTRUCT_ORACLE_PASSRUNNER_H
#define RMSTRUCT_ORACLE_PASSRUNNER_H

#include "oracle/Verdict.h"

#include "llvm/IR/DiagnosticHandler.h"

#include <map>

namespace llvm {
class LLVMContext;
class Module;
class PassBuilder;
} // namespace llvm

namespace rmstruct {

inline constexpr llvm::StringLiteral DefaultPipeline = "rm-struct<whole-program>";

struct PassResult {
  /// `Match` if the pipeline finished with valid IR, whether or not structs are left.
  Verdict Outcome = Verdict::Match;
  /// What went wrong, for a reader.
  std::string Detail;
  /// The same for every input that shows the same crash or verifier error.
  std::string Signature;
  std::string Bitcode;
  std::vector<std::string> StructsLeft;
  SplitStatistics Statistics;

  /// The result for a module that was flattened elsewhere.
  static PassResult of(const llvm::Module &M);
};

/// Asks for the remarks of the pass, counts them, and keeps the first error.
class PassListener : public llvm::DiagnosticHandler {
public:
  /// The listener belongs to \p Context.
  static const PassListener &attachTo(llvm::LLVMContext &Context);

  /// The result, without the bitcode, of the pipelines that have run on \p M.
  PassResult resultFor(const llvm::Module &M) const;

  bool isAnyRemarkEnabled() const override { return true; }
  bool isPassedOptRemarkEnabled(llvm::StringRef Name) const override { return Name == Pass; }
  bool isMissedOptRemarkEnabled(llvm::StringRef Name) const override { return Name == Pass; }
  bool handleDiagnostics(const llvm::DiagnosticInfo &Diagnostic) override;

private:
  static constexpr llvm::StringLiteral Pass = "rm-struct";

  SplitStatistics Statistics;
  std::string FirstError;
};

/// Knows LLVM's passes, `rm-struct`, the passes of its plugins, and three of its own:
///  - `check-alignment` makes the program abort at an access less aligned than it claims;
///  - `misalign` leaves no variable better aligned than it is declared;
///  - `unchanged-by(PIPELINE)` fails if PIPELINE changes the module.
class PassRunner {
public:
  /// A plugin's passes replace built-in ones of the same name, such as `rm-struct`. Fails if
  /// \p Pipeline does not parse with them.
  static llvm::Expected<PassRunner> create(llvm::ArrayRef<std::string> PluginPaths,
                                           llvm::StringRef Pipeline);

  /// Runs \p Pipeline on \p IR, which is bitcode or text, in a child.
  llvm::Expected<PassResult> run(llvm::StringRef IR, llvm::StringRef Pipeline,
                                 const Limits &Limit) const;

  /// Runs \p Pipeline in this process, which a faulty pass then takes down.
  llvm::Error runHere(llvm::Module &M, llvm::StringRef Pipeline) const;

private:
  /// The target machine, pass builder and analysis managers, which are slow to set up.
  struct Workbench;

  void registerPasses(llvm::PassBuilder &Builder) const;

  std::vector<std::function<void(llvm::PassBuilder &)>> Plugins;
  /// By target triple, and by whether the pipeline vectorises.
  mutable std::map<std::pair<std::string, bool>, std::shared_ptr<Workbench>> Workbenches;
};

} // namespace rmstruct

#endif // RMSTRUCT_ORACLE_PASSRUNNER_H
