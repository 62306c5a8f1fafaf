//===- Executor.h - Run a module as a program -----------------------------===//

#ifndef RMSTRUCT_ORACLE_EXECUTOR_H
#define RMSTRUCT_ORACLE_EXECUTOR_H

#include "oracle/Behaviour.h"

#include <memory>

namespace llvm {
class Module;
namespace orc {
class LLJIT;
} // namespace orc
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
};

class Executor {
public:
  virtual ~Executor() = default;

  /// Runs \p IR, which is bitcode or text, in a limited child with a new working folder. An error
  /// is a failure of the machine, never of the program.
  llvm::Expected<Behaviour> run(llvm::StringRef IR, const RunSetup &Setup) const;

protected:
  /// `argv[0]`, and where lli finds the module: the same in every run, and outside the working
  /// folder.
  static constexpr llvm::StringLiteral ProgramName = "../program";

private:
  virtual llvm::Expected<Behaviour> start(llvm::StringRef IR, const ChildSetup &Child,
                                          llvm::ArrayRef<std::string> Arguments) const = 0;
};

/// The real `lli`, which has the last word.
class LliExecutor final : public Executor {
public:
  static llvm::Expected<LliExecutor> create();

private:
  explicit LliExecutor(std::string Lli) : Lli(std::move(Lli)) {}
  llvm::Expected<Behaviour> start(llvm::StringRef IR, const ChildSetup &Child,
                                  llvm::ArrayRef<std::string> Arguments) const override;

  std::string Lli;
};

/// Compiles without optimisation in a fork of this process, several times faster than `lli`.
class JitExecutor final : public Executor {
public:
  /// Changes a module in the child, just before it is compiled.
  using Transform = std::function<void(llvm::Module &)>;

  static llvm::Expected<JitExecutor> create();

  /// An executor that shares this one's JIT and applies \p Prepare.
  JitExecutor with(Transform Prepare) const { return {Jit, std::move(Prepare)}; }

private:
  JitExecutor(std::shared_ptr<llvm::orc::LLJIT> Jit, Transform Prepare)
      : Jit(std::move(Jit)), Prepare(std::move(Prepare)) {}
  llvm::Expected<Behaviour> start(llvm::StringRef IR, const ChildSetup &Child,
                                  llvm::ArrayRef<std::string> Arguments) const override;
  llvm::Expected<int> runMain(llvm::StringRef IR, llvm::ArrayRef<std::string> Arguments) const;

  /// Set up once, and used only by children, each of which has a fresh copy.
  std::shared_ptr<llvm::orc::LLJIT> Jit;
  Transform Prepare;
};

} // namespace rmstruct

#endif // RMSTRUCT_ORACLE_EXECUTOR_H
