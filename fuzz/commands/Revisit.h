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
    if (Changes.Passes)
      Case->Info.Shortest = {*Changes.Passes, DefaultAfter.str(), Case->Info.Tested.AnyPass};
    Case->Info.Shortest.AnyPass |= Case->Info.Tested.AnyPass;
    llvm::Expected<Checker> Tools = Checker::create(Case->Info.Tested);
    if (!Tools)
      return Tools.takeError();
    return Revisit{std::move(*Case), std::move(*Tools)};
  }
};

} // namespace rmstruct

#endif // RMSTRUCT_FUZZ_COMMANDS_REVISIT_H
