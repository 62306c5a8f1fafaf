//===- Revisit.h - Stored evidence, with the tools to check it ------------===//

#ifndef RMSTRUCT_FUZZ_COMMANDS_REVISIT_H
#define RMSTRUCT_FUZZ_COMMANDS_REVISIT_H

#include "fuzz/commands/Commands.h"

namespace rmstruct {

struct Revisit {
  Evidence Case;
  Checker Tools;

  static llvm::Expected<Revisit> load(const llvm::Twine &Folder, const SubjectChanges &Changes) {
    llvm::Expected<Evidence> Case = readEvidence(Folder);
    if (!Case)
      return Case.takeError();
    Case->Info.Tested = Changes.appliedTo(Case->Info.Tested);
    llvm::Expected<Checker> Tools = Checker::create(Case->Info.Tested);
    if (!Tools)
      return Tools.takeError();
    return Revisit{std::move(*Case), std::move(*Tools)};
  }
};

} // namespace rmstruct

#endif // RMSTRUCT_FUZZ_COMMANDS_REVISIT_H
