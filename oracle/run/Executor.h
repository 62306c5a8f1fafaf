//===- Executor.h - Run a module as a program -----------------------------===//

#ifndef RMSTRUCT_ORACLE_RUN_EXECUTOR_H
#define RMSTRUCT_ORACLE_RUN_EXECUTOR_H

#include "oracle/run/Behaviour.h"

#include <memory>

namespace llvm {
class Module;
} // namespace llvm

namespace rmstruct {

struct RunSetup {
  Limits Limit;
  std::vector<std::string> Arguments = {};
  std::string Stdin = {};
  /// Files and folders to copy into the working folder first.
  std::vector<std::string> Copies = {};
  /// Regular expressions for the lines to leave out of the behaviour.
  std::vector<std::string> Ignore = {};
  /// On the JIT, the processor time of the program once it is compiled. Zero leaves it to `Limit`.
  double RunSeconds = 0;
};

class Executor {
public:
  virtual ~Executor() = default;

  /// Runs \p IR, which is bitcode or text, in a limited child with a new working folder. An error
  /// is a failure of the machine, never of the program.
  llvm::Expected<Behaviour> run(llvm::StringRef IR, const RunSetup &Setup) const;

  /// Whether the oracle may fold several checks into one run, and leave out runs that it knows.
  virtual bool isForSpeed() const { return false; }

protected:
  /// `argv[0]`, and where lli finds the module: the same in every run, and outside the working
  /// folder.
  static constexpr llvm::StringLiteral ProgramName = "../program";

private:
  virtual llvm::Expected<Behaviour> start(llvm::StringRef IR, const ChildSetup &Child,
                                          const RunSetup &Setup) const = 0;
};

/// The real `lli`, which has the last word.
class LliExecutor final : public Executor {
public:
  static llvm::Expected<LliExecutor> create();

private:
  explicit LliExecutor(std::string Lli) : Lli(std::move(Lli)) {}
  llvm::Expected<Behaviour> start(llvm::StringRef IR, const ChildSetup &Child,
                                  const RunSetup &Setup) const override;

  std::string Lli;
};

/// Runs in a fork of this process. Unless it is `optimising`, its code generator does not
/// optimise, which makes it several times faster than `lli`.
class JitExecutor final : public Executor {
public:
  /// Changes a module just before it loses its debug info and is compiled.
  using Transform = std::function<void(llvm::Module &)>;

  static llvm::Expected<JitExecutor> create();

  /// An executor that shares this one's JIT and transforms, and then applies \p Next in the child.
  JitExecutor with(Transform Next) const {
    JitExecutor Made = withStateless(std::move(Next));
    Made.NeedsChild = true;
    return Made;
  }

  /// The same for a transform that may run many times in one process, and so as a step.
  JitExecutor withStateless(Transform Next) const {
    JitExecutor Made = *this;
    Made.Transforms.push_back(std::move(Next));
    return Made;
  }

  /// This executor, with the code generator of `lli`.
  JitExecutor optimising() const {
    JitExecutor Made = *this;
    Made.Jit = OptimisingJit;
    return Made;
  }

  bool isForSpeed() const override { return true; }

private:
  class Engine;

  JitExecutor() = default;
  llvm::Expected<Behaviour> start(llvm::StringRef IR, const ChildSetup &Child,
                                  const RunSetup &Setup) const override;
  llvm::Expected<ChildResult> loadHereAndRun(llvm::StringRef IR, ChildSetup Child,
                                             const RunSetup &Setup) const;

  std::shared_ptr<Engine> Jit;
  std::shared_ptr<Engine> OptimisingJit;
  std::vector<Transform> Transforms;
  bool NeedsChild = false;
};

/// Within a run of `JitExecutor`, adds to the `Observations` of its behaviour.
void observe(Check By, const llvm::Twine &Text);

} // namespace rmstruct

#endif // RMSTRUCT_ORACLE_RUN_EXECUTOR_H
