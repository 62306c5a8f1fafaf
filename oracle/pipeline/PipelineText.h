//===- PipelineText.h - Read and change a textual pipeline ----------------===//

#ifndef RMSTRUCT_ORACLE_PIPELINE_PIPELINETEXT_H
#define RMSTRUCT_ORACLE_PIPELINE_PIPELINETEXT_H

#include "RmStruct/RmStruct.h"

#include "llvm/ADT/STLFunctionalExtras.h"

#include <optional>
#include <string>
#include <vector>

namespace rmstruct {

/// One pass of a textual pipeline.
struct ListedPass {
  /// With its parameters, as in `sroa<modify-cfg>`.
  std::string Text;
  /// The adaptors around it, such as `function`, outermost first. Neighbours share an adaptor only
  /// if its number is the same, since the order of the work depends on that.
  std::vector<std::pair<std::string, unsigned>> Within = {};

  llvm::StringRef name() const { return llvm::StringRef(Text).split('<').first; }
  bool isRmStruct() const { return name() == "rm-struct"; }
  /// Each `NAME` or `NAME=VALUE` between its angle brackets.
  std::vector<std::string> parameters() const;
  void setParameters(const std::vector<std::string> &Parameters);
};

using PassList = std::vector<ListedPass>;

PassList listPasses(llvm::StringRef Pipeline);
std::string pipelineText(const PassList &Passes);

/// \p Passes, with those of `default<O2>` and the like in place of that name, as \p Opt has them,
/// or else the `opt` of this LLVM.
PassList spellOut(const PassList &Passes, const std::string &Opt);

/// The names of the parameters that \p Pipeline gives to `rm-struct`, sorted.
std::vector<std::string> optionsIn(llvm::StringRef Pipeline);

/// \p Pipeline with only the names of those parameters, and no ports: what is the same for every
/// program that needs the same mode and options.
std::string kindOf(llvm::StringRef Pipeline);

/// Whether \p Element is `rm-struct` alone, with or without parameters.
bool isThePass(llvm::StringRef Element);

/// The options of the first `rm-struct`, less those that only a plugin knows; nothing if there is
/// no such pass.
std::optional<Options> modeOf(llvm::StringRef Pipeline);

/// Whether an `rm-struct` has the parameter \p Name, with whatever value.
bool hasParameter(llvm::StringRef Pipeline, llvm::StringRef Name);

/// \p Pipeline with \p Added on each `rm-struct`, in place of the parameters named in \p Dropped.
std::string withParameters(llvm::StringRef Pipeline, llvm::ArrayRef<std::string> Added,
                           llvm::ArrayRef<llvm::StringRef> Dropped = {});

/// \p Pipeline with a pass that does nothing in place of each `rm-struct`.
std::string withoutPass(llvm::StringRef Pipeline);

} // namespace rmstruct

#endif // RMSTRUCT_ORACLE_PIPELINE_PIPELINETEXT_H
