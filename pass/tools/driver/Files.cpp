//===- Files.cpp - Whole-file reads, atomic writes and scratch folders ----===//

#include "driver/Files.h"

#include "driver/Tool.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/raw_ostream.h"

#include <csignal>
#include <filesystem>

using namespace llvm;
namespace fs = llvm::sys::fs;

namespace rmstruct {

using Writer = function_ref<void(raw_ostream &)>;

Expected<std::unique_ptr<MemoryBuffer>> readFile(const Twine &Path) {
  if (Path.str() != "-" && fs::is_directory(Path))
    return fileError(Path, "is a folder, not a file");
  ErrorOr<std::unique_ptr<MemoryBuffer>> Buffer = MemoryBuffer::getFileOrSTDIN(Path);
  if (!Buffer)
    return fileError(Path, "cannot read: " + Buffer.getError().message());
  return std::move(*Buffer);
}

Expected<std::string> readText(const Twine &Path) {
  Expected<std::unique_ptr<MemoryBuffer>> Buffer = readFile(Path);
  if (!Buffer)
    return Buffer.takeError();
  return (*Buffer)->getBuffer().str();
}

std::vector<std::string> entriesOf(const Twine &Folder) {
  std::vector<std::string> Paths;
  std::error_code Failure;
  for (fs::directory_iterator Entry(Folder, Failure), End; !Failure && Entry != End;
       Entry.increment(Failure))
    Paths.push_back(Entry->path());
  sort(Paths);
  return Paths;
}

std::string finalPath(const Twine &Path) {
  constexpr unsigned MaxLinks = 40;
  std::error_code Failure;
  std::filesystem::path File = std::filesystem::absolute(Path.str(), Failure);
  // weakly_canonical would stop at a link whose target is missing.
  for (unsigned Links = 0; Links < MaxLinks && std::filesystem::is_symlink(File, Failure); ++Links)
    File = File.parent_path() / std::filesystem::read_symlink(File, Failure);
  const std::filesystem::path Plain = std::filesystem::weakly_canonical(File, Failure);
  return (Failure ? File : Plain).string();
}

Error createFolder(const Twine &Path) {
  if (std::error_code Failure = fs::create_directories(Path, /*IgnoreExisting=*/true, fs::all_all))
    return fileError(Path, "cannot create the folder: " + Failure.message());
  return fs::is_directory(Path) ? Error::success() : fileError(Path, "is not a folder");
}

/// A stream aborts the process if it is destroyed while it holds an error.
static std::error_code takeError(raw_fd_ostream &OS) {
  const std::error_code Failure = OS.error();
  OS.clear_error();
  return Failure;
}

static std::error_code writeInPlace(StringRef Path, Writer Write) {
  std::error_code Failure;
  raw_fd_ostream OS(Path, Failure);
  if (Failure)
    return Failure;
  Write(OS);
  OS.flush();
  return takeError(OS);
}

/// Avoids `fs::TempFile`, whose signal handler keeps an entry for every file ever written.
static std::error_code writeAndRename(StringRef Path, Writer Write, FileMode Mode,
                                      std::optional<fs::perms> OldPermissions) {
  SmallString<128> Temporary;
  int Descriptor = -1;
  // The folder stays out of the model, where each of its percent signs would be replaced.
  fs::createUniquePath(".rm-struct-%%%%%%%%%%%%.tmp", Temporary, /*MakeAbsolute=*/false);
  SmallString<128> Sibling(sys::path::parent_path(Path));
  sys::path::append(Sibling, Temporary);
  const unsigned Permissions = Mode == FileMode::Executable ? 0777 : 0666;
  if (const std::error_code Failure =
          fs::openFileForWrite(Sibling, Descriptor, fs::CD_CreateNew, fs::OF_None, Permissions))
    return Failure;

  // Past a limit on file sizes, the write should fail and not kill the tool.
  struct sigaction Ignore = {};
  struct sigaction Previous = {};
  Ignore.sa_handler = SIG_IGN;
  sigaction(SIGXFSZ, &Ignore, &Previous);
  raw_fd_ostream OS(Descriptor, /*shouldClose=*/true);
  Write(OS);
  OS.close();
  sigaction(SIGXFSZ, &Previous, nullptr);
  std::error_code Failure = takeError(OS);
  if (!Failure && OldPermissions && Mode == FileMode::Data)
    Failure = fs::setPermissions(Sibling, *OldPermissions);
  if (!Failure)
    Failure = fs::rename(Sibling, Path);
  if (Failure)
    std::ignore = fs::remove(Sibling);
  return Failure;
}

static std::error_code replaceFile(StringRef Path, Writer Write, FileMode Mode) {
  if (Path == "-")
    return writeInPlace(Path, Write);
  fs::file_status Old;
  if (fs::status(Path, Old))
    return writeAndRename(fs::is_symlink_file(Path) ? finalPath(Path) : Path, Write, Mode,
                          std::nullopt);
  if (!fs::is_regular_file(Old))
    return writeInPlace(Path, Write);
  if (const std::error_code Failure = fs::access(Path, fs::AccessMode::Write))
    return Failure;
  return writeAndRename(finalPath(Path), Write, Mode, Old.permissions());
}

Error writeFileAtomically(const Twine &Path, Writer Write, FileMode Mode) {
  if (const std::error_code Failure = replaceFile(Path.str(), Write, Mode))
    return fileError(Path, "cannot write: " + Failure.message());
  return Error::success();
}

Error writeFileAtomically(const Twine &Path, StringRef Contents, FileMode Mode) {
  return writeFileAtomically(Path, [&](raw_ostream &OS) { OS << Contents; }, Mode);
}

Error writeModule(const Module &M, const Twine &Path, bool ForceText) {
  const std::string Name = Path.str();
  if (ForceText || StringRef(Name).ends_with_insensitive(".ll"))
    return writeFileAtomically(Name, [&](raw_ostream &OS) { M.print(OS, nullptr); });
  if (Name == "-" && outs().is_displayed())
    return createStringError("will not write bitcode to a terminal; use -S or -o FILE");
  return writeFileAtomically(Name, [&](raw_ostream &OS) { WriteBitcodeToFile(M, OS); });
}

Expected<TemporaryFolder> TemporaryFolder::create() {
  SmallString<128> Path;
  std::error_code Failure = fs::createUniqueDirectory("rm-struct", Path);
  if (!Failure)
    Failure = fs::make_absolute(Path);
  if (Failure)
    return fileError(Path, "cannot create a temporary folder: " + Failure.message());
  return TemporaryFolder(Path.str().str());
}

TemporaryFolder::~TemporaryFolder() {
  if (!Path.empty())
    std::ignore = fs::remove_directories(Path);
}

} // namespace rmstruct
