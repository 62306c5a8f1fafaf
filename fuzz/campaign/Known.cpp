//===- Known.cpp - The findings that have been accepted -------------------===//

#include "fuzz/campaign/Known.h"

#include "driver/Files.h"
#include "driver/Tool.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/LineIterator.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace rmstruct {

Expected<KnownFindings> KnownFindings::read(StringRef Path) {
  KnownFindings Known;
  if (Path.empty())
    return Known;
  Expected<std::unique_ptr<MemoryBuffer>> File = readFile(Path);
  if (!File)
    return File.takeError();
  const Regex IsId("^[a-z-]+-[0-9a-f]{6}$");
  for (line_iterator Line(**File); !Line.is_at_end(); ++Line) {
    StringRef Text = *Line;
    Text.consume_front("\uFEFF");
    const auto [Word, Rest] = getToken(Text);
    const std::string Id = Word.lower();
    const StringRef Link = getToken(Rest).first;
    if (Id.empty() || Id.starts_with('#'))
      continue;
    if (!IsId.match(Id) || Link.empty() || Link == "#")
      return fileError(Path + ":" + Twine(Line.line_number()),
                       "expected a finding's ID and a link, as in "
                       "`mismatch-3fa2c1 https://example.org/issues/7`");
    Known.Links[Id] = Link;
  }
  return Known;
}

StringRef KnownFindings::linkOf(StringRef Id) const {
  const auto Entry = Links.find(Id.str());
  return Entry == Links.end() ? StringRef() : Entry->second;
}

StringRef KnownFindings::linkOf(const Identity &Who) const {
  if (const StringRef Own = linkOf(Who.Id); !Own.empty())
    return Own;
  for (const auto &[Id, Link] : Links)
    if (Who.answersTo(Id))
      return Link;
  return "";
}

std::map<std::string, std::string> KnownFindings::absentFrom(ArrayRef<Finding> Findings) const {
  std::map<std::string, std::string> Absent = Links;
  std::erase_if(Absent, [&](const auto &Entry) {
    const StringRef Id = Entry.first;
    // No campaign can tell of a benchmark, or of what only the fuzzer's sanitizers see.
    return Id.starts_with("slower-") || Id.starts_with("sanitizer-") ||
           any_of(Findings, [&](const Finding &Found) { return Found.Who.answersTo(Id); });
  });
  return Absent;
}

} // namespace rmstruct
