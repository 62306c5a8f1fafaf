//===- PassList.h - A pipeline as a list of passes that can be left out ---===//

#ifndef RMSTRUCT_FUZZ_TRIAGE_PASSLIST_H
#define RMSTRUCT_FUZZ_TRIAGE_PASSLIST_H

#include "llvm/ADT/StringRef.h"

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

} // namespace rmstruct

#endif // RMSTRUCT_FUZZ_TRIAGE_PASSLIST_H
