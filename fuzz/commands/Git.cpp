//===- Git.cpp - What the commands ask of git -----------------------------===//

#include "fuzz/commands/Git.h"

#include "driver/Programs.h"

#include "llvm/Support/Path.h"

using namespace llvm;

namespace rmstruct {

static constexpr StringLiteral BuiltCommit =
#include "BuiltCommit.inc"
    ;

Expected<std::string> askGit(StringRef Folder, ArrayRef<std::string> Arguments) {
  Expected<std::string> Git = findProgram("git", "git");
  if (!Git)
    return Git;
  std::vector<std::string> Command = {*Git, "-C", Folder.str()};
  append_range(Command, Arguments);
  Expected<ChildResult> Ran = runCommand({{3600, 0, 0, 0}}, Command);
  if (!Ran)
    return Ran.takeError();
  if (!Ran->succeeded())
    return createStringError("git " + Arguments.front() + " " + Ran->describeEnding() + ": " +
                             StringRef(Ran->Stderr).rtrim());
  return StringRef(Ran->Stdout).rtrim('\n').str();
}

std::string commitOf(const Subject &Tested) {
  if (Tested.Plugins.empty())
    return BuiltCommit.str();
  return expectedToOptional(
             askGit(sys::path::parent_path(Tested.Plugins.front()),
                    {"describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"}))
      .value_or(BuiltCommit.str());
}

} // namespace rmstruct
