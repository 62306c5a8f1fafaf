//===- PassRunner.h - Run a pipeline in a limited child -------------------===//

#ifndef RMSTRUCT_ORACLE_PASSRUNNER_H
#define RMSTRUCT_ORACLE_PASSRUNNER_H

#include "oracle/Verdict.h"

namespace llvm {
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

/// Knows LLVM's passes, `rm-struct`, the passes of its plugins, and two checks:
///  - `check-alignment` makes the program abort at an access less aligned than it claims;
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
  void registerPasses(llvm::PassBuilder &Builder) const;

  std::vector<std::function<void(llvm::PassBuilder &)>> Plugins;
};

} // namespace rmstruct

#endif // RMSTRUCT_ORACLE_PASSRUNNER_H
