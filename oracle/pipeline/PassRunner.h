//===- PassRunner.h - Run a pipeline in a limited child -------------------===//

#ifndef RMSTRUCT_ORACLE_PIPELINE_PASSRUNNER_H
#define RMSTRUCT_ORACLE_PIPELINE_PASSRUNNER_H

#include "oracle/Verdict.h"
#include "oracle/run/Times.h"

#include "llvm/IR/DiagnosticHandler.h"

#include <map>

namespace llvm {
class LLVMContext;
class Module;
class PassBuilder;
} // namespace llvm

namespace rmstruct {

struct OptBinary;

inline constexpr llvm::StringLiteral DefaultPipeline = "rm-struct<whole-program>";

/// A finding against a valid module. A mismatch takes precedence.
struct Objection {
  Verdict Outcome = Verdict::Match;
  std::optional<Check> Failed;
  std::string Signature;
  std::string Detail;
};

struct PortName {
  std::string Function;
  std::string Name;
};

llvm::json::Value toJSON(const PortName &Port);

struct PassResult {
  /// `Match` if the pipeline finished with valid IR, whether or not structs are left.
  /// `Inconclusive` if the pass refused its options or the module.
  Verdict Outcome = Verdict::Match;
  /// What went wrong, for a reader.
  std::string Detail;
  /// The same for every input that shows the same crash or verifier error.
  std::string Signature;
  std::string Bitcode;
  std::vector<std::string> StructsLeft;
  SplitStatistics Statistics;
  /// The first.
  std::optional<Objection> Objected;
  /// The pointer ports that the report gives as `in`.
  std::vector<PortName> Inputs;
  /// Set if the report has only `Entries` that may be heap blocks, and `Functions` hold more
  /// allocations than that. A run must then tell how many are of structs.
  struct {
    std::vector<std::string> Functions;
    uint64_t Entries = 0;
  } Heap;
  /// The bitcode of a bench that is not linked yet.
  std::string Bench;
  bool IsUnchanged = false;
  /// The module was flattened elsewhere.
  bool IsGiven = false;
  /// Of the first run, without any check. It does not leave a child.
  Times InPipeline;

  void object(Objection Found) { Objected = Objected.value_or(std::move(Found)); }

  /// The result for a module that was flattened elsewhere.
  static PassResult of(const llvm::Module &M);
  /// \p Detail gives the signature too.
  static PassResult failure(Verdict Outcome, const std::string &Detail);
  static PassResult timeout();
};

/// Asks for the remarks of the pass, counts them, and keeps the first error.
class PassListener : public llvm::DiagnosticHandler {
public:
  /// The listener belongs to \p Context.
  static PassListener &attachTo(llvm::LLVMContext &Context);
  /// Null if \p Context has none.
  static PassListener *of(llvm::LLVMContext &Context);

  /// The result, without the bitcode and the census, of the pipelines that have run on \p M.
  PassResult resultFor(const llvm::Module &M) const;
  /// The name in each remark on a variable.
  llvm::ArrayRef<std::string> variables() const { return Variables; }
  /// How many remarks so far were on a variable that is not split.
  uint64_t unsplit() const { return Statistics.variables() - Statistics.split(); }
  /// The first error since the last call, or nothing.
  std::string takeError() { return std::exchange(FirstError, ""); }

  /// Gives the result of a pipeline that must not go on. A child of `PassRunner::asStep` ends
  /// here.
  void abandon(PassResult Result);

  /// Asks the built-in pass for its full report, which no remark carries, to fill `Inputs`.
  bool WantsPorts = false;
  std::vector<PortName> Inputs;

  bool isAnyRemarkEnabled() const override { return true; }
  bool isPassedOptRemarkEnabled(llvm::StringRef Name) const override { return Name == Pass; }
  bool isMissedOptRemarkEnabled(llvm::StringRef Name) const override { return Name == Pass; }
  bool handleDiagnostics(const llvm::DiagnosticInfo &Diagnostic) override;

private:
  static constexpr llvm::StringLiteral Pass = "rm-struct";

  SplitStatistics Statistics;
  std::vector<std::string> Variables;
  std::string FirstError;
  /// That error is a refusal of the pass, and no failure.
  bool IsRefusal = false;
  std::optional<PassResult> Abandoned;
  /// What `strict` has to say of each variable.
  std::string Unsplit;
};

/// Knows LLVM's passes, `rm-struct`, the passes of its plugins, and three of its own:
///  - `check-alignment` makes the program abort at an access less aligned than it claims;
///  - `misalign` leaves no variable better aligned than it is declared;
///  - `unchanged-by(PIPELINE)` fails if PIPELINE changes the module.
class PassRunner {
public:
  /// A plugin's `rm-struct` replaces the built-in one, even for parameters that it does not know.
  /// With \p OptPath, that binary loads the plugins and runs every pipeline. Fails if \p Pipeline
  /// does not parse. The runner is `verifying`.
  static llvm::Expected<PassRunner> create(llvm::ArrayRef<std::string> PluginPaths,
                                           llvm::StringRef Pipeline, llvm::StringRef OptPath = "");

  /// This runner, but with the verifier after each pass, since a later one may hide invalid IR.
  PassRunner verifying() const {
    PassRunner Made = *this;
    Made.VerifiesEach = true;
    return Made;
  }
  /// An `opt` sends no remarks, and so no report.
  bool isInProcess() const { return !Opt; }

  /// Whether \p Pipeline has nothing but LLVM's own passes.
  static bool isStock(llvm::StringRef Pipeline);

  /// Sets up for modules of this machine now, so that no child has to.
  void warmUp() const;

  /// Calls \p Work as a step: in a child, a crash or a hang is a result too. \p InputBytes tells
  /// how much bitcode to expect.
  static llvm::Expected<PassResult> asStep(const Limits &Limit, uint64_t InputBytes,
                                           llvm::function_ref<llvm::Expected<PassResult>()> Work);

  /// Runs \p Pipeline on \p IR, which is bitcode or text, as a step.
  llvm::Expected<PassResult> run(llvm::StringRef IR, llvm::StringRef Pipeline,
                                 const Limits &Limit) const;

  /// Runs \p Pipeline in this process, which a faulty pass then takes down. \p Changed gets
  /// whether a pass says that it changed \p M.
  llvm::Error runHere(llvm::Module &M, llvm::StringRef Pipeline, bool *Changed = nullptr) const;

private:
  /// The target machine, pass builder and analysis managers, which are slow to set up.
  struct Workbench;

  void registerPasses(llvm::PassBuilder &Builder) const;

  std::vector<std::function<void(llvm::PassBuilder &)>> Plugins;
  bool PluginHasThePass = false;
  bool VerifiesEach = false;
  std::shared_ptr<const OptBinary> Opt;
  /// By target triple, and by whether the pipeline vectorises.
  mutable std::map<std::pair<std::string, bool>, std::shared_ptr<Workbench>> Workbenches;
};

} // namespace rmstruct

#endif // RMSTRUCT_ORACLE_PIPELINE_PASSRUNNER_H
