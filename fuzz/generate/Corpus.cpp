//===- Corpus.cpp - A user's programs as the seeds of a campaign ----------===//

#include "fuzz/generate/Corpus.h"

#include "Parameters.h"
#include "driver/Files.h"
#include "driver/Progress.h"
#include "driver/Tool.h"
#include "fuzz/generate/DrawnOptions.h"
#include "oracle/Modules.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/DebugInfoMetadata.h"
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

/// \p Text as a part of a program's name.
static std::string wordOf(StringRef Text) {
  std::string Word = Text.take_front(40).str();
  std::ranges::replace_if(Word, [](char C) { return !isAlnum(C); }, '_');
  return Word;
}

static std::string shortHashOf(StringRef Text) {
  return utohexstr(xxh3_64bits(Text) >> 32, /*LowerCase=*/true, 8);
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

  Programs[CorpusOrigin.str() + "." + wordOf(path::stem(Path)) + "." +
           shortHashOf(Relative.str() + Program.Source + Program.Bench)] = std::move(Program);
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

/// The symbols of the functions that \p Program defines, without those of its headers.
static Expected<std::vector<std::string>> functionsOf(const TestProgram &Program) {
  Expected<std::optional<std::string>> IR =
      compileSource(Program.SourceName, Program.Source, {0, Program.Flags});
  if (!IR)
    return IR.takeError();
  LLVMContext Context;
  const auto M = expectedToOptional(parseModule(IR->value_or(""), Context));
  std::vector<std::string> Names;
  if (!M)
    return Names;
  for (const Function &F : make_filter_range(**M, canBeNamedAsTop))
    if (const DISubprogram *Source = F.getSubprogram();
        !Source || (!Source->isArtificial() && (!isSourceFile(Program.SourceName) ||
                                                Source->getFilename() == Program.SourceName)))
      Names.push_back(F.getName().str());
  return Names;
}

Error Corpus::addEveryTop(bool KeepsWholePrograms) {
  Progress Status;
  const std::vector<std::string> Files = names();
  for (auto [Index, Name] : enumerate(Files)) {
    TestProgram Program = Programs.at(Name);
    Status.show(Index, Files.size(), Program.Family);
    Expected<std::vector<std::string>> Functions = functionsOf(Program);
    if (!Functions)
      return Functions.takeError();
    if (!KeepsWholePrograms && !Functions->empty())
      Programs.erase(Name);
    for (const std::string &Top : *Functions)
      for (const bool IsHardware : {false, true}) {
        Program.Parameters = "top=" + Top + (IsHardware ? ";hardware" : "");
        Program.Kernel = {Top, IsHardware};
        const std::string Word = wordOf(Top);
        Programs[Name + "." + Word + (Word == Top ? "" : "-" + shortHashOf(Top)) +
                 (IsHardware ? "-hardware" : "")] = Program;
      }
  }
  return Error::success();
}

std::vector<std::string> Corpus::names() const {
  const auto Names = make_first_range(Programs);
  return {Names.begin(), Names.end()};
}

} // namespace rmstruct
