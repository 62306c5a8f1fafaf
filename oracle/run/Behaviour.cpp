//===- Behaviour.cpp - What a program did, and how two runs differ --------===//

#include "oracle/run/Behaviour.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/raw_ostream.h"

#include <algorithm>
#include <filesystem>

using namespace llvm;

namespace rmstruct {

std::string Behaviour::describeEnding() const {
  return LoadError.empty() ? ChildResult::describeEnding() : "does not load: " + LoadError;
}

void Behaviour::collectFiles(StringRef Folder, uint64_t MaxBytes) {
  namespace fs = std::filesystem;
  // Charging for each entry bounds a flood of empty files too.
  constexpr uint64_t BytesPerEntry = 256;
  uint64_t Total = 0;
  std::error_code Failure;
  for (fs::recursive_directory_iterator Entry(Folder.str(), Failure), Last;
       !Failure && Entry != Last; Entry.increment(Failure)) {
    std::error_code Ignored;
    std::string Name = Entry->path().lexically_relative(Folder.str());
    fs::file_type Type = Entry->symlink_status(Ignored).type();
    Total += BytesPerEntry + (Type == fs::file_type::regular ? Entry->file_size(Ignored) : 0);
    if (Total > MaxBytes) {
      End = Ending::Flooded;
      return;
    }
    if (Type == fs::file_type::directory) {
      Files[Name + "/"] = "";
    } else if (Type == fs::file_type::symlink) {
      Files[Name] = "(a link to " + fs::read_symlink(*Entry, Ignored).string() + ")";
    } else if (Type != fs::file_type::regular) {
      Files[Name] = "(a special file)";
    } else {
      auto Buffer = MemoryBuffer::getFile(Entry->path().string());
      Files[Name] = Buffer ? (*Buffer)->getBuffer().str() : "(an unreadable file)";
    }
  }
}

void Behaviour::dropLines(ArrayRef<std::string> Patterns) {
  if (Patterns.empty())
    return;
  std::vector<Regex> Filters(Patterns.begin(), Patterns.end());
  auto Filter = [&](std::string &Text) {
    std::string Kept;
    for (StringRef Rest = Text; !Rest.empty();) {
      StringRef Line = Rest.take_until([](char C) { return C == '\n'; });
      if (none_of(Filters, [&](const Regex &R) { return R.match(Line); }))
        Kept += Rest.substr(0, Line.size() + 1);
      Rest = Rest.substr(Line.size() + 1);
    }
    Text = std::move(Kept);
  };
  Filter(Stdout);
  Filter(Stderr);
  for (std::string &Contents : make_second_range(Files))
    Filter(Contents);
}

Error validateIgnored(ArrayRef<std::string> Patterns) {
  for (const std::string &Pattern : Patterns)
    if (std::string Why; !Regex(Pattern).isValid(Why))
      return createStringError("--ignore=" + Pattern + ": " + Why);
  return Error::success();
}

std::string Behaviour::transcript() const {
  constexpr size_t MaxSection = size_t{1} << 20;
  std::string Text = "The program " + describeEnding() + ".\n";
  auto AddSection = [&](const std::string &Title, StringRef Contents) {
    Text += "--- " + Title + "\n" + Contents.take_front(MaxSection).str();
    if (Contents.size() > MaxSection)
      Text += "[cut]";
    if (Text.back() != '\n')
      Text += '\n';
  };
  AddSection("stdout", Stdout);
  AddSection("stderr", Stderr);
  for (const auto &[Name, Contents] : Files)
    AddSection("file " + Name, Contents);
  return Text;
}

static std::string escaped(StringRef Bytes) {
  std::string Text;
  raw_string_ostream(Text).write_escaped(Bytes, /*UseHexEscapes=*/true);
  return Text;
}

std::string Difference::place() const {
  std::string Text = File.empty() ? Channel : Channel + " " + escaped(File);
  return Line ? Text + ", line " + std::to_string(Line) : Text;
}

/// The part of the line that starts at \p LineStart around the byte at \p Position.
static std::string excerpt(StringRef Text, size_t LineStart, size_t Position) {
  constexpr size_t Context = 60;
  if (LineStart >= Text.size())
    return "(the end)";
  size_t Begin = Position - std::min(Position - LineStart, Context);
  size_t LineEnd = std::min(Text.find('\n', Position), Text.size() - 1) + 1;
  size_t End = std::min(LineEnd, Position + Context);
  return (Begin > LineStart ? "...\"" : "\"") + escaped(Text.slice(Begin, End)) +
         (End < LineEnd ? "\"..." : "\"");
}

static std::optional<Difference> compareText(StringRef Channel, StringRef File, StringRef Expected,
                                             StringRef Actual) {
  if (Expected == Actual)
    return std::nullopt;
  size_t Position = std::ranges::mismatch(Expected, Actual).in1 - Expected.begin();
  StringRef Common = Expected.take_front(Position);
  size_t LineStart = Common.rfind('\n') + 1;
  return Difference{Channel.str(), File.str(), Common.count('\n') + 1,
                    excerpt(Expected, LineStart, Position), excerpt(Actual, LineStart, Position)};
}

std::optional<Difference> firstDifference(const Behaviour &Expected, const Behaviour &Actual) {
  // A crash loses buffered output, so it is the cause of whatever else differs.
  Difference Status = {"status", "", 0, Expected.describeEnding(), Actual.describeEnding()};
  if (Status.Expected != Status.Actual)
    return Status;
  if (auto Found = compareText("stdout", "", Expected.Stdout, Actual.Stdout))
    return Found;
  if (auto Found = compareText("stderr", "", Expected.Stderr, Actual.Stderr))
    return Found;
  for (const auto &[Name, Contents] : Expected.Files) {
    auto Other = Actual.Files.find(Name);
    if (Other == Actual.Files.end())
      return Difference{"file", Name, 0, "(written)", "(not written)"};
    if (auto Found = compareText("file", Name, Contents, Other->second))
      return Found;
  }
  for (const std::string &Name : make_first_range(Actual.Files))
    if (!Expected.Files.contains(Name))
      return Difference{"file", Name, 0, "(not written)", "(written)"};
  return std::nullopt;
}

} // namespace rmstruct
