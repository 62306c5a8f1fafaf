//===- Corpus.cpp - A user's programs as the seeds of a campaign ----------===//

#include "fuzz/generate/Corpus.h"

#include "Parameters.h"
#include "driver/Files.h"
#include "driver/Tool.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;
namespace path = llvm::sys::path;

namespace rmstruct {

static bool isProgramFile(StringRef Path) {
  const StringRef Stem = path::stem(Path);
  return (isSourceFile(Path) || is_contained({".ll", ".bc"}, path::extension(Path))) &&
         Stem != "testbench" && !Stem.ends_with("_tb") && sys::fs::is_regular_file(Path);
}

/// The text of the bench of the program in \p Path, or nothing.
static Expected<std::string> readBench(StringRef Path) {
  for (const std::string &Stem : {path::stem(Path).str() + "_tb", std::string("testbench")})
    if (const std::string Bench =
            (path::parent_path(Path) + "/" + Stem + path::extension(Path)).str();
        sys::fs::exists(Bench))
      return readText(Bench);
  return "";
}

Error Corpus::add(const std::string &Path, StringRef Relative, ArrayRef<std::string> Flags) {
  TestProgram Program = {Relative.str(), "source" + path::extension(Path).str(), ""};
  if (Error Problem = joinErrors(readText(Path).moveInto(Program.Source),
                                 readBench(Path).moveInto(Program.Bench)))
    return Problem;
  // It is compiled in another folder.
  Program.Flags = Flags;
  Program.Flags.push_back("-I" + path::parent_path(Path).str());

  const Regex Comment("^(//|;) *rm-struct: +([^ \r]+)", Regex::Newline);
  if (SmallVector<StringRef> Parts; Comment.match(Program.Source, &Parts)) {
    Program.Parameters = Parts[2];
    Expected<Options> Parsed = parseParameters(Program.Parameters);
    if (!Parsed)
      return fileError(Path, "in its `rm-struct:` comment: " + toString(Parsed.takeError()));
    Program.Kernel.Top = Parsed->Top;
    // The parameters may name fields and variables.
    Program.Flags.emplace_back("-g");
  }

  std::string Stem = path::stem(Path).take_front(40).str();
  std::ranges::replace_if(Stem, [](char C) { return !isAlnum(C); }, '_');
  const uint64_t Hash = xxh3_64bits(Relative.str() + Program.Source + Program.Bench);
  Programs[CorpusOrigin.str() + "." + Stem + "." + utohexstr(Hash >> 32, /*LowerCase=*/true, 8)] =
      std::move(Program);
  return Error::success();
}

Expected<Corpus> Corpus::scan(StringRef Folder, ArrayRef<std::string> Flags) {
  Corpus Found;
  std::error_code Unreadable;
  for (sys::fs::recursive_directory_iterator Entry(Folder, Unreadable, /*follow_symlinks=*/false),
       End;
       !Unreadable && Entry != End; Entry.increment(Unreadable)) {
    const std::string &Path = Entry->path();
    // A campaign inside its corpus must not feed on its own findings.
    if (sys::fs::exists(Path + "/campaign.json"))
      Entry.no_push();
    else if (isProgramFile(Path))
      if (Error Problem =
              Found.add(Path, StringRef(Path).drop_front(Folder.size()).ltrim('/'), Flags))
        return Problem;
  }
  if (Unreadable)
    return fileError(Folder, "cannot read: " + Unreadable.message());
  if (Found.Programs.empty())
    return fileError(Folder, "has no C, C++ or IR program");
  return Found;
}

std::vector<std::string> Corpus::names() const {
  const auto Names = make_first_range(Programs);
  return {Names.begin(), Names.end()};
}

} // namespace rmstruct
