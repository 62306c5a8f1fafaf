//===- Programs.cpp - Find the programs that the tools run ----------------===//

#include "driver/Programs.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"

using namespace llvm;

namespace rmstruct {

static std::string packageOfLLVMTool(StringRef Name) {
  const std::string Version = std::to_string(LLVM_VERSION_MAJOR);
  return StringSwitch<std::string>(Name)
      .StartsWith("clang", "clang-" + Version)
      .EndsWith("lld", "lld-" + Version)
      .Case("lli", "llvm-" + Version + "-runtime")
      .Default("llvm-" + Version);
}

static Error missingProgram(StringRef Name, StringRef Place, StringRef Package) {
  return createStringError("cannot find " + Name + " in " + Place +
                           "; install the Debian package " + Package);
}

Expected<std::string> findLLVMTool(StringRef Name) {
  const std::optional<std::string> Chosen = sys::Process::GetEnv("RMSTRUCT_LLVM_BIN");
  const std::string Folder = Chosen.value_or(RMSTRUCT_LLVM_BIN);
  ErrorOr<std::string> Path = sys::findProgramByName(Name, {Folder});
  // A bare name on PATH may belong to any LLVM, so only a versioned one will do.
  if (!Path && !Chosen)
    Path = sys::findProgramByName((Name + "-" + Twine(LLVM_VERSION_MAJOR)).str());
  if (!Path)
    return missingProgram(Name, Folder, packageOfLLVMTool(Name));
  return *Path;
}

Expected<std::string> findProgram(StringRef Name, StringRef Package) {
  ErrorOr<std::string> Path = sys::findProgramByName(Name);
  if (!Path)
    return missingProgram(Name, "PATH", Package);
  return *Path;
}

std::string executablePath() {
  static int AddressInExecutable;
  return sys::fs::getMainExecutable("", &AddressInExecutable);
}

std::string pathInPrefix(StringRef Relative) {
  SmallString<128> Path(sys::path::parent_path(sys::path::parent_path(executablePath())));
  sys::path::append(Path, Relative);
  return Path.str().str();
}

} // namespace rmstruct
