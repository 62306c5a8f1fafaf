//===- Input.h - Turn a tool's inputs into one module ---------------------===//

#ifndef RMSTRUCT_DRIVER_INPUT_H
#define RMSTRUCT_DRIVER_INPUT_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Error.h"

#include <memory>
#include <string>
#include <vector>

namespace rmstruct {

/// A kernel needs more of its source than IR keeps by default.
struct KernelOptions {
  /// As for `--top`. Classes are described in full, and its declared sizes are noted on it.
  std::string Top;
  /// Even at -O0, a function is `noinline` only if the source says so.
  bool IsHardware = false;
  /// Only the kernel is written, so the source is compiled with `__SYNTHESIS__`.
  bool IsAlone = false;
  /// Unless null, it is set if the design's own files test that macro.
  bool *TestsSynthesisMacro = nullptr;
};

struct CompileOptions {
  /// From 0 to 3.
  unsigned OptLevel = 0;
  /// One word each. They follow the default flags, and so override them.
  std::vector<std::string> Flags;
  KernelOptions Kernel = {};
  /// A `compile_commands.json` or its folder, whose flags come before `Flags`; or empty.
  std::string Database = {};
};

/// Whether the extension of \p Path is, in any case, that of C, C++ or OpenCL source.
bool isSourceFile(llvm::StringRef Path);
bool isHeader(llvm::StringRef Path);

/// The clang command that compiles \p Source into the bitcode file \p Output, with debug info and
/// value names and without `optnone`.
llvm::Expected<std::vector<std::string>>
compileCommand(llvm::StringRef Source, llvm::StringRef Output, const CompileOptions &Options);

/// Reads or compiles each of \p Paths ("-" is IR on stdin), verifies it, and links them all. If
/// LLVM's reader or clang crashes on one, this prints the error itself and exits with 2.
llvm::Expected<std::unique_ptr<llvm::Module>> loadInputs(llvm::ArrayRef<std::string> Paths,
                                                         const CompileOptions &Options,
                                                         llvm::LLVMContext &Context);

/// An error names \p Part.
llvm::Error linkInto(llvm::Module &Whole, std::unique_ptr<llvm::Module> Part);

/// Registers `INPUT...` and the flags for compiling source. Create it before the `Tool`.
class InputOptions {
public:
  explicit InputOptions(llvm::cl::SubCommand &Command = llvm::cl::SubCommand::getTopLevel());

  std::vector<std::string> paths() const { return {Paths.begin(), Paths.end()}; }
  CompileOptions compileOptions() const;

  llvm::Expected<std::unique_ptr<llvm::Module>> load(llvm::LLVMContext &Context,
                                                     KernelOptions Kernel = {}) const {
    CompileOptions Options = compileOptions();
    Options.Kernel = std::move(Kernel);
    return loadInputs(paths(), Options, Context);
  }

private:
  llvm::cl::list<std::string> Paths;
  llvm::cl::opt<unsigned> OptLevel;
  llvm::cl::list<std::string> IncludeFolders;
  llvm::cl::list<std::string> SystemFolders;
  llvm::cl::list<std::string> Macros;
  llvm::cl::list<std::string> Standards;
  llvm::cl::opt<std::string> Database;
  llvm::cl::list<std::string> FlagLists;
};

} // namespace rmstruct

#endif // RMSTRUCT_DRIVER_INPUT_H
