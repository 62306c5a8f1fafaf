//===- Git.cpp - What the commands ask of git -----------------------------===//

#include "fuzz/commands/Git.h"

#include "driver/Files.h"
#include "driver/Programs.h"

#include "llvm/Config/llvm-config.h"
#include "llvm/Support/FileSystem.h"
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
  const std::string Foreign = Tested.Plugins.empty() ? Tested.Opt : Tested.Plugins.front();
  if (!Tested.Test.empty())
    return "";
  if (Foreign.empty())
    return Tested.AnyPass ? "llvmorg-" LLVM_VERSION_STRING : BuiltCommit.str();
  if (sys::fs::equivalent(Foreign, pathInPrefix("lib/RmStruct.so")))
    return BuiltCommit.str();
  return expectedToOptional(
             askGit(sys::path::parent_path(finalPath(Foreign)),
                    {"describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"}))
      .value_or("");
}

} // namespace rmstruct
