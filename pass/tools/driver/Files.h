//===- Files.h - Whole-file reads, atomic writes and scratch folders ------===//

#ifndef RMSTRUCT_DRIVER_FILES_H
#define RMSTRUCT_DRIVER_FILES_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"

#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace llvm {
class Module;
} // namespace llvm

namespace rmstruct {

/// The bytes of \p Path, or of stdin for "-".
llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>> readFile(const llvm::Twine &Path);
/// The same, as a copy.
llvm::Expected<std::string> readText(const llvm::Twine &Path);

/// The paths of the entries of \p Folder, sorted; none if it cannot be read.
std::vector<std::string> entriesOf(const llvm::Twine &Folder);

/// The absolute path of the file that writing to \p Path reaches, which need not exist yet.
std::string finalPath(const llvm::Twine &Path);

/// Creates \p Path and its parents, unless they exist.
llvm::Error createFolder(const llvm::Twine &Path);

enum class FileMode { Data, Executable };

/// Replaces \p Path as a whole, or else leaves it as it was. A symbolic link is followed and the
/// permissions of an old file are kept. "-" is stdout; a device or a pipe is written in place.
llvm::Error writeFileAtomically(const llvm::Twine &Path,
                                llvm::function_ref<void(llvm::raw_ostream &)> Write,
                                FileMode Mode = FileMode::Data);
llvm::Error writeFileAtomically(const llvm::Twine &Path, llvm::StringRef Contents,
                                FileMode Mode = FileMode::Data);

/// Writes \p M atomically: as text if \p Path ends in ".ll", in any case, or \p ForceText is set,
/// else as bitcode.
llvm::Error writeModule(const llvm::Module &M, const llvm::Twine &Path, bool ForceText = false);

/// A new folder under `TMPDIR`, removed with its contents on destruction.
class TemporaryFolder {
public:
  static llvm::Expected<TemporaryFolder> create();

  TemporaryFolder(TemporaryFolder &&Other) noexcept : Path(std::exchange(Other.Path, {})) {}
  ~TemporaryFolder();

  const std::string &path() const { return Path; }
  /// The path of the entry \p Name in this folder.
  std::string file(const llvm::Twine &Name) const { return (Path + "/" + Name).str(); }

private:
  explicit TemporaryFolder(std::string Path) : Path(std::move(Path)) {}

  std::string Path;
};

} // namespace rmstruct

#endif // RMSTRUCT_DRIVER_FILES_H
