//===- RmStruct.h - Remove every struct from a module ---------------------===//
//
// The whole public interface of the library.
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_RMSTRUCT_H
#define RMSTRUCT_RMSTRUCT_H

#include "llvm/IR/PassManager.h"

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace llvm {
class PassBuilder;
} // namespace llvm

namespace rmstruct {

struct Options {
  /// No other module refers to this one, except to call `main`.
  bool WholeProgram = false;
  /// A merge or a pack that was not requested is an error.
  bool Strict = false;
  /// The kernel to give one port per field, behind a wrapper with the old ABI.
  std::string Top;
  /// The number of elements behind each named pointer parameter of `Top`.
  std::map<std::string, uint64_t> PortExtents;
  /// Variables to keep packed, as `NAME` or `FUNCTION:NAME`.
  std::vector<std::string> Pack;
  /// A subscript of an array stays in that array, as C requires.
  bool AssumeSubscripts = true;
  /// The nodes of lists and trees on the heap come from a pool of this many for each type, or else
  /// (with 0) stay on the heap, packed.
  uint64_t PoolNodes = 0;
  /// Give all that `Top` reaches the form that a synthesis tool wants. The rest need this.
  bool Hardware = false;
  /// Templates whose first argument is the width of an integer, besides `ap_int` and its kin.
  std::vector<std::string> WidthClasses;
  /// Ports and variables whose elements become one integer each, as `NAME` or `NAME:byte`.
  std::vector<std::string> Aggregates;
  /// FIFO classes, besides `hls::stream` and `ac_channel`.
  std::vector<std::string> StreamClasses;
  /// Leave only `F.flat` and what it reaches.
  bool KernelOnly = false;
  /// The size of an element of a port in `PortExtents`, where no debug info gives it.
  std::map<std::string, uint64_t> PortElementBytes = {};
  /// Variables that stay inside the kernel, though code outside it could use them.
  std::vector<std::string> State = {};
  /// "c" or "vitis": also write the kernel as source, into the metadata `rm_struct.source`. This
  /// needs `KernelOnly`.
  std::string Emit = {};
};

/// Reasons are optimisation remarks; errors go to the context's diagnostic handler.
class RmStructPass : public llvm::PassInfoMixin<RmStructPass> {
public:
  explicit RmStructPass(Options Opts = {}) : Opts(std::move(Opts)) {}

  llvm::PreservedAnalyses run(llvm::Module &M, llvm::ModuleAnalysisManager &);

  /// A back end without structs needs the pass on `optnone` functions too.
  static bool isRequired() { return true; }

private:
  Options Opts;
};

/// Lets \p Builder parse `rm-struct` and `rm-struct<PARAMETER;...>` in a textual pipeline.
void registerPipelineName(llvm::PassBuilder &Builder);

} // namespace rmstruct

#endif // RMSTRUCT_RMSTRUCT_H
