//===- CompileCommands.cpp - The flags that a build gives a source file ---===//

#include "driver/CompileCommands.h"

#include "driver/Files.h"
#include "driver/Tool.h"

#include "clang/Tooling/JSONCompilationDatabase.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/VirtualFileSystem.h"

using namespace llvm;
namespace tooling = clang::tooling;

namespace rmstruct {
namespace {

/// Each takes a path, joined to it or as the next word.
constexpr StringRef PathFlags[] = {"-I",       "-isystem",  "-iquote",    "-idirafter", "-include",
                                   "-imacros", "-isysroot", "--sysroot=", "--sysroot"};
constexpr StringRef KeptWithWord[] = {"-D", "-U", "-target"};
constexpr StringRef DroppedWithWord[] = {"-o",  "-x",      "-MF",    "-MT",
                                         "-MQ", "-Xclang", "-mllvm", "-include-pch"};
constexpr StringRef KeptPrefixes[] = {"-D", "-U", "-std",      "--std",     "-ansi",
                                      "-f", "-m", "--target=", "-nostdinc", "-pthread"};
constexpr StringRef DroppedPrefixes[] = {
    "-flto",           "-fno-fat-lto",      "-fsanitize", "-fprofile",
    "-ftest-coverage", "-fcoverage",        "-fplugin",   "-fpass-plugin",
    "-fdiagnostics",   "-fstack-protector", "-fmodule",   "-fdeps"};

std::string absolutePath(StringRef Folder, StringRef Path) {
  SmallString<256> Whole(sys::path::is_absolute(Path) ? "" : Folder);
  sys::path::append(Whole, Path);
  return Whole.str().str();
}

std::vector<std::string> meaningfulFlagsOf(const tooling::CompileCommand &Command) {
  std::vector<std::string> Flags;
  for (ArrayRef<std::string> Rest = Command.CommandLine; !Rest.empty();) {
    auto TakeWord = [&] {
      return Rest.empty() ? StringRef() : std::exchange(Rest, Rest.drop_front()).front();
    };
    const StringRef Flag = TakeWord();
    auto Starts = [&](StringRef Prefix) { return Flag.starts_with(Prefix); };
    if (is_contained(DroppedWithWord, Flag))
      TakeWord();
    else if (const StringRef *Name = find_if(PathFlags, Starts); Name != std::end(PathFlags))
      Flags.insert(Flags.end(),
                   {Name->rtrim('=').str(),
                    absolutePath(Command.Directory,
                                 Flag == *Name ? TakeWord() : Flag.drop_front(Name->size()))});
    else if (is_contained(KeptWithWord, Flag))
      Flags.insert(Flags.end(), {Flag.str(), TakeWord().str()});
    else if (any_of(KeptPrefixes, Starts) && none_of(DroppedPrefixes, Starts))
      Flags.emplace_back(Flag);
  }
  return Flags;
}

} // namespace

Expected<std::vector<std::string>> flagsFromBuild(StringRef Database, StringRef Source) {
  const std::string Path = sys::fs::is_directory(Database)
                               ? absolutePath(Database, "compile_commands.json")
                               : Database.str();
  auto Text = readFile(Path);
  if (!Text)
    return Text.takeError();
  std::string Cause;
  std::unique_ptr<tooling::CompilationDatabase> Commands =
      tooling::JSONCompilationDatabase::loadFromFile(Path, Cause,
                                                     tooling::JSONCommandLineSyntax::AutoDetect);
  if (!Commands)
    return fileError(Path, "is no compilation database: " + Cause);
  Commands = tooling::inferMissingCompileCommands(
      tooling::expandResponseFiles(std::move(Commands), vfs::getRealFileSystem()));
  SmallString<256> File(Source);
  if (const std::error_code Failure = sys::fs::make_absolute(File))
    return fileError(Source, Failure.message());
  sys::path::remove_dots(File, /*remove_dot_dot=*/true);
  const std::vector<tooling::CompileCommand> Found = Commands->getCompileCommands(File);
  if (Found.empty())
    return fileError(Path, "has no command for " + Source);
  return meaningfulFlagsOf(Found.front());
}

} // namespace rmstruct
