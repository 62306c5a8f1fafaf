//===- SynthesisMacro.cpp - Compile a design as a synthesis tool sees it --===//

#include "driver/SynthesisMacro.h"

#include "support/SourceNames.h"

#include "clang/Lex/Preprocessor.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"

using namespace clang;

namespace rmstruct {
namespace {

constexpr StringRef Macro = "__SYNTHESIS__";

/// Whether \p Before and \p After surround a test of the macro that leads straight to an `#error`.
bool isRefusal(StringRef Before, StringRef After) {
  static const llvm::Regex Test("^[ \t]*#[ \t]*(ifdef|if|elif)[ \t][^!]*$");
  StringRef Next = After.split('\n').second.ltrim();
  while (Next.starts_with("//") || Next.starts_with("/*"))
    Next = Next.split(Next.starts_with("//") ? "\n" : "*/").second.ltrim();
  Before = Before.substr(Before.rfind('\n') + 1);
  Before.consume_front("\xEF\xBB\xBF");
  return Test.match(Before) && Next.consume_front("#") && Next.ltrim().starts_with("error");
}

/// A design may have a header such as `hls_weights.h` of its own, so the name is not enough.
bool isVendorsHeader(StringRef Path) {
  const StringRef Folder = llvm::sys::path::parent_path(Path);
  const StringRef Own = llvm::sys::path::filename(Folder);
  const StringRef Up = Own == "etc" || Own == "utils" ? "/.." : "";
  return isLibraryFile(Path) && !Folder.empty() &&
         llvm::any_of(ArrayRef<StringRef>{"/ap_int.h", "/ac_int.h", "/hls_stream.h"},
                      [&](StringRef Name) { return llvm::sys::fs::exists(Folder + Up + Name); });
}

class MacroHider : public PPCallbacks {
public:
  MacroHider(SourceManager &Sources, bool &IsSeen) : Sources(Sources), IsSeen(IsSeen) {}

  void InclusionDirective(SourceLocation At, const Token &, StringRef, bool, CharSourceRange,
                          OptionalFileEntryRef File, StringRef, StringRef, const Module *, bool,
                          SrcMgr::CharacteristicKind) override {
    if (File)
      prepare(*File, /*IsHeader=*/true,
              isVendorsHeader(File->getName()) ||
                  Models.contains(Sources.getFileEntryForID(Sources.getFileID(At))));
  }

  /// A header that refuses the macro is a model as a whole.
  void prepare(FileEntryRef File, bool IsHeader, bool IsModel) {
    const std::optional<llvm::MemoryBufferRef> Buffer =
        Prepared.insert(File).second ? Sources.getMemoryBufferForFileOrNone(File) : std::nullopt;
    if (!Buffer)
      return;
    const StringRef Text = Buffer->getBuffer();
    SmallVector<size_t> Uses;
    SmallVector<size_t> Refusals;
    for (size_t At = Text.find(Macro); At != StringRef::npos; At = Text.find(Macro, At + 1)) {
      Uses.push_back(At);
      if (isRefusal(Text.take_front(At), Text.drop_front(At)))
        Refusals.push_back(At);
    }
    IsModel |= IsHeader && !Refusals.empty();
    if (IsModel)
      Models.insert(File);
    const ArrayRef<size_t> Hidden = IsModel ? Uses : Refusals;
    IsSeen |= Hidden.size() < Uses.size();
    if (Hidden.empty())
      return;
    // With the same length, each place in the file stays what it was.
    std::string Changed = Text.str();
    for (const size_t At : Hidden)
      Changed[At + Macro.size() - 1] = '0';
    Sources.overrideFileContents(File,
                                 llvm::MemoryBuffer::getMemBufferCopy(Changed, File.getName()));
  }

private:
  SourceManager &Sources;
  bool &IsSeen;
  llvm::DenseSet<const FileEntry *> Prepared;
  llvm::DenseSet<const FileEntry *> Models;
};

} // namespace

void hideSynthesisMacroFromModels(Preprocessor &Source, bool &IsSeen) {
  SourceManager &Sources = Source.getSourceManager();
  auto Hider = std::make_unique<MacroHider>(Sources, IsSeen);
  if (const OptionalFileEntryRef Main = Sources.getFileEntryRefForID(Sources.getMainFileID()))
    Hider->prepare(*Main, /*IsHeader=*/false, /*IsModel=*/false);
  Source.addPPCallbacks(std::move(Hider));
}

} // namespace rmstruct
